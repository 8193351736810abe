/* Stores of references, each with its write barrier. An ORDER step before one makes it release. */
#ifndef GRAFT_INTERPRETER_RUN_RUN_REFERENCE_H
#define GRAFT_INTERPRETER_RUN_RUN_REFERENCE_H

#include "base/os/quiet_call.h"
#include "interpreter/run/run_memory.h"

/* With this the steps that follow may be fused. The callee must not throw or reach a safe point. */
#ifdef GRAFT_PORTABLE_DISPATCH
#define INTERP_QUIET_CALL(function, a, b, c) function(a, b, c)
#else
#define INTERP_QUIET_CALL BASE_QUIET_CALL
#endif

BASE_INLINE void barrier_by_slot(interp_machine *m, void *slot, const void *value)
{
    if (BASE_UNLIKELY(gc_slot_needs_barrier(&m->thread->gc, slot)))
        INTERP_QUIET_CALL(gc_barrier, &m->thread->gc, slot, value);
}

BASE_INLINE void barrier_by_holder(interp_machine *m, const void *holder, void *slot, const void *value)
{
    if (BASE_UNLIKELY(gc_holder_needs_barrier(&m->thread->gc, holder))) barrier_by_slot(m, slot, value);
}

/* The address is an object's start, plus the offset. */
OPERATION(STORE_IN_OBJECT)
{
    uint8_t *holder = read_pointer(m, FIRST);
    FAIL_IF(obj_is_near_null(holder), interp_null_reference);
    int32_t offset = (int32_t)take_word(m);
    void *value = read_pointer(m, SECOND);
    *(volatile memory_8 *)(holder + offset) = (uintptr_t)value;
    barrier_by_holder(m, holder, holder + offset, value);
    return NULL;
}

OPERATION(STORE_REFERENCE)
{
    READ_ADDRESS(address, FIRST);
    void *value = read_pointer(m, SECOND);
    *(volatile memory_8 *)address = (uintptr_t)value;
    barrier_by_slot(m, address, value);
    return NULL;
}

OPERATION(SET_ELEMENT_REFERENCE)
{
    READ_ELEMENT();
    void *value = read_pointer(m, THIRD), **element = (void **)array->data + index;
    *(void *volatile *)element = value;
    barrier_by_holder(m, array, (void *)element, value);
    return NULL;
}

/* A struct that holds references. Operand: the size, in whole words. */
OPERATION(COPY_REFERENCES)
{
    READ_ADDRESS(to, FIRST);
    READ_ADDRESS(from, SECOND);
    size_t size = take_word(m);
    if (BASE_UNLIKELY(gc_range_needs_barrier(&m->thread->gc, to, size))) {
        INTERP_QUIET_CALL(gc_move, to, from, size);
        return NULL;
    }
    size_t done = 0;
    do
        *(volatile memory_8 *)(to + done) = *(const volatile memory_8 *)(from + done);
    while ((done += 8) < size);
    return NULL;
}

OPERATION(EXCHANGE_REFERENCE)
{
    void **slot = read_pointer(m, FIRST), *value = read_pointer(m, SECOND);
    FAIL_IF(obj_is_near_null((void *)slot), interp_null_reference);
    void *old = BASE_INTERLOCKED(BASE_EXCHANGE(slot, value));
    barrier_by_slot(m, (void *)slot, value);
    return yield_I8(m, form, (uintptr_t)old);
}

OPERATION(COMPARE_EXCHANGE_REFERENCE)
{
    void **slot = read_pointer(m, FIRST), *value = read_pointer(m, SECOND);
    void *expected = read_pointer(m, THIRD);
    FAIL_IF(obj_is_near_null((void *)slot), interp_null_reference);
    void *old = __sync_val_compare_and_swap(slot, expected, value);
    if (old == expected) barrier_by_slot(m, (void *)slot, value);
    return yield_I8(m, form, (uintptr_t)old);
}

#endif
