/* The input is read as an update twice: as it is, and then with its hashes mended and a trusted signature, as
 * if the studio's own tool had gone wrong. It is also read as a data folder's state. */
#include "../unit/channel_sample.h"

#include "base/scratch.h"
#include "update/channel/delta.h"
#include "update/channel/state.h"

#define APP "Game"

static channel_key public;
static const channel_recipient recipient = {.app = APP, .keys = &public, .key_count = 1};

int LLVMFuzzerInitialize(int *count BASE_UNUSED, char ***words BASE_UNUSED)
{
    if (!channel_start(NULL)) abort();
    public = channel_key_public(&sample_secret);
    const char *seed = getenv("GRAFT_FUZZ_SEED");
    base_text sample = sample_update(&recipient, 1, &sample_secret);
    if (seed && !base_file_write(seed, sample.data, sample.length, NULL)) abort();
    base_text_free(&sample);
    return 0;
}

static void check_name(const char *name)
{
    size_t length = strlen(name);
    if (!length || *name == '/' || strstr(name, "../") || name[length - 1] == '.' || strpbrk(name, "\\:"))
        abort();
}

static bool read_update(base_arena *arena, void *context, base_error *error)
{
    const base_mapping *update = context;
    channel_manifest manifest;
    if (!channel_read_update(arena, &recipient, update->bytes, update->size, &manifest, error)) return false;
    const uint8_t *packed = update->bytes + manifest.head_size;
    for (uint32_t i = 0; i < manifest.file_count; packed += manifest.files[i++].packed_size) {
        const channel_file *file = &manifest.files[i];
        check_name(file->name);
        if (channel_find_carried(&manifest, file->name) != (file->kind == CHANNEL_FILE_KEPT ? NULL : file))
            abort();
        uint8_t bytes[SAMPLE_SIZE];
        base_mapping shipped =
            file->kind == CHANNEL_FILE_CHANGED ? sample_shipped(1, bytes) : (base_mapping){0};
        if (file->kind != CHANNEL_FILE_KEPT) base_free(channel_unpack(file, packed, shipped, error));
    }
    return true;
}

/* From a block of the exact size, so that a sanitizer sees any read past its end. */
static void read_copy(const void *bytes, size_t size)
{
    void *copy = malloc(size ? size : 1);
    if (!copy) return;
    base_error error;
    if (!base_with_scratch(read_update, &(base_mapping){memcpy(copy, bytes, size), size}, &error) &&
        error.kind != CHANNEL_REFUSED && error.kind != BASE_ERROR_OUT_OF_MEMORY)
        abort();
    free(copy);
}

static void read_signed(const uint8_t *bytes, size_t size)
{
    enum {
        PAYLOAD_DIGEST = 8 + CHANNEL_BUILD_SIZE + 1 + sizeof APP - 1
    };
    uint32_t manifest_size;
    if (size < CHANNEL_HEADER_SIZE + CHANNEL_SIGNATURE_SIZE) return;
    memcpy(&manifest_size, bytes + CHANNEL_MAGIC_SIZE + 4, sizeof manifest_size);
    manifest_size %= size - CHANNEL_HEADER_SIZE - CHANNEL_SIGNATURE_SIZE + 1;
    size_t head_size = CHANNEL_HEADER_SIZE + manifest_size + CHANNEL_SIGNATURE_SIZE;

    base_text manifest = {0}, update = {0};
    base_text_append_bytes(&manifest, bytes + CHANNEL_HEADER_SIZE, manifest_size);
    channel_digest payload = channel_digest_of(bytes + head_size, size - head_size);
    if (manifest.length >= PAYLOAD_DIGEST + sizeof payload)
        memcpy(manifest.data + PAYLOAD_DIGEST, &payload, sizeof payload);
    channel_sign(base_text_string(&manifest), manifest.length, &sample_secret, &update);
    base_text_append_bytes(&update, bytes + head_size, size - head_size);
    read_copy(base_text_string(&update), update.length);
    base_text_free(&manifest);
    base_text_free(&update);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    read_copy(bytes, size);
    read_signed(bytes, size);

    base_text text = {0};
    base_text_append_bytes(&text, bytes, size);
    channel_state_parse(base_text_string(&text), text.length, &(channel_state){0}, NULL);
    base_text_free(&text);
    return 0;
}
