/* System.Runtime.CompilerServices.Unsafe. */
#include "compiler/importer/intrinsics.h"

enum {
    BACKWARD = 1 << 0,
    IN_BYTES = 1 << 1,
};

static vm_class *first_argument(importer *self, const intrinsic_call *call)
{
    return import_generic_argument(self, call, 0);
}

static bool expand_identity(importer *self, const intrinsic_call *call)
{
    bool is_object = call->signature->parameters[0] == vm_known.object;
    import_push_item(self, is_object ? import_pop_object(self) : import_pop_address(self));
    return true;
}

static bool expand_size(importer *self, const intrinsic_call *call)
{
    return import_answer(self, call, (int32_t)first_argument(self, call)->size);
}

static bool expand_add(importer *self, const intrinsic_call *call)
{
    uint32_t size = call->variant & IN_BYTES ? 1 : first_argument(self, call)->size;
    ir_value *count = import_pop_as(self, call->signature->parameters[1]);
    import_item address = import_pop_address(self);
    if (call->variant & BACKWARD)
        count = import_operate(self, IR_NEGATE, IR_I8, import_convert_value(self, count, VM_STORAGE_I8, 0),
                               NULL, 0);
    /* Counted from a null reference, a large offset is an address in its own right. */
    if (count->kind == IR_INTEGER && count->integer >= 0 && count->integer <= UINT8_MAX)
        import_push_item(self, import_offset(self, address, count->integer * size));
    else
        import_push(self, import_index(self, import_compute(self, &address), count, size, 0));
    return true;
}

static bool expand_byte_offset(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    ir_value *target = import_pop_word(self), *origin = import_pop_word(self);
    import_push(self, import_operate(self, IR_SUBTRACT, IR_I8, target, origin, 0));
    return true;
}

static bool expand_compare(importer *self, const intrinsic_call *call)
{
    if (call->signature->count == 1) import_push_integer(self, IR_I8, 0);
    import_compare(self, (ir_condition)call->variant);
    return true;
}

static bool expand_bit_cast(importer *self, const intrinsic_call *call)
{
    vm_class *from = first_argument(self, call), *to = import_generic_argument(self, call, 1);
    if (from->size != to->size || !vm_class_is(from, VM_CLASS_VALUE_TYPE) ||
        !vm_class_is(to, VM_CLASS_VALUE_TYPE))
        return false;
    ir_value *value = import_pop_as(self, from);
    if (value->type == IR_STRUCT) {
        value = import_load(self, import_address_of(value), to, NULL);
    } else if (to->storage == VM_STORAGE_STRUCT) {
        ir_value *result = import_zero(self, to);
        import_set(self, result, from, 0, value);
        value = result;
    } else if (ir_is_float(value->type) != ir_is_float(ir_type_of(to))) {
        value = import_reinterpret(self, value);
    } else {
        value = import_convert_value(self, value, to->storage, 0);
    }
    import_push(self, value);
    return true;
}

/* The variant is the IL instruction that the method stands for. */
static bool expand_instruction(importer *self, const intrinsic_call *call)
{
    switch (call->variant) {
    case IL_LOAD: import_load_indirect(self, first_argument(self, call)); break;
    case IL_STORE: import_store_indirect(self, first_argument(self, call)); break;
    case IL_COPY_OBJECT: import_copy_object(self, first_argument(self, call)); break;
    case IL_UNBOX: import_unbox(self, first_argument(self, call)); break;
    case IL_COPY_BLOCK: import_copy_block(self); break;
    case IL_FILL_BLOCK: import_fill_block(self); break;
    default: BASE_UNREACHABLE();
    }
    return true;
}

#define UNSAFE "System.Runtime.CompilerServices.Unsafe"

const import_intrinsic import_unsafe_intrinsics[] = {
    {UNSAFE, "As", expand_identity, 0},
    {UNSAFE, "AsRef", expand_identity, 0},
    {UNSAFE, "AsPointer", expand_identity, 0},
    {UNSAFE, "BitCast", expand_bit_cast, 0},
    {UNSAFE, "SizeOf", expand_size, 0},
    {UNSAFE, "NullRef", import_expand_constant, 0},
    {UNSAFE, "SkipInit", import_expand_constant, 0},
    {UNSAFE, "Add", expand_add, 0},
    {UNSAFE, "AddByteOffset", expand_add, IN_BYTES},
    {UNSAFE, "Subtract", expand_add, BACKWARD},
    {UNSAFE, "SubtractByteOffset", expand_add, BACKWARD | IN_BYTES},
    {UNSAFE, "ByteOffset", expand_byte_offset, 0},
    {UNSAFE, "IsNullRef", expand_compare, IR_EQUAL},
    {UNSAFE, "AreSame", expand_compare, IR_EQUAL},
    {UNSAFE, "IsAddressLessThan", expand_compare, IR_BELOW},
    {UNSAFE, "IsAddressLessThanOrEqualTo", expand_compare, IR_BELOW_EQUAL},
    {UNSAFE, "IsAddressGreaterThan", expand_compare, IR_ABOVE},
    {UNSAFE, "IsAddressGreaterThanOrEqualTo", expand_compare, IR_ABOVE_EQUAL},
    {UNSAFE, "Read", expand_instruction, IL_LOAD},
    {UNSAFE, "ReadUnaligned", expand_instruction, IL_LOAD},
    {UNSAFE, "Write", expand_instruction, IL_STORE},
    {UNSAFE, "WriteUnaligned", expand_instruction, IL_STORE},
    {UNSAFE, "Copy", expand_instruction, IL_COPY_OBJECT},
    {UNSAFE, "Unbox", expand_instruction, IL_UNBOX},
    {UNSAFE, "CopyBlock", expand_instruction, IL_COPY_BLOCK},
    {UNSAFE, "CopyBlockUnaligned", expand_instruction, IL_COPY_BLOCK},
    {UNSAFE, "InitBlock", expand_instruction, IL_FILL_BLOCK},
    {UNSAFE, "InitBlockUnaligned", expand_instruction, IL_FILL_BLOCK},
    {0},
};
