/* Breakpoints. Each is kept as it was asked for, and bound again whenever an assembly is loaded or patched.
 */
#ifndef GRAFT_DEBUG_CONTROL_BREAKPOINTS_H
#define GRAFT_DEBUG_CONTROL_BREAKPOINTS_H

#include "debug/control/control.h"
#include "debug/control/symbols.h"

/* Its strings are "" where they do not apply. */
typedef struct debug_breakpoint {
    const char *function;  /* "Strike", "Battle.Strike" or "Game.Battle.Strike". */
    uint32_t line, column; /* The column may be 0. */
    const char *condition;
    const char *hit_condition; /* "3", ">= 3", "> 3" or "% 3". */
    const char *log_message;   /* With one, it logs and does not stop. */
} debug_breakpoint;

/* Replaces those of a file, or with a NULL path those on functions, and gives each one's binding. One that is
 * asked for again as it was keeps its id and its count of hits. */
bool debug_set_breakpoints(const char *path, const debug_breakpoint *wanted, uint32_t count,
                           debug_binding *bindings);
/* Also forgets the folders. */
void debug_clear_breakpoints(void);

/* Sources that were compiled in one folder are in another on the editor's side. */
bool debug_map_folder(const char *compiled, const char *local);
void debug_local_path(const meta_pdb *pdb, uint32_t document, base_text *path);

/* For code.c: the first under debug_code_lock, and the second afterwards. */
void debug_bind_breakpoints(void);
void debug_announce_bindings(void);

/* At a probe of the calling thread: tests conditions, counts and logs. Fills `stop` if it is to stop. */
bool debug_hits_breakpoint(const debug_body *body, uint32_t il_offset, debug_stop *stop);
bool debug_has_breakpoint(uint32_t id);

#endif
