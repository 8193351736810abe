#include "compiler/il.h"

#include "compiler/ir.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"

#include <string.h>

enum {
    ESCAPE = 0xFE,
    FIRST_RESERVED_PREFIX = 0xF8,
    LAST_CODE = 0x122, /* The last that .NET reserves. */
    IL_CHECKED_UNSIGNED = IR_OVERFLOW_CHECKED | IR_UNSIGNED,
};

static const il_opcode opcodes[LAST_CODE + 1] = {
#define IL(code, text, operand, action, argument, flags) \
    [code] = {text, IL_OPERAND_##operand, IL_##action, argument, flags},
#include "compiler/il.def"
#include "metadata/lookup.h"
#include "metadata/signature.h"
#undef IL
};

static const il_opcode unused = {"unused", IL_OPERAND_NONE, IL_UNUSED, 0, 0};

static const uint8_t operand_sizes[] = {
    [IL_OPERAND_U1] = 1,           [IL_OPERAND_I1] = 1,     [IL_OPERAND_U2] = 2,      [IL_OPERAND_I4] = 4,
    [IL_OPERAND_I8] = 8,           [IL_OPERAND_R4] = 4,     [IL_OPERAND_R8] = 8,      [IL_OPERAND_TOKEN] = 4,
    [IL_OPERAND_SHORT_TARGET] = 1, [IL_OPERAND_TARGET] = 4, [IL_OPERAND_TARGETS] = 4,
};

static double read_float(const uint8_t *bytes)
{
    float value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

bool il_decode(const meta_body *body, uint32_t offset, il_instruction *instruction)
{
    uint32_t size = body->code_size, position = offset;
    if (position >= size) return false;
    unsigned code = body->code[position++];
    if (code == ESCAPE && position < size) code = 0x100 + body->code[position++];
    if (code > LAST_CODE || (code >= FIRST_RESERVED_PREFIX && code <= UINT8_MAX)) return false;

    const il_opcode *opcode = opcodes[code].text[0] ? &opcodes[code] : &unused;
    const uint8_t *bytes = body->code + position;
    uint64_t end = (uint64_t)position + operand_sizes[opcode->operand];
    if (end > size) return false;
    switch ((il_operand)opcode->operand) {
    case IL_OPERAND_NONE: instruction->integer = opcode->argument; break;
    case IL_OPERAND_U1: instruction->integer = *bytes; break;
    case IL_OPERAND_I1: instruction->integer = (int8_t)*bytes; break;
    case IL_OPERAND_U2: instruction->integer = base_read16(bytes); break;
    case IL_OPERAND_I4: instruction->integer = (int32_t)base_read32(bytes); break;
    case IL_OPERAND_I8:
    case IL_OPERAND_R8: instruction->integer = (int64_t)base_read64(bytes); break;
    case IL_OPERAND_R4: instruction->real = read_float(bytes); break;
    case IL_OPERAND_TOKEN: instruction->integer = base_read32(bytes); break;
    case IL_OPERAND_SHORT_TARGET: instruction->integer = (int64_t)end + (int8_t)*bytes; break;
    case IL_OPERAND_TARGET: instruction->integer = (int64_t)end + (int32_t)base_read32(bytes); break;
    case IL_OPERAND_TARGETS:
        instruction->integer = base_read32(bytes);
        end += 4 * (uint64_t)instruction->integer;
        if (end > size) return false;
        break;
    }
    instruction->opcode = opcode;
    instruction->offset = offset;
    instruction->end = (uint32_t)end;
    return true;
}

bool il_next_token(const meta_body *body, il_token_walk *walk)
{
    for (uint64_t position = walk->end, size = body->code_size; position < size;) {
        unsigned code = body->code[position++];
        if (BASE_UNLIKELY(code == ESCAPE) && position < size) code = 0x100 + body->code[position++];
        if (code >= BASE_COUNT(opcodes)) break;
        const il_opcode *opcode = &opcodes[code];
        /* Most have no operand, and the next can then be fetched before this one is known. */
        if (opcode->operand == IL_OPERAND_NONE) continue;
        position += operand_sizes[opcode->operand];
        if ((opcode->operand != IL_OPERAND_TOKEN && opcode->operand != IL_OPERAND_TARGETS) || position > size)
            continue;
        uint32_t operand = base_read32(body->code + position - sizeof operand);
        if (opcode->operand == IL_OPERAND_TARGETS) {
            position += 4 * (uint64_t)operand;
            continue;
        }
        *walk = (il_token_walk){opcode, operand, (uint32_t)position};
        return true;
    }
    return false;
}

uint32_t il_target_count(const il_instruction *instruction)
{
    il_operand operand = (il_operand)instruction->opcode->operand;
    if (operand == IL_OPERAND_TARGETS) return (uint32_t)instruction->integer;
    return operand == IL_OPERAND_TARGET || operand == IL_OPERAND_SHORT_TARGET;
}

int64_t il_target(const meta_body *body, const il_instruction *instruction, uint32_t index)
{
    if (instruction->opcode->operand != IL_OPERAND_TARGETS) return instruction->integer;
    const uint8_t *table = body->code + instruction->end - 4 * instruction->integer;
    return (int64_t)instruction->end + (int32_t)base_read32(table + 4 * (size_t)index);
}

/* For all that does not depend on a signature. A static field's instruction takes one value fewer. */
static const il_stack_effect stack_effects[IL_END_FILTER + 1] = {
    [IL_LOAD_VARIABLE] = {0, 1},
    [IL_STORE_VARIABLE] = {1, 0},
    [IL_VARIABLE_ADDRESS] = {0, 1},
    [IL_INTEGER] = {0, 1},
    [IL_REAL] = {0, 1},
    [IL_STRING] = {0, 1},
    [IL_DUPLICATE] = {1, 2},
    [IL_POP] = {1, 0},
    [IL_BINARY] = {2, 1},
    [IL_SHIFT] = {2, 1},
    [IL_UNARY] = {1, 1},
    [IL_CONVERT] = {1, 1},
    [IL_COMPARE] = {2, 1},
    [IL_CHECK_FINITE] = {1, 1},
    [IL_LOAD] = {1, 1},
    [IL_STORE] = {2, 0},
    [IL_LOAD_ELEMENT] = {2, 1},
    [IL_STORE_ELEMENT] = {3, 0},
    [IL_ELEMENT_ADDRESS] = {2, 1},
    [IL_NEW_VECTOR] = {1, 1},
    [IL_LENGTH] = {1, 1},
    [IL_LOAD_FIELD] = {1, 1},
    [IL_STORE_FIELD] = {2, 0},
    [IL_FIELD_ADDRESS] = {1, 1},
    [IL_COPY_OBJECT] = {2, 0},
    [IL_CLEAR_OBJECT] = {1, 0},
    [IL_COPY_BLOCK] = {3, 0},
    [IL_FILL_BLOCK] = {3, 0},
    [IL_ALLOCATE_STACK] = {1, 1},
    [IL_SIZE] = {0, 1},
    [IL_BOX] = {1, 1},
    [IL_UNBOX] = {1, 1},
    [IL_UNBOX_ANY] = {1, 1},
    [IL_CAST] = {1, 1},
    [IL_IS_INSTANCE] = {1, 1},
    [IL_HANDLE] = {0, 1},
    [IL_TYPED_REFERENCE] = {1, 1},
    [IL_TYPED_REFERENCE_VALUE] = {1, 1},
    [IL_TYPED_REFERENCE_TYPE] = {1, 1},
    [IL_FUNCTION] = {0, 1},
    [IL_VIRTUAL_FUNCTION] = {1, 1},
    [IL_ARGUMENT_LIST] = {0, 1},
    [IL_BRANCH] = {2, 0},
    [IL_BRANCH_ON_ZERO] = {1, 0},
    [IL_SWITCH] = {1, 0},
    [IL_THROW] = {1, 0},
    [IL_END_FILTER] = {1, 0},
};

il_stack_effect il_call_effect(const meta_image *image, meta_token method)
{
    if (meta_token_table(method) == META_TABLE_METHODSPEC)
        method = meta_cell(image, method, META_METHODSPEC_METHOD);
    meta_cursor cursor = meta_cursor_at(meta_signature(image, method));
    meta_method_header header = meta_read_method_header(&cursor);
    unsigned self = header.convention & (META_SIGNATURE_HAS_THIS | META_SIGNATURE_EXPLICIT_THIS);
    return (il_stack_effect){header.parameter_count + (self == META_SIGNATURE_HAS_THIS),
                             meta_read_element(&cursor) != META_ELEMENT_VOID};
}

il_stack_effect il_stack_effect_of(const meta_image *image, meta_token method,
                                   const il_instruction *instruction, uint32_t depth)
{
    il_action action = instruction->opcode->action;
    il_stack_effect effect = stack_effects[action];
    if (action >= IL_LOAD_FIELD && action <= IL_FIELD_ADDRESS) {
        effect.pops -= instruction->opcode->flags & IL_STATIC;
    } else if (action >= IL_CALL && action <= IL_NEW_OBJECT) {
        effect = il_call_effect(image, (meta_token)instruction->integer);
        effect.pops += action == IL_CALL_INDIRECT;
        if (action == IL_NEW_OBJECT) effect = (il_stack_effect){effect.pops - 1, 1};
    } else if (action == IL_RETURN) {
        effect.pops = il_call_effect(image, method).pushes;
    } else if (action == IL_LEAVE) {
        effect.pops = depth;
    }
    return effect;
}

bool il_needs_access(const il_opcode *opcode)
{
    switch (opcode->action) {
    case IL_CALL:
    case IL_CALL_VIRTUAL:
    case IL_NEW_OBJECT:
    case IL_FUNCTION:
    case IL_VIRTUAL_FUNCTION:
    case IL_JUMP_TO_METHOD:
    case IL_LOAD_FIELD:
    case IL_STORE_FIELD:
    case IL_FIELD_ADDRESS:
    case IL_NEW_VECTOR:
    case IL_BOX:
    case IL_UNBOX:
    case IL_UNBOX_ANY:
    case IL_CAST:
    case IL_IS_INSTANCE:
    case IL_TYPED_REFERENCE: return true;
    default: return false;
    }
}

bool il_sees_wrappers(const meta_image *image)
{
    meta_token attribute =
        manifest_find_attribute(image, META_ASSEMBLY_TOKEN, MANIFEST_RUNTIME_COMPATIBILITY);
    if (!attribute) return false;
    /* Its constructor takes nothing, and WrapNonExceptionThrows is its only property. */
    meta_cursor arguments = meta_attribute_arguments(image, attribute);
    if (!meta_read_u16(&arguments)) return false;
    meta_read_bytes(&arguments, 2); /* That it is a property, and a bool. */
    meta_read_text(&arguments);
    return meta_read_byte(&arguments) != 0;
}
