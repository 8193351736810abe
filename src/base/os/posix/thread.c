#include "base/thread.h"

#include "base/memory.h"
#include "base/system.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <string.h>

enum {
    /* The usual one with glibc. musl's own is 128 KB and Apple's 512, too little for finalizers and the
     * compiler. */
    DEFAULT_STACK_SIZE = 8 << 20
};

typedef struct thread_call {
    base_thread_function *function;
    void *argument;
} thread_call;

void base_mutex_init(base_mutex *mutex)
{
    mutex->holder = NULL;
    pthread_mutex_init(&mutex->handle, NULL);
}

void base_mutex_destroy(base_mutex *mutex)
{
    pthread_mutex_destroy(&mutex->handle);
}

void base_mutex_lock_directly(base_mutex *mutex)
{
    pthread_mutex_lock(&mutex->handle);
    base_mutex_note_holding(mutex, true);
}

bool base_mutex_try_lock(base_mutex *mutex)
{
    if (pthread_mutex_trylock(&mutex->handle) != 0) return false;
    base_mutex_note_holding(mutex, true);
    return true;
}

void base_mutex_unlock(base_mutex *mutex)
{
    base_mutex_note_holding(mutex, false);
    pthread_mutex_unlock(&mutex->handle);
}

static void *run_thread(void *argument)
{
    thread_call call = *(thread_call *)argument;
    base_free(argument);
    call.function(call.argument);
    return NULL;
}

/* Returns 0 or an errno value. */
static int create_thread(pthread_t *handle, thread_call *call, size_t stack_size)
{
    pthread_attr_t attributes;
    int code = pthread_attr_init(&attributes);
    if (code) return code;
    stack_size = stack_size ? BASE_MAX(stack_size, (size_t)PTHREAD_STACK_MIN) : DEFAULT_STACK_SIZE;
    code = pthread_attr_setstacksize(&attributes, base_align(stack_size, base_page_size()));
    if (!code) code = pthread_create(handle, &attributes, run_thread, call);
    pthread_attr_destroy(&attributes);
    return code;
}

bool base_thread_start(base_thread *thread, base_thread_function *run, void *argument, size_t stack_size,
                       base_error *error)
{
    thread_call *call = base_allocate(sizeof *call);
    if (!call) return base_fail_out_of_memory(error);
    *call = (thread_call){run, argument};
    int code = create_thread(&thread->handle, call, stack_size);
    if (!code) return true;
    base_free(call);
    return base_fail(error, BASE_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(code));
}

static void wait_for_thread(void *thread)
{
    pthread_join(((base_thread *)thread)->handle, NULL);
}

void base_thread_join(base_thread *thread)
{
    base_run_blocking(wait_for_thread, thread);
}

void base_thread_detach(base_thread *thread)
{
    pthread_detach(thread->handle);
}

static void give_way(void *unused BASE_UNUSED)
{
    sched_yield();
}

void base_thread_yield(void)
{
    base_run_blocking(give_way, NULL);
}

int base_thread_get_errno(void)
{
    return errno;
}

void base_thread_set_errno(int value)
{
    errno = value;
}
