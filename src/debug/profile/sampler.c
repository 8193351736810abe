#include "debug/profile/sampler.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/system.h"
#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/threads/identity.h"
#include "vm/threads/poll.h"
#include "vm/types/field.h"

typedef struct sampled_thread {
    uint64_t serial; /* Tells it from an earlier thread that had its id. */
    debug_node *root;
    bool is_named;
    uint32_t owed;                /* Ticks since it was asked to poll. */
    base_thread_clock last_clock; /* A fiber changes threads. */
    uint64_t last_look, last_processor_time;
} sampled_thread;

typedef struct sampler {
    uint64_t interval;
    bool includes_waiting;
    uint32_t name_offset; /* In a Thread. */
    base_map threads;     /* By id. */
    debug_tree tree;

    base_thread ticker;
    base_condition wake;
    bool is_stopping;
} sampler;

/* Guards `current` and what it has gathered. Its holder stays inside or outside, and reaches no safe point,
 * so the ticker may wait for it while it keeps a thread from coming in. */
static base_mutex samples_lock = BASE_MUTEX_INIT;
static sampler *current;
/* These two are held to start or stop, and by the ticker to sleep. */
static base_mutex control_lock = BASE_MUTEX_INIT, ticker_lock = BASE_MUTEX_INIT;

/* NULL if memory has run out. */
static sampled_thread *record_of(sampler *self, const vm_thread *thread)
{
    uint64_t serial = thread->identity->serial;
    sampled_thread *record = base_map_get(&self->threads, thread->id);
    if (!record || record->serial != serial) {
        record = BASE_NEW(&self->tree.arena, sampled_thread);
        self->tree.failed |= !record || !base_map_put(&self->threads, thread->id, record);
        if (record)
            *record = (sampled_thread){serial, .root = debug_tree_add_thread(&self->tree, thread->id)};
    }
    return self->tree.failed ? NULL : record;
}

/* The ticker may read the string too: no collection can begin or end while it visits a thread. */
static void take_name(sampler *self, sampled_thread *record, const vm_thread *thread)
{
    if (record->is_named) return;
    const obj_string *name =
        thread->object ? BASE_LOAD_ACQUIRE((obj_string **)((uint8_t *)thread->object + self->name_offset))
                       : NULL;
    record->is_named = name && name->length;
    if (record->is_named) debug_tree_name_thread(&self->tree, record->root, name);
}

/* ---- On the sampled thread ---- */

static void answer_poll(vm_thread *thread)
{
    base_mutex_lock_briefly(&samples_lock);
    sampled_thread *record = current ? record_of(current, thread) : NULL;
    if (record) take_name(current, record, thread);
    if (record && record->owed) {
        debug_tree_add(&current->tree, record->root, thread, DEBUG_INTERPRETED, record->owed);
        record->owed = 0;
    }
    base_mutex_unlock(&samples_lock);
}

/* ---- On the ticker ---- */

typedef struct look {
    sampler *sampler;
    vm_thread *thread;
    sampled_thread *record;
} look;

/* The runtime knows its own waits. Of any other call, all that can be seen is whether it uses a processor. */
static bool is_waiting(const look *self)
{
    base_thread_clock clock = BASE_LOAD_RELAXED(&self->thread->identity->clock);
    if (!clock || BASE_LOAD_RELAXED(&self->thread->identity->waiter.is_waiting)) return true;
    sampled_thread *record = self->record;
    uint64_t now = base_time_nanoseconds(), time = base_thread_clock_read(clock);
    uint64_t used = time - record->last_processor_time, passed = now - record->last_look;
    bool is_first = clock != record->last_clock;
    record->last_clock = clock;
    record->last_look = now;
    record->last_processor_time = time;
    return is_first || used < passed / 2;
}

static void look_outside(void *argument)
{
    const look *self = argument;
    sampled_thread *record = self->record;
    debug_tree *tree = &self->sampler->tree;
    take_name(self->sampler, record, self->thread);
    bool waits = self->thread->activation && is_waiting(self);
    /* It went out before it came to a poll. Its next one may be far from here. */
    if (record->owed) debug_tree_add(tree, record->root, self->thread, DEBUG_INTERPRETED, record->owed);
    record->owed = 0;
    if (self->thread->activation && (!waits || self->sampler->includes_waiting))
        debug_tree_add(tree, record->root, self->thread, waits ? DEBUG_WAITING : DEBUG_IN_C, 1);
}

