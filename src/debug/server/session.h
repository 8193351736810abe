/* One client's session, from its `attach` on. Only the session's thread uses what is here, but for the
 * outbox. */
#ifndef GRAFT_DEBUG_SERVER_SESSION_H
#define GRAFT_DEBUG_SERVER_SESSION_H

#include "debug/protocol/wire.h"
#include "debug/server/server.h"

typedef struct debug_session {
    /* The server's. */
    debug_patcher *patcher;
    void (*on_configured)(void);
    /* From `initialize`. */
    uint32_t first_line, first_column;
    bool takes_invalidation;

    bool stops_at_entry;
    bool was_launched;
    bool has_ended;
    uint32_t milliseconds_to_evaluate;
} debug_session;

extern debug_session debug_client;
extern debug_outbox debug_to_client;

typedef struct debug_request {
    json_object *arguments;
    json_object *body;                           /* Of the response. */
    void (*then)(struct debug_request *request); /* What must come after the response, or NULL. */
    base_error error;
} debug_request;

typedef bool debug_handler(debug_request *request);

#define debug_refuse(request, ...) base_fail(&(request)->error, BASE_ERROR_ARGUMENT, __VA_ARGS__)

/* The calling thread is inside, and becomes the controller. Each of the first two responds. */
void debug_session_begin(json_object *initialize, json_object *attach);
void debug_session_handle(json_object *message);
void debug_session_end(void);

/* ---- inspection.c ---- */

debug_handler debug_on_threads, debug_on_stack_trace, debug_on_scopes, debug_on_variables,
    debug_on_set_variable, debug_on_evaluate, debug_on_set_expression, debug_on_exception_info;
/* Forgets the frames and values that the client has been given numbers for. No number is used again. */
void debug_forget_inspected(void);
/* Has each stack read again when it is next asked for. The numbers stay good. */
void debug_forget_stacks(void);

/* ---- changes.c ---- */

debug_handler debug_on_apply_changes;

#endif
