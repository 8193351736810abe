/* Digests of files, by BLAKE2b, and the names of builds, by XXH3. */
#include "update/channel/format.h"

#include "app/config.h"
#include "base/file.h"
#include "base/scratch.h"
#include "base/storage.h"
#include "base/text.h"

#include <sodium.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

channel_digest channel_digest_of(const void *bytes, size_t size)
{
    channel_digest digest = {.size = (uint32_t)size};
    crypto_generichash(digest.hash, sizeof digest.hash, bytes, size, NULL, 0);
    return digest;
}

bool channel_digests_equal(const channel_digest *first, const channel_digest *second)
{
    return first->size == second->size && memcmp(first->hash, second->hash, sizeof first->hash) == 0;
}

static void add_to_hash(const void *bytes, size_t size, void *state)
{
    crypto_generichash_update(state, bytes, size);
}

bool channel_check_file(const char *path, const channel_digest *expected, base_error *error)
{
    base_file_status status;
    channel_digest found = {0};
    if (!base_file_get_status(path, &status) || (!status.is_directory && status.size == expected->size)) {
        crypto_generichash_state state;
        base_error cause;
        crypto_generichash_init(&state, NULL, 0, sizeof found.hash);
        if (!base_file_stream(path, add_to_hash, &state, &cause))
            return cause.kind == BASE_ERROR_FILE_NOT_FOUND
                       ? base_fail(error, CHANNEL_REFUSED, "%s is missing", path)
                       : base_fail(error, cause.kind, "%s", cause.message);
        crypto_generichash_final(&state, found.hash, sizeof found.hash);
        found.size = expected->size;
    }
    return channel_digests_equal(&found, expected) ||
           base_fail(error, CHANNEL_REFUSED, "%s is not the file that was signed for", path);
}

/* ---- Builds ---- */

typedef struct build_reader {
    XXH3_state_t state;
    uint64_t file_size;
    const char *directory;
    const char *published; /* The text of the folder's graft-app.json, or NULL. */
    bool has_assembly;
    bool has_failed;
    base_error *error;
} build_reader;

static channel_build finish(const XXH3_state_t *state)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state));
    channel_build build;
    memcpy(build.bytes, canonical.digest, sizeof build.bytes);
    return build;
}

static void add_to_build(const void *bytes, size_t size, void *context)
{
    build_reader *self = context;
    XXH3_128bits_update(&self->state, bytes, size);
    self->file_size += size;
}

/* A mod that a player has dropped into a published folder does not make it another build. */
static bool was_shipped(build_reader *self, const char *name)
{
    if (!self->published) return true;
    base_text quoted = {0};
    base_text_append_json_string(&quoted, name);
    if (quoted.failed) self->has_failed = !base_fail_out_of_memory(self->error);
    bool is_listed = !quoted.failed && strstr(self->published, quoted.data);
    base_text_free(&quoted);
    return is_listed;
}

static bool add_file(const char *name, void *context)
{
    build_reader *self = context;
    bool is_assembly = channel_name_ends_with(name, ".dll") && was_shipped(self, name);
    if (!is_assembly && strcmp(name, APP_BUNDLE_MANIFEST) != 0) return !self->has_failed;
    char *path = base_path_join(self->directory, name);
    if (!path) {
        self->has_failed = !base_fail_out_of_memory(self->error);
    } else if (!base_directory_exists(path)) {
        self->has_assembly |= is_assembly;
        self->file_size = 0;
        XXH3_128bits_update(&self->state, name, strlen(name) + 1);
        self->has_failed = !base_file_stream(path, add_to_build, self, self->error);
        XXH3_128bits_update(&self->state, &self->file_size, sizeof self->file_size);
    }
    base_free(path);
    return !self->has_failed;
}

bool channel_build_of(base_arena *arena, const char *directory, channel_build *build, base_error *error)
{
    build_reader self = {.directory = directory, .error = error};
    const char *manifest = base_scratch_keep(arena, base_path_join(directory, APP_BUNDLE_MANIFEST));
    if (base_file_exists(manifest)) {
        char *text = base_file_read(manifest, NULL, error);
        if (!text) return false;
        self.published = base_scratch_keep(arena, text);
    }
    XXH3_128bits_reset(&self.state);
    if (!base_directory_list(directory, add_file, &self, error) || self.has_failed) return false;
    *build = finish(&self.state);
    return self.has_assembly || base_fail(error, BASE_ERROR_ARGUMENT, "there is no DLL in %s", directory);
}

channel_build channel_recipient_name(const channel_recipient *recipient)
{
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, recipient->app, strlen(recipient->app) + 1);
    XXH3_128bits_update(&state, recipient->build.bytes, sizeof recipient->build.bytes);
    XXH3_128bits_update(&state, recipient->keys, recipient->key_count * sizeof *recipient->keys);
    return finish(&state);
}

channel_build_text channel_build_print(channel_build build)
{
    channel_build_text printed;
    sodium_bin2hex(printed.text, sizeof printed.text, build.bytes, sizeof build.bytes);
    return printed;
}
