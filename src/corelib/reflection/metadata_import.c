/* MetadataImport: CoreLib's direct view of a module's tables. Most of it answers with an HRESULT. */
#include "corelib/reflection/reflection.h"
#include "vm/loader/patch.h"

#include "metadata/amendments.h"
#include "metadata/attribute.h"
#include "vm/mirrors.h"

static int32_t status_of(bool succeeded)
{
    return succeeded ? 0 : CORELIB_BAD_IMAGE_RESULT;
}

static int32_t row_status(const vm_module *module, meta_token token)
{
    return status_of(meta_token_exists(module->image, token));
}

static int32_t give_blob(meta_blob blob, vm_mirror_blob *result)
{
    *result = (vm_mirror_blob){blob.size, blob.bytes};
    return status_of(blob.bytes != NULL);
}

static bool is_valid_token(const vm_module *module, meta_token token)
{
    meta_blob text;
    if (meta_token_table(token) != META_TABLE_USER_STRING) return meta_token_exists(module->image, token);
    return meta_token_row(token) != 0 && meta_user_string(module->image, token, &text);
}

static int32_t get_name(const vm_module *module, meta_token token, const char **name)
{
    *name = meta_current_name(module->image, token);
    return row_status(module, token);
}

static int32_t get_namespace(const vm_module *module, meta_token token, const char **name_space)
{
    *name_space = meta_current_namespace(module->image, token);
    return row_status(module, token);
}

static int32_t get_signature(const vm_module *module, meta_token token, vm_mirror_blob *signature)
{
    give_blob(meta_signature(module->image, token), signature);
    return status_of(signature->size != 0);
}

static int32_t get_mvid(const vm_module *module, meta_guid *mvid)
{
    *mvid = meta_mvid(module->image);
    return 0;
}

static meta_token parent_of(const meta_image *image, meta_token token)
{
    switch (meta_token_table(token)) {
    case META_TABLE_CUSTOMATTRIBUTE: return meta_cell(image, token, META_CUSTOMATTRIBUTE_PARENT);
    case META_TABLE_GENERICPARAM: return meta_cell(image, token, META_GENERICPARAM_OWNER);
    case META_TABLE_MEMBERREF: return meta_cell(image, token, META_MEMBERREF_CLASS);
    case META_TABLE_METHODSPEC: return meta_cell(image, token, META_METHODSPEC_METHOD);
    case META_TABLE_TYPEDEF: return meta_enclosing_type(image, token);
    default: return meta_owner(image, token);
    }
}

static int32_t get_parent(const vm_module *module, meta_token token, meta_token *parent)
{
    *parent = parent_of(module->image, token);
    if (!*parent) *parent = meta_make_token(META_TABLE_TYPEDEF, 0);
    return row_status(module, token);
}

static int32_t get_field_flags(const vm_module *module, meta_token token, uint32_t *flags)
{
    *flags = meta_flags(module->image, token);
    return row_status(module, token);
}

static int32_t get_generic_parameter_flags(const vm_module *module, meta_token token, uint32_t *flags)
{
    *flags = meta_cell(module->image, token, META_GENERICPARAM_FLAGS);
    return row_status(module, token);
}

static int32_t get_parameter(const vm_module *module, meta_token token, uint32_t *sequence, uint32_t *flags)
{
    *sequence = meta_cell(module->image, token, META_PARAM_SEQUENCE);
    *flags = meta_cell(module->image, token, META_PARAM_FLAGS);
    return row_status(module, token);
}

static int32_t get_event(const vm_module *module, meta_token token, const char **name, uint32_t *flags)
{
    *flags = meta_cell(module->image, token, META_EVENT_FLAGS);
    return get_name(module, token, name);
}

static int32_t get_property(const vm_module *module, meta_token token, const char **name, uint32_t *flags,
                            vm_mirror_blob *signature)
{
    *name = meta_name(module->image, token);
    *flags = meta_cell(module->image, token, META_PROPERTY_FLAGS);
    return get_signature(module, token, signature);
}

static int32_t get_custom_attribute(const vm_module *module, meta_token token, meta_token *constructor,
                                    vm_mirror_blob *arguments)
{
    *constructor = meta_cell(module->image, token, META_CUSTOMATTRIBUTE_CONSTRUCTOR);
    return give_blob(meta_cell_blob(module->image, token, META_CUSTOMATTRIBUTE_VALUE), arguments);
}

static int32_t get_class_layout(const vm_module *module, meta_token type, uint32_t *packing, uint32_t *size)
{
    meta_class_layout(module->image, type, packing, size);
    return 0;
}

static int32_t get_field_offset(const vm_module *module, meta_token type BASE_UNUSED, meta_token field,
                                uint32_t *offset, bool *found)
{
    *found = meta_field_offset(module->image, field, offset);
    return 0;
}

