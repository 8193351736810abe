/* The C# frames of a thread that has crashed, with their names and lines. */
#ifndef GRAFT_DEBUG_PROFILE_CRASH_H
#define GRAFT_DEBUG_PROFILE_CRASH_H

#include "base/compiler.h"

/* See graft_frame. */
typedef struct debug_crash_frame {
    const char *method, *assembly, *file;
    uint32_t line;
    int32_t il_offset;
    uint32_t token;
    bool is_native;
} debug_crash_frame;

typedef bool debug_crash_visitor(void *context, const debug_crash_frame *frame);

/* For the calling thread's signal handler: it takes no lock, and uses no heap. */
void debug_crash_frames(const void *system_context, debug_crash_visitor *visit, void *context);

#endif
