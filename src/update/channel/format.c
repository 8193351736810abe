/* Reading an update. */
#include "update/channel/format.h"

#include "base/file.h"

#include <sodium.h>
#include <string.h>

_Static_assert(CHANNEL_SIGNATURE_SIZE == crypto_sign_BYTES, "the signature is Ed25519's");

/* Past the end it gives zeros, so a reader checks once. */
typedef struct cursor {
    const uint8_t *next;
    size_t left;
    bool is_malformed;
} cursor;

static void take(cursor *from, void *value, size_t size)
{
    if (size > from->left) {
        *from = (cursor){from->next, 0, true};
        memset(value, 0, size);
        return;
    }
    memcpy(value, from->next, size);
    from->next += size;
    from->left -= size;
}

/* The format is little-endian, as every target is. */
static uint64_t take_number(cursor *from, size_t size)
{
    uint64_t number = 0;
    take(from, &number, size);
    return number;
}

static const char *take_name(base_arena *arena, cursor *from)
{
    size_t length = take_number(from, 1);
    char *name = base_arena_alloc(arena, length + 1);
    take(from, name, length);
    from->is_malformed |= strlen(name) != length;
    return name;
}

static channel_digest take_digest(cursor *from)
{
    channel_digest digest = {.size = (uint32_t)take_number(from, 4)};
    take(from, digest.hash, sizeof digest.hash);
    return digest;
}

/* ---- The head ---- */

static bool refuse_as_cut(size_t size, base_error *error)
{
    return base_fail(error, CHANNEL_REFUSED, "it is cut short or damaged: it ends after %zu bytes", size);
}

static bool is_trusted(const channel_recipient *recipient, const channel_key *key)
{
    for (size_t i = 0; i < recipient->key_count; i++)
        if (memcmp(recipient->keys[i].bytes, key->bytes, sizeof key->bytes) == 0) return true;
    return false;
}

static bool authenticate(base_arena *arena, const channel_recipient *recipient, const uint8_t *bytes,
                         size_t size, channel_manifest *manifest, base_error *error)
{
    if (!recipient->key_count)
        return base_fail(error, CHANNEL_REFUSED, "this app trusts no key, so it takes no update");
    if (size && memcmp(bytes, CHANNEL_MAGIC, size < CHANNEL_MAGIC_SIZE ? size : CHANNEL_MAGIC_SIZE) != 0)
        return base_fail(error, CHANNEL_REFUSED, "it is not an update from 'graft pack'");
    if (size < CHANNEL_HEADER_SIZE) return refuse_as_cut(size, error);

    cursor header = {bytes + CHANNEL_MAGIC_SIZE, CHANNEL_HEADER_SIZE - CHANNEL_MAGIC_SIZE, false};
    uint32_t format = (uint32_t)take_number(&header, 4);
    size_t manifest_size = take_number(&header, 4), signed_size = CHANNEL_HEADER_SIZE + manifest_size;
    channel_key key;
    take(&header, key.bytes, sizeof key.bytes);
    if (format != CHANNEL_FORMAT)
        return base_fail(error, CHANNEL_REFUSED, "it is damaged, or has format %u from a later Graft",
                         format);
    if (!is_trusted(recipient, &key))
        return base_fail(error, CHANNEL_REFUSED, "it is signed by a key that this app does not trust");
    if (manifest_size > CHANNEL_MAX_MANIFEST_SIZE)
        return base_fail(error, CHANNEL_REFUSED, "it is damaged, or its manifest is over the limit of %d MB",
                         CHANNEL_MAX_MANIFEST_SIZE >> 20);
    manifest->head_size = signed_size + CHANNEL_SIGNATURE_SIZE;
    if (size < manifest->head_size) return refuse_as_cut(size, error);

    /* The caller's bytes may be an array that another thread can write. */
    manifest->head = base_arena_copy(arena, bytes, manifest->head_size);
    return crypto_sign_verify_detached(manifest->head + signed_size, manifest->head, signed_size,
                                       key.bytes) == 0 ||
           base_fail(error, CHANNEL_REFUSED, "its signature does not match: it was damaged or altered");
}

static bool refuse_as_malformed(base_error *error)
{
    return base_fail(error, CHANNEL_REFUSED, "its manifest is malformed");
}

static bool read_file(base_arena *arena, cursor *from, channel_file *file, base_error *error)
{
    file->name = take_name(arena, from);
    uint64_t kind = take_number(from, 1);
    file->content = take_digest(from);
    if (kind == CHANNEL_FILE_KEPT) file->shipped = file->content;
    if (kind == CHANNEL_FILE_CHANGED) file->shipped = take_digest(from);
    if (kind != CHANNEL_FILE_KEPT) file->packed_size = (uint32_t)take_number(from, 4);
    if (from->is_malformed || kind > CHANNEL_FILE_CHANGED) return refuse_as_malformed(error);
    file->kind = (channel_file_kind)kind;

    const char *fault = channel_name_fault(file->name);
    if (fault) return base_fail(error, CHANNEL_REFUSED, "the name of one of its files %s", fault);
    if (file->content.size > CHANNEL_MAX_FILE_SIZE || file->shipped.size > CHANNEL_MAX_FILE_SIZE)
        return base_fail(error, CHANNEL_REFUSED, "%s is over the limit of %d MB", file->name,
                         CHANNEL_MAX_FILE_SIZE >> 20);
    return true;
}

