#include "metadata/print.h"

#include "metadata/amendments.h"

/* TypeSpecs that each mention another twice would otherwise print as a name of exponential length. */
enum {
    MAX_TYPE_SPECS = 256
};

typedef struct printer {
    base_text *text;
    const meta_image *image;
    const meta_namer *namer; /* Or NULL. */
    bool is_full;
    unsigned depth;
    unsigned type_specs;
} printer;

static void print_token(printer *out, meta_token token);
static void print_type(printer *out, meta_cursor *cursor);

static void put(printer *out, const char *string)
{
    base_text_append(out->text, string);
}

static void print_name(printer *out, meta_token token)
{
    if (out->namer)
        out->namer->print(out->namer, out->text, token);
    else
        put(out, meta_current_name(out->image, token));
}

static void print_scope(printer *out, meta_token scope)
{
    meta_table table = meta_token_table(scope);
    if (table != META_TABLE_ASSEMBLYREF && table != META_TABLE_MODULEREF && table != META_TABLE_FILE)
        scope = META_ASSEMBLY_TOKEN;
    put(out, "[");
    put(out, meta_name(out->image, scope));
    put(out, "]");
}

static void print_named_type(printer *out, meta_token type, unsigned nesting)
{
    meta_token enclosing = meta_enclosing_type(out->image, type);
    if (nesting == BASE_MAX_NESTING_DEPTH) {
        put(out, "?/");
    } else if (enclosing) {
        print_named_type(out, enclosing, nesting + 1);
        put(out, "/");
    } else if (out->is_full) {
        bool is_exported = meta_token_table(type) == META_TABLE_EXPORTEDTYPE;
        print_scope(out, is_exported ? meta_cell(out->image, type, META_EXPORTEDTYPE_IMPLEMENTATION)
                                     : meta_cell(out->image, type, META_TYPEREF_SCOPE));
    }
    const char *name_space = (out->namer ? meta_namespace : meta_current_namespace)(out->image, type);
    put(out, name_space);
    if (name_space[0]) put(out, ".");
    print_name(out, type);
}

static void print_types(printer *out, meta_cursor *cursor, uint32_t count, const char *open,
                        const char *close)
{
    put(out, open);
    for (uint32_t i = 0; i < count && !cursor->failed; i++) {
        if (i) put(out, ", ");
        print_type(out, cursor);
    }
    put(out, close);
}

static void print_method_signature(printer *out, meta_cursor *cursor)
{
    static const char *const kinds[META_SIGNATURE_KIND_MASK + 1] = {
        [META_SIGNATURE_CDECL] = "cdecl ",         [META_SIGNATURE_STDCALL] = "stdcall ",
        [META_SIGNATURE_THISCALL] = "thiscall ",   [META_SIGNATURE_FASTCALL] = "fastcall ",
        [META_SIGNATURE_VARARG] = "vararg ",       [META_SIGNATURE_PROPERTY] = "property ",
        [META_SIGNATURE_UNMANAGED] = "unmanaged ",
    };
    meta_method_header header = meta_read_method_header(cursor);
    const char *kind = kinds[header.convention & META_SIGNATURE_KIND_MASK];
    if (header.convention & META_SIGNATURE_HAS_THIS) put(out, "instance ");
    if (header.convention & META_SIGNATURE_EXPLICIT_THIS) put(out, "explicit ");
    if (kind) put(out, kind);
    if (header.generic_count) base_text_printf(out->text, "generic(%u) ", header.generic_count);
    print_type(out, cursor);
    print_types(out, cursor, header.parameter_count, "(", ")");
}

static void print_array_shape(printer *out, meta_cursor *cursor)
{
    meta_cursor details = *cursor;
    uint32_t rank = meta_read_array_shape(cursor);
    put(out, rank > 1 ? "[" : rank ? "[*" : "[?");
    for (uint32_t i = 1; i < rank; i++)
        put(out, ",");
    if (rank && out->is_full) {
        meta_read_unsigned(&details);
        for (uint32_t sizes = meta_read_count(&details); sizes; sizes--)
            base_text_printf(out->text, " size %u", meta_read_unsigned(&details));
        for (uint32_t bounds = meta_read_count(&details); bounds; bounds--)
            base_text_printf(out->text, " from %d", meta_read_signed(&details));
    }
    put(out, "]");
}

static void print_element(printer *out, meta_cursor *cursor, meta_element element)
{
    switch (element) {
    case META_ELEMENT_PTR:
    case META_ELEMENT_BYREF:
    case META_ELEMENT_SZARRAY:
        print_type(out, cursor);
        put(out, element == META_ELEMENT_PTR ? "*" : element == META_ELEMENT_BYREF ? "&" : "[]");
        break;
    case META_ELEMENT_PINNED:
    case META_ELEMENT_SENTINEL:
        put(out, element == META_ELEMENT_PINNED ? "pinned " : "..., ");
        print_type(out, cursor);
        break;
    case META_ELEMENT_VALUETYPE:
    case META_ELEMENT_CLASS:
        if (out->is_full) put(out, element == META_ELEMENT_CLASS ? "class " : "valuetype ");
        print_token(out, meta_read_token(cursor));
        break;
    case META_ELEMENT_VAR: base_text_printf(out->text, "!%u", meta_read_unsigned(cursor)); break;
    case META_ELEMENT_MVAR: base_text_printf(out->text, "!!%u", meta_read_unsigned(cursor)); break;
    case META_ELEMENT_INTERNAL:
        meta_read_u64(cursor);
        put(out, "handle");
        break;
    case META_ELEMENT_ARRAY:
        print_type(out, cursor);
        print_array_shape(out, cursor);
        break;
    case META_ELEMENT_GENERICINST:
        print_type(out, cursor);
        print_types(out, cursor, meta_read_count(cursor), "<", ">");
        break;
    case META_ELEMENT_FNPTR:
        put(out, "method ");
        print_method_signature(out, cursor);
        break;
    default: {
        const char *name = meta_element_name(element);
        put(out, name ? name : "?");
        if (!name) meta_cursor_fail(cursor);
    }
    }
}

