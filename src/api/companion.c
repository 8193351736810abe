/* Finding the files that come with Graft, wherever it was built, installed or copied to. */
#include "api/api.h"

#include "base/file.h"
#include "base/system.h"
#include "interop/interop.h"
#include "vm/loader/supplied.h"

static char *find_beside(const char *binary, const char *folder, const char *name)
{
    char *directory = binary ? base_path_directory(binary) : NULL;
    if (!directory) return NULL;
    base_text path = {0};
    base_text_printf(&path, "%s/%s%s", directory, folder, name);
    base_free(directory);
    if (base_file_exists(base_text_string(&path))) return base_text_take(&path);
    base_text_free(&path);
    return NULL;
}

char *api_find_companion(const char *name)
{
    char *executable = base_executable_path();
    char *found = find_beside(executable, "", name);
    char *library = found ? NULL : base_own_library_path();
    if (!found) found = find_beside(library, "", name);
    if (!found) found = find_beside(library, "graft/", name);
    base_free(library);
    base_free(executable);
    return found;
}

static bool is_supplied(const char *directory, const char *name)
{
    char *path = base_path_join(directory, name);
    bool has_it = path && vm_supplied_has(path);
    base_free(path);
    return has_it;
}

bool api_add_managed_library(const char *base_directory, base_error *error)
{
    const char *name = API_MANAGED_LIBRARY ".dll";
    char *path = is_supplied(base_directory, name) ? NULL : api_find_companion(name);
    bool succeeded = !path || vm_binder_add_file(path, error);
    base_free(path);
    return succeeded &&
           interop_host_register("Graft.Retention::Describe", (void *)api_explain_retention, error) &&
           api_add_patch_calls(error) && api_add_census_calls(error) && api_add_collector_calls(error);
}
