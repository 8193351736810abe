/* graft watch: runs a program, and patches it whenever the file of a loaded assembly is rebuilt.
 *
 * Files are polled, which works on every file system. A build writes several, so nothing is applied until all
 * have been still for a while and each is whole; then they go in as one patch. */
#include "tools/report.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/restart.h"
#include "base/system.h"
#include "base/text.h"
#include "gc/handle.h"
#include "metadata/manifest.h"
#include "metadata/validate.h"
#include "vm/loader/context.h"
#include "vm/threads/thread.h"

#include <string.h>

enum {
    POLL_MILLISECONDS = 50,
    QUIET_POLLS = 4,
};

/* The file of a loaded assembly. */
typedef struct watched {
    vm_assembly *assembly;
    gc_handle *owner; /* Weak; NULL unless the context is collectible. */
    base_file_status status;
    base_fingerprint running; /* Of the build that it last took. */
    /* While a patch is put together. */
    meta_image *rebuilt;
    gc_handle *holder;
} watched;

typedef struct watcher {
    graft_runtime *runtime;
    BASE_VECTOR(watched) files;
    bool is_refused; /* The latest build is not the one that runs. */
} watcher;

static bool restarts_at_once;

static base_fingerprint build_of(const meta_image *image)
{
    return base_fingerprint_bytes(image->file.bytes, image->file.size);
}

/* ---- Polling ---- */

static void forget_unloaded(watcher *self)
{
    for (uint32_t i = self->files.count; i-- > 0;) {
        gc_handle *owner = self->files.items[i].owner;
        if (!owner || !gc_handle_is_dead(owner)) continue;
        gc_handle_free(owner);
        self->files.items[i] = BASE_POP(self->files);
    }
}

/* NULL when out of memory. */
static watched *file_of(watcher *self, vm_assembly *assembly, obj_object *owner)
{
    for (uint32_t i = 0; i < self->files.count; i++)
        if (self->files.items[i].assembly == assembly) return &self->files.items[i];
    watched added = {assembly, owner ? gc_handle_new(GC_HANDLE_WEAK, owner) : NULL,
                     .running = build_of(assembly->module->image)};
    if ((!owner || added.owner) && BASE_PUSH(NULL, self->files, added)) return &BASE_LAST(self->files);
    gc_handle_free(added.owner);
    return NULL;
}

/* Says whether any file has changed since the last look. One that is new to the list has. */
static BASE_NOINLINE bool poll(watcher *self)
{
    bool has_changed = false;
    forget_unloaded(self);
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        for (vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies); assembly;
             assembly = BASE_LOAD_ACQUIRE(&assembly->next)) {
            watched *file =
                assembly->path && !assembly->is_framework ? file_of(self, assembly, walk.owner) : NULL;
            base_file_status status = {0};
            if (!file) continue;
            base_file_get_status(assembly->path, &status);
            has_changed |= status.size != file->status.size || status.modified != file->status.modified;
            file->status = status;
        }
    }
    return has_changed;
}

/* ---- Restarting ---- */

/* The app ends as if by its own choice, so that its ProcessExit handlers can save and flush. */
static void restart(watcher *self)
{
    tools_print_watch("graft watch: restarting\n");
    base_restart_at_exit();
    graft_error error;
    graft_assembly *corelib = graft_assembly_find(self->runtime, "System.Private.CoreLib", &error);
    graft_type *type = corelib ? graft_type_find(corelib, "System.Environment", &error) : NULL;
    graft_method *method = type ? graft_method_find(type, "Exit", &error) : NULL;
    if (method) graft_call(method, &(graft_value){0}, 1, NULL, &error);
    tools_fail("cannot end the app: %s", error.message);
}

static void offer_restart(void)
{
    if (base_question_open())
        tools_print_watch(
            "graft watch: restart the app? Type y and Enter, or press Ctrl+\\ if it reads the keyboard.\n");
    else
        tools_print_watch(
            "graft watch: to restart the app, run 'kill -QUIT %u'. --restart does so unasked.\n",
            base_process_id());
}

static void take_answer(watcher *self)
{
    base_answer answer = base_question_poll();
    if (answer == BASE_ANSWER_YES) restart(self);
    if (answer != BASE_ANSWER_NONE) base_question_close();
}

/* ---- Patching ---- */

/* Leaves `rebuilt` NULL if the file is what is running, or is gone and so may never come back. Fails if it is
 * not whole. */
static bool read_if_rebuilt(watched *file, base_error *error)
{
    if (!base_file_exists(file->assembly->path)) return true;
    obj_object *owner = file->owner ? gc_handle_get(file->owner) : NULL;
    if (file->owner && !(owner && (file->holder = gc_handle_new(GC_HANDLE_STRONG, owner)))) return true;
    file->rebuilt = meta_open_file_copy(file->assembly->path, error);
    if (!file->rebuilt || !base_fingerprints_equal(build_of(file->rebuilt), file->running))
        return file->rebuilt && meta_validate(file->rebuilt, error);
    meta_close(file->rebuilt);
    file->rebuilt = NULL;
    return true;
}

