/* From tokens to what they name. vm_module_slot says what is remembered. */
#include "manifest/manifest.h"
#include "metadata/print.h"
#include "vm/loader/loader.h"
#include "vm/loader/renames.h"
#include "vm/objects/object.h"

#include <string.h>

static BASE_COLD void *fail_token(const vm_scope *scope, meta_token token, const char *wanted,
                                  base_error *error)
{
    meta_fail(scope->module->image, 0, error, "the token 0x%08X is not that of %s", token, wanted);
    return NULL;
}

static BASE_COLD void *fail_missing(const vm_module *module, meta_token reference, base_error_kind kind,
                                    base_error *error)
{
    base_text text = {0};
    meta_print_token(&text, module->image, reference, META_PRINT_SHORT);
    base_text_append_char(&text, ' ');
    meta_print_signature(&text, module->image, meta_signature(module->image, reference), META_PRINT_SHORT);
    base_fail(error, kind, "%s not found: '%s'. It is needed by '%s'.",
              kind == BASE_ERROR_MISSING_FIELD ? "Field" : "Method", base_text_string(&text),
              module->assembly->name);
    base_text_free(&text);
    return NULL;
}

/* META_TABLE_NONE unless the row exists. */
static meta_table table_of(const vm_scope *scope, meta_token token)
{
    return meta_token_exists(scope->module->image, token) ? meta_token_table(token) : META_TABLE_NONE;
}

static vm_member ask_dynamic(const vm_scope *scope, meta_token token, bool *ok, base_error *error)
{
    vm_member member = {0};
    *ok = scope->dynamic->member(scope->dynamic, token, &member, error);
    return member;
}

/* ---- Types ---- */

static vm_class *resolve_type_reference(vm_module *module, meta_token token, uint32_t depth,
                                        base_error *error)
{
    void **slot = vm_module_slot(module, token);
    vm_class *class = BASE_LOAD_ACQUIRE(slot);
    if (BASE_LIKELY(class)) return class;

    const meta_image *image = module->image;
    const char *name_space = meta_cell_string(image, token, META_TYPEREF_NAMESPACE);
    const char *name = meta_cell_string(image, token, META_TYPEREF_NAME);
    meta_token outer = meta_cell(image, token, META_TYPEREF_SCOPE);
    if (meta_token_table(outer) == META_TABLE_MODULEREF) {
        base_fail(error, BASE_ERROR_NOT_SUPPORTED, "%s: assemblies of several modules are not supported",
                  image->name);
    } else if (meta_token_table(outer) != META_TABLE_TYPEREF) {
        bool is_foreign = meta_token_table(outer) == META_TABLE_ASSEMBLYREF;
        vm_assembly *assembly = is_foreign ? vm_module_reference(module, outer, error) : module->assembly;
        if (assembly) class = vm_assembly_find_class(assembly, name_space, name, error);
    } else if (depth >= BASE_MAX_NESTING_DEPTH) {
        meta_fail(image, token, error, "is nested too deep, or in itself");
    } else {
        vm_class *enclosing = resolve_type_reference(module, outer, depth + 1, error);
        if (enclosing) class = vm_class_find_nested_in(enclosing, name_space, name, error);
    }
    return vm_publish(slot, class);
}

static vm_class *resolve_type_specification(vm_decoder *outer, meta_token token)
{
    vm_module *module = outer->scope->module;
    void **slot = vm_module_slot(module, token);
    vm_class *class = BASE_LOAD_ACQUIRE(slot);
    if (class) return class;
    vm_decoder decoder = {outer->scope, outer->error, outer->depth, false};
    meta_cursor cursor = meta_cursor_at(meta_cell_blob(module->image, token, META_TYPESPEC_SIGNATURE));
    class = vm_decoder_read_class(&decoder, &cursor);
    outer->used_arguments |= decoder.used_arguments;
    return decoder.used_arguments ? class : vm_publish(slot, class);
}

vm_class *vm_decoder_resolve_class(vm_decoder *decoder, meta_token token)
{
    const vm_scope *scope = decoder->scope;
    if (scope->dynamic) {
        bool ok;
        vm_class *class = ask_dynamic(scope, token, &ok, decoder->error).class;
        return class || !ok ? class : fail_token(scope, token, "a type", decoder->error);
    }
    switch (table_of(scope, token)) {
    case META_TABLE_TYPEDEF: return vm_module_class(scope->module, token, decoder->error);
    case META_TABLE_TYPEREF: return resolve_type_reference(scope->module, token, 0, decoder->error);
    case META_TABLE_TYPESPEC: return resolve_type_specification(decoder, token);
    default: return fail_token(scope, token, "a type", decoder->error);
    }
}

