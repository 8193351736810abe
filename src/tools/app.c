#include "cli.h"

#include "api/app.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"

static bool start(cli_app *app, const char *path, const graft_options *options, graft_assembly **assembly)
{
    base_process_adopt_dotnet_settings();
    graft_error error;
    *app = (cli_app){0};
    app->runtime = api_app_start(path, options, assembly, &error);
    return app->runtime || !cli_fail("%s", error.message);
}

bool cli_app_open(cli_app *app, const char *path, graft_options options)
{
    return start(app, path, &options, &app->assembly);
}

bool cli_app_prepare(cli_app *app, const char *path, graft_options options)
{
    return start(app, path, &options, NULL);
}

graft_assembly *cli_app_load_further(const cli_app *app, const char *path)
{
    graft_error error;
    char *directory = base_path_directory(path);
    bool is_added = !graft_runtime_add_path(app->runtime, GRAFT_PATH_ASSEMBLY_DIRECTORY, directory, &error);
    graft_assembly *assembly = is_added ? graft_assembly_load_file(app->runtime, path, &error) : NULL;
    base_free(directory);
    if (!assembly) cli_fail("%s", error.message);
    return assembly;
}
