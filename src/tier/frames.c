#include "tier/frames.h"

#include "compiler/il.h"
#include "interpreter/run/loops.h"
#include "module/sample.h"
#include "tier/state.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/loader/resolve.h"
#include "vm/threads/stack.h"
#include "vm/types/name.h"

#include <string.h>

/* What a version keeps so that a patch can move its running frames. Guarded by tier_lock. */
typedef struct tier_history {
    meta_body body;     /* Its IL, once a patch has replaced that. */
    bool owns_body;     /* Until then it is borrowed, for the length of that patch. */
    tier_route *routes; /* One block on the C heap, with their sources. */
    uint32_t route_count;
    uint32_t body_number; /* Of the body that the routes lead to. */
    uint32_t *missed;     /* If a frame was moved to it: the route's sources. */
} tier_history;

void tier_history_free(tier_history *history)
{
    if (!history) return;
    if (history->owns_body) base_free((void *)history->body.code);
    base_free(history->routes);
    base_free(history->missed);
    base_free(history);
}

static tier_history *history_of(tier_version *version)
{
    if (!version->history) version->history = base_allocate(sizeof *version->history);
    return version->history;
}

/* The method has been compiled, so its signature is known. */
static uint32_t argument_count(vm_method *method)
{
    const vm_signature *signature = vm_method_signature(method, NULL);
    return signature->count + signature->has_this;
}

/* ---- Moving a frame ---- */

typedef struct journey {
    tier_state *state;
    tier_route route;
    meta_token old_locals;
    uint32_t body_number;
    base_arena arena;
} journey;

static bool find_route(journey *self, const interp_code *code, uint32_t loop)
{
    const tier_version *version = self->state->versions;
    while (version->code != code)
        version = version->next;
    const tier_history *history = version->history;
    for (uint32_t i = 0;
         history && history->body_number == self->state->body_number && i < history->route_count; i++) {
        if (history->routes[i].from != loop) continue;
        self->route = history->routes[i];
        self->route.sources =
            base_arena_copy(&self->arena, self->route.sources, self->route.local_count * sizeof(uint32_t));
        self->old_locals = history->body.locals;
        self->body_number = history->body_number;
        return self->route.sources != NULL;
    }
    return false;
}

/* Where each of the variables starts, and then where the last one ends. NULL if that cannot be told. */
static uint32_t *lay_out(journey *self, const vm_signature *variables, uint32_t start)
{
    uint32_t count = variables ? variables->count : 0,
             *offsets = BASE_NEW_ARRAY(&self->arena, uint32_t, count + 1);
    if (offsets) offsets[0] = start;
    for (uint32_t i = 0; offsets && i < count; i++) {
        if (!vm_class_load(variables->parameters[i], NULL)) return NULL;
        offsets[i + 1] =
            offsets[i] + vm_class_slot_count(variables->parameters[i]) * (uint32_t)sizeof(vm_slot);
    }
    return offsets;
}

static interp_transfer *plan_transfer(journey *self, const vm_body *body)
{
    const vm_signature *signature = vm_method_signature(self->state->method, NULL);
    const vm_signature *old_locals =
        self->old_locals ? vm_resolve_signature(&body->scope, self->old_locals, &self->arena, NULL) : NULL;
    const uint32_t *arguments = lay_out(self, signature, signature->has_this * (uint32_t)sizeof(vm_slot));
    uint32_t count = body->locals ? body->locals->count : 0;
    if (!arguments || (self->old_locals && !old_locals) || count != self->route.local_count) return NULL;
    const uint32_t *from = lay_out(self, old_locals, arguments[signature->count]);
    const uint32_t *to = lay_out(self, body->locals, arguments[signature->count]);
    interp_transfer *transfer =
        from && to ? base_allocate(sizeof *transfer + count * sizeof(interp_move)) : NULL;
    if (!transfer) return NULL;
    transfer->locals_start = to[0];
    transfer->locals_end = to[count];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t source = self->route.sources[i];
        if (source < TIER_MISSED_LOCAL)
            transfer->moves[transfer->move_count++] = (interp_move){from[source], to[i], to[i + 1] - to[i]};
    }
    return transfer;
}

