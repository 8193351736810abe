/* Runs a command, then prints its microseconds and peak resident kilobytes on standard error.
 * Python cannot ask for these itself: a child's peak starts from that of the process that spawned it. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: stopwatch COMMAND [ARGUMENT...]\n", stderr);
        return 125;
    }
    long long start = microseconds();
    pid_t child = fork();
    if (child == 0) execvp(argv[1], argv + 1);

    int status;
    struct rusage usage;
    if (child <= 0 || wait4(child, &status, 0, &usage) < 0) {
        perror(argv[1]);
        return 125;
    }
    fprintf(stderr, "%lld %ld\n", microseconds() - start, usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
