/* The file of `graft run --stats`. */
#include "tools/report.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>

char *tools_output_prepare(const char *path)
{
    base_error error;
    char *absolute = base_path_absolute(path);
    if (absolute ? base_file_check_writable(absolute, &error) : base_fail_out_of_memory(&error))
        return absolute;
    base_free(absolute);
    tools_fail("%s", error.message);
    return NULL;
}

bool tools_statistics_write(graft_runtime *runtime, const char *path)
{
    graft_error error;
    char *json = graft_runtime_statistics(runtime, &error);
    if (!json) return tools_fail("%s", error.message);
    base_error cause;
    bool is_written = base_file_write(path, json, strlen(json), &cause);
    graft_free(json);
    return is_written || tools_fail("%s", cause.message);
}
