/* Live patching: docs/hot-update.md has the rules. One patch goes in at a time, wholly or not at all, while
 * other threads run. */
#ifndef GRAFT_UPDATE_UPDATE_H
#define GRAFT_UPDATE_UPDATE_H

#include "update/patch/report.h"
#include "vm/loader/context.h"

typedef struct update_input {
    const void *bytes;
    size_t size;
    const void *symbols; /* Its portable PDB, or NULL. */
    size_t symbols_size;
    vm_assembly *target; /* Or NULL, for the one that has its name. */
} update_input;

/* Set for a patch that takes the whole app to another version, and so may leave no copy of a DLL behind. */
typedef struct update_switch {
    void (*on_switch)(void *user_data); /* Called outside, once the patch is in. It must not enter. */
    void *user_data;
} update_switch;

/* A patch that is refused fails with BASE_ERROR_NOT_SUPPORTED, and the report, which starts empty, says why.
 * One that goes in is announced to the app's MetadataUpdateHandlers before this returns. */
bool update_apply(const update_input *inputs, size_t count, update_switch whole, update_report *report,
                  base_error *error);

#endif
