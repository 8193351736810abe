/* ModuleHandle and RuntimeModule: a module's description, and what its tokens stand for. */
#include "corelib/reflection/reflection.h"

#include "metadata/emitted.h"

/* PortableExecutableKinds and ImageFileMachine. */
enum {
    KIND_IL_ONLY = 0x1,
    KIND_REQUIRES_32_BIT = 0x2,
    KIND_PE32_PLUS = 0x4,
    KIND_PREFERS_32_BIT = 0x10,
    MACHINE_I386 = 0x14C,
};

static meta_token get_token(const corelib_module_argument *argument BASE_UNUSED)
{
    return META_MODULE_TOKEN;
}

static int32_t get_stream_version(const corelib_module_argument *argument)
{
    uint16_t version = argument->module->image->tables_version;
    return (version >> 8) << 16 | (version & 0xFF);
}

static void get_executable_kind(const corelib_module_argument *argument, int32_t *kind, int32_t *machine)
{
    const meta_image *image = argument->module->image;
    /* Only the IL of a ReadyToRun image is used, so it counts as the portable image it was made from. */
    *machine = image->is_ready_to_run ? MACHINE_I386 : image->machine;
    *kind = image->is_ready_to_run || (image->cli_flags & META_CLI_IL_ONLY) ? KIND_IL_ONLY : 0;
    if (image->is_pe32_plus && !image->is_ready_to_run) *kind |= KIND_PE32_PLUS;
    if (image->cli_flags & META_CLI_REQUIRES_32_BIT)
        *kind |= image->cli_flags & META_CLI_PREFERS_32_BIT ? KIND_PREFERS_32_BIT : KIND_REQUIRES_32_BIT;
}

static void get_scope_name(const corelib_module_argument *argument, corelib_string_slot result)
{
    *result = obj_string_from_utf8(meta_name(argument->module->image, META_MODULE_TOKEN));
}

static void get_path(const corelib_module_argument *argument, corelib_string_slot result)
{
    const vm_assembly *assembly = argument->module->assembly;
    const char *otherwise = assembly->is_dynamic ? "<In Memory Module>" : "<Unknown>";
    *result = corelib_string_from_path(assembly->path ? assembly->path : otherwise);
}

/* As in .NET, a module with no global methods or fields has no <Module> type. */
static void get_module_type(const corelib_module_argument *argument, corelib_object_slot result)
{
    const meta_image *image = argument->module->image;
    if (!meta_type_is_created(image, META_GLOBAL_TYPE_TOKEN) ||
        (!meta_declared_members(image, META_GLOBAL_TYPE_TOKEN, META_TABLE_METHODDEF).count &&
         !meta_declared_members(image, META_GLOBAL_TYPE_TOKEN, META_TABLE_FIELD).count))
        return;
    base_error error;
    *result = corelib_type_object(vm_assembly_class_at(argument->module->assembly, 0, &error), &error);
}

static bool make_scope(vm_scope *scope, const corelib_module_argument *argument, const uintptr_t *of_class,
                       int32_t class_count, const uintptr_t *of_method, int32_t method_count)
{
    *scope = (vm_scope){.module = argument->module};
    return corelib_list_from_handles(of_class, class_count, &scope->class_arguments) &&
           corelib_list_from_handles(of_method, method_count, &scope->method_arguments);
}

static void resolve_type(const corelib_module_argument *argument, meta_token token, const uintptr_t *of_class,
                         int32_t class_count, const uintptr_t *of_method, int32_t method_count,
                         corelib_object_slot result)
{
    vm_scope scope;
    base_error error;
    if (make_scope(&scope, argument, of_class, class_count, of_method, method_count))
        *result = corelib_type_object(vm_resolve_class(&scope, token, &error), &error);
}

static vm_method *resolve_method(const corelib_module_argument *argument, meta_token token,
                                 const uintptr_t *of_class, int32_t class_count, const uintptr_t *of_method,
                                 int32_t method_count)
{
    vm_scope scope;
    base_error error;
    if (!make_scope(&scope, argument, of_class, class_count, of_method, method_count)) return NULL;
    return corelib_checked_method(vm_resolve_method(&scope, token, &error), &error);
}

static void resolve_field(const corelib_module_argument *argument, meta_token token,
                          const uintptr_t *of_class, int32_t class_count, const uintptr_t *of_method,
                          int32_t method_count, corelib_object_slot result)
{
    vm_scope scope;
    base_error error;
    if (!make_scope(&scope, argument, of_class, class_count, of_method, method_count)) return;
    vm_field *field = vm_resolve_field(&scope, token, &error);
    if (!field)
        vm_throw_error(&error);
    else if (field->kind == VM_FIELD_LITERAL) /* CoreLib catches this, and looks the constant up by name. */
        vm_throw_new("System.MissingFieldException", "Field not found: '%s'.", field->name);
    else
        *result = obj_field_stub(field);
}

const vm_routine corelib_module_handle_routines[] = {
    VM_ROUTINE("ModuleHandle_GetMDStreamVersion", get_stream_version, VM_ROUTINE_LEAF),
    VM_ROUTINE("ModuleHandle_GetModuleType", get_module_type, 0),
    VM_ROUTINE("ModuleHandle_GetPEKind", get_executable_kind, VM_ROUTINE_LEAF),
    VM_ROUTINE("ModuleHandle_GetToken", get_token, VM_ROUTINE_LEAF),
    VM_ROUTINE("ModuleHandle_ResolveField", resolve_field, 0),
    VM_ROUTINE("ModuleHandle_ResolveMethod", resolve_method, 0),
    VM_ROUTINE("ModuleHandle_ResolveType", resolve_type, 0),
    VM_ROUTINE("RuntimeModule_GetFullyQualifiedName", get_path, 0),
    VM_ROUTINE("RuntimeModule_GetScopeName", get_scope_name, 0),
    VM_ROUTINES_END,
};
