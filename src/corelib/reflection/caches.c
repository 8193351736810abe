#include "corelib/reflection/caches.h"

#include "corelib/reflection/reflection.h"
#include "vm/hooks.h"
#include "vm/loader/module.h"
#include "vm/objects/invoke.h"
#include "vm/roles.h"
#include "vm/threads/monitor.h"
#include "vm/types/dispatch.h"

#define BINDER "Microsoft.CSharp.RuntimeBinder"

/* ---- Private fields, by name. NULL passes through each of these ---- */

static obj_object **place_of(obj_object *object, const char *name)
{
    const vm_field *field = object ? vm_class_find_field(object->class, name, NULL) : NULL;
    return field ? (obj_object **)((uint8_t *)object + field->offset) : NULL;
}

static obj_object *get(obj_object *object, const char *name)
{
    obj_object **place = place_of(object, name);
    return place ? BASE_LOAD_ACQUIRE(place) : NULL;
}

static void set(obj_object *object, const char *name, obj_object *value)
{
    obj_object **place = place_of(object, name);
    if (place) gc_store(place, value);
}

/* NULL too if no code has used the field, which this leaves so. */
static obj_object *get_static(vm_class *class, const char *name)
{
    const vm_field *field = class && vm_class_is_built(class) ? vm_class_find_field(class, name, NULL) : NULL;
    obj_object **place = field ? BASE_LOAD_ACQUIRE(&field->address) : NULL;
    return place ? BASE_LOAD_ACQUIRE(place) : NULL;
}

/* An instance method that takes nothing. Does nothing if an exception is pending. */
static void call(obj_object *object, const char *name)
{
    vm_method *method =
        object && !vm_exception_is_pending() ? vm_class_find_method(object->class, name, 0, NULL) : NULL;
    if (method) vm_invoke(method, &(vm_slot){.object = object}, 1, NULL);
}

static void log_failure(const char *cache)
{
    if (!vm_exception_is_pending()) return;
    base_text text = {0};
    vm_exception_print(&text, vm_exception_take());
    vm_log(VM_LOG_WARNING, "A patch could not clear %s: %s", cache, base_text_string(&text));
    base_text_free(&text);
}

static void clear_under_lock(obj_object *dictionary, const char *cache)
{
    bool is_locked = dictionary && vm_monitor_enter(dictionary, -1);
    if (is_locked) call(dictionary, "Clear");
    log_failure(cache);
    if (is_locked) vm_monitor_exit(dictionary);
}

/* ---- Walks ---- */

/* As vm_class_has_role, for any assembly of the framework. */
static bool is_framework(const vm_class *class, manifest_role role)
{
    return class && class->kind <= VM_CLASS_INSTANCE && class->module->assembly->is_framework &&
           manifest_has_role(class->name_space, class->name, NULL, role);
}

/* NULL unless the app has loaded it. */
static vm_assembly *loaded_framework(const char *name)
{
    vm_assembly *assembly = vm_context_find_assembly(
        vm_context_default(), &(vm_assembly_name){.name = name, .version = {-1, -1, -1, -1}});
    return assembly && assembly->is_framework ? assembly : NULL;
}

typedef void static_visitor(obj_object **place, obj_object *value);

static void visit_statics_of(vm_class *class, static_visitor *visit)
{
    for (uint32_t i = 0, count = vm_class_all_field_count(class); i < count; i++) {
        vm_field *field = vm_class_any_field_at(class, i, NULL);
        obj_object **place =
            field && field->kind == VM_FIELD_STATIC ? BASE_LOAD_ACQUIRE(&field->address) : NULL;
        const vm_class *type = place ? vm_field_type(field, NULL) : NULL;
        obj_object *value = type && type->storage == VM_STORAGE_REFERENCE ? BASE_LOAD_ACQUIRE(place) : NULL;
        if (value) visit(place, value);
    }
}

/* The objects in the static fields of the app's own classes. */
static void visit_statics(static_visitor *visit, const char *cache)
{
    for (vm_class_walk walk = {0}; vm_class_next(&walk);) {
        if (walk.class->kind > VM_CLASS_INSTANCE || walk.class->module->assembly->is_framework) continue;
        visit_statics_of(walk.class, visit);
        log_failure(cache);
    }
}

/* ---- Reflection ---- */

/* Weak. The app may hold members from a cache that a patch has dropped, as a delegate holds its Method. */
static BASE_VECTOR(gc_handle *) dropped_caches;

static void forget_parameters(obj_object *methods)
{
    obj_array *array = (obj_array *)methods;
    for (size_t i = 0; array && i < array->length; i++) {
        obj_object *method = BASE_LOAD_ACQUIRE(&corelib_elements(array)[i]);
        set(method, "m_parameters", NULL);
        set(method, "m_returnParameter", NULL);
    }
}

