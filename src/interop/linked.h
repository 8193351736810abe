/* C functions that are linked into the program, which a P/Invoke finds with no help from the system.
 *
 * A program may also be confined to them, as on iOS and consoles. It then opens no library, and those of
 * System.Native's functions that would, or that would take signals or start a process, are never called:
 * confined.def says what happens instead. All this is settled before the runtime starts. */
#ifndef GRAFT_INTEROP_LINKED_H
#define GRAFT_INTEROP_LINKED_H

#include "base/system.h"

typedef struct interop_linked_function {
    const char *library;
    const char *name;
    void (*address)(void);
} interop_linked_function;

/* The table is not copied. */
void interop_linked_set(const interop_linked_function *functions, size_t count, bool is_confined);
bool interop_is_confined(void);

/* By a DllImport's name or a file's path. NULL if none of its functions is linked. The handle is not the
 * system's: it is only for the functions of interop. */
base_library *interop_linked_library(const char *name);
bool interop_library_is_linked(const base_library *library);
/* NULL if there is none. The error then says why, and what to do. */
void *interop_linked_symbol(const base_library *library, const char *name, base_error *error);
/* Gives the reason for which a confined program lacks any other library. Returns false. */
bool interop_fail_as_confined(base_error *error);

/* Whether these name one library of the current target's, as "libz" and "z" do. */
bool interop_library_names_match(const char *first, const char *second);
/* Whether a confined program does without this function, which so need not be linked. */
bool interop_confined_replaces(const char *library, const char *name);

#endif