vm_class *vm_resolve_class(const vm_scope *scope, meta_token token, base_error *error)
{
    return vm_decoder_resolve_class(&(vm_decoder){.scope = scope, .error = error}, token);
}

/* The class that a MemberRef names. It may not be a bare generic parameter, so its definition is the same in
 * every scope. */
static vm_class *resolve_parent(vm_decoder *decoder, meta_token reference)
{
    const meta_image *image = decoder->scope->module->image;
    meta_token parent = meta_cell(image, reference, META_MEMBERREF_CLASS);
    if (meta_token_table(parent) == META_TABLE_TYPESPEC) {
        meta_cursor cursor = meta_cursor_at(meta_cell_blob(image, parent, META_TYPESPEC_SIGNATURE));
        meta_element element = meta_read_element(&cursor);
        if (element == META_ELEMENT_VAR || element == META_ELEMENT_MVAR)
            return fail_token(decoder->scope, parent, "a type that has members", decoder->error);
    }
    return vm_decoder_resolve_class(decoder, parent);
}

/* ---- Methods ---- */

static uint8_t signature_kind(const meta_image *image, meta_token reference)
{
    meta_blob blob = meta_cell_blob(image, reference, META_MEMBERREF_SIGNATURE);
    return blob.size ? blob.bytes[0] & META_SIGNATURE_KIND_MASK : META_SIGNATURE_DEFAULT;
}

/* A reference's signature is written over the parameters of the class that it names, though the method may
 * since have moved to a base class. */
static vm_method *find_referenced_method(vm_module *module, meta_token token, vm_class *definition,
                                         base_error *error)
{
    const char *name = meta_cell_string(module->image, token, META_MEMBERREF_NAME);
    vm_raw_signature signature = vm_raw_signature_of(module, token, definition);
    vm_method_query query = {.signature = &signature};
    for (vm_class *class = definition; class; class = class->parent) {
        for (uint32_t cursor = 0;
             (query.name = vm_next_row_name(class, META_TABLE_METHODDEF, module, name, &cursor));) {
            vm_method *method;
            if (!vm_class_first_match(class, &query, &method, error)) return NULL;
            if (method) return method;
        }
        if (strcmp(name, ".ctor") == 0) break;
        if (!vm_class_build(class, error)) return NULL;
    }
    return fail_missing(module, token, BASE_ERROR_MISSING_METHOD, error);
}

static vm_method *resolve_array_method(vm_module *module, meta_token token, vm_class *array,
                                       base_error *error)
{
    meta_cursor cursor = meta_cursor_at(meta_signature(module->image, token));
    uint32_t count = meta_read_method_header(&cursor).parameter_count;
    const char *name = meta_name(module->image, token);
    if (vm_class_next_method_named(array, name, VM_NO_MEMBER) != VM_NO_MEMBER)
        return vm_class_find_method(array, name, (int)count, error);
    return find_referenced_method(module, token, vm_known.array, error);
}

static vm_method *resolve_method_reference(vm_decoder *decoder, meta_token token)
{
    vm_module *module = decoder->scope->module;
    base_error *error = decoder->error;
    uint8_t kind = signature_kind(module->image, token);
    if (kind == META_SIGNATURE_FIELD) return fail_token(decoder->scope, token, "a method", error);
    meta_token parent = meta_cell(module->image, token, META_MEMBERREF_CLASS);
    if (meta_token_table(parent) == META_TABLE_METHODDEF) return vm_module_method(module, parent, error);
    if (kind == META_SIGNATURE_VARARG) {
        base_fail(error, BASE_ERROR_INVALID_PROGRAM, "Vararg calling convention not supported.");
        return NULL;
    }
    vm_class *class = resolve_parent(decoder, token);
    if (!class) return NULL;
    if (vm_class_is_array(class))
        return vm_array_methods(class, error) ? resolve_array_method(module, token, class, error) : NULL;

    void **slot = vm_module_slot(module, token);
    vm_method *definition = BASE_LOAD_ACQUIRE(slot);
    if (!definition)
        definition = vm_publish(slot, find_referenced_method(module, token, class->definition, error));
    if (!definition) return NULL;
    if (definition->owner != class->definition) {
        if (!vm_class_build(class, error)) return NULL;
        class = vm_class_ancestor(class, definition->owner);
        if (!class) return fail_missing(module, token, BASE_ERROR_MISSING_METHOD, error);
    }
    return vm_method_in_class(definition, class, error);
}

