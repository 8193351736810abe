/* Installing an update. It is checked before the disk is touched, unpacked into a draft folder without the
 * lock, and only then given its number and named in the state. */
#include "update/channel/delta.h"
#include "update/channel/visit.h"

#include "base/memory.h"
#include "base/scratch.h"

#include <string.h>

typedef struct installer {
    const uint8_t *bytes;
    size_t size;
    channel_manifest manifest;
    char *draft; /* On the heap, so that it can be removed after memory has run out. */
    base_file_lock pin;
    bool is_installed;
} installer;

static bool check_shipped(const channel_visit *visit, const channel_manifest *manifest, base_error *error)
{
    for (uint32_t i = 0; i < manifest->file_count; i++)
        if (!channel_check_shipped(visit->arena, visit->store, &manifest->files[i], error)) return false;
    return true;
}

static bool admits(channel_visit *visit, uint64_t version, base_error *error)
{
    if (!channel_visit_read(visit, error)) return false;
    if (visit->lock.is_held) channel_visit_judge(visit);
    return channel_state_admits(&visit->state, version, error);
}

/* ---- The draft ---- */

static bool start_draft(channel_visit *visit, installer *self, base_error *error)
{
    if (!channel_visit_create(visit, error) || !admits(visit, self->manifest.version, error)) return false;
    /* What a killed install left may be all that fills the disk. */
    channel_visit_save(visit, NULL);
    channel_visit_sweep(visit);

    if (!(self->draft = base_copy_string(channel_visit_new_path(visit, CHANNEL_DRAFT_PREFIX))))
        return base_fail_out_of_memory(error);
    const char *head = channel_join(visit->arena, self->draft, CHANNEL_HEAD_FILE);
    if (!base_directory_create(self->draft, error) ||
        !base_file_create(head, self->manifest.head, self->manifest.head_size, BASE_READERS_ANY, error))
        return false;
    base_lock_result result = base_file_try_lock(head, BASE_LOCK_SHARED, &self->pin, error);
    base_file_unlock(&visit->lock);
    return result == BASE_LOCK_BUSY ? base_fail(error, BASE_ERROR_IO, "cannot lock %s", head)
                                    : result == BASE_LOCK_TAKEN;
}

static bool write_file(const channel_visit *visit, const char *path, const channel_file *file,
                       const uint8_t *packed, base_error *error)
{
    const char *source = channel_join(visit->arena, visit->store->shipped, file->name);
    base_mapping shipped = {0};
    if (!base_directory_create(base_scratch_keep(visit->arena, base_path_directory(path)), error) ||
        (file->kind == CHANNEL_FILE_CHANGED && !base_file_map(source, &shipped, error)))
        return false;
    uint8_t *content = channel_unpack(file, packed, shipped, error);
    base_file_unmap(&shipped);
    bool is_written = content && base_file_create(path, content, file->content.size, BASE_READERS_ANY, error);
    base_free(content);
    return is_written;
}

/* Each folder on the way to the file, but for those that are on the way to the one before it. */
static bool sync_folders(base_arena *arena, const char *draft, const char *name, const char *previous,
                         base_error *error)
{
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        size_t length = (size_t)(slash - name);
        if (strncmp(name, previous, length + 1) != 0 &&
            !base_directory_sync(channel_join(arena, draft, base_arena_copy_text(arena, name, length)),
                                 error))
            return false;
    }
    return true;
}

static const char *name_in_draft(base_arena *arena, const channel_file *file)
{
    return base_arena_printf(arena, CHANNEL_FILES_FOLDER "/%s", file->name);
}

static bool fill_draft(const channel_visit *visit, const installer *self, base_error *error)
{
    const channel_file *files = self->manifest.files, *end = files + self->manifest.file_count;
    const uint8_t *packed = self->bytes + self->manifest.head_size;
    for (const channel_file *file = files; file < end; packed += file++->packed_size) {
        if (file->kind == CHANNEL_FILE_KEPT) continue;
        const char *path = channel_join(visit->arena, self->draft, name_in_draft(visit->arena, file));
        if (!write_file(visit, path, file, packed, error)) return false;
    }
    const char *previous = "";
    for (const channel_file *file = files; file < end; file++) {
        if (file->kind == CHANNEL_FILE_KEPT) continue;
        const char *name = name_in_draft(visit->arena, file);
        if (!sync_folders(visit->arena, self->draft, name, previous, error)) return false;
        previous = name;
    }
    return base_directory_sync(self->draft, error);
}

/* Another process may have installed this version or a later one meanwhile. */
static bool commit_draft(channel_visit *visit, installer *self, base_error *error)
{
    uint64_t version = self->manifest.version;
    if (!channel_visit_lock(visit, error) || !admits(visit, version, error)) return false;
    const char *folder = channel_visit_version_path(visit, version);
    /* Windows does not rename a folder in which a file is open. The lock keeps sweepers away from here on. */
    base_file_unlock(&self->pin);
    base_directory_remove_tree(folder); /* The state does not name it, so it is damaged or was left behind. */
    if (!base_file_rename(self->draft, folder, error)) return false;

    channel_state before = visit->state;
    channel_state_install(&visit->state, version);
    visit->is_unsaved = true;
    self->is_installed = base_directory_sync(visit->directory, error) && channel_visit_save(visit, error);
    if (self->is_installed) {
        channel_visit_sweep(visit);
    } else {
        visit->state = before;
        base_directory_remove_tree(folder);
    }
    return self->is_installed;
}

static bool install(channel_visit *visit, void *context, base_error *error)
{
    installer *self = context;
    if (!channel_read_update(visit->arena, &visit->store->recipient, self->bytes, self->size, &self->manifest,
                             error))
        return false;
    if (!visit->directory)
        return base_fail(error, BASE_ERROR_IO, "there is no folder to keep it in: the user has no home");
    return admits(visit, self->manifest.version, error) && check_shipped(visit, &self->manifest, error) &&
           start_draft(visit, self, error) && fill_draft(visit, self, error) &&
           commit_draft(visit, self, error);
}

bool channel_store_install(const channel_store *store, const void *bytes, size_t size, channel_state *state,
                           base_error *error)
{
    installer self = {.bytes = bytes, .size = size};
    channel_state after;
    channel_visit_store(store, install, &self, &after, error);
    if (self.is_installed) *state = after;
    base_file_unlock(&self.pin);
    if (self.draft && !self.is_installed) base_directory_remove_tree(self.draft);
    base_free(self.draft);
    return self.is_installed;
}
