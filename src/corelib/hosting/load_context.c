/* AssemblyLoadContext, and loading assemblies by name, from files and from bytes. The native side of an
 * AssemblyLoadContext is its vm_context. */
#include "corelib/reflection/reflection.h"

#include "base/file.h"
#include "base/memory.h"
#include "vm/loader/binder.h"
#include "vm/loader/context_life.h"
#include "vm/loader/replacement.h"
#include "vm/loader/supplied.h"
#include "vm/mirrors.h"

#define CONTEXT "System.Runtime.Loader.AssemblyLoadContext"

static vm_assembly *entry_assembly;

void corelib_set_entry_assembly(vm_assembly *assembly)
{
    if (!assembly->context->collectible) BASE_STORE_RELEASE(&entry_assembly, assembly);
}

vm_assembly *corelib_entry_assembly(void)
{
    return BASE_LOAD_ACQUIRE(&entry_assembly);
}

static void get_entry_assembly(corelib_object_slot result)
{
    vm_assembly *assembly = corelib_entry_assembly();
    if (assembly) *result = vm_assembly_object(assembly);
}

static vm_context *initialize_context(intptr_t handle, corelib_bool is_default, corelib_bool is_collectible)
{
    base_error error;
    vm_context *context = is_default ? vm_context_default() : vm_context_new(is_collectible, &error);
    if (context)
        BASE_STORE_RELEASE(&context->managed_handle, handle);
    else
        vm_throw_error(&error);
    return context;
}

/* Unload() was called. The AssemblyLoadContext must now live as long as anything that it loaded. */
static void release_context(vm_context *context, gc_handle *strong_handle)
{
    if (!vm_context_keep(context, gc_handle_get(strong_handle))) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    gc_handle_free(strong_handle);
    if (!vm_exception_is_pending()) vm_context_release(context);
}

bool corelib_hold_context(const obj_object *load_context, vm_context_walk *held)
{
    return !load_context || vm_context_find(load_context, held) ||
           vm_throw_new("System.InvalidOperationException",
                        "AssemblyLoadContext is unloading or was already unloaded.");
}

static intptr_t get_context_of(const corelib_assembly_argument *argument)
{
    const vm_context *context = vm_context_binder(argument->assembly->context);
    return context == vm_context_default() ? 0 : context->managed_handle;
}

static obj_object *loaded(vm_assembly *assembly, const base_error *error)
{
    if (assembly) return vm_assembly_object(assembly);
    vm_throw_error(error);
    return NULL;
}

/* Says whether that settles the load. Takes over the image, which is NULL if it could not be read. */
static bool load_own_instead(meta_image *offered, corelib_object_slot result)
{
    base_error error;
    bool is_settled = offered && vm_binder_keeps_its_own(offered);
    if (is_settled) *result = loaded(vm_binder_bind_own(offered, &error), &error);
    meta_close(offered);
    return is_settled;
}

static void load_from_path(vm_context *context, const uint16_t *il_path, const uint16_t *native_path,
                           corelib_object_slot result)
{
    char *path = corelib_utf8_from_characters(il_path ? il_path : native_path);
    if (!path) return;
    if (context != vm_context_default() ||
        !load_own_instead(vm_supplied_open(vm_replacement_for(path), NULL), result)) {
        base_error error;
        vm_assembly *assembly = vm_assembly_load_file(context, path, &error);
        if (!assembly && error.kind == BASE_ERROR_FILE_NOT_FOUND && !base_file_exists(path))
            vm_fail_to_load(&error, error.kind, path, "The system cannot find the file specified.");
        *result = loaded(assembly, &error);
    }
    base_free(path);
}

static void load_from_bytes(vm_context *context, const void *bytes, uint32_t size, const void *symbols,
                            uint32_t symbols_size, corelib_object_slot result)
{
    if (context == vm_context_default() &&
        load_own_instead(meta_open_borrowed(bytes, size, "", NULL), result))
        return;
    base_error error;
    *result = loaded(vm_assembly_load_bytes(context, bytes, size, symbols_size ? symbols : NULL, symbols_size,
                                            "the assembly in memory", &error),
                     &error);
}

static vm_assembly *requesting_assembly(obj_object *given, const int32_t *mark)
{
    if (given) return corelib_assembly_of(given);
    const vm_method *caller = mark ? corelib_marked_method(mark) : NULL;
    return caller ? caller->module->assembly : NULL;
}

static void load_by_name(const vm_mirror_name_parts *parts, corelib_object_slot given_requester,
                         const int32_t *mark, corelib_bool must_exist, corelib_object_slot given_context,
                         corelib_object_slot result)
{
    if (!parts->name || !*parts->name) {
        vm_throw_new("System.ArgumentException", "String cannot have zero length.");
        return;
    }
    vm_assembly *requester = requesting_assembly(*given_requester, *given_context ? NULL : mark);
    vm_context_walk held = {.context = requester ? requester->context : vm_context_default()};
    if (!corelib_hold_context(*given_context, &held)) return;
    char *simple_name = corelib_utf8_from_characters(parts->name);
    char *culture = simple_name ? corelib_utf8_from_characters(parts->culture) : NULL;
    if (culture) {
        vm_assembly_name name = {.name = simple_name, .culture = parts->culture ? culture : NULL};
        for (int i = 0; i < 4; i++)
            name.version[i] = parts->version[i] == UINT16_MAX ? -1 : parts->version[i];
        if (!(parts->flags & META_ASSEMBLY_HAS_PUBLIC_KEY))
            name.public_key_token = (meta_blob){parts->public_key, parts->public_key_size};
        base_error error;
        vm_assembly *assembly = vm_assembly_bind(held.context, &name, requester, &error);
        if (assembly || must_exist || error.kind != BASE_ERROR_FILE_NOT_FOUND)
            *result = loaded(assembly, &error);
    }
    base_free(culture);
    base_free(simple_name);
}

