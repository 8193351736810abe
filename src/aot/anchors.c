/* Keeping objects visible to the collector, which looks for words that point into them.
 *
 * A C compiler may hold `table + (key - first)` as `table - first` and `key`, or walk one array by its
 * distance from another. It cannot take apart a word that it loaded, or got from a call or as a parameter. So
 * each computed address has an anchor: the last such word that it was made from, which points into the same
 * object. The anchor is held until after each access through the address, and until the address itself exists
 * where it is passed on. In between, the compiler may compute as it likes. */
#include "aot/writer.h"
#include "vm/known.h"

#include <string.h>

/* ---- Which variables may point into the heap ---- */

static bool is_word(const ir_value *value)
{
    return value && ir_is_variable(value) && (value->type == IR_I8 || value->type == IR_REFERENCE);
}

static bool may_point(const aot_writer *self, const ir_value *value)
{
    return is_word(value) && self->may_point[value->id];
}

/* Whether the result, if this operand points into an object, is an address in that object. */
static bool keeps_object(const ir_instruction *instruction, uint32_t operand)
{
    switch (instruction->opcode) {
    case IR_ADD: return true;
    case IR_MOVE:
    case IR_SUBTRACT:
    case IR_AND:
    case IR_CONVERT:
    case IR_OFFSET:
    case IR_INDEX:
    case IR_ELEMENT_ADDRESS: return operand == 0;
    case IR_UNBOX: return operand == 1;
    default: return false;
    }
}

static bool derives_from(const aot_writer *self, const ir_instruction *instruction, uint32_t operand)
{
    if (!is_word(instruction->result) || !may_point(self, instruction->operands[operand])) return false;
    bool is_sum = instruction->opcode == IR_INDEX && instruction->size == 1;
    return keeps_object(instruction, operand) || (is_sum && !may_point(self, instruction->operands[0]));
}

/* The IR has one type for numbers, pointers and byrefs, and a number that is taken for a byref only costs a
 * register. */
static bool may_be_byref(const vm_class *declared)
{
    return !declared || declared->kind == VM_CLASS_BYREF;
}

static bool may_give_byref(const ir_instruction *instruction)
{
    switch (instruction->opcode) {
    case IR_GET:
    case IR_CALL_NATIVE: return true;
    case IR_LOAD:
        if (instruction->flags & (IR_IN_OBJECT | IR_IN_ARRAY) || !ir_is_variable(instruction->operands[0]))
            return false;
        return !instruction->field || may_be_byref(vm_field_type(instruction->field, NULL));
    case IR_CALL:
    case IR_CALL_VIRTUAL: {
        const ir_value *callee = instruction->operands[0];
        const vm_signature *signature =
            callee->kind == IR_METHOD ? vm_method_signature(callee->method, NULL) : NULL;
        return !signature || may_be_byref(signature->result);
    }
    default: return false;
    }
}

static bool is_access(const ir_instruction *instruction)
{
    unsigned effects = ir_opcode_effects[instruction->opcode];
    return effects & (IR_READS | IR_WRITES) && !(effects & IR_RUNS_CODE);
}

/* Whether its first operand is used as an address. An INDEX may also be plain arithmetic on a long. */
static bool takes_address(const ir_instruction *instruction, const bool *is_address)
{
    if (!instruction->operand_count || !is_word(instruction->operands[0])) return false;
    const vm_class *declared = instruction->operands[0]->class;
    if (instruction->opcode == IR_INDEX && declared && declared != vm_known.int64 &&
        declared != vm_known.uint64)
        return true;
    return is_access(instruction) || (keeps_object(instruction, 0) && is_word(instruction->result) &&
                                      is_address[instruction->result->id]);
}

/* A pointer or a number becomes a byref with no instruction, and then keeps its object once that is unpinned.
 * So whatever an address is made from may point, unless it is the stack or a constant. */
static void follow_addresses_back(aot_writer *self)
{
    const ir_function *function = self->function;
    bool *is_address = BASE_NEW_ARRAY(self->arena, bool, function->variables.count);
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH_BLOCK(block, function) {
            for (const ir_instruction *at = block->last; at; at = at->previous) {
                if (is_word(at->result) && is_address[at->result->id] && ir_effects(at) & IR_READS)
                    self->may_point[at->result->id] = true;
                if (!takes_address(at, is_address) || is_address[at->operands[0]->id]) continue;
                is_address[at->operands[0]->id] = changed = true;
            }
        }
    }
    for (uint32_t id = 0; id < function->parameter_count; id++)
        self->may_point[id] |= is_address[id];
}

/* Says whether it learned anything about the result. */
static bool follow(aot_writer *self, const ir_instruction *instruction)
{
    const ir_value *result = instruction->result;
    if (!is_word(result) || self->has_anchor[result->id]) return false;
    bool pointed = self->may_point[result->id];
    if (!pointed) self->may_point[result->id] = may_give_byref(instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *source = instruction->operands[i];
        if (!derives_from(self, instruction, i)) continue;
        self->may_point[result->id] = true;
        /* A variable in memory could be changed without its anchor, so it is settled when it is assigned. */
        self->has_anchor[result->id] |=
            ir_is_register(result) && (instruction->opcode != IR_MOVE || self->has_anchor[source->id]);
    }
    return self->may_point[result->id] != pointed || self->has_anchor[result->id];
}

