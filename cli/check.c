/* graft check: finds what would otherwise fail only when it first runs. None of the assembly's code is run,
 * and none of its native libraries is opened. */
#include "cli.h"
#include "inspect.h"

#include "compiler/il.h"
#include "compiler/import.h"
#include "compiler/verify.h"
#include "metadata/lookup.h"
#include "metadata/validate.h"
#include "native/plan.h"
#include "vm/dispatch.h"
#include "vm/name.h"
#include "vm/resolve.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_FAULTS_SHOWN = 20
};

typedef struct checker {
    const char *path;
    vm_assembly *assembly;
    unsigned methods;
    unsigned faults;
} checker;

static void report(checker *check, const char *subject, base_error *error)
{
    const char *message = cli_explain(error);
    if (++check->faults > MOST_FAULTS_SHOWN) return;
    if (strstr(message, subject))
        cli_fail("%s: %s", check->path, message);
    else
        cli_fail("%s: %s: %s", check->path, subject, message);
}

static bool resolve_operand(const vm_body *body, const il_instruction *instruction, base_arena *arena,
                            base_error *error)
{
    meta_token token = (meta_token)instruction->integer;
    vm_member member;
    switch (instruction->opcode->action) {
    case IL_STRING: return vm_resolve_string(&body->scope, token, error) != NULL;
    case IL_CALL_INDIRECT: return vm_resolve_signature(&body->scope, token, arena, error) != NULL;
    default: return vm_resolve_member(&body->scope, token, &member, error);
    }
}

/* The importer skips code that it can tell is dead, and cannot take a generic method before its arguments are
 * known. This reaches every instruction of every method. */
static bool resolve_references(vm_method *method, base_arena *arena, base_error *error)
{
    vm_body body;
    if (!vm_method_body(method, arena, &body, error)) return false;
    il_instruction instruction;
    for (uint32_t offset = 0; offset < body.il.code_size; offset = instruction.end) {
        if (!il_decode(&body.il, offset, &instruction))
            return base_fail(error, BASE_ERROR_INVALID_PROGRAM, "IL_%04x is not an instruction", offset);
        if (instruction.opcode->operand == IL_OPERAND_TOKEN &&
            !resolve_operand(&body, &instruction, arena, error))
            return base_error_add_context(error, "IL_%04x", offset);
    }
    return true;
}

static bool check_body(ir_function *function, void *context, base_error *error)
{
    (void)context;
    if (!resolve_references(function->method, function->arena, error)) return false;
    return vm_method_is_open(function->method) ||
           (ir_import(function, NULL, error) && ir_verify(function, error));
}

/* Sound libraries declare Windows' functions too, and never call them here. So this is only a warning. */
static void check_marshalling(const checker *check, vm_method *method, base_error *error)
{
    if (method->module->assembly == vm_corelib() || native_plan_call(method, error)) return;
    cli_fail("%s: warning: calling %s would throw: %s", check->path, vm_method_name(method).text,
             cli_explain(error));
}

static bool check_method(const checker *check, vm_method *method, base_error *error)
{
    uint32_t slot;
    if (!vm_method_signature(method, error)) return false;
    if (vm_method_is_virtual(method) && !vm_method_slot(method, &slot, error)) return false;
    if (method->kind == VM_METHOD_PINVOKE) check_marshalling(check, method, error);
    return method->kind != VM_METHOD_IL || cli_with_function(method, check_body, NULL, error);
}

/* An object of the class must have a method for each one of its interfaces'. */
static bool check_interfaces(vm_class *class, base_error *error)
{
    const vm_class_list *interfaces;
    if (!vm_class_interfaces(class, &interfaces, error)) return false;
    bool is_concrete = !vm_class_is(class, VM_CLASS_ABSTRACT | VM_CLASS_INTERFACE | VM_CLASS_OPEN);
    for (uint32_t i = 0; interfaces && i < interfaces->count; i++) {
        vm_class *interface = interfaces->items[i];
        if (!vm_class_load(interface, error)) return false;
        for (uint32_t n = 0; is_concrete && n < vm_class_method_count(interface); n++) {
            vm_method *method = vm_class_method_at(interface, n, error);
            if (!method) return false;
            if (method->kind == VM_METHOD_ABSTRACT && !method->arguments &&
                !vm_dispatch_constrained(class, method, error))
                return false;
        }
    }
    return true;
}

static void check_class(checker *check, vm_class *class)
{
    base_error error;
    if (!vm_class_load(class, &error) || !check_interfaces(class, &error)) {
        report(check, vm_class_name(class).text, &error);
        return;
    }
    for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        if (!vm_field_type(field, &error)) report(check, vm_field_name(field).text, &error);
    }
    for (uint32_t i = 0; i < vm_class_method_count(class); i++, check->methods++) {
        vm_method *method = vm_class_method_at(class, i, &error);
        if (!method || !check_method(check, method, &error))
            report(check, (method ? vm_method_name(method) : vm_class_name(class)).text, &error);
    }
}

/* Only the references that some type comes from: a facade refers to many that it only forwards to. */
static void check_references(checker *check)
{
    vm_module *module = check->assembly->module;
    meta_range references = meta_table_rows(module->image, META_TABLE_ASSEMBLYREF);
    meta_range types = meta_table_rows(module->image, META_TABLE_TYPEREF);
    for (meta_token reference = references.first; reference < references.end; reference++) {
        meta_token type = types.first;
        while (type < types.end && meta_cell(module->image, type, META_TYPEREF_SCOPE) != reference)
            type++;
        base_error error;
        if (type < types.end && !vm_module_reference(module, reference, &error))
            report(check, meta_name(module->image, reference), &error);
    }
}

static void check_classes(checker *check)
{
    for (uint32_t i = 0; i < vm_assembly_class_count(check->assembly); i++) {
        base_error error;
        vm_class *class = vm_assembly_class_at(check->assembly, i, &error);
        if (class)
            check_class(check, class);
        else
            report(check, "", &error);
    }
}

static bool validate_file(const char *path)
{
    base_error error;
    meta_image *image = meta_open_file(path, &error);
    bool is_valid = image && meta_validate(image, &error);
    if (image) meta_close(image);
    return is_valid || !cli_fail("%s", error.message);
}

static int run(int count, char **words)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    const cli_option known[] = {
        {.name = "--framework", .value = &options.framework_directory},
        {0},
    };
    cli_parse(&cli_check_command, known, (cli_operands){1, 1}, count, words);
    cli_app app;
    if (!validate_file(words[0]) || !cli_app_open(&app, words[0], options)) return CLI_FAILURE;

    checker check = {.path = words[0], .assembly = (vm_assembly *)app.assembly};
    check_references(&check);
    if (!check.faults) check_classes(&check);
    if (check.faults > MOST_FAULTS_SHOWN)
        cli_fail("%s: and %u more faults", check.path, check.faults - MOST_FAULTS_SHOWN);
    if (check.faults) return CLI_FAILURE;
    printf("%s: no faults in %u types and %u methods\n", check.path, vm_assembly_class_count(check.assembly),
           check.methods);
    return CLI_SUCCESS;
}

const cli_command cli_check_command = {
    "check",
    "[OPTIONS] ASSEMBLY",
    "Validate an assembly's metadata, IL and references without running it",
    "The exit status is 0 if it is sound, and 1 if it is not.\n\n" CLI_FRAMEWORK_HELP,
    run,
};
