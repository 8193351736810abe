/* Finding .NET's class library. The loader then checks that it is one Graft can run. */
#include "api/api.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"

#include <stdlib.h>
#include <string.h>

#define VERSIONS_FOLDER "shared/Microsoft.NETCore.App"
#define WANTED_VERSION "10.0."
#define ADVICE "Install the .NET 10 runtime (https://dotnet.microsoft.com/download/dotnet/10.0)"

typedef struct framework_search {
    char *found;
    long found_rank;
    const char *versions; /* The folder that is being listed. */
    base_text others;     /* The versions seen that will not do. */
} framework_search;

static bool holds_corelib(const char *directory)
{
    char *path = base_path_join(directory, "System.Private.CoreLib.dll");
    bool exists = path && base_file_exists(path);
    base_free(path);
    return exists;
}

static bool consider_version(const char *name, void *context)
{
    framework_search *search = context;
    if (strncmp(name, WANTED_VERSION, strlen(WANTED_VERSION)) != 0) {
        base_text_printf(&search->others, "%s%s", search->others.length ? ", " : "", name);
        return true;
    }
    char *suffix;
    long patch = strtol(name + strlen(WANTED_VERSION), &suffix, 10);
    long rank = *suffix ? -1 : patch; /* Any release beats a preview. */
    if (search->found && rank < search->found_rank) return true;

    char *directory = base_path_join(search->versions, name);
    if (directory && holds_corelib(directory)) {
        base_free(search->found);
        search->found = directory;
        search->found_rank = rank;
    } else {
        base_free(directory);
    }
    return true;
}

/* The directory may be the framework's own, or an installation. */
static void look_in(framework_search *search, const char *directory)
{
    if (search->found || !directory || !*directory) return;
    if (holds_corelib(directory)) {
        search->found = base_path_absolute(directory);
        return;
    }
    char *root = base_path_absolute(directory);
    char *versions = root ? base_path_join(root, VERSIONS_FOLDER) : NULL;
    search->versions = versions;
    if (versions) base_directory_list(versions, consider_version, search, NULL);
    base_free(versions);
    base_free(root);
}

/* Frees the path. */
static void look_beside(framework_search *search, char *program)
{
    char *target = program ? base_path_resolve(program) : NULL;
    char *directory = target ? base_path_directory(target) : NULL;
    look_in(search, directory);
    base_free(directory);
    base_free(target);
    base_free(program);
}

static void report(const framework_search *search, const char *requested, base_error *error)
{
    if (requested)
        base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "%s holds no .NET 10 class library", requested);
    else
        base_fail(error, BASE_ERROR_FILE_NOT_FOUND,
                  "There is no .NET 10 class library beside the program, in DOTNET_ROOT or with a dotnet on "
                  "PATH");
    if (search->others.length)
        base_fail(error, error->kind, "%s, only %s", error->message, base_text_string(&search->others));
    base_fail(error, error->kind, "%s. " ADVICE ", or name the folder of its System.Private.CoreLib.dll.",
              error->message);
}

char *api_find_framework(const char *requested, const char *base_directory, base_error *error)
{
    framework_search search = {0};
    if (requested) {
        look_in(&search, requested);
    } else {
        look_in(&search, base_directory);
        if (!search.found) look_beside(&search, base_executable_path());
        look_in(&search, base_environment_get("DOTNET_ROOT"));
        if (!search.found) look_beside(&search, base_path_search("dotnet"));
    }
    if (!search.found && error) report(&search, requested, error);
    base_text_free(&search.others);
    return search.found;
}

static bool list_assembly(const char *name, void *context)
{
    base_text *paths = context;
    if (strcmp(base_path_extension(name), ".dll") != 0) return true;
    if (paths->length) base_text_append_char(paths, ':');
    base_text_append(paths, vm_framework_directory());
    base_text_append_char(paths, '/');
    base_text_append(paths, name);
    return true;
}

void api_list_framework(base_text *paths)
{
    base_directory_list(vm_framework_directory(), list_assembly, paths, NULL);
}
