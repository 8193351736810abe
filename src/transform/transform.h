/* The optimizer: passes over the IR, for both the interpreter and the C writer. docs/optimizer.md describes
 * them. It runs no static constructor, and may be used on any attached thread.
 *
 * Optimized code can hold copies of methods that a patch may replace. So whoever owns a compiled body must:
 * - set records_assumptions before importing, and keep what the function then assumes;
 * - mark the body stale when a patch changes what it IR_ASSUMES_BODY or IR_ASSUMES_DISPATCH of. From then on
 *   its IR_BRANCH_REPLACED instructions lead running frames into a fallback, which makes real calls;
 * - unless it is for OPT_TARGET_C, also stop entering a stale body: only C tests the mark on entry. */
#ifndef GRAFT_TRANSFORM_TRANSFORM_H
#define GRAFT_TRANSFORM_TRANSFORM_H

#include "base/text.h"
#include "compiler/ir.h"

typedef enum opt_pass {
#define PASS(NAME, name) OPT_##NAME,
#include "transform/passes.def"
#undef PASS
    OPT_PASS_COUNT,
} opt_pass;

typedef enum opt_target {
    OPT_TARGET_INTERPRETER,
    OPT_TARGET_C,
    OPT_TARGET_MACHINE,
} opt_target;

enum {
    OPT_SIZE_LIMIT = 20000, /* A function of more instructions is left as it is. */
    OPT_MOST_GUESSES = 3,
};

/* What one method's instrumented code has seen. */
typedef struct opt_profile opt_profile;

typedef struct opt_guess {
    vm_method *method;
    /* For a virtual call: the receiver's class, and the declaration that it dispatches to `method`. In shared
     * code that may be of another instance than the call names. */
    vm_class *class;
    vm_method *declared;
    float share;  /* Of the calls that the guesses before it leave. */
    bool repeats; /* It is as good as in a loop, though the function shows none. */
} opt_guess;

/* A zeroed one runs every pass, for the interpreter. Sets of passes have the bit 1 << opt_pass. */
typedef struct opt_config {
    opt_target target;
    uint32_t disabled;
    uint32_t dumped; /* The IR is added to `dump` whenever one of these has changed it. */
    base_text *dump;
    bool verifies_each_pass; /* The final IR is always verified. */
    bool makes_no_fallback;  /* So it inlines nothing that a patch may change. */
    /* Asked about the function's method and those it may inline. It may be NULL, or return NULL. */
    const opt_profile *(*find_profile)(void *context, vm_method *method);
    /* If not NULL, it stands in for the profiles' call records: fills in what a virtual call, or one through
     * a pointer, is expected to run, and returns how many, at most OPT_MOST_GUESSES. */
    uint32_t (*guess_targets)(void *context, const ir_function *function, const ir_instruction *call,
                              opt_guess *guesses);
    /* Keeps an object that is about to become a constant alive until the IR is freed, though a patch may give
     * its static another value. It is no safe point, and false declines. May be NULL. */
    bool (*keep_object)(void *context, void *object);
    void *context;
    uint64_t *work; /* If not NULL, a measure of the work done is added to it. */
} opt_config;

extern const char *const opt_pass_names[OPT_PASS_COUNT];

/* Reads "all", or names with commas between them. Fails with BASE_ERROR_ARGUMENT, listing the names. */
bool opt_parse_passes(const char *names, uint32_t *passes, base_error *error);

/* Takes what ir_import made, without fixed_slots; one that starts in a loop too. Parameters keep their
 * places, but IL locals do not. It fails only if the IR does not verify, and the function is then unusable.
 */
bool opt_run(ir_function *function, const opt_config *config, base_error *error);

/* Gives the loops of a function and of its filters the polls that C code needs. It comes after all other
 * passes, and takes a function that they have not seen too. */
void opt_add_polls(ir_function *function);

/* An empty profile for all of a method, as ir_import made it. For base_free; NULL when out of memory. */
opt_profile *opt_profile_new(const ir_function *function);
/* Makes what ir_import made count its blocks and record its calls' targets. It adds instructions and
 * temporaries, but no blocks. The profile must have come from the same IL. The code may run on many threads,
 * and while the optimizer reads the profile. */
void opt_instrument(ir_function *function, opt_profile *profile);

#endif
