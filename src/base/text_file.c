#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

char *base_file_read_text(const char *path, base_error *error)
{
    size_t size;
    char *text = base_file_read(path, &size, error);
    if (!text) return NULL;
    if (memchr(text, 0, size)) {
        base_fail(error, BASE_ERROR_ARGUMENT, "%s is not UTF-8 text; if it is UTF-16, save it as UTF-8",
                  path);
        base_free(text);
        return NULL;
    }
    const char *start = base_text_after_mark(text);
    return memmove(text, start, size + 1 - (size_t)(start - text));
}
