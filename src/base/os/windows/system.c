#include "base/system.h"

#include "base/container.h"
#include "base/os/windows/win32.h"
#include "base/text.h"
#include "base/thread.h"

#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

uint64_t base_time_nanoseconds(void)
{
    LARGE_INTEGER count, per_second;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_second);
    uint64_t ticks = (uint64_t)count.QuadPart, rate = (uint64_t)per_second.QuadPart;
    return ticks / rate * 1000000000U + ticks % rate * 1000000000U / rate;
}

/* ---- The environment ---- */

/* The variables in UTF-8. It is never freed, since callers keep pointers into it. */
typedef struct environment {
    struct environment *earlier;
    wchar_t *block; /* What it was made from. */
    size_t length;
    const char *variables[];
} environment;

static environment *new_environment(wchar_t *block, size_t length, size_t count)
{
    size_t list_size = (count + 1) * sizeof(char *);
    environment *self = base_allocate(sizeof *self + list_size + base_utf16_to_utf8(block, length, NULL));
    if (!self) return NULL;
    char *text = (char *)self->variables + list_size;
    base_utf16_to_utf8(block, length, text);
    /* Those that start with '=' hold each drive's working directory. */
    for (const char **next = self->variables; count--; text += strlen(text) + 1)
        if (*text != '=') *next++ = text;
    self->block = block;
    self->length = length;
    return self;
}

const char *const *base_environment_list(void)
{
    static const char *const none[] = {NULL};
    static environment *latest;
    environment *known = BASE_LOAD_ACQUIRE(&latest);
    wchar_t *block = GetEnvironmentStringsW();
    size_t length = 0, count = 0;
    for (; block && block[length]; count++)
        length += wcslen(block + length) + 1;
    bool is_same = !block || (known && known->length == length && wmemcmp(known->block, block, length) == 0);
    environment *made = is_same ? NULL : new_environment(block, length, count);
    if (!made) {
        if (block) FreeEnvironmentStringsW(block);
        return known ? known->variables : none;
    }
    made->earlier = BASE_EXCHANGE(&latest, made);
    return made->variables;
}

const char *base_environment_get(const char *name)
{
    size_t length = strlen(name);
    for (const char *const *variable = base_environment_list(); *variable; variable++)
        if (_strnicmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return *variable + length + 1;
    return NULL;
}

const char *base_system_root(void)
{
    return "";
}

/* .NET's installers write to the registry's view for 32-bit programs, whatever the architecture. */
char *base_installed_location(const char *record)
{
    BASE_OS_TEXT key = base_os_widen(record);
    wchar_t folder[MAX_PATH];
    DWORD size = sizeof folder;
    const DWORD in_32_bit_view = 0x20000;
    bool is_found = key && RegGetValueW(HKEY_LOCAL_MACHINE, key, L"InstallLocation",
                                        RRF_RT_REG_SZ | in_32_bit_view, NULL, folder, &size) == ERROR_SUCCESS;
    return is_found ? base_os_narrow_path(folder) : NULL;
}

/* ---- The machine, and the job object that is Windows' container ---- */

uint64_t base_container_memory_limit(void)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    if (!QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL)) return 0;
    DWORD limited = job.BasicLimitInformation.LimitFlags;
    uint64_t least = limited & JOB_OBJECT_LIMIT_JOB_MEMORY ? job.JobMemoryLimit : UINT64_MAX;
    if (limited & JOB_OBJECT_LIMIT_PROCESS_MEMORY) least = BASE_MIN(least, job.ProcessMemoryLimit);
    return least == UINT64_MAX ? 0 : least;
}

uint32_t base_container_processor_limit(void)
{
    enum {
        IS_CAPPED = 0x1 | 0x4,
        WHOLE_MACHINE = 10000
    };
    struct {
        DWORD flags, rate;
    } job = {0};
    if (!QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &job, sizeof job, NULL) ||
        (job.flags & IS_CAPPED) != IS_CAPPED)
        return 0;
    return (job.rate * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) + WHOLE_MACHINE - 1) / WHOLE_MACHINE;
}

uint32_t base_processor_count(void)
{
    static uint32_t known;
    uint32_t count = BASE_LOAD_RELAXED(&known);
    if (count) return count;
    /* The mask is empty if the process spans several groups of processors. */
    DWORD_PTR allowed = 0, present;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    count = allowed ? base_count_ones(allowed) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    uint32_t limit = base_container_processor_limit();
    count = BASE_MAX(limit ? BASE_MIN(limit, count) : count, 1);
    BASE_STORE_RELAXED(&known, count);
    return count;
}

uint64_t base_physical_memory(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : 0;
}

/* ---- The process ---- */

uint32_t base_process_id(void)
{
    return GetCurrentProcessId();
}

/* A broken pipe is an error anyway, and there is no limit on open files to raise. */
void base_process_adopt_dotnet_settings(void)
{
}

static bool is_console(DWORD stream)
{
    DWORD mode;
    return GetConsoleMode(GetStdHandle(stream), &mode);
}

bool base_errors_go_to_terminal(void)
{
    return is_console(STD_ERROR_HANDLE);
}

/* How the C runtime makes the arguments of wmain. */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***variables, int expands_wildcards, int *new_mode);

bool base_process_use_utf8(int *count, char ***words)
{
    /* With it the C runtime takes what is printed for UTF-8, and leaves the console's code page alone. */
    if (is_console(STD_OUTPUT_HANDLE) || is_console(STD_ERROR_HANDLE)) (void)setlocale(LC_CTYPE, ".UTF8");
    /* Text from C# ends its lines with CR LF already, to which a file in text mode would add a CR. */
    if (!is_console(STD_OUTPUT_HANDLE) && _fileno(stdout) >= 0) _setmode(_fileno(stdout), _O_BINARY);
    if (!is_console(STD_ERROR_HANDLE) && _fileno(stderr) >= 0) _setmode(_fileno(stderr), _O_BINARY);
    (void)setvbuf(stderr, NULL, _IONBF, 0); /* Wine would buffer it for a pipe. */
    wchar_t **wide, **variables;
    if (__wgetmainargs(count, &wide, &variables, false, &(int){0}) != 0) return false;
    char **narrow = *words = base_allocate_array((size_t)*count + 1, sizeof *narrow);
    for (int i = 0; narrow && i < *count; i++)
        if (!(narrow[i] = base_os_narrow(wide[i]))) return false;
    return narrow != NULL;
}
