#include "vm/threads/wait.h"

#include "base/system.h"
#include "gc/gc.h"

/* One call of vm_wait, on its thread's C stack. */
typedef struct wait_request {
    vm_waiter *waiter;
    vm_waitable *const *objects;
    uint32_t count;
    unsigned flags;
    int32_t result; /* VM_WAIT_TIMED_OUT until it is granted. */
} wait_request;

/* A request's place in one object's queue. */
struct vm_wait_link {
    vm_wait_link *next, *previous;
    wait_request *request;
};

static base_mutex lock = BASE_MUTEX_INIT;

static bool is_available(const vm_waitable *object, const vm_waiter *waiter)
{
    if (object->kind == VM_WAITABLE_MUTEX) return !object->owner || object->owner == waiter;
    return object->count > 0;
}

/* Returns VM_WAIT_ABANDONED or 0. */
static int32_t take(vm_waitable *object, vm_waiter *waiter)
{
    if (object->kind != VM_WAITABLE_MUTEX) {
        object->count -= object->kind != VM_WAITABLE_MANUAL_EVENT;
        return 0;
    }
    if (object->count++ == 0) {
        object->owner = waiter;
        object->next_owned = waiter->owned_mutexes;
        waiter->owned_mutexes = object;
    }
    bool was_abandoned = object->is_abandoned;
    object->is_abandoned = false;
    return was_abandoned ? VM_WAIT_ABANDONED : 0;
}

static bool grant_any(wait_request *request)
{
    for (uint32_t i = 0; i < request->count; i++) {
        if (!is_available(request->objects[i], request->waiter)) continue;
        request->result = (int32_t)i + take(request->objects[i], request->waiter);
        return true;
    }
    return false;
}

static bool grant_all(wait_request *request)
{
    for (uint32_t i = 0; i < request->count; i++)
        if (!is_available(request->objects[i], request->waiter)) return false;
    request->result = 0;
    for (uint32_t i = 0; i < request->count; i++)
        request->result |= take(request->objects[i], request->waiter);
    return true;
}

static bool grant(wait_request *request)
{
    return request->flags & VM_WAIT_ALL ? grant_all(request) : grant_any(request);
}

/* A granted request stays in its queues until its own thread wakes and takes it out. */
static void wake_waiters(vm_waitable *object)
{
    for (vm_wait_link *link = object->first; link && is_available(object, NULL); link = link->next) {
        wait_request *request = link->request;
        if (request->result == VM_WAIT_TIMED_OUT && grant(request))
            base_condition_signal(&request->waiter->wake);
    }
}

static void enqueue(vm_waitable *object, vm_wait_link *link, wait_request *request)
{
    if (request->flags & VM_WAIT_FIRST_IN_LINE)
        *link = (vm_wait_link){.next = object->first, .request = request};
    else
        *link = (vm_wait_link){.previous = object->last, .request = request};
    *(link->previous ? &link->previous->next : &object->first) = link;
    *(link->next ? &link->next->previous : &object->last) = link;
}

static void dequeue(vm_waitable *object, const vm_wait_link *link)
{
    *(link->previous ? &link->previous->next : &object->first) = link->next;
    *(link->next ? &link->next->previous : &object->last) = link->previous;
}

static bool take_interruption(wait_request *request)
{
    if (request->flags & VM_WAIT_UNINTERRUPTIBLE || !request->waiter->is_interrupted) return false;
    request->waiter->is_interrupted = false;
    request->result = VM_WAIT_INTERRUPTED;
    return true;
}

static void block(wait_request *request, uint64_t deadline)
{
    vm_waiter *waiter = request->waiter;
    vm_wait_link links[VM_WAIT_MOST_OBJECTS];
    for (uint32_t i = 0; i < request->count; i++)
        enqueue(request->objects[i], &links[i], request);
    BASE_STORE_RELAXED(&waiter->is_waiting, !(request->flags & VM_WAIT_UNINTERRUPTIBLE));

    while (request->result == VM_WAIT_TIMED_OUT && !take_interruption(request)) {
        if (deadline == GC_NO_DEADLINE)
            base_condition_wait(&waiter->wake, &lock);
        else if (!base_condition_wait_until(&waiter->wake, &lock, deadline))
            break;
    }

    BASE_STORE_RELAXED(&waiter->is_waiting, false);
    for (uint32_t i = 0; i < request->count; i++)
        dequeue(request->objects[i], &links[i]);
}

