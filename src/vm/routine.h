/* Routines: the C functions that managed code calls directly. They are CoreLib's internal calls and QCalls,
 * the methods that Graft replaces, and the compiler's own support functions.
 *
 * A routine is an ordinary C function with the managed method's parameters, `this` first:
 * - integers, enums, bool, floats, pointers and references are themselves; a byref is a pointer;
 * - a struct of up to 8 bytes is one word: declare a C struct of integers or pointers, or its only field;
 * - a larger struct comes as a pointer to a copy;
 * - a struct of up to 8 bytes is returned as a word, and a larger one through an extra first parameter;
 * - past the eighth word, no two narrow integers are neighbours, since Apple's convention would pack them.
 * It throws by leaving an exception pending (vm/exceptions/exception.h); its result is then ignored. */
#ifndef GRAFT_VM_ROUTINE_H
#define GRAFT_VM_ROUTINE_H

#include "vm/vm.h"

enum {
    /* It never throws, allocates, locks, reaches a safe point or calls managed code, which makes it cheaper
     * to call. */
    VM_ROUTINE_LEAF = 1 << 0,
    /* A leaf whose result depends on its arguments alone. */
    VM_ROUTINE_PURE = 1 << 1,
    /* It stands in for a framework method that has IL of its own. */
    VM_ROUTINE_REPLACES = 1 << 2,
    /* It looks at who called it or its caller, so neither is inlined. */
    VM_ROUTINE_WALKS_STACK = 1 << 3,
    /* It would be a leaf, but that it may call vm_throw_fault. */
    VM_ROUTINE_FAULTS = 1 << 4,
    /* It is tried before a CoreLib method's IL, and returns whether it has done the method's work. Any result
     * goes through an extra first parameter. */
    VM_ROUTINE_SHORTCUT = 1 << 5,
};

struct vm_routine {
    /* A QCall's entry point; or "System.Array::Copy" for a method, with nested types after '+' and generic
     * ones as "Span`1". Overloads that need different functions add their parameters' simple names:
     * "System.Math::Abs(Double)", "System.Buffer::Move(Byte&,Void*,T[])". One instance of a generic method
     * adds its arguments: "System.SpanHelpers::Count<Byte>(T&,T,Int32)", as does one of a generic type. Names
     * outside CoreLib have no "::". */
    const char *name;
    void (*function)(void); /* NULL if the method is refused. */
    uint32_t flags;
    const char *refusal; /* Why, as the end of "X is not supported: ...". */
};

/* A table ends with VM_ROUTINES_END. */
#define VM_ROUTINE(name, function, flags)             \
    {                                                 \
        name, (void (*)(void))(function), flags, NULL \
    }
#define VM_REFUSED(name, reason) \
    {                            \
        name, NULL, 0, reason    \
    }
/* For what nothing reaches: only CoreCLR calls it, or its callers are replaced. */
#define VM_BYPASSED(name) VM_REFUSED(name, VM_BYPASS_REASON)
#define VM_BYPASS_REASON "it is one of CoreCLR's own helpers"
#define VM_ROUTINES_END     \
    {                       \
        NULL, NULL, 0, NULL \
    }

/* Only during start-up. The table is not copied. */
bool vm_routines_register(const vm_routine *table, base_error *error);

/* NULL if there is none. */
const vm_routine *vm_routine_find(const char *name);
/* What implements or replaces a framework method (a QCall too), or NULL. Quick for a method that has none.
 * If the method's signature or a mirrored layout is not as the manifest has it, a method with IL of its own
 * gets no routine, and any other gets a refusal that says why. */
const vm_routine *vm_method_routine(vm_method *method);

/* The signature of the method's definition, in the notation of manifest/signatures.def. */
typedef struct vm_routine_form {
    char text[32];
} vm_routine_form;
vm_routine_form vm_routine_form_of(const vm_signature *signature);

/* Whether the type's simple name is as a routine's name would have it: "Byte&" or "T[]". */
bool vm_class_fits_name(const vm_class *class, const char *name);

/* Visits every registered routine. Start with *position at 0; NULL follows the last. */
const vm_routine *vm_routine_next(size_t *position);

#endif
