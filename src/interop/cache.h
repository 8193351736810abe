/* What this module has worked out about classes and methods. Thread-safe; an entry goes when its load context
 * does. */
#ifndef GRAFT_INTEROP_CACHE_H
#define GRAFT_INTEROP_CACHE_H

#include "vm/loader/context.h"

/* At most eight: they share a word with the subject's address. */
typedef enum interop_topic {
    INTEROP_TOPIC_LAYOUT,
    INTEROP_TOPIC_RAW_LAYOUT,
    INTEROP_TOPIC_STUB, /* Of a struct, or of a function pointer's type. */
    INTEROP_TOPIC_MARSHALERS,
    INTEROP_TOPIC_CALL_PLAN,
    INTEROP_TOPIC_CALLBACK_PLAN,
    INTEROP_TOPIC_FUNCTION,
    INTEROP_TOPIC_ENTRY_POINT,
    /* These are of a class, so they can reuse the numbers of those that are only of a method. */
    INTEROP_TOPIC_ANY = INTEROP_TOPIC_CALL_PLAN,
    INTEROP_TOPIC_UTF16_ANY = INTEROP_TOPIC_CALLBACK_PLAN,
} interop_topic;

void *interop_cache_find(const void *subject, interop_topic topic);
/* Returns the value, or the one that another thread stored first. */
void *interop_cache_add(vm_context *context, const void *subject, interop_topic topic, void *value,
                        base_error *error);

/* vm_context_allocate, with an error. */
void *interop_allocate(vm_context *context, size_t size, base_error *error);

#endif
