/* From the tokens and signatures in IL and metadata to classes, methods and fields (ECMA-335 II.22, II.23).
 * Nothing returned is loaded, but for a field's owner. A token of the wrong table, or out of range, is an
 * error like any other. */
#ifndef GRAFT_VM_LOADER_RESOLVE_H
#define GRAFT_VM_LOADER_RESOLVE_H

#include "metadata/body.h"
#include "metadata/signature.h"
#include "vm/types/field.h"
#include "vm/types/method.h"

/* What tokens and generic parameters mean. */
typedef struct vm_scope {
    vm_module *module;
    const vm_class_list *class_arguments;
    const vm_class_list *method_arguments;
    vm_dynamic_method *dynamic; /* If set, it resolves the tokens, and signatures may hold type handles. */
} vm_scope;

/* Exactly one is set. */
typedef struct vm_member {
    vm_class *class;
    vm_method *method;
    vm_field *field;
} vm_member;

typedef struct vm_body {
    vm_scope scope;
    meta_body il;
    const vm_signature *locals; /* Its parameters are the locals' types. NULL if there are none. */
} vm_body;

/* A DynamicMethod's side of resolving. These may run managed code. */
struct vm_dynamic_method {
    /* Fills `il`, and gives the blob of the locals' signature. */
    bool (*body)(vm_dynamic_method *self, meta_body *il, meta_blob *locals, base_error *error);
    bool (*member)(vm_dynamic_method *self, meta_token token, vm_member *member, base_error *error);
    bool (*signature)(vm_dynamic_method *self, meta_token token, meta_blob *blob, base_error *error);
    obj_string *(*string)(vm_dynamic_method *self, meta_token token, base_error *error);
};

/* The current IL of a VM_METHOD_IL or VM_METHOD_DYNAMIC. `arena` holds what is decoded. */
bool vm_method_body(vm_method *method, base_arena *arena, vm_body *body, base_error *error);

vm_class *vm_resolve_class(const vm_scope *scope, meta_token token, base_error *error);
vm_method *vm_resolve_method(const vm_scope *scope, meta_token token, base_error *error);
vm_field *vm_resolve_field(const vm_scope *scope, meta_token token, base_error *error);
bool vm_resolve_member(const vm_scope *scope, meta_token token, vm_member *member, base_error *error);
/* The interned string, which lives at least as long as the module. */
obj_string *vm_resolve_string(const vm_scope *scope, meta_token token, base_error *error);
/* A calli's StandAloneSig. The convention of any member function of C++ is META_SIGNATURE_THISCALL. */
const vm_signature *vm_resolve_signature(const vm_scope *scope, meta_token token, base_arena *arena,
                                         base_error *error);

/* Reads one type, with its modifiers, and leaves the cursor after it. */
vm_class *vm_decode_class(const vm_scope *scope, meta_cursor *cursor, base_error *error);
/* A method's, property's or locals' signature. */
const vm_signature *vm_decode_signature(const vm_scope *scope, meta_blob blob, base_arena *arena,
                                        base_error *error);

BASE_INLINE vm_scope vm_class_scope(const vm_class *class)
{
    return (vm_scope){.module = class->module, .class_arguments = class->arguments};
}

/* Whether an argument meets a parameter's constraints, with the scope's arguments put into them. */
bool vm_parameter_test_argument(vm_class *parameter, vm_class *argument, const vm_scope *scope, bool *fits,
                                base_error *error);

#endif
