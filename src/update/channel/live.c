/* Taking the running app to an installed version, by patching the DLLs in which the two differ. */
#include "update/channel/updates.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

typedef struct planner {
    const channel_store *store;
    const channel_version *from; /* NULL for the shipped build. */
    channel_transition *transition;
    bool changes_any; /* Of the DLLs that the app had before. */
} planner;

static char *read_from_new(const planner *self, const char *name, size_t *size, base_error *error)
{
    char *path = channel_path_in(self->store, self->transition->version, name);
    if (!path) base_fail_out_of_memory(error);
    char *bytes = path ? base_file_read(path, size, error) : NULL;
    base_free(path);
    return bytes;
}

static bool add_patch(planner *self, const char *name, bool is_new, base_error *error)
{
    if (channel_name_needs_restart(name))
        return base_fail(error, CHANNEL_REFUSED, "%s has changed, which takes a restart", name);
    if (!channel_name_ends_with(name, ".dll")) return true;
    const channel_manifest *to = &self->transition->version->manifest;
    if (!is_new && channel_has_namesake(to, name))
        return base_fail(error, CHANNEL_REFUSED, "another DLL has the name of %s, which takes a restart",
                         name);
    graft_patch *patch = &self->transition->patches[self->transition->count++];
    if (!(patch->bytes = read_from_new(self, name, &patch->size, error))) return false;
    self->changes_any |= !is_new;

    char symbols[CHANNEL_MAX_NAME + 1];
    (void)snprintf(symbols, sizeof symbols, "%.*s.pdb", (int)(strlen(name) - strlen(".dll")), name);
    /* A shipped PDB does not fit an updated DLL. */
    if (channel_find_carried(to, symbols) || !channel_find_carried(to, name))
        patch->symbols = read_from_new(self, symbols, &patch->symbols_size, NULL);
    return true;
}

static void drop_patches(channel_transition *transition)
{
    for (; transition->count; transition->count--) {
        base_free((void *)transition->patches[transition->count - 1].bytes);
        base_free((void *)transition->patches[transition->count - 1].symbols);
    }
}

/* A DLL stays loaded after a later version has dropped it. */
static bool was_ever_carried(const channel_version *version, const char *name)
{
    for (; version; version = version->earlier)
        if (channel_find_carried(&version->manifest, name)) return true;
    return false;
}

static bool plan(planner *self, base_error *error)
{
    static const channel_manifest shipped = {0};
    const channel_manifest *from = self->from ? &self->from->manifest : &shipped;
    const channel_manifest *to = &self->transition->version->manifest;
    self->transition->patches = base_allocate_array(from->file_count + to->file_count, sizeof(graft_patch));
    if (!self->transition->patches) return base_fail_out_of_memory(error);

    for (uint32_t i = 0; i < to->file_count; i++) {
        const channel_file *file = &to->files[i], *before = channel_find_carried(from, file->name);
        if (file->kind == CHANNEL_FILE_KEPT ||
            (before && channel_digests_equal(&before->content, &file->content)))
            continue;
        bool is_new = file->kind == CHANNEL_FILE_ADDED && !was_ever_carried(self->from, file->name);
        if (!add_patch(self, file->name, is_new, error)) return false;
    }
    /* What the running version had changed, and the new one has as it shipped. */
    for (uint32_t i = 0; i < from->file_count; i++) {
        const channel_file *file = &from->files[i];
        bool matters = file->kind == CHANNEL_FILE_CHANGED ||
                       (file->kind == CHANNEL_FILE_ADDED && channel_name_needs_restart(file->name));
        if (matters && !channel_find_carried(to, file->name) && !add_patch(self, file->name, false, error))
            return false;
    }
    /* New DLLs that no changed one needs are plug-ins, which the app loads when it wants them. */
    if (!self->changes_any) drop_patches(self->transition);
    return true;
}

static bool open_and_plan(graft_updates *updates, const channel_version *from, base_error *error)
{
    channel_state state = channel_known_state(updates);
    channel_version *to =
        channel_store_open_next(&updates->store, from ? from->manifest.version : 0, &state, error);
    channel_learn_state(updates, &state);
    if (!(updates->transition.version = to)) return false;
    /* If it crashes, it would otherwise go in live at every launch, and never be on trial. */
    if (to->manifest.version == updates->passed_over)
        return base_fail(error, CHANNEL_REFUSED, "%s", updates->warning.message);
    return plan(&(planner){&updates->store, from, &updates->transition, false}, error);
}

/* The new code runs from here on, on every thread, so it must find its own files. */
static void switch_version(void *context)
{
    graft_updates *updates = context;
    channel_transition *transition = &updates->transition;
    /* The patch cannot be taken back. Without memory for this, only DLLs that are loaded again are old. */
    channel_replace_files(&updates->store, transition->version, NULL);
    base_mutex_lock(&updates->mutex);
    transition->version->earlier = updates->running;
    updates->running = transition->version;
    transition->version = NULL;
    base_mutex_unlock(&updates->mutex);
}

graft_status channel_transition_begin(graft_updates *updates, graft_error *error)
{
    base_mutex_lock(&updates->mutex);
    const channel_version *from = updates->running;
    const char *obstacle = !updates->has_launched             ? "graft_updates_launch has not been called"
                           : updates->transition.is_under_way ? "An update is being applied already"
                                                              : NULL;
    if (!obstacle) updates->transition.is_under_way = true;
    base_mutex_unlock(&updates->mutex);

    base_error cause;
    if (obstacle) {
        base_fail(&cause, BASE_ERROR_INVALID_OPERATION, "%s", obstacle);
    } else if (open_and_plan(updates, from, &cause)) {
        graft_files_switch_with_patch(switch_version, updates);
        return GRAFT_OK;
    } else {
        channel_transition_end(updates);
    }
    return channel_fail(error, "The update cannot go in live", &cause);
}

void channel_transition_end(graft_updates *updates)
{
    graft_files_switch_with_patch(NULL, NULL);
    channel_transition *transition = &updates->transition;
    drop_patches(transition);
    base_free(transition->patches);
    channel_version_free(transition->version);

    base_mutex_lock(&updates->mutex);
    *transition = (channel_transition){0};
    base_mutex_unlock(&updates->mutex);
}

graft_status graft_updates_apply(graft_updates *updates, graft_runtime *runtime, graft_report **report,
                                 graft_error *error)
{
    if (report) *report = NULL;
    if (!updates || !runtime) return channel_fail_for_null(error, __func__);
    graft_status status = channel_transition_begin(updates, error);
    if (status) return status;
    const channel_transition *transition = &updates->transition;
    status =
        report ? graft_patch_apply_with_report(runtime, transition->patches, transition->count, report, error)
               : graft_patch_apply(runtime, transition->patches, transition->count, NULL, error);
    channel_transition_end(updates);
    return status;
}
