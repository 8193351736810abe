/* The routines that imported code calls for what is too rare or too long to be an IR operation. A class is
 * passed as its type handle, which is what an IR_CLASS holds. */
#ifndef GRAFT_COMPILER_SUPPORT_H
#define GRAFT_COMPILER_SUPPORT_H

#include "vm/routine.h"

typedef enum ir_support {
    IR_SUPPORT_THROW_ERROR,         /* (base_error_kind, string) */
    IR_SUPPORT_CHECK_FINITE,        /* (R8) */
    IR_SUPPORT_COPY_BLOCK,          /* (target, source, I8 size) */
    IR_SUPPORT_FILL_BLOCK,          /* (target, I4 byte, I8 size) */
    IR_SUPPORT_TYPE_OBJECT,         /* RuntimeType (class or 0) */
    IR_SUPPORT_METHOD_OBJECT,       /* object (method) */
    IR_SUPPORT_FIELD_OBJECT,        /* object (field) */
    IR_SUPPORT_BOX_NULLABLE,        /* object (class, address) */
    IR_SUPPORT_UNBOX_NULLABLE,      /* (class, object, address) */
    IR_SUPPORT_CHECK_SAME_CLASS,    /* (class, class) */
    IR_SUPPORT_DISPATCH,            /* method (object, method) */
    IR_SUPPORT_DISPATCH_STATIC,     /* method (class, method) */
    IR_SUPPORT_NATIVE_ENTRY,        /* C function (method) */
    IR_SUPPORT_INITIALIZE_DELEGATE, /* (delegate, target, method) */
    IR_SUPPORT_NEW_ARRAY,           /* array (class, int[] of its constructor's arguments) */
    IR_SUPPORT_RANK_ONE_ADDRESS,    /* address (array, I4 index) */
    IR_SUPPORT_CHECK_ARRAY_STORE,   /* (array, object) */
    IR_SUPPORT_CHECK_ELEMENT_CLASS, /* (array, class) */
    IR_SUPPORT_INITIALIZE_ARRAY,    /* (array, data, I8 size) */
    IR_SUPPORT_ENTER_MONITOR,       /* (object) */
    IR_SUPPORT_EXIT_MONITOR,        /* (object) */
    IR_SUPPORT_THROWN_OBJECT,       /* object (exception), without its RuntimeWrappedException */
    IR_SUPPORT_PREPARE_TO_IDLE,
    IR_SUPPORT_ROUND_R4,
    IR_SUPPORT_ROUND_R8,
    IR_SUPPORT_TRUNCATE_R4,
    IR_SUPPORT_TRUNCATE_R8,
    IR_SUPPORT_MULTIPLY_ADD_R4,
    IR_SUPPORT_MULTIPLY_ADD_R8,
    IR_SUPPORT_ACCESSOR_ARGUMENT, /* The QCall by which an UnsafeAccessorType's name reaches !0 and !!0. */
    IR_SUPPORT_COUNT,
} ir_support;

extern const vm_routine ir_support_routines[IR_SUPPORT_COUNT + 1];

#endif
