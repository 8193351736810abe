#include "interpreter/lower/emit.h"

#include "compiler/build.h"
#include "vm/objects/object.h"

/* What it costs to use a form. */
enum {
    COST_OF_STORING_ACCUMULATOR = 1,
    COST_OF_STORING_CONSTANT = 4,
    COST_IMPOSSIBLE = 100,
};

static const ir_value **accumulator_for(const interp_lowering *lowering, const ir_value *value)
{
    static const uint8_t indices[] = {[IR_R4] = 1, [IR_R8] = 2, [IR_STRUCT] = 3};
    return (const ir_value **)&lowering->accumulators[indices[value->type]];
}

bool interp_is_in_accumulator(const interp_lowering *lowering, const ir_value *value)
{
    const ir_value *held = *accumulator_for(lowering, value);
    if (!held || !ir_is_variable(value)) return false;
    const interp_variable *variable = interp_variable_of(lowering, value);
    return held == value || (held == variable->whole && !variable->offset);
}

ir_value *interp_temporary_like(interp_lowering *lowering, const ir_value *model)
{
    BASE_PUSH(lowering->arena, lowering->variables, (interp_variable){.bit = BASE_NO_BIT});
    return ir_variable_new(lowering->function, (ir_type)model->type, model->class);
}

ir_value *interp_temporary(interp_lowering *lowering, ir_type type)
{
    return interp_temporary_like(lowering, &(ir_value){.type = (uint8_t)type});
}

static void require_slot(interp_lowering *lowering, const ir_value *variable)
{
    const ir_value *whole = interp_variable_of(lowering, variable)->whole;
    uint32_t pending = interp_variable_of(lowering, whole ? whole : variable)->pending;
    if (pending) lowering->items.items[pending - 1].stores = true;
}

const ir_value *interp_in_slot(interp_lowering *lowering, const ir_value *value)
{
    if (ir_is_variable(value)) {
        require_slot(lowering, value);
        return value;
    }
    ir_value *copy = interp_temporary(lowering, (ir_type)value->type);
    INTERP_EMIT(lowering, INTERP_STORE_8, NULL, interp_place_in(copy, 0), interp_wide_value(value));
    return copy;
}

void interp_overwrote(interp_lowering *lowering, const ir_value *variable)
{
    interp_variable_of(lowering, variable)->pending = 0;
    if (interp_is_in_accumulator(lowering, variable)) *accumulator_for(lowering, variable) = NULL;
}

bool interp_store_in_place(interp_lowering *lowering, interp_source place, const ir_value *value)
{
    /* An I4 would fill a slot. */
    if (!ir_is_variable(value) || value->type == IR_I4 || place.offset % (int32_t)ir_value_size(value))
        return false;
    const interp_variable *variable = interp_variable_of(lowering, value);
    if (!variable->is_used_once || !variable->pending || variable->pending != lowering->items.count)
        return false;
    interp_item *item = &BASE_LAST(lowering->items);
    if (item->stores || interp_step_traits(item->step) & INTERP_DELIVERS) return false;
    require_slot(lowering, place.value);
    item->stores = true;
    item->result = place.value;
    item->result_offset = (uint32_t)place.offset;
    return true;
}

/* ---- Operands ---- */

static void add_operand(interp_lowering *lowering, interp_operand_kind kind, uint32_t id, uint64_t value)
{
    BASE_PUSH(lowering->arena, lowering->operands, (interp_operand){kind, id, value});
    BASE_LAST(lowering->items).operand_count++;
}

void interp_add_word(interp_lowering *lowering, uint32_t word)
{
    add_operand(lowering, INTERP_OPERAND_WORD, 0, word);
}

void interp_add_wide(interp_lowering *lowering, uint64_t wide)
{
    add_operand(lowering, INTERP_OPERAND_WIDE, 0, wide);
}

void interp_add_pointer(interp_lowering *lowering, const void *pointer)
{
    add_operand(lowering, INTERP_OPERAND_POINTER, 0, (uintptr_t)pointer);
}

void interp_add_target(interp_lowering *lowering, const ir_block *block)
{
    lowering->blocks[block->id].is_target = true;
    add_operand(lowering, INTERP_OPERAND_TARGET, block->id, 0);
}

