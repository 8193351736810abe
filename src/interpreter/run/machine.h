/* What handlers are made of.
 *
 * The machine's state is the arguments of a handler, which ends by tail-calling the next, so the state stays
 * in registers and each handler has an indirect jump of its own to be predicted. With
 * GRAFT_PORTABLE_DISPATCH a handler returns to a loop instead, which needs nothing of the C compiler.
 *
 * An operation is an inline function over the machine. It reads its operands in order, and returns NULL to go
 * on, or else the handler to leave for. Its form is a constant, so each use of it compiles to a few
 * instructions. The rules:
 *
 * 1. Read every source before writing the result, since they may share a slot.
 * 2. Before calling anything that may throw, collect or run managed code, call leave(); afterwards, resume().
 * 3. Rare work goes in a slow handler (handlers_slow.c), to spare the fast path a prologue. That ends the
 *    instruction, so the operation must be marked ENDS.
 * 4. Let no local's address escape: the C compiler would give up the tail call. */
#ifndef GRAFT_INTERPRETER_RUN_MACHINE_H
#define GRAFT_INTERPRETER_RUN_MACHINE_H

#include "base/simd/floats.h"
#include "interpreter/run/activation.h"
#include "interpreter/steps.h"
#include "vm/exceptions/exception.h"

#include <string.h>

typedef struct interp_machine interp_machine;

#ifdef GRAFT_PORTABLE_DISPATCH
#define HANDLER_PARAMETERS interp_machine *state
#else
#define HANDLER_PARAMETERS                                                                              \
    const interp_word *ip, uint8_t *frame, uint64_t word, vm_thread *thread, float single, double real, \
        base_simd simd
#endif

typedef BASE_FAST_CALL void interp_handler(HANDLER_PARAMETERS);

struct interp_machine {
    const interp_word *ip; /* The next operand. */
    uint8_t *frame;
    /* The accumulators hold the latest result of their type. The upper half of an I4 is undefined. On entry
     * to a method, `word` is that method. */
    uint64_t word;
    vm_thread *thread;
    float single;
    double real;
    base_simd simd;
    const interp_word *step; /* The first operand of the step that is running. */
    interp_handler *next;    /* Only for the portable loop, which ends at NULL. */
    /* An operand that was loaded with the one before it, and where it lies: see take_word. */
    const interp_word *ahead_at;
    interp_word ahead;
};

#if defined(GRAFT_PORTABLE_DISPATCH)
#define LOAD_MACHINE()         \
    interp_machine *m = state; \
    m->step = m->ip
#define GO_TO(handler) return (void)(m->next = (handler))
#else
#ifdef __clang__
#define MUST_TAIL __attribute__((musttail))
#else
#define MUST_TAIL /* GCC makes the jump when it optimizes, and a test checks that it did. */
#endif
#define LOAD_MACHINE() \
    interp_machine machine = {ip, frame, word, thread, single, real, simd, ip, NULL, ip - 1, 0}, *m = &machine
#define GO_TO(handler)                                                                             \
    do {                                                                                           \
        interp_handler *target = (handler);                                                        \
        MUST_TAIL return target(m->ip, m->frame, m->word, m->thread, m->single, m->real, m->simd); \
    } while (0)
#endif

#define OPERATION(name) BASE_INLINE interp_handler *run_##name(interp_machine *m, BASE_UNUSED unsigned form)

/* Where the first, second and third source of a form are. */
#define FIRST INTERP_PLACE(form, 0)
#define SECOND INTERP_PLACE(form, 1)
#define THIRD INTERP_PLACE(form, 2)

/* The slow handlers. Each says in handlers_slow.c where it expects `ip`, and what in `word`. */
#pragma GCC visibility push(hidden)
interp_handler interp_null_reference, interp_out_of_range, interp_overflow, interp_divide_by_zero;
interp_handler interp_raise, interp_exit, interp_prepare, interp_grow_for_call, interp_grow_for_frame;
interp_handler interp_slow_new, interp_slow_new_vector, interp_slow_cast, interp_slow_is_instance;
interp_handler interp_bad_cast, interp_bad_unbox, interp_type_mismatch, interp_slow_store_reference;
interp_handler interp_slow_initialize, interp_slow_thread_static, interp_slow_dispatch, interp_expired;
interp_handler interp_call_thunk, interp_call_callee, interp_enter, interp_fall_back, interp_leave_loop;
interp_handler interp_poll_at_branch, interp_poll_at_tail_call;
#pragma GCC visibility pop

