#include "base/os/kernel.h"

#include "base/named_mutex.h"
#include "base/os/windows/win32.h"
#include "base/system.h"
#include "base/thread.h"

#include <objbase.h>

/* ---- Waiting ---- */

typedef struct waiting {
    const base_kernel_wait *request;
    DWORD result;
} waiting;

static void wait_once(void *argument)
{
    waiting *self = argument;
    const base_kernel_wait *request = self->request;
    DWORD milliseconds = base_os_milliseconds_until(request->deadline);
    self->result = request->to_signal
                       ? SignalObjectAndWait(request->to_signal, request->objects[0], milliseconds,
                                             request->is_alertable)
                       : WaitForMultipleObjectsEx(request->count, request->objects, request->needs_all,
                                                  milliseconds, request->is_alertable);
}

static int32_t wait(const base_kernel_wait *request)
{
    waiting self = {request, WAIT_FAILED};
    base_run_blocking(wait_once, &self);
    if (self.result == WAIT_FAILED) return BASE_KERNEL_FAILED;
    return self.result == WAIT_IO_COMPLETION ? BASE_KERNEL_ALERTED : (int32_t)self.result;
}

static void CALLBACK do_nothing(ULONG_PTR argument BASE_UNUSED)
{
}

static void alert(uint64_t thread_id)
{
    HANDLE thread = OpenThread(THREAD_SET_CONTEXT, FALSE, (DWORD)thread_id);
    if (!thread) return;
    QueueUserAPC(do_nothing, thread, 0);
    CloseHandle(thread);
}

static void *open_own_thread(void)
{
    return OpenThread(SYNCHRONIZE, FALSE, GetCurrentThreadId());
}

static void close_object(void *object)
{
    CloseHandle(object);
}

/* ---- Apartments ---- */

/* COM takes milliseconds to load, which a host that never asks for it is spared. */
#define COM_FUNCTION(name)                                                        \
    __extension__({                                                               \
        static void *found;                                                       \
        (__typeof__(name) *)base_os_late_function(&found, L"combase.dll", #name); \
    })

static base_apartment own_apartment(void)
{
    APTTYPE type;
    APTTYPEQUALIFIER qualifier;
    __typeof__(CoGetApartmentType) *get = COM_FUNCTION(CoGetApartmentType);
    bool is_single =
        get && get(&type, &qualifier) == S_OK && (type == APTTYPE_STA || type == APTTYPE_MAINSTA);
    return is_single ? BASE_APARTMENT_SINGLE : BASE_APARTMENT_MULTIPLE;
}

static BASE_THREAD_LOCAL bool has_entered;

static void enter_apartment(base_apartment apartment)
{
    __typeof__(CoInitializeEx) *enter = COM_FUNCTION(CoInitializeEx);
    __typeof__(CoUninitialize) *leave = has_entered ? COM_FUNCTION(CoUninitialize) : NULL;
    if (apartment == BASE_APARTMENT_NONE) {
        if (leave) leave();
        has_entered = false;
    } else if (enter && !has_entered) {
        has_entered = SUCCEEDED(enter(NULL, apartment == BASE_APARTMENT_SINGLE ? COINIT_APARTMENTTHREADED
                                                                               : COINIT_MULTITHREADED));
    }
}

static const base_kernel_functions functions = {wait,         alert,         open_own_thread,
                                                close_object, own_apartment, enter_apartment};
const base_kernel_functions *const base_kernel = &functions;

/* ---- Named mutexes. CoreLib makes its own, as objects of the kernel. ---- */

base_named_mutex *base_named_mutex_open(base_mutex_name name BASE_UNUSED,
                                        base_mutex_opening opening BASE_UNUSED, bool *is_new BASE_UNUSED,
                                        base_error *error)
{
    base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED, "This class library is not one for Windows");
    return NULL;
}

void base_named_mutex_close(base_named_mutex *mutex BASE_UNUSED)
{
}

base_mutex_outcome base_named_mutex_take(base_named_mutex *mutex BASE_UNUSED,
                                         int32_t milliseconds BASE_UNUSED)
{
    return BASE_MUTEX_BROKEN;
}

bool base_named_mutex_release(base_named_mutex *mutex BASE_UNUSED)
{
    return false;
}

void base_named_mutexes_abandon(void)
{
}
