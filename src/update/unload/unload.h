/* Saying what keeps a load context from being unloaded. vm/loader/context.h has the rules of unloading
 * itself. */
#ifndef GRAFT_UPDATE_UNLOAD_UNLOAD_H
#define GRAFT_UPDATE_UNLOAD_UNLOAD_H

#include "base/text.h"
#include "vm/vm.h"

/* Clears stale references from the calling thread's stacks, and collects. */
void update_collect(void);

/* Appends a root on one line, and then a line for each object on the way to the target, which the caller
 * holds on its C stack. For an AssemblyLoadContext whose context is alive, the way leads to that context.
 * Call update_collect first, or the target may merely be waiting for a collection. */
void update_print_holders(base_text *text, const obj_object *target);

#endif
