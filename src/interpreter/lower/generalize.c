/* General steps. Each does the work of several others, told apart by further operands, and is a little slower
 * than they are. A fused instruction that is made of them fits far more code, so fuse.c puts one in a step's
 * place where that saves a dispatch:
 *
 *     a step that stores its result      for the same step that does not
 *     IF_WITHIN                          for any comparison of an integer with a constant
 *     IF_APART_I4                        for any comparison of two I4s
 *     IF_ORDERED_I8                      for one of two I8s, but for equality
 *     MOVE                               for a copy to a slot, from another or from a small constant */
#include "interpreter/lower/lower.h"

enum {
    CONDITION_COUNT = INTERP_IF_EQUAL_I8 - INTERP_IF_EQUAL_I4,
    MOST_OPERANDS = 6,
};

typedef struct general {
    unsigned step;
    uint32_t count;
    interp_operand operands[MOST_OPERANDS];
} general;

static const interp_operand zero = {INTERP_OPERAND_WIDE, 0, 0};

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

/* An operation's first two steps are for a test whose first source is in a slot, and the next two for one
 * in the accumulator. */
static general start_test(unsigned operation, const interp_item *item, const interp_operand **operands)
{
    unsigned form = interp_steps[item->step].form;
    bool is_in_slot = INTERP_PLACE(form, 0) == INTERP_PLACE_S, is_taken = form & INTERP_FORM_TAKEN;
    general found = {.step = interp_operations[operation].first_step + (is_in_slot ? 0U : 2U) + is_taken};
    if (is_in_slot) add(&found, *(*operands)++);
    return found;
}

/* Ends a test that passes the values which compare so with the bound. Those must be some, but not all. */
static general test_range(general found, ir_condition condition, interp_operand bound, interp_operand target)
{
    bool is_wide = bound.kind != INTERP_OPERAND_WORD;
    uint64_t lowest = condition >= IR_BELOW ? 0 : (uint64_t)1 << (is_wide ? 63 : 31), at = bound.value;
    /* From `least` up to `end`, wrapping around. */
    const struct {
        uint64_t least, end;
    } ranges[] = {{at, at + 1}, {at + 1, at}, {lowest, at}, {lowest, at + 1}, {at + 1, lowest}, {at, lowest}};
    unsigned row = condition >= IR_BELOW ? condition - (IR_BELOW - IR_LESS) : condition;
    uint64_t count = ranges[row].end - ranges[row].least;
    if (!(is_wide ? count : (uint32_t)count)) return (general){0};
    add(&found, (interp_operand){bound.kind, 0, ranges[row].least});
    add(&found, (interp_operand){bound.kind, 0, count - 1});
    add(&found, target);
    return found;
}

static general test_difference(const interp_item *item, const interp_operand *operands,
                               ir_condition condition)
{
    general found = start_test(INTERP_IF_APART_I4, item, &operands);
    bool is_unsigned = condition >= IR_BELOW;
    add(&found, operands[0]);
    add_word(&found, is_unsigned ? 0 : 1U << 31);
    return test_range(found, is_unsigned ? condition - (IR_BELOW - IR_LESS) : condition, zero, operands[1]);
}

/* Flipping all bits reverses the order, and a <= b is the opposite of a > b. */
static general test_order(const interp_item *item, const interp_operand *operands, ir_condition condition)
{
    if (condition <= IR_NOT_EQUAL) return (general){0};
    general found = start_test(INTERP_IF_ORDERED_I8, item, &operands);
    bool is_unsigned = condition >= IR_BELOW;
    if (is_unsigned) condition -= IR_BELOW - IR_LESS;
    uint64_t flip = is_unsigned ? 0 : (uint64_t)1 << 63;
    if (condition == IR_GREATER || condition == IR_LESS_EQUAL) flip = ~flip;
    add(&found, operands[0]);
    add(&found, (interp_operand){INTERP_OPERAND_WIDE, 0, flip});
    add_word(&found, condition == IR_LESS || condition == IR_GREATER);
    add(&found, operands[1]);
    return found;
}

static general generalize_test(const interp_item *item, const interp_operand *operands)
{
    const interp_step_info *info = &interp_steps[item->step];
    bool is_wide = info->operation >= INTERP_IF_EQUAL_I8;
    ir_condition condition = (ir_condition)((info->operation - INTERP_IF_EQUAL_I4) % CONDITION_COUNT);
    if (INTERP_PLACE(info->form, 1) != INTERP_PLACE_K)
        return is_wide ? test_order(item, operands, condition) : test_difference(item, operands, condition);
    general found = start_test(is_wide ? INTERP_IF_WITHIN_I8 : INTERP_IF_WITHIN_I4, item, &operands);
    return test_range(found, condition, operands[0], operands[1]);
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
        return test_range(found, operation == INTERP_IF_NULL ? IR_EQUAL : IR_NOT_EQUAL, zero, operands[0]);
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
