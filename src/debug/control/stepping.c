/* Frames that have probes lie on the interpreter's stack, which grows upward, so their addresses tell which
 * of two on one thread is the deeper. */
#include "debug/control/stepping.h"

#include "debug/control/code.h"
#include "debug/control/suspension.h"
#include "debug/values/members.h"
#include "debug/values/names.h"

enum {
    ANY_THREAD = UINT32_MAX,
    MILLISECONDS_TO_IDENTIFY = 5000,
};

typedef enum phase {
    NO_STEP,
    WITHIN,   /* In the frame, or in what that calls. */
    AWAITING, /* The call has left its thread, and will resume at resume_offset. */
    RETURNED, /* It ends in a frame further out... */
    FINISHED, /* ...or only in an `await` of the call's task... */
    ANYWHERE, /* ...or at the thread's next statement. */
} phase;

/* What tells one call of an async method from another, and what an `await` of it holds. */
typedef struct identity {
    gc_handle *task;    /* Or NULL, if its builder offers none. */
    gc_handle *machine; /* Or NULL, if that is a struct. */
    bool is_async;
} identity;

static base_mutex lock = BASE_MUTEX_INIT; /* No other is taken under it. */
static struct step {
    phase phase;
    debug_step_kind kind;
    uint32_t thread; /* 0 if it is on none. It may be read without the lock. */
    const uint8_t *frame;
    const debug_body *body;
    uint32_t resume_offset;
    identity call;
} step;

static void forget(identity *call)
{
    gc_handle_free(call->task);
    gc_handle_free(call->machine);
}

static void move_to(phase next, uint32_t thread)
{
    step.phase = next;
    BASE_STORE_RELAXED(&step.thread, thread);
    if (next == NO_STEP)
        BASE_FETCH_AND(&debug_all_armed, (uint8_t)~DEBUG_ARMED_TO_STEP);
    else
        BASE_FETCH_OR(&debug_all_armed, DEBUG_ARMED_TO_STEP);
}

static void replace_step(struct step next)
{
    base_mutex_lock(&lock);
    forget(&step.call);
    step.kind = next.kind;
    step.frame = next.frame;
    step.body = next.body;
    step.call = next.call;
    move_to(next.phase, next.thread);
    base_mutex_unlock(&lock);
}

void debug_cancel_step(void)
{
    replace_step((struct step){0});
}

void debug_step_to_entry(void)
{
    debug_probe_for_steps(true);
    replace_step((struct step){.phase = ANYWHERE, .thread = ANY_THREAD});
}

bool debug_is_stepping_here(void)
{
    return BASE_LOAD_RELAXED(&step.thread) == vm_thread_current()->id;
}

/* ---- State machines ---- */

#define BUILDER_FIELD "<>t__builder"
#define AWAITER_FIELD_PREFIX "<>u__"

static debug_value machine_of(debug_evaluation *evaluation, const vm_method *method, const uint8_t *frame)
{
    void *place = (void *)frame;
    bool is_struct = vm_class_is(method->owner, VM_CLASS_VALUE_TYPE);
    return debug_variable(evaluation, method->owner, is_struct ? *(void **)place : place);
}

/* Builders and awaiters are small structs, of many kinds, with the task somewhere in them. */
static bool holds(debug_value value, const void *object)
{
    const uint8_t *bytes = debug_bytes(&value);
    for (size_t at = 0; object && value.type && at + sizeof object <= value.type->size; at += sizeof object)
        if (base_read64(bytes + at) == (uintptr_t)object) return true;
    return false;
}

typedef struct identifying {
    debug_job job;
    debug_scope scope;
    identity call;
} identifying;

/* ObjectIdForDebugger makes the task now, if the first `await` has not yet. */
static void identify(debug_job *job)
{
    identifying *self = (identifying *)job;
    debug_evaluation evaluation = {.is_cancelled = &job->is_cancelled};
    debug_value machine = machine_of(&evaluation, self->scope.method, self->scope.variables);
    debug_value builder = debug_field(&evaluation, machine, debug_find_field(machine.type, BUILDER_FIELD));
    debug_value task = debug_member(&evaluation, builder, "ObjectIdForDebugger");
    if (debug_object_of(&task)) self->call.task = gc_handle_new(GC_HANDLE_STRONG, debug_object_of(&task));
    if (debug_object_of(&machine))
        self->call.machine = gc_handle_new(GC_HANDLE_STRONG, debug_object_of(&machine));
}

