/* What the loader's files share.
 *
 * Nothing here waits for another thread. A thread computes what it needs with no lock held, and then
 * publishes it; if another was first, its own copy is dropped. So binding may run managed code at any depth,
 * a cycle is always within one thread's own calls, and a failure leaves nothing behind and is tried again. */
#ifndef GRAFT_VM_LOADER_LOADER_H
#define GRAFT_VM_LOADER_LOADER_H

#include "metadata/lookup.h"
#include "vm/known.h"
#include "vm/loader/patch.h"
#include "vm/loader/resolve.h"
#include "vm/types/dispatch.h"
#include "vm/types/name.h"

/* ---- Contexts and modules ---- */

/* As vm_context_allocate, but reports. */
void *vm_allocate(vm_context *context, size_t size, base_error *error);
/* A pointer into this keeps the context alive, as a reference would. May collect. */
void *vm_allocate_anchored(vm_context *context, size_t size, size_t alignment, base_error *error);
obj_object *vm_context_new_owner(void);

/* Which of the two is unloaded first, if either is. Records nothing. */
BASE_INLINE vm_context *vm_context_shorter_lived(vm_context *first, vm_context *second)
{
    if (first->collectible != second->collectible) return first->collectible ? first : second;
    return first->serial >= second->serial ? first : second;
}

/* Keeps `other` loaded for as long as `context` is. */
bool vm_context_depend(vm_context *context, vm_context *other, base_error *error);

/* Fills a pointer that starts as NULL, and returns what it then holds. A NULL value is passed through. */
BASE_INLINE void *vm_publish(void *pointer_address, const void *value)
{
    void *earlier = NULL;
    if (!value || BASE_COMPARE_EXCHANGE((void **)pointer_address, &earlier, (void *)value))
        return (void *)value;
    return earlier;
}

/* Where a module remembers what an existing row means:
 *
 *   AssemblyRef                 the vm_assembly
 *   TypeDef, TypeRef            the vm_class
 *   MethodDef, Field            the vm_method or vm_field of the definition
 *   TypeSpec, MethodSpec        the vm_class or vm_method, unless it mentions a generic parameter
 *   MemberRef                   a method's definition, or one more than a field's index in its class */
BASE_INLINE void **vm_module_slot(const vm_module *module, meta_token token)
{
    meta_table table = meta_token_table(token);
    if (BASE_UNLIKELY(meta_token_row(token) > module->image->rows[table]))
        return meta_added_row_slot(module->image, token);
    return &module->resolved[table][meta_token_row(token) - 1];
}

/* For rows that exist. */
vm_class *vm_module_class(vm_module *module, meta_token type_definition, base_error *error);
vm_method *vm_module_method(vm_module *module, meta_token method_definition, base_error *error);

/* NULL if the context itself has loaded none of that name and culture. */
vm_assembly *vm_context_find_assembly(vm_context *context, const vm_assembly_name *name);
/* Takes over the image, also if it fails. */
vm_assembly *vm_assembly_adopt(vm_context *context, meta_image *image, const char *path, meta_blob symbols,
                               base_error *error);
meta_image *vm_assembly_open(const char *path, base_error *error);
bool vm_assembly_name_equal(const vm_assembly_name *first, const vm_assembly_name *second);
/* Loads CoreLib from the directory. */
bool vm_binder_start(const char *framework_directory, base_error *error);

/* The managed side of binding. Each leaves *assembly NULL if nobody answers, or nobody is listening. */
bool vm_ask_load_override(vm_context *context, const vm_assembly_name *name, vm_assembly **assembly,
                          base_error *error);
bool vm_ask_resolving_event(vm_context *context, const vm_assembly_name *name, vm_assembly **assembly,
                            base_error *error);
bool vm_ask_domain_event(const vm_assembly_name *name, vm_assembly *requester, vm_assembly **assembly,
                         base_error *error);
void vm_raise_load_event(vm_assembly *assembly);

/* ---- CoreLib ---- */

