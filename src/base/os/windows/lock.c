/* Mutexes and conditions.
 *
 * Windows ends a timed wait on a condition variable only at its next tick, up to 16 ms late, which is a whole
 * frame. So a thread with a deadline waits instead for an event or a precise timer, in a list beside the
 * condition variable. */
#include "base/os/windows/win32.h"
#include "base/system.h"
#include "base/thread.h"

_Static_assert(sizeof(SRWLOCK) == sizeof(void *) && sizeof(CONDITION_VARIABLE) == sizeof(void *),
               "handles.h has them as pointers");

/* ---- Mutexes ---- */

static SRWLOCK *lock_of(base_mutex *mutex)
{
    return (SRWLOCK *)&mutex->handle;
}

void base_mutex_init(base_mutex *mutex)
{
    *mutex = (base_mutex)BASE_MUTEX_INIT;
}

void base_mutex_destroy(base_mutex *mutex BASE_UNUSED)
{
}

void base_mutex_lock_directly(base_mutex *mutex)
{
    AcquireSRWLockExclusive(lock_of(mutex));
    base_mutex_note_holding(mutex, true);
}

bool base_mutex_try_lock(base_mutex *mutex)
{
    if (!TryAcquireSRWLockExclusive(lock_of(mutex))) return false;
    base_mutex_note_holding(mutex, true);
    return true;
}

void base_mutex_unlock(base_mutex *mutex)
{
    base_mutex_note_holding(mutex, false);
    ReleaseSRWLockExclusive(lock_of(mutex));
}

/* ---- Alarms: what a thread with a deadline waits for ---- */

typedef struct base_os_alarm {
    struct base_os_alarm *next;
    HANDLE event, timer;
} alarm;

/* It guards the spare alarms, and every condition's list. */
static SRWLOCK alarms_lock = SRWLOCK_INIT;
static alarm *spare_alarms;

/* NULL if the system has run out. */
static alarm *take_alarm(void)
{
    AcquireSRWLockExclusive(&alarms_lock);
    alarm *taken = spare_alarms;
    if (taken) spare_alarms = taken->next;
    ReleaseSRWLockExclusive(&alarms_lock);
    if (taken || !(taken = HeapAlloc(GetProcessHeap(), 0, sizeof *taken))) return taken;
    taken->event = CreateEventW(NULL, FALSE, FALSE, NULL);
    if (taken->event && (taken->timer = base_os_new_timer())) return taken;
    if (taken->event) CloseHandle(taken->event);
    HeapFree(GetProcessHeap(), 0, taken);
    return NULL;
}

/* Under the lock. With NULL, it gives the end of the list. */
static alarm **find_link(base_condition *condition, const alarm *wanted)
{
    alarm **link = &condition->handle.alarms;
    while (*link && *link != wanted)
        link = &(*link)->next;
    return link;
}

static void enlist(base_condition *condition, alarm *own)
{
    AcquireSRWLockExclusive(&alarms_lock);
    own->next = NULL;
    BASE_STORE_RELAXED(find_link(condition, NULL), own);
    ReleaseSRWLockExclusive(&alarms_lock);
}

/* Says whether it was rung. */
static bool give_back(base_condition *condition, alarm *own, bool has_heard)
{
    AcquireSRWLockExclusive(&alarms_lock);
    alarm **link = find_link(condition, own);
    bool was_rung = !*link;
    if (!was_rung) BASE_STORE_RELAXED(link, own->next);
    if (was_rung && !has_heard) ResetEvent(own->event);
    own->next = spare_alarms;
    spare_alarms = own;
    ReleaseSRWLockExclusive(&alarms_lock);
    return was_rung;
}

/* False if the list is empty. A waiter joins it before it lets go of its mutex, so none is missed. */
static bool ring_first(base_condition *condition)
{
    if (!BASE_LOAD_RELAXED(&condition->handle.alarms)) return false;
    AcquireSRWLockExclusive(&alarms_lock);
    alarm *first = condition->handle.alarms;
    if (first) {
        BASE_STORE_RELAXED(&condition->handle.alarms, first->next);
        SetEvent(first->event);
    }
    ReleaseSRWLockExclusive(&alarms_lock);
    return first != NULL;
}

/* ---- Conditions ---- */

static CONDITION_VARIABLE *variable_of(base_condition *condition)
{
    return (CONDITION_VARIABLE *)&condition->handle.variable;
}

void base_condition_init(base_condition *condition)
{
    *condition = (base_condition)BASE_CONDITION_INIT;
}

void base_condition_destroy(base_condition *condition BASE_UNUSED)
{
}

typedef struct waiting {
    base_condition *condition;
    base_mutex *mutex;
    uint64_t deadline;
    bool was_woken;
} waiting;

static void wait_for_variable(void *argument)
{
    waiting *self = argument;
    self->was_woken = SleepConditionVariableSRW(variable_of(self->condition), lock_of(self->mutex),
                                                base_os_milliseconds_until(self->deadline), 0);
}

static void wait_for_alarm(void *argument)
{
    waiting *self = argument;
    uint64_t now = base_time_nanoseconds();
    if (now >= self->deadline) return;
    alarm *own = take_alarm();
    if (!own) return wait_for_variable(self);
    enlist(self->condition, own);
    ReleaseSRWLockExclusive(lock_of(self->mutex));
    bool has_heard =
        base_os_set_timer(own->timer, self->deadline - now) &&
        WaitForMultipleObjects(2, (HANDLE[]){own->event, own->timer}, FALSE, INFINITE) == WAIT_OBJECT_0;
    self->was_woken = give_back(self->condition, own, has_heard);
    AcquireSRWLockExclusive(lock_of(self->mutex));
}

bool base_condition_wait_until(base_condition *condition, base_mutex *mutex, uint64_t deadline)
{
    waiting self = {condition, mutex, deadline, false};
    base_mutex_note_holding(mutex, false);
    base_run_blocking(deadline == UINT64_MAX ? wait_for_variable : wait_for_alarm, &self);
    base_mutex_note_holding(mutex, true);
    return self.was_woken || base_time_nanoseconds() < deadline;
}

void base_condition_wait(base_condition *condition, base_mutex *mutex)
{
    base_condition_wait_until(condition, mutex, UINT64_MAX);
}

void base_condition_signal(base_condition *condition)
{
    if (!ring_first(condition)) WakeConditionVariable(variable_of(condition));
}

void base_condition_broadcast(base_condition *condition)
{
    AcquireSRWLockExclusive(&alarms_lock);
    for (const alarm *each = condition->handle.alarms; each; each = each->next)
        SetEvent(each->event);
    BASE_STORE_RELAXED(&condition->handle.alarms, NULL);
    ReleaseSRWLockExclusive(&alarms_lock);
    WakeAllConditionVariable(variable_of(condition));
}

void base_thread_sleep(uint32_t milliseconds)
{
    base_mutex mutex = BASE_MUTEX_INIT;
    base_condition never = BASE_CONDITION_INIT;
    uint64_t deadline = base_time_nanoseconds() + (uint64_t)milliseconds * 1000000;
    base_mutex_lock(&mutex);
    while (base_condition_wait_until(&never, &mutex, deadline))
        continue;
    base_mutex_unlock(&mutex);
}
