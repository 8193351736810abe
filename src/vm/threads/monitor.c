#include "vm/threads/monitor.h"

#include "base/memory.h"
#include "vm/exceptions/exception.h"
#include "vm/threads/identity.h"

enum {
    INFLATED = 1 << 1,
    DEPTH_SHIFT = 2,
    DEPTH_UNIT = 1 << DEPTH_SHIFT,
    DEPTH_MASK = 0x3F << DEPTH_SHIFT,
    INDEX_SHIFT = 2,
    HASH_SHIFT = 30,
    OWNER_SHIFT = HASH_SHIFT - VM_THREAD_ID_BITS,
    HASH_BITS = 26, /* As many bits as in .NET, for code that packs hashes. */

    SPINS = 200,
    MONITORS_PER_CHUNK = 256,
    MOST_CHUNKS = 1 << 16,
};

#define LOCK_MASK ((((uintptr_t)1 << HASH_SHIFT) - 1) & ~GC_MONITOR_SUPPRESSED)

/* A thread in Monitor.Wait, on its own C stack. */
typedef struct sleeper {
    struct sleeper *next;
    vm_waitable pulse;
} sleeper;

typedef struct monitor {
    uint32_t owner; /* A thread's id, or 0. */
    uint32_t contenders;
    bool is_waking; /* `turn` was set and no contender has come back yet, so there is no need to set it. */
    vm_waitable turn;

    /* The owner's alone. */
    uint64_t extra_depth;
    sleeper *first_sleeper, *last_sleeper;

    /* Under the table's lock. */
    uint32_t index;
    bool is_used;
    gc_handle *object; /* Tracks resurrection, since a finalizer may lock. */
    struct monitor *next_free;
} monitor;

static base_mutex table_lock = BASE_MUTEX_INIT;
static monitor *chunks[MOST_CHUNKS];
static uint32_t monitor_count;
static monitor *free_monitors;
static uint64_t last_swept_collection;
static uint64_t contention_count;

/* ---- The table of inflated monitors ---- */

static monitor *monitor_at(uint32_t index)
{
    return &chunks[index / MONITORS_PER_CHUNK][index % MONITORS_PER_CHUNK];
}

static void free_monitor(monitor *freed)
{
    *freed = (monitor){.index = freed->index, .object = freed->object, .next_free = free_monitors};
    free_monitors = freed;
}

static void sweep_monitors(void)
{
    uint64_t collection = gc_collection_count();
    if (collection == last_swept_collection) return;
    last_swept_collection = collection;
    for (uint32_t index = 0; index < monitor_count; index++) {
        monitor *each = monitor_at(index);
        if (each->is_used && !gc_handle_peek(each->object)) free_monitor(each);
    }
}

static void add_monitor(void)
{
    uint32_t chunk = monitor_count / MONITORS_PER_CHUNK;
    if (chunk == MOST_CHUNKS) return;
    if (!chunks[chunk]) chunks[chunk] = base_allocate_array(MONITORS_PER_CHUNK, sizeof(monitor));
    gc_handle *object = chunks[chunk] ? gc_handle_new(GC_HANDLE_WEAK_TRACKING, NULL) : NULL;
    if (!object) return;
    monitor *added = monitor_at(monitor_count);
    *added = (monitor){.index = monitor_count++, .object = object};
    free_monitor(added);
}

static monitor *monitor_in(uintptr_t word)
{
    return word & INFLATED ? monitor_at((uint32_t)(word & LOCK_MASK) >> INDEX_SHIFT) : NULL;
}

static uint32_t thin_owner(uintptr_t word)
{
    return (uint32_t)(word & LOCK_MASK) >> OWNER_SHIFT;
}

/* Any thread may do this, and hands the thin lock's state on to the monitor. */
static void install(monitor *fresh, obj_object *object)
{
    fresh->is_used = true;
    gc_handle_set(fresh->object, object);
    uintptr_t word = BASE_LOAD_RELAXED(&object->monitor), inflated;
    do {
        fresh->owner = thin_owner(word);
        fresh->extra_depth = (word & DEPTH_MASK) >> DEPTH_SHIFT;
        inflated = (word & ~LOCK_MASK) | (uintptr_t)fresh->index << INDEX_SHIFT | INFLATED;
    } while (!BASE_COMPARE_EXCHANGE(&object->monitor, &word, inflated));
}

