/* What a patch means for the classes and members that already exist. */
#include "vm/loader/patch.h"

#include "vm/loader/loader.h"

#include <string.h>

bool vm_hierarchy_add(vm_hierarchy *hierarchy, vm_class *definition)
{
    hierarchy->has_interface |= vm_class_is(definition, VM_CLASS_INTERFACE);
    return base_map_put(&hierarchy->definitions, (uintptr_t)definition, definition);
}

bool vm_hierarchy_covers(const vm_hierarchy *hierarchy, const vm_class *class)
{
    if (hierarchy->has_all) return true;
    for (; class && class->kind <= VM_CLASS_INSTANCE; class = class->parent) {
        if (class->module->assembly->is_framework) break;
        if (hierarchy->has_interface || base_map_get(&hierarchy->definitions, (uintptr_t) class->definition))
            return true;
    }
    return false;
}

static bool may_gain_interfaces(const vm_class *class)
{
    /* What the compiler generated keeps its interfaces. A `file` class has such a name too, but ends in its
     * own. */
    return !class->module->assembly->is_framework &&
           !vm_class_is(class, VM_CLASS_VALUE_TYPE | VM_CLASS_DELEGATE) &&
           !(class->name[0] == '<' && !strstr(class->name, ">F"));
}

static bool is_interface(const vm_class *class)
{
    return vm_class_is(class, VM_CLASS_INTERFACE);
}

/* Among its arguments and elements, at any depth. */
static bool is_made_of(const vm_class *class, bool (*test)(const vm_class *))
{
    uint32_t count = class->kind == VM_CLASS_INSTANCE ? class->arguments->count : vm_class_is_array(class);
    for (uint32_t i = 0; i < count; i++) {
        const vm_class *part = class->kind == VM_CLASS_INSTANCE ? class->arguments->items[i] : class->element;
        if ((part->kind <= VM_CLASS_INSTANCE && test(part)) || is_made_of(part, test)) return true;
    }
    return false;
}

bool vm_patch_may_allow_cast(const vm_class *from, const vm_class *to)
{
    if (is_interface(to) && from->kind <= VM_CLASS_INSTANCE && may_gain_interfaces(from)) return true;
    if (!vm_class_is(to, VM_CLASS_VARIANT) && !vm_class_is_array(to) &&
        !(vm_class_is_array(from) && is_interface(to)))
        return false;
    /* Variance compares the arguments, which may also be those of an interface that `from` lists. */
    bool is_own = from->kind <= VM_CLASS_INSTANCE && !from->module->assembly->is_framework;
    return (is_made_of(to, is_interface) && (is_own || is_made_of(from, may_gain_interfaces))) ||
           (is_made_of(to, may_gain_interfaces) && (is_own || is_made_of(from, is_interface)));
}

bool vm_class_next(vm_class_walk *walk)
{
    /* A context's list grows only at its head. */
    if (walk->class) walk->class = walk->class->next_loaded;
    while (!walk->class && vm_context_next(&walk->contexts)) {
        base_mutex_lock(&walk->contexts.context->lock);
        walk->class = walk->contexts.context->loaded_classes;
        base_mutex_unlock(&walk->contexts.context->lock);
    }
    return walk->class != NULL;
}

static void refresh_method(const vm_module *module, vm_method *method)
{
    if (method && method->module == module && method->token) vm_method_read_flags(method);
}

static void refresh_field(const vm_module *module, vm_field *field)
{
    if (field && field->module == module)
        BASE_STORE_RELAXED(&field->attributes, (uint16_t)meta_flags(module->image, field->token));
}

static void *item_at(const vm_set *set, size_t index)
{
    return set->slots->slots[index].item;
}

static size_t capacity_of(const vm_set *set)
{
    return set->slots ? set->slots->mask + 1 : 0;
}

void vm_module_refresh(vm_module *module)
{
    meta_range types = meta_table_rows(module->image, META_TABLE_TYPEDEF);
    for (meta_token type = types.first; type < types.end; type++) {
        vm_class *class = BASE_LOAD_ACQUIRE(vm_module_slot(module, type));
        if (class) BASE_STORE_RELAXED(&class->attributes, meta_flags(module->image, type));
    }
    meta_range methods = meta_table_rows(module->image, META_TABLE_METHODDEF);
    for (meta_token method = methods.first; method < methods.end; method++)
        refresh_method(module, BASE_LOAD_ACQUIRE(vm_module_slot(module, method)));

    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        vm_context *context = walk.context;
        base_mutex_lock(&context->lock);
        for (size_t i = 0; i < capacity_of(&context->methods); i++)
            refresh_method(module, item_at(&context->methods, i));
        for (size_t i = 0; i < capacity_of(&context->added_fields); i++)
            refresh_field(module, item_at(&context->added_fields, i));
        for (vm_class *class = context->loaded_classes; class; class = class->next_loaded)
            for (uint32_t i = 0; class->module == module && i < class->field_count; i++)
                refresh_field(module, &class->fields[i]);
        base_mutex_unlock(&context->lock);
    }
}
