/* Opening the channel, launching, installing and asking. */
#include "update/channel/updates.h"

#include "base/file.h"
#include "base/scratch.h"
#include "base/vector.h"
#include "update/channel/visit.h"

#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_TRIAL_SECONDS = 30
};

static graft_status status_of(base_error_kind kind)
{
    switch (kind) {
    case CHANNEL_REFUSED: return GRAFT_ERROR_REFUSED;
    case BASE_ERROR_OUT_OF_MEMORY: return GRAFT_ERROR_OUT_OF_MEMORY;
    case BASE_ERROR_ARGUMENT: return GRAFT_ERROR_ARGUMENT;
    case BASE_ERROR_INVALID_OPERATION: return GRAFT_ERROR_STATE;
    default: return GRAFT_ERROR_STORAGE;
    }
}

graft_status channel_fail(graft_error *error, const char *refusal, const base_error *cause)
{
    base_error whole = *cause;
    if (cause->kind == CHANNEL_REFUSED && refusal) base_error_add_context(&whole, "%s", refusal);
    if (error) {
        error->status = status_of(cause->kind);
        (void)snprintf(error->message, sizeof error->message, "%s", whole.message);
    }
    return status_of(cause->kind);
}

graft_status channel_fail_for_null(graft_error *error, const char *function)
{
    base_error cause;
    base_fail(&cause, BASE_ERROR_ARGUMENT, "%s: a required argument is NULL", function);
    return channel_fail(error, NULL, &cause);
}

channel_state channel_known_state(graft_updates *updates)
{
    base_mutex_lock(&updates->mutex);
    channel_state state = updates->state;
    base_mutex_unlock(&updates->mutex);
    return state;
}

void channel_learn_state(graft_updates *updates, const channel_state *state)
{
    base_mutex_lock(&updates->mutex);
    /* Two threads may get here in the other order than they left the folder. */
    if (state->newest >= updates->state.newest) updates->state = *state;
    base_mutex_unlock(&updates->mutex);
}

/* ---- Opening ---- */

static bool read_keys(base_arena *arena, const graft_updates_options *options, channel_recipient *recipient,
                      base_error *error)
{
    channel_key *keys = BASE_NEW_ARRAY(arena, channel_key, options->key_count);
    for (size_t i = 0; i < options->key_count; i++) {
        const char *text = options->keys && options->keys[i] ? options->keys[i] : "";
        if (!channel_key_parse(CHANNEL_PUBLIC_LABEL, text, base_arena_printf(arena, "keys[%zu]", i), &keys[i],
                               error))
            return false;
    }
    recipient->keys = keys;
    recipient->key_count = options->key_count;
    return true;
}

static void choose_folder(base_arena *arena, const char *named, channel_store *store)
{
    char *home = named ? NULL : base_user_data_directory();
    if (named) store->root = base_scratch_keep(arena, base_path_absolute(named));
    if (home) {
        store->root =
            channel_join(arena, channel_join(arena, base_scratch_keep(arena, home), "graft/updates"),
                         store->recipient.app);
        store->shares_root = true;
    }
    if (!store->root) return;
    /* New keys start afresh too, or a stolen one could shut its successor out with a very high version. */
    channel_build_text name = channel_build_print(channel_recipient_name(&store->recipient));
    store->directory =
        channel_join(arena, store->root, base_arena_printf(arena, "%d-%s", CHANNEL_FORMAT, name.text));
}

typedef struct opener {
    graft_updates *updates;
    const graft_updates_options *options;
} opener;

static bool open_store(base_arena *scratch, void *context, base_error *error)
{
    const opener *self = context;
    const graft_updates_options *options = self->options;
    if (options->size != sizeof *options)
        return base_fail(error, BASE_ERROR_ARGUMENT, "The options' size is not set, or is a later Graft's");
    if (!options->app || !options->shipped_directory)
        return base_fail(error, BASE_ERROR_ARGUMENT, "The options lack the app or its shipped directory");
    if (options->data_directory && !*options->data_directory)
        return base_fail(error, BASE_ERROR_ARGUMENT, "The data directory is an empty string");
    const char *fault = channel_name_fault(options->app);
    if (fault) return base_fail(error, BASE_ERROR_ARGUMENT, "The app's name %s", fault);

    base_arena *arena = &self->updates->arena;
    channel_store *store = &self->updates->store;
    arena->on_failure = scratch->on_failure;
    store->recipient.app = base_arena_copy_string(arena, options->app);
    store->shipped = base_scratch_keep(arena, base_path_absolute(options->shipped_directory));
    if (!channel_start(error) || !read_keys(arena, options, &store->recipient, error) ||
        !channel_build_of(scratch, store->shipped, &store->recipient.build, error))
        return false;
    if (store->recipient.key_count) choose_folder(arena, options->data_directory, store);
    return true;
}

