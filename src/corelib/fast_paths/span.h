/* What the routines that work on spans share. Unsafe code can make a span near null that is not empty. */
#ifndef GRAFT_CORELIB_FAST_PATHS_SPAN_H
#define GRAFT_CORELIB_FAST_PATHS_SPAN_H

#include "corelib/corelib.h"
#include "vm/exceptions/exception.h"
#include "vm/mirrors.h"

/* As CORELIB_FASTER, for a routine that calls corelib_can_access. */
#define CORELIB_ON_SPANS (VM_ROUTINE_REPLACES | VM_ROUTINE_FAULTS)

/* A Span<T> or ReadOnlySpan<T>. */
typedef vm_mirror_span corelib_span;

/* Each throws if it is false. */
BASE_INLINE bool corelib_can_access(const void *items, size_t length)
{
    return BASE_LIKELY(!obj_is_near_null(items)) || !length ||
           (vm_throw_fault(VM_FAULT_NULL_REFERENCE), false);
}

BASE_INLINE bool corelib_can_access_both(const void *first, const void *second, size_t length)
{
    return corelib_can_access(first, length) && corelib_can_access(second, length);
}

#endif
