/* Running other programs. */
#include "base/file.h"
#include "base/interrupt.h"
#include "base/os/windows/win32.h"
#include "base/stream.h"
#include "base/system.h"
#include "base/text.h"

#include <string.h>

enum {
    POLL_MILLISECONDS = 20,
    MILLISECONDS_TO_CLEAR_UP = 1000,
    KILLED_STATUS = 137,
};

/* ---- Starting ---- */

/* A program gets one line, which its C runtime splits. There, backslashes are special only before a quote. */
static void append_quoted(base_text *line, const char *word)
{
    if (*word && !strpbrk(word, " \t\n\v\"*?")) return base_text_append(line, word);
    base_text_append_char(line, '"');
    for (size_t backslashes = 0;; word++) {
        if (*word == '"' || !*word)
            for (backslashes += *word == '"'; backslashes; backslashes--)
                base_text_append_char(line, '\\');
        if (!*word) break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        base_text_append_char(line, *word);
    }
    base_text_append_char(line, '"');
}

/* Frees the text. */
static wchar_t *widen_text(base_text *text)
{
    base_text_append_bytes(text, "\0", 2);
    wchar_t *wide = text->failed ? NULL : base_allocate_array(text->length, sizeof *wide);
    if (wide) base_utf8_to_utf16(text->data, text->length, wide);
    base_text_free(text);
    return wide;
}

static wchar_t *command_line_of(const base_os_launch *launch)
{
    base_text line = {0};
    append_quoted(&line, launch->program);
    if (!line.failed) base_path_as_shown(line.data);
    for (const char *const *word = launch->arguments + 1; *word; word++) {
        base_text_append_char(&line, ' ');
        append_quoted(&line, *word);
    }
    return widen_text(&line);
}

static wchar_t *block_of(const char *const *environment)
{
    base_text block = {0};
    for (; *environment; environment++)
        base_text_append_bytes(&block, *environment, strlen(*environment) + 1);
    return widen_text(&block);
}

/* What a child gets of this process's handles: copies of three, and none that another thread is opening. */
typedef struct inheritance {
    HANDLE handles[3];
    size_t count;
    _Alignas(16) uint8_t attributes[256];
} inheritance;

static HANDLE bequeath(inheritance *self, HANDLE given, DWORD standard)
{
    HANDLE process = GetCurrentProcess(), original = given ? given : GetStdHandle(standard), copy;
    if (!original || original == INVALID_HANDLE_VALUE ||
        !DuplicateHandle(process, original, process, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return NULL;
    return self->handles[self->count++] = copy;
}

static DWORD create_process(const base_os_launch *launch, STARTUPINFOEXW *start, bool inherits,
                            PROCESS_INFORMATION *made)
{
    BASE_OS_TEXT program = base_os_path(launch->program);
    BASE_OS_TEXT line = command_line_of(launch);
    BASE_OS_TEXT variables = launch->environment ? block_of(launch->environment) : NULL;
    BASE_OS_TEXT directory = launch->directory ? base_os_path(launch->directory) : NULL;
    if (!program || !line || (launch->environment && !variables) || (launch->directory && !directory))
        return ERROR_NOT_ENOUGH_MEMORY;
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
    /* Started by an editor, this process may have no console, and Windows would open a window for the child.
     */
    if (!GetConsoleCP()) flags |= CREATE_NO_WINDOW;
    return base_os_outcome(CreateProcessW(program, line, NULL, NULL, inherits, flags, variables, directory,
                                          &start->StartupInfo, made));
}

DWORD base_os_spawn(const base_os_launch *launch, HANDLE *process)
{
    inheritance given = {0};
    STARTUPINFOEXW start = {{.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES}, (void *)given.attributes};
    if (!InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &(SIZE_T){sizeof given.attributes}))
        return GetLastError();
    start.StartupInfo.hStdInput = bequeath(&given, launch->input, STD_INPUT_HANDLE);
    start.StartupInfo.hStdOutput = bequeath(&given, launch->output, STD_OUTPUT_HANDLE);
    start.StartupInfo.hStdError = bequeath(&given, launch->errors, STD_ERROR_HANDLE);
    DWORD code = base_os_outcome(
        !given.count || UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                                  given.handles, given.count * sizeof(HANDLE), NULL, NULL));
    PROCESS_INFORMATION made = {0};
    if (!code) code = create_process(launch, &start, given.count, &made);
    DeleteProcThreadAttributeList(start.lpAttributeList);
    while (given.count)
        CloseHandle(given.handles[--given.count]);
    if (code) return code;
    if (launch->job) AssignProcessToJobObject(launch->job, made.hProcess);
    ResumeThread(made.hThread);
    CloseHandle(made.hThread);
    *process = made.hProcess;
    return 0;
}

