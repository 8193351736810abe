#include "base/interrupt.h"

#include "base/os/windows/win32.h"

static bool are_deferred, was_received;

/* On a thread of its own. Once it returns from a request other than a key's, Windows ends the process. */
static BOOL WINAPI note_request(DWORD kind)
{
    BASE_STORE_RELAXED(&was_received, true);
    if (kind != CTRL_C_EVENT && kind != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
}

void base_interrupts_defer(void)
{
    BASE_ASSERT(!are_deferred);
    are_deferred = true;
    SetConsoleCtrlHandler(note_request, TRUE);
}

void base_interrupts_resume(void)
{
    BASE_ASSERT(are_deferred);
    are_deferred = false;
    /* A shell stops its script only for this status. */
    if (base_was_interrupted()) TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
    SetConsoleCtrlHandler(note_request, FALSE);
}

bool base_interrupts_are_deferred(void)
{
    return are_deferred;
}

bool base_was_interrupted(void)
{
    return BASE_LOAD_RELAXED(&was_received);
}
