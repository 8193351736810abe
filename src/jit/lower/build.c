/* Adding instructions and blocks. */
#include "jit/lower/lower.h"

static jit_instruction *append(jit_lowering *self, const jit_instruction *instruction)
{
    BASE_PUSH(self->arena, self->block->code, *instruction);
    return &BASE_LAST(self->block->code);
}

static jit_type type_of_sources(const jit_instruction *instruction)
{
    switch (instruction->opcode) {
    case JIT_EXTEND: return instruction->from >= JIT_I8 ? JIT_I8 : JIT_I4;
    case JIT_CONVERT:
    case JIT_SATURATE: return (jit_type)instruction->from;
    case JIT_LANES:
    case JIT_EXTRACT_LANE:
    case JIT_INSERT_LANE: return JIT_VECTOR;
    default: return (jit_type)instruction->type;
    }
}

static void put_register_first(jit_instruction *instruction)
{
    bool compares = jit_has_trait(instruction, JIT_COMPARES);
    bool commutes = jit_has_trait(instruction, JIT_COMMUTES) && jit_is_integer((jit_type)instruction->type);
    if (!(compares || commutes) || instruction->a.kind == JIT_REGISTER || instruction->b.kind != JIT_REGISTER)
        return;
    jit_operand first = instruction->b;
    instruction->b = instruction->a;
    instruction->a = first;
    if (compares) instruction->condition = (uint8_t)jit_swap_condition(instruction->condition);
}

jit_instruction *jit_add(jit_lowering *self, jit_instruction instruction)
{
    jit_type type = type_of_sources(&instruction);
    put_register_first(&instruction);
    bool compares_memory = jit_has_trait(&instruction, JIT_COMPARES) && jit_is_integer(type) &&
                           instruction.a.kind == JIT_MEMORY && instruction.b.kind != JIT_MEMORY;
    if (instruction.a.kind && !jit_has_trait(&instruction, JIT_TAKES_ANY) && !compares_memory)
        instruction.a = jit_to_register(self, type, instruction.a);
    if (instruction.b.kind == JIT_MEMORY && !jit_has_trait(&instruction, JIT_TAKES_MEMORY))
        instruction.b = jit_to_register(self, type, instruction.b);
    BASE_ASSERT(instruction.c.kind <= JIT_REGISTER && instruction.d.kind <= JIT_REGISTER);
    return append(self, &instruction);
}

jit_operand jit_compute(jit_lowering *self, jit_type type, jit_instruction instruction)
{
    instruction.result = jit_in(jit_virtual_new(self->function, type));
    jit_add(self, instruction);
    self->latest_temporary = instruction.result.base;
    return instruction.result;
}

jit_operand jit_binary(jit_lowering *self, jit_opcode opcode, jit_type type, jit_operand a, jit_operand b)
{
    return jit_compute(self, type, (jit_instruction){(uint8_t)opcode, .type = (uint8_t)type, .a = a, .b = b});
}

jit_operand jit_load(jit_lowering *self, jit_type type, jit_operand memory)
{
    return JIT_GET(self, MOVE, type, .a = memory);
}

void jit_store(jit_lowering *self, jit_type type, jit_operand memory, jit_operand value)
{
    /* A float constant goes as its bits, and needs no register. */
    if (value.kind == JIT_MEMORY && value.base == JIT_CONSTANTS && type != JIT_VECTOR) {
        const uint8_t *bytes = self->function->constants.items + value.value;
        value = jit_immediate(type == JIT_R4 ? (int32_t)base_read32(bytes) : (int64_t)base_read64(bytes));
    }
    if (value.kind == JIT_IMMEDIATE && type == JIT_VECTOR) value = jit_to_register(self, type, value);
    if (value.kind == JIT_IMMEDIATE && !jit_is_integer(type)) type = type == JIT_R4 ? JIT_I4 : JIT_I8;
    JIT_DO(self, STORE, type, .a = memory, .b = value);
}

jit_operand jit_extend(jit_lowering *self, jit_type type, jit_type from, jit_operand value)
{
    if (value.kind != JIT_IMMEDIATE) return JIT_GET(self, EXTEND, type, .from = (uint8_t)from, .a = value);
    unsigned unused = 64 - 8 * jit_size_of(from);
    uint64_t high = (uint64_t)value.value << unused;
    int64_t extended = jit_is_signed(from) ? (int64_t)high >> unused : (int64_t)(high >> unused);
    return jit_immediate(jit_size_of(type) == 4 ? (int32_t)extended : extended);
}

jit_operand jit_to_register(jit_lowering *self, jit_type type, jit_operand operand)
{
    return operand.kind == JIT_REGISTER ? operand : JIT_GET(self, MOVE, type, .a = operand);
}

jit_operand jit_real(jit_lowering *self, jit_type type, double real)
{
    float single = (float)real;
    return jit_constant(self->function, type == JIT_R4 ? (const void *)&single : &real, jit_size_of(type));
}

jit_operand jit_reserve(jit_lowering *self, uint32_t size)
{
    enum {
        LARGEST_FRAME = 1 << 20
    };
    jit_function *function = self->function;
    uint64_t start = base_align(function->variables_size, size >= 16 ? 16 : 8);
    if (start + size > LARGEST_FRAME)
        function->refusal = "its frame is too large";
    else
        function->variables_size = (uint32_t)(start + base_align(size, 8));
    return jit_at(JIT_VARIABLES, (int64_t)start);
}

/* ---- Throwing ---- */

static jit_block *landing_of(jit_lowering *self, const ir_region *region)
{
    jit_block **landing = &self->landings[region ? region->id : self->source->regions.count];
    if (!*landing) *landing = jit_block_new(self->function, 0);
    (*landing)->is_landing = true;
    return *landing;
}

jit_instruction jit_throwing(jit_lowering *self, jit_instruction instruction)
{
    jit_function *function = self->function;
    const ir_block *block = self->source_block;
    const jit_origin *latest = &BASE_LAST(function->origins);
    jit_origin origin = *latest;
    if (block)
        origin = (jit_origin){(self->instruction ? self->instruction : block->first)->site, block->region};
    if (latest->region != origin.region || latest->site.frame != origin.site.frame ||
        latest->site.il_offset != origin.site.il_offset)
        BASE_PUSH(self->arena, function->origins, origin);
    instruction.site = function->origins.count - 1;
    instruction.landing = landing_of(self, origin.region);
    return instruction;
}

void jit_check(jit_lowering *self, unsigned request, jit_type type, jit_operand a, unsigned condition,
               jit_operand b)
{
    jit_add(self,
            jit_throwing(self, (jit_instruction){JIT_CHECK, (uint8_t)type, .condition = (uint8_t)condition,
                                                 .request = (uint8_t)request, .a = a, .b = b}));
}

/* ---- Blocks ---- */

void jit_begin(jit_lowering *self, jit_block *block)
{
    *(self->last ? &self->last->next : &self->function->entry) = block;
    self->block = self->last = block;
}

void jit_jump(jit_lowering *self, jit_block *target)
{
    jit_add(self, (jit_instruction){.opcode = JIT_JUMP});
    BASE_PUSH(self->arena, self->block->successors, target);
}

void jit_fork(jit_lowering *self, jit_instruction branch, jit_block *if_true, jit_block *if_false)
{
    jit_add(self, branch);
    BASE_PUSH(self->arena, self->block->successors, if_true);
    BASE_PUSH(self->arena, self->block->successors, if_false);
}