/* The class that an element type stands for by itself, or NULL. */
vm_class *vm_known_element(meta_element element);
/* By a name as vm_corelib_name has it. */
vm_class *vm_corelib_find_class(const char *full_name, base_error *error);
bool vm_class_is_corelib(const vm_class *class, const char *name_space, const char *name);
/* The first needs only the image; the second needs vm_known. */
bool vm_corelib_check_version(const meta_image *image, base_error *error);
bool vm_corelib_check_contract(base_error *error);

/* ---- Classes ---- */

/* A growing list that needs no heap while it is short. Start it zeroed, and do not copy it. */
typedef struct vm_class_buffer {
    vm_class **items;
    uint32_t count;
    uint32_t capacity;
    vm_class *first_items[8];
} vm_class_buffer;

/* A NULL class is taken for a failure that is already reported. */
bool vm_class_buffer_add(vm_class_buffer *buffer, vm_class *class, base_error *error);
/* Frees the buffer. If `ok`, gives its items as a list first. */
bool vm_class_buffer_finish(vm_class_buffer *buffer, bool ok, const vm_class_list **list, base_error *error);

BASE_INLINE uint32_t vm_class_list_count(const vm_class_list *list)
{
    return list ? list->count : 0;
}

bool vm_class_list_has(const vm_class_list *list, const vm_class *class);
/* Whether any item has one of these VM_CLASS_ flags. */
bool vm_class_list_is(const vm_class_list *list, unsigned flags);
/* Fails if an item is something that cannot be a generic argument. */
bool vm_class_list_check_arguments(const vm_class_list *list, base_error *error);

/* A class that is its own definition, with the storage of its element type. */
vm_class *vm_class_new(vm_context *context, vm_class_kind kind, meta_element element_type, base_error *error);
vm_storage vm_element_storage(meta_element element);
uint32_t vm_storage_size(vm_storage storage);
/* Makes the generic parameters of a class's definition or, if it is not NULL, of a method's. */
bool vm_make_parameters(vm_class *class, vm_method *method, const vm_class_list **parameters,
                        base_error *error);
/* The ancestor of a loaded class, itself included, that has this definition; or NULL. */
vm_class *vm_class_ancestor(vm_class *class, const vm_class *definition);

/* Fails with BASE_ERROR_TYPE_LOAD: "Could not load type 'X' from assembly 'Y' because ...". */
bool vm_class_fail(const vm_class *class, base_error *error, const char *reason, ...) BASE_COLD
    BASE_PRINTF(3, 4);

BASE_INLINE vm_scope vm_class_scope(const vm_class *class)
{
    return (vm_scope){.module = class->module, .class_arguments = class->arguments};
}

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

/* The last stage of loading a built class, whose parent is loaded. */
bool vm_class_check_conformance(vm_class *class, base_error *error);
/* The same for a generic method's instance, when IL names it. */
bool vm_check_method_use(const vm_module *user, vm_method *instance, base_error *error);
/* A row that stands for methods left out of a COM interface. It is no method, and no rule holds for it. */
bool vm_is_table_gap(const meta_image *image, meta_token method);
/* Parts of that stage, for a definition. */
bool vm_check_declarations(const vm_class *definition, base_error *error);
bool vm_check_overrides(vm_class *definition, base_error *error);
/* A generic method's definition may ask no more of its arguments than the method that it stands for does. */
bool vm_check_override_constraints(const vm_method *body, const vm_method *declared, base_error *error);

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
bool vm_lay_out(vm_class *class, const vm_class *parent, const vm_load_chain *chain, vm_layout *layout,
                base_error *error);

BASE_INLINE size_t vm_reference_map_size(size_t bytes)
{
    return (bytes / sizeof(void *) / 64 + 1) * sizeof(uint64_t);
}

/* Adds the references among a value's `size` bytes to a map, as if the value were at `offset`. */
void vm_reference_map_add(uint64_t *map, size_t offset, const uint64_t *references, size_t size);

