/* What a native module's code sees of threads, classes and objects. Part of the module ABI: see module/abi.h.
 */
#ifndef GRAFT_VM_ABI_H
#define GRAFT_VM_ABI_H

#include "gc/abi.h"

typedef struct vm_activation vm_activation;
typedef struct vm_class vm_class;
typedef struct vm_dispatch_cache vm_dispatch_cache;
typedef struct vm_field vm_field;
typedef struct vm_frame vm_frame;
typedef struct vm_method vm_method;
typedef struct vm_thread vm_thread;

typedef struct obj_array obj_array;
typedef struct obj_object obj_object;
typedef struct obj_string obj_string;

/* ---- Views ---- */

/* Generated C sees only these members of the runtime's four large structs. A GAP is the bytes between two of
 * them. abi.c asserts that each member has this type and place in the real struct, so add a private member
 * after the last one here, or else widen its gap. */

#define VM_THREAD_VIEW(MEMBER, GAP)          \
    GAP(interpreter_stack, 32)               \
    MEMBER(obj_object *, exception)          \
    MEMBER(uintptr_t, catch_target)          \
    MEMBER(vm_activation *, activation)      \
    MEMBER(const void *, native_poll_limit)  \
    MEMBER(const void *, native_stack_limit) \
    MEMBER(uint32_t, poll_requests)          \
    GAP(dynamic_stack, 28)                   \
    MEMBER(void **, statics)                 \
    MEMBER(uint32_t, static_count)           \
    GAP(identity, 60)                        \
    MEMBER(gc_thread, gc)

#define VM_CLASS_VIEW(MEMBER, GAP)              \
    GAP(to_ancestors, 24)                       \
    MEMBER(vm_class **, ancestors)              \
    GAP(auxiliary, 8)                           \
    MEMBER(vm_method **, vtable)                \
    GAP(nullable, 16)                           \
    MEMBER(gc_layout, gc)                       \
    MEMBER(vm_dispatch_cache *, dispatch_cache) \
    MEMBER(uint16_t, depth)                     \
    GAP(layout, 10)                             \
    MEMBER(uint32_t, hash)                      \
    GAP(identity, 64)                           \
    MEMBER(vm_class *, element)

#define VM_METHOD_VIEW(MEMBER, GAP)       \
    GAP(entry, 8)                         \
    MEMBER(vm_native_code *, native_code) \
    MEMBER(uint64_t *, native_cells)      \
    MEMBER(uint32_t, hash)

#define VM_FIELD_VIEW(MEMBER, GAP) \
    GAP(identity, 36)              \
    MEMBER(uint32_t, thread_static_index)

typedef void vm_native_code(void);

#define VM_VIEW_MEMBER(type, name) type name;
#define VM_VIEW_GAP(name, bytes) char gap_##name[bytes];
#define VM_DEFINE_VIEW(tag, VIEW)         \
    struct tag {                          \
        VIEW(VM_VIEW_MEMBER, VM_VIEW_GAP) \
    }

#ifdef GRAFT_GENERATED_C
struct gc_thread {
    gc_thread_head head;
};
VM_DEFINE_VIEW(vm_thread, VM_THREAD_VIEW);
VM_DEFINE_VIEW(vm_class, VM_CLASS_VIEW);
VM_DEFINE_VIEW(vm_method, VM_METHOD_VIEW);
VM_DEFINE_VIEW(vm_field, VM_FIELD_VIEW);
#endif

/* ---- Objects ---- */

struct obj_object {
    vm_class *class;
    uintptr_t monitor; /* See vm/threads/monitor.h. */
};

/* In an array that is not a vector, each dimension's length and then each lower bound precede the elements.
 */
struct obj_array {
    obj_object header;
    uint32_t length;
    uint32_t padding;
    uint8_t data[];
};

struct obj_string {
    obj_object header;
    uint32_t length;
    uint16_t characters[]; /* A zero follows them. */
};

enum {
    OBJ_HEADER_SIZE = sizeof(obj_object),
    OBJ_LENGTH_OFFSET = offsetof(obj_array, length), /* For strings too. */
    OBJ_VECTOR_DATA_OFFSET = offsetof(obj_array, data),
    OBJ_STRING_DATA_OFFSET = offsetof(obj_string, characters),
};

/* No system maps memory below this, so an access there is one through a null pointer, plus a small offset. */
enum {
    OBJ_NULL_AREA = 64 * 1024
};

/* ---- Calls and exceptions: see vm/threads/stack.h and vm/exceptions/exception.h ---- */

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

typedef struct vm_activation_kind {
    /* Moves outward to the activation's first or next frame. Returns false after the last. */
    bool (*next_frame)(vm_frame *frame);
    /* Runs the frame's filters, and returns a catch target if it will catch the exception, or else 0. A
     * target is an address within the frame, plus a clause's number shifted by VM_CATCH_CLAUSE_SHIFT. */
    uintptr_t (*find_handler)(const vm_frame *frame, obj_object *exception);
} vm_activation_kind;

enum {
    VM_CATCH_CLAUSE_SHIFT = 48
};

struct vm_activation {
    vm_activation *parent;
    const vm_activation_kind *kind;
};

/* What instructions throw, with .NET's own messages. */
typedef enum vm_fault {
    VM_FAULT_NULL_REFERENCE,
    VM_FAULT_INDEX_OUT_OF_RANGE,
    VM_FAULT_OVERFLOW,
    VM_FAULT_DIVIDE_BY_ZERO,
    VM_FAULT_ARRAY_TYPE_MISMATCH,
    VM_FAULT_INVALID_CAST,
    VM_FAULT_OUT_OF_MEMORY,
    VM_FAULT_STACK_OVERFLOW,
} vm_fault;

/* ---- A class's dispatch cache: see vm/types/dispatch.h ---- */

typedef struct vm_dispatch_entry {
    const void *key; /* A declared method, or the class cast to. Stored last, with release. */
    void *value;     /* The method to call; for a cast, non-NULL if it succeeds. */
} vm_dispatch_entry;

/* Open addressing from the key's hash. Only unloading removes an entry; a full cache is replaced by a larger
 * one. A loaded class always has a cache, if only a shared empty one. */
struct vm_dispatch_cache {
    uint32_t mask;
    uint32_t count;
    vm_dispatch_entry entries[];
};

/* The entry for a key if the first probe finds it; else NULL, and the slow path probes on. */
BASE_INLINE const vm_dispatch_entry *vm_cache_probe(const vm_dispatch_cache *cache, const void *key,
                                                    uint32_t hash)
{
    const vm_dispatch_entry *entry = &cache->entries[hash & cache->mask];
    return BASE_LOAD_ACQUIRE(&entry->key) == key ? entry : NULL;
}

/* The entry for a key, wherever it is; NULL if there is none. */
BASE_INLINE const vm_dispatch_entry *vm_cache_find(const vm_dispatch_cache *cache, const void *key,
                                                   uint32_t hash)
{
    for (;; hash++) {
        const vm_dispatch_entry *entry = &cache->entries[hash & cache->mask];
        const void *present = BASE_LOAD_ACQUIRE(&entry->key);
        if (present == key) return entry;
        if (!present) return NULL;
    }
}

#endif
