/* What the generated C is written in. Part of the module ABI: see module/abi.h.
 *
 * Integers are unsigned, so that they wrap. The code means what its IL means under any options of GCC or
 * Clang that it compiles with. The macros use a body's `caller`, `cells`, `frame`, `polled` and `request`. */
#ifndef GRAFT_AOT_PRELUDE_H
#define GRAFT_AOT_PRELUDE_H

#include "aot/prelude_options.h"

/* The options apply to all of these. */
#include "aot/prelude_memory.h"
#include "base/arithmetic.h"
#include "base/simd/lanes.h"
#include "module/abi.h"

#define INTERNAL BASE_HIDDEN
/* A sanitizer may move variables off the stack, to where the collector would not find them. */
#define ON_STACK __attribute__((no_sanitize("address")))
#define LIKELY BASE_LIKELY
#define UNLIKELY BASE_UNLIKELY
/* UNLIKELY means one time in ten, which leaves little weight to what follows a few such tests. A test that
 * leads to a cold call needs neither, and each costs the compiler time. */
#if __GNUC__ >= 9 || __clang_major__ >= 11
#define RARELY(condition) __builtin_expect_with_probability(condition, 0, 0.999)
#else
#define RARELY UNLIKELY
#endif

#define DEFINE_CONTENTS(prefix)                                                                \
    extern INTERNAL const char graft_tables_##prefix[];                                        \
    extern INTERNAL const module_unit *const graft_units_##prefix[];                           \
    INTERNAL const module_contents graft_contents_##prefix = {&runtime, graft_tables_##prefix, \
                                                              graft_units_##prefix, thunk, way_out};

#ifdef GRAFT_SHARED_MODULE
#define EXPORT(symbol) BASE_EXPORTED const struct graft_module_image graft_shared_module
#else
#define EXPORT(symbol) const struct graft_module_image symbol
#endif

/* The tool reads this once it is preprocessed, to see what its compiler builds for. */
_Static_assert(true, "compiled for:" BASE_HOST_RUNTIME_IDENTIFIER);

/* The code has one target's layouts, and the IL of its class library. */
#define REQUIRE_TARGET(system, architecture, name)                                           \
    _Static_assert(BASE_HOST_SYSTEM == (system) && BASE_HOST_ARCHITECTURE == (architecture), \
                   "this C is for " name                                                     \
                   ": write it again with graft aot -r " BASE_HOST_RUNTIME_IDENTIFIER);

