/* The walk over a function's blocks, and the instructions that end them. */
#include "interpreter/lower/select.h"

#include "interpreter/fused/profile.h"
#include "transform/weights.h"
#include "vm/exceptions/exception.h"
#include "vm/threads/poll.h"

#include <math.h>

static void emit_jump(interp_lowering *lowering, const ir_block *target)
{
    if (target == lowering->next_block) return;
    interp_profile_count(lowering);
    interp_emit(lowering, INTERP_JUMP, NULL);
    interp_add_target(lowering, target);
}

/* Returns the successor that is reached when the test does not jump. */
static const ir_block *select_branch(interp_lowering *lowering)
{
    ir_block *const *successors = lowering->block->successors;
    bool holds = successors[0] != lowering->next_block;
    if (holds && successors[1] != lowering->next_block)
        holds = successors[0]->weight >= successors[1]->weight;
    const ir_block *target = successors[!holds], *following = successors[holds];
    interp_select_test(lowering, holds, target);
    if (lowering->blocks[target->id].is_selected || following != lowering->next_block ||
        2 * following->weight < lowering->block->weight)
        BASE_LAST(lowering->items).step++; /* The variant that expects to be taken. */
    return following;
}

static const ir_block *select_guard(interp_lowering *lowering)
{
    ir_block *const *successors = lowering->block->successors;
    if (!lowering->fallback) lowering->fallback = successors[0];
    lowering->blocks[successors[0]->id].is_target = true;
    lowering->blocks[successors[0]->id].arrivals = INFINITY;
    return successors[1];
}

static void select_switch(interp_lowering *lowering)
{
    const ir_block *block = lowering->block;
    INTERP_EMIT(lowering, INTERP_SWITCH, NULL, interp_value(lowering->instruction->operands[0]));
    interp_add_word(lowering, block->successor_count - 1);
    for (uint32_t i = 0; i < block->successor_count; i++)
        interp_add_target(lowering, block->successors[i]);
}

static void select_return(interp_lowering *lowering)
{
    if (lowering->dynamic_mark)
        INTERP_EMIT(lowering, INTERP_RELEASE_STACK, NULL, interp_value(lowering->dynamic_mark));
    if (!lowering->instruction->operand_count) {
        interp_emit(lowering, INTERP_RETURN, NULL);
        return;
    }
    const ir_value *value = lowering->instruction->operands[0];
    if (interp_select_simd_return(lowering, value)) return;
    if (value->type == IR_STRUCT) {
        bool by_halves = interp_is_made_of_halves(value->class);
        INTERP_EMIT(lowering, by_halves ? INTERP_RETURN_HALVES : INTERP_RETURN_WORDS, NULL,
                    interp_place_in(value, 0));
        interp_add_word(lowering, by_halves ? value->class->size / 4 : vm_class_slot_count(value->class));
    } else if (ir_is_float((ir_type)value->type)) {
        INTERP_EMIT(lowering, value->type == IR_R4 ? INTERP_RETURN_R4 : INTERP_RETURN_R8, NULL,
                    interp_value(value));
    } else {
        INTERP_EMIT(lowering, INTERP_RETURN_I8, NULL, interp_wide_value(value));
    }
}

/* Returns the block that control runs on to, if any. */
static const ir_block *select_terminator(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    ir_value *const *operands = instruction->operands;
    switch (instruction->opcode) {
    case IR_JUMP: return lowering->block->successors[0];
    case IR_BRANCH: return select_branch(lowering);
    case IR_BRANCH_REPLACED: return select_guard(lowering);
    case IR_SWITCH: select_switch(lowering); break;
    case IR_RETURN: select_return(lowering); break;
    case IR_THROW:
        interp_emit_native(lowering, NULL, INTERP_FUNCTION(lowering, vm_throw), operands, 1);
        break;
    case IR_RETHROW:
        interp_emit_native(lowering, NULL, INTERP_FUNCTION(lowering, vm_rethrow), operands, 1);
        break;
    case IR_RESUME:
        INTERP_EMIT(lowering, INTERP_RESUME, NULL, interp_value(operands[0]), interp_value(operands[1]));
        break;
    default: break;
    }
    return NULL;
}

static void select_plain(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    ir_opcode opcode = (ir_opcode)instruction->opcode;
    if ((opcode >= IR_ADD && opcode <= IR_ABSOLUTE) || opcode == IR_CHECK_RANGE) {
        interp_select_arithmetic(lowering);
    } else if (opcode == IR_CONVERT) {
        interp_select_conversion(lowering);
    } else if (opcode == IR_COMPARE) {
        interp_select_comparison(lowering);
    } else if (opcode >= IR_NEW && opcode <= IR_KEEP_ALIVE) {
        interp_select_object(lowering);
    } else if (opcode == IR_CAUGHT || opcode == IR_CAUGHT_TARGET) {
        interp_emit(lowering, opcode == IR_CAUGHT ? INTERP_CAUGHT : INTERP_CAUGHT_TARGET,
                    instruction->result);
    } else if (opcode == IR_COUNT_DOWN) {
        interp_emit(lowering, INTERP_COUNT_DOWN, NULL);
        interp_add_pointer(lowering, instruction->operands[0]->address);
    } else if (opcode == IR_FENCE) {
        interp_emit(lowering, INTERP_FENCE, NULL);
    } else if (!interp_select_simd(lowering)) {
        interp_select_memory(lowering);
    }
}

