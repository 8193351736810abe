/* Types. Every type is a vm_class: pointers, byrefs, arrays and generic parameters too.
 *
 * A class is made in stages, so that types may refer to each other. When it is first returned it has its
 * identity: the fields under "Identity" below. vm_class_load builds it, which adds the parent, the layout and
 * the prefix that CoreLib reads, and then checks it against the types that it is based on. The class of an
 * object, and any class handed to managed code, is loaded. */
#ifndef GRAFT_VM_TYPES_CLASS_H
#define GRAFT_VM_TYPES_CLASS_H

#include "gc/gc.h"
#include "metadata/signature.h"
#include "vm/loader/context.h"

typedef enum vm_class_kind {
    VM_CLASS_DEFINED,  /* A TypeDef row. A generic one stands for the instance over its own parameters. */
    VM_CLASS_INSTANCE, /* definition<arguments> */
    VM_CLASS_VECTOR,   /* element[] */
    VM_CLASS_ARRAY,    /* element[*], element[,] and so on */
    VM_CLASS_POINTER,
    VM_CLASS_BYREF,
    VM_CLASS_FUNCTION_POINTER,
    VM_CLASS_PARAMETER, /* A generic parameter of a type or method. */
    /* Some reference type. Native code that is shared between instances is compiled over placeholders. */
    VM_CLASS_PLACEHOLDER,
} vm_class_kind;

typedef enum vm_class_stage {
    VM_STAGE_NAMED,
    VM_STAGE_BUILT, /* Laid out, but not yet checked: loading may still fail. */
    VM_STAGE_LOADED,
} vm_class_stage;

/* Known with the identity. */
enum {
    VM_CLASS_VALUE_TYPE = 1 << 0,
    VM_CLASS_ENUM = 1 << 1,
    VM_CLASS_PRIMITIVE = 1 << 2, /* As Type.IsPrimitive. */
    VM_CLASS_INTERFACE = 1 << 3,
    VM_CLASS_ABSTRACT = 1 << 4,
    VM_CLASS_SEALED = 1 << 5,
    VM_CLASS_DELEGATE = 1 << 6,
    VM_CLASS_NULLABLE = 1 << 7,
    VM_CLASS_OPEN = 1 << 8,     /* Is or contains a generic parameter: it has no layout and no instances. */
    VM_CLASS_SHARED = 1 << 9,   /* Is or contains a placeholder: it has no instances or statics. */
    VM_CLASS_VARIANT = 1 << 10, /* An interface or delegate with an `in` or `out` parameter. */
};

/* Known once it is loaded. */
enum {
    VM_LAYOUT_HAS_REFERENCES = 1 << 0, /* Its fields or elements hold references or byrefs. */
    VM_LAYOUT_BYREF_LIKE = 1 << 1,
    VM_LAYOUT_HAS_FINALIZER = 1 << 2,
    VM_LAYOUT_OVERLAPPING = 1 << 3,     /* Explicit layout, an inline array or a stated size, at any depth. */
    VM_LAYOUT_HAS_INITIALIZER = 1 << 4, /* It has a static constructor... */
    VM_LAYOUT_PRECISE_INITIALIZER = 1 << 5, /* ...and is not beforefieldinit. */
    VM_LAYOUT_HAS_OBJECTS = 1 << 6,         /* As HAS_REFERENCES, but byrefs do not count. */
    VM_LAYOUT_SIMD = 1 << 7,   /* One of CoreLib's vectors of at most 16 bytes, a Quaternion or a Plane. */
    VM_LAYOUT_MATRIX = 1 << 8, /* Matrix4x4, or the struct of rows that it is written on. */
};

/* CoreLib's MethodTableAuxiliaryData. Its last 16 bytes double as a TypeDesc. */
typedef struct vm_class_auxiliary {
    uint32_t flags;
    uint64_t unused;
    obj_object *type_object; /* The RuntimeType, once asked for. */
} vm_class_auxiliary;

