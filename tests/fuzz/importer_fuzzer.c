/* The input is a count of exception clauses, a few bytes for each, and IL. Whatever the importer accepts must
 * be sound IR that the interpreter can lower, also after each of the optimizer's passes. Little random IL is
 * valid, so an instruction that is refused is blanked and the rest is tried again. It needs no seeds. */
#include "../unit/bare_il.h"
#include "compiler/il.h"
#include "compiler/verify.h"
#include "interpreter/interpreter.h"
#include "transform/transform.h"

#include <stdio.h>

enum {
    MAX_CODE_SIZE = 160,
    MAX_ATTEMPTS = 32,
    MAX_CLAUSES = 3,
    INPUT_CLAUSE_SIZE = 6,
    SMALL_CLAUSE_SIZE = 12,
    SECTION_HEADER_SIZE = 4,
};

static void stop(const base_error *error)
{
    base_text text = {0};
    il_print(&text, NULL, &bare.il);
    fprintf(stderr, "%s%s\n", base_text_string(&text), error->message);
    abort();
}

/* Blanks the instruction that the error names, and says whether that changed anything. */
static bool mend(uint8_t *code, const base_error *error)
{
    const char *place = strstr(error->message, " at IL_");
    uint32_t offset = place ? strtoul(place + strlen(" at IL_"), NULL, 16) : UINT32_MAX;
    if (offset >= bare.il.code_size || !code[offset]) return false;
    il_instruction instruction;
    memset(code + offset, 0, il_decode(&bare.il, offset, &instruction) ? instruction.end - offset : 1);
    return true;
}

static void lower(ir_function *function)
{
    base_error error;
    interp_code *compiled = ir_verify(function, &error) ? interp_compile(function, &error) : NULL;
    if (!compiled) stop(&error);
    interp_code_free(compiled);
}

static bool import_or_mend(uint8_t *code, size_t size, meta_blob clauses)
{
    static base_arena arena;
    base_arena_reset(&arena);
    base_error error = {0};
    ir_function *function = bare_import(&arena, (meta_blob){code, size}, clauses, &error);
    if (!function) {
        if (!error.kind || vm_thread_current()->exception) stop(&error);
        return mend(code, &error);
    }
    lower(function);

    /* Lowering uses a function up. */
    function = bare_import(&arena, (meta_blob){code, size}, clauses, &error);
    if (!function || !opt_run(function, &(opt_config){.verifies_each_pass = true}, &error)) stop(&error);
    lower(function);
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!bare.method && !bare_start()) abort();
    size_t count = size ? bytes[0] % (MAX_CLAUSES + 1) : 0, skipped = 1 + count * INPUT_CLAUSE_SIZE;
    if (size < skipped) return 0;

    uint8_t section[SECTION_HEADER_SIZE + MAX_CLAUSES * SMALL_CLAUSE_SIZE] = {
        1, SECTION_HEADER_SIZE + count * SMALL_CLAUSE_SIZE};
    for (size_t i = 0; i < count; i++) {
        const uint8_t *in = bytes + 1 + i * INPUT_CLAUSE_SIZE;
        uint8_t clause[SMALL_CLAUSE_SIZE] = {
            (1 << in[0] % 4) >> 1, 0, in[1], 0, in[2], in[3], 0, in[4], in[5]};
        memcpy(section + SECTION_HEADER_SIZE + i * SMALL_CLAUSE_SIZE, clause, sizeof clause);
    }

    static const uint8_t throw_null[] = {0x14, 0x7A};
    uint8_t code[MAX_CODE_SIZE + sizeof throw_null];
    size = BASE_MIN(size - skipped, MAX_CODE_SIZE);
    memcpy(code, bytes + skipped, size);
    memcpy(code + size, throw_null, sizeof throw_null);
    meta_blob clauses = {section, count ? section[1] : 0};
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++)
        if (!import_or_mend(code, size + sizeof throw_null, clauses)) break;
    return 0;
}
