/* Nothing moves, so a few survivors can pin many spans of a size that the program no longer asks for. Such
 * sparse spans are lent to other sizes: an object then takes several cells, of which all but the first are
 * GC_CONTINUED. */
#include "gc/heap/spans.h"

#include "gc/checks/check.h"

enum {
    MEDIUM_STEPS = 8,
    /* An array's header and spare byte, so that a length which is a power of two fits its class exactly. */
    MEDIUM_EXTRA = 32,
    FEWEST_CELLS = 8,
    MOST_SPAN_BLOCKS = 32,
    MOST_CELLS_BORROWED = 8, /* For one object. */

    SWEEP_BATCH = 32,
    BLOCKS_PER_BATCH = 4096,
    WORK_PER_SPAN = 32,
};

static base_mutex lock = BASE_MUTEX_INIT;
static gc_span *young_spans[GC_YOUNG + 1]; /* By colour. */

/* The spans of one kind and size class that have free cells. */
typedef struct shelf {
    gc_span *partial, *sparse;
    uint32_t sparse_count;
    uint32_t demand; /* How many spans have been asked for. It is halved in each cycle. */
} shelf;

static shelf shelves[GC_KIND_COUNT][GC_LARGE];

/* ---- Size classes ---- */

/* The fewest blocks that hold enough cells, and waste little. */
static size_t choose_blocks(size_t size)
{
    size_t blocks = base_align(size * FEWEST_CELLS, GC_BLOCK_SIZE) / GC_BLOCK_SIZE;
    while (blocks < MOST_SPAN_BLOCKS && blocks * GC_BLOCK_SIZE % size > blocks * GC_BLOCK_SIZE / 16)
        blocks++;
    return blocks;
}

void gc_spans_start(void)
{
    for (unsigned number = 1; number < GC_LARGE; number++) {
        size_t size = (size_t)number * GC_GRANULE, step = number - GC_FIRST_MEDIUM;
        if (number >= GC_FIRST_MEDIUM) {
            size_t base = (size_t)GC_LARGEST_CELL << step / MEDIUM_STEPS;
            size = base + base / MEDIUM_STEPS * (step % MEDIUM_STEPS + 1) + MEDIUM_EXTRA;
        }
        size_t blocks = choose_blocks(size);
        gc_heap.size_classes[number] = (gc_size_class){
            .reciprocal = (((uint64_t)1 << GC_RECIPROCAL_SHIFT) + size - 1) / size,
            .size = (uint32_t)size,
            .cells = (uint16_t)(blocks * GC_BLOCK_SIZE / size),
            .blocks = (uint16_t)blocks,
        };
    }
    gc_heap.size_classes[GC_LARGE].cells = 1;
}

unsigned gc_size_class_of(size_t size)
{
    if (size <= GC_LARGEST_CELL) return (unsigned)(BASE_MAX(size, (size_t)GC_SMALLEST_CELL) / GC_GRANULE);
    if (size > gc_heap.size_classes[GC_LARGE - 1].size) return GC_LARGE;
    size_t last = BASE_MAX(size - MEDIUM_EXTRA - 1, (size_t)GC_LARGEST_CELL);
    unsigned doublings = base_leading_zeros(GC_LARGEST_CELL) - base_leading_zeros(last);
    size_t step = (last >> doublings) / (GC_LARGEST_CELL / MEDIUM_STEPS) - MEDIUM_STEPS;
    return GC_FIRST_MEDIUM + doublings * MEDIUM_STEPS + (unsigned)step;
}

/* ---- Lists, under the lock ---- */

static gc_block descriptor_of(const gc_span *span)
{
    return BASE_LOAD_RELAXED(&gc_heap.blocks[gc_span_block(span)]);
}

static shelf *shelf_of(const gc_span *span)
{
    return &shelves[gc_block_kind(descriptor_of(span))][descriptor_of(span) & GC_BLOCK_SIZE_CLASS];
}

static void put_on(gc_span **list, gc_span *span)
{
    span->next = *list;
    span->place = list;
    if (span->next) span->next->place = &span->next;
    *list = span;
}

static void take_off(gc_span *span)
{
    if (!span->place) return;
    *span->place = span->next;
    if (span->next) span->next->place = span->place;
    span->place = NULL;
    if (span->is_sparse) shelf_of(span)->sparse_count--;
    span->is_sparse = false;
}

/* `descriptor` is the first block's, or 0 to free them all. */
static void describe_blocks(const gc_span *span, gc_block descriptor)
{
    gc_block *blocks = gc_heap.blocks + gc_span_block(span);
    for (gc_block position = 0; position < span->blocks; position++)
        BASE_STORE_RELEASE(&blocks[position],
                           descriptor ? descriptor | position << GC_BLOCK_POSITION_SHIFT : 0);
}

