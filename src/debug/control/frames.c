/* What runs while the world is stopped allocates nothing and takes no lock. */
#include "debug/control/frames.h"

#include "debug/control/suspension.h"
#include "module/sample.h"
#include "tier/probes.h"
#include "vm/exceptions/exception.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 4096,
    MOST_TRIES = 20,
    MILLISECONDS_BETWEEN_TRIES = 10,
};

/* ---- Threads ---- */

typedef struct roll_call {
    debug_threads *threads;
    const vm_field *name_field;
} roll_call;

static void call_roll(void *argument)
{
    const roll_call *self = argument;
    debug_threads *threads = self->threads;
    for (const gc_thread *next = NULL; (next = gc_next_thread(next)) && threads->count < MOST_THREADS;) {
        const vm_thread *thread = vm_thread_of(next);
        const obj_string *name =
            thread->object ? *(obj_string **)((char *)thread->object + self->name_field->offset) : NULL;
        if (thread->id != 1 && !thread->activation && !name) continue;
        debug_thread *listed = &threads->items[threads->count++];
        size_t most = (sizeof listed->name - 1) / 3;
        listed->id = thread->id;
        listed->name[name ? base_utf16_to_utf8(name->characters, BASE_MIN((size_t)name->length, most),
                                               listed->name)
                          : 0] = '\0';
    }
}

static int compare_threads(const void *first, const void *second)
{
    return (int)((const debug_thread *)first)->id - (int)((const debug_thread *)second)->id;
}

bool debug_list_threads(debug_threads *threads)
{
    static vm_corelib_name name_field = VM_CORELIB_FIELD("System.Threading.Thread", "_name");
    roll_call self = {threads, vm_corelib_field(&name_field)};
    vm_exception_take();
    if (!self.name_field || !BASE_RESERVE(NULL, *threads, MOST_THREADS)) return false;
    gc_with_world_stopped(call_roll, &self);
    qsort(threads->items, threads->count, sizeof *threads->items, compare_threads);
    return true;
}

/* ---- Describing a frame ---- */

static debug_scope scope_of(const vm_frame *frame, const debug_body *body)
{
    debug_scope scope = {.method = frame->method, .il_offset = frame->il_offset};
    if (frame->method->kind != VM_METHOD_IL || frame->method->module->assembly->is_framework) return scope;
    base_mutex_lock(&debug_code_lock);
    debug_module *module = debug_module_of(frame->method->module->assembly);
    debug_source source = body     ? body->source
                          : module ? debug_source_of(module, frame->method->token, frame->edition)
                                   : (debug_source){0};
    base_mutex_unlock(&debug_code_lock);
    scope.pdb = source.pdb;
    scope.pdb_token = source.token;
    scope.variables = body ? (uint8_t *)frame->position : NULL;
    scope.locals = body ? body->locals : 0;
    return scope;
}

static debug_frame describe(const vm_frame *frame, const void *entry, uint32_t thread)
{
    const debug_body *body = (const debug_body *)tier_probes_of(frame->method, entry);
    return (debug_frame){thread, scope_of(frame, body), body};
}

debug_frame debug_describe_frame(const vm_frame *frame)
{
    return describe(frame, tier_entry_of(frame), vm_thread_current()->id);
}

debug_scope debug_scope_here(const debug_body *body)
{
    vm_frame frame = {0};
    vm_stack_next(&frame);
    return scope_of(&frame, body);
}

/* ---- Another thread's frames ---- */

typedef struct raw_frame {
    vm_frame frame;
    const void *entry;
    module_call native; /* In place of those, if it has a body. */
} raw_frame;

typedef struct snapshot {
    uint32_t thread;
    bool is_moving;
    uint32_t count;
    debug_frames *frames;
    bool has_failed;
    raw_frame raw[DEBUG_MOST_FRAMES];
} snapshot;

static void copy_native(void *context, module_call call)
{
    snapshot *self = context;
    if (self->count < DEBUG_MOST_FRAMES) self->raw[self->count++] = (raw_frame){.native = call};
}

static void copy_frames(snapshot *self, vm_activation *activation)
{
    for (; activation && self->count < DEBUG_MOST_FRAMES; activation = activation->parent) {
        if (module_list_calls(activation, copy_native, self)) continue;
        for (vm_frame frame = {.activation = activation};
             self->count < DEBUG_MOST_FRAMES && activation->kind->next_frame(&frame);)
            if (frame.method)
                self->raw[self->count++] = (raw_frame){.frame = frame, .entry = tier_entry_of(&frame)};
    }
}

static void take_snapshot(void *argument)
{
    snapshot *self = argument;
    for (const gc_thread *next = NULL; (next = gc_next_thread(next));) {
        const vm_thread *thread = vm_thread_of(next);
        if (thread->id != self->thread) continue;
        /* The interpreter may have gone outside without saying where it is. */
        self->is_moving = thread->activation && !thread->stack_top;
        if (!self->is_moving) copy_frames(self, thread->activation);
    }
}

static void add_frame(snapshot *self, const vm_frame *frame, const void *entry)
{
    if (!vm_method_is_adapter(frame->method))
        self->has_failed |= !BASE_PUSH(NULL, *self->frames, describe(frame, entry, self->thread));
}

static void add_native(void *context, const vm_frame *frame)
{
    add_frame(context, frame, NULL);
}

bool debug_list_frames(uint32_t thread, debug_frames *frames)
{
    snapshot *self = base_allocate(sizeof *self);
    if (!self) return false;
    self->thread = thread;
    self->frames = frames;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        /* The frames of a job end while the program is suspended. */
        if (debug_is_running_job(thread)) break;
        gc_with_world_stopped(take_snapshot, self);
        if (!self->is_moving) break;
        base_thread_sleep(MILLISECONDS_BETWEEN_TRIES);
    }
    debug_stop stop;
    uint32_t first = frames->count,
             hidden = debug_current_stop(&stop) && stop.thread == thread ? stop.hidden_frames : 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->raw[i].native.body)
            module_describe_call(self->raw[i].native, add_native, self);
        else
            add_frame(self, &self->raw[i].frame, self->raw[i].entry);
    }
    vm_exception_take();
    if (hidden && hidden <= frames->count - first) {
        frames->count -= hidden;
        memmove(frames->items + first, frames->items + first + hidden,
                (frames->count - first) * sizeof *frames->items);
    }
    bool is_whole = !self->has_failed;
    base_free(self);
    return is_whole;
}
