/* Merges instructions into those that use them. What is left unread is dropped by the register allocator. */
#include "jit/lower/lower.h"

typedef struct history {
    uint32_t reads, assignments; /* In the whole function. */
    uint32_t assigned_at;        /* Counting all the instructions that have been visited, from 1. */
    const jit_instruction *definition;
} history;

typedef struct combiner {
    jit_function *function;
    history *values;
    uint32_t now;
    /* The block's start or its latest safe point. An address from before then stays as it is, since it keeps
     * its object alive and its parts may not. */
    uint32_t horizon;
} combiner;

static bool is_unchanged_since(const combiner *self, jit_register value, uint32_t time)
{
    return !jit_is_virtual(value) || self->values[value].assigned_at < time;
}

/* What computed the register, if that would compute the same here. */
static const jit_instruction *definition_of(const combiner *self, jit_register value)
{
    const history *known = &self->values[value];
    const jit_instruction *definition = known->definition;
    if (!definition || definition->landing) return NULL;
    bool is_constant = definition->opcode == JIT_ADDRESS && definition->a.base == JIT_VARIABLES &&
                       definition->a.index == JIT_NO_REGISTER;
    if (is_constant && known->assignments == 1) return definition;
    if (known->assigned_at <= self->horizon) return NULL;
    for (unsigned i = 0; i < JIT_SOURCES; i++) {
        const jit_operand *source = &definition->sources[i];
        if (source->kind && !(is_unchanged_since(self, source->base, known->assigned_at) &&
                              is_unchanged_since(self, source->index, known->assigned_at)))
            return NULL;
    }
    return definition;
}

static bool is_read_once(const combiner *self, jit_register value)
{
    return self->values[value].reads == 1 && self->values[value].assignments == 1;
}

static bool is_small(int64_t offset)
{
    return offset > -(1 << 30) && offset < 1 << 30;
}

/* The memory that the register is the address of, or nothing. */
static jit_operand address_in(const combiner *self, jit_register value)
{
    const jit_instruction *sum = definition_of(self, value);
    if (sum && sum->opcode == JIT_ADDRESS) return sum->a;
    if (!sum || sum->opcode != JIT_ADD || jit_register_type((jit_type)sum->type) != JIT_I8)
        return JIT_NOTHING;
    if (sum->b.kind == JIT_IMMEDIATE && is_small(sum->b.value)) return jit_at(sum->a.base, sum->b.value);
    return sum->b.kind == JIT_REGISTER ? jit_at_index(sum->a.base, sum->b.base, 0, 0) : JIT_NOTHING;
}

static void merge_address(const combiner *self, jit_operand *memory)
{
    enum {
        MOST_SHARING_AN_INDEX = 3
    };
    jit_operand inner = address_in(self, memory->base);
    bool has_index = inner.index != JIT_NO_REGISTER;
    if (inner.kind && is_small(inner.value + memory->value) &&
        (!has_index ||
         (memory->index == JIT_NO_REGISTER && self->values[memory->base].reads <= MOST_SHARING_AN_INDEX))) {
        memory->base = inner.base;
        memory->value += inner.value;
        if (has_index) memory->index = inner.index;
        if (has_index) memory->scale = inner.scale;
    }
    const jit_instruction *shift = memory->scale ? NULL : definition_of(self, memory->index);
    if (shift && shift->opcode == JIT_SHIFT_LEFT && shift->type >= JIT_I8 && shift->b.kind == JIT_IMMEDIATE &&
        (uint64_t)shift->b.value <= 3) {
        memory->index = shift->a.base;
        memory->scale = (uint8_t)shift->b.value;
    }
}

static void merge_mask(const combiner *self, jit_instruction *test)
{
    if (test->condition > IR_NOT_EQUAL || test->a.kind != JIT_REGISTER || !jit_is_zero(test->b)) return;
    const jit_instruction *mask = definition_of(self, test->a.base);
    if (!mask || mask->opcode != JIT_AND || !is_read_once(self, test->a.base) || mask->b.kind == JIT_MEMORY ||
        jit_size_of((jit_type)mask->type) != jit_size_of((jit_type)test->type))
        return;
    test->condition = test->condition == IR_EQUAL ? JIT_NO_BITS : JIT_ANY_BITS;
    test->a = mask->a;
    test->b = mask->b;
}

/* The load must come just before, so that it stays in order with every other access and check. */
static void merge_load(const combiner *self, jit_instruction *user, const jit_instruction *load)
{
    jit_register value = jit_result_of(load);
    jit_type type = (jit_type)user->type;
    if (load->opcode != JIT_MOVE || load->a.kind != JIT_MEMORY || load->flags || !is_read_once(self, value) ||
        user->opcode == JIT_KEEP_ALIVE || !jit_has_trait(user, JIT_TAKES_MEMORY) || type == JIT_VECTOR ||
        user->a.kind == JIT_MEMORY || user->b.kind == JIT_MEMORY)
        return;
    bool compares = jit_has_trait(user, JIT_COMPARES) && jit_is_integer(type);
    if (jit_size_of((jit_type)load->type) != jit_size_of(type)) return;
    if (jit_is_in(user->b, value)) {
        user->b = load->a;
    } else if (jit_is_in(user->a, value) && compares) {
        user->a = load->a;
    } else if (jit_is_in(user->a, value) && user->b.kind == JIT_REGISTER && jit_is_integer(type) &&
               jit_has_trait(user, JIT_COMMUTES)) {
        user->a = user->b;
        user->b = load->a;
    }
}

static bool is_safe_point(const jit_instruction *instruction)
{
    return jit_has_trait(instruction, JIT_CALLS) || instruction->opcode >= JIT_NEW;
}

static void combine_block(combiner *self, jit_block *block)
{
    self->horizon = self->now;
    for (uint32_t i = 0; i < block->code.count; i++) {
        jit_instruction *instruction = &block->code.items[i];
        for (unsigned j = 0; j < JIT_SOURCES; j++)
            if (instruction->sources[j].kind == JIT_MEMORY) merge_address(self, &instruction->sources[j]);
        if (jit_has_trait(instruction, JIT_COMPARES) && jit_is_integer((jit_type)instruction->type))
            merge_mask(self, instruction);
        if (i && self->function->target->has_memory_operands) merge_load(self, instruction, instruction - 1);
        self->now++;
        if (is_safe_point(instruction)) self->horizon = self->now;
        jit_register result = jit_result_of(instruction);
        if (!result) continue;
        self->values[result].assigned_at = self->now;
        self->values[result].definition = instruction;
    }
}

void jit_combine(jit_function *function)
{
    combiner self = {function, BASE_NEW_ARRAY(function->arena, history, function->virtuals.count), 0, 0};
    for (jit_block *block = function->entry; block; block = block->next) {
        for (uint32_t i = 0; i < block->code.count; i++) {
            jit_register *reads[JIT_MOST_READS];
            for (unsigned j = jit_list_reads(&block->code.items[i], reads); j--;)
                self.values[*reads[j]].reads++;
            self.values[jit_result_of(&block->code.items[i])].assignments++;
        }
    }
    for (jit_block *block = function->entry; block; block = block->next)
        combine_block(&self, block);
}
