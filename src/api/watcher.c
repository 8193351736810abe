/* Patches the app whenever the file of a loaded assembly is rebuilt.
 *
 * Files are polled, which works on every file system. A build writes several, so nothing is applied until all
 * have been still for a while and each is whole; then they go in as one patch. */
#include "api/watcher.h"

#include "api/api.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/system.h"
#include "metadata/manifest.h"
#include "metadata/validate.h"
#include "vm/loader/replacement.h"
#include "vm/loader/symbols.h"

#include <string.h>

enum {
    MILLISECOND = 1000000,
    BETWEEN_LOOKS = API_WATCHER_MILLISECONDS * MILLISECOND,
    STILL_FOR = 200 * MILLISECOND,
};

/* The file of a loaded assembly. */
typedef struct watched {
    vm_assembly *assembly;
    gc_handle *owner; /* Weak; NULL unless the context is collectible. */
    bool is_seen;     /* By the look that is under way. */
    base_file_status status;
    base_fingerprint running; /* Of the build that it last took. */
    /* While a patch is put together. */
    meta_image *rebuilt;
    gc_handle *holder;
} watched;

struct graft_watcher {
    BASE_VECTOR(watched) files;
    base_text names;
    uint64_t last_look, last_change;
    bool has_changes; /* That were not tried yet. */
    bool is_refused;  /* The latest build is not the one that runs. */
    bool is_polling;
};

static base_fingerprint build_of(const meta_image *image)
{
    return base_fingerprint_bytes(image->file.bytes, image->file.size);
}

/* ---- Polling ---- */

static void forget_unseen(graft_watcher *self)
{
    for (uint32_t i = self->files.count; i-- > 0;) {
        watched *file = &self->files.items[i];
        if (file->is_seen) {
            file->is_seen = false;
        } else {
            gc_handle_free(file->owner);
            *file = BASE_POP(self->files);
        }
    }
}

/* NULL when out of memory. */
static watched *file_of(graft_watcher *self, vm_assembly *assembly, obj_object *owner)
{
    for (uint32_t i = 0; i < self->files.count; i++) {
        watched *file = &self->files.items[i];
        /* One that was unloaded may have had the same address. */
        if (file->assembly == assembly && !(file->owner && gc_handle_is_dead(file->owner))) return file;
    }
    watched added = {assembly, owner ? gc_handle_new(GC_HANDLE_WEAK, owner) : NULL,
                     .running = build_of(assembly->module->image)};
    if ((!owner || added.owner) && BASE_PUSH(NULL, self->files, added)) return &BASE_LAST(self->files);
    gc_handle_free(added.owner);
    return NULL;
}

/* An unloaded build lingers until a collection, or for good if it leaks. Were it to refuse the builds of its
 * successor, no patch would go in. One with no successor may be in use: dropping a context unloads it too. */
static bool is_superseded(const vm_assembly *old)
{
    if (!old->context->collectible || BASE_LOAD_RELAXED(&old->context->owner_root)) return false;
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        if (walk.context->serial <= old->context->serial) continue;
        for (const vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies); assembly;
             assembly = BASE_LOAD_ACQUIRE(&assembly->next))
            if (assembly->path && strcmp(assembly->path, old->path) == 0) return true;
    }
    return false;
}

/* Where an installed update runs, the shipped file is no newer build: taking it would undo the update. */
static bool is_watched(const vm_assembly *assembly)
{
    return assembly->path && !assembly->is_framework &&
           vm_replacement_for(assembly->path) == assembly->path && !is_superseded(assembly);
}

/* Says whether any file has changed since the last look. One that is new to the list has. */
static BASE_NOINLINE bool look(graft_watcher *self)
{
    bool has_changed = false;
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        for (vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies); assembly;
             assembly = BASE_LOAD_ACQUIRE(&assembly->next)) {
            watched *file = is_watched(assembly) ? file_of(self, assembly, walk.owner) : NULL;
            base_file_status status = {0};
            if (!file) continue;
            base_file_get_status(assembly->path, &status);
            has_changed |= status.size != file->status.size || status.modified != file->status.modified;
            file->status = status;
            file->is_seen = true;
        }
    }
    forget_unseen(self);
    return has_changed;
}

/* ---- Patching ---- */

/* Leaves `rebuilt` NULL if the file is what is running, or is gone and so may never come back. Fails if it is
 * not whole. */
