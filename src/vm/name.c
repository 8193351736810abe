#include "vm/loader.h"

#include <string.h>

enum {
    /* A type that doubles its arguments at each level has a name of exponential length. */
    MAX_NAME_LENGTH = 1 << 16,
};

static void print_class(base_text *text, const vm_class *class, size_t limit);

static void print_list(base_text *text, vm_class *const *items, uint32_t count, const char *brackets,
                       size_t limit)
{
    base_text_append_char(text, brackets[0]);
    for (uint32_t i = 0; i < count; i++) {
        if (i) base_text_append_char(text, ',');
        print_class(text, items[i], limit);
    }
    base_text_append_char(text, brackets[1]);
}

static void print_arguments(base_text *text, const vm_class_list *arguments, size_t limit)
{
    if (arguments) print_list(text, arguments->items, arguments->count, "<>", limit);
}

static void print_definition(base_text *text, const meta_image *image, meta_token type, uint32_t depth)
{
    meta_token enclosing = meta_enclosing_type(image, type);
    const char *name_space = meta_namespace(image, type);
    if (enclosing && depth < BASE_MAX_NESTING_DEPTH) {
        print_definition(text, image, enclosing, depth + 1);
        base_text_append_char(text, '+');
    }
    if (*name_space) base_text_printf(text, "%s.", name_space);
    const char *name = meta_name(image, type);
    const char *arity = strrchr(name, '`');
    bool has_arity = arity && arity[1] && !arity[1 + strspn(arity + 1, "0123456789")];
    base_text_append_bytes(text, name, has_arity ? (size_t)(arity - name) : strlen(name));
}

static void print_dimensions(base_text *text, const vm_class *array)
{
    base_text_append(text, array->kind == VM_CLASS_ARRAY && array->rank == 1 ? "[*" : "[");
    for (uint32_t i = 1; i < array->rank; i++)
        base_text_append_char(text, ',');
    base_text_append_char(text, ']');
}

static void print_class(base_text *text, const vm_class *class, size_t limit)
{
    if (text->length > limit || text->failed) return;
    if (class->element) print_class(text, class->element, limit);
    switch ((vm_class_kind) class->kind) {
    case VM_CLASS_DEFINED:
    case VM_CLASS_INSTANCE:
        print_definition(text, class->module->image, class->token, 0);
        print_arguments(text, class->arguments, limit);
        break;
    case VM_CLASS_VECTOR:
    case VM_CLASS_ARRAY: print_dimensions(text, class); break;
    case VM_CLASS_POINTER: base_text_append_char(text, '*'); break;
    case VM_CLASS_BYREF: base_text_append_char(text, '&'); break;
    case VM_CLASS_FUNCTION_POINTER:
        print_class(text, class->signature->result, limit);
        print_list(text, class->signature->parameters, class->signature->count, "()", limit);
        break;
    case VM_CLASS_PARAMETER: base_text_append(text, class->name); break;
    case VM_CLASS_PLACEHOLDER: base_text_printf(text, "$%u", class->position); break;
    }
}

void vm_class_print(base_text *text, const vm_class *class)
{
    print_class(text, class, text->length + MAX_NAME_LENGTH);
}

void vm_method_print(base_text *text, const vm_method *method)
{
    vm_class_print(text, method->owner);
    base_text_printf(text, "::%s", method->name);
    print_arguments(text, method->arguments, text->length + MAX_NAME_LENGTH);
}

void vm_field_print(base_text *text, const vm_field *field)
{
    vm_class_print(text, field->owner);
    base_text_printf(text, "::%s", field->name);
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
        while (length && (whole[length] & 0xC0) == 0x80)
            length--;
        memcpy(name.text + length, "...", sizeof "...");
    }
    memcpy(name.text, whole, length);
    base_text_free(text);
    return name;
}

vm_name vm_class_name(const vm_class *class)
{
    base_text text = {0};
    print_class(&text, class, sizeof(vm_name));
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
    vm_field_print(&text, field);
    return cut_to_fit(&text);
}

vm_name vm_assembly_display_name(const vm_assembly_name *name)
{
    base_text text = {0};
    vm_assembly_name_print(&text, name);
    return cut_to_fit(&text);
}
