/* Choosing the version to run, and confirming it. */
#include "update/channel/visit.h"

#include "base/file.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

/* ---- Opening a version ---- */

void channel_version_free(channel_version *version)
{
    if (!version) return;
    base_file_unlock(&version->pin);
    base_arena_free(&version->arena);
    base_free(version);
}

/* What the work of opening holds, for its caller to release. */
typedef struct opening {
    channel_version *version;
    char *head;
} opening;

static bool pin_and_check(const channel_visit *visit, uint64_t number, opening *self, base_error *error)
{
    channel_version *version = self->version;
    const char *folder = channel_visit_version_path(visit, number);
    const char *path = channel_join(visit->arena, folder, CHANNEL_HEAD_FILE);
    size_t size;
    base_lock_result result = base_file_try_lock(path, BASE_LOCK_SHARED, &version->pin, error);
    if (result == BASE_LOCK_BUSY) return base_fail(error, BASE_ERROR_IO, "%s is being removed", folder);
    if (result == BASE_LOCK_FAILED || !(self->head = base_file_read(path, &size, error))) {
        if (error->kind == BASE_ERROR_FILE_NOT_FOUND)
            base_fail(error, CHANNEL_REFUSED, "%s is missing", path);
        return false;
    }
    channel_manifest *manifest = &version->manifest;
    if (!channel_read_head(&version->arena, &visit->store->recipient, (uint8_t *)self->head, size, manifest,
                           error))
        return base_error_add_context(error, "%s", path);
    if (manifest->version != number || manifest->head_size != size)
        return base_fail(error, CHANNEL_REFUSED, "%s is not this version's", path);

    version->files = channel_join(&version->arena, folder, CHANNEL_FILES_FOLDER);
    for (uint32_t i = 0; i < manifest->file_count; i++) {
        const channel_file *file = &manifest->files[i];
        if (file->kind != CHANNEL_FILE_KEPT &&
            !channel_check_file(channel_join(visit->arena, version->files, file->name), &file->content,
                                error))
            return false;
    }
    return true;
}

/* The build's name stands for its DLLs, and a PDB changes only with its DLL. */
static bool is_part_of_build(const char *name)
{
    return channel_name_ends_with(name, ".pdb") ||
           (channel_name_ends_with(name, ".dll") && !strchr(name, '/'));
}

bool channel_check_shipped(base_arena *arena, const channel_store *store, const channel_file *file,
                           base_error *error)
{
    const char *path = channel_join(arena, store->shipped, file->name);
    bool is_added = file->kind == CHANNEL_FILE_ADDED;
    if (is_added && (is_part_of_build(file->name) || !base_file_exists(path))) return true;
    return channel_check_file(path, is_added ? &file->content : &file->shipped, error) ||
           base_error_add_context(error, "the shipped files are not those that it was made for");
}

static bool hides_no_newer_file(const channel_visit *visit, const channel_manifest *manifest,
                                base_error *error)
{
    for (uint32_t i = 0; i < manifest->file_count; i++) {
        const channel_file *file = &manifest->files[i];
        if (file->kind != CHANNEL_FILE_KEPT && !is_part_of_build(file->name) &&
            !channel_check_shipped(visit->arena, visit->store, file, error))
            return false;
    }
    return true;
}

/* A version that is damaged or outdated is refused. Any other failure may pass, and says nothing against it.
 */
static bool open_version(const channel_visit *visit, uint64_t number, opening *self, base_error *error)
{
    if (!(self->version = base_allocate(sizeof *self->version))) return base_fail_out_of_memory(error);
    self->version->arena.on_failure = visit->arena->on_failure;
    bool is_open = pin_and_check(visit, number, self, error);
    self->version->arena.on_failure = NULL;
    if (!is_open && error->kind == CHANNEL_REFUSED) base_error_add_context(error, "its files were damaged");
    return is_open && hides_no_newer_file(visit, &self->version->manifest, error);
}

/* Gives the version if it is wanted, and releases all else. */
static channel_version *end_opening(opening *self, bool is_wanted)
{
    channel_version *version = is_wanted ? self->version : NULL;
    if (!is_wanted) channel_version_free(self->version);
    base_free(self->head);
    *self = (opening){0};
    return version;
}

static void lose(channel_visit *visit, uint64_t version, const base_error *cause)
{
    channel_state_lose(&visit->state, version, cause->message);
    visit->is_unsaved = true;
}

/* ---- Launching ---- */

typedef struct launcher {
    channel_launch *launch;
    const char *already_read;
    opening opening;
    base_error no_lock; /* Why the visit has none. */
} launcher;

static void warn_of_rollback(const channel_visit *visit, channel_launch *launch)
{
    base_fail(&launch->warning, CHANNEL_REFUSED, "version %" PRIu64 " was rolled back: %s",
              visit->state.rolled_back, visit->state.reason);
}

static bool is_in_time(const launcher *self, base_error *error)
{
    return !self->already_read ||
           !channel_find_carried(&self->opening.version->manifest, self->already_read) ||
           base_fail(error, BASE_ERROR_INVALID_OPERATION, "it was installed after %s had been read",
                     self->already_read);
}

