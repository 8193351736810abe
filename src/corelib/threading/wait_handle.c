/* Events, semaphores and mutexes, and waiting for them. A handle is the address of a wait_handle, but on
 * Windows it is the kernel's. SafeHandle keeps it open during each call. */
#include "corelib/corelib.h"

#include "base/memory.h"
#include "base/named_mutex.h"
#include "base/text.h"
#include "corelib/threading/kernel.h"
#include "corelib/threading/win32.h"
#include "vm/exceptions/exception.h"
#include "vm/threads/identity.h"

#include <stdio.h>
#include <string.h>

enum {
    EVENT_MANUAL_RESET = 1,
    EVENT_INITIALLY_SET = 2,
};

typedef struct wait_handle {
    vm_waitable object;
    base_named_mutex *named; /* If it is not NULL, the object only tells the kind. */
} wait_handle;

static bool is_valid(const vm_waitable *object)
{
    return object && (intptr_t)object != -1;
}

/* Managed code can put one kind of handle in another kind's wrapper. */
static bool is_kind(const vm_waitable *object, vm_waitable_kind kind)
{
    return is_valid(object) && object->kind == kind;
}

static wait_handle *new_handle(vm_waitable object)
{
    wait_handle *handle = base_allocate(sizeof *handle);
    if (handle) handle->object = object;
    corelib_win32_result(handle ? WIN32_SUCCESS : WIN32_NOT_ENOUGH_MEMORY);
    return handle;
}

/* ---- Events and semaphores: CoreLib itself refuses names for these ---- */

static wait_handle *create_event(void *attributes BASE_UNUSED, const uint16_t *name BASE_UNUSED,
                                 uint32_t flags, uint32_t access BASE_UNUSED)
{
    vm_waitable_kind kind = flags & EVENT_MANUAL_RESET ? VM_WAITABLE_MANUAL_EVENT : VM_WAITABLE_AUTO_EVENT;
    return new_handle((vm_waitable){.kind = kind, .count = (flags & EVENT_INITIALLY_SET) != 0});
}

static corelib_bool change_event(vm_waitable *event, void (*change)(vm_waitable *event))
{
    if (!is_kind(event, VM_WAITABLE_AUTO_EVENT) && !is_kind(event, VM_WAITABLE_MANUAL_EVENT))
        return corelib_win32_result(WIN32_INVALID_HANDLE);
    change(event);
    return true;
}

static corelib_bool set_event(vm_waitable *event)
{
    return change_event(event, vm_event_set);
}

static corelib_bool reset_event(vm_waitable *event)
{
    return change_event(event, vm_event_reset);
}

static wait_handle *create_semaphore(void *attributes BASE_UNUSED, int32_t count, int32_t maximum,
                                     const uint16_t *name BASE_UNUSED, uint32_t flags BASE_UNUSED,
                                     uint32_t access BASE_UNUSED)
{
    return new_handle((vm_waitable){.kind = VM_WAITABLE_SEMAPHORE, .count = count, .maximum = maximum});
}

static corelib_bool release_semaphore(vm_waitable *semaphore, int32_t count, int32_t *before)
{
    if (!is_kind(semaphore, VM_WAITABLE_SEMAPHORE)) return corelib_win32_result(WIN32_INVALID_HANDLE);
    *before = vm_semaphore_release(semaphore, count);
    return corelib_win32_result(*before < 0 ? WIN32_TOO_MANY_POSTS : WIN32_SUCCESS);
}

/* ---- Mutexes ---- */

static wait_handle *new_mutex(bool is_owned)
{
    wait_handle *mutex = new_handle((vm_waitable){.kind = VM_WAITABLE_MUTEX});
    if (mutex && is_owned) corelib_wait((vm_waitable *[]){&mutex->object}, 1, 0, VM_WAIT_UNINTERRUPTIBLE);
    return mutex;
}

static corelib_win32_error parse_name(const char *text, base_mutex_name *name)
{
    const char *global = base_after_prefix(text, "Global\\"), *local = base_after_prefix(text, "Local\\");
    name->is_for_session = !global;
    if (global || local) text = global ? global : local;
    name->text = text;
    if (!*text) return WIN32_INVALID_PARAMETER;
    if (strlen(text) > BASE_MUTEX_LONGEST_NAME) return WIN32_NAME_TOO_LONG;
    return strpbrk(text, "\\/") ? WIN32_INVALID_NAME : WIN32_SUCCESS;
}

