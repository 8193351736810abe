/* Static constructors and module initializers (ECMA-335 II.10.5.3). */
#ifndef GRAFT_VM_TYPES_INITIALIZER_H
#define GRAFT_VM_TYPES_INITIALIZER_H

#include "vm/types/field.h"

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

/* ---- For patches, of which one goes in at a time ---- */

/* Gives a class's statics their values now, if it has not begun to. */
typedef struct vm_static_filler {
    void (*fill)(struct vm_static_filler *self, vm_class *class);
} vm_static_filler;

/* Between these two calls, other threads wait for a missed or held static as if this thread were running its
 * static constructor. This thread calls the filler to get its value instead. */
void vm_statics_hold(vm_static_filler *given);
void vm_statics_release(void);
void vm_static_set_readiness(vm_field *field, vm_static_readiness readiness);

/* Whether code that is compiled now must call vm_static_await before it uses the static. That throws
 * TypeInitializationException for one that has failed. */
bool vm_static_must_be_awaited(const vm_field *field);
bool vm_static_await(const vm_field *field);
/* Makes the pending exception the one that the initialized class's failed statics throw. */
void vm_class_fail_statics(vm_class *class);

/* Whether its static constructor has begun. It takes no lock, so the world must be stopped. */
bool vm_class_has_started(const vm_class *class);
bool vm_class_is_starting_elsewhere(const vm_class *class);
/* If its static constructor threw, zeroes its statics and lets the next use try again. Says whether it did.
 */
bool vm_class_forget_failure(vm_class *class);

#endif
