/* The input is a count of exception clauses, a few bytes for each, and IL. Whatever the importer accepts must
 * be sound IR that the interpreter can lower. It needs no seeds. */
#include "../unit/bare_il.h"
#include "compiler/il.h"
#include "compiler/verify.h"
#include "interpreter/interpreter.h"

#include <stdio.h>

enum {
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

    base_arena arena = {0};
    base_error error = {0};
    ir_function *function = bare_import(&arena, (meta_blob){bytes + skipped, size - skipped},
                                        (meta_blob){section, count ? section[1] : 0}, &error);
    if (function) {
        interp_code *code = ir_verify(function, &error) ? interp_compile(function, &error) : NULL;
        if (!code) stop(&error);
        interp_code_free(code);
    } else if (!error.kind || vm_thread_current()->exception) {
        stop(&error);
    }
    base_arena_free(&arena);
    return 0;
}
