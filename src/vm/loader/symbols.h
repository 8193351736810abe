/* Finding the portable PDB of a build. A file may have been rebuilt since its DLL was read, so one that is of
 * another build counts as missing. */
#ifndef GRAFT_VM_LOADER_SYMBOLS_H
#define GRAFT_VM_LOADER_SYMBOLS_H

#include "metadata/pdb.h"
#include "vm/loader/context.h"

bool vm_pdb_is_of(const meta_pdb *pdb, const meta_image *image);

/* The bytes of the PDB beside the file that the image was read from, for base_free; or NULL. */
char *vm_read_pdb_beside(const meta_image *image, size_t *size);

/* Calls `use`, if the build that was first loaded has a PDB that came with its bytes or lies beside it. This
 * neither locks nor allocates, so a signal handler may call it. An embedded PDB is therefore not read. */
void vm_assembly_with_pdb(const vm_assembly *assembly, meta_pdb_user *use, void *context);

#endif
