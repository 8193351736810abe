/* Shared libraries, which are Mach-O files here. The system's loader notices one that is cut short. */
#include "base/file.h"
#include "base/memory.h"
#include "base/os/posix/blocking.h"
#include "base/system.h"
#include "base/text.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>

base_library *base_library_open(const char *path, base_error *error)
{
    base_library *library = base_os_dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) base_fail(error, BASE_ERROR_DLL_NOT_FOUND, "%s", dlerror());
    return library;
}

bool base_library_exists(const char *path)
{
    return dlopen_preflight(path);
}

char *base_own_library_path(void)
{
    Dl_info found;
    bool is_in_library = dladdr((void *)base_own_library_path, &found) &&
                         ((const struct mach_header *)found.dli_fbase)->filetype != MH_EXECUTE;
    return is_in_library ? base_path_resolve(found.dli_fname) : NULL;
}

char *base_loaded_library_path(const char *prefix)
{
    const char *path;
    for (uint32_t i = 0; (path = _dyld_get_image_name(i)); i++)
        if (base_after_prefix(base_path_name(path), prefix)) return base_copy_string(path);
    return NULL;
}