static void destroy(graft_updates *updates)
{
    for (channel_version *version = updates->running, *earlier; version; version = earlier) {
        earlier = version->earlier;
        channel_version_free(version);
    }
    base_condition_destroy(&updates->trial.changed);
    base_mutex_destroy(&updates->trial.mutex);
    base_mutex_destroy(&updates->mutex);
    base_arena_free(&updates->arena);
    base_free(updates);
}

graft_updates *graft_updates_open(const graft_updates_options *options, graft_error *error)
{
    if (!options) {
        channel_fail_for_null(error, __func__);
        return NULL;
    }
    base_error cause;
    base_fail_out_of_memory(&cause);
    graft_updates *updates = base_allocate(sizeof *updates);
    if (updates) {
        base_mutex_init(&updates->mutex);
        base_mutex_init(&updates->trial.mutex);
        base_condition_init(&updates->trial.changed);
        if (base_with_scratch(open_store, &(opener){updates, options}, &cause)) {
            updates->arena.on_failure = NULL;
            updates->trial.seconds_left =
                options->trial_seconds ? options->trial_seconds : DEFAULT_TRIAL_SECONDS;
            channel_store_peek(&updates->store, &updates->state);
            return updates;
        }
        destroy(updates);
    }
    channel_fail(error, NULL, &cause);
    return NULL;
}

void graft_updates_close(graft_updates *updates, int exit_status)
{
    if (!updates) return;
    channel_trial_end(updates, exit_status);
    base_mutex_lock(&updates->mutex);
    bool is_attached = updates->is_attached;
    base_mutex_unlock(&updates->mutex);
    /* C#'s background threads outlive the runtime's shutdown, and may still call. */
    if (!is_attached) destroy(updates);
}

/* ---- Launching ---- */

typedef struct replacer {
    const channel_store *store;
    const channel_version *version;
} replacer;

static bool replace_files(base_arena *arena, void *context, base_error *error)
{
    const replacer *self = context;
    const channel_manifest *manifest = &self->version->manifest;
    BASE_VECTOR(graft_replacement) list = {0};
    for (uint32_t i = 0; i < manifest->file_count; i++) {
        const char *name = manifest->files[i].name;
        if (manifest->files[i].kind == CHANNEL_FILE_KEPT) continue;
        if (channel_name_ends_with(name, ".dll") || channel_name_ends_with(name, ".deps.json") ||
            channel_name_ends_with(name, ".runtimeconfig.json"))
            BASE_PUSH(arena, list,
                      (graft_replacement){channel_join(arena, self->store->shipped, name),
                                          channel_join(arena, self->version->files, name)});
    }
    return graft_files_replace(list.items, list.count, NULL) == GRAFT_OK || base_fail_out_of_memory(error);
}

bool channel_replace_files(const channel_store *store, const channel_version *version, base_error *error)
{
    return base_with_scratch(replace_files, &(replacer){store, version}, error);
}

graft_status channel_launch_without(graft_updates *updates, const char *already_read, graft_error *error)
{
    base_error cause;
    base_mutex_lock(&updates->mutex);
    bool is_again = updates->has_launched;
    updates->has_launched = true;
    base_mutex_unlock(&updates->mutex);
    if (is_again) {
        base_fail(&cause, BASE_ERROR_INVALID_OPERATION, "graft_updates_launch was called before");
        return channel_fail(error, NULL, &cause);
    }

    channel_launch launch;
    channel_state state = channel_known_state(updates);
    channel_store_launch(&updates->store, already_read, &launch, &state);
    if (launch.version && !channel_replace_files(&updates->store, launch.version, &cause)) {
        channel_mark_remove(&launch.mark);
        channel_version_free(launch.version);
        return channel_fail(error, NULL, &cause);
    }
    base_mutex_lock(&updates->mutex);
    updates->state = state;
    updates->running = launch.version;
    updates->launched = launch.version ? launch.version->manifest.version : 0;
    updates->passed_over = launch.passed_over;
    updates->is_on_trial = launch.mark.path != NULL;
    updates->warning = launch.warning;
    base_mutex_unlock(&updates->mutex);
    if (launch.version && launch.mark.path)
        channel_trial_start(updates, launch.version->manifest.version, launch.mark);
    return GRAFT_OK;
}

