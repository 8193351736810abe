/* What statics.c and settle.c share: the loaded classes whose initializers a patch affects. Lack of memory
 * jumps to the program's on_failure. */
#ifndef GRAFT_UPDATE_PATCH_STATE_SUBJECTS_H
#define GRAFT_UPDATE_PATCH_STATE_SUBJECTS_H

#include "update/patch/state/dry_run.h"
#include "update/patch/state/statics.h"
#include "vm/types/initializer.h"

/* A member of a group, in one class. */
typedef struct slot {
    const update_member *member;
    vm_field *field;   /* NULL for an added one, until the commit. */
    void *old, *fresh; /* What each form of its initializer gives, once that has run. */
    uint8_t readiness; /* What it had before it was held. */
    bool is_empty;     /* It has never had its initializer. */
    bool is_untouched;
    bool is_held;
} slot;

typedef enum fate {
    UNCHANGED,
    LEFT_BEHIND, /* Some of its statics should have changed, and kept their values. */
    CHANGED,
} fate;

typedef struct batch {
    const update_group *group;
    slot *slots; /* Beside group->members. */
    bool had_dry_run;
    bool has_failed;
    fate fate;
} batch;

/* A loaded class that the patch affects. A generic one has one for each of its instances. */
typedef struct subject {
    vm_class *class;
    const update_initializer *initializer;
    batch *batches;   /* Beside initializer->groups. */
    bool was_ready;   /* It was initialized before the patch was prepared... */
    bool had_started; /* ...or at least had begun to be by the commit. */
    bool is_settled;  /* Or is being settled. */
} subject;

struct update_statics {
    vm_static_filler filler;
    update_program program;
    update_report *report;
    update_initializers initializers;
    base_map by_definition; /* See key_of. */
    BASE_VECTOR(subject *) subjects;
    BASE_VECTOR(obj_object **) roots;
    vm_context *stage;
    bool is_holding;
};

#define EACH_SLOT(at, batch) \
    for (slot *at = (batch)->slots; at < (batch)->slots + (batch)->group->members.count; at++)

BASE_INLINE bool has_value(const slot *at)
{
    return at->field && !at->is_empty;
}

typedef enum shadowing {
    SHADOW_ALL,
    SHADOW_FULL,        /* Those that have a value. */
    SHADOW_OVERWRITTEN, /* Those of them that the statement stores to without reading them. */
} shadowing;

/* ---- statics.c ---- */

/* Those that have been loaded since the last call. */
void update_add_subjects(update_statics *self);
subject *update_find_subject(const update_statics *self, const vm_class *class);
/* Fills the slots whose fields exist by now. */
void update_find_fields(const subject *owner, batch *self);
/* Leaves the shadows' values in the slots. Throws what the statements throw. */
bool update_run_statements(update_statics *self, const subject *owner, batch *part, update_side side,
                           const update_indices *statements, shadowing which);
/* Whether the static's present value is like this one. */
bool update_holds_like(const slot *at, const void *value);

/* ---- settle.c ---- */

void update_fill_on_demand(vm_static_filler *filler, vm_class *class);

#endif
