/* Variables, fields and elements. */
#include "compiler/barrier.h"
#include "jit/lower/lower.h"

enum {
    LARGEST_WITH_BARRIERS = 64, /* A larger struct with references is moved by the collector. */
    LARGEST_OFFSET = 1 << 30,   /* So that a struct's pieces can be added to it. */
};

void jit_check_null(jit_lowering *self, jit_operand address, ir_type type)
{
    if (address.kind == JIT_IMMEDIATE && (uint64_t)address.value >= OBJ_NULL_AREA) return;
    if (type == IR_REFERENCE)
        jit_check(self, VM_FAULT_NULL_REFERENCE, JIT_I8, address, IR_EQUAL, jit_immediate(0));
    else
        jit_check(self, VM_FAULT_NULL_REFERENCE, JIT_I8, address, IR_BELOW, jit_immediate(OBJ_NULL_AREA));
}

static jit_operand checked_base(jit_lowering *self)
{
    const ir_instruction *access = self->instruction;
    jit_operand base = jit_source(self, 0);
    if (access->flags & IR_NULL_CHECKED) jit_check_null(self, base, (ir_type)access->operands[0]->type);
    return jit_to_register(self, JIT_I8, base);
}

static jit_operand at_offset(jit_lowering *self, jit_operand base, int64_t offset)
{
    if (offset > -LARGEST_OFFSET && offset < LARGEST_OFFSET) return jit_at(base.base, offset);
    return jit_at(jit_binary(self, JIT_ADD, JIT_I8, base, jit_immediate(offset)).base, 0);
}

/* The index is a whole word. */
static jit_operand at_item(jit_lowering *self, jit_operand base, jit_operand index, uint32_t size,
                           int32_t offset)
{
    if (index.kind == JIT_IMMEDIATE || !size)
        return at_offset(self, base, (int64_t)((uint64_t)index.value * size + (uint64_t)(int64_t)offset));
    unsigned scale = BASE_MIN((unsigned)__builtin_ctz(size), 3U);
    uint32_t factor = size >> scale;
    if (factor & (factor - 1))
        index = jit_binary(self, JIT_MULTIPLY, JIT_I8, index, jit_immediate(factor));
    else if (factor > 1)
        index = jit_binary(self, JIT_SHIFT_LEFT, JIT_I8, index, jit_immediate(__builtin_ctz(factor)));
    jit_operand start = at_offset(self, base, offset);
    return jit_at_index(start.base, index.base, scale, start.value);
}

static void fence(jit_lowering *self, unsigned flags)
{
    JIT_DO(self, FENCE, 0, .flags = (uint8_t)flags);
}

static void fence_if_volatile(jit_lowering *self, unsigned flags)
{
    if (self->instruction->flags & IR_VOLATILE) fence(self, flags);
}

/* ---- Loads and stores ---- */

static void load_value(jit_lowering *self, jit_operand memory)
{
    const ir_instruction *load = self->instruction;
    if (load->storage == VM_STORAGE_STRUCT) {
        jit_place from = jit_place_at(memory, ir_value_size(load->result));
        jit_copy(self, jit_place_of(self, load->result), &from);
    } else {
        jit_assign(self, jit_load(self, jit_type_of_storage((vm_storage)load->storage), memory));
    }
    fence_if_volatile(self, JIT_ACQUIRES);
}

static void barrier(jit_lowering *self, jit_operand slot, jit_operand value, jit_operand holder)
{
    JIT_DO(self, BARRIER, JIT_I8, .a = slot, .b = value, .c = holder);
}

static void store_references(jit_lowering *self, jit_operand memory, const ir_value *value,
                             jit_operand holder)
{
    const jit_place *from = jit_place_of(self, value);
    if (from->size > LARGEST_WITH_BARRIERS || from->size % 8) {
        jit_argument arguments[] = {{JIT_I8, JIT_GET(self, ADDRESS, JIT_I8, .a = memory)},
                                    {JIT_I8, JIT_GET(self, ADDRESS, JIT_I8, .a = jit_in_memory(self, from))},
                                    {JIT_I8, jit_immediate(from->size)}};
        jit_call_c(self, 0, JIT_FUNCTION(gc_move), arguments, BASE_COUNT(arguments));
        return;
    }
    for (uint32_t i = 0; i < from->size / 8; i++) {
        jit_operand word = jit_read_word(self, from, i), slot = jit_beyond(memory, 8 * i);
        jit_store(self, JIT_I8, slot, word);
        if (value->class->references[0] >> i & 1) barrier(self, slot, word, holder);
    }
}

