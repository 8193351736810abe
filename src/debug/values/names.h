/* What the names in an evaluation's scope mean, as the source has them: the compiler's closures and state
 * machines are seen through. */
#ifndef GRAFT_DEBUG_VALUES_NAMES_H
#define GRAFT_DEBUG_VALUES_NAMES_H

#include "debug/values/value.h"

typedef struct debug_local {
    const char *name;
    debug_value value; /* The frame keeps what it refers to alive. A constant may be in the arena. */
} debug_local;

typedef BASE_VECTOR(debug_local) debug_locals;

/* `this`, the arguments, and the locals and captured variables that are in scope. One that cannot be read is
 * left out. */
debug_locals debug_list_locals(debug_evaluation *self, base_arena *arena);
bool debug_find_local(debug_evaluation *self, const char *name, debug_value *value);

/* Whether the compiler made it for a lambda, an iterator or an async method. */
bool debug_is_closure(const vm_class *type);
/* The type that this one is nested in, with its share of the type arguments; or NULL. */
vm_class *debug_enclosing_type(vm_class *type);
/* The type in whose source the scope's method is, or NULL. */
vm_class *debug_home_type(const debug_evaluation *self);

/* By a keyword, or a name that may have a namespace, and that has its arity if it is generic: "List`1". A
 * simple name is looked for around the scope, in the app's assemblies, and in the usual namespaces. NULL if
 * there is none. */
vm_class *debug_find_type(const debug_evaluation *self, const char *name);
vm_class *debug_find_nested_type(vm_class *outer, const char *name);
vm_class *debug_keyword_type(const char *name);

#endif
