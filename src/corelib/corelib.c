/* Starting and stopping the class library, and running a program's entry point. */
#include "corelib/corelib.h"

#include "base/file.h"
#include "base/memory.h"
#include "corelib/hosting/settings.h"
#include "corelib/threading/kernel.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/invoke.h"
#include "vm/objects/object.h"
#include "vm/threads/identity.h"
#include "vm/types/name.h"

#include <strings.h>

static const corelib_property default_properties[] = {
    /* Nothing outside the process can listen, and it is a fifth of what a small program runs. */
    {"System.Diagnostics.Tracing.EventSource.IsSupported", "false"},
    /* MethodInfo.Invoke calls from C, where the stub that it would emit is interpreted. */
    {"Switch.System.Reflection.ForceInterpretedInvoke", "true"},
};

static bool has_startup_hooks; /* That are still to run. */

bool corelib_register(base_error *error)
{
    static const vm_routine *const areas[] = {
#define AREA(name) corelib_##name##_routines,
#include "corelib/areas.def"
#undef AREA
    };
    for (size_t i = 0; i < BASE_COUNT(areas); i++)
        if (!vm_routines_register(areas[i], error)) return false;
    return true;
}

/* An array of char*, as CoreLib's start-up methods take. Each item points into a string, which that keeps
 * alive. */
static uint16_t **new_text_list(size_t count)
{
    obj_array *array = obj_vector_new(vm_known.object_array, (int64_t)count);
    return array ? (uint16_t **)array->data : NULL;
}

static bool set_text(uint16_t **item, const char *text)
{
    obj_string *string = obj_string_from_utf8(text);
    if (string) gc_store((void *)item, string->characters);
    return string != NULL;
}

static bool set_up_app_context(const corelib_property *properties, size_t count)
{
    static vm_corelib_name setup = VM_CORELIB_METHOD("System.AppContext", "Setup", 3);
    size_t defaults = BASE_COUNT(default_properties), used = 0;
    uint16_t **names = new_text_list(defaults + count);
    uint16_t **values = names ? new_text_list(defaults + count) : NULL;
    if (!values) return false;
    for (size_t i = 0; i < defaults + count; i++) {
        const corelib_property *property = i < defaults ? &default_properties[i] : &properties[i - defaults];
        size_t later = i < defaults ? 0 : i - defaults + 1;
        if (later < count && corelib_property_find(properties + later, count - later, property->name))
            continue;
        if (!set_text(&names[used], property->name) || !set_text(&values[used], property->value))
            return false;
        used++;
    }
    vm_method *method = vm_corelib_method(&setup);
    vm_slot arguments[] = {{.pointer = names}, {.pointer = values}, {.u8 = used}};
    return method && vm_invoke(method, arguments, BASE_COUNT(arguments), NULL);
}

bool corelib_start(const corelib_property *properties, size_t count, base_error *error)
{
    if (!corelib_set_empty_string(error)) return false;
    if (!corelib_configure_heap(properties, count, error) ||
        !corelib_configure_host(properties, count, error))
        return false;
    /* A trimmed app has the switch off, and its CoreLib lacks the code. */
    const char *takes_hooks =
        corelib_property_find(properties, count, "System.StartupHookProvider.IsSupported");
    has_startup_hooks = corelib_property_find(properties, count, "STARTUP_HOOKS") &&
                        !(takes_hooks && strcasecmp(takes_hooks, "false") == 0);
    corelib_enable_finalizers();
    if (vm_exception_reserve() && set_up_app_context(properties, count)) return true;
    obj_object *exception = vm_exception_take();
    if (!exception) return base_fail_out_of_memory(error);
    base_text text = {0};
    vm_exception_print(&text, exception);
    base_fail(error, BASE_ERROR_INVALID_OPERATION, "the class library failed to start: %s",
              base_text_string(&text));
    base_text_free(&text);
    return false;
}

obj_string *corelib_string_from_path(const char *path)
{
    char *shown = base_path_as_shown(base_copy_string(path));
    if (!shown) return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY), NULL;
    obj_string *string = obj_string_from_utf8(shown);
    base_free(shown);
    return string;
}

