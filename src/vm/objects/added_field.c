/* The values of instance fields that a patch added. An object has no room for one, so it is the only element
 * of a vector that a dependent handle ties to the object. Objects never move, so their addresses are keys. */
#include "base/hash.h"
#include "base/memory.h"
#include "gc/handle.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/module.h"
#include "vm/loader/patch.h"
#include "vm/objects/invoke.h"
#include "vm/threads/monitor.h"

enum {
    FIRST_SWEEP = 64,
    /* In a value's padding: its initializer is running, on the thread that holds its monitor. */
    UNFINISHED = 1,
};

/* What the field's `address` points to. */
typedef struct value_table {
    base_mutex lock;
    base_table handles;
    uint32_t sweep_at; /* The count at which the handles of dead objects are dropped. */
} value_table;

static bool has_target(const void *handle, const void *object)
{
    return gc_handle_peek(handle) == object;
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
    if (gc_handle_peek(handle)) return false;
    gc_handle_free((gc_handle *)handle);
    return true;
}

/* Under the table's lock. */
static bool add(value_table *table, obj_object *object, obj_array *value)
{
    BASE_ASSERT(base_mutex_is_held(&table->lock));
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

static void drop_value(value_table *table, obj_object *object)
{
    base_mutex_lock(&table->lock);
    gc_handle_free(base_table_remove(&table->handles, base_hash_pointer(object), has_target, object));
    base_mutex_unlock(&table->lock);
}

/* *initializer is NULL if the field has none. */
static bool find_initializer(const vm_field *field, vm_method **initializer, base_error *error)
{
    meta_token hidden = meta_field_initializer(field->module->image, field->token);
    if (!hidden) return true;
    vm_class *class = vm_module_class(field->module, hidden, error);
    if (class && field->owner->arguments) class = vm_class_instantiate(class, field->owner->arguments, error);
    *initializer = class && vm_class_load(class, error) ? vm_class_method_at(class, 0, error) : NULL;
    return *initializer != NULL;
}

/* Gives the object a value, unless another thread does so first. */
static bool make_value(value_table *table, obj_object *object, vm_field *field, bool initializes)
{
    base_error error;
    vm_method *initializer = NULL;
    vm_class *type = vm_field_type(field, &error);
    if (!type || (initializes && !find_initializer(field, &initializer, &error)))
        return vm_throw_error(&error);
    obj_array *fresh = obj_vector_of(type, 1);
    if (!fresh || (initializer && !vm_monitor_enter(&fresh->header, -1))) return false;
    fresh->padding = initializer ? UNFINISHED : 0;
    const obj_array *value = value_of(table, object, fresh);
    if (!value) return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    if (!initializer) return true;
    bool is_made = value != fresh || vm_invoke(initializer, &(vm_slot){.object = object}, 1, NULL);
    if (is_made)
        BASE_STORE_RELEASE(&fresh->padding, 0);
    else
        drop_value(table, object);
    vm_monitor_exit(&fresh->header);
    return is_made;
}

static void *find_or_make(obj_object *object, vm_field *field, bool initializes)
{
    value_table *table = table_of(field);
    if (!table) return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY), NULL;
    for (;;) {
        obj_array *value = value_of(table, object, NULL);
        if (value && (!BASE_LOAD_ACQUIRE(&value->padding) || vm_monitor_is_entered(&value->header)))
            return value->data;
        if (!(value ? vm_monitor_enter(&value->header, -1) && vm_monitor_exit(&value->header)
                    : make_value(table, object, field, initializes)))
            return NULL;
    }
}

void *vm_added_field_address(obj_object *object, vm_field *field)
{
    BASE_ASSERT(field->kind == VM_FIELD_ADDED);
    return find_or_make(object, field, true);
}

void *vm_added_field_place(obj_object *object, vm_field *field)
{
    BASE_ASSERT(field->kind == VM_FIELD_ADDED);
    return find_or_make(object, field, false);
}

bool vm_added_field_has_value(obj_object *object, const vm_field *field)
{
    value_table *table = BASE_LOAD_ACQUIRE(&field->address);
    return table && value_of(table, object, NULL);
}

/* The original gets its value first, since the two must share what that refers to. */
static bool copy_field(obj_object *clone, obj_object *original, vm_field *field)
{
    if (field->kind != VM_FIELD_ADDED ||
        (!vm_added_field_has_value(original, field) &&
         (vm_field_is_removed(field) || !meta_field_initializer(field->module->image, field->token))))
        return true;
    const void *value = vm_added_field_address(original, field);
    void *copy = value ? vm_added_field_place(clone, field) : NULL;
    if (copy) gc_move(copy, value, field->type->size);
    return copy != NULL;
}

bool vm_added_fields_copy(obj_object *clone, obj_object *original)
{
    for (vm_class *class = original->class; class; class = class->parent) {
        if (!meta_is_patched(class->module->image)) continue;
        for (uint32_t i = vm_class_field_count(class); i < vm_class_all_field_count(class); i++) {
            base_error error;
            vm_field *field = vm_class_any_field_at(class, i, &error);
            if (!field) return vm_throw_error(&error);
            if (!copy_field(clone, original, field)) return false;
        }
    }
    return true;
}
