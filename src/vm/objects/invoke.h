/* Calls from C into managed code. Each puts up a barrier: an exception that reaches it makes the call return
 * false with the exception pending. The caller may take it, or return and let it propagate with its trace.
 * No exception may be pending on entry. */
#ifndef GRAFT_VM_OBJECTS_INVOKE_H
#define GRAFT_VM_OBJECTS_INVOKE_H

#include "vm/threads/stack.h"
#include "vm/types/method.h"

/* Calls exactly this method. `arguments` holds `count` slots as vm_slot describes. `result` may be NULL, and
 * otherwise has room for the result in whole slots. */
bool vm_invoke(vm_method *method, const vm_slot *arguments, size_t count, vm_slot *result);

/* The same at the base of a thread, where an exception is unhandled. As in .NET, it goes to
 * AppDomain.UnhandledException and then vm_hooks.unhandled_exception before any finally block runs. */
bool vm_invoke_outermost(vm_method *method, const vm_slot *arguments, size_t count, vm_slot *result);
/* Treats the pending exception as one that has escaped from such a call. It stays pending. */
void vm_report_unhandled(void);

/* Dispatches on arguments[0], which is an object. */
bool vm_invoke_virtual(vm_method *declared, const vm_slot *arguments, size_t count, vm_slot *result);

/* Calls a delegate, which is not NULL. The arguments leave it out. */
bool vm_invoke_delegate(obj_object *delegate, const vm_slot *arguments, size_t count, vm_slot *result);

/* Makes an object, and runs its static constructor and then `constructor`. The arguments leave out `this`. */
obj_object *vm_construct(vm_method *constructor, const vm_slot *arguments, size_t count);

/* Copies a value of a loaded type from memory to argument slots. Returns how many it filled. */
size_t vm_slots_from_value(vm_slot *slots, const vm_class *class, const void *value);

#endif
