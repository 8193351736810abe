#include "interpreter/run/guess.h"

#include <string.h>

enum {
    /* A handler that calls C, such as memcpy, has its state among these. */
    STACK_WORDS = 64
};

static bool is_frame(const interp_activation *activation, const uint8_t *frame, const uint8_t *end)
{
    for (; frame != activation->first_frame; end = frame, frame = interp_header_of(frame)->caller)
        if (frame < activation->first_frame || frame >= end || (uintptr_t)frame % sizeof(vm_slot))
            return false;
    return true;
}

/* Any of the words may point to a variable that starts where a frame does or did. It takes another that
 * points into that frame's code to settle it. */
BASE_READS_STACKS bool interp_guess_position(const vm_thread *thread, const base_crash_context *crash,
                                             interp_activation *copy)
{
    uintptr_t words[BASE_COUNT(crash->registers) + STACK_WORDS] = {0};
    memcpy(words, crash->registers, sizeof crash->registers);
    const volatile uintptr_t *stack = (const uintptr_t *)crash->stack;
    if (base_crash_can_read((const void *)crash->stack, STACK_WORDS * sizeof *words)) {
        for (size_t i = 0; i < STACK_WORDS; i++)
            words[BASE_COUNT(crash->registers) + i] = stack[i];
    }

    for (size_t i = 0; i < BASE_COUNT(words); i++) {
        uint8_t *frame = (uint8_t *)words[i];
        if (!is_frame(copy, frame, thread->stack_limit + VM_FRAME_SLACK)) continue;
        const interp_code *code = interp_code_of(frame);
        if (!base_crash_can_read(code, sizeof *code)) continue;
        for (size_t j = 0; j < BASE_COUNT(words); j++) {
            if (words[j] < (uintptr_t)(code + 1) || words[j] - (uintptr_t)code >= code->size) continue;
            copy->frame = frame;
            copy->operand = (const interp_word *)words[j];
            /* A step before the first site would hide the frame. */
            if (code->site_count && !interp_find_site(code, copy->operand))
                copy->operand = interp_code_words(code) + code->sites[0].position;
            return true;
        }
    }
    return false;
}
