#include "base/os/crash.h"

#include "base/os/posix/dialect.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HANDLER_STACK_SIZE = 256 << 10,
    SECONDS_FOR_ANOTHER_THREAD = 2,
};

bool base_crash_map_file(const char *path, base_mapping *mapping)
{
    int saved_errno = errno, descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {0};
    void *bytes = descriptor >= 0 && fstat(descriptor, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    if (descriptor >= 0) close(descriptor);
    *mapping = bytes == MAP_FAILED ? (base_mapping){0} : (base_mapping){bytes, (size_t)status.st_size};
    errno = saved_errno;
    return bytes != MAP_FAILED;
}

void base_crash_write(const char *text)
{
    int saved_errno = errno;
    for (ssize_t written; *text; text += BASE_MAX(written, 0)) {
        written = write(STDERR_FILENO, text, strlen(text));
        if (written <= 0 && errno != EINTR) break;
    }
    errno = saved_errno;
}

/* ---- Observing ---- */

static struct {
    int number;
    const char *name;
    struct sigaction earlier;
} faults[] = {{SIGSEGV, .name = "SIGSEGV"}, {SIGBUS, .name = "SIGBUS"},   {SIGILL, .name = "SIGILL"},
              {SIGFPE, .name = "SIGFPE"},   {SIGABRT, .name = "SIGABRT"}, {SIGTRAP, .name = "SIGTRAP"}};

static void (*observer)(const char *fault, const void *system_context);
static bool has_crashed;

/* Every signal is blocked meanwhile, so a fault in here ends the process at once. */
static void handle_fault(int number, siginfo_t *information, void *context)
{
    size_t i = 0;
    while (faults[i].number != number)
        i++;
    if (!BASE_EXCHANGE(&has_crashed, true))
        observer(faults[i].name, context);
    else
        sleep(SECONDS_FOR_ANOTHER_THREAD);
    sigaction(number, &faults[i].earlier, NULL);
    /* An instruction that faulted does so again, and a core dump then shows it. */
    if (!base_os_fault_will_recur(information)) (void)raise(number);
}

void base_crashes_observe(void (*observe)(const char *fault, const void *system_context))
{
    observer = observe;
    stack_t stack = {0};
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
        stack = (stack_t){.ss_sp = base_pages_reserve(HANDLER_STACK_SIZE), .ss_size = HANDLER_STACK_SIZE};
        if (stack.ss_sp) sigaltstack(&stack, NULL);
    }
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < BASE_COUNT(faults); i++)
        sigaction(faults[i].number, &action, &faults[i].earlier);
}
