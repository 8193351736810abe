/* Writing the C files, compiling those that changed, and linking. An object's name holds a hash of all that
 * went into it, so one that exists is up to date. */
#include "aot/module.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/system.h"
#include "module/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The generated C is right without any of these. They make it a library, and fast. */
static const char *const compiler_options[] = {
    "-fno-math-errno", "-fno-stack-protector", "-fno-semantic-interposition", "-DGRAFT_SHARED_MODULE",
};

typedef BASE_VECTOR(const char *) word_list;

typedef struct job {
    const char *source;
    const char *object;
    const char *unfinished; /* The object, until the compiler has succeeded. */
    const char *log;
    const char *const *command;
    size_t size;
    bool is_link;
} job;

typedef struct builder {
    aot_module *module;
    base_arena *arena;
    word_list compiler;
    uint32_t level_at; /* Which of its words says how much to optimize. CFLAGS come later, and win. */
    word_list kept; /* The files that belong to this build. */
    BASE_VECTOR(job) jobs;

    base_mutex lock; /* Guards the rest. */
    size_t started, finished;
    bool failed;
    base_error *error;
} builder;

/* ---- Files ---- */

static const char *adopt(builder *self, char *string)
{
    aot_must(self->module, string);
    char *copy = base_arena_copy_string(self->arena, string);
    base_free(string);
    return copy;
}

static const char *keep(builder *self, const char *directory, const char *name)
{
    BASE_PUSH(self->arena, self->kept, name);
    return adopt(self, base_path_join(directory, name));
}

/* An unchanged file keeps its time, so that an engine's own build leaves it alone. */
static bool write_if_changed(const char *path, const char *text, base_error *error)
{
    char *old = base_file_read(path, NULL, NULL);
    bool is_same = old && strcmp(old, text) == 0;
    base_free(old);
    return is_same || base_file_write(path, text, strlen(text), error);
}

typedef struct sweep {
    builder *builder;
    const char *directory;
} sweep;

/* Whether it is NAME_ and then a unit's hash and ".c", or a fingerprint and ".o". */
static bool is_generated(const builder *self, const char *name)
{
    enum {
        UNIT_DIGITS = 12,
        FINGERPRINT_DIGITS = 32,
    };
    size_t length = strlen(self->module->name);
    if (strncmp(name, self->module->name, length) != 0 || name[length] != '_') return false;
    const char *hash = name + length + 1;
    size_t digits = strspn(hash, "0123456789abcdef");
    if (strcmp(hash + digits, ".c") == 0) return digits == UNIT_DIGITS;
    return strcmp(hash + digits, ".o") == 0 && digits >= UNIT_DIGITS && digits <= FINGERPRINT_DIGITS;
}

static bool remove_if_stale(const char *name, void *context)
{
    const sweep *self = context;
    bool is_stale = is_generated(self->builder, name);
    for (uint32_t i = 0; is_stale && i < self->builder->kept.count; i++)
        is_stale = strcmp(name, self->builder->kept.items[i]) != 0;
    char *path = is_stale ? base_path_join(self->directory, name) : NULL;
    if (path) base_file_remove(path);
    base_free(path);
    return true;
}

static bool remove_stale_files(builder *self, const char *directory)
{
    return base_directory_list(directory, remove_if_stale, &(sweep){self, directory}, self->error);
}

/* ---- Commands ---- */

static void add_words(builder *self, word_list *list, const char *text)
{
    for (size_t length; text && *(text += strspn(text, " \t")); text += length) {
        length = strcspn(text, " \t");
        BASE_PUSH(self->arena, *list, base_arena_copy_text(self->arena, text, length));
    }
}

static void choose_compiler(builder *self)
{
    add_words(self, &self->compiler, base_environment_get("CC"));
    if (!self->compiler.count) add_words(self, &self->compiler, "cc");
    self->level_at = self->compiler.count;
    add_words(self, &self->compiler, "-O2");
    for (size_t i = 0; i < BASE_COUNT(compiler_options); i++)
        BASE_PUSH(self->arena, self->compiler, compiler_options[i]);
    add_words(self, &self->compiler, self->module->target->compile_options);
    add_words(self, &self->compiler, base_environment_get("CFLAGS"));
}

static const char **command_with(builder *self, const char *const *words, size_t count)
{
    const char **command = BASE_NEW_ARRAY(self->arena, const char *, self->compiler.count + count + 1);
    memcpy(command, self->compiler.items, self->compiler.count * sizeof *command);
    memcpy(command + self->compiler.count, words, count * sizeof *command);
    return command;
}

static job job_for(builder *self, const char *source, const char *object)
{
    const char *unfinished = base_arena_printf(self->arena, "%s.%u.tmp", object, base_process_id());
    return (job){source, object, unfinished, .log = base_arena_printf(self->arena, "%s.log", unfinished)};
}

static bool run_job(const job *work, base_error *error)
{
    int status;
    bool ran = base_process_run(work->command, work->log, &status, error);
    if (!ran && !base_was_interrupted())
        base_error_add_context(error, "Install a C compiler, or name one in CC");
    char *said = ran && status ? base_file_read(work->log, NULL, NULL) : NULL;
    if (ran && status)
        base_fail(error, BASE_ERROR_IO, "%s failed on %s with status %d:\n%s", work->command[0], work->source,
                  status, said ? said : "");
    base_free(said);
    base_file_remove(work->log);
    if (ran && !status && (!work->is_link || module_seal(work->unfinished, error)) &&
        base_file_rename(work->unfinished, work->object, error))
        return true;
    base_file_remove(work->unfinished);
    return false;
}

/* ---- Compiling in parallel ---- */

