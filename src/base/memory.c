#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t failure_countdown;

size_t base_fail_allocation(size_t nth)
{
    return BASE_EXCHANGE(&failure_countdown, nth);
}

bool base_allocation_must_fail(void)
{
    size_t left = BASE_LOAD_RELAXED(&failure_countdown);
    while (BASE_UNLIKELY(left)) {
        if (BASE_COMPARE_EXCHANGE(&failure_countdown, &left, left - 1)) return left == 1;
    }
    return false;
}

void *base_allocate(size_t size)
{
    return base_allocation_must_fail() ? NULL : calloc(1, size ? size : 1);
}

void *base_allocate_array(size_t count, size_t size)
{
    size_t total;
    return BASE_MULTIPLY_OVERFLOWS(count, size, &total) ? NULL : base_allocate(total);
}

void *base_reallocate(void *block, size_t size)
{
    return base_allocation_must_fail() ? NULL : realloc(block, size ? size : 1);
}

void base_free(void *block)
{
    free(block);
}

char *base_copy_string(const char *string)
{
    size_t size = strlen(string) + 1;
    char *copy = base_reallocate(NULL, size);
    if (copy) memcpy(copy, string, size);
    return copy;
}