static vm_method *resolve_method_specification(const vm_scope *scope, meta_token token, base_error *error)
{
    vm_module *module = scope->module;
    void **slot = vm_module_slot(module, token);
    vm_method *method = BASE_LOAD_ACQUIRE(slot);
    if (method) return method;

    vm_decoder decoder = {.scope = scope, .error = error};
    meta_token generic = meta_cell(module->image, token, META_METHODSPEC_METHOD);
    meta_cursor cursor = meta_cursor_at(meta_cell_blob(module->image, token, META_METHODSPEC_INSTANTIATION));
    if (!generic || meta_read_byte(&cursor) != META_SIGNATURE_INSTANTIATION)
        return fail_token(scope, token, "a well-formed generic method instance", error);
    method = meta_token_table(generic) == META_TABLE_METHODDEF ? vm_module_method(module, generic, error)
                                                               : resolve_method_reference(&decoder, generic);
    const vm_class_list *arguments = method ? vm_decoder_read_list(&decoder, &cursor) : NULL;
    method = arguments ? vm_method_instantiate(method, arguments, error) : NULL;
    if (!method || !vm_check_method_use(module, method, error)) return NULL;
    return decoder.used_arguments ? method : vm_publish(slot, method);
}

vm_method *vm_resolve_method(const vm_scope *scope, meta_token token, base_error *error)
{
    if (scope->dynamic) {
        bool ok;
        vm_method *method = ask_dynamic(scope, token, &ok, error).method;
        return method || !ok ? method : fail_token(scope, token, "a method", error);
    }
    switch (table_of(scope, token)) {
    case META_TABLE_METHODDEF: return vm_module_method(scope->module, token, error);
    case META_TABLE_MEMBERREF:
        return resolve_method_reference(&(vm_decoder){.scope = scope, .error = error}, token);
    case META_TABLE_METHODSPEC: return resolve_method_specification(scope, token, error);
    default: return fail_token(scope, token, "a method", error);
    }
}

/* ---- Fields ---- */

static vm_field *resolve_field_definition(const vm_scope *scope, meta_token token, base_error *error)
{
    vm_module *module = scope->module;
    void **slot = vm_module_slot(module, token);
    vm_field *field = BASE_LOAD_ACQUIRE(slot);
    if (BASE_LIKELY(field)) return field;
    meta_token type = meta_owner(module->image, token);
    if (!type) return fail_token(scope, token, "a field of any type", error);
    vm_class *owner = vm_module_class(module, type, error);
    if (!owner || !vm_class_load(owner, error)) return NULL;
    return vm_publish(slot,
                      vm_class_any_field_at(owner, meta_member_index(module->image, type, token), error));
}

static vm_field *resolve_field_reference(const vm_scope *scope, meta_token token, base_error *error)
{
    vm_module *module = scope->module;
    if (signature_kind(module->image, token) != META_SIGNATURE_FIELD)
        return fail_token(scope, token, "a field", error);
    vm_class *class = resolve_parent(&(vm_decoder){.scope = scope, .error = error}, token);
    if (!class || !vm_class_load(class, error)) return NULL;

    void **slot = vm_module_slot(module, token);
    uintptr_t known = (uintptr_t)BASE_LOAD_RELAXED(slot);
    if (known) return vm_class_any_field_at(class, (uint32_t)known - 1, error);

    const char *name = meta_cell_string(module->image, token, META_MEMBERREF_NAME);
    vm_raw_signature wanted = vm_raw_signature_of(module, token, class->definition);
    const char *row_name;
    for (uint32_t cursor = 0;
         (row_name = vm_next_row_name(class, META_TABLE_FIELD, module, name, &cursor));) {
        for (uint32_t i = VM_NO_MEMBER;
             (i = vm_class_next_field_named(class, row_name, i)) != VM_NO_MEMBER;) {
            vm_field *field = vm_class_any_field_at(class, i, error);
            if (!field) return NULL;
            if (field->kind == VM_FIELD_LITERAL && vm_field_is_removed(field)) continue;
            vm_raw_signature own = vm_raw_signature_of(field->module, field->token, class->definition);
            bool equal;
            if (!vm_signatures_match(&wanted, &own, NULL, &equal, error)) return NULL;
            if (!equal) continue;
            BASE_STORE_RELAXED(slot, (void *)((uintptr_t)i + 1));
            return field;
        }
    }
    return fail_missing(module, token, BASE_ERROR_MISSING_FIELD, error);
}

