/* Inlines calls, the most frequent first. A virtual call or one through a pointer is inlined if its target is
 * known, or else behind a test for the one or two targets that the profile has mostly seen. */
#include "transform/inline/inline.h"

#include "transform/profile.h"
#include "vm/types/dispatch.h"

#define LIKELY_ENOUGH 0.25F
#define REPEATED 32.0F

static inline_site dequeue(inliner *self)
{
    inline_site *heap = self->queue.items, first = heap[0], last = BASE_POP(self->queue);
    uint32_t at = 0;
    for (uint32_t child = 1; child < self->queue.count; at = child, child = 2 * child + 1) {
        if (child + 1 < self->queue.count && heap[child + 1].block->weight > heap[child].block->weight)
            child++;
        if (heap[child].block->weight <= last.block->weight) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/* What a call runs. If the call is virtual, that is what the receiver's `class` has for `declared`. */
typedef struct target {
    vm_method *method;
    vm_class *class;
    vm_method *declared;
} target;

static target target_for_class(const ir_instruction *call, vm_class *class)
{
    vm_method *declared = call->operands[0]->method;
    base_error error = {0};
    bool is_assignable = false;
    if (vm_class_is(class, VM_CLASS_SHARED) || vm_method_is_shared(declared)) return (target){0};
    vm_method *method = NULL;
    if (vm_class_test_assignable(class, declared->owner, &is_assignable, &error) && is_assignable)
        method = vm_dispatch(class, declared, &error);
    if (!method) opt_do_without(&error);
    return (target){method, class, declared};
}

static target known_target(const ir_instruction *call)
{
    if (call->opcode == IR_CALL)
        return (target){.method = call->operands[0]->kind == IR_METHOD ? call->operands[0]->method : NULL};
    vm_class *class = call->receiver,
             *declared = ir_is_variable(call->operands[1]) ? call->operands[1]->class : NULL;
    if (!class && declared && declared->kind <= VM_CLASS_INSTANCE &&
        declared->storage == VM_STORAGE_REFERENCE && vm_class_is(declared, VM_CLASS_SEALED) &&
        !vm_class_is(declared, VM_CLASS_VARIANT))
        class = declared;
    return class ? target_for_class(call, class) : (target){0};
}

static bool rests_on_patchable(target chosen)
{
    return inline_is_patchable(chosen.method) ||
           (chosen.class && !chosen.class->module->assembly->is_framework);
}

/* Imports the target, and readies the function for it. */
static ir_function *admit(inliner *self, inline_site site, target chosen, float weight)
{
    if (!chosen.method || (self->has_no_fallback && rests_on_patchable(chosen))) return NULL;
    ir_function *callee = inline_import(self, site, chosen.method, weight);
    if (!callee) return NULL;
    if (rests_on_patchable(chosen)) {
        inline_start_fallback(self);
        BASE_PUSH(self->optimizer->scratch, self->protected, site.block);
    }
    return callee;
}

/* What a framework's callee assumes is not guarded: the fallback may have a copy of its code. */
static void splice_target(inliner *self, inline_site site, target chosen, ir_function *callee)
{
    ir_function *function = self->function;
    uint32_t first = function->assumptions.count;
    if (chosen.class) ir_assume(function, IR_ASSUMES_DISPATCH, chosen.declared, chosen.class);
    inline_splice(self, site, callee);
    for (uint32_t i = first; i < function->assumptions.count; i++)
        function->assumptions.items[i].is_guarded = rests_on_patchable(chosen);
}

/* Puts a test before the call, and gives the copy of the call that is made if it holds. `site` follows the
 * original to its new block. */
static inline_site test_target(inliner *self, inline_site *site, target chosen, float share)
{
    ir_function *function = self->function;
    ir_instruction *call = site->call;
    ir_builder builder = {function, site->block, NULL, call->site};
    site->block = ir_block_split(function, site->block, call->previous);
    ir_value *actual = call->operands[0];
    if (chosen.class) {
        actual = IR_COMPUTE(&builder, IR_CLASS_OF, IR_I8, call->operands[1]);
        builder.block->last->flags = call->flags & IR_NULL_CHECKED;
        call->flags &= (uint16_t)~IR_NULL_CHECKED;
    }
    ir_block *hit = opt_clone_block(function, site->block);
    hit->weight *= share;
    site->block->weight *= 1.001F - share;
    ir_emit_branch(&builder, IR_EQUAL, actual,
                   chosen.class ? ir_class_symbol(function, chosen.class)
                                : ir_method_symbol(function, chosen.method),
                   hit, site->block);
    return (inline_site){hit, hit->first};
}

static bool inline_by_profile(inliner *self, inline_site site)
{
    const opt_call_record *record =
        opt_find_call_record(opt_find_profile(self->optimizer, site.call->site.frame->method), site.call);
    if (!record || opt_is_cold(site.block) || site.call->flags & IR_GUESSED) return false;
    uint32_t counts[OPT_TARGETS], total = BASE_LOAD_RELAXED(&record->total);
    for (uint32_t i = 0; i < OPT_TARGETS; i++)
        counts[i] = BASE_LOAD_RELAXED(&record->counts[i]);
    site.call->flags |= IR_GUESSED;

    bool changed = false;
    for (int guess = 0; guess < 2; guess++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < OPT_TARGETS; i++)
            if (counts[i] > counts[best]) best = i;
        void *seen = BASE_LOAD_ACQUIRE(&record->targets[best]);
        float share = (float)counts[best] / (float)BASE_MAX(total, BASE_MAX(counts[best], 1));
        if (!seen || share < LIKELY_ENOUGH) break;
        target chosen = record->is_virtual ? target_for_class(site.call, seen) : (target){.method = seen};
        ir_function *callee = admit(self, site, chosen, site.block->weight * share);
        if (callee) {
            splice_target(self, test_target(self, &site, chosen, share), chosen, callee);
            total -= BASE_MIN(total, counts[best]);
            changed = true;
        }
        counts[best] = 0;
    }
    return changed;
}

static bool inline_by_guess(inliner *self, inline_site site)
{
    const opt_config *config = self->optimizer->config;
    if (opt_is_cold(site.block) || site.call->flags & IR_GUESSED) return false;
    opt_guess guesses[OPT_MOST_GUESSES];
    uint32_t count = config->guess_targets(config->context, self->function, site.call, guesses);
    /* If there is another round, what this one inlines may give a hint. */
    site.call->flags = count ? site.call->flags | IR_GUESSED : site.call->flags & (uint16_t)~IR_SETTLED;
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        float share = guesses[i].share;
        target chosen = {guesses[i].method, guesses[i].class, guesses[i].declared};
        float weight = site.block->weight * share * (guesses[i].repeats ? REPEATED : 1);
        ir_function *callee = admit(self, site, chosen, weight);
        if (callee) splice_target(self, test_target(self, &site, chosen, share), chosen, callee);
        changed |= callee != NULL;
    }
    return changed;
}

