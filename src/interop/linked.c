#include "interop/linked.h"

#include "base/file.h"
#include "base/target.h"
#include "base/text.h"
#include "interop/interop.h"

#include <string.h>

#define SYSTEM_NATIVE "libSystem.Native"

/* A library's handle is the address of its first row, or of `program`. */
static const interop_linked_function *table;
static size_t table_count;
static const interop_linked_function program = {.library = INTEROP_HOST_LIBRARY};
static bool program_is_confined;

void interop_linked_set(const interop_linked_function *functions, size_t count, bool is_confined)
{
    table = functions;
    table_count = count;
    program_is_confined = is_confined;
}

bool interop_is_confined(void)
{
    return program_is_confined;
}

/* ---- Names ---- */

/* Without its folder, prefix, suffix and version. */
static const char *find_stem(const char *name, size_t *length)
{
    const base_target *target = base_target_current();
    const char *file = base_path_name(name), *stem = base_after_prefix(file, target->library_prefix);
    if (!stem) stem = file;
    *length = base_target_names_library(target, stem) ? (size_t)(strstr(stem, target->library_suffix) - stem)
                                                      : strlen(stem);
    return stem;
}

bool interop_library_names_match(const char *first, const char *second)
{
    size_t first_length, second_length;
    first = find_stem(first, &first_length);
    second = find_stem(second, &second_length);
    return first_length == second_length && memcmp(first, second, first_length) == 0;
}

/* ---- What a confined program does without ---- */

static int32_t succeed(void)
{
    return 1;
}

static int32_t deny(void)
{
    return 0;
}

static void do_nothing(void)
{
}

static const void *program_handle(void)
{
    return &program;
}

typedef struct replacement {
    const char *name;
    void (*function)(void); /* NULL if it is refused. */
    const char *refusal;
} replacement;

static const replacement replacements[] = {
#define REPLACED(name, function) {#name, (void (*)(void))(function), NULL},
#define REFUSED(name, what) {#name, NULL, what},
#include "interop/confined.def"
#undef REPLACED
#undef REFUSED
};

static const replacement *find_replacement(const char *library, const char *name)
{
    for (size_t i = 0; i < BASE_COUNT(replacements); i++)
        if (strcmp(replacements[i].name, name) == 0 && interop_library_names_match(library, SYSTEM_NATIVE))
            return &replacements[i];
    return NULL;
}

bool interop_confined_replaces(const char *library, const char *name)
{
    return find_replacement(library, name) != NULL;
}

/* ---- Looking up ---- */

base_library *interop_linked_library(const char *name)
{
    if (program_is_confined && strcmp(name, INTEROP_HOST_LIBRARY) == 0) return (base_library *)&program;
    for (size_t i = 0; i < table_count; i++)
        if (interop_library_names_match(table[i].library, name)) return (base_library *)&table[i];
    return NULL;
}

bool interop_library_is_linked(const base_library *library)
{
    return (const void *)library == &program ||
           (uintptr_t)library - (uintptr_t)table < table_count * sizeof *table;
}

void *interop_linked_symbol(const base_library *library, const char *name, base_error *error)
{
    BASE_ASSERT(interop_library_is_linked(library));
    const char *library_name = ((const interop_linked_function *)library)->library;
    const replacement *replaced = program_is_confined ? find_replacement(library_name, name) : NULL;
    if (replaced && !replaced->function)
        base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED, "A statically linked app cannot %s.",
                  replaced->refusal);
    if (replaced) return (void *)replaced->function;
    for (size_t i = 0; i < table_count; i++)
        if (strcmp(table[i].name, name) == 0 && interop_library_names_match(table[i].library, library_name))
            return (void *)table[i].address;
    base_fail(error, BASE_ERROR_ENTRY_POINT_NOT_FOUND,
              "Unable to find an entry point named '%s' in '%s': it was not linked into this program. Give "
              "'graft link' the option '--function %s:%s'%s.",
              name, library_name, library_name, name,
              strcmp(library_name, INTEROP_HOST_LIBRARY) == 0 ? ", or call graft_function_register" : "");
    return NULL;
}

bool interop_fail_as_confined(base_error *error)
{
    return base_fail(
        error, BASE_ERROR_DLL_NOT_FOUND,
        "It was not linked into this program, which opens no shared libraries. Name it to 'graft "
        "link' with --library.");
}
