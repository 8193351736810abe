/* TypeBuilder and the builders of its members: the rows that define things. */
#include "corelib/emit/builder.h"

#include "base/memory.h"
#include "vm/loader/module.h"

/* The flags that say what other rows there are, or what the name is. A program's own are ignored. */
enum {
    RESERVED_OF_FIELD =
        META_FIELD_RT_SPECIAL_NAME | META_FIELD_HAS_MARSHAL | META_FIELD_HAS_DEFAULT | META_FIELD_HAS_RVA,
    RESERVED_OF_METHOD =
        META_METHOD_RT_SPECIAL_NAME | META_METHOD_HAS_SECURITY | META_METHOD_REQUIRE_SECURITY_OBJECT,
    RESERVED_OF_PARAM = META_PARAM_HAS_DEFAULT | META_PARAM_HAS_MARSHAL,
    RESERVED_OF_PROPERTY = META_PROPERTY_RT_SPECIAL_NAME | META_PROPERTY_HAS_DEFAULT,
};

/* CoreLib gives <Module> row 0. */
static meta_token type_or_global(meta_token type)
{
    return meta_token_row(type) ? type : META_GLOBAL_TYPE_TOKEN;
}

/* Begins a draft whose row has a name, and gives that name's cell. */
static bool begin_named(meta_draft *draft, const corelib_module_argument *argument,
                        const uint16_t *characters, uint32_t *cell)
{
    char *name = corelib_utf8_from_characters(characters);
    if (!name) return false;
    meta_emit_begin(draft, argument->module->image);
    *cell = meta_draft_string(draft, name);
    base_free(name);
    return true;
}

static bool is_named(const meta_draft *draft, uint32_t cell, const char *name)
{
    return strcmp(meta_string_at(draft->image, cell), name) == 0;
}

static meta_token finish_member(meta_draft *draft, meta_token type, meta_table table, const uint32_t *cells)
{
    meta_token row = meta_draft_member(draft, type_or_global(type), table);
    meta_draft_fill(draft, row, cells);
    return corelib_finish_row(draft, row);
}

static void add_child(const corelib_module_argument *argument, meta_token parent, meta_table table,
                      const uint32_t *cells)
{
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    corelib_finish_row(&draft, meta_draft_child(&draft, parent, table, cells));
}

static void set_only_child(const corelib_module_argument *argument, meta_token parent, meta_table table,
                           const uint32_t *cells)
{
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    meta_emit_only_child(&draft, parent, table, cells);
    corelib_finish_row(&draft, parent);
}

static void set_cell(const corelib_module_argument *argument, meta_token row, meta_column column,
                     uint32_t value)
{
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    meta_draft_cell(&draft, row, column, value);
    corelib_finish_row(&draft, row);
}

/* ---- Types ---- */

static void add_interface(const corelib_module_argument *argument, meta_token type, meta_token interface)
{
    const meta_image *image = argument->module->image;
    meta_range rows = meta_type_interfaces(image, type);
    for (meta_token row = rows.first; row < rows.end; row++)
        if (meta_cell(image, row, META_INTERFACEIMPL_INTERFACE) == interface) return;
    add_child(argument, type, META_TABLE_INTERFACEIMPL, (uint32_t[]){type, interface});
}

static meta_token add_type(meta_image *image, char *name, meta_token base, uint32_t flags,
                           meta_token enclosing)
{
    const char *name_space = corelib_split_type_name(&name);
    if (meta_find_nested_type(image, enclosing, name_space, name))
        return vm_throw_new("System.ArgumentException", "Duplicate type name within an assembly.");
    meta_draft draft;
    meta_emit_begin(&draft, image);
    meta_token type = meta_draft_type(&draft, enclosing, name);
    meta_draft_fill(&draft, type,
                    (uint32_t[]){flags, meta_draft_string(&draft, name),
                                 meta_draft_string(&draft, name_space), base, 0, 0});
    if (enclosing) meta_emit_only_child(&draft, type, META_TABLE_NESTEDCLASS, (uint32_t[]){type, enclosing});
    return corelib_finish_row(&draft, type);
}

