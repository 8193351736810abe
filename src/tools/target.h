/* Which target a command works for, and where Graft's own files for that are. Each function reports why it
 * fails. */
#ifndef GRAFT_TOOLS_TARGET_H
#define GRAFT_TOOLS_TARGET_H

#include "base/arena.h"
#include "base/error.h"
#include "base/target.h"

/* These three come before the runtime is created. NULL chooses nothing. */
bool tools_target_choose(const char *runtime_identifier);
/* Likewise the target of a native module, if it is one. */
void tools_target_choose_for_module(const char *path);
/* A class library that is named, or lies beside the app, must be the chosen target's. If none was chosen, it
 * decides. Either path may be NULL. */
bool tools_target_settle(const char *app_path, const char *framework_directory);

/* The current target's spelling of a file of Graft's: the launcher's, and the framework module's. */
const char *tools_target_program(base_arena *arena, const char *name);
const char *tools_target_framework_module(base_arena *arena);

/* For a foreign target: the folder with the tool and its companions as they were built for that. `named` is
 * from --graft, or NULL. If there is none, the result is NULL and the error says why. */
const char *tools_target_find_graft(base_arena *arena, const char *named, base_error *error);
/* Has the compiler leave out what the framework's module in that folder has. */
void tools_target_open_framework_module(base_arena *arena, const char *directory);

/* Whether these bytes are anywhere in the file. */
bool tools_file_mentions(const char *path, const char *text, size_t size);

#endif
