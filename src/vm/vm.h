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
#include "vm/abi.h"

typedef struct vm_assembly vm_assembly;
typedef struct vm_context vm_context;
typedef struct vm_module vm_module;
typedef struct vm_routine vm_routine;
typedef struct vm_signature vm_signature;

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

/* Generic arguments. Lists are unique, so equal lists are one pointer; the empty list is NULL. */
typedef struct vm_class_list {
    uint32_t count;
    uint64_t hash;
    vm_context *context; /* The shortest-lived context among the items'. */
    vm_class *items[];
} vm_class_list;

#endif
