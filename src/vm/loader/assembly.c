/* Turns images into assemblies and modules, and finds the types that they define or forward. */
#include "base/file.h"
#include "base/memory.h"
#include "base/target.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "metadata/manifest.h"
#include "metadata/print.h"
#include "vm/debugger.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/loader/framework.h"
#include "vm/loader/loader.h"
#include "vm/loader/replacement.h"
#include "vm/loader/supplied.h"

#include <string.h>
#include <strings.h>

enum {
    /* A file up to this size is copied, so that it may be rebuilt while it runs. Larger ones are mostly
     * ReadyToRun code, which is never read. */
    LARGEST_COPIED_FILE = 2 << 20,
    MAX_FORWARDS = 64,
    DEBUGGING_DISABLES_OPTIMIZATIONS = 0x100,
};

static const meta_table resolved_tables[] = {
    META_TABLE_ASSEMBLYREF, META_TABLE_TYPEDEF,   META_TABLE_TYPEREF,   META_TABLE_TYPESPEC,
    META_TABLE_FIELD,       META_TABLE_METHODDEF, META_TABLE_MEMBERREF, META_TABLE_METHODSPEC,
};

vm_assembly_name vm_assembly_name_at(const meta_image *image, meta_token token)
{
    meta_assembly_name row;
    meta_get_assembly_name(image, token, &row);
    vm_assembly_name name = {.name = row.name, .culture = row.culture};
    for (size_t i = 0; i < BASE_COUNT(name.version); i++)
        name.version[i] = row.version[i];
    if (token != META_ASSEMBLY_TOKEN && !(row.flags & META_ASSEMBLY_HAS_PUBLIC_KEY))
        name.public_key_token = row.public_key;
    return name;
}

bool vm_assembly_name_equal(const vm_assembly_name *first, const vm_assembly_name *second)
{
    return strcasecmp(first->name, second->name) == 0 &&
           strcasecmp(first->culture ? first->culture : "", second->culture ? second->culture : "") == 0;
}

vm_assembly *vm_context_find_assembly(vm_context *context, const vm_assembly_name *name)
{
    for (vm_assembly *assembly = BASE_LOAD_ACQUIRE(&context->assemblies); assembly;
         assembly = BASE_LOAD_ACQUIRE(&assembly->next)) {
        if (assembly->is_dynamic || strcasecmp(assembly->name, name->name) != 0) continue;
        vm_assembly_name own = vm_assembly_name_at(assembly->module->image, META_ASSEMBLY_TOKEN);
        if (vm_assembly_name_equal(&own, name)) return assembly;
    }
    return NULL;
}

/* ---- Modules ---- */

static void release_module(void *argument)
{
    vm_module *module = argument;
    base_free((void *)module->resolved[resolved_tables[0]]);
    meta_close(module->image);
}

/* If this succeeds, the image is closed with the assembly's context. */
static vm_module *new_module(vm_assembly *assembly, meta_image *image, base_error *error)
{
    size_t rows = 0;
    for (size_t i = 0; i < BASE_COUNT(resolved_tables); i++)
        rows += image->rows[resolved_tables[i]];
    vm_module *module = vm_allocate(assembly->context, sizeof *module, error);
    if (!module) return NULL;
    /* One block from the heap, whose pages cost nothing until they are used. */
    void **slots = base_allocate_array(rows, sizeof *slots);
    if (!slots || !vm_context_on_free(assembly->context, release_module, module)) {
        base_free((void *)slots);
        base_fail_out_of_memory(error);
        return NULL;
    }
    module->assembly = assembly;
    module->image = image;
    for (size_t i = 0; i < BASE_COUNT(resolved_tables); i++) {
        module->resolved[resolved_tables[i]] = slots;
        slots += image->rows[resolved_tables[i]];
    }
    return module;
}

vm_assembly *vm_module_reference(vm_module *module, meta_token assembly_reference, base_error *error)
{
    if (!meta_token_is(module->image, assembly_reference, META_TABLE_ASSEMBLYREF)) {
        meta_fail(module->image, 0, error, "0x%08X is not an assembly reference", assembly_reference);
        return NULL;
    }
    void **slot = vm_module_slot(module, assembly_reference);
    vm_assembly *assembly = BASE_LOAD_ACQUIRE(slot);
    if (assembly) return assembly;
    vm_assembly_name name = vm_assembly_name_at(module->image, assembly_reference);
    return vm_publish(slot, vm_assembly_bind(module->assembly->context, &name, module->assembly, error));
}

