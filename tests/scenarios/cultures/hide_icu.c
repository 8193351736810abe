/* Preloaded, it makes the machine look as if ICU were not installed. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

void *dlopen(const char *path, int flags)
{
    void *(*next)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");
    return next(path && strstr(path, "libicu") ? "/nonexistent" : path, flags);
}