HANDLE base_os_new_job(bool takes_descendants)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (takes_descendants ? 0 : JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK);
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job) SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

/* Closes the handle. */
static int take_status(HANDLE process)
{
    DWORD status = KILLED_STATUS;
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    return (int)status;
}

/* ---- Running to the end ---- */

static DWORD run(base_os_launch *launch, int *status)
{
    HANDLE process;
    DWORD code = base_os_spawn(launch, &process);
    if (code) return code;
    while (!base_os_await(process, launch->job ? POLL_MILLISECONDS : INFINITE) && !base_was_interrupted())
        continue;
    /* The console has told them too, and they may be removing their temporary files. */
    if (!base_os_await(process, MILLISECONDS_TO_CLEAR_UP)) {
        TerminateJobObject(launch->job, KILLED_STATUS);
        base_os_await(process, MILLISECONDS_TO_CLEAR_UP);
    }
    *status = take_status(process);
    return 0;
}

/* Only an .exe is found. A batch file would have cmd.exe read its arguments as commands. */
bool base_process_run(const char *const *arguments, const char *output_path, int *status, base_error *error)
{
    char *program = base_path_search(arguments[0]);
    base_os_launch launch = {.program = program, .arguments = arguments};
    DWORD code = program ? 0 : ERROR_FILE_NOT_FOUND;
    if (!code && output_path) {
        launch.output = launch.errors = base_os_open(output_path, GENERIC_WRITE, CREATE_ALWAYS, 0, NULL);
        code = base_os_outcome(launch.output != NULL);
    }
    /* A compiler is several processes, and only a job lets all of them be ended. */
    if (!code && base_interrupts_are_deferred()) launch.job = base_os_new_job(true);
    if (!code) code = run(&launch, status);
    if (launch.job) CloseHandle(launch.job);
    if (launch.output) CloseHandle(launch.output);
    base_free(program);
    return base_check_interrupt(error) && (!code || base_os_fail(code, "run", arguments[0], error));
}

/* ---- Children ---- */

bool base_child_start(base_child *child, const char *const *arguments, const char *const *environment,
                      const char *directory, base_error *error)
{
    base_os_launch launch = {arguments[0], arguments, environment, directory, NULL, NULL, NULL, NULL};
    HANDLE output = NULL, errors = NULL, process = NULL;
    launch.input = base_os_open("NUL", GENERIC_READ, OPEN_EXISTING, 0, NULL);
    DWORD code = base_os_outcome(launch.input && CreatePipe(&output, &launch.output, NULL, 0) &&
                                 CreatePipe(&errors, &launch.errors, NULL, 0));
    if (!code) code = base_os_spawn(&launch, &process);
    const HANDLE unneeded[] = {launch.input, launch.output, launch.errors, code ? output : NULL,
                               code ? errors : NULL};
    for (size_t i = 0; i < BASE_COUNT(unneeded); i++)
        if (unneeded[i]) CloseHandle(unneeded[i]);
    if (code) return base_os_fail(code, "run", arguments[0], error);
    *child = (base_child){(intptr_t)process, {(intptr_t)output, false}, {(intptr_t)errors, false}};
    return true;
}

bool base_child_has_ended(base_child *child, int *status)
{
    if (WaitForSingleObject((HANDLE)child->handle, 0) == WAIT_TIMEOUT) return false;
    *status = take_status((HANDLE)child->handle);
    return true;
}

void base_child_kill(base_child *child)
{
    TerminateProcess((HANDLE)child->handle, KILLED_STATUS);
}
