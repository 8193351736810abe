/* The interfaces that a class implements: its parent's, and then each that it lists, followed by those that
 * one inherits. Variant dispatch takes the first that fits, so the order is visible. */
#include "base/table.h"
#include "vm/roles.h"
#include "vm/types/construction.h"

enum {
    MAX_INTERFACES = UINT16_MAX,
    LARGEST_UNINDEXED = 64,
};

/* Stands for "computed, and empty". */
static const vm_class_list none;

typedef struct gathering {
    vm_class *class;
    vm_class_buffer found;
    base_map index; /* Of those past LARGEST_UNINDEXED. */
    uint32_t generation;
    base_error *error;
} gathering;

static bool has(const gathering *gathering, const vm_class *interface)
{
    for (uint32_t i = 0; i < BASE_MIN(gathering->found.count, LARGEST_UNINDEXED); i++) {
        if (gathering->found.items[i] == interface) return true;
    }
    return gathering->found.count > LARGEST_UNINDEXED &&
           base_map_get(&gathering->index, (uintptr_t)interface);
}

static bool add(gathering *gathering, vm_class *interface)
{
    if (!interface) return false;
    if (has(gathering, interface)) return true;
    if (gathering->found.count >= MAX_INTERFACES)
        return vm_class_fail(gathering->class, gathering->error, "it has more than %d interfaces",
                             MAX_INTERFACES);
    if (gathering->found.count >= LARGEST_UNINDEXED &&
        !base_map_put(&gathering->index, (uintptr_t)interface, interface))
        return base_fail_out_of_memory(gathering->error);
    return vm_class_buffer_add(&gathering->found, interface, gathering->error);
}

static bool finish(gathering *gathering, bool ok, const vm_class_list **cache, const vm_class_list **list)
{
    base_map_free(&gathering->index);
    if (!vm_class_buffer_finish(&gathering->found, ok, list, gathering->error)) return false;
    base_mutex_lock(&gathering->class->context->lock);
    if (vm_dispatch_may_remember(gathering->generation)) BASE_STORE_RELEASE(cache, *list ? *list : &none);
    base_mutex_unlock(&gathering->class->context->lock);
    return true;
}

static bool read_cache(const vm_class_list *const *cache, const vm_class_list **interfaces)
{
    const vm_class_list *list = BASE_LOAD_ACQUIRE(cache);
    *interfaces = list == &none ? NULL : list;
    return list != NULL;
}

static bool add_listed(gathering *gathering, const vm_class *lister, uint32_t depth)
{
    if (depth > BASE_MAX_INHERITANCE_DEPTH)
        return vm_class_fail(gathering->class, gathering->error, "its interfaces inherit more than %d deep",
                             BASE_MAX_INHERITANCE_DEPTH);
    const meta_image *image = lister->module->image;
    vm_scope scope = vm_class_scope(lister);
    meta_range rows = meta_type_interfaces(image, lister->token);
    for (meta_token row = rows.first; row < rows.end; row++) {
        vm_class *interface =
            vm_resolve_class(&scope, meta_cell(image, row, META_INTERFACEIMPL_INTERFACE), gathering->error);
        if (!interface) return false;
        if (!vm_class_is(interface, VM_CLASS_INTERFACE))
            return vm_class_fail(lister, gathering->error,
                                 "it attempts to implement a class as an interface");
        if (interface->definition == gathering->class)
            return vm_class_fail(gathering->class, gathering->error, "it inherits from itself");
        if (has(gathering, interface)) continue;
        if (!add(gathering, interface) || !add_listed(gathering, interface, depth + 1)) return false;
    }
    return true;
}

/* Those that a definition's own rows lead to, over its parameters. */
static bool own_interfaces(vm_class *definition, const vm_class_list **interfaces, base_error *error)
{
    if (read_cache(&definition->own_interfaces, interfaces)) return true;
    gathering gathering = {.class = definition, .generation = vm_dispatch_generation(), .error = error};
    return finish(&gathering, add_listed(&gathering, definition, 0), &definition->own_interfaces, interfaces);
}

static bool add_list(gathering *gathering, const vm_class_list *list, const vm_class_list *arguments)
{
    for (uint32_t i = 0; i < vm_class_list_count(list); i++) {
        vm_class *interface = list->items[i];
        if (arguments) interface = vm_class_substitute(interface, arguments, NULL, gathering->error);
        if (!add(gathering, interface)) return false;
    }
    return true;
}

static bool add_vector_interfaces(gathering *gathering, vm_class *element)
{
    base_error *error = gathering->error;
    if (element->kind == VM_CLASS_POINTER || element->kind == VM_CLASS_FUNCTION_POINTER) return true;
    const vm_class_list *arguments = vm_class_list_of(&element, 1, error);
    for (const manifest_item *item = manifest_items(MANIFEST_VECTOR_INTERFACE); arguments && item->type;
         item++)
        if (!add(gathering, vm_corelib_instance(item->name_space, item->type, arguments, error)))
            return false;
    return arguments != NULL;
}

static bool add_all(gathering *gathering)
{
    vm_class *class = gathering->class;
    const vm_class_list *list = NULL;
    if (class->parent && !vm_class_interfaces(class->parent, &list, gathering->error)) return false;
    if (!add_list(gathering, list, NULL)) return false;
    if (class->kind == VM_CLASS_VECTOR) return add_vector_interfaces(gathering, class->element);
    if (class->kind > VM_CLASS_INSTANCE) return true;
    return own_interfaces(class->definition, &list, gathering->error) &&
           add_list(gathering, list, class->kind == VM_CLASS_INSTANCE ? class->arguments : NULL);
}

bool vm_class_interfaces(vm_class *class, const vm_class_list **interfaces, base_error *error)
{
    if (read_cache(&class->interfaces, interfaces)) return true;
    if (!vm_class_build(class, error)) return false;
    gathering gathering = {.class = class, .generation = vm_dispatch_generation(), .error = error};
    return finish(&gathering, add_all(&gathering), &class->interfaces, interfaces);
}

void vm_class_forget_interfaces(vm_class *class)
{
    BASE_ASSERT(base_mutex_is_held(&class->context->lock));
    if (class->kind > VM_CLASS_INSTANCE || class->module->assembly->is_framework) return;
    BASE_STORE_RELEASE(&class->interfaces, NULL);
    BASE_STORE_RELEASE(&class->definition->own_interfaces, NULL);
}

bool vm_class_is_vector_interface(const vm_class *class)
{
    return vm_class_is(class, VM_CLASS_INTERFACE) && vm_class_list_count(class->arguments) == 1 &&
           vm_class_has_role(class, MANIFEST_VECTOR_INTERFACE);
}
