/* RuntimeTypeHandle: what a type is made of, and types made from others. */
#include "corelib/reflection/reflection.h"

#include "vm/loader/patch.h"

static void get_runtime_type(uintptr_t handle, corelib_object_slot result)
{
    *result = obj_type_of(vm_class_from_handle(handle));
}

static void free_handle(void *handle)
{
    gc_handle_free(handle);
}

/* The handle of a type's reflection cache. CoreLib asks for a weak one, but filling a cache again costs far
 * more in an interpreter than keeping it does. Only a type that may be unloaded needs it to be weak. */
static gc_handle *new_cache_handle(const corelib_type_argument *type, int32_t kind)
{
    vm_context *context = corelib_class_of(type)->context;
    gc_handle *handle = gc_handle_new(context->collectible ? (gc_handle_kind)kind : GC_HANDLE_STRONG, NULL);
    if (handle && vm_context_on_free(context, free_handle, handle)) return handle;
    gc_handle_free(handle);
    return NULL;
}

static gc_handle *free_cache_handle(const corelib_type_argument *type, gc_handle *handle)
{
    if (!corelib_class_of(type)->context->collectible) gc_handle_free(handle);
    return NULL;
}

static vm_module *module_of(const obj_object *type)
{
    const vm_class *class = obj_type_class(type);
    while (class->kind == VM_CLASS_FUNCTION_POINTER)
        class = class->signature->result;
    return class->module;
}

static obj_object *get_module_if_exists(const obj_object *type)
{
    return BASE_LOAD_ACQUIRE(&module_of(type)->reflection_object);
}

static void get_module(corelib_object_slot type, corelib_object_slot result)
{
    *result = corelib_module_object(module_of(*type));
}

static obj_object *get_assembly_if_exists(const obj_object *type)
{
    return BASE_LOAD_ACQUIRE(&module_of(type)->assembly->reflection_object);
}

static void get_assembly(corelib_object_slot type, corelib_object_slot result)
{
    *result = vm_assembly_object(module_of(*type)->assembly);
}

static uint32_t get_attributes(const obj_object *type)
{
    const vm_class *class = obj_type_class(type);
    if (class->kind <= VM_CLASS_INSTANCE)
        return vm_stated_flags(class->module, class->definition->token, class->definition->attributes);
    return vm_class_is_array(class) ? META_TYPE_PUBLIC | META_TYPE_SEALED | META_TYPE_SERIALIZABLE
                                    : META_TYPE_PUBLIC;
}

static meta_token get_token(const obj_object *type)
{
    const vm_class *class = obj_type_class(type);
    if (class->kind == VM_CLASS_PARAMETER) return class->token;
    return class->kind <= VM_CLASS_INSTANCE ? class->definition->token
                                            : meta_make_token(META_TABLE_TYPEDEF, 0);
}

static const char *get_utf8_name(const vm_class *class)
{
    return vm_class_current_name(class->definition);
}

static bool has_element(const vm_class *class)
{
    return class->kind >= VM_CLASS_VECTOR && class->kind <= VM_CLASS_BYREF;
}

static uintptr_t loaded_handle(vm_class *class)
{
    base_error error;
    return corelib_loaded(class, &error) ? vm_class_to_handle(class) : 0;
}

static uintptr_t get_element_type(uintptr_t handle)
{
    const vm_class *class = vm_class_from_handle(handle);
    return has_element(class) ? loaded_handle(class->element) : 0;
}

static int32_t get_array_rank(const obj_object *type)
{
    const vm_class *class = obj_type_class(type);
    return class->kind == VM_CLASS_VECTOR ? 1 : class->rank;
}

static bool is_generic_variable(const obj_object *type)
{
    return obj_type_class(type)->kind == VM_CLASS_PARAMETER;
}

static int32_t get_generic_variable_index(const obj_object *type)
{
    return obj_type_class(type)->position;
}

static bool contains_generic_variables(const obj_object *type)
{
    return vm_class_is(obj_type_class(type), VM_CLASS_OPEN);
}

/* No two types share their methods or fields, so each is its own canonical form. */
static bool compare_canonical_handles(const obj_object *left, const obj_object *right)
{
    return left == right;
}

static corelib_bool is_collectible(const corelib_type_argument *type)
{
    return corelib_class_of(type)->context->collectible;
}

static bool all_visible(vm_class *const *classes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!corelib_class_is_visible(classes[i])) return false;
    return true;
}