static int32_t get_field_marshal(const vm_module *module, meta_token token, vm_mirror_blob *descriptor)
{
    give_blob(meta_field_marshal(module->image, token), descriptor);
    return 0;
}

static int32_t get_pinvoke_map(const vm_module *module, meta_token method, uint32_t *flags,
                               const char **entry_point, const char **library)
{
    const meta_image *image = module->image;
    meta_token row = meta_impl_map(image, method);
    *flags = meta_cell(image, row, META_IMPLMAP_FLAGS);
    *entry_point = meta_cell_string(image, row, META_IMPLMAP_IMPORT_NAME);
    *library = meta_name(image, meta_cell(image, row, META_IMPLMAP_IMPORT_SCOPE));
    return row_status(module, row);
}

static int32_t get_user_string(const vm_module *module, meta_token token, const void **characters,
                               uint32_t *length)
{
    meta_blob text;
    if (!meta_user_string(module->image, token, &text)) return status_of(false);
    *characters = text.bytes;
    *length = text.size / 2;
    return 0;
}

static int32_t get_default_value(const vm_module *module, meta_token token, uint64_t *value,
                                 const void **characters, uint32_t *length, uint32_t *type)
{
    meta_token row = meta_constant(module->image, token);
    meta_blob blob = meta_cell_blob(module->image, row, META_CONSTANT_VALUE);
    *type = row ? meta_cell(module->image, row, META_CONSTANT_TYPE) : META_ELEMENT_VOID;
    *value = 0;
    *characters = NULL;
    *length = blob.size;
    if (*type == META_ELEMENT_STRING) {
        *characters = blob.bytes;
        *length = blob.size / 2;
    } else if (blob.size) {
        memcpy(value, blob.bytes, BASE_MIN(blob.size, sizeof *value));
    }
    return 0;
}

/* Tokens that are counted in any case, and stored while there is room. */
typedef struct token_list {
    uint32_t *items;
    uint32_t capacity;
    uint32_t count;
} token_list;

static void add(token_list *list, uint32_t item)
{
    if (list->count < list->capacity) list->items[list->count] = item;
    list->count++;
}

static meta_range children_of(const meta_image *image, meta_table table, meta_token parent)
{
    switch (table) {
    case META_TABLE_CUSTOMATTRIBUTE: return meta_custom_attributes(image, parent);
    case META_TABLE_METHODDEF: return meta_method_semantics(image, parent);
    default: return meta_table_rows(image, table);
    }
}

/* The "methods" of a property or event come in pairs: an accessor, and what it is for. */
static void list_children(const meta_image *image, meta_table table, meta_token parent, token_list *list)
{
    if (table == META_TABLE_TYPEDEF) {
        for (meta_token type = 0; (type = meta_next_nested_type(image, parent, type));)
            if (!meta_is_removed(image, type)) add(list, type);
        return;
    }
    if (table == META_TABLE_FIELD) {
        meta_token field;
        for (uint32_t i = 0; (field = meta_member_at(image, parent, table, i)); i++)
            if (!meta_is_removed(image, field)) add(list, field);
        return;
    }
    if (table == META_TABLE_PARAM || table == META_TABLE_PROPERTY || table == META_TABLE_EVENT) {
        meta_members members = meta_declared_members(image, parent, table);
        for (uint32_t i = 0; i < members.count; i++)
            add(list, meta_members_at(&members, i));
        return;
    }
    meta_range rows = children_of(image, table, parent);
    for (meta_token row = rows.first; row < rows.end; row++) {
        if (table == META_TABLE_METHODDEF) {
            add(list, meta_cell(image, row, META_METHODSEMANTICS_METHOD));
            add(list, meta_cell(image, row, META_METHODSEMANTICS_SEMANTICS));
        } else {
            add(list, row);
        }
    }
}

static void enumerate(const vm_module *module, meta_token kind, meta_token parent, uint32_t *count,
                      uint32_t *short_result, corelib_object_slot long_result)
{
    token_list list = {.capacity = *count};
    list.items = short_result;
    list_children(module->image, meta_token_table(kind), parent, &list);
    *count = list.count;
    if (list.count <= list.capacity) return;
    obj_array *array = obj_vector_of(vm_known.int32, list.count);
    if (!array) return;
    list = (token_list){obj_array_data(array), list.count, 0};
    list_children(module->image, meta_token_table(kind), parent, &list);
    *count = BASE_MIN(list.count, list.capacity); /* A patch may have come between. */
    *long_result = &array->header;
}

static uint32_t read_if_present(meta_cursor *cursor)
{
    return cursor->remaining ? meta_read_unsigned(cursor) : 0;
}

static void read_text(meta_cursor *cursor, const uint8_t **bytes, uint32_t *size)
{
    meta_blob text = meta_read_text(cursor);
    *bytes = text.bytes;
    *size = text.size;
}