/* The PDB beside the DLL, for base_free, if it is this build's. */
static char *read_symbols(const watched *file, size_t *size)
{
    const char *path = file->assembly->path;
    base_text name = {0};
    base_text_printf(&name, "%.*s.pdb", (int)(base_path_extension(path) - path), path);
    char *bytes = base_file_read(base_text_string(&name), size, NULL);
    base_text_free(&name);
    meta_guid identity = meta_get_debug_info(file->rebuilt).pdb_guid;
    if (!bytes || memmem(bytes, *size, &identity, sizeof identity)) return bytes;
    base_free(bytes);
    return NULL;
}

/* In one piece, so that the app's own output does not cut into it. */
static void print_report(const char *names, bool is_refused, const graft_report *report)
{
    base_text text = {0};
    base_text_printf(&text, is_refused ? "graft watch: %s cannot go in live:\n" : "graft watch: patched %s\n",
                     names);
    for (const char *line = report ? report->text : "", *end; (end = strchr(line, '\n')); line = end + 1)
        base_text_printf(&text, "  %.*s\n", (int)(end - line), line);
    if (report && !report->count) base_text_append(&text, "  no code has changed\n");
    tools_print_watch("%s", base_text_string(&text));
    base_text_free(&text);
}

static void note_refusal(watcher *self, bool is_refused)
{
    self->is_refused = is_refused;
    if (!is_refused)
        base_question_close();
    else if (restarts_at_once)
        restart(self);
    else
        offer_restart();
}

static void apply(watcher *self, graft_patch *patches)
{
    size_t count = 0;
    base_text names = {0};
    for (uint32_t i = 0; i < self->files.count; i++) {
        const watched *file = &self->files.items[i];
        if (!file->rebuilt) continue;
        graft_patch *patch = &patches[count++];
        *patch = (graft_patch){file->rebuilt->file.bytes, file->rebuilt->file.size,
                               .target = (graft_assembly *)file->assembly};
        patch->symbols = read_symbols(file, &patch->symbols_size);
        base_text_printf(&names, "%s%s", names.length ? ", " : "", base_path_name(file->assembly->path));
    }
    if (!count) {
        if (self->is_refused)
            tools_print_watch("graft watch: the files are again the build that is running\n");
        note_refusal(self, false);
        return;
    }
    graft_report *report;
    graft_error error;
    graft_status status = graft_patch_apply_with_report(self->runtime, patches, count, &report, &error);
    if (status == GRAFT_OK || status == GRAFT_ERROR_REFUSED)
        print_report(base_text_string(&names), status != GRAFT_OK, report);
    else
        tools_print_watch("graft watch: %s\n", error.message);
    for (uint32_t i = 0; !status && i < self->files.count; i++)
        if (self->files.items[i].rebuilt)
            self->files.items[i].running = build_of(self->files.items[i].rebuilt);
    for (size_t i = 0; i < count; i++)
        base_free((void *)patches[i].symbols);
    graft_report_free(report);
    base_text_free(&names);
    note_refusal(self, status != GRAFT_OK);
}

static BASE_NOINLINE void patch_rebuilt(watcher *self)
{
    base_error error;
    graft_patch *patches = base_allocate_array(self->files.count, sizeof *patches);
    bool are_whole = patches || base_fail_out_of_memory(&error);
    for (uint32_t i = 0; are_whole && i < self->files.count; i++)
        are_whole = read_if_rebuilt(&self->files.items[i], &error);
    if (patches && are_whole)
        apply(self, patches);
    else
        tools_print_watch("graft watch: waiting for a whole file: %s\n", error.message);
    for (uint32_t i = 0; i < self->files.count; i++) {
        watched *file = &self->files.items[i];
        meta_close(file->rebuilt);
        gc_handle_free(file->holder);
        file->rebuilt = NULL;
        file->holder = NULL;
    }
    base_free(patches);
}

static BASE_NOINLINE void look_once(watcher *self, vm_thread *thread, unsigned *quiet)
{
    VM_SCOPE;
    vm_enter(thread);
    *quiet = poll(self) ? 0 : BASE_MIN(*quiet + 1, QUIET_POLLS + 1U);
    if (*quiet == QUIET_POLLS) patch_rebuilt(self);
    take_answer(self);
}

static void keep_watch(void *runtime)
{
    watcher self = {.runtime = runtime};
    base_error error;
    base_thread_set_name("Graft watcher");
    vm_thread *thread = vm_thread_attach(&error);
    if (!thread) {
        tools_fail("cannot watch: %s", error.message);
        return;
    }
    for (unsigned quiet = 0;; base_thread_sleep(POLL_MILLISECONDS)) {
        look_once(&self, thread, &quiet);
        vm_thread_scrub(thread);
    }
}

bool tools_watch_prepare(const char *command, int count, char *const *words)
{
    base_error error;
    if (!base_restart_prepare(command, count, words, &error)) return tools_fail("%s", error.message);
    vm_loader_copy_all_files();
    return true;
}

bool tools_watch_start(graft_runtime *runtime, bool restarts_unasked)
{
    base_thread thread;
    base_error error;
    restarts_at_once = restarts_unasked;
    if (!base_thread_start(&thread, keep_watch, runtime, 0, &error)) return tools_fail("%s", error.message);
    base_thread_detach(&thread);
    return true;
}
