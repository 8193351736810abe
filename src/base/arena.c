#include "base/arena.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum {
    MIN_ALIGNMENT = 8,
    FIRST_CHUNK_SIZE = 4 << 10,
    /* Under the size from which malloc maps pages, so that a scratch arena makes no system calls. */
    MAX_CHUNK_SIZE = 64 << 10,
    /* A larger request that does not fit gets a chunk to itself, which bounds the waste in the others. */
    MAX_SHARED_SIZE = MAX_CHUNK_SIZE / 8,
};

/* Under AddressSanitizer only what has been handed out may be touched, and a gap follows each allocation. */
#ifdef BASE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define GAP(alignment) BASE_MAX(alignment, 8)
#define FORBID(bytes, size) ASAN_POISON_MEMORY_REGION(bytes, size)
#define ALLOW(bytes, size) ASAN_UNPOISON_MEMORY_REGION(bytes, size)
#else
#define GAP(alignment) 0
#define FORBID(bytes, size) ((void)0)
#define ALLOW(bytes, size) ((void)0)
#endif

/* No request above this can succeed, and sums of sizes below it cannot overflow. */
#define MAX_REQUEST (SIZE_MAX / 4)

/* If arena->next is set, it points into the first chunk of the list. */
struct base_arena_chunk {
    base_arena_chunk *older;
    size_t size;
    uint8_t bytes[];
};

static BASE_COLD void *fail(const base_arena *arena)
{
    if (arena->on_failure) longjmp(*arena->on_failure, 1);
    return NULL;
}

static size_t padding_at(const uint8_t *address, size_t alignment)
{
    return -(uintptr_t)address & (alignment - 1);
}

static uint8_t *link_chunk(base_arena *arena, base_arena_chunk **link, base_arena_chunk *chunk, size_t size)
{
    chunk->older = *link;
    chunk->size = size;
    *link = chunk;
    arena->capacity += size;
    return chunk->bytes;
}

BASE_INLINE void *hand_out(base_arena *arena, uint8_t *bytes, size_t size)
{
    arena->next = bytes + size;
    ALLOW(bytes, size);
    return memset(bytes, 0, size);
}

static BASE_NOINLINE void *allocate_in_new_chunk(base_arena *arena, size_t size, size_t alignment)
{
    if (size > MAX_REQUEST) return fail(arena);
    size_t needed = size + alignment;
    if (needed > MAX_SHARED_SIZE) {
        base_arena_chunk *own = base_allocate(sizeof *own + needed);
        if (!own) return fail(arena);
        uint8_t *bytes = link_chunk(arena, arena->next ? &arena->chunks->older : &arena->chunks, own, needed);
        return bytes + padding_at(bytes, alignment);
    }
    size_t chunk_size = arena->next ? BASE_MIN(arena->chunks->size * 2, MAX_CHUNK_SIZE) : FIRST_CHUNK_SIZE;
    chunk_size = BASE_MAX(chunk_size, needed);
    base_arena_chunk *chunk = base_reallocate(NULL, sizeof *chunk + chunk_size);
    if (!chunk) return fail(arena);
    uint8_t *bytes = link_chunk(arena, &arena->chunks, chunk, chunk_size);
    arena->end = bytes + chunk_size;
    FORBID(bytes, chunk_size);
    return hand_out(arena, bytes + padding_at(bytes, alignment), size);
}

BASE_INLINE void *allocate(base_arena *arena, size_t size, size_t alignment)
{
    /* Without on_failure each caller handles failure itself, so a test must be able to fail each request. */
    if (!arena->on_failure && base_allocation_must_fail()) return NULL;
    size_t padding = GAP(alignment) + padding_at(arena->next, alignment);
    size_t room = (uintptr_t)arena->end - (uintptr_t)arena->next;
    if (BASE_UNLIKELY(padding >= room || size > room - padding))
        return allocate_in_new_chunk(arena, size, alignment);
    return hand_out(arena, arena->next + padding, size);
}

void *base_arena_alloc(base_arena *arena, size_t size)
{
    return allocate(arena, size, MIN_ALIGNMENT);
}

void *base_arena_alloc_aligned(base_arena *arena, size_t size, size_t alignment)
{
    return allocate(arena, size, BASE_MAX(alignment, MIN_ALIGNMENT));
}

void *base_arena_alloc_array(base_arena *arena, size_t count, size_t size, size_t alignment)
{
    size_t total;
    if (BASE_MULTIPLY_OVERFLOWS(count, size, &total)) return fail(arena);
    return base_arena_alloc_aligned(arena, total, alignment);
}

void *base_arena_copy(base_arena *arena, const void *bytes, size_t size)
{
    void *copy = base_arena_alloc(arena, size);
    if (copy && size) memcpy(copy, bytes, size);
    return copy;
}

char *base_arena_copy_text(base_arena *arena, const char *characters, size_t length)
{
    char *copy = allocate(arena, length + 1, 1);
    if (copy && length) memcpy(copy, characters, length);
    return copy;
}

char *base_arena_copy_string(base_arena *arena, const char *string)
{
    return base_arena_copy_text(arena, string, strlen(string));
}

char *base_arena_printf(base_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *string = length < 0 ? fail(arena) : allocate(arena, (size_t)length + 1, 1);
    if (!string) return NULL;
    va_start(arguments, format);
    (void)vsnprintf(string, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return string;
}

static void free_chunks(base_arena_chunk *chunk)
{
    while (chunk) {
        base_arena_chunk *older = chunk->older;
        base_free(chunk);
        chunk = older;
    }
}

void base_arena_reset(base_arena *arena)
{
    if (!arena->next) {
        base_arena_free(arena);
        return;
    }
    base_arena_chunk *kept = arena->chunks;
    free_chunks(kept->older);
    kept->older = NULL;
    arena->next = kept->bytes;
    arena->capacity = kept->size;
    FORBID(kept->bytes, kept->size);
}

void base_arena_free(base_arena *arena)
{
    /* The arena may live in one of its own chunks. */
    base_arena_chunk *chunks = arena->chunks;
    *arena = (base_arena){.on_failure = arena->on_failure};
    free_chunks(chunks);
}

size_t base_arena_used(const base_arena *arena)
{
    return arena->capacity - ((uintptr_t)arena->end - (uintptr_t)arena->next);
}
