#include "tier/probes.h"

#include "interpreter/run/activation.h"
#include "tier/frames.h"
#include "tier/state.h"

typedef struct recompilation {
    tier_patch code;
    tier_frames frames;
} recompilation;

static void commit_with_world_stopped(void *argument)
{
    recompilation *self = argument;
    tier_patch_commit(&self->code);
    tier_frames_find(&self->frames);
}

static uint32_t local_count(const tier_version *version, const meta_body *body)
{
    if (!body->locals) return 0;
    meta_cursor cursor = meta_cursor_at(meta_signature(version->state->method->module->image, body->locals));
    meta_read_byte(&cursor);
    return meta_read_count(&cursor);
}

/* Leads each loop to itself. If memory runs out, the frames stay where they are. */
static void route_to_same_loops(tier_version *version)
{
    const meta_body *body = tier_old_body(version);
    /* Frames whose IL a patch has replaced keep the routes that it gave them. */
    if (!body || version->body_number != version->state->body_number) return;
    const vm_signature *signature = vm_method_signature(version->state->method, NULL);
    uint32_t arguments = signature->count + signature->has_this, locals = local_count(version, body);
    base_arena arena = {0};
    BASE_VECTOR(tier_route) routes = {0};
    for (uint32_t head = 0; head < body->code_size; head++) {
        uint32_t *sources = tier_can_leave(version, head) ? BASE_NEW_ARRAY(&arena, uint32_t, locals) : NULL;
        if (!sources) continue;
        for (uint32_t i = 0; i < locals; i++)
            sources[i] = tier_holds(version, head, arguments + i, false) ? i : TIER_MISSED_LOCAL;
        BASE_PUSH(&arena, routes, (tier_route){head, head, locals, sources});
    }
    tier_set_routes(version, routes.items, routes.count);
    base_arena_free(&arena);
}

bool tier_recompile(const vm_method_rows *methods)
{
    recompilation self = {.code.recompiled = methods};
    bool is_ready = tier_patch_begin(&self.code) && tier_frames_begin(&self.frames, &self.code);
    if (is_ready) {
        gc_inspect_stacks(self.code.extents.items, self.code.extents.count, commit_with_world_stopped, &self);
        tier_frames_identify(&self.frames, &self.code);
        for (uint32_t i = 0; i < self.frames.count; i++)
            if (self.frames.samples[i].version) route_to_same_loops(self.frames.samples[i].version);
    }
    tier_frames_end(&self.frames);
    tier_patch_end(&self.code);
    BASE_VECTOR_FREE(self.code.extents);
    return is_ready;
}

const void *tier_entry_of(const vm_frame *frame)
{
    if (frame->activation->kind != &interp_activation_kind || frame->inlined) return NULL;
    return interp_header_of(frame->position)->entry;
}

const vm_probes *tier_probes_of(const vm_method *method, const void *entry)
{
    const tier_state *state = BASE_LOAD_ACQUIRE(&method->tier);
    if (!state || !entry) return NULL;
    base_mutex_lock(&tier_lock);
    const tier_version *version = state->versions;
    while (version && version->entry != entry)
        version = version->next;
    const vm_probes *probes = version ? version->probes : NULL;
    base_mutex_unlock(&tier_lock);
    return probes;
}