static void forget_held_parameters(void)
{
    for (uint32_t i = dropped_caches.count; i-- > 0;) {
        obj_object *cache = gc_handle_get(dropped_caches.items[i]);
        forget_parameters(get(get(cache, "m_methodInfoCache"), "m_allMembers"));
        forget_parameters(get(get(cache, "m_constructorInfoCache"), "m_allMembers"));
        if (cache) continue;
        gc_handle_free(dropped_caches.items[i]);
        dropped_caches.items[i] = BASE_POP(dropped_caches);
    }
    /* Instances of generic methods are kept apart, in a struct whose one field is a table. */
    vm_class *type_cache = vm_class_find_nested(vm_known.runtime_type, "RuntimeTypeCache", NULL);
    forget_parameters(get(get_static(type_cache, "s_methodInstantiations"), "m_values"));
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        obj_object *allocator = BASE_LOAD_ACQUIRE(&walk.context->reflection_object);
        forget_parameters(get(get(allocator, "m_methodInstantiations"), "m_values"));
    }
}

static void drop_type_cache(vm_class *class)
{
    gc_handle *handle = (gc_handle *)get(BASE_LOAD_ACQUIRE(&class->auxiliary_data.type_object), "m_cache");
    obj_object *cache = handle ? gc_handle_get(handle) : NULL;
    if (!cache) return;
    gc_handle_set(handle, NULL);
    gc_handle *weak = gc_handle_new(GC_HANDLE_WEAK, cache);
    if (weak && !BASE_PUSH(NULL, dropped_caches, weak)) gc_handle_free(weak);
}

/* ---- dynamic ---- */

/* The binder finds its symbol for a type by AssociatedSystemType, and makes a new one if none has it. */
static void disown_symbols(obj_object *parent, obj_object *nobody, unsigned depth)
{
    for (obj_object *symbol = get(parent, "firstChild"); symbol; symbol = get(symbol, "nextChild")) {
        obj_object *type = get(symbol, "AssociatedSystemType");
        if (type && type->class == vm_known.runtime_type &&
            !obj_type_class(type)->module->assembly->is_framework)
            set(symbol, "AssociatedSystemType", nobody);
        else if (!type && depth < BASE_MAX_NESTING_DEPTH)
            disown_symbols(symbol, nobody, depth + 1);
    }
}

static void forget_symbols(vm_assembly *binder)
{
    obj_object *lock =
        get_static(vm_assembly_find_class(binder, BINDER, "RuntimeBinder", NULL), "s_bindLock");
    /* No symbol is ever asked for by a pointer type. */
    vm_class *pointer = lock ? vm_class_pointer_to(vm_known.void_type, NULL) : NULL;
    obj_object *nobody = pointer ? obj_type_of(pointer) : NULL;
    if (!nobody || !vm_monitor_enter(lock, -1)) return;
    vm_class *table = vm_assembly_find_class(binder, BINDER, "SymbolTable", NULL);
    disown_symbols(
        get_static(vm_assembly_find_class(binder, BINDER ".Semantics", "NamespaceSymbol", NULL), "Root"),
        nobody, 0);
    call(get_static(table, "s_namesLoadedForEachType"), "Clear");
    call(get_static(table, "s_typesWithConversionsLoaded"), "Clear");
    log_failure("the symbols of the C# binder");
    vm_monitor_exit(lock);
}

/* A site keeps the rules that it has bound, and its binder those of all its sites. */
static void renew_call_site(obj_object **place, obj_object *site)
{
    if (!is_framework(site->class, MANIFEST_CALL_SITE) || vm_exception_is_pending()) return;
    vm_slot binder = {.object = get(site, "_binder")}, fresh;
    clear_under_lock(get(binder.object, "Cache"), "the rules of a dynamic call");
    vm_method *create = vm_class_find_method(site->class, "Create", 1, NULL);
    if (create && !vm_exception_is_pending() && vm_invoke(create, &binder, 1, &fresh))
        gc_store(place, fresh.object);
}

/* ---- Serializers and validators that keep what they learned by reflection ---- */

static const struct {
    const char *assembly, *name_space, *class, *nested, *field;
    const char *inner; /* The dictionary is in this field of the static's object, unless it is NULL. */
} type_tables[] = {
#define TABLE(...) {__VA_ARGS__},
#include "manifest/type_tables.def"
};

