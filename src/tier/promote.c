/* What happens when a count runs out. Counts are racy, which costs only precision. */
#include "base/system.h"
#include "tier/state.h"
#include "vm/hooks.h"
#include "vm/types/name.h"

enum {
    ROUNDS_PER_CALL = 10,
    STARTING_FACTOR = 10,
    ROUNDS_BETWEEN_LOOKS = 500,    /* While a loop waits for the background thread. */
    MOST_CODE_FOR_LOOPS = 8 << 20, /* Bytes in all of one method's versions that start in a loop. */
    STRICT_FAILURE_STATUS = 70,
};

static uint64_t latest_first_call;

void tier_note_first_call(void)
{
    BASE_STORE_RELAXED(&latest_first_call, base_time_nanoseconds());
}

static void wind(tier_counter *counter, uint64_t count)
{
    BASE_STORE_RELAXED(&counter->down.remaining, (int32_t)BASE_MIN(count, (uint64_t)INT32_MAX));
}

static void stop(tier_counter *counter)
{
    wind(counter, INT32_MAX);
}

bool tier_counter_has_run(const tier_counter *counter)
{
    return BASE_LOAD_RELAXED(&counter->down.remaining) != counter->period ||
           BASE_LOAD_RELAXED(&counter->is_claimed);
}

bool tier_waits_for_start_up(uint32_t times)
{
    if (times >= STARTING_FACTOR) return false;
    uint64_t quiet = base_time_nanoseconds() - BASE_LOAD_RELAXED(&latest_first_call);
    return quiet < tier_current_settings().delay * (uint64_t)1000000;
}

static bool postpone(tier_counter *counter)
{
    uint8_t postponements = BASE_LOAD_RELAXED(&counter->postponements);
    if (counter->version->stage != TIER_COUNTING || !tier_waits_for_start_up(postponements + 1U))
        return false;
    BASE_STORE_RELAXED(&counter->postponements, (uint8_t)(postponements + 1));
    wind(counter, (uint64_t)counter->period);
    return true;
}

void tier_report_failure(const vm_method *method, const base_error *error)
{
    /* IR that fails to verify is a bug in Graft. Any other failure only keeps the method unoptimized. */
    bool is_bug = error->kind == BASE_ERROR_INVALID_OPERATION;
    vm_log(is_bug ? VM_LOG_ERROR : VM_LOG_INFORMATION, "%s stays at tier 0: %s", vm_method_name(method).text,
           error->message);
    if (is_bug && tier_current_settings().is_strict) vm_hooks.exit_requested(STRICT_FAILURE_STATUS);
}

static void compile_next(tier_counter *counter, tier_stage stage)
{
    tier_state *state = counter->version->state;
    base_error error;
    bool is_done = tier_compile_unseen(state, stage, counter->start, counter->version, &error) != NULL;
    if (!is_done && error.kind != BASE_ERROR_NONE) {
        tier_report_failure(state->method, &error);
        return;
    }
    /* A patch came between, or may yet retire what was made. */
    BASE_STORE_RELEASE(&counter->is_claimed, false);
    wind(counter, is_done ? 0 : (uint64_t)counter->period);
}

void tier_optimize(tier_counter *counter)
{
    compile_next(counter, TIER_OPTIMIZED);
}

/* A method that has spent long in a loop is worth optimizing at its very next call. */
static void note_hot_loop(tier_state *state)
{
    base_mutex_lock(&tier_lock);
    state->has_hot_loop = true;
    for (tier_version *version = state->versions; version; version = version->next) {
        if (version->start != TIER_AT_ENTRY || !version->counter_count) continue;
        BASE_STORE_RELAXED(&version->counters[0].postponements, STARTING_FACTOR);
        wind(&version->counters[0], 0);
    }
    base_mutex_unlock(&tier_lock);
}

