/* The properties by which .NET's host tells an app where its files are. Making them means listing
 * folders, and few programs ask, so each is made when AppContext.GetData is asked for it. */
#include "corelib/reflection/reflection.h"

#include "app/layout.h"
#include "base/file.h"
#include "base/scratch.h"
#include "corelib/hosting/settings.h"
#include "vm/loader/binder.h"

static const char *base_directory;
/* The host or the program has given it a value, which AppContext holds. */
static bool is_overridden[APP_LAYOUT_PROPERTY_COUNT];

bool corelib_configure_host(const corelib_property *properties, size_t count, base_error *error)
{
    for (size_t i = 0; i < APP_LAYOUT_PROPERTY_COUNT; i++)
        is_overridden[i] = corelib_property_find(properties, count, app_layout_properties[i].name);
    const char *directory = corelib_property_find(properties, count, APP_BASE_DIRECTORY);
    base_directory = base_path_absolute(directory ? directory : ".");
    return base_directory || base_fail_out_of_memory(error);
}

/* Its index, or -1. */
static int find_property(const obj_string *name)
{
    for (int i = 0; name && i < APP_LAYOUT_PROPERTY_COUNT; i++) {
        const char *wanted = app_layout_properties[i].name;
        uint32_t same = 0;
        while (same < name->length && wanted[same] && name->characters[same] == (uint8_t)wanted[same])
            same++;
        if (same == name->length && !wanted[same]) return i;
    }
    return -1;
}

static bool add_framework(const char *directory, void *context)
{
    app_layout *layout = context;
    return BASE_PUSH(layout->arena, layout->frameworks, directory);
}

static BASE_NOINLINE const char *make_or_run_out(const app_layout_property *property, base_arena *arena)
{
    jmp_buf out_of_memory;
    arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return NULL;
    app_layout layout = {.arena = arena, .directory = base_directory, .deps_path = ""};
    const vm_assembly *entry = corelib_entry_assembly();
    if (entry && entry->path) {
        layout.directory = base_scratch_keep(arena, base_path_directory(entry->path));
        layout.deps_path = app_deps_path(arena, entry->path);
    }
    vm_binder_list_frameworks(add_framework, &layout);
    return property->make(&layout);
}

static bool get_data(obj_string **result, const obj_string *name)
{
    int index = find_property(name);
    if (index < 0 || BASE_LOAD_RELAXED(&is_overridden[index])) return false;
    base_arena arena = {0};
    const char *value = make_or_run_out(&app_layout_properties[index], &arena);
    if (value)
        *result = obj_string_from_utf8(value);
    else
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    base_arena_free(&arena);
    return true;
}

static bool note_override(const obj_string *name, obj_object *value BASE_UNUSED)
{
    int index = find_property(name);
    if (index >= 0) BASE_STORE_RELAXED(&is_overridden[index], true);
    return false;
}

const vm_routine corelib_host_properties_routines[] = {
    VM_ROUTINE("System.AppContext::GetData", get_data, VM_ROUTINE_SHORTCUT),
    VM_ROUTINE("System.AppContext::SetData", note_override, CORELIB_SHORTCUT),
    VM_ROUTINES_END,
};
