#include "base/output.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MILLISECONDS_BETWEEN_TRIES = 20
};

static bool check_existing(const char *path, base_error *error)
{
    if (!base_directory_exists(path))
        return base_fail(error, BASE_ERROR_IO, "cannot write in %s: it is not a folder", path);
    if (access(path, W_OK | X_OK) == 0) return true;
    return base_fail(error, BASE_ERROR_IO, "cannot write in %s: the folder is read-only (%s)", path,
                     strerror(errno));
}

bool base_output_check(const char *directory, base_error *error)
{
    char *path = base_path_absolute(directory);
    while (path && strcmp(path, "/") != 0 && !base_path_is_taken(path)) {
        char *parent = base_path_directory(path);
        base_free(path);
        path = parent;
    }
    bool is_writable = path ? check_existing(path, error) : base_fail_out_of_memory(error);
    base_free(path);
    return is_writable;
}

/* The previous holder of the lock may have removed the folder. */
static bool is_still_at(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

bool base_output_take_turn(const char *directory, void (*on_wait)(const char *directory),
                           base_output_turn *turn, base_error *error)
{
    while (base_check_interrupt(error) && base_output_check(directory, error) &&
           base_directory_create(directory, error)) {
        int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (descriptor < 0 && errno != ENOENT)
            return base_fail(error, BASE_ERROR_IO, "cannot open %s: %s", directory, strerror(errno));
        if (descriptor < 0) continue;
        /* Some network file systems cannot lock a folder, and are written without. */
        bool is_taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!is_taken && is_still_at(descriptor, directory)) {
            *turn = (base_output_turn){true, descriptor};
            return true;
        }
        close(descriptor);
        if (on_wait) on_wait(directory);
        on_wait = NULL;
        base_thread_sleep(MILLISECONDS_BETWEEN_TRIES);
    }
    return false;
}

void base_output_end_turn(base_output_turn *turn)
{
    if (turn->is_held) close(turn->descriptor);
    turn->is_held = false;
}

/* The XDG Base Directory Specification has a relative path ignored. */
char *base_output_cache_directory(void)
{
    const char *caches = base_environment_get("XDG_CACHE_HOME"), *home = base_environment_get("HOME");
    if (caches && caches[0] == '/') return base_path_join(caches, "graft");
    return home && home[0] == '/' ? base_path_join(home, ".cache/graft") : NULL;
}

void base_output_touch(const char *path)
{
    (void)utimensat(AT_FDCWD, path, NULL, 0);
}
