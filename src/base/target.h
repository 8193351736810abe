/* What Graft knows of each kind of machine that it runs on, as data. Other code asks a base_target, and
 * neither tests the compiler's macros nor spells a system's file names. */
#ifndef GRAFT_BASE_TARGET_H
#define GRAFT_BASE_TARGET_H

#include "base/machine.h"

#include <stdbool.h>
#include <stdint.h>

/* How C passes arguments. Each has a file in interop/conventions. */
typedef enum base_convention {
    BASE_CONVENTION_SYSTEM_V,
    BASE_CONVENTION_AAPCS64,
    BASE_CONVENTION_WIN64,
} base_convention;

/* Every list ends with NULL. */
typedef struct base_target {
    const char *runtime_identifier; /* .NET's name for it, such as "linux-x64". */
    const char *const *platforms;   /* The runtime identifiers whose files work on it, the closest first. */
    base_system system;
    base_architecture architecture;
    base_convention convention;

    bool orders_memory;           /* Every load acquires, and every store releases. */
    uint8_t max_vector_alignment; /* The most that .NET aligns a vector type to. */

    const char *library_prefix; /* A shared library's file is the prefix, its name and the suffix. */
    const char *library_suffix;
    const char *c_library; /* The file that "libc" stands for, or NULL. */
    const char *program_suffix;
    char list_separator; /* Between the paths of a list such as PATH. */

    /* What the C compiler needs to make the objects of a shared library, and to link them. */
    const char *compile_options;
    const char *link_options;

    const char *dotnet_root_variable;  /* Names .NET's folder for this architecture alone. */
    const char *const *dotnet_records; /* The files in which installers record that folder. */
    const char *const *dotnet_folders; /* Where they put it by default. */
} base_target;

/* The one that this program runs on. */
const base_target *base_target_host(void);
/* NULL if Graft does not run there. */
const base_target *base_target_find(const char *runtime_identifier);

/* Whether a file's name has the suffix of a shared library, at its end or before a version. */
bool base_target_names_library(const base_target *target, const char *file);

#endif
