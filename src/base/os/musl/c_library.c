/* musl. */
#include "base/os/linux/c_library.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/os/posix/blocking.h"
#include "base/system.h"
#include "base/text.h"

#include <dlfcn.h>
#include <string.h>

#ifdef __x86_64__
#define LOADER_PATHS "/etc/ld-musl-x86_64.path"
#else
#define LOADER_PATHS "/etc/ld-musl-aarch64.path"
#endif
#define DEFAULT_PATHS "/lib:/usr/local/lib:/usr/lib"

/* It gives only the pages that are mapped so far. */
bool base_os_knows_first_stack(void)
{
    return false;
}

bool base_os_may_call_membarrier(void)
{
    return true;
}

static bool is_in_one_of(const char *folders, const char *file)
{
    bool is_found = false;
    for (size_t length; !is_found && folders && *(folders += strspn(folders, ":\n")); folders += length) {
        base_text path = {0};
        base_text_printf(&path, "%.*s/%s", (int)(length = strcspn(folders, ":\n")), folders, file);
        is_found = !path.failed && base_file_exists(path.data);
        base_text_free(&path);
    }
    return is_found;
}

/* With RTLD_NOLOAD the loader does not say whether it found a file, so this looks where it would. */
bool base_library_exists(const char *path)
{
    if (base_os_dlopen(path, RTLD_LAZY | RTLD_NOLOAD)) return true; /* musl never closes one. */
    if (strchr(path, '/')) return base_file_exists(path);
    char *listed = base_file_read(LOADER_PATHS, NULL, NULL);
    bool exists = is_in_one_of(base_environment_get("LD_LIBRARY_PATH"), path) ||
                  is_in_one_of(listed ? listed : DEFAULT_PATHS, path);
    base_free(listed);
    return exists;
}