/* Sets Environment.GetCommandLineArgs, and gives Main's arguments. */
static bool set_command_line(const char *program_path, int count, const char *const *arguments,
                             vm_slot *result)
{
    static vm_corelib_name initialize =
        VM_CORELIB_METHOD("System.Environment", "InitializeCommandLineArgs", 3);
    uint16_t **texts = new_text_list((size_t)count + 1);
    obj_string *program = texts ? corelib_string_from_path(program_path) : NULL;
    if (!program) return false;
    gc_store((void *)&texts[count], program->characters);
    for (int i = 0; i < count; i++)
        if (!set_text(&texts[i], arguments[i])) return false;
    vm_method *method = vm_corelib_method(&initialize);
    vm_slot slots[] = {{.pointer = texts[count]}, {.i8 = count}, {.pointer = texts}};
    return method && vm_invoke(method, slots, BASE_COUNT(slots), result);
}

static const vm_signature *entry_signature(vm_method *method, base_error *error)
{
    const vm_signature *signature = vm_method_signature(method, error);
    if (!signature || !vm_class_load(method->owner, error)) return NULL;
    const vm_class *result = signature->result;
    const vm_class *parameter = signature->count == 1 ? signature->parameters[0] : NULL;
    bool takes_strings =
        parameter && parameter->kind == VM_CLASS_VECTOR && parameter->element == vm_known.string;
    bool gives_status = result == vm_known.int32 || result == vm_known.uint32;
    if (!signature->has_this && !vm_method_is_open(method) && (!signature->count || takes_strings) &&
        (result == vm_known.void_type || gives_status))
        return signature;
    base_fail(error, BASE_ERROR_BAD_IMAGE, "%s cannot be an entry point: it is not a static method like Main",
              vm_method_name(method).text);
    return NULL;
}

/* CoreLib reads the list from the property. The argument is for hooks that a diagnostic tool adds. */
static bool run_startup_hooks(void)
{
    static vm_corelib_name process =
        VM_CORELIB_METHOD("System.StartupHookProvider", "ProcessStartupHooks", 1);
    if (!BASE_EXCHANGE(&has_startup_hooks, false)) return true;
    vm_method *method = vm_corelib_method(&process);
    vm_slot no_more = {.pointer = method ? obj_string_new(0) : NULL};
    return no_more.pointer && vm_invoke_outermost(method, &no_more, 1, NULL);
}

bool corelib_run_main(vm_method *entry_point, const char *program_path, int argument_count,
                      const char *const *arguments, int *status)
{
    base_error error;
    const vm_signature *signature = entry_signature(entry_point, &error);
    if (!signature) return vm_throw_error(&error);
    corelib_set_entry_assembly(entry_point->module->assembly);
    corelib_kernel_main_begins(entry_point);
    vm_slot strings, result;
    if (!set_command_line(program_path, argument_count, arguments, &strings) || !run_startup_hooks() ||
        !vm_invoke_outermost(entry_point, &strings, signature->count, &result))
        return false;
    if (signature->result != vm_known.void_type) corelib_set_exit_code(result.i4);
    vm_identity_await_foreground();
    *status = corelib_exit_code();
    return true;
}

void corelib_stop(void)
{
    static vm_corelib_name on_exit = VM_CORELIB_METHOD("System.AppContext", "OnProcessExit", 0);
    static base_mutex lock = BASE_MUTEX_INIT;
    static bool stopped;
    static BASE_THREAD_LOCAL bool has_asked; /* A handler may call Environment.Exit. */
    if (has_asked) return;
    has_asked = true;
    /* Any other thread waits here, since it may go on to end the process. */
    base_mutex_lock(&lock);
    vm_method *method = stopped ? NULL : vm_corelib_method(&on_exit);
    stopped = true;
    if (method) vm_invoke_outermost(method, NULL, 0, NULL);
    vm_exception_take();
    base_mutex_unlock(&lock);
}
