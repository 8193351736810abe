/* Chunks are never unmapped, so that they can be searched with no lock. Their space is reused. */
#include "jit/run/code_heap.h"

#include "base/os/code.h"
#include "base/thread.h"

enum {
    GRANULE = JIT_CODE_ALIGNMENT,
    CHUNK_SIZE = 4 << 20,
    GRANULES = CHUNK_SIZE / GRANULE,
};

typedef struct chunk {
    struct chunk *next;
    base_code_pages pages;
    uint32_t cursor; /* The search for room starts here. */
    const jit_body *owners[GRANULES];
} chunk;

/* Taking it is no safe point, since code is freed while a collection ends. */
static base_mutex lock = BASE_MUTEX_INIT;
static chunk *chunks;

#define NO_BODY ((const jit_body *)&lock) /* Owns what is in use and has no body. */

static chunk *chunk_at(const void *address)
{
    chunk *found = BASE_LOAD_ACQUIRE(&chunks);
    while (found && (uintptr_t)address - (uintptr_t)found->pages.executable >= CHUNK_SIZE)
        found = BASE_LOAD_ACQUIRE(&found->next);
    return found;
}

static uint32_t granule_at(const chunk *home, const void *address)
{
    return (uint32_t)(((const uint8_t *)address - home->pages.executable) / GRANULE);
}

static uint32_t granules_for(size_t size)
{
    return (uint32_t)(base_align(size, GRANULE) / GRANULE);
}

static void set_owner(chunk *home, uint32_t first, uint32_t count, const jit_body *owner)
{
    for (uint32_t i = first; i < first + count; i++)
        BASE_STORE_RELAXED(&home->owners[i], owner);
}

/* The first of that many free granules, or GRANULES. */
static uint32_t find_room(chunk *home, uint32_t count)
{
    for (uint32_t at = home->cursor, run = 0; at < GRANULES; at++) {
        run = home->owners[at] ? 0 : run + 1;
        if (run < count) continue;
        home->cursor = at + 1;
        return at + 1 - count;
    }
    return GRANULES;
}

static bool add_chunk(chunk **link, base_error *error)
{
    chunk *added = base_allocate(sizeof *added);
    if (!added) return base_fail_out_of_memory(error);
    if (!base_code_pages_map(&added->pages, CHUNK_SIZE, error)) {
        base_free(added);
        return false;
    }
    BASE_STORE_RELEASE(link, added);
    return true;
}

uint8_t *jit_code_add(const void *bytes, size_t size, const jit_body *owner, base_error *error)
{
    if (size > CHUNK_SIZE) return base_fail(error, BASE_ERROR_NOT_SUPPORTED, "it is too large"), NULL;
    uint32_t count = granules_for(size), first = GRANULES;
    chunk *home = NULL;
    base_mutex_lock_briefly(&lock);
    for (chunk **link = &chunks; first == GRANULES && (*link || add_chunk(link, error)); link = &home->next)
        first = find_room(home = *link, count);
    if (first != GRANULES) set_owner(home, first, count, owner ? owner : NO_BODY);
    base_mutex_unlock(&lock);
    if (first == GRANULES) return NULL;

    base_code_pages_write(&home->pages, (size_t)first * GRANULE, bytes, size);
    return home->pages.executable + (size_t)first * GRANULE;
}

void jit_code_remove(const uint8_t *code, size_t size)
{
    chunk *home = chunk_at(code);
    uint32_t first = granule_at(home, code);
    base_mutex_lock_briefly(&lock);
    set_owner(home, first, granules_for(size), NULL);
    while (first && !home->owners[first - 1])
        first--;
    home->cursor = BASE_MIN(home->cursor, first);
    base_mutex_unlock(&lock);
}

void jit_code_set_byte(const uint8_t *address, uint8_t value)
{
    const chunk *home = chunk_at(address);
    base_code_pages_write(&home->pages, (size_t)(address - home->pages.executable), &value, 1);
}

const jit_body *jit_code_owner(const void *address)
{
    const chunk *home = chunk_at(address);
    const jit_body *owner = home ? BASE_LOAD_RELAXED(&home->owners[granule_at(home, address)]) : NULL;
    return owner == NO_BODY ? NULL : owner;
}
