/* Code with a debugger's probes (vm/debugger.h). */
#ifndef GRAFT_TIER_PROBES_H
#define GRAFT_TIER_PROBES_H

#include "vm/debugger.h"
#include "vm/threads/stack.h"

/* Retires all code of these methods, and all that has inlined one, as a patch that gave each the same IL
 * again would. So each next call is compiled with or without probes as the debugger now says, and a running
 * tier-0 loop moves over at its head. Stops the world. False when out of memory, with nothing changed. */
bool tier_recompile(const vm_method_rows *methods);

/* The probes of the code that a frame runs, or NULL. Its arguments then start at frame->position, and its
 * locals follow them, each in whole slots. Only the frame's method and `entry` are read. */
const vm_probes *tier_probes_of(const vm_method *method, const void *entry);
/* What to pass as `entry`; NULL unless the frame is the interpreter's, and no inlined call. Takes no lock. */
const void *tier_entry_of(const vm_frame *frame);

#endif
