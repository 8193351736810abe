/* Threads and locks of the operating system. They know nothing of the collector, but for one hook through
 * which all of base blocks: a contended lock, a wait, a sleep, a file's contents, a library or a child. */
#ifndef GRAFT_BASE_THREAD_H
#define GRAFT_BASE_THREAD_H

#include "base/error.h"
#include "base/os/handles.h"

typedef void base_thread_function(void *argument);

/* Calls a function that may block, through the hook if one has been set. */
void base_run_blocking(base_thread_function *function, void *argument);
void base_set_blocking_hook(void (*hook)(base_thread_function *function, void *argument));

/* Not recursive, and unlocked by the thread that locked it. */
typedef struct base_mutex {
    base_os_mutex handle;
    const void *holder; /* Kept only for assertions. */
} base_mutex;

#define BASE_MUTEX_INIT          \
    {                            \
        BASE_OS_MUTEX_INIT, NULL \
    }

void base_mutex_init(base_mutex *mutex);
void base_mutex_destroy(base_mutex *mutex);
void base_mutex_lock(base_mutex *mutex);
/* For a mutex that is never held for long. It spins first, and blocks without the hook. */
void base_mutex_lock_briefly(base_mutex *mutex);
bool base_mutex_try_lock(base_mutex *mutex);
void base_mutex_unlock(base_mutex *mutex);
/* Whether the calling thread holds it. Only for use in BASE_ASSERT. */
bool base_mutex_is_held(const base_mutex *mutex);
/* Blocks at once, and without the hook. */
void base_mutex_lock_directly(base_mutex *mutex);

/* For base/os, which calls it after taking the mutex and before releasing it. */
void base_mutex_set_holder(base_mutex *mutex, bool holds);
#ifdef NDEBUG
#define base_mutex_note_holding(mutex, holds) ((void)0)
#else
#define base_mutex_note_holding base_mutex_set_holder
#endif

/* A wait may end early, so test the awaited state in a loop. */
typedef struct base_condition {
    base_os_condition handle;
} base_condition;

#define BASE_CONDITION_INIT    \
    {                          \
        BASE_OS_CONDITION_INIT \
    }

void base_condition_init(base_condition *condition);
void base_condition_destroy(base_condition *condition);
void base_condition_wait(base_condition *condition, base_mutex *mutex);
/* The deadline is a base_time_nanoseconds value. Returns false once it has passed. */
bool base_condition_wait_until(base_condition *condition, base_mutex *mutex, uint64_t deadline);
void base_condition_signal(base_condition *condition);
void base_condition_broadcast(base_condition *condition);

/* A started thread must be joined or detached, once. */
typedef struct base_thread {
    base_os_thread handle;
} base_thread;

/* A stack_size of 0 asks for a stack that is large enough for any code. */
bool base_thread_start(base_thread *thread, base_thread_function *run, void *argument, size_t stack_size,
                       base_error *error);
void base_thread_join(base_thread *thread);
void base_thread_detach(base_thread *thread);

/* Makes every thread of the process pass a full memory barrier. False if the system cannot. */
bool base_threads_fence(void);

/* The nanoseconds for which a thread has had a processor. Any thread may read it until that one ends.
 * No clock is 0. */
typedef uint64_t base_thread_clock;
uint64_t base_thread_clock_read(base_thread_clock clock);

/* The rest concern the calling thread. */
base_thread_clock base_thread_own_clock(void);
void base_thread_set_name(const char *name);
/* The system's own number for it, as a debugger shows. */
uint64_t base_thread_id(void);
/* From now on, waking this thread does not take a processor from another. */
void base_thread_run_in_background(void);
void base_thread_yield(void);
void base_thread_sleep(uint32_t milliseconds);
/* Calls function on this thread as it ends, also if Graft did not start it. A thread has one such callback:
 * a new one replaces it, and NULL removes it. It does not run when the process exits. */
bool base_thread_on_exit(base_thread_function *function, void *argument);
/* Calls the function on another stack, from base_stack_reserve. `high` is 16-aligned, and in its last page.
 */
void base_thread_call_on_stack(void *argument, base_thread_function *function, void *high);
/* errno, or on Windows GetLastError: what a P/Invoke's caller may be about to ask for. It is found afresh.
 * Across a call in which a fiber moves to another thread, a compiler would keep using the first thread's. */
int base_thread_get_errno(void);
void base_thread_set_errno(int value);
/* The usable stack is [*low, *high), and grows down. It is empty if only a fiber's is known. */
bool base_thread_stack_bounds(void **low, void **high);

#endif
