/* Static constructors and module initializers (ECMA-335 II.10.5.3). */
#ifndef GRAFT_VM_INITIALIZER_H
#define GRAFT_VM_INITIALIZER_H

#include "vm/class.h"

/* Runs the loaded class's static constructor once, or waits for the thread that is running it. Returns true
 * at once where waiting would deadlock, as on the running thread itself; class->initialized then stays
 * false. Throws TypeInitializationException, each time, if the constructor threw. */
bool vm_class_initialize_slow(vm_class *class);

BASE_INLINE bool vm_class_initialize(vm_class *class)
{
    return BASE_LIKELY(BASE_LOAD_ACQUIRE(&class->initialized)) || vm_class_initialize_slow(class);
}

/* What must come before a static field is used: its module's initializer, its class's static constructor, and
 * the initializer that a patch gave it. */
bool vm_field_initialize(const vm_field *field);

/* Runs <Module>'s static constructor once. It is called before any method of the assembly first runs, and
 * before other code uses its static fields or instantiates a generic over its types. */
bool vm_assembly_initialize(vm_assembly *assembly);

#endif
