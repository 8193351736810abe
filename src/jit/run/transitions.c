/* Calls between compiled code and a method's entry. Thunks make them, but for the first out to each method.
 */
#include "jit/run/runtime.h"
#include "vm/exceptions/exception.h"

#include <string.h>

enum {
    FEW_SLOTS = 16,
    ROUND_TRIP_SIZE = 512, /* About what the C stack takes for a call out and a call in again. */
    ROUND_TRIPS_SHARE = 8, /* They may have one part in so many of it, */
    FEW_ROUND_TRIPS = 32,  /* or this number however small it is. */
};

interp_code *jit_bridge(jit_body *body, base_error *error)
{
    return interp_bridge_to(body->method, body->enter, body, body->bridge_slots, error);
}

void jit_route(vm_method *method, const jit_body *body)
{
    /* Callers that know the method count on there being code. */
    if (body || BASE_LOAD_RELAXED(&method->machine_code))
        BASE_STORE_RELEASE(&method->machine_code, body ? body->code : jit_host.leave);
}

const void *jit_enter_stand_in(vm_thread *thread, void *argument, vm_slot *slots)
{
    jit_body *body = argument;
    const void *entry = body->find_stand_in ? body->find_stand_in(body->method) : NULL;
    if (entry) return entry;
    thread->avoids_machine_code = false;
    body->enter(thread, body, slots);
    thread->avoids_machine_code = true;
    return NULL;
}

BASE_INLINE bool execute(vm_thread *thread, vm_method *method, vm_slot *slots, size_t count)
{
    size_t stack_size = (uintptr_t)thread->native_stack_top - (uintptr_t)thread->native_stack_limit;
    thread->avoids_machine_code =
        ++thread->machine_code_exits > FEW_ROUND_TRIPS &&
        thread->machine_code_exits > stack_size / ROUND_TRIPS_SHARE / ROUND_TRIP_SIZE;
    bool has_returned = interp_execute(thread, method, slots, count, slots);
    thread->machine_code_exits--;
    thread->avoids_machine_code = false; /* Or the caller would not be running. */
    return has_returned;
}

static uint64_t outcome(vm_thread *thread)
{
    if (BASE_LIKELY(!thread->exception)) return 0;
    vm_exception_search(thread);
    return 1;
}

uint64_t jit_call_entry(vm_thread *thread, vm_method *method, vm_slot *slots, size_t count)
{
    execute(thread, method, slots, count);
    return outcome(thread);
}

/* ---- The first call ---- */

/* The result's for 0, and then each parameter's. */
static jit_passing passing_at(const vm_signature *signature, uint32_t index)
{
    if (index == 1 && signature->has_this) return jit_passing_of(IR_I8, NULL);
    const vm_class *class =
        index ? signature->parameters[index - 1 - signature->has_this] : signature->result;
    return jit_passing_of(ir_type_of(class), class);
}

static uint32_t passing_count(const vm_signature *signature)
{
    return 1U + signature->has_this + signature->count;
}

/* With its types loaded. NULL if it throws. */
static const vm_signature *signature_of(vm_method *method)
{
    base_error error;
    const vm_signature *signature = vm_method_signature(method, &error);
    bool is_loaded = signature && vm_class_load(signature->result, &error);
    for (uint32_t i = 0; is_loaded && i < signature->count; i++)
        is_loaded = vm_class_load(signature->parameters[i], &error);
    return is_loaded || vm_throw_error(&error) ? signature : NULL;
}

static size_t slot_count(const vm_signature *signature)
{
    size_t count = 0;
    for (uint32_t i = 1; i < passing_count(signature); i++)
        count += passing_at(signature, i).slots;
    return BASE_MAX(count, (size_t)passing_at(signature, 0).slots);
}

/* Once there has been no room for one, calls go on coming this way. */
static void give_thunk(vm_method *method, const vm_signature *signature)
{
    static bool has_failed;
    if (BASE_LOAD_RELAXED(&has_failed)) return;
    jit_passing passings[1 + JIT_MOST_LEAVING_SLOTS];
    const void *present = BASE_LOAD_RELAXED(&method->machine_code);
    if ((present && present != jit_host.leave) || passing_count(signature) > BASE_COUNT(passings)) return;
    for (uint32_t i = 0; i < passing_count(signature); i++)
        passings[i] = passing_at(signature, i);
    int saved_errno = base_thread_get_errno();
    const void *thunk = jit_thunk_for(JIT_LEAVES, passings, passing_count(signature), NULL);
    if (thunk)
        BASE_COMPARE_EXCHANGE(&method->machine_code, &present, thunk);
    else
        BASE_STORE_RELAXED(&has_failed, true);
    base_thread_set_errno(saved_errno);
}

static uint64_t *saved(jit_registers *registers, jit_register in)
{
    return in < JIT_FIRST_VECTOR ? &registers->words[in] : &registers->vectors[in - JIT_FIRST_VECTOR].low;
}

static uint64_t next_piece(jit_registers *registers, jit_carriers *carriers, jit_type type)
{
    jit_carrier from = jit_next_carrier(carriers, type);
    if (from.in != JIT_NO_REGISTER) return *saved(registers, from.in);
    return ((const uint64_t *)registers->words[carriers->target->overflow])[from.slot];
}

static void call_with(vm_thread *thread, vm_method *method, const vm_signature *signature,
                      jit_registers *registers, vm_slot *slots)
{
    jit_carriers carriers = {.target = &jit_host.target};
    jit_passing result = passing_at(signature, 0);
    void *result_address =
        result.kind == JIT_PASSES_ADDRESS ? (void *)next_piece(registers, &carriers, JIT_I8) : NULL;
    vm_slot *next = slots;
    for (uint32_t i = 1; i < passing_count(signature); i++) {
        jit_passing passing = passing_at(signature, i);
        for (uint32_t j = 0; j < jit_piece_count(passing); j++)
            next[j].u8 = next_piece(registers, &carriers, jit_piece_type(passing));
        if (passing.kind == JIT_PASSES_ADDRESS) memcpy(next, next->pointer, passing.slots * sizeof *next);
        next += passing.slots;
    }
    /* The stub saves only some of them. The collector would take what was there before for references. */
    memset(registers->words, 0, sizeof registers->words);
    if (!execute(thread, method, slots, (size_t)(next - slots))) return;
    if (result_address) memcpy(result_address, slots, result.slots * sizeof *slots);
    for (uint32_t i = 0; !result_address && i < result.slots; i++)
        *saved(registers, jit_result_register(carriers.target, jit_piece_type(result), i)) =
            result.kind == JIT_PASSES_HALF_WORD ? slots[i].u4 : slots[i].u8;
}

uint64_t jit_leave(jit_registers *registers)
{
    vm_thread *thread = jit_expose(registers);
    vm_method *method = (vm_method *)registers->words[jit_host.target.method];
    const vm_signature *signature = signature_of(method);
    size_t count = signature ? slot_count(signature) : 0;
    if (signature && count <= JIT_MOST_LEAVING_SLOTS) give_thunk(method, signature);
    vm_slot few[FEW_SLOTS] = {0},
            *slots = count <= FEW_SLOTS ? few : jit_allocate_stack(thread, count * sizeof *slots);
    if (signature && slots) call_with(thread, method, signature, registers, slots);
    if (slots && slots != few) thread->dynamic_top = (uint8_t *)slots;
    return outcome(thread);
}