extern interp_handler *const interp_step_handlers[INTERP_STEP_COUNT];

/* ---- Operands ---- */

/* A step is mostly loads, of which a processor does only two or three in a cycle. So operands are loaded two
 * at a time, and code must have a word to spare at its end. The C compiler decides the test. */
BASE_INLINE uint32_t take_word(interp_machine *m)
{
#ifdef GRAFT_PORTABLE_DISPATCH
    return *m->ip++;
#else
    const interp_word *at = m->ip++;
    if (at == m->ahead_at) return m->ahead;
    uint64_t pair = base_read64(at);
    m->ahead_at = m->ip;
    m->ahead = (uint32_t)(pair >> 32);
    return (uint32_t)pair;
#endif
}

BASE_INLINE uint64_t take_wide(interp_machine *m)
{
    m->ip += 2;
    return base_read64(m->ip - 2);
}

BASE_INLINE void *take_pointer(interp_machine *m)
{
    return (void *)take_wide(m);
}

BASE_INLINE vm_slot *take_slot(interp_machine *m)
{
    return (vm_slot *)(m->frame + take_word(m));
}

/* A 32-bit value may be a field of a struct, and so in either half of a slot. */
BASE_INLINE void *take_half(interp_machine *m)
{
    return m->frame + take_word(m);
}

BASE_INLINE uint32_t read_I4(interp_machine *m, interp_place place)
{
    if (place == INTERP_PLACE_A) return (uint32_t)m->word;
    return place == INTERP_PLACE_K ? take_word(m) : *(uint32_t *)take_half(m);
}

BASE_INLINE uint64_t read_I8(interp_machine *m, interp_place place)
{
    if (place == INTERP_PLACE_A) return m->word;
    return place == INTERP_PLACE_K ? take_wide(m) : take_slot(m)->u8;
}

BASE_INLINE float read_R4(interp_machine *m, interp_place place)
{
    if (place == INTERP_PLACE_A) return m->single;
    return place == INTERP_PLACE_K ? (vm_slot){.u4 = take_word(m)}.r4 : *(float *)take_half(m);
}

BASE_INLINE double read_R8(interp_machine *m, interp_place place)
{
    if (place == INTERP_PLACE_A) return m->real;
    return place == INTERP_PLACE_K ? (vm_slot){.u8 = take_wide(m)}.r8 : take_slot(m)->r8;
}

BASE_INLINE void *read_pointer(interp_machine *m, interp_place place)
{
    return (void *)read_I8(m, place);
}

BASE_INLINE interp_handler *yield_I8(interp_machine *m, unsigned form, uint64_t value)
{
    m->word = value;
    if (form & INTERP_FORM_STORES) take_slot(m)->u8 = value;
    return NULL;
}

/* Fills the slot, since a wider load from a recent narrower store would stall. The upper half is zero. */
BASE_INLINE interp_handler *yield_I4(interp_machine *m, unsigned form, uint32_t value)
{
    return yield_I8(m, form, value);
}

BASE_INLINE interp_handler *yield_R4(interp_machine *m, unsigned form, float value)
{
    m->single = value;
    if (form & INTERP_FORM_STORES) *(float *)take_half(m) = value;
    return NULL;
}

BASE_INLINE interp_handler *yield_R8(interp_machine *m, unsigned form, double value)
{
    m->real = value;
    if (form & INTERP_FORM_STORES) take_slot(m)->r8 = value;
    return NULL;
}

/* For an operation that DELIVERS: its last operand always says where the result goes. */
BASE_INLINE interp_handler *deliver(interp_machine *m, const void *value)
{
    return yield_I8(m, INTERP_FORM_STORES, (uintptr_t)value);
}

/* The C types that operations compute in, and their signed forms. */
typedef uint32_t type_I4;
typedef uint64_t type_I8;
typedef float type_R4;
typedef double type_R8;
typedef int32_t signed_I4;
typedef int64_t signed_I8;

/* ---- Control ---- */

/* Starts the instruction at ip. */
BASE_INLINE interp_handler *fetch(interp_machine *m)
{
    m->ip += INTERP_HANDLER_WORDS;
    __asm__("" : "+r"(m->ip)); /* Otherwise GCC keeps the old ip too, and spends moves on it. */
    interp_handler *handler = (interp_handler *)base_read64(m->ip - INTERP_HANDLER_WORDS);
    if (!handler) __builtin_unreachable();
    return handler;
}

