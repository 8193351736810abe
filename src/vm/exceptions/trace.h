/* The frames that an exception has passed, kept in Exception._stackTrace.
 *
 * Each first pass records one segment, which is never changed afterwards. So a rethrow copies nothing, and
 * ExceptionDispatchInfo's snapshot is the trace itself. A trace keeps its collectible methods alive. Nothing
 * here throws: when memory is short, frames are left out. */
#ifndef GRAFT_VM_EXCEPTIONS_TRACE_H
#define GRAFT_VM_EXCEPTIONS_TRACE_H

#include "vm/threads/stack.h"

typedef struct vm_trace_entry {
    vm_method *method;
    uint32_t il_offset : 31;
    uint32_t ends_earlier_trace : 1; /* ExceptionDispatchInfo threw it again after this frame. */
    uint32_t edition;
} vm_trace_entry;

/* It must be on the C stack, where the collector sees it. Only the first two members are the caller's. */
typedef struct vm_trace_recorder {
    obj_object **trace;
    bool after_dispatch; /* ExceptionDispatchInfo is throwing. */
    uint32_t count;
    uint32_t capacity;
    obj_array *entries;
    struct vm_trace_segment *segment;
    vm_context *last_context;
} vm_trace_recorder;

/* The trace is complete after each call, so a filter may read it. */
void vm_trace_record(vm_trace_recorder *recorder, const vm_frame *frame);

/* The address of an exception's _stackTrace. */
obj_object **vm_exception_trace_field(obj_object *exception);

/* Innermost first. The result points into the heap: it is valid while both it and the trace are held. */
const vm_trace_entry *vm_trace_entries(obj_object *trace, size_t *count);
const vm_trace_entry *vm_exception_trace(obj_object *exception, size_t *count);

#endif
