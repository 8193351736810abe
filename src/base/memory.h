/* The C heap. Every allocation of Graft's own goes through here, so that a test can make any one fail.
 * Failure is a NULL result, never an exit. All functions are thread-safe. */
#ifndef GRAFT_BASE_MEMORY_H
#define GRAFT_BASE_MEMORY_H

#include "base/compiler.h"

/* Zeroed and 16-aligned. A size of zero is valid. */
void *base_allocate(size_t size);
void *base_allocate_array(size_t count, size_t size);

/* Added bytes are not zeroed, so base_reallocate(NULL, size) is the way to get memory without clearing it.
 * On failure the old block is untouched. */
void *base_reallocate(void *block, size_t size);
void base_free(void *block);
char *base_copy_string(const char *string);

/* Makes the nth allocation from now fail, once; 1 is the next, and 0 cancels. Returns what was left of the
 * earlier countdown, which is 0 if its failure has happened. */
size_t base_fail_allocation(size_t nth);
/* Counts one allocation, for an allocator that seldom comes to the heap. */
bool base_allocation_must_fail(void);

#endif
