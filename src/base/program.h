/* The files of programs. */
#ifndef GRAFT_BASE_PROGRAM_H
#define GRAFT_BASE_PROGRAM_H

#include "base/error.h"

/* Copies one without what only a debugger reads. The copy has the original's build ID, by which a debugger
 * can find the symbols again. It replaces whatever is at `to`. */
bool base_program_copy_stripped(const char *from, const char *to, base_error *error);

#endif