static bool try_version(channel_visit *visit, launcher *self, uint64_t version)
{
    if (!version) return false;
    channel_launch *launch = self->launch;
    base_error cause = self->no_lock;
    /* Without a mark, a version that crashes would be launched for ever. */
    bool needs_mark = version == visit->state.trial;
    bool is_chosen = (!needs_mark || visit->lock.is_held) &&
                     open_version(visit, version, &self->opening, &cause) && is_in_time(self, &cause) &&
                     (!needs_mark || channel_visit_mark(visit, version, &launch->mark, &cause));
    launch->version = end_opening(&self->opening, is_chosen);
    if (is_chosen) return true;

    if (cause.kind == CHANNEL_REFUSED && visit->lock.is_held) {
        lose(visit, version, &cause);
        warn_of_rollback(visit, launch);
    } else {
        if (!launch->passed_over) launch->passed_over = version;
        base_fail(&launch->warning, cause.kind, "version %" PRIu64 " cannot run this time: %s", version,
                  cause.message);
    }
    return false;
}

static bool launch_from(channel_visit *visit, void *context, base_error *error)
{
    launcher *self = context;
    channel_visit_sweep_builds(visit);
    if (!base_directory_exists(visit->directory)) return true;
    bool is_locked = channel_visit_lock(visit, &self->no_lock);
    if (!channel_visit_read(visit, error)) return false;
    if (is_locked) {
        if (channel_visit_judge(visit)) warn_of_rollback(visit, self->launch);
        /* Before a mark is made, since this may make room for one. */
        channel_visit_save(visit, NULL);
        channel_visit_sweep(visit);
    }
    if (!try_version(visit, self, visit->state.trial)) try_version(visit, self, visit->state.good);
    if (is_locked && visit->is_unsaved && channel_visit_save(visit, NULL)) channel_visit_sweep(visit);
    return true;
}

void channel_store_launch(const channel_store *store, const char *already_read, channel_launch *launch,
                          channel_state *state)
{
    *launch = (channel_launch){0};
    if (!store->root) return;
    launcher self = {.launch = launch, .already_read = already_read};
    base_error cause;
    if (!channel_visit_store(store, launch_from, &self, state, &cause) && !launch->version)
        base_fail(&launch->warning, cause.kind, "no update can run this time: %s", cause.message);
    end_opening(&self.opening, false);
}

/* ---- While the app runs ---- */

static bool peek(channel_visit *visit, void *context BASE_UNUSED, base_error *error)
{
    return channel_visit_read(visit, error);
}

void channel_store_peek(const channel_store *store, channel_state *state)
{
    if (store->root) channel_visit_store(store, peek, NULL, state, NULL);
}

typedef struct file_search {
    const channel_state *state;
    const char *name;
} file_search;

static bool lacks_file(channel_visit *visit, void *context, base_error *error BASE_UNUSED)
{
    const file_search *self = context;
    const uint64_t versions[] = {self->state->trial, self->state->good};
    for (size_t i = 0; i < BASE_COUNT(versions); i++) {
        if (!versions[i]) continue;
        const char *files =
            channel_join(visit->arena, channel_visit_version_path(visit, versions[i]), CHANNEL_FILES_FOLDER);
        if (base_path_is_taken(channel_join(visit->arena, files, self->name))) return false;
    }
    return true;
}

bool channel_store_carries(const channel_store *store, const channel_state *state, const char *name)
{
    return !channel_visit_store(store, lacks_file, &(file_search){state, name}, NULL, NULL);
}

typedef struct confirmation {
    uint64_t version;
    bool is_saved;
} confirmation;

static bool confirm(channel_visit *visit, void *context, base_error *error)
{
    confirmation *self = context;
    if (!channel_visit_lock(visit, error) || !channel_visit_read(visit, error)) return false;
    visit->is_unsaved |= channel_state_confirm(&visit->state, self->version);
    if ((self->is_saved = channel_visit_save(visit, error))) channel_visit_sweep(visit);
    return self->is_saved;
}

bool channel_store_confirm(const channel_store *store, uint64_t version, channel_state *state,
                           base_error *error)
{
    confirmation self = {.version = version};
    channel_state after;
    channel_visit_store(store, confirm, &self, &after, error);
    if (self.is_saved) *state = after;
    return self.is_saved;
}

typedef struct marking {
    uint64_t version;
    channel_mark *mark;
} marking;

static bool mark_again(channel_visit *visit, void *context, base_error *error)
{
    const marking *self = context;
    return channel_visit_lock(visit, error) && channel_visit_mark(visit, self->version, self->mark, error);
}

bool channel_store_mark(const channel_store *store, uint64_t version, channel_mark *mark, base_error *error)
{
    return channel_visit_store(store, mark_again, &(marking){version, mark}, NULL, error);
}

typedef struct next_search {
    uint64_t running;
    opening opening;
} next_search;

static bool refuse_for_none(uint64_t running, base_error *error)
{
    return base_fail(error, CHANNEL_REFUSED, "no version after %" PRIu64 " is installed", running);
}

static bool open_next(channel_visit *visit, void *context, base_error *error)
{
    next_search *self = context;
    if (!visit->directory || !base_directory_exists(visit->directory))
        return refuse_for_none(self->running, error);
    if (!channel_visit_lock(visit, error) || !channel_visit_read(visit, error)) return false;
    channel_visit_judge(visit);
    uint64_t next = channel_state_next(&visit->state);
    bool is_later = next > self->running;
    bool is_open =
        is_later ? open_version(visit, next, &self->opening, error) : refuse_for_none(self->running, error);
    if (is_later && !is_open && error->kind == CHANNEL_REFUSED) lose(visit, next, error);
    channel_visit_save(visit, NULL);
    return is_open;
}

channel_version *channel_store_open_next(const channel_store *store, uint64_t running, channel_state *state,
                                         base_error *error)
{
    next_search self = {.running = running};
    base_error cause;
    bool is_open = channel_visit_store(store, open_next, &self, state, &cause);
    if (!is_open && error) *error = cause;
    return end_opening(&self.opening, is_open);
}
