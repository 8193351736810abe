#include "transform/inline/inline.h"

#include "transform/graph.h"
#include "vm/loader/patch.h"

bool inline_may_see_patch(const ir_instruction *instruction)
{
    if (instruction->opcode == IR_CAUGHT) return true;
    if (instruction->flags & IR_VOLATILE && instruction->result)
        return instruction->site.frame && inline_is_patchable(instruction->site.frame->method);
    return instruction->opcode != IR_INITIALIZE && ir_effects(instruction) & IR_RUNS_CODE &&
           !(instruction->flags & IR_TAIL);
}

static bool needs_guard(const ir_block *block)
{
    for (const ir_instruction *at = block->first; block->last->opcode == IR_JUMP && at; at = at->next)
        if (inline_may_see_patch(at)) return true;
    return false;
}

static void add_guard(ir_function *function, ir_block *block, ir_block *fallback)
{
    opt_rewrite(function, block->last, IR_BRANCH_REPLACED, NULL, NULL);
    block->last->flags = IR_UNNEEDED;
    ir_block_set_successors(function, block, (ir_block *[]){fallback, block->successors[0]}, 2);
}

static ir_block *copy_for_fallback(ir_function *function, const ir_block *block)
{
    ir_block *copy = opt_clone_block(function, block);
    copy->flags |= IR_BLOCK_FALLBACK | IR_BLOCK_COLD;
    copy->weight = 0;
    return copy;
}

static ir_region **counterpart_of(inliner *self, const ir_region *region)
{
    while (self->fallbacks.count <= region->id)
        BASE_PUSH(self->optimizer->scratch, self->fallbacks, NULL);
    return &self->fallbacks.items[region->id];
}

static ir_region *region_for_fallback(inliner *self, const ir_region *region);

/* A copy of a block that ends in a guard or leaves the function, which goes on in the fallback. */
static ir_block *lead_into_fallback(inliner *self, const ir_block *block)
{
    ir_block *copy = copy_for_fallback(self->function, block);
    BASE_ASSERT(block->last->opcode == IR_BRANCH_REPLACED || !block->successor_count);
    if (block->successor_count) opt_end_with_jump(self->function, copy, block->successors[0]);
    copy->region = region_for_fallback(self, block->region);
    return copy;
}

static ir_region *copy_region(inliner *self, const ir_region *region)
{
    ir_region *copy = ir_region_new(self->function, region->kind, NULL);
    copy->class = region->class;
    return *counterpart_of(self, region) = copy;
}

/* To the function around it, an exception from a callee's fallback is like one from the call. So the
 * handler's first block serves as it is, whatever the other passes have made of it since the fallback was
 * started. */
static ir_region *region_for_fallback(inliner *self, const ir_region *region)
{
    if (!region) return NULL;
    if (*counterpart_of(self, region)) return *counterpart_of(self, region);
    ir_region *copy = copy_region(self, region);
    copy->outer = region_for_fallback(self, region->outer);
    copy->handler = lead_into_fallback(self, region->handler);
    return copy;
}

/* Copies the last blocks and regions, and guards the originals. Their only way out is to `exit`. */
static ir_block *copy_last(inliner *self, uint32_t first_block, uint32_t first_region, const ir_block *exit)
{
    ir_function *function = self->function;
    uint32_t block_end = function->blocks.count, region_end = function->regions.count,
             shift = block_end - first_block;
    for (uint32_t id = first_block; id < block_end; id++)
        copy_for_fallback(function, function->blocks.items[id]);
    for (uint32_t id = first_region; id < region_end; id++)
        copy_region(self, function->regions.items[id])->handler =
            function->blocks.items[function->regions.items[id]->handler->id + shift];
    for (uint32_t id = first_region; id < region_end; id++) {
        ir_region *outer = region_for_fallback(self, function->regions.items[id]->outer);
        (*counterpart_of(self, function->regions.items[id]))->outer = outer;
    }

    ir_block *exit_copy = exit ? lead_into_fallback(self, exit) : NULL;
    for (uint32_t id = first_block; id < block_end; id++) {
        ir_block *block = function->blocks.items[id], *copy = function->blocks.items[id + shift];
        copy->region = region_for_fallback(self, block->region);
        for (uint32_t i = 0; i < copy->successor_count; i++)
            copy->successors[i] = copy->successors[i] == exit
                                      ? exit_copy
                                      : function->blocks.items[copy->successors[i]->id + shift];
        if (needs_guard(block)) add_guard(function, block, copy->successors[0]);
    }
    return function->blocks.items[first_block + shift];
}