/* CoreLib adds the details to the message of its IOException. */
static corelib_win32_error explain(const base_error *error, char *details, uint32_t details_size)
{
    switch (error->kind) {
    case BASE_ERROR_FILE_NOT_FOUND: return WIN32_FILE_NOT_FOUND;
    case BASE_ERROR_OUT_OF_MEMORY: return WIN32_NOT_ENOUGH_MEMORY;
    case BASE_ERROR_BAD_IMAGE: return WIN32_INVALID_HANDLE;
    default: (void)snprintf(details, details_size, "%s", error->message); return WIN32_OPEN_FAILED;
    }
}

static wait_handle *open_named(const uint16_t *wide_name, bool is_for_user, base_mutex_opening opening,
                               char *details, uint32_t details_size)
{
    char *text = corelib_utf8_from_wide(wide_name);
    wait_handle *handle = text ? new_mutex(false) : NULL;
    base_mutex_name name = {.is_for_user = is_for_user};
    corelib_win32_error outcome = handle ? parse_name(text, &name) : WIN32_NOT_ENOUGH_MEMORY;
    if (outcome == WIN32_SUCCESS) {
        base_error error;
        bool is_new;
        handle->named = base_named_mutex_open(name, opening, &is_new, &error);
        if (!handle->named)
            outcome = explain(&error, details, details_size);
        else if (!is_new)
            outcome = WIN32_ALREADY_EXISTS;
    }
    if (handle && !handle->named) {
        base_free(handle);
        handle = NULL;
    }
    base_free(text);
    corelib_win32_result(outcome);
    return handle;
}

static wait_handle *create_mutex(corelib_bool is_owned, const uint16_t *name, corelib_bool is_for_user,
                                 char *details, uint32_t details_size)
{
    if (details_size) *details = '\0';
    if (!name || !*name) return new_mutex(is_owned);
    return open_named(name, is_for_user, is_owned ? BASE_MUTEX_CREATE_TAKEN : BASE_MUTEX_CREATE, details,
                      details_size);
}

static wait_handle *open_mutex(const uint16_t *name, corelib_bool is_for_user, char *details,
                               uint32_t details_size)
{
    if (details_size) *details = '\0';
    return open_named(name, is_for_user, BASE_MUTEX_OPEN_EXISTING, details, details_size);
}

static base_named_mutex *named_mutex_of(const vm_waitable *object)
{
    return ((const wait_handle *)object)->named;
}

static corelib_bool release_mutex(vm_waitable *mutex)
{
    if (!is_kind(mutex, VM_WAITABLE_MUTEX)) return corelib_win32_result(WIN32_INVALID_HANDLE);
    bool released = named_mutex_of(mutex) ? base_named_mutex_release(named_mutex_of(mutex))
                                          : vm_mutex_release(mutex, &vm_thread_current()->identity->waiter);
    return corelib_win32_result(released ? WIN32_SUCCESS : WIN32_NOT_OWNER);
}

static corelib_bool close_handle(wait_handle *handle)
{
    if (!is_valid((vm_waitable *)handle)) return corelib_win32_result(WIN32_INVALID_HANDLE);
    if (handle->named)
        base_named_mutex_close(handle->named);
    else if (handle->object.kind == VM_WAITABLE_MUTEX)
        vm_mutex_forget(&handle->object);
    base_free(handle);
    return true;
}

/* ---- Waiting ---- */

/* As on .NET, Thread.Interrupt does not end this wait. */
static int32_t wait_for_named(base_named_mutex *mutex, int32_t count, int32_t milliseconds)
{
    if (count > 1)
        return vm_throw_new("System.PlatformNotSupportedException",
                            "A named mutex cannot be waited for together with other handles.");
    if (milliseconds) vm_thread_forget_last_job();
    switch (base_named_mutex_take(mutex, milliseconds)) {
    case BASE_MUTEX_TAKEN: return 0;
    case BASE_MUTEX_TAKEN_ABANDONED: return VM_WAIT_ABANDONED;
    case BASE_MUTEX_TIMED_OUT: return VM_WAIT_TIMED_OUT;
    case BASE_MUTEX_BROKEN: break;
    }
    return vm_throw_new("System.IO.IOException",
                        "The file of a named mutex was damaged while it was in use.");
}