static void work(void *argument)
{
    builder *self = argument;
    const aot_options *options = self->module->options;
    base_mutex_lock(&self->lock);
    while (!self->failed && self->started < self->jobs.count) {
        const job *next = &self->jobs.items[self->started++];
        base_mutex_unlock(&self->lock);
        base_error error;
        bool succeeded = run_job(next, &error);
        base_mutex_lock(&self->lock);
        if (!succeeded && self->error) *self->error = error;
        self->failed |= !succeeded;
        if (succeeded && options->on_progress)
            options->on_progress(options->context, ++self->finished, self->jobs.count);
    }
    base_mutex_unlock(&self->lock);
}

static int compare_sizes(const void *first, const void *second)
{
    size_t a = ((const job *)first)->size, b = ((const job *)second)->size;
    return (a < b) - (a > b);
}

static bool run_jobs(builder *self)
{
    if (!self->jobs.count) return true;
    qsort(self->jobs.items, self->jobs.count, sizeof(job), compare_sizes);
    uint32_t wanted = BASE_MIN(base_processor_count(), self->jobs.count) - 1, count = 0;
    base_thread *threads = BASE_NEW_ARRAY(self->arena, base_thread, wanted);
    base_mutex_init(&self->lock);
    while (count < wanted && base_thread_start(&threads[count], work, self, 0, NULL))
        count++;
    work(self);
    while (count)
        base_thread_join(&threads[--count]);
    base_mutex_destroy(&self->lock);
    return !self->failed;
}

/* Returns the file's object. */
static const char *plan_job(builder *self, base_fingerprint inputs, const aot_file *file, const char *sources,
                            const char *objects)
{
    base_fingerprint_add_string(&inputs, file->text);
    base_fingerprint_add_word(&inputs, file->is_cold);
    const char *name = base_arena_printf(self->arena, "%s_%016" PRIx64 "%016" PRIx64 ".o", self->module->name,
                                         inputs.high, inputs.low);
    job compile = job_for(self, keep(self, sources, file->name), keep(self, objects, name));
    if (base_file_exists(compile.object)) return compile.object;
    const char *words[] = {"-c", compile.source, "-o", compile.unfinished};
    const char **command = command_with(self, words, BASE_COUNT(words));
    if (file->is_cold) command[self->level_at] = "-Og";
    compile.command = command;
    compile.size = strlen(file->text);
    BASE_PUSH(self->arena, self->jobs, compile);
    return compile.object;
}

static bool compile_and_link(builder *self, const char *sources, const char *objects, const char *output)
{
    choose_compiler(self);
    base_fingerprint inputs = {0};
    base_fingerprint_add_string(&inputs, aot_prelude);
    for (uint32_t i = 0; i < self->compiler.count; i++)
        base_fingerprint_add_string(&inputs, self->compiler.items[i]);

    job link = job_for(self, output, output);
    link.is_link = true;
    word_list words = {0};
    for (uint32_t i = 0; i < self->module->files.count; i++) {
        const char *object = plan_job(self, inputs, &self->module->files.items[i], sources, objects);
        BASE_PUSH(self->arena, words, object);
    }
    add_words(self, &words, self->module->target->link_options);
    add_words(self, &words, "-o");
    BASE_PUSH(self->arena, words, link.unfinished);
    link.command = command_with(self, words.items, words.count);
    return run_jobs(self) && run_job(&link, self->error) && remove_stale_files(self, objects);
}

/* ---- The whole build ---- */

static const char *objects_of(builder *self, const char *output)
{
    return base_arena_printf(self->arena, "%s.build", output);
}

bool aot_check_outputs(aot_module *module, base_error *error)
{
    const aot_options *options = module->options;
    builder self = {.module = module, .arena = &module->arena};
    if (options->source_directory && !base_output_check(options->source_directory, error)) return false;
    if (!options->output) return true;
    if (base_directory_exists(options->output))
        return base_fail(error, BASE_ERROR_IO, "%s is a folder: name the module's file", options->output);
    return base_output_check(adopt(&self, base_path_directory(options->output)), error) &&
           base_output_check(objects_of(&self, options->output), error);
}

/* A build removes the files that are not its own, so two may not share a folder. */
static bool take_turns(builder *self, const char *sources, const char *objects)
{
    aot_module *module = self->module;
    if (!base_output_take_turn(sources, module->options->on_wait, &module->turns[0], self->error))
        return false;
    return !objects || base_paths_are_one_file(sources, objects) ||
           base_output_take_turn(objects, module->options->on_wait, &module->turns[1], self->error);
}

bool aot_build(aot_module *module, aot_report *report, base_error *error)
{
    const aot_options *options = module->options;
    builder self = {.module = module, .arena = &module->arena, .error = error};
    /* A path that is absolute cannot be taken for one of the compiler's options. */
    const char *output = options->output ? adopt(&self, base_path_absolute(options->output)) : NULL;
    const char *objects = output ? objects_of(&self, output) : NULL;
    const char *sources =
        options->source_directory ? adopt(&self, base_path_absolute(options->source_directory)) : objects;
    if (!take_turns(&self, sources, objects) ||
        !write_if_changed(keep(&self, sources, "graft_native.h"), aot_prelude, error))
        return false;
    for (uint32_t i = 0; i < module->files.count; i++)
        if (!write_if_changed(keep(&self, sources, module->files.items[i].name), module->files.items[i].text,
                              error))
            return false;
    if (output && !compile_and_link(&self, sources, objects, output)) return false;
    report->files = module->files.count;
    report->files_compiled = self.jobs.count;
    return remove_stale_files(&self, sources);
}
