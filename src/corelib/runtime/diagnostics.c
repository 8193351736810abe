/* System.Diagnostics.Debugger, event tracing and the JIT's counters. Graft has neither of the last two, so
 * they answer as .NET does when nothing is listening, and refuse to start a session. */
#include "base/text.h"
#include "corelib/corelib.h"
#include "vm/debugger.h"

static int32_t is_debugger_attached(void)
{
    return vm_debugger_get() != NULL;
}

static void break_for_debugger(void)
{
    const vm_debugger *debugger = vm_debugger_get();
    if (debugger) debugger->user_break();
}

static void log_for_debugger(int32_t level BASE_UNUSED, const uint16_t *category BASE_UNUSED,
                             const uint16_t *message)
{
    const vm_debugger *debugger = vm_debugger_get();
    if (!debugger || !message) return;
    size_t length = 0;
    while (message[length])
        length++;
    base_text text = {0};
    base_text_append_utf16(&text, message, length);
    debugger->log(base_text_string(&text));
    base_text_free(&text);
}

/* They stand in for functions of any parameters, which every supported calling convention allows. */
static void ignore(void)
{
}

static int64_t none(void)
{
    return 0;
}

/* CoreLib takes a null provider for a lack of memory, and then keeps its events from EventListeners too. */
static const void *unheard_provider(void)
{
    static const char provider;
    return &provider;
}

/* Reflection then compares members by their handles, as it must once a patch has cleared its caches. */
static int32_t may_be_patched(void)
{
    return true;
}

#define IGNORED(name) VM_ROUTINE(name, ignore, VM_ROUTINE_LEAF)
#define NONE(name) VM_ROUTINE(name, none, VM_ROUTINE_LEAF)
#define NO_SESSIONS(name) VM_REFUSED("EventPipeInternal_" name, "Graft has no event pipe")
#define NO_ABORTS(name) VM_REFUSED(name, "Graft cannot abort a thread")

const vm_routine corelib_diagnostics_routines[] = {
    VM_ROUTINE("DebugDebugger_Break", break_for_debugger, VM_ROUTINE_WALKS_STACK),
    IGNORED("DebugDebugger_CustomNotification"),
    VM_ROUTINE("DebugDebugger_Log", log_for_debugger, 0),
    VM_ROUTINE("DebugDebugger_IsLoggingHelper", is_debugger_attached, VM_ROUTINE_LEAF),
    VM_ROUTINE("DebugDebugger_IsManagedDebuggerAttached", is_debugger_attached, VM_ROUTINE_LEAF),
    VM_ROUTINE("DebugDebugger_Launch", is_debugger_attached, VM_ROUTINE_LEAF),

    NONE("System.Runtime.JitInfo::GetCompilationTimeInTicks"),
    NONE("System.Runtime.JitInfo::GetCompiledILBytes"),
    NONE("System.Runtime.JitInfo::GetCompiledMethodCount"),

    VM_ROUTINE("AssemblyNative_IsApplyUpdateSupported", may_be_patched, VM_ROUTINE_LEAF),
    VM_REFUSED("AssemblyNative_ApplyUpdate",
               "Graft takes a whole rebuilt DLL, through Graft.HotUpdate.Apply"),
    NO_ABORTS("ThreadNative_Abort"),
    NO_ABORTS("ThreadNative_ResetAbort"),

    VM_ROUTINE("EventPipeInternal_CreateProvider", unheard_provider, VM_ROUTINE_LEAF),
    NONE("EventPipeInternal_DefineEvent"),
    NONE("EventPipeInternal_EventActivityIdControl"),
    NONE("EventPipeInternal_GetProvider"),
    IGNORED("EventPipeInternal_DeleteProvider"),
    IGNORED("EventPipeInternal_WriteEventData"),
    NO_SESSIONS("Disable"),
    NO_SESSIONS("Enable"),
    NO_SESSIONS("GetNextEvent"),
    NO_SESSIONS("GetSessionInfo"),
    NO_SESSIONS("SignalSession"),
    NO_SESSIONS("WaitForSessionSignal"),
    NONE("EventSource_GetClrConfig"),
    NONE("IsEventSourceLoggingEnabled"),
    IGNORED("LogEventSource"),
    IGNORED("NativeRuntimeEventSource_LogContentionLockCreated"),
    IGNORED("NativeRuntimeEventSource_LogContentionStart"),
    IGNORED("NativeRuntimeEventSource_LogContentionStop"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolIODequeue"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolIOEnqueue"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolIOPack"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolMinMaxThreads"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentAdjustment"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentSample"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentStats"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolWorkerThreadStart"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolWorkerThreadStop"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolWorkerThreadWait"),
    IGNORED("NativeRuntimeEventSource_LogThreadPoolWorkingThreadCount"),
    IGNORED("NativeRuntimeEventSource_LogWaitHandleWaitStart"),
    IGNORED("NativeRuntimeEventSource_LogWaitHandleWaitStop"),
    VM_ROUTINES_END,
};
