#include "base/unicode.h"
#include "vm/types/construction.h"

#include <string.h>

enum {
    /* A type that doubles its arguments at each level has a name of exponential length. */
    MAX_NAME_LENGTH = 1 << 16,
};

typedef struct printer {
    base_text *text;
    size_t limit; /* No type is begun past this length. */
    vm_spelling how;
    bool is_in_list;
} printer;

static void print_class(const printer *self, const vm_class *class);

static void print_list(const printer *self, vm_class *const *items, uint32_t count, const char *brackets)
{
    printer inner = *self;
    inner.is_in_list = true;
    base_text_append_char(self->text, brackets[0]);
    for (uint32_t i = 0; i < count; i++) {
        if (i) base_text_append_char(self->text, ',');
        print_class(&inner, items[i]);
    }
    base_text_append_char(self->text, brackets[1]);
}

static void print_arguments(const printer *self, const vm_class_list *arguments)
{
    if (arguments)
        print_list(self, arguments->items, arguments->count, self->how == VM_SPELL_AS_DOTNET ? "[]" : "<>");
}

static const char *keyword_of(const vm_class *class)
{
    static const char *const keywords[] = {
        [META_ELEMENT_VOID] = "void",     [META_ELEMENT_BOOLEAN] = "bool",  [META_ELEMENT_CHAR] = "char",
        [META_ELEMENT_I1] = "sbyte",      [META_ELEMENT_U1] = "byte",       [META_ELEMENT_I2] = "short",
        [META_ELEMENT_U2] = "ushort",     [META_ELEMENT_I4] = "int",        [META_ELEMENT_U4] = "uint",
        [META_ELEMENT_I8] = "long",       [META_ELEMENT_U8] = "ulong",      [META_ELEMENT_R4] = "float",
        [META_ELEMENT_R8] = "double",     [META_ELEMENT_I] = "nint",        [META_ELEMENT_U] = "nuint",
        [META_ELEMENT_STRING] = "string", [META_ELEMENT_OBJECT] = "object",
    };
    return class == vm_known_element(class->element_type) ? keywords[class->element_type] : NULL;
}

static size_t length_without_arity(const char *name)
{
    const char *arity = strrchr(name, '`');
    bool has_arity = arity && arity[1] && !arity[1 + strspn(arity + 1, "0123456789")];
    return has_arity ? (size_t)(arity - name) : strlen(name);
}

static void print_definition(const printer *self, const meta_image *image, meta_token type, uint32_t depth)
{
    bool is_dotnet = self->how == VM_SPELL_AS_DOTNET;
    bool shows_enclosing = self->how == VM_SPELL_IN_FULL || (is_dotnet && self->is_in_list);
    meta_token enclosing = shows_enclosing ? meta_enclosing_type(image, type) : 0;
    if (enclosing && depth < BASE_MAX_NESTING_DEPTH) {
        print_definition(self, image, enclosing, depth + 1);
        base_text_append_char(self->text, '+');
    }
    const char *name_space = meta_current_namespace(image, type);
    if (*name_space && (self->how == VM_SPELL_IN_FULL || is_dotnet))
        base_text_printf(self->text, "%s.", name_space);
    const char *name = meta_current_name(image, type);
    base_text_append_bytes(self->text, name, is_dotnet ? strlen(name) : length_without_arity(name));
}

static void print_named(const printer *self, const vm_class *class)
{
    const char *keyword = self->how == VM_SPELL_AS_CSHARP ? keyword_of(class) : NULL;
    if (keyword)
        base_text_append(self->text, keyword);
    else
        print_definition(self, class->module->image, class->token, 0);
    print_arguments(self, class->arguments);
}

static void print_dimensions(base_text *text, const vm_class *array)
{
    base_text_append(text, array->kind == VM_CLASS_ARRAY && array->rank == 1 ? "[*" : "[");
    for (uint32_t i = 1; i < array->rank; i++)
        base_text_append_char(text, ',');
    base_text_append_char(text, ']');
}