void interp_add_slot(interp_lowering *lowering, const ir_value *variable, int32_t offset)
{
    const interp_variable *part = interp_variable_of(lowering, variable);
    if (part->whole)
        add_operand(lowering, INTERP_OPERAND_SLOT, part->whole->id, part->offset + (uint64_t)offset);
    else
        add_operand(lowering, INTERP_OPERAND_SLOT, variable->id, (uint64_t)offset);
}

static void add_constant(interp_lowering *lowering, interp_source source)
{
    const ir_value *value = source.value;
    uint64_t bits = value->type == IR_R4 ? (vm_slot){.r4 = (float)value->real}.u4 : (uint64_t)value->integer;
    if (source.kind == INTERP_SOURCE_POINTER || value->kind > IR_REAL)
        interp_add_pointer(lowering, (const void *)(bits + (uint64_t)source.offset));
    else if (source.kind == INTERP_SOURCE_WIDE_VALUE || ir_value_size(value) == 8)
        interp_add_wide(lowering, bits);
    else
        interp_add_word(lowering, (uint32_t)bits);
}

static void add_source(interp_lowering *lowering, interp_source source, interp_place place)
{
    if (place == INTERP_PLACE_K)
        add_constant(lowering, source);
    else if (place == INTERP_PLACE_F)
        interp_add_slot(lowering, source.value, source.offset);
    else if (place == INTERP_PLACE_S)
        interp_add_slot(lowering, source.value, 0);
    if (source.kind == INTERP_SOURCE_POINTER && place != INTERP_PLACE_K)
        interp_add_word(lowering, (uint32_t)source.offset);
}

/* ---- Choosing a form ---- */

static interp_place present_place(const interp_lowering *lowering, interp_source source)
{
    if (source.kind == INTERP_SOURCE_NONE) return INTERP_PLACE_;
    if (source.kind == INTERP_SOURCE_PLACE) return INTERP_PLACE_F;
    if (ir_is_variable(source.value))
        return interp_is_in_accumulator(lowering, source.value) ? INTERP_PLACE_A : INTERP_PLACE_S;
    /* No step tests a constant address for null. */
    bool may_fault = source.kind == INTERP_SOURCE_POINTER && obj_is_near_null(source.value->address);
    return may_fault ? INTERP_PLACE_S : INTERP_PLACE_K;
}

static unsigned cost_of_form(unsigned form, unsigned present)
{
    unsigned cost = 0;
    for (unsigned i = 0; i < INTERP_SOURCE_LIMIT; i++) {
        interp_place wanted = INTERP_PLACE(form, i), place = INTERP_PLACE(present, i);
        if (wanted == place) continue;
        if (wanted != INTERP_PLACE_S || place == INTERP_PLACE_F) return COST_IMPOSSIBLE;
        cost += place == INTERP_PLACE_A ? COST_OF_STORING_ACCUMULATOR : COST_OF_STORING_CONSTANT;
    }
    return cost;
}

typedef struct choice {
    unsigned step;
    unsigned cost;
} choice;

static choice cheapest_step(unsigned operation, unsigned present)
{
    choice best = {0, COST_IMPOSSIBLE};
    unsigned end = interp_operations[operation + 1].first_step;
    for (unsigned step = interp_operations[operation].first_step; step < end && best.cost; step++) {
        unsigned cost = cost_of_form(interp_steps[step].form, present);
        if (cost < best.cost) best = (choice){step, cost};
    }
    return best;
}

static bool is_live_on_throw(const interp_lowering *lowering, const interp_variable *variable)
{
    const ir_region *region = lowering->block->region;
    return region && variable->bit != BASE_NO_BIT &&
           base_bitset_has(lowering->liveness.live_on_throw[region->id], variable->bit);
}

static void assign(interp_lowering *lowering, const ir_value *result)
{
    interp_item *item = &BASE_LAST(lowering->items);
    interp_variable *variable = interp_variable_of(lowering, result);
    bool is_cached = ir_is_register(result) &&
                     (result->type != IR_STRUCT || !(interp_step_traits(item->step) & INTERP_CALLS));
    item->result = result;
    item->stores = !is_cached || is_live_on_throw(lowering, variable);
    *accumulator_for(lowering, result) = is_cached ? result : NULL;
    variable->pending = lowering->items.count;
    BASE_PUSH(lowering->arena, lowering->assigned, result);
}

