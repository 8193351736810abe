#include "base/target.h"
#include "compiler/barrier.h"
#include "compiler/build.h"
#include "interpreter/lower/select.h"
#include "vm/objects/object.h"

/* For each storage: which of the LOAD or ELEMENT operations reads it, and the logarithm of its size. */
static const struct {
    uint8_t load, size;
} storages[] = {
    [VM_STORAGE_I1] = {0, 0}, [VM_STORAGE_U1] = {1, 0},        [VM_STORAGE_I2] = {2, 1},
    [VM_STORAGE_U2] = {3, 1}, [VM_STORAGE_I4] = {4, 2},        [VM_STORAGE_U4] = {4, 2},
    [VM_STORAGE_I8] = {5, 3}, [VM_STORAGE_U8] = {5, 3},        [VM_STORAGE_R4] = {6, 2},
    [VM_STORAGE_R8] = {7, 3}, [VM_STORAGE_REFERENCE] = {5, 3},
};

/* ---- Loads, stores and copies ---- */

bool interp_is_made_of_halves(const vm_class *class)
{
    return class->alignment <= 4 && class->size % 4 == 0 && class->size <= 16;
}

/* `is_padded` says that both sides are whole variables. */
static void emit_copy(interp_lowering *lowering, interp_source to, interp_source from, const vm_class *class,
                      bool is_padded)
{
    uint32_t size = is_padded ? (uint32_t)base_align(class->size, 8) : class->size;
    if (class->layout_flags & VM_LAYOUT_MATRIX) {
        INTERP_EMIT(lowering, INTERP_COPY_MATRIX, NULL, to, from);
    } else if (interp_is_made_of_halves(class)) {
        INTERP_EMIT(lowering, INTERP_COPY_1_HALF + class->size / 4 - 1, NULL, to, from);
    } else if (size % 8 == 0 && size <= 32) {
        INTERP_EMIT(lowering, INTERP_COPY_1_WORD + size / 8 - 1, NULL, to, from);
    } else {
        INTERP_EMIT(lowering, INTERP_COPY, NULL, to, from);
        interp_add_word(lowering, size);
    }
}

static void emit_load(interp_lowering *lowering, const ir_value *result, vm_storage storage,
                      interp_source from)
{
    if (ir_is_simd(result))
        interp_emit_simd_load(lowering, result, from);
    else if (storage == VM_STORAGE_STRUCT)
        emit_copy(lowering, interp_place_in(result, 0), from, result->class, false);
    else
        INTERP_EMIT(lowering, INTERP_LOAD_I1 + storages[storage].load, result, from);
}

/* Which of the STORE or SET_ELEMENT operations writes a value. A float that is not in its accumulator is
 * just so many bytes. */
static unsigned store_variant(const interp_lowering *lowering, vm_storage storage, const ir_value *value)
{
    if (!ir_is_float((ir_type)value->type) || !interp_is_in_accumulator(lowering, value))
        return storages[storage].size;
    return (value->type == IR_R4 ? INTERP_STORE_R4 : INTERP_STORE_R8) - INTERP_STORE_1;
}

static interp_source stored_value(interp_lowering *lowering, vm_storage storage, const ir_value *value)
{
    if (storages[storage].size == 3) return interp_wide_value(value);
    if (value->kind == IR_INTEGER) value = ir_integer(lowering->function, IR_I4, value->integer);
    return interp_value(value);
}

void interp_emit_store(interp_lowering *lowering, interp_source destination, vm_storage storage,
                       const ir_value *value)
{
    if (ir_is_simd(value))
        interp_emit_simd_store(lowering, destination, value);
    else if (storage == VM_STORAGE_STRUCT)
        emit_copy(lowering, destination, interp_place_in(value, 0), value->class, false);
    else
        INTERP_EMIT(lowering, INTERP_STORE_1 + store_variant(lowering, storage, value), NULL, destination,
                    stored_value(lowering, storage, value));
}

