/* Vectors, and the methods of arrays of any rank (ECMA-335 II.14.2). */
#include "compiler/importer/importer.h"

static ir_value *new_vector(importer *self, vm_class *element, ir_value *length)
{
    vm_class *class = import_use_class(self, import_found(self, vm_class_vector_of(element, self->error)));
    return IR_EMIT(&self->builder, IR_NEW_VECTOR, import_temporary(self, class),
                   ir_class_symbol(self->function, class), length)
        ->result;
}

void import_new_vector(importer *self, vm_class *element)
{
    import_push_item(self, import_item_not_null(new_vector(self, element, import_pop_word(self))));
}

ir_value *import_length_of(importer *self, const import_item *array)
{
    if (array->value->kind == IR_STRING)
        return ir_integer(self->function, IR_I4, ((const obj_string *)array->value->address)->length);
    uint16_t flags = import_null_flag(self, array);
    ir_value *length = IR_COMPUTE(&self->builder, IR_LENGTH, IR_I4, array->value);
    import_last(self)->flags = flags;
    return length;
}

void import_length(importer *self)
{
    import_item array = import_pop_object(self);
    ir_value *length = import_length_of(self, &array);
    /* It is a native integer, but a conversion or a test gives the same for the I4. */
    il_instruction next;
    if (!import_next_is(self, IL_CONVERT, &next) && !import_next_is(self, IL_BRANCH_ON_ZERO, &next))
        length = import_convert_value(self, length, VM_STORAGE_U8, IR_UNSIGNED);
    import_push(self, length);
}

typedef struct element_place {
    import_item array;
    ir_value *index;
    uint16_t flags;
} element_place;

static element_place pop_place(importer *self)
{
    import_item index = import_pop_item(self);
    ir_instruction *widening = import_producer(self, &index);
    if (widening && widening->opcode == IR_CONVERT && !(widening->flags & IR_CHECKS) &&
        index.value->type == IR_I8 && widening->operands[0]->type == IR_I4) {
        ir_remove(self->builder.block, widening);
        index = import_item_of(widening->operands[0]);
    }
    element_place place = {import_pop_object(self), index.value, IR_RANGE_CHECKED};
    if (import_type_of(&index) == IR_I4) return place;

    ir_value *wide = import_coerce(self, &index, vm_known.intptr);
    ir_value *length =
        import_convert_value(self, import_length_of(self, &place.array), VM_STORAGE_U8, IR_UNSIGNED);
    IR_EMIT(&self->builder, IR_CHECK_RANGE, NULL, wide, length);
    return (element_place){import_item_not_null(place.array.value),
                           import_convert_value(self, wide, VM_STORAGE_I4, 0), 0};
}

/* `third` is the value to store, the class to check for, or NULL. */
static ir_instruction *emit_access(importer *self, ir_opcode opcode, ir_value *result,
                                   const element_place *place, const vm_class *element, ir_value *third)
{
    uint16_t flags = place->flags | import_null_flag(self, &place->array);
    ir_value *operands[] = {place->array.value, place->index, third};
    ir_instruction *access = ir_emit_list(&self->builder, opcode, result, operands, third ? 3 : 2);
    access->flags = flags;
    access->storage = element->storage;
    access->size = element->size;
    access->offset = OBJ_VECTOR_DATA_OFFSET;
    return access;
}

/* The class of the references that a vector is declared to hold, or else the instruction's. */
static vm_class *declared_element(const ir_value *array, vm_class *element)
{
    const vm_class *class = ir_is_variable(array) ? array->class : NULL;
    bool is_known =
        class && class->kind == VM_CLASS_VECTOR && class->element->storage == VM_STORAGE_REFERENCE;
    return is_known && element == vm_known.object ? class->element : element;
}

/* Whether an array of some other class could stand in for one of these elements. */
static bool is_covariant(importer *self, vm_class *element)
{
    if (element->storage != VM_STORAGE_REFERENCE) return false;
    import_use_class(self, element);
    return element->kind > VM_CLASS_INSTANCE || !vm_class_is(element, VM_CLASS_SEALED) ||
           vm_class_is(element, VM_CLASS_VARIANT);
}

void import_load_element(importer *self, vm_class *element, int32_t offset)
{
    element_place place = pop_place(self);
    ir_value *result = import_temporary(self, declared_element(place.array.value, element));
    emit_access(self, IR_LOAD_ELEMENT, result, &place, element, NULL)->offset = offset;
    import_push(self, result);
}

void import_store_element(importer *self, vm_class *element)
{
    import_item item = import_pop_item(self);
    ir_value *value = import_coerce_for_store(self, &item, element);
    element_place place = pop_place(self);
    /* Only a value that is declared to be of a sealed element's class is sure to fit. */
    vm_class *declared = declared_element(place.array.value, element);
    vm_class *stored = value->kind == IR_STRING ? vm_known.string
                       : ir_is_variable(value)  ? value->class
                                                : NULL;
    if (element->storage == VM_STORAGE_REFERENCE && !import_is_integer(&item, 0) &&
        (stored != declared || is_covariant(self, declared)))
        place.flags |= IR_TYPE_CHECKED;
    import_before_write(self);
    emit_access(self, IR_STORE_ELEMENT, NULL, &place, element, value);
}

