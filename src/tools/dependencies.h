/* The assemblies that some code can come to load: those that its types are in or are forwarded through, those
 * that its strings name, and those that the framework loads by name for it. Finding them loads them into the
 * default context, and runs none of their code. */
#ifndef GRAFT_CLI_NEEDS_H
#define GRAFT_CLI_NEEDS_H

#include "base/vector.h"
#include "vm/loader/context.h"

typedef struct cli_lack {
    const char *name;
    vm_assembly *requester;
    bool is_certain; /* Otherwise only a string names it. */
} cli_lack;

typedef struct cli_needs {
    base_arena *arena; /* Its on_failure is set. */
    BASE_VECTOR(vm_assembly *) assemblies;
    BASE_VECTOR(cli_lack) lacks;
} cli_needs;

/* Adds the assembly and all that it needs. */
void cli_needs_add(cli_needs *needs, vm_assembly *assembly);
/* The same by name, and for a facade also all that it forwards to. False if there is no such assembly. */
bool cli_needs_add_whole(cli_needs *needs, const char *name);

#endif
