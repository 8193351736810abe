#include "gc/census.h"

#include "gc/heap/roots.h"
#include "gc/heap/scan.h"

typedef struct census {
    gc_object_visitor *visit;
    void *context;
} census;

static void visit_cell(void *context, gc_cell cell, gc_block block)
{
    const census *self = context;
    const void *object = gc_heap.start + cell.offset;
    if (cell.colour & GC_OLD && gc_layout_in(object) && !gc_is_anchor(object) && !gc_is_root_block(object))
        self->visit(self->context, object, gc_cell_size(cell, block));
}

static void visit_cells(void *context)
{
    for (size_t block = 0; gc_walk_cells(&block, visit_cell, context);)
        continue;
}

void gc_each_old_object(gc_object_visitor *visit, void *context)
{
    gc_hold();
    gc_finish_collection();
    gc_with_world_stopped(visit_cells, &(census){visit, context});
    gc_resume();
}
