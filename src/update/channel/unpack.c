#include "update/channel/delta.h"

#include "base/memory.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

static bool add_runs(uint8_t *content, size_t size, size_t run_count, base_mapping shipped)
{
    size_t place = 0;
    for (size_t i = 0; i < run_count; i++) {
        channel_run run;
        memcpy(&run, content + size + i * sizeof run, sizeof run);
        place += run.gap;
        if (place + run.length > size || (size_t)run.source + run.length > shipped.size) return false;
        for (size_t j = 0; j < run.length; j++)
            content[place++] += shipped.bytes[run.source + j];
    }
    return true;
}

static bool has_digest(const uint8_t *content, const channel_digest *expected)
{
    channel_digest found = channel_digest_of(content, expected->size);
    return channel_digests_equal(&found, expected);
}

static uint8_t *refuse(const channel_file *file, base_error *error)
{
    base_fail(error, CHANNEL_REFUSED, "%s does not unpack to the file that was signed for", file->name);
    return NULL;
}

uint8_t *channel_unpack(const channel_file *file, const uint8_t *packed, base_mapping shipped,
                        base_error *error)
{
    /* zstd's two values for "not known" are above any limit. */
    size_t size = file->content.size, frame_size = ZSTD_getFrameContentSize(packed, file->packed_size);
    size_t run_count = (frame_size - size) / sizeof(channel_run);
    if (frame_size < size || (frame_size - size) % sizeof(channel_run) ||
        run_count > size / CHANNEL_BYTES_PER_RUN)
        return refuse(file, error);

    /* In one call, zstd needs no window of its own, whatever the frame asks for. */
    ZSTD_DCtx *context = ZSTD_createDCtx();
    uint8_t *content = context ? base_reallocate(NULL, frame_size + 1) : NULL;
    size_t result = content ? ZSTD_DCtx_refPrefix(context, shipped.bytes, shipped.size) : 0;
    if (content && !ZSTD_isError(result))
        result = ZSTD_decompressDCtx(context, content, frame_size, packed, file->packed_size);
    ZSTD_freeDCtx(context);
    if (content && result == frame_size && add_runs(content, size, run_count, shipped) &&
        has_digest(content, &file->content))
        return content;

    bool is_out_of_memory = !content || ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation;
    base_free(content);
    if (!is_out_of_memory) return refuse(file, error);
    base_fail_out_of_memory(error);
    return NULL;
}
