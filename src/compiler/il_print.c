/* The disassembler. */
#include "compiler/il.h"

#include "metadata/print.h"

#include <inttypes.h>

static void print_token(base_text *text, const meta_image *image, meta_token token)
{
    if (image)
        meta_print_token(text, image, token, META_PRINT_SHORT);
    else
        base_text_printf(text, "0x%08" PRIx32, token);
}

static void print_operand(base_text *text, const meta_image *image, const meta_body *body,
                          const il_instruction *instruction)
{
    switch ((il_operand)instruction->opcode->operand) {
    case IL_OPERAND_NONE: break;
    case IL_OPERAND_R4: base_text_printf(text, " %.9g", instruction->real); break;
    case IL_OPERAND_R8: base_text_printf(text, " %.17g", instruction->real); break;
    case IL_OPERAND_TOKEN:
        base_text_append_char(text, ' ');
        print_token(text, image, (meta_token)instruction->integer);
        break;
    case IL_OPERAND_SHORT_TARGET:
    case IL_OPERAND_TARGET:
    case IL_OPERAND_TARGETS:
        for (uint32_t i = 0; i < il_target_count(instruction); i++)
            base_text_printf(text, "%s IL_%04" PRIx32, i ? "," : "",
                             (uint32_t)il_target(body, instruction, i));
        break;
    default: base_text_printf(text, " %" PRId64, instruction->integer); break;
    }
}

static void print_clause(base_text *text, const meta_image *image, meta_clause clause)
{
    base_text_printf(text, "  try IL_%04" PRIx32 " to IL_%04" PRIx32, clause.try_offset,
                     clause.try_offset + clause.try_length);
    switch (clause.kind) {
    case META_CLAUSE_CATCH:
        base_text_append(text, " catch ");
        print_token(text, image, clause.catch_type);
        break;
    case META_CLAUSE_FILTER: base_text_printf(text, " filter IL_%04" PRIx32, clause.filter_offset); break;
    case META_CLAUSE_FINALLY: base_text_append(text, " finally"); break;
    case META_CLAUSE_FAULT: base_text_append(text, " fault"); break;
    }
    base_text_printf(text, " handler IL_%04" PRIx32 " to IL_%04" PRIx32 "\n", clause.handler_offset,
                     clause.handler_offset + clause.handler_length);
}

void il_print(base_text *text, const meta_image *image, const meta_body *body)
{
    if (image && body->locals) {
        base_text_append(text, "  locals ");
        print_token(text, image, body->locals);
        base_text_append_char(text, '\n');
    }
    il_instruction instruction;
    for (uint32_t offset = 0; offset < body->code_size; offset = instruction.end) {
        base_text_printf(text, "  IL_%04" PRIx32 ": ", offset);
        if (!il_decode(body, offset, &instruction)) {
            base_text_printf(text, "(not an instruction: 0x%02x)\n", body->code[offset]);
            break;
        }
        base_text_append(text, instruction.opcode->text);
        print_operand(text, image, body, &instruction);
        base_text_append_char(text, '\n');
    }
    for (uint32_t i = 0; i < body->clauses.count; i++)
        print_clause(text, image, meta_get_clause(&body->clauses, i));
}
