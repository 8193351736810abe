#include "module/sharing.h"

#include "base/hash.h"
#include "compiler/fingerprint.h"
#include "metadata/amendments.h"

#include <string.h>

static bool is_reference(const vm_class *class)
{
    return class->storage == VM_STORAGE_REFERENCE || class->kind == VM_CLASS_PLACEHOLDER;
}

static const vm_class_list *arguments_of(const vm_class *class)
{
    return class->kind == VM_CLASS_INSTANCE ? class->arguments : NULL;
}

static uint32_t count_of(const vm_class_list *list)
{
    return list ? list->count : 0;
}

static const vm_method *unadapted(const vm_method *method)
{
    return vm_method_is_adapter(method) ? unadapted(method->target) : method;
}

/* ---- Placeholders ---- */

static bool collect(const vm_class_list *list, module_arguments *arguments)
{
    for (uint32_t i = 0; i < count_of(list); i++) {
        vm_class *item = list->items[i];
        if (!is_reference(item)) {
            if (!collect(arguments_of(item), arguments)) return false;
        } else if (arguments->count < MODULE_MAX_PLACEHOLDERS) {
            arguments->items[arguments->count++] = item;
        } else {
            return false;
        }
    }
    return true;
}

bool module_method_arguments(const vm_method *method, module_arguments *arguments)
{
    method = unadapted(method);
    arguments->count = 0;
    return collect(arguments_of(method->owner), arguments) && collect(method->arguments, arguments);
}

static vm_class *share_class(vm_class *class, uint32_t *next, base_error *error);

static const vm_class_list *share_list(const vm_class_list *list, uint32_t *next, base_error *error)
{
    vm_class *items[MODULE_MAX_PLACEHOLDERS];
    for (uint32_t i = 0; i < list->count; i++) {
        if (i == BASE_COUNT(items) || *next == MODULE_MAX_PLACEHOLDERS) {
            base_fail(error, BASE_ERROR_NOT_SUPPORTED, "it has too many generic arguments");
            return NULL;
        }
        vm_class *item = list->items[i];
        items[i] =
            is_reference(item) ? vm_class_placeholder((*next)++, error) : share_class(item, next, error);
        if (!items[i]) return NULL;
    }
    return vm_class_list_of(items, list->count, error);
}

static vm_class *share_class(vm_class *class, uint32_t *next, base_error *error)
{
    if (class->kind != VM_CLASS_INSTANCE) return class;
    const vm_class_list *arguments = share_list(class->arguments, next, error);
    return arguments ? vm_class_instantiate(class->definition, arguments, error) : NULL;
}

vm_class *module_shared_class(vm_class *class, base_error *error)
{
    uint32_t next = 0;
    return share_class(class, &next, error);
}

vm_method *module_shared_method(vm_method *method, base_error *error)
{
    if (vm_method_is_adapter(method)) {
        vm_method *target = module_shared_method(method->target, error);
        return target ? vm_method_adapter((vm_method_kind)method->kind, target, error) : NULL;
    }
    if (!arguments_of(method->owner) && !method->arguments) return method;
    uint32_t next = 0;
    vm_class *owner = share_class(method->owner, &next, error);
    vm_method *shared = owner ? vm_method_in_class(method, owner, error) : NULL;
    if (!shared || !method->arguments) return shared;
    const vm_class_list *arguments = share_list(method->arguments, &next, error);
    return arguments ? vm_method_instantiate(shared, arguments, error) : NULL;
}

/* ---- Keys ---- */

static uint64_t class_key(const vm_class *class);

static uint64_t list_key(uint64_t key, const vm_class_list *list)
{
    for (uint32_t i = 0; i < count_of(list); i++)
        key = base_hash_combine(key, is_reference(list->items[i]) ? 0 : class_key(list->items[i]));
    return key;
}

static uint64_t class_key(const vm_class *class)
{
    if (class->kind > VM_CLASS_INSTANCE) return class->kind;
    return list_key(base_hash_combine(base_hash_string(class->module->assembly->name),
                                      ir_fingerprint_simple_name(class->name)),
                    arguments_of(class));
}

uint32_t module_method_key(const vm_method *method)
{
    if (vm_method_is_adapter(method))
        return (uint32_t)base_hash_combine(module_method_key(method->target), method->kind);
    uint64_t key = ir_fingerprint_simple_name(method->name);
    return (uint32_t)list_key(base_hash_combine(class_key(method->owner), key), method->arguments);
}

