/* Objects of a few kilobytes. Boehm takes and gives back a whole block for every one or two of them, which
 * costs several times what clearing them does. So a collection keeps the dead ones for the next cycle. */
#include "gc/boehm/internal.h"

#include "base/vector.h"

#include <gc/gc_mark.h>

enum {
    SIZE_COUNT = (GC_LARGEST_MEDIUM - GC_LARGEST_CELL) / GC_MEDIUM_STEP
};

/* Every cell of one kind and size. The first `spare` are dead, and have no class. */
typedef struct cell_pool {
    BASE_VECTOR(void *) cells;
    uint32_t spare;
} cell_pool;

static cell_pool pools[GC_KIND_COUNT][SIZE_COUNT];
static size_t spare_bytes;
static uint64_t reused_bytes;

static cell_pool *pool_for(gc_kind kind, size_t size)
{
    return &pools[kind][(size - GC_LARGEST_CELL) / GC_MEDIUM_STEP - 1];
}

/* A cell's share of Boehm's blocks. */
static size_t footprint(size_t size)
{
    return size < GC_BLOCK_SIZE ? GC_BLOCK_SIZE / (GC_BLOCK_SIZE / size) : base_align(size, GC_BLOCK_SIZE);
}

void *gc_medium_take(gc_kind kind, size_t size)
{
    cell_pool *pool = pool_for(kind, size);
    gc_entry entry = gc_lock();
    void *cell = pool->spare ? pool->cells.items[--pool->spare] : NULL;
    if (cell) {
        spare_bytes -= footprint(size);
        reused_bytes += size;
    }
    gc_unlock(entry);
    return cell;
}

void gc_medium_add(gc_kind kind, size_t size, void *object)
{
    cell_pool *pool = pool_for(kind, size);
    gc_entry entry = gc_lock();
    BASE_PUSH(NULL, pool->cells, object); /* Failing that, it is simply never reused. */
    gc_unlock(entry);
}

/* Cells that were not wanted in the last cycle go back to Boehm, as do the dead beyond the budget. */
static void sweep_pool(cell_pool *pool, size_t size, size_t budget)
{
    void **cells = pool->cells.items;
    uint32_t count = 0, spare = 0;
    for (uint32_t i = pool->spare; i < pool->cells.count; i++) {
        void *cell = cells[i];
        if (GC_is_marked(cell)) {
            cells[count++] = cell;
        } else if (spare_bytes < budget) {
            spare_bytes += footprint(size);
            *(void **)cell = NULL;
            GC_set_mark_bit(cell);
            cells[count++] = cells[spare];
            cells[spare++] = cell;
        }
    }
    pool->cells.count = count;
    pool->spare = spare;
}

void gc_medium_sweep(size_t budget)
{
    spare_bytes = 0;
    for (gc_kind kind = 0; kind < GC_KIND_COUNT; kind++)
        for (size_t size = GC_LARGEST_CELL + GC_MEDIUM_STEP; size <= GC_LARGEST_MEDIUM;
             size += GC_MEDIUM_STEP)
            sweep_pool(pool_for(kind, size), size, budget);
}

size_t gc_medium_spare_bytes(void)
{
    return spare_bytes;
}

uint64_t gc_medium_reused_bytes(void)
{
    return reused_bytes;
}
