#include "gc/checks/check.h"

#include "base/hash.h"
#include "base/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    POISON = 0xDB,
    CALLS_PER_DELAY = 4,
    CALLS_PER_YIELD = 64,
    MOST_SPINS = 1024,
};

gc_check_settings gc_checks;

static char *shadow;

/* Windows would charge for all of it at once. */
static void **shadow_at(size_t offset, size_t size)
{
    enum {
        STEP = 16 << 20
    };
    static size_t committed;
    if (offset + size > BASE_LOAD_ACQUIRE(&committed)) {
        size_t end = BASE_MIN(base_align(offset + size, STEP), gc_heap.capacity);
        if (!base_space_commit(shadow, end)) {
            fputs("GRAFT_GC_CHECK: there is no memory for its copy of the heap\n", stderr);
            abort();
        }
        BASE_STORE_RELEASE(&committed, end);
    }
    return (void **)(shadow + offset);
}

static bool read_number(const char *name, uint32_t *number, base_error *error)
{
    const char *text = base_environment_get(name);
    if (!text || !*text) return true;
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    if (*end || value > UINT32_MAX)
        return base_fail(error, BASE_ERROR_ARGUMENT, "%s is '%s', not a whole number", name, text);
    *number = (uint32_t)value;
    return true;
}

bool gc_check_read_settings(base_error *error)
{
    uint32_t is_on = 0;
    bool succeeded = read_number("GRAFT_GC_STRESS", &gc_checks.stress_interval, error) &&
                     read_number("GRAFT_GC_CHURN", &gc_checks.churn_seed, error) &&
                     read_number("GRAFT_GC_CHECK", &is_on, error);
    gc_checks.is_on = is_on;
    return succeeded;
}

bool gc_check_start(base_error *error)
{
    return !gc_checks.is_on || (shadow = base_space_reserve(gc_heap.capacity)) ||
           base_fail_out_of_memory(error);
}

/* ---- Churn ---- */

static uint64_t next_random(void)
{
    static uint64_t draws;
    return base_hash_combine(gc_checks.churn_seed, __atomic_fetch_add(&draws, 1, __ATOMIC_RELAXED));
}

bool gc_check_chance(uint32_t calls)
{
    return next_random() % calls == 0;
}

void gc_check_delay(void)
{
    if (BASE_LIKELY(!gc_checks.churn_seed)) return;
    if (gc_check_chance(CALLS_PER_YIELD)) base_thread_yield();
    for (uint64_t spins = gc_check_chance(CALLS_PER_DELAY) ? next_random() % MOST_SPINS : 0; spins; spins--)
        base_spin_pause();
}

/* ---- Shadow memory ---- */

/* Threads may race to store there. The last of them to come here finds what stays. */
void gc_check_note_store(void *const *slot)
{
    size_t offset = gc_offset_of((const void *)slot);
    if (offset >= gc_heap_size()) return;
    void *value;
    do {
        value = BASE_LOAD_ORDERED(slot);
        (void)BASE_EXCHANGE(shadow_at(offset, sizeof value), value);
    } while (BASE_LOAD_ORDERED(slot) != value);
}

const void *gc_check_noted_at(void *const *slot)
{
    return *shadow_at(gc_offset_of((const void *)slot), sizeof *slot);
}

void gc_check_poison(size_t offset, size_t size)
{
    memset(gc_heap.start + offset, POISON, size);
    if (gc_block_kind(gc_block_at(offset)) != GC_KIND_POINTER_FREE)
        memset((void *)shadow_at(offset, size), 0, size);
}
