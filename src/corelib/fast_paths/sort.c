/* Sorting numbers. Equal ones cannot be told apart, so any method gives CoreLib's result. */
#include "corelib/fast_paths/span.h"

#include <math.h>

enum {
    LONGEST_INSERTED = 16,
    LONGEST_INSIDE = 1024, /* A longer sort goes outside, so that the collector need not wait for it. */
};

typedef struct sort_job {
    bool (*divide)(void *items, size_t count, int32_t depth);
    void *items;
    size_t count;
    int32_t depth;
    bool is_sorted;
} sort_job;

static void do_job(void *argument)
{
    sort_job *job = argument;
    job->is_sorted = job->divide(job->items, job->count, job->depth);
}

BASE_INLINE bool run(sort_job job)
{
    if (job.count <= LONGEST_INSIDE) return job.divide(job.items, job.count, job.depth);
    gc_run_outside(do_job, &job);
    return job.is_sorted;
}

/* A quicksort with no branch in its inner loop. It gives up, leaving the same numbers in some order, once its
 * pivots have been too poor: CoreLib's own sort then bounds the time. */
#define DEFINE_SORT(name, type)                                                                   \
    static void insert_##name(type items[], size_t count)                                         \
    {                                                                                             \
        for (size_t next = 1; next < count; next++) {                                             \
            type item = items[next];                                                              \
            size_t at = next;                                                                     \
            for (; at && item < items[at - 1]; at--)                                              \
                items[at] = items[at - 1];                                                        \
            items[at] = item;                                                                     \
        }                                                                                         \
    }                                                                                             \
    BASE_INLINE size_t partition_##name(type items[], size_t count, type pivot, bool takes_equal) \
    {                                                                                             \
        size_t before = 0;                                                                        \
        for (size_t i = 0; i < count; i++) {                                                      \
            type item = items[i];                                                                 \
            items[i] = items[before];                                                             \
            items[before] = item;                                                                 \
            before += takes_equal ? item <= pivot : item < pivot;                                 \
        }                                                                                         \
        return before;                                                                            \
    }                                                                                             \
    static bool divide_##name(void *start, size_t count, int32_t depth)                           \
    {                                                                                             \
        type *items = start; /* NOLINT(bugprone-macro-parentheses) */                             \
        while (count > LONGEST_INSERTED) {                                                        \
            if (depth-- <= 0) return false;                                                       \
            type samples[] = {items[count / 4], items[count / 2], items[count - count / 4]};      \
            insert_##name(samples, BASE_COUNT(samples));                                          \
            size_t done = partition_##name(items, count, samples[1], false);                      \
            /* With nothing less than the pivot, its equals are next. */                          \
            if (!done)                                                                            \
                done = partition_##name(items, count, samples[1], true);                          \
            else if (!divide_##name(items, done, depth))                                          \
                return false;                                                                     \
            items += done;                                                                        \
            count -= done;                                                                        \
        }                                                                                         \
        insert_##name(items, count);                                                              \
        return true;                                                                              \
    }

#define DEFINE_FOR_INTEGERS(name, type)                                                         \
    DEFINE_SORT(name, type)                                                                     \
    static bool sort_##name(const corelib_span *keys, int32_t depth)                            \
    {                                                                                           \
        return !obj_is_near_null(keys->items) &&                                                \
               run((sort_job){divide_##name, keys->items, (size_t)keys->length, depth, false}); \
    }

/* CoreLib has already set the NaNs aside. Where -0 goes among zeros depends on the method. */
#define DEFINE_FOR_REALS(name, type)                                                            \
    DEFINE_SORT(name, type)                                                                     \
    static bool sort_##name(const corelib_span *keys, int32_t depth)                            \
    {                                                                                           \
        const type *items = keys->items;                                                        \
        if (obj_is_near_null(items)) return false;                                              \
        for (int32_t i = 0; i < keys->length; i++)                                              \
            if (items[i] == 0 && signbit(items[i])) return false;                               \
        return run((sort_job){divide_##name, keys->items, (size_t)keys->length, depth, false}); \
    }

DEFINE_FOR_INTEGERS(int32, int32_t)
DEFINE_FOR_INTEGERS(uint32, uint32_t)
DEFINE_FOR_INTEGERS(int64, int64_t)
DEFINE_FOR_INTEGERS(uint64, uint64_t)
DEFINE_FOR_REALS(float32, float)
DEFINE_FOR_REALS(float64, double)

#define ROW(type, function)                                                                          \
    VM_ROUTINE("System.Collections.Generic.GenericArraySortHelper`1<" type ">::IntroSort", function, \
               VM_ROUTINE_SHORTCUT | VM_ROUTINE_FAULTS)

const vm_routine corelib_sort_routines[] = {
    ROW("Int32", sort_int32),
    ROW("UInt32", sort_uint32),
    ROW("Int64", sort_int64),
    ROW("UInt64", sort_uint64),
    ROW("Single", sort_float32),
    ROW("Double", sort_float64),
    VM_ROUTINES_END,
};