/* Fills `objects` as far as it goes, and gives how many assemblies there are. */
static uint32_t list_assemblies(obj_array *objects)
{
    uint32_t count = 0;
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies);
        for (; assembly && !vm_exception_is_pending(); assembly = BASE_LOAD_ACQUIRE(&assembly->next), count++)
            if (objects && count < objects->length)
                obj_vector_set(objects, count, vm_assembly_object(assembly));
    }
    return count;
}

static uint32_t get_assembly_count(void)
{
    return list_assemblies(NULL);
}

static void get_loaded_assemblies(corelib_object_slot result)
{
    static vm_corelib_name assembly_class = VM_CORELIB_CLASS("System.Reflection.Assembly");
    obj_array *objects;
    do
        objects = corelib_new_vector(&assembly_class, get_assembly_count());
    while (objects && list_assemblies(objects) != objects->length && !vm_exception_is_pending());
    *result = (obj_object *)objects;
}

/* The formats of messages, which CoreCLR keeps among its native resources. */
static void get_file_load_format(int32_t code BASE_UNUSED, corelib_string_slot result)
{
    *result = obj_string_from_utf8(VM_LOAD_FAILURE "{0}'. {1}");
}

static void get_type_load_format(int32_t resource BASE_UNUSED, corelib_string_slot result)
{
    *result = obj_string_from_utf8("Could not load type '{0}' from assembly '{1}'.");
}

static void get_message_for_result(uint32_t code, corelib_string_slot result)
{
    static const struct {
        uint32_t code;
        const char *message;
    } messages[] = {
        {0x80070002, "The system cannot find the file specified.\n"},
        {0x8007000B, "An attempt was made to load a program with an incorrect format.\n (0x8007000B)"},
        {0x80131621, "Could not find or load a specific file. (0x80131621)"},
    };
    base_text text = {0};
    for (size_t i = 0; i < BASE_COUNT(messages); i++)
        if (messages[i].code == code) base_text_append(&text, messages[i].message);
    if (!text.length) base_text_printf(&text, "0x%08X", code);
    *result = corelib_string_from_text(&text);
}

static bool is_tracing_enabled(void)
{
    return false;
}

/* These are hints for CoreCLR's JIT, which it is free to ignore as well. */
static void ignore_profile(void)
{
}

const vm_routine corelib_load_context_routines[] = {
    VM_ROUTINE(CONTEXT "::IsTracingEnabled", is_tracing_enabled, VM_ROUTINE_LEAF),
    VM_ROUTINE("AssemblyNative_GetAssemblyCount", get_assembly_count, 0),
    VM_ROUTINE("AssemblyNative_GetEntryAssembly", get_entry_assembly, 0),
    VM_ROUTINE("AssemblyNative_GetLoadContextForAssembly", get_context_of, VM_ROUTINE_LEAF),
    VM_ROUTINE("AssemblyNative_GetLoadedAssemblies", get_loaded_assemblies, 0),
    VM_ROUTINE("AssemblyNative_InitializeAssemblyLoadContext", initialize_context, 0),
    VM_ROUTINE("AssemblyNative_InternalLoad", load_by_name, VM_ROUTINE_WALKS_STACK),
    VM_ROUTINE("AssemblyNative_LoadFromPath", load_from_path, 0),
    VM_ROUTINE("AssemblyNative_LoadFromStream", load_from_bytes, 0),
    VM_ROUTINE("AssemblyNative_PrepareForAssemblyLoadContextRelease", release_context, 0),
    VM_ROUTINE("FileLoadException_GetMessageForHR", get_message_for_result, 0),
    VM_ROUTINE("GetFileLoadExceptionMessage", get_file_load_format, 0),
    VM_ROUTINE("GetTypeLoadExceptionMessage", get_type_load_format, 0),
    VM_ROUTINE("MultiCoreJIT_InternalSetProfileRoot", ignore_profile, VM_ROUTINE_LEAF),
    VM_ROUTINE("MultiCoreJIT_InternalStartProfile", ignore_profile, VM_ROUTINE_LEAF),
    VM_BYPASSED("AssemblyName_InitializeAssemblySpec"),
    VM_BYPASSED("AssemblyNative_TraceAssemblyLoadFromResolveHandlerInvoked"),
    VM_BYPASSED("AssemblyNative_TraceAssemblyResolveHandlerInvoked"),
    VM_BYPASSED("AssemblyNative_TraceResolvingHandlerInvoked"),
    VM_BYPASSED("AssemblyNative_TraceSatelliteSubdirectoryPathProbed"),
    VM_BYPASSED("LoaderAllocator_Destroy"),
    VM_ROUTINES_END,
};
