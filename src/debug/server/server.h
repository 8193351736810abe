/* The debugger's way in: a thread that listens on a local socket, and one that serves whoever has shown the
 * secret. They speak the Debug Adapter Protocol. The program never waits for either, but while it is
 * suspended.
 */
#ifndef GRAFT_DEBUG_SERVER_SERVER_H
#define GRAFT_DEBUG_SERVER_SERVER_H

#include "base/stream.h"
#include "graft.h"

enum {
    DEBUG_SHORTEST_SECRET = 16
};

/* Applies a patch as the host would, with its callbacks. */
typedef graft_status debug_patcher(const graft_patch *patches, size_t count, graft_report **report,
                                   graft_error *error);

/* Copies the path and the secret. A port of 0 is replaced by the one that it got. */
bool debug_server_start(base_local_address *address, const char *secret, debug_patcher *patcher,
                        base_error *error);
/* Until a client has attached and set its breakpoints. False if none has by the deadline, or the server
 * stops. */
bool debug_server_wait(uint64_t deadline);
/* Ends the session too, and waits for both threads. Does nothing if it is not listening. */
void debug_server_stop(void);

#endif
