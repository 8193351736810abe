#include "app/framework.h"

#include "app/runtime_pack.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/target.h"
#include "base/text.h"
#include "vm/loader/framework.h"

#include <string.h>

#define WANTED_VERSION "10.0."
#define ADVICE "Install the .NET 10 runtime (https://dotnet.microsoft.com/download/dotnet/10.0)"

static const app_version_request any_version = {.roll_forward = APP_ROLL_MAJOR};

typedef struct framework_search {
    const app_version_request *request;
    bool is_further;
    bool is_among_packs;
    const app_version *latest; /* NULL if there is no such bound. */
    char *found;
    app_version found_version;
    const char *versions; /* The folder that is being listed. */
    base_text others;     /* The versions seen that will not do. */
} framework_search;

bool app_folder_is_framework(const char *directory)
{
    char *path = base_path_join(directory, APP_CORELIB_FILE);
    bool exists = path && base_file_exists(path);
    base_free(path);
    return exists;
}

static void pass_over(framework_search *search, const char *version)
{
    base_text_printf(&search->others, "%s%s", search->others.length ? ", " : "", version);
}

/* For a folder whose name does not tell its version. Somebody chose it for this app, so only its patch
 * version is checked against the minimum. */
static bool has_patch(framework_search *search, const char *directory)
{
    const app_version *least = &search->request->least;
    if (least->major != APP_FRAMEWORK_MAJOR_VERSION || !least->patch) return true;
    char *path = base_path_join(directory, APP_CORELIB_FILE), text[64] = "";
    meta_image *image = path ? meta_open_file(path, NULL) : NULL;
    meta_blob own = image ? vm_image_attribute_text(image, MANIFEST_INFORMATIONAL_VERSION) : (meta_blob){0};
    if (own.size) memcpy(text, own.bytes, BASE_MIN(own.size, sizeof text - 1));
    meta_close(image);
    base_free(path);

    text[strcspn(text, "-+")] = '\0'; /* Releases have a label here too, such as "-servicing". */
    app_version version;
    if (!app_version_parse(text, &version) || version.patch >= least->patch) return true;
    pass_over(search, text);
    return false;
}

static bool will_do(const framework_search *search, const app_version *version)
{
    return app_version_is_allowed(search->request, version) &&
           (!search->latest || app_version_compare(version, search->latest) <= 0);
}

static bool consider_version(const char *name, void *context)
{
    framework_search *search = context;
    app_version version;
    /* A published folder has "10.0.x" if it was made from a framework of unknown version. */
    bool is_known = app_version_parse(name, &version);
    if (strncmp(name, WANTED_VERSION, strlen(WANTED_VERSION)) != 0 ||
        (is_known && !will_do(search, &version))) {
        pass_over(search, name);
        return true;
    }
    if (search->found &&
        !(is_known && app_version_is_better(search->request, &version, &search->found_version)))
        return true;

    char *directory = base_path_join(search->versions, name), *root = directory;
    if (root && search->is_among_packs) {
        directory = app_runtime_pack_assemblies(root);
        base_free(root);
    }
    if (directory &&
        (search->is_further ? base_directory_exists(directory) : app_folder_is_framework(directory)) &&
        (is_known || has_patch(search, directory))) {
        base_free(search->found);
        search->found = directory;
        search->found_version = is_known ? version : (app_version){.preview = "unknown"};
    } else {
        base_free(directory);
    }
    return true;
}

static void look_among_versions(framework_search *search, const char *directory, const char *below,
                                const char *name)
{
    base_text path = {0};
    base_text_printf(&path, "%s/%s/%s", directory, below, name);
    char *versions = path.failed ? NULL : base_path_absolute(path.data);
    search->versions = versions;
    if (versions) base_directory_list(versions, consider_version, search, NULL);
    base_free(versions);
    base_text_free(&path);
}

/* The directory may be the framework's own, or an installation. */
static void look_in(framework_search *search, const char *directory)
{
    if (search->found || !directory || !*directory) return;
    if (!app_folder_is_framework(directory))
        look_among_versions(search, directory, "shared", APP_CORE_FRAMEWORK);
    else if (has_patch(search, directory))
        search->found = base_path_absolute(directory);
}

static void look_in_pack(framework_search *search, const char *root)
{
    char *assemblies = app_runtime_pack_assemblies(root);
    look_in(search, assemblies);
    base_free(assemblies);
}

/* Frees the path. */
static void look_beside(framework_search *search, char *program)
{
    char *directory = program ? base_path_directory(program) : NULL;
    look_in(search, directory);
    base_free(directory);
    base_free(program);
}

