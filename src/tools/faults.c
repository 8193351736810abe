#include "tools/faults.h"

#include "tools/app.h"
#include "tools/inspect.h"
#include "tools/report.h"

#include "base/hash.h"
#include "base/table.h"
#include "compiler/il.h"
#include "compiler/import.h"
#include "compiler/verify.h"
#include "interop/plan.h"
#include "interpreter/interpreter.h"
#include "metadata/attribute.h"
#include "metadata/lookup.h"
#include "metadata/validate.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/access.h"
#include "vm/loader/context.h"
#include "vm/types/dispatch.h"
#include "vm/types/name.h"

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
    /* Where two checks are compared: the first only fills `excused`, with the text of its faults. */
    base_arena *arena;
    base_table *excused;
    bool only_notes;
    const char *const *optional; /* Assemblies whose absence is no fault. It ends with NULL, or is NULL. */
} checker;

static bool is_same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

static bool is_excused(checker *check, const char *subject, const char *message)
{
    char *text = base_arena_printf(check->arena, "%s: %s", subject, message);
    uint64_t hash = base_hash_string(text);
    if (base_table_find(check->excused, hash, is_same_text, text)) return true;
    if (check->only_notes && !base_table_insert(check->excused, hash, text))
        longjmp(*check->arena->on_failure, 1);
    return check->only_notes;
}

static bool is_for_want_of_optional(const checker *check, const char *message)
{
    const char *failure = strstr(message, VM_LOAD_FAILURE);
    for (const char *const *name = check->optional; failure && name && *name; name++) {
        const char *rest = base_after_prefix(failure + strlen(VM_LOAD_FAILURE), *name);
        if (rest && *rest == ',') return true;
    }
    return false;
}

static void report(checker *check, const char *subject, base_error *error)
{
    const char *message = tools_explain(error);
    if (is_for_want_of_optional(check, message)) return;
    if (check->excused && is_excused(check, subject, message)) return;
    if (++check->faults > MOST_FAULTS_SHOWN) return;
    if (strstr(message, subject))
        tools_fail("%s: %s", check->path, message);
    else
        tools_fail("%s: %s: %s", check->path, subject, message);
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

static bool resolve_operand(vm_method *method, const vm_body *body, const il_instruction *instruction,
                            base_arena *arena, base_error *error)
{
    meta_token token = (meta_token)instruction->integer;
    vm_member member;
    switch (instruction->opcode->action) {
    case IL_STRING: return vm_resolve_string(&body->scope, token, error) != NULL;
    case IL_CALL_INDIRECT: return vm_resolve_signature(&body->scope, token, arena, error) != NULL;
    default:
        return vm_resolve_member(&body->scope, token, &member, error) && check_constraints(member, error) &&
               (!il_needs_access(instruction->opcode) || vm_check_access(method, member, error));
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
            !resolve_operand(method, &body, &instruction, arena, error))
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
    if (check->excused || method->module->assembly == vm_corelib() || interop_plan_call(method, error))
        return;
    tools_fail("%s: warning: calling %s would throw: %s", check->path, vm_method_name(method).text,
               tools_explain(error));
}

static bool check_method(const checker *check, vm_method *method, base_error *error)
{
    uint32_t slot;
    if (!vm_method_signature(method, error)) return false;
    if (vm_method_is_virtual(method) && !vm_method_slot(method, &slot, error)) return false;
    if (method->kind == VM_METHOD_PINVOKE) check_marshalling(check, method, error);
    return method->kind != VM_METHOD_IL || tools_with_function(method, check_body, NULL, error);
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

/* One that a facade forwards to an absent assembly is passed over: libraries for .NET Framework have many,
 * and never read them here. */
static void check_attributes(checker *check)
{
    vm_scope scope = {.module = check->assembly->module};
    const meta_image *image = scope.module->image;
    meta_range attributes = meta_table_rows(image, META_TABLE_CUSTOMATTRIBUTE);
    base_map seen = {0};
    for (meta_token row = attributes.first; row < attributes.end && check->faults < ENOUGH_FAULTS; row++) {
        meta_token constructor = meta_cell(image, row, META_CUSTOMATTRIBUTE_CONSTRUCTOR);
        base_error error;
        if (base_map_get(&seen, constructor) || vm_resolve_method(&scope, constructor, &error)) continue;
        base_map_put(&seen, constructor, check);
        if (error.kind == BASE_ERROR_FILE_NOT_FOUND)
            vm_exception_take();
        else
            report(check, meta_name(image, meta_attribute_type(image, row)), &error);
    }
    base_map_free(&seen);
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

bool tools_validate_file(const char *path)
{
    base_error error;
    meta_image *image = meta_open_file(path, &error);
    bool is_valid = image && meta_validate(image, &error);
    if (image) meta_close(image);
    return is_valid || tools_fail("%s", error.message);
}

static bool run_check(checker *check)
{
    check_references(check);
    if (!check->faults) {
        check_classes(check);
        check_attributes(check);
    }
    if (check->faults > MOST_FAULTS_SHOWN)
        tools_fail("%s: and at least %u more faults", check->path, check->faults - MOST_FAULTS_SHOWN);
    return !check->faults;
}

bool tools_check_assembly(const char *path, vm_assembly *assembly, const char *const *optional)
{
    checker check = {.path = path, .assembly = assembly, .optional = optional};
    if (!run_check(&check)) return false;
    tools_print("%s: no faults in %u types and %u methods\n", path, vm_assembly_class_count(assembly),
                check.methods);
    return true;
}

bool tools_check(const char *path, graft_options options)
{
    tools_app app;
    return tools_validate_file(path) && tools_app_inspect(&app, path, options) &&
           tools_check_assembly(path, (vm_assembly *)app.assembly, NULL);
}

bool tools_check_for_new_faults(base_arena *arena, const char *path, vm_assembly *assembly,
                                vm_assembly *before)
{
    base_table excused = {0};
    run_check(&(checker){path, before, .arena = arena, .excused = &excused, .only_notes = true});
    bool is_sound = run_check(&(checker){path, assembly, .arena = arena, .excused = &excused});
    base_table_free(&excused);
    if (is_sound)
        tools_print("%s: the update breaks nothing in it\n", path);
    else
        tools_fail("%s: it worked with what was shipped, so rebuild it and make it part of the update", path);
    return is_sound;
}
