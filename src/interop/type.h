/* How managed types look to C: .NET's marshalling rules, decided once and kept as data. convert.h carries
 * them out. Layouts are cached, and live as long as their class. */
#ifndef GRAFT_INTEROP_TYPE_H
#define GRAFT_INTEROP_TYPE_H

#include "vm/types/field.h"

typedef struct native_layout native_layout;
typedef struct native_type native_type;

typedef enum native_kind {
    NATIVE_VOID,
    NATIVE_SCALAR, /* The same bits on both sides. */
    NATIVE_BOOL,
    NATIVE_ANSI_CHAR,
    NATIVE_DATE,     /* DateTime as an OLE date. */
    NATIVE_CURRENCY, /* Decimal as a count of ten-thousandths. */
    NATIVE_STRUCT,
    /* What a field can hold in place. */
    NATIVE_INLINE_STRING,
    NATIVE_INLINE_ARRAY,
    NATIVE_INLINE_CLASS,
    /* To C, the rest are pointers. */
    NATIVE_STRING,
    NATIVE_BSTR,
    NATIVE_ANSI_BSTR,
    NATIVE_STRING_BUILDER,
    NATIVE_ARRAY,
    NATIVE_CLASS,
    NATIVE_STRUCT_POINTER, /* UnmanagedType.LPStruct */
    NATIVE_DELEGATE,
    NATIVE_SAFE_HANDLE,
    NATIVE_CRITICAL_HANDLE,
    NATIVE_HANDLE_REF,
    NATIVE_RUNTIME_HANDLE, /* Of a type, method or field. */
    NATIVE_ARRAY_WITH_OFFSET,
    NATIVE_ANY, /* AsAny: each call takes the type from the object, with native_type_of_any. */
    NATIVE_CUSTOM,
    NATIVE_HOST_OBJECT, /* A graft_object. */
} native_kind;

enum {
    NATIVE_NO_PARAMETER = -1
};

struct native_type {
    native_kind kind;
    vm_class *class;    /* Loaded. */
    vm_storage storage; /* In C. VM_STORAGE_STRUCT for all that is held in place. */
    uint32_t size;      /* In C, as is the alignment. */
    uint32_t alignment;
    bool is_utf16;           /* Of text. */
    uint32_t count;          /* SizeConst. */
    int32_t count_parameter; /* SizeParamIndex, or NATIVE_NO_PARAMETER. */
    const native_type *element;
    const native_layout *layout;
    meta_blob marshaler_name; /* Of NATIVE_CUSTOM, as are the next two. */
    meta_blob cookie;
    vm_module *module;
};

typedef struct native_field {
    vm_field *field;
    native_type type;
    uint32_t managed_offset; /* From the first field. */
    uint32_t offset;
    uint32_t repeats; /* 1, but in an inline array. */
} native_field;

struct native_layout {
    uint32_t size;
    uint32_t alignment;
    uint32_t managed_size; /* Of the fields. */
    bool is_blittable;
    uint32_t field_count;
    native_field fields[]; /* Inherited ones first. */
};

typedef enum native_rules {
    NATIVE_RULES_MARSHALLED,
    NATIVE_RULES_RAW,  /* DisableRuntimeMarshalling: only unmanaged types, and those unchanged. */
    NATIVE_RULES_HOST, /* The same, but objects pass as handles. */
} native_rules;

typedef enum native_place {
    NATIVE_IN_SIGNATURE,
    NATIVE_IN_FIELD,
    NATIVE_IN_ARRAY,
} native_place;

/* A type's use, and what metadata says about it there. */
typedef struct native_use {
    native_rules rules;
    native_place place;
    bool is_unicode; /* The CharSet. */
    meta_blob marshal_as;
    vm_module *module;
    vm_context *context; /* Where parts of the result are allocated. */
    uint32_t depth;      /* Of structs within structs. */
} native_use;

/* Fails with BASE_ERROR_MARSHAL, or with BASE_ERROR_TYPE_LOAD if a field is at fault. */
bool native_type_of(vm_class *class, const native_use *use, native_type *type, base_error *error);

/* For the class of an object that is passed as a NATIVE_ANY. Fails with BASE_ERROR_ARGUMENT. */
const native_type *native_type_of_any(vm_class *class, bool is_utf16, base_error *error);

/* Of a struct or formatted class. */
const native_layout *native_layout_of(vm_class *class, native_rules rules, uint32_t depth, base_error *error);

BASE_INLINE bool native_type_is_blittable(const native_type *type)
{
    return type->kind == NATIVE_SCALAR || (type->kind == NATIVE_STRUCT && type->layout->is_blittable);
}

/* A number of up to eight bytes as a whole register: integers are extended, and floats keep their bits. */
BASE_INLINE int64_t native_read_integer(const void *value, vm_storage storage)
{
    switch (storage) {
    case VM_STORAGE_I1: return *(const int8_t *)value;
    case VM_STORAGE_U1: return *(const uint8_t *)value;
    case VM_STORAGE_I2: return (int16_t)base_read16(value);
    case VM_STORAGE_U2: return base_read16(value);
    case VM_STORAGE_I4: return (int32_t)base_read32(value);
    case VM_STORAGE_U4:
    case VM_STORAGE_R4: return base_read32(value);
    default: return (int64_t)base_read64(value);
    }
}

#endif
