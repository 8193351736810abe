/* Register code as text. Each line is a step; one that starts with '+' shares the instruction above. */
#include "interpreter/lower/lower.h"
#include "vm/types/name.h"

#include <inttypes.h>

static void list_operand(base_text *text, const interp_lowering *lowering, const interp_operand *operand)
{
    switch (operand->kind) {
    case INTERP_OPERAND_WORD: base_text_printf(text, " %" PRId32, (int32_t)operand->value); break;
    case INTERP_OPERAND_WIDE: base_text_printf(text, " %" PRId64, (int64_t)operand->value); break;
    case INTERP_OPERAND_POINTER: base_text_append(text, " *"); break;
    case INTERP_OPERAND_SLOT:
        base_text_printf(text, " [%" PRIu32 "]",
                         lowering->variables.items[operand->id].offset + (uint32_t)operand->value);
        break;
    case INTERP_OPERAND_TARGET:
        base_text_printf(text, " @%" PRIu32, lowering->blocks[operand->id].first_item);
        break;
    }
}

/* What a '*' is likely to stand for. */
static void list_subject(base_text *text, const ir_instruction *origin)
{
    const ir_value *subject = origin->operand_count ? origin->operands[0] : NULL;
    if (!subject) return;
    if (subject->kind == IR_METHOD)
        base_text_printf(text, "  ; %s", vm_method_name(subject->method).text);
    else if (subject->kind == IR_CLASS)
        base_text_printf(text, "  ; %s", vm_class_name(subject->class).text);
    else if (subject->kind == IR_ROUTINE)
        base_text_printf(text, "  ; %s", subject->routine->name);
    else if (subject->kind == IR_STATIC || subject->kind == IR_FIELD)
        base_text_printf(text, "  ; %s", vm_field_name(subject->field).text);
}

void interp_list_items(base_text *text, const interp_lowering *lowering)
{
    base_text_printf(text, "%s of %" PRIu32 " bytes, and %" PRIu32 " outgoing\n",
                     lowering->outer ? "filter's frame" : "frame", lowering->variables_size,
                     lowering->outgoing_size);
    for (uint32_t i = 0; i < lowering->items.count; i++) {
        const interp_item *item = &lowering->items.items[i];
        if (item->is_target) base_text_printf(text, "@%" PRIu32 ":\n", i);
        if (item->fallback)
            base_text_printf(text, "    (if stale, @%" PRIu32 ")\n",
                             lowering->blocks[item->fallback->id].first_item);
        base_text_printf(text, "  %c %s", item->handler ? ' ' : '+', interp_step_name(item->step));
        bool has_pointer = false;
        for (uint32_t j = 0; j < item->operand_count; j++) {
            const interp_operand *operand = &lowering->operands.items[item->first_operand + j];
            has_pointer |= operand->kind == INTERP_OPERAND_POINTER;
            list_operand(text, lowering, operand);
        }
        if (item->stores)
            base_text_printf(text, " -> [%" PRIu32 "]",
                             interp_variable_of(lowering, item->result)->offset + item->result_offset);
        if (has_pointer) list_subject(text, item->origin);
        base_text_append_char(text, '\n');
    }
}
