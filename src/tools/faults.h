/* Finding what would otherwise fail only when it first runs. None of the assembly's code is run, and none of
 * its native libraries is opened. */
#ifndef GRAFT_TOOLS_FAULTS_H
#define GRAFT_TOOLS_FAULTS_H

#include "vm/loader/context.h"

/* Each reports what it finds, under the path, and says whether the assembly is sound. */
bool tools_validate_file(const char *path);
/* The absence of an `optional` assembly is no fault. That list ends with NULL, or is NULL. */
bool tools_check_assembly(const char *path, vm_assembly *assembly, const char *const *optional);
/* Leaves out the faults that `before` has too, which is the same file among other assemblies. The arena's
 * on_failure is set. */
bool tools_check_for_new_faults(base_arena *arena, const char *path, vm_assembly *assembly,
                                vm_assembly *before);

#endif
