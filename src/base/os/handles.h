/* The system's own types that base's structs hold by value. */
#ifndef GRAFT_BASE_OS_HANDLES_H
#define GRAFT_BASE_OS_HANDLES_H

#ifdef _WIN64

/* windows.h would bring its thousands of macros to every file, so these are pointers, as its own types are.
 */
typedef void *base_os_mutex;
typedef struct base_os_condition {
    void *variable;
    struct base_os_alarm *alarms; /* Of those that wait with a deadline. */
} base_os_condition;
typedef void *base_os_thread;

#define BASE_OS_MUTEX_INIT NULL
#define BASE_OS_CONDITION_INIT \
    {                          \
        NULL, NULL             \
    }

#else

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

#endif
