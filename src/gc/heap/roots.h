/* The collector's side of root blocks and anchors. Each is an object of a class of the collector's own, held
 * by a handle. */
#ifndef GRAFT_GC_HEAP_ROOTS_H
#define GRAFT_GC_HEAP_ROOTS_H

#include "gc/handle.h"

bool gc_is_root_block(const void *object);
bool gc_is_anchor(const void *object);

/* For an anchor that is still condemned after the second verdict: it lives on, but its owner need not. */
void gc_anchor_spare(void *object, uint32_t marking);

#endif
