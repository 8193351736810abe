/* Files and paths. Paths are UTF-8 with '/' between their parts; on Windows one that comes from outside may
 * also have backslashes, until base_path_join, _directory or _absolute has been through it. A returned `char
 * *` is the caller's, for base_free, and is NULL on failure. An error names the path; its kind is
 * BASE_ERROR_FILE_NOT_FOUND, BASE_ERROR_IO or BASE_ERROR_OUT_OF_MEMORY. */
#ifndef GRAFT_BASE_FILE_H
#define GRAFT_BASE_FILE_H

#include "base/error.h"

/* A read-only view of a whole file. The file must not be rewritten in place while it is mapped: read one
 * that may be rebuilt. */
typedef struct base_mapping {
    const uint8_t *bytes;
    size_t size;
} base_mapping;

bool base_file_map(const char *path, base_mapping *mapping, base_error *error);
void base_file_unmap(base_mapping *mapping);

/* The contents of a regular file of at most BASE_MAX_FILE_SIZE, and a zero byte after them. size may be NULL.
 */
char *base_file_read(const char *path, size_t *size, base_error *error);
/* The same for a UTF-8 text file, without its byte-order mark. */
char *base_file_read_text(const char *path, base_error *error);
/* A reader sees the old contents or the new, never a part. A device, pipe or symbolic link is written
 * through instead of being replaced. */
bool base_file_write(const char *path, const void *bytes, size_t size, base_error *error);
/* Fails as base_file_write would for want of a folder or of permission, and changes nothing. */
bool base_file_check_writable(const char *path, base_error *error);
/* Replaces whatever is at `to`, a symbolic link too, atomically. A copy of a program is one too, and any
 * copy keeps the time of modification. */
bool base_file_copy(const char *from, const char *to, base_error *error);
bool base_file_append(const char *path, const void *bytes, size_t size, base_error *error);
bool base_file_rename(const char *from, const char *to, base_error *error);
/* Removes a file or an empty directory. */
bool base_file_remove(const char *path);

typedef struct base_file_status {
    uint64_t size;
    uint64_t modified; /* Nanoseconds since 1970. */
    bool is_directory;
} base_file_status;

bool base_file_get_status(const char *path, base_file_status *status);
/* Where the file system keeps no such time, it does nothing. */
void base_file_set_modified(const char *path, uint64_t modified);
/* False for a directory. */
bool base_file_exists(const char *path);
bool base_directory_exists(const char *path);
/* Whether anything has this name, even a link that leads nowhere. */
bool base_path_is_taken(const char *path);
/* Whether both exist, and lead to the same file or folder. */
bool base_paths_are_one_file(const char *first, const char *second);
/* Also makes missing parents. It is no error if the directory exists. */
bool base_directory_create(const char *path, base_error *error);
/* A new, private one among the user's temporary files, which the caller removes. */
char *base_directory_create_temporary(base_error *error);
/* Removes a directory and all in it, without following symbolic links. */
bool base_directory_remove_tree(const char *path);

/* Visits the names in byte order, without "." and "..", until visit returns false. */
typedef bool base_directory_visitor(const char *name, void *context);
bool base_directory_list(const char *path, base_directory_visitor *visit, void *context, base_error *error);
/* In the system's order, and with those two. */
bool base_directory_list_unsorted(const char *path, base_directory_visitor *visit, void *context,
                                  base_error *error);

/* Whether it names a root or a drive to start from. */
bool base_path_is_absolute(const char *path);
/* Puts the system's own separator in its place, as managed code expects, and returns it. It may be NULL. */
char *base_path_as_shown(char *path);
/* An absolute name is returned as it is. */
char *base_path_join(const char *directory, const char *name);
/* "." if the path has no directory. */
char *base_path_directory(const char *path);
/* These two point into path. The extension includes its dot, and is "" if there is none. */
const char *base_path_name(const char *path);
const char *base_path_extension(const char *path);
/* From the working directory, without "." and ".." parts. The file need not exist, and links stay. */
char *base_path_absolute(const char *path);
/* Absolute, with symbolic links followed. The file must exist. */
char *base_path_resolve(const char *path);
char *base_executable_path(void);
/* The first executable file of this name on PATH. */
char *base_path_search(const char *program);

#endif
