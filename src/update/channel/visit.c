#include "update/channel/visit.h"

#include "base/file.h"
#include "base/scratch.h"
#include "base/system.h"
#include "base/thread.h"
#include "base/vector.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LOCK_FILE "lock"
#define STATE_FILE "state"
#define STATE_DRAFT "state.new"
#define ORIGIN_FILE "origin"
#define MARK_PREFIX "launch-"

enum {
    FAILURES_ALLOWED = 1,
    /* A holder that was stopped or frozen must not keep the app from starting. */
    MILLISECONDS_TO_WAIT = 4000,
    MILLISECONDS_BETWEEN_TRIES = 4,
    LONGEST_NOTE = 300,
};

typedef struct visit_call {
    channel_visit visit;
    channel_visitor *work;
    void *context;
} visit_call;

static bool call_with(base_arena *arena, void *context, base_error *error)
{
    visit_call *call = context;
    call->visit.arena = arena;
    return call->work(&call->visit, call->context, error);
}

bool channel_visit_store(const channel_store *store, channel_visitor *work, void *context,
                         channel_state *state, base_error *error)
{
    visit_call call = {{.store = store, .directory = store->directory}, work, context};
    bool succeeded = base_with_scratch(call_with, &call, error);
    base_file_unlock(&call.visit.lock);
    if (state && call.visit.has_state) *state = call.visit.state;
    return succeeded;
}

/* ---- Paths ---- */

const char *channel_join(base_arena *arena, const char *directory, const char *name)
{
    return base_scratch_keep(arena, base_path_join(directory, name));
}

const char *channel_visit_path(const channel_visit *visit, const char *name)
{
    return channel_join(visit->arena, visit->directory, name);
}

const char *channel_visit_version_path(const channel_visit *visit, uint64_t version)
{
    return channel_visit_path(visit, base_arena_printf(visit->arena, "%" PRIu64, version));
}

const char *channel_visit_new_path(const channel_visit *visit, const char *prefix)
{
    for (uint64_t number = base_time_nanoseconds();; number++) {
        const char *path = channel_visit_path(
            visit, base_arena_printf(visit->arena, "%s%x-%" PRIx64, prefix, base_process_id(), number));
        if (!base_path_is_taken(path)) return path;
    }
}

typedef struct listing {
    base_arena *arena;
    BASE_VECTOR(const char *) names;
    bool is_cut;
} listing;

static bool add_name(const char *name, void *context)
{
    listing *list = context;
    const char *copy = base_arena_copy_string(list->arena, name);
    list->is_cut = !copy || !BASE_PUSH(list->arena, list->names, copy);
    return !list->is_cut;
}

/* A folder that cannot be listed counts as empty, and has `is_cut` set. */
static listing list_folder(base_arena *arena, const char *directory)
{
    listing list = {.arena = arena};
    jmp_buf *on_failure = arena->on_failure;
    arena->on_failure = NULL; /* A jump would leak what base_directory_list holds. */
    if (!base_directory_list(directory, add_name, &list, NULL)) list.is_cut = true;
    arena->on_failure = on_failure;
    return list;
}

/* 0 unless the name is that of a version's folder. */
static uint64_t version_named(const char *name)
{
    if (*name == '0' || name[strspn(name, "0123456789")]) return 0;
    uint64_t version = strtoull(name, NULL, 10);
    return version <= CHANNEL_MAX_VERSION ? version : 0;
}

/* 0 unless the name is that of a mark. */
static uint64_t version_marked(const char *name)
{
    const char *number = base_after_prefix(name, MARK_PREFIX);
    return number ? strtoull(number, NULL, 10) : 0;
}

/* ---- The lock and the state ---- */

bool channel_visit_lock(channel_visit *visit, base_error *error)
{
    const char *path = channel_visit_path(visit, LOCK_FILE);
    for (int waited = 0; waited < MILLISECONDS_TO_WAIT; waited += MILLISECONDS_BETWEEN_TRIES) {
        base_lock_result result = base_file_try_lock(path, BASE_LOCK_CREATING, &visit->lock, error);
        if (result != BASE_LOCK_BUSY) return result == BASE_LOCK_TAKEN;
        base_thread_sleep(MILLISECONDS_BETWEEN_TRIES);
    }
    return base_fail(error, BASE_ERROR_IO, "another process is keeping %s locked", visit->directory);
}

