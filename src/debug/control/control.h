/* Stopping and steering the program. Nothing in this folder knows the protocol.
 *
 * One thread, the controller, makes all the calls that this folder's headers offer to the server. The
 * program's threads come in through probes, polls and exceptions, and tell the listener what has happened. */
#ifndef GRAFT_DEBUG_CONTROL_CONTROL_H
#define GRAFT_DEBUG_CONTROL_CONTROL_H

#include "vm/vm.h"

typedef enum debug_reason {
    DEBUG_STOPPED_AT_ENTRY,
    DEBUG_STOPPED_AT_LINE,
    DEBUG_STOPPED_AT_FUNCTION,
    DEBUG_STOPPED_BY_STEP,
    DEBUG_STOPPED_BY_PAUSE,
    DEBUG_STOPPED_BY_PROGRAM, /* Debugger.Break */
    DEBUG_STOPPED_BY_THROW,
    DEBUG_STOPPED_BY_UNHANDLED,
} debug_reason;

typedef struct debug_stop {
    debug_reason reason;
    uint32_t thread;        /* Its ManagedThreadId. */
    uint32_t breakpoint;    /* Or 0. */
    obj_object *exception;  /* Or NULL. The stopped thread keeps it alive. */
    uint32_t hidden_frames; /* So many of its innermost frames are about to return, and are not shown. */
} debug_stop;

/* How a breakpoint is bound. */
typedef struct debug_binding {
    uint32_t id;
    uint32_t line, column; /* 0 if it is not. */
    char problem[400];     /* Why not. */
} debug_binding;

/* Any thread may call these, also just after debug_detach. */
typedef struct debug_listener {
    void (*stopped)(const debug_stop *stop);
    void (*output)(const char *text);
    void (*rebound)(const debug_binding *binding);
} debug_listener;

extern const debug_listener *debug_events;

/* Makes the calling thread the controller. Assemblies that were built for debugging get probes throughout,
 * and so do the others unless `keeps_optimized`: then only while they are stepped through or have
 * breakpoints. A condition or a log point may run for `milliseconds`. */
void debug_attach(const debug_listener *listener, bool keeps_optimized, uint32_t milliseconds);
/* Forgets all that was set, and lets the program run on with its usual code. */
void debug_detach(void);

/* A list of full or simple names of exception types, separated by commas or spaces; "" for any, and NULL for
 * none. A name after '!' is excluded. */
bool debug_break_on_exceptions(const char *thrown, const char *unhandled);

#endif
