/* Source lines, from the portable PDB that came with an assembly's bytes or lies beside its file. Nothing
 * here locks or allocates, so a signal handler may use it. A PDB that is embedded in the DLL is therefore not
 * read. */
#ifndef GRAFT_VM_LOADER_SYMBOLS_H
#define GRAFT_VM_LOADER_SYMBOLS_H

#include "metadata/pdb.h"
#include "vm/loader/context.h"

/* Calls `use`, if the build that was first loaded has a PDB. */
void vm_assembly_with_pdb(const vm_assembly *assembly, meta_pdb_user *use, void *context);

#endif