BASE_INLINE interp_handler *jump(interp_machine *m, const interp_word *target)
{
    m->ip = target;
    return fetch(m);
}

/* Whether a poll has been requested, or the frame lies beyond the stack's limit. It is one instruction and a
 * jump, which an atomic load is not; no handler has a loop that the load could be taken out of. */
BASE_INLINE bool is_past_limit(const interp_machine *m, const uint8_t *frame)
{
#ifdef __SANITIZE_THREAD__
    return frame > BASE_LOAD_RELAXED(&m->thread->poll_limit);
#else
    return BASE_UNLIKELY(frame > m->thread->poll_limit);
#endif
}

/* The operand is the address of the target's operands: an offset would lengthen the chain that each round of
 * a loop waits for. */
BASE_INLINE interp_handler *jump_to_target(interp_machine *m)
{
    const interp_word *target = take_pointer(m);
    return jump(m, target - INTERP_HANDLER_WORDS);
}

BASE_INLINE interp_handler *poll_and_jump(interp_machine *m)
{
    return is_past_limit(m, m->frame) ? interp_poll_at_branch : jump_to_target(m);
}

/* Ends a test. The way that it is expected to go runs straight through the machine code, where it takes up no
 * place in the processor's table of branches. */
BASE_INLINE interp_handler *branch(interp_machine *m, unsigned form, bool holds)
{
    if (form & INTERP_FORM_TAKEN) {
        if (BASE_LIKELY(holds)) return poll_and_jump(m);
    } else if (BASE_UNLIKELY(holds)) {
        return jump_to_target(m);
    }
    m->ip += 2;
    return NULL;
}

/* For a slow handler that throws at the current step. */
BASE_INLINE interp_handler *fail(interp_machine *m, interp_handler *thrower)
{
    m->ip = m->step;
    m->word = 0; /* Frees its register on the path that does not fail. */
    return thrower;
}

#define FAIL_IF(condition, thrower) \
    if (BASE_UNLIKELY(condition)) return fail(m, thrower)

/* Publishes the frame state for the collector, stack walks and calls back into the interpreter. */
BASE_INLINE void leave(interp_machine *m)
{
    interp_activation *activation = (interp_activation *)m->thread->activation;
    activation->frame = m->frame;
    activation->operand = m->step;
    BASE_STORE_RELEASE(&m->thread->stack_top, m->frame + interp_code_of(m->frame)->frame_size);
}

/* Says whether an exception is pending. The accumulators are lost, so the C compiler need not save them. */
BASE_INLINE bool resume(interp_machine *m)
{
    BASE_STORE_RELAXED(&m->thread->stack_top, NULL);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    m->word = 0;
    m->single = 0;
    m->real = 0;
    m->simd = (base_simd){0};
    return m->thread->exception != NULL;
}

BASE_INLINE interp_handler *push_frame(interp_machine *m, const interp_word *entry, uint8_t *frame)
{
    interp_header *header = interp_header_of(frame);
    header->entry = entry;
    header->return_to = m->ip;
    header->caller = m->frame;
    m->frame = frame;
    return jump(m, entry);
}

/* Calls a method whose arguments are at `frame`. The instruction's operands have all been read. */
BASE_INLINE interp_handler *enter(interp_machine *m, vm_method *method, uint8_t *frame)
{
    const interp_word *entry = BASE_LOAD_ACQUIRE(&method->entry);
    m->word = (uintptr_t)method;
    return is_past_limit(m, frame) ? interp_grow_for_call : push_frame(m, entry, frame);
}

/* Every call ends with two operands: the callee's frame, and where its result goes. */
BASE_INLINE interp_handler *call(interp_machine *m, vm_method *method)
{
    uint8_t *frame = (uint8_t *)take_slot(m);
    m->ip++;
    return enter(m, method, frame);
}

/* Moves to the caller's frame, and gives the place for the result. */
BASE_INLINE vm_slot *pop_frame(interp_machine *m)
{
    const interp_header *header = interp_header_of(m->frame);
    m->ip = header->return_to;
    m->frame = header->caller;
    return (vm_slot *)(m->frame + m->ip[-1]);
}

#endif
