/* Parameters, calls and returns, by the convention in target.h. */
#include "jit/lower/lower.h"
#include "vm/types/dispatch.h"

static jit_passing passing_of(const ir_value *value)
{
    return value ? jit_passing_of((ir_type)value->type, value->class) : (jit_passing){0};
}

static jit_type piece_type(const ir_value *value)
{
    return value->type == IR_STRUCT ? JIT_I8 : jit_type_of(value);
}

static jit_operand read_piece(jit_lowering *self, const ir_value *value, uint32_t index)
{
    if (value->type != IR_STRUCT) return jit_read(self, value);
    const jit_place *place = jit_place_of(self, value);
    if (passing_of(value).kind == JIT_PASSES_ADDRESS) return JIT_GET(self, ADDRESS, JIT_I8, .a = place->at);
    return jit_read_word(self, place, index);
}

static void write_pieces(jit_lowering *self, const ir_value *variable, const jit_operand *pieces)
{
    if (variable->type != IR_STRUCT) {
        jit_write(self, variable, pieces[0]);
    } else if (passing_of(variable).kind == JIT_PASSES_ADDRESS) {
        jit_place from = jit_place_at(jit_at(pieces[0].base, 0), ir_value_size(variable));
        jit_copy(self, jit_place_of(self, variable), &from);
    } else {
        jit_write_words(self, jit_place_of(self, variable), pieces);
    }
}

static jit_operand receive(jit_lowering *self, jit_type type, jit_register machine)
{
    return JIT_GET(self, RESULT, type, .a = jit_in(machine));
}

static void pass(jit_lowering *self, jit_type type, jit_register machine, jit_operand value)
{
    JIT_DO(self, ARGUMENT, type, .result = jit_in(machine), .a = value);
}

/* ---- Entering ---- */

/* The parameters are the interpreter's variables. One whose address it may have given out stays where it is,
 * and the rest are cleared there, or they would keep their objects for as long as the loop runs. */
static void take_over_frame(jit_lowering *self)
{
    const ir_function *source = self->source;
    self->kept_interpreted = jit_reserve(self, sizeof(void *));
    jit_store(self, JIT_I8, self->kept_interpreted, self->interpreted);
    for (uint32_t id = 0, offset = 0; id < source->parameter_count; id++) {
        const ir_value *variable = source->variables.items[id];
        jit_place slots = jit_place_at(jit_at(self->interpreted.base, offset), ir_value_size(variable));
        offset += (uint32_t)base_align(slots.size, sizeof(vm_slot));
        if (variable->flags & IR_ESCAPED) {
            self->places[id] = slots;
            continue;
        }
        if (variable->type == IR_STRUCT)
            jit_copy(self, jit_place_of(self, variable), &slots);
        else
            jit_write(self, variable, jit_load(self, jit_type_of(variable), slots.at));
        jit_clear(self, &slots);
    }
}

void jit_lower_parameters(jit_lowering *self)
{
    const ir_function *source = self->source;
    jit_carriers carriers = {.target = self->target};
    if (self->body->result.kind == JIT_PASSES_ADDRESS)
        self->result_address = receive(self, JIT_I8, jit_next_carrier(&carriers, JIT_I8).in);
    if (self->body->starts_in_loop) {
        self->interpreted = receive(self, JIT_I8, jit_next_carrier(&carriers, JIT_I8).in);
        take_over_frame(self);
        return;
    }

    /* Every register is received before anything else can change it. */
    jit_operand overflow = receive(self, JIT_I8, self->target->overflow);
    jit_operand *pieces = BASE_NEW_ARRAY(self->arena, jit_operand, JIT_MOST_WORDS * source->parameter_count);
    for (uint32_t id = 0; id < source->parameter_count; id++) {
        const ir_value *parameter = source->variables.items[id];
        for (uint32_t i = 0; i < jit_piece_count(passing_of(parameter)); i++) {
            jit_carrier from = jit_next_carrier(&carriers, piece_type(parameter));
            pieces[JIT_MOST_WORDS * id + i] = from.in == JIT_NO_REGISTER
                                                  ? jit_at(overflow.base, 8 * from.slot)
                                                  : receive(self, piece_type(parameter), from.in);
        }
    }
    if (self->outer) self->outer_record = receive(self, JIT_I8, jit_next_carrier(&carriers, JIT_I8).in);
    for (uint32_t id = 0; id < source->parameter_count; id++) {
        const ir_value *parameter = source->variables.items[id];
        jit_operand *own = &pieces[JIT_MOST_WORDS * id];
        for (uint32_t i = 0; i < jit_piece_count(passing_of(parameter)); i++)
            own[i] = jit_to_register(self, piece_type(parameter), own[i]);
        /* A call through a pointer may have passed a whole word. */
        if (parameter->type == IR_I4) own[0] = jit_extend(self, JIT_I4, JIT_U4, own[0]);
        write_pieces(self, parameter, own);
    }
}