static void forget_type_tables(void)
{
    for (size_t i = 0; i < BASE_COUNT(type_tables); i++) {
        vm_assembly *assembly = loaded_framework(type_tables[i].assembly);
        vm_class *class =
            assembly ? vm_assembly_find_class(assembly, type_tables[i].name_space, type_tables[i].class, NULL)
                     : NULL;
        if (class && type_tables[i].nested) class = vm_class_find_nested(class, type_tables[i].nested, NULL);
        obj_object *table = get_static(class, type_tables[i].field);
        clear_under_lock(type_tables[i].inner ? get(table, type_tables[i].inner) : table,
                         type_tables[i].class);
    }
}

void corelib_forget_classes(const vm_hierarchy *hierarchy)
{
    if (vm_hierarchy_is_empty(hierarchy)) return;
    for (vm_class_walk walk = {0}; vm_class_next(&walk);) {
        /* Whether a struct can be compared bit by bit depends on the overrides of every struct inside it. */
        if (walk.class->storage == VM_STORAGE_STRUCT) BASE_FETCH_AND(&walk.class->auxiliary_data.flags, 0);
        if (vm_hierarchy_covers(hierarchy, walk.class)) drop_type_cache(walk.class);
    }
    forget_held_parameters();
    forget_type_tables();
    vm_assembly *binder = loaded_framework("Microsoft.CSharp");
    if (binder) forget_symbols(binder);
    log_failure("reflection's caches");
    if (binder) visit_statics(renew_call_site, "a dynamic call");
}

/* ---- Resources ---- */

/* ReleaseAllResources would close the sets that other threads are reading. */
static void renew_resource_manager(obj_object **place BASE_UNUSED, obj_object *manager)
{
    if (is_framework(manager->class, MANIFEST_RESOURCE_MANAGER) && get(manager, "MainAssembly"))
        call(manager, "CommonAssemblyInit");
}

void corelib_forget_resources(void)
{
    visit_statics(renew_resource_manager, "a ResourceManager");
}

/* ---- System.Text.Json ---- */

/* The generated class has a field for each contract, which its getter fills whenever it is null. */
static void empty_json_context(obj_object **place BASE_UNUSED, obj_object *context)
{
    vm_class *class = context->class;
    if (!is_framework(class->parent, MANIFEST_JSON_CONTEXT)) return;
    for (uint32_t i = 0, count = vm_class_all_field_count(class); i < count; i++) {
        vm_field *field = vm_class_any_field_at(class, i, NULL);
        if (!field || field->attributes & (META_FIELD_STATIC | META_FIELD_INIT_ONLY) ||
            field->name[0] != '_' || !is_framework(vm_field_type(field, NULL), MANIFEST_JSON_CONTRACT))
            continue;
        obj_object **contract = field->kind == VM_FIELD_ADDED ? vm_added_field_address(context, field)
                                                              : (void *)((uint8_t *)context + field->offset);
        if (contract) BASE_STORE_RELEASE(contract, NULL);
    }
}

void corelib_forget_json_contracts(void)
{
    if (loaded_framework("System.Text.Json")) visit_statics(empty_json_context, "a JsonSerializerContext");
}

/* ---- Comparers ---- */

static bool is_comparer(const obj_object *comparer, const char *name)
{
    return comparer->class->definition ==
           vm_assembly_find_class(vm_corelib(), MANIFEST_DEFAULTS_NAMESPACE, name, NULL);
}

/* As ComparerHelpers chooses. Neither class has fields. */
static bool choose_again(vm_class *owner, const manifest_default *choices)
{
    obj_object *comparer = get_static(owner, "<Default>k__BackingField");
    if (!comparer ||
        !(is_comparer(comparer, choices->with_interface) || is_comparer(comparer, choices->otherwise)))
        return false;
    vm_class *wanted = vm_corelib_instance("System", choices->interface, owner->arguments, NULL);
    bool has_interface;
    if (!wanted || !vm_class_test_assignable(owner->arguments->items[0], wanted, &has_interface, NULL))
        return false;
    vm_class *chosen = vm_corelib_instance(MANIFEST_DEFAULTS_NAMESPACE,
                                           has_interface ? choices->with_interface : choices->otherwise,
                                           owner->arguments, NULL);
    if (!chosen || chosen == comparer->class || !vm_class_load(chosen, NULL)) return false;
    BASE_ASSERT(chosen->base_size == comparer->class->base_size);
    BASE_STORE_RELEASE(&comparer->class, chosen);
    return true;
}

bool corelib_choose_comparers_again(void)
{
    bool has_changed = false;
    for (vm_class_walk walk = {0}; vm_class_next(&walk);) {
        const manifest_default *choices = vm_class_default(walk.class);
        if (choices && choices->interface) has_changed |= choose_again(walk.class, choices);
        log_failure("a default comparer");
    }
    return has_changed;
}
