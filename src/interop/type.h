/* How managed types look to C: .NET's marshalling rules, decided once and kept as data. convert.h carries
 * them out. Layouts are cached, and live as long as their class. */
#ifndef GRAFT_INTEROP_TYPE_H
#define GRAFT_INTEROP_TYPE_H

#include "vm/types/field.h"

typedef struct interop_layout interop_layout;
typedef struct interop_type interop_type;

typedef enum interop_kind {
    INTEROP_VOID,
    INTEROP_SCALAR, /* The same bits on both sides. */
    INTEROP_BOOL,
    INTEROP_ANSI_CHAR,
    INTEROP_DATE,     /* DateTime as an OLE date. */
    INTEROP_CURRENCY, /* Decimal as a count of ten-thousandths. */
    INTEROP_STRUCT,
    /* What a field can hold in place. */
    INTEROP_INLINE_STRING,
    INTEROP_INLINE_ARRAY,
    INTEROP_INLINE_CLASS,
    /* To C, the rest are pointers. */
    INTEROP_STRING,
    INTEROP_BSTR,
    INTEROP_ANSI_BSTR,
    INTEROP_STRING_BUILDER,
    INTEROP_ARRAY,
    INTEROP_CLASS,
    INTEROP_STRUCT_POINTER, /* UnmanagedType.LPStruct */
    INTEROP_DELEGATE,
    INTEROP_SAFE_HANDLE,
    INTEROP_CRITICAL_HANDLE,
    INTEROP_HANDLE_REF,
    INTEROP_RUNTIME_HANDLE, /* Of a type, method or field. */
    INTEROP_ARRAY_WITH_OFFSET,
    INTEROP_ANY, /* AsAny: each call takes the type from the object, with interop_type_of_any. */
    INTEROP_CUSTOM,
    INTEROP_HOST_OBJECT, /* A graft_object. */
} interop_kind;

enum {
    INTEROP_NO_PARAMETER = -1
};

struct interop_type {
    interop_kind kind;
    vm_class *class;    /* Loaded. */
    vm_storage storage; /* In C. VM_STORAGE_STRUCT for all that is held in place. */
    uint32_t size;      /* In C, as is the alignment. */
    uint32_t alignment;
    bool is_utf16, is_utf8;  /* Of text, which is otherwise in the "ANSI" of base/os/foreign.h. */
    uint32_t count;          /* SizeConst. */
    int32_t count_parameter; /* SizeParamIndex, or INTEROP_NO_PARAMETER. */
    const interop_type *element;
    const interop_layout *layout;
    meta_blob marshaler_name; /* Of INTEROP_CUSTOM, as are the next two. */
    meta_blob cookie;
    vm_module *module;
};

typedef struct interop_field {
    vm_field *field;
    interop_type type;
    uint32_t managed_offset; /* From the first field. */
    uint32_t offset;
    uint32_t repeats; /* 1, but in an inline array. */
} interop_field;

struct interop_layout {
    uint32_t size;
    uint32_t alignment;
    uint32_t managed_size; /* Of the fields. */
    bool is_blittable;
    uint32_t field_count;
    interop_field fields[]; /* Inherited ones first. */
};

typedef enum interop_rules {
    INTEROP_RULES_MARSHALLED,
    INTEROP_RULES_RAW,  /* DisableRuntimeMarshalling: only unmanaged types, and those unchanged. */
    INTEROP_RULES_HOST, /* The same, but objects pass as handles. */
} interop_rules;

typedef enum interop_place {
    INTEROP_IN_SIGNATURE,
    INTEROP_IN_FIELD,
    INTEROP_IN_ARRAY,
} interop_place;

/* A type's use, and what metadata says about it there. */
typedef struct interop_use {
    interop_rules rules;
    interop_place place;
    bool is_unicode; /* The CharSet. */
    meta_blob marshal_as;
    vm_module *module;
    vm_context *context; /* Where parts of the result are allocated. */
    uint32_t depth;      /* Of structs within structs. */
} interop_use;

/* Whether a CharSet means UTF-16 on the target. */
bool interop_is_unicode(bool says_unicode, bool says_auto);

/* Fails with BASE_ERROR_MARSHAL, or with BASE_ERROR_TYPE_LOAD if a field is at fault. */
bool interop_type_of(vm_class *class, const interop_use *use, interop_type *type, base_error *error);

/* For the class of an object that is passed as an INTEROP_ANY. Fails with BASE_ERROR_ARGUMENT. */
const interop_type *interop_type_of_any(vm_class *class, bool is_utf16, base_error *error);

/* Of a struct or formatted class. */
const interop_layout *interop_layout_of(vm_class *class, interop_rules rules, uint32_t depth,
                                        base_error *error);

BASE_INLINE bool interop_type_is_blittable(const interop_type *type)
{
    return type->kind == INTEROP_SCALAR || (type->kind == INTEROP_STRUCT && type->layout->is_blittable);
}

/* A number of up to eight bytes as a whole register: integers are extended, and floats keep their bits. */
BASE_INLINE int64_t interop_read_integer(const void *value, vm_storage storage)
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
