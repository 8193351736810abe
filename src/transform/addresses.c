/* Takes variables out of memory once `values` and `dead` have removed every use of their addresses. One whose
 * address only the cold region needs is split in two, and copied on the way there. */
#include "transform/cold_region.h"

enum {
    TAKEN_OUTSIDE = 1,
    TAKEN_IN_COLD_REGION = 2,
    NAMED_OUTSIDE = 4,
};

typedef BASE_VECTOR(ir_value *) variable_list;

static void note_use(uint8_t *uses, const ir_value *value, unsigned use)
{
    if (value && value->flags & IR_ADDRESSED) uses[value->id] |= (uint8_t)use;
}

static uint8_t *find_uses(optimizer *self, const bool *in_cold_region)
{
    uint8_t *uses = OPT_BY_VARIABLE(self, uint8_t);
    IR_EACH_BLOCK(block, self->function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            if (instruction->opcode == IR_ADDRESS)
                note_use(uses, instruction->operands[0],
                         in_cold_region[block->id] ? TAKEN_IN_COLD_REGION : TAKEN_OUTSIDE);
            if (in_cold_region[block->id]) continue;
            note_use(uses, instruction->result, NAMED_OUTSIDE);
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                note_use(uses, instruction->operands[i], NAMED_OUTSIDE);
        }
    }
    return uses;
}

bool opt_addresses(optimizer *self)
{
    ir_function *function = self->function;
    variable_list addressed = {0}, freed = {0};
    for (uint32_t id = 0; id < function->variables.count; id++) {
        ir_value *variable = function->variables.items[id];
        if ((variable->flags & (IR_ADDRESSED | IR_ESCAPED)) == IR_ADDRESSED)
            BASE_PUSH(self->scratch, addressed, variable);
    }
    if (!addressed.count) return false;

    const bool *in_cold_region = opt_find_cold_region(self);
    const uint8_t *uses = find_uses(self, in_cold_region);
    for (uint32_t i = 0; i < addressed.count; i++) {
        ir_value *variable = addressed.items[i];
        unsigned use = uses[variable->id];
        if (!(use & TAKEN_OUTSIDE) && use != TAKEN_IN_COLD_REGION) BASE_PUSH(self->scratch, freed, variable);
    }
    if (!freed.count) return false;

    ir_liveness liveness = opt_find_liveness_of(self, freed.items, freed.count);
    ir_value **copies = OPT_BY_VARIABLE(self, ir_value *);
    ir_builder entry = opt_builder_at(function, function->blocks.items[0], function->blocks.items[0]->first);
    for (uint32_t i = 0; i < freed.count; i++) {
        ir_value *variable = freed.items[i];
        variable->flags &= (uint8_t)~IR_ADDRESSED;
        self->wants_another_round |= (uses[variable->id] & NAMED_OUTSIDE) != 0;
        if (uses[variable->id] & TAKEN_IN_COLD_REGION) {
            copies[variable->id] = ir_variable_new(function, variable->type, variable->class);
            copies[variable->id]->flags = IR_ADDRESSED;
        }
        /* Memory need not be assigned before it is read, but a register must. */
        if (variable->id >= function->parameter_count &&
            opt_is_live(&liveness, liveness.live_in[0], variable))
            ir_emit_list(&entry, IR_ZERO, variable, NULL, 0);
    }
    opt_split_at_border(function, in_cold_region, &liveness, copies);
    return true;
}
