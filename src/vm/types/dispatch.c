/* Remembers the answers to virtual calls and casts, in vtables and dispatch caches. */
#include "vm/loader/context_life.h"
#include "vm/types/construction.h"

enum {
    FIRST_CAPACITY = 4,
    /* A cache doubles to avoid a collision, unless it is already this many times larger than its contents. */
    MAX_SPARSENESS = 4,
};

static const struct {
    uint32_t mask;
    uint32_t count;
    vm_dispatch_entry entries[1];
} empty_cache;

const vm_dispatch_cache *const vm_empty_dispatch_cache = (const vm_dispatch_cache *)&empty_cache;

/* Odd while a patch is going in, and higher afterwards, so that no answer from before it is stored. */
static uint32_t generation;

/* An entry whose key may be unloaded before the class is. The class's context lists them. */
typedef struct vm_guest {
    vm_class *class;
    const void *key;
    const vm_context *home; /* The key's. */
} vm_guest;

/* ---- Caches ---- */

/* Each key's hash follows the entries, for moving them to a larger cache. */
static uint32_t *hashes_of(vm_dispatch_cache *cache)
{
    return (uint32_t *)(cache->entries + cache->mask + 1);
}

static void place(vm_dispatch_cache *cache, const void *key, uint32_t hash, void *value)
{
    uint32_t i = hash & cache->mask;
    for (; cache->entries[i].key; i = (i + 1) & cache->mask)
        if (cache->entries[i].key == key) return;
    hashes_of(cache)[i] = hash;
    cache->entries[i].value = value;
    BASE_STORE_RELEASE(&cache->entries[i].key, key);
    cache->count++;
}

static vm_dispatch_cache *grow(base_arena *arena, vm_dispatch_cache *cache)
{
    size_t capacity = BASE_MAX(2 * ((size_t)cache->mask + 1), FIRST_CAPACITY);
    vm_dispatch_cache *larger =
        base_arena_alloc(arena, sizeof *larger + capacity * (sizeof(vm_dispatch_entry) + sizeof(uint32_t)));
    if (!larger) return NULL;
    larger->mask = (uint32_t)capacity - 1;
    for (uint32_t i = 0; i <= cache->mask; i++) {
        const vm_dispatch_entry *entry = &cache->entries[i];
        if (entry->key) place(larger, entry->key, hashes_of(cache)[i], entry->value);
    }
    return larger;
}

/* A forgotten entry keeps its place for the same key, since a thread may have matched it and not yet read its
 * value. */
static const void *forgotten(const void *key)
{
    return (const void *)((uintptr_t)key | 1);
}

/* Under the context's lock. */
static void insert(vm_class *class, const void *key, const vm_context *home, uint32_t hash, void *value)
{
    BASE_ASSERT(base_mutex_is_held(&class->context->lock));
    if (vm_dispatch_find(class, key, hash)) return;
    vm_dispatch_entry *earlier = (vm_dispatch_entry *)vm_dispatch_find(class, forgotten(key), hash);
    if (earlier) {
        BASE_STORE_RELEASE(&earlier->value, value);
        BASE_STORE_RELEASE(&earlier->key, key);
        return;
    }
    bool is_guest = home->collectible && home != class->context;
    if (is_guest && !BASE_PUSH(NULL, class->context->guests, (vm_guest){class, key, home})) return;
    vm_dispatch_cache *cache = class->dispatch_cache;
    uint32_t capacity = cache->mask + 1;
    bool collides = cache->entries[hash & cache->mask].key != NULL;
    if (2 * (cache->count + 1) > capacity || (collides && capacity <= MAX_SPARSENESS * cache->count))
        cache = grow(&class->context->arena, cache);
    if (!cache) return;
    place(cache, key, hash, value);
    BASE_STORE_RELEASE(&class->dispatch_cache, cache);
}

uint32_t vm_dispatch_generation(void)
{
    return BASE_LOAD_ACQUIRE(&generation);
}

bool vm_dispatch_may_remember(uint32_t started)
{
    return started % 2 == 0 && started == vm_dispatch_generation();
}

void vm_dispatch_remember_cast(vm_class *from, vm_class *to, bool succeeds, uint32_t started)
{
    base_mutex_lock(&from->context->lock);
    if (vm_dispatch_may_remember(started)) insert(from, to, to->context, to->hash, succeeds ? to : NULL);
    base_mutex_unlock(&from->context->lock);
}

static void forget_cache(vm_class *class)
{
    vm_dispatch_cache *cache = class->dispatch_cache;
    for (uint32_t i = 0; i <= cache->mask; i++)
        if (cache->entries[i].key)
            BASE_STORE_RELAXED(&cache->entries[i].key, forgotten(cache->entries[i].key));
}

