/* graft dump: what Graft makes of a type or a method. */
#include "tools/app.h"
#include "tools/inspect.h"
#include "tools/report.h"

#include "api/api.h"
#include "compiler/il.h"
#include "compiler/import.h"
#include "compiler/print.h"
#include "interpreter/interpreter.h"
#include "transform/transform.h"
#include "vm/loader/resolve.h"
#include "vm/objects/object.h"
#include "vm/types/name.h"

#include <stdlib.h>
#include <string.h>

typedef struct dumper {
    const char *class_name;  /* NULL for every class. */
    const char *method_name; /* NULL for the class itself. */
    bool optimizes;
    opt_config optimizer;
    base_text text;
    unsigned matches;
    bool has_failed;
} dumper;

/* Reports what has been added to the text, and then the error if there is one. */
static void finish_item(dumper *dump, base_error *error)
{
    tools_print("%s%s", dump->matches++ ? "\n" : "", base_text_string(&dump->text));
    base_text_truncate(&dump->text, 0);
    if (error) dump->has_failed = !tools_fail("%s", tools_explain(error));
}

/* ---- Types ---- */

static int compare_offsets(const void *first, const void *second)
{
    const vm_field *a = *(const vm_field *const *)first, *b = *(const vm_field *const *)second;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return a->token < b->token ? -1 : a->token > b->token;
}

static bool print_fields(base_text *text, const vm_class *class, base_error *error)
{
    BASE_VECTOR(vm_field *) fields = {0};
    bool is_well = true;
    for (const vm_class *owner = class; owner; owner = owner->parent) {
        for (uint32_t i = 0; i < vm_class_field_count(owner) && is_well; i++) {
            vm_field *field = vm_class_field_at(owner, i);
            if (field->kind != VM_FIELD_INSTANCE) continue;
            is_well = vm_field_type(field, error) &&
                      (BASE_PUSH(NULL, fields, field) || base_fail_out_of_memory(error));
        }
    }
    if (fields.count) {
        qsort((void *)fields.items, fields.count, sizeof(vm_field *), compare_offsets);
        base_text_append(text, "  offset  size  field\n");
    }
    for (uint32_t i = 0; i < fields.count; i++) {
        const vm_field *field = fields.items[i];
        base_text_printf(text, "  %6u  %4u  %s %s\n", field->offset, field->type->size,
                         vm_class_name(field->type).text, field->name);
    }
    BASE_VECTOR_FREE(fields);
    return is_well;
}

static const char *kind_of(const vm_class *class)
{
    if (vm_class_is(class, VM_CLASS_INTERFACE)) return "interface";
    if (vm_class_is(class, VM_CLASS_ENUM)) return "enum";
    return vm_class_is(class, VM_CLASS_VALUE_TYPE) ? "struct" : "class";
}

static bool print_layout(base_text *text, vm_class *class, base_error *error)
{
    if (vm_class_is(class, VM_CLASS_OPEN)) {
        base_text_append(text, "  generic: only its instances have a layout\n");
        return true;
    }
    if (vm_class_is(class, VM_CLASS_INTERFACE)) return true;
    bool is_struct = vm_class_is(class, VM_CLASS_VALUE_TYPE);
    if (is_struct) base_text_printf(text, "  size %u bytes, alignment %u\n", class->size, class->alignment);
    const char *kind = gc_kind_name((gc_kind) class->gc.kind);
    if (class->gc.size && !(class->layout_flags & VM_LAYOUT_BYREF_LIKE))
        base_text_printf(text, "  %s %u bytes with its %d-byte header, allocation kind: %s\n",
                         is_struct ? "boxed" : "size", class->gc.size, OBJ_HEADER_SIZE, kind);
    else if (!is_struct)
        base_text_printf(text, "  size %u bytes and its elements, allocation kind: %s\n", class->base_size,
                         kind);
    return print_fields(text, class, error);
}

static bool print_class(base_text *text, vm_class *class, base_error *error)
{
    if (!vm_class_load(class, error)) return false;
    base_text_printf(text, "%s %s", kind_of(class), vm_class_name(class).text);
    if (class->depth > 1 && !vm_class_is(class, VM_CLASS_VALUE_TYPE | VM_CLASS_INTERFACE))
        base_text_printf(text, " : %s", vm_class_name(class->parent).text);
    base_text_append_char(text, '\n');
    if (!print_layout(text, class, error)) return false;
    for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
        const vm_method *method = vm_class_method_at(class, i, error);
        if (!method) return false;
        base_text_printf(text, "  method %s\n", method->name);
    }
    return true;
}

/* ---- Methods ---- */

static bool print_heading(base_text *text, vm_method *method, base_error *error)
{
    const vm_signature *signature = vm_method_signature(method, error);
    if (!signature) return false;
    base_text_printf(text, "method %s %s(", vm_class_name(signature->result).text,
                     vm_method_name(method).text);
    for (uint32_t i = 0; i < signature->count; i++)
        base_text_printf(text, "%s%s", i ? ", " : "", vm_class_name(signature->parameters[i]).text);
    base_text_append(text, ")\n");
    return true;
}

