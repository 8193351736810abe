/* Decoding and printing IL. il.def lists the instructions, and sorts them by what they do. */
#ifndef GRAFT_COMPILER_IL_H
#define GRAFT_COMPILER_IL_H

#include "base/text.h"
#include "metadata/body.h"

typedef enum il_operand {
    IL_OPERAND_NONE,
    IL_OPERAND_U1,
    IL_OPERAND_I1,
    IL_OPERAND_U2,
    IL_OPERAND_I4,
    IL_OPERAND_I8,
    IL_OPERAND_R4,
    IL_OPERAND_R8,
    IL_OPERAND_TOKEN,
    IL_OPERAND_SHORT_TARGET,
    IL_OPERAND_TARGET,
    IL_OPERAND_TARGETS,
} il_operand;

typedef enum il_action {
    IL_NOTHING,
    IL_UNUSED, /* A code that is no instruction. It is a fault only if control reaches it. */
    IL_PREFIX,
    IL_LOAD_VARIABLE,
    IL_STORE_VARIABLE,
    IL_VARIABLE_ADDRESS,
    IL_INTEGER,
    IL_REAL,
    IL_STRING,
    IL_DUPLICATE,
    IL_POP,

    IL_BINARY,
    IL_SHIFT,
    IL_UNARY,
    IL_CONVERT,
    IL_COMPARE,
    IL_CHECK_FINITE,

    /* The next four take a storage from the argument, or else a class from the token. */
    IL_LOAD,
    IL_STORE,
    IL_LOAD_ELEMENT,
    IL_STORE_ELEMENT,
    IL_ELEMENT_ADDRESS,
    IL_NEW_VECTOR,
    IL_LENGTH,
    IL_LOAD_FIELD,
    IL_STORE_FIELD,
    IL_FIELD_ADDRESS,
    IL_COPY_OBJECT,
    IL_CLEAR_OBJECT,
    IL_COPY_BLOCK,
    IL_FILL_BLOCK,
    IL_ALLOCATE_STACK,
    IL_SIZE,

    IL_BOX,
    IL_UNBOX,
    IL_UNBOX_ANY,
    IL_CAST,
    IL_IS_INSTANCE,
    IL_HANDLE,
    IL_TYPED_REFERENCE,
    IL_TYPED_REFERENCE_VALUE,
    IL_TYPED_REFERENCE_TYPE,

    IL_CALL,
    IL_CALL_VIRTUAL,
    IL_CALL_INDIRECT,
    IL_NEW_OBJECT,
    IL_FUNCTION,
    IL_VIRTUAL_FUNCTION,
    IL_ARGUMENT_LIST,

    /* From here on, an instruction ends its block... */
    IL_BRANCH,
    IL_BRANCH_ON_ZERO,
    IL_SWITCH,
    /* ...and from here on, control does not pass to the next. */
    IL_JUMP,
    IL_LEAVE,
    IL_RETURN,
    IL_JUMP_TO_METHOD,
    IL_THROW,
    IL_RETHROW,
    IL_END_FINALLY,
    IL_END_FILTER,
} il_action;

/* An opcode's flags. Arithmetic has the IR's flags instead, and a constant has its ir_type. */
enum {
    IL_LOCAL = 1,  /* The variable is not an argument. */
    IL_STATIC = 1, /* No object comes with the field. */

    IL_PREFIX_VOLATILE = 1 << 0,
    IL_PREFIX_TAIL = 1 << 1,
    IL_PREFIX_CONSTRAINED = 1 << 2,
    IL_PREFIX_READ_ONLY = 1 << 3,
    IL_PREFIX_HINT = 1 << 4, /* One that may be ignored. */
};

typedef struct il_opcode {
    char text[15];
    uint8_t operand; /* An il_operand. */
    uint8_t action;  /* An il_action. */
    int8_t argument;
    uint8_t flags;
} il_opcode;

typedef struct il_instruction {
    const il_opcode *opcode;
    uint32_t offset;
    uint32_t end;
    union {
        /* The operand, or the opcode's argument if it has none. A target is an offset from the method's
         * start, and may lie outside it. For a switch, the count of targets. */
        int64_t integer;
        double real;
    };
} il_instruction;

/* Fails if there is no whole instruction at the offset, not even an IL_UNUSED one. */
bool il_decode(const meta_body *body, uint32_t offset, il_instruction *instruction);

/* Goes over the instructions that have a token, up to the end or to one that is damaged:
 *
 *     for (il_token_walk walk = {0}; il_next_token(body, &walk);) ...
 */
typedef struct il_token_walk {
    const il_opcode *opcode;
    meta_token token;
    uint32_t end; /* Of the instruction, and so of the token. */
} il_token_walk;

bool il_next_token(const meta_body *body, il_token_walk *walk);

/* How many targets the instruction names, and each of them. */
uint32_t il_target_count(const il_instruction *instruction);
int64_t il_target(const meta_body *body, const il_instruction *instruction, uint32_t index);

/* How many values an instruction takes from the evaluation stack, and then leaves there. */
typedef struct il_stack_effect {
    uint32_t pops, pushes;
} il_stack_effect;

/* The instruction is in `method`, finds `depth` values on the stack, and has a token of the right kind. */
il_stack_effect il_stack_effect_of(const meta_image *image, meta_token method,
                                   const il_instruction *instruction, uint32_t depth);
/* Of a `call` to the method. */
il_stack_effect il_call_effect(const meta_image *image, meta_token method);

/* The locals, the instructions and the exception clauses, one a line. Without an image, as for a
 * DynamicMethod, tokens are printed as numbers. */
void il_print(base_text *text, const meta_image *image, const meta_body *body);

BASE_INLINE bool il_ends_block(const il_opcode *opcode)
{
    return opcode->action >= IL_BRANCH;
}

BASE_INLINE bool il_falls_through(const il_opcode *opcode)
{
    return opcode->action < IL_JUMP;
}

/* Unless its assembly says otherwise, as C#'s do, a clause sees the very object thrown, and not the
 * RuntimeWrappedException that carries one that is no Exception. */
bool il_sees_wrappers(const meta_image *image);

/* Whether .NET checks that the method may use what the instruction's token names. */
bool il_needs_access(const il_opcode *opcode);

#endif