static bool read_if_rebuilt(watched *file, base_error *error)
{
    obj_object *owner = file->owner ? gc_handle_get(file->owner) : NULL;
    if (file->owner && !(owner && (file->holder = gc_handle_new(GC_HANDLE_STRONG, owner)))) return true;
    if (!base_file_exists(file->assembly->path)) return true;
    file->rebuilt = meta_open_file_copy(file->assembly->path, error);
    if (!file->rebuilt || !base_fingerprints_equal(build_of(file->rebuilt), file->running))
        return file->rebuilt && meta_validate(file->rebuilt, error);
    meta_close(file->rebuilt);
    file->rebuilt = NULL;
    return true;
}

static graft_status apply(graft_watcher *self, graft_patch *patches, graft_report **report,
                          graft_error *error)
{
    size_t count = 0;
    for (uint32_t i = 0; i < self->files.count; i++) {
        const watched *file = &self->files.items[i];
        if (!file->rebuilt) continue;
        graft_patch *patch = &patches[count++];
        *patch = (graft_patch){file->rebuilt->file.bytes, file->rebuilt->file.size,
                               .target = (graft_assembly *)file->assembly};
        patch->symbols = vm_read_pdb_beside(file->rebuilt, &patch->symbols_size);
        base_text_printf(&self->names, "%s%s", count > 1 ? ", " : "", base_path_name(file->assembly->path));
    }
    if (!count && self->is_refused && (*report = base_allocate(sizeof **report))) (*report)->text = "";
    graft_status status =
        count ? graft_patch_apply_with_report(&api_runtime, patches, count, report, error) : GRAFT_OK;
    self->is_refused = status != GRAFT_OK;
    for (uint32_t i = 0; !status && i < self->files.count; i++)
        if (self->files.items[i].rebuilt)
            self->files.items[i].running = build_of(self->files.items[i].rebuilt);
    for (size_t i = 0; i < count; i++)
        base_free((void *)patches[i].symbols);
    return status;
}

static BASE_NOINLINE graft_status patch_rebuilt(graft_watcher *self, graft_report **report,
                                                graft_error *error)
{
    base_error cause;
    graft_patch *patches = base_allocate_array(self->files.count, sizeof *patches);
    bool are_whole = patches || base_fail_out_of_memory(&cause);
    for (uint32_t i = 0; are_whole && i < self->files.count; i++)
        are_whole = read_if_rebuilt(&self->files.items[i], &cause);
    graft_status status =
        patches && are_whole ? apply(self, patches, report, error) : api_fail_with(error, &cause);
    for (uint32_t i = 0; i < self->files.count; i++) {
        watched *file = &self->files.items[i];
        meta_close(file->rebuilt);
        gc_handle_free(file->holder);
        file->rebuilt = NULL;
        file->holder = NULL;
    }
    base_free(patches);
    return status;
}

/* ---- The API ---- */

static bool has_settled_changes(graft_watcher *self)
{
    uint64_t now = base_time_nanoseconds();
    if (now - self->last_look < BETWEEN_LOOKS) return false;
    self->last_look = now;
    if (look(self)) {
        self->last_change = now;
        self->has_changes = true;
    }
    if (!self->has_changes || now - self->last_change < STILL_FOR) return false;
    self->has_changes = false;
    return true;
}

graft_watcher *graft_watcher_create(graft_runtime *runtime, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime, error)) return NULL;
    vm_loader_copy_all_files();
    graft_watcher *watcher = base_allocate(sizeof *watcher);
    if (!watcher) api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
    return watcher;
}

graft_status graft_watcher_poll(graft_watcher *watcher, graft_report **report, graft_error *error)
{
    VM_SCOPE;
    if (report) *report = NULL;
    graft_status status = api_enter(watcher && report, error);
    if (status) return status;
    /* A patch runs the app's handlers, and the host's. */
    if (BASE_EXCHANGE(&watcher->is_polling, true))
        return api_fail(error, GRAFT_ERROR_STATE, "The watcher is being polled already");
    base_text_truncate(&watcher->names, 0);
    if (has_settled_changes(watcher)) status = patch_rebuilt(watcher, report, error);
    BASE_STORE_RELEASE(&watcher->is_polling, false);
    return status;
}

const char *api_watcher_names(const graft_watcher *watcher)
{
    return base_text_string(&watcher->names);
}

void graft_watcher_release(graft_watcher *watcher)
{
    if (!watcher) return;
    for (uint32_t i = 0; i < watcher->files.count; i++)
        gc_handle_free(watcher->files.items[i].owner);
    BASE_VECTOR_FREE(watcher->files);
    base_text_free(&watcher->names);
    base_free(watcher);
}
