/* Ending a thread's calls from another thread.
 *
 * A thread begins and ends its own watches, which nest. To abort one is to throw ThreadAbortException at the
 * thread's polls, in rounds of rising force, until the watch ends. The first round picks a place where an
 * exception does no harm, and lets every handler run. Only code that goes on regardless meets the later ones.
 */
#ifndef GRAFT_DEBUG_PROFILE_WATCHDOG_H
#define GRAFT_DEBUG_PROFILE_WATCHDOG_H

#include "vm/threads/thread.h"

/* Never 0, and never used twice, so an abort that comes too late cannot hit another call. */
typedef uint64_t debug_watch;

/* For the calling thread, which must end it before it detaches. 0 if memory has run out. */
debug_watch debug_watch_begin(vm_thread *thread);
/* Says whether it was aborted. Does nothing for a watch that is not the calling thread's. */
bool debug_watch_end(debug_watch watch);

/* Waits for the watch to end, and returns false if it has not after the last round. Each round lasts for
 * `grace` nanoseconds, and for as long again once it has thrown. */
bool debug_watch_abort(debug_watch watch, uint64_t grace);

#endif
