/* RuntimeMethodHandle: what a method is, its instances, and its body. */
#include "corelib/reflection/reflection.h"

#include "vm/hooks.h"
#include "vm/loader/patch.h"
#include "vm/types/class_list.h"

static uint32_t get_attributes(const vm_method *method)
{
    return vm_stated_flags(method->module, method->token, method->attributes);
}

static uint32_t get_implementation_attributes(obj_object *method_info)
{
    const vm_method *method = corelib_method_of(method_info);
    return method && method->token ? method->implementation : 0;
}

static const char *get_utf8_name(const vm_method *method)
{
    return vm_method_current_name(method);
}

static meta_token get_token(const vm_method *method)
{
    return method->token ? method->token : meta_make_token(META_TABLE_METHODDEF, 0);
}

static vm_class *get_owner(const vm_method *method)
{
    base_error error;
    return corelib_loaded(method->owner, &error);
}

static obj_object *get_loader_allocator(const vm_method *method)
{
    return corelib_context_keeper(method->context);
}

static corelib_bool is_collectible(const vm_method *method)
{
    return method->context->collectible;
}

static bool is_constructor(const vm_method *method)
{
    return (method->attributes & META_METHOD_RT_SPECIAL_NAME) &&
           (strcmp(method->name, ".ctor") == 0 || strcmp(method->name, ".cctor") == 0);
}

static bool is_dynamic(const vm_method *method)
{
    return method->kind == VM_METHOD_DYNAMIC;
}

static bool has_instantiation(const vm_method *method)
{
    return method->arguments != NULL;
}

static int32_t get_generic_parameter_count(const vm_method *method)
{
    return (int32_t)vm_class_list_count(method->arguments);
}

static bool is_generic_definition(const vm_method *method)
{
    return method->arguments && method->arguments == method->definition->arguments;
}

static bool is_typical_definition(obj_object *method_info)
{
    const vm_method *method = corelib_method_of(method_info);
    return method && (!method->token || method == method->definition);
}

static void get_typical_definition(const vm_method *method, corelib_object_slot result)
{
    *result = obj_method_stub(method->definition);
}

static void get_instantiation(const vm_method *method, corelib_object_slot result,
                              corelib_bool of_runtime_type)
{
    *result = corelib_type_array_of_list(method->arguments, of_runtime_type);
}

static vm_method *in_class(vm_method *method, vm_class *owner)
{
    base_error error;
    return corelib_checked_method(vm_method_in_class(method, owner, &error), &error);
}

static void strip_instantiation(vm_method *method, corelib_object_slot result)
{
    vm_method *stripped = in_class(method, method->owner);
    if (stripped) *result = obj_method_stub(stripped);
}

static vm_method *get_method_in_type(vm_method *method, const obj_object *type)
{
    return in_class(method, obj_type_class(type));
}

/* CoreCLR wraps the code that instances share in stubs. Graft's handles are exact already. */
static vm_method *get_exact_method(vm_method *method, const obj_object *declaring_type BASE_UNUSED)
{
    return method;
}

static vm_method *instantiate(vm_method *method, const corelib_type_argument *declaring_type BASE_UNUSED,
                              corelib_object_slot type_array)
{
    obj_array *types = (obj_array *)*type_array;
    if (!types || !types->length) return method;
    base_error error;
    vm_class_buffer buffer = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < types->length; i++)
        ok = vm_class_buffer_add(&buffer, obj_type_class(corelib_elements(types)[i]), &error);
    const vm_class_list *arguments;
    if (!vm_class_buffer_finish(&buffer, ok, &arguments, &error)) return corelib_checked_method(NULL, &error);

    vm_method *instance = vm_method_instantiate(method, arguments, &error);
    if (instance && !vm_method_check_constraints(instance, &error)) instance = NULL;
    return corelib_checked_method(instance, &error);
}

static void *get_function_pointer(vm_method *method)
{
    if (vm_method_is_open(method)) {
        vm_throw_new("System.InvalidOperationException",
                     "Could not execute the method because either the method itself or the containing type "
                     "is not fully instantiated.");
        return NULL;
    }
    return vm_method_is_for_native_callers(method) ? vm_hooks.native_entry(method) : method;
}

static obj_array *new_clauses(const meta_clauses *clauses, obj_object *body)
{
    static vm_corelib_name clause_class =
        VM_CORELIB_CLASS("System.Reflection.RuntimeExceptionHandlingClause");
    obj_array *array = corelib_new_vector(&clause_class, clauses->count);
    for (uint32_t i = 0; array && i < clauses->count; i++) {
        meta_clause clause = meta_get_clause(clauses, i);
        const corelib_field_value fields[] = {
            {"_methodBody", {.object = body}},
            {"_flags", {.u4 = clause.kind}},
            {"_tryOffset", {.u4 = clause.try_offset}},
            {"_tryLength", {.u4 = clause.try_length}},
            {"_handlerOffset", {.u4 = clause.handler_offset}},
            {"_handlerLength", {.u4 = clause.handler_length}},
            {"_catchMetadataToken", {.u4 = clause.catch_type}},
            {"_filterOffset", {.u4 = clause.filter_offset}},
            {0},
        };
        obj_vector_set(array, i, corelib_new_with_fields(&clause_class, fields));
        if (!corelib_elements(array)[i]) return NULL;
    }
    return array;
}

