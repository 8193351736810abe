/* What Graft knows of each kind of machine that it runs on, as data. Other code asks a base_target, and
 * neither tests the compiler's macros nor spells a system's file names. */
#ifndef GRAFT_BASE_TARGET_H
#define GRAFT_BASE_TARGET_H

#include "base/machine.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How C passes arguments. Each has a file in interop/conventions. */
typedef enum base_convention {
    BASE_CONVENTION_SYSTEM_V,
    BASE_CONVENTION_AAPCS64,
    BASE_CONVENTION_WIN64,
    BASE_CONVENTION_APPLE_ARM64,
} base_convention;

/* Every list ends with NULL. */
typedef struct base_target {
    const char *runtime_identifier; /* .NET's name for it, such as "linux-x64". */
    const char *const *platforms;   /* The runtime identifiers whose files work on it, the closest first. */
    base_system system;
    base_architecture architecture;
    base_convention convention;

    bool orders_memory;           /* Every load acquires, and every store releases. */
    bool makes_negative_nan;      /* As the result of 0 / 0, and of any other invalid operation. */
    uint8_t max_vector_alignment; /* The most that .NET aligns a vector type to. */

    bool prefers_utf16; /* For CharSet.Auto, in .NET's hosting API, and in functions whose names end in W. */
    bool locks_mapped_files; /* While a file is mapped, nobody can rewrite it. */
    bool signs_libraries;    /* The signature shows damage, and nothing may follow it in the file. */
    bool only_embeds;        /* It starts nothing but apps, so there is neither a tool nor a launcher. */

    const char *library_prefix; /* A shared library's file is the prefix, its name and the suffix. */
    const char *library_suffix;
    const char *c_library; /* The file that "libc" stands for, or NULL. */
    /* Ends an archive's name in the path of a library that the system loads from inside it. Or NULL. */
    const char *archive_separator;
    const char *program_suffix;
    char list_separator; /* Between the paths of a list such as PATH. */

    /* What the C compiler needs to make the objects of a shared library, and to link them. */
    const char *compile_options;
    const char *link_options;
    /* Ends in what goes before the library's file name. Otherwise it would name itself by its path. Or NULL.
     */
    const char *naming_options;
    /* To join objects into one whose functions keep their own sections, and to link only what is used of
     * that, with no names. Both are NULL if its linker cannot. */
    const char *join_options;
    const char *cut_options;
    /* Commands that compile for it on another machine, the best first, and what to install to get one. */
    const char *const *compilers;
    const char *compiler_package;

    const char *runtime_pack; /* The runtime identifier whose class library it runs, or NULL for its own. */
    uint16_t image_machine;   /* As the PE headers of that library's ReadyToRun files have it. */

    const char *dotnet_root_variable;  /* Names .NET's folder for this architecture alone. */
    const char *const *dotnet_records; /* The files in which installers record that folder. */
    const char *const *dotnet_folders; /* Where they put it by default. */
} base_target;

/* The one that this program runs on. */
const base_target *base_target_host(void);
/* The one whose assemblies this process reads. Whatever decides a layout, IR or an app's files asks this. It
 * is the host, unless the tool has chosen a foreign one: then no managed code runs, and no library of the
 * target's is loaded. */
const base_target *base_target_current(void);
bool base_target_is_foreign(void);
/* Before there is a runtime, or a second thread. */
void base_target_choose(const base_target *target);

/* NULL after the last. */
const base_target *base_target_at(size_t index);
/* Each gives NULL if Graft does not run there. Of several that fit, the last two prefer the current one. */
const base_target *base_target_find(const char *runtime_identifier);
const base_target *base_target_find_machine(base_system system, base_architecture architecture);
const base_target *base_target_find_image_machine(uint16_t image_machine);

/* Whether a file's name has the suffix of a shared library, at its end or before a version. */
bool base_target_names_library(const base_target *target, const char *file);

#endif
