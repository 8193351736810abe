/* Fatal faults, such as a bad pointer's. But for base_crashes_observe, all of this is safe in a signal
 * handler: it takes no lock, uses no heap, and leaves errno alone. */
#ifndef GRAFT_BASE_OS_CRASH_H
#define GRAFT_BASE_OS_CRASH_H

#include "base/file.h"

/* Where a thread was. What is not known is zero. */
typedef struct base_crash_context {
    uintptr_t instruction, stack;
    uintptr_t registers[32]; /* The general ones, in no order. */
} base_crash_context;

/* From what the system gives a handler, which may be NULL. */
base_crash_context base_crash_context_of(const void *system_context);

/* Whether these few bytes can be read. */
bool base_crash_can_read(const void *address, size_t size);
/* As base_file_map. */
bool base_crash_map_file(const char *path, base_mapping *mapping);
/* To the standard error stream. */
void base_crash_write(const char *text);

/* For the owner of the process, once. `observe` is called on the first thread that faults or aborts, with
 * words such as "SIGSEGV". Then the fault takes the course that it would have taken. */
void base_crashes_observe(void (*observe)(const char *fault, const void *system_context));

#endif
