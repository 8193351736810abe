/* Assemblies and PDBs that the host holds in memory, which stand in one folder as if they were files there.
 * An assembly that is loaded from one has no path, as in a single-file app of .NET's.
 *
 * The first bytes that are found for a path are kept, and last as long as the process. Any thread may ask,
 * also before the runtime starts. */
#ifndef GRAFT_VM_LOADER_SUPPLIED_H
#define GRAFT_VM_LOADER_SUPPLIED_H

#include "metadata/image.h"

/* Each gets a path within the folder. */
typedef struct vm_supplier {
    /* It may block, and is called from outside. */
    bool (*read)(const char *name, const void **bytes, size_t *size);
    void (*respell)(char *name);
} vm_supplier;

/* Before the runtime starts. The folder is absolute, and is copied. NULL supplies nothing. */
bool vm_supplied_set(const vm_supplier *supplier, const char *directory, base_error *error);

bool vm_supplied_has(const char *path);
/* If a file is known to have that path in other letter case, changes the path to it. */
void vm_supplied_respell(char *path);
/* Maps the file, if nothing is supplied for that path. */
meta_image *vm_supplied_open(const char *path, base_error *error);
bool vm_image_is_supplied(const meta_image *image);
/* The PDB that is supplied beside such an image. Empty if there is none, or it is of another build. */
meta_blob vm_supplied_symbols(const meta_image *image);

#endif
