/* The names that the runtime's core is made of, and the rules that hold in all of it.
 *
 * - A process has one runtime. Every function here needs the calling thread to be attached
 * (vm/threads/thread.h).
 * - Classes, methods and fields are made on first use, are unique (compare pointers), never move, and live
 *   until their load context is unloaded. Lazy parts are published with a release store.
 * - A function that takes a base_error reports there. Loading an assembly may run managed code; if that
 *   throws, the kind is BASE_ERROR_EXCEPTION and the exception is pending. No lock is held meanwhile.
 * - Any other function that can fail leaves an exception pending (vm/exceptions/exception.h) and returns NULL
 * or false.
 */
#ifndef GRAFT_VM_VM_H
#define GRAFT_VM_VM_H

#include "base/error.h"

typedef struct vm_activation vm_activation;
typedef struct vm_assembly vm_assembly;
typedef struct vm_class vm_class;
typedef struct vm_context vm_context;
typedef struct vm_field vm_field;
typedef struct vm_method vm_method;
typedef struct vm_module vm_module;
typedef struct vm_routine vm_routine;
typedef struct vm_signature vm_signature;
typedef struct vm_thread vm_thread;

typedef struct obj_array obj_array;
typedef struct obj_object obj_object;
typedef struct obj_string obj_string;

/* How a value is kept in memory. An enum is kept as its underlying type; native integers, pointers and
 * byrefs are VM_STORAGE_I8 or U8, since the collector finds them without being told. */
typedef enum vm_storage {
    VM_STORAGE_VOID,
    VM_STORAGE_I1,
    VM_STORAGE_U1,
    VM_STORAGE_I2,
    VM_STORAGE_U2,
    VM_STORAGE_I4,
    VM_STORAGE_U4,
    VM_STORAGE_I8,
    VM_STORAGE_U8,
    VM_STORAGE_R4,
    VM_STORAGE_R8,
    VM_STORAGE_REFERENCE,
    VM_STORAGE_STRUCT,
} vm_storage;

/* The unit of an interpreter frame. Arguments are passed in consecutive slots, `this` first. A struct takes
 * as many slots as it needs. An integer narrower than 32 bits is extended to 32; the rest of the slot of a
 * 32-bit value is undefined. */
typedef union vm_slot {
    int32_t i4;
    uint32_t u4;
    int64_t i8;
    uint64_t u8;
    float r4;
    double r8;
    void *pointer;
    obj_object *object;
} vm_slot;

/* Generic arguments. Lists are unique, so equal lists are one pointer; the empty list is NULL. */
typedef struct vm_class_list {
    uint32_t count;
    uint64_t hash;
    vm_context *context; /* The shortest-lived context among the items'. */
    vm_class *items[];
} vm_class_list;

#endif
