/* The system's own types that base's structs hold by value. */
#ifndef GRAFT_BASE_OS_HANDLES_H
#define GRAFT_BASE_OS_HANDLES_H

#include <pthread.h>

typedef pthread_mutex_t base_os_mutex;
typedef pthread_cond_t base_os_condition;
typedef pthread_t base_os_thread;

#define BASE_OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define BASE_OS_CONDITION_INIT PTHREAD_COND_INITIALIZER

#endif