void jit_store_value(jit_lowering *self, jit_operand memory, vm_storage storage, const ir_value *value,
                     jit_operand holder)
{
    ir_barrier needed = ir_barrier_of(self->instruction);
    bool is_shared = self->instruction->opcode != IR_SET;
    if (needed != IR_BARRIER_BY_HOLDER) holder = JIT_NOTHING;
    fence_if_volatile(self, JIT_RELEASES);
    if (storage == VM_STORAGE_STRUCT) {
        jit_place to = jit_place_at(memory, ir_value_size(value));
        if (is_shared && vm_class_holds_references(value->class)) fence(self, JIT_RELEASES);
        if (needed)
            store_references(self, memory, value, holder);
        else
            jit_copy(self, &to, jit_place_of(self, value));
        return;
    }
    jit_operand stored = jit_read(self, value);
    if (!needed) {
        jit_store(self, jit_type_of_storage(storage), memory, stored);
        return;
    }
    stored = jit_to_register(self, JIT_I8, stored);
    JIT_DO(self, STORE, JIT_I8, .flags = JIT_RELEASES, .a = memory, .b = stored);
    barrier(self, memory, stored, holder);
}

static void lower_field(jit_lowering *self)
{
    const ir_instruction *access = self->instruction;
    jit_operand base = checked_base(self), memory = at_offset(self, base, access->offset);
    if (access->opcode == IR_LOAD) {
        load_value(self, memory);
    } else if (access->opcode == IR_STORE) {
        jit_store_value(self, memory, (vm_storage)access->storage, access->operands[1], base);
    } else if (access->opcode == IR_OFFSET) {
        jit_assign(self, JIT_GET(self, ADDRESS, JIT_I8, .a = memory));
    } else {
        jit_place cleared = jit_place_at(memory, access->size);
        fence_if_volatile(self, JIT_RELEASES);
        jit_clear(self, &cleared);
    }
}

static void lower_element(jit_lowering *self)
{
    const ir_instruction *access = self->instruction;
    jit_operand array = checked_base(self), index = jit_source(self, 1);
    if (access->flags & IR_RANGE_CHECKED)
        jit_check(self, VM_FAULT_INDEX_OUT_OF_RANGE, JIT_I4, jit_at(array.base, OBJ_LENGTH_OFFSET),
                  IR_BELOW_EQUAL, index);
    if (access->flags & IR_TYPE_CHECKED && access->opcode == IR_ELEMENT_ADDRESS) {
        jit_operand class = jit_load(self, JIT_I8, jit_at(array.base, 0));
        jit_check(self, VM_FAULT_ARRAY_TYPE_MISMATCH, JIT_I8, jit_at(class.base, offsetof(vm_class, element)),
                  IR_NOT_EQUAL, jit_source(self, 2));
    } else if (access->flags & IR_TYPE_CHECKED) {
        jit_operand value = jit_source_register(self, 2);
        jit_add(self, jit_throwing(self, (jit_instruction){JIT_CHECK_STORE, JIT_I8, .a = array, .b = value}));
    }
    jit_operand memory = at_item(self, array, index, access->size, access->offset);
    if (access->opcode == IR_LOAD_ELEMENT)
        load_value(self, memory);
    else if (access->opcode == IR_STORE_ELEMENT)
        jit_store_value(self, memory, (vm_storage)access->storage, access->operands[2], array);
    else
        jit_assign(self, JIT_GET(self, ADDRESS, JIT_I8, .a = memory));
}

static void lower_index(jit_lowering *self)
{
    const ir_instruction *instruction = self->instruction;
    jit_operand base = checked_base(self), index = jit_source(self, 1);
    bool is_unsigned = instruction->flags & IR_UNSIGNED;
    if (instruction->operands[1]->type == IR_I4 && (!is_unsigned || index.kind == JIT_IMMEDIATE))
        index = jit_extend(self, JIT_I8, is_unsigned ? JIT_U4 : JIT_I4, index);
    jit_assign(self, JIT_GET(self, ADDRESS, JIT_I8, .a = at_item(self, base, index, instruction->size, 0)));
}

static void lower_atomic(jit_lowering *self, jit_opcode opcode)
{
    const ir_instruction *atomic = self->instruction;
    jit_type type = jit_type_of_storage((vm_storage)atomic->storage);
    jit_operand address = checked_base(self), value = jit_source_register(self, 1);
    jit_operand expected = opcode == JIT_COMPARE_EXCHANGE ? jit_source_register(self, 2) : JIT_NOTHING;
    jit_operand old = jit_compute(
        self, type,
        (jit_instruction){(uint8_t)opcode, (uint8_t)type, .a = address, .b = value, .c = expected});
    /* If the exchange fails, the barrier only keeps the value for a little longer. */
    if (ir_barrier_of(atomic)) barrier(self, jit_at(address.base, 0), value, JIT_NOTHING);
    if (atomic->result) jit_assign(self, type < JIT_I4 ? jit_extend(self, JIT_I4, type, old) : old);
}

/* ---- Variables ---- */

static void lower_move(jit_lowering *self)
{
    const ir_instruction *move = self->instruction;
    if (move->result->type == IR_STRUCT)
        jit_copy(self, jit_place_of(self, move->result), jit_place_of(self, move->operands[0]));
    else
        jit_assign(self, jit_source(self, 0));
}

static void lower_zero(jit_lowering *self)
{
    jit_place place = *jit_place_of(self, self->instruction->result);
    if (place.kind == JIT_PLACE_MEMORY && self->instruction->flags & IR_UNNEEDED) return;
    if (place.kind == JIT_PLACE_MEMORY) place.size = (uint32_t)base_align(place.size, 8);
    jit_clear(self, &place);
}