void interp_emit_sources(interp_lowering *lowering, unsigned operation, const ir_value *result,
                         const interp_source given[INTERP_SOURCE_LIMIT])
{
    interp_source sources[INTERP_SOURCE_LIMIT] = {given[0], given[1], given[2]};
    unsigned first = present_place(lowering, given[0]), second = present_place(lowering, given[1]);
    unsigned traits = interp_operations[operation].traits;
    choice best = cheapest_step(operation, first | second << 3 | present_place(lowering, given[2]) << 6);
    if (best.cost && (traits & INTERP_COMMUTES)) {
        choice swapped = cheapest_step(operation, second | first << 3);
        if (swapped.cost < best.cost) {
            best = swapped;
            sources[0] = given[1];
            sources[1] = given[0];
        }
    }
    BASE_ASSERT(best.cost < COST_IMPOSSIBLE);

    unsigned form = interp_steps[best.step].form;
    for (unsigned i = 0; i < INTERP_SOURCE_LIMIT; i++) {
        if (INTERP_PLACE(form, i) == INTERP_PLACE_S || INTERP_PLACE(form, i) == INTERP_PLACE_F)
            sources[i].value = interp_in_slot(lowering, sources[i].value);
    }
    BASE_PUSH(lowering->arena, lowering->items,
              (interp_item){(uint16_t)best.step, .first_operand = lowering->operands.count,
                            .fallback = lowering->fallback, .origin = lowering->instruction,
                            .region = lowering->block->region});
    lowering->fallback = NULL;
    for (unsigned i = 0; i < INTERP_SOURCE_LIMIT; i++)
        add_source(lowering, sources[i], INTERP_PLACE(form, i));

    if (traits & INTERP_CLOBBERS)
        for (size_t i = 0; i < BASE_COUNT(lowering->accumulators); i++)
            lowering->accumulators[i] = NULL;
    if (result) assign(lowering, result);
}

void interp_emit(interp_lowering *lowering, unsigned operation, const ir_value *result)
{
    INTERP_EMIT(lowering, operation, result, {INTERP_SOURCE_NONE, 0, NULL});
}

/* ---- The end of a block ---- */

static bool is_live_into(const interp_lowering *lowering, const ir_block *block, const ir_value *variable)
{
    uint32_t bit = interp_variable_of(lowering, variable)->bit;
    return bit != BASE_NO_BIT && base_bitset_has(lowering->liveness.live_in[block->id], bit);
}

static bool is_wanted_elsewhere(const interp_lowering *lowering, const ir_value *variable,
                                const ir_block *here)
{
    if (interp_variable_of(lowering, variable)->bit == BASE_NO_BIT) return false;
    for (uint32_t i = 0; i < lowering->block->successor_count; i++) {
        const ir_block *successor = lowering->block->successors[i];
        if (successor != here && is_live_into(lowering, successor, variable)) return true;
    }
    return false;
}

void interp_end_block(interp_lowering *lowering, const ir_block *continued)
{
    /* A value that is only in an accumulator need not be stored yet, unless a different handler could read
     * it. */
    const ir_block *carried = continued && continued->region == lowering->block->region ? continued : NULL;
    for (uint32_t i = 0; i < lowering->assigned.count; i++) {
        const ir_value *variable = lowering->assigned.items[i];
        bool stays = carried && interp_is_in_accumulator(lowering, variable);
        if (is_wanted_elsewhere(lowering, variable, stays ? carried : NULL)) require_slot(lowering, variable);
        if (!stays) interp_variable_of(lowering, variable)->pending = 0;
    }
    lowering->assigned.count = 0;
    for (size_t i = 0; i < BASE_COUNT(lowering->accumulators); i++) {
        if (!continued) lowering->accumulators[i] = NULL;
        if (carried && lowering->accumulators[i])
            BASE_PUSH(lowering->arena, lowering->assigned, lowering->accumulators[i]);
    }
}
