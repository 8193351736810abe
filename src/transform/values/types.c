/* Objects' classes: allocations, casts and the receivers of virtual calls. */
#include "transform/values/values.h"

#include "vm/known.h"
#include "vm/loader/patch.h"
#include "vm/objects/object.h"
#include "vm/roles.h"
#include "vm/types/dispatch.h"

bool values_visit_allocation(values *self)
{
    const ir_instruction *instruction = self->instruction;
    vm_class *class = instruction->operands[0]->class;
    values_number *object = values_unknown(self, IR_REFERENCE), *operand = self->in[1];
    object->proved = VALUES_IS_ADDRESS;
    values_learn_class(self, object, class);
    if (instruction->opcode == IR_NEW_VECTOR) {
        const values_expression *length = &operand->expression;
        object->expression.opcode = IR_NEW_VECTOR;
        if (values_is_integer(operand) && (uint64_t)operand->constant->integer <= INT32_MAX)
            object->expression.first = values_integer(self, IR_I4, operand->constant->integer);
        else if (length->opcode == IR_CONVERT && length->first->expression.type == IR_I4)
            values_limit(self, object->expression.first = length->first, (values_range){0, INT32_MAX});
    } else {
        object->expression.opcode = IR_NEW;
        values_record(self, (values_write){.base = object,
                                           .offset = OBJ_HEADER_SIZE,
                                           .size = operand ? class->size : INT32_MAX,
                                           .storage = class->storage,
                                           .value = operand});
    }
    return values_assign(self, object);
}

bool values_visit_class_of(values *self)
{
    vm_class *exact = self->in[0]->exact;
    return values_define(self, exact ? values_of(self, ir_class_symbol(self->function, exact))
                                     : values_find(self, values_expression_of(self)));
}

static bool casts_dynamically(vm_class *class)
{
    const vm_class_list *interfaces;
    base_error error;
    if (!vm_class_interfaces(class, &interfaces, &error)) return !opt_do_without(&error);
    for (uint32_t i = 0; interfaces && i < interfaces->count; i++)
        if (interfaces->items[i] == vm_known.dynamic_castable) return true;
    return false;
}

static values_answer test_classes(values *self, vm_class *from, vm_class *to)
{
    if (from == to || to == vm_known.object) return VALUES_YES;
    if (vm_class_is(from, VM_CLASS_SHARED) || vm_class_is(to, VM_CLASS_SHARED | VM_CLASS_NULLABLE))
        return VALUES_MAYBE;
    bool is_assignable;
    base_error error;
    if (!vm_class_test_assignable(from, to, &is_assignable, &error)) {
        opt_do_without(&error);
        return VALUES_MAYBE;
    }
    if (!is_assignable && vm_class_is(to, VM_CLASS_INTERFACE) && casts_dynamically(from)) return VALUES_MAYBE;
    if (!is_assignable && vm_patch_may_allow_cast(from, to)) return VALUES_MAYBE;
    ir_assume(self->function, IR_ASSUMES_CAST, to, from);
    return is_assignable ? VALUES_YES : VALUES_NO;
}

/* Whether the object, unless it is null, is an instance of the class. */
static values_answer test_object(values *self, const values_number *object, vm_class *class)
{
    if (object->exact) return test_classes(self, object->exact, class);
    if (values_is(object, 0) || object->instance == class) return VALUES_YES;
    bool follows = object->instance && vm_class_is_plain(object->instance) &&
                   test_classes(self, object->instance, class) == VALUES_YES;
    return follows ? VALUES_YES : VALUES_MAYBE;
}

static bool visit_unbox(values *self, vm_class *class, values_number *object)
{
    if (object->exact == class && values_become(self, IR_OFFSET, object, NULL)) {
        self->instruction->offset = OBJ_HEADER_SIZE;
        self->instruction->flags = IR_NULL_CHECKED;
        return true;
    }
    values_number *address = values_find(self, values_expression_of(self));
    address->proved = VALUES_IS_ADDRESS;
    values_learn_not_null(self, object);
    return values_define(self, address);
}

