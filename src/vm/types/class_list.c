/* Unique lists of classes, and the buffer that they are gathered in. */
#include "base/hash.h"
#include "base/memory.h"
#include "vm/types/construction.h"

#include <string.h>

typedef struct list_key {
    vm_class *const *items;
    uint32_t count;
} list_key;

static bool list_equal(const void *item, const void *key)
{
    const vm_class_list *list = item;
    const list_key *wanted = key;
    if (list->count != wanted->count) return false;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i] != wanted->items[i]) return false;
    }
    return true;
}

const vm_class_list *vm_class_list_of(vm_class *const *items, uint32_t count, base_error *error)
{
    if (!count) return NULL;
    vm_context *context = items[0]->context;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        hash = base_hash_combine(hash, items[i]->hash);
        context = vm_context_shorter_lived(context, items[i]->context);
    }
    list_key key = {items, count};
    vm_class_list *list = vm_set_find(&context->lists, hash, list_equal, &key);
    if (BASE_LIKELY(list)) return list;

    list = vm_allocate(context, sizeof *list + count * sizeof *items, error);
    if (!list) return NULL;
    list->count = count;
    list->hash = hash;
    list->context = context;
    for (uint32_t i = 0; i < count; i++) {
        list->items[i] = items[i];
        if (!vm_context_depend(context, items[i]->context, error)) return NULL;
    }
    return vm_set_add(context, &context->lists, hash, list_equal, &key, list, error);
}

bool vm_class_list_has(const vm_class_list *list, const vm_class *class)
{
    for (uint32_t i = 0; i < vm_class_list_count(list); i++) {
        if (list->items[i] == class) return true;
    }
    return false;
}

bool vm_class_list_is(const vm_class_list *list, unsigned flags)
{
    for (uint32_t i = 0; i < vm_class_list_count(list); i++) {
        if (vm_class_is(list->items[i], flags)) return true;
    }
    return false;
}

bool vm_class_list_check_arguments(const vm_class_list *list, base_error *error)
{
    for (uint32_t i = 0; i < list->count; i++) {
        const vm_class *item = list->items[i];
        bool is_address = item->kind >= VM_CLASS_POINTER && item->kind <= VM_CLASS_FUNCTION_POINTER;
        if (is_address || item->storage == VM_STORAGE_VOID)
            return base_fail(error, BASE_ERROR_TYPE_LOAD, "The type '%s' may not be used as a type argument.",
                             vm_class_name(item).text);
    }
    return true;
}

static void release(vm_class_buffer *buffer)
{
    if (buffer->items != buffer->first_items) base_free((void *)buffer->items);
}

bool vm_class_buffer_add(vm_class_buffer *buffer, vm_class *class, base_error *error)
{
    if (!class) return false;
    if (!buffer->items) {
        buffer->items = buffer->first_items;
        buffer->capacity = BASE_COUNT(buffer->first_items);
    } else if (buffer->count == buffer->capacity) {
        vm_class **larger = base_allocate_array(buffer->capacity, 4 * sizeof *larger);
        if (!larger) return base_fail_out_of_memory(error);
        memcpy((void *)larger, (void *)buffer->items, buffer->count * sizeof *larger);
        release(buffer);
        buffer->items = larger;
        buffer->capacity *= 4;
    }
    buffer->items[buffer->count++] = class;
    return true;
}

bool vm_class_buffer_finish(vm_class_buffer *buffer, bool ok, const vm_class_list **list, base_error *error)
{
    if (ok) {
        *list = vm_class_list_of(buffer->items, buffer->count, error);
        ok = *list || !buffer->count;
    }
    release(buffer);
    return ok;
}
