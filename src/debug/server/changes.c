/* Edit and continue: patches the program with the DLLs that have been rebuilt. It is Graft's own request. */
#include "debug/control/suspension.h"
#include "debug/control/symbols.h"
#include "debug/server/session.h"
#include "metadata/amendments.h"
#include "metadata/manifest.h"
#include "vm/loader/symbols.h"

enum {
    MILLISECONDS_TO_PATCH = 120000
};

typedef struct changes {
    debug_job job;
    debug_patcher *patcher;
    BASE_VECTOR(graft_patch) patches;
    BASE_VECTOR(meta_image *) images;
    BASE_VECTOR(gc_handle *) owners; /* They keep the targets loaded. */
    graft_status status;
    graft_report *report;
    graft_error error;
} changes;

static void apply(debug_job *job)
{
    changes *self = (changes *)job;
    self->status = self->patcher(self->patches.items, self->patches.count, &self->report, &self->error);
}

static void free_changes(debug_job *job)
{
    changes *self = (changes *)job;
    while (self->patches.count)
        base_free((void *)BASE_POP(self->patches).symbols);
    while (self->images.count)
        meta_close(BASE_POP(self->images));
    while (self->owners.count)
        gc_handle_free(BASE_POP(self->owners));
    BASE_VECTOR_FREE(self->patches);
    BASE_VECTOR_FREE(self->images);
    BASE_VECTOR_FREE(self->owners);
    base_free(self->report);
    base_free(self);
}

static bool is_running(const meta_image *file, vm_assembly *assembly)
{
    const meta_image *live = assembly->module->image;
    if (!meta_is_amended(live) && !BASE_LOAD_ACQUIRE(&assembly->patch_symbols)) {
        meta_guid own = meta_mvid(live), other = meta_mvid(file);
        return memcmp(&own, &other, sizeof own) == 0;
    }
    base_mutex_lock(&debug_code_lock);
    const debug_module *module = debug_module_of(assembly);
    const meta_pdb *pdb = module ? debug_latest_pdb(module) : NULL;
    bool is_same = pdb && vm_pdb_is_of(pdb, file);
    base_mutex_unlock(&debug_code_lock);
    return is_same;
}

/* Without a target, the patcher goes by the DLL's name. */
static bool add_file(changes *self, const char *path, vm_assembly *target, base_error *error)
{
    meta_image *image = meta_open_file_copy(path, error);
    if (!image) return false;
    bool is_wanted = !target || !is_running(image, target);
    if (!is_wanted || !BASE_PUSH(NULL, self->images, image)) {
        meta_close(image);
        return !is_wanted || base_fail_out_of_memory(error);
    }
    if (!BASE_PUSH(NULL, self->patches,
                   (graft_patch){image->file.bytes, image->file.size, .target = (graft_assembly *)target}))
        return base_fail_out_of_memory(error);
    graft_patch *patch = &BASE_LAST(self->patches);
    patch->symbols = vm_read_pdb_beside(image, &patch->symbols_size);
    return true;
}

static bool add_rebuilt_files(changes *self, base_error *error)
{
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        if (walk.owner && !(BASE_PUSH(NULL, self->owners, gc_handle_new(GC_HANDLE_STRONG, walk.owner)) &&
                            BASE_LAST(self->owners)))
            return base_fail_out_of_memory(error);
        for (vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies); assembly;
             assembly = BASE_LOAD_ACQUIRE(&assembly->next))
            if (assembly->path && !assembly->is_framework &&
                !add_file(self, assembly->module->image->name, assembly, error) &&
                error->kind != BASE_ERROR_FILE_NOT_FOUND)
                return false;
    }
    return true;
}

static bool gather(changes *self, debug_request *request)
{
    json_object *paths = base_json_member(request->arguments, "assemblies", json_type_array);
    if (!debug_length(paths)) return add_rebuilt_files(self, &request->error);
    for (size_t i = 0; i < debug_length(paths); i++) {
        const char *path = json_object_get_string(json_object_array_get_idx(paths, i));
        if (!add_file(self, path ? path : "", NULL, &request->error)) return false;
    }
    return true;
}

/* Lines may have moved. */
static void invalidate(debug_request *request BASE_UNUSED)
{
    debug_stop stop;
    if (!debug_current_stop(&stop) || !debug_client.takes_invalidation) return;
    debug_forget_inspected();
    debug_send(&debug_to_client, debug_event("invalidated", json_object_new_object()));
}

/* The response is also that of an `evaluate`. */
static bool respond(const changes *self, debug_request *request)
{
    if (self->status != GRAFT_OK && self->status != GRAFT_ERROR_REFUSED)
        return debug_refuse(request, "%s", self->error.message);
    bool is_applied = self->patches.count && self->status == GRAFT_OK;
    base_text text = {0};
    base_text_printf(&text, "%s\n%s",
                     is_applied            ? "The changes went in."
                     : self->patches.count ? "The changes cannot go in while the program runs."
                                           : "No DLL has been rebuilt.",
                     self->report ? self->report->text : "");
    debug_put_flag(request->body, "applied", is_applied);
    debug_put_text(request->body, "result", base_text_string(&text));
    debug_put_number(request->body, "variablesReference", 0);
    base_text_free(&text);
    if (is_applied) debug_forget_stacks();
    if (is_applied) request->then = invalidate;
    return true;
}

bool debug_on_apply_changes(debug_request *request)
{
    changes *self = base_allocate(sizeof *self);
    if (!self) return base_fail_out_of_memory(&request->error);
    *self = (changes){{.run = apply, .discard = free_changes}, .patcher = debug_client.patcher};
    bool is_gathered = gather(self, request);
    debug_stop stop;
    debug_current_stop(&stop);
    if (is_gathered && self->patches.count && !debug_run_job(&self->job, stop.thread, MILLISECONDS_TO_PATCH))
        return debug_refuse(request,
                            "The patch is waiting for a stopped thread, and goes in once that continues");
    bool is_answered = is_gathered && respond(self, request);
    free_changes(&self->job);
    return is_answered;
}
