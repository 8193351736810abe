#include "update/patch/source_name.h"

#include "metadata/amendments.h"
#include "metadata/print.h"

#include <string.h>

typedef struct printer {
    base_text *text;
    const meta_image *image;
    unsigned depth; /* A damaged image may nest without end. */
} printer;

typedef struct slice {
    const char *start;
    size_t length;
} slice;

/* The C# compiler's names have the form <origin>K__suffix, where K tells what kind of thing it is. */
typedef struct generated_name {
    slice origin;
    char kind; /* 0 for any other name. */
    slice suffix;
} generated_name;

static slice whole(const char *string)
{
    return (slice){string, strlen(string)};
}

static bool strip(slice *name, const char *prefix)
{
    size_t length = strlen(prefix);
    if (name->length < length || memcmp(name->start, prefix, length) != 0) return false;
    *name = (slice){name->start + length, name->length - length};
    return true;
}

static bool equals(slice name, const char *string)
{
    return strip(&name, string) && !name.length;
}

static slice before(slice name, char end)
{
    const char *found = memchr(name.start, end, name.length);
    return found ? (slice){name.start, (size_t)(found - name.start)} : name;
}

static generated_name parse(slice name)
{
    size_t end = 0;
    for (size_t open = 0; end < name.length; end++) {
        open += (name.start[end] == '<') - (size_t)(open && name.start[end] == '>');
        if (!open) break;
    }
    if (!end || end + 1 >= name.length) return (generated_name){0};
    slice suffix = {name.start + end + 2, name.length - end - 2};
    strip(&suffix, "__");
    return (generated_name){{name.start + 1, end - 1}, name.start[end + 1], suffix};
}

static void put(printer *out, const char *string)
{
    base_text_append(out->text, string);
}

/* Where a generated name holds that of an explicit implementation, its dots have become dashes. */
static void put_slice(printer *out, slice name)
{
    for (size_t i = 0; i < name.length; i++)
        base_text_append_char(out->text, (char)(name.start[i] == '-' ? '.' : name.start[i]));
}

/* ---- Types ---- */

/* Without the count of type parameters, and without what the compiler puts before a `file` class. */
static slice simple_name(const meta_image *image, meta_token type)
{
    const char *name = meta_current_name(image, type);
    const char *own = parse(whole(name)).kind == 'F' ? strstr(strrchr(name, '>'), "__") : NULL;
    return before(whole(own ? own + 2 : name), '`');
}

/* The innermost type around this one, or itself, that is in the source; or 0. */
static meta_token written_type(const meta_image *image, meta_token type)
{
    meta_token found = type;
    for (int depth = 0; type && depth < BASE_MAX_NESTING_DEPTH; depth++) {
        bool is_generated = simple_name(image, type).start[0] == '<';
        type = meta_enclosing_type(image, type);
        if (is_generated) found = type;
    }
    return found;
}

bool update_is_generated_type(const meta_image *image, meta_token type)
{
    return written_type(image, type) != type;
}

/* A nested type repeats the parameters of those around it. */
static void print_type_parameters(printer *out, meta_token type, meta_token enclosing)
{
    if (meta_token_table(type) != META_TABLE_TYPEDEF) return;
    meta_range own = meta_generic_params(out->image, type);
    if (enclosing) own.first += meta_range_count(meta_generic_params(out->image, enclosing));
    for (meta_token parameter = own.first; parameter < own.end; parameter++) {
        put(out, parameter == own.first ? "<" : ", ");
        put(out, meta_current_name(out->image, parameter));
        if (parameter + 1 == own.end) put(out, ">");
    }
}

static void print_type(printer *out, meta_token type)
{
    meta_token enclosing = meta_enclosing_type(out->image, type);
    if (enclosing && out->depth++ < BASE_MAX_NESTING_DEPTH)
        print_type(out, enclosing);
    else
        put(out, meta_current_namespace(out->image, type));
    if (enclosing || *meta_current_namespace(out->image, type)) put(out, ".");
    put_slice(out, simple_name(out->image, type));
    print_type_parameters(out, type, enclosing);
}

/* ---- Members ---- */