static bool read_files(base_arena *arena, cursor *from, channel_manifest *manifest, base_error *error)
{
    if (manifest->file_count > CHANNEL_MAX_FILES)
        return base_fail(error, CHANNEL_REFUSED, "it is over the limit of %d files", CHANNEL_MAX_FILES);
    manifest->files = BASE_NEW_ARRAY(arena, channel_file, manifest->file_count);
    uint64_t packed = 0, unpacked = 0;
    for (uint32_t i = 0; i < manifest->file_count; i++) {
        channel_file *file = &manifest->files[i];
        if (!read_file(arena, from, file, error)) return false;
        if (i && channel_compare_names(file[-1].name, file->name) >= 0)
            return base_fail(error, CHANNEL_REFUSED, "it lists %s twice, or out of order", file->name);
        packed += file->packed_size;
        unpacked += file->kind == CHANNEL_FILE_KEPT ? 0 : file->content.size;
    }
    if (unpacked > CHANNEL_MAX_TOTAL_SIZE)
        return base_fail(error, CHANNEL_REFUSED, "its files together are over the limit of %d MB",
                         CHANNEL_MAX_TOTAL_SIZE >> 20);
    return (!from->left && packed == manifest->payload.size) || refuse_as_malformed(error);
}

bool channel_read_head(base_arena *arena, const channel_recipient *recipient, const uint8_t *bytes,
                       size_t size, channel_manifest *manifest, base_error *error)
{
    *manifest = (channel_manifest){0};
    if (!authenticate(arena, recipient, bytes, size, manifest, error)) return false;

    cursor from = {manifest->head + CHANNEL_HEADER_SIZE,
                   manifest->head_size - CHANNEL_HEADER_SIZE - CHANNEL_SIGNATURE_SIZE, false};
    manifest->version = take_number(&from, 8);
    take(&from, manifest->build.bytes, sizeof manifest->build.bytes);
    manifest->app = take_name(arena, &from);
    manifest->payload = take_digest(&from);
    manifest->file_count = (uint32_t)take_number(&from, 4);
    if (from.is_malformed || !manifest->version || manifest->version > CHANNEL_MAX_VERSION ||
        channel_name_fault(manifest->app))
        return refuse_as_malformed(error);

    if (strcmp(manifest->app, recipient->app) != 0)
        return base_fail(error, CHANNEL_REFUSED, "it is for the app %s, and this is %s", manifest->app,
                         recipient->app);
    if (memcmp(manifest->build.bytes, recipient->build.bytes, CHANNEL_BUILD_SIZE) != 0)
        return base_fail(error, CHANNEL_REFUSED, "it is for another build of %s: for %s, and this is %s",
                         manifest->app, channel_build_print(manifest->build).text,
                         channel_build_print(recipient->build).text);
    return read_files(arena, &from, manifest, error);
}

/* ---- The whole ---- */

bool channel_read_update(base_arena *arena, const channel_recipient *recipient, const uint8_t *bytes,
                         size_t size, channel_manifest *manifest, base_error *error)
{
    if (size > CHANNEL_MAX_UPDATE_SIZE)
        return base_fail(error, CHANNEL_REFUSED, "it is over the limit of %d MB",
                         CHANNEL_MAX_UPDATE_SIZE >> 20);
    if (!channel_read_head(arena, recipient, bytes, size, manifest, error)) return false;
    size_t expected = manifest->head_size + manifest->payload.size;
    if (size != expected)
        return base_fail(error, CHANNEL_REFUSED, "it %s: it has %zu bytes, and should have %zu",
                         size < expected ? "is cut short" : "goes on past its end", size, expected);
    channel_digest payload = channel_digest_of(bytes + manifest->head_size, manifest->payload.size);
    return channel_digests_equal(&payload, &manifest->payload) ||
           base_fail(error, CHANNEL_REFUSED,
                     "its files are not those that were signed: it was damaged or altered");
}

bool channel_has_namesake(const channel_manifest *manifest, const char *name)
{
    for (uint32_t i = 0; i < manifest->file_count; i++) {
        const char *other = manifest->files[i].name;
        if (channel_compare_names(base_path_name(other), base_path_name(name)) == 0 &&
            channel_compare_names(other, name) != 0)
            return true;
    }
    return false;
}

const channel_file *channel_find_carried(const channel_manifest *manifest, const char *name)
{
    for (uint32_t low = 0, high = manifest->file_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const channel_file *file = &manifest->files[middle];
        int order = channel_compare_names(name, file->name);
        if (!order) return file->kind == CHANNEL_FILE_KEPT ? NULL : file;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
