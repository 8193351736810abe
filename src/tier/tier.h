/* Decides what code each method runs, and owns that code. docs/tiering.md tells the whole story.
 *
 * A method starts at tier 0, counting its calls and each loop's rounds. When a count runs out, it moves to
 * tier-0 code that records a profile, and when one runs out there, to optimized code. A call moves over on
 * entry; a running loop moves to code that was compiled to start at that loop, in the same frame.
 *
 * The optimized code is machine code if the host asks for that: see machine_code.c. */
#ifndef GRAFT_TIER_TIER_H
#define GRAFT_TIER_TIER_H

#include "base/text.h"
#include "vm/types/method.h"

typedef enum tier_mode {
    TIER_ADAPTIVE,
    TIER_NEVER_OPTIMIZE,
    TIER_ALWAYS_OPTIMIZE,
    TIER_KEEP_PROFILING,
} tier_mode;

typedef struct tier_settings {
    tier_mode mode;
    uint32_t threshold; /* Calls at each of the two stages. A loop needs ten times as many rounds. */
    /* In milliseconds. Until no method has been called for the first time for so long, the app is taken to be
     * starting, and a method needs ten times the threshold. */
    uint32_t delay;
    bool uses_thread;        /* If false, the thread whose count expires optimizes. */
    bool makes_machine_code; /* Of what it optimizes, where the system allows that. */
    bool writes_perf_map;
    uint32_t disabled_passes; /* As in opt_config. */
    bool is_strict;           /* Verify after each pass, and end the program if that fails. */
    const char *shown;        /* If not NULL, optimized methods whose names contain it are logged as IR. */
} tier_settings;

/* At first the defaults, as changed by the environment. Fails if a variable there makes no sense. */
bool tier_get_settings(tier_settings *settings, base_error *error);
/* They apply to what is compiled from now on. */
void tier_set_settings(const tier_settings *settings);

/* Before any method runs: there is to be no machine code, whatever the settings say. The reason must last. */
void tier_forbid_machine_code(const char *reason);

/* For vm_hooks.prepare: gives a method that has not run yet its first code, and returns the entry. Throws if
 * it cannot. Leaves errno as it was, since a P/Invoke's caller may be about to ask for it. */
const void *tier_prepare(vm_method *method);

/* Calls the function while the background compiler keeps no load context alive. */
void tier_with_collectible_code_at_rest(void (*function)(void));

/* The method whose interpreted code, or whose record of machine code, has this address, or NULL. Slow. */
vm_method *tier_method_with_code_at(const void *address);

enum {
    TIER_STATISTICS_VERSION = 1
};

/* Appends a JSON document that lists every method the interpreter has run, with its profile. */
void tier_print_statistics(base_text *text);

#endif
