/* Folders that a tool writes to. */
#ifndef GRAFT_BASE_OUTPUT_H
#define GRAFT_BASE_OUTPUT_H

#include "base/error.h"

/* Fails, and names the cause, if files cannot be made in the folder, or it is missing and cannot be made.
 * Changes nothing. */
bool base_output_check(const char *directory, base_error *error);

/* An exclusive lock on a folder, between processes. Zeroed is none. It is released when the process ends. */
typedef struct base_output_turn {
    bool is_held;
    intptr_t handle;
} base_output_turn;

/* Makes the folder, and waits for its lock. If it must wait, it first calls
 * on_wait, unless that is NULL. Fails if it is interrupted. Adds no file to the folder. */
bool base_output_take_turn(const char *directory, void (*on_wait)(const char *directory),
                           base_output_turn *turn, base_error *error);
void base_output_end_turn(base_output_turn *turn);

/* The system's part of those, for a folder that exists. A turn that someone else has is no failure. */
bool base_output_check_folder(const char *directory, base_error *error);
bool base_output_try_turn(const char *directory, base_output_turn *turn, base_error *error);

/* Graft's folder among the user's caches, for base_free. It may not exist yet. NULL if the user has no home.
 */
char *base_output_cache_directory(void);
/* Makes the present the file's time of modification, if it can. */
void base_output_touch(const char *path);

#endif
