/* Walking compiled frames. A vm_frame's position is the frame's record, its cursor the address of its site,
 * and its `inlined` the jit_inlined that it shows, if any. */
#include "jit/run/code_heap.h"
#include "jit/run/runtime.h"
#include "vm/exceptions/exception.h"
#include "vm/types/dispatch.h"

/* NULL if the address is not one of the body's sites. */
static const jit_site *site_at(const jit_body *body, const uint8_t *address)
{
    uint32_t position = (uint32_t)(address - body->code), low = 0, high = body->site_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (body->sites[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < body->site_count && body->sites[low].position == position ? &body->sites[low] : NULL;
}

/* What leads to the next frame: the record of its callee, or else the activation's stand-in for that. */
static const jit_frame_record *link_of(const vm_frame *frame)
{
    return frame->position ? frame->position : &((const jit_activation *)frame->activation)->innermost;
}

static void describe(vm_frame *frame, const jit_body *body, unsigned inlined, uint32_t il_offset)
{
    frame->inlined = inlined == JIT_NONE ? NULL : &body->inlined[inlined];
    frame->method = inlined == JIT_NONE ? body->method : body->inlined[inlined].method;
    frame->il_offset = il_offset;
    frame->edition = body->edition;
}

/* The outermost frame returns into a stub, which is no body. */
static bool next_frame(vm_frame *frame)
{
    const jit_inlined *inlined = frame->inlined;
    if (inlined) {
        describe(frame, jit_code_owner(frame->cursor), inlined->caller, inlined->caller_il_offset);
        return true;
    }
    const jit_frame_record *link = link_of(frame);
    const jit_body *body = jit_code_owner(link->return_address);
    if (!body) return false;
    const jit_site *site = site_at(body, link->return_address);
    frame->position = link->caller;
    frame->cursor = link->return_address;
    describe(frame, body, site->inlined, site->il_offset);
    return true;
}

/* ---- The first pass. Each filter runs above an activation that swallows what is thrown in it. ---- */

static bool base_next_frame(vm_frame *frame)
{
    bool is_first = !frame->position;
    frame->position = frame->activation;
    return is_first;
}

static uintptr_t base_find_handler(const vm_frame *frame, obj_object *exception)
{
    (void)exception;
    return (uintptr_t)frame->activation;
}

static bool filter_accepts(jit_body *filter, const void *record, obj_object *exception)
{
    static const vm_activation_kind base_kind = {base_next_frame, base_find_handler};
    vm_thread *thread = vm_thread_current();
    vm_activation base = {thread->activation, &base_kind};
    vm_slot slots[] = {{.object = exception}, {.pointer = (void *)record}};
    thread->activation = &base;
    filter->enter(thread, filter, slots);
    thread->activation = base.parent;
    return !vm_exception_take() && slots[0].i4;
}

static uintptr_t find_handler(const vm_frame *frame, obj_object *exception)
{
    if (frame->inlined) return 0; /* An inlined call's clauses are searched with those of the real frame. */
    const jit_body *body = jit_code_owner(frame->cursor);
    for (unsigned index = site_at(body, frame->cursor)->clause; index != JIT_NONE;
         index = body->clauses[index].outer) {
        const jit_clause *clause = &body->clauses[index];
        if (clause->filter ? filter_accepts(clause->filter, frame->position, exception)
                           : clause->class && vm_class_derives_from(exception->class, clause->class))
            return (uintptr_t)frame->position | (uintptr_t)index << VM_CATCH_CLAUSE_SHIFT;
    }
    return 0;
}

const vm_activation_kind jit_activation_kind = {next_frame, find_handler};

bool jit_owns_activation(const vm_activation *activation)
{
    return activation->kind == &jit_activation_kind;
}

/* ---- For a patch ---- */

bool jit_sample_frames(const vm_activation *activation, jit_frame_visitor *visit, void *context)
{
    if (!jit_owns_activation(activation)) return false;
    const jit_body *body;
    for (const jit_frame_record *link = &((const jit_activation *)activation)->innermost;
         (body = jit_code_owner(link->return_address)); link = link->caller)
        visit(context, body, site_at(body, link->return_address));
    return true;
}

bool jit_is_at_call(const void *place)
{
    return ((const jit_site *)place)->is_call;
}

uint32_t jit_il_offset_at(const jit_body *body, const void *place)
{
    const jit_site *site = place;
    uint32_t il_offset = site->il_offset;
    for (unsigned index = site->inlined; index != JIT_NONE; index = body->inlined[index].caller)
        il_offset = body->inlined[index].caller_il_offset;
    return il_offset;
}

vm_method *jit_inlined_at(const jit_body *body, const void *place, uint32_t depth)
{
    unsigned index = ((const jit_site *)place)->inlined;
    for (; index != JIT_NONE && depth; depth--)
        index = body->inlined[index].caller;
    return index == JIT_NONE ? NULL : body->inlined[index].method;
}

/* ---- After a fault ---- */

static bool is_site(const uint8_t *address)
{
    const jit_body *body = jit_code_owner(address);
    return body && site_at(body, address);
}

/* Whether records lead from here, by rising addresses, to the activation, which is at the bottom of its
 * thunk's frame. One that an earlier call has left on the stack may lead anywhere. */
static BASE_READS_STACKS bool is_chain(const jit_frame_record *link, uintptr_t lowest, uintptr_t highest)
{
    for (;; lowest = (uintptr_t)(link + 1), link = link->caller) {
        if ((uintptr_t)link < lowest || (uintptr_t)link >= highest || (uintptr_t)link % sizeof *link ||
            !base_crash_can_read(link, sizeof *link))
            return false;
        if (!is_site(link->return_address)) return (uintptr_t)(link + 1) == highest;
    }
}

/* The innermost record that a call has made. A leaf function may have made none, and C may be using the frame
 * register for something else, so the registers and then the stack are searched for one. */
static BASE_READS_STACKS const jit_frame_record *find_link(const base_crash_context *crash, uintptr_t highest)
{
    enum {
        SEARCHED_STACK = 64 << 10
    };
    uintptr_t lowest = base_align(crash->stack, 16), found = highest;
    for (size_t i = 0; i < BASE_COUNT(crash->registers); i++)
        if (crash->registers[i] < found &&
            is_chain((const jit_frame_record *)crash->registers[i], lowest, highest))
            found = crash->registers[i];
    for (uintptr_t at = lowest; found == highest && at < BASE_MIN(highest, lowest + SEARCHED_STACK); at += 16)
        if (is_chain((const jit_frame_record *)at, lowest, highest)) found = at;
    return found == highest ? NULL : (const jit_frame_record *)found;
}

bool jit_guess_calls(const vm_activation *activation, const base_crash_context *crash,
                     jit_call_visitor *visit, void *context)
{
    if (!crash->stack || crash->stack > (uintptr_t)activation) return true;
    const jit_body *running = jit_code_owner((const void *)crash->instruction);
    if (running && !visit(context, &(vm_frame){.activation = (vm_activation *)activation,
                                               .method = running->method,
                                               .il_offset = UINT32_MAX,
                                               .edition = running->edition}))
        return false;
    const jit_frame_record *link = find_link(crash, (uintptr_t)activation);
    /* In a routine that may throw, the activation knows more. */
    const jit_frame_record *exposed = &((const jit_activation *)activation)->innermost;
    if (!running && (!link || exposed->caller == link) && is_site(exposed->return_address) &&
        is_chain(exposed->caller, crash->stack, (uintptr_t)activation))
        link = exposed;
    for (vm_frame frame = {.activation = (vm_activation *)activation, .position = link};
         link && next_frame(&frame);)
        if (!visit(context, &frame)) return false;
    return true;
}
