/* Chooses each class's allocation kind, and tells the marker where its references are. */
#include "gc/boehm/internal.h"

#include <gc/gc_mark.h>

enum {
    WORD = sizeof(void *),
    PATTERN_WORDS = 64 - GC_DS_TAG_BITS, /* What one of Boehm's bitmap descriptors covers. */
    PATTERNS_PER_STEP = 8,
    OBJECTS_PER_STEP = 4096, /* Other markers can take work only between steps. */
    PREFETCH_DISTANCE = 16,
};

#define FIRST_WORD_BIT ((uint64_t)1 << 63)
#define EVERY_WORD (~(uint64_t)GC_DS_TAGS)

/* An entry of Boehm's mark stack. Its header asks mark procedures to push these, yet keeps the type opaque.
 */
typedef struct mark_entry {
    void **start;
    GC_word descriptor;
} mark_entry;

int gc_boehm_kinds[GC_KIND_COUNT];

static unsigned pattern_procedure;
static GC_word described; /* Boehm's descriptor for the whole of that kind. */

/* The references among the words from `position` on, in an object of `words`. */
static uint64_t pattern_at(const gc_layout *layout, size_t position, size_t words)
{
    size_t left = words - position;
    return left < PATTERN_WORDS ? layout->references & ~(UINT64_MAX >> left) : layout->references;
}

static size_t next_position(const gc_layout *layout, size_t position, size_t words)
{
    return layout->stride ? position + layout->stride : words;
}

/* Marks what one descriptor cannot express: an owner, or a pattern that repeats. A long array is taken a
 * step at a time, lest it overflow the mark stack; `position` is where to go on, or 0 at first. */
static struct GC_ms_entry *mark_patterns(GC_word *address, struct GC_ms_entry *top, struct GC_ms_entry *limit,
                                         GC_word position)
{
    void **object = (void **)address;
    const gc_layout *layout = gc_layout_of(object[0]);
    if (position == 0) {
        top = GC_MARK_AND_PUSH(layout->owner, top, limit, object);
        position = layout->first_word;
    }
    if (!layout->references) return top;

    size_t words = GC_size(object) / WORD;
    mark_entry *entry = (mark_entry *)top;
    if ((mark_entry *)limit - entry <= PATTERNS_PER_STEP + 1) {
        for (; position < words; position++) /* Only Boehm's own pushes can recover from an overflow. */
            top = GC_MARK_AND_PUSH(object[position], top, limit, object + position);
        return top;
    }
    size_t end = layout->stride ? position + (size_t)PATTERNS_PER_STEP * layout->stride : words;
    if (end < words) *++entry = (mark_entry){object, GC_MAKE_PROC(pattern_procedure, end)};
    for (; position < BASE_MIN(end, words); position = next_position(layout, position, words))
        *++entry = (mark_entry){object + position, pattern_at(layout, position, words) | GC_DS_BITMAP};
    return (struct GC_ms_entry *)entry;
}

static struct GC_ms_entry *mark_fields(void **object, struct GC_ms_entry *top, struct GC_ms_entry *limit)
{
    /* A free cell starts with nothing, or with a link to a cell whose second word is zero. */
    const char *class = object[0];
    GC_word descriptor = class ? *(const GC_word *)(class + GC_CLASS_DESCRIPTOR_OFFSET) : 0;
    if ((descriptor & GC_DS_TAGS) == GC_DS_PROC) return mark_patterns((GC_word *)object, top, limit, 0);
    for (uint64_t bits = descriptor & EVERY_WORD; bits; bits &= bits - 1) {
        void **field = object + 63 - base_trailing_zeros(bits);
        top = GC_MARK_AND_PUSH(*field, top, limit, field);
    }
    return top;
}

/* Marks a described object and some of what it reaches. Boehm's own loop waits for a cache miss at each
 * object; here objects pass from the mark stack through a queue, and are fetched while they wait in it. */
static struct GC_ms_entry *mark_described(GC_word *address, struct GC_ms_entry *top,
                                          struct GC_ms_entry *limit, GC_word unused BASE_UNUSED)
{
    const struct GC_ms_entry *bottom = top;
    void **queue[PREFETCH_DISTANCE];
    queue[0] = (void **)address;
    for (size_t marked = 0, queued = 1; marked < queued;) {
        top = mark_fields(queue[marked++ % PREFETCH_DISTANCE], top, limit);
        mark_entry *entry = (mark_entry *)top;
        size_t most = BASE_MIN(marked + PREFETCH_DISTANCE, (size_t)OBJECTS_PER_STEP);
        for (; queued < most && entry > (const mark_entry *)bottom && entry->descriptor == described;
             entry--) {
            BASE_PREFETCH(entry->start);
            BASE_PREFETCH(entry->start + 3); /* It may straddle two cache lines. */
            queue[queued++ % PREFETCH_DISTANCE] = entry->start;
        }
        top = (struct GC_ms_entry *)entry;
    }
    return top;
}

bool gc_cell_has_class(void *const *cell)
{
    return *cell && !GC_is_heap_ptr(*cell);
}

