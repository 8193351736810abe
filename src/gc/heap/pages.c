#include "gc/heap/pages.h"

#include "base/system.h"
#include "gc/gc.h"

#ifdef BASE_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#endif

enum {
    /* Memory comes and goes in units that are whole pages on every system. */
    UNIT_SIZE = 64 << 10,
    UNIT_BLOCKS = UNIT_SIZE / GC_BLOCK_SIZE,
    BLOCKS_PER_COLOUR_UNIT = UNIT_SIZE / GC_MOST_CELLS,
    REGION_SIZE = 1 << GC_REGION_SHIFT,
    SMALLEST_HEAP = 16 << 20,
    HINTED_RUNS = 16,
};

#define LARGEST_HEAP ((size_t)1 << 40)
#define FIRST_OF_EACH_UNIT (UINT64_MAX / ((1U << UNIT_BLOCKS) - 1))

gc_heap_tables gc_heap;

static gc_page_source source;
static size_t chosen_limit, default_limit;

static base_mutex lock = BASE_MUTEX_INIT;
static uint64_t *used, *committed; /* A bit for each block. */
static size_t used_count, committed_count, kept_count = SIZE_MAX;
/* No run of so many blocks, or of so many warm ones, starts below these; nor below `lowest_freed`. */
static size_t hints[2][HINTED_RUNS + 1];
static size_t lowest_freed = SIZE_MAX;

/* ---- Reserving ---- */

static void *reserve_from_system(void *user_data BASE_UNUSED, size_t size)
{
    return base_space_reserve(size);
}

static bool commit_from_system(void *user_data BASE_UNUSED, void *pages, size_t size)
{
    return base_space_commit(pages, size);
}

static void decommit_to_system(void *user_data BASE_UNUSED, void *pages, size_t size)
{
    base_space_decommit(pages, size);
}

static bool commit(void *start, size_t size)
{
    uintptr_t low = (uintptr_t)start & -(uintptr_t)UNIT_SIZE;
    return source.commit(source.user_data, (void *)low, base_align((uintptr_t)start + size - low, UNIT_SIZE));
}

static void *carve(uintptr_t *next, size_t size)
{
    void *part = (void *)*next;
    *next += base_align(size, UNIT_SIZE);
    return part;
}

/* Places the tables and then the heap from `next` on, and returns their end. Those before `blocks` are always
 * committed: any address has a card. */
static uintptr_t lay_out(uintptr_t next)
{
    size_t blocks = gc_heap.capacity >> GC_BLOCK_SHIFT;
    next = base_align(next, UNIT_SIZE);
    gc_heap.cards = carve(&next, gc_heap.capacity >> GC_CARD_SHIFT);
    gc_heap.regions = carve(&next, gc_heap.capacity >> GC_REGION_SHIFT);
    used = carve(&next, blocks / 8);
    committed = carve(&next, blocks / 8);
    gc_heap.blocks = carve(&next, blocks * sizeof(gc_block));
    gc_heap.spans = carve(&next, blocks * sizeof(gc_span));
    gc_heap.colours = carve(&next, blocks * GC_MOST_CELLS);
    next = base_align(next, REGION_SIZE);
    gc_heap.start = carve(&next, gc_heap.capacity);
    return next;
}

bool gc_pages_start(const gc_page_source *given, base_error *error)
{
    source = given ? *given : (gc_page_source){0};
    if (!source.reserve) {
        source.reserve = reserve_from_system;
        source.commit = commit_from_system;
        source.decommit = decommit_to_system;
    }
    /* Beyond physical memory, an exception is kinder than what the system would do. */
    default_limit = base_physical_memory();
    size_t wanted = source.address_space ? source.address_space : default_limit + default_limit / 4;
    for (gc_heap.capacity = SMALLEST_HEAP; gc_heap.capacity < BASE_MIN(wanted, LARGEST_HEAP);)
        gc_heap.capacity *= 2;
    if (source.address_space) default_limit = source.address_space;

    for (; gc_heap.capacity >= SMALLEST_HEAP; gc_heap.capacity /= 2) {
        void *space = source.reserve(source.user_data, lay_out(0) + 2 * REGION_SIZE);
        if (!space) continue;
        lay_out((uintptr_t)space);
        default_limit = BASE_MIN(default_limit, gc_heap.capacity);
        return commit(gc_heap.cards, (size_t)((uint8_t *)gc_heap.blocks - gc_heap.cards)) ||
               base_fail(error, BASE_ERROR_OUT_OF_MEMORY, "there is no memory for the heap's tables");
    }
    return base_fail(error, BASE_ERROR_OUT_OF_MEMORY, "cannot reserve %d MB of address space for the heap",
                     SMALLEST_HEAP >> 20);
}

/* ---- Bitmaps ---- */

