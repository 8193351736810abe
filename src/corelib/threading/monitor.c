/* System.Threading.Monitor. CoreLib has checked the object and the timeout. */
#include "corelib/corelib.h"

#include "corelib/qcall.h"
#include "vm/threads/monitor.h"
#include "vm/threads/wait.h"

#define MONITOR "System.Threading.Monitor"

enum {
    /* Monitor.EnterHelperResult. */
    ENTERED = 1,
    ENTER_SLOWLY = 2,
};

static int32_t try_enter_quickly(obj_object *object, int32_t milliseconds BASE_UNUSED)
{
    return vm_monitor_enter_quickly(object) ? ENTERED : ENTER_SLOWLY;
}

static void enter_slowly(corelib_object_slot object)
{
    vm_monitor_enter(*object, VM_WAIT_FOREVER);
}

static corelib_bool try_enter_slowly(corelib_object_slot object, int32_t milliseconds)
{
    return vm_monitor_enter(*object, milliseconds);
}

static void exit_slowly(corelib_object_slot object, int32_t action)
{
    vm_monitor_finish_exit(*object, (vm_monitor_outcome)action);
}

static corelib_bool wait_for_pulse(corelib_object_slot object, int32_t milliseconds)
{
    return vm_monitor_wait(*object, milliseconds);
}

static void pulse(corelib_object_slot object)
{
    vm_monitor_pulse(*object, false);
}

static void pulse_all(corelib_object_slot object)
{
    vm_monitor_pulse(*object, true);
}

const vm_routine corelib_monitor_routines[] = {
    VM_ROUTINE(MONITOR "::TryEnter_FastPath", vm_monitor_enter_quickly, VM_ROUTINE_LEAF),
    VM_ROUTINE(MONITOR "::TryEnter_FastPath_WithTimeout", try_enter_quickly, VM_ROUTINE_LEAF),
    VM_ROUTINE(MONITOR "::Exit_FastPath", vm_monitor_exit_quickly, VM_ROUTINE_LEAF),
    VM_ROUTINE(MONITOR "::IsEnteredNative", vm_monitor_is_entered, VM_ROUTINE_LEAF),
    VM_ROUTINE("Monitor_Enter_Slowpath", enter_slowly, 0),
    VM_ROUTINE("Monitor_TryEnter_Slowpath", try_enter_slowly, 0),
    VM_ROUTINE("Monitor_Exit_Slowpath", exit_slowly, 0),
    VM_ROUTINE("Monitor_Wait", wait_for_pulse, 0),
    VM_ROUTINE("Monitor_Pulse", pulse, 0),
    VM_ROUTINE("Monitor_PulseAll", pulse_all, 0),
    VM_ROUTINE("Monitor_GetLockContentionCount", vm_monitor_contention_count, VM_ROUTINE_LEAF),
    VM_ROUTINES_END,
};