/* Returns the block that control runs on to, if any. */
static const ir_block *select_instructions(interp_lowering *lowering)
{
    for (;; lowering->instruction = lowering->instruction->next) {
        const ir_instruction *instruction = lowering->instruction;
        if (instruction == lowering->block->last) return select_terminator(lowering);
        if (interp_is_part(lowering, instruction->result)) continue;
        if (instruction->opcode < IR_CALL || instruction->opcode > IR_CALL_NATIVE)
            select_plain(lowering);
        else if (!interp_select_call(lowering))
            return NULL;
    }
}

static void select_block(interp_lowering *lowering)
{
    interp_block *block = &lowering->blocks[lowering->block->id];
    block->first_item = lowering->items.count;
    block->is_selected = true;
    lowering->instruction = lowering->block->first;
    interp_profile_count(lowering);
    if (lowering->block->id == 0 && lowering->dynamic_mark && !(lowering->dynamic_mark->flags & IR_PARAMETER))
        interp_emit(lowering, INTERP_MARK_STACK, lowering->dynamic_mark);
    const ir_block *following = select_instructions(lowering);
    if (following) emit_jump(lowering, following);
    bool continues = following && following == lowering->next_block &&
                     lowering->blocks[following->id].predecessor_count == 1;
    /* A guard must not divert control that arrives by another edge. */
    if (lowering->fallback && !continues) interp_emit(lowering, INTERP_NOTHING, NULL);
    interp_end_block(lowering, continues ? following : NULL);
    block->end_item = lowering->items.count;
}

/* The function's order, but with cold blocks last. Ends with NULL. */
static const ir_block **order_blocks(interp_lowering *lowering)
{
    ir_function *function = lowering->function;
    const ir_block **order = BASE_NEW_ARRAY(lowering->arena, const ir_block *, function->blocks.count + 1);
    uint32_t count = 0;
    for (int cold = 0; cold <= 1; cold++) {
        IR_EACH_BLOCK(block, function) {
            if ((block->id && (block->flags & (IR_BLOCK_COLD | IR_BLOCK_HANDLER))) == cold)
                order[count++] = block;
        }
    }
    return order;
}

/* Unoptimized code has no weights to go by, and a patch may replace the handler at the head of a loop. */
static void weigh_edges(interp_lowering *lowering)
{
    const ir_function *function = lowering->function;
    uint32_t *entries = BASE_NEW_ARRAY(lowering->arena, uint32_t, function->blocks.count);
    IR_EACH_BLOCK(block, function) {
        for (uint32_t i = 0; i < block->successor_count; i++)
            entries[block->successors[i]->id]++;
    }
    for (const ir_block **order = lowering->order; *order; order++) {
        const ir_block *block = *order;
        interp_block *lowered = &lowering->blocks[block->id];
        lowered->predecessor_count = entries[block->id];
        lowered->is_target = block->flags & IR_BLOCK_HANDLER;
        if (function->fixed_slots || block->flags & (IR_BLOCK_HANDLER | IR_BLOCK_COLD))
            lowered->arrivals = INFINITY;
        for (uint32_t i = 0; !function->fixed_slots && i < block->successor_count; i++) {
            interp_block *next = &lowering->blocks[block->successors[i]->id];
            float weight = opt_edge_weight(block, i, entries);
            next->inflow += weight;
            if (block->successors[i] != order[1] || block->last->opcode == IR_SWITCH)
                next->arrivals += weight;
        }
    }
}

static void weigh_items(interp_lowering *lowering, const ir_block *block)
{
    const interp_block *lowered = &lowering->blocks[block->id];
    interp_item *items = lowering->items.items;
    float weight = lowered->predecessor_count > 1 && lowered->inflow > 0 ? lowered->inflow : block->weight;
    for (uint32_t i = lowered->first_item; i < lowered->end_item; i++)
        items[i].weight = weight;
    if (!lowered->is_target) return;
    items[lowered->first_item].is_target = true;
    items[lowered->first_item].arrivals += lowered->arrivals;
}

void interp_select(interp_lowering *lowering)
{
    ir_function *function = lowering->function;
    lowering->order = order_blocks(lowering);
    weigh_edges(lowering);
    for (const ir_block **order = lowering->order; *order; order++) {
        lowering->block = order[0];
        lowering->next_block = order[1];
        select_block(lowering);
        vm_safe_point();
    }
    /* A block with no steps, which nothing can run, may be last and yet be a target. */
    if (lowering->block->last->opcode == IR_UNREACHABLE) interp_emit(lowering, INTERP_RETURN, NULL);

    IR_EACH_BLOCK(block, function)
        weigh_items(lowering, block);
    for (uint32_t i = 0; i < lowering->items.count; i++) {
        interp_item *item = &lowering->items.items[i];
        if (item->stores && !(interp_step_traits(item->step) & INTERP_DELIVERS)) item->step++;
    }
    interp_profile_record(lowering);
}
