/* Questions about types, which generic code expects to be answered as it is compiled, and enums without
 * boxes. */
#include "compiler/importer/intrinsics.h"

#include "vm/loader/patch.h"

/* The class that a Type on the stack is known to be, or NULL. It may involve placeholders. */
static vm_class *known_type(importer *self, uint32_t depth)
{
    const import_item *item = import_peek(self, depth);
    bool is_known = item->form == IMPORT_TYPE
                        ? item->value->kind == IR_CLASS
                        : item->form == IMPORT_VALUE && item->value->kind == IR_TYPE_OBJECT;
    if (!is_known || vm_class_is(item->value->class, VM_CLASS_OPEN)) return NULL;
    return import_use_class(self, item->value->class);
}

static import_item type_item(ir_value *handle)
{
    return (import_item){.value = handle, .form = IMPORT_TYPE, .not_null = true};
}

static bool expand_type_from_handle(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    import_item *handle = import_peek(self, 0);
    if (handle->form != IMPORT_TYPE_HANDLE) return false;
    *handle = type_item(handle->value);
    return true;
}

static bool expand_type_handle(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    import_item *type = import_peek(self, 0);
    if (type->form != IMPORT_TYPE || self->instruction.opcode->action != IL_CALL_VIRTUAL) return false;
    type->form = IMPORT_TYPE_HANDLE;
    return true;
}

static bool expand_handle_value(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    import_item *handle = import_peek(self, 0);
    if (handle->form != IMPORT_TYPE_HANDLE) return false;
    *handle = import_item_of(handle->value);
    return true;
}

static ir_value *pop_class_of(importer *self)
{
    const import_item *top = import_peek(self, 0);
    if (top->form == IMPORT_BOX && !vm_class_is(top->class, VM_CLASS_NULLABLE))
        return ir_class_symbol(self->function, import_pop_item(self).class);
    import_item object = import_pop_object(self);
    uint16_t flags = import_null_flag(self, &object);
    ir_value *class = IR_COMPUTE(&self->builder, IR_CLASS_OF, IR_I8, object.value);
    import_last(self)->flags = flags;
    return class;
}

static bool expand_get_type(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    import_push_item(self, type_item(pop_class_of(self)));
    return true;
}

static bool expand_method_table(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    import_push_item(self, import_item_not_null(pop_class_of(self)));
    return true;
}

/* Whether two different classes could be one, once their placeholders are filled in. */
static bool may_coincide(const vm_class *first, const vm_class *second)
{
    if (first->kind == VM_CLASS_PLACEHOLDER || second->kind == VM_CLASS_PLACEHOLDER)
        return first->storage == second->storage;
    if (!vm_class_is(first, VM_CLASS_SHARED) && !vm_class_is(second, VM_CLASS_SHARED)) return false;
    return first->kind == second->kind &&
           (first->kind != VM_CLASS_INSTANCE || first->definition == second->definition);
}

static bool expand_equality(importer *self, const intrinsic_call *call)
{
    vm_class *first = known_type(self, 1), *second = known_type(self, 0);
    if (first && second && (first == second || !may_coincide(first, second)))
        return import_answer(self, call, (first == second) == (call->variant == IR_EQUAL));
    /* A RuntimeType, or null, equals only itself. */
    for (uint32_t depth = 0; depth < 2; depth++) {
        const import_item *item = import_peek(self, depth);
        if (item->form == IMPORT_TYPE ||
            (item->form == IMPORT_VALUE && !ir_is_variable(item->value) && item->value->kind != IR_OBJECT)) {
            import_compare(self, (ir_condition)call->variant);
            return true;
        }
    }
    return false;
}

/* The variant is a flag that a placeholder rightly lacks. */
static bool expand_flag(importer *self, const intrinsic_call *call)
{
    vm_class *class = known_type(self, 0);
    return class && import_answer(self, call, vm_class_is(class, (unsigned)call->variant));
}

static bool expand_is_byref_like(importer *self, const intrinsic_call *call)
{
    vm_class *class = known_type(self, 0);
    return class && import_answer(self, call, (class->layout_flags & VM_LAYOUT_BYREF_LIKE) != 0);
}

static bool expand_is_generic(importer *self, const intrinsic_call *call)
{
    vm_class *class = known_type(self, 0);
    return class && class->kind != VM_CLASS_PLACEHOLDER &&
           import_answer(self, call, class->kind == VM_CLASS_INSTANCE);
}

/* Here reflection's rules are castclass's. */
static bool is_ordinary(const vm_class *class)
{
    return class && class->kind < VM_CLASS_POINTER && class != vm_known.void_type &&
           !vm_class_is(class, VM_CLASS_SHARED | VM_CLASS_NULLABLE);
}

/* The variant is the depth of the type that is assigned to. */
static bool expand_is_assignable(importer *self, const intrinsic_call *call)
{
    vm_class *to = known_type(self, (uint32_t)call->variant), *from = known_type(self, !call->variant);
    if (!is_ordinary(from) || !is_ordinary(to)) return false;
    bool is_assignable = import_is_assignable(self, from, to);
    return (is_assignable || !vm_patch_may_allow_cast(from, to)) && import_answer(self, call, is_assignable);
}

static bool is_integer_enum(const vm_class *class)
{
    return vm_class_is(class, VM_CLASS_ENUM) && class->element_type >= META_ELEMENT_I1 &&
           class->element_type <= META_ELEMENT_U8;
}

static bool expand_underlying_type(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    vm_class *class = known_type(self, 0);
    if (!class || !is_integer_enum(class)) return false;
    *import_peek(self, 0) =
        type_item(ir_class_symbol(self->function, import_class_of_storage(class->storage)));
    return true;
}

