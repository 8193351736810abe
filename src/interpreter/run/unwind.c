/* Walking an activation's frames: for stack traces, for both passes of an exception, and for the collector.
 */
#include "interpreter/run/activation.h"
#include "vm/exceptions/exception.h"
#include "vm/objects/object.h"
#include "vm/types/dispatch.h"

#include <string.h>

/* The clause of a catch target at the base of a filter, which swallows what is thrown in it. */
enum {
    FILTER_BASE = INTERP_NONE
};

/* A frame, and an operand of the step that it is at. */
typedef struct position {
    uint8_t *frame;
    const interp_word *operand;
} position;

static bool move_to_caller(const interp_activation *activation, position *at)
{
    if (at->frame == activation->first_frame) return false;
    const interp_header *header = interp_header_of(at->frame);
    *at = (position){header->caller, header->return_to - 1};
    return true;
}

static const interp_site *site_at(position at)
{
    return interp_find_site(interp_code_of(at.frame), at.operand);
}

static uintptr_t catch_target(const uint8_t *frame, unsigned clause)
{
    return (uintptr_t)frame | (uintptr_t)clause << VM_CATCH_CLAUSE_SHIFT;
}

/* ---- Stack walks. A vm_frame's position is the frame, and its cursor the site. ---- */

static void describe(vm_frame *frame, const interp_code *code, unsigned inlined, uint32_t il_offset)
{
    frame->inlined = inlined == INTERP_NONE ? NULL : &code->inlined[inlined];
    frame->method = inlined == INTERP_NONE ? code->method : code->inlined[inlined].method;
    frame->il_offset = il_offset;
    frame->edition = code->edition;
}

static bool next_frame(vm_frame *frame)
{
    const interp_activation *activation = (const interp_activation *)frame->activation;
    const interp_inlined *inlined = frame->inlined;
    if (inlined) {
        describe(frame, interp_code_of(frame->position), inlined->caller, inlined->caller_il_offset);
        return true;
    }
    position at = {(uint8_t *)frame->position, NULL};
    if (!at.frame)
        at = (position){activation->frame, activation->operand};
    else if (!move_to_caller(activation, &at))
        return false;

    const interp_site *site;
    while (!(site = site_at(at)))
        if (!move_to_caller(activation, &at)) return false;
    frame->position = at.frame;
    frame->cursor = site;
    describe(frame, interp_code_of(at.frame), site->inlined, site->il_offset);
    return true;
}

/* ---- The first pass ---- */

static bool filter_accepts(const interp_code *filter, const void *frame, obj_object *exception)
{
    vm_slot arguments[] = {{.object = exception}, {.pointer = (void *)frame}}, verdict;
    if (interp_run(vm_thread_current(), interp_code_entry(filter), filter->method, arguments, 2, &verdict))
        return verdict.i4 != 0;
    vm_exception_take();
    return false;
}

static uintptr_t find_handler(const vm_frame *frame, obj_object *exception)
{
    if (frame->inlined) return 0; /* An inlined call's clauses are searched with those of the real frame. */
    const interp_code *code = interp_code_of(frame->position);
    const interp_site *site = frame->cursor;
    for (unsigned index = site->clause; index != INTERP_NONE; index = code->clauses[index].outer) {
        const interp_clause *clause = &code->clauses[index];
        if (clause->kind == IR_REGION_CLEANUP) continue;
        if (clause->kind == IR_REGION_CATCH ? vm_class_derives_from(exception->class, clause->class)
                                            : filter_accepts(clause->filter, frame->position, exception))
            return catch_target(frame->position, index);
    }
    return code->is_filter ? catch_target(frame->position, FILTER_BASE) : 0;
}

const vm_activation_kind interp_activation_kind = {next_frame, find_handler};

/* ---- The second pass ---- */

static const interp_word *handler_in_frame(vm_thread *thread, position at)
{
    const interp_code *code = interp_code_of(at.frame);
    const interp_site *site = code->clause_count ? site_at(at) : NULL;
    if (!site) return NULL;
    for (unsigned index = site->clause; index != INTERP_NONE; index = code->clauses[index].outer) {
        bool catches = thread->catch_target == catch_target(at.frame, index);
        if (catches) thread->catch_target = 0;
        if (catches || code->clauses[index].kind == IR_REGION_CLEANUP)
            return interp_code_words(code) + code->clauses[index].handler;
    }
    return NULL;
}

const interp_word *interp_unwind(vm_thread *thread, interp_activation *activation)
{
    vm_exception_search(thread);
    position at = {activation->frame, activation->operand};
    do {
        const interp_word *handler = handler_in_frame(thread, at);
        if (handler) {
            activation->frame = at.frame;
            return handler;
        }
        int32_t mark = interp_code_of(at.frame)->dynamic_mark;
        if (mark >= 0) thread->dynamic_top = ((vm_slot *)(at.frame + mark))->pointer;
    } while (move_to_caller(activation, &at));
    return NULL;
}

/* ---- Scrubbing ---- */

enum {
    SCRUBBED_AT_ONCE = 4096 /* Slots. Scrubbing must not allocate, so a larger frame takes several passes. */
};

static void scrub_slots(vm_slot *slots, uint32_t first, uint32_t end, const interp_code *code, uint32_t when)
{
    bool is_live[SCRUBBED_AT_ONCE];
    memset(is_live, false, end - first);
    for (uint32_t i = 0; i < code->lifetime_count; i++) {
        const interp_lifetime *life = &code->lifetimes[i];
        if (when < life->start || when > life->end) continue;
        uint32_t life_end = BASE_MIN(life->first_slot + life->slot_count, end);
        for (uint32_t slot = BASE_MAX(life->first_slot, first); slot < life_end; slot++)
            is_live[slot - first] = true;
    }
    for (uint32_t slot = first; slot < end; slot++)
        if (!is_live[slot - first]) slots[slot].u8 = 0;
}

static void scrub_frame(position at, const uint8_t *callee)
{
    const interp_code *code = interp_code_of(at.frame);
    const interp_site *site = site_at(at);
    if (!site || !site->is_call) return;
    /* Without a callee, the outgoing area may hold the arguments of a call that is about to start. */
    const uint8_t *end = callee ? (const uint8_t *)interp_header_of(callee)
                                : at.frame + code->variables_size + sizeof(interp_header);
    uint32_t count = (uint32_t)((size_t)(end - at.frame) / sizeof(vm_slot));
    for (uint32_t first = 0; first < count; first += SCRUBBED_AT_ONCE)
        scrub_slots((vm_slot *)at.frame, first, BASE_MIN(first + SCRUBBED_AT_ONCE, count), code,
                    site->position);
}

void interp_scrub_stack(vm_thread *thread)
{
    for (const vm_activation *link = thread->activation; link; link = link->parent) {
        if (link->kind != &interp_activation_kind) continue;
        const interp_activation *activation = (const interp_activation *)link;
        position at = {activation->frame, activation->operand};
        const uint8_t *callee = NULL;
        do {
            scrub_frame(at, callee);
            callee = at.frame;
        } while (move_to_caller(activation, &at));
    }
}
