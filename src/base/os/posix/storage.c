#include "base/storage.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/os/posix/dialect.h"
#include "base/os/posix/failure.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each of these three returns 0 or an errno value. */
static int flush(int descriptor)
{
    while (base_os_sync(descriptor) != 0)
        if (errno != EINTR) return errno == EINVAL ? 0 : errno; /* EINVAL: this file system cannot. */
    return 0;
}

static int write_and_flush(int descriptor, const uint8_t *bytes, size_t size)
{
    for (size_t written = 0; written < size;) {
        ssize_t count = write(descriptor, bytes + written, size - written);
        if (count < 0 && errno != EINTR) return errno;
        if (count > 0) written += (size_t)count;
    }
    return flush(descriptor);
}

static int read_pieces(int descriptor, base_file_consumer *take, void *context)
{
    enum {
        PIECE_SIZE = 64 << 10
    };
    void *piece = base_reallocate(NULL, PIECE_SIZE);
    int code = piece ? 0 : ENOMEM;
    for (ssize_t count; !code && (count = read(descriptor, piece, PIECE_SIZE)) != 0;) {
        if (count < 0 && errno != EINTR) code = errno;
        if (count > 0) take(piece, (size_t)count, context);
    }
    base_free(piece);
    return code;
}

bool base_file_create(const char *path, const void *bytes, size_t size, base_readers readers,
                      base_error *error)
{
    mode_t mode = readers == BASE_READERS_OWNER ? 0600 : 0666;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0) return base_fail_with_errno(errno, "create", path, error);
    int code = write_and_flush(descriptor, bytes, size);
    if (close(descriptor) != 0 && !code) code = errno;
    if (!code) return true;
    base_file_remove(path);
    return base_fail_with_errno(code, "write", path, error);
}

bool base_directory_sync(const char *path, base_error *error)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int code = descriptor < 0 ? errno : flush(descriptor);
    if (descriptor >= 0) close(descriptor);
    return !code || base_fail_with_errno(code, "write", path, error);
}

bool base_file_stream(const char *path, base_file_consumer *take, void *context, base_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return base_fail_with_errno(errno, "open", path, error);
    struct stat status;
    int code = fstat(descriptor, &status) != 0 ? errno
               : S_ISREG(status.st_mode)       ? read_pieces(descriptor, take, context)
                                               : EINVAL;
    close(descriptor);
    return !code || base_fail_with_errno(code, "read", path, error);
}

/* As the XDG Base Directory Specification says, which has a relative path ignored. */
char *base_user_data_directory(void)
{
    const char *data = base_environment_get("XDG_DATA_HOME"), *home = base_environment_get("HOME");
    if (data && *data == '/') return base_copy_string(data);
    return home && *home == '/' ? base_path_join(home, base_os_data_folder) : NULL;
}

static bool is_still_at(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* Returns a descriptor, or -1. */
static int open_to_lock(const char *path, base_lock_mode mode)
{
    /* NFS gives an exclusive lock only on a file that is open for writing. */
    int flags = O_CLOEXEC | O_NONBLOCK, access = mode == BASE_LOCK_SHARED ? O_RDONLY : O_RDWR;
    int descriptor = open(path, flags | access | (mode == BASE_LOCK_CREATING ? O_CREAT : 0), 0666);
    int code = errno;
    if (descriptor < 0 && code != ENOENT && access == O_RDWR) descriptor = open(path, flags | O_RDONLY);
    /* It stays open, and must not be taken for a standard stream that the process was started without. */
    if (descriptor >= 0 && descriptor <= STDERR_FILENO) {
        int low = descriptor;
        descriptor = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        code = errno;
        close(low);
    }
    errno = code;
    return descriptor;
}

base_lock_result base_file_try_lock(const char *path, base_lock_mode mode, base_file_lock *lock,
                                    base_error *error)
{
    int descriptor = open_to_lock(path, mode);
    int operation = (mode == BASE_LOCK_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB;
    int code = descriptor < 0 || flock(descriptor, operation) != 0 ? errno : 0;
    if (!code && is_still_at(descriptor, path)) {
        *lock = (base_file_lock){true, descriptor};
        return BASE_LOCK_TAKEN;
    }
    if (descriptor >= 0) close(descriptor);
    if (!code || code == EWOULDBLOCK) return BASE_LOCK_BUSY;
    base_fail_with_errno(code, "lock", path, error);
    return BASE_LOCK_FAILED;
}

void base_file_unlock(base_file_lock *lock)
{
    if (lock->is_held) {
        /* Closing is not enough while a child that was just forked has the descriptor too. */
        flock((int)lock->handle, LOCK_UN);
        close((int)lock->handle);
    }
    lock->is_held = false;
}
