/* Copying, clearing and comparing memory: System.Buffer, and SpanHelpers' loops over bytes. A span of no
 * length may be a null reference, which the C library must not be given. */
#include "corelib/fast_paths/span.h"
#include "vm/objects/object.h"
#include "vm/threads/poll.h"

#include <string.h>

enum {
    LONGEST_AT_ONCE = 64 << 10 /* In bytes: a few microseconds between safe points. */
};

typedef struct long_job {
    void *destination;
    const void *source; /* NULL to fill. */
    size_t size;
    uint8_t value;
} long_job;

static void do_long_job(void *argument)
{
    const long_job *job = argument;
    if (job->source)
        memmove(job->destination, job->source, job->size);
    else
        memset(job->destination, job->value, job->size);
}

/* The job keeps its objects alive, and they hold no references, so the collector need not wait for it. */
static BASE_NOINLINE void run_long_job(void *destination, const void *source, size_t size, uint8_t value)
{
    gc_run_outside(do_long_job, &(long_job){destination, source, size, value});
}

static void move(void *destination, const void *source, size_t size)
{
    if (!size || !corelib_can_access_both(destination, source, size)) return;
    if (BASE_LIKELY(size <= LONGEST_AT_ONCE))
        memmove(destination, source, size);
    else
        run_long_job(destination, source, size, 0);
}

static BASE_NOINLINE void move_references_in_pieces(uint8_t *destination, const uint8_t *source, size_t size)
{
    bool goes_forward = (uintptr_t)destination - (uintptr_t)source >= size;
    for (size_t done = 0; done < size; done += LONGEST_AT_ONCE) {
        size_t piece = BASE_MIN(size - done, (size_t)LONGEST_AT_ONCE),
               start = goes_forward ? done : size - done - piece;
        gc_move(destination + start, source + start, piece);
        vm_safe_point();
    }
}

static void move_references(void *destination, const void *source, size_t size)
{
    if (!size || !corelib_can_access_both(destination, source, size)) return;
    if (BASE_LIKELY(size <= LONGEST_AT_ONCE))
        gc_move(destination, source, size);
    else
        move_references_in_pieces(destination, source, size);
}

static void fill(void *destination, uint32_t value, size_t size)
{
    if (!size || !corelib_can_access(destination, size)) return;
    if (BASE_LIKELY(size <= LONGEST_AT_ONCE))
        memset(destination, (uint8_t)value, size);
    else
        run_long_job(destination, NULL, size, (uint8_t)value);
}

static void clear(void *destination, size_t size)
{
    fill(destination, 0, size);
}

static void clear_references(uintptr_t *words, size_t count)
{
    if (!corelib_can_access(words, count)) return;
    for (size_t i = 0; i < count;) {
        if (i) vm_safe_point();
        for (size_t end = BASE_MIN(count, i + LONGEST_AT_ONCE / sizeof *words); i < end; i++)
            ((volatile uintptr_t *)words)[i] = 0;
    }
}

static bool sequence_equal(const void *first, const void *second, size_t size)
{
    if (size == 0 || first == second) return true;
    return corelib_can_access_both(first, second, size) && memcmp(first, second, size) == 0;
}

size_t corelib_common_prefix(const void *first, const void *second, size_t size)
{
    if (first == second || !corelib_can_access_both(first, second, size)) return size;
    const uint8_t *left = first, *right = second;
    size_t done = 0;
    for (; done + 8 <= size; done += 8) {
        uint64_t difference = base_read64(left + done) ^ base_read64(right + done);
        if (difference) return done + base_trailing_zeros(difference) / 8;
    }
    while (done < size && left[done] == right[done])
        done++;
    return done;
}

static int32_t compare_bytes(const uint8_t *first, int32_t first_length, const uint8_t *second,
                             int32_t second_length)
{
    size_t shared = (size_t)BASE_MIN(first_length, second_length);
    size_t same = corelib_common_prefix(first, second, shared);
    return same < shared ? first[same] - second[same] : first_length - second_length;
}

#define SPAN_HELPERS "System.SpanHelpers::"

const vm_routine corelib_memory_routines[] = {
    VM_ROUTINE("Buffer_MemMove", move, VM_ROUTINE_FAULTS),
    VM_ROUTINE("Buffer_Clear", clear, VM_ROUTINE_FAULTS),
    VM_ROUTINE("System.Buffer::BulkMoveWithWriteBarrier", move_references, CORELIB_ON_SPANS),
    VM_BYPASSED("System.Buffer::BulkMoveWithWriteBarrierInternal"),
    VM_ROUTINE(SPAN_HELPERS "Memmove", move, CORELIB_ON_SPANS),
    VM_ROUTINE(SPAN_HELPERS "Fill(Byte&,Byte,UIntPtr)", fill, CORELIB_ON_SPANS),
    VM_ROUTINE(SPAN_HELPERS "ClearWithoutReferences", clear, CORELIB_ON_SPANS),
    VM_ROUTINE(SPAN_HELPERS "ClearWithReferences", clear_references, CORELIB_ON_SPANS),
    VM_ROUTINE(SPAN_HELPERS "SequenceEqual(Byte&,Byte&,UIntPtr)", sequence_equal, CORELIB_ON_SPANS),
    VM_ROUTINE(SPAN_HELPERS "SequenceCompareTo(Byte&,Int32,Byte&,Int32)", compare_bytes, CORELIB_ON_SPANS),
    VM_ROUTINE(SPAN_HELPERS "CommonPrefixLength(Byte&,Byte&,UIntPtr)", corelib_common_prefix,
               CORELIB_ON_SPANS),
    VM_ROUTINES_END,
};
