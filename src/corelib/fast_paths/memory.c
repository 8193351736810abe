/* Copying, clearing and comparing memory: System.Buffer, and SpanHelpers' loops over bytes. A span of no
 * length may be a null reference, which the C library must not be given. */
#include "corelib/fast_paths/span.h"
#include "vm/objects/bulk.h"
#include "vm/objects/object.h"
#include "vm/threads/poll.h"

#include <string.h>

static void move(void *destination, const void *source, size_t size)
{
    if (size && corelib_can_access_both(destination, source, size)) obj_move_bytes(destination, source, size);
}

static void move_references(void *destination, const void *source, size_t size)
{
    if (size && corelib_can_access_both(destination, source, size))
        obj_move_references(destination, source, size);
}

static void fill(void *destination, uint32_t value, size_t size)
{
    if (size && corelib_can_access(destination, size)) obj_fill_bytes(destination, (uint8_t)value, size);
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
        for (size_t end = BASE_MIN(count, i + OBJ_LONGEST_AT_ONCE / sizeof *words); i < end; i++)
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
