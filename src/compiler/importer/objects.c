/* Boxes, casts, handles and typed references. A box is made only once something needs the object, so generic
 * code that boxes a value to test it or to unbox it again allocates nothing. */
#include "compiler/importer/importer.h"

#include "vm/exceptions/exception.h"
#include "vm/loader/patch.h"

static bool is_nullable(const vm_class *class)
{
    return vm_class_is(class, VM_CLASS_NULLABLE);
}

/* The class of the object that boxing this class gives. */
static vm_class *boxed_class(importer *self, vm_class *class)
{
    return is_nullable(class) ? import_use_class(self, class->arguments->items[0]) : class;
}

static ir_value *class_symbol(importer *self, vm_class *class)
{
    return ir_class_symbol(self->function, class);
}

static ir_value *make_box(importer *self, vm_class *class, ir_value *value)
{
    if (class->layout_flags & VM_LAYOUT_BYREF_LIKE) {
        const char *message = base_arena_printf(self->arena, "%s cannot be boxed", vm_class_name(class).text);
        import_throw_error(self, BASE_ERROR_INVALID_PROGRAM, message);
        return import_zero(self, vm_known.object);
    }
    if (is_nullable(class)) {
        ir_value *address = ir_emit_address(&self->builder, import_copy(self, value));
        return IMPORT_SUPPORT(self, BOX_NULLABLE, vm_known.object, class_symbol(self, class), address);
    }
    return IR_EMIT(&self->builder, IR_BOX, import_temporary(self, vm_known.object), class_symbol(self, class),
                   value)
        ->result;
}

ir_value *import_type_object(importer *self, vm_class *class)
{
    obj_object *object = NULL;
    if (!vm_class_is(class, VM_CLASS_SHARED) && !(object = obj_type_of(class))) {
        vm_exception_take();
        import_require(self, base_fail_out_of_memory(self->error));
    }
    return ir_symbol(self->function, IR_TYPE_OBJECT, class, object);
}

static ir_value *make_type_object(importer *self, ir_value *handle)
{
    if (handle->kind == IR_CLASS) return import_type_object(self, handle->class);
    return IMPORT_SUPPORT(self, TYPE_OBJECT, vm_known.runtime_type, handle);
}

/* Each kind of handle is a struct around one object. */
static ir_value *make_handle(importer *self, vm_class *class, ir_value *object)
{
    ir_value *handle = import_zero(self, class);
    import_set(self, handle, vm_known.object, 0, object);
    return handle;
}

ir_value *import_make_object(importer *self, const import_item *item)
{
    switch ((import_form)item->form) {
    case IMPORT_BOX: return make_box(self, item->class, item->value);
    case IMPORT_TYPE: return make_type_object(self, item->value);
    case IMPORT_TYPE_HANDLE:
        return make_handle(self, vm_known.runtime_type_handle, make_type_object(self, item->value));
    case IMPORT_FIELD_HANDLE:
        return make_handle(self, vm_known.runtime_field_handle,
                           IMPORT_SUPPORT(self, FIELD_OBJECT, vm_known.object, item->value));
    default: BASE_UNREACHABLE();
    }
}

ir_value *import_nullable_has_value(importer *self, const import_item *box)
{
    return import_get(self, box->value, vm_known.boolean,
                      (int32_t)import_find_field(self, box->class, "hasValue")->offset);
}

ir_value *import_new(importer *self, vm_class *class)
{
    return IR_EMIT(&self->builder, IR_NEW, import_temporary(self, class), class_symbol(self, class))->result;
}

static void require_boxable(importer *self, const vm_class *class)
{
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE) && class->storage != VM_STORAGE_REFERENCE)
        import_reject(self, "no object is a %s", vm_class_name(class).text);
}

import_item import_boxed(importer *self, import_item item, vm_class *class)
{
    require_boxable(self, class);
    import_coerce(self, &item, class);
    if (class->storage == VM_STORAGE_REFERENCE) return item;
    return (import_item){
        .value = item.value, .class = class, .form = IMPORT_BOX, .not_null = !is_nullable(class)};
}

void import_box(importer *self, vm_class *class)
{
    import_push_item(self, import_boxed(self, import_pop_item(self), class));
}

void import_unbox(importer *self, vm_class *class)
{
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE))
        import_reject(self, "%s is not a value type", vm_class_name(class).text);
    ir_value *object = import_pop_object(self).value, *address;
    if (is_nullable(class)) {
        address = ir_emit_address(&self->builder, import_zero(self, class));
        IMPORT_SUPPORT(self, UNBOX_NULLABLE, NULL, class_symbol(self, class), object, address);
    } else {
        address = IR_COMPUTE(&self->builder, IR_UNBOX, IR_I8, class_symbol(self, class), object);
    }
    import_push_item(self, import_item_not_null(address));
}

/* An enum unboxes as its underlying type, and the other way round. */
static bool unboxes_as(const vm_class *boxed, const vm_class *class)
{
    unsigned simple = VM_CLASS_PRIMITIVE | VM_CLASS_ENUM;
    return boxed == class || (vm_class_is(boxed, simple) && vm_class_is(class, simple) &&
                              boxed->element_type == class->element_type);
}

