/* General steps. Each does the work of several others, told apart by further operands, and is a little slower
 * than they are. A fused instruction that is made of them fits far more code, so fuse.c puts one in a step's
 * place where that saves a dispatch:
 *
 *     a step that stores its result      for the same step that does not
 *     IF_WITHIN                          for any comparison of an integer with a small constant
 *     IF_OUTCOME                         for any comparison of two integers
 *     MOVE                               for a copy to a slot, from another or from a small constant */
#include "interpreter/lower/lower.h"

enum {
    CONDITION_COUNT = INTERP_IF_EQUAL_I8 - INTERP_IF_EQUAL_I4,
    MOST_OPERANDS = 5,
};

typedef struct general {
    unsigned step;
    uint32_t count;
    interp_operand operands[MOST_OPERANDS];
} general;

static void add(general *found, interp_operand operand)
{
    found->operands[found->count++] = operand;
}

static void add_word(general *found, uint64_t word)
{
    add(found, (interp_operand){INTERP_OPERAND_WORD, 0, word});
}

static bool fits_word(uint64_t value)
{
    return (int64_t)value == (int32_t)value;
}

/* For a test whose first source is in a slot or the accumulator. Those are an operation's first two steps. */
static general start_test(unsigned operation, const interp_item *item, const interp_operand **operands)
{
    bool is_in_slot = INTERP_PLACE(interp_steps[item->step].form, 0) == INTERP_PLACE_S;
    general found = {.step = interp_operations[operation].first_step + (is_in_slot ? 0U : 1U)};
    if (is_in_slot) add(&found, *(*operands)++);
    return found;
}

/* The values that pass are those from `least` up to `end`, wrapping around. They must be some, but not all.
 */
static general test_range(general found, bool is_wide, uint64_t least, uint64_t end, interp_operand target)
{
    uint64_t extent = end - least - 1;
    if (is_wide ? least == end || !fits_word(least) || !fits_word(extent) : (uint32_t)least == (uint32_t)end)
        return (general){0};
    add_word(&found, least);
    add_word(&found, extent);
    add(&found, target);
    return found;
}

static general test_constant(general found, bool is_wide, ir_condition condition, uint64_t bound,
                             interp_operand target)
{
    uint64_t lowest = condition >= IR_BELOW ? 0 : (uint64_t)1 << (is_wide ? 63 : 31);
    switch (condition) {
    case IR_EQUAL: return test_range(found, is_wide, bound, bound + 1, target);
    case IR_NOT_EQUAL: return test_range(found, is_wide, bound + 1, bound, target);
    case IR_LESS:
    case IR_BELOW: return test_range(found, is_wide, lowest, bound, target);
    case IR_GREATER_EQUAL:
    case IR_ABOVE_EQUAL: return test_range(found, is_wide, bound, lowest, target);
    default: return (general){0};
    }
}

static general generalize_test(const interp_item *item, const interp_operand *operands)
{
    static const uint8_t outcomes[] = {
        [IR_EQUAL] = 2,   [IR_NOT_EQUAL] = 5,     [IR_LESS] = 1,  [IR_LESS_EQUAL] = 3,
        [IR_GREATER] = 4, [IR_GREATER_EQUAL] = 6, [IR_BELOW] = 1, [IR_BELOW_EQUAL] = 3,
        [IR_ABOVE] = 4,   [IR_ABOVE_EQUAL] = 6};
    const interp_step_info *info = &interp_steps[item->step];
    bool is_wide = info->operation >= INTERP_IF_EQUAL_I8;
    ir_condition condition = (ir_condition)((info->operation - INTERP_IF_EQUAL_I4) % CONDITION_COUNT);
    if (INTERP_PLACE(info->form, 1) == INTERP_PLACE_K) {
        general found = start_test(is_wide ? INTERP_IF_WITHIN_I8 : INTERP_IF_WITHIN_I4, item, &operands);
        if (operands[0].kind == INTERP_OPERAND_POINTER) return (general){0};
        return test_constant(found, is_wide, condition, operands[0].value, operands[1]);
    }
    general found = start_test(is_wide ? INTERP_IF_OUTCOME_I8 : INTERP_IF_OUTCOME_I4, item, &operands);
    add(&found, operands[0]);
    add_word(&found, condition >= IR_BELOW ? 0 : 1U << 31);
    add_word(&found, outcomes[condition]);
    add(&found, operands[1]);
    return found;
}

static general generalize_move(const interp_item *item, const interp_operand *operands)
{
    bool is_constant = item->step == INTERP_STEP_STORE_8_FK;
    /* A field need not be aligned. */
    if (operands[0].value % sizeof(vm_slot) ||
        (is_constant && (operands[1].kind != INTERP_OPERAND_WIDE || !fits_word(operands[1].value))))
        return (general){0};
    general found = {.step = INTERP_STEP_MOVE_};
    add(&found, operands[0]);
    add(&found, operands[!is_constant]);
    add_word(&found, is_constant ? 0 : UINT32_MAX);
    add_word(&found, is_constant ? operands[1].value : 0);
    return found;
}

/* It has no operands if there is none. */
static general find_general(const interp_lowering *lowering, const interp_item *item)
{
    const interp_operand *operands = &lowering->operands.items[item->first_operand];
    unsigned operation = interp_steps[item->step].operation;
    if (operation >= INTERP_IF_EQUAL_I4 && operation < INTERP_IF_EQUAL_R4)
        return generalize_test(item, operands);
    if (operation == INTERP_IF_NULL || operation == INTERP_IF_NOT_NULL) {
        general found = start_test(INTERP_IF_WITHIN_I8, item, &operands);
        return test_constant(found, true, operation == INTERP_IF_NULL ? IR_EQUAL : IR_NOT_EQUAL, 0,
                             operands[0]);
    }
    if (item->step == INTERP_STEP_STORE_8_FS || item->step == INTERP_STEP_STORE_8_FK)
        return generalize_move(item, operands);
    return (general){0};
}

static bool has_storing_variant(unsigned step)
{
    return step + 1 < INTERP_STEP_COUNT && interp_steps[step + 1].form & INTERP_FORM_STORES;
}

unsigned interp_general_step(const interp_lowering *lowering, const interp_item *item)
{
    if (has_storing_variant(item->step)) return item->step + 1U;
    general found = find_general(lowering, item);
    return found.count ? found.step : item->step;
}

void interp_generalize(interp_lowering *lowering, interp_item *item)
{
    if (has_storing_variant(item->step)) {
        item->step++;
        item->spills = true;
        return;
    }
    general found = find_general(lowering, item);
    BASE_ASSERT(found.count);
    item->step = (uint16_t)found.step;
    item->first_operand = lowering->operands.count;
    item->operand_count = found.count;
    for (uint32_t i = 0; i < found.count; i++)
        BASE_PUSH(lowering->arena, lowering->operands, found.operands[i]);
}
