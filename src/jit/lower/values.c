/* Where variables live, and reading and writing those that are no structs. */
#include "jit/lower/lower.h"

jit_type jit_type_of_storage(vm_storage storage)
{
    BASE_ASSERT(storage != VM_STORAGE_VOID && storage != VM_STORAGE_STRUCT);
    return storage == VM_STORAGE_REFERENCE ? JIT_I8 : (jit_type)storage;
}

jit_type jit_type_of(const ir_value *value)
{
    return jit_register_type(jit_type_of_storage(ir_storage_of_type((ir_type)value->type)));
}

/* Its last word must be one load or store. */
static bool fits_words(uint32_t size)
{
    uint32_t tail = size % 8;
    return size <= JIT_MOST_WORDS * 8 && (tail & (tail - 1)) == 0;
}

static jit_place choose_place(jit_lowering *self, const ir_value *variable)
{
    uint32_t size = ir_value_size(variable);
    bool is_struct = variable->type == IR_STRUCT;
    if (!ir_is_register(variable) || (is_struct && !fits_words(size)))
        return jit_place_at(jit_reserve(self, size), size);
    if (!is_struct)
        return (jit_place){JIT_PLACE_SCALAR, size,
                           jit_in(jit_virtual_new(self->function, jit_type_of(variable)))};
    if (ir_is_simd(variable) && size >= 8)
        return (jit_place){JIT_PLACE_VECTOR, size, jit_in(jit_virtual_new(self->function, JIT_VECTOR))};
    jit_place place = {JIT_PLACE_WORDS, size, jit_in(jit_virtual_new(self->function, JIT_I8))};
    for (uint32_t covered = 8; covered < size; covered += 8)
        jit_virtual_new(self->function, JIT_I8);
    return place;
}

const jit_place *jit_place_of(jit_lowering *self, const ir_value *variable)
{
    jit_place *place = &self->places[variable->id];
    if (!place->kind) *place = choose_place(self, variable);
    return place;
}

jit_operand jit_read(jit_lowering *self, const ir_value *value)
{
    switch (value->kind) {
    case IR_VARIABLE: return jit_to_register(self, jit_type_of(value), jit_place_of(self, value)->at);
    case IR_INTEGER: return jit_immediate(value->integer);
    case IR_REAL: return jit_real(self, jit_type_of(value), value->real);
    default: return jit_pointer(value->address);
    }
}

jit_operand jit_source(jit_lowering *self, uint32_t index)
{
    return jit_read(self, self->instruction->operands[index]);
}

jit_operand jit_source_register(jit_lowering *self, uint32_t index)
{
    return jit_to_register(self, jit_type_of(self->instruction->operands[index]), jit_source(self, index));
}

static bool is_zero_constant(const jit_lowering *self, jit_type type, jit_operand value)
{
    if (value.kind != JIT_MEMORY || value.base != JIT_CONSTANTS) return false;
    for (unsigned i = 0; i < jit_size_of(type); i++)
        if (self->function->constants.items[value.value + i]) return false;
    return true;
}

void jit_move(jit_lowering *self, jit_operand target, jit_operand value)
{
    if (self->function->refusal) return; /* A struct's registers may not exist. */
    jit_type type = (jit_type)self->function->virtuals.items[target.base].type;
    jit_instructions *code = &self->block->code;
    if (jit_is_in(value, self->latest_temporary) && code->count &&
        jit_is_in(BASE_LAST(*code).result, value.base))
        BASE_LAST(*code).result = target;
    else
        JIT_DO(self, MOVE, type, .result = target,
               .a = is_zero_constant(self, type, value) ? jit_immediate(0) : value);
}

void jit_write(jit_lowering *self, const ir_value *variable, jit_operand value)
{
    const jit_place *place = jit_place_of(self, variable);
    if (place->kind == JIT_PLACE_MEMORY)
        jit_store(self, jit_type_of(variable), place->at, value);
    else
        jit_move(self, place->at, value);
}

void jit_assign(jit_lowering *self, jit_operand value)
{
    jit_write(self, self->instruction->result, value);
}
