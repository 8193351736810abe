/* Branches, and how the stack passes from block to block.
 *
 * A block is imported only once it is reached, the first in IL order first. So as a rule all the edges into
 * it are known by then: what they agree on stays on the stack as it is, and for the rest, moves are added to
 * the ends of its predecessors. A block that a later edge may still reach gets a variable for every item. */
#include "compiler/importer/flow.h"

#include "compiler/tidy.h"
#include "vm/threads/poll.h"

#include <stdlib.h>

static ir_function *function_of(const importer *self, const import_block *block)
{
    const import_scope *body = block->scope->body;
    return body->kind == IMPORT_SCOPE_FILTER ? body->clause->filter : self->function;
}

ir_block *import_reach(importer *self, import_block *block)
{
    if (block->code) return block->code;
    ir_region *region = import_open_scope(self, block->scope);
    block->code =
        ir_block_new(function_of(self, block), region, (ir_site){self->function->root, block->start});
    base_bitset_add(self->pending, block->index);
    self->first_pending = BASE_MIN(self->first_pending, block->index);
    return block->code;
}

ir_block *import_new_block(importer *self)
{
    return ir_block_new(self->builder.function, self->builder.block->region, self->builder.site);
}

ir_block *import_skip_if(importer *self, ir_condition condition, ir_value *first, ir_value *second)
{
    ir_block *otherwise = import_new_block(self), *after = import_new_block(self);
    ir_emit_branch(&self->builder, condition, first, second, after, otherwise);
    self->builder.block = otherwise;
    return after;
}

void import_join(importer *self, ir_block *block)
{
    ir_emit_jump(&self->builder, block);
    self->builder.block = block;
}

static bool can_merge(const ir_value *first, const ir_value *second)
{
    if (first->type == IR_STRUCT || second->type == IR_STRUCT)
        return first->type == second->type && first->class->size == second->class->size;
    if (first->type == IR_REFERENCE || second->type == IR_REFERENCE)
        return ir_value_size(first) == ir_value_size(second) && first->type != IR_R8 && second->type != IR_R8;
    return ir_is_float(first->type) == ir_is_float(second->type);
}

static void require_merge(importer *self, const ir_value *first, const ir_value *second)
{
    if (!can_merge(first, second)) import_reject(self, "two paths leave different types on the stack");
}

static ir_value *converted_for(importer *self, const ir_value *variable, ir_value *value)
{
    if (ir_value_size(variable) == ir_value_size(value)) return value;
    return import_convert_value(self, value, ir_storage_of_type(variable->type), 0);
}

/* The stack may hold the target's own variables, in any order, so all are read before any is assigned. */
static ir_block *link_to_imported(importer *self, import_block *target, const import_item *stack)
{
    BASE_ASSERT(target->stack_variables);
    ir_builder from = self->builder;
    ir_block *edge = self->builder.block = import_new_block(self);
    ir_value **values = BASE_NEW_ARRAY(self->arena, ir_value *, target->stack_depth);
    for (uint32_t i = 0; i < target->stack_depth; i++) {
        import_item item = stack[i];
        ir_value *variable = target->stack_variables[i], *value = import_compute(self, &item);
        require_merge(self, variable, value);
        if (ir_value_size(value) > ir_value_size(variable)) {
            import_widening *widening = BASE_NEW(self->arena, import_widening);
            *widening = (import_widening){self->widenings, target->start, i};
            self->widenings = widening;
        }
        value = converted_for(self, variable, value);
        values[i] = value == variable || !ir_is_variable(value) ? value : import_copy(self, value);
    }
    for (uint32_t i = 0; i < target->stack_depth; i++)
        if (values[i] != target->stack_variables[i])
            IR_EMIT(&self->builder, IR_MOVE, target->stack_variables[i], values[i]);
    ir_emit_jump(&self->builder, target->code);
    self->builder = from;
    return edge;
}

ir_block *import_link(importer *self, import_block *target, const import_item *stack, uint32_t depth,
                      uint64_t not_null)
{
    ir_block *code = import_reach(self, target);
    target->not_null = target->ways_seen ? target->not_null & not_null : not_null;
    if (target->ways_seen++ && depth != target->stack_depth)
        import_reject(self, "two paths reach IL_%04x with stacks of different depths", target->start);
    target->stack_depth = depth;
    if (!depth) return code;
    import_spend(self, depth);
    if (target->is_imported) return link_to_imported(self, target, stack);
    if (!target->edges || target->edges->from != self->builder.block) {
        import_edge *edge = BASE_NEW(self->arena, import_edge);
        *edge = (import_edge){.next = target->edges, .from = self->builder.block, .stack = stack};
        target->edges = edge;
    }
    return code;
}

