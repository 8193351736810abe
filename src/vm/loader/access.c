#include "vm/loader/access.h"

#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "metadata/draft.h"
#include "metadata/manifest.h"
#include "vm/loader/loader.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* ---- Between assemblies ---- */

/* Takes the text up to the separator or the end, without the spaces around it. */
static meta_blob take_part(meta_blob *text, char separator)
{
    const uint8_t *end = text->size ? memchr(text->bytes, separator, text->size) : NULL;
    meta_blob part = {text->bytes, end ? (uint32_t)(end - text->bytes) : text->size};
    *text = end ? (meta_blob){end + 1, text->size - part.size - 1} : (meta_blob){0};
    for (; part.size && isspace(part.bytes[0]); part.size--)
        part.bytes++;
    while (part.size && isspace(part.bytes[part.size - 1]))
        part.size--;
    return part;
}

static bool is_word(meta_blob text, const char *word)
{
    return text.size == strlen(word) && strncasecmp((const char *)text.bytes, word, text.size) == 0;
}

static bool spells_key(meta_blob digits, meta_blob key)
{
    if (digits.size != 2 * key.size) return false;
    for (uint32_t i = 0; i < digits.size; i++)
        if (tolower(digits.bytes[i]) != "0123456789abcdef"[key.bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xF])
            return false;
    return true;
}

static meta_blob unquoted(meta_blob text)
{
    bool is_quoted = text.size >= 2 && (text.bytes[0] == '"' || text.bytes[0] == '\'') &&
                     text.bytes[text.size - 1] == text.bytes[0];
    return is_quoted ? (meta_blob){text.bytes + 1, text.size - 2} : text;
}

/* The text is "Name", or "Name, PublicKey=0024...". */
static bool names_assembly(meta_blob text, const vm_assembly *assembly)
{
    if (!is_word(unquoted(take_part(&text, ',')), assembly->name)) return false;
    while (text.size) {
        meta_blob value = take_part(&text, ',');
        if (!is_word(take_part(&value, '='), "publickey")) continue;
        meta_assembly_name name;
        meta_get_assembly_name(assembly->module->image, META_ASSEMBLY_TOKEN, &name);
        value = unquoted(take_part(&value, ','));
        return is_word(value, "null") || spells_key(value, name.public_key);
    }
    return true;
}

static bool is_named_in(const meta_image *image, meta_range rows, manifest_names attribute,
                        const vm_assembly *other)
{
    for (meta_token row = rows.first; row < rows.end; row++) {
        if (meta_cell(image, row, META_CUSTOMATTRIBUTE_PARENT) != META_ASSEMBLY_TOKEN ||
            !manifest_is_named(meta_name(image, meta_attribute_type(image, row)), attribute))
            continue;
        meta_cursor arguments = meta_attribute_arguments(image, row);
        if (names_assembly(meta_read_text(&arguments), other)) return true;
    }
    return false;
}

/* A dynamic assembly may gain one at any time, so a "no" is never remembered. One that a patch took away
 * still counts, and still has its row. */
static bool has_attribute_for(const vm_assembly *assembly, manifest_names attribute, const vm_assembly *other)
{
    const meta_image *image = assembly->module->image;
    return is_named_in(image, meta_custom_attributes(image, META_ASSEMBLY_TOKEN), attribute, other) ||
           (meta_is_patched(image) &&
            meta_has_drafted_children(image, META_ASSEMBLY_TOKEN, META_TABLE_CUSTOMATTRIBUTE) &&
            is_named_in(image, meta_table_rows(image, META_TABLE_CUSTOMATTRIBUTE), attribute, other));
}

static bool ignores_checks(const vm_assembly *user, const vm_assembly *home)
{
    return has_attribute_for(user, MANIFEST_NAMES_IGNORES_ACCESS_CHECKS_TO, home);
}

bool vm_assembly_sees_internals(vm_assembly *user, const vm_assembly *home)
{
    if (user == home || BASE_LOAD_RELAXED(&user->trusted_by) == home) return true;
    if (!has_attribute_for(home, MANIFEST_NAMES_INTERNALS_VISIBLE_TO, user) && !ignores_checks(user, home))
        return false;
    if (!home->context->collectible || home->context == user->context)
        BASE_STORE_RELAXED(&user->trusted_by, home);
    return true;
}

/* ---- The rules. Each answers "no" after a failure. ---- */

typedef struct asker {
    vm_class *class;
    const vm_class_list *method_arguments;
    bool failed;
    base_error *error;
} asker;

static bool is_definition(const vm_class *class, const vm_module *module, meta_token type)
{
    return class->module == module && class->token == type;
}