static monitor *inflate(obj_object *object)
{
    monitor *found = monitor_in(BASE_LOAD_ACQUIRE(&object->monitor));
    if (found) return found;

    base_mutex_lock(&table_lock);
    found = monitor_in(BASE_LOAD_ACQUIRE(&object->monitor));
    if (!found && !free_monitors) sweep_monitors();
    if (!found && !free_monitors) add_monitor();
    if (!found && free_monitors) {
        found = free_monitors;
        free_monitors = found->next_free;
        install(found, object);
    }
    base_mutex_unlock(&table_lock);
    if (!found) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return found;
}

/* ---- Inflated locks ---- */

static bool try_take(monitor *lock, uint32_t self)
{
    uint32_t nobody = 0;
    return BASE_COMPARE_EXCHANGE(&lock->owner, &nobody, self);
}

static bool try_enter_inflated(monitor *lock, uint32_t self)
{
    uint32_t owner = BASE_LOAD_RELAXED(&lock->owner);
    if (owner == self) lock->extra_depth++;
    return owner == self || (!owner && try_take(lock, self));
}

/* A woken contender competes with running threads, which is faster than handing the lock over. */
static int32_t contend(monitor *lock, vm_thread *thread, uint64_t deadline, unsigned flags)
{
    vm_waitable *turn = &lock->turn;
    int32_t result = 0;
    BASE_FETCH_ADD(&lock->contenders, 1);
    while (result == 0 && !try_take(lock, thread->id)) {
        result = vm_wait(&thread->identity->waiter, &turn, 1, deadline, flags);
        if (result == 0) (void)BASE_EXCHANGE(&lock->is_waking, false);
    }
    BASE_FETCH_ADD(&lock->contenders, UINT32_MAX);
    return result;
}

static vm_monitor_outcome release(monitor *lock)
{
    (void)BASE_EXCHANGE(&lock->owner, 0);
    bool must_wake = BASE_LOAD_ORDERED(&lock->contenders) && !BASE_EXCHANGE(&lock->is_waking, true);
    return must_wake ? VM_MONITOR_MUST_WAKE : VM_MONITOR_LEFT;
}

static void give_up(monitor *lock)
{
    if (release(lock) == VM_MONITOR_MUST_WAKE) vm_event_set(&lock->turn);
}

static vm_monitor_outcome exit_inflated(monitor *lock, uint32_t self)
{
    if (BASE_LOAD_RELAXED(&lock->owner) != self) return VM_MONITOR_NOT_OWNED;
    if (!lock->extra_depth) return release(lock);
    lock->extra_depth--;
    return VM_MONITOR_LEFT;
}

/* ---- Entering and leaving ---- */

bool vm_monitor_enter_quickly(obj_object *object)
{
    uint32_t self = vm_thread_current()->id;
    uintptr_t word = BASE_LOAD_ACQUIRE(&object->monitor), entered;
    do {
        if (BASE_LIKELY(!(word & LOCK_MASK)))
            entered = word | (uintptr_t)self << OWNER_SHIFT;
        else if (word & INFLATED)
            return try_enter_inflated(monitor_in(word), self);
        else if (thin_owner(word) == self && (word & DEPTH_MASK) != DEPTH_MASK)
            entered = word + DEPTH_UNIT;
        else
            return false;
    } while (!BASE_COMPARE_EXCHANGE(&object->monitor, &word, entered));
    return true;
}

vm_monitor_outcome vm_monitor_exit_quickly(obj_object *object)
{
    uint32_t self = vm_thread_current()->id;
    uintptr_t word = BASE_LOAD_ACQUIRE(&object->monitor), left;
    do {
        if (word & INFLATED) return exit_inflated(monitor_in(word), self);
        if (thin_owner(word) != self) return VM_MONITOR_NOT_OWNED;
        left = word & DEPTH_MASK ? word - DEPTH_UNIT : word & ~LOCK_MASK;
    } while (!BASE_COMPARE_EXCHANGE(&object->monitor, &word, left));
    return VM_MONITOR_LEFT;
}

bool vm_monitor_is_entered(obj_object *object)
{
    uintptr_t word = BASE_LOAD_ACQUIRE(&object->monitor);
    const monitor *lock = monitor_in(word);
    return (lock ? BASE_LOAD_RELAXED(&lock->owner) : thin_owner(word)) == vm_thread_current()->id;
}

bool vm_monitor_enter(obj_object *object, int32_t milliseconds)
{
    BASE_ASSERT(object);
    for (int spins = milliseconds ? SPINS : 1; spins > 0; spins--) {
        if (vm_monitor_enter_quickly(object)) return true;
        base_spin_pause();
    }
    bool is_too_deep = vm_monitor_is_entered(object);
    if (!milliseconds && !is_too_deep) return false;

    vm_thread *thread = vm_thread_current();
    monitor *lock = inflate(object);
    if (!lock) return false;
    if (try_enter_inflated(lock, thread->id)) return true;
    BASE_FETCH_ADD(&contention_count, 1);
    int32_t result = contend(lock, thread, vm_wait_deadline(milliseconds), 0);
    gc_keep_alive(object);
    return vm_thread_check_wait(result) == 0;
}