static const import_item *snapshot(importer *self)
{
    if (!self->stack.count) return NULL;
    return base_arena_copy(self->arena, self->stack.items, self->stack.count * sizeof(import_item));
}

void import_enter(importer *self, import_block *target)
{
    ir_block *successor = import_link(self, target, snapshot(self), self->stack.count, self->not_null);
    if (self->stack.count && !target->is_imported && import_producer(self, import_peek(self, 0)))
        target->edges->unshared = import_peek(self, 0)->value;
    ir_emit_jump(&self->builder, successor);
}

static import_block *branch_target(importer *self, int64_t offset)
{
    const import_scope *scope = self->block->scope;
    if (offset >= self->body.il.code_size) import_reject(self, "control runs past the end of the method");
    if (offset < scope->start || offset >= scope->end)
        import_reject(self, "only leave can go out of a try block or handler");
    import_block *target = self->block_at[offset];
    if (scope->depth < target->entry_depth) import_reject(self, "control goes into a try block or handler");
    return target;
}

void import_jump(importer *self, uint32_t target)
{
    import_enter(self, branch_target(self, target));
}

static uint64_t proved_not_null(const importer *self, const import_test *test, bool holds)
{
    const import_variable *variable = import_variable_of(self, test->first);
    bool is_against_null =
        test->first->type == IR_REFERENCE && test->second->kind == IR_INTEGER && !test->second->integer;
    return variable && is_against_null && test->condition == (holds ? IR_NOT_EQUAL : IR_EQUAL) ? variable->bit
                                                                                               : 0;
}

void import_branch(importer *self, import_test test)
{
    uint32_t targets[] = {(uint32_t)self->instruction.integer, self->instruction.end};
    if (!test.first || targets[0] == targets[1]) {
        import_jump(self, targets[!test.holds]);
        return;
    }
    const import_item *stack = snapshot(self);
    ir_block *successors[2];
    for (size_t i = 0; i < 2; i++) {
        uint64_t not_null = self->not_null | proved_not_null(self, &test, i == 0);
        successors[i] =
            import_link(self, branch_target(self, targets[i]), stack, self->stack.count, not_null);
    }
    ir_emit_branch(&self->builder, test.condition, test.first, test.second, successors[0], successors[1]);
}

static int64_t switch_target(const importer *self, uint32_t index)
{
    const il_instruction *instruction = &self->instruction;
    return index < il_target_count(instruction) ? il_target(&self->body.il, instruction, index)
                                                : instruction->end;
}

void import_switch(importer *self)
{
    ir_value *value = import_pop_as(self, vm_known.int32);
    if (value->kind == IR_INTEGER) {
        import_enter(self, branch_target(self, switch_target(self, (uint32_t)value->integer)));
        return;
    }
    uint32_t count = il_target_count(&self->instruction) + 1;
    const import_item *stack = snapshot(self);
    ir_block **successors = BASE_NEW_ARRAY(self->arena, ir_block *, count);
    for (uint32_t i = 0; i < count; i++)
        successors[i] = import_link(self, branch_target(self, switch_target(self, i)), stack,
                                    self->stack.count, self->not_null);
    IR_EMIT(&self->builder, IR_SWITCH, NULL, value);
    self->builder.block->successors = successors;
    self->builder.block->successor_count = count;
}

void import_return(importer *self)
{
    vm_class *class = self->function->result;
    ir_value *result = class->storage == VM_STORAGE_VOID ? NULL : import_pop_as(self, class);
    if (self->stack.count) import_reject(self, "the stack is not empty at the return");
    if (self->block && self->block->scope->parent)
        import_reject(self, "a try block or handler cannot return");
    result = import_unpin(self, result);
    if (self->monitor) import_exit_monitor(self);
    ir_emit_return(&self->builder, result);
}

static bool edges_agree(const import_block *block, uint32_t slot, import_item *agreed)
{
    *agreed = block->edges->stack[slot];
    for (const import_edge *edge = block->edges->next; edge; edge = edge->next) {
        const import_item *item = &edge->stack[slot];
        if (item->form != agreed->form || item->offset != agreed->offset || item->class != agreed->class ||
            item->value->type != agreed->value->type || !ir_values_match(item->value, agreed->value))
            return false;
        agreed->not_null &= item->not_null;
    }
    return true;
}

static void build_at_end_of(importer *self, const import_edge *edge)
{
    self->builder.block = edge->from;
    self->builder.before = edge->from->last;
    self->builder.site = edge->from->last->site;
}