/* A list of tokens ends with 0. */
static meta_token define_type(const corelib_module_argument *argument, const uint16_t *full_name,
                              meta_token base, uint32_t flags, meta_token enclosing,
                              const meta_token *interfaces)
{
    char *name = corelib_utf8_from_characters(full_name);
    meta_token type = name ? add_type(argument->module->image, name, base, flags, enclosing) : 0;
    base_free(name);
    for (; interfaces && *interfaces && !vm_exception_is_pending(); interfaces++)
        add_interface(argument, type, *interfaces);
    return type;
}

static void set_base(const corelib_module_argument *argument, meta_token type, meta_token base)
{
    set_cell(argument, type, META_TYPEDEF_EXTENDS, base);
}

static void set_layout(const corelib_module_argument *argument, meta_token type, uint32_t packing,
                       uint32_t size)
{
    set_only_child(argument, type, META_TABLE_CLASSLAYOUT, (uint32_t[]){packing, size, type});
}

/* CoreLib defines all of an owner's in turn and under its lock, so they never move to other rows. */
static meta_token define_generic_parameter(const corelib_module_argument *argument,
                                           const uint16_t *characters, meta_token owner, uint32_t flags,
                                           uint32_t position, const meta_token *constraints)
{
    meta_draft draft;
    uint32_t name;
    if (!begin_named(&draft, argument, characters, &name)) return 0;
    meta_token row =
        meta_draft_child(&draft, owner, META_TABLE_GENERICPARAM, (uint32_t[]){position, flags, owner, name});
    for (; constraints && *constraints; constraints++)
        meta_draft_child(&draft, row, META_TABLE_GENERICPARAMCONSTRAINT, (uint32_t[]){row, *constraints});
    return corelib_finish_row(&draft, row);
}

static void create_type(const corelib_module_argument *argument, meta_token token, corelib_object_slot result)
{
    meta_token type = type_or_global(token);
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    meta_draft_created(&draft, type);
    if (!corelib_finish_row(&draft, type)) return;
    base_error error;
    *result = corelib_type_object(vm_module_class(argument->module, type, &error), &error);
}

/* ---- Fields, properties and events ---- */

static meta_token define_field(const corelib_module_argument *argument, meta_token type,
                               const uint16_t *characters, const uint8_t *signature, uint32_t size,
                               uint32_t flags)
{
    meta_draft draft;
    uint32_t name;
    if (!begin_named(&draft, argument, characters, &name)) return 0;
    flags &= ~(uint32_t)RESERVED_OF_FIELD;
    if (is_named(&draft, name, "value__")) flags |= META_FIELD_SPECIAL_NAME | META_FIELD_RT_SPECIAL_NAME;
    return finish_member(&draft, type, META_TABLE_FIELD,
                         (uint32_t[]){flags, name, meta_draft_blob(&draft, (meta_blob){signature, size})});
}

static void set_field_offset(const corelib_module_argument *argument, meta_token field, uint32_t offset)
{
    set_only_child(argument, field, META_TABLE_FIELDLAYOUT, (uint32_t[]){offset, field});
}

static meta_blob constant_at(meta_element type, const void *value)
{
    static const uint8_t null_reference[4];
    if (!value) return (meta_blob){null_reference, sizeof null_reference};
    if (type != META_ELEMENT_STRING) return (meta_blob){value, vm_storage_size(vm_element_storage(type))};
    const uint16_t *end = value;
    while (*end)
        end++;
    return (meta_blob){value, (uint32_t)((const uint8_t *)end - (const uint8_t *)value)};
}

static void set_constant(const corelib_module_argument *argument, meta_token parent, meta_element type,
                         const void *value)
{
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    meta_emit_constant(&draft, parent, type, constant_at(type, value));
    corelib_finish_row(&draft, parent);
}

static meta_token define_property(const corelib_module_argument *argument, meta_token type,
                                  const uint16_t *characters, uint32_t flags, const uint8_t *signature,
                                  uint32_t size)
{
    meta_draft draft;
    uint32_t name;
    if (!begin_named(&draft, argument, characters, &name)) return 0;
    return finish_member(&draft, type, META_TABLE_PROPERTY,
                         (uint32_t[]){flags & ~(uint32_t)RESERVED_OF_PROPERTY, name,
                                      meta_draft_blob(&draft, (meta_blob){signature, size})});
}

static meta_token define_event(const corelib_module_argument *argument, meta_token type,
                               const uint16_t *characters, uint32_t flags, meta_token handler_type)
{
    meta_draft draft;
    uint32_t name;
    if (!begin_named(&draft, argument, characters, &name)) return 0;
    return finish_member(&draft, type, META_TABLE_EVENT,
                         (uint32_t[]){flags & ~(uint32_t)RESERVED_OF_PROPERTY, name, handler_type});
}