bool channel_visit_create(channel_visit *visit, base_error *error)
{
    if (!base_directory_create(visit->directory, error) || !channel_visit_lock(visit, error)) return false;
    /* Without this file, the folder only stays behind when the build is replaced. */
    const char *origin = channel_visit_path(visit, ORIGIN_FILE), *shipped = visit->store->shipped;
    base_file_remove(origin);
    base_file_create(origin, shipped, strlen(shipped), BASE_READERS_ANY, NULL);
    return base_directory_sync(visit->store->root, error);
}

/* Which version was good is not known, and a wrong guess would never be rolled back. So the highest goes on
 * trial again. */
static bool rebuild_state(channel_visit *visit, base_error *error)
{
    listing list = list_folder(visit->arena, visit->directory);
    if (list.is_cut) return base_fail(error, BASE_ERROR_IO, "cannot list %s", visit->directory);
    visit->state = (channel_state){0};
    for (uint32_t i = 0; i < list.names.count; i++)
        if (version_named(list.names.items[i]) > visit->state.newest)
            channel_state_install(&visit->state, version_named(list.names.items[i]));
    visit->has_state = visit->is_unsaved = true;
    return true;
}

bool channel_visit_read(channel_visit *visit, base_error *error)
{
    base_error cause;
    size_t size;
    char *text = base_file_read(channel_visit_path(visit, STATE_FILE), &size, &cause);
    bool is_read = text && channel_state_parse(text, size, &visit->state, &cause);
    base_free(text);
    if (!is_read && cause.kind == CHANNEL_REFUSED) return rebuild_state(visit, error);
    if (!is_read && cause.kind != BASE_ERROR_FILE_NOT_FOUND)
        return base_fail(error, cause.kind, "%s", cause.message);
    if (!is_read) visit->state = (channel_state){0};
    visit->has_state = true;
    visit->is_unsaved = false;
    return true;
}

bool channel_visit_save(channel_visit *visit, base_error *error)
{
    BASE_ASSERT(visit->lock.is_held && visit->has_state);
    if (!visit->is_unsaved) return true;
    const char *draft = channel_visit_path(visit, STATE_DRAFT), *path = channel_visit_path(visit, STATE_FILE);
    base_text text = {0};
    channel_state_print(&text, &visit->state);
    base_file_remove(draft);
    bool is_saved = text.failed ? base_fail_out_of_memory(error)
                                : base_file_create(draft, text.data, text.length, BASE_READERS_ANY, error) &&
                                      base_file_rename(draft, path, error);
    base_text_free(&text);
    /* Every process sees the new state by now, so it is too late to fail. */
    if (is_saved) base_directory_sync(visit->directory, NULL);
    visit->is_unsaved = !is_saved;
    return is_saved;
}

/* ---- Marks ---- */

bool channel_visit_mark(channel_visit *visit, uint64_t version, channel_mark *mark, base_error *error)
{
    BASE_ASSERT(visit->lock.is_held && !mark->path);
    const char *prefix = base_arena_printf(visit->arena, MARK_PREFIX "%" PRIu64 "-", version);
    if (!(mark->path = base_copy_string(channel_visit_new_path(visit, prefix))))
        return base_fail_out_of_memory(error);
    base_lock_result result = base_file_try_lock(mark->path, BASE_LOCK_CREATING, &mark->lock, error);
    if (result == BASE_LOCK_TAKEN) return true;
    if (result == BASE_LOCK_BUSY) base_fail(error, BASE_ERROR_IO, "cannot lock %s", mark->path);
    channel_mark_remove(mark);
    return false;
}

void channel_mark_remove(channel_mark *mark)
{
    if (mark->path) base_file_remove(mark->path);
    channel_mark_leave(mark);
}

void channel_mark_leave(channel_mark *mark)
{
    base_file_unlock(&mark->lock);
    base_free(mark->path);
    mark->path = NULL;
}

/* The first line, cut between characters. */
static size_t note_length(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    if (length <= LONGEST_NOTE) return length;
    for (length = LONGEST_NOTE; length && (text[length] & 0xC0) == 0x80;)
        length--;
    return length;
}

/* The first note stays: what follows is most often its consequence. */
void channel_mark_annotate(const channel_mark *mark, const char *text)
{
    base_file_status status;
    if (mark->path && base_file_get_status(mark->path, &status) && !status.size)
        base_file_append(mark->path, text, note_length(text), NULL);
}

/* `if_missing` is the answer where there is no such file. */
static bool is_unlocked(const char *path, bool if_missing)
{
    base_file_lock lock = {0};
    base_error cause;
    base_lock_result result = base_file_try_lock(path, BASE_LOCK_EXCLUSIVE, &lock, &cause);
    base_file_unlock(&lock);
    return result == BASE_LOCK_FAILED ? if_missing && cause.kind == BASE_ERROR_FILE_NOT_FOUND
                                      : result == BASE_LOCK_TAKEN;
}

