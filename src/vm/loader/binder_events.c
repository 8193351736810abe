/* The calls from binding into AssemblyLoadContext. Each is skipped if there is no override or handler to
 * run. */
#include "base/text.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/loader.h"
#include "vm/objects/invoke.h"
#include "vm/objects/object.h"

#define LOAD_CONTEXT "System.Runtime.Loader.AssemblyLoadContext"
#define RUNTIME_ASSEMBLY "System.Reflection.RuntimeAssembly"

static vm_corelib_name assembly_handle = VM_CORELIB_FIELD(RUNTIME_ASSEMBLY, "m_assembly");

obj_object *vm_assembly_object(vm_assembly *assembly)
{
    static vm_corelib_name keeper = VM_CORELIB_FIELD(RUNTIME_ASSEMBLY, "m_syncRoot");
    obj_object *object = BASE_LOAD_ACQUIRE(&assembly->reflection_object);
    if (object) return object;
    vm_field *handle = vm_corelib_field(&assembly_handle);
    object = handle && vm_corelib_field(&keeper) ? obj_new(handle->owner) : NULL;
    if (!object) return NULL;
    *(vm_assembly **)vm_corelib_field_in(object, &assembly_handle) = assembly;
    gc_store(vm_corelib_field_in(object, &keeper), assembly->context->owner);
    if (vm_context_keep(assembly->context, object)) return vm_publish(&assembly->reflection_object, object);
    vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return NULL;
}

static bool fail_with_exception(base_error *error)
{
    return base_fail(error, BASE_ERROR_EXCEPTION, "An exception was thrown while an assembly was resolved.");
}

static bool has_listeners(const char *event)
{
    vm_class *class = vm_corelib_find_class(LOAD_CONTEXT, NULL);
    vm_field *field = class ? vm_class_find_field(class, event, NULL) : NULL;
    obj_object **handlers = field ? vm_field_static_address(field, NULL) : NULL;
    return handlers && BASE_LOAD_ACQUIRE(handlers);
}

static obj_object *new_display_name(const vm_assembly_name *name)
{
    base_text text = {0};
    vm_assembly_name_print(&text, name);
    obj_string *string = text.failed ? NULL : obj_string_from_utf8(base_text_string(&text));
    if (text.failed) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    base_text_free(&text);
    return (obj_object *)string;
}

static obj_object *new_assembly_name(const vm_assembly_name *name)
{
    static vm_corelib_name from_string =
        VM_CORELIB_OVERLOAD("System.Reflection.AssemblyName", ".ctor", 1, "String");
    vm_method *constructor = vm_corelib_method(&from_string);
    vm_slot text = {.object = constructor ? new_display_name(name) : NULL};
    return text.object ? vm_construct(constructor, &text, 1) : NULL;
}

/* As in .NET, the code that needed the assembly gets a load exception, whatever a handler threw. */
static void wrap_exception(const vm_assembly_name *name)
{
    static vm_corelib_name fitting[] = {
        VM_CORELIB_CLASS("System.IO.FileLoadException"),
        VM_CORELIB_CLASS("System.IO.FileNotFoundException"),
        VM_CORELIB_CLASS("System.BadImageFormatException"),
        VM_CORELIB_CLASS("System.OutOfMemoryException"),
        VM_CORELIB_CLASS("System.StackOverflowException"),
    };
    static vm_corelib_name wrap = VM_CORELIB_OVERLOAD("System.IO.FileLoadException", ".ctor", 3, "String");
    obj_object *inner = vm_exception_take();
    for (size_t i = 0; i < BASE_COUNT(fitting); i++) {
        const vm_class *class = vm_corelib_class(&fitting[i]);
        if (class && vm_class_derives_from(inner->class, class)) vm_exception_resume(inner);
        if (vm_exception_is_pending()) return;
    }
    vm_method *constructor = vm_corelib_method(&wrap);
    vm_slot arguments[] = {{0}, {.object = constructor ? new_display_name(name) : NULL}, {.object = inner}};
    obj_object *outer =
        arguments[1].object ? vm_construct(constructor, arguments, BASE_COUNT(arguments)) : NULL;
    if (outer) vm_throw(outer);
}

