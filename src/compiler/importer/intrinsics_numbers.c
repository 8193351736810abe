/* Mathematics and bit operations. */
#include "compiler/importer/intrinsics.h"

#include "vm/roles.h"

static ir_type operand_type(const intrinsic_call *call)
{
    return ir_type_of(call->signature->parameters[0]);
}

/* The call's argument at this position, which must be on top of the stack. */
static ir_value *pop_operand(importer *self, const intrinsic_call *call, uint32_t position)
{
    return import_pop_as(self, import_use_class(self, call->signature->parameters[position]));
}

/* The variant is the operation. */
static bool expand_unary(importer *self, const intrinsic_call *call)
{
    ir_value *value = pop_operand(self, call, 0);
    import_push(self, import_operate(self, (ir_opcode)call->variant, ir_type_of(call->signature->result),
                                     value, NULL, 0));
    return true;
}

static bool expand_on_floats(importer *self, const intrinsic_call *call)
{
    return ir_is_float(operand_type(call)) && expand_unary(self, call);
}

static bool expand_swap_bytes(importer *self, const intrinsic_call *call)
{
    vm_storage storage = (vm_storage)call->signature->result->storage;
    return storage >= VM_STORAGE_I4 && storage <= VM_STORAGE_U8 && expand_unary(self, call);
}

static bool expand_rotate(importer *self, const intrinsic_call *call)
{
    ir_value *count = pop_operand(self, call, 1), *value = pop_operand(self, call, 0);
    if (call->variant < 0) count = import_operate(self, IR_NEGATE, IR_I4, count, NULL, 0);
    import_push(self, import_operate(self, IR_ROTATE_LEFT, operand_type(call), value, count, 0));
    return true;
}

static bool expand_log2(importer *self, const intrinsic_call *call)
{
    ir_type type = operand_type(call);
    ir_value *value =
        import_operate(self, IR_OR, type, pop_operand(self, call, 0), ir_integer(self->function, type, 1), 0);
    ir_value *zeros = import_operate(self, IR_LEADING_ZEROS, IR_I4, value, NULL, 0);
    import_push(self, import_operate(self, IR_XOR, IR_I4, zeros,
                                     ir_integer(self->function, IR_I4, type == IR_I4 ? 31 : 63), 0));
    return true;
}

/* The other overloads are written on this one: ulong BigMul(ulong, ulong, out ulong low). */
static bool expand_big_multiply(importer *self, const intrinsic_call *call)
{
    const vm_signature *signature = call->signature;
    if (signature->count != 3 || signature->parameters[0] != vm_known.uint64 ||
        signature->parameters[1] != vm_known.uint64)
        return false;
    import_item low = import_pop_address(self);
    ir_value *second = pop_operand(self, call, 1), *first = pop_operand(self, call, 0);
    ir_value *high = import_operate(self, IR_MULTIPLY_HIGH, IR_I8, first, second, 0);
    import_store(self, low, vm_known.uint64, NULL,
                 import_item_of(import_operate(self, IR_MULTIPLY, IR_I8, first, second, 0)));
    import_push(self, high);
    return true;
}

/* The variant is the operation. */
static bool expand_choice(importer *self, const intrinsic_call *call)
{
    vm_storage storage = (vm_storage)call->signature->result->storage;
    if (storage == VM_STORAGE_U4 || storage == VM_STORAGE_U8 || storage == VM_STORAGE_STRUCT) return false;
    ir_value *second = pop_operand(self, call, 1), *first = pop_operand(self, call, 0);
    import_push(self, import_operate(self, (ir_opcode)call->variant, operand_type(call), first, second, 0));
    return true;
}

static bool expand_reinterpret(importer *self, const intrinsic_call *call)
{
    import_push(self, import_reinterpret(self, pop_operand(self, call, 0)));
    return true;
}

/* The variant is the routine for R4, which that for R8 follows. */
static bool expand_routine(importer *self, const intrinsic_call *call)
{
    bool is_fused = call->variant == IR_SUPPORT_MULTIPLY_ADD_R4;
    if (!ir_is_float(operand_type(call)) || (call->signature->count != 1 && !is_fused)) return false;
    const vm_routine *routine = &ir_support_routines[call->variant + (operand_type(call) == IR_R8)];
    import_arguments arguments = import_pop_arguments(self, call->signature);
    import_push(
        self, import_call_routine(self, routine, call->signature->result, arguments.values, arguments.count));
    return true;
}

/* The variant says whether it is of the square root. */
static bool expand_reciprocal(importer *self, const intrinsic_call *call)
{
    ir_type type = operand_type(call);
    ir_value *value = pop_operand(self, call, 0);
    if (call->variant) value = import_operate(self, IR_SQUARE_ROOT, type, value, NULL, 0);
    import_push(self, import_operate(self, IR_DIVIDE, type, ir_real(self->function, type, 1), value, 0));
    return true;
}

static bool expand_native_conversion(importer *self, const intrinsic_call *call)
{
    vm_class *class = import_generic_argument(self, call, 0);
    if (!vm_class_is(class, VM_CLASS_PRIMITIVE)) return false;
    import_push(self, import_convert_value(self, pop_operand(self, call, 0), class->storage, 0));
    return true;
}

