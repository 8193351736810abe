#include "vm/exceptions/trace.h"

#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/types/method.h"

#include <string.h>

/* Most traces are a bare byte[] of entries. One that has more to hold is an object[] of this shape. */
typedef struct vm_trace_segment {
    obj_object header;
    uint64_t length;
    obj_array *entries;
    obj_object *earlier;
    obj_object *owners; /* A list of object[2]: a collectible context's owner, and the rest. */
} vm_trace_segment;

enum {
    FIRST_CAPACITY = 6,
    SEGMENT_LENGTH = 3,
};

static obj_array *try_vector(vm_class *class, size_t length, size_t element_size)
{
    if (length > INT32_MAX) return NULL;
    size_t size = OBJ_VECTOR_DATA_OFFSET + length * element_size;
    obj_array *vector = gc_allocate_variable(&vm_thread_current()->gc, class, size);
    if (vector) vector->length = (uint32_t)length;
    return vector;
}

static obj_array *try_entries(size_t count)
{
    return try_vector(vm_known.byte_array, count * sizeof(vm_trace_entry), 1);
}

static void publish(const vm_trace_recorder *recorder)
{
    if (recorder->segment) gc_store(&recorder->segment->entries, recorder->entries);
    gc_store(recorder->trace, recorder->segment ? &recorder->segment->header : &recorder->entries->header);
}

static bool need_segment(vm_trace_recorder *recorder)
{
    if (!recorder->segment)
        recorder->segment =
            (vm_trace_segment *)try_vector(vm_known.object_array, SEGMENT_LENGTH, sizeof(void *));
    return recorder->segment != NULL;
}

static bool grow(vm_trace_recorder *recorder)
{
    obj_object *earlier = recorder->entries ? NULL : *recorder->trace;
    if (earlier) {
        if (!need_segment(recorder)) return false;
        gc_store(&recorder->segment->earlier, earlier);
    }
    uint32_t capacity = recorder->capacity ? recorder->capacity * 4 : FIRST_CAPACITY;
    obj_array *entries = try_entries(capacity);
    if (!entries) return false;
    entries->length = recorder->count * sizeof(vm_trace_entry);
    if (recorder->entries) memcpy(entries->data, recorder->entries->data, entries->length);
    recorder->entries = entries;
    recorder->capacity = capacity;
    publish(recorder);
    return true;
}

static bool keep_context(vm_trace_recorder *recorder, vm_context *context)
{
    obj_array *link = try_vector(vm_known.object_array, 2, sizeof(void *));
    if (!link || !need_segment(recorder)) return false;
    obj_vector_set(link, 0, context->owner);
    obj_vector_set(link, 1, recorder->segment->owners);
    gc_store(&recorder->segment->owners, &link->header);
    recorder->last_context = context;
    publish(recorder);
    return true;
}

void vm_trace_record(vm_trace_recorder *recorder, const vm_frame *frame)
{
    if (recorder->count == recorder->capacity && !grow(recorder)) return;
    vm_context *context = frame->method->context;
    if (context->collectible && context != recorder->last_context && !keep_context(recorder, context)) return;

    /* The earlier segment may be shared and cannot be changed, so the flag for its last frame is kept on this
     * segment's first entry until the two are joined.      */
    bool marked = recorder->after_dispatch && recorder->count == 0 && recorder->segment;
    vm_trace_entry *entries = (vm_trace_entry *)recorder->entries->data;
    entries[recorder->count++] = (vm_trace_entry){frame->method, frame->il_offset, marked, frame->edition};
    BASE_STORE_RELEASE(&recorder->entries->length, (uint32_t)(recorder->count * sizeof *entries));
}

obj_object **vm_exception_trace_field(obj_object *exception)
{
    static vm_corelib_name field = VM_CORELIB_FIELD("System.Exception", "_stackTrace");
    return vm_corelib_field_in(exception, &field);
}

/* Gives the last segment's entries, and moves *trace to the one before. */
static const vm_trace_entry *take_segment(obj_object **trace, size_t *count)
{
    obj_array *entries = (obj_array *)*trace;
    const vm_trace_segment *segment = (vm_trace_segment *)*trace;
    *trace = NULL;
    if (segment->header.class == vm_known.object_array) {
        entries = BASE_LOAD_ACQUIRE(&segment->entries);
        *trace = segment->earlier;
    }
    *count = BASE_LOAD_ACQUIRE(&entries->length) / sizeof(vm_trace_entry);
    return (const vm_trace_entry *)entries->data;
}

const vm_trace_entry *vm_trace_entries(obj_object *trace, size_t *count)
{
    size_t total = 0, part_count;
    for (obj_object *rest = trace; rest; total += part_count)
        take_segment(&rest, &part_count);
    obj_array *joined = total ? try_entries(total) : NULL;
    *count = joined ? total : 0;
    if (!joined) return NULL;

    vm_trace_entry *entries = (vm_trace_entry *)joined->data;
    size_t end = total;
    for (obj_object *rest = trace; rest; end -= part_count) {
        const vm_trace_entry *part = take_segment(&rest, &part_count);
        part_count = BASE_MIN(part_count, end); /* Another thread may still be recording. */
        memcpy(entries + end - part_count, part, part_count * sizeof *part);
    }
    for (size_t i = 0; i < total; i++)
        entries[i].ends_earlier_trace = i + 1 < total && entries[i + 1].ends_earlier_trace;
    return entries;
}

const vm_trace_entry *vm_exception_trace(obj_object *exception, size_t *count)
{
    return vm_trace_entries(BASE_LOAD_ACQUIRE(vm_exception_trace_field(exception)), count);
}