static bool throw_not_owner(void)
{
    return vm_throw_new("System.Threading.SynchronizationLockException", NULL);
}

bool vm_monitor_finish_exit(obj_object *object, vm_monitor_outcome outcome)
{
    if (outcome == VM_MONITOR_MUST_WAKE) vm_event_set(&monitor_in(BASE_LOAD_ACQUIRE(&object->monitor))->turn);
    return outcome != VM_MONITOR_NOT_OWNED || throw_not_owner();
}

bool vm_monitor_exit(obj_object *object)
{
    BASE_ASSERT(object);
    return vm_monitor_finish_exit(object, vm_monitor_exit_quickly(object));
}

uint64_t vm_monitor_contention_count(void)
{
    return BASE_LOAD_RELAXED(&contention_count);
}

/* ---- Wait and pulse ---- */

/* Says whether it was still in the queue, and so has not been pulsed. */
static bool remove_sleeper(monitor *lock, const sleeper *removed)
{
    sleeper *previous = NULL, **place = &lock->first_sleeper;
    for (; *place != removed; place = &previous->next) {
        previous = *place;
        if (!previous) return false;
    }
    *place = removed->next;
    if (!removed->next) lock->last_sleeper = previous;
    return true;
}

bool vm_monitor_wait(obj_object *object, int32_t milliseconds)
{
    if (!vm_monitor_is_entered(object)) return throw_not_owner();
    monitor *lock = inflate(object);
    if (!lock) return false;

    vm_thread *thread = vm_thread_current();
    sleeper self = {0};
    vm_waitable *pulse = &self.pulse;
    *(lock->last_sleeper ? &lock->last_sleeper->next : &lock->first_sleeper) = &self;
    lock->last_sleeper = &self;
    uint64_t extra_depth = lock->extra_depth;
    lock->extra_depth = 0;
    give_up(lock);

    if (milliseconds) vm_thread_forget_last_job();
    int32_t result = vm_wait(&thread->identity->waiter, &pulse, 1, vm_wait_deadline(milliseconds), 0);

    contend(lock, thread, vm_wait_deadline(VM_WAIT_FOREVER), VM_WAIT_UNINTERRUPTIBLE);
    lock->extra_depth = extra_depth;
    bool was_pulsed = result == 0 || !remove_sleeper(lock, &self);
    gc_keep_alive(object);
    return vm_thread_check_wait(result) != VM_WAIT_INTERRUPTED && was_pulsed;
}

bool vm_monitor_pulse(obj_object *object, bool all)
{
    if (!vm_monitor_is_entered(object)) return throw_not_owner();
    monitor *lock = monitor_in(BASE_LOAD_ACQUIRE(&object->monitor));
    while (lock && lock->first_sleeper) {
        sleeper *first = lock->first_sleeper;
        remove_sleeper(lock, first);
        vm_event_set(&first->pulse);
        if (!all) break;
    }
    return true;
}

/* ---- Identity hashes ---- */

/* Each thread has its own sequence, so that threads share no cache line. Never 0. */
static uint32_t next_hash(void)
{
    static BASE_THREAD_LOCAL uint64_t state;
    const uint64_t multiplier = 6364136223846793005U; /* Knuth's MMIX generator. */
    uint32_t hash;
    do {
        state = state * multiplier + ((uint64_t)vm_thread_current()->id << 40 | 1);
        hash = (uint32_t)(state >> (64 - HASH_BITS));
    } while (!hash);
    return hash;
}

static int32_t hash_in(uintptr_t word)
{
    return (int32_t)((word & ~GC_MONITOR_AGE) >> HASH_SHIFT);
}

int32_t obj_identity_hash_if_any(const obj_object *object)
{
    return hash_in(BASE_LOAD_RELAXED(&object->monitor));
}

int32_t obj_identity_hash(obj_object *object)
{
    uintptr_t word = BASE_LOAD_RELAXED(&object->monitor);
    while (!hash_in(word)) {
        uintptr_t hashed = word | (uintptr_t)next_hash() << HASH_SHIFT;
        if (BASE_COMPARE_EXCHANGE(&object->monitor, &word, hashed)) word = hashed;
    }
    return hash_in(word);
}
