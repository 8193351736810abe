#include "base/thread.h"

#include <errno.h>

static void call_directly(base_thread_function *function, void *argument)
{
    function(argument);
}

static void (*blocking_hook)(base_thread_function *function, void *argument) = call_directly;

void base_run_blocking(base_thread_function *function, void *argument)
{
    BASE_LOAD_ACQUIRE (&blocking_hook)(function, argument);
}

void base_set_blocking_hook(void (*hook)(base_thread_function *function, void *argument))
{
    BASE_STORE_RELEASE(&blocking_hook, hook);
}

int base_thread_get_errno(void)
{
    return errno;
}

void base_thread_set_errno(int value)
{
    errno = value;
}
