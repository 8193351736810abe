#include "debug/profile/tree.h"

#include "base/hash.h"
#include "vm/objects/object.h"
#include "vm/types/name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One method. An address may be used again once its context is unloaded, but not with the same serial. */
typedef struct label {
    struct label_key {
        const void *subject, *host;
        uint64_t number;
    } key;
    const char *name;
    module_call unloaded; /* What to name it by, if it has no name yet. */
    bool is_method;
    debug_method_samples *row; /* While the report is made. */
} label;

struct debug_node {
    debug_node *parent;
    label *label;
    uint64_t samples[DEBUG_ACTIVITY_COUNT];
};

/* ---- Labels ---- */

/* A name must not end its frame or its line. */
static const char *keep_name(debug_tree *tree, base_text *text)
{
    char *name = text->failed ? NULL : base_arena_copy_string(&tree->arena, base_text_string(text));
    base_text_free(text);
    tree->failed |= !name;
    for (char *at = name; at && *at; at++)
        if (*at == ';' || (uint8_t)*at < ' ') *at = '_';
    return name;
}

static const char *name_of(debug_tree *tree, const vm_method *method)
{
    base_text text = {0};
    vm_method_print(&text, method);
    return keep_name(tree, &text);
}

static bool label_has_key(const void *item, const void *key)
{
    return memcmp(&((const label *)item)->key, key, sizeof(struct label_key)) == 0;
}

static label *label_for(debug_tree *tree, struct label_key key)
{
    uint64_t hash = base_hash_combine((uintptr_t)key.subject, (uintptr_t)key.host + key.number);
    label *found = base_table_find(&tree->labels, hash, label_has_key, &key);
    if (found) return found;
    found = BASE_NEW(&tree->arena, label);
    if (found) found->key = key;
    return found && base_table_insert(&tree->labels, hash, found) ? found : NULL;
}

static label *label_of_call(debug_tree *tree, const debug_call *call)
{
    module_call native = call->native;
    if (native.host && native.host->context->collectible) native.host = NULL;
    label *found =
        label_for(tree, call->method ? (struct label_key){call->method, NULL, call->method->context->serial}
                                     : (struct label_key){native.module, native.host, native.symbol});
    if (!found || found->is_method) return found;
    found->is_method = true;
    found->unloaded = native;
    if (call->method) found->name = name_of(tree, call->method);
    return found;
}

/* ---- Adding samples ---- */

static bool is_same_call(const void *item, const void *key)
{
    const debug_node *first = item, *second = key;
    return first->parent == second->parent && first->label == second->label;
}

/* NULL if the label is, or memory runs out. */
static debug_node *child_of(debug_tree *tree, debug_node *parent, label *name)
{
    debug_node key = {.parent = parent, .label = name};
    uint64_t hash = base_hash_combine((uintptr_t)parent, (uintptr_t)name);
    debug_node *node = base_table_find(&tree->nodes, hash, is_same_call, &key);
    if (node) return node;
    node = name ? base_arena_copy(&tree->arena, &key, sizeof key) : NULL;
    tree->failed |= !node || !base_table_insert(&tree->nodes, hash, node);
    return tree->failed ? NULL : node;
}

debug_node *debug_tree_add_thread(debug_tree *tree, uint32_t id)
{
    label *name = BASE_NEW(&tree->arena, label);
    if (name) name->name = base_arena_printf(&tree->arena, "[thread %" PRIu32 "]", id);
    return child_of(tree, NULL, name && name->name ? name : NULL);
}

void debug_tree_name_thread(debug_tree *tree, debug_node *root, const obj_string *name)
{
    base_text text = {0};
    base_text_append(&text, "[thread ");
    base_text_append_utf16(&text, name->characters, name->length);
    base_text_append_char(&text, ']');
    root->label->name = keep_name(tree, &text);
}

static bool push_call(void *context, const debug_call *call)
{
    debug_tree *tree = context;
    if (tree->depth < DEBUG_DEEPEST_SAMPLE) tree->stack[tree->depth] = *call;
    return ++tree->depth <= DEBUG_DEEPEST_SAMPLE;
}

static debug_node *note_cut(debug_tree *tree, debug_node *root)
{
    static const char name[] = "[deeper]";
    label *cut = label_for(tree, (struct label_key){.subject = name});
    if (cut) cut->name = name;
    return child_of(tree, root, cut);
}

void debug_tree_add(debug_tree *tree, debug_node *root, const vm_thread *thread, debug_activity activity,
                    uint32_t samples)
{
    tree->depth = 0;
    if (activity != DEBUG_IN_RUNTIME) debug_walk_calls(thread, push_call, tree);
    if (activity == DEBUG_INTERPRETED && !tree->depth) activity = DEBUG_RETURNED;
    if (activity == DEBUG_INTERPRETED && tree->stack[0].is_native) activity = DEBUG_NATIVE;
    debug_node *node = tree->depth > DEBUG_DEEPEST_SAMPLE ? note_cut(tree, root) : root;
    for (uint32_t i = BASE_MIN(tree->depth, (uint32_t)DEBUG_DEEPEST_SAMPLE); node && i--;)
        node = child_of(tree, node, label_of_call(tree, &tree->stack[i]));
    if (node) node->samples[activity] += samples;
}

void debug_tree_free(debug_tree *tree)
{
    base_table_free(&tree->nodes);
    base_table_free(&tree->labels);
    base_arena_free(&tree->arena);
}

/* ---- The report ---- */

typedef struct stack_line {
    const char *frames;
    uint64_t samples;
} stack_line;

typedef struct reporter {
    debug_tree *tree;
    debug_profile *profile;
    const debug_node **counted_for; /* By row: a method that recurs counts once in a stack's total. */
    BASE_VECTOR(stack_line) lines;
} reporter;