void interp_emit_move(interp_lowering *lowering, interp_source place, const ir_value *value)
{
    /* An I4 fills its slot, unless a store to memory or to a field may just have written the half. */
    bool is_in_memory =
        value->flags & IR_ADDRESSED || (ir_is_variable(value) && interp_variable_of(lowering, value)->whole &&
                                        !interp_is_in_accumulator(lowering, value));
    bool is_half = value->type == IR_R4 || (value->type == IR_I4 && is_in_memory);
    if (ir_is_simd(value))
        interp_emit_simd_move(lowering, place, value);
    else if (value->type == IR_STRUCT)
        emit_copy(lowering, place, interp_place_in(value, 0), value->class, true);
    else
        interp_emit_store(lowering, place, is_half ? VM_STORAGE_I4 : VM_STORAGE_I8, value);
}

static void emit_clear(interp_lowering *lowering, interp_source destination, uint32_t size)
{
    if (size && size <= 8 && !(size & (size - 1))) {
        ir_value *zero = ir_integer(lowering->function, size == 8 ? IR_I8 : IR_I4, 0);
        INTERP_EMIT(lowering, INTERP_STORE_1 + base_trailing_zeros(size), NULL, destination,
                    interp_value(zero));
        return;
    }
    INTERP_EMIT(lowering, size == 16 ? INTERP_CLEAR_16 : INTERP_CLEAR, NULL, destination);
    if (size != 16) interp_add_word(lowering, size);
}

/* A reference is stored with release, so that whoever finds the object sees its fields. */
static void order_store(interp_lowering *lowering)
{
    const ir_instruction *store = lowering->instruction;
    const ir_value *value = store->operands[store->operand_count - 1];
    bool publishes =
        value->type == IR_REFERENCE || (value->type == IR_STRUCT && vm_class_holds_references(value->class));
    if (!base_target_current()->orders_memory &&
        ((store->flags & IR_VOLATILE) || (publishes && ir_is_variable(value))))
        interp_emit(lowering, INTERP_ORDER, NULL);
}

void interp_emit_heap_store(interp_lowering *lowering, interp_source destination, vm_storage storage,
                            const ir_value *value)
{
    ir_barrier barrier = ir_barrier_of(lowering->instruction);
    if (barrier == IR_BARRIER_NONE) {
        interp_emit_store(lowering, destination, storage, value);
    } else if (storage == VM_STORAGE_STRUCT) {
        INTERP_EMIT(lowering, INTERP_COPY_REFERENCES, NULL, destination, interp_place_in(value, 0));
        interp_add_word(lowering, value->class->size);
    } else {
        bool has_holder = barrier == IR_BARRIER_BY_HOLDER && destination.value->type == IR_REFERENCE &&
                          ir_is_variable(destination.value);
        INTERP_EMIT(lowering, has_holder ? INTERP_STORE_IN_OBJECT : INTERP_STORE_REFERENCE, NULL, destination,
                    interp_wide_value(value));
    }
}

/* ---- Elements ---- */

static void emit_element_address(interp_lowering *lowering, const ir_value *result)
{
    const ir_instruction *instruction = lowering->instruction;
    INTERP_EMIT(lowering, INTERP_ELEMENT_ADDRESS, result, interp_value(instruction->operands[0]),
                interp_value(instruction->operands[1]));
    interp_add_word(lowering, instruction->size);
    interp_add_word(lowering, (uint32_t)instruction->offset);
}

static interp_source element_by_address(interp_lowering *lowering)
{
    ir_value *address = interp_temporary(lowering, IR_I8);
    emit_element_address(lowering, address);
    return interp_pointer(address, 0);
}

/* Whether it reads or writes whole scalar elements that start at this offset. */
static bool is_plain_element(const ir_instruction *instruction, int32_t offset)
{
    return instruction->storage != VM_STORAGE_STRUCT && instruction->offset == offset &&
           instruction->size == 1U << storages[instruction->storage].size;
}

