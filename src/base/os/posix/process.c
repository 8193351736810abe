/* Running other programs. */
#include "base/interrupt.h"
#include "base/os/posix/blocking.h"
#include "base/os/posix/dialect.h"
#include "base/system.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno value. */
static int spawn(const char *const *arguments, const char *output_path, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code) return code;
    if (output_path) {
        int flags = O_WRONLY | O_CREAT | O_TRUNC;
        code = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path, flags, 0666);
        if (!code) code = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    posix_spawnattr_t attributes;
    if (!code && !(code = posix_spawnattr_init(&attributes))) {
        /* A compiler is several processes, and only a group of its own lets all of them be ended. */
        if (base_interrupts_are_deferred())
            code = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        if (!code)
            code = posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments,
                                base_os_environment());
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

enum {
    POLL_MILLISECONDS = 4,
    MILLISECONDS_TO_CLEAR_UP = 1000,
};

/* They are asked first, so that they can remove their own temporary files. */
static void end_group(pid_t leader)
{
    kill(-leader, SIGTERM);
    for (unsigned waited = 0; waited < MILLISECONDS_TO_CLEAR_UP; waited += POLL_MILLISECONDS) {
        waitpid(leader, NULL, WNOHANG);
        if (kill(-leader, 0) != 0) return;
        base_thread_sleep(POLL_MILLISECONDS);
    }
    kill(-leader, SIGKILL);
    waitpid(leader, NULL, 0);
}

/* Returns 0 or an errno value. It polls, since an interrupt may be delivered to any thread. */
static int wait_for(pid_t child, int *outcome)
{
    while (!base_was_interrupted()) {
        pid_t ended = base_os_waitpid(child, outcome, base_interrupts_are_deferred() ? WNOHANG : 0);
        if (ended == child) return 0;
        if (ended < 0 && errno != EINTR) return errno;
        base_thread_sleep(POLL_MILLISECONDS);
    }
    end_group(child);
    return EINTR;
}

bool base_process_run(const char *const *arguments, const char *output_path, int *status, base_error *error)
{
    pid_t child = 0;
    int outcome = 0;
    int code = spawn(arguments, output_path, &child);
    if (!code) code = wait_for(child, &outcome);
    if (!base_check_interrupt(error)) return false;
    if (code) {
        return base_fail(error, code == ENOENT ? BASE_ERROR_FILE_NOT_FOUND : BASE_ERROR_IO,
                         "cannot run %s: %s", arguments[0], strerror(code));
    }
    *status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome);
    return true;
}
