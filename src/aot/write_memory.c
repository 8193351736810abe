/* Variables, fields and elements as C. */
#include "aot/writer.h"
#include "compiler/barrier.h"

static const struct {
    const char *name; /* As AT takes it. */
    const char *type;
    uint32_t size;
} storages[] = {
    [VM_STORAGE_I1] = {"i1", "int8_t", 1},          [VM_STORAGE_U1] = {"u1", "uint8_t", 1},
    [VM_STORAGE_I2] = {"i2", "int16_t", 2},         [VM_STORAGE_U2] = {"u2", "uint16_t", 2},
    [VM_STORAGE_I4] = {"u4", "uint32_t", 4},        [VM_STORAGE_U4] = {"u4", "uint32_t", 4},
    [VM_STORAGE_I8] = {"u8", "uint64_t", 8},        [VM_STORAGE_U8] = {"u8", "uint64_t", 8},
    [VM_STORAGE_R4] = {"r4", "float", 4},           [VM_STORAGE_R8] = {"r8", "double", 8},
    [VM_STORAGE_REFERENCE] = {"u8", "uint64_t", 8}, [VM_STORAGE_STRUCT] = {NULL, NULL, 0},
};

static bool is_volatile(const aot_writer *self)
{
    return self->instruction->flags & IR_VOLATILE;
}

static const char *scalar_at(aot_writer *self, vm_storage storage, aot_place place)
{
    const char *name = storages[storage].name;
    if (place.row) return aot_format(self, "SHARED_ITEM(%s, %s, %s)", name, place.row, place.item);
    return aot_format(self, "%s(%s, %s)", place.is_shared ? "SHARED" : "AT", name, place.address);
}

static void write_load(aot_writer *self, aot_place place)
{
    const ir_instruction *load = self->instruction;
    if (ir_is_simd(load->result))
        aot_load_simd(self, place);
    else if (load->storage == VM_STORAGE_STRUCT)
        aot_line(self, "%s(&%s, %s, %u);", place.is_shared ? "LOAD_STRUCT" : "COPY",
                 aot_value(self, load->result), place.address, ir_value_size(load->result));
    else
        aot_assign(self, "%s", scalar_at(self, (vm_storage)load->storage, place));
    if (is_volatile(self)) aot_line(self, "ACQUIRE();");
}

void aot_store(aot_writer *self, vm_storage storage, aot_place place, const ir_value *value)
{
    const char *source = aot_value(self, value);
    if (is_volatile(self)) aot_line(self, "RELEASE();");
    if (ir_is_simd(value))
        aot_store_simd(self, place, value);
    else if (storage == VM_STORAGE_STRUCT)
        aot_line(self, "%s(%s, &%s, %u);", place.is_shared ? "STORE_STRUCT" : "COPY", place.address, source,
                 ir_value_size(value));
    else if (storage < VM_STORAGE_I4)
        aot_line(self, "%s = (%s)%s;", scalar_at(self, storage, place), storages[storage].type, source);
    else
        aot_line(self, "%s = %s;", scalar_at(self, storage, place), source);
}

void aot_store_references(aot_writer *self, const char *holder, aot_place place, const ir_value *value)
{
    const char *source = aot_value(self, value), *thread = aot_thread(self);
    if (value->type == IR_STRUCT)
        aot_line(self, "STORE_REFERENCES(%s, %s, %s, %s, %u);", thread,
                 holder ? aot_format(self, "IS_WATCHED(%s, %s)", thread, holder) : "true", place.address,
                 source, ir_value_size(value));
    else if (aot_is_brief(self))
        aot_line(self, "store_seldom(%s, %s, %s);", thread, place.address, source);
    else if (holder)
        aot_line(self, "store_in_object(%s, %s, %s, %s);", thread, holder, place.address, source);
    else
        aot_line(self, "store_reference(%s, %s, %s);", thread, place.address, source);
}