bool corelib_class_is_visible(vm_class *class)
{
    while (has_element(class))
        class = class->element;
    if (class->kind == VM_CLASS_FUNCTION_POINTER)
        return corelib_class_is_visible(class->signature->result) &&
               all_visible(class->signature->parameters, class->signature->count);
    if (class->kind == VM_CLASS_PARAMETER) return true;
    if (class->kind == VM_CLASS_INSTANCE && !all_visible(class->arguments->items, class->arguments->count))
        return false;
    class = class->definition;
    for (int depth = 0; class && depth < BASE_MAX_NESTING_DEPTH; depth++) {
        uint32_t visibility = class->attributes & META_TYPE_VISIBILITY_MASK;
        if (visibility != META_TYPE_NESTED_PUBLIC) return visibility == META_TYPE_PUBLIC;
        class = vm_class_enclosing(class, NULL);
    }
    return false;
}

static corelib_bool is_visible(const corelib_type_argument *type)
{
    return corelib_class_is_visible(corelib_class_of(type));
}

static uintptr_t get_declaring_type(uintptr_t handle)
{
    vm_class *class = vm_class_from_handle(handle);
    if (class->kind > VM_CLASS_INSTANCE) return 0;
    base_error error = {0};
    vm_class *enclosing = vm_class_enclosing(class->definition, &error);
    if (enclosing) return loaded_handle(enclosing);
    if (error.kind) vm_throw_error(&error);
    return 0;
}

static uintptr_t get_declaring_type_of_parameter(uintptr_t handle)
{
    const vm_class *parameter = vm_class_from_handle(handle);
    const vm_method *method = vm_parameter_method(parameter);
    return loaded_handle(method ? method->owner : vm_parameter_class(parameter));
}

static void get_declaring_method(const corelib_type_argument *type, corelib_object_slot result)
{
    vm_method *method = vm_parameter_method(corelib_class_of(type));
    if (method && loaded_handle(method->owner)) *result = obj_method_stub(method);
}

static void get_instantiation(const corelib_type_argument *type, corelib_object_slot result,
                              corelib_bool of_runtime_type)
{
    const vm_class *class = corelib_class_of(type);
    if (class->kind <= VM_CLASS_INSTANCE)
        *result = corelib_type_array_of_list(class->arguments, of_runtime_type);
}

static void get_generic_type_definition(const corelib_type_argument *type, corelib_object_slot result)
{
    *result = obj_type_of(corelib_class_of(type)->definition);
}

static void get_constraints(const corelib_type_argument *type, corelib_object_slot result)
{
    base_error error;
    const vm_class_list *constraints;
    if (vm_parameter_constraints(corelib_class_of(type), &constraints, &error))
        *result = corelib_type_array_of_list(constraints, false);
    else
        vm_throw_error(&error);
}

/* CoreLib asks this after an instantiation has failed, to say which argument is at fault. */
static corelib_bool satisfies_constraints(const corelib_type_argument *parameter,
                                          const corelib_type_argument *type_context,
                                          const vm_method *method_context,
                                          const corelib_type_argument *argument)
{
    const vm_class *owner = corelib_class_of(type_context);
    vm_scope scope = {.class_arguments = owner ? owner->arguments : NULL,
                      .method_arguments = method_context ? method_context->arguments : NULL};
    base_error error;
    bool fits;
    if (!vm_parameter_test_argument(corelib_class_of(parameter), corelib_class_of(argument), &scope, &fits,
                                    &error))
        return vm_throw_error(&error);
    return fits;
}

static void get_interfaces(vm_class *class, corelib_object_slot result)
{
    base_error error;
    const vm_class_list *interfaces;
    /* CoreLib adds a vector's generic interfaces by itself. */
    if (!vm_class_interfaces(vm_class_is_array(class) ? vm_known.array : class, &interfaces, &error))
        vm_throw_error(&error);
    else if (interfaces)
        *result = corelib_type_array_of_list(interfaces, false);
}

/* .NET lists the instance fields, then the statics, then the thread statics. CoreLib finds the constants. */
static int field_group(const vm_field *field)
{
    if (vm_field_is_removed(field)) return -1;
    switch ((vm_field_kind)field->kind) {
    case VM_FIELD_INSTANCE:
    case VM_FIELD_ADDED: return 0;
    case VM_FIELD_STATIC:
    case VM_FIELD_DATA: return 1;
    case VM_FIELD_THREAD_STATIC: return 2;
    case VM_FIELD_LITERAL: break;
    }
    return -1;
}