void gc_each_reference(void *object, void (*visit)(void *const *slot))
{
    void **slots = object;
    size_t size;
    int kind = GC_get_kind_and_size(object, &size);
    size_t words = size / WORD;
    if (kind == gc_boehm_kinds[GC_KIND_WHOLE]) {
        for (size_t i = GC_HEADER_SIZE / WORD; i < words; i++)
            visit(&slots[i]);
        return;
    }
    if (kind != gc_boehm_kinds[GC_KIND_DESCRIBED] || !gc_cell_has_class(object)) return;

    const gc_layout *layout = gc_layout_of(slots[0]);
    visit(&layout->owner);
    for (size_t at = layout->first_word; at < words; at = next_position(layout, at, words))
        for (uint64_t bits = pattern_at(layout, at, words); bits; bits &= bits - 1)
            visit(&slots[at + 63 - base_trailing_zeros(bits)]);
}

bool gc_create_kinds(void)
{
    described = GC_MAKE_PROC(GC_new_proc(mark_described), (GC_word)0);
    /* Boehm's ready-made kinds will not do: its pointer-free one is not cleared, and its normal one skips an
     * object's last word. */
    for (int kind = 0; kind < GC_KIND_COUNT; kind++) {
        GC_word descriptor = kind == GC_KIND_DESCRIBED ? described : GC_DS_LENGTH;
        gc_boehm_kinds[kind] = (int)GC_new_kind(GC_new_free_list(), descriptor, kind == GC_KIND_WHOLE, 1);
        /* Boehm sweeps a kind only after one ordinary allocation; filling lists does not count. */
        if (!GC_generic_malloc(GC_HEADER_SIZE, gc_boehm_kinds[kind])) return false;
    }
    pattern_procedure = GC_new_proc(mark_patterns);
    return true;
}

/* Turns a caller's bitmap into a pattern. Fails if a reference lies beyond what a pattern covers. */
static bool read_pattern(const uint64_t *references, size_t words, uint64_t *pattern)
{
    *pattern = 0;
    for (size_t word = 0; references && word < words; word++) {
        if (!((references[word / 64] >> (word % 64)) & 1)) continue;
        if (word >= PATTERN_WORDS) return false;
        *pattern |= FIRST_WORD_BIT >> word;
    }
    return true;
}

static void scan_every_word(gc_layout *layout, size_t first_word)
{
    layout->references = EVERY_WORD;
    layout->first_word = (uint16_t)first_word;
    layout->stride = PATTERN_WORDS;
}

static gc_kind choose_kind(const gc_layout *layout)
{
    if (layout->owner) return GC_KIND_DESCRIBED;
    if (!layout->references) return GC_KIND_POINTER_FREE;
    return layout->references == EVERY_WORD ? GC_KIND_WHOLE : GC_KIND_DESCRIBED;
}

static void store_layout(void *class, const gc_layout *layout)
{
    uintptr_t descriptor = layout->references | GC_DS_BITMAP;
    if (layout->owner || layout->stride) descriptor = GC_MAKE_PROC(pattern_procedure, (GC_word)0);
    *(uintptr_t *)((char *)class + GC_CLASS_DESCRIPTOR_OFFSET) = descriptor;
    *(gc_layout *)((char *)class + GC_CLASS_LAYOUT_OFFSET) = *layout;
}

void gc_describe_object(void *class, size_t size, const uint64_t *references, gc_finalizer finalizer,
                        void *owner)
{
    BASE_ASSERT(size >= GC_HEADER_SIZE && size <= UINT32_MAX - GC_GRANULE);
    gc_layout layout = {
        .owner = owner, .size = (uint32_t)base_align(size, GC_GRANULE), .finalizer = finalizer};
    if (!read_pattern(references, size / WORD, &layout.references))
        scan_every_word(&layout, GC_HEADER_SIZE / WORD);
    layout.kind = choose_kind(&layout);
    if (layout.size <= GC_LARGEST_CELL && finalizer == GC_FINALIZER_NONE)
        layout.list = (uint16_t)gc_variable_list(layout.kind, layout.size - 1);
    store_layout(class, &layout);
}

void gc_describe_array(void *class, size_t data_offset, size_t element_size, const uint64_t *references,
                       void *owner)
{
    gc_layout layout = {.owner = owner, .first_word = (uint16_t)(data_offset / WORD)};
    size_t words = element_size / WORD;
    uint64_t element;
    bool fits = read_pattern(references, words, &element);
    if (!fits || (element && (base_count_ones(element) == words || words > UINT16_MAX))) {
        scan_every_word(&layout, data_offset / WORD);
    } else if (element) {
        BASE_ASSERT(data_offset % WORD == 0 && element_size % WORD == 0);
        do {
            layout.references |= element >> layout.stride;
            layout.stride += (uint16_t)words;
        } while (layout.stride + words <= PATTERN_WORDS);
    }
    layout.kind = choose_kind(&layout);
    store_layout(class, &layout);
}

const char *gc_kind_name(gc_kind kind)
{
    static const char *const names[GC_KIND_COUNT] = {"pointer-free", "described", "scanned whole",
                                                     "described"};
    return names[kind];
}

void *gc_object_containing(const void *address)
{
    return GC_base((void *)address);
}
