/* The ahead-of-time compiler: from assemblies to C, and from that to a native module. docs/shipping.md says
 * what it compiles, and module/abi.h what the C looks like. It runs none of the assemblies' code, and
 * builds for the current target. */
#ifndef GRAFT_AOT_AOT_H
#define GRAFT_AOT_AOT_H

#include "base/target.h"
#include "vm/types/method.h"

enum {
    AOT_LONGEST_NAME = 64 /* Of a module. */
};

/* A copy with '_' for each run of what cannot be in a C identifier. */
const char *aot_identifier(base_arena *arena, const char *text, size_t longest);

struct json_object;

/* What a run counted in one method. */
typedef struct aot_profile aot_profile;

/* Reads one entry of the statistics. NULL if it has no counts. */
aot_profile *aot_read_profile(base_arena *arena, struct json_object *entry);

typedef struct aot_options {
    const char *name; /* The module's. What a C identifier cannot hold becomes '_'. */
    vm_assembly *const *assemblies;
    size_t assembly_count;
    /* Further methods, as module_print_body_name spells them. One that no longer exists is passed over. */
    const char *const *listed;
    size_t listed_count;
    aot_profile *const *profiles;
    size_t profile_count;
    bool only_listed; /* The assemblies are there only so that listed methods can be found. */
    /* If not 0, the module is an excerpt of the framework's: the bodies in that which the assemblies can
     * reach, and none of their own. Nothing is written if there would be more than so many. */
    size_t longest_excerpt;
    /* With that: the file that `objects` named when the framework's module was built. The excerpt is cut from
     * it, and its code is not compiled again. */
    const char *cut_from;
    /* The excerpt has every body that needs no assemblies but the given ones, among which are the
     * framework's.
     */
    bool keeps_every_body;

    /* At least one of these is set. */
    const char *output;
    const char *source_directory;
    const char *objects; /* With `output` alone: where to save its code for cutting, or NULL. */

    void *context;
    /* These are called by one thread at a time. */
    void (*on_skipped)(void *context, const char *method, const char *reason);
    void (*on_progress)(void *context, size_t files_done, size_t file_count, double seconds_left);
    /* Another process is writing to the folder, and goes first. */
    void (*on_wait)(const char *directory);
} aot_options;

typedef struct aot_report {
    size_t methods;
    size_t files;
    size_t files_compiled; /* The rest had been compiled before. */
    size_t listed_but_missing;
} aot_report;

/* Fails soon after an interrupt (base/interrupt.h), and leaves no compiler running and no file half written.
 */
bool aot_compile(const aot_options *options, aot_report *report, base_error *error);

#endif