static void look_with_dotnet(framework_search *search)
{
    char *link = base_path_search("dotnet");
    if (link) look_beside(search, base_path_resolve(link));
    base_free(link);
}

static void look_below(framework_search *search, const char *root, const char *directory)
{
    base_text path = {0};
    base_text_printf(&path, "%s%s", root, directory);
    if (!path.failed) look_in(search, path.data);
    base_text_free(&path);
}

static void look_where_recorded(framework_search *search, const char *record)
{
    char *folder = base_installed_location(record);
    look_in(search, folder);
    base_free(folder);
}

static void look_in_usual_places(framework_search *search)
{
    const base_target *target = base_target_host();
    look_beside(search, base_executable_path());
    look_in(search, base_environment_get(target->dotnet_root_variable));
    look_in(search, base_environment_get("DOTNET_ROOT"));
    if (!search->found) look_with_dotnet(search);
    for (size_t i = 0; target->dotnet_records[i] && !search->found; i++)
        look_where_recorded(search, target->dotnet_records[i]);
    for (size_t i = 0; target->dotnet_folders[i] && !search->found; i++)
        look_below(search, base_system_root(), target->dotnet_folders[i]);
    /* Where .NET's install script puts it. */
    const char *home = search->found ? NULL : base_environment_get("HOME");
    if (home) look_below(search, home, "/.dotnet");
}

/* Goes on from the message that is there. */
static void name_others(const framework_search *search, base_error *error)
{
    const app_version *least = &search->request->least;
    if (least->major == APP_FRAMEWORK_MAJOR_VERSION)
        base_fail(error, error->kind, "%s in version %u.%u.%u%s%s%s", error->message, least->major,
                  least->minor, least->patch, *least->preview ? "-" : "", least->preview,
                  search->request->roll_forward == APP_ROLL_NEVER ? " exactly" : " or later");
    if (search->others.length)
        base_fail(error, error->kind, "%s, only %s", error->message, base_text_string(&search->others));
}

/* Ends the search. */
static char *find_pack(framework_search *search, const char *framework, base_error *error)
{
    char *versions = app_runtime_pack_versions(framework);
    search->versions = versions;
    search->is_among_packs = true;
    if (versions) base_directory_list(versions, consider_version, search, NULL);
    if (!versions) base_fail_out_of_memory(error);
    if (versions && !search->found && error) {
        const char *identifier = app_runtime_pack_identifier();
        base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "NuGet's cache, %.*s, has no %s.Runtime.%s",
                  (int)(base_path_name(versions) - versions - 1), versions, framework, identifier);
        name_others(search, error);
        base_fail(
            error, error->kind,
            "%s. Get it with 'dotnet restore -r %s -p:SelfContained=true' in the app's project, or name "
            "its folder with --framework.",
            error->message, identifier);
    }
    base_free(versions);
    base_text_free(&search->others);
    return search->found;
}

char *app_find_framework(const char *named, const char *base_directory, const app_version_request *request,
                         base_error *error)
{
    framework_search search = {.request = request ? request : &any_version};
    look_in(&search, named ? named : base_directory);
    if (base_target_is_foreign() && !search.found) {
        if (!named) return find_pack(&search, APP_CORE_FRAMEWORK, error);
        look_in_pack(&search, named);
    }
    if (!named && !search.found) look_in_usual_places(&search);
    if (!search.found && error) {
        if (named)
            base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "%s holds no .NET 10 class library", named);
        else
            base_fail(
                error, BASE_ERROR_FILE_NOT_FOUND,
                "Beside the program, in DOTNET_ROOT, with a dotnet on PATH and in the standard folders, "
                "there is no .NET 10 class library");
        name_others(&search, error);
        base_fail(error, error->kind, "%s. " ADVICE ", or name the folder of its " APP_CORELIB_FILE ".",
                  error->message);
    }
    base_text_free(&search.others);
    return search.found;
}

char *app_find_further_framework(const char *core_directory, const char *name,
                                 const app_version_request *request, base_error *error)
{
    char *pack = base_target_is_foreign() ? app_runtime_pack_root(core_directory) : NULL;
    const char *core_version = base_path_name(pack ? pack : core_directory);
    app_version latest;
    framework_search search = {.request = request,
                               .is_further = true,
                               .latest = app_version_parse(core_version, &latest) ? &latest : NULL};
    if (pack) {
        base_free(pack);
        return find_pack(&search, name, error);
    }
    look_among_versions(&search, core_directory, "../..", name);
    if (!search.found && error) {
        base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "there is no framework %s", name);
        name_others(&search, error);
        base_fail(error, error->kind, "%s. Install its version %s.", error->message, core_version);
    }
    base_text_free(&search.others);
    return search.found;
}