void import_unbox_any(importer *self, vm_class *class)
{
    import_item *top = import_peek(self, 0);
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE)) {
        import_cast(self, IR_CAST, class);
    } else if (top->form == IMPORT_BOX && unboxes_as(top->class, class)) {
        *top = import_item_of(top->value);
    } else {
        import_unbox(self, class);
        import_load_indirect(self, class);
    }
}

typedef enum cast_outcome {
    CAST_UNKNOWN,
    CAST_SUCCEEDS,
    CAST_FAILS,
} cast_outcome;

static cast_outcome predict_cast(importer *self, const import_item *item, vm_class *class)
{
    vm_class *exact;
    if (class == vm_known.object || import_is_integer(item, 0)) return CAST_SUCCEEDS;
    if (item->form == IMPORT_BOX)
        exact = boxed_class(self, item->class);
    else if (item->form == IMPORT_TYPE || (item->form == IMPORT_VALUE && item->value->kind == IR_TYPE_OBJECT))
        exact = vm_known.runtime_type;
    else if (item->form == IMPORT_VALUE && item->value->kind == IR_STRING)
        exact = vm_known.string;
    else
        return CAST_UNKNOWN;
    if (exact == class) return CAST_SUCCEEDS;
    if (vm_class_is(exact, VM_CLASS_SHARED) || vm_class_is(class, VM_CLASS_SHARED)) return CAST_UNKNOWN;
    if (import_is_assignable(self, exact, class)) return CAST_SUCCEEDS;
    return vm_patch_may_allow_cast(exact, class) ? CAST_UNKNOWN : CAST_FAILS;
}

void import_cast(importer *self, ir_opcode opcode, vm_class *class)
{
    require_boxable(self, class);
    class = boxed_class(self, class);
    import_item *top = import_peek(self, 0);
    if (import_type_of(top) != IR_REFERENCE) import_coerce(self, top, vm_known.object);
    cast_outcome outcome = predict_cast(self, top, class);
    if (outcome == CAST_SUCCEEDS) return;
    if (outcome == CAST_FAILS && opcode == IR_IS_INSTANCE) {
        *top = import_item_of(import_zero(self, vm_known.object));
        return;
    }
    import_item object = import_pop_object(self);
    ir_value *result =
        import_temporary(self, class->storage == VM_STORAGE_REFERENCE ? class : vm_known.object);
    IR_EMIT(&self->builder, opcode, result, class_symbol(self, class), object.value);
    import_push_item(self, (import_item){.value = result,
                                         .not_null = opcode == IR_CAST && import_is_not_null(self, &object)});
}

void import_string(importer *self)
{
    obj_string *string =
        vm_resolve_string(&self->body.scope, (meta_token)self->instruction.integer, self->error);
    import_push(self, ir_symbol(self->function, IR_STRING, NULL, import_resolved(self, string)));
}

void import_handle(importer *self)
{
    vm_member member = {0};
    if (!vm_resolve_member(&self->body.scope, (meta_token)self->instruction.integer, &member, self->error))
        import_resolved(self, NULL);
    vm_class *class = member.class    ? member.class
                      : member.method ? member.method->owner
                                      : member.field->owner;
    import_require(self, vm_class_load(class, self->error) &&
                             vm_check_class_use(self->method->module, class, self->error));
    if (member.class) {
        import_push_item(self, (import_item){.value = class_symbol(self, class), .form = IMPORT_TYPE_HANDLE});
    } else if (member.field) {
        import_push_item(self, (import_item){.value = import_field_symbol(self, member.field),
                                             .form = IMPORT_FIELD_HANDLE});
    } else {
        ir_value *object = IMPORT_SUPPORT(self, METHOD_OBJECT, vm_known.object,
                                          ir_method_symbol(self->function, member.method));
        import_push(self, make_handle(self, vm_known.runtime_method_handle, object));
    }
}

static int32_t typed_reference_offset(importer *self, const char *field)
{
    return (int32_t)import_find_field(self, vm_known.typed_reference, field)->offset;
}

void import_typed_reference(importer *self, vm_class *class)
{
    ir_value *address = import_pop_word(self), *reference = import_zero(self, vm_known.typed_reference);
    import_set(self, reference, vm_known.intptr, typed_reference_offset(self, "_value"), address);
    import_set(self, reference, vm_known.intptr, typed_reference_offset(self, "_type"),
               class_symbol(self, class));
    import_push(self, reference);
}

void import_typed_reference_value(importer *self, vm_class *class)
{
    ir_value *reference = import_pop_as(self, vm_known.typed_reference);
    ir_value *type = import_get(self, reference, vm_known.intptr, typed_reference_offset(self, "_type"));
    IMPORT_SUPPORT(self, CHECK_SAME_CLASS, NULL, type, class_symbol(self, class));
    import_push(self, import_get(self, reference, vm_known.intptr, typed_reference_offset(self, "_value")));
}

void import_typed_reference_type(importer *self)
{
    ir_value *reference = import_pop_as(self, vm_known.typed_reference);
    ir_value *type = import_get(self, reference, vm_known.intptr, typed_reference_offset(self, "_type"));
    import_push(self, make_handle(self, vm_known.runtime_type_handle, make_type_object(self, type)));
}