static jit_operand outer_variable(jit_lowering *self, jit_operand memory)
{
    const jit_lowering *outer = self->outer;
    if (memory.base == JIT_VARIABLES)
        return jit_at(self->outer_record.base, outer->variables_offset + memory.value);
    return jit_at(jit_load(self, JIT_I8, outer_variable(self, outer->kept_interpreted)).base, memory.value);
}

static void lower_address(jit_lowering *self)
{
    const ir_instruction *address = self->instruction;
    jit_operand memory = address->opcode == IR_ADDRESS
                             ? jit_place_of(self, address->operands[0])->at
                             : outer_variable(self, self->outer->places[address->outer->id].at);
    jit_operand start = JIT_GET(self, ADDRESS, JIT_I8, .a = memory);
    jit_assign(self, JIT_GET(self, ADDRESS, JIT_I8, .a = at_offset(self, start, address->offset)));
}

static void lower_keep_alive(jit_lowering *self)
{
    const ir_value *value = self->instruction->operands[0];
    const jit_place *place = ir_is_variable(value) ? jit_place_of(self, value) : NULL;
    if (!place || place->kind == JIT_PLACE_MEMORY || place->kind == JIT_PLACE_VECTOR) return;
    for (uint32_t i = 0; 8 * i < place->size; i++)
        JIT_DO(self, KEEP_ALIVE, JIT_I8, .b = jit_in(place->at.base + i));
}

static void lower_stack_allocation(jit_lowering *self)
{
    enum {
        LARGEST_IN_LINE = 1024
    };
    jit_operand size = jit_source(self, 0), top = JIT_OF_THREAD(self->target, dynamic_top);
    if (size.kind != JIT_IMMEDIATE || size.value <= 0 || size.value > LARGEST_IN_LINE) {
        jit_argument arguments[] = {{JIT_I8, jit_in(self->target->thread)}, {JIT_I8, size}};
        jit_before_throwing_call(self);
        jit_operand block = jit_call_c(self, JIT_I8, JIT_FUNCTION(jit_allocate_stack), arguments, 2);
        jit_after_throwing_call(self);
        jit_assign(self, block);
        return;
    }
    jit_operand block = jit_load(self, JIT_I8, top);
    jit_place cleared = jit_place_at(jit_at(block.base, 0), (uint32_t)base_align((size_t)size.value, 16));
    jit_operand end = jit_binary(self, JIT_ADD, JIT_I8, block, jit_immediate(cleared.size));
    jit_check(self, JIT_ASK_GROW_STACK, JIT_I8, end, IR_ABOVE, JIT_OF_THREAD(self->target, dynamic_end));
    jit_store(self, JIT_I8, top, end);
    jit_clear(self, &cleared);
    jit_assign(self, block);
}

bool jit_lower_memory(jit_lowering *self)
{
    const ir_instruction *instruction = self->instruction;
    switch (instruction->opcode) {
    case IR_MOVE: lower_move(self); break;
    case IR_ZERO: lower_zero(self); break;
    case IR_GET:
        jit_lower_get(self);
        fence_if_volatile(self, JIT_ACQUIRES);
        break;
    case IR_SET: jit_lower_set(self); break;
    case IR_ADDRESS:
    case IR_OUTER_ADDRESS: lower_address(self); break;
    case IR_LOAD:
    case IR_STORE:
    case IR_CLEAR:
    case IR_OFFSET: lower_field(self); break;
    case IR_LENGTH:
        jit_assign(self, jit_load(self, JIT_I4, jit_at(checked_base(self).base, OBJ_LENGTH_OFFSET)));
        break;
    case IR_CLASS_OF: jit_assign(self, jit_load(self, JIT_I8, jit_at(checked_base(self).base, 0))); break;
    case IR_INDEX: lower_index(self); break;
    case IR_CHECK_NULL:
        jit_check_null(self, jit_source(self, 0), (ir_type)instruction->operands[0]->type);
        break;
    case IR_CHECK_RANGE: {
        jit_operand index = jit_source(self, 0), length = jit_source(self, 1);
        jit_check(self, VM_FAULT_INDEX_OUT_OF_RANGE, jit_type_of(instruction->operands[0]), index,
                  IR_ABOVE_EQUAL, length);
        break;
    }
    case IR_LOAD_ELEMENT:
    case IR_STORE_ELEMENT:
    case IR_ELEMENT_ADDRESS: lower_element(self); break;
    case IR_EXCHANGE: lower_atomic(self, JIT_EXCHANGE); break;
    case IR_FETCH_ADD: lower_atomic(self, JIT_FETCH_ADD); break;
    case IR_COMPARE_EXCHANGE: lower_atomic(self, JIT_COMPARE_EXCHANGE); break;
    case IR_FENCE: fence(self, 0); break;
    case IR_ALLOCATE_STACK: lower_stack_allocation(self); break;
    case IR_KEEP_ALIVE: lower_keep_alive(self); break;
    default: return false;
    }
    return true;
}
