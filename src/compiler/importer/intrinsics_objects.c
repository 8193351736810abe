/* Strings, arrays and spans: the accessors that everything else is built on. */
#include "compiler/importer/intrinsics.h"

static bool expand_length(importer *self, const intrinsic_call *call)
{
    import_item object = import_pop_object(self);
    ir_value *length = import_length_of(self, &object);
    import_push(self, import_convert_value(self, length, call->signature->result->storage, IR_UNSIGNED));
    return true;
}

/* Where the array is declared to have that dimension. */
static bool expand_dimension(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    const import_item *array = import_peek(self, 1), *dimension = import_peek(self, 0);
    const vm_class *class =
        array->form == IMPORT_VALUE && ir_is_variable(array->value) ? array->value->class : NULL;
    if (!class || class->kind != VM_CLASS_ARRAY || class->rank < 2 || dimension->form != IMPORT_VALUE ||
        dimension->value->kind != IR_INTEGER || (uint64_t)dimension->value->integer >= class->rank)
        return false;
    int64_t offset = OBJ_VECTOR_DATA_OFFSET + import_pop(self)->integer * (int64_t)sizeof(int32_t);
    import_push(
        self, import_load(self, import_offset(self, import_pop_object(self), offset), vm_known.int32, NULL));
    import_last(self)->flags |= IR_INVARIANT;
    return true;
}

static bool expand_character(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    import_load_element(self, vm_known.character, OBJ_STRING_DATA_OFFSET);
    return true;
}

/* The variant is where the data starts. An Array of unknown rank has IL that finds out. */
static bool expand_data(importer *self, const intrinsic_call *call)
{
    if (call->signature->count && call->signature->parameters[0] == vm_known.array) return false;
    import_item address = import_offset(self, import_pop_object(self), call->variant);
    import_check_null(self, &address);
    import_push_item(self, address);
    return true;
}

static bool expand_keep_alive(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    IR_EMIT(&self->builder, IR_KEEP_ALIVE, NULL, import_pop_object(self).value);
    return true;
}

static bool expand_throw_if_null(importer *self, const intrinsic_call *call)
{
    return import_is_not_null(self, import_peek(self, call->signature->count - 1)) &&
           import_answer(self, call, 0);
}

/* The field whose handle is on top of the stack, if its value is in the image. */
static vm_field *data_field(importer *self)
{
    const import_item *handle = import_peek(self, 0);
    return handle->form == IMPORT_FIELD_HANDLE && handle->value->field->kind == VM_FIELD_DATA
               ? handle->value->field
               : NULL;
}

static bool expand_initialize_array(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    vm_field *field = data_field(self);
    if (!field) return false;
    import_drop(self, 1);
    ir_value *size = ir_integer(self->function, IR_I8, import_field_type(self, field)->size);
    IMPORT_SUPPORT(self, INITIALIZE_ARRAY, NULL, import_pop_object(self).value,
                   import_static_symbol(self, field), size);
    return true;
}

static ir_value *load_named(importer *self, import_item address, vm_class *class, const char *name)
{
    vm_field *field = import_find_field(self, class, name);
    return import_load(self, import_offset(self, address, field->offset), import_field_type(self, field),
                       field);
}

static void store_named(importer *self, import_item address, vm_class *class, const char *name,
                        import_item item)
{
    vm_field *field = import_find_field(self, class, name);
    import_store(self, import_offset(self, address, field->offset), import_field_type(self, field), field,
                 item);
}

static void fill_span(importer *self, import_item span, vm_class *class, import_item data, import_item length)
{
    store_named(self, span, class, "_reference", data);
    store_named(self, span, class, "_length", length);
}

static void push_span(importer *self, vm_class *class, import_item data, import_item length)
{
    ir_value *span = import_zero(self, import_use_class(self, class));
    fill_span(self, import_address_of(span), class, data, length);
    import_push(self, span);
}

static bool expand_span_of_field(importer *self, const intrinsic_call *call)
{
    vm_field *field = data_field(self);
    vm_class *element = import_generic_argument(self, call, 0);
    if (!field || !vm_class_is(element, VM_CLASS_PRIMITIVE | VM_CLASS_ENUM)) return false;
    import_drop(self, 1);
    ir_value *length =
        ir_integer(self->function, IR_I4, import_field_type(self, field)->size / element->size);
    push_span(self, call->signature->result, import_item_of(import_static_symbol(self, field)),
              import_item_of(length));
    return true;
}

static bool expand_create_span(importer *self, const intrinsic_call *call)
{
    import_item length = import_pop_item(self), data = import_pop_address(self);
    push_span(self, call->signature->result, data, length);
    return true;
}