/* What is known of the value on every incoming edge. */
static vm_class *common_class(const import_block *block, ir_type type)
{
    const ir_value *first = block->edges->merging.value;
    bool are_bytes = type == IR_I4, are_alike = true;
    for (const import_edge *edge = block->edges; edge; edge = edge->next) {
        const ir_value *value = edge->merging.value;
        are_bytes = are_bytes && import_fits(value, VM_STORAGE_U1);
        are_alike = are_alike && ir_is_variable(value) && value->class == first->class;
    }
    if (are_bytes) return vm_known.uint8;
    return are_alike ? first->class : NULL;
}

static bool is_widened(importer *self, const import_block *block, uint32_t slot)
{
    for (const import_widening *widening = self->widenings; widening; widening = widening->next) {
        if (widening->offset == block->start && widening->slot == slot) return true;
        import_spend(self, 1);
    }
    return false;
}

static import_item merge(importer *self, import_block *block, uint32_t slot, bool is_complete)
{
    const ir_value *widest = NULL;
    bool not_null = is_complete;
    for (import_edge *edge = block->edges; edge; edge = edge->next) {
        build_at_end_of(self, edge);
        edge->merging = edge->stack[slot];
        const ir_value *value = import_compute(self, &edge->merging);
        if (widest) require_merge(self, widest, value);
        if (!widest || ir_value_size(value) > ir_value_size(widest) || value->type == IR_I8) widest = value;
        not_null &= edge->merging.not_null;
    }
    ir_type type = (ir_type)widest->type;
    if (is_widened(self, block, slot)) type = type == IR_I4 ? IR_I8 : type == IR_R4 ? IR_R8 : type;
    vm_class *class = type == IR_STRUCT ? widest->class : is_complete ? common_class(block, type) : NULL;
    ir_value *variable = ir_variable_new(self->builder.function, type, class);
    for (import_edge *edge = block->edges; edge; edge = edge->next) {
        build_at_end_of(self, edge);
        self->duplicated = edge->stack[slot].value == edge->unshared ? NULL : edge->stack[slot].value;
        import_item item = import_item_of(converted_for(self, variable, edge->merging.value));
        import_assign(self, variable, &item);
    }
    return (import_item){.value = variable, .not_null = not_null};
}

static void receive_stack(importer *self, import_block *block, bool is_complete)
{
    uint32_t depth = block->stack_depth;
    self->stack.count = 0;
    if (!depth) return;
    BASE_RESERVE(self->arena, self->stack, depth);
    if (!is_complete) block->stack_variables = BASE_NEW_ARRAY(self->arena, ir_value *, depth);
    /* From the top, where the result of a predecessor's last instruction is. */
    for (uint32_t slot = depth; slot--;) {
        import_item *item = &self->stack.items[slot];
        if (!is_complete || !edges_agree(block, slot, item)) *item = merge(self, block, slot, is_complete);
        if (!is_complete) block->stack_variables[slot] = item->value;
    }
    self->stack.count = depth;
}

bool import_begin_block(importer *self)
{
    uint32_t index = base_bitset_next(self->pending, self->first_pending);
    if (index == BASE_NO_BIT) return false;
    vm_safe_point();
    base_bitset_remove(self->pending, index);
    self->first_pending = index;
    import_block *block = self->block = self->blocks.items[index];
    block->is_imported = true;
    bool is_complete = !block->is_in_loop || block->ways_seen == block->ways_in;
    /* Code that starts at a loop's head has no facts there. So the code that hands it a frame must drop its
     * own, or it could treat as dead a variable that the other still tests. */
    bool may_hand_over = self->function->fixed_slots && import_is_loop_entry(self, block);
    self->not_null = is_complete && !may_hand_over ? block->not_null : 0;
    self->initialized = NULL;
    self->builder.function = function_of(self, block);
    receive_stack(self, block, is_complete);
    self->builder = (ir_builder){self->builder.function, block->code, NULL, block->code->site};
    if (import_is_loop_entry(self, block) && !block->stack_depth) block->code->flags |= IR_BLOCK_LOOP_ENTRY;
    return true;
}

bool import_is_loop_entry(const importer *self, const import_block *block)
{
    return block->loop_end && block->scope->body == self->whole &&
           !(self->method->implementation & META_IMPL_SYNCHRONIZED);
}

static int compare_blocks(const void *first, const void *second)
{
    const ir_block *a = *(ir_block *const *)first, *b = *(ir_block *const *)second;
    if (a->site.il_offset != b->site.il_offset) return a->site.il_offset < b->site.il_offset ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

void import_finish_blocks(ir_function *function)
{
    qsort((void *)(function->blocks.items + 1), function->blocks.count - 1, sizeof(ir_block *),
          compare_blocks);
    for (uint32_t id = 0; id < function->blocks.count; id++)
        function->blocks.items[id]->id = id;
    ir_tidy_blocks(function);
}
