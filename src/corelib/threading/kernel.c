/* What only the class library for Windows asks for: waits on the kernel's objects, and apartments. */
#include "corelib/threading/kernel.h"

#include "corelib/threading/win32.h"
#include "manifest/manifest.h"
#include "vm/exceptions/exception.h"
#include "vm/threads/identity.h"
#include "vm/types/method.h"

/* ---- Waiting ---- */

static bool has_duplicates(const base_kernel_wait *request)
{
    for (uint32_t i = 0; i < request->count; i++)
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (request->objects[earlier] == request->objects[i]) return true;
    return false;
}

static int32_t explain_failure(int code)
{
    switch (code) {
    case WIN32_TOO_MANY_POSTS: return code;
    case WIN32_NOT_OWNER:
        return vm_throw_new("System.ApplicationException", "Attempt to release mutex not owned by caller.");
    case WIN32_INVALID_HANDLE:
        return vm_throw_new("System.InvalidOperationException", "The handle is invalid.");
    case WIN32_ACCESS_DENIED: return vm_throw_new("System.UnauthorizedAccessException", NULL);
    case WIN32_NOT_ENOUGH_MEMORY: return vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    default: return vm_throw_new("System.InvalidOperationException", "The wait failed with error %d.", code);
    }
}

int32_t corelib_kernel_wait(void *to_signal, void *const *objects, uint32_t count, int32_t milliseconds,
                            unsigned flags)
{
    if (milliseconds) vm_thread_forget_last_job();
    base_kernel_wait request = {.objects = objects,
                                .count = count,
                                .needs_all = flags & VM_WAIT_ALL,
                                .is_alertable = !(flags & VM_WAIT_UNINTERRUPTIBLE),
                                .to_signal = to_signal,
                                .deadline = vm_wait_deadline(milliseconds)};
    if (request.needs_all && has_duplicates(&request))
        return vm_throw_new("System.DuplicateWaitObjectException", NULL);
    int32_t result = vm_wait_in_kernel(&vm_thread_current()->identity->waiter, request);
    return result == BASE_KERNEL_FAILED ? explain_failure(base_thread_get_errno())
                                        : vm_thread_check_wait(result);
}

/* ---- Threads ---- */

void corelib_kernel_thread_begins(vm_identity *identity)
{
    if (!base_kernel) return;
    BASE_STORE_RELEASE(&identity->kernel_thread, base_kernel->open_own_thread());
    if (identity->is_single_threaded) base_kernel->enter_apartment(BASE_APARTMENT_SINGLE);
}

void corelib_kernel_thread_ends(void)
{
    if (base_kernel) base_kernel->enter_apartment(BASE_APARTMENT_NONE);
}

/* It has nothing left to do but to end, so this is brief. */
void corelib_kernel_thread_await(vm_identity *identity)
{
    enum {
        MOST_MILLISECONDS = 1000
    };
    void *thread = BASE_LOAD_ACQUIRE(&identity->kernel_thread);
    if (thread)
        base_kernel->wait(&(base_kernel_wait){&thread, 1, .deadline = vm_wait_deadline(MOST_MILLISECONDS)});
}

/* ---- Apartments ---- */

/* Once one thread is in the multithreaded apartment, so is each that has entered none. */
static void hold_multithreaded_apartment(void *unused BASE_UNUSED)
{
    base_kernel->enter_apartment(BASE_APARTMENT_MULTIPLE);
    for (;;)
        base_thread_sleep(UINT32_MAX);
}

static void enter(base_apartment apartment)
{
    base_kernel->enter_apartment(apartment);
    vm_thread_current()->identity->is_single_threaded = base_kernel->own_apartment() == BASE_APARTMENT_SINGLE;
}

void corelib_kernel_main_begins(const vm_method *entry_point)
{
    if (!base_kernel) return;
    bool is_single =
        manifest_has_attribute(entry_point->module->image, entry_point->token, MANIFEST_STA_THREAD);
    enter(is_single ? BASE_APARTMENT_SINGLE : BASE_APARTMENT_MULTIPLE);
    base_thread holder;
    if (is_single && base_thread_start(&holder, hold_multithreaded_apartment, NULL, 0, NULL))
        base_thread_detach(&holder);
}

static int32_t get_apartment(corelib_object_slot thread)
{
    vm_identity *identity = corelib_identity_of(*thread);
    if (!identity) return BASE_APARTMENT_NONE;
    if (base_kernel && identity == vm_thread_current()->identity) return base_kernel->own_apartment();
    vm_thread_phase phase = BASE_LOAD_ACQUIRE(&identity->phase);
    if (phase == VM_THREAD_STOPPED)
        return vm_throw_new("System.Threading.ThreadStateException",
                            "Thread is dead; state cannot be accessed.");
    if (identity->is_single_threaded) return BASE_APARTMENT_SINGLE;
    return phase == VM_THREAD_UNSTARTED && !identity->has_apartment ? BASE_APARTMENT_NONE
                                                                    : BASE_APARTMENT_MULTIPLE;
}

/* Gives the apartment that the thread then has. The first choice stays. */
static int32_t set_apartment(corelib_object_slot thread, base_apartment wanted)
{
    vm_identity *identity = corelib_identity_of(*thread);
    if (!identity) return BASE_APARTMENT_NONE;
    if (base_kernel && identity == vm_thread_current()->identity) {
        enter(wanted);
    } else if (BASE_LOAD_ACQUIRE(&identity->phase) != VM_THREAD_UNSTARTED) {
        return vm_throw_new("System.Threading.ThreadStateException", NULL);
    } else if (!identity->has_apartment || wanted == BASE_APARTMENT_NONE) {
        identity->has_apartment = wanted != BASE_APARTMENT_NONE;
        identity->is_single_threaded = wanted == BASE_APARTMENT_SINGLE;
    }
    return get_apartment(thread);
}

/* There are no COM objects to clean up. */
static void disable_eager_cleanup(vm_identity *identity BASE_UNUSED)
{
}

const vm_routine corelib_kernel_routines[] = {
    VM_ROUTINE("ThreadNative_GetApartmentState", get_apartment, 0),
    VM_ROUTINE("ThreadNative_SetApartmentState", set_apartment, 0),
    VM_ROUTINE("ThreadNative_DisableComObjectEagerCleanup", disable_eager_cleanup, VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