bool module_method_is_anonymous(const vm_method *method)
{
    return method->name[0] == '<' && method->kind == VM_METHOD_IL && strstr(method->name, ">b__") &&
           !method->module->assembly->is_framework;
}

/* ---- Names ---- */

static void print_escaped(base_text *text, const char *name, bool escapes_dots)
{
    if (strcmp(name, "_") == 0) base_text_append_char(text, '\\');
    for (; *name; name++) {
        if (strchr(MODULE_NAME_SYNTAX, *name) || (escapes_dots && *name == '.'))
            base_text_append_char(text, '\\');
        base_text_append_char(text, *name);
    }
}

static void print_definition(base_text *text, vm_class *definition)
{
    vm_class *enclosing = vm_class_enclosing(definition, NULL);
    if (enclosing) {
        print_definition(text, enclosing);
        base_text_append_char(text, '+');
    } else {
        if (definition->module->assembly != vm_corelib()) {
            print_escaped(text, definition->module->assembly->name, false);
            base_text_append_char(text, '!');
        }
        print_escaped(text, definition->name_space, false);
        if (*definition->name_space) base_text_append_char(text, '.');
    }
    print_escaped(text, definition->name, true);
}

static void print_list(base_text *text, const vm_class_list *list)
{
    for (uint32_t i = 0; i < count_of(list); i++) {
        const vm_class *item = list->items[i];
        base_text_append_char(text, i ? ',' : '[');
        if (is_reference(item) || item->kind > VM_CLASS_INSTANCE)
            base_text_append_char(text, '_');
        else
            module_print_class_name(text, item);
    }
    if (list) base_text_append_char(text, ']');
}

void module_print_class_name(base_text *text, const vm_class *class)
{
    print_definition(text, class->definition);
    print_list(text, arguments_of(class));
}

static uint32_t overload_number(const vm_method *method)
{
    const meta_image *image = method->module->image;
    uint32_t number = 0;
    meta_token type = meta_owner(image, method->token), row;
    for (uint32_t i = 0; (row = meta_member_at(image, type, META_TABLE_METHODDEF, i)) && row != method->token;
         i++)
        number += strcmp(meta_name(image, row), method->name) == 0;
    return number;
}

void module_print_body_name(base_text *text, const vm_method *method)
{
    if (!unadapted(method)->token) return;
    if (vm_method_is_adapter(method)) {
        module_print_body_name(text, method->target);
        base_text_printf(text, "@%d", method->kind - VM_METHOD_UNBOXING);
        return;
    }
    module_print_class_name(text, method->owner);
    base_text_append(text, "::");
    print_escaped(text, method->name, false);
    uint32_t overload = overload_number(method);
    if (overload) base_text_printf(text, "#%u", overload);
    print_list(text, method->arguments);
}

/* ---- Assemblies ---- */

static void list_assemblies(const vm_class_list *list, module_assembly_visitor *visit, void *context)
{
    for (uint32_t i = 0; i < count_of(list); i++)
        module_class_assemblies(list->items[i], visit, context);
}

void module_class_assemblies(const vm_class *class, module_assembly_visitor *visit, void *context)
{
    if (class->kind <= VM_CLASS_INSTANCE) {
        visit(class->module->assembly, context);
        list_assemblies(arguments_of(class), visit, context);
    } else if (class->kind <= VM_CLASS_BYREF) {
        module_class_assemblies(class->element, visit, context);
    } else if (class->kind == VM_CLASS_FUNCTION_POINTER) {
        module_class_assemblies(class->signature->result, visit, context);
        for (uint32_t i = 0; i < class->signature->count; i++)
            module_class_assemblies(class->signature->parameters[i], visit, context);
    }
}

void module_method_assemblies(const vm_method *method, module_assembly_visitor *visit, void *context)
{
    method = unadapted(method);
    module_class_assemblies(method->owner, visit, context);
    list_assemblies(method->arguments, visit, context);
}

static void note_if_framework(vm_assembly *assembly, void *all_are)
{
    *(bool *)all_are &= assembly->is_framework;
}

bool module_class_is_framework(const vm_class *class)
{
    bool all_are = true;
    module_class_assemblies(class, note_if_framework, &all_are);
    return all_are;
}

bool module_method_is_framework(const vm_method *method)
{
    bool all_are = true;
    module_method_assemblies(method, note_if_framework, &all_are);
    return all_are;
}
