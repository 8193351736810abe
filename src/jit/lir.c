#include "jit/lir.h"

#include <string.h>

enum {
    STALE_FLAG_SIZE = 4,
    SEARCHED_CONSTANTS = 1024, /* Bytes, of the latest. */
};

const jit_operation jit_operations[JIT_OPCODE_COUNT] = {
#define OP(name, temporaries, traits) {temporaries, traits},
#include "jit/operations.def"
#undef OP
};

unsigned jit_list_reads(jit_instruction *instruction, jit_register *reads[JIT_MOST_READS])
{
    unsigned count = 0;
    for (unsigned i = 0; i < JIT_SOURCES; i++) {
        jit_operand *source = &instruction->sources[i];
        if (source->kind == JIT_ABSENT) continue;
        if (jit_is_virtual(source->base)) reads[count++] = &source->base;
        if (jit_is_virtual(source->index)) reads[count++] = &source->index;
    }
    return count;
}

unsigned jit_negate_condition(unsigned condition, jit_type type)
{
    if (condition >= JIT_NO_BITS) return condition == JIT_NO_BITS ? JIT_ANY_BITS : JIT_NO_BITS;
    return ir_condition_negate((ir_condition)condition, jit_is_integer(type) ? IR_I8 : IR_R8);
}

unsigned jit_swap_condition(unsigned condition)
{
    return condition >= JIT_NO_BITS ? condition : ir_condition_swap((ir_condition)condition);
}

jit_function *jit_function_new(base_arena *arena, const jit_target *target)
{
    jit_function *function = BASE_NEW(arena, jit_function);
    *function = (jit_function){.arena = arena, .target = target, .block_count = 1};
    while (function->virtuals.count < JIT_FIRST_VIRTUAL)
        BASE_PUSH(arena, function->virtuals, (jit_virtual){0});
    while (function->constants.count < STALE_FLAG_SIZE)
        BASE_PUSH(arena, function->constants, 0);
    return function;
}

jit_block *jit_block_new(jit_function *function, float weight)
{
    jit_block *block = BASE_NEW(function->arena, jit_block);
    block->id = function->block_count++;
    block->weight = weight;
    return block;
}

jit_register jit_virtual_new(jit_function *function, jit_type type)
{
    if (function->virtuals.count == UINT16_MAX) {
        function->refusal = "it is too large";
        return JIT_FIRST_VIRTUAL;
    }
    function->uses_vectors |= !jit_is_integer(type);
    BASE_PUSH(function->arena, function->virtuals, (jit_virtual){.type = (uint8_t)jit_register_type(type)});
    return (jit_register)(function->virtuals.count - 1);
}

jit_operand jit_constant(jit_function *function, const void *bytes, uint32_t size)
{
    uint32_t end = (uint32_t)base_align(function->constants.count, size);
    uint32_t at = end > SEARCHED_CONSTANTS ? end - SEARCHED_CONSTANTS : size;
    for (; at + size <= function->constants.count; at += size)
        if (memcmp(function->constants.items + at, bytes, size) == 0) return jit_at(JIT_CONSTANTS, at);
    while (function->constants.count < end + size)
        BASE_PUSH(function->arena, function->constants, 0);
    memcpy(function->constants.items + end, bytes, size);
    return jit_at(JIT_CONSTANTS, end);
}

/* ---- Order ---- */

typedef struct search {
    jit_function *function;
    jit_block **path;
    uint32_t *progress; /* By block id: 1 more than the successors that have been searched. */
} search;

/* The lighter way of a branch is searched first, and so comes later in the order. */
static jit_block *successor_to_search(const jit_block *block, uint32_t turn)
{
    jit_block *const *next = block->successors.items;
    if (turn >= block->successors.count) return NULL;
    return block->successors.count == 2 && next[0]->weight > next[1]->weight ? next[!turn] : next[turn];
}

static void order_from(const search *self, jit_block *root)
{
    jit_function *function = self->function;
    uint32_t first = function->order.count, depth = 0;
    self->progress[(self->path[depth++] = root)->id] = 1;
    while (depth) {
        jit_block *block = self->path[depth - 1];
        jit_block *next = successor_to_search(block, self->progress[block->id]++ - 1);
        if (!next)
            BASE_PUSH(function->arena, function->order, self->path[--depth]);
        else if (!self->progress[next->id])
            self->progress[(self->path[depth++] = next)->id] = 1;
    }
    jit_block **order = function->order.items;
    for (uint32_t low = first, high = function->order.count - 1; low < high; low++, high--) {
        jit_block *other = order[low];
        order[low] = order[high];
        order[high] = other;
    }
}

void jit_find_order(jit_function *function)
{
    search self = {function, BASE_NEW_ARRAY(function->arena, jit_block *, function->block_count),
                   BASE_NEW_ARRAY(function->arena, uint32_t, function->block_count)};
    for (jit_block *block = function->entry; block; block = block->next)
        block->rank = block->predecessors.count = 0;
    function->order.count = 0;
    order_from(&self, function->entry);
    for (uint32_t i = 0; i < function->order.count; i++) {
        jit_block *block = function->order.items[i];
        block->rank = i + 1;
        for (uint32_t j = 0; j < block->successors.count; j++)
            BASE_PUSH(function->arena, block->successors.items[j]->predecessors, block);
        for (uint32_t j = 0; j < block->code.count; j++) {
            jit_block *landing = block->code.items[j].landing;
            if (landing && !self.progress[landing->id]) order_from(&self, landing);
        }
    }
}