static gc_span *make_young(gc_span *span, gc_block descriptor, uint8_t young)
{
    take_off(span);
    put_on(&young_spans[young], span);
    span->young = young;
    span->cursor = 0;
    describe_blocks(span, descriptor | GC_BLOCK_YOUNG);
    return span;
}

/* ---- Taking ---- */

static gc_span *make_span(gc_run run, gc_kind kind, unsigned size_class, uint8_t young)
{
    if (!run.count) return NULL;
    gc_span *span = &gc_heap.spans[run.first];
    *span = (gc_span){.blocks = (uint32_t)run.count};
    return make_young(span, size_class | (gc_block)kind << GC_BLOCK_KIND_SHIFT, young);
}

/* Of the sparse spans that their own size will not need soon, one whose cells add up to the size with the
 * least waste. */
static gc_span *find_lender(gc_kind kind, size_t size)
{
    gc_span *best = NULL;
    size_t least_waste = size / 2 + 1;
    for (unsigned number = GC_LARGE - 1; number; number--) {
        const shelf *lender = &shelves[kind][number];
        if (lender->sparse_count <= lender->demand) continue;
        size_t cell = gc_heap.size_classes[number].size, cells = (size + cell - 1) / cell;
        if (cells > MOST_CELLS_BORROWED) break;
        if (cells * cell - size >= least_waste || cells > gc_heap.size_classes[number].cells / 4) continue;
        least_waste = cells * cell - size;
        best = lender->sparse;
    }
    return best;
}

gc_span *gc_span_take(gc_kind kind, unsigned size_class, uint8_t young, bool may_borrow)
{
    const gc_size_class *shape = &gc_heap.size_classes[size_class];
    base_mutex_lock_briefly(&lock);
    shelf *own = &shelves[kind][size_class];
    own->demand++;
    gc_span *span = own->partial ? own->partial : own->sparse;
    if (span) make_young(span, descriptor_of(span), young);
    if (!span && may_borrow && (span = find_lender(kind, shape->size))) {
        span->is_mixed = true;
        make_young(span, descriptor_of(span), young);
    }
    if (!span) span = make_span(gc_pages_take_warm(shape->blocks), kind, size_class, young);
    if (!span) span = make_span(gc_pages_take(shape->blocks), kind, size_class, young);
    base_mutex_unlock(&lock);
    return span;
}

void gc_span_make_large(gc_run run, gc_kind kind, uint8_t young)
{
    base_mutex_lock_briefly(&lock);
    BASE_STORE_RELAXED(gc_span_colours(make_span(run, kind, GC_LARGE, young)), young);
    base_mutex_unlock(&lock);
}

/* ---- Sweeping ---- */

static struct {
    uint8_t condemned;
    size_t next_block; /* A major collection goes through the spans by address. */
    size_t old_bytes;
} sweep;

static size_t cell_size_in(const gc_span *span)
{
    size_t size = gc_span_size_class(span)->size;
    return size ? size : (size_t)span->blocks << GC_BLOCK_SHIFT;
}

/* These two return how many cells are old. This one is for a span that no thread allocates in. */
static size_t sweep_by_words(const gc_span *span)
{
    uint64_t *words = (uint64_t *)gc_span_colours(span), doomed = sweep.condemned * GC_EVERY_BYTE, sums = 0;
    for (size_t i = 0, count = (gc_span_size_class(span)->cells + 7U) / 8; i < count; i++) {
        uint64_t colours = BASE_LOAD_RELAXED(&words[i]) & ~doomed;
        BASE_STORE_RELAXED(&words[i], colours);
        sums += (colours / GC_OLD_A | colours / GC_OLD_B) & GC_EVERY_BYTE;
    }
    const uint64_t every_pair = UINT64_MAX / 0xFFFF;
    return ((sums & every_pair * 0xFF) + (sums >> 8 & every_pair * 0xFF)) * every_pair >> 48;
}

/* A thread that allocates meanwhile paints only cells that are free, and this only those that are not. */
static size_t sweep_by_cells(const gc_span *span, bool poisons)
{
    uint8_t *colours = gc_span_colours(span);
    size_t old_cells = 0, size = cell_size_in(span);
    for (size_t cell = 0, count; cell < gc_span_size_class(span)->cells; cell += count) {
        uint8_t colour = BASE_LOAD_RELAXED(&colours[cell]);
        count = colour & (sweep.condemned | GC_OLD) ? gc_cell_count(&colours[cell]) : 1;
        if (!(colour & sweep.condemned)) {
            old_cells += colour & GC_OLD ? count : 0;
            continue;
        }
        if (poisons) gc_check_poison((gc_span_block(span) << GC_BLOCK_SHIFT) + cell * size, count * size);
        for (size_t part = count; part-- > 0;)
            BASE_STORE_RELEASE(&colours[cell + part], GC_FREE);
    }
    return old_cells;
}