static bool inherits_from(asker *self, vm_class *class, const vm_module *module, meta_token type)
{
    const vm_class_list *interfaces = NULL;
    self->failed = !class || !vm_class_build(class, self->error) ||
                   ((meta_flags(module->image, type) & META_TYPE_INTERFACE) &&
                    !vm_class_interfaces(class, &interfaces, self->error));
    for (uint32_t i = 0; i < vm_class_list_count(interfaces); i++)
        if (is_definition(interfaces->items[i], module, type)) return true;
    for (; class && !self->failed; class = class->parent)
        if (is_definition(class, module, type)) return true;
    return false;
}

/* A nested type has the rights of those around it. */
static bool is_inside(asker *self, const vm_module *module, meta_token type, bool or_derived)
{
    vm_module *own = self->class->module;
    meta_token place = self->class->token;
    for (uint32_t depth = 0; place && !self->failed && depth <= BASE_MAX_NESTING_DEPTH; depth++) {
        if (own == module && place == type) return true;
        if (or_derived && inherits_from(self, vm_module_class(own, place, self->error), module, type))
            return true;
        place = meta_enclosing_type(own->image, place);
    }
    return false;
}

static bool is_admitted(asker *self, const vm_module *module, meta_token type, uint32_t access)
{
    vm_assembly *user = self->class->module->assembly;
    switch (access) {
    case META_ACCESS_COMPILER_CONTROLLED: return user == module->assembly;
    case META_ACCESS_PRIVATE: return is_inside(self, module, type, false);
    case META_ACCESS_FAMILY: return is_inside(self, module, type, true);
    case META_ACCESS_ASSEMBLY: return vm_assembly_sees_internals(user, module->assembly);
    case META_ACCESS_FAMILY_AND_ASSEMBLY:
        return vm_assembly_sees_internals(user, module->assembly) && is_inside(self, module, type, true);
    default: return vm_assembly_sees_internals(user, module->assembly) || is_inside(self, module, type, true);
    }
}

/* A patch moves code between the types that the compiler generated, and keeps what the source has lost. What
 * it hides must also go on working for the old code of other assemblies, which may be compiled at any time.
 */
static bool may_use_member_of(asker *self, const vm_module *module, meta_token type, meta_token member,
                              uint32_t access)
{
    const vm_module *own = self->class->module;
    if (access == META_ACCESS_PUBLIC || (module == own && meta_is_patched(own->image))) return true;
    return meta_has_patched_flags(module->image, member) || is_admitted(self, module, type, access) ||
           (!self->failed && ignores_checks(own->assembly, module->assembly));
}

static bool may_use_definition(asker *self, const vm_class *class)
{
    static const uint8_t as_member[] = {
        [META_TYPE_NOT_PUBLIC] = META_ACCESS_ASSEMBLY,
        [META_TYPE_PUBLIC] = META_ACCESS_PUBLIC,
        [META_TYPE_NESTED_PUBLIC] = META_ACCESS_PUBLIC,
        [META_TYPE_NESTED_PRIVATE] = META_ACCESS_PRIVATE,
        [META_TYPE_NESTED_FAMILY] = META_ACCESS_FAMILY,
        [META_TYPE_NESTED_ASSEMBLY] = META_ACCESS_ASSEMBLY,
        [META_TYPE_NESTED_FAMILY_AND_ASSEMBLY] = META_ACCESS_FAMILY_AND_ASSEMBLY,
        [META_TYPE_NESTED_FAMILY_OR_ASSEMBLY] = META_ACCESS_FAMILY_OR_ASSEMBLY,
    };
    if (class->definition == self->class->definition ||
        (class->definition->attributes & META_TYPE_VISIBILITY_MASK) == META_TYPE_PUBLIC)
        return true;
    const meta_image *image = class->module->image;
    meta_token type = class->token;
    for (uint32_t depth = 0; type && depth <= BASE_MAX_NESTING_DEPTH; depth++) {
        uint32_t access = as_member[meta_flags(image, type) & META_TYPE_VISIBILITY_MASK];
        meta_token enclosing = meta_enclosing_type(image, type);
        if (!may_use_member_of(self, class->module, enclosing, type, access)) return false;
        type = enclosing;
    }
    return true;
}

static bool is_among(const vm_class *class, const vm_class_list *list)
{
    for (uint32_t i = 0; i < vm_class_list_count(list); i++)
        if (list->items[i] == class) return true;
    return false;
}

static bool may_use_class(asker *self, const vm_class *class);

static bool may_use_all(asker *self, const vm_class_list *list)
{
    for (uint32_t i = 0; i < vm_class_list_count(list); i++)
        if (!may_use_class(self, list->items[i])) return false;
    return true;
}

/* It stops at the asker's own arguments, so it does no more work than reading the signature did. */
static bool may_use_class(asker *self, const vm_class *class)
{
    if (is_among(class, self->class->arguments) || is_among(class, self->method_arguments)) return true;
    if (class->kind > VM_CLASS_INSTANCE) return !class->element || may_use_class(self, class->element);
    return may_use_definition(self, class) &&
           (class->kind != VM_CLASS_INSTANCE || may_use_all(self, class->arguments));
}

