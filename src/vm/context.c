/* Load contexts: their memory, and what keeps what alive. */
#include "base/hash.h"
#include "base/memory.h"
#include "gc/handle.h"
#include "vm/loader.h"
#include "vm/object.h"
#include "vm/thread.h"

enum {
    SCANNED_CHUNK_SIZE = 2000,
    LARGEST_SHARED_BLOCK = SCANNED_CHUNK_SIZE / 4,
};

static vm_context default_context = {.lock = BASE_MUTEX_INIT};
static base_mutex contexts_lock = BASE_MUTEX_INIT;
static uint64_t last_serial;

vm_context *vm_context_default(void)
{
    return &default_context;
}

vm_context *vm_contexts(void)
{
    return &default_context;
}

/* An object[] is scanned whole, so it can hold any mix of references and other data. */
static obj_array *new_heap_block(size_t words)
{
    size_t size = sizeof(obj_array) + words * sizeof(void *);
    obj_array *block = gc_allocate_variable(&vm_thread_current()->cache, vm_known.object_array, size);
    if (block) block->length = (uint32_t)words;
    return block;
}

static bool make_owner(vm_context *context)
{
    context->owner = (obj_object *)new_heap_block(1);
    if (context->owner) context->owner_root = gc_handle_new(GC_HANDLE_STRONG, context->owner);
    return context->owner_root != NULL;
}

vm_context *vm_context_new(bool collectible, base_error *error)
{
    vm_context *context = base_allocate(sizeof *context);
    if (!context || (collectible && !make_owner(context))) {
        base_free(context);
        base_fail_out_of_memory(error);
        return NULL;
    }
    context->collectible = collectible;
    base_mutex_init(&context->lock);

    base_mutex_lock(&contexts_lock);
    context->serial = ++last_serial;
    context->next = default_context.next;
    BASE_STORE_RELEASE(&default_context.next, context);
    base_mutex_unlock(&contexts_lock);
    return context;
}

void *vm_allocate_aligned(vm_context *context, size_t size, size_t alignment, base_error *error)
{
    base_mutex_lock(&context->lock);
    void *memory = base_arena_alloc_aligned(&context->arena, size, alignment);
    base_mutex_unlock(&context->lock);
    if (!memory) base_fail_out_of_memory(error);
    return memory;
}

void *vm_allocate(vm_context *context, size_t size, base_error *error)
{
    return vm_allocate_aligned(context, size, sizeof(void *), error);
}

void *vm_context_allocate(vm_context *context, size_t size)
{
    return vm_allocate(context, size, NULL);
}

/* A collectible context's chunks are a list that starts in its owner, linked through their first words. */
static uint8_t *new_scanned_chunk(vm_context *context, size_t size)
{
    if (!context->collectible) return gc_root_allocate(size);
    obj_array *chunk = new_heap_block(1 + size / sizeof(void *));
    if (!chunk) return NULL;
    void **head = (void **)((obj_array *)context->owner)->data;
    void **link = (void **)chunk->data;
    while (!BASE_COMPARE_EXCHANGE(head, link, (void *)chunk))
        continue;
    return (uint8_t *)(link + 1);
}

void *vm_context_allocate_scanned(vm_context *context, size_t size)
{
    size = base_align(BASE_MAX(size, 1), sizeof(void *));
    if (size > LARGEST_SHARED_BLOCK) return new_scanned_chunk(context, size);

    base_mutex_lock(&context->lock);
    uint8_t *memory = context->scanned_next;
    bool fits = size <= (uintptr_t)context->scanned_end - (uintptr_t)memory;
    if (fits) context->scanned_next += size;
    base_mutex_unlock(&context->lock);
    if (fits) return memory;

    memory = new_scanned_chunk(context, SCANNED_CHUNK_SIZE);
    if (!memory) return NULL;
    base_mutex_lock(&context->lock);
    context->scanned_next = memory + size;
    context->scanned_end = memory + SCANNED_CHUNK_SIZE;
    base_mutex_unlock(&context->lock);
    return memory;
}

bool vm_context_keep(vm_context *context, obj_object *object)
{
    obj_object **slot = vm_context_allocate_scanned(context, sizeof *slot);
    if (slot) *slot = object;
    return slot != NULL;
}

static bool is_same(const void *item, const void *key)
{
    return item == key;
}

bool vm_context_depend(vm_context *context, vm_context *other, base_error *error)
{
    if (BASE_LIKELY(!other->collectible) || other == context) return true;
    uint64_t hash = base_hash_pointer(other);
    if (vm_set_find(&context->dependencies, hash, is_same, other)) return true;
    if (!vm_context_keep(context, other->owner)) return base_fail_out_of_memory(error);
    return vm_set_add(context, &context->dependencies, hash, is_same, other, other, error) != NULL;
}

vm_context *vm_context_join(vm_context *first, vm_context *second)
{
    vm_context *home = vm_context_shorter_lived(first, second);
    return vm_context_depend(home, home == first ? second : first, NULL) ? home : NULL;
}

bool vm_context_on_free(vm_context *context, void (*release)(void *argument), void *argument)
{
    if (!context->collectible) return true;
    vm_release *entry = vm_context_allocate(context, sizeof *entry);
    if (!entry) return false;
    *entry = (vm_release){.release = release, .argument = argument};
    while (!BASE_COMPARE_EXCHANGE(&context->releases, &entry->next, entry))
        continue;
    return true;
}
