/* Methods and their signatures. A generic method has one vm_method for each list of arguments, and each
 * instance of a generic class has its own methods. A managed function pointer is a vm_method's address. */
#ifndef GRAFT_VM_TYPES_METHOD_H
#define GRAFT_VM_TYPES_METHOD_H

#include "metadata/flags.h"
#include "vm/types/class.h"

/* Generic arguments are substituted and custom modifiers dropped. The types are not loaded. */
struct vm_signature {
    vm_class *result;
    uint16_t count;     /* Without `this`. */
    uint8_t convention; /* The low four bits of the signature's first byte. */
    bool has_this;
    vm_class *parameters[];
};

typedef enum vm_method_kind {
    VM_METHOD_IL,
    VM_METHOD_ABSTRACT,
    VM_METHOD_INTERNAL, /* An internal call, an UnsafeAccessor, or anything else with no body. */
    VM_METHOD_PINVOKE,  /* CoreLib's QCalls too. */
    VM_METHOD_DYNAMIC,  /* A DynamicMethod: `dynamic` supplies its IL and tokens. */
    /* The compiler makes the bodies of the rest. */
    VM_METHOD_DELEGATE_CONSTRUCTOR,
    VM_METHOD_DELEGATE_INVOKE,
    VM_METHOD_DELEGATE_ASYNC, /* BeginInvoke and EndInvoke, which .NET refuses as well. */
    VM_METHOD_ARRAY_CONSTRUCTOR,
    VM_METHOD_ARRAY_GET,
    VM_METHOD_ARRAY_SET,
    VM_METHOD_ARRAY_ADDRESS,
    /* Adapters, which vm_method_adapter makes over a `target`. Stack traces leave them out. */
    VM_METHOD_UNBOXING,     /* Takes a box as `this`, and calls a struct's method on its contents. */
    VM_METHOD_MULTICAST,    /* Over a delegate's Invoke: calls each of its invocation list. */
    VM_METHOD_OPEN_STATIC,  /* Over Invoke: drops `this`, and calls the method in _methodPtrAux. */
    VM_METHOD_OPEN_VIRTUAL, /* The same, but dispatches that method on the first argument. */
    VM_METHOD_OPEN_NATIVE,  /* The same, but marshals a call to the C function in _methodPtrAux. */
} vm_method_kind;

enum {
    VM_SLOT_UNKNOWN = 0xFFFE, /* Not asked for yet. */
    VM_SLOT_NONE = 0xFFFF,
};

typedef struct vm_dynamic_method vm_dynamic_method;

struct vm_method {
    /* Where a call from the interpreter goes. It starts as vm_hooks.first_entry, which compiles the method;
     * tiering, native modules and patches replace it with a release store. */
    const void *entry;
    /* Its body in a native module, or NULL, and that body's cells: see module/abi.h. Both are set
     * once, the code last. A body that may no longer run passes its calls on to `entry`. */
    void (*native_code)(void);
    uint64_t *native_cells;
    uint32_t hash;
    uint16_t slot; /* Lazy: use vm_method_slot. */
    uint8_t kind;  /* A vm_method_kind. */
    /* Where a call from generated machine code goes, or NULL for the entry. Belongs to the jit module. */
    const void *machine_code;
    vm_class *owner;
    vm_module *module;       /* Where it is declared. */
    meta_token token;        /* 0 for what the runtime made. */
    uint16_t attributes;     /* MethodAttributes. */
    uint16_t implementation; /* MethodImplAttributes. */
    const char *name;
    vm_context *context;
    vm_method *definition;          /* The method of the owner's definition, over its own parameters. */
    const vm_class_list *arguments; /* A generic definition's are its parameters. */
    const vm_signature *signature;  /* Lazy: use vm_method_signature. */
    union {
        vm_method *target;                              /* Of an adapter. */
        vm_dynamic_method *dynamic;                     /* See vm/loader/resolve.h. */
        const struct interop_layout *marshalled_layout; /* Of an interop_struct_stub. */
    };
    vm_method *root;         /* Lazy, on a definition: use vm_method_root. */
    struct tier_state *tier; /* Belongs to the tier module. */
};

/* The methods that a class itself declares, in metadata order, and then those that patches added. Each is
 * made when it is first asked for. An array's are its constructors, Get, Set and Address. */
uint32_t vm_class_method_count(const vm_class *class);
vm_method *vm_class_method_at(vm_class *class, uint32_t index, base_error *error);
/* The first that the class itself declares with that name and count of parameters (-1 for any). Fails with
 * BASE_ERROR_MISSING_METHOD. */
vm_method *vm_class_find_method(vm_class *class, const char *name, int parameter_count, base_error *error);

/* The same declaration in another instance of its class, without the method's own arguments. */
vm_method *vm_method_in_class(vm_method *method, vm_class *owner, base_error *error);
/* The same declaration in the same class, over these arguments. */
vm_method *vm_method_instantiate(vm_method *method, const vm_class_list *arguments, base_error *error);
/* Fails with BASE_ERROR_VERIFICATION. */
bool vm_method_check_constraints(vm_method *instance, base_error *error);
/* Unique for each kind and target. Its owner, name and signature are the target's. */
vm_method *vm_method_adapter(vm_method_kind kind, vm_method *target, base_error *error);
/* A static VM_METHOD_DYNAMIC that lives in `context`. The name is copied; the rest must last. */
vm_method *vm_method_new_dynamic(vm_context *context, vm_module *module, const char *name,
                                 const vm_signature *signature, vm_dynamic_method *dynamic,
                                 base_error *error);

const vm_signature *vm_method_signature(vm_method *method, base_error *error);
bool vm_signatures_have_same_parameters(const vm_signature *first, const vm_signature *second);

/* A string's size depends on its arguments, so each of String's constructors has a static counterpart that
 * allocates and returns it. */
vm_method *vm_string_factory(vm_method *constructor, base_error *error);

/* Whether it is UnmanagedCallersOnly, so that a pointer to it is a C function's. */
bool vm_method_is_for_native_callers(const vm_method *method);

/* Whether it, or its class, has generic parameters that are not filled in. */
bool vm_method_is_open(const vm_method *method);
/* Whether it, or its class, is instantiated over a placeholder. */
bool vm_method_is_shared(const vm_method *method);

BASE_INLINE bool vm_method_is_static(const vm_method *method)
{
    return (method->attributes & META_METHOD_STATIC) != 0;
}

BASE_INLINE bool vm_method_is_virtual(const vm_method *method)
{
    return (method->attributes & META_METHOD_VIRTUAL) != 0;
}

BASE_INLINE bool vm_method_is_adapter(const vm_method *method)
{
    return method->kind >= VM_METHOD_UNBOXING;
}

#endif