struct vm_class {
    /* CoreLib reads these 64 bytes as its MethodTable. */
    uint32_t table_flags; /* For arrays and strings, the low half is the element size. */
    uint32_t base_size;
    uintptr_t unread;
    vm_class *parent;     /* Object for an interface, as CoreLib expects. */
    vm_class **ancestors; /* From Object at 0 to this class at `depth`. */
    vm_class_auxiliary *auxiliary;
    vm_method **vtable; /* See vm/types/dispatch.h. */
    union {
        uintptr_t element_handle;
        vm_class ***nullable_argument;
    };
    uint32_t nullable_value_offset;
    uint32_t nullable_value_size;

    gc_layout gc;

    /* What running code reads. */
    vm_dispatch_cache *dispatch_cache;
    uint16_t depth;
    uint8_t stage;    /* A vm_class_stage. It only rises, with a release store. */
    bool initialized; /* Its static constructor has finished, or it has none. */
    uint32_t size;    /* Of a variable of this type: 8 for a reference. */
    uint16_t alignment;
    uint16_t layout_flags;
    uint32_t hash; /* Part of the identity. */

    /* Identity. */
    uint8_t kind;         /* A vm_class_kind. */
    uint8_t storage;      /* A vm_storage. */
    uint8_t element_type; /* The ELEMENT_TYPE of a primitive or of an enum's underlying type; else its own. */
    uint8_t rank;
    uint16_t flags;
    uint16_t position; /* Of a parameter or placeholder. */
    vm_context *context;
    vm_module *module;   /* Of the definition; of the element for arrays and pointers. */
    meta_token token;    /* The TypeDef or GenericParam row, or 0. */
    uint32_t attributes; /* TypeAttributes, or a parameter's GenericParamAttributes. */
    const char *name_space;
    const char *name;
    vm_class *definition;           /* Itself, unless it is an instance. */
    const vm_class_list *arguments; /* A generic definition's are its parameters. */
    vm_class *element;              /* Of an array, pointer or byref. */
    const vm_signature *signature;  /* Of a function pointer. */
    uint16_t nesting;               /* How deep its arguments and elements go. */

    /* The rest is the loader's. */
    uint16_t vtable_size;
    bool meets_constraints; /* Lazy, on an instance of the framework's: see vm_check_class_use. */
    bool covers_interfaces; /* On a loaded definition: see conformance.c. */
    uint32_t instance_end;  /* Where a derived class's fields may begin. */
    uint32_t field_count;
    uint32_t summary; /* Lazy, on a definition: see load.c. */
    vm_field *fields;
    /* A bit for each word of the object or unboxed struct; NULL if none is set. */
    const uint64_t *references;
    vm_class *next_loaded;
    const vm_class_list *interfaces; /* Lazy: use vm_class_interfaces. */
    union {
        struct { /* Of a definition; all are lazy. */
            const vm_class_list *own_interfaces;
            const struct vm_name_index *method_names;
            const struct vm_name_index *field_names;
            const struct vm_name_index *overridden_names; /* Of its MethodImpl rows. */
            uint64_t override_rows;                       /* Those rows in the file: see override.c. */
        };
        struct { /* Of a parameter. */
            vm_class *declaring_class;
            vm_method *declaring_method;
        };
        vm_method *array_methods;  /* Lazy. */
        vm_class **nullable_items; /* Of an instance: what nullable_argument points to. */
    };

    obj_object *initializer_failure; /* What its static constructor threw. The context keeps it alive. */
    vm_class_auxiliary auxiliary_data;
};

/* Constructors. They check arity and limits but not constraints, and load nothing. */
const vm_class_list *vm_class_list_of(vm_class *const *items, uint32_t count, base_error *error);
vm_class *vm_class_instantiate(vm_class *definition, const vm_class_list *arguments, base_error *error);
vm_class *vm_class_vector_of(vm_class *element, base_error *error);
vm_class *vm_class_array_of(vm_class *element, uint32_t rank, base_error *error);
vm_class *vm_class_pointer_to(vm_class *element, base_error *error);
vm_class *vm_class_byref_to(vm_class *element, base_error *error);
vm_class *vm_class_function_pointer(const vm_signature *signature, base_error *error);
vm_class *vm_class_placeholder(uint32_t position, base_error *error);
/* Replaces the generic parameters of types and of methods, by position. A NULL list replaces nothing. */
vm_class *vm_class_substitute(vm_class *class, const vm_class_list *class_arguments,
                              const vm_class_list *method_arguments, base_error *error);

