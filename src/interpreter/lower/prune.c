/* One backward walk over each block, which drops what is dead and lays out the outgoing area.
 *
 * An argument that is assigned once, and dies at its call, lives in the callee's frame from the start. The
 * call is then "open" back to that assignment, and the frame of any call in between must start above it. */
#include "base/limits.h"
#include "compiler/build.h"
#include "interpreter/lower/lower.h"

typedef struct open_call {
    uint32_t end;     /* Of its arguments, in the outgoing area. */
    uint32_t waiting; /* Arguments whose assignments the walk has not reached. */
} open_call;

typedef struct variable_facts {
    uint32_t live_in_block; /* One more than the id of the block in whose walk it is live now. */
    uint32_t assignments;
    open_call *call;
} variable_facts;

typedef struct pruner {
    interp_lowering *lowering;
    ir_block *block;
    variable_facts *facts;
    BASE_VECTOR(open_call *) open;
} pruner;

static bool is_live(const pruner *p, const ir_value *variable)
{
    if (!ir_is_register(variable) || p->facts[variable->id].live_in_block == p->block->id + 1) return true;
    uint32_t bit = interp_variable_of(p->lowering, variable)->bit;
    return p->block->region && bit != BASE_NO_BIT &&
           base_bitset_has(p->lowering->liveness.live_on_throw[p->block->region->id], bit);
}

static void make_live(pruner *p, const ir_value *value)
{
    if (ir_is_variable(value)) p->facts[value->id].live_in_block = p->block->id + 1;
}

static bool can_live_in_callee(const pruner *p, const ir_value *argument)
{
    if (!ir_is_variable(argument) || is_live(p, argument)) return false;
    const interp_variable *variable = interp_variable_of(p->lowering, argument);
    return variable->home == INTERP_HOME_FREE && variable->bit == BASE_NO_BIT &&
           p->facts[argument->id].assignments == 1;
}

static uint32_t free_outgoing_offset(pruner *p)
{
    while (p->open.count && !BASE_LAST(p->open)->waiting)
        p->open.count--;
    return p->open.count ? BASE_LAST(p->open)->end : 0;
}

static void place_call(pruner *p, ir_instruction *instruction, uint32_t offset)
{
    interp_lowering *lowering = p->lowering;
    open_call *call = BASE_NEW(lowering->arena, open_call);
    offset += sizeof(interp_header);
    instruction->offset = (int32_t)offset;
    make_live(p, instruction->operands[0]);
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        const ir_value *argument = instruction->operands[i];
        if (can_live_in_callee(p, argument)) {
            interp_variable_of(lowering, argument)->home = INTERP_HOME_OUTGOING;
            interp_variable_of(lowering, argument)->offset = offset;
            p->facts[argument->id].call = call;
            call->waiting++;
        }
        make_live(p, argument);
        offset = BASE_MIN(offset + interp_size_in_frame(argument), BASE_MAX_FRAME_SIZE + 1U);
    }
    call->end = offset;
    lowering->outgoing_size = BASE_MAX(lowering->outgoing_size, offset);
    BASE_PUSH(lowering->arena, p->open, call);
}

static void visit(pruner *p, ir_instruction *instruction)
{
    const ir_value *result = instruction->result;
    unsigned effects = ir_effects(instruction);
    if (result && !is_live(p, result) && !(effects & (IR_WRITES | IR_THROWS | IR_ORDERS | IR_ALLOCATES))) {
        ir_remove(p->block, instruction);
        return;
    }

    /* A struct is returned by copying, so its place must lie below the frame that it comes from. */
    uint32_t offset = free_outgoing_offset(p);
    if (result && (effects & IR_UPDATES)) {
        make_live(p, result);
    } else if (result) {
        variable_facts *facts = &p->facts[result->id];
        facts->live_in_block = 0;
        if (facts->call) facts->call->waiting--;
        if (result->type != IR_STRUCT) offset = free_outgoing_offset(p);
    }
    if (instruction->opcode == IR_CALL || instruction->opcode == IR_CALL_VIRTUAL)
        place_call(p, instruction, offset);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        make_live(p, instruction->operands[i]);
}

void interp_prune(interp_lowering *lowering)
{
    ir_function *function = lowering->function;
    pruner p = {lowering,
                .facts = BASE_NEW_ARRAY(lowering->arena, variable_facts, function->variables.count)};
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            if (instruction->result && !(ir_opcode_effects[instruction->opcode] & IR_UPDATES))
                p.facts[instruction->result->id].assignments++;
        }
    }
    IR_EACH_BLOCK(block, function) {
        p.block = block;
        p.open.count = 0;
        BASE_EACH_BIT(bit, lowering->liveness.live_out[block->id]) {
            make_live(&p, lowering->liveness.variable_of[bit]);
        }
        for (ir_instruction *instruction = block->last, *previous; instruction; instruction = previous) {
            previous = instruction->previous;
            visit(&p, instruction);
        }
    }
}