/* A patch may give the object an interface between two tests for it, so each is a value of its own. */
static values_number *number_of_test(values *self, const vm_class *class)
{
    values_expression test = values_expression_of(self);
    if (vm_class_is_plain(class)) return values_find(self, test);
    values_number *number = values_unknown(self, IR_REFERENCE);
    test.type = number->expression.type;
    number->expression = test;
    return number;
}

bool values_visit_cast(values *self)
{
    ir_opcode opcode = self->instruction->opcode;
    vm_class *class = self->instruction->operands[0]->class;
    values_number *object = self->in[1];
    if (opcode == IR_UNBOX) return visit_unbox(self, class, object);
    values_answer answer = test_object(self, object, class);
    if (answer == VALUES_YES && values_become(self, IR_MOVE, object, NULL)) return true;
    if (answer == VALUES_NO && opcode == IR_IS_INSTANCE) return values_become_integer(self, 0);
    values_number *result = opcode == IR_CAST ? object : number_of_test(self, class);
    if (!result->constant) values_learn_instance(self, result, class);
    return opcode == IR_CAST ? values_assign(self, result) : values_define(self, result);
}

bool values_fits_in_array(values *self, const values_number *array, const values_number *value)
{
    if (values_is(value, 0) ||
        (value->expression.opcode == IR_LOAD_ELEMENT && value->expression.first == array))
        return true;
    const vm_class *class = array->exact;
    if (!class || class->kind != VM_CLASS_VECTOR) return false;
    return class->element == vm_known.object || test_object(self, value, class->element) == VALUES_YES;
}

static vm_class *instance_over(const char *name_space, const char *name, const vm_class_list *arguments)
{
    base_error error;
    vm_class *class = vm_corelib_instance(name_space, name, arguments, &error);
    return (class && vm_class_load(class, &error)) || opt_do_without(&error) ? class : NULL;
}

/* As ComparerHelpers chooses for a struct. This serves code that is compiled before the field is set. */
vm_class *values_class_in_static(values *self, const vm_field *field)
{
    if (!vm_member_has_role(field->owner, field->name, MANIFEST_DEFAULT_COMPARER) ||
        vm_class_is(field->owner, VM_CLASS_SHARED))
        return NULL;
    const manifest_default *choices = vm_class_default(field->owner);
    if (!choices) return NULL;
    const vm_class_list *arguments = field->owner->arguments;
    vm_class *compared = arguments->items[0],
             *interface = instance_over("System", choices->interface, arguments);
    if (!interface || !vm_class_is(compared, VM_CLASS_VALUE_TYPE)) return NULL;
    if (vm_class_is(compared, VM_CLASS_ENUM))
        return instance_over(MANIFEST_DEFAULTS_NAMESPACE, choices->for_enums, arguments);
    return test_classes(self, compared, interface) == VALUES_YES
               ? instance_over(MANIFEST_DEFAULTS_NAMESPACE, choices->with_interface, arguments)
               : NULL;
}

bool values_visit_call(values *self)
{
    ir_instruction *call = self->instruction;
    if (call->opcode != IR_CALL_VIRTUAL || !self->in[1]->exact || call->receiver) return false;
    call->receiver = self->in[1]->exact;
    call->flags &= (uint16_t)~IR_SETTLED;
    self->optimizer->has_open_calls = true;
    return false;
}

bool values_visit_initialize(values *self)
{
    vm_class *class = self->instruction->operands[0]->class;
    values_number *check = values_find(self, values_expression_of(self));
    if (check->proved) return values_drop(self);
    if (!self->function->portable && BASE_LOAD_ACQUIRE(&class->initialized)) {
        ir_assume(self->function, IR_ASSUMES_INITIALIZED, class, NULL);
        return values_drop(self);
    }
    VALUES_SET(self, check->proved, 1);
    return false;
}
