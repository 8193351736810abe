/* The delegate types that expression trees infer. Where a parameter is a byref, a pointer or a ref struct,
 * .NET defines a new type. Here Func or Action serves all the same, since they use their arguments only in
 * signatures. */
#include "corelib/reflection/reflection.h"

#include <stdio.h>

enum {
    MOST_PARAMETERS = 16
};

static vm_class *family_member(bool has_result, uint32_t count, base_error *error)
{
    char name[sizeof "Action`4294967295"];
    snprintf(name, sizeof name, "%s`%u", has_result ? "Func" : "Action", count);
    return vm_assembly_find_class(vm_corelib(), "System", name, error);
}

/* The parameters' types are followed by the result's. */
static obj_object *make_delegate_type(obj_array *types)
{
    vm_class *classes[MOST_PARAMETERS + 1];
    if (!types->length || types->length > BASE_COUNT(classes)) {
        vm_throw_new("System.PlatformNotSupportedException",
                     "Graft cannot infer a delegate type of more than %d parameters; name one.",
                     MOST_PARAMETERS);
        return NULL;
    }
    for (uint32_t i = 0; i < types->length; i++) {
        const obj_object *type = corelib_elements(types)[i];
        classes[i] = type && type->class == vm_known.runtime_type ? obj_type_class(type) : NULL;
        if (classes[i] && (classes[i] != vm_known.void_type || i + 1 == types->length)) continue;
        vm_throw_new("System.ArgumentException", "Parameter %u of the delegate has no valid type.", i);
        return NULL;
    }
    bool has_result = classes[types->length - 1] != vm_known.void_type;
    uint32_t count = types->length - !has_result;
    base_error error;
    vm_class *definition = family_member(has_result, count, &error);
    const vm_class_list *arguments = definition ? vm_class_list_of(classes, count, &error) : NULL;
    return corelib_type_object(arguments ? vm_class_instantiate(definition, arguments, &error) : NULL,
                               &error);
}

const vm_routine corelib_delegate_type_routines[] = {
    VM_ROUTINE("System.Linq.Expressions.Compiler.DelegateHelpers::MakeNewCustomDelegate", make_delegate_type,
               VM_ROUTINE_REPLACES),
    VM_ROUTINES_END,
};
