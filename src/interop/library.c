/* Finding shared libraries by the names that DllImport gives them, in .NET's order. */
#include "interop/interop.h"

#include "base/file.h"
#include "base/target.h"
#include "base/text.h"
#include "interop/linked.h"
#include "interop/managed.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"

#include <string.h>

#define LOAD_CONTEXT "System.Runtime.Loader.AssemblyLoadContext"

enum {
    SEARCH_ASSEMBLY_DIRECTORY = 0x2
};

/* The list only grows, and is read without the lock. */
typedef struct search_directory {
    struct search_directory *next;
    char path[];
} search_directory;

static search_directory *directories;
static base_mutex directories_lock = BASE_MUTEX_INIT;

bool interop_library_add_directory(const char *directory, base_error *error)
{
    size_t size = strlen(directory) + 1;
    search_directory *added = base_allocate(sizeof *added + size);
    if (!added) return base_fail_out_of_memory(error);
    memcpy(added->path, directory, size);
    base_mutex_lock(&directories_lock);
    search_directory **end = &directories;
    while (*end && strcmp((*end)->path, directory) != 0)
        end = &(*end)->next;
    bool is_new = !*end;
    if (is_new) BASE_STORE_RELEASE(end, added);
    base_mutex_unlock(&directories_lock);
    if (!is_new) base_free(added);
    return true;
}

uint32_t interop_library_search_path(vm_module *module, meta_token method)
{
    meta_token places[] = {method, META_ASSEMBLY_TOKEN};
    for (size_t i = method ? 0 : 1; i < BASE_COUNT(places); i++) {
        meta_token attribute =
            manifest_find_attribute(module->image, places[i], MANIFEST_DEFAULT_DLL_IMPORT_SEARCH_PATHS);
        if (!attribute) continue;
        meta_cursor arguments = meta_attribute_arguments(module->image, attribute);
        return meta_read_u32(&arguments);
    }
    return INTEROP_SEARCH_UNSTATED;
}

/* ---- Probing ---- */

typedef struct probe {
    base_library *found;
    base_error reason; /* Of the first file that is there but does not load, or else the latest. */
    uint32_t places;   /* A DllImportSearchPath, or 0 for the system's usual ones. */
    bool met_a_file;
    bool only_looks, would_find; /* The first asks for the second in place of `found`. */
    bool lacked_memory; /* Ends the search, or a library later in the order could be loaded instead. */
} probe;

static void try_path(probe *search, const char *path)
{
    if (strcmp(path, "libc") == 0 && base_target_host()->c_library) path = base_target_host()->c_library;
    if (search->only_looks)
        search->would_find |= base_library_exists(path);
    else if (!search->found && !search->lacked_memory)
        search->found = base_library_find(path, search->places, search->met_a_file ? NULL : &search->reason);
}

static void try_directory(probe *search, const char *directory, const char *file)
{
    if (search->found) return;
    char *path = directory ? base_path_join(directory, file) : NULL;
    search->lacked_memory |= !path;
    if (path && base_file_exists(path)) {
        try_path(search, path);
        search->met_a_file = true;
    }
    base_free(path);
}

static void try_file(probe *search, const char *file, const vm_assembly *assembly, uint32_t search_path)
{
    for (const search_directory *directory = BASE_LOAD_ACQUIRE(&directories);
         directory && !assembly->is_framework; directory = BASE_LOAD_ACQUIRE(&directory->next))
        try_directory(search, directory->path, file);
    try_directory(search, vm_framework_directory(), file);
    if (!search->found && assembly->path && (search_path & SEARCH_ASSEMBLY_DIRECTORY)) {
        char *directory = base_path_directory(assembly->path);
        try_directory(search, directory, file);
        base_free(directory);
    }
    if (search_path != SEARCH_ASSEMBLY_DIRECTORY || base_path_is_absolute(file)) try_path(search, file);
}

