/* Runs some of a static constructor's statements, with shadows in place of some of its statics.
 *
 * The statements become a dynamic method, and so does each method that they call directly and that uses a
 * shadowed static. In those, the static's token leads to the shadow. So other threads see nothing of a table
 * until it is whole, and an old initializer can show what it gives without touching what the app has. */
#ifndef GRAFT_UPDATE_PATCH_STATE_DRY_RUN_H
#define GRAFT_UPDATE_PATCH_STATE_DRY_RUN_H

#include "update/patch/state/initializers.h"
#include "vm/objects/object.h"

typedef struct update_shadow {
    vm_field *real;
    uint32_t number; /* The update_static's. */
    void *value;     /* Scanned memory, which starts as zero. */
} update_shadow;

typedef struct update_dry_run {
    vm_context *stage; /* A context for code, which holds all that is made here. */
    const update_program *program;
    const update_initializer *initializer;
    update_side side; /* That of the code that is live now. */
    vm_class *class;
    const uint32_t *statements;
    uint32_t statement_count;
    const update_shadow *shadows;
    uint32_t shadow_count;
} update_dry_run;

/* Throws what the statements throw. */
bool update_do_dry_run(const update_dry_run *dry_run);

/* ---- similarity.c ---- */

/* Whether two variables of a loaded type lead to the same values, all the way down. Other threads may be
 * using the first. A Lazy<T> in the second is made to give its value if its counterpart has. False if it
 * cannot be told. */
bool update_are_alike(vm_class *type, const void *first, const void *second);

#endif
