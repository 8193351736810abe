/* Calling the program's methods, on the thread that evaluates. */
#ifndef GRAFT_DEBUG_VALUES_CALLS_H
#define GRAFT_DEBUG_VALUES_CALLS_H

#include "debug/values/value.h"

enum {
    DEBUG_MOST_ARGUMENTS = 12
};

/* The methods that a class and then its ancestors declare, but for generic and removed ones, and those whose
 * types cannot be loaded:
 *
 *     for (debug_method_walk walk = {.class = class, .name = "Add"}; debug_next_method(&walk);) ...
 */
typedef struct debug_method_walk {
    vm_class *class;
    const char *name; /* A trailing '*' stands for any text. */
    vm_method *method;
    const vm_signature *signature;
    uint32_t next;
} debug_method_walk;

bool debug_next_method(debug_method_walk *walk);

/* The overload that fits best, or NULL. A receiver that is a type has only static methods and constructors.
 */
vm_method *debug_choose_method(debug_value receiver, const char *name, const debug_value *arguments,
                               uint32_t count);
/* Converts the arguments, supplies the optional ones, and dispatches. `receiver` is NULL for a static method.
 */
debug_value debug_call(debug_evaluation *self, vm_method *method, const debug_value *receiver,
                       const debug_value *arguments, uint32_t count);
/* Both of those. It fails if there is no such method. */
debug_value debug_call_named(debug_evaluation *self, debug_value receiver, const char *name,
                             const debug_value *arguments, uint32_t count);
/* One of CoreLib's. */
debug_value debug_call_known(debug_evaluation *self, vm_corelib_name *name, const debug_value *receiver,
                             const debug_value *arguments, uint32_t count);
debug_value debug_construct(debug_evaluation *self, vm_class *type, const debug_value *arguments,
                            uint32_t count);

#endif