static bool expand_holds_references(importer *self, const intrinsic_call *call)
{
    return import_answer(self, call, vm_class_holds_references(import_generic_argument(self, call, 0)));
}

static bool expand_is_bitwise_equatable(importer *self, const intrinsic_call *call)
{
    vm_class *class = import_generic_argument(self, call, 0);
    return import_answer(self, call,
                         vm_class_is(class, VM_CLASS_PRIMITIVE | VM_CLASS_ENUM) &&
                             !ir_is_float(ir_type_of(class)));
}

static bool expand_is_known_constant(importer *self, const intrinsic_call *call)
{
    const import_item *item = import_peek(self, 0);
    return import_answer(self, call,
                         (item->form == IMPORT_VALUE || item->form == IMPORT_TYPE) &&
                             !ir_is_variable(item->value));
}

/* The enum that all the arguments are: as the method's generic argument, or in boxes, which it takes off. */
static vm_class *unbox_enums(importer *self, const intrinsic_call *call)
{
    uint32_t count = call->signature->count + call->signature->has_this;
    import_item *items = import_peek(self, count - 1);
    vm_class *class = call->method->arguments ? import_generic_argument(self, call, 0) : items->class;
    if (!class || !is_integer_enum(class)) return NULL;
    if (call->method->arguments) return class;
    for (uint32_t i = 0; i < count; i++)
        if (items[i].form != IMPORT_BOX || items[i].class != class) return NULL;
    for (uint32_t i = 0; i < count; i++)
        items[i] = import_item_of(items[i].value);
    return class;
}

static bool expand_enum_equals(importer *self, const intrinsic_call *call)
{
    if (!unbox_enums(self, call)) return false;
    import_compare(self, IR_EQUAL);
    return true;
}

static bool expand_has_flag(importer *self, const intrinsic_call *call)
{
    vm_class *class = unbox_enums(self, call);
    if (!class) return false;
    ir_value *flag = import_pop(self), *value = import_pop(self);
    import_push(self,
                import_comparison(self, IR_EQUAL,
                                  import_operate(self, IR_AND, ir_type_of(class), value, flag, 0), flag));
    return true;
}

/* As the underlying types do it: the narrow ones give the difference. */
static bool expand_enum_compare(importer *self, const intrinsic_call *call)
{
    vm_class *class = unbox_enums(self, call);
    if (!class) return false;
    ir_value *second = import_pop_as(self, class), *first = import_pop_as(self, class);
    if (class->size >= 4) {
        bool is_unsigned = class->storage == VM_STORAGE_U4 || class->storage == VM_STORAGE_U8;
        ir_value *less = import_comparison(self, is_unsigned ? IR_BELOW : IR_LESS, first, second);
        first = import_comparison(self, is_unsigned ? IR_ABOVE : IR_GREATER, first, second);
        second = less;
    }
    import_push(self, import_operate(self, IR_SUBTRACT, IR_I4, first, second, 0));
    return true;
}

static bool expand_enum_hash(importer *self, const intrinsic_call *call)
{
    vm_class *class = unbox_enums(self, call);
    if (!class || class->size < 8) return class;
    ir_value *value = import_pop(self);
    ir_value *upper =
        import_operate(self, IR_SHIFT_RIGHT, IR_I8, value, ir_integer(self->function, IR_I4, 32), 0);
    import_push(self, import_convert_value(self, import_operate(self, IR_XOR, IR_I8, value, upper, 0),
                                           VM_STORAGE_I4, 0));
    return true;
}

#define HELPERS "System.Runtime.CompilerServices.RuntimeHelpers"

const import_intrinsic import_type_intrinsics[] = {
    {"System.Object", "GetType", expand_get_type, 0},
    {"System.Type", "GetTypeFromHandle", expand_type_from_handle, 0},
    {"System.Type", "get_TypeHandle", expand_type_handle, 0},
    {"System.Type", "op_Equality", expand_equality, IR_EQUAL},
    {"System.Type", "op_Inequality", expand_equality, IR_NOT_EQUAL},
    {"System.Type", "get_IsValueType", expand_flag, VM_CLASS_VALUE_TYPE},
    {"System.Type", "get_IsEnum", expand_flag, VM_CLASS_ENUM},
    {"System.Type", "get_IsPrimitive", expand_flag, VM_CLASS_PRIMITIVE},
    {"System.Type", "get_IsByRefLike", expand_is_byref_like, 0},
    {"System.Type", "get_IsGenericType", expand_is_generic, 0},
    {"System.Type", "IsAssignableFrom", expand_is_assignable, 1},
    {"System.Type", "IsAssignableTo", expand_is_assignable, 0},
    {"System.Type", "GetEnumUnderlyingType", expand_underlying_type, 0},
    {"System.RuntimeType", "get_IsActualEnum", expand_flag, VM_CLASS_ENUM},
    {"System.RuntimeType", "get_IsActualValueType", expand_flag, VM_CLASS_VALUE_TYPE},
    {"System.RuntimeTypeHandle", "ToIntPtr", expand_handle_value, 0},
    {HELPERS, "GetMethodTable", expand_method_table, 0},
    {HELPERS, "IsReferenceOrContainsReferences", expand_holds_references, 0},
    {HELPERS, "IsBitwiseEquatable", expand_is_bitwise_equatable, 0},
    {HELPERS, "IsKnownConstant", expand_is_known_constant, 0},
    {HELPERS, "EnumEquals", expand_enum_equals, 0},
    {HELPERS, "EnumCompareTo", expand_enum_compare, 0},
    {"System.Enum", "Equals", expand_enum_equals, 0},
    {"System.Enum", "CompareTo", expand_enum_compare, 0},
    {"System.Enum", "GetHashCode", expand_enum_hash, 0},
    {"System.Enum", "HasFlag", expand_has_flag, 0},
    {0},
};
