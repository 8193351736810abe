/* Making load contexts, listing them, and freeing those that have died. */
#include "vm/loader/context_life.h"

#include "base/memory.h"
#include "gc/handle.h"
#include "vm/loader/loader.h"

enum {
    TYPICAL_CONTEXT_BYTES = 8 << 10,
    LEAST_PILE = 64, /* Of unloaded contexts. */
};

static vm_context default_context = {.lock = BASE_MUTEX_INIT};
/* Guards the list, which starts at the default context. A leaf. */
static base_mutex list_lock = BASE_MUTEX_INIT;
static uint64_t last_serial;
static uint64_t swept_collection; /* The last collection that left no dead context on the list. */
/* Held while contexts are freed, so that a second caller returns only when they are gone. */
static base_mutex freeing_lock = BASE_MUTEX_INIT;

vm_context *vm_context_default(void)
{
    return &default_context;
}

static void free_context(vm_context *context)
{
    for (const vm_release *entry = context->releases; entry; entry = entry->next)
        if (!entry->release) vm_context_free_code(entry->argument);
    gc_handle_free((gc_handle *)context->managed_handle);
    gc_handle_free(context->owner_root);
    gc_handle_free(context->owner_watch);
    BASE_VECTOR_FREE(context->guests);
    base_arena_free(&context->arena);
    base_mutex_destroy(&context->lock);
    base_free(context);
}

static vm_context *new_context(bool collectible, base_error *error)
{
    /* Otherwise a program could make contexts faster than the finalizer thread frees them. */
    vm_contexts_free_dead();
    /* Only a major collection frees it, and its arena is not in the heap. */
    if (collectible) gc_add_pressure(TYPICAL_CONTEXT_BYTES);

    vm_context *context = base_allocate(sizeof *context);
    if (!context) return base_fail_out_of_memory(error), NULL;
    base_mutex_init(&context->lock);
    context->collectible = collectible;
    if (collectible) {
        obj_object *owner = context->owner = vm_context_new_owner();
        if (owner) context->owner_root = gc_handle_new(GC_HANDLE_STRONG, owner);
        if (context->owner_root) context->owner_watch = gc_handle_new(GC_HANDLE_OWNER, owner);
        if (!context->owner_watch) {
            free_context(context);
            return base_fail_out_of_memory(error), NULL;
        }
    }

    base_mutex_lock(&list_lock);
    context->serial = ++last_serial;
    context->next = default_context.next;
    default_context.next = context;
    base_mutex_unlock(&list_lock);
    return context;
}

static bool has_made_collectible;

bool vm_context_any_may_unload(void)
{
    return BASE_LOAD_RELAXED(&has_made_collectible);
}

vm_context *vm_context_new(bool collectible, base_error *error)
{
    if (collectible) BASE_STORE_RELAXED(&has_made_collectible, true);
    return new_context(collectible, error);
}

vm_context *vm_context_new_for_code(obj_object **owner, base_error *error)
{
    vm_context *context = new_context(true, error);
    if (!context) return NULL;
    gc_store(owner, context->owner);
    vm_context_release(context);
    return context;
}

void vm_context_release(vm_context *context)
{
    gc_handle_free(BASE_EXCHANGE(&context->owner_root, NULL));
}

bool vm_context_next(vm_context_walk *walk)
{
    base_mutex_lock(&list_lock);
    vm_context *context = walk->context ? walk->context->next : &default_context;
    obj_object *owner = NULL;
    while (context && context->collectible && !(owner = gc_handle_get(context->owner_watch)))
        context = context->next;
    *walk = (vm_context_walk){context, owner};
    base_mutex_unlock(&list_lock);
    return context != NULL;
}

static bool belongs_to(const vm_context *context, const obj_object *load_context)
{
    const gc_handle *handle = (gc_handle *)BASE_LOAD_ACQUIRE(&context->managed_handle);
    return handle && gc_handle_peek(handle) == load_context;
}

/* Not by its pointer, since an AssemblyLoadContext may outlive its context. */
bool vm_context_find(const obj_object *load_context, vm_context_walk *found)
{
    base_mutex_lock(&list_lock);
    vm_context *context = &default_context;
    while (context && !belongs_to(context, load_context))
        context = context->next;
    obj_object *owner = context && context->collectible ? gc_handle_get(context->owner_watch) : NULL;
    if (context && context->collectible && !owner) context = NULL;
    *found = (vm_context_walk){context, owner};
    base_mutex_unlock(&list_lock);
    return context != NULL;
}

vm_context *vm_context_next_unfreed(const vm_context *context)
{
    BASE_ASSERT(base_mutex_is_held(&freeing_lock));
    base_mutex_lock(&list_lock);
    vm_context *next = context->next;
    base_mutex_unlock(&list_lock);
    return next;
}

static size_t count_unloaded(void)
{
    size_t count = 0;
    base_mutex_lock(&list_lock);
    for (const vm_context *context = default_context.next; context; context = context->next)
        count += context->collectible && BASE_LOAD_RELAXED(&context->assemblies) &&
                 !BASE_LOAD_RELAXED(&context->owner_root) && gc_handle_peek(context->owner_watch);
    base_mutex_unlock(&list_lock);
    return count;
}

/* The pile must double each time, so those that the app still uses cost few collections. */
void vm_contexts_thin_out(void)
{
    static size_t fewest;
    size_t count = count_unloaded(), before = BASE_LOAD_RELAXED(&fewest);
    if (count >= 2 * before + LEAST_PILE) {
        gc_collect();
        before = count = count_unloaded();
    }
    BASE_STORE_RELAXED(&fewest, BASE_MIN(before, count));
}

bool vm_contexts_have_died(void)
{
    base_mutex_lock(&list_lock);
    const vm_context *context = default_context.next;
    while (context && !(context->collectible && !gc_handle_peek(context->owner_watch)))
        context = context->next;
    base_mutex_unlock(&list_lock);
    return context != NULL;
}

/* A context dies no later than those it depends on, and must not be freed later either. So the list is swept
 * until it has no more: a verdict that comes midway is in force for all of the next sweep. */
static vm_context *take_dead(void)
{
    vm_context *dead = NULL;
    base_mutex_lock(&list_lock);
    uint64_t collection = gc_collection_count();
    for (bool goes_on = collection != swept_collection; goes_on;) {
        swept_collection = collection;
        goes_on = false;
        for (vm_context **place = &default_context.next, *context; (context = *place);) {
            if (!context->collectible || !gc_handle_is_dead(context->owner_watch)) {
                place = &context->next;
                continue;
            }
            *place = context->next;
            context->next = dead;
            context->is_dying = true;
            dead = context;
            goes_on = true;
        }
    }
    base_mutex_unlock(&list_lock);
    return dead;
}

void vm_contexts_free_dead(void)
{
    base_mutex_lock(&freeing_lock);
    vm_context *dead = take_dead();
    if (dead) vm_dispatch_forget_dying();
    /* Run every context's release callbacks before freeing any arena, since contexts may point into each
     * other. */
    for (const vm_context *context = dead; context; context = context->next)
        for (const vm_release *entry = context->releases; entry; entry = entry->next)
            if (entry->release) entry->release(entry->argument);
    for (vm_context *next; dead; dead = next) {
        next = dead->next;
        free_context(dead);
    }
    base_mutex_unlock(&freeing_lock);
}
