/* Linear scan over frame slots. Each variable has one interval, from the first step at which it is stored or
 * live to the last, and takes the slots of one of the same size whose interval is over. */
#include "interpreter/lower/lower.h"

static void cover(interp_variable *variable, uint32_t start, uint32_t end)
{
    variable->start = BASE_MIN(variable->start, start);
    variable->end = BASE_MAX(variable->end, end);
}

static void use(interp_variable *variable, uint32_t time)
{
    variable->needs_slot = true;
    cover(variable, time, time);
}

static void cover_set(interp_lowering *lowering, base_bitset set, uint32_t time)
{
    BASE_EACH_BIT(bit, set) {
        cover(interp_variable_of(lowering, lowering->liveness.variable_of[bit]), time, time);
    }
}

static void find_intervals(interp_lowering *lowering)
{
    ir_function *function = lowering->function;
    interp_variable *variables = lowering->variables.items;
    for (uint32_t id = 0; id < lowering->variables.count; id++)
        variables[id].start = UINT32_MAX;

    for (uint32_t i = 0; i < lowering->items.count; i++) {
        const interp_item *item = &lowering->items.items[i];
        const interp_operand *operands = &lowering->operands.items[item->first_operand];
        for (uint32_t j = 0; j < item->operand_count; j++)
            if (operands[j].kind == INTERP_OPERAND_SLOT) use(&variables[operands[j].id], 2 * i);
        if (item->stores) use(&variables[item->result->id], 2 * i + 1);
    }
    IR_EACH_BLOCK(block, function) {
        const interp_block *range = &lowering->blocks[block->id];
        if (range->first_item == range->end_item) continue;
        cover_set(lowering, lowering->liveness.live_in[block->id], 2 * range->first_item);
        cover_set(lowering, lowering->liveness.live_out[block->id], 2 * range->end_item - 1);
    }
    for (uint32_t id = 0; id < lowering->variables.count; id++) {
        if (!(function->variables.items[id]->flags & IR_ADDRESSED)) continue;
        /* Only a filter may name it, or only the code that the frame ran before this. */
        variables[id].needs_slot |=
            function->regions.count > 0 || function->variables.items[id]->flags & IR_ESCAPED;
        cover(&variables[id], 0, 2 * lowering->items.count - 1);
    }
}

/* Lists of variables, linked through one array. A link is one more than an id. */
typedef struct variable_lists {
    uint32_t *heads;
    uint32_t *links;
} variable_lists;

static variable_lists lists_new(const interp_lowering *lowering, size_t count)
{
    return (variable_lists){BASE_NEW_ARRAY(lowering->arena, uint32_t, count),
                            BASE_NEW_ARRAY(lowering->arena, uint32_t, lowering->variables.count)};
}

static void lists_push(variable_lists lists, size_t list, uint32_t id)
{
    lists.links[id] = lists.heads[list];
    lists.heads[list] = id + 1;
}

static bool lists_pop(variable_lists lists, size_t list, uint32_t *id)
{
    if (!lists.heads[list]) return false;
    *id = lists.heads[list] - 1;
    lists.heads[list] = lists.links[*id];
    return true;
}

static uint32_t slot_count(const interp_lowering *lowering, uint32_t id)
{
    const ir_value *variable = lowering->function->variables.items[id];
    return (ir_is_simd(variable) ? 16 : interp_size_in_frame(variable)) / sizeof(vm_slot);
}

/* Returns the size of all the variables. */
static uint64_t scan(interp_lowering *lowering)
{
    interp_variable *variables = lowering->variables.items;
    uint32_t time_count = 2 * lowering->items.count, id, dead;
    variable_lists starting = lists_new(lowering, time_count), ending = lists_new(lowering, time_count);
    variable_lists unused = lists_new(lowering, INTERP_MOST_REUSED_SLOTS + 1);
    for (id = 0; id < lowering->variables.count; id++)
        if (variables[id].needs_slot && variables[id].home == INTERP_HOME_FREE)
            lists_push(starting, variables[id].start, id);

    uint64_t size = lowering->fixed_size;
    for (uint32_t time = 0; time < time_count; time++) {
        while (lists_pop(starting, time, &id)) {
            uint32_t count = slot_count(lowering, id);
            if (count <= INTERP_MOST_REUSED_SLOTS && lists_pop(unused, count, &dead)) {
                variables[id].offset = variables[dead].offset;
            } else {
                variables[id].offset = (uint32_t)size;
                size += (uint64_t)count * sizeof(vm_slot);
            }
            if (count <= INTERP_MOST_REUSED_SLOTS) lists_push(ending, variables[id].end, id);
        }
        while (lists_pop(ending, time, &id))
            lists_push(unused, slot_count(lowering, id), id);
    }
    return size;
}

void interp_assign_slots(interp_lowering *lowering)
{
    find_intervals(lowering);
    lowering->variables_size = (uint32_t)scan(lowering);
    for (uint32_t id = 0; id < lowering->variables.count; id++) {
        interp_variable *variable = &lowering->variables.items[id];
        if (variable->home == INTERP_HOME_OUTGOING) variable->offset += lowering->variables_size;
    }
}