static bool address_needs_check(importer *self, vm_class *element)
{
    return !(self->prefixes & IL_PREFIX_READ_ONLY) && is_covariant(self, element);
}

void import_element_address(importer *self, vm_class *element)
{
    element_place place = pop_place(self);
    ir_value *class = address_needs_check(self, element) ? ir_class_symbol(self->function, element) : NULL;
    if (class) place.flags |= IR_TYPE_CHECKED;
    ir_value *address = ir_variable_new(self->builder.function, IR_I8, NULL);
    emit_access(self, IR_ELEMENT_ADDRESS, address, &place, element, class);
    import_push_item(self, import_item_not_null(address));
}

void import_new_array(importer *self, vm_method *constructor)
{
    uint32_t count = import_signature(self, constructor)->count;
    element_place place = {
        import_item_not_null(new_vector(self, vm_known.int32, ir_integer(self->function, IR_I8, count))),
        NULL, 0};
    while (count--) {
        place.index = ir_integer(self->function, IR_I4, count);
        emit_access(self, IR_STORE_ELEMENT, NULL, &place, vm_known.int32,
                    import_pop_as(self, vm_known.int32));
    }
    vm_class *class = constructor->owner;
    ir_value *array =
        IMPORT_SUPPORT(self, NEW_ARRAY, class, ir_class_symbol(self->function, class), place.array.value);
    import_push_item(self, import_item_not_null(array));
}

static ir_value *load_bound(importer *self, import_item *array, uint32_t position)
{
    import_item address = import_offset(self, *array, OBJ_VECTOR_DATA_OFFSET + position * sizeof(int32_t));
    ir_value *bound = import_load(self, address, vm_known.int32, NULL);
    import_last(self)->flags |= IR_INVARIANT;
    array->not_null = true;
    return bound;
}

/* The array and its indices are on the stack, and stay there. */
static import_item locate_element(importer *self, const vm_class *class, import_item *array)
{
    uint32_t rank = class->rank;
    ir_value *position = NULL;
    for (uint32_t dimension = 0; dimension < rank; dimension++) {
        ir_value *index = import_coerce(self, import_peek(self, rank - 1 - dimension), vm_known.int32);
        if (rank == 1)
            return import_item_not_null(
                IMPORT_SUPPORT(self, RANK_ONE_ADDRESS, vm_known.intptr, array->value, index));
        index = import_operate(self, IR_SUBTRACT, IR_I4, index, load_bound(self, array, rank + dimension), 0);
        ir_value *length = load_bound(self, array, dimension);
        IR_EMIT(&self->builder, IR_CHECK_RANGE, NULL, index, length);
        if (position)
            index = import_operate(self, IR_ADD, IR_I4,
                                   import_operate(self, IR_MULTIPLY, IR_I4, position, length, 0), index, 0);
        position = index;
    }
    ir_value *address = import_index(self, array->value, position, class->element->size, IR_UNSIGNED);
    return import_offset(self, import_item_not_null(address), class->base_size);
}

ir_value *import_index(importer *self, ir_value *base, ir_value *index, uint32_t size, unsigned flags)
{
    ir_value *address = IR_COMPUTE(&self->builder, IR_INDEX, IR_I8, base, index);
    import_last(self)->size = size;
    import_last(self)->flags = (uint16_t)flags;
    return address;
}

static void access_vector(importer *self, vm_method_kind kind, vm_class *element)
{
    if (kind == VM_METHOD_ARRAY_GET)
        import_load_element(self, element, OBJ_VECTOR_DATA_OFFSET);
    else if (kind == VM_METHOD_ARRAY_SET)
        import_store_element(self, element);
    else
        import_element_address(self, element);
}

void import_array_accessor(importer *self, vm_method *method)
{
    vm_class *class = import_use_class(self, method->owner),
             *element = import_use_class(self, class->element);
    if (class->kind == VM_CLASS_VECTOR) {
        access_vector(self, method->kind, element);
        return;
    }
    import_item item = method->kind == VM_METHOD_ARRAY_SET ? import_pop_item(self) : (import_item){0};
    import_item *array = import_peek(self, class->rank);
    ir_value *object = import_coerce(self, array, vm_known.object);
    import_item address = locate_element(self, class, array);
    import_drop(self, class->rank + 1);
    if (method->kind == VM_METHOD_ARRAY_GET) {
        import_push(self, import_load(self, address, element, NULL));
    } else if (method->kind == VM_METHOD_ARRAY_SET) {
        if (is_covariant(self, element))
            IMPORT_SUPPORT(self, CHECK_ARRAY_STORE, NULL, object, import_coerce(self, &item, element));
        import_store(self, address, element, NULL, item);
    } else {
        if (address_needs_check(self, element))
            IMPORT_SUPPORT(self, CHECK_ELEMENT_CLASS, NULL, object, ir_class_symbol(self->function, element));
        import_push_item(self, address);
    }
}
