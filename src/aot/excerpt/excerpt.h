/* Cutting a module without compiling it again.
 *
 * A module may be saved as one object file too, in which each function has a section of its own. A catalogue
 * follows the object, with what the tables do not say of each body. An excerpt is then new tables for some of
 * the bodies, linked against that object: the linker drops the functions that they do not name.
 *
 * A body that is called directly must have a record, so an excerpt has all the direct callees of its bodies.
 * Cold code makes no direct calls. */
#ifndef GRAFT_AOT_EXCERPT_EXCERPT_H
#define GRAFT_AOT_EXCERPT_EXCERPT_H

#include "aot/module.h"
#include "module/tables.h"

/* Of the body with the same index. */
typedef struct aot_catalogue_entry {
    uint32_t identifier, unit_name; /* Offsets in the names. */
    uint32_t first_callee, callee_count;
    uint32_t filter_count;
    aot_array_sizes array_sizes;
} aot_catalogue_entry;

typedef struct aot_catalogue {
    native_module *source; /* The open module that was linked from the same objects. */
    const aot_catalogue_entry *entries;
    const uint32_t *callees; /* Indexes of bodies. */
    const char *names;
} aot_catalogue;

/* ---- catalogue.c ---- */

/* Appends the module's to the object file. */
bool aot_append_catalogue(aot_module *module, const char *path, base_error *error);
/* Fails if the file is damaged, or is of no module that is open. */
bool aot_read_catalogue(aot_module *module, const char *path, aot_catalogue *catalogue, base_error *error);

/* ---- cut.c ---- */

/* Replaces module->bodies, which have not been written, with those of the source that they need, and fills
 * the tables for them. */
void aot_cut(aot_module *module, const aot_catalogue *catalogue);

#endif