static void forget(vm_class *class)
{
    forget_cache(class);
    for (uint32_t slot = 0; slot < class->vtable_size; slot++)
        BASE_STORE_RELAXED(&class->vtable[slot], NULL);
    BASE_FETCH_AND(&class->auxiliary_data.flags, 0); /* CoreLib notes there what a class overrides. */
}

void vm_dispatch_suspend(const vm_hierarchy *hierarchy)
{
    BASE_ASSERT(vm_dispatch_generation() % 2 == 0);
    BASE_FETCH_ADD(&generation, 1);
    for (vm_context_walk walk = {0}; !vm_hierarchy_is_empty(hierarchy) && vm_context_next(&walk);) {
        base_mutex_lock(&walk.context->lock);
        for (vm_class *class = walk.context->loaded_classes; class; class = class->next_loaded) {
            if (hierarchy->has_new_interfaces) vm_class_forget_interfaces(class);
            if (vm_hierarchy_covers(hierarchy, class))
                forget(class);
            else if (hierarchy->has_new_interfaces)
                forget_cache(class);
        }
        base_mutex_unlock(&walk.context->lock);
    }
}

void vm_dispatch_resume(void)
{
    BASE_ASSERT(vm_dispatch_generation() % 2 == 1);
    BASE_FETCH_ADD(&generation, 1);
}

/* No thread can be looking for a dead key, so its place is free at once. Other entries must not move, since a
 * thread may have matched one and not yet read its value; those that the gap hides are just added again. */
static void evict(const vm_guest *guest)
{
    vm_dispatch_cache *cache = guest->class->dispatch_cache;
    for (uint32_t i = 0; i <= cache->mask; i++) {
        if (forgotten(cache->entries[i].key) != forgotten(guest->key)) continue;
        BASE_STORE_RELAXED(&cache->entries[i].key, NULL);
        cache->count--;
    }
}

void vm_dispatch_forget_dying(void)
{
    for (vm_context *context = vm_context_default(); context; context = vm_context_next_unfreed(context)) {
        base_mutex_lock(&context->lock);
        for (uint32_t i = context->guests.count; i-- > 0;) {
            if (!context->guests.items[i].home->is_dying) continue;
            evict(&context->guests.items[i]);
            context->guests.items[i] = BASE_POP(context->guests);
        }
        base_mutex_unlock(&context->lock);
    }
}

/* ---- Calls ---- */

static vm_method *find_implementation(vm_class *class, vm_method *declared, base_error *error)
{
    vm_method *method = vm_class_is(declared->owner, VM_CLASS_INTERFACE)
                            ? vm_find_interface_method(class, declared, error)
                            : vm_find_override(class, declared, error);
    if (method && declared->arguments && declared->arguments != declared->definition->arguments)
        method = vm_method_instantiate(method, declared->arguments, error);
    if (method && !vm_method_is_static(method) && vm_class_is(method->owner, VM_CLASS_VALUE_TYPE))
        method = vm_method_adapter(VM_METHOD_UNBOXING, method, error);
    return method;
}

static BASE_NOINLINE vm_method *dispatch_slowly(vm_class *class, vm_method *declared, uint32_t slot,
                                                base_error *error)
{
    uint32_t started = vm_dispatch_generation();
    vm_method *method = find_implementation(class, declared, error);
    if (!method) return NULL;
    base_mutex_lock(&class->context->lock);
    if (vm_dispatch_may_remember(started)) {
        if (slot < class->vtable_size) {
            BASE_STORE_RELEASE(&class->vtable[slot], method);
        } else {
            insert(class, declared, declared->context, declared->hash, method);
        }
    }
    base_mutex_unlock(&class->context->lock);
    return method;
}

vm_method *vm_dispatch(vm_class *class, vm_method *declared, base_error *error)
{
    if (!vm_method_is_virtual(declared) || vm_method_is_adapter(declared)) return declared;
    uint32_t slot;
    if (!vm_class_load(class, error) || !vm_method_slot(declared, &slot, error)) return NULL;
    vm_method *method = NULL;
    if (slot == VM_SLOT_NONE) {
        const vm_dispatch_entry *entry = vm_dispatch_find(class, declared, declared->hash);
        if (entry) method = entry->value;
    } else if (vm_class_ancestor(class, declared->owner->definition)) {
        method = BASE_LOAD_ACQUIRE(&class->vtable[slot]);
    }
    return method ? method : dispatch_slowly(class, declared, slot, error);
}

vm_method *vm_dispatch_constrained(vm_class *class, vm_method *declared, base_error *error)
{
    vm_method *method = vm_dispatch(class, declared, error);
    return method && method->kind == VM_METHOD_UNBOXING ? method->target : method;
}
