/* The assemblies that some code can come to load: those that its types are in or are forwarded through, those
 * that its strings name, and those that the framework loads by name for it. Finding them loads them into the
 * default context, and runs none of their code. */
#ifndef GRAFT_TOOLS_DEPENDENCIES_H
#define GRAFT_TOOLS_DEPENDENCIES_H

#include "base/vector.h"
#include "tools/tools.h"
#include "vm/loader/context.h"

typedef struct tools_missing_assembly {
    const char *name;
    vm_assembly *requester;
    bool is_certain; /* Otherwise only a string names it. */
} tools_missing_assembly;

typedef struct tools_dependencies {
    base_arena *arena; /* Its on_failure is set. */
    BASE_VECTOR(vm_assembly *) assemblies;
    BASE_VECTOR(tools_missing_assembly) missing;
} tools_dependencies;

/* Adds the assembly and all that it needs. */
void tools_dependencies_add(tools_dependencies *dependencies, vm_assembly *assembly);
/* The same by name, and for a facade also all that it forwards to. False if there is no such assembly. */
bool tools_dependencies_add_whole(tools_dependencies *dependencies, const char *name);

/* All that an app ships with: its own, the further DLLs that it loads by name, what its deps.json lists, and
 * Graft's library. This and the next report why they fail, and this warns of what is missing. */
bool tools_dependencies_add_app(tools_dependencies *dependencies, const tools_app *app, int further_count,
                                char *const *further_paths);
/* The list of --keep, which may be NULL. If `keeps_native` is not, it is set by "native" or "all". */
bool tools_dependencies_keep(tools_dependencies *dependencies, const char *list, bool *keeps_native);

#endif
