/* Keeping the fields of an updated class where a module's code expects them.
 *
 * The runtime is free to place a class's fields as it likes, so an update's new fields can go after the ones
 * that shipped. The offsets here are only advice, which the loader takes where it fits. Code is still bound
 * only if its facts hold, and for that an assembly that takes advice is the very same build to no module. */
#include "metadata/lookup.h"
#include "module/facts.h"
#include "module/identity.h"
#include "module/internal.h"

#include <stdlib.h>
#include <string.h>

typedef enum choice {
    UNDECIDED,
    LAID_OUT_AFRESH,
    LAID_OUT_AS_SHIPPED,
} choice;

static base_mutex lock = BASE_MUTEX_INIT;
static base_map choices;   /* From an assembly. Once made, a choice stays. */
static choice for_updates; /* The one for all updated assemblies, made when the first is met. */
static base_map advisers;  /* From a generic definition. See advisers_of_instance. */
static bool lost_advisers; /* For want of memory. */

/* Without the field's type, so that classes whose fields are alike are treated alike. */
uint32_t module_field_key(const vm_field *field)
{
    const vm_class *owner = field->owner;
    uint64_t key = base_hash_combine(module_stable_name(owner->module, owner->token).low,
                                     base_hash_string(owner->module->assembly->name));
    return (uint32_t)base_hash_combine(key, base_hash_string(field->name));
}

int module_compare_offset_records(const void *first, const void *second)
{
    uint32_t a = ((const module_offset_record *)first)->key, b = ((const module_offset_record *)second)->key;
    return (a > b) - (a < b);
}

/* A module of this very build is the one to serve it, and so comes before any of an earlier build. */
static choice suiting_modules(const vm_assembly *assembly)
{
    choice made = UNDECIDED;
    for (const native_module *module = module_added_list(); module; module = module->next) {
        for (uint32_t i = 0; i < module->header->assemblies.count; i++) {
            const module_assembly_record *record =
                MODULE_RECORD(module, module_assembly_record, assemblies, i);
            if (record->is_framework ||
                strcmp((const char *)(module->words + record->name), assembly->name) != 0)
                continue;
            if (module_assembly_has_identity(assembly, &record->identity)) return LAID_OUT_AFRESH;
            made = LAID_OUT_AS_SHIPPED;
        }
    }
    return made;
}

/* A view that shipped matches the offsets that did. A new one expects those that its own fields would get, in
 * whichever assembly the class is that it stands for. */
static bool has_new_views(const vm_context *context)
{
    for (const vm_assembly *assembly = BASE_LOAD_ACQUIRE(&context->assemblies); assembly;
         assembly = BASE_LOAD_ACQUIRE(&assembly->next))
        if (!assembly->is_framework && !assembly->is_dynamic && module_has_views(assembly->module->image) &&
            suiting_modules(assembly) != LAID_OUT_AFRESH)
            return true;
    return false;
}

static choice choose(const vm_assembly *assembly)
{
    choice made = suiting_modules(assembly);
    if (made != LAID_OUT_AS_SHIPPED) return made;
    if (for_updates == UNDECIDED)
        for_updates = has_new_views(assembly->context) ? LAID_OUT_AFRESH : LAID_OUT_AS_SHIPPED;
    return for_updates;
}

bool module_keeps_shipped_layouts(const vm_assembly *assembly)
{
    if (assembly->is_framework || assembly->is_dynamic || assembly->context->collectible ||
        !module_added_list())
        return false;
    base_mutex_lock(&lock);
    choice made = (choice)(uintptr_t)base_map_get(&choices, (uintptr_t)assembly);
    /* With no memory to note a choice, the one that is safe to revise is taken. */
    if (made == UNDECIDED && (made = choose(assembly)) != UNDECIDED &&
        !base_map_put(&choices, (uintptr_t)assembly, (void *)(uintptr_t)made))
        made = UNDECIDED;
    base_mutex_unlock(&lock);
    return made == LAID_OUT_AS_SHIPPED;
}

static bool can_have_shipped(const vm_class *class)
{
    const vm_assembly *home = class->module->assembly;
    return !home->is_dynamic && !home->context->collectible &&
           meta_range_has(meta_file_rows(class->module->image, META_TABLE_TYPEDEF), class->token);
}

/* All code that knows a class's layout depends on its ancestors' assemblies too. */
static bool takes_advice(const vm_class *class, const vm_class *parent)
{
    bool takes = module_keeps_shipped_layouts(class->module->assembly);
    for (; parent && !takes; parent = parent->parent)
        takes = module_keeps_shipped_layouts(parent->module->assembly);
    return takes;
}

/* The first of the modules whose offsets the class takes, or NULL. */
static const native_module *advisers_of(const vm_class *class, const vm_class *parent)
{
    const native_module *module = module_added_list();
    while (module && !module->header->offsets.count)
        module = module->next;
    return module && takes_advice(class, parent) ? module : NULL;
}

/* Shared code is checked against one instance and runs on the others, so all must be laid out alike, even if
 * a module is opened between two of them. */
static const native_module *advisers_of_instance(const vm_class *class, const vm_class *parent)
{
    const void *none = &advisers, *present = advisers_of(class, parent);
    base_mutex_lock(&lock);
    const void *first = base_map_get(&advisers, (uintptr_t) class->definition);
    if (!first && !lost_advisers) {
        first = present ? present : none;
        lost_advisers = !base_map_put(&advisers, (uintptr_t) class->definition, (void *)first);
        if (lost_advisers) first = NULL;
    }
    base_mutex_unlock(&lock);
    return first == none ? NULL : first;
}

uint32_t module_shipped_offset(const vm_field *field, const vm_class *parent)
{
    const vm_class *class = field->owner;
    if (!can_have_shipped(class)) return 0;
    const native_module *module = (class->arguments ? advisers_of_instance : advisers_of)(class, parent);
    if (!module) return 0;
    module_offset_record wanted = {.key = module_field_key(field)};
    for (; module; module = module->next) {
        const module_offset_record *found =
            bsearch(&wanted, MODULE_RECORD(module, module_offset_record, offsets, 0),
                    module->header->offsets.count, sizeof wanted, module_compare_offset_records);
        if (found) return found->offset;
    }
    return 0;
}
