/* The JSON serializer makes its converters by reflection, over the types that it finds in an object. This
 * follows the same types, and queues those methods of the converters that the framework's profile shows to be
 * busy. */
#include "aot/profile/profile.h"
#include "manifest/manifest.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/types/class_list.h"

#include <string.h>

/* A generic type can hold an ever larger instance of itself. */
enum {
    DEEPEST_MEMBER = 16,
    MOST_TYPES = 4096,
};

#define EACH_CLASS(row, wanted)                                                                \
    for (const manifest_serializer_class *row = manifest_serializer_classes; row->name; row++) \
        if (row->part == MANIFEST_SERIALIZER_##wanted)

static void follow(aot_module *module, vm_class *type, unsigned depth);

static void queue_busy_methods(aot_module *module, vm_class *class)
{
    for (; class && class->kind == VM_CLASS_INSTANCE && vm_class_load(class, NULL); class = class->parent) {
        for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
            vm_method *method = vm_class_method_at(class, i, NULL);
            if (method && !method->arguments && aot_profile_of(module, method))
                aot_queue_unseen(module, method);
        }
    }
}

/* Object stands for the arguments that are missing. With too many there is no such class. */
static void make(aot_module *module, const char *name, vm_class *first, vm_class *const *rest, uint32_t count)
{
    vm_class *definition = aot_find_class(&module->scratch, name);
    uint32_t arity = definition ? vm_class_list_count(definition->arguments) : 0;
    if (count >= arity) return;
    vm_class **arguments = BASE_NEW_ARRAY(&module->scratch, vm_class *, arity);
    arguments[0] = first;
    for (uint32_t i = 1; i < arity; i++)
        arguments[i] = i <= count ? rest[i - 1] : vm_known.object;
    const vm_class_list *list = vm_class_list_of(arguments, arity, NULL);
    if (list) queue_busy_methods(module, vm_class_instantiate(definition, list, NULL));
}

static bool follow_collection(aot_module *module, vm_class *type, unsigned depth)
{
    EACH_CLASS(row, COLLECTION)
    {
        vm_class *definition = aot_find_class(&module->scratch, row->collection);
        vm_class *collection = definition ? aot_supertype(type, definition) : NULL;
        if (!collection) continue;
        make(module, row->name, type, collection->arguments->items, collection->arguments->count);
        for (uint32_t i = 0; i < collection->arguments->count; i++)
            follow(module, collection->arguments->items[i], depth + 1);
        return true;
    }
    return false;
}

static void follow_method(aot_module *module, vm_class *type, vm_method *method, unsigned depth)
{
    if (vm_method_is_static(method) || (method->attributes & META_ACCESS_MASK) != META_ACCESS_PUBLIC) return;
    const vm_signature *signature = vm_method_signature(method, NULL);
    if (!signature) return;
    if (!signature->count && strncmp(method->name, "get_", strlen("get_")) == 0)
        follow(module, signature->result, depth + 1);
    /* Where there is a constructor without parameters, as in any struct, that is the one. */
    if (signature->count && method->owner == type && strcmp(method->name, ".ctor") == 0 &&
        !vm_class_is(type, VM_CLASS_VALUE_TYPE) && !vm_class_find_method(type, ".ctor", 0, NULL)) {
        EACH_CLASS(row, PARAMETERS)
        make(module, row->name, type, signature->parameters, signature->count);
    }
}

static bool is_public_field(const vm_field *field)
{
    return field->kind == VM_FIELD_INSTANCE && (field->attributes & META_ACCESS_MASK) == META_ACCESS_PUBLIC;
}

/* The framework's other types have converters of their own. */
static bool is_written_by_member(vm_class *type)
{
    if (!type->module->assembly->is_framework || type->kind == VM_CLASS_INSTANCE) return true;
    return vm_class_field_count(type) && is_public_field(vm_class_field_at(type, 0));
}

static void follow_members(aot_module *module, vm_class *type, unsigned depth)
{
    EACH_CLASS(row, OBJECT)
    make(module, row->name, type, NULL, 0);
    for (vm_class *owner = type; owner->parent; owner = owner->parent) {
        for (uint32_t i = 0; i < vm_class_method_count(owner); i++) {
            vm_method *method = vm_class_method_at(owner, i, NULL);
            if (method) follow_method(module, type, method, depth);
        }
        for (uint32_t i = 0; i < vm_class_field_count(owner); i++) {
            vm_field *field = vm_class_field_at(owner, i);
            if (is_public_field(field)) follow(module, vm_field_type(field, NULL), depth + 1);
        }
    }
}

static void follow(aot_module *module, vm_class *type, unsigned depth)
{
    if (!type || type->kind > VM_CLASS_VECTOR || depth > DEEPEST_MEMBER ||
        module->serialized.table.count > MOST_TYPES || base_map_get(&module->serialized, (uintptr_t)type))
        return;
    aot_must(module, base_map_put(&module->serialized, (uintptr_t)type, type));
    if (!vm_class_load(type, NULL) || type->storage == VM_STORAGE_VOID ||
        type->layout_flags & VM_LAYOUT_BYREF_LIKE)
        return;
    EACH_CLASS(row, ANY)
    make(module, row->name, type, NULL, 0);
    if (type->kind == VM_CLASS_VECTOR) {
        EACH_CLASS(row, ARRAY)
        make(module, row->name, type, &type->element, 1);
        follow(module, type->element, depth + 1);
    } else if (vm_class_is(type, VM_CLASS_ENUM)) {
        EACH_CLASS(row, ENUM)
        make(module, row->name, type, NULL, 0);
    } else if (vm_class_is(type, VM_CLASS_NULLABLE)) {
        EACH_CLASS(row, NULLABLE)
        make(module, row->name, type->arguments->items[0], NULL, 0);
        follow(module, type->arguments->items[0], depth + 1);
    } else if (type != vm_known.string && !follow_collection(module, type, depth) &&
               is_written_by_member(type)) {
        follow_members(module, type, depth);
    }
}

static bool is_entry(aot_module *module, const vm_method *method)
{
    const vm_assembly *assembly = method->module->assembly;
    if (!method->arguments || !assembly->is_framework || assembly == vm_corelib()) return false;
    module_print_class_name(&module->text, method->owner);
    const char *name = aot_take_text(module, &module->scratch);
    EACH_CLASS(row, ENTRY)
    {
        if (strcmp(row->name, name) == 0) return true;
    }
    return false;
}

void aot_queue_serialized(aot_module *module, const vm_method *method)
{
    if (module->options->only_listed || !is_entry(module, method)) return;
    follow(module, method->arguments->items[0], 0);
    vm_exception_take();
}