static int32_t wait_for(vm_waitable *const *objects, int32_t count, int32_t milliseconds, unsigned flags)
{
    if (count < 1 || count > VM_WAIT_MOST_OBJECTS)
        return vm_throw_new("System.NotSupportedException", "A wait takes from 1 to %d handles.",
                            VM_WAIT_MOST_OBJECTS);
    if (base_kernel)
        return corelib_kernel_wait(NULL, (void *const *)objects, (uint32_t)count, milliseconds, flags);
    for (int32_t i = 0; i < count; i++) {
        if (!is_valid(objects[i]))
            return vm_throw_new("System.InvalidOperationException", "The handle is invalid.");
        if (named_mutex_of(objects[i]))
            return wait_for_named(named_mutex_of(objects[i]), count, milliseconds);
        for (int32_t earlier = 0; flags & VM_WAIT_ALL && earlier < i; earlier++)
            if (objects[earlier] == objects[i])
                return vm_throw_new("System.DuplicateWaitObjectException", NULL);
    }
    return corelib_wait(objects, (uint32_t)count, milliseconds, flags);
}

static int32_t wait_one(vm_waitable *object, int32_t milliseconds, corelib_bool is_trivial)
{
    return wait_for(&object, 1, milliseconds, is_trivial ? VM_WAIT_UNINTERRUPTIBLE : 0);
}

/* The pool wakes its most recently used worker first, so that the others can retire. */
static int32_t wait_first_in_line(vm_waitable *object, int32_t milliseconds)
{
    return wait_for(&object, 1, milliseconds, VM_WAIT_FIRST_IN_LINE | VM_WAIT_UNINTERRUPTIBLE);
}

static int32_t wait_many(vm_waitable *const *objects, int32_t count, corelib_bool all, int32_t milliseconds)
{
    return wait_for(objects, count, milliseconds, all ? VM_WAIT_ALL : 0);
}

static int32_t signal_and_wait(vm_waitable *signalled, vm_waitable *awaited, int32_t milliseconds)
{
    if (base_kernel) return corelib_kernel_wait(signalled, (void *[]){awaited}, 1, milliseconds, 0);
    int32_t before;
    if (is_kind(signalled, VM_WAITABLE_SEMAPHORE)) {
        if (!release_semaphore(signalled, 1, &before)) return WIN32_TOO_MANY_POSTS;
    } else if (is_kind(signalled, VM_WAITABLE_MUTEX)) {
        if (!release_mutex(signalled))
            return vm_throw_new("System.ApplicationException",
                                "Attempt to release mutex not owned by caller.");
    } else if (!set_event(signalled)) {
        return wait_one(signalled, 0, false);
    }
    return wait_one(awaited, milliseconds, false);
}

/* Finding no text is Win32's ordinary answer, and CoreLib then prints the code. */
static int32_t format_message(void)
{
    return 0;
}

const vm_routine corelib_wait_handle_routines[] = {
    VM_ROUTINE("CreateEventExW", create_event, 0),
    VM_ROUTINE("SetEvent", set_event, 0),
    VM_ROUTINE("ResetEvent", reset_event, 0),
    VM_ROUTINE("CreateSemaphoreExW", create_semaphore, 0),
    VM_ROUTINE("ReleaseSemaphore", release_semaphore, 0),
    VM_ROUTINE("PAL_CreateMutexW", create_mutex, 0),
    VM_ROUTINE("PAL_OpenMutexW", open_mutex, 0),
    VM_ROUTINE("ReleaseMutex", release_mutex, 0),
    VM_ROUTINE("CloseHandle", close_handle, 0),
    VM_ROUTINE("WaitHandle_WaitOneCore", wait_one, 0),
    VM_ROUTINE("WaitHandle_WaitOnePrioritized", wait_first_in_line, 0),
    VM_ROUTINE("WaitHandle_WaitMultipleIgnoringSyncContext", wait_many, 0),
    VM_ROUTINE("WaitHandle_SignalAndWait", signal_and_wait, 0),
    VM_ROUTINE("FormatMessageW", format_message, VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
