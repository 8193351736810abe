/* Debuggers, event tracing and the JIT's counters. Graft has none of them, so these answer as .NET does when
 * nothing is attached or listening, and refuse to start a session. */
#include "corelib/corelib.h"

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
    IGNORED("DebugDebugger_Break"),
    IGNORED("DebugDebugger_CustomNotification"),
    IGNORED("DebugDebugger_Log"),
    NONE("DebugDebugger_IsLoggingHelper"),
    NONE("DebugDebugger_IsManagedDebuggerAttached"),
    NONE("DebugDebugger_Launch"),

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
