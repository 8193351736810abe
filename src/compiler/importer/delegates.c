/* Making and invoking delegates, as vm/objects/delegate.h lays them out. */
#include "compiler/importer/importer.h"

#include "vm/objects/delegate.h"

#define PART(name) offsetof(obj_delegate, name)

/* An access that names its field can be told from others, and moved out of a loop. */
static vm_field *field_at(importer *self, size_t offset)
{
    vm_class *class = offset < PART(invocation_list) ? vm_known.delegate : vm_known.multicast_delegate;
    for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        if (field->kind == VM_FIELD_INSTANCE && field->offset == offset) return field;
    }
    import_fail(self, BASE_ERROR_MISSING_FIELD, "this CoreLib's delegates have other fields");
}

static ir_value *load_part(importer *self, import_item delegate, size_t offset)
{
    vm_field *field = field_at(self, offset);
    ir_value *part = import_load(self, import_offset(self, delegate, (int64_t)offset),
                                 import_field_type(self, field), field);
    if (offset == PART(method) || offset == PART(target)) import_last(self)->flags |= IR_INVARIANT;
    return part;
}

static void store_part(importer *self, ir_value *delegate, size_t offset, ir_value *value)
{
    vm_field *field = field_at(self, offset);
    import_item address = import_offset(self, import_item_not_null(delegate), (int64_t)offset);
    import_store(self, address, import_field_type(self, field), field, import_item_of(value));
}

/* Fills a delegate over a known method with plain stores, if nothing more is needed. */
static bool fill_as_planned(importer *self, ir_value *delegate, import_item *target, ir_value *function)
{
    if (function->kind != IR_METHOD) return false;
    vm_method *method = function->method, *entered;
    void *auxiliary;
    if (method->context->collectible) return false;
    import_require(self, vm_delegate_plan(delegate->class, method, &entered, &auxiliary, self->error));
    if (auxiliary && auxiliary != method) return false;

    if (!auxiliary && !vm_method_is_static(method) && !import_is_not_null(self, target)) {
        ir_block *has_target =
            import_skip_if(self, IR_NOT_EQUAL, target->value, import_zero(self, vm_known.object));
        self->builder.block->flags |= IR_BLOCK_COLD;
        IMPORT_SUPPORT(self, INITIALIZE_DELEGATE, NULL, delegate, target->value, function);
        import_join(self, has_target);
    }
    store_part(self, delegate, PART(target), auxiliary ? delegate : target->value);
    store_part(self, delegate, PART(method), ir_method_symbol(self->function, entered));
    if (auxiliary) store_part(self, delegate, PART(auxiliary), function);
    return true;
}

void import_new_delegate(importer *self, vm_class *class)
{
    ir_value *function = import_pop_word(self);
    import_item target = import_pop_object(self);
    ir_value *delegate = import_new(self, class);
    if (!fill_as_planned(self, delegate, &target, function))
        IMPORT_SUPPORT(self, INITIALIZE_DELEGATE, NULL, delegate, target.value, function);
    import_push_item(self, import_item_not_null(delegate));
}

void import_invoke_delegate(importer *self, const vm_signature *signature)
{
    if (!signature->has_this) import_reject(self, "a delegate's Invoke cannot be static");
    import_arguments arguments = import_pop_arguments(self, signature);
    ir_value *method = load_part(self, arguments.receiver, PART(method));
    arguments.values[0] = load_part(self, import_item_not_null(arguments.values[0]), PART(target));
    import_emit_call(self, IR_CALL, method, signature, &arguments);
}

void import_multicast(importer *self)
{
    ir_builder *builder = &self->builder;
    import_item delegate = import_item_not_null(self->variables[0].value);
    ir_value *list = load_part(self, delegate, PART(invocation_list));
    ir_value *count =
        import_convert_value(self, load_part(self, delegate, PART(invocation_count)), VM_STORAGE_I4, 0);
    ir_value *index = import_copy(self, import_zero(self, vm_known.int32));
    ir_block *loop = import_new_block(self), *done = import_new_block(self);
    import_join(self, loop);

    import_push_item(self, import_item_not_null(list));
    import_push(self, index);
    import_load_element(self, vm_known.object, OBJ_VECTOR_DATA_OFFSET);
    import_push_arguments(self, 1);
    import_invoke_delegate(self, import_signature(self, self->method));
    IR_EMIT(builder, IR_ADD, index, index, ir_integer(self->function, IR_I4, 1));
    ir_emit_branch(builder, IR_LESS, index, count, loop, done);
    builder->block = done;
    import_return(self);
}

void import_open_call(importer *self)
{
    const vm_signature *signature = import_signature(self, self->method);
    ir_value *method = load_part(self, import_item_not_null(self->variables[0].value), PART(auxiliary));
    import_push_arguments(self, 0);
    import_arguments arguments = import_pop_arguments(self, signature);
    arguments.values++;
    arguments.count--;
    if (self->method->kind == VM_METHOD_OPEN_VIRTUAL) {
        if (!arguments.count) import_reject(self, "the delegate has no parameter to dispatch on");
        method = IMPORT_SUPPORT(self, DISPATCH, vm_known.intptr, arguments.values[0], method);
    }
    import_emit_call(self, IR_CALL, method, signature, &arguments);
    import_return_by_tail_call(self);
}
