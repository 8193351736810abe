/* The runtime's half of System.Private.CoreLib. Each file of this module serves one area, and ends with that
 * area's table of routines (vm/routine.h), which areas.def lists. */
#ifndef GRAFT_CORELIB_CORELIB_H
#define GRAFT_CORELIB_CORELIB_H

#include "vm/loader/context.h"
#include "vm/routine.h"

#define AREA(name) extern const vm_routine corelib_##name##_routines[];
#include "corelib/areas.def"
#undef AREA

/* The flags of a leaf that replaces IL which is right, but slow. */
#define CORELIB_FASTER (VM_ROUTINE_REPLACES | VM_ROUTINE_LEAF)
/* Those of a leaf that takes over its common cases. */
#define CORELIB_SHORTCUT (VM_ROUTINE_SHORTCUT | VM_ROUTINE_LEAF)

typedef struct corelib_property {
    const char *name;
    const char *value;
} corelib_property;

/* Registers every area's routines. */
bool corelib_register(base_error *error);

/* Prepares the loaded class library to run. The properties become AppContext's, and override Graft's own. */
bool corelib_start(const corelib_property *properties, size_t count, base_error *error);

/* Runs an entry point as `dotnet` does, after any start-up hooks, waits for foreground threads, and gives the
 * exit status. Returns false with the exception pending if one was unhandled. */
bool corelib_run_main(vm_method *entry_point, const char *program_path, int argument_count,
                      const char *const *arguments, int *status);

/* What Assembly.GetEntryAssembly gives. */
vm_assembly *corelib_entry_assembly(void);
void corelib_set_entry_assembly(vm_assembly *assembly);

/* Finds the native side of an AssemblyLoadContext, or throws if that has died. NULL leaves `held` as it is.
 */
bool corelib_hold_context(const obj_object *load_context, vm_context_walk *held);

/* Raises ProcessExit, once. Other threads that call it wait for the handlers. */
void corelib_stop(void);

/* Environment.ExitCode. A ProcessExit handler may still change it. */
int32_t corelib_exit_code(void);
void corelib_set_exit_code(int32_t code);

/* Sets String.Empty, which no IL does. */
bool corelib_set_empty_string(base_error *error);

/* How many bytes at their start two blocks have in common. */
size_t corelib_common_prefix(const void *first, const void *second, size_t size);

/* With the system's own separators, as managed code expects. Throws. */
struct obj_string *corelib_string_from_path(const char *path);

#endif
