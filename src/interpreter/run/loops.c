#include "interpreter/run/loops.h"

#include "base/memory.h"
#include "interpreter/run/machine.h"

static interp_mover *the_mover;

/* ---- The table ---- */

static interp_loop *first_loop(const interp_code *code)
{
    return (interp_loop *)(code->guards + code->guard_count);
}

static interp_loop *next_loop(interp_loop *loop)
{
    return (interp_loop *)(loop->held + loop->held_words);
}

static interp_loop *find_loop(const interp_code *code, uint32_t il_offset)
{
    interp_loop *loop = first_loop(code);
    for (unsigned i = 0; i < code->loop_count; i++, loop = next_loop(loop))
        if (loop->il_offset == il_offset) return loop;
    return NULL;
}

bool interp_has_loop(const interp_code *code, uint32_t il_offset)
{
    return find_loop(code, il_offset) != NULL;
}

bool interp_loop_holds(const interp_code *code, uint32_t il_offset, uint32_t variable)
{
    const interp_loop *loop = find_loop(code, il_offset);
    return loop && variable / 32 < loop->held_words && loop->held[variable / 32] >> variable % 32 & 1;
}

void interp_divert_loops(interp_code *code, interp_mover *mover)
{
    interp_handler *handler = interp_leave_loop;
    interp_loop *loop = first_loop(code);
    BASE_STORE_RELAXED(&the_mover, mover);
    for (unsigned i = 0; i < code->loop_count; i++, loop = next_loop(loop)) {
        interp_word *instruction = (interp_word *)(code + 1) + loop->instruction;
        if (!base_read64(loop->handler)) memcpy(loop->handler, instruction, sizeof handler);
        memcpy(instruction, (const void *)&handler, sizeof handler);
        BASE_STORE_RELAXED(&loop->is_open, true);
    }
}

interp_loop *interp_loop_at(const interp_code *code, const interp_word *operands)
{
    interp_loop *loop = first_loop(code);
    while (interp_code_words(code) + loop->instruction + INTERP_HANDLER_WORDS != operands)
        loop = next_loop(loop);
    return loop;
}

/* ---- Moving ---- */

/* The values wait on the stack, above both layouts. */
static bool rearrange(vm_thread *thread, uint8_t *frame, const interp_transfer *transfer)
{
    const interp_code *from = interp_code_of(frame), *to = transfer->code;
    if ((from->dynamic_mark < 0) != (to->dynamic_mark < 0)) return false;
    uint8_t *values = frame + BASE_MAX(from->frame_size, to->frame_size),
            *end = values + from->variables_size;
    if ((size_t)(end - frame) > vm_thread_stack_room(thread) || !vm_thread_grow_stack(thread, end))
        return false;
    BASE_STORE_RELEASE(&thread->stack_top, end);
    memcpy(values, frame, from->variables_size);
    memset(frame + transfer->locals_start, 0, transfer->locals_end - transfer->locals_start);
    for (const interp_move *move = transfer->moves; move < transfer->moves + transfer->move_count; move++)
        memcpy(frame + move->to, values + move->from, move->size);
    if (to->dynamic_mark >= 0) memcpy(frame + to->dynamic_mark, values + from->dynamic_mark, sizeof(vm_slot));
    return true;
}

const interp_word *interp_move_frame(vm_thread *thread, uint8_t *frame, interp_loop *loop)
{
    const interp_code *code = interp_code_of(frame);
    /* Clear the flag first, so that a concurrent patch can set it again. */
    BASE_STORE_RELAXED(&loop->is_open, false);
    interp_transfer *transfer = BASE_LOAD_RELAXED(&the_mover)(code->method, code, loop->il_offset);
    const interp_word *entry =
        transfer && rearrange(thread, frame, transfer) ? interp_code_words(transfer->code) : NULL;
    if (transfer) BASE_STORE_RELAXED(&loop->is_open, true);
    base_free(transfer);
    return entry;
}

/* ---- Looking at another thread's frames ---- */

bool interp_sample_frames(const vm_activation *link, interp_frame_visitor *visit, void *context)
{
    if (link->kind != &interp_activation_kind) return false;
    const interp_activation *activation = (const interp_activation *)link;
    const void *place = activation->operand;
    for (const uint8_t *frame = activation->frame;; frame = interp_header_of(frame)->caller) {
        visit(context, interp_header_of(frame)->entry, place);
        if (frame == activation->first_frame) return true;
        place = interp_header_of(frame)->return_to - 1;
    }
}

static const interp_site *site_at(const interp_code *code, const void *place)
{
    return (uintptr_t)place - (uintptr_t)code < code->size ? interp_find_site(code, place) : NULL;
}

bool interp_is_at_call(const interp_code *code, const void *place)
{
    const interp_site *site = site_at(code, place);
    return site && site->is_call;
}

uint32_t interp_il_offset_at(const interp_code *code, const void *place)
{
    const interp_site *site = site_at(code, place);
    if (!site) return UINT32_MAX;
    uint32_t offset = site->il_offset;
    for (unsigned inlined = site->inlined; inlined != INTERP_NONE; inlined = code->inlined[inlined].caller)
        offset = code->inlined[inlined].caller_il_offset;
    return offset;
}

vm_method *interp_inlined_at(const interp_code *code, const void *place, uint32_t depth)
{
    const interp_site *site = site_at(code, place);
    unsigned inlined = site ? site->inlined : INTERP_NONE;
    for (; depth && inlined != INTERP_NONE; depth--)
        inlined = code->inlined[inlined].caller;
    return inlined == INTERP_NONE ? NULL : code->inlined[inlined].method;
}