static void look_at(gc_thread *registered, void *context)
{
    vm_thread *thread = vm_thread_of(registered);
    look self = {context, thread, record_of(context, thread)};
    if (!self.record || gc_while_outside(registered, look_outside, &self)) return;
    if (!BASE_LOAD_RELAXED(&thread->activation)) {
        if (gc_is_inside(registered))
            debug_tree_add(&self.sampler->tree, self.record->root, thread, DEBUG_IN_RUNTIME, 1);
    } else if (!BASE_LOAD_RELAXED(&thread->identity->waiter.is_waiting)) {
        self.record->owed++;
        vm_poll_request(thread, VM_POLL_SAMPLER);
    }
}

static void look_with_lock(gc_thread *registered, void *context)
{
    /* One that is still attaching. */
    if (!BASE_LOAD_ACQUIRE(&vm_thread_of(registered)->identity)) return;
    base_mutex_lock_briefly(&samples_lock);
    look_at(registered, context);
    base_mutex_unlock(&samples_lock);
}

static void tick(void *argument)
{
    sampler *self = argument;
    base_thread_set_name("Graft sampler");
    base_mutex_lock(&ticker_lock);
    for (uint64_t due = base_time_nanoseconds(); !self->is_stopping;) {
        /* At uneven times, so as not to fall into step with a game's frames. */
        due = BASE_MAX(due, base_time_nanoseconds() - self->interval / 4);
        due += self->interval / 2 + base_hash_word(due) % self->interval;
        while (!self->is_stopping && base_condition_wait_until(&self->wake, &ticker_lock, due))
            continue;
        if (self->is_stopping) break;
        base_mutex_unlock(&ticker_lock);
        gc_each_thread(look_with_lock, self);
        base_mutex_lock(&ticker_lock);
    }
    base_mutex_unlock(&ticker_lock);
}

/* ---- Starting and stopping ---- */

static void set_current(sampler *self)
{
    base_mutex_lock_briefly(&samples_lock);
    current = self;
    base_mutex_unlock(&samples_lock);
}

static void free_sampler(sampler *self)
{
    base_condition_destroy(&self->wake);
    base_map_free(&self->threads);
    debug_tree_free(&self->tree);
    base_free(self);
}

static bool start(sampler *self, base_error *error)
{
    if (current) return base_fail(error, BASE_ERROR_INVALID_OPERATION, "The sampler is running already");
    vm_poll_set_hook(VM_POLL_SAMPLER, answer_poll);
    set_current(self);
    if (base_thread_start(&self->ticker, tick, self, 0, error)) return true;
    set_current(NULL);
    return false;
}

bool debug_sampler_start(uint32_t interval_microseconds, bool includes_waiting, base_error *error)
{
    static vm_corelib_name name_field = VM_CORELIB_FIELD("System.Threading.Thread", "_name");
    BASE_ASSERT(interval_microseconds);
    const vm_field *name = vm_corelib_field(&name_field);
    if (!name) return base_fail(error, BASE_ERROR_EXCEPTION, "A thread's name cannot be found");
    sampler *self = base_allocate(sizeof *self);
    if (!self) return base_fail_out_of_memory(error);
    self->interval = (uint64_t)interval_microseconds * 1000;
    self->includes_waiting = includes_waiting;
    self->name_offset = name->offset;
    base_condition_init(&self->wake);

    base_mutex_lock(&control_lock);
    bool has_started = start(self, error);
    base_mutex_unlock(&control_lock);
    if (!has_started) free_sampler(self);
    return has_started;
}

bool debug_sampler_stop(base_arena *arena, debug_profile *profile, base_error *error)
{
    base_mutex_lock(&control_lock);
    sampler *self = current;
    if (self) {
        base_mutex_lock(&ticker_lock);
        self->is_stopping = true;
        base_condition_signal(&self->wake);
        base_mutex_unlock(&ticker_lock);
        base_thread_join(&self->ticker);
        set_current(NULL);
    }
    base_mutex_unlock(&control_lock);
    if (!self) return base_fail(error, BASE_ERROR_INVALID_OPERATION, "The sampler is not running");
    bool is_reported = debug_tree_report(&self->tree, arena, profile);
    free_sampler(self);
    return is_reported || base_fail_out_of_memory(error);
}