static bool inline_call(inliner *self, inline_site site)
{
    ir_instruction *call = site.call;
    call->flags |= IR_SETTLED;
    target chosen = known_target(call);
    if (!chosen.method)
        return self->optimizer->config->guess_targets ? inline_by_guess(self, site)
                                                      : inline_by_profile(self, site);
    ir_function *callee = admit(self, site, chosen, site.block->weight);
    if (callee) {
        splice_target(self, site, chosen, callee);
        return true;
    }
    if (chosen.class && !rests_on_patchable(chosen)) {
        ir_assume(self->function, IR_ASSUMES_DISPATCH, call->operands[0]->method, chosen.class);
        call->opcode = IR_CALL;
        call->operands[0] = ir_method_symbol(self->function, chosen.method);
        call->receiver = NULL;
    }
    return false;
}

/* An adapter's tail call becomes an ordinary one only if it is about to be inlined. Otherwise it must stay,
 * since it may be a link in a chain of explicit ones. */
static void open_adapted_call(inliner *self)
{
    IR_EACH_BLOCK(block, self->function) {
        ir_instruction *call = block->last->previous;
        vm_method *method = call && call->flags & IR_TAIL ? known_target(call).method : NULL;
        if (method && inline_import(self, (inline_site){block, call}, method, block->weight))
            call->flags &= (uint16_t)~IR_TAIL;
    }
}

bool opt_inline(optimizer *self)
{
    ir_function *function = self->function;
    inliner state = {.optimizer = self,
                     .function = function,
                     .has_no_fallback = self->config->makes_no_fallback,
                     .is_profiled = opt_find_profile(self, function->method) != NULL};
    /* A filter cannot be copied into the fallback. */
    for (uint32_t id = 0; id < function->regions.count; id++)
        state.has_no_fallback |= function->regions.items[id]->filter != NULL;
    if (function->method->kind == VM_METHOD_UNBOXING) open_adapted_call(&state);

    bool changed = false;
    self->has_open_calls = false;
    inline_find_calls(&state, 0);
    while (state.queue.count)
        changed |= inline_call(&state, dequeue(&state));
    inline_protect_statics(&state);
    if (state.protected.count) inline_mark_guards(&state);
    return changed;
}
