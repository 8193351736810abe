/* Thread statics. Each field gets an index into every thread's `statics`, until its context is unloaded. */
#include "gc/handle.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/types/field.h"

#include <string.h>

/* The values of one thread. One of a collectible context is on the heap, and hangs from the context's owner
 * by a dependent handle, so that it does not keep the context alive. Any other is a root block. */
typedef struct vm_static_storage {
    struct vm_static_storage *next;
    vm_thread *thread;
    gc_handle **handles; /* Beside thread->statics. NULL for a root block. */
} vm_static_storage;

/* Guards all of this file, and every change to a thread's `statics`. */
static base_mutex lock = BASE_MUTEX_INIT;
static vm_static_storage *storages;
static BASE_VECTOR(vm_field *) fields; /* By index - 1. NULL where the index is free. */
static uint32_t first_free;            /* No earlier item of `fields` is NULL. */

static void free_value(const vm_static_storage *storage, uint32_t index)
{
    if (index >= storage->thread->static_count) return;
    if (storage->handles[index])
        gc_handle_free(storage->handles[index]);
    else
        gc_root_free(storage->thread->statics[index]);
    storage->thread->statics[index] = storage->handles[index] = NULL;
}

static void free_index(void *argument)
{
    uint32_t index = ((vm_field *)argument)->thread_static_index;
    base_mutex_lock(&lock);
    for (const vm_static_storage *storage = storages; storage; storage = storage->next)
        free_value(storage, index);
    fields.items[index - 1] = NULL;
    first_free = BASE_MIN(first_free, index - 1);
    base_mutex_unlock(&lock);
}

static bool give_index(vm_field *field)
{
    if (field->thread_static_index) return true;
    while (first_free < fields.count && fields.items[first_free])
        first_free++;
    if (first_free == fields.count && !BASE_PUSH(NULL, fields, NULL)) return false;
    if (!vm_context_on_free(field->owner->context, free_index, field)) return false;
    fields.items[first_free] = field;
    BASE_STORE_RELEASE(&field->thread_static_index, first_free + 1);
    return true;
}

static bool add_storage(vm_thread *thread)
{
    vm_static_storage *storage = base_allocate(sizeof *storage);
    if (!storage) return false;
    *storage = (vm_static_storage){.next = storages, .thread = thread};
    thread->static_storage = storages = storage;
    return true;
}

static bool lengthen(void *array_address, size_t count, size_t new_count)
{
    void **items = base_reallocate(*(void **)array_address, new_count * sizeof *items);
    if (!items) return false;
    memset((void *)(items + count), 0, (new_count - count) * sizeof *items);
    *(void ***)array_address = items;
    return true;
}

static bool make_room(vm_thread *thread, uint32_t index)
{
    if (index < thread->static_count) return true;
    size_t count = base_align((size_t)index + index / 2 + 1, 16);
    if ((!thread->static_storage && !add_storage(thread)) ||
        !lengthen((void *)&thread->statics, thread->static_count, count) ||
        !lengthen((void *)&thread->static_storage->handles, thread->static_count, count))
        return false;
    thread->static_count = (uint32_t)count;
    return true;
}

/* The value's room is `words` if its context is collectible, and otherwise the root block. */
static void *add_value(vm_thread *thread, vm_field *field, obj_array *words, void *block)
{
    if (!give_index(field) || !make_room(thread, field->thread_static_index)) return NULL;
    uint32_t index = field->thread_static_index;
    /* Loading the type may have run managed code, which may have used this very field. */
    if (thread->statics[index]) return thread->statics[index];
    if (!words) return thread->statics[index] = block;
    gc_handle *handle = gc_handle_new_dependent(field->owner->context->owner, words);
    thread->static_storage->handles[index] = handle;
    return thread->statics[index] = handle ? words->data : NULL;
}

void *vm_thread_static_address(vm_field *field)
{
    BASE_ASSERT(field->kind == VM_FIELD_THREAD_STATIC);
    vm_thread *thread = vm_thread_current();
    uint32_t index = BASE_LOAD_ACQUIRE(&field->thread_static_index);
    if (BASE_LIKELY(index < thread->static_count && thread->statics[index])) return thread->statics[index];

    base_error error;
    const vm_class *type = vm_field_type(field, &error);
    if (!type) return vm_throw_error(&error), NULL;
    /* Either allocation may collect, so it comes before the lock. */
    bool is_collectible = field->owner->context->collectible;
    obj_array *words = is_collectible ? obj_vector_of(vm_known.object, vm_class_slot_count(type)) : NULL;
    if (is_collectible && !words) return NULL;
    void *block = is_collectible ? NULL : gc_root_allocate(type->size);
    base_mutex_lock(&lock);
    void *address = add_value(thread, field, words, block);
    base_mutex_unlock(&lock);
    if (address != block) gc_root_free(block);
    if (!address) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return address;
}

vm_field *vm_thread_static_at(const void *address, uint32_t *thread_id)
{
    vm_field *found = NULL;
    base_mutex_lock(&lock);
    for (const vm_static_storage *storage = storages; storage && !found; storage = storage->next) {
        const vm_thread *thread = storage->thread;
        for (uint32_t index = 1; index < thread->static_count && !found; index++) {
            uintptr_t value = (uintptr_t)thread->statics[index];
            if (value && (uintptr_t)address - value < fields.items[index - 1]->type->size)
                found = fields.items[index - 1];
        }
        *thread_id = thread->id;
    }
    base_mutex_unlock(&lock);
    return found;
}

void vm_thread_free_statics(vm_thread *thread)
{
    vm_static_storage *storage = thread->static_storage;
    if (!storage) return;
    base_mutex_lock(&lock);
    for (uint32_t index = 0; index < thread->static_count; index++)
        free_value(storage, index);
    vm_static_storage **place = &storages;
    while (*place != storage)
        place = &(*place)->next;
    *place = storage->next;
    base_mutex_unlock(&lock);
    base_free((void *)thread->statics);
    base_free((void *)storage->handles);
    base_free(storage);
}
