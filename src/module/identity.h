/* Whether an assembly is the exact file that a module was compiled from, and whether a module's file is
 * intact.
 *
 * The contents decide. But reading all of CoreLib, or of the framework's module, would slow every start, so
 * those are taken on trust while their size and time of modification are as they were recorded. */
#ifndef GRAFT_MODULE_IDENTITY_H
#define GRAFT_MODULE_IDENTITY_H

#include "module/format.h"
#include "vm/loader/context.h"

/* Equal only for the same build. The MVID would not do, since an IL weaver keeps it. */
base_fingerprint module_assembly_contents(const vm_assembly *assembly);

module_identity module_assembly_identity(const vm_assembly *assembly);
bool module_assembly_has_identity(const vm_assembly *assembly, const module_identity *identity);

/* Appends a fingerprint of the shared library to it, where the system's loader does not look. */
bool module_seal(const char *path, base_error *error);
/* A file with no seal passes: `strip` removes it, and an engine's own build adds none. */
bool module_seal_is_broken(const char *path);

#endif