void aot_plan_anchors(aot_writer *self)
{
    const ir_function *function = self->function;
    self->may_point = BASE_NEW_ARRAY(self->arena, bool, function->variables.count);
    self->has_anchor = BASE_NEW_ARRAY(self->arena, bool, function->variables.count);
    for (uint32_t id = 0; id < function->variables.count; id++) {
        const ir_value *variable = function->variables.items[id];
        self->may_point[id] = variable->type == IR_REFERENCE || variable->flags & IR_ADDRESSED ||
                              (id < function->parameter_count && may_be_byref(variable->class));
    }
    follow_addresses_back(self);
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH_BLOCK(block, function) {
            IR_EACH_INSTRUCTION(instruction, block)
                changed |= follow(self, instruction);
        }
    }
}

/* ---- What goes around an instruction ---- */

static bool has_anchor(const aot_writer *self, const ir_value *value)
{
    return is_word(value) && self->has_anchor[value->id];
}

static const char *anchor_of(aot_writer *self, const ir_value *variable)
{
    const char *name = aot_value(self, variable);
    return has_anchor(self, variable) ? aot_format(self, "%s_anchor", name) : name;
}

void aot_declare_anchor(aot_writer *self, const ir_value *variable)
{
    if (!has_anchor(self, variable)) return;
    aot_line(self, "module_word %s = %s;", anchor_of(self, variable),
             variable->id < self->function->parameter_count ? aot_value(self, variable) : "0");
}

/* C code knows nothing of anchors: memmove, for one, keeps only the distance from its target to its source.
 * So a call to it counts as an access through each argument, unless all it does is throw. */
static bool accesses(const ir_instruction *instruction, uint32_t operand)
{
    if (instruction->opcode == IR_CALL_NATIVE)
        return operand > 0 && instruction->next->opcode != IR_UNREACHABLE;
    return operand == 0 && is_access(instruction);
}

/* An object's own reference and a constant leave the compiler nothing to take apart. */
static bool reaches_field(const aot_writer *self, const ir_instruction *access)
{
    ir_opcode opcode = (ir_opcode)access->opcode;
    return (opcode == IR_LOAD || opcode == IR_STORE) && access->storage != VM_STORAGE_STRUCT &&
           access->operands[0]->type == IR_REFERENCE && !has_anchor(self, access->operands[0]);
}

/* Whether the anchor is wanted once the instruction is over. */
static bool outlasts(const aot_writer *self, uint32_t operand)
{
    const ir_instruction *instruction = self->instruction;
    return may_point(self, instruction->operands[operand]) && !reaches_field(self, instruction) &&
           (accesses(instruction, operand) || derives_from(self, instruction, operand));
}

/* A variable that is its own anchor needs a copy if it is about to be assigned. */
static bool is_overwritten(const aot_writer *self, const ir_value *operand)
{
    return operand == self->instruction->result && !has_anchor(self, operand);
}

/* Two addresses must be of two live objects for their order or distance to mean anything. */
static bool relates_addresses(const aot_writer *self)
{
    const ir_instruction *instruction = self->instruction;
    ir_opcode opcode = (ir_opcode)instruction->opcode;
    return (opcode == IR_COMPARE || opcode == IR_BRANCH || opcode == IR_SUBTRACT) &&
           may_point(self, instruction->operands[0]) && may_point(self, instruction->operands[1]);
}

/* Whether it only computes with a word, and does not store it or pass it on. */
static bool only_computes(ir_opcode opcode)
{
    return opcode <= IR_COMPARE || opcode == IR_BRANCH || opcode == IR_INDEX || opcode == IR_CHECK_NULL ||
           opcode == IR_CHECK_RANGE;
}

void aot_anchor_operands(aot_writer *self)
{
    const ir_instruction *instruction = self->instruction;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        if (outlasts(self, i) && is_overwritten(self, operand)) {
            self->uses_held = true;
            aot_line(self, "held = %s;", aot_value(self, operand));
        }
        if (!has_anchor(self, operand)) continue;
        if (relates_addresses(self))
            aot_line(self, "HOLD(%s);", anchor_of(self, operand));
        else if (!outlasts(self, i) && !only_computes((ir_opcode)instruction->opcode))
            aot_line(self, "SETTLE(%s, %s);", aot_value(self, operand), anchor_of(self, operand));
    }
}

void aot_anchor_result(aot_writer *self)
{
    const ir_instruction *instruction = self->instruction;
    const ir_value *result = instruction->result;
    const char *sources[2];
    uint32_t count = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        if (!outlasts(self, i)) continue;
        const char *anchor = is_overwritten(self, operand) ? "held" : anchor_of(self, operand);
        if (accesses(instruction, i))
            aot_line(self, "HOLD(%s);", anchor);
        else if (instruction->opcode != IR_MOVE || has_anchor(self, operand) || has_anchor(self, result))
            sources[count++] = anchor;
    }
    /* Of two that might be the address, it is not known which is. */
    bool inherits = count == 1 && has_anchor(self, result);
    for (uint32_t i = 0; i < count && !inherits; i++)
        aot_line(self, "SETTLE(%s, %s);", aot_value(self, result), sources[i]);
    if (!has_anchor(self, result)) return;
    const char *own = anchor_of(self, result), *anchor = inherits ? sources[0] : aot_value(self, result);
    if (strcmp(own, anchor) != 0) aot_line(self, "%s = %s;", own, anchor);
}