static int compare_labels(const void *first, const void *second)
{
    return strcmp((*(label *const *)first)->name, (*(label *const *)second)->name);
}

/* Overloads share a name, and so do the copies of a method in several contexts. They get one row. */
static bool make_rows(reporter *self, base_arena *arena)
{
    debug_tree *tree = self->tree;
    label **named = BASE_NEW_ARRAY(&tree->arena, label *, tree->labels.count + 1);
    self->counted_for = BASE_NEW_ARRAY(&tree->arena, const debug_node *, tree->labels.count + 1);
    debug_method_samples *rows = BASE_NEW_ARRAY(arena, debug_method_samples, tree->labels.count + 1);
    if (!named || !self->counted_for || !rows) return false;
    size_t count = 0, position = 0, row_count = 0;
    for (label *each; (each = base_table_next(&tree->labels, &position));) {
        vm_method *method = each->name ? NULL : module_call_load_method(&each->unloaded);
        if (method && !vm_method_is_adapter(method)) each->name = name_of(tree, method);
        if (each->name && each->is_method) named[count++] = each;
    }
    qsort((void *)named, count, sizeof *named, compare_labels);
    for (size_t i = 0; i < count; i++) {
        bool is_new = !i || strcmp(named[i]->name, named[i - 1]->name) != 0;
        if (is_new && !(rows[row_count++].name = base_arena_copy_string(arena, named[i]->name))) return false;
        named[i]->row = &rows[row_count - 1];
    }
    self->profile->methods = rows;
    self->profile->method_count = row_count;
    return !tree->failed;
}

static void count_methods(reporter *self, const debug_node *leaf)
{
    uint64_t samples = 0;
    for (debug_activity activity = 0; activity < DEBUG_ACTIVITY_COUNT; activity++) {
        self->profile->samples[activity] += leaf->samples[activity];
        if (activity != DEBUG_WAITING) samples += leaf->samples[activity];
    }
    bool is_innermost = true;
    for (const debug_node *node = leaf; node; node = node->parent) {
        debug_method_samples *row = node->label->row;
        if (!row || self->counted_for[row - self->profile->methods] == leaf) continue;
        self->counted_for[row - self->profile->methods] = leaf;
        row->total += samples;
        if (is_innermost) row->own += samples;
        if (is_innermost) row->interpreted += leaf->samples[DEBUG_INTERPRETED];
        is_innermost = false;
    }
}

static void print_frames(base_text *text, const debug_node *node)
{
    if (node->parent) print_frames(text, node->parent);
    if (node->label->name) base_text_printf(text, "%s%s", node->parent ? ";" : "", node->label->name);
}

static bool add_lines(reporter *self, const debug_node *leaf)
{
    static const char *const endings[DEBUG_ACTIVITY_COUNT] = {
        [DEBUG_INTERPRETED] = "",          [DEBUG_NATIVE] = "",
        [DEBUG_IN_C] = ";[C code]",        [DEBUG_WAITING] = ";[waiting]",
        [DEBUG_IN_RUNTIME] = ";[runtime]", [DEBUG_RETURNED] = ";[returned]",
    };
    base_arena *arena = &self->tree->arena;
    base_text frames = {0};
    for (debug_activity activity = 0; activity < DEBUG_ACTIVITY_COUNT && !frames.failed; activity++) {
        if (!leaf->samples[activity]) continue;
        if (!frames.length) print_frames(&frames, leaf);
        stack_line line = {base_arena_printf(arena, "%s%s", base_text_string(&frames), endings[activity]),
                           leaf->samples[activity]};
        frames.failed |= !line.frames || !BASE_PUSH(arena, self->lines, line);
    }
    bool succeeded = !frames.failed;
    base_text_free(&frames);
    return succeeded;
}

static int compare_lines(const void *first, const void *second)
{
    return strcmp(((const stack_line *)first)->frames, ((const stack_line *)second)->frames);
}

static const char *join_lines(reporter *self, base_arena *arena)
{
    stack_line *lines = self->lines.items;
    if (lines) qsort(lines, self->lines.count, sizeof *lines, compare_lines);
    base_text text = {0};
    for (uint32_t i = 0; i < self->lines.count; i++) {
        if (i + 1 < self->lines.count && compare_lines(&lines[i], &lines[i + 1]) == 0)
            lines[i + 1].samples += lines[i].samples;
        else
            base_text_printf(&text, "%s %" PRIu64 "\n", lines[i].frames, lines[i].samples);
    }
    const char *joined = text.failed ? NULL : base_arena_copy_string(arena, base_text_string(&text));
    base_text_free(&text);
    return joined;
}

static int compare_rows(const void *first, const void *second)
{
    const debug_method_samples *a = first, *b = second;
    if (a->own != b->own) return a->own < b->own ? 1 : -1;
    if (a->total != b->total) return a->total < b->total ? 1 : -1;
    return strcmp(a->name, b->name);
}

bool debug_tree_report(debug_tree *tree, base_arena *arena, debug_profile *profile)
{
    *profile = (debug_profile){0};
    reporter self = {.tree = tree, .profile = profile};
    if (tree->failed || !make_rows(&self, arena)) return false;
    size_t position = 0;
    for (const debug_node *node; (node = base_table_next(&tree->nodes, &position));) {
        uint32_t before = self.lines.count;
        if (!add_lines(&self, node)) return false;
        if (self.lines.count > before) count_methods(&self, node);
    }
    qsort(profile->methods, profile->method_count, sizeof *profile->methods, compare_rows);
    while (profile->method_count && !profile->methods[profile->method_count - 1].total)
        profile->method_count--;
    return (profile->stacks = join_lines(&self, arena)) != NULL;
}