static void select_load_element(interp_lowering *lowering)
{
    const ir_instruction *load = lowering->instruction;
    interp_source array = interp_value(load->operands[0]), index = interp_value(load->operands[1]);
    if (is_plain_element(load, OBJ_VECTOR_DATA_OFFSET))
        INTERP_EMIT(lowering, INTERP_ELEMENT_I1 + storages[load->storage].load, load->result, array, index);
    else if (is_plain_element(load, OBJ_STRING_DATA_OFFSET) && load->storage == VM_STORAGE_U2)
        INTERP_EMIT(lowering, INTERP_CHARACTER, load->result, array, index);
    else
        emit_load(lowering, load->result, (vm_storage)load->storage, element_by_address(lowering));
}

static void select_store_element(interp_lowering *lowering)
{
    const ir_instruction *store = lowering->instruction;
    const ir_value *array = store->operands[0], *index = store->operands[1], *value = store->operands[2];
    vm_storage storage = (vm_storage)store->storage;
    if ((store->flags & IR_TYPE_CHECKED) && value->kind != IR_INTEGER) {
        array = interp_in_slot(lowering, array);
        value = interp_in_slot(lowering, value);
        INTERP_EMIT(lowering, INTERP_SET_REFERENCE, NULL, interp_value(index));
        interp_add_slot(lowering, array, 0);
        interp_add_slot(lowering, value, 0);
        return;
    }
    order_store(lowering);
    if (!is_plain_element(store, OBJ_VECTOR_DATA_OFFSET)) {
        interp_emit_heap_store(lowering, element_by_address(lowering), storage, value);
        return;
    }
    unsigned operation = ir_barrier_of(store) != IR_BARRIER_NONE
                             ? INTERP_SET_ELEMENT_REFERENCE
                             : INTERP_SET_ELEMENT_1 + store_variant(lowering, storage, value);
    INTERP_EMIT(lowering, operation, NULL, interp_value(array), interp_value(index),
                stored_value(lowering, storage, value));
}

static void select_element_address(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    if (!(instruction->flags & IR_TYPE_CHECKED)) {
        emit_element_address(lowering, instruction->result);
        return;
    }
    const ir_value *address = element_by_address(lowering).value;
    INTERP_EMIT(lowering, INTERP_CHECK_ELEMENT_CLASS, NULL, interp_value(instruction->operands[0]));
    interp_add_pointer(lowering, instruction->operands[2]->class);
    INTERP_EMIT(lowering, INTERP_ADDRESS, instruction->result, interp_pointer(address, 0));
}

/* ---- Addresses and atomics ---- */

static void emit_offset(interp_lowering *lowering, const ir_value *base, int64_t offset)
{
    INTERP_EMIT(lowering, INTERP_ADD_I8, lowering->instruction->result, interp_value(base),
                interp_value(ir_integer(lowering->function, IR_I8, offset)));
}

static void select_index(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    const ir_value *base = instruction->operands[0], *index = instruction->operands[1];
    unsigned operation = instruction->flags & IR_UNSIGNED ? INTERP_INDEX_U4 : INTERP_INDEX_I4;
    INTERP_EMIT(lowering, index->type == IR_I4 ? operation : INTERP_INDEX_I8, instruction->result,
                interp_value(base), interp_value(index));
    interp_add_word(lowering, instruction->size);
}

static void select_atomic(interp_lowering *lowering, unsigned of_one_byte)
{
    const ir_instruction *instruction = lowering->instruction;
    vm_storage storage = (vm_storage)instruction->storage;
    bool is_signed_narrow = storage == VM_STORAGE_I1 || storage == VM_STORAGE_I2;
    const ir_value *old = instruction->result;
    if (!old || is_signed_narrow) old = interp_temporary(lowering, IR_I8);
    interp_source sources[INTERP_SOURCE_LIMIT] = {0};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        sources[i] = interp_value(instruction->operands[i]);
    unsigned operation = of_one_byte + storages[storage].size;
    if (ir_barrier_of(instruction) != IR_BARRIER_NONE)
        operation = instruction->opcode == IR_EXCHANGE ? INTERP_EXCHANGE_REFERENCE
                                                       : INTERP_COMPARE_EXCHANGE_REFERENCE;
    interp_emit_sources(lowering, operation, old, sources);
    if (instruction->result && is_signed_narrow)
        interp_emit_extension(lowering, storage, instruction->result, old);
}

