/* Mutexes that processes share by name. They are .NET's own, in the same files under /tmp/.dotnet, so a Graft
 * process and a `dotnet` one exclude each other.
 *
 * A mutex exists while some process has it open, and the last one to close it or to exit removes its file. A
 * file that a killed process left behind counts as no mutex. A thread may take a mutex that it holds. */
#ifndef GRAFT_BASE_NAMED_MUTEX_H
#define GRAFT_BASE_NAMED_MUTEX_H

#include "base/error.h"

typedef struct base_named_mutex base_named_mutex;

enum {
    BASE_MUTEX_LONGEST_NAME = 255 /* In bytes. */
};

typedef struct base_mutex_name {
    const char *text;    /* Not empty, and with no '/'. */
    bool is_for_session; /* Only processes of this login session see it. */
    bool is_for_user;    /* Only this user's do. */
} base_mutex_name;

typedef enum base_mutex_opening {
    BASE_MUTEX_OPEN_EXISTING,
    BASE_MUTEX_CREATE,
    BASE_MUTEX_CREATE_TAKEN, /* If it is new, the caller holds it before anyone else can. */
} base_mutex_opening;

/* Fails with BASE_ERROR_FILE_NOT_FOUND if it must exist and does not, and with BASE_ERROR_BAD_IMAGE if its
 * file is in use for something else. Opening a name again gives the same pointer, which is closed as often.
 */
base_named_mutex *base_named_mutex_open(base_mutex_name name, base_mutex_opening opening, bool *is_new,
                                        base_error *error);
/* The last closing abandons a mutex that the caller holds. One that another thread holds stays held. */
void base_named_mutex_close(base_named_mutex *mutex);

typedef enum base_mutex_outcome {
    BASE_MUTEX_TAKEN,
    BASE_MUTEX_TAKEN_ABANDONED, /* Its last holder ended without releasing it. */
    BASE_MUTEX_TIMED_OUT,
    BASE_MUTEX_BROKEN, /* Its file was damaged. */
} base_mutex_outcome;

/* A negative time is for ever. */
base_mutex_outcome base_named_mutex_take(base_named_mutex *mutex, int32_t milliseconds);
/* False if this thread does not hold it. */
bool base_named_mutex_release(base_named_mutex *mutex);
/* Gives up all that this thread holds. The system does so too when a thread dies, but only after others may
 * have seen it end. */
void base_named_mutexes_abandon(void);

#endif
