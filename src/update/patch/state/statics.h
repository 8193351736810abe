/* Brings the statics of the running app up to date with a patch: docs/hot-update.md has the rules.
 *
 * Before the commit, each outdated initializer that is safe to repeat runs once more in its old form, on
 * shadows. A static that is deeply equal to its shadow has not been touched, and after the commit it takes
 * what the new form gives. From before the commit until then it is held: no code folds it, and new code waits
 * for it. */
#ifndef GRAFT_UPDATE_PATCH_STATE_STATICS_H
#define GRAFT_UPDATE_PATCH_STATE_STATICS_H

#include "update/patch/part.h"

typedef struct update_statics update_statics;

/* Once every part has its plan. Runs the app's code, but changes nothing that it can see. NULL for want of
 * memory. */
update_statics *update_statics_prepare(const update_part *parts, size_t count, update_report *report);
/* Just before the commit. Fills `values` from each static that may change to an object that keeps its present
 * value alive. False for want of memory. */
bool update_statics_hold(update_statics *self, base_map *values);
/* With the world stopped. */
void update_statics_note_commit(update_statics *self);
/* After the commit. What goes wrong is reported. */
void update_statics_settle(update_statics *self);
/* In any case, and before the plans are freed. NULL does nothing. */
void update_statics_free(update_statics *self);

#endif