static void print_type(printer *out, meta_cursor *cursor)
{
    if (out->depth++ >= BASE_MAX_SIGNATURE_DEPTH) meta_cursor_fail(cursor);
    meta_modifier modifier;
    while (out->is_full && meta_read_modifier(cursor, &modifier)) {
        put(out, modifier.required ? "modreq(" : "modopt(");
        print_token(out, modifier.type);
        put(out, ") ");
    }
    print_element(out, cursor, meta_read_element(cursor));
    out->depth--;
}

static void print_signature(printer *out, meta_blob signature)
{
    meta_cursor cursor = meta_cursor_at(signature), rest = cursor;
    switch (meta_read_byte(&rest) & META_SIGNATURE_KIND_MASK) {
    case META_SIGNATURE_FIELD: print_type(out, &rest); break;
    case META_SIGNATURE_LOCALS: print_types(out, &rest, meta_read_count(&rest), "locals(", ")"); break;
    case META_SIGNATURE_INSTANTIATION: print_types(out, &rest, meta_read_count(&rest), "<", ">"); break;
    default: print_method_signature(out, &cursor);
    }
}

/* instance is the member's MethodSpec, or 0. */
static void print_member(printer *out, meta_token member, meta_token instance)
{
    meta_token owner = meta_cell(out->image, member, META_MEMBERREF_CLASS);
    /* A vararg call site's parent is the method itself. */
    if (meta_token_table(owner) == META_TABLE_METHODDEF) owner = meta_owner(out->image, owner);
    print_token(out, owner ? owner : meta_owner(out->image, member));
    put(out, "::");
    print_name(out, member);
    if (instance) print_signature(out, meta_signature(out->image, instance));
    if (!out->is_full || meta_token_table(member) == META_TABLE_EVENT) return;
    put(out, " ");
    print_signature(out, meta_signature(out->image, member));
}

/* Unit by unit, since converting to UTF-8 would make all lone surrogates look alike. */
static void print_user_string(printer *out, meta_blob utf16)
{
    put(out, "\"");
    for (uint32_t at = 0; at < utf16.size; at += 2) {
        uint16_t unit = base_read16(utf16.bytes + at);
        if (unit == '"' || unit == '\\') put(out, "\\");
        if (unit >= ' ' && unit <= '~')
            base_text_append_char(out->text, (char)unit);
        else
            base_text_printf(out->text, "\\u%04x", unit);
    }
    put(out, "\"");
}

static void print_token(printer *out, meta_token token)
{
    meta_blob utf16;
    if (meta_user_string(out->image, token, &utf16)) {
        print_user_string(out, utf16);
        return;
    }
    switch (meta_token_exists(out->image, token) ? meta_token_table(token) : META_TABLE_NONE) {
    case META_TABLE_NONE: put(out, "?"); break;
    case META_TABLE_TYPEDEF:
    case META_TABLE_TYPEREF:
    case META_TABLE_EXPORTEDTYPE: print_named_type(out, token, 0); break;
    case META_TABLE_FIELD:
    case META_TABLE_METHODDEF:
    case META_TABLE_MEMBERREF:
    case META_TABLE_PROPERTY:
    case META_TABLE_EVENT: print_member(out, token, 0); break;
    case META_TABLE_METHODSPEC:
        print_member(out, meta_cell(out->image, token, META_METHODSPEC_METHOD), token);
        break;
    case META_TABLE_STANDALONESIG: print_signature(out, meta_signature(out->image, token)); break;
    case META_TABLE_TYPESPEC: {
        meta_cursor cursor = meta_cursor_at(meta_signature(out->image, token));
        if (out->type_specs++ >= MAX_TYPE_SPECS) meta_cursor_fail(&cursor);
        print_type(out, &cursor);
        break;
    }
    default: {
        const char *name = meta_name(out->image, token);
        put(out, name[0] ? name : meta_table_name(meta_token_table(token)));
    }
    }
}

static printer new_printer(base_text *text, const meta_image *image, meta_print_style style)
{
    return (printer){.text = text, .image = image, .is_full = style == META_PRINT_FULL};
}

void meta_print_token(base_text *text, const meta_image *image, meta_token token, meta_print_style style)
{
    printer out = new_printer(text, image, style);
    print_token(&out, token);
}

void meta_print_renamed(base_text *text, const meta_image *image, meta_token token, const meta_namer *namer)
{
    printer out = new_printer(text, image, META_PRINT_FULL);
    out.namer = namer;
    print_token(&out, token);
}

void meta_print_signature(base_text *text, const meta_image *image, meta_blob signature,
                          meta_print_style style)
{
    printer out = new_printer(text, image, style);
    print_signature(&out, signature);
}

void meta_print_type(base_text *text, const meta_image *image, meta_cursor *cursor, meta_print_style style)
{
    printer out = new_printer(text, image, style);
    print_type(&out, cursor);
}

bool meta_fail(const meta_image *image, meta_token token, base_error *error, const char *format, ...)
{
    if (!error) return false;
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(error, BASE_ERROR_BAD_IMAGE, format, arguments);
    va_end(arguments);
    if (token) {
        base_text member = {0};
        meta_print_token(&member, image, token, META_PRINT_SHORT);
        /* A very long name must not push the reason out of the message. */
        base_error_add_context(error, "%.200s", base_text_string(&member));
        base_text_free(&member);
    }
    return base_error_add_context(error, "%s", image->name);
}