static const char *operator_of(slice name)
{
    static const char *const operators[][2] = {
        {"Addition", "+"},
        {"Subtraction", "-"},
        {"Multiply", "*"},
        {"Division", "/"},
        {"Modulus", "%"},
        {"Equality", "=="},
        {"Inequality", "!="},
        {"LessThan", "<"},
        {"GreaterThan", ">"},
        {"LessThanOrEqual", "<="},
        {"GreaterThanOrEqual", ">="},
        {"UnaryNegation", "-"},
        {"UnaryPlus", "+"},
        {"LogicalNot", "!"},
        {"OnesComplement", "~"},
        {"Increment", "++"},
        {"Decrement", "--"},
        {"BitwiseAnd", "&"},
        {"BitwiseOr", "|"},
        {"ExclusiveOr", "^"},
        {"LeftShift", "<<"},
        {"RightShift", ">>"},
        {"Implicit", "implicit"},
        {"Explicit", "explicit"},
    };
    if (!strip(&name, "op_")) return NULL;
    for (size_t i = 0; i < BASE_COUNT(operators); i++)
        if (equals(name, operators[i][0])) return operators[i][1];
    return NULL;
}

/* An accessor is named after its property or event. */
static void print_written_member(printer *out, meta_token type, slice name, bool may_be_special)
{
    bool is_static = equals(name, ".cctor"), is_constructor = is_static || equals(name, ".ctor");
    if (is_constructor) put(out, is_static ? "the static initializer of " : "the constructor of ");
    print_type(out, type);
    if (is_constructor) return;
    put(out, ".");
    const char *symbol = may_be_special ? operator_of(name) : NULL;
    if (symbol) {
        base_text_printf(out->text, "operator %s", symbol);
        return;
    }
    size_t qualifier = name.length;
    while (qualifier && !strchr(".-", name.start[qualifier - 1]))
        qualifier--;
    put_slice(out, (slice){name.start, qualifier});
    name = (slice){name.start + qualifier, name.length - qualifier};
    if (may_be_special)
        (void)(strip(&name, "get_") || strip(&name, "set_") || strip(&name, "add_") ||
               strip(&name, "remove_"));
    put_slice(out, name);
}

static void print_member(printer *out, meta_token type, slice name, bool may_be_special)
{
    generated_name parts = parse(name);
    if (!parts.kind || !parts.origin.length || out->depth++ >= BASE_MAX_NESTING_DEPTH) {
        print_written_member(out, type, name, may_be_special);
        return;
    }
    if (parts.kind == '$' && equals(parts.origin, "Main")) {
        put(out, "the top-level statements");
        return;
    }
    if (parts.kind == 'b') put(out, "a lambda in ");
    if (parts.kind == 'g') {
        put(out, "the local function ");
        put_slice(out, before(parts.suffix, '|'));
        put(out, " in ");
    }
    print_member(out, type, parts.origin, strchr("bgd", parts.kind) != NULL);
}

/* A state machine has its method's name, and a closure's lambdas have theirs. */
static void print_generated_type(printer *out, meta_token type, meta_token home)
{
    const char *name = meta_current_name(out->image, type);
    if (home && parse(whole(name)).kind == 'd') {
        print_member(out, home, whole(name), true);
    } else if (home) {
        bool is_closure = strstr(name, "DisplayClass") != NULL;
        put(out, is_closure ? "a closure in " : "generated code in ");
        meta_token method = meta_member_at(out->image, type, META_TABLE_METHODDEF, 1);
        generated_name lambda =
            parse(whole(is_closure && method ? meta_current_name(out->image, method) : ""));
        if (lambda.kind)
            print_member(out, home, lambda.origin, true);
        else
            print_type(out, home);
    } else {
        put(out, strstr(name, "AnonymousType") ? "an anonymous type" : "generated code");
    }
}

/* ---- Overloads ---- */

