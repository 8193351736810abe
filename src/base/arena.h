/* Memory that is freed all at once. A zeroed base_arena is empty and valid, and costs nothing until it is
 * used. An arena is not thread-safe, and the collector does not scan it.
 *
 * Everything returned is zeroed. On failure the result is NULL, unless on_failure is set: then the arena
 * calls longjmp(*on_failure, 1), so its users need no checks. */
#ifndef GRAFT_BASE_ARENA_H
#define GRAFT_BASE_ARENA_H

#include "base/compiler.h"
#include "base/os/jump.h"

#include <stdarg.h>

typedef struct base_arena_chunk base_arena_chunk;

typedef struct base_arena {
    uint8_t *next;
    uint8_t *end;
    base_arena_chunk *chunks;
    size_t capacity; /* Of all chunks together. */
    jmp_buf *on_failure;
} base_arena;

/* 8-aligned. A size of zero gives a pointer that is not NULL. */
void *base_arena_alloc(base_arena *arena, size_t size);
void *base_arena_alloc_aligned(base_arena *arena, size_t size, size_t alignment);
void *base_arena_alloc_array(base_arena *arena, size_t count, size_t size, size_t alignment);

#define BASE_NEW(arena, type) ((type *)base_arena_alloc_aligned(arena, sizeof(type), _Alignof(type)))
#define BASE_NEW_ARRAY(arena, type, count) \
    ((type *)base_arena_alloc_array(arena, count, sizeof(type), _Alignof(type)))

void *base_arena_copy(base_arena *arena, const void *bytes, size_t size);
char *base_arena_copy_string(base_arena *arena, const char *string);
/* Copies length characters and adds a terminator. */
char *base_arena_copy_text(base_arena *arena, const char *characters, size_t length);
char *base_arena_printf(base_arena *arena, const char *format, ...) BASE_PRINTF(2, 3);

/* Both invalidate everything allocated and keep on_failure. Reset keeps one chunk for reuse. */
void base_arena_reset(base_arena *arena);
void base_arena_free(base_arena *arena);

/* Includes padding, and the unused ends of full chunks. */
size_t base_arena_used(const base_arena *arena);

#endif
