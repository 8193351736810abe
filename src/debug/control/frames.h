/* The program's threads and their calls. */
#ifndef GRAFT_DEBUG_CONTROL_FRAMES_H
#define GRAFT_DEBUG_CONTROL_FRAMES_H

#include "debug/control/symbols.h"
#include "debug/values/value.h"
#include "vm/threads/stack.h"

typedef struct debug_thread {
    uint32_t id;
    char name[200]; /* Or empty. */
} debug_thread;

typedef BASE_VECTOR(debug_thread) debug_threads;

/* By id: the first thread, and those that are in managed code or have a name. Stops the world. */
bool debug_list_threads(debug_threads *threads);

typedef struct debug_frame {
    uint32_t thread;
    debug_scope scope;
    const debug_body *body; /* NULL unless its code has probes. */
} debug_frame;

typedef BASE_VECTOR(debug_frame) debug_frames;

enum {
    DEBUG_MOST_FRAMES = 4096
};

/* Appends the innermost calls of a thread, while the program is suspended. There are none if it has ended, or
 * does not come to rest. Stops the world. */
bool debug_list_frames(uint32_t thread, debug_frames *frames);

/* For a frame of the calling thread. */
debug_frame debug_describe_frame(const vm_frame *frame);
/* For the frame that is at a probe of this body. */
debug_scope debug_scope_here(const debug_body *body);

BASE_INLINE meta_sequence_point debug_statement_of(const debug_scope *scope)
{
    return debug_statement_at((debug_source){scope->pdb, scope->pdb_token}, scope->il_offset, NULL);
}

#endif
