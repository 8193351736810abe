/* What the compiler expects of code that it cannot run: from the app's own statistics, from the profile of
 * the framework that is built into the tool, and from the shape of the program.
 *
 * All of it is advice. A profile that is wrong, stale or malformed may cost speed, and changes no result. */
#ifndef GRAFT_AOT_PROFILE_PROFILE_H
#define GRAFT_AOT_PROFILE_PROFILE_H

#include "aot/module.h"
#include "transform/profile.h"

/* How often one call went to a class, or to a method through a pointer. */
typedef struct aot_seen_target {
    uint32_t il_offset;
    bool is_class;
    const char *name; /* NULL stands for all of the call's targets together. */
    uint64_t count;
} aot_seen_target;

struct aot_profile {
    const char *body;
    uint32_t il_bytes; /* Counts for IL of another size are stale. */
    bool is_built_in;
    opt_profile counts; /* Without call records. */
    BASE_VECTOR(aot_seen_target) targets;
};

/* ---- counts.c ---- */

/* framework.json, which scripts/train-framework writes. It has a line for each method that ran again and
 * again, sorted: the name without generic arguments, a shape, its calls, and a profile as in the statistics.
 * The shape has "_" for each reference type among the arguments and "?" for each value type, or is empty and
 * serves for any. */
extern const char aot_framework_profile[];
extern const size_t aot_framework_profile_size;

void aot_start_profiles(aot_module *module);
/* The app's profile of the method's body, or else the framework's, or NULL. */
const aot_profile *aot_profile_of(aot_module *module, vm_method *method);
/* For opt_config. */
const opt_profile *aot_find_counts(void *module, vm_method *method);

/* ---- guess.c ---- */

/* For opt_config. */
uint32_t aot_guess_targets(void *module, const ir_function *function, const ir_instruction *call,
                           opt_guess *guesses);
/* Whether the class around this one has a method that makes one and is declared to return `type`, as a
 * coroutine is. */
bool aot_is_given_out_as(const vm_class *class, const vm_class *type);
/* The class, or the first of its ancestors and interfaces, that has this definition; or NULL. */
vm_class *aot_supertype(vm_class *class, const vm_class *definition);

/* ---- serialized.c ---- */

/* If the method is one of the JSON serializer's, queues the code that its reflection will lead to. */
void aot_queue_serialized(aot_module *module, const vm_method *method);

#endif
