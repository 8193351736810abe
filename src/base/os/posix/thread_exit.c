#include "base/thread.h"

typedef struct thread_call {
    base_thread_function *function;
    void *argument;
} thread_call;

static BASE_THREAD_LOCAL thread_call exit_call;
static pthread_key_t exit_key;
static bool has_exit_key;

static void run_exit_call(void *argument)
{
    const thread_call *call = argument;
    call->function(call->argument);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, run_exit_call) == 0;
}

bool base_thread_on_exit(base_thread_function *function, void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    exit_call = (thread_call){function, argument};
    return has_exit_key && pthread_setspecific(exit_key, function ? &exit_call : NULL) == 0;
}