/* Whether it is an instance of one of the generic interfaces that vectors implement. */
bool vm_class_is_vector_interface(const vm_class *class);
/* Whether two instances of one definition are equal but for what its variance allows. */
bool vm_class_test_variance(vm_class *from, vm_class *to, bool *compatible, base_error *error);
/* Whether it is a reference type; for a generic parameter, whatever its argument is. */
bool vm_class_test_reference(vm_class *class, bool *is_reference, base_error *error);
/* Whether an argument meets a parameter's constraints, with the scope's arguments put into them. */
bool vm_parameter_test_argument(vm_class *parameter, vm_class *argument, const vm_scope *scope, bool *fits,
                                base_error *error);

/* ---- Members ---- */

#define VM_NO_MEMBER UINT32_MAX

/* The index of the class's next own member of this name, or VM_NO_MEMBER. Start with that as `previous`.
 * Those that a patch added or removed count too. */
uint32_t vm_class_next_method_named(vm_class *class, const char *name, uint32_t previous);
uint32_t vm_class_next_field_named(vm_class *class, const char *name, uint32_t previous);
/* The same among its MethodImpl rows, by the name of what each overrides. */
uint32_t vm_class_next_override_named(vm_class *class, meta_range rows, const char *name, uint32_t previous);

/* Where a VM_FIELD_DATA of this loaded type is to live. */
void *vm_field_data(const vm_field *field, const vm_class *type, base_error *error);

/* Fills in what every method starts with. */
void vm_method_initialize(vm_method *method, vm_method_kind kind, vm_class *owner, const char *name);
/* Takes its flags, and so its kind, from its row. */
void vm_method_read_flags(vm_method *method);
uint32_t vm_array_method_count(const vm_class *array);
vm_method *vm_array_methods(vm_class *array, base_error *error);

/* ---- Signatures ---- */

typedef struct vm_decoder {
    const vm_scope *scope;
    base_error *error;
    uint32_t depth;
    bool used_arguments; /* Set if the result depends on the scope's generic arguments. */
} vm_decoder;

vm_class *vm_decoder_read_class(vm_decoder *decoder, meta_cursor *cursor);
/* A count, and then that many types. */
const vm_class_list *vm_decoder_read_list(vm_decoder *decoder, meta_cursor *cursor);
vm_class *vm_decoder_resolve_class(vm_decoder *decoder, meta_token token);
/* As vm_decode_signature, into a context's memory. */
const vm_signature *vm_decode_lasting_signature(const vm_scope *scope, meta_blob blob, vm_context *context,
                                                base_error *error);

BASE_INLINE size_t vm_signature_size(size_t parameter_count)
{
    return sizeof(vm_signature) + parameter_count * sizeof(vm_class *);
}

/* A method's or field's signature as metadata has it, and what its class's generic parameters stand for. */
typedef struct vm_raw_signature {
    vm_module *module;
    meta_blob blob;
    const vm_class_list *class_arguments;
} vm_raw_signature;

BASE_INLINE vm_raw_signature vm_raw_signature_of(vm_module *module, meta_token token, const vm_class *seen_in)
{
    return (vm_raw_signature){module, meta_signature(module->image, token), seen_in->arguments};
}

/* Compares custom modifiers too. `method_parameters` are those of either method. */
bool vm_signatures_match(const vm_raw_signature *first, const vm_raw_signature *second,
                         const vm_class_list *method_parameters, bool *equal, base_error *error);
/* The same for the type with which each blob starts. */
bool vm_types_match(const vm_raw_signature *first, const vm_raw_signature *second,
                    const vm_class_list *method_parameters, bool *equal, base_error *error);

/* Whether a method will do, judged before its signature is. */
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
 * Ask under the lock of the class's context, and store before releasing it. */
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

/* Both give the method to run in a loaded class, without a generic method's own arguments. */
vm_method *vm_find_override(vm_class *class, vm_method *declared, base_error *error);
vm_method *vm_find_interface_method(vm_class *class, vm_method *declared, base_error *error);
/* Whether the class or one of its interfaces has anything for an interface's method. A call may still find
 * that it is ambiguous, or abstract again. *found is NULL unless a class has the method. */
bool vm_test_interface_method(vm_class *class, vm_method *declared, vm_method **found, bool *is_present,
                              base_error *error);

#endif
