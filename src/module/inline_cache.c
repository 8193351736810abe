/* Filling and emptying the inline caches of native code, which reads them with no lock.
 *
 * - An answer is copied from the class's dispatch cache under the lock, and a patch empties those first. So
 * no answer from before a patch outlives module_forget_dispatch.
 * - An entry never passes to another class, since a thread may have matched it and not yet read its answer.
 * - No cache names a class that may be unloaded. */
#include "module/internal.h"
#include "vm/known.h"
#include "vm/types/dispatch.h"

enum {
    FORGOTTEN = 1 /* In the lowest bit of an entry's class, which then matches no object. */
};

/* Taking it is no safe point, since native code calls here with no frame. */
static base_mutex lock = BASE_MUTEX_INIT;
static module_inline_cache *used_caches;

/* Among many classes, tests for two of them would only be more branches to mispredict. */
static void close_cache(module_inline_cache *cache)
{
    for (size_t i = 0; i < MODULE_CACHED_CLASSES; i++)
        BASE_STORE_RELAXED(&cache->entries[i].class, MODULE_CACHE_CLOSED);
}

static void record(module_inline_cache *cache, const vm_class *class, module_word answer)
{
    for (size_t i = 0; !class->context->collectible && i < MODULE_CACHED_CLASSES; i++) {
        module_word present = cache->entries[i].class;
        if (present && (present & ~(module_word)FORGOTTEN) != (module_word) class) continue;
        if (!cache->entries[0].class) {
            cache->next = used_caches;
            used_caches = cache;
        }
        BASE_STORE_RELEASE(&cache->entries[i].answer, answer);
        BASE_STORE_RELEASE(&cache->entries[i].class, (module_word) class);
        return;
    }
    close_cache(cache);
}

void module_cache_call(module_inline_cache *cache, const vm_class *class, const vm_method *declared)
{
    base_mutex_lock_briefly(&lock);
    const vm_dispatch_entry *entry = vm_dispatch_find(class, declared, declared->hash);
    if (entry) record(cache, class, (module_word)BASE_LOAD_ACQUIRE(&entry->value));
    base_mutex_unlock(&lock);
}

static bool is_known_cast(const vm_class *from, const vm_class *to, bool succeeds)
{
    const vm_dispatch_entry *entry = vm_dispatch_find(from, to, to->hash);
    return entry && (BASE_LOAD_ACQUIRE(&entry->value) != NULL) == succeeds;
}

void module_cache_cast(module_inline_cache *cache, const vm_class *class, const vm_class *interface)
{
    base_mutex_lock_briefly(&lock);
    if (is_known_cast(class, interface, true))
        record(cache, class, MODULE_CAST_SUCCEEDS);
    else if (is_known_cast(class, interface, false) && is_known_cast(class, vm_known.dynamic_castable, false))
        record(cache, class, MODULE_CAST_FAILS);
    base_mutex_unlock(&lock);
}

void module_forget_dispatch(void)
{
    base_mutex_lock_briefly(&lock);
    for (module_inline_cache *cache = used_caches; cache; cache = cache->next)
        for (size_t i = 0; i < MODULE_CACHED_CLASSES && cache->entries[i].class; i++)
            BASE_STORE_RELAXED(&cache->entries[i].class, cache->entries[i].class | FORGOTTEN);
    base_mutex_unlock(&lock);
}