static void try_spellings(probe *search, const char *name, const vm_assembly *assembly, uint32_t search_path)
{
    const base_target *target = base_target_host();
    const char *suffix = strstr(name, target->library_suffix); /* .NET looks only at the first. */
    const char *rest = suffix ? suffix + strlen(target->library_suffix) : NULL;
    bool is_complete = base_path_is_absolute(name) || (rest && (*rest == '\0' || *rest == '.'));
    for (unsigned i = 0; i < 4 && !search->found; i++) {
        bool has_prefix = i % 2;
        bool has_suffix = (i < 2) != is_complete;
        if (has_prefix && (!*target->library_prefix || base_path_name(name) != name)) continue;
        base_text file = {0};
        base_text_printf(&file, "%s%s%s", has_prefix ? target->library_prefix : "", name,
                         has_suffix ? target->library_suffix : "");
        search->lacked_memory |= file.failed;
        if (file.length && !file.failed) try_file(search, file.data, assembly, search_path);
        base_text_free(&file);
    }
}

/* Says whether the system is not to be asked. */
static bool try_linked(probe *search, const char *name)
{
    if (!search->found) search->found = interop_linked_library(name);
    if (!search->found && interop_is_confined()) interop_fail_as_confined(&search->reason);
    return search->found || interop_is_confined();
}

static base_library *fail_to_load(const char *name, const probe *search, base_error *error)
{
    base_fail(error, BASE_ERROR_DLL_NOT_FOUND,
              "Unable to load shared library '%s' or one of its dependencies. %s", name,
              search->reason.message);
    return NULL;
}

base_library *interop_library_open(const char *path, base_error *error)
{
    probe search = {0};
    if (*path && !try_linked(&search, path)) try_path(&search, path);
    return search.found ? search.found : fail_to_load(path, &search, error);
}

void *interop_library_symbol(base_library *library, const char *name)
{
    if (interop_library_is_linked(library)) return interop_linked_symbol(library, name, NULL);
    return interop_is_confined() ? NULL : base_library_symbol(library, name);
}

void interop_library_close(base_library *library)
{
    if (!interop_library_is_linked(library) && !interop_is_confined()) base_library_close(library);
}

bool interop_library_exists(const char *name, const vm_assembly *assembly)
{
    probe search = {.only_looks = true, .would_find = strcmp(name, INTEROP_HOST_LIBRARY) == 0};
    try_spellings(&search, name, assembly, INTEROP_SEARCH_UNSTATED);
    return search.would_find;
}

/* ---- The load context's say ---- */

static bool ask_context(const char *name, const vm_assembly *assembly, probe *search)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(LOAD_CONTEXT, "ResolveUnmanagedDll", 2);
    intptr_t context = BASE_LOAD_ACQUIRE(&vm_context_binder(assembly->context)->managed_handle);
    if (!context || vm_context_binder(assembly->context) == vm_context_default()) return true;
    vm_slot slot = {.pointer = obj_string_from_utf8(name)};
    if (!slot.pointer || !INTEROP_INVOKE(&resolve, &slot, slot, {.i8 = context})) return false;
    search->found = slot.pointer;
    return true;
}

static bool raise_event(const char *name, vm_assembly *assembly, probe *search)
{
    static vm_corelib_name resolve = VM_CORELIB_METHOD(LOAD_CONTEXT, "ResolveUnmanagedDllUsingEvent", 3);
    intptr_t context = BASE_LOAD_ACQUIRE(&vm_context_binder(assembly->context)->managed_handle);
    if (!context || search->found) return true;
    vm_slot slot = {.pointer = obj_string_from_utf8(name)};
    vm_slot requester = {.object = slot.pointer ? vm_assembly_object(assembly) : NULL};
    if (!requester.object || !INTEROP_INVOKE(&resolve, &slot, slot, requester, {.i8 = context})) return false;
    search->found = slot.pointer;
    return true;
}

base_library *interop_library_load(const char *name, vm_assembly *assembly, uint32_t search_path,
                                   base_error *error)
{
    probe search = {.places = search_path == INTEROP_SEARCH_UNSTATED ? 0 : search_path};
    if (ask_context(name, assembly, &search)) {
        if (!try_linked(&search, name)) try_spellings(&search, name, assembly, search_path);
        if (search.lacked_memory) return base_fail_out_of_memory(error), NULL;
        if (raise_event(name, assembly, &search))
            return search.found ? search.found : fail_to_load(name, &search, error);
    }
    base_fail(error, BASE_ERROR_EXCEPTION, "A resolver threw while loading %s", name);
    return NULL;
}
