/* Chooses each class's kind, and tells the marker where its references are. */
#include "gc/heap/heap.h"

enum {
    PATTERN_WORDS = 64
};

#define EVERY_WORD UINT64_MAX

/* Turns a caller's bitmap into a pattern. Fails if a reference lies beyond what a pattern covers. */
static bool read_pattern(const uint64_t *references, size_t words, uint64_t *pattern)
{
    *pattern = 0;
    for (size_t word = 0; references && word < words; word++) {
        if (!((references[word / 64] >> (word % 64)) & 1)) continue;
        if (word >= PATTERN_WORDS) return false;
        *pattern |= (uint64_t)1 << word;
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
    if (layout->owner) return GC_KIND_OWNED;
    if (!layout->references) return GC_KIND_POINTER_FREE;
    return layout->references == EVERY_WORD ? GC_KIND_WHOLE : GC_KIND_DESCRIBED;
}

void gc_describe_object(void *class, size_t size, const uint64_t *references, gc_finalizer finalizer,
                        void *owner)
{
    BASE_ASSERT(size >= GC_HEADER_SIZE && size <= UINT32_MAX - GC_GRANULE);
    gc_layout layout = {
        .owner = owner, .size = (uint32_t)base_align(size, GC_GRANULE), .finalizer = finalizer};
    if (!read_pattern(references, size / GC_WORD, &layout.references))
        scan_every_word(&layout, GC_HEADER_SIZE / GC_WORD);
    layout.kind = choose_kind(&layout);
    if (layout.size <= GC_LARGEST_CELL && finalizer == GC_FINALIZER_NONE)
        layout.list = (uint16_t)gc_variable_list(layout.kind, layout.size - 1);
    *(gc_layout *)gc_layout_of(class) = layout;
}

void gc_describe_array(void *class, size_t data_offset, size_t element_size, const uint64_t *references,
                       void *owner)
{
    gc_layout layout = {.owner = owner, .first_word = (uint16_t)(data_offset / GC_WORD)};
    size_t words = element_size / GC_WORD;
    uint64_t element;
    bool fits = read_pattern(references, words, &element);
    if (!fits || (element && (base_count_ones(element) == words || words > UINT16_MAX))) {
        scan_every_word(&layout, data_offset / GC_WORD);
    } else if (element) {
        BASE_ASSERT(data_offset % GC_WORD == 0 && element_size % GC_WORD == 0);
        do {
            layout.references |= element << layout.stride;
            layout.stride += (uint16_t)words;
        } while (layout.stride + words <= PATTERN_WORDS);
    }
    layout.kind = choose_kind(&layout);
    *(gc_layout *)gc_layout_of(class) = layout;
}

const char *gc_kind_name(gc_kind kind)
{
    static const char *const names[GC_KIND_COUNT] = {"pointer-free", "described", "scanned whole",
                                                     "described"};
    return names[kind];
}
