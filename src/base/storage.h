/* Files that must outlast a crash or a loss of power, and locks on them between processes. Errors are as in
 * file.h. */
#ifndef GRAFT_BASE_STORAGE_H
#define GRAFT_BASE_STORAGE_H

#include "base/error.h"

typedef enum base_readers {
    BASE_READERS_ANY,
    BASE_READERS_OWNER,
} base_readers;

/* Fails if anything has that name. The contents are on the disk when it returns; the name is only after
 * base_directory_sync. A failure leaves no file, but a crash may leave a part of one. */
bool base_file_create(const char *path, const void *bytes, size_t size, base_readers readers,
                      base_error *error);
/* Waits until the names in the directory are on the disk. */
bool base_directory_sync(const char *path, base_error *error);

/* Gives a regular file's contents to `take`, a piece at a time. Where a mapping would raise a signal for a
 * bad sector, this fails. */
typedef void base_file_consumer(const void *bytes, size_t size, void *context);
bool base_file_stream(const char *path, base_file_consumer *take, void *context, base_error *error);

/* Where the user's programs keep their data, for base_free. It need not exist. NULL if there is no such
 * place. */
char *base_user_data_directory(void);

/* Zeroed is none. Two locks conflict even in one process, and any thread may release one. The system does
 * when the process ends, however it ends. A locked file can still be read, added to and removed. */
typedef struct base_file_lock {
    bool is_held;
    intptr_t handle;
} base_file_lock;

typedef enum base_lock_mode {
    BASE_LOCK_SHARED,
    BASE_LOCK_EXCLUSIVE,
    BASE_LOCK_CREATING, /* Exclusive, and makes an empty file if there is none. */
} base_lock_mode;

typedef enum base_lock_result {
    BASE_LOCK_TAKEN,
    BASE_LOCK_BUSY,
    BASE_LOCK_FAILED, /* Only this fills the error. */
} base_lock_result;

/* Never waits. A file that is there can be locked on a full or read-only disk. One that its last holder
 * removed before letting go is never taken. */
base_lock_result base_file_try_lock(const char *path, base_lock_mode mode, base_file_lock *lock,
                                    base_error *error);
void base_file_unlock(base_file_lock *lock);

#endif
