/* The objects of Windows' kernel, and COM's apartments. The class library for Windows makes its events,
 * semaphores and mutexes there, and leaves only the waiting to the runtime. */
#ifndef GRAFT_BASE_OS_KERNEL_H
#define GRAFT_BASE_OS_KERNEL_H

#include "base/compiler.h"

typedef struct base_kernel_wait {
    void *const *objects;
    uint32_t count;
    bool needs_all;
    bool is_alertable;
    void *to_signal;   /* Or NULL. It is set or released as the wait for one object begins. */
    uint64_t deadline; /* A base_time_nanoseconds value, or UINT64_MAX. */
} base_kernel_wait;

/* Any other result of a wait is Win32's. */
enum {
    BASE_KERNEL_ALERTED = -2,
    BASE_KERNEL_FAILED = -3, /* base_thread_get_errno says why. */
};

/* The numbers are those of System.Threading.ApartmentState. */
typedef enum base_apartment {
    BASE_APARTMENT_SINGLE,
    BASE_APARTMENT_MULTIPLE,
    BASE_APARTMENT_NONE,
} base_apartment;

typedef struct base_kernel_functions {
    int32_t (*wait)(const base_kernel_wait *request);
    /* Ends the alertable wait that the thread with this base_thread_id is in, or its next. */
    void (*alert)(uint64_t thread_id);
    /* An object that is signalled once this thread has ended, and its mutexes are abandoned. May be NULL. */
    void *(*open_own_thread)(void);
    void (*close)(void *object);
    /* A thread that has entered none counts as in the multithreaded one. */
    base_apartment (*own_apartment)(void);
    /* Does nothing if the thread is in one. BASE_APARTMENT_NONE leaves what this has entered. */
    void (*enter_apartment)(base_apartment apartment);
} base_kernel_functions;

/* NULL on every other system. */
extern const base_kernel_functions *const base_kernel;

#endif