/* Each loop's version holds the rest of the method, so thousands of hot loops would take quadratic time. */
static bool has_room_for_loops(const tier_state *state)
{
    size_t size = 0;
    base_mutex_lock(&tier_lock);
    for (const tier_version *version = state->versions; version; version = version->next)
        if (version->start != TIER_AT_ENTRY) size += tier_version_size(version);
    base_mutex_unlock(&tier_lock);
    return size < MOST_CODE_FOR_LOOPS;
}

static void promote(tier_counter *counter)
{
    const tier_version *version = counter->version;
    tier_state *state = version->state;
    bool is_loop = counter->start != TIER_AT_ENTRY;
    if (is_loop && version->stage == TIER_PROFILING) note_hot_loop(state);
    if (is_loop && !has_room_for_loops(state)) return;

    bool is_profiled =
        version->stage == TIER_PROFILING || (!is_loop && BASE_LOAD_RELAXED(&state->has_hot_loop));
    if (!is_profiled)
        compile_next(counter, TIER_PROFILING);
    else if (!tier_current_settings().uses_thread || state->method->kind == VM_METHOD_DYNAMIC ||
             !tier_optimize_later(counter))
        tier_optimize(counter);
}

/* If machine code found no room for its frame, none of a loop's handlers could run. */
static bool has_room_for(const tier_version *version)
{
    vm_thread *thread = vm_thread_current();
    return !version->machine_code || version->start == TIER_AT_ENTRY ||
           (!thread->avoids_machine_code &&
            jit_extent_of(version->machine_code).frame_size + VM_FRAME_SLACK < vm_thread_stack_room(thread));
}

/* The best code that there already is to go on in, or NULL. */
static const tier_version *find_successor(const tier_counter *counter)
{
    tier_state *state = counter->version->state;
    base_mutex_lock(&tier_lock);
    const tier_version *successor = tier_find_version(state, TIER_OPTIMIZED, counter->start);
    bool is_loop = counter->start != TIER_AT_ENTRY;
    if (!successor && counter->version->stage == TIER_COUNTING && (is_loop || !state->has_hot_loop))
        successor = tier_find_version(state, TIER_PROFILING, counter->start);
    if (counter->version->has_old_body) successor = NULL;
    if (successor && successor->stage == TIER_OPTIMIZED && is_loop && has_room_for(successor))
        state->has_left_loop = true;
    base_mutex_unlock(&tier_lock);
    return successor;
}

static const void *handle_expiry(tier_counter *counter)
{
    const tier_version *successor = find_successor(counter);
    if (!successor) {
        if (postpone(counter)) return NULL;
        if (counter->start != TIER_AT_ENTRY)
            wind(counter, ROUNDS_BETWEEN_LOOKS);
        else
            stop(counter);
        if (BASE_LOAD_ACQUIRE(&counter->version->has_old_body))
            stop(counter);
        else if (!BASE_EXCHANGE(&counter->is_claimed, true))
            promote(counter);
        successor = find_successor(counter);
    }
    if (!successor) return NULL;
    bool has_room = has_room_for(successor);
    wind(counter, has_room ? 0 : ROUNDS_BETWEEN_LOOKS);
    return has_room ? successor->entry : NULL;
}

static const void *expired(ir_counter *down)
{
    int saved_errno = base_thread_get_errno();
    const void *successor = handle_expiry((tier_counter *)down);
    base_thread_set_errno(saved_errno);
    return successor;
}

void tier_counter_start(tier_counter *counter, tier_version *version, uint32_t start)
{
    *counter = (tier_counter){.down.expired = expired, .version = version, .start = start};
    tier_settings settings = tier_current_settings();
    /* Even profiling for good must end before its counts overflow. */
    uint64_t calls = settings.mode == TIER_KEEP_PROFILING ? INT32_MAX : settings.threshold;
    wind(counter, calls * (start == TIER_AT_ENTRY ? 1 : ROUNDS_PER_CALL));
    counter->period = counter->down.remaining;
}
