/* What this module has worked out about classes and methods. Thread-safe; an entry goes when its load context
 * does. */
#ifndef GRAFT_INTEROP_CACHE_H
#define GRAFT_INTEROP_CACHE_H

#include "vm/loader/context.h"

/* At most eight: they share a word with the subject's address. */
typedef enum native_topic {
    NATIVE_TOPIC_LAYOUT,
    NATIVE_TOPIC_RAW_LAYOUT,
    NATIVE_TOPIC_STUB, /* Of a struct, or of a function pointer's type. */
    NATIVE_TOPIC_MARSHALERS,
    NATIVE_TOPIC_CALL_PLAN,
    NATIVE_TOPIC_CALLBACK_PLAN,
    NATIVE_TOPIC_FUNCTION,
    NATIVE_TOPIC_ENTRY_POINT,
    /* These are of a class, so they can reuse the numbers of those that are only of a method. */
    NATIVE_TOPIC_ANY = NATIVE_TOPIC_CALL_PLAN,
    NATIVE_TOPIC_UTF16_ANY = NATIVE_TOPIC_CALLBACK_PLAN,
} native_topic;

void *native_cache_find(const void *subject, native_topic topic);
/* Returns the value, or the one that another thread stored first. */
void *native_cache_add(vm_context *context, const void *subject, native_topic topic, void *value,
                       base_error *error);

/* vm_context_allocate, with an error. */
void *native_allocate(vm_context *context, size_t size, base_error *error);

#endif