static void add_accessor(const corelib_module_argument *argument, meta_token association, uint32_t semantics,
                         meta_token method)
{
    add_child(argument, association, META_TABLE_METHODSEMANTICS,
              (uint32_t[]){semantics, method, association});
}

/* ---- Methods ---- */

static meta_token define_method(const corelib_module_argument *argument, meta_token type,
                                const uint16_t *characters, const uint8_t *signature, uint32_t size,
                                uint32_t flags)
{
    meta_draft draft;
    uint32_t name;
    if (!begin_named(&draft, argument, characters, &name)) return 0;
    flags &= ~(uint32_t)RESERVED_OF_METHOD;
    if (is_named(&draft, name, ".ctor") || is_named(&draft, name, ".cctor"))
        flags |= META_METHOD_SPECIAL_NAME | META_METHOD_RT_SPECIAL_NAME;
    return finish_member(
        &draft, type, META_TABLE_METHODDEF,
        (uint32_t[]){0, META_IMPL_IL, flags, name, meta_draft_blob(&draft, (meta_blob){signature, size}), 0});
}

static meta_token define_parameter(const corelib_module_argument *argument, meta_token method,
                                   uint32_t sequence, uint32_t flags, const uint16_t *characters)
{
    meta_draft draft;
    uint32_t name;
    if (!begin_named(&draft, argument, characters, &name)) return 0;
    meta_token row = meta_method_param(draft.image, method, sequence);
    if (!row) row = meta_draft_member(&draft, method, META_TABLE_PARAM);
    meta_draft_fill(&draft, row, (uint32_t[]){flags & ~(uint32_t)RESERVED_OF_PARAM, sequence, name});
    return corelib_finish_row(&draft, row);
}

static void set_implementation(const corelib_module_argument *argument, meta_token method, uint32_t flags)
{
    set_cell(argument, method, META_METHODDEF_IMPL_FLAGS, (uint16_t)flags);
}

static void add_override(const corelib_module_argument *argument, meta_token type, meta_token body,
                         meta_token declaration)
{
    add_child(argument, type, META_TABLE_METHODIMPL, (uint32_t[]){type, body, declaration});
}

static void set_import(const corelib_module_argument *argument, const uint16_t *library_name,
                       const uint16_t *entry_name, meta_token method, uint32_t flags)
{
    char *library = corelib_utf8_from_characters(library_name);
    char *entry_point = library ? corelib_utf8_from_characters(entry_name) : NULL;
    if (entry_point) {
        meta_draft draft;
        meta_emit_begin(&draft, argument->module->image);
        meta_emit_import(&draft, method, flags, corelib_blob_of(library), corelib_blob_of(entry_point));
        corelib_finish_row(&draft, method);
    }
    base_free(entry_point);
    base_free(library);
}

static meta_clause clause_of(const vm_mirror_handler *handler)
{
    return (meta_clause){
        .kind = handler->kind,
        .try_offset = handler->try_start,
        .try_length = handler->try_end - handler->try_start,
        .handler_offset = handler->handler_start,
        .handler_length = handler->handler_end - handler->handler_start,
        .catch_type = handler->kind == META_CLAUSE_CATCH ? handler->catch_type : 0,
        .filter_offset = handler->kind == META_CLAUSE_FILTER ? handler->filter_start : 0,
    };
}

/* The fixups are the places of the tokens, which never change here. */
static void set_body(const corelib_module_argument *argument, meta_token method, corelib_bool init_locals,
                     const uint8_t *code, uint32_t code_size, const uint8_t *locals, uint32_t locals_size,
                     uint32_t max_stack, const vm_mirror_handler *handlers, uint32_t count,
                     const int32_t *fixups BASE_UNUSED, uint32_t fixup_count BASE_UNUSED)
{
    if (!code_size) return; /* The method is abstract. */
    meta_image *image = argument->module->image;
    meta_body body = {
        .code = code, .code_size = code_size, .max_stack = max_stack, .init_locals = init_locals};
    body.locals = corelib_signature_row(argument, META_TABLE_STANDALONESIG, (meta_blob){locals, locals_size});
    if (!body.locals) return;
    meta_clause *clauses = base_allocate_array(count, sizeof *clauses);
    const char *fault = code_size > BASE_MAX_METHOD_SIZE ? "the method's body is larger than 16 MB" : NULL;
    for (uint32_t i = 0; clauses && i < count && !fault; i++)
        fault = meta_clause_fault(clauses[i] = clause_of(&handlers[i]), code_size);
    if (!clauses) {
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    } else if (fault) {
        vm_throw_new("System.InvalidProgramException", "%s: %s", meta_name(image, method), fault);
    } else {
        meta_draft draft;
        meta_emit_begin(&draft, image);
        meta_draft_body(&draft, method, &body, clauses, count);
        corelib_finish_row(&draft, method);
    }
    base_free(clauses);
}