vm_field *vm_resolve_field(const vm_scope *scope, meta_token token, base_error *error)
{
    if (scope->dynamic) {
        bool ok;
        vm_field *field = ask_dynamic(scope, token, &ok, error).field;
        return field || !ok ? field : fail_token(scope, token, "a field", error);
    }
    switch (table_of(scope, token)) {
    case META_TABLE_FIELD: return resolve_field_definition(scope, token, error);
    case META_TABLE_MEMBERREF: return resolve_field_reference(scope, token, error);
    default: return fail_token(scope, token, "a field", error);
    }
}

/* ---- The rest ---- */

bool vm_resolve_member(const vm_scope *scope, meta_token token, vm_member *member, base_error *error)
{
    *member = (vm_member){0};
    if (scope->dynamic) return scope->dynamic->member(scope->dynamic, token, member, error);
    meta_table table = meta_token_table(token);
    if (table == META_TABLE_FIELD || (table == META_TABLE_MEMBERREF &&
                                      signature_kind(scope->module->image, token) == META_SIGNATURE_FIELD)) {
        member->field = vm_resolve_field(scope, token, error);
    } else if (table == META_TABLE_METHODDEF || table == META_TABLE_MEMBERREF ||
               table == META_TABLE_METHODSPEC) {
        member->method = vm_resolve_method(scope, token, error);
    } else {
        member->class = vm_resolve_class(scope, token, error);
    }
    return member->class || member->method || member->field;
}

obj_string *vm_resolve_string(const vm_scope *scope, meta_token token, base_error *error)
{
    if (scope->dynamic) return scope->dynamic->string(scope->dynamic, token, error);
    meta_blob utf16;
    if (!meta_user_string(scope->module->image, token, &utf16))
        return fail_token(scope, token, "a string", error);
    obj_string *string = obj_string_intern(scope->module->assembly->context, utf16.bytes, utf16.size / 2);
    if (!string) base_fail_out_of_memory(error);
    return string;
}

/* An unmanaged signature names its conventions in the modifiers of its result. */
static bool names_member_convention(const meta_image *image, meta_blob blob)
{
    meta_cursor cursor = meta_cursor_at(blob);
    if (meta_read_method_header(&cursor).convention != META_SIGNATURE_UNMANAGED) return false;
    for (meta_modifier modifier; meta_read_modifier(&cursor, &modifier);)
        if (manifest_type_has_role(image, modifier.type, MANIFEST_MEMBER_CONVENTION)) return true;
    return false;
}

const vm_signature *vm_resolve_signature(const vm_scope *scope, meta_token token, base_arena *arena,
                                         base_error *error)
{
    meta_blob blob;
    if (scope->dynamic) {
        if (!scope->dynamic->signature(scope->dynamic, token, &blob, error)) return NULL;
    } else if (table_of(scope, token) == META_TABLE_STANDALONESIG) {
        blob = meta_signature(scope->module->image, token);
    } else {
        return fail_token(scope, token, "a signature", error);
    }
    vm_signature *signature = (vm_signature *)vm_decode_signature(scope, blob, arena, error);
    if (signature && !scope->dynamic && names_member_convention(scope->module->image, blob))
        signature->convention = META_SIGNATURE_THISCALL;
    return signature;
}

bool vm_method_body(vm_method *method, base_arena *arena, vm_body *body, base_error *error)
{
    *body = (vm_body){.scope = {method->module, method->owner->arguments, method->arguments, NULL}};
    meta_blob locals = {0};
    if (method->kind == VM_METHOD_DYNAMIC) {
        body->scope.dynamic = method->dynamic;
        if (!method->dynamic->body(method->dynamic, &body->il, &locals, error)) return false;
    } else if (method->kind == VM_METHOD_IL) {
        const meta_image *image = body->scope.module->image;
        if (!meta_read_body(image, method->token, &body->il, error)) return false;
        locals = meta_signature(image, body->il.locals);
    } else {
        return base_fail(error, BASE_ERROR_INVALID_PROGRAM, "'%s' has no IL.", vm_method_name(method).text);
    }
    if (!locals.size) return true;
    if (locals.bytes[0] != META_SIGNATURE_LOCALS)
        return base_fail(error, BASE_ERROR_BAD_IMAGE, "The locals of '%s' have a damaged signature.",
                         vm_method_name(method).text);
    body->locals = vm_decode_signature(&body->scope, locals, arena, error);
    return body->locals != NULL;
}
