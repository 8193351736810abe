/* RuntimeAssembly: an assembly's name, modules, references and resources. */
#include "corelib/reflection/reflection.h"

#include "base/memory.h"
#include "metadata/lookup.h"
#include "metadata/manifest.h"
#include "vm/objects/invoke.h"

enum {
    NAME_CONTENT_TYPE_SHIFT = 9,
    NAME_CONTENT_TYPE_MASK = 0x7,
    /* ResourceLocation. */
    RESOURCE_MISSING = -1,
    RESOURCE_EMBEDDED = 0x1,
    RESOURCE_IN_OTHER_ASSEMBLY = 0x2,
    RESOURCE_IN_MANIFEST_FILE = 0x4,
};

static const meta_image *image_of(const corelib_assembly_argument *argument)
{
    return argument->assembly->module->image;
}

static meta_assembly_name name_of(const corelib_assembly_argument *argument)
{
    meta_assembly_name name;
    meta_get_assembly_name(image_of(argument), META_ASSEMBLY_TOKEN, &name);
    return name;
}

static void get_simple_name(const corelib_assembly_argument *argument, corelib_string_slot result)
{
    *result = obj_string_from_utf8(argument->assembly->name);
}

static void get_version(const corelib_assembly_argument *argument, int32_t *major, int32_t *minor,
                        int32_t *build, int32_t *revision)
{
    meta_assembly_name name = name_of(argument);
    *major = name.version[0];
    *minor = name.version[1];
    *build = name.version[2];
    *revision = name.version[3];
}

static void get_locale(const corelib_assembly_argument *argument, corelib_string_slot result)
{
    const char *culture = name_of(argument).culture;
    if (*culture) *result = obj_string_from_utf8(culture);
}

static uint32_t get_flags(const corelib_assembly_argument *argument)
{
    return name_of(argument).flags;
}

static uint32_t get_hash_algorithm(const corelib_assembly_argument *argument)
{
    return meta_cell(image_of(argument), META_ASSEMBLY_TOKEN, META_ASSEMBLY_HASH_ALGORITHM);
}

static void get_public_key(const corelib_assembly_argument *argument, corelib_object_slot result)
{
    *result = corelib_byte_array(name_of(argument).public_key);
}

static obj_object *new_version(const meta_assembly_name *name)
{
    static vm_corelib_name constructor = VM_CORELIB_METHOD("System.Version", ".ctor", 4);
    vm_method *method = vm_corelib_method(&constructor);
    vm_slot parts[4];
    for (int i = 0; i < 4; i++)
        parts[i].i8 = name->version[i];
    return method ? vm_construct(method, parts, 4) : NULL;
}

static void get_full_name(const corelib_assembly_argument *argument, corelib_string_slot result)
{
    static vm_corelib_name compute_token =
        VM_CORELIB_METHOD("System.Reflection.AssemblyNameHelpers", "ComputePublicKeyToken", 1);
    static vm_corelib_name format =
        VM_CORELIB_METHOD("System.Reflection.AssemblyNameFormatter", "ComputeDisplayName", 7);
    meta_assembly_name name = name_of(argument);
    vm_slot key = {.object = corelib_byte_array(name.public_key)};
    obj_object *token = key.object ? corelib_call(&compute_token, &key, 1) : NULL;
    obj_object *version = token ? new_version(&name) : NULL;
    obj_string *simple_name = version ? obj_string_from_utf8(name.name) : NULL;
    obj_string *culture = simple_name ? obj_string_from_utf8(name.culture) : NULL;
    vm_slot arguments[] = {
        {.pointer = simple_name}, {.object = version},
        {.pointer = culture},     {.object = token},
        {.u4 = name.flags},       {.u4 = name.flags >> NAME_CONTENT_TYPE_SHIFT & NAME_CONTENT_TYPE_MASK},
        {.object = NULL},
    };
    if (culture) *result = corelib_call(&format, arguments, BASE_COUNT(arguments));
}

static obj_object *new_assembly_name(const meta_assembly_name *name)
{
    static vm_corelib_name constructor = VM_CORELIB_METHOD("System.Reflection.AssemblyName", ".ctor", 0);
    static vm_corelib_name set_culture =
        VM_CORELIB_METHOD("System.Reflection.AssemblyName", "set_CultureName", 1);
    vm_method *method = vm_corelib_method(&constructor);
    obj_object *object = method ? vm_construct(method, NULL, 0) : NULL;
    obj_object *version = object ? new_version(name) : NULL;
    obj_object *key = version ? corelib_byte_array(name->public_key) : NULL;
    obj_string *simple_name = key ? obj_string_from_utf8(name->name) : NULL;
    obj_string *culture = simple_name ? obj_string_from_utf8(name->culture) : NULL;
    const corelib_field_value fields[] = {
        {"_name", {.pointer = simple_name}},
        {"_version", {.object = version}},
        {name->flags & META_ASSEMBLY_HAS_PUBLIC_KEY ? "_publicKey" : "_publicKeyToken", {.object = key}},
        {"_flags", {.u4 = name->flags}},
        {0},
    };
    if (!culture || !corelib_set_fields(object, fields)) return NULL;
    corelib_call(&set_culture, (vm_slot[]){{.object = object}, {.pointer = culture}}, 2);
    return vm_exception_is_pending() ? NULL : object;
}

