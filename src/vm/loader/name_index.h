/* Finding a class's own members by name. */
#ifndef GRAFT_VM_LOADER_NAME_INDEX_H
#define GRAFT_VM_LOADER_NAME_INDEX_H

#include "metadata/lookup.h"
#include "vm/types/class.h"

#define VM_NO_MEMBER UINT32_MAX

/* The index of the class's next own member of this name, or VM_NO_MEMBER. Start with that as `previous`.
 * Those that a patch added or removed count too. */
uint32_t vm_class_next_method_named(vm_class *class, const char *name, uint32_t previous);
uint32_t vm_class_next_field_named(vm_class *class, const char *name, uint32_t previous);
/* The same among its MethodImpl rows, by the name of what each overrides. */
uint32_t vm_class_next_override_named(vm_class *class, meta_range rows, const char *name, uint32_t previous);

#endif