static corelib_bool get_fields(vm_class *class, vm_field **fields, int32_t *count)
{
    int32_t capacity = *count;
    *count = 0;
    for (int group = 0; group <= 2; group++) {
        for (uint32_t i = 0; i < vm_class_all_field_count(class); i++) {
            base_error error;
            vm_field *field = vm_class_any_field_at(class, i, &error);
            if (!field) return vm_throw_error(&error);
            if (field_group(field) != group) continue;
            if (*count < capacity) fields[*count] = field;
            ++*count;
        }
    }
    return *count <= capacity;
}

static vm_method *method_or_end(vm_class *class, uint32_t index)
{
    for (; class->kind < VM_CLASS_POINTER && index < vm_class_method_count(class); index++) {
        base_error error;
        vm_method *method = corelib_checked_method(vm_class_method_at(class, index, &error), &error);
        if (!method || !vm_method_is_removed(method)) return method;
    }
    return NULL;
}

static vm_method *get_first_method(const obj_object *type)
{
    return method_or_end(obj_type_class(type), 0);
}

static void get_next_method(vm_method **method)
{
    uint32_t index;
    if (corelib_method_index(*method, &index)) *method = method_or_end((*method)->owner, index + 1);
}

static bool is_unmanaged_function_pointer(const obj_object *type)
{
    const vm_class *class = obj_type_class(type);
    return class->kind == VM_CLASS_FUNCTION_POINTER &&
           class->signature->convention != META_SIGNATURE_DEFAULT &&
           class->signature->convention != META_SIGNATURE_VARARG;
}

static void get_function_pointer_types(const corelib_type_argument *type, corelib_object_slot result)
{
    const vm_signature *signature = corelib_class_of(type)->signature;
    obj_array *types = obj_vector_of(vm_known.type, signature->count + 1);
    for (uint32_t i = 0; types && i <= signature->count; i++) {
        obj_vector_set(types, i, obj_type_of(i == 0 ? signature->result : signature->parameters[i - 1]));
        if (!corelib_elements(types)[i]) return;
    }
    *result = (obj_object *)types;
}

static void instantiate(const corelib_type_argument *type, const uintptr_t *handles, int32_t count,
                        corelib_object_slot result)
{
    const vm_class_list *arguments;
    if (!corelib_list_from_handles(handles, count, &arguments)) return;
    base_error error;
    vm_class *instance = vm_class_instantiate(corelib_class_of(type), arguments, &error);
    if (instance && !vm_class_check_constraints(instance, &error)) instance = NULL;
    *result = corelib_type_object(instance, &error);
}

static void make_array(const corelib_type_argument *type, int32_t rank, corelib_object_slot result)
{
    base_error error;
    *result = corelib_type_object(vm_class_array_of(corelib_class_of(type), (uint32_t)rank, &error), &error);
}

static void make_vector(const corelib_type_argument *type, corelib_object_slot result)
{
    base_error error;
    *result = corelib_type_object(vm_class_vector_of(corelib_class_of(type), &error), &error);
}

static void make_pointer(const corelib_type_argument *type, corelib_object_slot result)
{
    base_error error;
    *result = corelib_type_object(vm_class_pointer_to(corelib_class_of(type), &error), &error);
}

static void make_byref(const corelib_type_argument *type, corelib_object_slot result)
{
    base_error error;
    *result = corelib_type_object(vm_class_byref_to(corelib_class_of(type), &error), &error);
}

static void register_dependency(const corelib_type_argument *type, const corelib_assembly_argument *user)
{
    vm_context *used = corelib_class_of(type)->context;
    if (!used->collectible || (user->assembly && user->assembly->context == used)) return;
    if (!user->assembly || !user->assembly->context->collectible)
        vm_throw_new("System.NotSupportedException",
                     "A non-collectible assembly may not reference a collectible assembly.");
    else if (!vm_context_keep(user->assembly->context, *type->object))
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
}

/* The element type of Enum's table of values, which is unsigned so that it sorts as .NET's does. */
static vm_class *enum_storage(const vm_class *class)
{
    switch (class->element_type) {
    case META_ELEMENT_CHAR: return vm_known.character;
    case META_ELEMENT_R4: return vm_known.float32;
    case META_ELEMENT_R8: return vm_known.float64;
    case META_ELEMENT_I:
    case META_ELEMENT_U: return vm_known.uintptr;
    default: break;
    }
    if (class->size == 1) return vm_known.uint8;
    if (class->size == 2) return vm_known.uint16;
    return class->size == 4 ? vm_known.uint32 : vm_known.uint64;
}

/* The row of one of an enum's fields, or 0 if that is none of its current values. */
static meta_token enum_member_at(const vm_class *class, uint32_t index)
{
    const meta_image *image = class->module->image;
    meta_token field = meta_member_at(image, class->token, META_TABLE_FIELD, index);
    return meta_flags(image, field) & META_FIELD_LITERAL && !meta_is_removed(image, field) ? field : 0;
}

