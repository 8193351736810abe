/* How classes, methods and dispatch tables are put together. Only vm/types and vm/loader include this.
 *
 * Nothing here waits for another thread: see vm_publish. */
#ifndef GRAFT_VM_TYPES_CONSTRUCTION_H
#define GRAFT_VM_TYPES_CONSTRUCTION_H

#include "vm/known.h"
#include "vm/loader/module.h"
#include "vm/loader/name_index.h"
#include "vm/loader/patch.h"
#include "vm/loader/signature.h"
#include "vm/types/class_list.h"
#include "vm/types/dispatch.h"
#include "vm/types/name.h"

/* ---- Classes ---- */

/* A class that is its own definition, with the storage of its element type. */
vm_class *vm_class_new(vm_context *context, vm_class_kind kind, meta_element element_type, base_error *error);
/* Makes the generic parameters of a class's definition or, if it is not NULL, of a method's. */
bool vm_make_parameters(vm_class *class, vm_method *method, const vm_class_list **parameters,
                        base_error *error);

/* Fails with BASE_ERROR_TYPE_LOAD: "Could not load type 'X' from assembly 'Y' because ...". */
bool vm_class_fail(const vm_class *class, base_error *error, const char *reason, ...) BASE_COLD
    BASE_PRINTF(3, 4);

/* The classes whose building waits for this one's. */
typedef struct vm_load_chain {
    const struct vm_load_chain *outer;
    const vm_class *class;
    uint32_t length;
} vm_load_chain;

bool vm_class_build_within(vm_class *class, const vm_load_chain *outer, base_error *error);

/* Stands in for vm_class_load in whatever vm_class_check_conformance needs, since that may lead back to the
 * class being checked. */
BASE_INLINE bool vm_class_build(vm_class *class, base_error *error)
{
    return BASE_LIKELY(vm_class_is_built(class)) || vm_class_build_within(class, NULL, error);
}

/* Where a class's fields go. The pointers are the caller's, for base_free, also after a failure. */
typedef struct vm_layout {
    vm_field *fields;
    uint32_t field_count;
    uint32_t end; /* A struct's size, or the end of an object's last field. */
    uint16_t alignment;
    uint16_t flags;
    /* An object of it gets a spare byte, as an array does, so that a ref just past the buffer keeps it. */
    bool ends_in_buffer;
    uint64_t *references;
} vm_layout;

/* Makes the fields, without their offsets. */
bool vm_declare_fields(vm_class *class, vm_layout *layout, base_error *error);

/* Whether it is an instance of one of the generic interfaces that vectors implement. */
bool vm_class_is_vector_interface(const vm_class *class);
/* Whether two instances of one definition are equal but for what its variance allows. */
bool vm_class_test_variance(vm_class *from, vm_class *to, bool *compatible, base_error *error);
/* Whether it is a reference type; for a generic parameter, whatever its argument is. */
bool vm_class_test_reference(vm_class *class, bool *is_reference, base_error *error);

/* ---- Members ---- */

/* Where a VM_FIELD_DATA of this loaded type is to live. */
void *vm_field_data(const vm_field *field, const vm_class *type, base_error *error);

/* Fills in what every method starts with. */
void vm_method_initialize(vm_method *method, vm_method_kind kind, vm_class *owner, const char *name);
/* Takes its flags, and so its kind, from its row. */
void vm_method_read_flags(vm_method *method);
uint32_t vm_array_method_count(const vm_class *array);
vm_method *vm_array_methods(vm_class *array, base_error *error);

/* A filter on candidates, applied before their signatures are compared. */
typedef bool vm_method_filter(const vm_method *candidate, const void *argument);

typedef struct vm_method_query {
    const char *name;
    const vm_raw_signature *signature;
    vm_method_filter *filter; /* May be NULL. */
    const void *argument;
} vm_method_query;

/* Gives the definition of the next such method that the class itself declares, or NULL. *index starts as
 * VM_NO_MEMBER. The class's arguments are put into the candidates' signatures, and may make overloads alike.
 */
bool vm_class_next_match(vm_class *class, const vm_method_query *query, uint32_t *index, vm_method **found,
                         base_error *error);

BASE_INLINE bool vm_class_first_match(vm_class *class, const vm_method_query *query, vm_method **found,
                                      base_error *error)
{
    return vm_class_next_match(class, query, &(uint32_t){VM_NO_MEMBER}, found, error);
}

/* ---- Dispatch ---- */

extern const vm_dispatch_cache *const vm_empty_dispatch_cache;

/* An answer that a patch can change may be stored only if no patch has come since the work on it was started.
 * Call this under the lock of the class's context, and store before releasing it. */
uint32_t vm_dispatch_generation(void);
bool vm_dispatch_may_remember(uint32_t started);
/* Does nothing if memory is lacking. */
void vm_dispatch_remember_cast(vm_class *from, vm_class *to, bool succeeds, uint32_t started);
/* The next vm_class_interfaces reads the metadata again. Under the context's lock. */
void vm_class_forget_interfaces(vm_class *class);
/* Removes from the live classes' caches what mentions a context that is_dying. */
void vm_dispatch_forget_dying(void);

/* Whether a method with these attributes adds a slot to its class's vtable. */
BASE_INLINE bool vm_attributes_add_slot(uint32_t attributes)
{
    const uint32_t wanted = META_METHOD_VIRTUAL | META_METHOD_NEW_SLOT;
    return (attributes & (wanted | META_METHOD_FINAL | META_METHOD_STATIC)) == wanted;
}

/* A method that a patch removed overrides or implements only what has been removed too. */
BASE_INLINE bool vm_method_may_stand_for(const vm_method *method, const vm_method *declared)
{
    return !vm_method_is_removed(method) || vm_method_is_removed(declared);
}

/* A walk over the MethodImpl rows of a class that override methods of one name, or all if that is NULL. */
typedef struct vm_method_impls {
    vm_class *class;
    const char *name;
    meta_range rows;
    uint32_t index;         /* Of the current row, among those. */
    vm_method *declaration; /* Of the current row, over the class's arguments. NULL after the last. */
} vm_method_impls;

vm_method_impls vm_method_impls_of(vm_class *class, const char *name);
bool vm_method_impls_next(vm_method_impls *walk, base_error *error);
/* The definition of the current row's body. */
vm_method *vm_method_impls_body(const vm_method_impls *walk, base_error *error);

/* Of the virtual methods that match in a built class and its ancestors, gives the nearest definition in the
 * slot that was added last; or NULL. */
bool vm_find_inherited(vm_class *parent, const vm_method_query *query, vm_method **found, base_error *error);
/* Gives the definition that this one overrides by name, or NULL. */
bool vm_find_overridden(vm_method *definition, vm_method **overridden, base_error *error);

/* As vm_find_override, for an interface's method. */
vm_method *vm_find_interface_method(vm_class *class, vm_method *declared, base_error *error);
/* Whether the class or one of its interfaces has anything for an interface's method. A call may still find
 * that it is ambiguous, or abstract again. *found is NULL unless a class has the method. */
bool vm_test_interface_method(vm_class *class, vm_method *declared, vm_method **found, bool *is_present,
                              base_error *error);

#endif
