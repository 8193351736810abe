/* Events, semaphores and mutexes, and waiting for them. A handle is the address of a wait_handle; SafeHandle
 * keeps it open during each call. A mutex's name is known only within this process. */
#include "corelib/corelib.h"

#include "base/memory.h"
#include "corelib/threading.h"
#include "corelib/win32.h"
#include "vm/exception.h"
#include "vm/identity.h"

#include <string.h>

enum {
    EVENT_MANUAL_RESET = 1,
    EVENT_INITIALLY_SET = 2,
};

typedef struct wait_handle {
    vm_waitable object;
    /* For a named mutex, under names_lock. */
    char *name;
    uint32_t openings;
    struct wait_handle *next_named;
} wait_handle;

static base_mutex names_lock = BASE_MUTEX_INIT;
static wait_handle *named_mutexes;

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

static wait_handle **find_named(const char *name)
{
    wait_handle **place = &named_mutexes;
    while (*place && strcmp((*place)->name, name) != 0)
        place = &(*place)->next_named;
    return place;
}

static wait_handle *named_mutex(const uint16_t *wide_name, bool may_create, bool is_owned)
{
    char *name = corelib_utf8_from_wide(wide_name);
    corelib_win32_error outcome = WIN32_NOT_ENOUGH_MEMORY;
    base_mutex_lock(&names_lock);
    wait_handle **place = name ? find_named(name) : NULL;
    if (place && *place) {
        outcome = WIN32_ALREADY_EXISTS;
    } else if (place && !may_create) {
        outcome = WIN32_FILE_NOT_FOUND;
    } else if (place) {
        *place = new_mutex(is_owned);
        if (*place) outcome = WIN32_SUCCESS;
    }
    wait_handle *mutex = place ? *place : NULL;
    if (mutex && mutex->openings++ == 0)
        mutex->name = name;
    else
        base_free(name);
    base_mutex_unlock(&names_lock);
    corelib_win32_result(outcome);
    return mutex;
}

static wait_handle *create_mutex(corelib_bool is_owned, const uint16_t *name,
                                 corelib_bool this_user_only BASE_UNUSED, char *details,
                                 uint32_t details_size)
{
    if (details_size) *details = '\0';
    return name && *name ? named_mutex(name, true, is_owned) : new_mutex(is_owned);
}

static wait_handle *open_mutex(const uint16_t *name, corelib_bool this_user_only BASE_UNUSED, char *details,
                               uint32_t details_size)
{
    if (details_size) *details = '\0';
    return named_mutex(name, false, false);
}

static corelib_bool release_mutex(vm_waitable *mutex)
{
    if (!is_kind(mutex, VM_WAITABLE_MUTEX)) return corelib_win32_result(WIN32_INVALID_HANDLE);
    bool released = vm_mutex_release(mutex, &vm_thread_current()->identity->waiter);
    return corelib_win32_result(released ? WIN32_SUCCESS : WIN32_NOT_OWNER);
}

/* Says whether this was the last opening. */
static bool close_named(wait_handle *mutex)
{
    base_mutex_lock(&names_lock);
    bool was_last = --mutex->openings == 0;
    if (was_last) *find_named(mutex->name) = mutex->next_named;
    base_mutex_unlock(&names_lock);
    return was_last;
}

static corelib_bool close_handle(wait_handle *handle)
{
    if (!is_valid((vm_waitable *)handle)) return corelib_win32_result(WIN32_INVALID_HANDLE);
    if (handle->name && !close_named(handle)) return true;
    if (handle->object.kind == VM_WAITABLE_MUTEX) vm_mutex_forget(&handle->object);
    base_free(handle->name);
    base_free(handle);
    return true;
}

/* ---- Waiting ---- */

static int32_t wait_for(vm_waitable *const *objects, int32_t count, int32_t milliseconds, unsigned flags)
{
    if (count < 1 || count > VM_WAIT_MOST_OBJECTS)
        return vm_throw_new("System.NotSupportedException", "A wait takes from 1 to %d handles.",
                            VM_WAIT_MOST_OBJECTS);
    for (int32_t i = 0; i < count; i++) {
        if (!is_valid(objects[i]))
            return vm_throw_new("System.InvalidOperationException", "The handle is invalid.");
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
