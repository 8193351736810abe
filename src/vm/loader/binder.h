/* Where the default context looks for files, beyond what vm/loader/context.h offers. Places are only ever
 * added, and may be read while they are. */
#ifndef GRAFT_VM_LOADER_BINDER_H
#define GRAFT_VM_LOADER_BINDER_H

#include "base/file.h"
#include "vm/loader/context.h"

/* A framework on top of .NET's own, as ASP.NET Core is. An app's copy of one of its assemblies counts only if
 * it is the newer one. */
bool vm_binder_add_framework(const char *directory, base_error *error);

/* Visits those directories and then .NET's own, until `visit` returns false. */
void vm_binder_list_frameworks(base_directory_visitor *visit, void *context);

/* Whether loading this image into the default context gives the context's own assembly of that name
 * instead. */
bool vm_binder_keeps_its_own(const meta_image *offered);
/* Gives that assembly. It fails for CoreLib, and if the image is of a higher version. */
vm_assembly *vm_binder_bind_own(const meta_image *offered, base_error *error);

/* Loads CoreLib from the directory. */
bool vm_binder_start(const char *framework_directory, base_error *error);

#endif
