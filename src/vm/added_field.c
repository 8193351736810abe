/* The values of instance fields that a patch added. An object has no room for one, so it is the only element
 * of a vector that a dependent handle ties to the object. Objects never move, so their addresses are keys. */
#include "base/hash.h"
#include "base/memory.h"
#include "gc/handle.h"
#include "vm/exception.h"
#include "vm/loader.h"
#include "vm/object.h"

enum {
    FIRST_SWEEP = 64
};

/* What the field's `address` points to. */
typedef struct value_table {
    base_mutex lock;
    base_table handles;
    uint32_t sweep_at; /* The count at which the handles of dead objects are dropped. */
} value_table;

static bool has_target(const void *handle, const void *object)
{
    return gc_handle_get(handle) == object;
}

static void release_table(void *argument)
{
    value_table *table = argument;
    gc_handle *handle;
    for (size_t position = 0; (handle = base_table_next(&table->handles, &position));)
        gc_handle_free(handle);
    base_table_free(&table->handles);
}

static value_table *table_of(vm_field *field)
{
    value_table *table = BASE_LOAD_ACQUIRE(&field->address);
    if (BASE_LIKELY(table)) return table;
    vm_context *context = field->owner->context;
    table = vm_context_allocate(context, sizeof *table);
    if (!table || !vm_context_on_free(context, release_table, table)) return NULL;
    base_mutex_init(&table->lock);
    return vm_publish((void *)&field->address, table);
}

static bool free_if_dead(const void *handle, const void *unused)
{
    (void)unused;
    if (gc_handle_get(handle)) return false;
    gc_handle_free((gc_handle *)handle);
    return true;
}

/* Under the table's lock. */
static bool add(value_table *table, obj_object *object, obj_array *value)
{
    if (table->handles.count >= table->sweep_at) {
        base_table_remove_all(&table->handles, free_if_dead, NULL);
        table->sweep_at = BASE_MAX(2 * table->handles.count, FIRST_SWEEP);
    }
    gc_handle *handle = gc_handle_new_dependent(object, value);
    if (handle && base_table_insert(&table->handles, base_hash_pointer(object), handle)) return true;
    gc_handle_free(handle);
    return false;
}

/* If the object has no value yet, it gets `offered`, which may be NULL. */
static obj_array *value_of(value_table *table, obj_object *object, obj_array *offered)
{
    base_mutex_lock(&table->lock);
    const gc_handle *handle = base_table_find(&table->handles, base_hash_pointer(object), has_target, object);
    obj_array *value = handle ? gc_handle_get_dependent(handle) : NULL;
    if (!value && offered && add(table, object, offered)) value = offered;
    base_mutex_unlock(&table->lock);
    gc_keep_alive(object);
    return value;
}

void *vm_added_field_address(obj_object *object, vm_field *field)
{
    value_table *table = table_of(field);
    obj_array *value = table ? value_of(table, object, NULL) : NULL;
    if (table && !value) {
        base_error error;
        vm_class *type = vm_field_type(field, &error);
        if (!type) vm_throw_error(&error);
        obj_array *fresh = type ? obj_vector_of(type, 1) : NULL;
        if (!fresh) return NULL;
        value = value_of(table, object, fresh);
    }
    if (!value) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return value ? value->data : NULL;
}

static bool copy_field(obj_object *clone, obj_object *original, vm_field *field)
{
    value_table *table = field->kind == VM_FIELD_ADDED ? BASE_LOAD_ACQUIRE(&field->address) : NULL;
    const obj_array *value = table ? value_of(table, original, NULL) : NULL;
    void *copy = value ? vm_added_field_address(clone, field) : NULL;
    if (copy) obj_move(copy, value->data, field->type->size);
    return copy || !value;
}

bool vm_added_fields_copy(obj_object *clone, obj_object *original)
{
    for (vm_class *class = original->class; class; class = class->parent) {
        if (!meta_is_amended(class->module->image)) continue;
        for (uint32_t i = vm_class_field_count(class); i < vm_class_all_field_count(class); i++) {
            base_error error;
            vm_field *field = vm_class_any_field_at(class, i, &error);
            if (!field) return vm_throw_error(&error);
            if (!copy_field(clone, original, field)) return false;
        }
    }
    return true;
}