static obj_array *new_locals(const vm_body *body)
{
    static vm_corelib_name local_class = VM_CORELIB_CLASS("System.Reflection.RuntimeLocalVariableInfo");
    uint32_t count = body->locals ? body->locals->count : 0;
    obj_array *array = corelib_new_vector(&local_class, count);
    meta_cursor cursor = meta_cursor_at(meta_signature(body->scope.module->image, body->il.locals));
    meta_read_byte(&cursor);
    meta_read_count(&cursor);
    for (uint32_t i = 0; array && i < count; i++) {
        meta_cursor ahead = cursor;
        meta_skip_type(&cursor);
        const corelib_field_value fields[] = {
            {"_type", {.object = obj_type_of(body->locals->parameters[i])}},
            {"_localIndex", {.u4 = i}},
            {"_isPinned", {.u4 = meta_read_element(&ahead) == META_ELEMENT_PINNED}},
            {0},
        };
        if (!fields[0].value.object) return NULL;
        obj_vector_set(array, i, corelib_new_with_fields(&local_class, fields));
        if (!corelib_elements(array)[i]) return NULL;
    }
    return array;
}

static obj_object *new_method_body(const vm_body *body)
{
    static vm_corelib_name body_class = VM_CORELIB_CLASS("System.Reflection.RuntimeMethodBody");
    vm_class *class = vm_corelib_class(&body_class);
    obj_object *object = class ? obj_new(class) : NULL;
    obj_object *code = object ? corelib_byte_array((meta_blob){body->il.code, body->il.code_size}) : NULL;
    obj_array *clauses = code ? new_clauses(&body->il.clauses, object) : NULL;
    obj_array *locals = clauses ? new_locals(body) : NULL;
    const corelib_field_value fields[] = {
        {"_IL", {.object = code}},
        {"_exceptionHandlingClauses", {.pointer = clauses}},
        {"_localVariables", {.pointer = locals}},
        {"_localSignatureMetadataToken", {.u4 = body->il.locals}},
        {"_maxStackSize", {.u4 = body->il.max_stack}},
        {"_initLocals", {.u4 = body->il.init_locals}},
        {0},
    };
    return locals && corelib_set_fields(object, fields) ? object : NULL;
}

static void get_method_body(vm_method *method, const corelib_type_argument *reflected_type BASE_UNUSED,
                            corelib_object_slot result)
{
    if (method->kind != VM_METHOD_IL) return;
    base_arena arena = {0};
    base_error error;
    vm_body body;
    if (vm_method_body(method, &arena, &body, &error))
        *result = new_method_body(&body);
    else
        vm_throw_error(&error);
    base_arena_free(&arena);
}

#define HANDLE "System.RuntimeMethodHandle::"

const vm_routine corelib_method_handle_routines[] = {
    VM_ROUTINE(HANDLE "GetAttributes", get_attributes, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetGenericParameterCount", get_generic_parameter_count, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetImplAttributes", get_implementation_attributes, 0),
    VM_ROUTINE(HANDLE "GetLoaderAllocatorInternal", get_loader_allocator, 0),
    VM_ROUTINE(HANDLE "GetMethodDef", get_token, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetMethodFromCanonical", get_method_in_type, 0),
    VM_ROUTINE(HANDLE "GetMethodTable", get_owner, 0),
    VM_ROUTINE(HANDLE "GetStubIfNeededInternal", get_exact_method, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "GetUtf8NameInternal", get_utf8_name, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "HasMethodInstantiation", has_instantiation, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "IsConstructor", is_constructor, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "IsDynamicMethod", is_dynamic, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "IsGenericMethodDefinition", is_generic_definition, VM_ROUTINE_LEAF),
    VM_ROUTINE(HANDLE "IsTypicalMethodDefinition", is_typical_definition, 0),
    VM_ROUTINE("RuntimeMethodHandle_GetFunctionPointer", get_function_pointer, 0),
    VM_ROUTINE("RuntimeMethodHandle_GetIsCollectible", is_collectible, VM_ROUTINE_LEAF),
    VM_ROUTINE("RuntimeMethodHandle_GetMethodBody", get_method_body, 0),
    VM_ROUTINE("RuntimeMethodHandle_GetMethodInstantiation", get_instantiation, 0),
    VM_ROUTINE("RuntimeMethodHandle_GetStubIfNeededSlow", instantiate, 0),
    VM_ROUTINE("RuntimeMethodHandle_GetTypicalMethodDefinition", get_typical_definition, 0),
    VM_ROUTINE("RuntimeMethodHandle_StripMethodInstantiation", strip_instantiation, 0),
    VM_ROUTINES_END,
};
