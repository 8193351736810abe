/* Decides what code each method runs, and owns that code. */
#ifndef GRAFT_TIER_TIER_H
#define GRAFT_TIER_TIER_H

#include "vm/method.h"

/* For vm_hooks.prepare: gives a method that has not run yet its first code, and returns the entry. Throws if
 * it cannot. Leaves errno as it was, since a P/Invoke's caller may be about to ask for it. */
const void *tier_prepare(vm_method *method);

#endif