static bool is_field_store(const ir_instruction *store)
{
    return store && store->opcode == IR_STORE && store->storage == VM_STORAGE_REFERENCE &&
           ir_is_register(store->operands[0]) && ir_is_register(store->operands[1]) &&
           ir_barrier_of(store) == IR_BARRIER_BY_HOLDER;
}

/* Neighbouring stores into one object, as a constructor has, need only one test of its age. */
static bool shares_test_with_next(const ir_instruction *store)
{
    return is_field_store(store) && is_field_store(store->next) &&
           store->next->operands[0] == store->operands[0] && !(store->next->flags & IR_CHECKS);
}

/* Says whether the store is one of such a run. The last writes the barriers of all. */
static bool write_store_in_run(aot_writer *self, aot_place place)
{
    const ir_instruction *store = self->instruction;
    bool goes_on = shares_test_with_next(store);
    if (aot_is_brief(self) || !(goes_on || shares_test_with_next(store->previous))) return false;
    aot_line(self, "PUBLISH(%s, %s);", place.address, aot_operand(self, 1));
    if (goes_on) return true;
    const char *thread = aot_thread(self), *holder = aot_operand(self, 0);
    aot_open(self, "if (IS_WATCHED(%s, %s))", thread, holder);
    do
        aot_line(self, "barrier(%s, FIELD(%s, %d), %s);", thread, holder, store->offset,
                 aot_value(self, store->operands[1]));
    while (shares_test_with_next(store = store->previous));
    aot_close(self);
    return true;
}

static void write_store(aot_writer *self, aot_place place, const ir_value *value)
{
    if (write_store_in_run(self, place)) return;
    ir_barrier barrier = ir_barrier_of(self->instruction);
    if (barrier != IR_BARRIER_NONE) {
        aot_store_references(self, barrier == IR_BARRIER_BY_HOLDER ? aot_operand(self, 0) : NULL, place,
                             value);
        return;
    }
    vm_storage storage = (vm_storage)self->instruction->storage;
    if (storage == VM_STORAGE_STRUCT && vm_class_holds_references(value->class)) aot_line(self, "RELEASE();");
    if (storage == VM_STORAGE_REFERENCE && (value->kind != IR_INTEGER || is_volatile(self)))
        aot_line(self, "PUBLISH(%s, %s);", place.address, aot_value(self, value));
    else
        aot_store(self, storage, place, value);
}

static aot_place part_of(aot_writer *self, const ir_value *variable)
{
    const char *address =
        aot_format(self, "FIELD(&%s, %d)", aot_value(self, variable), self->instruction->offset);
    return (aot_place){.address = address, .is_shared = !ir_is_register(variable) || is_volatile(self)};
}

static const char *checked_base(aot_writer *self)
{
    aot_check_null(self, 0);
    return aot_operand(self, 0);
}

/* Notes that the place is `index` times `stride` bytes past a field of `base`, if that is whole numbers. */
static aot_place in_row(aot_writer *self, aot_place place, const char *base, const char *index,
                        uint32_t stride)
{
    const ir_instruction *access = self->instruction;
    uint32_t size = access->opcode == IR_CLEAR || access->opcode == IR_ELEMENT_ADDRESS
                        ? 0
                        : storages[access->storage].size;
    if (!size || stride % size) return place;
    place.row = aot_format(self, "FIELD(%s, %d)", base, access->offset);
    place.item = stride == size ? index : aot_format(self, "(size_t)%s * %u", index, stride / size);
    return place;
}

/* The INDEX that the access's address has just come from, as a span's element does, or NULL. */
static const ir_instruction *fresh_index(const ir_instruction *access)
{
    const ir_instruction *index = access->previous;
    if (!index || index->opcode != IR_INDEX || index->result != access->operands[0]) return NULL;
    bool is_natural = index->operands[1]->type == IR_I4 && index->flags & IR_UNSIGNED;
    return is_natural && index->result != index->operands[0] ? index : NULL;
}

