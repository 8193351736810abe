/* A key's destructor would run after the thread's own variables have been freed, and those of C++ run at
 * exit() too. A cleanup handler runs only as a thread ends, and before either. */
#include "base/thread.h"

typedef struct __darwin_pthread_handler_rec cleanup_handler;

/* What the compiler registers the destructor of a C++ thread_local with. No header declares it. */
void _tlv_atexit(void (*function)(void *), void *argument);

static BASE_THREAD_LOCAL struct {
    cleanup_handler handler;
    bool is_pending, is_ending;
    base_thread_function *function;
    void *argument;
} exit_call;

static void run_exit_call(void *unused BASE_UNUSED)
{
    exit_call.is_ending = true;
    if (exit_call.function) exit_call.function(exit_call.argument);
    exit_call.is_pending = false;
}

/* pthread_cleanup_push is a macro that builds this list, but only within a block. This handler goes below the
 * host's, which are then popped as usual. */
static void add_last_handler(void)
{
    cleanup_handler **end = &pthread_self()->__cleanup_stack;
    while (*end)
        end = &(*end)->__next;
    exit_call.handler = (cleanup_handler){.__routine = run_exit_call};
    *end = &exit_call.handler;
}

bool base_thread_on_exit(base_thread_function *function, void *argument)
{
    exit_call.function = function;
    exit_call.argument = argument;
    if (!function || exit_call.is_pending) return true;
    exit_call.is_pending = true;
    /* One of the host's C++ destructors may call in again, once the handlers have run. */
    if (exit_call.is_ending)
        _tlv_atexit(run_exit_call, NULL);
    else
        add_last_handler();
    return true;
}
