/* The attributes that a compiler would not have stored as such. Reflection makes them up again from the flags
 * and rows. */
#include "corelib/emit/builder.h"

#include "manifest/manifest.h"
#include "metadata/attribute.h"

enum {
    MOST_NAMED_ARGUMENTS = 16,
    LARGEST_PACKING = 128,
    /* The enums of System.Runtime.InteropServices. */
    LAYOUT_SEQUENTIAL = 0,
    LAYOUT_EXPLICIT = 2,
    CHAR_SET_ANSI = 2,
    CHAR_SET_AUTO = 4,
    CONVENTION_WINAPI = 1,
    CONVENTION_SHIFT = 8,
};

typedef struct argument {
    meta_blob name;
    uint32_t number;
    meta_blob text;
} argument;

typedef struct attribute {
    meta_draft *draft;
    meta_token parent;
    argument first; /* No such attribute has more than one that is not named. */
    argument named[MOST_NAMED_ARGUMENTS];
    uint32_t named_count;
} attribute;

/* ---- Arguments ---- */

/* Every enum here has 32 bits. */
static void read_value(meta_cursor *cursor, unsigned type, argument *value)
{
    switch (type) {
    case META_ELEMENT_BOOLEAN: value->number = meta_read_byte(cursor); break;
    case META_ELEMENT_I2: value->number = meta_read_u16(cursor); break;
    case META_ELEMENT_STRING:
    case META_ARGUMENT_TYPE: value->text = meta_read_text(cursor); break;
    default: value->number = meta_read_u32(cursor);
    }
}

static bool read_arguments(attribute *self, meta_token constructor, meta_blob blob)
{
    meta_cursor signature = meta_cursor_at(meta_signature(self->draft->image, constructor));
    meta_cursor cursor = meta_cursor_at(blob);
    if (meta_read_u16(&cursor) != META_ATTRIBUTE_PROLOG) return false;
    if (meta_read_method_header(&signature).parameter_count) {
        meta_skip_type(&signature);
        read_value(&cursor, meta_read_element(&signature), &self->first);
    }
    self->named_count = cursor.remaining ? meta_read_u16(&cursor) : 0;
    if (self->named_count > MOST_NAMED_ARGUMENTS) return false;
    for (uint32_t i = 0; i < self->named_count; i++) {
        meta_read_byte(&cursor); /* Whether it is a field or a property. */
        uint8_t type = meta_read_byte(&cursor);
        if (type == META_ARGUMENT_ENUM) meta_read_text(&cursor);
        self->named[i].name = meta_read_text(&cursor);
        read_value(&cursor, type, &self->named[i]);
    }
    return !cursor.failed;
}

/* NULL if it was not given. */
static const argument *named(const attribute *self, manifest_names name)
{
    for (uint32_t i = 0; i < self->named_count; i++)
        if (manifest_text_is_named(self->named[i].name, name)) return &self->named[i];
    return NULL;
}

static uint32_t number_or(const attribute *self, manifest_names name, uint32_t otherwise)
{
    const argument *given = named(self, name);
    return given ? given->number : otherwise;
}

static meta_blob text_of(const attribute *self, manifest_names name)
{
    const argument *given = named(self, name);
    return given ? given->text : (meta_blob){0};
}

/* ---- Each attribute. False means that an argument is out of range. ---- */

static bool apply_method_impl(const attribute *self)
{
    uint32_t flags = self->first.number | number_or(self, MANIFEST_NAMES_METHOD_CODE_TYPE, META_IMPL_IL);
    meta_draft_cell(self->draft, self->parent, META_METHODDEF_IMPL_FLAGS, (uint16_t)flags);
    return true;
}

static uint32_t switch_flags(const attribute *self, manifest_names name, uint32_t on, uint32_t off)
{
    const argument *given = named(self, name);
    return !given ? 0 : given->number ? on : off;
}

