/* From a P/Invoke or internal call to its C function. */
#include "interop/interop.h"

#include "base/hash.h"
#include "base/target.h"
#include "interop/cache.h"
#include "interop/linked.h"
#include "interop/managed.h"
#include "interop/plan.h"
#include "metadata/lookup.h"
#include "vm/threads/thread.h"
#include "vm/types/name.h"

#include <string.h>

/* ---- The host's functions ---- */

typedef struct host_function {
    void *function;
    char name[];
} host_function;

static base_mutex host_lock = BASE_MUTEX_INIT;
static base_table host_functions;

static bool has_name(const void *item, const void *name)
{
    return strcmp(((const host_function *)item)->name, name) == 0;
}

bool interop_host_register(const char *name, void *function, base_error *error)
{
    size_t size = strlen(name) + 1;
    host_function *entry = base_allocate(sizeof *entry + size);
    if (!entry) return base_fail_out_of_memory(error);
    entry->function = function;
    memcpy(entry->name, name, size);

    uint64_t hash = base_hash_string(name);
    base_mutex_lock(&host_lock);
    bool is_taken = base_table_find(&host_functions, hash, has_name, name) != NULL;
    bool was_added = !is_taken && base_table_insert(&host_functions, hash, entry);
    base_mutex_unlock(&host_lock);
    if (was_added) return true;
    base_free(entry);
    return is_taken ? base_fail(error, BASE_ERROR_ARGUMENT, "A function named %s is registered already", name)
                    : base_fail_out_of_memory(error);
}

static void *find_host_function(const char *name)
{
    base_mutex_lock(&host_lock);
    const host_function *entry = base_table_find(&host_functions, base_hash_string(name), has_name, name);
    base_mutex_unlock(&host_lock);
    return entry ? entry->function : NULL;
}

static void *bind_internal_call(const vm_method *method, base_error *error)
{
    base_text name = {0};
    vm_method_print(&name, method);
    void *function = find_host_function(base_text_string(&name));
    if (!function)
        base_fail(error, BASE_ERROR_MISSING_METHOD,
                  "The host has registered no function for the internal call %s.", base_text_string(&name));
    base_text_free(&name);
    return function;
}

/* ---- P/Invoke ---- */

/* What NativeLibrary.SetDllImportResolver set. An assembly that reflection has never seen has none. */
static bool ask_resolver(const char *name, vm_assembly *assembly, uint32_t search_path,
                         base_library **library)
{
    static vm_corelib_name resolve =
        VM_CORELIB_METHOD("System.Runtime.InteropServices.NativeLibrary", "LoadLibraryCallbackStub", 4);
    obj_object *requester = BASE_LOAD_ACQUIRE(&assembly->reflection_object);
    if (!requester || assembly == vm_corelib()) return true;
    vm_slot slot = {.pointer = obj_string_from_utf8(name)};
    if (!slot.pointer || !INTEROP_INVOKE(&resolve, &slot, slot, {.object = requester},
                                         {.i4 = search_path != INTEROP_SEARCH_UNSTATED}, {.u4 = search_path}))
        return false;
    *library = slot.pointer;
    return true;
}

static base_library *find_library(const char *name, const vm_method *method, base_error *error)
{
    vm_assembly *assembly = method->module->assembly;
    uint32_t search_path = interop_library_search_path(method->module, method->token);
    base_library *library = NULL;
    if (!ask_resolver(name, assembly, search_path, &library)) {
        base_fail(error, BASE_ERROR_EXCEPTION, "The resolver of %s threw", assembly->name);
        return NULL;
    }
    if (library) return library;
    if (strcmp(name, INTEROP_HOST_LIBRARY) == 0 && !interop_linked_library(name))
        return base_library_open(NULL, error);
    return interop_library_load(name, assembly, search_path, error);
}

/* Windows has many functions in two forms, whose names end in A and W. As in .NET, a W form goes before the
 * bare name, and an A form after it. */
static void *find_function(base_library *library, const char *name, uint32_t flags)
{
    if (flags & META_PINVOKE_NO_MANGLE || !base_target_host()->prefers_utf16)
        return interop_library_symbol(library, name);
    bool is_unicode = interop_import_is_unicode(flags);
    void *function = is_unicode ? NULL : interop_library_symbol(library, name);
    if (function) return function;
    base_text longer = {0};
    base_text_printf(&longer, "%s%c", name, is_unicode ? 'W' : 'A');
    if (!longer.failed && !(function = interop_library_symbol(library, longer.data)) && is_unicode)
        function = interop_library_symbol(library, name);
    base_text_free(&longer);
    return function;
}

static void *bind_import(const vm_method *method, base_error *error)
{
    const meta_image *image = method->module->image;
    meta_token import = meta_impl_map(image, method->token);
    const char *library_name = meta_name(image, meta_cell(image, import, META_IMPLMAP_IMPORT_SCOPE));
    const char *name = meta_cell_string(image, import, META_IMPLMAP_IMPORT_NAME);
    if (!*name) name = method->name;
    void *function = strcmp(library_name, INTEROP_HOST_LIBRARY) == 0 ? find_host_function(name) : NULL;
    if (function) return function;

    base_library *library = find_library(library_name, method, error);
    if (library && interop_library_is_linked(library)) return interop_linked_symbol(library, name, error);
    function = library ? find_function(library, name, meta_cell(image, import, META_IMPLMAP_FLAGS)) : NULL;
    if (library && !function)
        base_fail(error, BASE_ERROR_ENTRY_POINT_NOT_FOUND,
                  "Unable to find an entry point named '%s' in shared library '%s'.", name, library_name);
    return function;
}

void *interop_bind(vm_method *method, base_error *error)
{
    void *function = interop_cache_find(method, INTEROP_TOPIC_FUNCTION);
    if (function) return function;
    if (vm_thread_current()->forbids_managed_code) {
        base_fail(error, BASE_ERROR_NOT_SUPPORTED, "%s is bound at its first call",
                  vm_method_name(method).text);
        return NULL;
    }
    function =
        method->kind == VM_METHOD_INTERNAL ? bind_internal_call(method, error) : bind_import(method, error);
    return function ? interop_cache_add(method->context, method, INTEROP_TOPIC_FUNCTION, function, error)
                    : NULL;
}
