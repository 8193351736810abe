/* What belongs to .NET's class library. That is told from the assembly, and never from its folder: a
 * self-contained app shares the framework's, and an app may carry a newer build of one of its assemblies. */
#ifndef GRAFT_VM_LOADER_FRAMEWORK_H
#define GRAFT_VM_LOADER_FRAMEWORK_H

#include "manifest/manifest.h"
#include "metadata/image.h"
#include "vm/vm.h"

/* By the name alone. */
bool vm_name_is_framework(const char *name);
/* The same of a file's name, wherever it is. */
bool vm_path_names_framework(const char *path);
bool vm_image_is_framework(const meta_image *image);
/* Whether this is where the running framework keeps one of its own assemblies. The path may be NULL. */
bool vm_path_is_framework(const char *path);
/* Fails as .NET does when a program loads CoreLib from a file, and returns NULL. */
vm_assembly *vm_refuse_second_corelib(base_error *error);

/* By the assembly's version alone, with the sign of strcmp. */
int vm_image_compare_versions(const meta_image *image, const meta_image *other);
/* By the assembly's version and then the file's, as .NET's host compares them. */
bool vm_image_is_newer(const meta_image *image, const meta_image *other);
/* The string in one of the assembly's attributes from System.Reflection. Empty if it has none. */
meta_blob vm_image_attribute_text(const meta_image *image, manifest_role role);

#endif
