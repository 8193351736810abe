#include "interop/cache.h"

static base_mutex lock = BASE_MUTEX_INIT;
static base_map entries;

void *interop_cache_find(const void *subject, interop_topic topic)
{
    base_mutex_lock(&lock);
    void *value = base_map_get(&entries, (uintptr_t)subject + topic);
    base_mutex_unlock(&lock);
    return value;
}

static void forget(void *key)
{
    base_mutex_lock(&lock);
    base_map_remove(&entries, (uintptr_t)key);
    base_mutex_unlock(&lock);
}

void *interop_cache_add(vm_context *context, const void *subject, interop_topic topic, void *value,
                        base_error *error)
{
    uintptr_t key = (uintptr_t)subject + topic;
    void *kept = NULL;
    if (vm_context_on_free(context, forget, (void *)key)) {
        base_mutex_lock(&lock);
        kept = base_map_get(&entries, key);
        if (!kept && base_map_put(&entries, key, value)) kept = value;
        base_mutex_unlock(&lock);
    }
    if (!kept) base_fail_out_of_memory(error);
    return kept;
}

void *interop_allocate(vm_context *context, size_t size, base_error *error)
{
    void *memory = vm_context_allocate(context, size);
    if (!memory) base_fail_out_of_memory(error);
    return memory;
}
