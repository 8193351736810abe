/* Which managed code each entry point of the pool stands for. */
#ifndef GRAFT_INTEROP_CALLBACK_H
#define GRAFT_INTEROP_CALLBACK_H

#include "gc/handle.h"
#include "interop/plan.h"

typedef struct interop_callback {
    const interop_plan *plan;
    vm_method *method; /* A delegate's Invoke, or a static method. NULL while the entry point is free. */
    /* Weak: the delegate, or the owner of a collectible static method's context. Otherwise NULL. */
    gc_handle *holder;
    uintptr_t delegate; /* Its address, even after its death. 0 for a static method. */
} interop_callback;

/* An entry is filled before its entry point is handed out. */
extern interop_callback interop_callbacks[INTEROP_ENTRY_POINT_COUNT];

#endif
