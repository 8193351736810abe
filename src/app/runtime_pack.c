#include "app/runtime_pack.h"

#include "app/framework.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/scratch.h"
#include "base/system.h"
#include "base/target.h"
#include "base/text.h"

#include <string.h>

const char *app_runtime_pack_identifier(void)
{
    const base_target *target = base_target_current();
    return target->runtime_pack ? target->runtime_pack : target->runtime_identifier;
}

static void print_cache(base_text *path)
{
    static const char *const places[][2] = {{"NUGET_PACKAGES", ""},
                                            {"DOTNET_CLI_HOME", "/.nuget/packages"},
                                            {"USERPROFILE", "/.nuget/packages"},
                                            {"HOME", "/.nuget/packages"}};
    for (size_t i = 0; i < BASE_COUNT(places) && !path->length; i++) {
        const char *folder = base_environment_get(places[i][0]);
        if (folder && *folder) base_text_printf(path, "%s%s", folder, places[i][1]);
    }
}

char *app_runtime_pack_versions(const char *framework)
{
    base_text path = {0};
    print_cache(&path);
    base_text_append_char(&path, '/');
    for (; *framework; framework++)
        base_text_append_char(&path,
                              (char)(*framework >= 'A' && *framework <= 'Z' ? *framework | ' ' : *framework));
    base_text_printf(&path, ".runtime.%s", app_runtime_pack_identifier());
    char *absolute = path.failed ? NULL : base_path_absolute(path.data);
    base_text_free(&path);
    return absolute;
}

char *app_runtime_pack_assemblies(const char *root)
{
    base_text path = {0};
    base_text_printf(&path, "%s/runtimes/%s/lib/net%d.0", root, app_runtime_pack_identifier(),
                     APP_FRAMEWORK_MAJOR_VERSION);
    return base_text_take(&path);
}

char *app_runtime_pack_root(const char *assemblies)
{
    char *below = app_runtime_pack_assemblies(""), *root = NULL;
    size_t length = strlen(assemblies), cut = below ? strlen(below) : length;
    if (length > cut && strcmp(assemblies + length - cut, below) == 0 &&
        (root = base_copy_string(assemblies)))
        root[length - cut] = '\0';
    base_free(below);
    return root;
}

typedef struct naming {
    base_arena *arena;
    app_runtime_pack *pack;
} naming;

/* The folders' names have lost its capitals. */
static bool take_framework_name(const char *file, void *context)
{
    const naming *self = context;
    const char *end = strstr(file, ".versions.txt");
    if (end) self->pack->framework = base_arena_copy_text(self->arena, file, (size_t)(end - file));
    return !end;
}

bool app_runtime_pack_describe(base_arena *arena, const char *assemblies, app_runtime_pack *pack)
{
    char *found = app_runtime_pack_root(assemblies);
    if (!found) return false;
    const char *root = base_scratch_keep(arena, found);
    *pack = (app_runtime_pack){
        .version = base_path_name(root),
        .root = root,
        .libraries = base_arena_printf(arena, "%s/runtimes/%s/native", root, app_runtime_pack_identifier()),
    };
    base_directory_list(root, take_framework_name, &(naming){arena, pack}, NULL);
    return true;
}
