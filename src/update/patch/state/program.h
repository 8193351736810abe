/* The app's assemblies as they are before a patch and after it, and what their methods do to statics. It
 * reads only images, and so serves `graft diff` too.
 *
 * A member goes by its token in the live image, which for an added one is in the draft. Nothing here may be
 * asked for the first time once a draft is committed. Lack of memory jumps to `on_failure`. */
#ifndef GRAFT_UPDATE_PATCH_STATE_PROGRAM_H
#define GRAFT_UPDATE_PATCH_STATE_PROGRAM_H

#include "update/patch/state/statements.h"

typedef enum update_side {
    UPDATE_BEFORE,
    UPDATE_AFTER,
    UPDATE_SIDE_COUNT
} update_side;

/* Numbers in rising order. A set never changes, so copies share the items. */
typedef struct update_set {
    const uint32_t *items;
    uint32_t count;
} update_set;

#define UPDATE_EACH(item, set)                                                               \
    for (const uint32_t *item = (set).items, *item##_end = item ? item + (set).count : NULL; \
         item != item##_end; item++)

typedef struct update_assembly {
    update_plan *plan;                      /* NULL if it is no part of the patch. */
    update_build builds[UPDATE_SIDE_COUNT]; /* Not opened: they serve only update_definition_of. */
    const void *scope;                      /* Its load context, or NULL for the default one. */
    uint32_t index;
    bool is_affected; /* It is patched, or its code may lead into one that is affected. */
    bool has_overrides_listed[UPDATE_SIDE_COUNT];
    unsigned news;                             /* What reflection will show otherwise: see program.c. */
    uint8_t *library_calls[UPDATE_SIDE_COUNT]; /* By MemberRef: see effects.c. */
    struct update_uses *uses;                  /* See stores.c. */
} update_assembly;

typedef enum update_presence {
    UPDATE_STAYS,
    UPDATE_ARRIVES,
    UPDATE_COMES_BACK,
    UPDATE_LEAVES,
} update_presence;

/* A static field that the programmer declared. */
typedef struct update_static {
    update_assembly *assembly;
    meta_token tokens[UPDATE_SIDE_COUNT]; /* In each side's image, or 0. */
    meta_token live, live_owner;
    uint32_t number;
    update_presence presence;
    bool is_plain;                           /* Its value leads to nothing that can change. */
    bool is_container;                       /* It is an array, or of one of the class library's types. */
    update_set delegates[UPDATE_SIDE_COUNT]; /* What its initializer left in it. */
    struct update_group *group;              /* See initializers.h. */
} update_static;

/* What a method or statement may do, with all that it calls. The sets are of statics' numbers. */
typedef struct update_effects {
    update_set reads;
    update_set stores;
    update_set writes;   /* Those, and the statics whose objects it changes. */
    update_set indirect; /* Those that it reaches through delegates and virtual methods. */
    const char *outside; /* A method that it calls, which may act on more than the heap; or NULL. */
    bool is_edited;      /* After the patch: it runs code that the patch changes. */
    bool may_be_edited;  /* The class library may call such code for it. */
} update_effects;

typedef struct update_method {
    update_assembly *assembly;
    update_side side;
    meta_token token; /* In that side's image. */
    uint32_t number;
    bool is_edited;

    /* For update_trace_edits. */
    bool is_traced;
    bool reaches_edit;
    BASE_VECTOR(struct update_method *) users;

    /* See effects.c. */
    uint32_t round;
    bool is_being_read;
    bool has_shown_delegates; /* A static constructor's: its statics have their `delegates`. */
    update_effects effects;
    update_set changes, invokes, leaks, results;
} update_method;

typedef BASE_VECTOR(update_method *) update_methods;

/* Starts zeroed, and must not move. */
typedef struct update_program {
    base_arena arena;
    jmp_buf on_failure;
    bool is_partial; /* It lacks the assemblies that the patched one refers to. */
    BASE_VECTOR(update_assembly *) assemblies;
    BASE_VECTOR(update_static *) statics;
    update_methods methods;
    base_map members, callees, overrides, changed;
    update_methods *creatable[UPDATE_SIDE_COUNT]; /* The constructors that `new T()` may run. */
    unsigned news;                                /* Of all the assemblies. */
    uint32_t round, depth;
    bool has_met_cycle, has_grown;
} update_program;

/* ---- program.c ---- */

update_set update_set_of(update_program *program, uint32_t item);
update_set update_union(update_program *program, update_set first, update_set second);
bool update_set_has(update_set set, uint32_t item);
bool update_sets_meet(update_set first, update_set second);

/* Its plan, if it has one, is complete. */
update_assembly *update_program_add(update_program *program, const meta_image *live, update_plan *plan,
                                    const void *scope);
/* After the last of those. */
void update_program_open(update_program *program);
void update_program_free(update_program *program);
/* NULL if the image is none of the program's. */
update_assembly *update_assembly_of(const update_program *program, const meta_image *live);

BASE_INLINE const meta_image *update_image_of(const update_assembly *assembly, update_side side)
{
    return assembly->builds[side].image;
}

/* The definition that a live one is after the patch, or 0. */
meta_token update_token_after(const update_assembly *assembly, meta_token live);
/* Of the new build: whether the patch edits a method, or a type's fields, properties or attributes. */
bool update_is_changed(const update_program *program, const update_assembly *assembly, meta_token token);
/* As people know it. */
const char *update_label_of(update_program *program, const meta_image *image, meta_token token);

update_method *update_method_of(update_program *program, update_assembly *assembly, update_side side,
                                meta_token definition);
/* Stands for a MemberRef of `user` that leads out of the program. */
update_method *update_outside_method(update_program *program, const update_method *user,
                                     meta_token reference);
/* Only if it was asked for before. Allocates nothing. */
const update_method *update_find_method(const update_program *program, const meta_image *live,
                                        update_side side, meta_token live_token);
/* The program's methods that a call in `caller` may run. None if it leads out of the program. */
const update_methods *update_callees(update_program *program, const update_method *caller, meta_token token,
                                     bool is_virtual);
/* The methods of a type that the class library may call on its objects. Those that it inherits are left out.
 */
update_methods update_callbacks(update_program *program, const update_method *user, meta_token type);
/* Without the name of the interface that it implements explicitly. */
const char *update_name_of_method(const update_method *method);
/* As update_pair_statements, for an assembly that is patched. */
uint32_t *update_pair_in(update_program *program, const update_assembly *assembly,
                         const update_statements *live, const update_statements *rebuilt);
/* Whether a virtual call may have lost its override, or a test for an interface may now succeed. */
bool update_dispatches_anew(update_program *program, const update_method *user, il_action action,
                            meta_token token);
/* The static that a token names. NULL if it is the compiler's, or outside the program. */
update_static *update_static_at(update_program *program, update_assembly *assembly, update_side side,
                                meta_token token);
/* Whether a call or a type's handle gives another answer after the patch, since it reflects on what changed.
 */
bool update_reflects_edit(update_program *program, const update_method *user, meta_token token);
/* Whether a call may reach an edit by reflection, which cannot be followed. */
bool update_may_reflect_edit(const update_program *program, const update_method *user, meta_token token);

/* Sets reaches_edit on these methods of UPDATE_AFTER, and on all that they name. It looks only at tokens,
 * which is quick, and errs towards true. */
void update_trace_edits(update_program *program, const update_methods *roots);

/* ---- effects.c ---- */

/* Of each of these statements of a method. */
update_effects *update_find_effects(update_program *program, update_method *method,
                                    const update_statements *body);
void update_add_effects(update_program *program, update_effects *to, const update_effects *from);

/* ---- library.c: what is known of the class library, by name ---- */

enum {
    UPDATE_CALL_STAYS_INSIDE = 1 << 0, /* It acts only on its arguments, and does so alike each time. */
    UPDATE_CALL_CHANGES_FIRST = 1 << 1,
    UPDATE_CALL_CHANGES_REST = 1 << 2,
    UPDATE_CALL_COPIES = 1 << 3, /* Its result is a new object. */
    UPDATE_CALL_VIEWS = 1 << 4,  /* Its result is its first argument in another form. */
};

/* Of a MemberRef. */
unsigned update_library_call(const meta_image *image, meta_token method);
/* Whether a reference to a type leads into the class library. */
bool update_is_library_type(const meta_image *image, meta_token type);
/* The class or struct that the cursor is at, or 0. It stops before any type arguments. */
meta_token update_read_named_type(meta_cursor *cursor);
/* Each looks at the type that the cursor is at. */
bool update_is_plain_type(const meta_image *image, meta_cursor type);
bool update_is_container_type(const meta_image *image, meta_cursor type);
bool update_is_callback_type(const meta_image *image, meta_cursor type);

/* ---- lazy.c ---- */

/* Warns of the statics of a live type that are filled on demand, by code that the patch affects. Comes after
 * update_study_initializers. */
void update_report_lazy_statics(update_program *program, update_assembly *assembly, meta_token type,
                                update_report *report);

/* ---- stores.c ---- */

/* A method of the live build that stores to the static, and that more than its initializer uses; or 0. */
meta_token update_find_other_store(update_program *program, const update_static *field);

#endif