/* Puts a swept span where it now belongs. */
static void refile(gc_span *span)
{
    gc_block descriptor = descriptor_of(span) & ~(gc_block)GC_BLOCK_YOUNG;
    size_t cells = gc_span_size_class(span)->cells, free_cells = cells - span->old_cells;
    span->young = 0;
    describe_blocks(span, span->old_cells ? descriptor : 0);
    if (!span->old_cells) {
        gc_pages_give_back(gc_span_block(span), span->blocks);
    } else if (free_cells * 8 >= cells) {
        span->is_sparse = free_cells * 4 >= cells * 3;
        shelf_of(span)->sparse_count += span->is_sparse;
        put_on(span->is_sparse ? &shelf_of(span)->sparse : &shelf_of(span)->partial, span);
    }
}

typedef struct batch {
    size_t count;
    gc_span *spans[SWEEP_BATCH];
    bool is_shared[SWEEP_BATCH]; /* A thread has taken it since the colours changed. */
} batch;

static void claim(batch *claimed, gc_span *span)
{
    bool is_shared = span->young & ~sweep.condemned;
    if (!is_shared) take_off(span);
    claimed->is_shared[claimed->count] = is_shared;
    claimed->spans[claimed->count++] = span;
}

/* Says whether there was anything left to look at. */
static bool claim_batch(batch *claimed)
{
    if (!(sweep.condemned & GC_OLD)) {
        while (claimed->count < SWEEP_BATCH && young_spans[sweep.condemned])
            claim(claimed, young_spans[sweep.condemned]);
        return claimed->count != 0;
    }
    size_t first = sweep.next_block;
    size_t end = BASE_MIN(gc_heap_size() >> GC_BLOCK_SHIFT, first + BLOCKS_PER_BATCH);
    while (claimed->count < SWEEP_BATCH && sweep.next_block < end) {
        gc_block descriptor = BASE_LOAD_RELAXED(&gc_heap.blocks[sweep.next_block]);
        bool starts_span = descriptor && !(descriptor >> GC_BLOCK_POSITION_SHIFT);
        if (starts_span) claim(claimed, &gc_heap.spans[sweep.next_block]);
        sweep.next_block += starts_span ? gc_heap.spans[sweep.next_block].blocks : 1;
    }
    return first < end;
}

void gc_sweep_begin(uint8_t condemned)
{
    sweep.condemned = condemned;
    sweep.next_block = 0;
    base_mutex_lock_briefly(&lock);
    for (size_t kind = 0; kind < GC_KIND_COUNT; kind++)
        for (size_t number = 0; number < GC_LARGE; number++)
            shelves[kind][number].demand /= 2;
    base_mutex_unlock(&lock);
}

size_t gc_sweep_some(void)
{
    batch claimed;
    claimed.count = 0;
    base_mutex_lock_briefly(&lock);
    bool has_more = claim_batch(&claimed);
    base_mutex_unlock(&lock);
    if (!has_more) return 0;

    for (size_t i = 0; i < claimed.count; i++)
        for (size_t cell = 0; cell < gc_span_size_class(claimed.spans[i])->cells; cell += GC_CACHE_LINE)
            BASE_PREFETCH(gc_span_colours(claimed.spans[i]) + cell);
    size_t work = 1;
    for (size_t i = 0; i < claimed.count; i++) {
        gc_span *span = claimed.spans[i];
        bool is_plain = !claimed.is_shared[i] && !span->is_mixed && !gc_checks.is_on;
        size_t old_cells =
            is_plain ? sweep_by_words(span) : sweep_by_cells(span, gc_checks.is_on && !claimed.is_shared[i]);
        sweep.old_bytes += (old_cells - span->old_cells) * cell_size_in(span);
        span->old_cells = (uint16_t)old_cells;
        work += WORK_PER_SPAN + gc_span_size_class(span)->cells / 8U;
    }

    base_mutex_lock_briefly(&lock);
    for (size_t i = 0; i < claimed.count; i++)
        if (!claimed.is_shared[i]) refile(claimed.spans[i]);
    base_mutex_unlock(&lock);
    return work;
}

size_t gc_swept_old_bytes(void)
{
    return sweep.old_bytes;
}