uint64_t vm_wait_deadline(int32_t milliseconds)
{
    if (milliseconds <= 0) return milliseconds ? GC_NO_DEADLINE : 0;
    return base_time_nanoseconds() + (uint64_t)milliseconds * 1000000;
}

int32_t vm_wait(vm_waiter *waiter, vm_waitable *const *objects, uint32_t count, uint64_t deadline,
                unsigned flags)
{
    BASE_ASSERT(count <= VM_WAIT_MOST_OBJECTS);
    wait_request request = {waiter, objects, count, flags, VM_WAIT_TIMED_OUT};
    base_mutex_lock(&lock);
    if (!take_interruption(&request) && !grant(&request) && deadline) block(&request, deadline);
    base_mutex_unlock(&lock);
    return request.result;
}

/* False if there was an interrupt to take instead. */
static bool expect_alerts(vm_waiter *waiter, bool expects)
{
    base_mutex_lock(&lock);
    bool is_interrupted = expects && waiter->is_interrupted;
    if (is_interrupted) expects = waiter->is_interrupted = false;
    waiter->thread_to_alert = expects ? base_thread_id() : 0;
    BASE_STORE_RELAXED(&waiter->is_waiting, expects);
    base_mutex_unlock(&lock);
    return !is_interrupted;
}

int32_t vm_wait_in_kernel(vm_waiter *waiter, base_kernel_wait request)
{
    if (!request.is_alertable) return base_kernel->wait(&request);
    /* An alert may also be for the program's own I/O, or for an interrupt that was taken long ago. */
    for (; expect_alerts(waiter, true); request.to_signal = NULL) {
        int32_t result = base_kernel->wait(&request);
        if (result == BASE_KERNEL_ALERTED) continue;
        expect_alerts(waiter, false);
        return result;
    }
    return VM_WAIT_INTERRUPTED;
}

void vm_waiter_interrupt(vm_waiter *waiter)
{
    base_mutex_lock(&lock);
    waiter->is_interrupted = true;
    if (waiter->thread_to_alert) base_kernel->alert(waiter->thread_to_alert);
    base_condition_signal(&waiter->wake);
    base_mutex_unlock(&lock);
}

static void disown(vm_waitable *mutex)
{
    vm_waitable **place = &mutex->owner->owned_mutexes;
    while (*place != mutex)
        place = &(*place)->next_owned;
    *place = mutex->next_owned;
    mutex->owner = NULL;
    mutex->count = 0;
    wake_waiters(mutex);
}

void vm_waiter_abandon_mutexes(vm_waiter *waiter)
{
    base_mutex_lock(&lock);
    while (waiter->owned_mutexes) {
        waiter->owned_mutexes->is_abandoned = true;
        disown(waiter->owned_mutexes);
    }
    base_mutex_unlock(&lock);
}

static void store_event(vm_waitable *event, bool is_set)
{
    base_mutex_lock(&lock);
    event->count = is_set;
    wake_waiters(event);
    base_mutex_unlock(&lock);
}

void vm_event_set(vm_waitable *event)
{
    store_event(event, true);
}

void vm_event_reset(vm_waitable *event)
{
    store_event(event, false);
}

int32_t vm_semaphore_release(vm_waitable *semaphore, int32_t count)
{
    base_mutex_lock(&lock);
    int32_t before = count <= semaphore->maximum - semaphore->count ? semaphore->count : -1;
    if (before >= 0) {
        semaphore->count += count;
        wake_waiters(semaphore);
    }
    base_mutex_unlock(&lock);
    return before;
}

bool vm_mutex_release(vm_waitable *mutex, vm_waiter *waiter)
{
    base_mutex_lock(&lock);
    bool is_owner = mutex->owner == waiter;
    if (is_owner && --mutex->count == 0) disown(mutex);
    base_mutex_unlock(&lock);
    return is_owner;
}

void vm_mutex_forget(vm_waitable *mutex)
{
    base_mutex_lock(&lock);
    if (mutex->owner) disown(mutex);
    base_mutex_unlock(&lock);
}
