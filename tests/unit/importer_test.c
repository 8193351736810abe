/* The importer on bare IL: what it refuses, and how little it emits. */
#include "bare_il.h"
#include "check.h"
#include "compiler/il.h"
#include "compiler/verify.h"

#define BYTES(...) ((meta_blob){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})
#define CLAUSE(kind, try_start, try_length, handler_start, handler_length) \
    kind, 0, try_start, 0, try_length, handler_start, 0, handler_length, 0, 1, 0, 0
#define CLAUSES(...) BYTES(1, 4 + sizeof((const uint8_t[]){__VA_ARGS__}), 0, 0, __VA_ARGS__)
#define NO_CLAUSES ((meta_blob){0})

enum {
    NOP = 0x00,
    LDARG_0 = 0x02,
    LDARG_1 = 0x03,
    LDARG_2 = 0x04,
    LDARG_3 = 0x05,
    LDLOC_0 = 0x06,
    STLOC_0 = 0x0A,
    LDARG_S = 0x0E,
    LDLOC_S = 0x11,
    LDLOCA_S = 0x12,
    STLOC_S = 0x13,
    LDC_0 = 0x16,
    LDC_1 = 0x17,
    LDC_2 = 0x18,
    LDC_I4 = 0x20,
    DUP = 0x25,
    POP = 0x26,
    RET = 0x2A,
    BR_S = 0x2B,
    BRTRUE_S = 0x2D,
    SWITCH = 0x45,
    ADD = 0x58,
    DIV = 0x5B,
    AND = 0x5F,
    THROW = 0x7A,
    LDFLD = 0x7B,
    STFLD = 0x7D,
    BOX = 0x8C,
    UNBOX_ANY = 0xA5,
    ENDFINALLY = 0xDC,
    LEAVE_S = 0xDE,
    ESCAPE = 0xFE,
    /* After ESCAPE. */
    ARGLIST = 0x00,
    CLT = 0x04,
    ENDFILTER = 0x11,
    VOLATILE = 0x13,
    TAIL = 0x14,
    RETHROW = 0x1A,
};

#define INT32_TOKEN 0, 0, 0, BARE_CLASS
#define GUID_FIELD_TOKEN 1, 3, 0, BARE_FIELD

static base_arena arena;

static const char *refusal(meta_blob code, meta_blob clauses)
{
    static base_error error;
    if (bare_import(&arena, code, clauses, &error)) return "accepted";
    CHECK_EQUAL(error.kind, BASE_ERROR_INVALID_PROGRAM);
    CHECK_CONTAINS(error.message, "Bare at IL_");
    return error.message;
}

#define REFUSES(reason, ...) CHECK_CONTAINS(refusal(BYTES(__VA_ARGS__), NO_CLAUSES), reason)

static void refuses_damaged_code(void)
{
    REFUSES("IL_0001: this is not a whole instruction", NOP, 0x24, RET);
    REFUSES("IL_0000: this is not a whole instruction", LDC_I4, 1, 2);
    REFUSES("not a whole instruction", NOP, ESCAPE);
    REFUSES("not a whole instruction", LDARG_0, SWITCH, 0xFF, 0xFF, 0xFF, 0xFF);
    REFUSES("control leaves the method", BR_S, 0xF0);
    REFUSES("points into an instruction", BR_S, 1, LDC_I4, 0, 0, 0, 0, RET);
    REFUSES("runs past the end", LDC_0, POP);
    REFUSES("there is no local 12", LDLOC_S, 12, RET);
    REFUSES("there is no argument 12", LDARG_S, 12, RET);
    REFUSES("parts a prefix", LDARG_0, BRTRUE_S, 2, ESCAPE, VOLATILE, LDC_0, RET);
    REFUSES("tail. is not before a call", ESCAPE, TAIL, LDC_0, RET);
    REFUSES("__arglist", ESCAPE, ARGLIST, RET);
}

static void refuses_ill_typed_code(void)
{
    REFUSES("IL_0001: the stack holds too few values", LDC_0, ADD, RET);
    REFUSES("not empty at the return", LDC_0, LDC_0, RET);
    REFUSES("is not a System.Int32", LDARG_2, RET);
    REFUSES("is not a System.Int32", LDARG_3, STLOC_0, LDC_0, RET);
    REFUSES("one operand is an integer", LDARG_0, LDARG_2, ADD, RET);
    REFUSES("needs an integer", LDARG_2, LDARG_2, AND, RET);
    REFUSES("System.Guid is not a number", LDARG_S, 7, LDC_0, ADD, RET);
    REFUSES("a condition must be", LDARG_2, BRTRUE_S, 0, LDC_0, RET);
    REFUSES("different depths", LDARG_0, BRTRUE_S, 1, LDC_0, LDC_0, RET);
    REFUSES("different types", LDARG_0, LDARG_0, BRTRUE_S, 2, POP, LDARG_2, RET);
}

