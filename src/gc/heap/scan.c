#include "gc/heap/scan.h"

void gc_each_reference(const void *object, gc_slot_visitor *visit, void *context)
{
    size_t offset = gc_offset_of(object);
    gc_block block = gc_block_at(offset);
    gc_kind kind = gc_block_kind(block);
    if (kind == GC_KIND_POINTER_FREE) return;
    const gc_layout *layout = kind == GC_KIND_OWNED ? gc_layout_in(object) : NULL;
    if (layout) visit(context, &layout->owner);
    gc_scan_words(object, kind, 0, gc_cell_size(gc_cell_at(offset, block), block) / GC_WORD, visit, context);
}

size_t gc_walk_cells(size_t *block, void (*visit)(void *context, gc_cell cell, gc_block descriptor),
                     void *context)
{
    size_t first = (*block)++;
    if (first >= gc_heap_size() >> GC_BLOCK_SHIFT) return 0;
    gc_block descriptor = BASE_LOAD_ACQUIRE(&gc_heap.blocks[first]);
    if (!descriptor || descriptor >> GC_BLOCK_POSITION_SHIFT) return 1;
    const gc_size_class *size_class = &gc_heap.size_classes[descriptor & GC_BLOCK_SIZE_CLASS];
    uint8_t *colours = gc_heap.colours + first * GC_MOST_CELLS;
    for (size_t number = 0; number < size_class->cells; number++) {
        gc_cell cell = {(first << GC_BLOCK_SHIFT) + number * size_class->size, &colours[number],
                        BASE_LOAD_RELAXED(&colours[number])};
        if (cell.colour & (GC_YOUNG | GC_OLD)) visit(context, cell, descriptor);
    }
    return size_class->cells;
}

void *gc_object_containing(const void *address)
{
    size_t offset = gc_offset_of(address);
    gc_block block = gc_block_at(offset);
    gc_cell cell = block ? gc_cell_at(offset, block) : (gc_cell){0};
    return cell.colour ? gc_heap.start + cell.offset : NULL;
}

bool gc_is_old(const void *object)
{
    return !gc_young_colour_of(object);
}
