/* Shared by the files that match definitions of the new build with live ones where names do not: lambdas,
 * closures, state machines and renames. Two are paired only on evidence, and uncertain cases are reported. */
#ifndef GRAFT_UPDATE_PATCH_IDENTITY_IDENTITY_H
#define GRAFT_UPDATE_PATCH_IDENTITY_IDENTITY_H

#include "base/bitset.h"
#include "tier/frames.h"
#include "update/patch/plan/internal.h"

#include <string.h>

#define UPDATE_NONE UINT32_MAX

BASE_INLINE meta_token update_twin_of(update_build *build, meta_token token)
{
    return token ? update_row_of(build, token)->twin : 0;
}

BASE_INLINE const char *update_name_of(const update_build *build, meta_token token)
{
    return meta_current_name(build->image, token);
}

BASE_INLINE bool update_starts_with(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

BASE_INLINE bool update_contains(const update_tokens *tokens, meta_token token)
{
    for (uint32_t i = 0; i < tokens->count; i++)
        if (tokens->items[i] == token) return true;
    return false;
}

/* ---- build.c ---- */

/* Whether a patch removed the definition, or a type around it. */
bool update_is_gone(update_build *build, meta_token definition);
/* Whether a field of a generated type leads to an outer closure, or to the object whose method made it. */
bool update_is_link(const update_build *build, meta_token field);
/* The TypeDef that is a field's type, or that this is an instance of; or 0. */
meta_token update_type_of_field(const update_build *build, meta_token field);
/* Whether a type holds captured variables. */
bool update_is_closure(const update_build *build, meta_token type);
/* The MoveNext of the state machine that a method starts, or else the method. */
meta_token update_code_of(update_build *build, meta_token method);
/* A member by its current name, or 0. */
meta_token update_find_member(const update_build *build, meta_token type, meta_table table, const char *name);
/* Whether a token names a definition for which `test` holds, be it only as a type argument. */
typedef bool update_test(void *context, meta_token definition);
bool update_mentions(update_plan *plan, update_build *build, meta_token token, update_test *test,
                     void *context);
bool update_signature_mentions(update_plan *plan, update_build *build, meta_token member, update_test *test,
                               void *context);

/* ---- keys.c ---- */

/* As update_key, but a variable is the same in whichever closure or state machine it is kept. */
uint64_t update_loose_key(update_plan *plan, update_build *build, meta_token token);
/* As update_key, with all its bits. */
base_fingerprint update_key_fingerprint(update_plan *plan, update_build *build, meta_token token);
uint64_t update_signature_key(update_plan *plan, update_build *build, meta_token member);
/* For when candidates or renames have changed. */
void update_forget_keys(update_plan *plan);

/* ---- outline.c: bodies, as far as they can be compared after an edit ---- */

typedef struct update_outline {
    update_build *build;
    update_flow flow;
    /* For each instruction, a hash that leaves out offsets and the numbers of locals. 0 if nothing is
     * left. */
    uint64_t *marks;
} update_outline;

/* Each says whether the body is sound. */
bool update_outline_method(update_plan *plan, update_build *build, meta_token method,
                           update_outline *outline);
bool update_outline_body(update_plan *plan, update_build *build, meta_token method, const meta_body *body,
                         update_outline *outline);

BASE_INLINE const il_instruction *update_instruction_at(const update_outline *outline, uint32_t op)
{
    return &outline->flow.ops.items[op].instruction;
}

/* A statement is a run of instructions from one empty stack to the next. */
uint32_t update_statement_start(const update_outline *outline, uint32_t op);
uint32_t update_statement_end(const update_outline *outline, uint32_t op);
uint64_t update_statement_hash(const update_outline *outline, uint32_t first, uint32_t end);
/* The instruction that takes what this one pushes, or UPDATE_NONE. */
uint32_t update_consumer_of(const update_outline *outline, uint32_t op);

/* A multiset of hashes, sorted before it is compared. */
typedef BASE_VECTOR(uint64_t) update_features;

void update_add_features(const update_outline *outline, uint32_t first, uint32_t end,
                         update_features *features);
void update_sort_features(update_features *features);
/* The share that two have in common, from 0 to 1. */
float update_similarity(const update_features *first, const update_features *second);

/* Scores of each live definition against each new one, by rows. A negative one rules a pair out. */
typedef struct update_scores {
    float *items;
    uint32_t our_count, their_count;
} update_scores;

/* Says whether there are few enough to compare. */
bool update_score_all(update_plan *plan, const update_features *ours, uint32_t our_count,
                      const update_features *theirs, uint32_t their_count, update_scores *scores);

BASE_INLINE float *update_score_of(const update_scores *scores, uint32_t our, uint32_t their)
{
    return &scores->items[(size_t)our * scores->their_count + their];
}

/* Whether each of the two is the other's single best match. */
bool update_is_best_match(const update_scores *scores, uint32_t our, uint32_t their);
/* Whether pairing by position is plausible: the counts are equal, and no pair at different positions scores
 * higher than either of its members does at its own. */
bool update_keeps_order(const update_scores *scores);

/* Things with their features. Only those of one kind can be the same. */
typedef struct update_lineup {
    uint32_t count;
    const base_fingerprint *kinds;
    update_features *features;
} update_lineup;

/* For each item of the new build (`theirs`), the index of its live match (`ours`), or UPDATE_NONE. If a kind
 * has as many items as before, they are paired by position unless the scores contradict that. Otherwise a
 * pair must score above `least`. */
uint32_t *update_pair_up(update_plan *plan, update_lineup ours, update_lineup theirs, float least);

/* ---- variables.c: which variables of a body hold a value where ---- */

typedef struct update_access {
    uint32_t variable; /* Or UPDATE_NONE. */
    bool overwrites;   /* It does not use the value that was there. */
} update_access;

typedef struct update_variables {
    const update_outline *outline;
    uint32_t count;
    update_access *accesses; /* By instruction. */
    bool *resumes; /* By instruction, or NULL: control may come here from the instruction before, whatever
                      that is. */
} update_variables;

/* For an instruction that loads, stores or takes the address of a variable. */
update_access update_access_at(const update_outline *outline, uint32_t op, uint32_t variable);
/* By instruction, the variables that may be read from there on before they are overwritten. NULL if the body
 * is too large to tell. */
base_bitset *update_find_live(const update_variables *variables);
/* By instruction, the variables that some path from the entry reaches it without touching. NULL as above. */
base_bitset *update_find_untouched(const update_variables *variables);
/* By variable, the code that uses it. */
update_features *update_features_of_variables(const update_variables *variables);

/* ---- The phases, in order ---- */

/* match.c. Gives a type the twin that has its name, unless it has one. */
meta_token update_match_type(update_plan *plan, meta_token type);

/* former_names.c: what [FormerName] says. */
void update_match_former_types(update_plan *plan);
void update_match_former_members(update_plan *plan);
/* A field's name, or that of the property or parameter that it is made for. */
meta_blob update_plain_name(const update_build *build, meta_token field);

/* renames.c */
void update_match_renamed(update_plan *plan);
/* Whether two members of twins differ in nothing that matters but their names. */
bool update_may_rename(update_plan *plan, meta_token live, meta_token rebuilt);
/* Makes two named definitions twins, and unpairs them from any others. */
void update_rename(update_plan *plan, meta_token live, meta_token rebuilt);

/* Whether the programmer wrote it, and it holds state or code. */
bool update_is_in_source(update_build *build, meta_token definition);
/* A hash of what a type must keep to be renamed. */
uint64_t update_kind_of_type(update_plan *plan, update_build *build, meta_token type);
bool update_are_namesakes(update_plan *plan, meta_token live, meta_token rebuilt);
bool update_resembles(update_plan *plan, meta_token live, meta_token rebuilt);

/* doubts.c. `gone` has the live types, or fields, that are left without a twin. */
void update_report_doubts(update_plan *plan, const update_tokens *gone, meta_table table);

/* uses.c: how the candidates in one table are used. */
typedef struct update_use {
    meta_token candidate;
    bool is_required; /* Its user is in both builds, so the use must be too. */
    bool is_telling;  /* It alone is evidence. */
    uint64_t hash;
} update_use;

typedef BASE_VECTOR(update_use) update_uses;

/* The definitions that mention any candidate. */
update_tokens update_find_users(update_plan *plan, update_build *build, bool of_types);
update_uses update_find_uses(update_plan *plan, update_build *build, const update_tokens *users,
                             meta_table table);
bool update_uses_agree(const update_uses *ours, meta_token live, const update_uses *theirs,
                       meta_token rebuilt);

/* destinations.c: the lambdas that a method makes, in order, and where their delegates go. */
typedef struct update_label {
    uint64_t kind; /* The member that takes the constant, or 0 for a condition that tests for it. */
    uint64_t constant;
} update_label;

typedef struct update_making {
    meta_token lambda;
    uint64_t destination;
    uint64_t rough_destination; /* Without the numbers that go with it. */
    BASE_VECTOR(update_label) labels;
} update_making;

typedef BASE_VECTOR(update_making) update_makings;

void update_find_destinations(update_plan *plan, update_build *build, meta_token method,
                              update_makings *makings);

/* lambdas.c. Gives the lambdas and local functions that a method makes, at any depth, their counterpart. */
void update_match_lambdas(update_plan *plan, meta_token live, meta_token rebuilt);
/* Makes a lambda or local function of the new build the successor of a live one, unless either has its
 * counterpart, and goes on to those that they make. */
bool update_inherit(update_plan *plan, meta_token live, meta_token rebuilt);
/* What a live lambda or local function has become, or 0. */
meta_token update_successor_of(update_plan *plan, meta_token live);

/* machines.c. Pairs two state machines if one that is suspended can resume in the new code. Otherwise says
 * why not. */
const char *update_match_machine(update_plan *plan, meta_token live, meta_token rebuilt);

/* meanings.c, once the changes are listed. */
void update_judge_meanings(update_plan *plan);

/* successors.c, once the draft has the changes. */
void update_write_successors(update_plan *plan);
/* The first reason for one definition counts. */
void update_leave_behind(update_plan *plan, meta_token live, const char *reason);

/* retarget.c. Gives a live lambda the body of its successor, which is in another class. Says whether the old
 * closure holds all that this needs. */
bool update_retarget(update_plan *plan, meta_token live, meta_token successor);
/* Makes a live method call the one that has taken its place in the same class. */
bool update_forward(update_plan *plan, meta_token live, meta_token successor);

/* ---- loops.c ---- */

/* A loop of an old body, by its IL offsets. */
typedef struct update_loop {
    uint32_t start, end;
    const char *obstacle; /* What keeps a frame from leaving it, or NULL. */
    bool skips_an_edit;   /* The code before it has changed. */
} update_loop;

typedef struct update_routes {
    BASE_VECTOR(update_loop) loops; /* Outer ones first. */
    BASE_VECTOR(tier_route) routes;
} update_routes;

/* From an old body to that of a method of the new build. With no version, for a frame that has kept all its
 * values. */
update_routes update_find_routes(update_plan *plan, meta_token method, const update_outline *old,
                                 const update_outline *edited, const struct tier_version *version);
/* For a report that is a prediction. */
void update_predict_loops(update_plan *plan);

#endif