/* ---- Loading ---- */

/* The attribute has two constructors: (DebuggingModes) and (bool tracking, bool optimizer_disabled). */
static bool asks_for_debugging(const meta_image *image)
{
    meta_token attribute = manifest_find_attribute(image, META_ASSEMBLY_TOKEN, MANIFEST_DEBUGGABLE);
    if (!attribute) return false;
    meta_cursor arguments = meta_attribute_arguments(image, attribute);
    return (meta_read_u16(&arguments) & DEBUGGING_DISABLES_OPTIMIZATIONS) != 0;
}

static bool check_runnable(const meta_image *image, const char *path, base_error *error)
{
    if (!*vm_assembly_name_at(image, META_ASSEMBLY_TOKEN).name)
        return meta_fail(image, 0, error, "the module was expected to contain an assembly manifest");
    if (!vm_path_is_framework(path) &&
        manifest_has_attribute(image, META_ASSEMBLY_TOKEN, MANIFEST_REFERENCE_ASSEMBLY))
        return meta_fail(image, 0, error, "a reference assembly cannot be loaded for execution");
    return true;
}

static void *copy_to_context(vm_context *context, const void *bytes, size_t size, base_error *error)
{
    void *copy = vm_allocate(context, size, error);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static vm_assembly *new_assembly(vm_context *context, meta_image *image, const char *path, meta_blob symbols,
                                 base_error *error)
{
    vm_assembly *assembly = vm_allocate(context, sizeof *assembly, error);
    if (!assembly) return NULL;
    assembly->context = context;
    assembly->name = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN).name;
    /* A second copy of the assembly, in another context, has types of its own and may be unloaded like any
     * other code. */
    assembly->is_dynamic = meta_is_emitted(image);
    assembly->is_framework =
        context == vm_context_default() && !assembly->is_dynamic && vm_image_is_framework(image);
    assembly->is_debuggable = !assembly->is_framework && asks_for_debugging(image);
    if (path && vm_image_is_supplied(image)) {
        path = NULL;
        meta_blob supplied = assembly->is_framework ? (meta_blob){0} : vm_supplied_symbols(image);
        assembly->symbols = supplied.bytes;
        assembly->symbols_size = supplied.size;
    }
    if (path) {
        assembly->path = copy_to_context(context, path, strlen(path) + 1, error);
        if (!assembly->path) return NULL;
    }
    if (symbols.size) {
        assembly->symbols = copy_to_context(context, symbols.bytes, symbols.size, error);
        assembly->symbols_size = symbols.size;
        if (!assembly->symbols) return NULL;
    }
    assembly->module = new_module(assembly, image, error);
    return assembly->module ? assembly : NULL;
}

/* Returns the assembly, or one of its name that another thread added first. */
static vm_assembly *add_to_context(vm_assembly *assembly, const vm_assembly_name *name)
{
    vm_context *context = assembly->context;
    base_mutex_lock(&context->lock);
    vm_assembly *earlier = assembly->is_dynamic ? NULL : vm_context_find_assembly(context, name);
    if (!earlier) {
        vm_assembly **end = &context->assemblies;
        while (*end)
            end = &(*end)->next;
        BASE_STORE_RELEASE(end, assembly);
    }
    base_mutex_unlock(&context->lock);
    return earlier ? earlier : assembly;
}

static vm_assembly *reuse(vm_assembly *loaded, const meta_image *image, base_error *error)
{
    meta_guid loaded_build = meta_mvid(loaded->module->image);
    meta_guid build = meta_mvid(image);
    if (memcmp(&loaded_build, &build, sizeof build) == 0) return loaded;
    vm_assembly_name name = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN);
    vm_fail_to_load(error, BASE_ERROR_FILE_LOAD, vm_assembly_display_name(&name).text,
                    "Assembly with same name is already loaded");
    return NULL;
}

