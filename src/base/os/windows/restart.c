/* A process cannot replace itself here. So the first one only waits, and runs the command in a second for as
 * long as that asks to be started again. */
#include "base/restart.h"

#include "base/file.h"
#include "base/os/windows/win32.h"
#include "base/system.h"

#include <stdio.h>
#include <stdlib.h>

/* It names the event by which the second process asks. */
#define EVENT_VARIABLE "GRAFT_RESTART_EVENT"

static HANDLE restart_request;

static struct {
    bool is_open;
    bool has_unread_input;
    bool is_signalled;
} question;

/* ---- Restarting ---- */

/* The second process gets each request too, and decides. */
static BOOL WINAPI ignore_request(DWORD kind BASE_UNUSED)
{
    return TRUE;
}

/* Returns only if it fails. */
static DWORD supervise(const char *const *arguments)
{
    char name[32];
    (void)snprintf(name, sizeof name, "graft-restart-%u", base_process_id());
    HANDLE request = CreateEventA(NULL, FALSE, FALSE, name), console = GetStdHandle(STD_INPUT_HANDLE);
    if (!request || !SetEnvironmentVariableA(EVENT_VARIABLE, name)) return GetLastError();
    SetConsoleCtrlHandler(ignore_request, TRUE);
    DWORD mode, status = EXIT_FAILURE;
    bool has_console = GetConsoleMode(console, &mode);
    base_os_launch launch = {.program = arguments[0], .arguments = arguments, .job = base_os_new_job(false)};
    do {
        HANDLE process;
        DWORD code = base_os_spawn(&launch, &process);
        if (code) return code;
        base_os_await(process, INFINITE);
        GetExitCodeProcess(process, &status);
        CloseHandle(process);
        if (has_console) SetConsoleMode(console, mode);
    } while (base_os_await(request, 0));
    exit((int)status);
}

bool base_restart_prepare(const char *command, int count, char *const *words, base_error *error)
{
    const char *name = base_environment_get(EVENT_VARIABLE);
    if (name && (restart_request = OpenEventA(EVENT_MODIFY_STATE, FALSE, name)))
        return SetEnvironmentVariableA(EVENT_VARIABLE, NULL), true;

    const char **arguments = base_allocate_array((size_t)count + 3, sizeof *arguments);
    char *executable = base_executable_path();
    DWORD code = ERROR_NOT_ENOUGH_MEMORY;
    if (arguments && executable) {
        arguments[0] = executable;
        arguments[1] = command;
        for (int i = 0; i < count; i++)
            arguments[i + 2] = words[i];
        code = supervise(arguments);
    }
    base_free((void *)arguments);
    base_free(executable);
    return base_os_fail(code, "run", "this program again", error);
}

void base_restart_at_exit(void)
{
    SetEvent(restart_request);
}

/* ---- Asking ---- */

static BOOL WINAPI note_break(DWORD kind)
{
    if (kind == CTRL_BREAK_EVENT) BASE_STORE_RELAXED(&question.is_signalled, true);
    return kind == CTRL_BREAK_EVENT;
}

void base_question_open(base_text *how)
{
    base_question_close();
    BASE_STORE_RELAXED(&question.is_signalled, false);
    question.is_open = SetConsoleCtrlHandler(note_break, TRUE);
    question.has_unread_input = false;
    DWORD mode;
    if (GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode))
        base_text_append(how,
                         "restart the app? Type y and Enter, or press Ctrl+Break if it reads the keyboard.");
    else
        base_text_append(how, "to restart the app, press Ctrl+Break. --restart does so unasked.");
}

/* The first character of a short line that waits at the console, or 0. *count is its number of events. */
static wchar_t peek_line(HANDLE console, INPUT_RECORD *events, DWORD capacity, DWORD *count)
{
    wchar_t first = 0;
    size_t length = 0;
    if (!PeekConsoleInputW(console, events, capacity, count)) return 0;
    for (DWORD i = 0; i < *count && length < sizeof "yes"; i++) {
        const KEY_EVENT_RECORD *key = &events[i].Event.KeyEvent;
        if (events[i].EventType != KEY_EVENT || !key->bKeyDown || !key->uChar.UnicodeChar) continue;
        if (!length++) first = key->uChar.UnicodeChar;
        if (key->uChar.UnicodeChar == '\r') return *count = i + 1, first;
    }
    return 0;
}

base_answer base_question_poll(void)
{
    if (!question.is_open) return BASE_ANSWER_NONE;
    if (BASE_LOAD_RELAXED(&question.is_signalled)) return BASE_ANSWER_YES;
    HANDLE console = GetStdHandle(STD_INPUT_HANDLE);
    INPUT_RECORD events[256]; /* The window's focus and the mouse make events too. */
    DWORD count;
    wchar_t first = peek_line(console, events, BASE_COUNT(events), &count);
    bool was_unread = question.has_unread_input;
    question.has_unread_input = first != 0;
    if (!was_unread || !first || !ReadConsoleInputW(console, events, count, &count)) return BASE_ANSWER_NONE;
    return first == 'y' || first == 'Y' ? BASE_ANSWER_YES : BASE_ANSWER_NO;
}

void base_question_close(void)
{
    if (question.is_open) SetConsoleCtrlHandler(note_break, FALSE);
    question.is_open = false;
}
