/* Going through every object in the heap. */
#ifndef GRAFT_GC_CENSUS_H
#define GRAFT_GC_CENSUS_H

#include "gc/gc.h"

/* `size` is what the object takes in the heap. The world is stopped. */
typedef void gc_object_visitor(void *context, const void *object, size_t size);

/* Visits those that have survived a collection, which after gc_collect are the live ones. Root blocks and
 * anchors are left out. Hold collection off for as long as their classes are needed. */
void gc_each_old_object(gc_object_visitor *visit, void *context);

#endif
