/* Keeping signatures, and comparing them as metadata has them (ECMA-335 II.23.2). */
#ifndef GRAFT_VM_LOADER_SIGNATURE_H
#define GRAFT_VM_LOADER_SIGNATURE_H

#include "metadata/lookup.h"
#include "vm/loader/resolve.h"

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

#endif
