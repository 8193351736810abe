/* One DLL of a patch that is being applied. */
#ifndef GRAFT_UPDATE_PATCH_PART_H
#define GRAFT_UPDATE_PATCH_PART_H

#include "update/patch/plan/plan.h"
#include "update/update.h"

/* A part, among all of its patch. */
typedef struct update_neighbours {
    const struct update_part *part;
    const struct update_part *parts;
    size_t count;
} update_neighbours;

/* In a root block, for the references. */
typedef struct update_part {
    const update_input *input;
    meta_image *image;     /* NULL if it is refused out of hand. */
    vm_assembly *assembly; /* NULL if the app does not have it yet. */
    obj_object *owner;     /* Keeps a collectible one loaded. */
    obj_object *symbols;
    update_plan *plan; /* Once it is made. */
    update_neighbours neighbours;
} update_part;

/* Binds a name as the context would, whatever the version. NULL with BASE_ERROR_NONE if there is none. */
vm_assembly *update_bind(vm_context *context, const char *name, vm_assembly *requester, base_error *error);

/* For update_plan.is_same_import. It knows the renames of the parts that have their plans. */
bool update_is_same_import(const void *neighbours, meta_token live, meta_token rebuilt);
/* The next part to plan, or NULL: for preference one that refers to no other that is still waiting. */
update_part *update_next_to_plan(update_part *parts, size_t count);
/* Tells the loader of the types that a plan renames, and says whether there are any. */
bool update_note_renames(update_plan *plan);

/* Adds a refusal for each type or member that the part newly refers to, and that neither the app nor another
 * part has. May load assemblies. Fails only for want of memory. */
bool update_check_imports(const update_part *part, const update_part *parts, size_t count,
                          update_report *report, base_error *error);

#endif
