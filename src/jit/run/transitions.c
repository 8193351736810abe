/* Calls between the interpreter's slots and compiled code's registers. */
#include "jit/run/runtime.h"
#include "vm/exceptions/exception.h"

#include <string.h>

enum {
    FEW_SLOTS = 16
};

/* Goes through the carriers of a call's arguments, in the order of lower/call.c. */
typedef struct cursor {
    jit_registers *registers;
    uint64_t *overflow;
    unsigned words, floats;
} cursor;

BASE_INLINE uint64_t *next_word(cursor *self)
{
    const jit_target *target = &jit_host.target;
    return self->words < target->argument_count ? &self->registers->words[target->arguments[self->words++]]
                                                : self->overflow++;
}

BASE_INLINE uint64_t *next_float(cursor *self)
{
    return self->floats < JIT_FLOAT_ARGUMENTS ? &self->registers->vectors[self->floats++].low
                                              : self->overflow++;
}

BASE_INLINE uint64_t *result_word(jit_registers *registers, jit_passing result, uint32_t index)
{
    return result.kind == JIT_PASSES_FLOAT ? &registers->vectors[0].low
                                           : &registers->words[jit_host.target.results[index]];
}

bool jit_run(vm_thread *thread, jit_activation *activation, jit_registers *registers, const void *code)
{
    *activation = (jit_activation){.link = {thread->activation, &jit_activation_kind}};
    registers->words[jit_host.target.thread] = (uintptr_t)thread;
    thread->activation = &activation->link;
    bool has_thrown = jit_host.enter(registers, code);
    thread->activation = activation->link.parent;
    return !has_thrown;
}

/* ---- From the interpreter ---- */

/* What does not fit in registers goes after the arguments, where the bridge has room for it. */
static const void *call_from_bridge(vm_thread *thread, void *argument, vm_slot *slots)
{
    const jit_body *body = argument;
    jit_registers storage, *registers = &storage;
    cursor at = {registers, &slots[body->argument_slots].u8, 0, 0};
    registers->words[jit_host.target.overflow] = (uintptr_t)at.overflow;
    if (body->result.kind == JIT_PASSES_ADDRESS) *next_word(&at) = (uintptr_t)slots;
    if (body->starts_in_loop) *next_word(&at) = (uintptr_t)slots;
    const vm_slot *next = slots;
    for (uint32_t i = 0; i < body->parameter_count; next += body->parameters[i++].slots) {
        jit_passing passing = body->parameters[i];
        if (passing.kind == JIT_PASSES_FLOAT)
            *next_float(&at) = next->u8;
        else if (passing.kind == JIT_PASSES_ADDRESS)
            *next_word(&at) = (uintptr_t)next;
        else
            for (uint32_t j = 0; j < passing.slots; j++)
                *next_word(&at) = next[j].u8;
    }
    jit_activation activation;
    if (!jit_run(thread, &activation, registers, body->code)) return NULL;
    if (activation.successor) return BASE_LOAD_ACQUIRE(&activation.successor->entry);
    for (uint32_t i = 0; body->result.kind != JIT_PASSES_ADDRESS && i < body->result.slots; i++)
        slots[i].u8 = *result_word(registers, body->result, i);
    return NULL;
}

interp_code *jit_bridge(jit_body *body, base_error *error)
{
    uint32_t overflow = body->starts_in_loop || body->argument_slots < jit_host.target.argument_count
                            ? 0
                            : body->argument_slots;
    return interp_bridge_to(body->method, call_from_bridge, body, body->argument_slots + overflow, error);
}

/* ---- To the interpreter ---- */

BASE_INLINE jit_passing passing_of(const vm_class *class)
{
    return jit_passing_of(ir_type_of(class), class);
}

/* How many slots the call takes, or UINT32_MAX if it throws. */
static uint32_t measure(vm_method *method, const vm_signature **found)
{
    base_error error;
    const vm_signature *signature = *found = vm_method_signature(method, &error);
    if (!signature || !vm_class_load(signature->result, &error)) return vm_throw_error(&error), UINT32_MAX;
    uint32_t count = signature->has_this;
    for (uint32_t i = 0; i < signature->count; i++) {
        if (!vm_class_load(signature->parameters[i], &error)) return vm_throw_error(&error), UINT32_MAX;
        count += passing_of(signature->parameters[i]).slots;
    }
    return BASE_MAX(count, (uint32_t)passing_of(signature->result).slots);
}

static void call_with(vm_thread *thread, vm_method *method, const vm_signature *signature,
                      jit_registers *registers, vm_slot *slots)
{
    cursor at = {registers, (uint64_t *)registers->words[jit_host.target.overflow], 0, 0};
    jit_passing result = passing_of(signature->result);
    void *result_address = result.kind == JIT_PASSES_ADDRESS ? (void *)*next_word(&at) : NULL;
    vm_slot *next = slots;
    if (signature->has_this) next++->u8 = *next_word(&at);
    for (uint32_t i = 0; i < signature->count; i++) {
        jit_passing passing = passing_of(signature->parameters[i]);
        if (passing.kind == JIT_PASSES_FLOAT)
            next->u8 = *next_float(&at);
        else if (passing.kind == JIT_PASSES_ADDRESS)
            memcpy(next, (const void *)*next_word(&at), passing.slots * sizeof *next);
        else
            for (uint32_t j = 0; j < passing.slots; j++)
                next[j].u8 = *next_word(&at);
        next += passing.slots;
    }
    if (!interp_execute(thread, method, slots, (size_t)(next - slots), slots)) return;
    if (result_address) memcpy(result_address, slots, result.slots * sizeof *slots);
    for (uint32_t i = 0; !result_address && i < result.slots; i++)
        *result_word(registers, result, i) = result.kind == JIT_PASSES_HALF_WORD ? slots[i].u4 : slots[i].u8;
}

uint64_t jit_leave(jit_registers *registers)
{
    vm_thread *thread = jit_expose(registers);
    vm_method *method = (vm_method *)registers->words[jit_host.target.method];
    const vm_signature *signature;
    uint32_t count = measure(method, &signature);
    if (count <= FEW_SLOTS) {
        vm_slot slots[FEW_SLOTS];
        call_with(thread, method, signature, registers, slots);
    } else if (count != UINT32_MAX) {
        vm_slot *slots = jit_allocate_stack(thread, count * sizeof *slots);
        if (slots) call_with(thread, method, signature, registers, slots);
        if (slots) thread->dynamic_top = (uint8_t *)slots;
    }
    if (!thread->exception) return 0;
    vm_exception_search(thread);
    return 1;
}

void jit_route(vm_method *method, const jit_body *body)
{
    /* Callers that know the method count on there being code. */
    if (body || BASE_LOAD_RELAXED(&method->machine_code))
        BASE_STORE_RELEASE(&method->machine_code, body ? body->code : jit_host.leave);
}
