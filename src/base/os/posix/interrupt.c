#include "base/interrupt.h"

#include <signal.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction earlier_actions[BASE_COUNT(signals)];
static bool are_deferred;
static int received;

static void note_signal(int number)
{
    BASE_STORE_RELAXED(&received, number);
}

void base_interrupts_defer(void)
{
    BASE_ASSERT(!are_deferred);
    are_deferred = true;
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < BASE_COUNT(signals); i++) {
        sigaction(signals[i], NULL, &earlier_actions[i]);
        /* As under nohup. */
        if (earlier_actions[i].sa_handler != SIG_IGN) sigaction(signals[i], &action, NULL);
    }
}

void base_interrupts_resume(void)
{
    BASE_ASSERT(are_deferred);
    are_deferred = false;
    for (size_t i = 0; i < BASE_COUNT(signals); i++)
        sigaction(signals[i], &earlier_actions[i], NULL);
    /* A shell stops its script only if the program died of the signal. */
    if (base_was_interrupted()) (void)raise(BASE_LOAD_RELAXED(&received));
}

bool base_interrupts_are_deferred(void)
{
    return are_deferred;
}

bool base_was_interrupted(void)
{
    return BASE_LOAD_RELAXED(&received) != 0;
}
