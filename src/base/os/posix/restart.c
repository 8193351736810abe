#include "base/restart.h"

#include "base/file.h"
#include "base/memory.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static struct {
    const char **arguments;
    char *directory;
    sigset_t blocked_signals;
    struct termios terminal;
    bool has_terminal;
    bool is_wanted;
} start;

static struct {
    struct sigaction earlier;
    bool is_open;
    bool has_unread_input;
    bool is_signalled;
} question;

/* A job in the background is stopped if it touches the terminal. */
static bool owns_terminal(void)
{
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

/* ---- Restarting ---- */

static void restart_if_wanted(void)
{
    if (!BASE_LOAD_ACQUIRE(&start.is_wanted)) return;
    (void)fflush(stdout);
    if (start.has_terminal && owns_terminal()) tcsetattr(STDIN_FILENO, TCSANOW, &start.terminal);
    pthread_sigmask(SIG_SETMASK, &start.blocked_signals, NULL);
    if (chdir(start.directory) == 0) execv(start.arguments[0], (char *const *)start.arguments);
    perror("graft: cannot restart");
    _exit(EXIT_FAILURE);
}

bool base_restart_prepare(const char *command, int count, char *const *words, base_error *error)
{
    start.arguments = base_allocate_array((size_t)count + 3, sizeof *start.arguments);
    if (!start.arguments) return base_fail_out_of_memory(error);
    start.arguments[0] = base_executable_path();
    start.arguments[1] = command;
    for (int i = 0; i < count; i++)
        start.arguments[i + 2] = words[i];
    start.directory = base_path_absolute(".");
    if (!start.arguments[0] || !start.directory)
        return base_fail(error, BASE_ERROR_IO, "cannot find this executable or the working directory");
    pthread_sigmask(SIG_SETMASK, NULL, &start.blocked_signals);
    start.has_terminal = tcgetattr(STDIN_FILENO, &start.terminal) == 0;
    /* As the first to be registered, it runs after all the others. */
    return atexit(restart_if_wanted) == 0 || base_fail_out_of_memory(error);
}

void base_restart_at_exit(void)
{
    BASE_STORE_RELEASE(&start.is_wanted, true);
}

/* ---- Asking ---- */

static void note_signal(int number)
{
    (void)number;
    BASE_STORE_RELAXED(&question.is_signalled, true);
}

void base_question_open(base_text *how)
{
    base_question_close();
    BASE_STORE_RELAXED(&question.is_signalled, false);
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    question.is_open = sigaction(SIGQUIT, &action, &question.earlier) == 0;
    question.has_unread_input = false;
    if (owns_terminal())
        base_text_append(how,
                         "restart the app? Type y and Enter, or press Ctrl+\\ if it reads the keyboard.");
    else
        base_text_printf(how, "to restart the app, run 'kill -QUIT %d'. --restart does so unasked.",
                         getpid());
}

base_answer base_question_poll(void)
{
    if (!question.is_open) return BASE_ANSWER_NONE;
    if (BASE_LOAD_RELAXED(&question.is_signalled)) return BASE_ANSWER_YES;
    char line[sizeof "yes"];
    int waiting = 0;
    bool was_unread = question.has_unread_input;
    question.has_unread_input = owns_terminal() && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 &&
                                waiting > 0 && (size_t)waiting <= sizeof line;
    if (!was_unread || !question.has_unread_input || read(STDIN_FILENO, line, sizeof line) < 1)
        return BASE_ANSWER_NONE;
    return line[0] == 'y' || line[0] == 'Y' ? BASE_ANSWER_YES : BASE_ANSWER_NO;
}

void base_question_close(void)
{
    struct sigaction current;
    /* The app may have installed a handler of its own meanwhile. */
    if (question.is_open && sigaction(SIGQUIT, NULL, &current) == 0 && current.sa_handler == note_signal)
        sigaction(SIGQUIT, &question.earlier, NULL);
    question.is_open = false;
}
