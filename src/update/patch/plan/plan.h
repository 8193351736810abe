/* The plan of a patch: how a rebuilt DLL differs from the image that is running, and the draft that would
 * make the one into the other. Making it reads only the two images, and needs no runtime.
 *
 * Each definition of the new build is first given its twin in the live one. Two rows or bodies are then the
 * same if they differ only in tokens that are twins. Whatever is not is copied into the draft, with its
 * tokens translated. The live image still has what earlier patches removed, so that is found again if it
 * returns. */
#ifndef GRAFT_UPDATE_PATCH_PLAN_PLAN_H
#define GRAFT_UPDATE_PATCH_PLAN_PLAN_H

#include "base/hash.h"
#include "base/vector.h"
#include "metadata/draft.h"
#include "update/patch/report.h"

/* What the C# compiler made a definition for, as its name tells. All but the first get other numbers in their
 * names from one build to the next. */
typedef enum update_role {
    UPDATE_NAMED,
    UPDATE_LAMBDA,
    UPDATE_LOCAL_FUNCTION,
    UPDATE_CACHE, /* A field that keeps a delegate. */
    UPDATE_CLOSURE,
    UPDATE_STATE_MACHINE,
    UPDATE_CALL_SITES, /* For `dynamic`. */
    UPDATE_ANONYMOUS,
} update_role;

typedef struct update_row {
    meta_token twin;            /* In the other build, or 0. */
    meta_token parent;          /* The type that a member is in, or that a type is nested in; or 0. */
    meta_token first_attribute; /* In the file. They are too common to search for each one. */
    meta_token counterpart;     /* What a method is in the other build, even if it cannot be its twin. */
    uint16_t children;          /* The relations in which it may have rows. */
    uint8_t role;               /* An update_role. */
    bool is_in_generated_type : 1;
    bool hosts_generated : 1; /* A type whose methods have lambdas or the like. */
    bool is_claimed : 1;      /* It has been found to belong to some method. */
    bool is_confirmed : 1; /* Its twin has the same body, or for a type the same shape: no need to look again.
                            */
    bool is_added : 1;     /* In the new build: its twin is in the draft. */
    bool is_renamed : 1;   /* Its twin has another name. */
    bool is_candidate : 1; /* It has no twin by name, and may yet get one by another. */
    bool is_declared_new : 1; /* By [FormerName(null)]. */
    bool is_left_behind : 1;  /* It is among the plan's leftovers. */
    bool has_changed : 1;     /* In the new build: it is added, is back, or has a new body. */
} update_row;

/* One side of the comparison. All is made on first use. */
typedef struct update_build {
    const meta_image *image;
    base_arena *arena;
    struct update_build *earlier; /* For the new build, the live one. */
    update_row *rows[META_TABLE_COUNT];
    base_fingerprint *keys[META_TABLE_COUNT];
    base_fingerprint *contents[META_TABLE_COUNT];
    meta_token latest_children[META_TABLE_COUNT]; /* The end of those last found: see update_children_in. */
    meta_token *referenced;                       /* By MemberRef: see update_definition_of. */
} update_build;

typedef enum update_change_kind {
    UPDATE_ADDED,
    UPDATE_RETURNED, /* An earlier patch had removed it. */
    UPDATE_REMOVED,
    UPDATE_CHANGED,
} update_change_kind;

/* Of a type, field or method, or of the assembly or module. The members of a type that is added or removed
 * are not listed. */
typedef struct update_change {
    update_change_kind kind;
    meta_token live;    /* 0 if it is added. */
    meta_token rebuilt; /* 0 if it is removed. */
    uint32_t relations; /* Those whose rows differ. */
    uint32_t flags;     /* What meta_flags will say. */
    uint32_t withheld_flags;
    bool has_new_flags;
    bool has_new_body;
    bool has_new_name;
    bool has_new_interfaces;
    bool loses_interface;
    bool follows_successor; /* The two are no twins: see retarget.c. */
    bool changes_dispatch;  /* It may change what a virtual call or `new T()` finds. */
} update_change;

/* Where a token is in a signature. */
typedef struct update_spot {
    uint32_t start, end;
    meta_token token;
} update_spot;

/* A lambda, state machine or method of the live image that keeps its old code, for whatever still uses it. */
typedef struct update_leftover {
    meta_token live;
    const char *reason;
} update_leftover;

typedef struct update_plan {
    update_build live, rebuilt;
    BASE_VECTOR(update_change) changes;
    /* The new build's TypeRefs and MemberRefs that the live image has not needed so far. */
    BASE_VECTOR(meta_token) imports;
    BASE_VECTOR(update_leftover) leftovers;
    meta_draft draft;
    bool has_new_resources;

    /* The caller may set these, to say whether two TypeRefs with different names are of one type. */
    bool (*is_same_import)(const void *neighbours, meta_token live, meta_token rebuilt);
    const void *neighbours;

    base_arena arena;
    update_report *report;
    base_error *error;
    jmp_buf on_failure;
    BASE_VECTOR(update_spot) spots; /* A stack. */
    uint64_t same_signatures[512];  /* Pairs of offsets in the two blob heaps. */
    uint32_t depth;
    bool is_tentative; /* Twins are still tentative, so no result that depends on them is cached. */
} update_plan;

/* Fills a zeroed plan, which must not move and must be freed in any case. Adds a refusal to the report for
 * each thing that rules the patch out. Fails if memory runs out, or with BASE_ERROR_BAD_IMAGE. */
bool update_plan_make(update_plan *plan, meta_image *live, const meta_image *rebuilt, uint32_t edition,
                      update_report *report, base_error *error);
void update_plan_free(update_plan *plan);

/* For a row that exists. */
BASE_INLINE update_row *update_row_of(update_build *build, meta_token token)
{
    meta_table table = meta_token_table(token);
    if (BASE_UNLIKELY(!build->rows[table]))
        build->rows[table] = BASE_NEW_ARRAY(build->arena, update_row, meta_row_count(build->image, table));
    return &build->rows[table][meta_token_row(token) - 1];
}

#endif
