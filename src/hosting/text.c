/* hostfxr's text, to and from UTF-8. */
#include "hosting/hosting.h"

#include "base/target.h"
#include "base/text.h"

#include <string.h>

static bool is_utf16(void)
{
    return base_target_host()->prefers_utf16;
}

const char *hosting_read(hosting_reader *reader, const hosting_text *text)
{
    if (!text || !is_utf16()) return text;
    size_t count = 0;
    while (((const uint16_t *)text)[count++])
        continue;
    char *narrow = base_arena_alloc(&reader->arena, base_utf16_to_utf8(text, count, NULL));
    if (narrow) base_utf16_to_utf8(text, count, narrow);
    reader->has_failed |= !narrow;
    return narrow ? narrow : "";
}

const char **hosting_read_all(hosting_reader *reader, int count, const hosting_text **texts)
{
    const char **all = BASE_NEW_ARRAY(&reader->arena, const char *, (size_t)count);
    for (int i = 0; all && i < count; i++)
        all[i] = hosting_read(reader, texts[i]);
    reader->has_failed |= !all;
    return all;
}

void hosting_reader_end(hosting_reader *reader)
{
    base_arena_free(&reader->arena);
}

/* The UTF-16 follows the UTF-8. */
static size_t offset_of_utf16(const char *text)
{
    return base_align(strlen(text) + 1, sizeof(uint16_t));
}

const char *hosting_keep(base_arena *arena, const char *text)
{
    if (!is_utf16()) return base_arena_copy_string(arena, text);
    size_t size = strlen(text) + 1;
    char *kept = base_arena_alloc(arena, offset_of_utf16(text) + size * sizeof(uint16_t));
    if (!kept) return NULL;
    memcpy(kept, text, size);
    base_utf8_to_utf16(text, size, (uint16_t *)(kept + offset_of_utf16(text)));
    return kept;
}

const hosting_text *hosting_text_of(const char *kept)
{
    return kept && is_utf16() ? kept + offset_of_utf16(kept) : kept;
}
