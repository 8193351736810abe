/* The system's own types that base's structs hold by value. */
#ifndef GRAFT_BASE_OS_HANDLES_H
#define GRAFT_BASE_OS_HANDLES_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_mutex_t base_os_mutex;
typedef pthread_t base_os_thread;

/* POSIX has no static initializer that chooses a clock, so the handle is made when it is first used. */
typedef struct base_os_condition {
    pthread_cond_t handle;
    bool is_made;
} base_os_condition;

#define BASE_OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define BASE_OS_CONDITION_INIT \
    {                          \
        .is_made = false       \
    }

#endif