static aot_place checked_field(aot_writer *self)
{
    const char *address = aot_format(self, "FIELD(%s, %d)", checked_base(self), self->instruction->offset);
    aot_place place = {.address = address, .is_shared = true};
    const ir_instruction *index = fresh_index(self->instruction);
    if (!index) return place;
    const char *base = aot_value(self, index->operands[0]);
    return in_row(self, place, base, aot_value(self, index->operands[1]), index->size);
}

static aot_place checked_element(aot_writer *self)
{
    const ir_instruction *access = self->instruction;
    const char *array = checked_base(self), *index = aot_operand(self, 1);
    if (access->flags & IR_RANGE_CHECKED)
        aot_fault_if(self, "INDEX_OUT_OF_RANGE", "%s >= LENGTH(%s)", index, array);
    if (access->flags & IR_TYPE_CHECKED) {
        const char *other = aot_operand(self, 2);
        if (access->opcode == IR_ELEMENT_ADDRESS) {
            aot_fault_if(self, "ARRAY_TYPE_MISMATCH", "element_class(%s) != %s", array, other);
        } else if (aot_is_brief(self)) {
            aot_ask(self, NULL, "CHECK_STORE", array, other);
        } else {
            aot_open(self, "if (!is_known_element(%s, %s))", array, other);
            aot_ask(self, NULL, "CHECK_STORE", array, other);
            aot_close(self);
        }
    }
    const char *address =
        aot_format(self, "ELEMENT(%s, %d, %s, %u)", array, access->offset, index, access->size);
    return in_row(self, (aot_place){.address = address, .is_shared = true}, array, index, access->size);
}

/* An address that is only computed may be null or lie anywhere, so this is the arithmetic of integers. */
static void write_index(aot_writer *self)
{
    const ir_instruction *index = self->instruction;
    bool is_signed = index->operands[1]->type == IR_I4 && !(index->flags & IR_UNSIGNED);
    const char *base = checked_base(self), *count = aot_operand(self, 1);
    aot_assign(self, "%s + (module_word)%s%s * %u", base, is_signed ? "(int32_t)" : "", count, index->size);
}

static void write_atomic(aot_writer *self, const char *operation)
{
    const char *type = storages[self->instruction->storage].type;
    const char *address = checked_base(self), *value = aot_operand(self, 1);
    const char *expected = self->instruction->opcode == IR_COMPARE_EXCHANGE ? aot_operand(self, 2) : NULL;
    bool has_barrier = ir_barrier_of(self->instruction) != IR_BARRIER_NONE;
    if (has_barrier && expected)
        aot_assign(self, "compare_exchange_reference(%s, %s, %s, %s)", aot_thread(self), address, value,
                   expected);
    else if (has_barrier)
        aot_assign(self, "exchange_reference(%s, %s, %s)", aot_thread(self), address, value);
    else if (expected)
        aot_assign(self, "%s(%s, %s, %s, %s)", operation, type, address, value, expected);
    else
        aot_assign(self, "INTERLOCKED(%s, %s, %s, %s)", operation, type, address, value);
}

static void write_clear(aot_writer *self)
{
    const char *address = checked_field(self).address;
    if (is_volatile(self)) aot_line(self, "RELEASE();");
    aot_line(self, "CLEAR(%s, %u);", address, self->instruction->size);
}

static void write_move(aot_writer *self)
{
    const ir_value *source = self->instruction->operands[0], *result = self->instruction->result;
    if (source->type == IR_STRUCT && !ir_is_register(source) && ir_is_register(result))
        aot_line(self, "LOAD_STRUCT(&%s, FIELD(&%s, 0), %u);", aot_value(self, result),
                 aot_value(self, source), ir_value_size(result));
    else
        aot_assign(self, "%s", aot_value(self, source));
}