/* CoreLib has zeroed every result. */
static corelib_bool get_marshal_as(const uint8_t *descriptor, uint32_t size, uint32_t *interop_type,
                                   void *safe_array_type BASE_UNUSED, void *safe_array_name BASE_UNUSED,
                                   void *safe_array_name_size BASE_UNUSED, uint32_t *element_type,
                                   uint32_t *length_parameter, uint32_t *length, const uint8_t **marshaller,
                                   uint32_t *marshaller_size, const uint8_t **cookie, uint32_t *cookie_size,
                                   void *interface_parameter BASE_UNUSED)
{
    meta_cursor cursor = meta_cursor_at((meta_blob){descriptor, size});
    *interop_type = meta_read_byte(&cursor);
    if (*interop_type == META_NATIVE_INLINE_STRING || *interop_type == META_NATIVE_INLINE_ARRAY) {
        *length = meta_read_unsigned(&cursor);
        *element_type = read_if_present(&cursor);
    } else if (*interop_type == META_NATIVE_ARRAY) {
        *element_type = read_if_present(&cursor);
        *length_parameter = read_if_present(&cursor);
        *length = read_if_present(&cursor);
    } else if (*interop_type == META_NATIVE_CUSTOM) {
        meta_read_text(&cursor);
        meta_read_text(&cursor);
        read_text(&cursor, marshaller, marshaller_size);
        read_text(&cursor, cookie, cookie_size);
    }
    return !cursor.failed;
}

/* In an array, which the caller's variable keeps alive. */
static bool add_terminator(const uint8_t **text, uint32_t size)
{
    if (!*text) return true;
    obj_array *copy = obj_vector_new(vm_known.byte_array, (int64_t)size + 1);
    if (copy) *text = memcpy(obj_array_data(copy), *text, size);
    return copy != NULL;
}

/* The first releases of 10.0 have this internal call instead, and read each string up to a zero. */
static corelib_bool get_terminated_marshal_as(const uint8_t *descriptor, uint32_t size,
                                              uint32_t *interop_type, uint32_t *safe_array_type,
                                              const uint8_t **safe_array_name, uint32_t *element_type,
                                              uint32_t *length_parameter, uint32_t *length,
                                              const uint8_t **marshaller, const uint8_t **cookie,
                                              uint32_t *interface_parameter)
{
    uint32_t marshaller_size = 0, cookie_size = 0;
    *safe_array_type = *element_type = *length_parameter = *length = *interface_parameter = 0;
    *safe_array_name = *marshaller = *cookie = NULL;
    return get_marshal_as(descriptor, size, interop_type, NULL, NULL, NULL, element_type, length_parameter,
                          length, marshaller, &marshaller_size, cookie, &cookie_size, NULL) &&
           add_terminator(marshaller, marshaller_size) && add_terminator(cookie, cookie_size);
}

#define IMPORT(name, function) \
    VM_ROUTINE("System.Reflection.MetadataImport::" name, function, VM_ROUTINE_LEAF)

const vm_routine corelib_metadata_import_routines[] = {
    IMPORT("GetClassLayout", get_class_layout),
    IMPORT("GetCustomAttributeProps", get_custom_attribute),
    IMPORT("GetDefaultValue", get_default_value),
    IMPORT("GetEventProps", get_event),
    IMPORT("GetFieldDefProps", get_field_flags),
    IMPORT("GetFieldMarshal", get_field_marshal),
    IMPORT("GetFieldOffset", get_field_offset),
    IMPORT("GetGenericParamProps", get_generic_parameter_flags),
    IMPORT("GetMemberRefProps", get_signature),
    IMPORT("GetName", get_name),
    IMPORT("GetNamespace", get_namespace),
    IMPORT("GetPInvokeMap", get_pinvoke_map),
    IMPORT("GetParamDefProps", get_parameter),
    IMPORT("GetPropertyProps", get_property),
    IMPORT("GetScopeProps", get_mvid),
    IMPORT("GetSigOfFieldDef", get_signature),
    IMPORT("GetSigOfMethodDef", get_signature),
    IMPORT("GetSignatureFromToken", get_signature),
    IMPORT("GetUserString", get_user_string),
    IMPORT("IsValidToken", is_valid_token),
    VM_ROUTINE("System.Reflection.MetadataImport::GetMarshalAs", get_terminated_marshal_as, 0),
    VM_ROUTINE("System.Reflection.MetadataImport::GetMetadataImport", corelib_module_of, 0),
    VM_ROUTINE("System.Reflection.MetadataImport::GetParentToken", get_parent, 0),
    VM_ROUTINE("MetadataImport_Enum", enumerate, 0),
    VM_ROUTINE("MetadataImport_GetMarshalAs", get_marshal_as, 0),
    VM_ROUTINES_END,
};