vm_assembly *vm_assembly_adopt(vm_context *context, meta_image *image, const char *path, meta_blob symbols,
                               base_error *error)
{
    vm_assembly_name name = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN);
    if (context != vm_context_default() && !meta_is_emitted(image) &&
        strcasecmp(name.name, vm_corelib()->name) == 0) {
        meta_close(image);
        return vm_refuse_second_corelib(error);
    }
    vm_assembly *earlier = meta_is_emitted(image) ? NULL : vm_context_find_assembly(context, &name);
    vm_assembly *assembly = NULL;
    if (!earlier && check_runnable(image, path, error))
        assembly = new_assembly(context, image, path, symbols, error);
    if (!assembly) {
        if (earlier) earlier = reuse(earlier, image, error);
        meta_close(image);
        return earlier;
    }
    earlier = add_to_context(assembly, &name);
    if (earlier != assembly) return reuse(earlier, image, error);
    /* Only a major collection frees the image, which is not in the heap. */
    if (context->collectible) gc_add_pressure(image->file.size);
    if (vm_corelib()) {
        if (vm_hooks.assembly_loaded) vm_hooks.assembly_loaded(assembly);
        if (!assembly->is_framework) vm_note_code_change();
        vm_raise_load_event(assembly);
    }
    return assembly;
}

static bool copies_all_files;

void vm_loader_copy_all_files(void)
{
    BASE_STORE_RELAXED(&copies_all_files, true);
}

meta_image *vm_assembly_open(const char *path, base_error *error)
{
    path = vm_replacement_for(path);
    if (vm_supplied_has(path)) return vm_supplied_open(path, error);
    base_file_status status;
    if (!vm_path_is_framework(path) && base_file_get_status(path, &status) &&
        (status.size <= LARGEST_COPIED_FILE || BASE_LOAD_RELAXED(&copies_all_files) ||
         base_target_host()->locks_mapped_files))
        return meta_open_file_copy(path, error);
    return meta_open_file(path, error);
}

vm_assembly *vm_assembly_load_file(vm_context *context, const char *path, base_error *error)
{
    char *absolute = base_path_absolute(path);
    if (!absolute) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    meta_image *image = vm_assembly_open(absolute, error);
    vm_assembly *assembly = image ? vm_assembly_adopt(context, image, absolute, (meta_blob){0}, error) : NULL;
    base_free(absolute);
    return assembly;
}

vm_assembly *vm_assembly_load_bytes(vm_context *context, const void *bytes, size_t size, const void *symbols,
                                    size_t symbols_size, const char *label, base_error *error)
{
    if (symbols && symbols_size > BASE_MAX_FILE_SIZE) {
        base_fail(error, BASE_ERROR_BAD_IMAGE, "%s: its symbols are larger than %d bytes", label,
                  BASE_MAX_FILE_SIZE);
        return NULL;
    }
    meta_image *image = meta_open_bytes(bytes, size, label, error);
    meta_blob pdb = {symbols, symbols ? (uint32_t)symbols_size : 0};
    return image ? vm_assembly_adopt(context, image, NULL, pdb, error) : NULL;
}

/* ---- Contents ---- */

vm_class *vm_assembly_find_class(vm_assembly *assembly, const char *name_space, const char *name,
                                 base_error *error)
{
    for (int forwards = 0; forwards < MAX_FORWARDS; forwards++) {
        vm_module *module = assembly->module;
        meta_token type = meta_find_type(module->image, name_space, name);
        if (meta_token_table(type) == META_TABLE_TYPEDEF) return vm_module_class(module, type, error);
        meta_token target = meta_cell(module->image, type, META_EXPORTEDTYPE_IMPLEMENTATION);
        if (meta_token_table(target) != META_TABLE_ASSEMBLYREF) break;
        assembly = vm_module_reference(module, target, error);
        if (!assembly) return NULL;
    }
    vm_assembly_name full = vm_assembly_name_at(assembly->module->image, META_ASSEMBLY_TOKEN);
    base_fail(error, BASE_ERROR_TYPE_LOAD, "Could not load type '%s%s%s' from assembly '%s'.", name_space,
              *name_space ? "." : "", name, vm_assembly_display_name(&full).text);
    return NULL;
}

uint32_t vm_assembly_class_count(const vm_assembly *assembly)
{
    return meta_row_count(assembly->module->image, META_TABLE_TYPEDEF);
}

vm_class *vm_assembly_class_at(vm_assembly *assembly, uint32_t index, base_error *error)
{
    if (index >= vm_assembly_class_count(assembly)) return NULL;
    return vm_module_class(assembly->module, meta_make_token(META_TABLE_TYPEDEF, index + 1), error);
}

vm_method *vm_assembly_entry_point(vm_assembly *assembly, base_error *error)
{
    const meta_image *image = assembly->module->image;
    if (meta_token_is(image, image->entry_point, META_TABLE_METHODDEF))
        return vm_module_method(assembly->module, image->entry_point, error);
    base_fail(error, BASE_ERROR_MISSING_METHOD, "Entry point not found in assembly '%s': it is a library.",
              assembly->name);
    return NULL;
}