#define DEFINE_IMAGE(name, prefix, low, high)                                                      \
    extern INTERNAL const module_contents graft_contents_##prefix;                                 \
    EXPORT(graft_native_##name) = {MODULE_MAGIC, low,   BASE_HOST_ARCHITECTURE,  BASE_HOST_SYSTEM, \
                                   high,         #name, &graft_contents_##prefix};

/* ---- Numbers ---- */

#define REINTERPRETATION(name, from, to)                  \
    BASE_INLINE to name(from value)                       \
    {                                                     \
        to result;                                        \
        __builtin_memcpy(&result, &value, sizeof result); \
        return result;                                    \
    }

REINTERPRETATION(bits_of_r4, float, uint32_t)
REINTERPRETATION(bits_of_r8, double, uint64_t)
REINTERPRETATION(r4_of_bits, uint32_t, float)
REINTERPRETATION(r8_of_bits, uint64_t, double)

#define BIT_OPERATIONS(bits, suffix)                                               \
    BASE_INLINE uint##bits##_t rotate_left##bits(uint##bits##_t a, uint32_t count) \
    {                                                                              \
        return a << (count & ((bits)-1)) | a >> (-count & ((bits)-1));             \
    }                                                                              \
    BASE_INLINE uint32_t leading_zeros##bits(uint##bits##_t a)                     \
    {                                                                              \
        return a ? (uint32_t)__builtin_clz##suffix(a) : (bits);                    \
    }                                                                              \
    BASE_INLINE uint32_t trailing_zeros##bits(uint##bits##_t a)                    \
    {                                                                              \
        return a ? (uint32_t)__builtin_ctz##suffix(a) : (bits);                    \
    }

BIT_OPERATIONS(32, )
BIT_OPERATIONS(64, ll)

#define ROUNDED BASE_ROUNDED
/* `way` is round, floor, ceiling or truncate. */
#define TO_WHOLE(way, type, value) \
    ((base_simd_##type)base_simd_##way##_##type((base_simd)(base_simd_##type){value}))[0]

/* Whether the exact result is no `type`. */
#define OVERFLOWS(operation, type, a, b) __builtin_##operation##_overflow(a, b, &(type){0})

/* ---- Entering a body ---- */

#define STATE BASE_LOAD_ACQUIRE(&cells[MODULE_CELL_STATE])
#define IS_STALE (BASE_LOAD_RELAXED(&cells[MODULE_CELL_STATE]) != MODULE_READY)
#define CELLS_OF(method) (((vm_method *)(method))->native_cells)
#define THIS_BODY ((module_word)cells | 1)

/* Volatile keeps GCC from gathering the three into a vector register, which is slower. */
#define LINK() \
    (frame->caller = caller, *(vm_thread *volatile *)&frame->thread = caller->thread, frame->cells = cells)
#define IS_TOO_DEEP(thread, address, size) \
    ((uintptr_t)(address) < (uintptr_t)(thread)->native_stack_limit + (size))
/* Each call reads the limit afresh, since a body starts with a load that acquires. */
#define IS_PAST_LIMIT() ((uintptr_t)frame < (uintptr_t)frame->thread->native_poll_limit)
#define IS_POLL_REQUESTED() BASE_IS_SET(polled, poll_requests)

/* ---- Leaving it ---- */

static BASE_NOINLINE BASE_COLD BASE_UNUSED module_word assist(module_frame *frame, uint32_t request,
                                                              module_word first, module_word second)
{
    return ((const module_runtime *)frame->thread->activation->kind)->assist(frame, request, first, second);
}

/* For a request that is sometimes sure to be made. All that follows a cold call is compiled for size. */
static BASE_NOINLINE BASE_UNUSED module_word assist_often(module_frame *frame, uint32_t request,
                                                          module_word first, module_word second)
{
    return ((const module_runtime *)frame->thread->activation->kind)->assist(frame, request, first, second);
}

/* For a body that has not linked its frame, and has no handler for the fault. So a leaf needs no stack. */
static BASE_NOINLINE BASE_COLD BASE_UNUSED ON_STACK void throw_unlinked(module_frame *caller,
                                                                        module_word *cells, uint32_t request)
{
    module_frame frame[1];
    LINK();
    assist(frame, request, 0, 0);
    caller->site = MODULE_THREW;
}

/* Every exception passes one of these two calls, which tell the compiler that THREW is false. */
static BASE_NOINLINE BASE_COLD BASE_UNUSED void pass_to_caller(module_frame *frame)
{
    frame->caller->site = MODULE_THREW;
}

static BASE_NOINLINE BASE_COLD BASE_UNUSED void pass_to_handler(void)
{
    __asm__ volatile("");
}

#define REQUEST(kind, site) ((uint32_t)(site) << MODULE_REQUEST_BITS | (kind))
#define ASK(kind, site, first, second)                                                                       \
    (MODULE_##kind == MODULE_NEW_VECTOR ? assist_often : assist)(frame, REQUEST(MODULE_##kind, site), first, \
                                                                 second)
/* In a chain: see chains.c. */
#define ASK_NEXT(kind, site, first, second) \
    assist(frame, REQUEST(MODULE_##kind | MODULE_UNLESS_THROWN, site), first, second)

#define ASK_IF(condition, kind, site, label) \
    if (condition) {                         \
        request = REQUEST(kind, site);       \
        goto label;                          \
    }
#define FAULT_IF(condition, fault, site, label) ASK_IF(condition, VM_FAULT_##fault, site, label)
#define THREW (frame->site < 0)
#define CATCHES(clause)                                                   \
    (frame->thread->catch_target == module_catch_target(frame, clause) && \
     (frame->thread->catch_target = 0, true))

BASE_INLINE module_code *code_of(module_word method, module_code *otherwise)
{
    module_code *code = BASE_LOAD_ACQUIRE(&((vm_method *)method)->native_code);
    return LIKELY(code) ? code : otherwise;
}

#define CODE(signature, method, leave) ((code_##signature *)code_of(method, (module_code *)(leave)))
#define CODE_IN(signature, cell) ((code_##signature *)BASE_LOAD_ACQUIRE(&cells[cell]))

/* ---- Fast paths. Each gives 0 where the runtime must be asked. ---- */

#define IS_FILLED(cell) BASE_LOAD_ACQUIRE(&cells[cell])

BASE_INLINE vm_class *class_of(module_word object)
{
    return (vm_class *)CLASS_OF(object);
}

BASE_INLINE module_word try_new(vm_thread *thread, module_word class)
{
    return (module_word)gc_try_allocate(&thread->gc, ((vm_class *)class)->gc.list, (void *)class);
}

BASE_INLINE module_word try_new_vector(vm_thread *thread, module_word class, module_word length,
                                       size_t element_size)
{
    if (UNLIKELY(length >= GC_LARGEST_CELL)) return 0;
    size_t size = OBJ_VECTOR_DATA_OFFSET + length * element_size;
    void *array = gc_try_allocate_variable(&thread->gc, (void *)class, size);
    if (LIKELY(array)) LENGTH(array) = (uint32_t)length;
    return (module_word)array;
}

BASE_INLINE module_word try_thread_static(const vm_thread *thread, module_word field)
{
    uint32_t index = BASE_LOAD_RELAXED(&((vm_field *)field)->thread_static_index);
    return LIKELY(index < thread->static_count) ? (module_word)thread->statics[index] : 0;
}

BASE_INLINE module_word try_vtable(module_word object, uint32_t slot)
{
    return (module_word)BASE_LOAD_ACQUIRE(&class_of(object)->vtable[slot]);
}

static BASE_NOINLINE BASE_UNUSED ON_STACK const vm_dispatch_entry *
search_cache(const vm_class *class, const void *key, uint32_t hash)
{
    return vm_cache_find(BASE_LOAD_ACQUIRE(&class->dispatch_cache), key, hash);
}

BASE_INLINE const vm_dispatch_entry *find_in_cache(module_word object, const void *key, uint32_t hash)
{
    const vm_dispatch_cache *cache = BASE_LOAD_ACQUIRE(&class_of(object)->dispatch_cache);
    const vm_dispatch_entry *entry = vm_cache_probe(cache, key, hash);
    return LIKELY(entry) ? entry : search_cache(class_of(object), key, hash);
}

BASE_INLINE module_word try_dispatch(module_word object, module_word declared)
{
    const vm_dispatch_entry *entry = find_in_cache(object, (void *)declared, ((vm_method *)declared)->hash);
    return LIKELY(entry) ? (module_word)entry->value : 0;
}

/* How cold code tells a relay what to call, in one word: the cell of the method, its slot if it has one, the
 * call's site, and what to test first. */
#define CHECKING_NULL 1U
#define NEXT 2U /* In a chain: see chains.c. */
#define BY_CELL(cell) ((module_word)(cell) << 2)
#define BY_DISPATCH(cell) ((module_word)1 << 24 | BY_CELL(cell))
#define BY_VTABLE(cell, slot) (((module_word)(slot) + 2) << 24 | BY_CELL(cell))
#define AT_SITE(site) ((module_word)(site) << 41)

/* The method, or 0 if an exception is pending. */
static BASE_NOINLINE BASE_UNUSED ON_STACK module_word find_callee(module_frame *frame, module_word callee,
                                                                  module_word receiver)
{
    uint32_t cell = callee >> 2 & 0x3FFFFF, way = callee >> 24 & 0x1FFFF, site = (uint32_t)(callee >> 41);
    if (callee & NEXT && UNLIKELY(THREW)) return 0;
    frame->site = (int32_t)site;
    if (module_count_detour(frame->cells)) ASK(JUDGE, site, 0, 0);
    if (UNLIKELY(IS_PAST_LIMIT())) {
        ASK(POLL, site, 0, 0);
        if (THREW) return 0;
    }
    if (callee & CHECKING_NULL && UNLIKELY(receiver < OBJ_NULL_AREA))
        return assist(frame, REQUEST(VM_FAULT_NULL_REFERENCE, site), 0, 0);
    module_word found = way > 1 ? try_vtable(receiver, way - 2) : BASE_LOAD_ACQUIRE(&frame->cells[cell]);
    if (way == 1 && found) found = try_dispatch(receiver, found);
    if (LIKELY(found)) return found;
    found = assist(frame, REQUEST(way ? MODULE_DISPATCH : MODULE_RESOLVE, site), cell, receiver);
    return THREW ? 0 : found;
}

/* For a plain class at this depth, where the answer is final. */
BASE_INLINE bool derives_from(module_word object, module_word class, uint32_t depth)
{
    const vm_class *actual = class_of(object);
    return (module_word)actual == class ||
           (actual->depth > depth && (module_word)actual->ancestors[depth] == class);
}

/* As vm_class_derives_from. */
BASE_INLINE bool has_ancestor(const vm_class *class, const vm_class *ancestor)
{
    return class->depth >= ancestor->depth && class->ancestors[ancestor->depth] == ancestor;
}

/* Whether a cast is known to have this outcome. */
BASE_INLINE bool is_known_cast(module_word object, module_word class, bool succeeds)
{
    const vm_dispatch_entry *entry = find_in_cache(object, (void *)class, ((vm_class *)class)->hash);
    return entry && (entry->value != NULL) == succeeds;
}

BASE_INLINE bool is_known_instance(module_word object, module_word class)
{
    return CLASS_OF(object) == class || has_ancestor(class_of(object), (vm_class *)class) ||
           is_known_cast(object, class, true);
}

/* ---- Inline caches ---- */

#define INLINE_CACHE(cell) ((module_inline_cache *)&cells[cell])
#define ENTRY(cell, index, member) BASE_LOAD_ACQUIRE(&INLINE_CACHE(cell)->entries[index].member)

/* The cache's answer for the object. A closed one gives `probe`. Where that leaves 0, it is `search`. */
#define CACHED(cell, object, probe, search)                                              \
    __extension__({                                                                      \
        module_word first = ENTRY(cell, 0, class), known;                                \
        if (LIKELY(first == CLASS_OF(object))) {                                         \
            known = ENTRY(cell, 0, answer);                                              \
            if (!known) __builtin_unreachable();                                         \
        } else {                                                                         \
            known = first == MODULE_CACHE_CLOSED                ? (probe)                \
                    : ENTRY(cell, 1, class) == CLASS_OF(object) ? ENTRY(cell, 1, answer) \
                                                                : 0;                     \
            if (UNLIKELY(!known)) known = (search);                                      \
        }                                                                                \
        known;                                                                           \
    })

#define CACHED_CALL(cell, object, declared, thread)                                                \
    CACHED(cell, object, probe_cache(object, (void *)(declared), ((vm_method *)(declared))->hash), \
           search_call(object, declared, INLINE_CACHE(cell), thread))

#define CACHED_CAST(cell, object, interface, castable, thread)                                              \
    CACHED(cell, object,                                                                                    \
           probe_cache(object, (void *)(interface), ((vm_class *)(interface))->hash) ? MODULE_CAST_SUCCEEDS \
                                                                                     : MODULE_CAST_UNKNOWN, \
           search_cast(object, interface, castable, INLINE_CACHE(cell), thread))

BASE_INLINE module_word probe_cache(module_word object, const void *key, uint32_t hash)
{
    const vm_dispatch_entry *entry =
        vm_cache_probe(BASE_LOAD_ACQUIRE(&class_of(object)->dispatch_cache), key, hash);
    return LIKELY(entry) ? (module_word)entry->value : 0;
}

BASE_INLINE bool is_open(const module_inline_cache *cache)
{
    return cache && BASE_LOAD_RELAXED(&cache->entries[0].class) != MODULE_CACHE_CLOSED;
}

static BASE_NOINLINE BASE_UNUSED ON_STACK module_word search_call(module_word object, module_word declared,
                                                                  module_inline_cache *cache,
                                                                  const vm_thread *thread)
{
    module_word target = try_dispatch(object, declared);
    if (target && UNLIKELY(is_open(cache)))
        ((const module_runtime *)thread->activation->kind)
            ->cache_call(cache, class_of(object), (vm_method *)declared);
    return target;
}

/* Gives a module_cast_answer. An object whose class is `castable` may have an interface that its class lacks.
 * Without `castable`, it does not look for a failure. `cache` may be NULL. */
static BASE_NOINLINE BASE_UNUSED ON_STACK module_word search_cast(module_word object, module_word interface,
                                                                  module_word castable,
                                                                  module_inline_cache *cache,
                                                                  const vm_thread *thread)
{
    const vm_dispatch_entry *entry = find_in_cache(object, (void *)interface, ((vm_class *)interface)->hash);
    if (!entry) return MODULE_CAST_UNKNOWN;
    bool succeeds = entry->value;
    if (!succeeds && !(castable && is_known_cast(object, castable, false))) return MODULE_CAST_UNKNOWN;
    if (UNLIKELY(is_open(cache)))
        ((const module_runtime *)thread->activation->kind)
            ->cache_cast(cache, class_of(object), (vm_class *)interface);
    return succeeds ? MODULE_CAST_SUCCEEDS : MODULE_CAST_FAILS;
}

/* ---- Array stores ---- */

BASE_INLINE module_word element_class(module_word array)
{
    return (module_word)class_of(array)->element;
}

BASE_INLINE bool is_known_element(module_word array, module_word object)
{
    return !object || CLASS_OF(object) == element_class(array) ||
           has_ancestor(class_of(object), (vm_class *)element_class(array)) ||
           search_cast(object, element_class(array), 0, 0, 0) == MODULE_CAST_SUCCEEDS;
}

#endif