static void discard_identifying(debug_job *job)
{
    forget(&((identifying *)job)->call);
    base_free(job);
}

static identity identity_of(const debug_frame *frame)
{
    const vm_method *method = frame->scope.method;
    bool is_async = !vm_method_is_static(method) && debug_is_closure(method->owner) &&
                    debug_find_field(method->owner, BUILDER_FIELD);
    identifying *self = is_async ? base_allocate(sizeof *self) : NULL;
    if (!self) return (identity){0};
    *self = (identifying){
        {.run = identify, .discard = discard_identifying}, .scope = frame->scope, .call.is_async = true};
    if (!debug_run_job(&self->job, frame->thread, MILLISECONDS_TO_IDENTIFY)) return (identity){0};
    identity call = self->call;
    base_free(self);
    return call;
}

typedef enum relation {
    UNRELATED,
    SAME_CALL,
    AWAITS_CALL,
} relation;

static relation relate(const vm_frame *resumed, const void *task, const void *own_machine)
{
    debug_evaluation evaluation = {0};
    debug_value machine = machine_of(&evaluation, resumed->method, resumed->position);
    if (own_machine && debug_object_of(&machine) == own_machine) return SAME_CALL;
    for (uint32_t i = 0; !evaluation.has_failed && i < vm_class_field_count(machine.type); i++) {
        vm_field *field = vm_class_field_at(machine.type, i);
        bool is_builder = strcmp(field->name, BUILDER_FIELD) == 0;
        if (!is_builder && !base_after_prefix(field->name, AWAITER_FIELD_PREFIX)) continue;
        debug_value value = debug_field(&evaluation, machine, field);
        if (holds(value, task)) return is_builder ? SAME_CALL : AWAITS_CALL;
        if (!is_builder && holds(value, own_machine)) return AWAITS_CALL;
    }
    return UNRELATED;
}

/* Says whether the step ends here. */
static bool notice_resumption(const debug_body *body, uint32_t il_offset, const vm_frame *frame)
{
    base_mutex_lock(&lock);
    void *task = step.call.task ? gc_handle_get(step.call.task) : NULL;
    void *machine = step.call.machine ? gc_handle_get(step.call.machine) : NULL;
    bool is_its_place = step.phase == AWAITING && step.body == body && step.resume_offset == il_offset;
    base_mutex_unlock(&lock);
    relation found = task || machine ? relate(frame, task, machine) : is_its_place ? SAME_CALL : UNRELATED;

    base_mutex_lock(&lock);
    bool ends = found == AWAITS_CALL && step.phase != NO_STEP && step.phase != AWAITING;
    if (found == SAME_CALL && step.phase == AWAITING) {
        step.frame = frame->position;
        step.body = body;
        move_to(WITHIN, vm_thread_current()->id);
    }
    base_mutex_unlock(&lock);
    return ends;
}

/* ---- Steps ---- */

static bool has_statements(const debug_frame *frame)
{
    return debug_statement_of(&frame->scope).line != 0;
}

bool debug_begin_step(debug_step_kind kind, uint32_t thread)
{
    debug_frames frames = {0};
    bool is_listed = debug_list_frames(thread, &frames);
    uint32_t index = 0;
    while (index < frames.count && !has_statements(&frames.items[index]))
        index++;
    struct step next = {.phase = ANYWHERE, .kind = kind, .thread = thread};
    if (is_listed && index < frames.count && frames.items[index].scope.variables) {
        const debug_frame *frame = &frames.items[index];
        next =
            (struct step){WITHIN, kind, thread, frame->scope.variables, frame->body, 0, identity_of(frame)};
    }
    BASE_VECTOR_FREE(frames);
    if (!is_listed) return false;
    debug_probe_for_steps(true);
    replace_step(next);
    return true;
}

static bool ends_at(const debug_body *body, const uint8_t *frame, bool is_statement)
{
    bool may_enter = is_statement && !body->is_stepped_through;
    if (step.phase == ANYWHERE) return may_enter;
    if (step.phase != WITHIN && step.phase != RETURNED) return false;
    if (frame < step.frame) return !body->is_stepped_through;
    if (step.kind != DEBUG_STEP_OVER)
        return step.kind == DEBUG_STEP_IN && (may_enter || (is_statement && frame == step.frame));
    /* After a return, the same body again is a callback that the framework calls in a loop. */
    return is_statement && (step.phase == WITHIN ? frame == step.frame : body == step.body);
}