static bool apply_dll_import(const attribute *self)
{
    uint32_t char_set = number_or(self, MANIFEST_NAMES_CHAR_SET, 0);
    uint32_t convention = number_or(self, MANIFEST_NAMES_CALLING_CONVENTION, CONVENTION_WINAPI);
    uint32_t flags = (convention << CONVENTION_SHIFT & META_PINVOKE_CALL_MASK) |
                     switch_flags(self, MANIFEST_NAMES_EXACT_SPELLING, META_PINVOKE_NO_MANGLE, 0) |
                     switch_flags(self, MANIFEST_NAMES_SET_LAST_ERROR, META_PINVOKE_SET_LAST_ERROR, 0) |
                     switch_flags(self, MANIFEST_NAMES_BEST_FIT_MAPPING, META_PINVOKE_BEST_FIT_ON,
                                  META_PINVOKE_BEST_FIT_OFF) |
                     switch_flags(self, MANIFEST_NAMES_THROW_ON_UNMAPPABLE_CHAR,
                                  META_PINVOKE_THROW_ON_UNMAPPABLE_ON, META_PINVOKE_THROW_ON_UNMAPPABLE_OFF);
    if (char_set >= CHAR_SET_ANSI && char_set <= CHAR_SET_AUTO)
        flags |= (char_set - 1) * META_PINVOKE_CHARSET_ANSI;
    if (!self->first.text.size) return false;
    meta_blob entry_point = text_of(self, MANIFEST_NAMES_ENTRY_POINT);
    if (!entry_point.size) entry_point = corelib_blob_of(meta_name(self->draft->image, self->parent));
    meta_emit_import(self->draft, self->parent, flags, self->first.text, entry_point);
    meta_emit_flags(self->draft, self->parent, META_METHODDEF_IMPL_FLAGS, META_IMPL_PRESERVE_SIG,
                    number_or(self, MANIFEST_NAMES_PRESERVE_SIG, true) ? META_IMPL_PRESERVE_SIG : 0);
    return true;
}

static bool apply_struct_layout(const attribute *self)
{
    uint32_t kind = self->first.number, char_set = number_or(self, MANIFEST_NAMES_CHAR_SET, 0);
    uint32_t packing, size;
    meta_class_layout(self->draft->image, self->parent, &packing, &size);
    packing = number_or(self, MANIFEST_NAMES_PACK, packing);
    size = number_or(self, MANIFEST_NAMES_SIZE, size);
    if (packing > LARGEST_PACKING || (packing & (packing - 1)) || size > INT32_MAX) return false;
    meta_emit_flags(self->draft, self->parent, META_TYPEDEF_FLAGS, META_TYPE_LAYOUT_MASK,
                    kind == LAYOUT_SEQUENTIAL ? META_TYPE_SEQUENTIAL_LAYOUT
                    : kind == LAYOUT_EXPLICIT ? META_TYPE_EXPLICIT_LAYOUT
                                              : META_TYPE_AUTO_LAYOUT);
    if (char_set >= CHAR_SET_ANSI && char_set <= CHAR_SET_AUTO)
        meta_emit_flags(self->draft, self->parent, META_TYPEDEF_FLAGS, META_TYPE_STRING_FORMAT_MASK,
                        (char_set - CHAR_SET_ANSI) * META_TYPE_UNICODE_CLASS);
    if (packing || size)
        meta_emit_only_child(self->draft, self->parent, META_TABLE_CLASSLAYOUT,
                             (uint32_t[]){packing, size, self->parent});
    return true;
}

static bool apply_field_offset(const attribute *self)
{
    if (self->first.number > INT32_MAX) return false;
    meta_emit_only_child(self->draft, self->parent, META_TABLE_FIELDLAYOUT,
                         (uint32_t[]){self->first.number, self->parent});
    return true;
}

static void put_number(base_text *descriptor, uint32_t number)
{
    meta_compressed compressed = meta_compress(number);
    base_text_append_bytes(descriptor, (const char *)compressed.bytes, compressed.size);
}

static void put_text(base_text *descriptor, meta_blob text)
{
    put_number(descriptor, text.size);
    if (text.size) base_text_append_bytes(descriptor, (const char *)text.bytes, text.size);
}

/* ECMA-335 II.23.4. After a length, a last number says whether the parameter's index counts. */
static void describe_array(const attribute *self, base_text *descriptor)
{
    const argument *index = named(self, MANIFEST_NAMES_SIZE_PARAM_INDEX);
    const argument *length = named(self, MANIFEST_NAMES_SIZE_CONST);
    put_number(descriptor, number_or(self, MANIFEST_NAMES_ARRAY_SUB_TYPE, META_NATIVE_UNSTATED));
    if (index || length) put_number(descriptor, index ? index->number : 0);
    if (!length) return;
    put_number(descriptor, length->number);
    put_number(descriptor, index != NULL);
}

static bool describe_marshalling(const attribute *self, base_text *descriptor)
{
    const argument *length = named(self, MANIFEST_NAMES_SIZE_CONST);
    const argument *element = named(self, MANIFEST_NAMES_ARRAY_SUB_TYPE);
    meta_blob marshaller = text_of(self, MANIFEST_NAMES_MARSHAL_TYPE);
    put_number(descriptor, self->first.number);
    switch (self->first.number) {
    case META_NATIVE_ARRAY: describe_array(self, descriptor); return true;
    case META_NATIVE_INLINE_STRING:
    case META_NATIVE_INLINE_ARRAY:
        put_number(descriptor, length ? length->number : 1);
        if (element) put_number(descriptor, element->number);
        return length || self->first.number == META_NATIVE_INLINE_ARRAY;
    case META_NATIVE_CUSTOM:
        if (!marshaller.size) marshaller = text_of(self, MANIFEST_NAMES_MARSHAL_TYPE_REF);
        put_text(descriptor, (meta_blob){0}); /* These two are COM's. */
        put_text(descriptor, (meta_blob){0});
        put_text(descriptor, marshaller);
        put_text(descriptor, text_of(self, MANIFEST_NAMES_MARSHAL_COOKIE));
        return marshaller.size != 0;
    default: return true;
    }
}