/* A NULL second argument is one that could not be made. */
static bool ask(vm_corelib_name *resolver, const vm_assembly_name *name, void *first, obj_object *second,
                vm_assembly **assembly, base_error *error)
{
    vm_method *method = second && vm_corelib_field(&assembly_handle) ? vm_corelib_method(resolver) : NULL;
    vm_slot arguments[] = {{.pointer = first}, {.object = second}};
    vm_slot result;
    if (!method || !vm_invoke(method, arguments, BASE_COUNT(arguments), &result)) {
        wrap_exception(name);
        return fail_with_exception(error);
    }
    if (result.object) *assembly = *(vm_assembly **)vm_corelib_field_in(result.object, &assembly_handle);
    return true;
}

static bool ask_context(vm_corelib_name *resolver, const vm_context *context, const vm_assembly_name *name,
                        vm_assembly **assembly, base_error *error)
{
    intptr_t handle = BASE_LOAD_ACQUIRE(&context->managed_handle);
    return !handle || ask(resolver, name, (void *)handle, new_assembly_name(name), assembly, error);
}

bool vm_ask_load_override(vm_context *context, const vm_assembly_name *name, vm_assembly **assembly,
                          base_error *error)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(LOAD_CONTEXT, "Resolve", 2);
    return ask_context(&resolve, context, name, assembly, error);
}

bool vm_ask_resolving_event(vm_context *context, const vm_assembly_name *name, vm_assembly **assembly,
                            base_error *error)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(LOAD_CONTEXT, "ResolveUsingResolvingEvent", 2);
    return ask_context(&resolve, context, name, assembly, error);
}

bool vm_ask_domain_event(const vm_assembly_name *name, vm_assembly *requester, vm_assembly **assembly,
                         base_error *error)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(LOAD_CONTEXT, "OnAssemblyResolve", 2);
    if (!has_listeners("AssemblyResolve")) return true;
    obj_object *asking = requester ? vm_assembly_object(requester) : NULL;
    if (requester && !asking) return fail_with_exception(error);
    return ask(&resolve, name, asking, new_display_name(name), assembly, error);
}

bool vm_raise_type_resolve(vm_module *module, meta_token type, base_error *error)
{
    static vm_corelib_name raise = VM_CORELIB_METHOD(LOAD_CONTEXT, "OnTypeResolve", 2);
    if (!has_listeners("TypeResolve")) return true;
    const char *name_space = meta_namespace(module->image, type);
    base_text name = {0};
    base_text_printf(&name, "%s%s%s", name_space, *name_space ? "." : "", meta_name(module->image, type));
    vm_method *method = vm_corelib_method(&raise);
    vm_slot arguments[2] = {{.object = method ? vm_assembly_object(module->assembly) : NULL}};
    if (arguments[0].object) arguments[1].pointer = obj_string_from_utf8(base_text_string(&name));
    base_text_free(&name);
    vm_slot result;
    return (arguments[1].pointer && vm_invoke(method, arguments, BASE_COUNT(arguments), &result)) ||
           fail_with_exception(error);
}

/* As in .NET, what a handler throws is dropped. */
void vm_raise_load_event(vm_assembly *assembly)
{
    static vm_corelib_name raise = VM_CORELIB_METHOD(LOAD_CONTEXT, "OnAssemblyLoad", 1);
    if (!has_listeners("AssemblyLoad")) return;
    vm_method *method = vm_corelib_method(&raise);
    vm_slot argument = {.object = method ? vm_assembly_object(assembly) : NULL};
    if (!argument.object || !vm_invoke(method, &argument, 1, NULL)) vm_exception_take();
}
