#include "base/thread.h"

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

/* Its address stands for the thread. */
static BASE_THREAD_LOCAL char this_thread;

bool base_mutex_is_held(const base_mutex *mutex)
{
    return BASE_LOAD_RELAXED(&mutex->holder) == &this_thread;
}

static void wait_for_mutex(void *mutex)
{
    base_mutex_lock_directly(mutex);
}

void base_mutex_lock(base_mutex *mutex)
{
    BASE_ASSERT(!base_mutex_is_held(mutex));
    if (BASE_UNLIKELY(!base_mutex_try_lock(mutex))) base_run_blocking(wait_for_mutex, mutex);
}

void base_mutex_lock_briefly(base_mutex *mutex)
{
    const int tries = 64, pauses_per_try = 8;
    for (int attempt = 0; attempt < tries; attempt++) {
        if (base_mutex_try_lock(mutex)) return;
        for (int pause = 0; pause < pauses_per_try; pause++)
            base_spin_pause();
    }
    base_mutex_lock_directly(mutex);
}

void base_mutex_set_holder(base_mutex *mutex, bool holds)
{
    BASE_ASSERT(base_mutex_is_held(mutex) != holds);
    BASE_STORE_RELAXED(&mutex->holder, holds ? &this_thread : NULL);
}