static bool apply_marshal_as(const attribute *self)
{
    base_text descriptor = {0};
    bool ok = describe_marshalling(self, &descriptor);
    self->draft->has_failed |= descriptor.failed;
    if (ok)
        meta_emit_marshalling(self->draft, self->parent,
                              (meta_blob){(const uint8_t *)descriptor.data, (uint32_t)descriptor.length});
    base_text_free(&descriptor);
    return ok;
}

/* Each is a flag, or has a function. The column's table is what it can be put on. */
static const struct pseudo_attribute {
    manifest_role role;
    meta_column flags;
    uint32_t flag;
    bool (*apply)(const attribute *self);
} pseudo_attributes[] = {
    {MANIFEST_COM_IMPORT, META_TYPEDEF_FLAGS, META_TYPE_IMPORT, NULL},
    {MANIFEST_SERIALIZABLE, META_TYPEDEF_FLAGS, META_TYPE_SERIALIZABLE, NULL},
    {MANIFEST_SPECIAL_NAME, META_TYPEDEF_FLAGS, META_TYPE_SPECIAL_NAME, NULL},
    {MANIFEST_STRUCT_LAYOUT, META_TYPEDEF_FLAGS, 0, apply_struct_layout},
    {MANIFEST_FIELD_OFFSET, META_FIELD_FLAGS, 0, apply_field_offset},
    {MANIFEST_MARSHAL_AS, META_FIELD_FLAGS, 0, apply_marshal_as},
    {MANIFEST_NON_SERIALIZED, META_FIELD_FLAGS, META_FIELD_NOT_SERIALIZED, NULL},
    {MANIFEST_SPECIAL_NAME, META_FIELD_FLAGS, META_FIELD_SPECIAL_NAME, NULL},
    {MANIFEST_DLL_IMPORT, META_METHODDEF_FLAGS, 0, apply_dll_import},
    {MANIFEST_METHOD_IMPL, META_METHODDEF_IMPL_FLAGS, 0, apply_method_impl},
    {MANIFEST_PRESERVE_SIG, META_METHODDEF_IMPL_FLAGS, META_IMPL_PRESERVE_SIG, NULL},
    {MANIFEST_SPECIAL_NAME, META_METHODDEF_FLAGS, META_METHOD_SPECIAL_NAME, NULL},
    {MANIFEST_IN, META_PARAM_FLAGS, META_PARAM_IN, NULL},
    {MANIFEST_MARSHAL_AS, META_PARAM_FLAGS, 0, apply_marshal_as},
    {MANIFEST_OPTIONAL, META_PARAM_FLAGS, META_PARAM_OPTIONAL, NULL},
    {MANIFEST_OUT, META_PARAM_FLAGS, META_PARAM_OUT, NULL},
    {MANIFEST_SPECIAL_NAME, META_PROPERTY_FLAGS, META_PROPERTY_SPECIAL_NAME, NULL},
    {MANIFEST_SPECIAL_NAME, META_EVENT_FLAGS, META_PROPERTY_SPECIAL_NAME, NULL},
};

corelib_attribute_outcome corelib_apply_pseudo_attribute(meta_draft *draft, meta_token parent,
                                                         meta_token constructor, meta_blob arguments)
{
    meta_token type = meta_cell(draft->image, constructor, META_MEMBERREF_CLASS);
    for (size_t i = 0; i < BASE_COUNT(pseudo_attributes); i++) {
        const struct pseudo_attribute *known = &pseudo_attributes[i];
        if (meta_column_schemas[known->flags].table != meta_token_table(parent) ||
            !manifest_type_has_role(draft->image, type, known->role))
            continue;
        attribute self = {.draft = draft, .parent = parent};
        if (!known->apply)
            meta_emit_flags(draft, parent, known->flags, 0, known->flag);
        else if (!read_arguments(&self, constructor, arguments) || !known->apply(&self))
            return CORELIB_ATTRIBUTE_MALFORMED;
        return CORELIB_ATTRIBUTE_APPLIED;
    }
    return CORELIB_ATTRIBUTE_ORDINARY;
}