/* As if the new body had run up to the loop: it may have left the address of these anywhere. */
static bool find_escaped(journey *self, const meta_body *body, tier_version *origin)
{
    uint32_t arguments = argument_count(self->state->method);
    BASE_VECTOR(uint32_t) escaped = {0};
    il_instruction instruction;
    for (uint32_t at = 0; at < body->code_size && il_decode(body, at, &instruction); at = instruction.end)
        if (instruction.opcode->action == IL_VARIABLE_ADDRESS &&
            !BASE_PUSH(&self->arena, escaped,
                       (uint32_t)instruction.integer +
                           (instruction.opcode->flags & IL_LOCAL ? arguments : 0)))
            return false;
    origin->escaped = escaped.items;
    origin->escaped_count = escaped.count;
    return true;
}

static bool note_arrival(const journey *self, tier_version *version)
{
    size_t size = self->route.local_count * sizeof(uint32_t);
    uint32_t *missed = base_allocate(size + 1);
    if (missed) memcpy(missed, self->route.sources, size);
    base_mutex_lock(&tier_lock);
    tier_history *history = missed && version->body_number == self->body_number ? history_of(version) : NULL;
    if (history) history->missed = missed;
    base_mutex_unlock(&tier_lock);
    if (!history) base_free(missed);
    return history != NULL;
}

static interp_transfer *travel(journey *self, base_error *error)
{
    vm_method *method = self->state->method;
    vm_body body;
    tier_version origin = {0};
    if (!vm_method_body(method, &self->arena, &body, error) || !find_escaped(self, &body.il, &origin))
        return NULL;
    interp_transfer *transfer = plan_transfer(self, &body);
    tier_stage stage = tier_first_stage(method) == TIER_PLAIN ? TIER_PLAIN : TIER_COUNTING;
    tier_version *version =
        transfer ? tier_compile(self->state, stage, self->route.to, &origin, error) : NULL;
    if (version && note_arrival(self, version)) {
        transfer->code = version->code;
        return transfer;
    }
    base_free(transfer);
    return NULL;
}

static interp_transfer *move_frame(vm_method *method, const interp_code *code, uint32_t loop)
{
    int saved_errno = base_thread_get_errno();
    interp_transfer *transfer = NULL;
    base_error error = {0};
    /* A patch that comes between makes the code or the route useless, and leaves a route of its own. */
    for (bool has_route = true, is_disturbed = true; has_route && is_disturbed && !transfer;) {
        journey self = {.state = method->tier};
        base_mutex_lock(&tier_lock);
        uint32_t generation = tier_generation;
        has_route = find_route(&self, code, loop);
        base_mutex_unlock(&tier_lock);
        error.kind = BASE_ERROR_NONE;
        if (has_route) transfer = travel(&self, &error);
        is_disturbed = generation != BASE_LOAD_ACQUIRE(&tier_generation);
        vm_exception_take();
        base_arena_free(&self.arena);
    }
    if (error.kind != BASE_ERROR_NONE)
        vm_log(VM_LOG_WARNING, "A running call of %s stays in its old body: %s", vm_method_name(method).text,
               error.message);
    base_thread_set_errno(saved_errno);
    return transfer;
}

/* ---- Finding frames ---- */

/* The next method that the version has inlined and the patch edits, or NULL. */
static vm_method *next_edited(const tier_patch *patch, const tier_version *version, uint32_t *position)
{
    while (*position < version->assumption_count) {
        const ir_assumption *assumption = &version->assumptions[(*position)++];
        if (assumption->kind == IR_ASSUMES_BODY && tier_patch_replaces(patch, assumption->subject))
            return (vm_method *)assumption->subject;
    }
    return NULL;
}

