/* Stopping all threads, and running work on one that has stopped.
 *
 * While the program is suspended, each thread parks at its next probe or poll. One that is waiting, or is in
 * the host's code, goes on until it gets there. Probes follow each call and precede each return, and a throw
 * parks too, so no frame that has probes ends during a suspension, on any thread. */
#ifndef GRAFT_DEBUG_CONTROL_SUSPENSION_H
#define GRAFT_DEBUG_CONTROL_SUSPENSION_H

#include "debug/control/control.h"
#include "vm/exceptions/abort.h"

/* Not zero while every probe must call in. */
extern uint8_t debug_all_armed;

enum {
    DEBUG_ARMED_TO_SUSPEND = 1 << 0,
    DEBUG_ARMED_TO_STEP = 1 << 1,
    DEBUG_ARMED_TO_CANCEL = 1 << 2,
};

/* ---- For the program's threads ---- */

/* Says whether it parked. If the thread's job has been cancelled, it throws instead. */
bool debug_park_if_suspended(bool is_in_app);
/* The same for a thread that is throwing already. */
bool debug_park_without_throwing(bool is_in_app);
/* Suspends the program, tells the listener, and parks. If the program was suspended already, it only parks,
 * and returns false. */
bool debug_stop_here(debug_stop stop);

/* The controller never parks, nor does a thread that is running a job. */
bool debug_is_exempt(void);
/* Whether the thread runs code for the debugger, in which nothing stops the program. */
bool debug_is_evaluating(void);

/* ---- For the controller ---- */

/* The time is what debug_begin_evaluation allows. */
void debug_begin_control(uint32_t milliseconds);
void debug_end_control(void);

/* Prefers to report this thread. Does nothing if the program is suspended. */
void debug_pause(uint32_t thread);
void debug_resume(void);
/* What suspended the program. False if it is running. */
bool debug_current_stop(debug_stop *stop);

/* Between requests, that can only be a job that was given up on. */
bool debug_is_running_job(uint32_t thread);

/* Work that may run the program's code, and so may never end. Set the first two members, and zero the rest.
 */
typedef struct debug_job {
    void (*run)(struct debug_job *self);
    void (*discard)(struct debug_job *self);
    bool is_cancelled;

    struct debug_job *next;
    vm_thread *runner;
    vm_abort_force due_abort;
    uint8_t earlier_abort; /* The runner's, which may have stopped in the middle of a watchdog's abort. */
    bool is_done, is_abandoned;
    bool is_evaluation;
    uint32_t ticks; /* For which an evaluation has run. */
} debug_job;

/* Runs it on that thread if it is parked, and otherwise on a new one. After so long it is cancelled: its
 * waits are interrupted, and its code throws. Returns false if it has still not ended; it is then discarded
 * whenever it does, and the caller must not touch it again. */
bool debug_run_job(debug_job *job, uint32_t thread, uint32_t milliseconds);

/* Around a condition or a log point, on the program's own thread, with a zeroed job. It is cancelled in the
 * same way once it has run for too long. Time in which the program is suspended does not count. */
void debug_begin_evaluation(debug_job *job);
void debug_end_evaluation(debug_job *job);

#endif
