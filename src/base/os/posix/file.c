#include "base/file.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/os/posix/blocking.h"
#include "base/os/posix/dialect.h"
#include "base/os/posix/failure.h"
#include "base/os/posix/temporary.h"
#include "base/system.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns a descriptor, or -1. */
static int open_regular(const char *path, size_t *size, base_error *error)
{
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    int descriptor = base_os_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        base_fail_with_errno(errno, "open", path, error);
    } else if (!S_ISREG(status.st_mode)) {
        base_fail(error, BASE_ERROR_IO, "cannot open %s: it is %s", path,
                  S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    } else if (status.st_size > BASE_MAX_FILE_SIZE) {
        base_fail(error, BASE_ERROR_IO, "cannot open %s: it is over the limit of %d MB", path,
                  BASE_MAX_FILE_SIZE >> 20);
    } else {
        *size = (size_t)status.st_size;
        return descriptor;
    }
    if (descriptor >= 0) close(descriptor);
    return -1;
}

bool base_file_map(const char *path, base_mapping *mapping, base_error *error)
{
    *mapping = (base_mapping){0};
    size_t size;
    int descriptor = open_regular(path, &size, error);
    if (descriptor < 0) return false;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    int code = errno;
    close(descriptor);
    if (bytes == MAP_FAILED) return base_fail_with_errno(code, "map", path, error);
    *mapping = (base_mapping){bytes, size};
    return true;
}

void base_file_unmap(base_mapping *mapping)
{
    if (mapping->size) munmap((void *)mapping->bytes, mapping->size);
    *mapping = (base_mapping){0};
}

/* Reads to the end whatever the expected size: the file may be changing, and those in /proc claim to be
 * empty. Returns 0 or an errno value. */
static int read_all(int descriptor, char **bytes, size_t *size)
{
    size_t capacity = 0, expected = *size;
    for (*size = 0;;) {
        if (*size == capacity) {
            if (capacity > BASE_MAX_FILE_SIZE) return EFBIG;
            capacity = capacity ? capacity * 2 + 4096 : expected + 1;
            char *larger = base_reallocate(*bytes, capacity);
            if (!larger) return ENOMEM;
            *bytes = larger;
        }
        ssize_t count = base_os_read(descriptor, *bytes + *size, capacity - *size);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) return errno;
        if (count > 0) *size += (size_t)count;
    }
    (*bytes)[*size] = '\0';
    return 0;
}

char *base_file_read(const char *path, size_t *size, base_error *error)
{
    size_t length;
    int descriptor = open_regular(path, &length, error);
    if (descriptor < 0) return NULL;
    char *bytes = NULL;
    int code = read_all(descriptor, &bytes, &length);
    close(descriptor);
    if (code) {
        base_free(bytes);
        base_fail_with_errno(code, "read", path, error);
        return NULL;
    }
    if (size) *size = length;
    return bytes;
}

/* Returns 0 or an errno value. */
static int write_all(const char *path, int flags, mode_t mode, const uint8_t *bytes, size_t size)
{
    int descriptor = base_os_open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode);
    if (descriptor < 0) return errno;
    int code = 0;
    for (size_t written = 0; written < size && !code;) {
        ssize_t count = base_os_write(descriptor, bytes + written, size - written);
        if (count < 0 && errno != EINTR) code = errno;
        if (count > 0) written += (size_t)count;
    }
    return close(descriptor) != 0 && !code ? errno : code;
}

static int replace(const char *path, mode_t mode, const void *bytes, size_t size)
{
    base_text temporary = {0};
    base_text_printf(&temporary, "%s.%x-%jx.tmp", path, base_process_id(),
                     (uintmax_t)base_time_nanoseconds());
    if (temporary.failed) return ENOMEM;
    int code = write_all(temporary.data, O_EXCL, mode, bytes, size);
    if (!code && rename(temporary.data, path) != 0) code = errno;
    if (code && code != EEXIST) unlink(temporary.data);
    base_text_free(&temporary);
    return code;
}

bool base_file_write(const char *path, const void *bytes, size_t size, base_error *error)
{
    struct stat status;
    bool is_special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    int code = is_special ? write_all(path, O_TRUNC, 0666, bytes, size) : replace(path, 0666, bytes, size);
    return !code || base_fail_with_errno(code, "write", path, error);
}

