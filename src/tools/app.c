#include "tools/app.h"

#include "api/app.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "metadata/image.h"
#include "tools/report.h"
#include "tools/target.h"
#include "vm/threads/thread.h"

static bool start(tools_app *app, const char *path, const graft_options *options, graft_assembly **assembly)
{
    base_process_adopt_dotnet_settings();
    graft_error error;
    *app = (tools_app){0};
    app->runtime = api_app_start(path, options, assembly, &error);
    return app->runtime || tools_fail("%s", error.message);
}

bool tools_app_open(tools_app *app, const char *path, graft_options options)
{
    return start(app, path, &options, &app->assembly);
}

bool tools_enter_runtime(void)
{
    base_error error;
    return vm_thread_stay_inside(&error) || tools_fail("%s", error.message);
}

bool tools_app_inspect(tools_app *app, const char *path, graft_options options)
{
    return tools_target_settle(path, options.framework_directory) && tools_app_open(app, path, options) &&
           tools_enter_runtime();
}

bool tools_app_prepare(tools_app *app, const char *path, graft_options options)
{
    return tools_target_settle(path, options.framework_directory) && start(app, path, &options, NULL) &&
           tools_enter_runtime();
}

graft_assembly *tools_app_load_further(const tools_app *app, const char *path)
{
    graft_error error;
    char *directory = base_path_directory(path);
    bool is_added = !graft_runtime_add_path(app->runtime, GRAFT_PATH_ASSEMBLY_DIRECTORY, directory, &error);
    graft_assembly *assembly = is_added ? graft_assembly_load_file(app->runtime, path, &error) : NULL;
    base_free(directory);
    if (!assembly) tools_fail("%s", error.message);
    return assembly;
}

bool tools_is_assembly(const char *path)
{
    /* Opening a named pipe, whose size is 0, would disturb its reader. */
    base_file_status status;
    if (!base_file_get_status(path, &status) || !status.size) return false;
    meta_image *assembly = meta_open_file(path, &(base_error){0});
    if (!assembly) return false;
    meta_close(assembly);
    return true;
}
