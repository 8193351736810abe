/* Walking a thread's calls without loading, locking or allocating. Adapters are left out. */
#ifndef GRAFT_DEBUG_PROFILE_FRAMES_H
#define GRAFT_DEBUG_PROFILE_FRAMES_H

#include "module/peek.h"

typedef struct debug_call {
    vm_method *method;  /* NULL for a native call whose method has not been loaded. */
    module_call native; /* Its module is NULL unless the call runs in one. */
    uint32_t il_offset; /* Or MODULE_UNKNOWN_OFFSET. */
    uint32_t edition;
    bool is_native; /* It runs in a module, or is generated machine code. */
} debug_call;

/* Returns whether to go on. */
typedef bool debug_call_visitor(void *context, const debug_call *call);

/* From the innermost call outward. The thread is the caller, at a poll, or is being kept outside. */
void debug_walk_calls(const vm_thread *thread, debug_call_visitor *visit, void *context);
/* The same for the calling thread, wherever it was. If it was running managed code, and `crash` does not show
 * where, the calls of its innermost activation are left out. */
void debug_walk_crashed_calls(const base_crash_context *crash, debug_call_visitor *visit, void *context);

#endif
