#include "compiler/ir.h"

const uint16_t ir_opcode_effects[IR_OPCODE_COUNT] = {
#define OP(name, text, effects) effects,
#include "compiler/opcodes.def"
#undef OP
};

const char *const ir_opcode_names[IR_OPCODE_COUNT] = {
#define OP(name, text, effects) text,
#include "compiler/opcodes.def"
#undef OP
};

const ir_simd_operation ir_simd_operations[IR_SIMD_COUNT] = {
#define SIMD(NAME, name, form) {#name, form, false, false},
#define LANE_SIMD(NAME, name, form) {#name, form, true, false},
#define TYPED_SIMD(NAME, name, form) {#name, form, false, true},
#include "compiler/simd.def"
#undef SIMD
};

unsigned ir_effects(const ir_instruction *instruction)
{
    unsigned effects = ir_opcode_effects[instruction->opcode];
    if (instruction->opcode == IR_CALL_NATIVE && instruction->operands[0]->kind == IR_ROUTINE) {
        uint32_t flags = instruction->operands[0]->routine->flags;
        if (flags & VM_ROUTINE_PURE)
            effects = 0;
        else if (flags & VM_ROUTINE_LEAF)
            effects = IR_READS | IR_WRITES | IR_ORDERS;
        else if (flags & VM_ROUTINE_FAULTS)
            effects &= ~(unsigned)IR_RUNS_CODE;
    }
    if (instruction->flags & IR_CHECKS) effects |= IR_THROWS;
    if (instruction->flags & IR_VOLATILE) effects |= IR_ORDERS;
    if (instruction->flags & IR_INVARIANT) effects &= ~(unsigned)IR_READS;
    return effects;
}

ir_type ir_type_of_storage(vm_storage storage)
{
    static const uint8_t types[] = {
        [VM_STORAGE_VOID] = IR_VOID,     [VM_STORAGE_I1] = IR_I4, [VM_STORAGE_U1] = IR_I4,
        [VM_STORAGE_I2] = IR_I4,         [VM_STORAGE_U2] = IR_I4, [VM_STORAGE_I4] = IR_I4,
        [VM_STORAGE_U4] = IR_I4,         [VM_STORAGE_I8] = IR_I8, [VM_STORAGE_U8] = IR_I8,
        [VM_STORAGE_R4] = IR_R4,         [VM_STORAGE_R8] = IR_R8, [VM_STORAGE_REFERENCE] = IR_REFERENCE,
        [VM_STORAGE_STRUCT] = IR_STRUCT,
    };
    return (ir_type)types[storage];
}

vm_storage ir_storage_of_type(ir_type type)
{
    static const uint8_t storages[] = {
        [IR_VOID] = VM_STORAGE_VOID,     [IR_I4] = VM_STORAGE_I4, [IR_I8] = VM_STORAGE_I8,
        [IR_R4] = VM_STORAGE_R4,         [IR_R8] = VM_STORAGE_R8, [IR_REFERENCE] = VM_STORAGE_REFERENCE,
        [IR_STRUCT] = VM_STORAGE_STRUCT,
    };
    return (vm_storage)storages[type];
}

ir_condition ir_condition_negate(ir_condition condition, ir_type type)
{
    static const uint8_t of_integers[] = {IR_NOT_EQUAL,   IR_EQUAL, IR_GREATER_EQUAL, IR_GREATER,
                                          IR_LESS_EQUAL,  IR_LESS,  IR_ABOVE_EQUAL,   IR_ABOVE,
                                          IR_BELOW_EQUAL, IR_BELOW};
    static const uint8_t of_floats[] = {IR_NOT_EQUAL,   IR_EQUAL, IR_ABOVE_EQUAL,   IR_ABOVE,
                                        IR_BELOW_EQUAL, IR_BELOW, IR_GREATER_EQUAL, IR_GREATER,
                                        IR_LESS_EQUAL,  IR_LESS};
    return (ir_condition)(ir_is_float(type) ? of_floats : of_integers)[condition];
}

ir_condition ir_condition_swap(ir_condition condition)
{
    static const uint8_t swapped[] = {IR_EQUAL, IR_NOT_EQUAL,  IR_GREATER, IR_GREATER_EQUAL,
                                      IR_LESS,  IR_LESS_EQUAL, IR_ABOVE,   IR_ABOVE_EQUAL,
                                      IR_BELOW, IR_BELOW_EQUAL};
    return (ir_condition)swapped[condition];
}
