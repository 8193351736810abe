/* Contexts that can be unloaded. Each is a real AssemblyLoadContext, so managed code sees its events. */
#include "api/api.h"

#include "base/memory.h"
#include "corelib/corelib.h"
#include "gc/handle.h"
#include "update/unload/unload.h"
#include "vm/loader/context_life.h"
#include "vm/objects/invoke.h"

#include <string.h>

#define LOAD_CONTEXT "System.Runtime.Loader.AssemblyLoadContext"

struct graft_context {
    /* These three are NULL once it is asked to unload. The owner is held too because C# may call Unload. */
    vm_context *native;
    gc_handle *load_context;
    gc_handle *owner;
    gc_handle *watch; /* Reads NULL once the owner has died. */
};

static obj_object *new_load_context(const char *name)
{
    static vm_corelib_name create = VM_CORELIB_OVERLOAD(LOAD_CONTEXT, ".ctor", 2, "String");
    vm_method *constructor = vm_corelib_method(&create);
    obj_string *text = constructor ? obj_string_from_utf8(name) : NULL;
    return text ? vm_construct(constructor, (vm_slot[]){{.pointer = text}, {.i4 = true}}, 2) : NULL;
}

static void let_go(graft_context *context)
{
    gc_handle_free(context->load_context);
    gc_handle_free(context->owner);
    *context = (graft_context){.watch = context->watch};
}

graft_context *graft_context_create(graft_runtime *runtime, const char *name, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime && name, error)) return NULL;
    vm_context_walk found;
    obj_object *load_context = new_load_context(name);
    if (!load_context || !vm_context_find(load_context, &found)) {
        api_fail_with_exception(error);
        return NULL;
    }
    graft_context *context = base_allocate(sizeof *context);
    if (context) {
        *context = (graft_context){found.context, gc_handle_new(GC_HANDLE_STRONG, load_context),
                                   gc_handle_new(GC_HANDLE_STRONG, found.owner),
                                   gc_handle_new(GC_HANDLE_WEAK_TRACKING, found.owner)};
        if (context->load_context && context->owner && context->watch) return context;
    }
    graft_context_release(context);
    api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
    return NULL;
}

static bool is_open(const graft_context *context, graft_error *error)
{
    return context->native || !api_fail(error, GRAFT_ERROR_STATE, "The context has been asked to unload");
}

graft_assembly *graft_context_load(graft_context *context, const void *bytes, size_t size,
                                   const void *symbols, size_t symbols_size, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(context && bytes, error) || !is_open(context, error)) return NULL;
    return api_load_bytes(context->native, bytes, size, symbols, symbols_size, error);
}

graft_assembly *graft_context_load_file(graft_context *context, const char *path, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(context && path, error) || !is_open(context, error)) return NULL;
    return api_load_file(context->native, path, error);
}

graft_status graft_context_unload(graft_context *context, graft_error *error)
{
    VM_SCOPE;
    static vm_corelib_name unload = VM_CORELIB_METHOD(LOAD_CONTEXT, "Unload", 0);
    graft_status status = api_enter(context, error);
    if (status || !context->native) return status;
    vm_method *method = vm_corelib_method(&unload);
    if (!method || !vm_invoke(method, &(vm_slot){.object = gc_handle_get(context->load_context)}, 1, NULL))
        return api_fail_with_exception(error);
    let_go(context);
    return GRAFT_OK;
}

bool graft_context_is_gone(graft_context *context)
{
    VM_SCOPE;
    if (api_enter(context, NULL) || !gc_handle_is_dead(context->watch)) return false;
    vm_contexts_free_dead();
    return true;
}

static BASE_NOINLINE char *describe_holders(const gc_handle *weak, graft_error *error)
{
    const obj_object *target = gc_handle_get(weak);
    base_text text = {0};
    if (target) update_print_holders(&text, target);
    gc_keep_alive(target);
    char *description = base_text_take(&text);
    if (!description) api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
    return description;
}

char *graft_context_explain(graft_context *context, graft_error *error)
{
    if (api_attach(context, error)) return NULL;
    update_collect();
    VM_SCOPE;
    vm_enter(vm_thread_current());
    return describe_holders(context->watch, error);
}

void graft_context_release(graft_context *context)
{
    if (!context) return;
    let_go(context);
    gc_handle_free(context->watch);
    base_free(context);
}

graft_object *api_explain_retention(const gc_handle *weak)
{
    update_collect();
    VM_SCOPE;
    vm_enter(vm_thread_current());
    graft_error error;
    char *description = describe_holders(weak, &error);
    graft_object *text =
        description ? graft_string_new(&api_runtime, description, strlen(description), &error) : NULL;
    base_free(description);
    if (!text) graft_throw_message(error.message, NULL);
    return text;
}