static meta_token get_method_instance(const corelib_module_argument *argument, meta_token method,
                                      const uint8_t *arguments, uint32_t size)
{
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    uint32_t cells[] = {method, meta_draft_blob(&draft, (meta_blob){arguments, size})};
    return corelib_finish_row(&draft, meta_draft_reference(&draft, META_TABLE_METHODSPEC, cells));
}

static meta_token get_signature(const corelib_module_argument *argument, const uint8_t *signature,
                                uint32_t size)
{
    return corelib_signature_row(argument, META_TABLE_STANDALONESIG, (meta_blob){signature, size});
}

/* ---- Attributes ---- */

static void add_attribute(const corelib_module_argument *argument, meta_token parent, meta_token constructor,
                          const uint8_t *bytes, uint32_t size)
{
    meta_blob arguments = {bytes, size};
    meta_draft draft;
    meta_emit_begin(&draft, argument->module->image);
    corelib_attribute_outcome outcome =
        corelib_apply_pseudo_attribute(&draft, parent, constructor, arguments);
    if (outcome == CORELIB_ATTRIBUTE_ORDINARY)
        meta_draft_child(&draft, parent, META_TABLE_CUSTOMATTRIBUTE,
                         (uint32_t[]){parent, constructor, meta_draft_blob(&draft, arguments)});
    if (corelib_finish_row(&draft, parent) && outcome == CORELIB_ATTRIBUTE_MALFORMED)
        vm_throw_new("System.ArgumentException", "The arguments of %s are malformed or out of range.",
                     meta_name(argument->module->image,
                               meta_cell(argument->module->image, constructor, META_MEMBERREF_CLASS)));
}

const vm_routine corelib_type_builder_routines[] = {
    VM_ROUTINE("TypeBuilder_AddInterfaceImpl", add_interface, 0),
    VM_ROUTINE("TypeBuilder_DefineCustomAttribute", add_attribute, 0),
    VM_ROUTINE("TypeBuilder_DefineEvent", define_event, 0),
    VM_ROUTINE("TypeBuilder_DefineField", define_field, 0),
    VM_ROUTINE("TypeBuilder_DefineGenericParam", define_generic_parameter, 0),
    VM_ROUTINE("TypeBuilder_DefineMethod", define_method, 0),
    VM_ROUTINE("TypeBuilder_DefineMethodImpl", add_override, 0),
    VM_ROUTINE("TypeBuilder_DefineMethodSemantics", add_accessor, 0),
    VM_ROUTINE("TypeBuilder_DefineMethodSpec", get_method_instance, 0),
    VM_ROUTINE("TypeBuilder_DefineProperty", define_property, 0),
    VM_ROUTINE("TypeBuilder_DefineType", define_type, 0),
    VM_ROUTINE("TypeBuilder_GetTokenFromSig", get_signature, 0),
    VM_ROUTINE("TypeBuilder_SetClassLayout", set_layout, 0),
    VM_ROUTINE("TypeBuilder_SetConstantValue", set_constant, 0),
    VM_ROUTINE("TypeBuilder_SetFieldLayoutOffset", set_field_offset, 0),
    VM_ROUTINE("TypeBuilder_SetMethodIL", set_body, 0),
    VM_ROUTINE("TypeBuilder_SetMethodImpl", set_implementation, 0),
    VM_ROUTINE("TypeBuilder_SetPInvokeData", set_import, 0),
    VM_ROUTINE("TypeBuilder_SetParamInfo", define_parameter, 0),
    VM_ROUTINE("TypeBuilder_SetParentType", set_base, 0),
    VM_ROUTINE("TypeBuilder_TermCreateClass", create_type, 0),
    VM_ROUTINES_END,
};
