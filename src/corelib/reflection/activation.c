/* Making objects for Activator and its kin. CoreLib caches an allocator and a constructor for each type, and
 * calls them as managed function pointers. */
#include "corelib/reflection/reflection.h"

#include "vm/objects/invoke.h"
#include "vm/types/initializer.h"

static bool initialize_if_precise(vm_class *class)
{
    return vm_assembly_initialize(class->module->assembly) &&
           (!(class->layout_flags & VM_LAYOUT_PRECISE_INITIALIZER) || vm_class_initialize(class));
}

static void allocate_initialized(vm_class *class, corelib_object_slot result)
{
    if (initialize_if_precise(class)) *result = obj_new(class);
}

static void allocate(vm_class *class, corelib_object_slot result)
{
    *result = obj_new(class);
}

/* Gives a managed function pointer that calls obj_new, and its argument. */
static bool get_allocator(vm_class *class, vm_method **allocator, vm_class **argument)
{
    static vm_corelib_name method =
        VM_CORELIB_METHOD("System.RuntimeTypeHandle", "InternalAllocNoChecks_FastPath", 1);
    *argument = class;
    *allocator = vm_corelib_method(&method);
    return *allocator != NULL;
}

/* NULL without throwing if the class has none. */
static vm_method *find_default_constructor(vm_class *class)
{
    base_error error;
    vm_method *constructor = vm_class_find_method(class, ".ctor", 0, &error);
    if (!constructor && error.kind != BASE_ERROR_MISSING_METHOD) vm_throw_error(&error);
    return constructor;
}

static bool check_allocatable(const vm_class *class, bool runs_constructor)
{
    const char *member_access =
        runs_constructor ? "System.MissingMethodException" : "System.MemberAccessException";
    if (class == vm_known.void_type)
        return vm_throw_new("System.ArgumentException", "Type is not supported.");
    if (class->kind > VM_CLASS_INSTANCE)
        return runs_constructor ? vm_throw_new(member_access, "No parameterless constructor defined.")
                                : vm_throw_new("System.ArgumentException", "Type is not supported.");
    if (vm_class_is(class, VM_CLASS_DELEGATE))
        return vm_throw_new("System.ArgumentException", "Type is not supported.");
    if (class == vm_known.string)
        return vm_throw_new(runs_constructor ? member_access : "System.ArgumentException",
                            "Uninitialized Strings cannot be created.");
    if (vm_class_is(class, VM_CLASS_INTERFACE))
        return vm_throw_new(member_access, "Cannot create an instance of an interface.");
    if (vm_class_is(class, VM_CLASS_ABSTRACT))
        return vm_throw_new(member_access, "Cannot create an abstract class.");
    if (vm_class_is(class, VM_CLASS_OPEN))
        return vm_throw_new("System.MemberAccessException",
                            "Cannot create a type for which Type.ContainsGenericParameters is true.");
    if (!runs_constructor && (class->layout_flags & VM_LAYOUT_BYREF_LIKE))
        return vm_throw_new("System.NotSupportedException", "Cannot create boxed ByRef-like values.");
    return true;
}

/* A Nullable has no allocator, so that it comes out as null; a struct needs no constructor. */
static void get_activation_info(corelib_object_slot type, vm_method **allocator, vm_class **argument,
                                vm_method **object_constructor, vm_method **value_constructor,
                                corelib_bool *is_public)
{
    vm_class *class = obj_type_class(*type);
    *is_public = true;
    if (!check_allocatable(class, true) || vm_class_is(class, VM_CLASS_NULLABLE)) return;
    vm_method *constructor =
        get_allocator(class, allocator, argument) ? find_default_constructor(class) : NULL;
    if (!constructor) {
        if (!vm_exception_is_pending() && !vm_class_is(class, VM_CLASS_VALUE_TYPE))
            vm_throw_new("System.MissingMethodException", "No parameterless constructor defined.");
        return;
    }
    *is_public = (constructor->attributes & META_ACCESS_MASK) == META_ACCESS_PUBLIC;
    *object_constructor = constructor;
    if (vm_class_is(class, VM_CLASS_VALUE_TYPE)) {
        base_error error;
        *value_constructor = constructor;
        *object_constructor =
            corelib_checked_method(vm_method_adapter(VM_METHOD_UNBOXING, constructor, &error), &error);
    }
}

/* What a box of this type holds. */
static vm_class *boxed_class(vm_class *class)
{
    return vm_class_is(class, VM_CLASS_NULLABLE) ? class->arguments->items[0] : class;
}

static void get_uninitialized_info(const corelib_type_argument *type, vm_method **allocator,
                                   vm_class **argument)
{
    vm_class *class = corelib_class_of(type);
    if (check_allocatable(class, false) && initialize_if_precise(boxed_class(class)))
        get_allocator(boxed_class(class), allocator, argument);
}

static void get_box_info(const corelib_type_argument *type, vm_method **allocator, vm_class **argument,
                         uint32_t *nullable_value_offset, uint32_t *size)
{
    vm_class *class = corelib_class_of(type);
    if (!check_allocatable(class, false)) return;
    *nullable_value_offset = vm_class_is(class, VM_CLASS_NULLABLE) ? class->nullable_value_offset : 0;
    *size = boxed_class(class)->size;
    get_allocator(boxed_class(class), allocator, argument);
}

static void create_for_other_arguments(const corelib_type_argument *type, const uintptr_t *handles,
                                       int32_t count, corelib_object_slot result)
{
    const vm_class_list *arguments;
    if (!corelib_list_from_handles(handles, count, &arguments)) return;
    base_error error;
    vm_class *class = vm_class_instantiate(corelib_class_of(type)->definition, arguments, &error);
    vm_method *constructor = class ? vm_class_find_method(class, ".ctor", 0, &error) : NULL;
    if (corelib_checked_method(constructor, &error)) *result = vm_construct(constructor, NULL, 0);
}

const vm_routine corelib_activation_routines[] = {
    VM_ROUTINE("System.RuntimeTypeHandle::InternalAllocNoChecks_FastPath", obj_new, 0),
    VM_ROUTINE("ReflectionInvocation_GetBoxInfo", get_box_info, 0),
    VM_ROUTINE("ReflectionSerialization_GetCreateUninitializedObjectInfo", get_uninitialized_info, 0),
    VM_ROUTINE("RuntimeTypeHandle_CreateInstanceForAnotherGenericParameter", create_for_other_arguments, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetActivationInfo", get_activation_info, 0),
    VM_ROUTINE("RuntimeTypeHandle_InternalAlloc", allocate_initialized, 0),
    VM_ROUTINE("RuntimeTypeHandle_InternalAllocNoChecks", allocate, 0),
    VM_ROUTINES_END,
};
