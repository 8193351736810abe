/* What a patch means for the classes and members that already exist. */
#include "vm/patch.h"

#include "vm/loader.h"

bool vm_lineage_add(vm_lineage *lineage, vm_class *definition)
{
    lineage->has_interface |= vm_class_is(definition, VM_CLASS_INTERFACE);
    return base_map_put(&lineage->definitions, (uintptr_t)definition, definition);
}

bool vm_lineage_covers(const vm_lineage *lineage, const vm_class *class)
{
    for (; class && class->kind <= VM_CLASS_INSTANCE; class = class->parent) {
        if (class->module->assembly->is_framework) break;
        if (lineage->has_interface || base_map_get(&lineage->definitions, (uintptr_t) class->definition))
            return true;
    }
    return false;
}

bool vm_field_late_initializer(const vm_field *field, vm_class **initializer, base_error *error)
{
    const meta_image *image = field->module->image;
    meta_token type = meta_is_amended(image) ? meta_field_initializer(image, field->token) : 0;
    *initializer = NULL;
    if (!type) return true;
    vm_class *class = vm_module_class(field->module, type, error);
    if (class && field->owner->arguments) class = vm_class_instantiate(class, field->owner->arguments, error);
    *initializer = class;
    return class && vm_class_load(class, error);
}

bool vm_field_has_its_value(const vm_field *field)
{
    vm_class *late;
    if (!field->missed_initializer) return true;
    return vm_field_late_initializer(field, &late, NULL) && late && BASE_LOAD_ACQUIRE(&late->initialized);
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
