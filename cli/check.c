/* graft check: finds what would otherwise fail only when it first runs. None of the assembly's code is run,
 * and none of its native libraries is opened. */
#include "bundle.h"
#include "cli.h"
#include "inspect.h"
#include "needs.h"

#include "base/file.h"
#include "compiler/il.h"
#include "compiler/import.h"
#include "compiler/verify.h"
#include "interpreter/interpreter.h"
#include "metadata/lookup.h"
#include "metadata/validate.h"
#include "native/plan.h"
#include "vm/dispatch.h"
#include "vm/name.h"
#include "vm/resolve.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_FAULTS_SHOWN = 20,
    /* Failures are not remembered, so each type of a long broken chain costs all of it. */
    ENOUGH_FAULTS = 100,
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

/* Loading passes over the framework's constraints, and over instances that are still open. */
static bool check_constraints(vm_member member, base_error *error)
{
    if (member.method && !vm_method_check_constraints(member.method, error)) return false;
    vm_class *class = member.method  ? member.method->owner
                      : member.field ? member.field->owner
                                     : member.class;
    return vm_class_check_constraints(class, error);
}

static bool resolve_operand(const vm_body *body, const il_instruction *instruction, base_arena *arena,
                            base_error *error)
{
    meta_token token = (meta_token)instruction->integer;
    vm_member member;
    switch (instruction->opcode->action) {
    case IL_STRING: return vm_resolve_string(&body->scope, token, error) != NULL;
    case IL_CALL_INDIRECT: return vm_resolve_signature(&body->scope, token, arena, error) != NULL;
    default:
        return vm_resolve_member(&body->scope, token, &member, error) && check_constraints(member, error);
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
    if (vm_method_is_open(function->method)) return true;
    if (!ir_import(function, NULL, error) || !ir_verify(function, error)) return false;
    interp_code *code = interp_compile(function, error);
    interp_code_free(code);
    return code != NULL;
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

static bool check_calls(vm_class *class, vm_class *declarer, base_error *error)
{
    bool is_interface = vm_class_is(declarer, VM_CLASS_INTERFACE);
    for (uint32_t i = 0; i < vm_class_method_count(declarer); i++) {
        vm_method *declared = vm_class_method_at(declarer, i, error);
        if (!declared) return false;
        /* An interface's final methods override those of others, and are not called by name. */
        if (is_interface ? declared->attributes & META_METHOD_FINAL : declared->kind != VM_METHOD_ABSTRACT)
            continue;
        const vm_method *found = vm_dispatch(class, declared, error);
        if (!found) return false;
        if (found->kind == VM_METHOD_ABSTRACT)
            return base_fail(error, BASE_ERROR_TYPE_LOAD, "Method '%s' has no implementation in type '%s'.",
                             vm_method_name(declared).text, vm_class_name(class).text);
    }
    return true;
}

/* An object of the class must have one method to run for each that it inherits. */
static bool check_bases(vm_class *class, base_error *error)
{
    const vm_class_list *interfaces;
    if (!vm_class_interfaces(class, &interfaces, error)) return false;
    bool is_concrete = !vm_class_is(class, VM_CLASS_ABSTRACT | VM_CLASS_INTERFACE);
    for (uint32_t i = 0; interfaces && i < interfaces->count; i++) {
        vm_class *interface = interfaces->items[i];
        if (!vm_class_load(interface, error) || !vm_class_check_constraints(interface, error) ||
            (is_concrete && !check_calls(class, interface, error)))
            return false;
    }
    for (vm_class *ancestor = class->parent;
         is_concrete && ancestor && vm_class_is(ancestor, VM_CLASS_ABSTRACT); ancestor = ancestor->parent)
        if (!check_calls(class, ancestor, error)) return false;
    return !class->parent || vm_class_check_constraints(class->parent, error);
}

static void check_class(checker *check, vm_class *class)
{
    base_error error;
    if (!vm_class_load(class, &error) || !check_bases(class, &error)) {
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
    for (uint32_t i = 0; i < vm_assembly_class_count(check->assembly) && check->faults < ENOUGH_FAULTS; i++) {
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

static bool check_assembly(const char *path, vm_assembly *assembly)
{
    checker check = {.path = path, .assembly = assembly};
    check_references(&check);
    if (!check.faults) check_classes(&check);
    if (check.faults > MOST_FAULTS_SHOWN)
        cli_fail("%s: and at least %u more faults", path, check.faults - MOST_FAULTS_SHOWN);
    if (!check.faults)
        printf("%s: no faults in %u types and %u methods\n", path, vm_assembly_class_count(assembly),
               check.methods);
    return !check.faults;
}

/* ---- An update, against a published folder ---- */

typedef struct update {
    cli_bundle folder;
    int count;
    char **paths;
} update;

static bool has_assemblies(const cli_needs *needs, const char *path, const vm_assembly *assembly,
                           const cli_bundle *folder)
{
    bool has_all = true;
    for (uint32_t i = 0; i < needs->lacks.count; i++) {
        cli_lack lack = needs->lacks.items[i];
        if (lack.requester != assembly) continue;
        cli_fail("%s: %s %s, which %s lacks or has only in an older version", path,
                 lack.is_certain ? "needs" : "warning: a string names", lack.name, folder->directory);
        has_all &= !lack.is_certain;
    }
    return has_all;
}

/* A library that is not beside the update is taken to be the system's. */
static bool has_libraries(const char *path, const vm_assembly *assembly, const cli_bundle *folder)
{
    static const char *const affixes[][2] = {{"", ""}, {"", ".so"}, {"lib", ""}, {"lib", ".so"}};
    const char *beside = cli_keep(folder->arena, base_path_directory(path));
    const meta_image *image = assembly->module->image;
    meta_range libraries = meta_table_rows(image, META_TABLE_MODULEREF);
    bool has_all = true;
    for (meta_token library = libraries.first; library < libraries.end; library++) {
        for (size_t i = 0; i < BASE_COUNT(affixes); i++) {
            const char *file = base_arena_printf(folder->arena, "%s%s%s", affixes[i][0],
                                                 meta_name(image, library), affixes[i][1]);
            if (base_file_exists(base_arena_printf(folder->arena, "%s/%s", beside, file)) &&
                !base_file_exists(cli_bundle_path(folder, file)))
                has_all = !cli_fail("%s: needs the native library %s, which %s lacks", path, file,
                                    folder->directory);
        }
    }
    return has_all;
}

/* The runtime is the folder's, so nothing else on this machine can stand in for what it lacks. */
static int check_update(base_arena *arena, void *context)
{
    update *self = context;
    cli_bundle *folder = &self->folder;
    folder->arena = arena;
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = folder->directory;
    base_error error;
    cli_app app;
    if (!cli_bundle_read(folder, &error)) return cli_fail("%s", error.message);
    if (!cli_app_prepare(&app, cli_bundle_path(folder, folder->app), options)) return CLI_FAILURE;

    vm_assembly **assemblies = BASE_NEW_ARRAY(arena, vm_assembly *, (size_t)self->count);
    for (int i = 0; i < self->count; i++) {
        graft_error refusal;
        if (!validate_file(self->paths[i])) return CLI_FAILURE;
        assemblies[i] = (vm_assembly *)graft_assembly_load_file(app.runtime, self->paths[i], &refusal);
        if (!assemblies[i]) return cli_fail("%s", refusal.message);
    }
    cli_needs needs = {.arena = arena};
    bool is_sound = true;
    for (int i = 0; i < self->count; i++) {
        cli_needs_add(&needs, assemblies[i]);
        bool is_served = has_assemblies(&needs, self->paths[i], assemblies[i], folder);
        is_served &= has_libraries(self->paths[i], assemblies[i], folder);
        is_sound &= is_served && check_assembly(self->paths[i], assemblies[i]);
    }
    return is_sound ? CLI_SUCCESS : CLI_FAILURE;
}

static int run(int count, char **words)
{
    graft_options options = GRAFT_OPTIONS_INIT;
    update against = {.paths = words};
    const cli_option known[] = {
        {.name = "--against", .value = &against.folder.directory},
        {.name = "--framework", .value = &options.framework_directory},
        {0},
    };
    against.count = cli_parse(&cli_check_command, known, (cli_operands){1, INT_MAX}, count, words);
    if (against.folder.directory && options.framework_directory)
        return cli_fail_usage(&cli_check_command, "--against takes the folder's own framework");
    if (against.folder.directory) return cli_with_arena(check_update, &against);
    if (against.count > 1) return cli_fail_usage(&cli_check_command, "unexpected argument %s", words[1]);

    cli_app app;
    bool is_sound = validate_file(words[0]) && cli_app_open(&app, words[0], options) &&
                    check_assembly(words[0], (vm_assembly *)app.assembly);
    return is_sound ? CLI_SUCCESS : CLI_FAILURE;
}

const cli_command cli_check_command = {
    "check",
    "[OPTIONS] ASSEMBLY",
    "Validate an assembly's metadata, IL and references without running it",
    "The exit status is 0 if it is sound, and 1 if it is not.\n\n"
    "  --against DIR    Check an update, of one assembly or several, with nothing but what is in a folder\n"
    "                   from 'graft publish'.\n" CLI_FRAMEWORK_HELP,
    run,
};