/* ---- Each opcode ---- */

/* Those that work on variables alone. Says whether it was one. */
static bool select_in_frame(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    const ir_value *result = instruction->result;
    const ir_value *operand = instruction->operand_count ? instruction->operands[0] : NULL;
    vm_storage storage = (vm_storage)instruction->storage;
    switch (instruction->opcode) {
    case IR_MOVE:
        if (operand == result) return true;
        interp_overwrote(lowering, result);
        interp_emit_move(lowering, interp_place_in(result, 0), operand);
        return true;
    case IR_ZERO:
        interp_overwrote(lowering, result);
        if (!(instruction->flags & IR_UNNEEDED))
            emit_clear(lowering, interp_place_in(result, 0), interp_size_in_frame(result));
        return true;
    case IR_SET:
        if (storage < VM_STORAGE_I8 ||
            !interp_store_in_place(lowering, interp_place_in(result, instruction->offset), operand))
            interp_emit_store(lowering, interp_place_in(result, instruction->offset), storage, operand);
        interp_overwrote(lowering, result);
        return true;
    case IR_REINTERPRET: storage = ir_storage_of_type((ir_type)result->type); BASE_FALLTHROUGH;
    case IR_GET:
        emit_load(lowering, result, storage, interp_place_in(operand, instruction->offset));
        return true;
    case IR_ADDRESS:
        INTERP_EMIT(lowering, INTERP_ADDRESS, result, interp_place_in(operand, instruction->offset));
        return true;
    case IR_OUTER_ADDRESS:
        emit_offset(lowering, lowering->outer_frame,
                    (int64_t)interp_variable_of(lowering->outer, instruction->outer)->offset +
                        instruction->offset);
        return true;
    default: return false;
    }
}

void interp_select_memory(interp_lowering *lowering)
{
    if (select_in_frame(lowering)) return;
    const ir_instruction *instruction = lowering->instruction;
    const ir_value *result = instruction->result, *base = instruction->operands[0];
    interp_source address = interp_pointer(base, instruction->offset);
    vm_storage storage = (vm_storage)instruction->storage;
    switch (instruction->opcode) {
    case IR_LOAD:
        if (interp_select_with_load(lowering)) break;
        emit_load(lowering, result, storage, address);
        if (!base_target_current()->orders_memory && (instruction->flags & IR_VOLATILE))
            interp_emit(lowering, INTERP_ORDER, NULL);
        break;
    case IR_STORE:
        order_store(lowering);
        interp_emit_heap_store(lowering, address, storage, instruction->operands[1]);
        break;
    case IR_CLEAR: emit_clear(lowering, address, instruction->size); break;
    case IR_OFFSET:
        if (instruction->flags & IR_NULL_CHECKED)
            INTERP_EMIT(lowering, INTERP_ADDRESS, result, address);
        else
            emit_offset(lowering, base, instruction->offset);
        break;
    case IR_LENGTH:
        emit_load(lowering, result, VM_STORAGE_I4, interp_pointer(base, OBJ_LENGTH_OFFSET));
        break;
    case IR_CLASS_OF: emit_load(lowering, result, VM_STORAGE_I8, interp_pointer(base, 0)); break;
    case IR_INDEX: select_index(lowering); break;
    case IR_CHECK_NULL: INTERP_EMIT(lowering, INTERP_CHECK_NULL, NULL, interp_pointer(base, 0)); break;
    case IR_LOAD_ELEMENT: select_load_element(lowering); break;
    case IR_STORE_ELEMENT: select_store_element(lowering); break;
    case IR_ELEMENT_ADDRESS: select_element_address(lowering); break;
    case IR_EXCHANGE: select_atomic(lowering, INTERP_EXCHANGE_1); break;
    case IR_COMPARE_EXCHANGE: select_atomic(lowering, INTERP_COMPARE_EXCHANGE_1); break;
    case IR_FETCH_ADD: select_atomic(lowering, INTERP_FETCH_ADD_4 - storages[VM_STORAGE_I4].size); break;
    default: BASE_UNREACHABLE();
    }
}