/* Its frames are known by their code. Those of a bridge say nothing, but an adapter may run both kinds. */
static bool note_outdated(tier_frames *frames, tier_version *version)
{
    const jit_body *body = version->machine_code;
    if (body && !base_map_put(&frames->outdated, (uintptr_t)body, version)) return false;
    return (body && !tier_may_relay_tail_call(version->state->method)) ||
           base_map_put(&frames->outdated, (uintptr_t)version->entry, version);
}

bool tier_frames_begin(tier_frames *frames, const tier_patch *patch)
{
    if (!patch->new_bodies.table.count && !patch->recompiled) return true;
    frames->samples = base_allocate_array(TIER_MOST_SAMPLES, sizeof *frames->samples);
    if (!frames->samples) return false;
    for (uint32_t i = 0; i < patch->states.count; i++) {
        const vm_method *method = patch->states.items[i]->method;
        bool is_replaced = tier_patch_replaces(patch, method);
        for (tier_version *version = patch->states.items[i]->versions; version; version = version->next) {
            if (!is_replaced && !next_edited(patch, version, &(uint32_t){0})) continue;
            if (!note_outdated(frames, version)) return false;
            if (!is_replaced || version->has_old_body || method->kind != VM_METHOD_IL) continue;
            if (!history_of(version)) return false;
            meta_read_body(method->module->image, method->token, &version->history->body, NULL);
        }
    }
    return true;
}

static void add_sample(tier_frames *frames, tier_version *version, const jit_body *body, const void *place)
{
    for (uint32_t i = 0; i < frames->count; i++)
        if (frames->samples[i].version == version && frames->samples[i].place == place) return;
    if (frames->count < TIER_MOST_SAMPLES)
        frames->samples[frames->count++] =
            (tier_sample){.version = version, .il_offset = UINT32_MAX, .place = place, .body = body};
}

static void see_compiled(void *frames, const void *key, const void *place)
{
    tier_version *version = base_map_get(&((tier_frames *)frames)->outdated, (uintptr_t)key);
    if (version) add_sample(frames, version, key == version->machine_code ? key : NULL, place);
}

static void see_native(void *frames, const void *body)
{
    add_sample(frames, NULL, NULL, body);
}

static void search_thread(const gc_thread *stopped, void *frames)
{
    for (const vm_activation *activation = vm_thread_of(stopped)->activation; activation;
         activation = activation->parent)
        if (!interp_sample_frames(activation, see_compiled, frames) &&
            !jit_sample_frames(activation, see_compiled, frames))
            module_sample_frames(activation, see_native, frames);
}

void tier_frames_find(tier_frames *frames)
{
    if (!frames->samples) return;
    for (const gc_thread *thread = NULL; (thread = gc_next_thread(thread));)
        search_thread(thread, frames);
    tier_version *version;
    uint64_t entry;
    for (size_t position = 0; (version = base_map_next(&frames->outdated, &position, &entry));)
        if (version->has_old_body && !version->machine_code) interp_divert_loops(version->code, move_frame);
}

/* The patch after next frees the IL that this one replaced, though the frames may still be waiting then. */
static void keep_body(tier_history *history)
{
    meta_body *body = &history->body;
    size_t clauses_size = body->clauses.count * (size_t)(body->clauses.is_fat ? 24 : 12);
    uint8_t *copy =
        body->code && !history->owns_body ? base_allocate(body->code_size + clauses_size + 1) : NULL;
    if (!copy) return;
    if (clauses_size) body->clauses.bytes = memcpy(copy + body->code_size, body->clauses.bytes, clauses_size);
    body->code = memcpy(copy, body->code, body->code_size);
    history->owns_body = true;
}