bool channel_visit_judge(channel_visit *visit)
{
    BASE_ASSERT(visit->lock.is_held);
    if (!visit->state.trial) return false;
    listing list = list_folder(visit->arena, visit->directory);
    unsigned failures = 0;
    const char *note = "";
    for (uint32_t i = 0; i < list.names.count; i++) {
        if (version_marked(list.names.items[i]) != visit->state.trial) continue;
        const char *path = channel_visit_path(visit, list.names.items[i]);
        if (!is_unlocked(path, false)) continue;
        failures++;
        char *text = *note ? NULL : base_file_read(path, NULL, NULL);
        if (text) note = base_scratch_keep(visit->arena, text);
    }
    if (failures <= FAILURES_ALLOWED) return false;
    channel_state_condemn(&visit->state,
                          base_arena_printf(visit->arena, "%u launches ended before it was confirmed%s%.*s",
                                            failures, *note ? ": " : "", (int)note_length(note), note));
    visit->is_unsaved = true;
    return true;
}

/* ---- Removing ---- */

/* Says whether all that the state does not name is gone. */
static bool sweep(const channel_visit *visit)
{
    listing list = list_folder(visit->arena, visit->directory);
    bool is_clear = !list.is_cut;
    for (uint32_t i = 0; i < list.names.count; i++) {
        const char *name = list.names.items[i], *path = channel_visit_path(visit, name);
        uint64_t version = version_named(name), marked = version_marked(name);
        if (version ? version != visit->state.good && version != visit->state.trial
                    : base_after_prefix(name, CHANNEL_DRAFT_PREFIX) != NULL)
            is_clear &= is_unlocked(channel_join(visit->arena, path, CHANNEL_HEAD_FILE), true) &&
                        base_directory_remove_tree(path);
        else if (marked && marked != visit->state.trial)
            is_clear &= is_unlocked(path, false) && base_file_remove(path);
    }
    return is_clear;
}

void channel_visit_sweep(channel_visit *visit)
{
    BASE_ASSERT(visit->lock.is_held && visit->has_state);
    if (!visit->is_unsaved) sweep(visit);
}

static bool is_in_use(const channel_visit *visit)
{
    listing list = list_folder(visit->arena, visit->directory);
    for (uint32_t i = 0; i < list.names.count; i++) {
        const char *name = list.names.items[i], *path = channel_visit_path(visit, name);
        if ((version_named(name) || base_after_prefix(name, CHANNEL_DRAFT_PREFIX)) &&
            !is_unlocked(channel_join(visit->arena, path, CHANNEL_HEAD_FILE), true))
            return true;
    }
    return list.is_cut;
}

static bool was_replaced(const channel_visit *other)
{
    if (!other->store->shares_root) return true;
    char *origin = base_file_read(channel_visit_path(other, ORIGIN_FILE), NULL, NULL);
    bool is_ours = origin && strcmp(origin, other->store->shipped) == 0;
    base_free(origin);
    return is_ours;
}

/* The state goes first, and the origin last, so that an interrupted removal is finished later. */
static bool remove_build(channel_visit *visit, void *directory, base_error *error)
{
    visit->directory = directory;
    if (!was_replaced(visit) ||
        base_file_try_lock(channel_visit_path(visit, LOCK_FILE), BASE_LOCK_CREATING, &visit->lock, error) !=
            BASE_LOCK_TAKEN ||
        is_in_use(visit))
        return false;
    base_file_remove(channel_visit_path(visit, STATE_FILE));
    return sweep(visit) && base_directory_remove_tree(directory);
}

void channel_visit_sweep_builds(const channel_visit *visit)
{
    const char *own = base_path_name(visit->directory);
    size_t format_length = strcspn(own, "-") + 1;
    listing list = list_folder(visit->arena, visit->store->root);
    for (uint32_t i = 0; i < list.names.count; i++) {
        /* The host may keep files of its own here, and a later Graft folders of another format. */
        const char *name = list.names.items[i];
        if (strlen(name) == strlen(own) && strncmp(name, own, format_length) == 0 && strcmp(name, own) != 0 &&
            !name[format_length + strspn(name + format_length, "0123456789abcdef")])
            channel_visit_store(visit->store, remove_build,
                                (void *)channel_join(visit->arena, visit->store->root, name), NULL, NULL);
    }
}
