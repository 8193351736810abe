#include "corelib/reflection/patch.h"

#include "base/memory.h"
#include "corelib/reflection/caches.h"
#include "corelib/reflection/reflection.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "vm/hooks.h"
#include "vm/objects/invoke.h"
#include "vm/types/class_list.h"

obj_object *corelib_new_patch_symbols(vm_assembly *assembly, meta_blob bytes, bool is_image,
                                      uint32_t token_count, meta_token **tokens)
{
    static vm_corelib_name key_class = VM_CORELIB_CLASS("System.Reflection.RuntimeAssembly");
    size_t length = (sizeof(corelib_patch_symbols) - OBJ_VECTOR_DATA_OFFSET) / sizeof(void *);
    corelib_patch_symbols *symbols =
        (corelib_patch_symbols *)obj_vector_new(vm_known.object_array, (int64_t)length);
    obj_array *copy = symbols ? (obj_array *)corelib_byte_array(bytes) : NULL;
    if (!copy) return NULL;
    gc_store(is_image ? &symbols->image : &symbols->pdb, copy);
    gc_store(&symbols->tokens, obj_vector_of(vm_known.uint32, token_count));
    if (!symbols->tokens) return NULL;
    *tokens = obj_array_data(symbols->tokens);
    const corelib_field_value fields[] = {
        {"m_assembly", {.pointer = assembly}}, {"m_syncRoot", {.pointer = symbols}}, {0}};
    gc_store(&symbols->key, corelib_new_with_fields(&key_class, fields));
    return symbols->key ? &symbols->header : NULL;
}

/* ---- Handlers ---- */

typedef struct announcement {
    vm_class *const *changed;
    uint32_t count;
    obj_object *types; /* Made when the first handler is found. */
} announcement;

/* Ends the text at its first '+', and moves past that. After the last part it is NULL. */
static char *take_part(char **text)
{
    char *part = *text, *plus = strchr(part, '+');
    if (plus) *plus = '\0';
    *text = plus ? plus + 1 : NULL;
    return part;
}

/* "Name.Space.Outer+Inner", perhaps followed by a comma and an assembly's name. Cuts the text up. */
static vm_class *find_handler(vm_assembly *assembly, char *text, base_error *error)
{
    char *home = strchr(text, ',');
    if (home) {
        *home++ = '\0';
        home += strspn(home, " ");
        home[strcspn(home, ",")] = '\0';
        vm_assembly_name name = {.name = home, .version = {-1, -1, -1, -1}};
        assembly = vm_assembly_bind(assembly->context, &name, assembly, error);
        if (!assembly) return NULL;
    }
    char *outer = take_part(&text), *dot = strrchr(outer, '.');
    if (dot) *dot = '\0';
    vm_class *class = vm_assembly_find_class(assembly, dot ? outer : "", dot ? dot + 1 : outer, error);
    while (class && text)
        class = vm_class_find_nested(class, take_part(&text), error);
    return class;
}

static obj_object *changed_types(announcement *news)
{
    if (news->types) return news->types;
    vm_class_buffer loaded = {0};
    for (uint32_t i = 0; i < news->count; i++) {
        if (vm_class_load(news->changed[i], NULL)) vm_class_buffer_add(&loaded, news->changed[i], NULL);
        vm_exception_take();
    }
    news->types = corelib_type_array(loaded.items, loaded.count, false);
    vm_class_buffer_finish(&loaded, false, NULL, NULL);
    return news->types;
}

/* A handler need not have both methods. */
static bool call_handler(announcement *news, vm_assembly *assembly, meta_token attribute, const char *name)
{
    meta_cursor arguments = meta_attribute_arguments(assembly->module->image, attribute);
    meta_blob type_name = meta_read_text(&arguments);
    base_text text = {0};
    base_error error;
    base_text_append_bytes(&text, type_name.bytes, type_name.size);
    vm_class *class = text.data ? find_handler(assembly, text.data, &error) : NULL;
    if (!text.data) base_fail(&error, BASE_ERROR_TYPE_LOAD, "Its type has no name.");
    base_text_free(&text);
    if (!class) return vm_throw_error(&error);

    vm_method *method = vm_class_find_method(class, name, 1, NULL);
    const vm_signature *signature = method && vm_method_is_static(method) && !vm_method_is_open(method)
                                        ? vm_method_signature(method, NULL)
                                        : NULL;
    if (!signature || signature->result->storage != VM_STORAGE_VOID ||
        signature->parameters[0]->kind != VM_CLASS_VECTOR ||
        signature->parameters[0]->element != vm_known.type)
        return !vm_exception_is_pending();
    vm_slot types = {.object = changed_types(news)};
    return types.object && vm_invoke(method, &types, 1, NULL);
}

static void call_handlers_of(announcement *news, vm_assembly *assembly, const char *name)
{
    const meta_image *image = assembly->module->image;
    meta_range attributes = meta_custom_attributes(image, META_ASSEMBLY_TOKEN);
    for (meta_token attribute = attributes.first; attribute < attributes.end; attribute++) {
        if (!manifest_is_named(meta_name(image, meta_attribute_type(image, attribute)),
                               MANIFEST_NAMES_METADATA_UPDATE_HANDLER) ||
            call_handler(news, assembly, attribute, name))
            continue;
        base_text text = {0};
        vm_exception_print(&text, vm_exception_take());
        vm_log(VM_LOG_WARNING, "An update handler of %s failed: %s", assembly->name, base_text_string(&text));
        base_text_free(&text);
    }
}

void corelib_call_update_handlers(vm_class *const *changed, uint32_t count)
{
    static const char *const phases[] = {"ClearCache", "UpdateApplication"};
    announcement news = {changed, count, NULL};
    for (size_t i = 0; i < BASE_COUNT(phases); i++) {
        for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
            /* CoreLib's own would load every type of every assembly, to do what corelib_forget_classes
             * does. */
            for (vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies); assembly;
                 assembly = BASE_LOAD_ACQUIRE(&assembly->next))
                if (assembly != vm_corelib()) call_handlers_of(&news, assembly, phases[i]);
        }
        if (i == 0) corelib_forget_json_contracts();
    }
}
