#include "compiler/barrier.h"

enum {
    LONGEST_SEARCH = 16
};

/* What last assigned a register, if that was shortly before in the same block. */
static const ir_instruction *definition_of(const ir_value *value, const ir_instruction *use)
{
    if (!ir_is_register(value)) return NULL;
    const ir_instruction *at = use->previous;
    for (int distance = 0; at && distance < LONGEST_SEARCH; distance++, at = at->previous)
        if (at->result == value) return at;
    return NULL;
}

static bool stores_references(const ir_instruction *store, vm_storage storage, const ir_value *value)
{
    if (value->kind == IR_INTEGER) return false;
    if (storage == VM_STORAGE_STRUCT ? !(value->class->layout_flags & VM_LAYOUT_HAS_OBJECTS)
                                     : storage != VM_STORAGE_REFERENCE)
        return false;
    const ir_instruction *definition = definition_of(value, store);
    return !definition || definition->opcode != IR_ZERO;
}

static bool is_on_stack(const ir_instruction *store)
{
    if (store->opcode == IR_STORE && store->field && store->field->kind == VM_FIELD_INSTANCE &&
        store->field->owner->layout_flags & VM_LAYOUT_BYREF_LIKE)
        return true;
    const ir_instruction *definition = definition_of(store->operands[0], store);
    return definition && (definition->opcode == IR_ADDRESS || definition->opcode == IR_OUTER_ADDRESS);
}

ir_barrier ir_barrier_of(const ir_instruction *instruction)
{
    ir_value *const *operands = instruction->operands;
    vm_storage storage = (vm_storage)instruction->storage;
    switch (instruction->opcode) {
    case IR_BOX:
        storage = (vm_storage)operands[0]->class->storage;
        return stores_references(instruction, storage, operands[1]) ? IR_BARRIER_BY_HOLDER : IR_BARRIER_NONE;
    case IR_STORE_ELEMENT:
        if (!stores_references(instruction, storage, operands[2])) return IR_BARRIER_NONE;
        break;
    case IR_STORE:
    case IR_EXCHANGE:
    case IR_COMPARE_EXCHANGE:
        if (!stores_references(instruction, storage, operands[1]) || is_on_stack(instruction))
            return IR_BARRIER_NONE;
        break;
    default: return IR_BARRIER_NONE;
    }
    /* A variable in memory could give one object to the store, and another to the test. */
    bool is_object = operands[0]->type == IR_REFERENCE && !(operands[0]->flags & IR_ADDRESSED);
    return is_object ? IR_BARRIER_BY_HOLDER : IR_BARRIER_BY_SLOT;
}
