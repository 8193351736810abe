/* Files that are read in place of an app's own, which is how an installed update runs without a shipped file
 * being written. An assembly keeps the path that it was asked for, so what lies beside it is still found; its
 * image has the name of the file that was read.
 *
 * These work before the runtime starts, on any thread. What they return lasts as long as the process, or is
 * their argument. */
#ifndef GRAFT_VM_LOADER_REPLACEMENT_H
#define GRAFT_VM_LOADER_REPLACEMENT_H

#include "base/error.h"

typedef struct vm_replacement {
    const char *path; /* It need not exist. */
    const char *file;
} vm_replacement;

/* Copies the list, which takes the place of the last one as a whole. */
bool vm_replacements_set(const vm_replacement *list, size_t count, base_error *error);

/* For a list that another thread is still making. Until this is called with NULL, each lookup first calls
 * `wait`, which returns once the list is set, or if it cannot have that path. */
void vm_replacements_await(void (*wait)(const char *path));

/* The file to read for this path. */
const char *vm_replacement_for(const char *path);
/* The path that this file stands for, or stood for in an earlier list. */
const char *vm_replaced_by(const char *file);

#endif