static bool print_method(ir_function *function, void *context, base_error *error)
{
    dumper *dump = context;
    base_text *text = &dump->text;
    vm_method *method = function->method;
    if (!print_heading(text, method, error)) return false;
    if (method->kind == VM_METHOD_IL) {
        vm_body body;
        if (!vm_method_body(method, function->arena, &body, error)) return false;
        base_text_append(text, "\n-- IL --\n");
        il_print(text, body.scope.module->image, &body.il);
    }
    if (method->kind == VM_METHOD_ABSTRACT || vm_method_is_open(method)) {
        base_text_printf(text, "\n%s\n",
                         method->kind == VM_METHOD_ABSTRACT
                             ? "It is abstract."
                             : "It is generic: only its instances are compiled.");
        return true;
    }

    function->fixed_slots = !dump->optimizes;
    if (!ir_import(function, NULL, error)) return false;
    base_text_append(text, "\n-- IR --\n");
    ir_print(text, function);
    if (dump->optimizes) {
        if (!opt_run(function, &dump->optimizer, error)) return false;
        base_text_append(text, "\n-- Optimized IR --\n");
        ir_print(text, function);
    }
    base_text_append(text, "\n-- Register code --\n");
    return interp_list(text, function, error);
}

/* ---- Choosing what to print ---- */

static void dump_from(dumper *dump, vm_class *class)
{
    base_error error;
    if (!dump->method_name) {
        finish_item(dump, print_class(&dump->text, class, &error) ? NULL : &error);
        return;
    }
    for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
        vm_method *method = vm_class_method_at(class, i, &error);
        if (method && strcmp(method->name, dump->method_name) != 0) continue;
        finish_item(dump, method && tools_with_function(method, print_method, dump, &error) ? NULL : &error);
    }
}

/* A name may leave out namespaces and enclosing types from its start, and generic parameters from its end. */
static bool is_named(const vm_class *class, const char *name)
{
    vm_name full = vm_class_name(class);
    size_t length = strlen(name);
    for (const char *part = full.text;; part++) {
        if (strncmp(part, name, length) == 0 && (!part[length] || (part[length] == '<' && class->arguments)))
            return true;
        part = strpbrk(part, ".+");
        if (!part) return strcmp(class->name, name) == 0;
    }
}

static void dump_matches(dumper *dump, graft_assembly *assembly)
{
    if (dump->class_name && strchr(dump->class_name, '[')) {
        graft_error error;
        graft_type *type = graft_type_find(assembly, dump->class_name, &error);
        if (type)
            dump_from(dump, (vm_class *)type);
        else
            dump->has_failed = !tools_fail("%s", error.message);
        return;
    }
    for (uint32_t i = 0; i < vm_assembly_class_count((vm_assembly *)assembly); i++) {
        base_error error;
        vm_class *class = vm_assembly_class_at((vm_assembly *)assembly, i, &error);
        if (!class)
            finish_item(dump, &error);
        else if (dump->class_name ? is_named(class, dump->class_name) : i > 0 || vm_class_method_count(class))
            dump_from(dump, class);
    }
}

/* Tries the name as a type, and then as a method with or without its type. Cuts it in two. */
static void dump_name(dumper *dump, graft_assembly *assembly, char *name)
{
    char *separator = strstr(name, "::");
    dump->class_name = name;
    if (!separator) dump_matches(dump, assembly);
    if (dump->matches || dump->has_failed) return;

    char *dot = separator ? NULL : strrchr(name, '.');
    if (dot && (dot == name || dot[-1] == '.')) dot = dot == name ? NULL : dot - 1; /* .ctor */
    dump->method_name = separator ? separator + 2 : dot ? dot + 1 : name;
    if (separator || dot)
        *(separator ? separator : dot) = '\0';
    else
        dump->class_name = NULL;
    dump_matches(dump, assembly);
}

bool tools_dump_check_passes(const char *list, graft_error *error)
{
    base_error cause;
    opt_config optimizer = {0};
    if (!list || opt_parse_passes(list, &optimizer.dumped, &cause)) return true;
    api_fail_with(error, &cause);
    return false;
}

bool tools_dump(const tools_dump_options *options)
{
    dumper dump = {.optimizes = options->optimizes};
    dump.optimizer.dump = &dump.text;
    base_error error;
    const char *shown = options->shown_passes, *disabled = options->disabled_passes;
    if ((shown && !opt_parse_passes(shown, &dump.optimizer.dumped, &error)) ||
        (disabled && !opt_parse_passes(disabled, &dump.optimizer.disabled, &error)))
        return tools_fail("%s", error.message);
    tools_app app;
    if (!tools_app_inspect(&app, options->path, options->runtime)) return false;

    if (!options->name) {
        dump_matches(&dump, app.assembly);
    } else {
        char *name = base_copy_string(options->name);
        if (name) dump_name(&dump, app.assembly, name);
        base_free(name);
        if (!dump.matches && !dump.has_failed)
            dump.has_failed = !tools_fail("%s has no type or method %s", options->path, options->name);
    }
    base_text_free(&dump.text);
    return !dump.has_failed;
}
