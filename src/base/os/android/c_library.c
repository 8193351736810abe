/* bionic. */
#include "base/os/linux/c_library.h"

#include "base/file.h"
#include "base/os/posix/blocking.h"
#include "base/system.h"

#include <android/api-level.h>
#include <dlfcn.h>

enum {
    ANDROID_10 = 29
};

bool base_os_knows_first_stack(void)
{
    return true;
}

/* Before Android 10, an app's seccomp filter may answer it with SIGSYS. */
bool base_os_may_call_membarrier(void)
{
    static int known;
    int level = BASE_LOAD_RELAXED(&known);
    if (!level) BASE_STORE_RELAXED(&known, level = android_get_device_api_level());
    return level >= ANDROID_10;
}

/* Only the loader can look into an APK, and only by loading. The tool, which alone asks, does not run here.
 */
bool base_library_exists(const char *path)
{
    base_library *loaded = base_os_dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    base_library_close(loaded);
    return loaded || base_file_exists(path);
}