/* Those of the blocks [first, end) that are in the word that has the first. */
static uint64_t bits_from(size_t first, size_t end)
{
    uint64_t bits = UINT64_MAX << first % 64;
    return end / 64 > first / 64 ? bits : bits & ~(UINT64_MAX << end % 64);
}

static size_t next_word(size_t block)
{
    return (block | 63) + 1;
}

static void set_bits(uint64_t *bitmap, size_t first, size_t end)
{
    for (; first < end; first = next_word(first))
        bitmap[first / 64] |= bits_from(first, end);
}

static void clear_bits(uint64_t *bitmap, size_t first, size_t end)
{
    for (; first < end; first = next_word(first))
        bitmap[first / 64] &= ~bits_from(first, end);
}

static size_t count_bits(const uint64_t *bitmap, size_t first, size_t end)
{
    size_t count = 0;
    for (; first < end; first = next_word(first))
        count += base_count_ones(bitmap[first / 64] & bits_from(first, end));
    return count;
}

/* The first block from `first` on that can be taken, or that cannot; `end` if there is none. */
static size_t find_block(size_t first, size_t end, bool must_be_warm, bool can_be_taken)
{
    for (; first < end; first = next_word(first)) {
        uint64_t bits = ~used[first / 64] & (must_be_warm ? committed[first / 64] : UINT64_MAX);
        bits = (can_be_taken ? bits : ~bits) & bits_from(first, end);
        if (bits) return first / 64 * 64 + base_trailing_zeros(bits);
    }
    return end;
}

/* ---- Taking ---- */

static void lower_hints(void)
{
    size_t lowest = lowest_freed - BASE_MIN(lowest_freed, (size_t)HINTED_RUNS);
    for (size_t length = 1; length <= HINTED_RUNS; length++)
        for (size_t warm = 0; warm < 2; warm++)
            hints[warm][length] = BASE_MIN(hints[warm][length], lowest);
    lowest_freed = SIZE_MAX;
}

/* SIZE_MAX if there is none. */
static size_t find_run(size_t count, bool must_be_warm)
{
    if (lowest_freed != SIZE_MAX) lower_hints();
    size_t end = (must_be_warm ? gc_heap.size : gc_heap.capacity) >> GC_BLOCK_SHIFT;
    size_t *hint = &hints[must_be_warm][BASE_MIN(count, (size_t)HINTED_RUNS)];
    size_t first = *hint;
    while ((first = find_block(first, end, must_be_warm, true)) + count <= end) {
        size_t obstacle = find_block(first, first + count, must_be_warm, false);
        if (obstacle == first + count) break;
        first = obstacle;
    }
    if (count <= HINTED_RUNS) *hint = first;
    return first + count <= end ? first : SIZE_MAX;
}

static void grow_heap(size_t size)
{
#ifdef BASE_ADDRESS_SANITIZER
    /* Objects own native memory, which the leak checker would otherwise report. */
    if (gc_heap.size) __lsan_unregister_root_region(gc_heap.start, gc_heap.size);
    __lsan_register_root_region(gc_heap.start, size);
#endif
    BASE_STORE_RELEASE(&gc_heap.size, size);
}

/* Gives memory to the units around the blocks, and to their parts of the tables. */
static bool commit_blocks(size_t first, size_t end)
{
    size_t low = first / UNIT_BLOCKS * UNIT_BLOCKS, high = base_align(end, UNIT_BLOCKS);
    size_t added = high - low - count_bits(committed, low, high);
    if (!added) return true;
    if ((committed_count + added) << GC_BLOCK_SHIFT > gc_pages_limit()) return false;
    size_t top = gc_heap.size >> GC_BLOCK_SHIFT;
    if (high > top && !(commit(gc_heap.blocks + top, (high - top) * sizeof(gc_block)) &&
                        commit(gc_heap.spans + top, (high - top) * sizeof(gc_span))))
        return false;
    if (!commit(gc_heap.colours + low * GC_MOST_CELLS, (high - low) * GC_MOST_CELLS) ||
        !commit(gc_heap.start + (low << GC_BLOCK_SHIFT), (high - low) << GC_BLOCK_SHIFT))
        return false;
    set_bits(committed, low, high);
    BASE_STORE_RELAXED(&committed_count, committed_count + added);
    if (high > top) grow_heap(high << GC_BLOCK_SHIFT);
    lowest_freed = BASE_MIN(lowest_freed, low); /* The rest of the units is warm now. */
    return true;
}

/* How many of the blocks there are up to the last warm one. */
static size_t count_dirty(size_t first, size_t end)
{
    size_t dirty_end = first;
    for (size_t block = first; block < end; block = next_word(block)) {
        uint64_t bits = committed[block / 64] & bits_from(block, end);
        if (bits) dirty_end = next_word(block) - base_leading_zeros(bits);
    }
    return dirty_end - first;
}

