/* What a patch means for the statics of classes whose static constructors have run, as far as the builds
 * tell.
 *
 * A static constructor's statements, old and new, fall into groups: two that write the same static of the
 * class are in one. A group is what can be run again, or left alone, without regard to the others. */
#ifndef GRAFT_UPDATE_PATCH_STATE_INITIALIZERS_H
#define GRAFT_UPDATE_PATCH_STATE_INITIALIZERS_H

#include "update/patch/state/program.h"

typedef BASE_VECTOR(uint32_t) update_indices;

/* A static of a group. */
typedef struct update_member {
    update_static *field;
    bool resets;           /* It is marked ResetOnEdit. */
    const char *objection; /* Why it keeps its value whatever that is, as a clause; or NULL. */
    bool is_kept_on_purpose;
} update_member;

typedef struct update_group {
    struct update_initializer *owner;
    uint32_t index;
    update_set fields; /* Empty for the group of the statements that write none of the class's statics. */
    BASE_VECTOR(update_member) members; /* Those of the fields that the new build has. */
    update_indices statements[UPDATE_SIDE_COUNT];
    update_effects effects[UPDATE_SIDE_COUNT];

    bool has_additions; /* Statements that are new. */
    bool has_removals;  /* Statements that are gone or have moved. An edited one is both. */
    bool is_rewritten;  /* More has changed in the constructor than that it initializes added statics. */
    bool is_edited;     /* That, or the code that it calls has changed. */
    /* Its statics may have to change: it is edited, may be, or reads a static that may have to. */
    bool is_outdated;
    bool can_be_shadowed; /* It reaches its statics only in direct calls. See dry_run.h. */
    const char *obstacle; /* Why it cannot run again unnoticed, as a clause; or NULL. */
} update_group;

typedef struct update_initializer {
    update_assembly *assembly;
    meta_token types[UPDATE_SIDE_COUNT];
    update_method *constructors[UPDATE_SIDE_COUNT]; /* Either may be NULL. */
    bool is_affected;                               /* If not, nothing below is filled. */

    update_statements bodies[UPDATE_SIDE_COUNT];
    update_effects *effects[UPDATE_SIDE_COUNT]; /* By statement. */
    /* These two are by statement of the new build. */
    uint32_t *partners;
    update_group **group_of;
    BASE_VECTOR(update_group *) groups;
} update_initializer;

typedef BASE_VECTOR(update_initializer *) update_initializers;

BASE_INLINE bool update_is_module_initializer(const update_initializer *initializer)
{
    return meta_token_row(initializer->types[UPDATE_BEFORE]) == 1;
}

/* For the report: the class, or the assembly, and what its initializer is called. */
BASE_INLINE meta_token update_subject_of(const update_initializer *initializer)
{
    return update_is_module_initializer(initializer) ? 0 : initializer->types[UPDATE_AFTER];
}

BASE_INLINE const char *update_title_of(const update_initializer *initializer)
{
    return update_is_module_initializer(initializer) ? "module initializer" : "static constructor";
}

/* NULL if the live type is gone, is the compiler's, or has a static constructor in neither build. */
update_initializer *update_initializer_of(update_program *program, update_assembly *assembly,
                                          meta_token type);
/* Fills those that the patch affects. */
void update_study_initializers(update_program *program, const update_initializers *initializers);

/* Adds what will become of the statics to a report that is a prediction. False for want of memory. */
bool update_predict_statics(update_plan *plan);

#endif