/* ---- Leaving ---- */

void jit_release_stack(jit_lowering *self)
{
    if (self->stack_mark.kind)
        jit_store(self, JIT_I8, JIT_OF_THREAD(self->target, dynamic_top),
                  jit_load(self, JIT_I8, self->stack_mark));
}

void jit_lower_return(jit_lowering *self)
{
    const ir_value *value = self->instruction->operand_count ? self->instruction->operands[0] : NULL;
    jit_operand pieces[JIT_MOST_WORDS];
    uint32_t count = self->result_address.kind ? 0 : passing_of(value).slots;
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = read_piece(self, value, i);
    /* The result may take the place of the mark, in the interpreter's frame. */
    jit_release_stack(self);
    if (value && self->result_address.kind) {
        jit_place to = jit_place_at(jit_at(self->result_address.base, 0), ir_value_size(value));
        jit_copy(self, &to, jit_place_of(self, value));
    }
    for (uint32_t i = 0; i < count; i++)
        pass(self, piece_type(value), jit_result_register(self->target, piece_type(value), i), pieces[i]);
    jit_add(self, (jit_instruction){.opcode = JIT_RETURN});
}

void jit_lower_loop_exit(jit_lowering *self)
{
    const ir_instruction *call = self->instruction;
    for (uint32_t i = 1, offset = 0; i < call->operand_count; i++) {
        const ir_value *value = call->operands[i];
        jit_place slots = jit_place_at(jit_at(self->interpreted.base, offset), ir_value_size(value));
        offset += (uint32_t)base_align(slots.size, sizeof(vm_slot));
        if (value->type == IR_STRUCT)
            jit_copy(self, &slots, jit_place_of(self, value));
        else
            jit_store(self, jit_type_of(value), slots.at, jit_read(self, value));
    }
    jit_operand activation = jit_load(self, JIT_I8, JIT_OF_THREAD(self->target, activation));
    jit_store(self, JIT_I8, jit_at(activation.base, offsetof(jit_activation, successor)),
              jit_source(self, 0));
    jit_add(self, (jit_instruction){.opcode = JIT_RETURN});
}

/* ---- Calling ---- */

typedef struct outgoing {
    jit_carriers carriers;
    jit_instructions moves;
} outgoing;

static void add_move(jit_lowering *self, outgoing *call, jit_type type, jit_register machine,
                     jit_operand value)
{
    BASE_PUSH(self->arena, call->moves,
              (jit_instruction){JIT_ARGUMENT, (uint8_t)type, .result = jit_in(machine), .a = value});
}

static void add_piece(jit_lowering *self, outgoing *call, jit_type type, jit_operand value)
{
    jit_carrier to = jit_next_carrier(&call->carriers, type);
    if (to.in == JIT_NO_REGISTER)
        jit_store(self, type, jit_at(JIT_OUTGOING, 8 * to.slot), value);
    else
        add_move(self, call, type, to.in, value);
}

