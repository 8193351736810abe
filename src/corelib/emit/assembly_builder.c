/* AssemblyBuilder, and what RuntimeFeature says of code made at run time. */
#include "corelib/emit/builder.h"

#include "base/memory.h"
#include "vm/loader/module.h"

enum {
    ACCESS_COLLECTS = 0x8, /* What AssemblyBuilderAccess.RunAndCollect has over Run. */
    HASH_SHA1 = 0x8004,
    SERIALIZES_BY_REFLECTION = 1, /* Both SerializationMode's and SerializationOption's ReflectionOnly. */
};

static obj_object *new_assembly(vm_context *binder, const meta_assembly_name *name, uint32_t hash_algorithm,
                                bool is_collectible)
{
    if (!*name->name) {
        vm_throw_new("System.ArgumentException", "AssemblyName.Name cannot be null or an empty string.");
        return NULL;
    }
    base_error error;
    obj_object *owner = NULL;
    vm_assembly *assembly = vm_dynamic_assembly_new(binder, name, hash_algorithm ? hash_algorithm : HASH_SHA1,
                                                    is_collectible, &owner, &error);
    if (!assembly) vm_throw_error(&error);
    obj_object *object = assembly ? vm_assembly_object(assembly) : NULL;
    gc_keep_alive(owner);
    return object;
}

static void create(corelib_object_slot load_context, const vm_mirror_name_parts *parts,
                   uint32_t hash_algorithm, uint32_t access, corelib_object_slot result)
{
    vm_context_walk binder = {.context = vm_context_default()};
    if (!corelib_hold_context(*load_context, &binder)) return;
    char *simple_name = corelib_utf8_from_characters(parts->name);
    char *culture = simple_name ? corelib_utf8_from_characters(parts->culture) : NULL;
    if (culture) {
        meta_assembly_name name = {.name = simple_name,
                                   .culture = culture,
                                   .flags = parts->flags,
                                   .public_key = {parts->public_key, parts->public_key_size}};
        memcpy(name.version, parts->version, sizeof name.version);
        *result = new_assembly(binder.context, &name, hash_algorithm, access & ACCESS_COLLECTS);
    }
    gc_keep_alive(binder.owner);
    base_free(culture);
    base_free(simple_name);
}

/* The module of the DynamicMethods that were given none. CoreLib's way to it sets up an AssemblyLoadContext
 * and three builders, which every program that compiles an expression tree would pay for. */
static obj_object *get_anonymous_module(void)
{
    static vm_module *shared;
    vm_module *module = BASE_LOAD_ACQUIRE(&shared);
    if (module) return corelib_module_object(module);
    meta_assembly_name name = {.name = "Anonymously Hosted DynamicMethods Assembly", .culture = ""};
    obj_object *assembly = new_assembly(vm_context_default(), &name, 0, false);
    return assembly
               ? corelib_module_object(vm_publish((void *)&shared, corelib_assembly_of(assembly)->module))
               : NULL;
}

/* Libraries ask this before they emit code only for its speed. */
static bool is_dynamic_code_compiled(void)
{
    return false;
}

/* The XML serializers do not ask that. Generating their code would make their first use far slower, and that
 * code would not follow a patch. */
static int32_t get_serialization_mode(void)
{
    return SERIALIZES_BY_REFLECTION;
}

const vm_routine corelib_assembly_builder_routines[] = {
    VM_ROUTINE("AppDomain_CreateDynamicAssembly", create, 0),
    VM_ROUTINE("System.Reflection.Emit.DynamicMethod::GetDynamicMethodsModule", get_anonymous_module,
               VM_ROUTINE_REPLACES),
    VM_ROUTINE("System.Runtime.CompilerServices.RuntimeFeature::get_IsDynamicCodeCompiled",
               is_dynamic_code_compiled, CORELIB_FASTER),
    VM_ROUTINE("System.Runtime.Serialization.DataContractSerializer::get_Option", get_serialization_mode,
               CORELIB_FASTER),
    VM_ROUTINE("System.Xml.Serialization.XmlSerializer::get_Mode", get_serialization_mode, CORELIB_FASTER),
    VM_ROUTINES_END,
};