static void write_zero(aot_writer *self)
{
    const ir_value *result = self->instruction->result;
    if (result->type != IR_STRUCT)
        aot_assign(self, "0");
    else if (!(self->instruction->flags & IR_UNNEEDED))
        aot_assign(self, "(%s){0}", aot_use_type(self, aot_type_of_value(result)));
}

static void write_stack_allocation(aot_writer *self)
{
    enum {
        LARGEST_BLOCK = INT32_MAX
    };
    const char *size = aot_operand(self, 0);
    aot_fault_if(self, "STACK_OVERFLOW", "%s > %dU || IS_TOO_DEEP(%s, __builtin_frame_address(0), %s)", size,
                 LARGEST_BLOCK, aot_thread(self), size);
    const char *block = aot_format(self, "__builtin_alloca(%s)", size);
    if (!(self->instruction->flags & IR_UNNEEDED))
        block = aot_format(self, "__builtin_memset(%s, 0, %s)", block, size);
    aot_assign(self, "%s ? (module_word)%s : 0", size, block);
}

static void write_range_check(aot_writer *self)
{
    const char *index = aot_operand(self, 0), *length = aot_operand(self, 1);
    aot_fault_if(self, "INDEX_OUT_OF_RANGE", "%s >= %s", index, length);
}

bool aot_write_memory(aot_writer *self)
{
    const ir_instruction *instruction = self->instruction;
    ir_value *const *operands = instruction->operands;
    switch (instruction->opcode) {
    case IR_MOVE: write_move(self); break;
    case IR_ZERO: write_zero(self); break;
    case IR_GET: write_load(self, part_of(self, operands[0])); break;
    case IR_SET:
        aot_store(self, (vm_storage)instruction->storage, part_of(self, instruction->result), operands[0]);
        break;
    case IR_ADDRESS:
        aot_assign(self, "(module_word)&%s + %d", aot_operand(self, 0), instruction->offset);
        break;
    case IR_OUTER_ADDRESS:
        aot_assign(self, "(module_word)&((struct %s_shared *)outer)->v%u + %d", self->outer_name,
                   instruction->outer->id, instruction->offset);
        break;
    case IR_LOAD: write_load(self, checked_field(self)); break;
    case IR_STORE: write_store(self, checked_field(self), operands[1]); break;
    case IR_CLEAR: write_clear(self); break;
    case IR_OFFSET: aot_assign(self, "%s + %d", checked_base(self), instruction->offset); break;
    case IR_LENGTH: aot_assign(self, "LENGTH(%s)", checked_base(self)); break;
    case IR_CLASS_OF: aot_assign(self, "CLASS_OF(%s)", checked_base(self)); break;
    case IR_INDEX: write_index(self); break;
    case IR_CHECK_NULL: aot_check_null(self, 0); break;
    case IR_CHECK_RANGE: write_range_check(self); break;
    case IR_LOAD_ELEMENT: write_load(self, checked_element(self)); break;
    case IR_STORE_ELEMENT: write_store(self, checked_element(self), operands[2]); break;
    case IR_ELEMENT_ADDRESS: aot_assign(self, "(module_word)%s", checked_element(self).address); break;
    case IR_EXCHANGE: write_atomic(self, "BASE_EXCHANGE"); break;
    case IR_FETCH_ADD: write_atomic(self, "BASE_FETCH_ADD"); break;
    case IR_COMPARE_EXCHANGE: write_atomic(self, "COMPARE_EXCHANGE"); break;
    case IR_FENCE: aot_line(self, "BASE_FENCE();"); break;
    case IR_ALLOCATE_STACK: write_stack_allocation(self); break;
    case IR_KEEP_ALIVE:
        aot_line(self, "KEEP_ALIVE(%s%s);", operands[0]->type == IR_STRUCT ? "&" : "", aot_operand(self, 0));
        break;
    default: return false;
    }
    return true;
}
