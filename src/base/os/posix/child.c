/* Children whose output is read through pipes. */
#include "base/stream.h"

#include "base/os/posix/dialect.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno value. */
static int spawn(pid_t *child, const char *const *arguments, const char *const *environment,
                 const char *directory, int output, int errors)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code) return code;
    code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!code) code = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!code) code = posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (!code && directory) code = posix_spawn_file_actions_addchdir_np(&actions, directory);
    if (!code)
        code = posix_spawn(child, arguments[0], &actions, NULL, (char *const *)arguments,
                           (char *const *)environment);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

bool base_child_start(base_child *child, const char *const *arguments, const char *const *environment,
                      const char *directory, base_error *error)
{
    int output[] = {-1, -1}, errors[] = {-1, -1};
    pid_t id = 0;
    int code = base_os_pipe(output) != 0 || base_os_pipe(errors) != 0
                   ? errno
                   : spawn(&id, arguments, environment, directory, output[1], errors[1]);
    for (int end = code ? 0 : 1; end < 2; end++) {
        if (output[end] >= 0) close(output[end]);
        if (errors[end] >= 0) close(errors[end]);
    }
    if (code) return base_fail(error, BASE_ERROR_IO, "cannot run %s: %s", arguments[0], strerror(code));
    *child = (base_child){id, {output[0], false}, {errors[0], false}};
    return true;
}

bool base_child_has_ended(base_child *child, int *status)
{
    int outcome = 0;
    pid_t ended = waitpid((pid_t)child->handle, &outcome, WNOHANG);
    if (ended == 0 || (ended < 0 && errno == EINTR)) return false;
    *status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome);
    return true;
}

void base_child_kill(base_child *child)
{
    kill((pid_t)child->handle, SIGKILL);
}
