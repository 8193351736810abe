/* What a native module's code and the runtime agree on.
 *
 * The module ABI is this file and the others in GRAFT_MODULE_ABI (cmake/NativeModules.cmake). The build joins
 * them into graft_native.h, which is all that generated C includes. So they include only each other, and an
 * edit to one of them recompiles every module.
 *
 * A body is the C function
 *
 *     BASE_FAST_CALL result body(module_frame *caller, parameters..., module_word method)
 *
 * where each value is a uint32_t, a module_word, a float, a double, or a struct of whole words. A call
 * through method->native_code passes the method; a direct call passes 0.
 *
 * Each body has cells: its state, its binding, and then its inline caches and the addresses of the symbols
 * that it uses. A body that serves one method has them in the module. One that serves many, as generic code
 * shared between reference types does, finds them in method->native_cells and is never called directly. A
 * body starts by testing its state, and unless it may run it hands its arguments to module_runtime.call,
 * which binds or interprets it. So a direct call needs no test of its own, and is right whatever has become
 * of the callee.
 */
#ifndef GRAFT_MODULE_ABI_H
#define GRAFT_MODULE_ABI_H

#include "base/machine.h"
#include "vm/abi.h"

#ifndef GRAFT_GENERATED_C
#include "vm/threads/stack.h" /* The whole vm_thread, in place of its view. */
#endif

typedef uint64_t module_word;
typedef vm_native_code module_code;

enum {
    MODULE_CELL_STATE,
    MODULE_CELL_BINDING,
    MODULE_CELL_DETOURS, /* See module_count_detour. */
    MODULE_FIRST_SYMBOL_CELL,
};

typedef enum module_state {
    MODULE_UNBOUND,
    MODULE_READY,
    MODULE_STALE,    /* It runs, but code that it inlined has changed: see IR_BRANCH_REPLACED. */
    MODULE_UNUSABLE, /* Its method is interpreted. */
} module_state;

enum {
    MODULE_MOST_DETOURS = 1 << 18 /* A few milliseconds' worth. */
};

/* A stale body is cold code: its calls, allocations and casts are detours through a relay or the runtime.
 * Says whether this is the one that shows it to be hot. Threads that race may lose a few. */
BASE_INLINE bool module_count_detour(module_word *cells)
{
    if (BASE_LIKELY(BASE_LOAD_RELAXED(&cells[MODULE_CELL_STATE]) != MODULE_STALE)) return false;
    module_word count = BASE_LOAD_RELAXED(&cells[MODULE_CELL_DETOURS]) + 1;
    if (count <= MODULE_MOST_DETOURS) BASE_STORE_RELAXED(&cells[MODULE_CELL_DETOURS], count);
    return count == MODULE_MOST_DETOURS;
}

enum {
    MODULE_CACHED_CLASSES = 2,
    MODULE_CACHE_CLOSED = 1, /* In place of each class, once the site has met too many. */
};

/* What one interface call, or one cast to an interface, has found in the dispatch caches of its objects'
 * classes. It lies in a body's cells, and starts as zeros. Only the runtime writes it. */
typedef struct module_inline_cache {
    struct {
        module_word class;  /* Stored last, with release. */
        module_word answer; /* The method to call, or a module_cast_answer. */
    } entries[MODULE_CACHED_CLASSES];
    struct module_inline_cache *next;
} module_inline_cache;

typedef enum module_cast_answer {
    MODULE_CAST_UNKNOWN,
    MODULE_CAST_SUCCEEDS,
    MODULE_CAST_FAILS,
} module_cast_answer;

/* A running body fills this in before it first calls or throws, and until then is not on any stack trace. */
typedef struct module_frame {
    struct module_frame *caller;
    vm_thread *thread;
    module_word *cells;
    /* Which of its sites it is at. A callee that returns with an exception pending stores MODULE_THREW. */
    int32_t site;
} module_frame;

enum {
    MODULE_THREW = -1
};

/* A run of native frames, which is the thread's innermost activation while they run. Its kind is the start of
 * the module_runtime. */
typedef struct module_activation {
    vm_activation link;
    module_frame *innermost; /* Stored by whoever leaves the module's code. */
    module_frame base;       /* The outermost frame's caller. Only its thread and site mean anything. */
} module_activation;

/* The rare and slow things that a body asks of the runtime, with their operands. They continue vm_fault,
 * whose members are requests to throw. */
