/* Finding what a patch has renamed. Such a thing keeps its row, and the name in that row is how its own
 * assembly refers to it (metadata/amendments.h). Other assemblies may have been built against any name that
 * it has had. */
#ifndef GRAFT_VM_LOADER_RENAMES_H
#define GRAFT_VM_LOADER_RENAMES_H

#include "vm/types/class.h"

/* The next name that the rows may have of the class's members that a module refers to by `name`, or NULL.
 * Start with a cursor of 0. Without renames, there is only the name itself. */
const char *vm_next_row_name(const vm_class *class, meta_table table, const vm_module *referrer,
                             const char *name, uint32_t *cursor);

/* As vm_class_next_method_named and vm_class_next_field_named, but by the names that members have now. */
uint32_t vm_class_next_member_called(vm_class *class, meta_table table, const char *name, uint32_t previous);

/* A patch notes both names of a type before it renames that. */
void vm_note_type_name(const char *name);
/* False only if no type was ever renamed from or to this name. */
bool vm_may_be_renamed_type(const char *name);

#endif
