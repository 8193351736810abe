/* What the files that make a plan share. In arguments, `live` comes before `rebuilt`. Nothing here returns a
 * failure: lack of memory and damage both jump out of update_plan_make. */
#ifndef GRAFT_UPDATE_PATCH_PLAN_INTERNAL_H
#define GRAFT_UPDATE_PATCH_PLAN_INTERNAL_H

#include "base/hash.h"
#include "compiler/il.h"
#include "metadata/attribute.h"
#include "update/patch/plan/plan.h"

/* The tables whose rows belong to another row. The first group may be replaced in a live definition, the
 * second is part of its shape, and the third comes only with a new one. */
#define UPDATE_RELATIONS(X)   \
    X(PARAM)                  \
    X(PROPERTY)               \
    X(EVENT)                  \
    X(METHODSEMANTICS)        \
    X(METHODIMPL)             \
    X(CUSTOMATTRIBUTE)        \
    X(CONSTANT)               \
    X(FIELDMARSHAL)           \
                              \
    X(INTERFACEIMPL)          \
    X(GENERICPARAM)           \
    X(GENERICPARAMCONSTRAINT) \
    X(CLASSLAYOUT)            \
    X(FIELDLAYOUT)            \
    X(IMPLMAP)                \
                              \
    X(NESTEDCLASS)            \
    X(FIELDRVA)

enum {
#define X(table) UPDATE_RELATION_##table,
    UPDATE_RELATIONS(X)
#undef X
    UPDATE_RELATION_COUNT
};

/* Sets of relations. */
#define UPDATE_IN(table) (1U << UPDATE_RELATION_##table)
#define UPDATE_REPLACEABLE (UPDATE_IN(INTERFACEIMPL) - 1)
#define UPDATE_SHAPE (UPDATE_IN(NESTEDCLASS) - UPDATE_IN(INTERFACEIMPL))

extern const uint8_t update_relation_tables[UPDATE_RELATION_COUNT];

typedef BASE_VECTOR(meta_token) update_tokens;

/* ---- plan.c ---- */

/* The token is the new build's. */
_Noreturn void update_fail_damaged(update_plan *plan, meta_token token, const char *problem) BASE_COLD;
/* Call these around each recursion from one row to another. */
void update_descend(update_plan *plan);
void update_ascend(update_plan *plan);

/* ---- build.c: what can be told of one build by itself ---- */

void update_build_open(update_build *build, const meta_image *image, base_arena *arena);

BASE_INLINE update_role update_role_of(update_build *build, meta_token token)
{
    return update_row_of(build, token)->role;
}

BASE_INLINE meta_token update_parent_of(update_build *build, meta_token definition)
{
    return update_row_of(build, definition)->parent;
}

BASE_INLINE uint32_t update_children_of(const update_build *build, meta_token token)
{
    const update_row *rows = build->rows[meta_token_table(token)];
    return rows ? rows[meta_token_row(token) - 1].children : 0;
}

BASE_INLINE bool update_is_definition(meta_token token)
{
    meta_table table = meta_token_table(token);
    return table == META_TABLE_TYPEDEF || table == META_TABLE_FIELD || table == META_TABLE_METHODDEF;
}

/* As meta_children. */
meta_range update_children_in(update_build *build, meta_token parent, meta_table table);

/* The build's own Field or MethodDef that a token names, also through a generic instance; or 0. */
meta_token update_definition_of(update_build *build, meta_token token);
/* The state machine that a method starts, or 0. */
meta_token update_machine_of(update_build *build, meta_token method);
/* Whether a CustomAttribute row is one that gives that machine's name. */
bool update_names_machine(const update_build *build, meta_token attribute);
/* Exactly the bytes of a field's initial data. NULL bytes if it has none, or its size cannot be told. */
meta_blob update_field_data(const update_build *build, meta_token field);

/* Whether a blob cell holds a signature. */
bool update_is_signature(meta_column column);
/* Pushes the tokens of such a cell onto plan->spots, for the caller to pop, and returns the cell. */
meta_blob update_find_spots(update_plan *plan, const update_build *build, meta_token row, meta_column column);

/* ---- keys.c: hashes that leave out the compiler's numbering. They only suggest twins ---- */

uint64_t update_name_key(update_build *build, meta_token definition);
/* Of what a token names. A generated type's covers its fields. */
uint64_t update_key(update_plan *plan, update_build *build, meta_token token);
/* Of the code in a method or a generated type, and in the lambdas and state machines that this makes. */
uint64_t update_content(update_plan *plan, update_build *build, meta_token definition);
/* Those two with all their bits, for where nothing else confirms a match. */
bool update_same_key(update_plan *plan, meta_token live, meta_token rebuilt);
base_fingerprint update_content_fingerprint(update_plan *plan, update_build *build, meta_token definition);

/* ---- same.c ---- */

