/* A profile knows methods only by name, so overloads and the instances of a generic method are one to it.
 * Their time is shared out equally among their bodies. */
#include "tools/native_time.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/table.h"
#include "metadata/lookup.h"
#include "metadata/print.h"
#include "tools/report.h"
#include "vm/types/name.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* All of the old build's methods of one name. */
typedef struct namesakes {
    uint32_t compiled, usable;
} namesakes;

typedef struct tally {
    const char *path;
    const meta_image *old;
    native_module *module;
    vm_assembly *updated;
    tools_native_time *time;

    base_arena *arena;
    base_text text;
    base_map methods; /* From the key of a name. */
    base_map inlined; /* A set of the keys of a lost body's name and an inlined method's, combined. */
} tally;

static bool ends_word(char last)
{
    return last && !strchr(".<>|_", last);
}

/* Equal for "Game.Pool<Game.Loot>+Slot::Fill(int)" and "Game.Pool`1/Slot.Fill". The brackets that the C#
 * compiler puts in a name, as in "<Run>b__0", follow no word. */
static uint64_t key_of(const char *name, size_t length)
{
    uint64_t key = 0;
    char last = '\0';
    for (size_t i = 0, depth = 0; i < length && (depth || !strchr("( ", name[i])); i++) {
        char next = strchr(":+/", name[i]) ? '.' : name[i];
        if (depth || (next == '<' && ends_word(last)))
            depth += (size_t)((next == '<') - (next == '>'));
        else if (next == '`')
            i += strspn(name + i + 1, "0123456789");
        else if (next != '.' || last != '.')
            key = base_hash_combine(key, (uint8_t)(last = next));
    }
    return key | 1;
}

static void must(const tally *self, bool succeeded)
{
    if (!succeeded) longjmp(*self->arena->on_failure, 1);
}

static uint64_t take_key(tally *self)
{
    must(self, !self->text.failed);
    uint64_t key = key_of(base_text_string(&self->text), self->text.length);
    base_text_truncate(&self->text, 0);
    return key;
}

/* ---- The module ---- */

static void list_old_methods(tally *self)
{
    meta_range rows = meta_table_rows(self->old, META_TABLE_METHODDEF);
    for (meta_token row = rows.first; row < rows.end; row++) {
        meta_print_token(&self->text, self->old, row, META_PRINT_SHORT);
        must(self, base_map_put(&self->methods, take_key(self), BASE_NEW(self->arena, namesakes)));
    }
}

static uint64_t key_of_method(tally *self, const vm_method *method)
{
    vm_method_print(&self->text, method);
    return take_key(self);
}

static void note_body(void *context, const vm_method *method, bool is_usable)
{
    tally *self = context;
    namesakes *found = base_map_get(&self->methods, key_of_method(self, method));
    if (!found) return;
    found->compiled++;
    found->usable += is_usable;
}

static void note_inlined(void *context, const vm_method *lost, const vm_method *inlined)
{
    tally *self = context;
    uint64_t pair = base_hash_combine(key_of_method(self, lost), key_of_method(self, inlined));
    must(self, base_map_put(&self->inlined, pair | 1, self));
}

/* ---- The profile ---- */

/* The frames are from the outermost. What a lost body had inlined, the interpreter will inline too. */
static void count_stack(tally *self, const char *frames, const char *end, double samples)
{
    const namesakes *running = NULL;
    uint64_t running_key = 0;
    for (size_t length; frames < end; frames += length + 1) {
        length = BASE_MIN(strcspn(frames, ";\n"), (size_t)(end - frames));
        uint64_t key = key_of(frames, length);
        const namesakes *found = base_map_get(&self->methods, key);
        if (!found || base_map_get(&self->inlined, base_hash_combine(running_key, key) | 1)) continue;
        running = found;
        running_key = key;
    }
    if (!running) return;
    self->time->samples += samples;
    if (running->compiled) self->time->native += samples * running->usable / running->compiled;
}

static bool count_line(tally *self, const char *line, const char *end)
{
    while (end > line && strchr(BLANKS, end[-1]))
        end--;
    const char *number = end;
    while (number > line && number[-1] >= '0' && number[-1] <= '9')
        number--;
    if (number == end || number == line || !strchr(BLANKS, number[-1])) return end == line;
    count_stack(self, line, number - 1, (double)strtoull(number, NULL, 10));
    return true;
}

static bool measure(base_arena *arena, void *context, base_error *error)
{
    tally *self = context;
    self->arena = arena;
    char *text = base_file_read_text(self->path, error);
    if (!text) return false;
    const char *line = base_scratch_keep(arena, text);
    list_old_methods(self);
    module_take_survey(self->module, self->updated, &(module_surveyor){self, note_body, note_inlined});
    for (size_t number = 1; *line; number++) {
        const char *end = line + strcspn(line, "\n");
        if (!count_line(self, line, end))
            return base_fail(error, BASE_ERROR_ARGUMENT,
                             "%s:%zu: expected a collapsed stack, such as 'Game::Main;Game::Update 17'",
                             self->path, number);
        line = *end ? end + 1 : end;
    }
    return self->time->samples > 0 ||
           base_fail(error, BASE_ERROR_ARGUMENT, "%s has no samples in %s", self->path, self->updated->name);
}

bool tools_measure_native_time(const char *profile, const meta_image *old, native_module *module,
                               vm_assembly *updated, tools_native_time *time)
{
    *time = (tools_native_time){0};
    tally self = {.path = profile, .old = old, .module = module, .updated = updated, .time = time};
    bool is_measured = tools_with_scratch(measure, &self);
    base_text_free(&self.text);
    base_map_free(&self.methods);
    base_map_free(&self.inlined);
    return is_measured;
}