static bool may_use_member(asker *self, const vm_class *owner, meta_token member, uint32_t attributes)
{
    return may_use_class(self, owner) &&
           (owner->kind > VM_CLASS_INSTANCE ||
            may_use_member_of(self, owner->module, owner->token, member, attributes & META_ACCESS_MASK));
}

/* ---- In IL ---- */

static void print_method(base_text *text, vm_method *method)
{
    vm_class_print(text, method->owner);
    base_text_printf(text, ".%s(", method->name);
    const vm_signature *signature = vm_method_signature(method, NULL);
    for (uint32_t i = 0; signature && i < signature->count; i++) {
        const vm_class *type = signature->parameters[i];
        if (i) base_text_append(text, ", ");
        vm_class_spell(text, type,
                       vm_class_is(type, VM_CLASS_PRIMITIVE) ? VM_SPELL_SIMPLY : VM_SPELL_IN_FULL);
    }
    base_text_append_char(text, ')');
}

/* In .NET's words, which programs and people search for. */
static BASE_COLD bool deny(vm_method *user, vm_member member, base_error *error)
{
    if (!error) return false;
    base_text text = {0};
    base_text_append(&text, "Attempt by method '");
    print_method(&text, user);
    base_text_printf(&text, "' to access %s '", member.method ? "method" : member.field ? "field" : "type");
    if (member.method)
        print_method(&text, member.method);
    else
        vm_class_print(&text, member.field ? member.field->owner : member.class);
    if (member.field) base_text_printf(&text, ".%s", member.field->name);
    base_fail(error,
              member.method  ? BASE_ERROR_METHOD_ACCESS
              : member.field ? BASE_ERROR_FIELD_ACCESS
                             : BASE_ERROR_TYPE_ACCESS,
              "%s' failed.", base_text_string(&text));
    base_text_free(&text);
    return false;
}

bool vm_check_access(vm_method *user, vm_member member, base_error *error)
{
    if (user->module->assembly->is_framework || user->kind == VM_METHOD_DYNAMIC) return true;
    asker self = {user->owner, user->arguments, .error = error};
    const vm_method *method = member.method;
    const vm_field *field = member.field;
    bool is_allowed = method ? may_use_member(&self, method->owner, method->token, method->attributes) &&
                                   may_use_all(&self, method->arguments)
                      : field ? may_use_member(&self, field->owner, field->token, field->attributes)
                              : may_use_class(&self, member.class);
    return is_allowed || (!self.failed && deny(user, member, error));
}

/* ---- In declarations ---- */

static bool check_declared(vm_class *definition, const vm_class *used, const char *as, base_error *error)
{
    asker self = {definition, .error = error};
    return used && (may_use_class(&self, used) ||
                    (!self.failed && vm_class_fail(definition, error, "access to its %s '%s' is denied", as,
                                                   vm_class_name(used).text)));
}

static bool check_struct_field(vm_class *definition, const vm_field *field, base_error *error)
{
    meta_cursor cursor = meta_cursor_at(meta_signature(field->module->image, field->token));
    meta_read_byte(&cursor);
    meta_cursor type = cursor;
    meta_element element = meta_read_element(&cursor);
    if (element == META_ELEMENT_GENERICINST) element = meta_read_byte(&cursor);
    vm_scope scope = vm_class_scope(definition);
    return element != META_ELEMENT_VALUETYPE ||
           check_declared(definition, vm_decode_class(&scope, &type, error), "field's type", error);
}

bool vm_check_declared_access(vm_class *definition, base_error *error)
{
    if (!check_declared(definition, definition->parent, "base class", error)) return false;
    const meta_image *image = definition->module->image;
    vm_scope scope = vm_class_scope(definition);
    meta_range rows = meta_type_interfaces(image, definition->token);
    for (meta_token row = rows.first; row < rows.end; row++) {
        meta_token interface = meta_cell(image, row, META_INTERFACEIMPL_INTERFACE);
        if (!check_declared(definition, vm_resolve_class(&scope, interface, error), "interface", error))
            return false;
    }
    for (uint32_t i = 0; i < vm_class_list_count(definition->arguments); i++) {
        const vm_class_list *constraints;
        if (!vm_parameter_constraints(definition->arguments->items[i], &constraints, error)) return false;
        for (uint32_t j = 0; j < vm_class_list_count(constraints); j++)
            if (!check_declared(definition, constraints->items[j], "constraint", error)) return false;
    }
    for (uint32_t i = 0; i < definition->field_count; i++) {
        const vm_field *field = &definition->fields[i];
        if (field->kind != VM_FIELD_LITERAL && !check_struct_field(definition, field, error)) return false;
    }
    return true;
}