graft_status graft_updates_launch(graft_updates *updates, graft_error *error)
{
    return updates ? channel_launch_without(updates, NULL, error) : channel_fail_for_null(error, __func__);
}

/* ---- Installing and asking ---- */

graft_status graft_updates_install(graft_updates *updates, const void *bytes, size_t size, uint64_t *version,
                                   graft_error *error)
{
    if (!updates || (!bytes && size)) return channel_fail_for_null(error, __func__);
    base_error cause;
    channel_state state;
    if (!channel_store_install(&updates->store, bytes, size, &state, &cause))
        return channel_fail(error, "The update was refused", &cause);
    channel_learn_state(updates, &state);
    if (version) *version = state.trial;
    return GRAFT_OK;
}

char *channel_path_in(const channel_store *store, const channel_version *version, const char *name)
{
    const channel_file *file = version ? channel_find_carried(&version->manifest, name) : NULL;
    return file ? base_path_join(version->files, file->name) : base_path_join(store->shipped, name);
}

typedef struct path_search {
    graft_updates *updates;
    const char *name;
    char *found;
} path_search;

static bool find_path(base_arena *arena, void *context, base_error *error)
{
    path_search *self = context;
    const channel_store *store = &self->updates->store;
    /* Another spelling of a name, such as "./a" or the whole path, must not give the shipped file. */
    const char *folder = channel_join(arena, store->shipped, "");
    const char *path = base_scratch_keep(arena, base_path_absolute(channel_join(arena, folder, self->name)));
    const char *name = base_after_prefix(path, folder);
    const char *fault = name                                ? channel_name_fault(name)
                        : strcmp(path, store->shipped) == 0 ? "is that of no file"
                                                            : "leaves the folder";
    /* A file may have shipped under a name that no update can have. */
    if (fault && !(name && base_path_is_taken(path)))
        return base_fail(error, BASE_ERROR_ARGUMENT, "The name '%s' %s", self->name, fault);

    base_mutex_lock(&self->updates->mutex);
    self->found = channel_path_in(store, self->updates->running, name);
    base_mutex_unlock(&self->updates->mutex);
    return self->found || base_fail_out_of_memory(error);
}

char *graft_updates_path(graft_updates *updates, const char *name, graft_error *error)
{
    if (!updates || !name) {
        channel_fail_for_null(error, __func__);
        return NULL;
    }
    base_error cause;
    path_search search = {updates, name, NULL};
    if (!base_with_scratch(find_path, &search, &cause)) channel_fail(error, NULL, &cause);
    return search.found;
}

void graft_updates_get_status(graft_updates *updates, graft_updates_status *status, size_t size)
{
    graft_updates_status whole = {0};
    if (!status) return;
    if (updates) {
        base_mutex_lock(&updates->mutex);
        const channel_version *running = updates->running;
        whole.running = running ? running->manifest.version : 0;
        whole.launched = updates->launched;
        whole.next = channel_state_next(&updates->state);
        whole.newest = channel_state_newest_held(&updates->state);
        whole.rolled_back = updates->state.rolled_back;
        whole.is_on_trial = updates->is_on_trial;
        memcpy(whole.build, channel_build_print(updates->store.recipient.build).text, sizeof whole.build);
        (void)snprintf(whole.rollback_reason, sizeof whole.rollback_reason, "%s", updates->state.reason);
        (void)snprintf(whole.warning, sizeof whole.warning, "%s", updates->warning.message);
        base_mutex_unlock(&updates->mutex);
    }
    memset(status, 0, size);
    memcpy(status, &whole, size < sizeof whole ? size : sizeof whole);
}
