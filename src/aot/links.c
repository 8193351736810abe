/* Where a body links its frame. That waits until a call is near, so that a path which makes none pays
 * nothing, and it is never repeated by a loop. Rare calls and slow paths link for themselves where they must.
 */
#include "aot/writer.h"

/* The weight of a block whose calls are rare, as those are where a guess has failed. */
#define SELDOM 0.06F

bool aot_needs_frame(const ir_instruction *instruction)
{
    if (instruction->opcode == IR_CALL_NATIVE) return ir_effects(instruction) & IR_THROWS;
    return instruction->opcode == IR_CALL || instruction->opcode == IR_CALL_VIRTUAL;
}

static bool calls(const ir_block *block)
{
    for (const ir_instruction *instruction = block->first; instruction; instruction = instruction->next)
        if (aot_needs_frame(instruction)) return true;
    return false;
}

/* Adds the blocks that follow a member of the set, or with `backward` those that lead to one. */
static void spread(const ir_function *function, bool *set, bool backward)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < function->blocks.count; i++) {
            const ir_block *block = function->blocks.items[backward ? function->blocks.count - 1 - i : i];
            for (uint32_t j = 0; j < block->successor_count; j++) {
                uint32_t from = block->id, to = block->successors[j]->id;
                if (!set[backward ? to : from] || set[backward ? from : to]) continue;
                changed = set[backward ? from : to] = true;
            }
        }
    }
}

/* A block starts linked if every way into it is. A handler's way in always is. */
static void find_linked_starts(aot_writer *self)
{
    const ir_function *function = self->function;
    IR_EACH_BLOCK(block, function)
        self->starts_linked[block->id] = block->id != 0;
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH_BLOCK(block, function) {
            if (self->starts_linked[block->id] || self->needs_link[block->id] || calls(block)) continue;
            for (uint32_t i = 0; i < block->successor_count; i++) {
                uint32_t next = block->successors[i]->id;
                if (!self->starts_linked[next] || self->needs_link[next]) continue;
                self->starts_linked[next] = false;
                changed = true;
            }
        }
    }
}

void aot_plan_links(aot_writer *self)
{
    const ir_function *function = self->function;
    bool *before_call = BASE_NEW_ARRAY(self->arena, bool, function->blocks.count);
    bool *after_call = BASE_NEW_ARRAY(self->arena, bool, function->blocks.count);
    IR_EACH_BLOCK(block, function)
        before_call[block->id] = after_call[block->id] =
            !aot_block_is_cold(block) && block->weight >= SELDOM && calls(block);
    spread(function, before_call, true);
    spread(function, after_call, false);
    self->needs_link = before_call;
    self->starts_linked = after_call;
    IR_EACH_BLOCK(block, function)
        self->needs_link[block->id] &= after_call[block->id];
    find_linked_starts(self);
}