bool debug_step_arrives(const debug_body *body, uint32_t il_offset, unsigned kinds, debug_stop *stop)
{
    uint32_t owner = BASE_LOAD_RELAXED(&step.thread), own = vm_thread_current()->id;
    if (!(kinds & VM_PROBE_RESUME) && owner != own && owner != ANY_THREAD) return false;
    vm_frame frame = {0};
    vm_stack_next(&frame);
    *stop = (debug_stop){.reason = owner == ANY_THREAD ? DEBUG_STOPPED_AT_ENTRY : DEBUG_STOPPED_BY_STEP};
    if (kinds & VM_PROBE_RESUME && notice_resumption(body, il_offset, &frame)) return true;
    if (!(kinds & (VM_PROBE_STATEMENT | VM_PROBE_AFTER_CALL))) return false;
    base_mutex_lock(&lock);
    bool ends = (step.thread == own || step.thread == ANY_THREAD) &&
                ends_at(body, frame.position, kinds & VM_PROBE_STATEMENT);
    base_mutex_unlock(&lock);
    if (!ends || kinds & VM_PROBE_STATEMENT) return ends;
    bool is_hidden;
    debug_scope scope = debug_scope_here(body);
    debug_statement_at((debug_source){scope.pdb, scope.pdb_token}, il_offset, &is_hidden);
    return !is_hidden;
}

typedef struct way_out {
    uint32_t above_caller; /* How many frames lie above the nearest one that a step may end in; 0 if none. */
    bool has_probes;       /* That one has. */
    /* The nearest of the app's frames is the compiler's, as when a state machine is started and not resumed.
     */
    bool was_started;
} way_out;

static way_out find_way_out(void)
{
    way_out way = {0};
    vm_frame frame = {0};
    vm_stack_next(&frame);
    bool has_met_app = false;
    for (uint32_t count = 1; !way.above_caller && vm_stack_next(&frame); count++) {
        if (frame.method->module->assembly->is_framework) continue;
        debug_frame caller = debug_describe_frame(&frame);
        way.was_started |= !has_met_app && !has_statements(&caller);
        has_met_app = true;
        way.has_probes = caller.body != NULL;
        if (has_statements(&caller) && !(caller.body && caller.body->is_stepped_through))
            way.above_caller = count;
    }
    return way;
}

static uint32_t resume_offset_for(const debug_body *body, uint32_t yield)
{
    debug_scope scope = debug_scope_here(body);
    meta_await await;
    for (meta_cursor awaits = meta_pdb_awaits(scope.pdb, scope.pdb_token); meta_next_await(&awaits, &await);)
        if (await.yield == yield) return await.resume;
    return 0;
}

static bool is_in_stepped_frame(const vm_frame *frame)
{
    return step.phase == WITHIN && step.thread == vm_thread_current()->id && step.frame == frame->position;
}

bool debug_step_leaves(const debug_body *body, uint32_t il_offset, unsigned kinds, debug_stop *stop)
{
    if (!(kinds & (VM_PROBE_YIELD | VM_PROBE_RETURN)) || !debug_is_stepping_here()) return false;
    vm_frame frame = {0};
    vm_stack_next(&frame);
    base_mutex_lock(&lock);
    bool applies = is_in_stepped_frame(&frame);
    base_mutex_unlock(&lock);
    if (!applies) return false;

    bool ends = false;
    uint32_t resume_offset = kinds & VM_PROBE_YIELD ? resume_offset_for(body, il_offset) : 0;
    way_out way = kinds & VM_PROBE_RETURN ? find_way_out() : (way_out){0};
    base_mutex_lock(&lock);
    if (!is_in_stepped_frame(&frame)) {
        /* Another thread has stopped the program meanwhile. */
    } else if (kinds & VM_PROBE_YIELD) {
        step.resume_offset = resume_offset;
        move_to(AWAITING, 0);
    } else if (step.call.is_async && !way.was_started) {
        move_to(FINISHED, 0);
    } else if (!way.above_caller && step.kind == DEBUG_STEP_OUT) {
        move_to(NO_STEP, 0);
    } else {
        move_to(way.above_caller ? RETURNED : ANYWHERE, step.thread);
        /* A caller without probes cannot stop, so this is the last chance to show it. */
        ends = way.above_caller && !way.has_probes;
    }
    base_mutex_unlock(&lock);
    *stop = (debug_stop){.reason = DEBUG_STOPPED_BY_STEP, .hidden_frames = way.above_caller};
    return ends;
}