bool base_file_check_writable(const char *path, base_error *error)
{
    if (base_directory_exists(path)) return base_fail_with_errno(EISDIR, "write", path, error);
    struct stat status;
    bool is_there = lstat(path, &status) == 0;
    if (!is_there && errno != ENOENT) return base_fail_with_errno(errno, "write", path, error);
    if (is_there && !S_ISREG(status.st_mode))
        return access(path, W_OK) == 0 || errno == ENOENT ||
               base_fail_with_errno(errno, "write", path, error);
    char *directory = base_path_directory(path);
    int code = !directory ? ENOMEM : access(directory, W_OK | X_OK) == 0 ? 0 : errno;
    base_free(directory);
    return !code || base_fail_with_errno(code, "write", path, error);
}

bool base_file_copy(const char *from, const char *to, base_error *error)
{
    base_mapping source;
    if (!base_file_map(from, &source, error)) return false;
    int code = replace(to, access(from, X_OK) == 0 ? 0777 : 0666, source.bytes, source.size);
    base_file_unmap(&source);
    if (code) return base_fail_with_errno(code, "write", to, error);
    base_file_status status;
    if (base_file_get_status(from, &status)) base_file_set_modified(to, status.modified);
    return true;
}

bool base_file_append(const char *path, const void *bytes, size_t size, base_error *error)
{
    int code = write_all(path, O_APPEND, 0666, bytes, size);
    return !code || base_fail_with_errno(code, "write", path, error);
}

bool base_file_rename(const char *from, const char *to, base_error *error)
{
    return rename(from, to) == 0 || base_fail_with_errno(errno, "move a file to", to, error);
}

bool base_file_remove(const char *path)
{
    return remove(path) == 0;
}

bool base_file_get_status(const char *path, base_file_status *status)
{
    struct stat found;
    if (stat(path, &found) != 0) return false;
    struct timespec modified = base_os_modified(&found);
    *status = (base_file_status){
        .size = (uint64_t)found.st_size,
        .modified = (uint64_t)modified.tv_sec * 1000000000U + (uint64_t)modified.tv_nsec,
        .is_directory = S_ISDIR(found.st_mode),
    };
    return true;
}

void base_file_set_modified(const char *path, uint64_t modified)
{
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, base_os_timespec(modified)};
    (void)utimensat(AT_FDCWD, path, times, 0);
}

bool base_path_is_taken(const char *path)
{
    struct stat found;
    return lstat(path, &found) == 0;
}

/* Returns 0 or an errno value. */
static int make_directory(const char *path)
{
    int code = mkdir(path, 0777) == 0 ? 0 : errno;
    return code && base_directory_exists(path) ? 0 : code;
}

bool base_directory_create(const char *path, base_error *error)
{
    char *prefix = base_copy_string(path);
    int code = prefix ? 0 : ENOMEM;
    for (size_t i = 0; !code && path[i]; i++) {
        if (i == 0 || path[i] != '/') continue;
        prefix[i] = '\0';
        code = make_directory(prefix);
        prefix[i] = '/';
    }
    base_free(prefix);
    if (!code) code = make_directory(path);
    return !code || base_fail_with_errno(code, "create the directory", path, error);
}

char *base_directory_create_temporary(base_error *error)
{
    const char *parent = base_environment_get("TMPDIR");
    if (!parent || !*parent) parent = base_os_shared_temporary_directory();
    char *path = base_path_join(parent, "graft-XXXXXX");
    if (path && mkdtemp(path)) return path;
    base_fail_with_errno(path ? errno : ENOMEM, "create a directory in", parent, error);
    base_free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

bool base_directory_remove_tree(const char *path)
{
    enum {
        MOST_OPEN_DIRECTORIES = 16
    };
    return nftw(path, remove_entry, MOST_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0;
}

bool base_directory_list_unsorted(const char *path, base_directory_visitor *visit, void *context,
                                  base_error *error)
{
    DIR *directory = opendir(path);
    if (!directory) return base_fail_with_errno(errno, "list", path, error);
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(directory);
    } while (entry && visit(entry->d_name, context));
    int code = entry ? 0 : errno;
    closedir(directory);
    return !code || base_fail_with_errno(code, "list", path, error);
}
