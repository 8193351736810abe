/* A load context's memory, and what it keeps alive. */
#include "base/hash.h"
#include "base/memory.h"
#include "vm/loader/loader.h"
#include "vm/objects/object.h"
#include "vm/threads/thread.h"

enum {
    /* Chunks start small, since each DynamicMethod is a context. */
    FIRST_CHUNK_SIZE = 192,
    LARGEST_CHUNK_SIZE = 960,
    LARGEST_SHARED_BLOCK = FIRST_CHUNK_SIZE,
};

/* An object[] is scanned whole, so it can hold any mix of references and other data. */
static obj_array *new_heap_block(size_t words)
{
    size_t size = sizeof(obj_array) + words * sizeof(void *);
    obj_array *block = gc_allocate_variable(&vm_thread_current()->gc, vm_known.object_array, size);
    if (block) block->length = (uint32_t)words;
    return block;
}

/* The owner's one element starts a circular list of the context's scanned chunks, so a pointer to any chunk
 * keeps the owner alive. */
obj_object *vm_context_new_owner(void)
{
    obj_array *owner = new_heap_block(1);
    if (owner) obj_vector_set(owner, 0, owner);
    return (obj_object *)owner;
}

static void *allocate_aligned(vm_context *context, size_t size, size_t alignment, base_error *error)
{
    base_mutex_lock(&context->lock);
    void *memory = base_arena_alloc_aligned(&context->arena, size, alignment);
    base_mutex_unlock(&context->lock);
    if (!memory) base_fail_out_of_memory(error);
    return memory;
}

void *vm_allocate(vm_context *context, size_t size, base_error *error)
{
    return allocate_aligned(context, size, sizeof(void *), error);
}

void *vm_context_allocate(vm_context *context, size_t size)
{
    return vm_allocate(context, size, NULL);
}

static uint8_t *new_scanned_chunk(vm_context *context, size_t size)
{
    if (!context->collectible) return gc_root_allocate(size);
    obj_array *chunk = new_heap_block(1 + size / sizeof(void *));
    if (!chunk) return NULL;
    void **head = (void **)((obj_array *)context->owner)->data;
    void **link = (void **)chunk->data;
    do
        gc_store(link, BASE_LOAD_ACQUIRE(head));
    while (gc_compare_exchange(head, chunk, *link) != *link);
    return (uint8_t *)(link + 1);
}

static uint8_t *new_anchored_chunk(vm_context *context, size_t size)
{
    void *chunk = vm_context_allocate_code(context, size);
    if (!chunk || vm_context_on_free(context, NULL, chunk)) return chunk;
    vm_context_free_code(chunk);
    return NULL;
}

typedef uint8_t *chunk_maker(vm_context *context, size_t size);

static void *allocate_in(vm_context *context, vm_space *space, chunk_maker *new_chunk, size_t size)
{
    if (size > LARGEST_SHARED_BLOCK) return new_chunk(context, size);

    base_mutex_lock(&context->lock);
    uint8_t *memory = size <= space->left ? space->next : NULL;
    uint32_t chunk_size = BASE_MIN(space->chunk_size + FIRST_CHUNK_SIZE, (uint32_t)LARGEST_CHUNK_SIZE);
    if (memory) *space = (vm_space){memory + size, space->left - (uint32_t)size, space->chunk_size};
    base_mutex_unlock(&context->lock);
    if (memory) return memory;

    memory = new_chunk(context, chunk_size);
    if (!memory) return NULL;
    base_mutex_lock(&context->lock);
    *space = (vm_space){memory + size, chunk_size - (uint32_t)size, chunk_size};
    base_mutex_unlock(&context->lock);
    return memory;
}

void *vm_context_allocate_scanned(vm_context *context, size_t size)
{
    return allocate_in(context, &context->scanned, new_scanned_chunk,
                       base_align(BASE_MAX(size, 1), sizeof(void *)));
}

void *vm_allocate_anchored(vm_context *context, size_t size, size_t alignment, base_error *error)
{
    if (!context->collectible) return allocate_aligned(context, size, alignment, error);
    size_t padding = alignment > sizeof(void *) ? alignment : 0;
    size = base_align(BASE_MAX(size, 1), sizeof(void *)) + padding;
    uint8_t *memory = allocate_in(context, &context->anchored, new_anchored_chunk, size);
    if (!memory) base_fail_out_of_memory(error);
    return memory ? memory + (-(uintptr_t)memory & (alignment - 1)) : NULL;
}

void *vm_context_allocate_code(vm_context *context, size_t size)
{
    if (!context->collectible) return base_allocate(size);
    return gc_anchor_allocate(&vm_thread_current()->gc, context->owner, size);
}

void vm_context_free_code(void *code)
{
    if (gc_object_containing(code))
        gc_anchor_free(code);
    else
        base_free(code);
}

bool vm_context_keep(vm_context *context, obj_object *object)
{
    obj_object **slot = vm_context_allocate_scanned(context, sizeof *slot);
    if (slot) gc_store(slot, object);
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
