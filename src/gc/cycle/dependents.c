#include "gc/cycle/dependents.h"

#include "base/hash.h"
#include "base/system.h"
#include "gc/cycle/mark.h"

#include <string.h>

enum {
    FEW_BUCKETS = 1024 /* Enough for most programs, and for any if there is no memory for more. */
};

/* Handles are chained through `next`, which no other thread touches, even if it frees them. */
static gc_handle *few_buckets[FEW_BUCKETS];
static gc_handle **buckets = few_buckets;
static size_t bucket_count = FEW_BUCKETS;
static size_t waiting;

void gc_dependents_begin(size_t count)
{
    if (count <= FEW_BUCKETS) return;
    size_t wanted = (size_t)1 << (64 - base_leading_zeros(count - 1));
    gc_handle **pages = base_pages_reserve(wanted * sizeof *pages);
    if (!pages) return;
    buckets = pages;
    bucket_count = wanted;
}

static gc_handle **bucket_of(const void *key)
{
    return &buckets[base_hash_pointer(key) & (bucket_count - 1)];
}

void gc_dependents_add(void *queue, gc_handle *handle, void *key)
{
    uint32_t marking = BASE_LOAD_RELAXED(&gc_marking);
    const void *value = gc_handle_get_dependent(handle);
    if (!gc_is_condemned(key, marking)) {
        gc_shade(queue, value);
    } else if (gc_is_condemned(value, marking)) {
        handle->next = *bucket_of(key);
        *bucket_of(key) = handle;
        waiting++;
    }
}

void gc_dependents_follow(gc_packet **queue, const void *object)
{
    for (gc_handle **place = bucket_of(object), *handle; (handle = *place);) {
        if (gc_handle_peek(handle) != object) {
            place = &handle->next;
            continue;
        }
        *place = handle->next;
        waiting--;
        gc_shade(queue, gc_handle_get_dependent(handle));
    }
}

bool gc_dependents_are_waiting(void)
{
    return waiting != 0;
}

void gc_dependents_end(void)
{
    if (buckets != few_buckets)
        base_pages_release((void *)buckets, bucket_count * sizeof *buckets);
    else if (waiting)
        memset((void *)few_buckets, 0, sizeof few_buckets);
    buckets = few_buckets;
    bucket_count = FEW_BUCKETS;
    waiting = 0;
}
