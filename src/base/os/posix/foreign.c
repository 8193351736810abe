#include "base/os/foreign.h"

#include "base/os/kernel.h"
#include "base/text.h"

#include <stdlib.h>

const base_kernel_functions *const base_kernel = NULL;

void *base_foreign_allocate(size_t count, size_t size)
{
    return calloc(count, size);
}

void base_foreign_free(void *block)
{
    free(block);
}

size_t base_ansi_to_utf16(const char *bytes, size_t size, uint16_t *output)
{
    return base_utf8_to_utf16(bytes, size, output);
}

size_t base_utf16_to_ansi(const void *units, size_t count, char *output)
{
    return base_utf16_to_utf8(units, count, output);
}
