/* Moving and filling memory of any size, without keeping the collector waiting. Each of these is a safe
 * point. */
#ifndef GRAFT_VM_OBJECTS_BULK_H
#define GRAFT_VM_OBJECTS_BULK_H

#include "gc/gc.h"

#include <string.h>

enum {
    OBJ_LONGEST_AT_ONCE = 64 << 10 /* In bytes: a few microseconds. */
};

void obj_move_many_bytes(void *destination, const void *source, size_t size);
void obj_fill_many_bytes(void *destination, uint8_t value, size_t size);
void obj_move_many_references(void *destination, const void *source, size_t size);

/* These two are for memory that holds no references. */
BASE_INLINE void obj_move_bytes(void *destination, const void *source, size_t size)
{
    if (BASE_LIKELY(size <= OBJ_LONGEST_AT_ONCE))
        memmove(destination, source, size);
    else
        obj_move_many_bytes(destination, source, size);
}

BASE_INLINE void obj_fill_bytes(void *destination, uint8_t value, size_t size)
{
    if (BASE_LIKELY(size <= OBJ_LONGEST_AT_ONCE))
        memset(destination, value, size);
    else
        obj_fill_many_bytes(destination, value, size);
}

/* As gc_move. */
BASE_INLINE void obj_move_references(void *destination, const void *source, size_t size)
{
    if (BASE_LIKELY(size <= OBJ_LONGEST_AT_ONCE))
        gc_move(destination, source, size);
    else
        obj_move_many_references(destination, source, size);
}

#endif
