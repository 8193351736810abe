/* What the files of the tier module share: each method's state, and the versions of its code. */
#ifndef GRAFT_TIER_STATE_H
#define GRAFT_TIER_STATE_H

#include "interpreter/interpreter.h"
#include "jit/jit.h"
#include "tier/tier.h"
#include "transform/profile.h"

typedef struct tier_state tier_state;
typedef struct tier_version tier_version;

typedef enum tier_stage {
    TIER_PLAIN, /* Tier 0, for good. */
    TIER_COUNTING,
    TIER_PROFILING,
    TIER_OPTIMIZED,
    TIER_STAND_IN, /* Optimized register code beside machine code, and never the entry: see jit_options. */
} tier_stage;

/* Where a version starts: at the method's entry, or else at the loop with that IL offset. */
#define TIER_AT_ENTRY UINT32_MAX

/* Counts the calls of a version, or the rounds of one of its loops. */
typedef struct tier_counter {
    ir_counter down;
    tier_version *version;
    uint32_t start; /* What it counts. */
    int32_t period;
    uint8_t postponements;
    bool is_claimed; /* Some thread is promoting it. */
    bool is_queued;  /* For the background thread. */
} tier_counter;

/* On the C heap, with its counters and assumptions. */
struct tier_version {
    const void *entry; /* First, as in a vm_method, so that a tail call can go straight to a version. */
    interp_code *code; /* Mostly a bridge, if there is machine code. */
    jit_body *machine_code;
    char *refusal; /* Why it has none, though that was wanted. Or NULL. */
    tier_state *state;
    tier_version *next;
    tier_stage stage;
    uint32_t start;
    uint32_t body_number; /* The state's, when it was compiled. */
    /* No new frame may enter it. Frames that are in it may still go on to the method's other versions... */
    bool is_retired;
    bool has_old_body; /* ...unless a patch has replaced its IL. */
    bool is_unreachable;
    bool has_unguarded_loop; /* It may loop with no call or guard, and so never notice a patch. */
    uint32_t counter_count;
    uint32_t assumption_count;
    uint32_t escaped_count;
    tier_counter *counters;
    ir_assumption *assumptions;   /* Those that a patch can break. */
    uint32_t *escaped;            /* The parameters and IL locals whose addresses it takes, by variable id. */
    struct tier_history *history; /* See frames.c. */
    const struct vm_probes *probes; /* Or NULL. */
    /* By assumption, or NULL: keeps alive a static's old value that the code has folded. */
    struct gc_handle **old_values;
};

/* In the method's context. Guarded by tier_lock, though `profile` may be read at any time. */
struct tier_state {
    vm_method *method;
    tier_state *previous, *next;
    tier_version *versions; /* The latest first. */
    opt_profile *profile;   /* Of its current IL, or NULL. */
    opt_profile *profiles;  /* That one, and those that old code may still write to. */
    uint32_t body_number;   /* How many patches have replaced its IL. */
    bool has_hot_loop;
    bool has_left_module; /* It is compiled although it has a native body. */
    bool has_left_loop;   /* A running frame has moved to optimized code. */
};

extern base_mutex tier_lock;
/* These two are guarded by it. A patch raises the generation, and code begun before that is thrown away. */
extern tier_state *tier_states;
extern uint32_t tier_generation;
/* How many are under way. Each may be reading any method's profile. */
extern uint32_t tier_compilations;

/* A copy of the settings. */
tier_settings tier_current_settings(void);

tier_state *tier_state_of(vm_method *method, base_error *error);
/* The latest that is not retired, or NULL. The caller holds tier_lock. */
tier_version *tier_find_version(const tier_state *state, tier_stage stage, uint32_t start);
/* In bytes, of both kinds of code. */
size_t tier_version_size(const tier_version *version);

BASE_INLINE bool tier_may_be_entry(const tier_version *version)
{
    return version->start == TIER_AT_ENTRY && version->stage != TIER_STAND_IN;
}

/* Makes the version, or with NULL the stub, the code that each call of the method reaches. */
void tier_set_entry(vm_method *method, const tier_version *version);
void tier_version_free(tier_version *version);
void tier_history_free(struct tier_history *history);

tier_stage tier_first_stage(const vm_method *method);
/* Whether the interpreter needs its own code for the method, since that may pass an explicit tail call on. */
bool tier_may_relay_tail_call(const vm_method *method);

/* Whether machine code is wanted and can be had. The first time that it cannot, this logs why. */
bool tier_makes_machine_code(void);
/* Gives the version machine code, and as a rule a bridge to that; or else a refusal. False if that is an
 * error. */
bool tier_add_machine_code(tier_version *version, const ir_function *function, uint32_t edition,
                           base_error *error);

/* Compiles a version and adds it to the method's; one that starts at the entry also becomes the method's
 * entry. `origin` is the version that a loop comes from. Returns NULL with no error if a patch intervened. */
tier_version *tier_compile(tier_state *state, tier_stage stage, uint32_t start, const tier_version *origin,
                           base_error *error);

/* The same, in a way that the program cannot see. */
tier_version *tier_compile_unseen(tier_state *state, tier_stage stage, uint32_t start,
                                  const tier_version *origin, base_error *error);

/* For an optimized function that starts in a loop: leaves it at each loop that has no profile yet. */
void tier_cut_unprofiled_loops(ir_function *function, tier_state *state, const tier_version *origin);

void tier_counter_start(tier_counter *counter, tier_version *version, uint32_t start);
bool tier_counter_has_run(const tier_counter *counter);
/* Tells the counters that a method has just been called for the first time. */
void tier_note_first_call(void);
/* Whether something that has run out of its count so many times should wait, since the app is starting. */
bool tier_waits_for_start_up(uint32_t times);
/* Optimizes what the counter counts, on the calling thread. */
void tier_optimize(tier_counter *counter);
/* Has the background thread do that. Returns false if there can be no such thread. */
bool tier_optimize_later(tier_counter *counter);
/* Logs why a method stays at tier 0. */
void tier_report_failure(const vm_method *method, const base_error *error);

#endif
