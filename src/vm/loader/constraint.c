/* The constraints on generic parameters (ECMA-335 II.9.11). */
#include "vm/loader/loader.h"

bool vm_parameter_constraints(vm_class *parameter, const vm_class_list **constraints, base_error *error)
{
    const meta_image *image = parameter->module->image;
    const vm_method *method = parameter->declaring_method;
    vm_scope scope = {.module = parameter->module,
                      .class_arguments = parameter->declaring_class->arguments,
                      .method_arguments = method ? method->arguments : NULL};
    meta_range rows = meta_generic_constraints(image, parameter->token);
    vm_class_buffer buffer = {0};
    bool ok = true;
    for (meta_token row = rows.first; ok && row < rows.end; row++) {
        meta_token type = meta_cell(image, row, META_GENERICPARAMCONSTRAINT_CONSTRAINT);
        ok = vm_class_buffer_add(&buffer, vm_resolve_class(&scope, type, error), error);
    }
    return vm_class_buffer_finish(&buffer, ok, constraints, error);
}

/* `depth` ends a cycle of parameters that are constrained to each other. */
static bool test_constrained_to_class(vm_class *parameter, uint32_t depth, bool *result, base_error *error)
{
    const vm_class_list *constraints;
    if (!vm_parameter_constraints(parameter, &constraints, error)) return false;
    for (uint32_t i = 0; !*result && i < vm_class_list_count(constraints); i++) {
        vm_class *constraint = constraints->items[i];
        if (constraint->kind != VM_CLASS_PARAMETER) {
            *result = !vm_class_is(constraint, VM_CLASS_INTERFACE | VM_CLASS_VALUE_TYPE) &&
                      constraint != vm_known.object && constraint != vm_known.value_type &&
                      constraint != vm_known.enum_type;
        } else if (depth >= BASE_MAX_GENERIC_DEPTH) {
            return vm_class_fail(parameter, error, "its constraints are circular");
        } else if (!test_constrained_to_class(constraint, depth + 1, result, error)) {
            return false;
        }
    }
    return true;
}

bool vm_class_test_reference(vm_class *class, bool *is_reference, base_error *error)
{
    if (class->kind != VM_CLASS_PARAMETER) {
        *is_reference = class->storage == VM_STORAGE_REFERENCE;
        return true;
    }
    *is_reference = (class->attributes & META_GENERIC_REFERENCE_TYPE) != 0;
    return *is_reference || test_constrained_to_class(class, 0, is_reference, error);
}

static bool is_plain_value_type(const vm_class *class)
{
    if (class->kind == VM_CLASS_PARAMETER) return (class->attributes & META_GENERIC_VALUE_TYPE) != 0;
    return vm_class_is(class, VM_CLASS_VALUE_TYPE) && !vm_class_is(class, VM_CLASS_NULLABLE);
}

static bool has_default_constructor(vm_class *class)
{
    if (class->kind == VM_CLASS_PARAMETER)
        return (class->attributes & (META_GENERIC_DEFAULT_CONSTRUCTOR | META_GENERIC_VALUE_TYPE)) != 0;
    const vm_method *constructor = vm_class_find_method(class, ".ctor", 0, NULL);
    if (!constructor) return vm_class_is(class, VM_CLASS_VALUE_TYPE);
    return (constructor->attributes & META_ACCESS_MASK) == META_ACCESS_PUBLIC &&
           !vm_class_is(class, VM_CLASS_ABSTRACT);
}

static bool may_be_byref_like(const vm_class *class)
{
    if (class->kind == VM_CLASS_PARAMETER) return (class->attributes & META_GENERIC_ALLOW_BYREF_LIKE) != 0;
    return class->storage == VM_STORAGE_STRUCT && (class->layout_flags & VM_LAYOUT_BYREF_LIKE);
}

bool vm_parameter_test_argument(vm_class *parameter, vm_class *argument, const vm_scope *scope, bool *fits,
                                base_error *error)
{
    uint32_t wanted = parameter->attributes;
    bool is_reference;
    const vm_class_list *constraints;
    if ((argument->storage == VM_STORAGE_STRUCT && !vm_class_build(argument, error)) ||
        !vm_class_test_reference(argument, &is_reference, error) ||
        !vm_parameter_constraints(parameter, &constraints, error))
        return false;
    *fits = (is_reference || !(wanted & META_GENERIC_REFERENCE_TYPE)) &&
            (is_plain_value_type(argument) || !(wanted & META_GENERIC_VALUE_TYPE)) &&
            (!may_be_byref_like(argument) || (wanted & META_GENERIC_ALLOW_BYREF_LIKE)) &&
            (!(wanted & META_GENERIC_DEFAULT_CONSTRUCTOR) || has_default_constructor(argument));
    for (uint32_t i = 0; *fits && i < vm_class_list_count(constraints); i++) {
        vm_class *constraint = vm_class_substitute(constraints->items[i], scope->class_arguments,
                                                   scope->method_arguments, error);
        if (!constraint || !vm_class_test_assignable(argument, constraint, fits, error)) return false;
    }
    return true;
}

static bool check_arguments(const vm_class_list *parameters, const vm_class_list *arguments,
                            const vm_scope *scope, base_error *error)
{
    for (uint32_t i = 0; i < vm_class_list_count(parameters); i++) {
        vm_class *parameter = parameters->items[i];
        bool fits = parameter == arguments->items[i] || arguments->items[i]->kind == VM_CLASS_PLACEHOLDER;
        if (!fits && !vm_parameter_test_argument(parameter, arguments->items[i], scope, &fits, error))
            return false;
        if (fits) continue;
        vm_name owner = parameter->declaring_method ? vm_method_name(parameter->declaring_method)
                                                    : vm_class_name(parameter->declaring_class);
        return base_fail(
            error, parameter->declaring_method ? BASE_ERROR_VERIFICATION : BASE_ERROR_TYPE_LOAD,
            "GenericArguments[%u], '%s', on '%s' violates the constraint of type parameter '%s'.", i,
            vm_class_name(arguments->items[i]).text, owner.text, parameter->name);
    }
    return true;
}

bool vm_class_check_constraints(vm_class *instance, base_error *error)
{
    vm_scope scope = vm_class_scope(instance);
    return check_arguments(instance->definition->arguments, instance->arguments, &scope, error);
}

bool vm_method_check_constraints(vm_method *instance, base_error *error)
{
    vm_scope scope = vm_class_scope(instance->owner);
    scope.method_arguments = instance->arguments;
    return check_arguments(instance->definition->arguments, instance->arguments, &scope, error);
}