/* As on .NET, a call is a cast, though the method's own IL saturates to a narrow type. */
static bool expand_conversion(importer *self, const intrinsic_call *call)
{
    return call->method != self->method && expand_native_conversion(self, call);
}

/* A hash table's remainder. Its multiplications are nine steps of the interpreter, and a division is one. */
static bool expand_fast_remainder(importer *self, const intrinsic_call *call)
{
    if (self->function->portable) return false;
    import_drop(self, 1);
    ir_value *divisor = pop_operand(self, call, 1), *value = pop_operand(self, call, 0);
    import_push(self,
                import_operate(self, IR_REMAINDER, IR_I4, value, divisor, IR_UNSIGNED | IR_DIVISOR_CHECKED));
    return true;
}

/* The answer depends only on the method that asks, so it is the same in every tier and in native code. */
static bool expand_is_accelerated(importer *self, const intrinsic_call *call)
{
    const vm_method *caller = self->method;
    return import_answer(self, call, !vm_member_has_role(caller->owner, caller->name, MANIFEST_STAYS_SCALAR));
}

#define BITS "System.Numerics.BitOperations"

const import_intrinsic import_number_intrinsics[] = {
    {"System.Collections.HashHelpers", "FastMod", expand_fast_remainder, 0},
    {"System.Math", "Sqrt", expand_on_floats, IR_SQUARE_ROOT},
    {"System.Math", "Abs", expand_on_floats, IR_ABSOLUTE},
    {"System.Math", "Round", expand_routine, IR_SUPPORT_ROUND_R4},
    {"System.Math", "Truncate", expand_routine, IR_SUPPORT_TRUNCATE_R4},
    {"System.Math", "ReciprocalEstimate", expand_reciprocal, false},
    {"System.Math", "ReciprocalSqrtEstimate", expand_reciprocal, true},
    {"System.Math", "Min", expand_choice, IR_MINIMUM},
    {"System.Math", "Max", expand_choice, IR_MAXIMUM},
    {"System.Math", "BigMul", expand_big_multiply, 0},
    {"System.MathF", "Min", expand_choice, IR_MINIMUM},
    {"System.MathF", "Max", expand_choice, IR_MAXIMUM},
    {"System.MathF", "Sqrt", expand_on_floats, IR_SQUARE_ROOT},
    {"System.MathF", "Abs", expand_on_floats, IR_ABSOLUTE},
    {"System.MathF", "Round", expand_routine, IR_SUPPORT_ROUND_R4},
    {"System.MathF", "Truncate", expand_routine, IR_SUPPORT_TRUNCATE_R4},
    {"System.MathF", "ReciprocalEstimate", expand_reciprocal, false},
    {"System.MathF", "ReciprocalSqrtEstimate", expand_reciprocal, true},
    /* Fused, as .NET does it on current processors, so that vector code gives the same bits. */
    {"System.Double", "MultiplyAddEstimate", expand_routine, IR_SUPPORT_MULTIPLY_ADD_R4},
    {"System.Single", "MultiplyAddEstimate", expand_routine, IR_SUPPORT_MULTIPLY_ADD_R4},
    {"System.Double", "ConvertToInteger", expand_conversion, 0},
    {"System.Single", "ConvertToInteger", expand_conversion, 0},
    {"System.Double", "ConvertToIntegerNative", expand_native_conversion, 0},
    {"System.Single", "ConvertToIntegerNative", expand_native_conversion, 0},
    {"System.BitConverter", "DoubleToInt64Bits", expand_reinterpret, 0},
    {"System.BitConverter", "DoubleToUInt64Bits", expand_reinterpret, 0},
    {"System.BitConverter", "Int64BitsToDouble", expand_reinterpret, 0},
    {"System.BitConverter", "UInt64BitsToDouble", expand_reinterpret, 0},
    {"System.BitConverter", "SingleToInt32Bits", expand_reinterpret, 0},
    {"System.BitConverter", "SingleToUInt32Bits", expand_reinterpret, 0},
    {"System.BitConverter", "Int32BitsToSingle", expand_reinterpret, 0},
    {"System.BitConverter", "UInt32BitsToSingle", expand_reinterpret, 0},
    {"System.Buffers.Binary.BinaryPrimitives", "ReverseEndianness", expand_swap_bytes, IR_SWAP_BYTES},
    {BITS, "LeadingZeroCount", expand_unary, IR_LEADING_ZEROS},
    {BITS, "TrailingZeroCount", expand_unary, IR_TRAILING_ZEROS},
    {BITS, "PopCount", expand_unary, IR_COUNT_ONES},
    {BITS, "Log2", expand_log2, 0},
    {BITS, "RotateLeft", expand_rotate, 1},
    {BITS, "RotateRight", expand_rotate, -1},
    {"System.Numerics.Vector", "get_IsHardwareAccelerated", expand_is_accelerated, 0},
    {"System.Runtime.Intrinsics.Vector64", "get_IsHardwareAccelerated", import_expand_constant, false},
    {"System.Runtime.Intrinsics.Vector128", "get_IsHardwareAccelerated", expand_is_accelerated, 0},
    {"System.Runtime.Intrinsics.Vector256", "get_IsHardwareAccelerated", import_expand_constant, false},
    {"System.Runtime.Intrinsics.Vector512", "get_IsHardwareAccelerated", import_expand_constant, false},
    {0},
};
