#include "base/output.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/os/posix/dialect.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool base_output_check_folder(const char *directory, base_error *error)
{
    if (access(directory, W_OK | X_OK) == 0) return true;
    return base_fail(error, BASE_ERROR_IO, "cannot write in %s: the folder is read-only (%s)", directory,
                     strerror(errno));
}

/* The previous holder of the lock may have removed the folder. */
static bool is_still_at(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

bool base_output_try_turn(const char *directory, base_output_turn *turn, base_error *error)
{
    *turn = (base_output_turn){0};
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ||
               base_fail(error, BASE_ERROR_IO, "cannot open %s: %s", directory, strerror(errno));
    /* Some network file systems cannot lock a folder, and are written without. */
    bool is_taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && is_still_at(descriptor, directory))
        *turn = (base_output_turn){true, descriptor};
    else
        close(descriptor);
    return true;
}

void base_output_end_turn(base_output_turn *turn)
{
    if (turn->is_held) close((int)turn->handle);
    turn->is_held = false;
}

/* The XDG Base Directory Specification has a relative path ignored. */
char *base_output_cache_directory(void)
{
    const char *caches = base_environment_get("XDG_CACHE_HOME"), *home = base_environment_get("HOME");
    if (caches && caches[0] == '/') return base_path_join(caches, "graft");
    if (!home || home[0] != '/') return NULL;
    char *folder = base_path_join(home, base_os_cache_folder),
         *own = folder ? base_path_join(folder, "graft") : NULL;
    base_free(folder);
    return own;
}

void base_output_touch(const char *path)
{
    (void)utimensat(AT_FDCWD, path, NULL, 0);
}