static void get_referenced_assemblies(const corelib_assembly_argument *argument, corelib_object_slot result)
{
    static vm_corelib_name name_class = VM_CORELIB_CLASS("System.Reflection.AssemblyName");
    meta_range rows = meta_table_rows(image_of(argument), META_TABLE_ASSEMBLYREF);
    obj_array *names = corelib_new_vector(&name_class, meta_range_count(rows));
    for (uint32_t i = 0; names && i < names->length; i++) {
        meta_assembly_name name;
        meta_get_assembly_name(image_of(argument), rows.first + i, &name);
        obj_vector_set(names, i, new_assembly_name(&name));
        if (!corelib_elements(names)[i]) return;
    }
    *result = (obj_object *)names;
}

static void get_location(const corelib_assembly_argument *argument, corelib_string_slot result)
{
    const char *path = argument->assembly->path;
    *result = corelib_string_from_path(path ? path : "");
}

static corelib_bool get_code_base(const corelib_assembly_argument *argument, corelib_string_slot result)
{
    base_text url = {0};
    const char *path = argument->assembly->path;
    /* C:/Games needs a slash before it, and //server/share brings two. */
    if (path) base_text_printf(&url, "file:%s%s", path[0] != '/' ? "///" : path[1] != '/' ? "//" : "", path);
    *result = corelib_string_from_text(&url);
    return true;
}

static void get_runtime_version(const corelib_assembly_argument *argument, corelib_string_slot result)
{
    *result = obj_string_from_utf8(image_of(argument)->runtime_version);
}

static corelib_bool get_raw_metadata(const corelib_assembly_argument *argument, const uint8_t **bytes,
                                     uint32_t *size)
{
    *bytes = image_of(argument)->metadata.bytes;
    *size = image_of(argument)->metadata.size;
    return *bytes != NULL;
}

static bool is_dynamic(const vm_assembly *assembly)
{
    return assembly->is_dynamic;
}

static corelib_bool is_collectible(const corelib_assembly_argument *argument)
{
    return argument->assembly->context->collectible;
}

static meta_token get_token(const obj_object *assembly BASE_UNUSED)
{
    return META_ASSEMBLY_TOKEN;
}

static void get_entry_point(const corelib_assembly_argument *argument, corelib_object_slot result)
{
    if (!image_of(argument)->entry_point) return;
    base_error error;
    vm_method *method = corelib_checked_method(vm_assembly_entry_point(argument->assembly, &error), &error);
    if (method) *result = obj_method_stub(method);
}

static obj_object *get_manifest_module(obj_object *runtime_assembly)
{
    const vm_assembly *assembly = corelib_assembly_of(runtime_assembly);
    return assembly ? corelib_module_object(assembly->module) : NULL;
}

static void get_modules(const corelib_assembly_argument *argument, corelib_bool loads BASE_UNUSED,
                        corelib_bool with_resources BASE_UNUSED, corelib_object_slot result)
{
    obj_object *module = corelib_module_object(argument->assembly->module);
    obj_array *modules = module ? obj_vector_of(module->class, 1) : NULL;
    if (modules) obj_vector_set(modules, 0, module);
    *result = (obj_object *)modules;
}

/* Throws for a NULL or empty name. The result is for base_free. */
static char *required_name(const uint16_t *characters)
{
    if (characters && *characters) return corelib_utf8_from_characters(characters);
    if (characters)
        vm_throw_new("System.ArgumentException", "String cannot have zero length.");
    else
        vm_throw_new("System.ArgumentNullException", NULL);
    return NULL;
}

static void get_module(const corelib_assembly_argument *argument, const uint16_t *characters,
                       corelib_object_slot result)
{
    char *name = required_name(characters);
    const char *own_name = meta_name(image_of(argument), META_MODULE_TOKEN);
    if (name && corelib_equal_ignoring_case(corelib_blob_of(name), corelib_blob_of(own_name)))
        *result = corelib_module_object(argument->assembly->module);
    base_free(name);
}

static void get_resource_names(const corelib_assembly_argument *argument, corelib_object_slot result)
{
    meta_range rows = meta_resources(image_of(argument));
    obj_array *names = obj_vector_of(vm_known.string, meta_range_count(rows));
    for (uint32_t i = 0; names && i < names->length; i++) {
        obj_string *name = obj_string_from_utf8(meta_name(image_of(argument), rows.first + i));
        if (!name) return;
        obj_vector_set(names, i, &name->header);
    }
    *result = (obj_object *)names;
}

typedef struct resource {
    vm_assembly *assembly;
    meta_token row; /* 0 if there is no such resource. */
} resource;

