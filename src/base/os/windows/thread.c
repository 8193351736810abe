#include "base/thread.h"

#include "base/os/windows/win32.h"
#include "base/system.h"

enum {
    /* Windows' own default is whatever the program was linked with, and most often 1 MB. */
    DEFAULT_STACK = 8 << 20,
    /* The lowest pages of a stack are its guard, and the room in which an overflow is reported. */
    STACK_RESERVE = 4 * BASE_OS_PAGE_SIZE,
};

typedef struct thread_call {
    base_thread_function *function;
    void *argument;
} thread_call;

/* ---- Starting and ending ---- */

/* Graft's threads and callbacks outlive any FreeLibrary of the DLL that it is in. */
static void stay_loaded(void)
{
    HMODULE own;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (void *)stay_loaded, &own);
}

static DWORD WINAPI run_thread(void *argument)
{
    thread_call call = *(thread_call *)argument;
    base_free(argument);
    call.function(call.argument);
    return 0;
}

bool base_thread_start(base_thread *thread, base_thread_function *run, void *argument, size_t stack_size,
                       base_error *error)
{
    thread_call *call = base_allocate(sizeof *call);
    if (!call) return base_fail_out_of_memory(error);
    *call = (thread_call){run, argument};
    thread->handle = CreateThread(NULL, stack_size ? stack_size : DEFAULT_STACK, run_thread, call,
                                  STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle) return true;
    base_os_reason reason = base_os_explain(GetLastError());
    base_free(call);
    return base_fail(error, BASE_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s", reason.text);
}

void base_thread_join(base_thread *thread)
{
    base_os_await(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void base_thread_detach(base_thread *thread)
{
    CloseHandle(thread->handle);
}

BASE_HOT_THREAD_LOCAL thread_call base_os_exit_call;

__declspec(dllimport) BOOLEAN NTAPI RtlDllShutdownInProgress(void);

/* When the process exits, its other threads have been killed with whatever locks they held. */
static void run_exit_call(void)
{
    thread_call call = BASE_THIS_THREADS(base_os_exit_call);
    BASE_THIS_THREADS(base_os_exit_call).function = NULL;
    if (call.function && !RtlDllShutdownInProgress()) call.function(call.argument);
}

/* This comes before the loader takes its lock, so it is the better place. But it also comes for each fiber
 * that is deleted, and so serves only threads that have none. */
static void WINAPI on_local_storage_freed(void *owner)
{
    if (owner == &BASE_THIS_THREADS(base_os_exit_call) && !IsThreadAFiber()) run_exit_call();
}

static void NTAPI on_thread_event(void *library BASE_UNUSED, DWORD event, void *reserved BASE_UNUSED)
{
    if (event == DLL_THREAD_DETACH) run_exit_call();
}

/* The loader calls these in the order of their sections' names. This one precedes the C runtime's, which
 * frees the thread's other variables. */
__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK thread_callback = on_thread_event;

static BOOL CALLBACK allocate_slot(INIT_ONCE *once BASE_UNUSED, void *slot, void **context BASE_UNUSED)
{
    stay_loaded();
    *(DWORD *)slot = FlsAlloc(on_local_storage_freed);
    return TRUE;
}

bool base_thread_on_exit(base_thread_function *function, void *argument)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static DWORD slot;
    InitOnceExecuteOnce(&once, allocate_slot, &slot, NULL);
    BASE_THIS_THREADS(base_os_exit_call) = (thread_call){function, argument};
    if (slot != FLS_OUT_OF_INDEXES)
        FlsSetValue(slot, function ? &BASE_THIS_THREADS(base_os_exit_call) : NULL);
    return true;
}

/* ---- Clocks. One is its thread's id. ---- */

base_thread_clock base_thread_own_clock(void)
{
    return GetCurrentThreadId();
}

static BOOL CALLBACK measure_cycle(INIT_ONCE *once BASE_UNUSED, void *length, void **context BASE_UNUSED)
{
    const uint64_t long_enough = 100000;
    uint64_t start = base_time_nanoseconds(), first_cycle = __builtin_ia32_rdtsc(), passed;
    while ((passed = base_time_nanoseconds() - start) < long_enough)
        continue;
    *(double *)length = (double)passed / (double)(__builtin_ia32_rdtsc() - first_cycle);
    return TRUE;
}

/* Windows counts a thread's cycles by the processor's time stamps, whose rate never changes. */
static double nanoseconds_per_cycle(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static double length;
    InitOnceExecuteOnce(&once, measure_cycle, &length, NULL);
    return length;
}

/* The times move only at each tick of 16 ms, so they serve where cycles are not counted. */
uint64_t base_thread_clock_read(base_thread_clock clock)
{
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)clock);
    if (!thread) return 0;
    ULONG64 cycles = 0;
    uint64_t nanoseconds = 0;
    FILETIME start, end, kernel, user;
    if (QueryThreadCycleTime(thread, &cycles) && cycles)
        nanoseconds = (uint64_t)((double)cycles * nanoseconds_per_cycle());
    else if (GetThreadTimes(thread, &start, &end, &kernel, &user))
        nanoseconds = (base_read64(&kernel) + base_read64(&user)) * 100;
    CloseHandle(thread);
    return nanoseconds;
}

/* ---- The rest ---- */

bool base_threads_fence(void)
{
    FlushProcessWriteBuffers();
    return true;
}

void base_thread_set_name(const char *name)
{
    static void *found;
    HRESULT(WINAPI * describe)
    (HANDLE, const wchar_t *) = base_os_late_function(&found, L"kernelbase.dll", "SetThreadDescription");
    BASE_OS_TEXT wide = base_os_widen(name);
    if (describe && wide) describe(GetCurrentThread(), wide);
}

uint64_t base_thread_id(void)
{
    return GetCurrentThreadId();
}

/* Not a lower priority: others would wait for its locks while it had no turn. */
void base_thread_run_in_background(void)
{
    SetThreadPriorityBoost(GetCurrentThread(), TRUE);
}

static void give_way(void *unused BASE_UNUSED)
{
    SwitchToThread();
}

void base_thread_yield(void)
{
    base_run_blocking(give_way, NULL);
}

int base_thread_get_errno(void)
{
    return (int)GetLastError();
}

void base_thread_set_errno(int value)
{
    SetLastError((DWORD)value);
}

/* Windows tells only the bounds of the running fiber, which may be deleted while the thread lives. */
bool base_thread_stack_bounds(void **low, void **high)
{
    ULONG_PTR start, end;
    GetCurrentThreadStackLimits(&start, &end);
    *high = (void *)end;
    *low = IsThreadAFiber() ? *high : (void *)(start + STACK_RESERVE);
    return true;
}