static gc_run take(size_t count, bool must_be_warm)
{
    gc_run run = {0};
    base_mutex_lock_briefly(&lock);
    bool may_fit = (used_count + count) << GC_BLOCK_SHIFT <= gc_pages_limit() &&
                   (!must_be_warm || used_count + count <= committed_count);
    size_t first = may_fit ? find_run(count, must_be_warm) : SIZE_MAX;
    if (first != SIZE_MAX) {
        size_t dirty = must_be_warm ? count : count_dirty(first, first + count);
        if (must_be_warm || commit_blocks(first, first + count)) {
            set_bits(used, first, first + count);
            BASE_STORE_RELAXED(&used_count, used_count + count);
            run = (gc_run){first, count, dirty};
        }
    }
    base_mutex_unlock(&lock);
    return run;
}

gc_run gc_pages_take_warm(size_t count)
{
    return take(count, true);
}

gc_run gc_pages_take(size_t count)
{
    return take(count, false);
}

void gc_pages_give_back(size_t first, size_t count)
{
    base_mutex_lock_briefly(&lock);
    BASE_ASSERT(count_bits(used, first, first + count) == count);
    clear_bits(used, first, first + count);
    BASE_STORE_RELAXED(&used_count, used_count - count);
    lowest_freed = BASE_MIN(lowest_freed, first);
    base_mutex_unlock(&lock);
}

/* ---- Releasing ---- */

/* The blocks of a bitmap's word that make up whole warm units. */
static uint64_t warm_units(size_t word)
{
    uint64_t warm = committed[word] & ~used[word], firsts = FIRST_OF_EACH_UNIT;
    for (unsigned block = 0; block < UNIT_BLOCKS; block++)
        firsts &= warm >> block;
    return firsts * ((1U << UNIT_BLOCKS) - 1);
}

static void decommit_runs(size_t word, uint64_t bits)
{
    while (bits) {
        uint64_t run = bits & ~(bits + (bits & -bits));
        size_t first = word * 64 + base_trailing_zeros(run);
        source.decommit(source.user_data, gc_heap.start + (first << GC_BLOCK_SHIFT),
                        (size_t)base_count_ones(run) << GC_BLOCK_SHIFT);
        bits ^= run;
    }
}

/* A thread that is looking up a stray word may still read them, so they must stay readable, as the system's
 * do. */
static void decommit_colours_around(size_t block)
{
    size_t first = block / BLOCKS_PER_COLOUR_UNIT * BLOCKS_PER_COLOUR_UNIT;
    if (source.reserve == reserve_from_system &&
        !count_bits(committed, first, first + BLOCKS_PER_COLOUR_UNIT))
        base_pages_discard(gc_heap.colours + first * GC_MOST_CELLS, UNIT_SIZE);
}

/* The highest go first, since allocation prefers the lowest. They count as used while the system takes them.
 */
static bool release_highest(void)
{
    base_mutex_lock_briefly(&lock);
    size_t word = base_align(gc_heap.size >> GC_BLOCK_SHIFT, 64) / 64;
    uint64_t bits = 0;
    while (word && !bits)
        bits = warm_units(--word);
    used[word] |= bits;
    base_mutex_unlock(&lock);
    if (!bits) return false;

    decommit_runs(word, bits);
    base_mutex_lock_briefly(&lock);
    used[word] &= ~bits;
    committed[word] &= ~bits;
    BASE_STORE_RELAXED(&committed_count, committed_count - base_count_ones(bits));
    lowest_freed = BASE_MIN(lowest_freed, word * 64);
    decommit_colours_around(word * 64);
    base_mutex_unlock(&lock);
    return true;
}

void gc_pages_keep(size_t bytes)
{
    BASE_STORE_RELAXED(&kept_count, bytes >> GC_BLOCK_SHIFT);
}

bool gc_pages_have_surplus(void)
{
    size_t in_use = BASE_LOAD_RELAXED(&used_count), held = BASE_LOAD_RELAXED(&committed_count);
    return held > in_use && held - in_use > BASE_LOAD_RELAXED(&kept_count);
}

bool gc_pages_release_surplus(void)
{
    if (!gc_pages_have_surplus()) return false;
    if (release_highest()) return true;
    gc_pages_keep(SIZE_MAX); /* What is left shares its units with blocks in use. */
    return false;
}

/* ---- Figures ---- */

void gc_set_heap_limit(size_t bytes)
{
    BASE_STORE_RELAXED(&chosen_limit, bytes);
}

size_t gc_pages_chosen_limit(void)
{
    return BASE_LOAD_RELAXED(&chosen_limit);
}

size_t gc_pages_limit(void)
{
    size_t chosen = gc_pages_chosen_limit();
    return chosen ? BASE_MIN(chosen, gc_heap.capacity) : default_limit;
}

size_t gc_pages_used_bytes(void)
{
    return BASE_LOAD_RELAXED(&used_count) << GC_BLOCK_SHIFT;
}

size_t gc_pages_committed_bytes(void)
{
    return BASE_LOAD_RELAXED(&committed_count) << GC_BLOCK_SHIFT;
}