static void print_signature_type(printer *out, meta_cursor *cursor, meta_token method)
{
    static const char *const keywords[] = {
        [META_ELEMENT_BOOLEAN] = "bool",  [META_ELEMENT_CHAR] = "char", [META_ELEMENT_I1] = "sbyte",
        [META_ELEMENT_U1] = "byte",       [META_ELEMENT_I2] = "short",  [META_ELEMENT_U2] = "ushort",
        [META_ELEMENT_I4] = "int",        [META_ELEMENT_U4] = "uint",   [META_ELEMENT_I8] = "long",
        [META_ELEMENT_U8] = "ulong",      [META_ELEMENT_R4] = "float",  [META_ELEMENT_R8] = "double",
        [META_ELEMENT_STRING] = "string", [META_ELEMENT_I] = "nint",    [META_ELEMENT_U] = "nuint",
        [META_ELEMENT_OBJECT] = "object",
    };
    if (out->depth++ >= BASE_MAX_SIGNATURE_DEPTH) meta_cursor_fail(cursor);
    meta_cursor start = *cursor;
    meta_element element = meta_read_element(cursor);
    if (element < BASE_COUNT(keywords) && keywords[element]) {
        put(out, keywords[element]);
    } else if (element == META_ELEMENT_CLASS || element == META_ELEMENT_VALUETYPE) {
        put_slice(out, simple_name(out->image, meta_read_token(cursor)));
    } else if (element == META_ELEMENT_BYREF || element == META_ELEMENT_SZARRAY) {
        if (element == META_ELEMENT_BYREF) put(out, "ref ");
        print_signature_type(out, cursor, method);
        if (element == META_ELEMENT_SZARRAY) put(out, "[]");
    } else if (element == META_ELEMENT_VAR || element == META_ELEMENT_MVAR) {
        meta_range parameters = meta_generic_params(
            out->image, element == META_ELEMENT_VAR ? meta_owner(out->image, method) : method);
        uint32_t position = meta_read_unsigned(cursor);
        put(out, position < meta_range_count(parameters)
                     ? meta_current_name(out->image, parameters.first + position)
                     : "?");
    } else if (element == META_ELEMENT_GENERICINST) {
        print_signature_type(out, cursor, method);
        for (uint32_t i = 0, count = meta_read_count(cursor); i < count && !cursor->failed; i++) {
            put(out, i ? ", " : "<");
            print_signature_type(out, cursor, method);
        }
        put(out, ">");
    } else {
        *cursor = start;
        meta_print_type(out->text, out->image, cursor, META_PRINT_SHORT);
    }
    out->depth--;
}

static bool is_overloaded(const meta_image *image, meta_token method)
{
    const char *name = meta_current_name(image, method);
    meta_token type = meta_owner(image, method), other;
    for (uint32_t i = 0; (other = meta_member_at(image, type, META_TABLE_METHODDEF, i)); i++)
        if (other != method && strcmp(meta_current_name(image, other), name) == 0) return true;
    return false;
}

static void print_parameters(printer *out, meta_token method)
{
    meta_cursor cursor = meta_cursor_at(meta_signature(out->image, method));
    uint32_t count = meta_read_method_header(&cursor).parameter_count;
    meta_skip_type(&cursor);
    put(out, "(");
    for (uint32_t i = 0; i < count && !cursor.failed; i++) {
        if (i) put(out, ", ");
        print_signature_type(out, &cursor, method);
    }
    put(out, ")");
}

/* ---- Tokens ---- */

static void print_member_row(printer *out, meta_token member, meta_token type)
{
    meta_table table = meta_token_table(member);
    meta_token home = written_type(out->image, type);
    slice name = whole(meta_current_name(out->image, member));
    generated_name parts = parse(name);
    if (home == type || (home && parts.kind && strchr("bg", parts.kind))) {
        print_member(out, home, name,
                     table == META_TABLE_METHODDEF ? meta_flags(out->image, member) & META_METHOD_SPECIAL_NAME
                                                   : table == META_TABLE_MEMBERREF);
        if (table == META_TABLE_METHODDEF && is_overloaded(out->image, member)) print_parameters(out, member);
        return;
    }
    slice variable = parts.kind ? parts.origin : name;
    if (table == META_TABLE_FIELD && variable.length) {
        put(out, "the variable ");
        put_slice(out, variable);
        put(out, " in ");
    }
    print_generated_type(out, type, home);
}

void update_print_source_name(base_text *text, const meta_image *image, meta_token token)
{
    printer out = {text, image, 0};
    meta_token type = 0;
    switch (meta_token_table(token)) {
    case META_TABLE_TYPEDEF:
    case META_TABLE_TYPEREF:
        if (update_is_generated_type(image, token))
            print_generated_type(&out, token, written_type(image, token));
        else
            print_type(&out, token);
        return;
    case META_TABLE_MEMBERREF:
        type = meta_type_definition(image, meta_cell(image, token, META_MEMBERREF_CLASS));
        break;
    case META_TABLE_FIELD:
    case META_TABLE_METHODDEF:
    case META_TABLE_PROPERTY:
    case META_TABLE_EVENT: type = meta_owner(image, token); break;
    default: break;
    }
    if (type)
        print_member_row(&out, token, type);
    else
        meta_print_token(text, image, token, META_PRINT_SHORT);
}
