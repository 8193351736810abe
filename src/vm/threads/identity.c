#include "vm/threads/identity.h"

#include "base/vector.h"

static base_mutex lock = BASE_MUTEX_INIT;
static base_condition foreground_ended = BASE_CONDITION_INIT;
static uint32_t foreground_count;
static uint32_t highest_id;
static BASE_VECTOR(uint32_t) free_ids; /* Has room for every id, so freeing one cannot fail. */

static uint32_t take_id(void)
{
    uint32_t id = 0;
    base_mutex_lock(&lock);
    if (free_ids.count)
        id = BASE_POP(free_ids);
    else if (highest_id + 1 < 1U << VM_THREAD_ID_BITS && BASE_RESERVE(NULL, free_ids, (size_t)highest_id + 1))
        id = ++highest_id;
    base_mutex_unlock(&lock);
    return id;
}

vm_identity *vm_identity_new(void)
{
    static uint64_t last_serial;
    vm_identity *identity = base_allocate(sizeof *identity);
    if (!identity) return NULL;
    identity->id = take_id();
    if (!identity->id) {
        base_free(identity);
        return NULL;
    }
    identity->serial = BASE_FETCH_ADD(&last_serial, 1);
    identity->holders = 1;
    identity->stopped.kind = VM_WAITABLE_MANUAL_EVENT;
    base_condition_init(&identity->waiter.wake);
    return identity;
}

void vm_identity_hold(vm_identity *identity)
{
    BASE_FETCH_ADD(&identity->holders, 1);
}

void vm_identity_release(vm_identity *identity)
{
    if (BASE_FETCH_ADD(&identity->holders, UINT32_MAX) != 1) return;
    base_mutex_lock(&lock);
    free_ids.items[free_ids.count++] = identity->id;
    base_mutex_unlock(&lock);
    gc_handle_free(identity->object);
    if (identity->kernel_thread) base_kernel->close(identity->kernel_thread);
    base_condition_destroy(&identity->waiter.wake);
    base_free(identity);
}

static bool keeps_program_running(const vm_identity *identity)
{
    return identity->phase == VM_THREAD_STARTED && !identity->is_background;
}

static void begin_change(const vm_identity *identity)
{
    base_mutex_lock(&lock);
    foreground_count -= keeps_program_running(identity);
}

static void end_change(const vm_identity *identity)
{
    foreground_count += keeps_program_running(identity);
    if (!foreground_count) base_condition_broadcast(&foreground_ended);
    base_mutex_unlock(&lock);
}

void vm_identity_set_phase(vm_identity *identity, vm_thread_phase phase)
{
    begin_change(identity);
    BASE_STORE_RELEASE(&identity->phase, phase);
    end_change(identity);
    if (phase == VM_THREAD_STOPPED) vm_event_set(&identity->stopped);
}

void vm_identity_set_background(vm_identity *identity, bool is_background)
{
    begin_change(identity);
    BASE_STORE_RELEASE(&identity->is_background, is_background);
    end_change(identity);
}

void vm_identity_await_foreground(void)
{
    base_mutex_lock(&lock);
    while (foreground_count)
        base_condition_wait(&foreground_ended, &lock);
    base_mutex_unlock(&lock);
}
