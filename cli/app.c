/* An app's folder, as `dotnet build` or `dotnet publish` leaves it. */
#include "cli.h"

#include "base/file.h"
#include "base/memory.h"

bool cli_app_open(cli_app *app, const char *path, graft_options options)
{
    char *directory = base_path_directory(path);
    options.base_directory = directory;
    graft_error error;
    app->runtime = graft_runtime_create(&options, &error);
    app->assembly = app->runtime ? graft_assembly_load_file(app->runtime, path, &error) : NULL;
    base_free(directory);
    if (!app->assembly) cli_fail("%s", error.message);
    return app->assembly != NULL;
}
