/* Conditions, whose time limits go by the monotonic clock. */
#include "base/thread.h"

#include "base/os/posix/dialect.h"

#include <errno.h>

void base_condition_init(base_condition *condition)
{
    base_os_condition_init(&condition->handle.handle);
    BASE_STORE_RELEASE(&condition->handle.is_made, true);
}

static pthread_cond_t *handle_of(base_condition *condition)
{
    static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;
    if (BASE_UNLIKELY(!BASE_LOAD_ACQUIRE(&condition->handle.is_made))) {
        pthread_mutex_lock(&making);
        if (!BASE_LOAD_RELAXED(&condition->handle.is_made)) base_condition_init(condition);
        pthread_mutex_unlock(&making);
    }
    return &condition->handle.handle;
}

void base_condition_destroy(base_condition *condition)
{
    pthread_cond_destroy(handle_of(condition));
}

typedef struct condition_wait {
    pthread_cond_t *condition;
    pthread_mutex_t *mutex;
    const uint64_t *deadline; /* Or NULL. */
    int code;
} condition_wait;

static void wait_for_condition(void *argument)
{
    condition_wait *wait = argument;
    wait->code = wait->deadline ? base_os_condition_wait_until(wait->condition, wait->mutex, *wait->deadline)
                                : pthread_cond_wait(wait->condition, wait->mutex);
}

static bool wait_until(base_condition *condition, base_mutex *mutex, const uint64_t *deadline)
{
    condition_wait wait = {handle_of(condition), &mutex->handle, deadline, 0};
    base_mutex_note_holding(mutex, false);
    base_run_blocking(wait_for_condition, &wait);
    base_mutex_note_holding(mutex, true);
    return wait.code != ETIMEDOUT;
}

void base_condition_wait(base_condition *condition, base_mutex *mutex)
{
    wait_until(condition, mutex, NULL);
}

bool base_condition_wait_until(base_condition *condition, base_mutex *mutex, uint64_t deadline)
{
    return wait_until(condition, mutex, &deadline);
}

void base_condition_signal(base_condition *condition)
{
    pthread_cond_signal(handle_of(condition));
}

void base_condition_broadcast(base_condition *condition)
{
    pthread_cond_broadcast(handle_of(condition));
}
