/* One DLL of a patch that is being applied. */
#ifndef GRAFT_UPDATE_PART_H
#define GRAFT_UPDATE_PART_H

#include "update/plan.h"
#include "update/update.h"

/* In a root block, for the references. */
typedef struct update_part {
    const update_input *input;
    meta_image *image;     /* NULL if it is refused out of hand. */
    vm_assembly *assembly; /* NULL if the app does not have it yet. */
    obj_object *owner;     /* Keeps a collectible one loaded. */
    obj_object *symbols;
    update_plan *plan; /* Once it is made. */
} update_part;

/* Binds a name as the context would, whatever the version. NULL with BASE_ERROR_NONE if there is none. */
vm_assembly *update_bind(vm_context *context, const char *name, vm_assembly *requester, base_error *error);

/* Adds a refusal for each type or member that the part newly refers to, and that neither the app nor another
 * part has. May load assemblies. Fails only for want of memory. */
bool update_check_imports(const update_part *part, const update_part *parts, size_t count,
                          update_report *report, base_error *error);

#endif