static vm_assembly *raise_resource_resolve(vm_assembly *assembly, const char *name)
{
    static vm_corelib_name raise =
        VM_CORELIB_METHOD("System.Runtime.Loader.AssemblyLoadContext", "OnResourceResolve", 2);
    vm_slot arguments[2] = {{.object = vm_assembly_object(assembly)}};
    arguments[1].pointer = arguments[0].object ? obj_string_from_utf8(name) : NULL;
    obj_object *found = arguments[1].pointer ? corelib_call(&raise, arguments, 2) : NULL;
    return found ? corelib_assembly_of(found) : NULL;
}

/* Follows the ResourceResolve event, and rows that point to other assemblies. */
static resource find_resource(vm_assembly *assembly, const char *name)
{
    if (!meta_find_resource(assembly->module->image, name)) assembly = raise_resource_resolve(assembly, name);
    for (int depth = 0; assembly && depth < BASE_MAX_NESTING_DEPTH; depth++) {
        const meta_image *image = assembly->module->image;
        meta_token row = meta_find_resource(image, name);
        meta_token place = meta_cell(image, row, META_MANIFESTRESOURCE_IMPLEMENTATION);
        if (meta_token_table(place) != META_TABLE_ASSEMBLYREF) return (resource){assembly, place ? 0 : row};
        base_error error;
        assembly = vm_module_reference(assembly->module, place, &error);
        if (!assembly) vm_throw_error(&error);
    }
    return (resource){0};
}

static resource find_named_resource(const corelib_assembly_argument *argument, const uint16_t *characters)
{
    char *name = required_name(characters);
    resource found = name ? find_resource(argument->assembly, name) : (resource){0};
    base_free(name);
    return found;
}

static const uint8_t *get_resource(const corelib_assembly_argument *argument, const uint16_t *name,
                                   uint32_t *size)
{
    resource found = find_named_resource(argument, name);
    if (!found.row) return NULL;
    const meta_image *image = found.assembly->module->image;
    meta_blob data = {0};
    if (!meta_resource_data(image, found.row, &data))
        vm_throw_new("System.BadImageFormatException", "%s: the resource %s is damaged", image->name,
                     meta_name(image, found.row));
    *size = data.size;
    return data.bytes;
}

static int32_t get_resource_info(const corelib_assembly_argument *argument, const uint16_t *name,
                                 corelib_object_slot other_assembly, corelib_string_slot file BASE_UNUSED)
{
    resource found = find_named_resource(argument, name);
    if (!found.row) return RESOURCE_MISSING;
    if (found.assembly == argument->assembly) return RESOURCE_EMBEDDED | RESOURCE_IN_MANIFEST_FILE;
    *other_assembly = vm_assembly_object(found.assembly);
    return RESOURCE_EMBEDDED | RESOURCE_IN_MANIFEST_FILE | RESOURCE_IN_OTHER_ASSEMBLY;
}

#define ASSEMBLY "System.Reflection.RuntimeAssembly::"

const vm_routine corelib_assembly_routines[] = {
    VM_ROUTINE(ASSEMBLY "GetIsDynamic", is_dynamic, VM_ROUTINE_LEAF),
    VM_ROUTINE(ASSEMBLY "GetManifestModule", get_manifest_module, 0),
    VM_BYPASSED("AssemblyHandle_GetManifestModuleSlow"),
    VM_ROUTINE(ASSEMBLY "GetTokenInternal", get_token, VM_ROUTINE_LEAF),
    VM_ROUTINE("AssemblyNative_GetCodeBase", get_code_base, 0),
    VM_ROUTINE("AssemblyNative_GetEntryPoint", get_entry_point, 0),
    VM_ROUTINE("AssemblyNative_GetFlags", get_flags, VM_ROUTINE_LEAF),
    VM_ROUTINE("AssemblyNative_GetFullName", get_full_name, 0),
    VM_ROUTINE("AssemblyNative_GetHashAlgorithm", get_hash_algorithm, VM_ROUTINE_LEAF),
    VM_ROUTINE("AssemblyNative_GetImageRuntimeVersion", get_runtime_version, 0),
    VM_ROUTINE("AssemblyNative_GetIsCollectible", is_collectible, VM_ROUTINE_LEAF),
    VM_ROUTINE("AssemblyNative_GetLocale", get_locale, 0),
    VM_ROUTINE("AssemblyNative_GetLocation", get_location, 0),
    VM_ROUTINE("AssemblyNative_GetManifestResourceInfo", get_resource_info, 0),
    VM_ROUTINE("AssemblyNative_GetManifestResourceNames", get_resource_names, 0),
    VM_ROUTINE("AssemblyNative_GetModule", get_module, 0),
    VM_ROUTINE("AssemblyNative_GetModules", get_modules, 0),
    VM_ROUTINE("AssemblyNative_GetPublicKey", get_public_key, 0),
    VM_ROUTINE("AssemblyNative_GetReferencedAssemblies", get_referenced_assemblies, 0),
    VM_ROUTINE("AssemblyNative_GetResource", get_resource, 0),
    VM_ROUTINE("AssemblyNative_GetSimpleName", get_simple_name, 0),
    VM_ROUTINE("AssemblyNative_GetVersion", get_version, VM_ROUTINE_LEAF),
    VM_ROUTINE("AssemblyNative_InternalTryGetRawMetadata", get_raw_metadata, VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