static void refuses_misused_clauses(void)
{
    REFUSES("rethrow is not in a catch", ESCAPE, RETHROW);
    REFUSES("endfinally is not in", ENDFINALLY);
    REFUSES("endfilter is not in", LDC_0, ESCAPE, ENDFILTER);
    meta_blob finally = CLAUSES(CLAUSE(META_CLAUSE_FINALLY, 2, 3, 5, 2));
    CHECK_STRING(refusal(BYTES(NOP, NOP, NOP, LEAVE_S, 2, NOP, ENDFINALLY, LDC_0, RET), finally), "accepted");
    CHECK_CONTAINS(refusal(BYTES(NOP, NOP, NOP, BR_S, 2, NOP, ENDFINALLY, LDC_0, RET), finally),
                   "only leave");
    CHECK_CONTAINS(refusal(BYTES(NOP, NOP, NOP, LDC_0, RET, NOP, ENDFINALLY), finally), "cannot return");
    CHECK_CONTAINS(refusal(BYTES(BR_S, 1, NOP, LEAVE_S, 2, NOP, ENDFINALLY, LDC_0, RET), finally),
                   "into a try");
    CHECK_CONTAINS(refusal(BYTES(LEAVE_S, 3, NOP, LEAVE_S, 2, NOP, ENDFINALLY, LDC_0, RET), finally),
                   "into a handler");
    CHECK_CONTAINS(refusal(BYTES(NOP, NOP, NOP, LEAVE_S, 2, LEAVE_S, 0, LDC_0, RET), finally),
                   "cannot go out");

    meta_blob code = BYTES(NOP, NOP, NOP, NOP, NOP, LDARG_3, THROW);
    CHECK_CONTAINS(refusal(code, CLAUSES(CLAUSE(META_CLAUSE_FAULT, 0, 2, 1, 2))), "overlap");
    CHECK_CONTAINS(refusal(code, CLAUSES(CLAUSE(META_CLAUSE_FAULT, 0, 4, 1, 2))), "not beside");
}

/* The operations, without those that zero the locals. */
static const char *operations(meta_blob code)
{
    static base_text text;
    base_error error;
    ir_function *function = bare_import(&arena, code, NO_CLAUSES, &error);
    REQUIRE(function && ir_verify(function, &error));
    base_text_truncate(&text, 0);
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            if (instruction->opcode != IR_ZERO)
                base_text_printf(&text, "%s%s", text.length ? " " : "", ir_opcode_names[instruction->opcode]);
        }
    }
    return base_text_string(&text);
}

#define EMITS(expected, ...) CHECK_STRING(operations(BYTES(__VA_ARGS__)), expected)

static void emits_little(void)
{
    EMITS("add return", LDARG_0, LDC_1, ADD, STLOC_0, LDLOC_0, RET);
    EMITS("add return", LDARG_0, LDC_1, ADD, DUP, STLOC_0, RET);
    EMITS("move add return", LDLOC_0, DUP, LDC_1, ADD, STLOC_0, RET);
    EMITS("convert return", LDARG_0, STLOC_S, 10, LDLOC_S, 10, RET);
    EMITS("branch return return", LDARG_0, LDC_2, ESCAPE, CLT, BRTRUE_S, 2, LDC_0, RET, LDC_1, RET);
    EMITS("set get return", LDLOCA_S, 7, LDARG_0, STFLD, GUID_FIELD_TOKEN, LDLOCA_S, 7, LDFLD,
          GUID_FIELD_TOKEN, RET);
    EMITS("return", LDARG_0, BOX, INT32_TOKEN, UNBOX_ANY, INT32_TOKEN, RET);
    /* What is dead need not be valid. */
    EMITS("return", LDC_1, LDC_2, ADD, BRTRUE_S, 2, ADD, RET, LDC_0, RET);
    EMITS("div return", LDC_1, LDC_0, DIV, RET);
}

/* Each branch would copy the whole stack. */
static void refuses_quadratic_work(void)
{
    enum {
        DEPTH = 20000,
        BRANCH_SIZE = 4
    };
    uint8_t *code = BASE_NEW_ARRAY(&arena, uint8_t, DEPTH * (1 + BRANCH_SIZE));
    memset(code, LDARG_0, DEPTH);
    for (size_t i = 0; i < DEPTH; i++)
        memcpy(code + DEPTH + i * BRANCH_SIZE, (uint8_t[]){LDARG_0, BRTRUE_S, 1, NOP}, BRANCH_SIZE);
    code[DEPTH * (1 + BRANCH_SIZE) - 2] = 0;
    CHECK_CONTAINS(refusal((meta_blob){code, DEPTH * (1 + BRANCH_SIZE)}, NO_CLAUSES), "too complex");
}

static void disassembles(void)
{
    meta_blob code = BYTES(LDARG_S, 4, BRTRUE_S, 0xFC, BOX, 1, 2, 3, 4, 0x24);
    base_text text = {0};
    il_print(&text, NULL, &(meta_body){.code = code.bytes, .code_size = code.size});
    CHECK_STRING(base_text_string(&text), "  IL_0000: ldarg.s 4\n"
                                          "  IL_0002: brtrue.s IL_0000\n"
                                          "  IL_0004: box 0x04030201\n"
                                          "  IL_0009: unused\n");
    base_text_free(&text);
}

int main(void)
{
    REQUIRE(bare_start());
    refuses_damaged_code();
    refuses_ill_typed_code();
    refuses_misused_clauses();
    emits_little();
    refuses_quadratic_work();
    disassembles();
    base_arena_free(&arena);
    return check_finish();
}
