/* What the files behind include/graft.h share.
 *
 * A graft_assembly, graft_type or graft_field is the vm's own. A graft_object is the address of a reference:
 * a gc_handle if the host owns it, or any live variable if it is lent.
 *
 * The host's threads are outside (gc/thread.h) between calls, and while a function of the host's runs. A
 * public function that may load, allocate, store or run code starts with VM_SCOPE and api_enter. One that
 * only reads a handle's class or length need not, since objects never move. Only the two that throw leave an
 * exception pending. */
#ifndef GRAFT_API_API_H
#define GRAFT_API_API_H

#include "gc/handle.h"
#include "graft.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/types/dispatch.h"

struct graft_runtime {
    graft_options options; /* Its strings and properties are not kept. */
    bool is_running;
    bool exit_was_requested;
    int exit_status;
    int32_t collector_holds;
};

extern graft_runtime api_runtime;

/* Each fills `error` and returns its status. */
graft_status api_fail(graft_error *error, graft_status status, const char *format, ...) BASE_COLD
    BASE_PRINTF(3, 4);
graft_status api_fail_with(graft_error *error, const base_error *cause) BASE_COLD;
/* Takes the pending exception, and keeps it for graft_exception_take. */
graft_status api_fail_with_exception(graft_error *error) BASE_COLD;

graft_status api_enter_slow(bool has_arguments, const char *function, graft_error *error) BASE_COLD;

BASE_INLINE graft_status api_enter_scope(bool has_arguments, const char *function, gc_segment *scope,
                                         const void *frame_end, graft_error *error)
{
    vm_thread *thread = vm_thread_current();
    if (BASE_UNLIKELY(!has_arguments || !BASE_LOAD_ACQUIRE(&api_runtime.is_running) || !thread ||
                      thread->exception)) {
        graft_status status = api_enter_slow(has_arguments, function, error);
        if (status) return status;
        thread = vm_thread_current();
    }
    vm_enter_scope(thread, scope, frame_end);
    return GRAFT_OK;
}

/* Checks that the runtime is running and that the required arguments are there, attaches the thread, and does
 * vm_enter. */
#define api_enter(has_arguments, error) \
    api_enter_scope(has_arguments, __func__, &vm_scope, GC_FRAME_END(), error)

/* The same, but stays outside. A collection from there scans none of the call's own frames, in whose gaps an
 * earlier call may have left a reference. */
#define api_attach(has_arguments, error) api_enter_slow(has_arguments, __func__, error)

BASE_INLINE obj_object *api_object(const graft_object *handle)
{
    return handle ? *(obj_object *const *)handle : NULL;
}

/* A graft_method is an obfuscated vm_method pointer, so that the collector does not find one on the host's
 * stack and keep its context loaded. Its lowest bit is set unless it has passed api_method_check. */
BASE_INLINE graft_method *api_give_method(const vm_method *method, bool is_checked)
{
    return (graft_method *)(-(uintptr_t)method | !is_checked);
}

BASE_INLINE vm_method *api_method(const graft_method *method)
{
    return (vm_method *)-((uintptr_t)method & ~(uintptr_t)1);
}

BASE_INLINE bool api_method_is_checked(const graft_method *method)
{
    return !((uintptr_t)method & 1);
}

/* Whether the host can call it. Decodes its signature, and loads the types. */
graft_status api_method_check(vm_method *method, graft_error *error);
/* Whether the host can read it. Loads its type. */
graft_status api_field_check(vm_field *field, graft_error *error);

graft_assembly *api_load_bytes(vm_context *context, const void *bytes, size_t size, const void *symbols,
                               size_t symbols_size, graft_error *error);
graft_assembly *api_load_file(vm_context *context, const char *path, graft_error *error);
/* The internal call behind Graft.Retention. */
graft_object *api_explain_retention(const gc_handle *weak);

/* A handle for the host to own; NULL for NULL. */
graft_status api_handle_new(obj_object *object, graft_object **handle, graft_error *error);
/* The same for an object that is NULL only after throwing. */
graft_object *api_give_object(obj_object *object, graft_error *error);
/* Calls a virtual method that takes nothing and returns a string. null gives "". */
char *api_give_text(obj_object *object, vm_corelib_name *getter, graft_error *error);

/* Whether a graft_value can stand for this type, which it loads. */
graft_status api_value_check(vm_class *class, graft_error *error);
/* Between a graft_value and a variable of such a type. */
graft_status api_value_store(vm_class *class, graft_value value, void *variable, graft_error *error);
graft_status api_value_load(vm_class *class, const void *variable, graft_value *value, graft_error *error);
/* The same for a parameter, which may also be a span, or a `ref` to what holds references. */
graft_status api_parameter_check(vm_class *class, graft_error *error);
bool api_is_span(const vm_class *class);
graft_status api_span_store(vm_class *class, graft_value value, void *variable, graft_error *error);
/* A Param row's flags. Index 0 is the first parameter. */
uint32_t api_parameter_flags(const vm_method *method, uint32_t index);
/* Fails unless the object is one of this class. */
graft_status api_expect_instance(obj_object *object, vm_class *class, graft_error *error);

#define API_MANAGED_LIBRARY "Graft.Runtime"

/* The path of a file that comes with Graft, for base_free, or NULL. It is beside the executable, beside the
 * shared library, or in the folder "graft" beside that. */
char *api_find_companion(const char *name);
/* Lets every assembly refer to Graft.Runtime.dll, if that is such a file. */
bool api_add_managed_library(const char *base_directory, base_error *error);
/* Takes the options' linked app and on_read_file, before the framework is looked for. */
bool api_link(const graft_options *options, const char *base_directory, base_error *error);
/* An empty one, if the host gave none. */
const graft_linked_app *api_linked_app(void);
/* From now on the host is not asked. The linked files stay. */
void api_stop_reading_files(void);
/* The framework's and the linked app's, once the class library is open and before any of it runs. */
bool api_add_first_modules(const graft_options *options, base_error *error);

/* These register the internal calls of Graft.HotUpdate and Graft.Collector. */
bool api_add_patch_calls(base_error *error);
/* Likewise for Graft.HeapCensus. */
bool api_add_census_calls(base_error *error);
bool api_add_collector_calls(base_error *error);

/* Before the first thread attaches. NULL gives the system's pages. */
bool api_start_collector(const graft_page_allocator *pages, base_error *error);

#endif
