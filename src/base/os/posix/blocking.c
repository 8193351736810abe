#include "base/os/posix/blocking.h"

#include "base/thread.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum call_kind {
    OPEN,
    READ,
    WRITE,
    FLOCK,
    WAITPID,
    DLOPEN,
    DLSYM,
    DLCLOSE,
} call_kind;

typedef struct system_call {
    call_kind kind;
    int number; /* A descriptor, a process or a mode. */
    int flags;
    void *pointer;
    size_t size;
    const char *name;
    intptr_t result;
} system_call;

static void make_call(void *argument)
{
    system_call *call = argument;
    switch (call->kind) {
    case OPEN: call->result = open(call->pointer, call->flags, (mode_t)call->number); break;
    case READ: call->result = read(call->number, call->pointer, call->size); break;
    case WRITE: call->result = write(call->number, call->pointer, call->size); break;
    case FLOCK: call->result = flock(call->number, call->flags); break;
    case WAITPID: call->result = waitpid(call->number, call->pointer, call->flags); break;
    case DLOPEN: call->result = (intptr_t)dlopen(call->pointer, call->flags); break;
    case DLSYM: call->result = (intptr_t)dlsym(call->pointer, call->name); break;
    case DLCLOSE: call->result = dlclose(call->pointer); break;
    }
}

static intptr_t run(system_call call)
{
    base_run_blocking(make_call, &call);
    return call.result;
}

int base_os_open(const char *path, int flags, mode_t mode)
{
    return (int)run((system_call){OPEN, (int)mode, flags, .pointer = (void *)path});
}

ssize_t base_os_read(int descriptor, void *bytes, size_t size)
{
    return run((system_call){READ, descriptor, .pointer = bytes, .size = size});
}

ssize_t base_os_write(int descriptor, const void *bytes, size_t size)
{
    return run((system_call){WRITE, descriptor, .pointer = (void *)bytes, .size = size});
}

int base_os_flock(int descriptor, int how)
{
    return (int)run((system_call){FLOCK, descriptor, .flags = how});
}

pid_t base_os_waitpid(pid_t child, int *outcome, int options)
{
    return (pid_t)run((system_call){WAITPID, child, options, .pointer = outcome});
}

void *base_os_dlopen(const char *path, int flags)
{
    return (void *)run((system_call){DLOPEN, .flags = flags, .pointer = (void *)path});
}

void *base_os_dlsym(void *library, const char *name)
{
    return (void *)run((system_call){DLSYM, .pointer = library, .name = name});
}

void base_os_dlclose(void *library)
{
    run((system_call){DLCLOSE, .pointer = library});
}
