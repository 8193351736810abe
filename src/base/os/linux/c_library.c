/* glibc. */
#include "base/os/linux/c_library.h"

#include "base/os/posix/blocking.h"
#include "base/system.h"

#include <dlfcn.h>

bool base_os_knows_first_stack(void)
{
    return true;
}

bool base_os_may_call_membarrier(void)
{
    return true;
}

bool base_library_exists(const char *path)
{
    /* The loader still searches, and reports an error only if it finds nothing. */
    (void)dlerror();
    base_library *loaded = base_os_dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    bool exists = loaded || !dlerror();
    base_library_close(loaded);
    return exists;
}
