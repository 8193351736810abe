/* Reading a module that this machine cannot load.
 *
 * Its image and its tables hold all that says which methods it has, and need no relocation for that. Each
 * starts with a magic word, so they are found alike in ELF, PE and Mach-O. */
#ifndef GRAFT_MODULE_FOREIGN_H
#define GRAFT_MODULE_FOREIGN_H

#include "base/target.h"
#include "module/module.h"

/* The target that the file was built for. NULL if it is no module of this version of Graft. */
const base_target *module_file_target(const char *path);

/* An image with tables and no code, which is never freed. NULL if the file is no whole module. Unless it has
 * this Graft's identity, it has no contents either. */
const module_image *module_read_image(const char *path);

#endif