static void add_inlined(tier_frames *frames, tier_sample seen, vm_method *method)
{
    seen.method = method;
    seen.host = seen.version->state->method;
    if (frames->count < TIER_MOST_SAMPLES) frames->samples[frames->count++] = seen;
}

static vm_method *inlined_at(tier_sample seen, uint32_t depth)
{
    return seen.body ? jit_inlined_at(seen.body, seen.place, depth)
                     : interp_inlined_at(seen.version->code, seen.place, depth);
}

static bool is_at_call(tier_sample seen)
{
    return seen.body ? jit_is_at_call(seen.place) : interp_is_at_call(seen.version->code, seen.place);
}

static uint32_t il_offset_at(tier_sample seen)
{
    return seen.body ? jit_il_offset_at(seen.body, seen.place)
                     : interp_il_offset_at(seen.version->code, seen.place);
}

/* A frame that is in a call has a guard to pass before it starts on another copy. One that has stopped for a
 * poll may go round its loop for ever. */
static void find_inlined(tier_frames *frames, const tier_patch *patch, tier_sample seen)
{
    vm_method *method;
    for (uint32_t depth = 0; (method = inlined_at(seen, depth)); depth++)
        add_inlined(frames, seen, method);
    if (is_at_call(seen) || !seen.version->has_unguarded_loop) return;
    seen.place = NULL;
    for (uint32_t position = 0; (method = next_edited(patch, seen.version, &position));)
        add_inlined(frames, seen, method);
}

void tier_frames_identify(tier_frames *frames, const tier_patch *patch)
{
    for (uint32_t i = 0, count = frames->count; i < count; i++)
        if (frames->samples[i].version) find_inlined(frames, patch, frames->samples[i]);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < frames->count; i++) {
        tier_sample seen = frames->samples[i];
        if (!seen.host)
            seen.method = seen.version ? seen.version->state->method : module_method_of(seen.place);
        if (!seen.method || !tier_patch_replaces(patch, seen.method)) continue;
        if (seen.host) seen.version = NULL;
        if (seen.version) seen.il_offset = il_offset_at(seen);
        if (seen.version && seen.version->history) keep_body(seen.version->history);
        frames->samples[kept++] = seen;
    }
    frames->count = kept;
}

void tier_frames_end(tier_frames *frames)
{
    tier_version *version;
    uint64_t entry;
    for (size_t position = 0; (version = base_map_next(&frames->outdated, &position, &entry));)
        if (version->history && !version->history->owns_body) version->history->body = (meta_body){0};
    base_map_free(&frames->outdated);
    base_free(frames->samples);
}

/* ---- Routes ---- */

const meta_body *tier_old_body(const tier_version *version)
{
    return version->history && version->history->owns_body ? &version->history->body : NULL;
}

bool tier_can_leave(const tier_version *version, uint32_t loop)
{
    return interp_has_loop(version->code, loop);
}

bool tier_holds(const tier_version *version, uint32_t loop, uint32_t variable, bool is_needed)
{
    uint32_t arguments = argument_count(version->state->method);
    const uint32_t *missed = version->history->missed;
    return interp_loop_holds(version->code, loop, variable) &&
           (is_needed || !missed || variable < arguments ||
            missed[variable - arguments] != TIER_MISSED_LOCAL);
}

bool tier_set_routes(tier_version *version, const tier_route *routes, uint32_t count)
{
    size_t sources_size = count ? routes[0].local_count * sizeof(uint32_t) : 0;
    tier_route *copies = base_allocate(count * (sizeof *routes + sources_size) + 1);
    if (!copies) return false;
    for (uint32_t i = 0; i < count; i++) {
        copies[i] = routes[i];
        copies[i].sources =
            memcpy((char *)(copies + count) + i * sources_size, routes[i].sources, sources_size);
    }
    tier_history *history = version->history;
    base_free(history->routes);
    history->routes = copies;
    history->route_count = count;
    history->body_number = version->state->body_number;
    return true;
}