typedef enum module_request {
    MODULE_RESOLVE = 16,  /* The index of a cell that is still empty. Gives what belongs in it. */
    MODULE_NEW,           /* class */
    MODULE_NEW_VECTOR,    /* class, length */
    MODULE_CAST,          /* class, object. In this and the next three, that may be null. */
    MODULE_IS_INSTANCE,   /* class, object */
    MODULE_UNBOX,         /* class, object */
    MODULE_CHECK_STORE,   /* array, object */
    MODULE_THREAD_STATIC, /* field */
    MODULE_DISPATCH,      /* the index of the method's cell, object */
    MODULE_THROW,         /* exception */
    MODULE_RETHROW,       /* exception */
    MODULE_POLL,          /* Also throws if the frame lies beyond the stack's limit. */
    MODULE_SEARCH,        /* A routine has left an exception pending. */
    MODULE_JUDGE,         /* module_count_detour has said that the body is hot. */
} module_request;

enum {
    MODULE_UNLESS_THROWN =
        1 << 7, /* With a request: it gives 0 at once if the frame's site is MODULE_THREW. */
    MODULE_REQUEST_BITS = 8,
    MODULE_MOST_CELLS = 1 << 21,
};

/* All that a module calls in the runtime, beside the routines in its cells. When one of these leaves an
 * exception pending, the first pass has run and the frame's site is MODULE_THREW. */
typedef struct module_runtime {
    vm_activation_kind activation_kind;
    /* `target` is a vm_method, or a body's own cells with the lowest bit set. The result replaces the
     * arguments. */
    void (*call)(module_frame *caller, module_word target, vm_slot *slots, size_t count);
    /* `request` has a site above its MODULE_REQUEST_BITS. */
    module_word (*assist)(module_frame *frame, uint32_t request, module_word first, module_word second);
    /* gc_barrier and gc_move, which need no frame. */
    void (*barrier)(gc_thread *thread, void *slot, const void *value);
    void (*move)(void *destination, const void *source, size_t size);
    /* Each copies an answer from the class's dispatch cache, if that has it. They need no frame either. */
    void (*cache_call)(module_inline_cache *cache, const vm_class *class, const vm_method *declared);
    void (*cache_cast)(module_inline_cache *cache, const vm_class *class, const vm_class *interface);
} module_runtime;

/* A filter, which finds the variables that it shares with its method after that method's frame. */
typedef uint32_t module_filter(module_frame *caller, module_word exception, module_frame *outer);

/* One C file of bodies. Functions are found by a switch, which unlike a table needs no relocations. */
typedef struct module_unit {
    module_word *cells;
    module_code *(*function)(uint32_t index);
} module_unit;

typedef struct module_contents {
    const module_runtime **runtime; /* Filled in when the module is added. */
    const void *tables;             /* See format.h. */
    const module_unit *const *units;
    module_code *(*thunk)(uint32_t signature);   /* Gives an interp_native_thunk. */
    module_code *(*way_out)(uint32_t signature); /* Gives what hands a call to module_runtime.call. */
} module_contents;

#define MODULE_MAGIC 0x31646f4d74667247U /* "GrftMod1" */
#define MODULE_EXPORT "graft_shared_module"

/* What a module exports. The first three fields never move. It has a C file to itself, the stamp: any edit to
 * the runtime may change the identity, and that alone must not recompile any code. */
struct graft_module_image {
    uint64_t magic;
    uint64_t identity_low; /* Of the module_runtime_identity of the Graft that wrote it. */
    uint32_t architecture; /* A base_architecture. */
    uint32_t system;       /* A base_system. */
    uint64_t identity_high;
    const char *name;
    const module_contents *contents;
};

BASE_INLINE void module_activation_enter(module_activation *activation, const module_runtime *runtime,
                                         vm_thread *thread)
{
    activation->link = (vm_activation){thread->activation, &runtime->activation_kind};
    activation->base.thread = thread;
    activation->base.site = 0;
    thread->activation = &activation->link;
}

/* Comes before anything outside the module that may throw, run managed code or walk the stack. */
BASE_INLINE void module_frame_expose(module_frame *frame)
{
    ((module_activation *)frame->thread->activation)->innermost = frame;
}

BASE_INLINE uintptr_t module_catch_target(const module_frame *frame, uint32_t clause)
{
    return (uintptr_t)frame | (uintptr_t)clause << VM_CATCH_CLAUSE_SHIFT;
}

#endif