static void get_enum_values_and_names(const corelib_type_argument *type, corelib_object_slot values_result,
                                      corelib_object_slot names_result, corelib_bool wants_names)
{
    const vm_class *class = corelib_class_of(type);
    const meta_image *image = class->module->image;
    uint32_t count = 0, field_count = vm_class_all_field_count(class);
    for (uint32_t i = 0; i < field_count; i++)
        count += enum_member_at(class, i) != 0;

    vm_class *storage = enum_storage(class);
    obj_array *values = obj_vector_of(storage, count);
    obj_array *names = values && wants_names ? obj_vector_of(vm_known.string, count) : NULL;
    if (vm_exception_is_pending()) return;

    for (uint32_t i = 0, next = 0; i < field_count && next < count; i++) {
        meta_token field = enum_member_at(class, i);
        if (!field) continue;
        meta_blob value = meta_cell_blob(image, meta_constant(image, field), META_CONSTANT_VALUE);
        if (value.size)
            memcpy(values->data + (size_t)next * storage->size, value.bytes,
                   BASE_MIN(value.size, storage->size));
        if (names) {
            obj_string *name = obj_string_from_utf8(meta_name(image, field));
            if (!name) return;
            obj_vector_set(names, next, &name->header);
        }
        next++;
    }
    *values_result = (obj_object *)values;
    *names_result = (obj_object *)names;
}

#define HANDLE "System.RuntimeTypeHandle::"

const vm_routine corelib_type_handle_routines[] = {
    VM_ROUTINE(HANDLE "CompareCanonicalHandles", compare_canonical_handles, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "ContainsGenericVariables", contains_generic_variables, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetArrayRank", get_array_rank, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetAssemblyIfExists", get_assembly_if_exists, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetAttributes", get_attributes, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetElementTypeHandle", get_element_type, 0),
    VM_ROUTINE(HANDLE "GetFirstIntroducedMethod", get_first_method, 0),
    VM_ROUTINE(HANDLE "GetGenericVariableIndex", get_generic_variable_index, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetModuleIfExists", get_module_if_exists, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetNextIntroducedMethod", get_next_method, 0),
    VM_ROUTINE(HANDLE "GetToken", get_token, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetUtf8NameInternal", get_utf8_name, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "IsGenericVariable", is_generic_variable, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "IsUnmanagedFunctionPointer", is_unmanaged_function_pointer, VM_ROUTINE_LEAF),
    VM_ROUTINE("Enum_GetValuesAndNames", get_enum_values_and_names, 0),
    VM_ROUTINE("QCall_FreeGCHandleForTypeHandle", free_cache_handle, 0),
    VM_ROUTINE("QCall_GetGCHandleForTypeHandle", new_cache_handle, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetArgumentTypesFromFunctionPointer", get_function_pointer_types, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetAssemblySlow", get_assembly, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetConstraints", get_constraints, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetDeclaringMethodForGenericParameter", get_declaring_method, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetDeclaringTypeHandle", get_declaring_type, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetDeclaringTypeHandleForGenericVariable", get_declaring_type_of_parameter,
               0),
    VM_ROUTINE("RuntimeTypeHandle_GetFields", get_fields, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetGenericTypeDefinition", get_generic_type_definition, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetInstantiation", get_instantiation, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetInterfaces", get_interfaces, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetModuleSlow", get_module, 0),
    VM_ROUTINE("RuntimeTypeHandle_GetRuntimeTypeFromHandleSlow", get_runtime_type, 0),
    VM_ROUTINE("RuntimeTypeHandle_Instantiate", instantiate, 0),
    VM_ROUTINE("RuntimeTypeHandle_IsCollectible", is_collectible, VM_ROUTINE_LEAF),
    VM_ROUTINE("RuntimeTypeHandle_IsVisible", is_visible, 0),
    VM_ROUTINE("RuntimeTypeHandle_MakeArray", make_array, 0),
    VM_ROUTINE("RuntimeTypeHandle_MakeByRef", make_byref, 0),
    VM_ROUTINE("RuntimeTypeHandle_MakePointer", make_pointer, 0),
    VM_ROUTINE("RuntimeTypeHandle_MakeSZArray", make_vector, 0),
    VM_ROUTINE("RuntimeTypeHandle_RegisterCollectibleTypeDependency", register_dependency, 0),
    VM_ROUTINE("RuntimeTypeHandle_SatisfiesConstraints", satisfies_constraints, 0),
    VM_ROUTINES_END,
};
