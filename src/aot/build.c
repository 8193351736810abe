/* Writing the C files, compiling those that no build has, and linking. An object's name holds a hash of all
 * that went into it, so one that exists is up to date. */
#include "aot/cache.h"
#include "aot/compiler.h"
#include "aot/excerpt/excerpt.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/system.h"
#include "module/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PRELUDE_FILE "graft_native.h"

typedef struct job {
    const char *source;
    const char *object;
    const char *unfinished; /* The object, until the compiler has succeeded. */
    const char *log;
    const char *const *command;
    base_fingerprint key;
    uint64_t work; /* In proportion to the time that it is expected to take. */
    /* Completes the output before it gets its name. May be NULL. */
    bool (*finish)(aot_module *module, const char *path, base_error *error);
} job;

typedef struct builder {
    aot_module *module;
    base_arena *arena;
    aot_compiler compiler;
    aot_cache cache;
    BASE_VECTOR(const char *) kept; /* The files that belong to this build. */
    BASE_VECTOR(job) jobs;
    uint64_t work;
    uint32_t workers;

    base_mutex lock; /* Guards the rest. */
    size_t started, finished;
    uint64_t work_done, nanoseconds_taken; /* By the jobs that have finished. */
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

/* Whether it is NAME_ and then a unit's hash and ".c", or a fingerprint and ".o". A build that was killed
 * leaves unfinished objects and their logs too. */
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
    const char *rest = base_after_prefix(hash + digits, ".o");
    if (!rest || digits < UNIT_DIGITS || digits > FINGERPRINT_DIGITS) return false;
    const char *kind = *rest == '.' ? rest + 1 + strspn(rest + 1, "0123456789") : "";
    return !*rest || strcmp(kind, ".tmp") == 0 || strcmp(kind, ".tmp.log") == 0;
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

/* Ends the command with the job's output. */
static job job_for(builder *self, aot_command command, const char *source, const char *object)
{
    const char *unfinished = base_arena_printf(self->arena, "%s.%u.tmp", object, base_process_id());
    BASE_PUSH(self->arena, command, "-o");
    BASE_PUSH(self->arena, command, unfinished);
    BASE_PUSH(self->arena, command, NULL);
    return (job){source, object, unfinished, base_arena_printf(self->arena, "%s.log", unfinished),
                 .command = command.items};
}

static bool run_job(aot_module *module, const job *work, base_error *error)
{
    int status;
    bool ran = base_process_run(work->command, work->log, &status, error);
    if (!ran && !base_was_interrupted())
        base_error_add_context(error, "Install a C compiler, or name one in CC");
    char *said = ran && status ? base_file_read(work->log, NULL, NULL) : NULL;
    if (ran && status)
        base_fail(error, BASE_ERROR_IO, "%s failed on %s with status %d:\n%s", work->command[0], work->source,
                  status, said && *said ? said : "It left no message, as happens when the disk is full.");
    base_free(said);
    base_file_remove(work->log);
    if (ran && !status && (!work->finish || work->finish(module, work->unfinished, error)) &&
        base_file_rename(work->unfinished, work->object, error))
        return true;
    base_file_remove(work->unfinished);
    return false;
}

/* ---- Compiling in parallel ---- */

static void report_finished(builder *self, const job *done, uint64_t nanoseconds)
{
    const aot_options *options = self->module->options;
    self->finished++;
    self->work_done += done->work;
    self->nanoseconds_taken += nanoseconds;
    double pace = (double)self->nanoseconds_taken / 1e9 / (double)self->work_done;
    double seconds_left = pace * (double)(self->work - self->work_done) / self->workers;
    if (options->on_progress)
        options->on_progress(options->context, self->finished, self->jobs.count, seconds_left);
}

static void work(void *argument)
{
    builder *self = argument;
    base_mutex_lock(&self->lock);
    while (!self->failed && self->started < self->jobs.count) {
        const job *next = &self->jobs.items[self->started++];
        base_mutex_unlock(&self->lock);
        base_error error;
        uint64_t start = base_time_nanoseconds();
        bool succeeded = run_job(self->module, next, &error);
        if (succeeded) aot_cache_store(&self->cache, next->key, next->object);
        base_mutex_lock(&self->lock);
        if (!succeeded && self->error) *self->error = error;
        self->failed |= !succeeded;
        if (succeeded) report_finished(self, next, base_time_nanoseconds() - start);
    }
    base_mutex_unlock(&self->lock);
}

static int compare_work(const void *first, const void *second)
{
    uint64_t a = ((const job *)first)->work, b = ((const job *)second)->work;
    return (a < b) - (a > b);
}

static bool run_jobs(builder *self)
{
    if (!self->jobs.count) return true;
    qsort(self->jobs.items, self->jobs.count, sizeof(job), compare_work);
    self->workers = BASE_MIN(base_processor_count(), self->jobs.count);
    uint32_t wanted = self->workers - 1, count = 0;
    base_thread *threads = BASE_NEW_ARRAY(self->arena, base_thread, wanted);
    base_mutex_init(&self->lock);
    while (count < wanted && base_thread_start(&threads[count], work, self, 0, NULL))
        count++;
    work(self);
    while (count)
        base_thread_join(&threads[--count]);
    base_mutex_destroy(&self->lock);
    aot_cache_trim(&self->cache);
    return !self->failed;
}

/* ---- Planning ---- */

/* A compiler that cannot be identified shares no objects. If it is broken, the first file will say how. */
static bool choose_compiler(builder *self, const char *sources, const char *objects)
{
    if (!aot_compiler_choose(&self->compiler, self->arena, self->module->target, self->error)) return false;
    const char *prelude = adopt(self, base_path_join(sources, PRELUDE_FILE));
    aot_command command = aot_compiler_probe(&self->compiler);
    BASE_PUSH(self->arena, command, prelude);
    job probe = job_for(self, command, prelude, adopt(self, base_path_join(objects, "graft_native.i")));
    char *probed = run_job(self->module, &probe, NULL) ? base_file_read(probe.object, NULL, NULL) : NULL;
    base_file_remove(probe.object);
    if (!probed) self->cache = (aot_cache){0};
    aot_compiler_identify(&self->compiler, probed ? probed : "", sources);
    bool fits = !probed || aot_compiler_check_target(&self->compiler, probed, self->error);
    base_free(probed);
    return fits && base_check_interrupt(self->error);
}

static uint64_t work_for(const aot_file *file)
{
    /* What GCC takes for a byte of each kind, and to start. */
    static const uint8_t per_byte[] = {[AOT_FILE_COMPUTING_CODE] = 30,
                                       [AOT_FILE_LOOPING_CODE] = 30,
                                       [AOT_FILE_CODE] = 21,
                                       [AOT_FILE_COLD_CODE] = 12,
                                       [AOT_FILE_DATA] = 1};
    const uint64_t to_start = 150000;
    return to_start + aot_size_without_lines(file->text) * per_byte[file->kind];
}

/* A machine that stops may leave a file that has its name but not its contents. */
static bool is_left_by_earlier_build(const char *object)
{
    base_file_status status;
    return base_file_get_status(object, &status) && status.size;
}

/* Returns the file's object. */
static const char *plan_job(builder *self, const aot_file *file, const char *sources, const char *objects)
{
    aot_command command = aot_compiler_command(&self->compiler, file->kind);
    if (self->module->options->objects)
        aot_command_add(self->arena, &command, "-ffunction-sections -fdata-sections");
    base_fingerprint key = self->compiler.identity;
    for (uint32_t i = 0; i < command.count; i++)
        base_fingerprint_add_string(&key, command.items[i]);
    base_fingerprint_add_string(&key, aot_prelude);
    if (self->compiler.names_the_source)
        base_fingerprint_add_string(&key, file->text);
    else
        aot_fingerprint_without_lines(&key, file->text);
    const char *name = base_arena_printf(self->arena, "%s_%016" PRIx64 "%016" PRIx64 ".o", self->module->name,
                                         key.high, key.low);
    const char *source = keep(self, sources, file->name), *object = keep(self, objects, name);
    if (aot_cache_fetch(&self->cache, key, object) || is_left_by_earlier_build(object)) return object;

    BASE_PUSH(self->arena, command, "-c");
    BASE_PUSH(self->arena, command, source);
    job compile = job_for(self, command, source, object);
    compile.key = key;
    self->work += compile.work = work_for(file);
    BASE_PUSH(self->arena, self->jobs, compile);
    return object;
}

/* ---- Linking ---- */

static bool seal(aot_module *module BASE_UNUSED, const char *path, base_error *error)
{
    return module_seal(path, error);
}

/* Windows limits a command to 32,767 characters. If this one comes near that, its words from `first` on move
 * to a file, in which they are quoted. */
static bool shorten(builder *self, aot_command *command, uint32_t first, const char *objects)
{
    enum {
        LONGEST_LIST = 16000
    };
    base_text list = {0};
    for (uint32_t i = first; i < command->count; i++) {
        base_text_append_char(&list, '"');
        for (const char *at = command->items[i]; *at; at++)
            base_text_printf(&list, strchr("\"\\", *at) ? "\\%c" : "%c", *at);
        base_text_append(&list, "\"\n");
    }
    if (list.length <= LONGEST_LIST) return base_text_free(&list), true;
    const char *text = adopt(self, base_text_take(&list)),
               *path = adopt(self, base_path_join(objects, "objects.txt"));
    command->count = first;
    BASE_PUSH(self->arena, *command, base_arena_printf(self->arena, "@%s", path));
    return write_if_changed(path, text, self->error);
}

/* `inputs` has the object of each of the module's files. */
static bool link_module(builder *self, const char *const *inputs, const char *objects, const char *output)
{
    const aot_module *module = self->module;
    aot_command command = aot_compiler_command(&self->compiler, AOT_FILE_COMPUTING_CODE);
    for (uint32_t i = 0; i < module->files.count; i++)
        BASE_PUSH(self->arena, command, inputs[i]);
    if (!shorten(self, &command, command.count - module->files.count, objects)) return false;
    if (module->options->cut_from) {
        const char *source = adopt(self, base_path_absolute(module->options->cut_from));
        BASE_PUSH(self->arena, command, source);
        aot_command_add(self->arena, &command, module->target->cut_options);
    }
    aot_command_add(self->arena, &command, module->target->link_options);
    if (module->target->naming_options) {
        aot_command_add(self->arena, &command, module->target->naming_options);
        BASE_LAST(command) =
            base_arena_printf(self->arena, "%s%s", BASE_LAST(command), base_path_name(output));
    }
    job link = job_for(self, command, output, output);
    if (!module->target->signs_libraries) link.finish = seal;
    return run_job(self->module, &link, self->error);
}

/* An excerpt has tables and a stamp of its own. */
static bool join_objects(builder *self, const char *const *inputs)
{
    const aot_module *module = self->module;
    const char *output = adopt(self, base_path_absolute(module->options->objects));
    aot_command command = aot_compiler_command(&self->compiler, AOT_FILE_COMPUTING_CODE);
    for (uint32_t i = 0; i < module->files.count; i++)
        if (module->files.items[i].kind != AOT_FILE_DATA) BASE_PUSH(self->arena, command, inputs[i]);
    aot_command_add(self->arena, &command, module->target->join_options);
    job join = job_for(self, command, output, output);
    join.finish = aot_append_catalogue;
    return run_job(self->module, &join, self->error);
}

static bool compile_and_link(builder *self, const char *sources, const char *objects, const char *output)
{
    const aot_module *module = self->module;
    if (!aot_cache_open(&self->cache, self->arena, self->error) || !choose_compiler(self, sources, objects))
        return false;
    const char **inputs = BASE_NEW_ARRAY(self->arena, const char *, module->files.count);
    for (uint32_t i = 0; i < module->files.count; i++)
        inputs[i] = plan_job(self, &module->files.items[i], sources, objects);
    return run_jobs(self) && (!module->options->objects || join_objects(self, inputs)) &&
           link_module(self, inputs, objects, output) && remove_stale_files(self, objects);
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
    if ((options->objects || options->cut_from) && !module->target->cut_options)
        return base_fail(error, BASE_ERROR_NOT_SUPPORTED, "a module for %s cannot be cut",
                         module->target->runtime_identifier);
    if (base_directory_exists(options->output))
        return base_fail(error, BASE_ERROR_IO, "%s is a folder: name the module's file", options->output);
    return aot_compiler_choose(&self.compiler, self.arena, module->target, error) &&
           base_output_check(adopt(&self, base_path_directory(options->output)), error) &&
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
        !write_if_changed(keep(&self, sources, PRELUDE_FILE), aot_prelude, error))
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