static jit_operand find_callee(jit_lowering *self, jit_operand receiver)
{
    const ir_instruction *call = self->instruction;
    const ir_value *callee = call->operands[0];
    if (call->opcode == IR_CALL) {
        jit_operand method = jit_source(self, 0);
        if (callee->kind != IR_METHOD) jit_check_null(self, method, IR_REFERENCE);
        return method;
    }
    uint32_t slot = VM_SLOT_NONE;
    if (!vm_method_slot(callee->method, &slot, NULL))
        self->function->refusal = "a virtual method cannot be loaded";
    jit_instruction find = {slot == VM_SLOT_NONE ? JIT_FIND_INTERFACE : JIT_FIND_VIRTUAL, JIT_I8,
                            .subject = callee->method, .a = receiver, .b = jit_immediate(slot)};
    return jit_compute(self, JIT_I8, jit_throwing(self, find));
}

/* A call through a pointer has a signature of its own, which it keeps once the pointer is a constant. */
static bool returns_half_word(const ir_value *callee)
{
    const vm_signature *signature =
        callee->kind == IR_METHOD ? vm_method_signature(callee->method, NULL) : NULL;
    return signature && ir_type_of(signature->result) == IR_I4;
}

static void take_result(jit_lowering *self)
{
    const ir_value *result = self->instruction->result;
    jit_operand pieces[JIT_MOST_WORDS] = {0};
    for (uint32_t i = 0; i < passing_of(result).slots; i++)
        pieces[i] =
            receive(self, piece_type(result), jit_result_register(self->target, piece_type(result), i));
    if (result->type == IR_I4 && !returns_half_word(self->instruction->operands[0]))
        pieces[0] = jit_extend(self, JIT_I4, JIT_U4, pieces[0]);
    write_pieces(self, result, pieces);
}

void jit_lower_call(jit_lowering *self)
{
    const ir_instruction *call = self->instruction;
    const ir_value *callee = call->operands[0];
    /* In a body that the importer made up, a tail call is only a saving. */
    vm_method_kind kind = self->source->method->kind;
    if (call->flags & IR_TAIL && (kind == VM_METHOD_IL || kind == VM_METHOD_DYNAMIC))
        self->function->refusal = "it makes an explicit tail call";

    bool needs_receiver =
        call->operand_count > 1 && (call->opcode == IR_CALL_VIRTUAL || call->flags & IR_NULL_CHECKED);
    jit_operand receiver = needs_receiver ? jit_source(self, 1) : JIT_NOTHING;
    if (needs_receiver && call->flags & IR_NULL_CHECKED)
        jit_check_null(self, receiver, (ir_type)call->operands[1]->type);
    jit_operand method = find_callee(self, receiver);

    outgoing out = {.carriers.target = self->target};
    bool returns_in_memory = passing_of(call->result).kind == JIT_PASSES_ADDRESS;
    if (returns_in_memory) add_piece(self, &out, JIT_I8, read_piece(self, call->result, 0));
    for (uint32_t i = 1; i < call->operand_count; i++) {
        const ir_value *argument = call->operands[i];
        for (uint32_t j = 0; j < jit_piece_count(passing_of(argument)); j++)
            add_piece(self, &out, piece_type(argument),
                      i == 1 && needs_receiver ? receiver : read_piece(self, argument, j));
    }
    if (out.carriers.slots)
        add_move(self, &out, JIT_I8, self->target->overflow,
                 JIT_GET(self, ADDRESS, JIT_I8, .a = jit_at(JIT_OUTGOING, 0)));
    self->function->outgoing_size = BASE_MAX(self->function->outgoing_size, 8 * out.carriers.slots);
    add_move(self, &out, JIT_I8, self->target->method, method);
    for (uint32_t i = 0; i < out.moves.count; i++)
        jit_add(self, out.moves.items[i]);

    vm_method *known = call->opcode == IR_CALL && callee->kind == IR_METHOD ? callee->method : NULL;
    const void *none = NULL;
    if (known) BASE_COMPARE_EXCHANGE(&known->machine_code, &none, jit_host.leave);
    jit_add(self, jit_throwing(self, (jit_instruction){JIT_CALL_METHOD, JIT_I8, .subject = known}));
    if (call->result && !returns_in_memory) take_result(self);
}
