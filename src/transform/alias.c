#include "transform/alias.h"

#include "vm/objects/object.h"

/* Each half of a set has these bits. The upper half is for references. */
enum {
    ELEMENTS_BIT = 1,
    FIRST_STATIC_BIT = 2,
    STATIC_BITS = 6,
    FIRST_FIELD_BIT = FIRST_STATIC_BIT + STATIC_BITS,
    FIELD_BITS = 32 - FIRST_FIELD_BIT,
};

static uint32_t places_in_object(const ir_instruction *access, uint32_t size)
{
    uint32_t places = 0, start = (uint32_t)access->offset, end = start + size;
    for (uint32_t word = start / 4; word * 4 < end && word < start / 4 + FIELD_BITS; word++)
        places |= 1U << (FIRST_FIELD_BIT + word % FIELD_BITS);
    bool is_field = end <= OBJ_STRING_DATA_OFFSET || access->flags & IR_IN_OBJECT;
    return is_field ? places : places | 1U << ELEMENTS_BIT;
}

/* 0 if it could be anywhere. */
static uint32_t find_places(const ir_instruction *access, uint32_t size)
{
    const ir_value *base = access->operands[0];
    if (access->opcode == IR_LOAD_ELEMENT || access->opcode == IR_STORE_ELEMENT ||
        access->flags & IR_IN_ARRAY)
        return 1U << ELEMENTS_BIT;
    if (access->offset < 0) return 0;
    if (base->kind == IR_STATIC) {
        const vm_class *type = base->field->type;
        if (!type || access->offset + (uint64_t)size > type->size) return 0;
        /* Statics with an RVA may overlap. */
        if (base->field->kind == VM_FIELD_DATA && !(base->field->attributes & META_FIELD_INIT_ONLY)) return 0;
        return 1U << (FIRST_STATIC_BIT + base->field->token % STATIC_BITS);
    }
    return base->type == IR_REFERENCE && base->kind != IR_INTEGER ? places_in_object(access, size) : 0;
}

opt_places opt_places_accessed(const ir_instruction *access)
{
    uint32_t size = opt_access_size(access), known = find_places(access, size);
    opt_places places = known ? known : UINT32_MAX;
    if (access->storage == VM_STORAGE_REFERENCE) return places << 32;
    return size < 8 || access->storage == VM_STORAGE_R8 ? places : places << 32 | places;
}

opt_places opt_places_changed(const ir_instruction *instruction)
{
    unsigned effects = ir_effects(instruction);
    if (effects & IR_ORDERS && instruction->opcode != IR_KEEP_ALIVE) return OPT_EVERYWHERE;
    if (effects & IR_WRITES) return opt_places_accessed(instruction);
    return instruction->result && instruction->result->flags & IR_ADDRESSED ? OPT_FRAME : 0;
}
