/* ModuleBuilder: the tokens by which emitted code refers to types, members, signatures and strings. */
#include "corelib/emit/builder.h"

#include "base/memory.h"

meta_token corelib_finish_row(meta_draft *draft, meta_token token)
{
    base_error error;
    return meta_emit_end(draft, &error) ? token : vm_throw_error(&error);
}

meta_token corelib_signature_row(const corelib_module_argument *argument, meta_table table,
                                 meta_blob signature)
{
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    uint32_t cell = meta_draft_blob(&draft, signature);
    return corelib_finish_row(&draft, meta_draft_reference(&draft, table, &cell));
}

/* Type.FullName puts a backslash before each of these. */
static void unescape(char *name)
{
    char *end = name;
    for (; *name; name++) {
        if (*name == '\\' && name[1] && strchr("\\,+&*[]", name[1])) name++;
        *end++ = *name;
    }
    *end = '\0';
}

static meta_token get_type_reference(const corelib_module_argument *user, const uint16_t *full_name,
                                     const corelib_module_argument *home, meta_token enclosing)
{
    char *copy = corelib_utf8_from_characters(full_name), *name = copy;
    if (!copy) return 0;
    unescape(name);
    const char *name_space = corelib_split_type_name(&name);
    base_error error;
    meta_token type =
        vm_dynamic_type_reference(user->module, home->module->assembly, enclosing, name_space, name, &error);
    base_free(copy);
    return type ? type : vm_throw_error(&error);
}

static meta_token get_type_specification(const corelib_module_argument *user, const uint8_t *signature,
                                         uint32_t size)
{
    return corelib_signature_row(user, META_TABLE_TYPESPEC, (meta_blob){signature, size});
}

/* A definition's own token cannot say which instance of a generic type is meant. */
static meta_token refer_to_member(vm_module *user, meta_token parent, vm_module *home, meta_token member)
{
    if (home == user && meta_token_table(parent) != META_TABLE_TYPESPEC) return member;
    base_error error;
    meta_token row = vm_dynamic_member_reference(user, parent, home, member, &error);
    return row ? row : vm_throw_error(&error);
}

static meta_token get_member_reference(const corelib_module_argument *user,
                                       const corelib_module_argument *home, meta_token parent,
                                       meta_token member)
{
    return refer_to_member(user->module, parent, home->module, member);
}

static meta_token get_method_reference(const corelib_module_argument *user, meta_token parent,
                                       const vm_method *method)
{
    return refer_to_member(user->module, parent, method->module, method->token);
}

static meta_token get_field_reference(const corelib_module_argument *user, meta_token parent,
                                      const corelib_type_argument *owner, meta_token field)
{
    return refer_to_member(user->module, parent, corelib_class_of(owner)->module, field);
}

static meta_token get_reference_by_signature(const corelib_module_argument *user, meta_token parent,
                                             const uint16_t *characters, const uint8_t *signature,
                                             uint32_t size)
{
    char *name = corelib_utf8_from_characters(characters);
    if (!name) return 0;
    meta_draft draft;
    meta_emit_begin(&draft, user->module->image);
    uint32_t cells[] = {parent, meta_draft_string(&draft, name),
                        meta_draft_blob(&draft, (meta_blob){signature, size})};
    base_free(name);
    return corelib_finish_row(&draft, meta_draft_reference(&draft, META_TABLE_MEMBERREF, cells));
}

static meta_token get_string(const corelib_module_argument *user, const uint16_t *characters, uint32_t length)
{
    meta_draft draft;
    meta_emit_begin(&draft, user->module->image);
    meta_blob utf16 = {(const uint8_t *)characters, length * (uint32_t)sizeof *characters};
    return corelib_finish_row(&draft, meta_draft_user_string(&draft, utf16));
}

/* Uninitialized data has no bytes, and is zero. */
static void set_field_data(const corelib_module_argument *argument, meta_token field, const uint8_t *bytes,
                           uint32_t size)
{
    uint8_t *zeros = bytes ? NULL : base_allocate(size);
    if (!bytes && !zeros) {
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
        return;
    }
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    meta_emit_field_data(&draft, field, (meta_blob){bytes ? bytes : zeros, size});
    base_free(zeros);
    corelib_finish_row(&draft, field);
}

const vm_routine corelib_module_builder_routines[] = {
    VM_ROUTINE("ModuleBuilder_GetArrayMethodToken", get_reference_by_signature, 0),
    VM_ROUTINE("ModuleBuilder_GetMemberRef", get_member_reference, 0),
    VM_ROUTINE("ModuleBuilder_GetMemberRefFromSignature", get_reference_by_signature, 0),
    VM_ROUTINE("ModuleBuilder_GetMemberRefOfFieldInfo", get_field_reference, 0),
    VM_ROUTINE("ModuleBuilder_GetMemberRefOfMethodInfo", get_method_reference, 0),
    VM_ROUTINE("ModuleBuilder_GetStringConstant", get_string, 0),
    VM_ROUTINE("ModuleBuilder_GetTokenFromTypeSpec", get_type_specification, 0),
    VM_ROUTINE("ModuleBuilder_GetTypeRef", get_type_reference, 0),
    VM_ROUTINE("ModuleBuilder_SetFieldRVAContent", set_field_data, 0),
    VM_ROUTINES_END,
};
