#include "transform/inline/inline.h"

void inline_enqueue(inliner *self, inline_site site)
{
    BASE_PUSH(self->optimizer->scratch, self->queue, site);
    inline_site *heap = self->queue.items;
    uint32_t at = self->queue.count - 1;
    for (; at && heap[(at - 1) / 2].block->weight < site.block->weight; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = site;
}

static void end_block_after(ir_function *function, ir_block *block, ir_instruction *last)
{
    ir_builder builder = {function, block, NULL, last ? last->site : block->site};
    ir_emit_jump(&builder, ir_block_split(function, block, last));
}

void inline_find_calls(inliner *self, uint32_t first)
{
    ir_function *function = self->function;
    bool is_guarded = self->optimizer->has_fallback && !first;
    if (!first && !is_guarded) end_block_after(function, function->blocks.items[0], NULL);
    for (uint32_t id = first; id < function->blocks.count; id++) {
        ir_block *block = function->blocks.items[id];
        ir_instruction *at = opt_is_fallback(block) ? NULL : block->first;
        while (at && !inline_may_see_patch(at))
            at = at->next;
        if (!at) continue;
        if (at->opcode == IR_CAUGHT && at->next->opcode == IR_CAUGHT_TARGET) at = at->next;
        if (!is_guarded && at->next->opcode != IR_JUMP && at->next->opcode != IR_UNREACHABLE)
            end_block_after(function, block, at);
        if ((at->opcode == IR_CALL || at->opcode == IR_CALL_VIRTUAL) && !(at->flags & IR_SETTLED) &&
            block->successor_count)
            inline_enqueue(self, (inline_site){block, at});
    }
}

static void adopt_variables(ir_function *function, const ir_function *callee)
{
    for (uint32_t id = 0; id < callee->variables.count; id++) {
        ir_value *variable = callee->variables.items[id];
        variable->flags &= IR_ADDRESSED | IR_ESCAPED;
        variable->id = function->variables.count;
        BASE_PUSH(function->arena, function->variables, variable);
    }
    for (uint32_t i = 0; i < callee->assumptions.count; i++)
        ir_assume(function, callee->assumptions.items[i].kind, callee->assumptions.items[i].subject,
                  callee->assumptions.items[i].class);
}

static void adopt_blocks(ir_function *function, const ir_function *callee, inline_site site, ir_block *rest)
{
    for (uint32_t id = 0; id < callee->regions.count; id++) {
        ir_region *region = callee->regions.items[id];
        if (!region->outer) region->outer = site.block->region;
        region->id = function->regions.count;
        BASE_PUSH(function->arena, function->regions, region);
    }
    for (uint32_t id = 0; id < callee->blocks.count; id++) {
        ir_block *block = callee->blocks.items[id];
        if (!block->region) block->region = site.block->region;
        block->flags |= site.block->flags & IR_BLOCK_COLD;
        block->weight *= site.block->weight;
        block->id = function->blocks.count;
        BASE_PUSH(function->arena, function->blocks, block);
        if (block->last->opcode != IR_RETURN) continue;
        if (block->last->previous) block->last->previous->flags &= (uint16_t)~IR_TAIL;
        ir_builder builder = opt_builder_at(function, block, block->last);
        if (site.call->result) IR_EMIT(&builder, IR_MOVE, site.call->result, block->last->operands[0]);
        opt_end_with_jump(function, block, rest);
    }
}

void inline_splice(inliner *self, inline_site site, ir_function *callee)
{
    ir_function *function = self->function;
    ir_instruction *call = site.call;
    ir_frame *frame = (ir_frame *)callee->root;
    frame->caller = call->site;
    frame->depth = call->site.frame->depth + 1;
    ir_assume(function, IR_ASSUMES_BODY, callee->method, NULL);
    adopt_variables(function, callee);

    ir_block *rest = ir_block_split(function, site.block, call);
    ir_remove(site.block, call);
    ir_builder builder = {function, site.block, NULL, call->site};
    if (call->flags & IR_NULL_CHECKED) IR_EMIT(&builder, IR_CHECK_NULL, NULL, call->operands[1]);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        IR_EMIT(&builder, IR_MOVE, callee->variables.items[i], call->operands[i + 1]);
    ir_emit_jump(&builder, callee->blocks.items[0]);

    uint32_t first_block = function->blocks.count, first_region = function->regions.count;
    adopt_blocks(function, callee, site, rest);
    inline_find_calls(self, first_block);
    if (self->optimizer->has_fallback) inline_extend_fallback(self, first_block, first_region, rest);
}