/* The constructor from a reference and a length checks nothing; that from a pointer has nothing left to check
 * for a constant length. */
static bool expand_span_constructor(importer *self, const intrinsic_call *call)
{
    vm_class *class = call->method->owner;
    if (call->signature->count != 2) return false;
    const import_item *top = import_peek(self, 0);
    bool is_sound = top->form == IMPORT_VALUE && top->value->kind == IR_INTEGER &&
                    top->value->type == IR_I4 && top->value->integer >= 0 &&
                    !vm_class_holds_references(import_use_class(self, class->arguments->items[0]));
    if (call->signature->parameters[0]->kind != VM_CLASS_BYREF && !is_sound) return false;
    import_before_write(self);
    import_item length = import_pop_item(self), data = import_pop_address(self);
    fill_span(self, import_pop_address(self), class, data, length);
    return true;
}

static bool expand_span_item(importer *self, const intrinsic_call *call)
{
    vm_class *class = call->method->owner;
    ir_value *index = import_pop_as(self, vm_known.int32);
    /* Another thread may have its address, and it is read twice. */
    const import_variable *variable = import_variable_of(self, index);
    if (variable && variable->address_taken) index = import_copy(self, index);
    import_item span = import_pop_address(self);
    IR_EMIT(&self->builder, IR_CHECK_RANGE, NULL, index, load_named(self, span, class, "_length"));
    span.not_null = true;
    import_item data = import_item_of(load_named(self, span, class, "_reference"));
    uint32_t size = import_use_class(self, class->arguments->items[0])->size;
    if (index->kind == IR_INTEGER)
        import_push_item(self, import_offset(self, data, index->integer * size));
    else
        import_push(self, import_index(self, data.value, index, size, IR_UNSIGNED | IR_IN_SPAN));
    return true;
}

static bool expand_span_reference(importer *self, const intrinsic_call *call)
{
    vm_class *class = import_use_class(self, call->signature->parameters[0]);
    import_load_field(self, import_find_field(self, class, "_reference"), true);
    return true;
}

static bool expand_is_empty(importer *self, const intrinsic_call *call)
{
    import_push(self, load_named(self, import_pop_address(self), call->method->owner, "_length"));
    import_push_integer(self, IR_I4, 0);
    import_compare(self, IR_EQUAL);
    return true;
}

#define HELPERS "System.Runtime.CompilerServices.RuntimeHelpers"
#define MARSHAL "System.Runtime.InteropServices.MemoryMarshal"

const import_intrinsic import_object_intrinsics[] = {
    {"System.Object", ".ctor", import_expand_constant, 0},
    {"System.GC", "KeepAlive", expand_keep_alive, 0},
    {"System.ArgumentNullException", "ThrowIfNull", expand_throw_if_null, 0},
    {"System.String", "get_Length", expand_length, 0},
    {"System.String", "get_Chars", expand_character, 0},
    {"System.String", "GetRawStringData", expand_data, OBJ_STRING_DATA_OFFSET},
    {"System.String", "GetPinnableReference", expand_data, OBJ_STRING_DATA_OFFSET},
    {"System.Array", "get_Length", expand_length, 0},
    {"System.Array", "GetLength", expand_dimension, 0},
    {"System.Array", "get_LongLength", expand_length, 0},
    {"System.Array", "get_NativeLength", expand_length, 0},
    {"System.Span`1", ".ctor", expand_span_constructor, 0},
    {"System.Span`1", "get_Item", expand_span_item, 0},
    {"System.Span`1", "get_IsEmpty", expand_is_empty, 0},
    {"System.ReadOnlySpan`1", ".ctor", expand_span_constructor, 0},
    {"System.ReadOnlySpan`1", "get_Item", expand_span_item, 0},
    {"System.ReadOnlySpan`1", "get_IsEmpty", expand_is_empty, 0},
    {HELPERS, "get_OffsetToStringData", import_expand_constant, OBJ_STRING_DATA_OFFSET},
    {HELPERS, "GetRawData", expand_data, OBJ_HEADER_SIZE},
    {HELPERS, "InitializeArray", expand_initialize_array, 0},
    {HELPERS, "CreateSpan", expand_span_of_field, 0},
    {MARSHAL, "GetArrayDataReference", expand_data, OBJ_VECTOR_DATA_OFFSET},
    {MARSHAL, "GetReference", expand_span_reference, 0},
    {MARSHAL, "CreateSpan", expand_create_span, 0},
    {MARSHAL, "CreateReadOnlySpan", expand_create_span, 0},
    {0},
};