void inline_start_fallback(inliner *self)
{
    if (self->optimizer->has_fallback) return;
    self->optimizer->has_fallback = true;
    ir_block *entry = self->function->blocks.items[0];
    ir_block *entry_copy = copy_last(self, 0, 0, NULL);
    /* The interpreter's stale code is never entered, but a native module's is. The entry holds only a jump.
     */
    if (self->optimizer->config->target == OPT_TARGET_C) add_guard(self->function, entry, entry_copy);
}

void inline_extend_fallback(inliner *self, uint32_t first_block, uint32_t first_region, ir_block *rest)
{
    ir_function *function = self->function;
    bool has_calls = false;
    for (uint32_t id = first_block; id < function->blocks.count; id++)
        has_calls |= needs_guard(function->blocks.items[id]);
    if (has_calls) copy_last(self, first_block, first_region, rest);
    if (rest->last->opcode != IR_BRANCH_REPLACED) return;
    /* The call is gone, so whatever relied on its guard now relies on the ones before. */
    if (!(rest->last->flags & IR_UNNEEDED)) BASE_PUSH(self->optimizer->scratch, self->protected, rest);
    opt_end_with_jump(function, rest, rest->successors[1]);
}

static bool may_fold_patchable(const ir_instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        if (operand->kind == IR_STATIC && operand->field->kind == VM_FIELD_STATIC &&
            operand->field->attributes & META_FIELD_INIT_ONLY && vm_static_is_patchable(operand->field))
            return true;
    }
    return false;
}

static bool has_loop(optimizer *owner)
{
    opt_graph graph = opt_find_graph(owner, owner->function);
    for (uint32_t i = 0; i < graph.count; i++) {
        const opt_node *node = graph.order[i];
        for (uint32_t j = 0; j < node->successors.count; j++)
            if (node->successors.items[j]->rank <= node->rank) return true;
    }
    return false;
}

void inline_protect_statics(inliner *self)
{
    optimizer *owner = self->optimizer;
    BASE_VECTOR(ir_block *) readers = {0};
    bool has_calls = false;
    if (self->function->portable) return;
    IR_EACH_BLOCK(block, self->function) {
        if (opt_is_fallback(block)) continue;
        bool reads = false;
        IR_EACH_INSTRUCTION(instruction, block) {
            reads = reads || may_fold_patchable(instruction);
            has_calls = has_calls || inline_may_see_patch(instruction);
        }
        if (reads) BASE_PUSH(owner->scratch, readers, block);
    }
    if (!readers.count || !has_calls || !has_loop(owner)) return;
    owner->keeps_static_loads |= self->has_no_fallback;
    if (self->has_no_fallback) return;
    inline_start_fallback(self);
    for (uint32_t i = 0; i < readers.count; i++)
        BASE_PUSH(owner->scratch, self->protected, readers.items[i]);
}

void inline_mark_guards(inliner *self)
{
    typedef BASE_VECTOR(ir_block *) block_list;
    optimizer *owner = self->optimizer;
    block_list *predecessors = OPT_BY_BLOCK(owner, block_list);
    bool *is_seen = OPT_BY_BLOCK(owner, bool);
    IR_EACH_BLOCK(block, self->function) {
        for (uint32_t i = 0; !opt_is_fallback(block) && i < block->successor_count; i++)
            BASE_PUSH(owner->scratch, predecessors[block->successors[i]->id], block);
    }
    while (self->protected.count) {
        const block_list *before = &predecessors[BASE_POP(self->protected)->id];
        for (uint32_t i = 0; i < before->count; i++) {
            ir_block *block = before->items[i];
            if (block->last->opcode == IR_BRANCH_REPLACED)
                block->last->flags = 0;
            else if (!is_seen[block->id])
                BASE_PUSH(owner->scratch, self->protected, block);
            is_seen[block->id] = true;
        }
    }
}
