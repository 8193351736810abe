/* Checks the stopped heap after marking, without trusting any of its work. If no root and no survivor refers
 * to a condemned object, then a fresh trace would reach none.
 *
 * A word on a stack may be stale, so stacks are not judged. An object that only a stack held is poisoned when
 * it is lost, and fails at its next use. */
#include "gc/checks/check.h"

#include "gc/cycle/handle_table.h"
#include "gc/cycle/queue.h"
#include "gc/heap/roots.h"
#include "gc/heap/scan.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct inspection {
    uint8_t condemned;
    void *const *holder;
    uint8_t colour; /* The holder's. */
} inspection;

static const char *(*name_class)(const void *class);

void gc_set_class_namer(const char *(*namer)(const void *class))
{
    name_class = namer;
}

static void print_object(const void *object)
{
    const char *name = gc_is_root_block(object)             ? "root block"
                       : gc_is_anchor(object)               ? "anchor"
                       : name_class && gc_layout_in(object) ? name_class(*(void *const *)object)
                                                            : "object";
    fprintf(stderr, "%s %p", name, object);
}

static _Noreturn void fail(const char *fault, const void *holder, const void *slot, const void *value)
{
    fprintf(stderr, "GRAFT_GC_CHECK: %s: ", fault);
    if (holder) {
        print_object(holder);
        fprintf(stderr, " at offset %td", (const char *)slot - (const char *)holder);
    } else {
        fprintf(stderr, "the handle %p", slot);
    }
    if (value) fputs(" holds ", stderr), print_object(value);
    fputs("\n", stderr);
    abort();
}

static bool is_card_dirty(const void *slot)
{
    size_t card = gc_card_of(slot);
    return gc_heap.cards[card] && gc_heap.regions[card >> (GC_REGION_SHIFT - GC_CARD_SHIFT)];
}

/* Where every word is scanned, only one that points at the start of an object is taken for a reference. */
static void check_slot(void *context, void *const *slot)
{
    const inspection *self = context;
    const void *value = *slot;
    if (!value || gc_object_containing(value) != value || !gc_layout_in(value) || gc_is_anchor(value)) return;
    bool is_owner = gc_offset_of((const void *)slot) >= gc_heap.capacity;
    if (!is_owner && gc_check_noted_at(slot) != value)
        fail("a store missed its barrier", self->holder, slot, value);
    if (self->colour & self->condemned) return;
    uint8_t colour = gc_colour_of(value);
    if (colour & self->condemned) fail("a survivor refers to a lost object", self->holder, slot, value);
    if (!is_owner && self->colour & GC_OLD && colour & GC_YOUNG && !is_card_dirty(slot))
        fail("an old object refers to a young one from a clean card", self->holder, slot, value);
}

static void check_cell(void *context, gc_cell cell, gc_block block)
{
    inspection *self = context;
    void *const *object = (void *const *)(gc_heap.start + cell.offset);
    if (gc_block_kind(block) == GC_KIND_POINTER_FREE || !gc_layout_in(object)) return;
    /* Its class may have been freed since the verdict. */
    if (gc_block_kind(block) == GC_KIND_OWNED && cell.colour & self->condemned) return;
    if (cell.colour & GC_OLD && !((const uint8_t *)object)[GC_AGE_OFFSET] && !gc_is_anchor(object))
        fail("an old object has lost its age", object, object + 1, NULL);
    self->holder = object;
    self->colour = cell.colour;
    gc_each_reference(object, check_slot, self);
}

static void check_handle(void *context, gc_handle *handle, void *target)
{
    const inspection *self = context;
    uint8_t colour = gc_colour_of(target);
    if (handle->kind == GC_HANDLE_DEPENDENT) {
        if (!(colour & self->condemned) && gc_colour_of(handle->dependent) & self->condemned)
            fail("a live key has a lost value", NULL, handle, handle->dependent);
    } else if (colour & self->condemned) {
        fail("a root refers to a lost object", NULL, handle, target);
    }
}

static void check_stopped_heap(void *argument BASE_UNUSED)
{
    inspection self = {.condemned = gc_marking & GC_CONDEMNED};
    for (size_t block = 0; gc_walk_cells(&block, check_cell, &self);)
        continue;
    gc_each_handle(GC_HANDLES(STRONG) | GC_HANDLES(PINNED) | GC_HANDLES(ROOT_BLOCK) |
                       GC_HANDLES(FINALIZABLE) | GC_HANDLES(DEPENDENT),
                   check_handle, &self);
}

void gc_check_heap(void)
{
    gc_with_world_stopped(check_stopped_heap, NULL);
}

void gc_check_now(void)
{
    if (gc_checks.is_on) gc_collect();
}