bool update_compare_tokens(update_plan *plan, meta_token live, meta_token rebuilt);

/* Most are known to be twins already. */
BASE_INLINE bool update_same_token(update_plan *plan, meta_token live, meta_token rebuilt)
{
    return (live && meta_token_exists(plan->rebuilt.image, rebuilt) &&
            update_row_of(&plan->rebuilt, rebuilt)->twin == live) ||
           update_compare_tokens(plan, live, rebuilt);
}

/* Of two Fields or two MethodDefs. */
bool update_same_signature(update_plan *plan, meta_token live, meta_token rebuilt);
bool update_same_body(update_plan *plan, meta_token live, meta_token rebuilt);
/* Of two TypeDefs or two MethodDefs whose type parameters are otherwise the same. */
bool update_same_parameter_attributes(update_plan *plan, meta_token live, meta_token rebuilt);
/* Those of the relations in which two rows have different children. */
uint32_t update_differences(update_plan *plan, meta_token live, meta_token rebuilt, uint32_t relations);

/* ---- The phases, in order ---- */

/* match.c */
void update_match_named(update_plan *plan);
/* Both ways. Either may be 0, to unpair the other. */
void update_pair(update_plan *plan, meta_token live, meta_token rebuilt);
/* Pairs the UPDATE_NAMED members of two types. Says whether that leaves none over. */
bool update_match_members(update_plan *plan, meta_token live, meta_token rebuilt);
bool update_match_methods(update_plan *plan, meta_token live, meta_token rebuilt);
/* Unpairs a type of the new build, and its members. */
void update_unpair(update_plan *plan, meta_token type);

/* generated.c */
void update_match_generated(update_plan *plan);

/* compare.c */
void update_compare(update_plan *plan);

/* rules.c. Each gives the reason why a definition cannot become its twin, or be added or removed; or NULL. */
const char *update_judge_type(update_plan *plan, meta_token live, meta_token rebuilt);
const char *update_judge_member(update_plan *plan, const update_change *change);
/* The flags that a live definition gets. It never gains a restriction, so that this can be rolled back. */
uint32_t update_merge_flags(meta_table table, uint32_t live, uint32_t rebuilt);
/* The modifiers in which those differ from the new build's: see meta_withheld_flags. */
uint32_t update_withheld_flags(meta_table table, uint32_t merged, uint32_t rebuilt);

/* write.c. The first gives rows in the draft to a type that has no twin, and to its members. */
meta_token update_add_type(update_plan *plan, meta_token type);
void update_write(update_plan *plan);

/* interfaces.c. Of two TypeDefs: why the live one cannot take the other's interfaces, or NULL. */
const char *update_judge_interfaces(update_plan *plan, meta_token live, meta_token rebuilt);
void update_compare_interfaces(update_plan *plan, update_change *change);

/* resources.c */
void update_write_resources(update_plan *plan);

/* describe.c */
void update_describe(update_plan *plan);

/* ---- flow.c: a body of the new build, checked ---- */

/* An IL instruction, with what it does to the evaluation stack. */
typedef struct update_op {
    il_instruction instruction;
    uint32_t depth; /* Of the stack before it. */
    uint32_t pops;
    uint32_t pushes;
} update_op;

typedef struct update_flow {
    meta_body body;
    BASE_VECTOR(update_op) ops;
    uint32_t *op_at; /* By offset, up to the code's size. */
} update_flow;

update_flow update_read_flow(update_plan *plan, meta_token method);
/* The same for any image. Returns what is wrong with the body, whose flow then has no instructions; or
 * NULL. */
const char *update_try_read_flow(base_arena *arena, const meta_image *image, meta_token method,
                                 update_flow *flow);
/* The same for a body that the method may no longer have. */
const char *update_try_read_body(base_arena *arena, const meta_image *image, meta_token method,
                                 const meta_body *body, update_flow *flow);

/* ---- copy.c: from the new build into the draft ---- */

typedef BASE_VECTOR(uint8_t) update_bytes;

void update_put(update_plan *plan, update_bytes *out, const void *data, size_t size);
void update_put_compressed(update_plan *plan, update_bytes *out, uint32_t number);

meta_token update_translate(update_plan *plan, meta_token token);
/* The name that a definition has, or will have, in the live image. */
const char *update_live_name(update_plan *plan, meta_token definition);
/* What meta_current_name will give for one that is not added. */
const char *update_new_name(update_plan *plan, meta_token definition);
/* `parent` is the twin of the row that it belongs to, or 0. */
void update_copy_row(update_plan *plan, meta_token from, meta_token to, meta_token parent);
void update_copy_children(update_plan *plan, meta_token from, meta_token to, uint32_t relations);
/* Keeps the instructions for which `is_kept` is true, or all if that is NULL. No branch may lead from one run
 * of them into another. */
void update_copy_body(update_plan *plan, const update_flow *flow, const bool *is_kept, meta_token to);

#endif