/* Also loads the parent and an array's element, and builds the structs among the instance fields. */
bool vm_class_load_slow(vm_class *class, base_error *error);

BASE_INLINE bool vm_class_load(vm_class *class, base_error *error)
{
    return BASE_LIKELY(BASE_LOAD_ACQUIRE(&class->stage) == VM_STAGE_LOADED) ||
           vm_class_load_slow(class, error);
}

BASE_INLINE bool vm_class_is_built(const vm_class *class)
{
    return BASE_LOAD_ACQUIRE(&class->stage) >= VM_STAGE_BUILT;
}

BASE_INLINE bool vm_class_is(const vm_class *class, unsigned flags)
{
    return (class->flags & flags) != 0;
}

BASE_INLINE bool vm_class_is_array(const vm_class *class)
{
    return class->kind == VM_CLASS_VECTOR || class->kind == VM_CLASS_ARRAY;
}

BASE_INLINE uint32_t vm_class_slot_count(const vm_class *class)
{
    return (class->size + 7) / 8;
}

/* Whether a variable of this loaded type holds something the collector must see. */
BASE_INLINE bool vm_class_holds_references(const vm_class *class)
{
    if (class->storage == VM_STORAGE_STRUCT) return class->layout_flags & VM_LAYOUT_HAS_REFERENCES;
    return class->storage == VM_STORAGE_REFERENCE || class->kind == VM_CLASS_BYREF;
}

/* CoreLib's TypeHandle: the class itself, or a tagged TypeDesc for what has no MethodTable. */
BASE_INLINE uintptr_t vm_class_to_handle(const vm_class *class)
{
    return class->kind < VM_CLASS_POINTER ? (uintptr_t) class
                                          : (uintptr_t) & class->auxiliary_data.unused | 2;
}

BASE_INLINE vm_class *vm_class_from_handle(uintptr_t handle)
{
    return (vm_class *)(handle & 2 ? handle - 2 - offsetof(vm_class, auxiliary_data.unused) : handle);
}

/* All interfaces, inherited ones too, in .NET's order. They are not loaded. *interfaces is NULL if none. */
bool vm_class_interfaces(vm_class *class, const vm_class_list **interfaces, base_error *error);

/* The type that this one is nested in, as a definition; NULL with no error if there is none. */
vm_class *vm_class_enclosing(vm_class *class, base_error *error);
/* Fails with BASE_ERROR_TYPE_LOAD if there is none. */
vm_class *vm_class_find_nested(vm_class *class, const char *name, base_error *error);
/* The same for one that has a namespace, which C# never gives it. */
vm_class *vm_class_find_nested_in(vm_class *class, const char *name_space, const char *name,
                                  base_error *error);

/* For a generic parameter. The method is NULL for a type's parameter. */
vm_class *vm_parameter_class(const vm_class *parameter);
vm_method *vm_parameter_method(const vm_class *parameter);
bool vm_parameter_constraints(vm_class *parameter, const vm_class_list **constraints, base_error *error);
/* Whether an instance's arguments satisfy its definition's constraints. Fails with BASE_ERROR_TYPE_LOAD. */
bool vm_class_check_constraints(vm_class *instance, base_error *error);
/* The same for any class that a module's code uses, unless loading the class sees to it. */
bool vm_check_class_use(const vm_module *user, vm_class *class, base_error *error);

vm_storage vm_element_storage(meta_element element);
uint32_t vm_storage_size(vm_storage storage);
/* The ancestor of a loaded class, itself included, that has this definition; or NULL. */
vm_class *vm_class_ancestor(vm_class *class, const vm_class *definition);

#endif
