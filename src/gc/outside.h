/* How the collector does its own work on a thread of the program's. */
#ifndef GRAFT_GC_OUTSIDE_H
#define GRAFT_GC_OUTSIDE_H

#include "base/thread.h"
#include "gc/thread.h"

/* As gc_run_outside, but keeps errno: the program may be between a system call and its reading of that. */
BASE_INLINE void gc_work_outside(void (*function)(void *argument), void *argument)
{
    int saved_errno = base_thread_get_errno();
    gc_run_outside(function, argument);
    base_thread_set_errno(saved_errno);
}

#endif
