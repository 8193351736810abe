/* For those who go over all load contexts, and must not keep the unloaded ones alive by that.
 *
 * What a thread holds while the collector is marking survives that cycle. So if each cycle met a walk with
 * vm_context_next, no context would ever die. */
#ifndef GRAFT_VM_LOADER_CONTEXT_LIFE_H
#define GRAFT_VM_LOADER_CONTEXT_LIFE_H

#include "vm/loader/context.h"

/* The native side of an AssemblyLoadContext, unless that has died or the object is something else. It holds
 * that one alone. */
bool vm_context_find(const obj_object *load_context, vm_context_walk *found);

/* Goes on from the default context to every other, dead or alive. Only while vm_contexts_free_dead runs. */
vm_context *vm_context_next_unfreed(const vm_context *context);

/* Comes before work that holds every context. It collects if the unloaded ones have piled up. */
void vm_contexts_thin_out(void);

#endif