static void print_class(const printer *self, const vm_class *class)
{
    base_text *text = self->text;
    if (text->length > self->limit || text->failed) return;
    if (class->element) print_class(self, class->element);
    switch ((vm_class_kind) class->kind) {
    case VM_CLASS_DEFINED:
    case VM_CLASS_INSTANCE: print_named(self, class); break;
    case VM_CLASS_VECTOR:
    case VM_CLASS_ARRAY: print_dimensions(text, class); break;
    case VM_CLASS_POINTER: base_text_append_char(text, '*'); break;
    case VM_CLASS_BYREF: base_text_append_char(text, '&'); break;
    case VM_CLASS_FUNCTION_POINTER:
        print_class(self, class->signature->result);
        print_list(self, class->signature->parameters, class->signature->count, "()");
        break;
    case VM_CLASS_PARAMETER: base_text_append(text, class->name); break;
    case VM_CLASS_PLACEHOLDER: base_text_printf(text, "$%u", class->position); break;
    }
}

static printer printer_for(base_text *text, vm_spelling how)
{
    return (printer){.text = text, .limit = text->length + MAX_NAME_LENGTH, .how = how};
}

void vm_class_spell(base_text *text, const vm_class *class, vm_spelling how)
{
    printer self = printer_for(text, how);
    print_class(&self, class);
}

void vm_parameters_spell(base_text *text, const vm_signature *signature, vm_spelling how)
{
    printer self = printer_for(text, how);
    print_list(&self, signature->parameters, signature->count, "()");
}

void vm_class_print(base_text *text, const vm_class *class)
{
    vm_class_spell(text, class, VM_SPELL_IN_FULL);
}

void vm_method_print(base_text *text, const vm_method *method)
{
    vm_class_print(text, method->owner);
    base_text_printf(text, "::%s", vm_method_current_name(method));
    printer self = printer_for(text, VM_SPELL_IN_FULL);
    print_arguments(&self, method->arguments);
}

void vm_definition_print(base_text *text, const meta_image *image, meta_token method)
{
    printer self = printer_for(text, VM_SPELL_IN_FULL);
    print_definition(&self, image, meta_owner(image, method), 0);
    base_text_printf(text, "::%s", meta_current_name(image, method));
}

void vm_assembly_name_print(base_text *text, const vm_assembly_name *name)
{
    for (const char *character = name->name; *character; character++) {
        if (strchr(",=\"'\\", *character)) base_text_append_char(text, '\\');
        base_text_append_char(text, *character);
    }
    for (size_t i = 0; i < BASE_COUNT(name->version) && name->version[i] >= 0; i++)
        base_text_printf(text, "%s%d", i ? "." : ", Version=", name->version[i]);
    base_text_printf(text, ", Culture=%s, PublicKeyToken=%s",
                     name->culture && *name->culture ? name->culture : "neutral",
                     name->public_key_token.size ? "" : "null");
    for (uint32_t i = 0; i < name->public_key_token.size; i++)
        base_text_printf(text, "%02x", name->public_key_token.bytes[i]);
}

/* Frees the text. A name that is too long is cut between characters. */
static vm_name cut_to_fit(base_text *text)
{
    vm_name name = {{0}};
    const char *whole = base_text_string(text);
    size_t length = strlen(whole);
    if (length >= sizeof name.text) {
        length = sizeof name.text - sizeof "...";
        length = base_utf8_boundary(whole, length);
        memcpy(name.text + length, "...", sizeof "...");
    }
    memcpy(name.text, whole, length);
    base_text_free(text);
    return name;
}

vm_name vm_class_name(const vm_class *class)
{
    base_text text = {0};
    print_class(&(printer){.text = &text, .limit = sizeof(vm_name), .how = VM_SPELL_IN_FULL}, class);
    return cut_to_fit(&text);
}

vm_name vm_method_name(const vm_method *method)
{
    base_text text = {0};
    vm_method_print(&text, method);
    return cut_to_fit(&text);
}

vm_name vm_field_name(const vm_field *field)
{
    base_text text = {0};
    vm_class_print(&text, field->owner);
    base_text_printf(&text, "::%s", vm_field_current_name(field));
    return cut_to_fit(&text);
}

vm_name vm_assembly_display_name(const vm_assembly_name *name)
{
    base_text text = {0};
    vm_assembly_name_print(&text, name);
    return cut_to_fit(&text);
}
