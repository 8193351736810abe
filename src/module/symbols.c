/* From a module's symbols to the classes, methods and addresses of this process. A definition is found by its
 * token in the very build that was compiled, and otherwise by its name. */
#include "interop/interop.h"
#include "metadata/lookup.h"
#include "module/identity.h"
#include "module/internal.h"
#include "vm/objects/object.h"

#include <string.h>

typedef struct resolver {
    native_module *module;
    const module_arguments *arguments;
    base_error *error;
} resolver;

/* ---- Assemblies ---- */

static const module_assembly_record *assembly_record(const native_module *module, uint32_t index)
{
    return MODULE_RECORD(module, module_assembly_record, assemblies, index);
}

static const char *assembly_name(const native_module *module, uint32_t index)
{
    return (const char *)(module->words + assembly_record(module, index)->name);
}

/* Code that was compiled against the framework counts on its routines, and on its never being patched. */
static void fill_role(native_module *module, uint32_t index, vm_assembly *assembly)
{
    vm_assembly *none = NULL;
    if (!assembly->context->collectible && !assembly->is_dynamic &&
        assembly->is_framework == assembly_record(module, index)->is_framework)
        BASE_COMPARE_EXCHANGE(&module->roles[index].assembly, &none, assembly);
}

void module_offer_assembly(vm_assembly *assembly, void *module)
{
    native_module *self = module;
    for (uint32_t i = 0; assembly != vm_corelib() && i < self->header->assemblies.count; i++)
        if (strcmp(assembly_name(self, i), assembly->name) == 0) fill_role(self, i, assembly);
}

static const module_role *fail_role(const native_module *module, uint32_t index, base_error *error)
{
    base_fail(error, BASE_ERROR_FILE_LOAD, "The loaded %s is not the one that the native module %s needs",
              assembly_name(module, index), module->image->name);
    return NULL;
}

const module_role *module_cast_role(native_module *module, uint32_t index, vm_context *context,
                                    base_error *error)
{
    module_role *role = &module->roles[index];
    const module_assembly_record *record = assembly_record(module, index);
    vm_assembly *assembly = BASE_LOAD_ACQUIRE(&role->assembly);
    if (!assembly || (context && index != MODULE_CORELIB && assembly->context != context)) {
        vm_assembly_name name = {.name = assembly_name(module, index), .version = {-1, -1, -1, -1}};
        assembly = vm_assembly_bind(context ? context : vm_context_default(), &name, NULL, error);
        if (!assembly) return NULL;
        fill_role(module, index, assembly);
        if (BASE_LOAD_ACQUIRE(&role->assembly) != assembly) return fail_role(module, index, error);
    }
    if (BASE_LOAD_RELAXED(&role->identity) == MODULE_UNTESTED) {
        bool is_same = !module_keeps_shipped_layouts(assembly) &&
                       module_assembly_has_identity(assembly, &record->identity);
        BASE_STORE_RELAXED(&role->identity, is_same ? MODULE_HOLDS : MODULE_BROKEN);
    }
    return role;
}

/* ---- Definitions ---- */

static void *resolve(const resolver *self, uint32_t index);

/* The row of the symbol in the loaded assembly, or 0. `owner` is a member's class. */
static meta_token find_row(const resolver *self, const module_symbol_record *symbol, const vm_class *owner)
{
    const module_role *role = module_cast_role(self->module, symbol->small, NULL, self->error);
    if (!role) return 0;
    if (BASE_LOAD_RELAXED(&role->identity) == MODULE_HOLDS) return symbol->detail;
    const module_name_record *name =
        (const void *)(self->module->words + self->module->header->checks + symbol->name);
    meta_token row =
        module_find_stable_name(role->assembly->module, owner ? owner->definition->token : 0, name);
    if (!row)
        base_fail(self->error, BASE_ERROR_TYPE_LOAD, "%s lacks something that the native module %s uses",
                  role->assembly->name, self->module->image->name);
    return row;
}

static vm_class *resolve_defined(const resolver *self, const module_symbol_record *symbol)
{
    meta_token row = find_row(self, symbol, NULL);
    if (!row) return NULL;
    return vm_assembly_class_at(self->module->roles[symbol->small].assembly, meta_token_row(row) - 1,
                                self->error);
}

/* A method or field. One that a patch added is outside its owner's rows, and is not looked for. */
static void *resolve_member(const resolver *self, const module_symbol_record *symbol, vm_class *owner)
{
    meta_token row = find_row(self, symbol, owner);
    bool is_field = symbol->kind == MODULE_SYMBOL_FIELD;
    if (!row || (is_field && !vm_class_load(owner, self->error))) return NULL;
    meta_range rows =
        (is_field ? meta_type_fields : meta_type_methods)(owner->module->image, owner->definition->token);
    if (!meta_range_has(rows, row)) {
        base_fail(self->error, BASE_ERROR_TYPE_LOAD, "A member of %s has moved", owner->name);
        return NULL;
    }
    if (is_field) return vm_class_field_at(owner, row - rows.first);
    return vm_class_method_at(owner, row - rows.first, self->error);
}

/* ---- What is made from those ---- */

static bool resolve_all(const resolver *self, module_list list, vm_class **classes)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (!(classes[i] = resolve(self, list.items[i]))) return false;
    return true;
}

static void *resolve_instance(const resolver *self, const module_symbol_record *symbol, void *definition)
{
    module_list list = module_list_at(self->module, symbol->detail);
    vm_class *classes[list.count];
    if (!resolve_all(self, list, classes)) return NULL;
    const vm_class_list *arguments = vm_class_list_of(classes, list.count, self->error);
    if (!arguments) return NULL;
    if (symbol->kind == MODULE_SYMBOL_INSTANCE)
        return vm_class_instantiate(definition, arguments, self->error);
    return vm_method_instantiate(definition, arguments, self->error);
}

static vm_class *resolve_function_pointer(const resolver *self, const module_symbol_record *symbol,
                                          vm_class *result)
{
    module_list list = module_list_at(self->module, symbol->detail);
    vm_signature *signature = base_allocate(sizeof *signature + list.count * sizeof(vm_class *));
    if (!signature) {
        base_fail_out_of_memory(self->error);
        return NULL;
    }
    *signature = (vm_signature){result, (uint16_t)list.count, (uint8_t)symbol->small,
                                (symbol->small & MODULE_HAS_THIS) != 0};
    bool resolved = resolve_all(self, list, signature->parameters);
    vm_class *class = resolved ? vm_class_function_pointer(signature, self->error) : NULL;
    base_free(signature);
    return class;
}

static void *resolve_from_subject(const resolver *self, const module_symbol_record *symbol, void *subject)
{
    base_error *error = self->error;
    switch ((module_symbol_kind)symbol->kind) {
    case MODULE_SYMBOL_INSTANCE:
    case MODULE_SYMBOL_METHOD_INSTANCE: return resolve_instance(self, symbol, subject);
    case MODULE_SYMBOL_VECTOR: return vm_class_vector_of(subject, error);
    case MODULE_SYMBOL_ARRAY: return vm_class_array_of(subject, symbol->small, error);
    case MODULE_SYMBOL_POINTER: return vm_class_pointer_to(subject, error);
    case MODULE_SYMBOL_BYREF: return vm_class_byref_to(subject, error);
    case MODULE_SYMBOL_FUNCTION_POINTER: return resolve_function_pointer(self, symbol, subject);
    case MODULE_SYMBOL_ARRAY_METHOD: return vm_class_method_at(subject, symbol->detail, error);
    case MODULE_SYMBOL_ADAPTER: return vm_method_adapter((vm_method_kind)symbol->small, subject, error);
    case MODULE_SYMBOL_UNMANAGED_CALL: {
        const module_role *role = module_cast_role(self->module, symbol->small, NULL, error);
        return role ? interop_indirect_call(role->assembly->module, ((vm_class *)subject)->signature, error)
                    : NULL;
    }
    case MODULE_SYMBOL_METHOD:
    case MODULE_SYMBOL_FIELD: return resolve_member(self, symbol, subject);
    case MODULE_SYMBOL_HANDLE:
        return vm_class_load(subject, error) ? (void *)vm_class_to_handle(subject) : NULL;
    case MODULE_SYMBOL_INITIALIZED: return vm_class_load(subject, error) ? subject : NULL;
    case MODULE_SYMBOL_STATIC: return vm_field_static_address(subject, error);
    case MODULE_SYMBOL_CODE: {
        module_code *code = BASE_LOAD_ACQUIRE(&((vm_method *)subject)->native_code);
        return (void *)(code ? code : self->module->image->contents->way_out(symbol->detail));
    }
    case MODULE_SYMBOL_TYPE_OBJECT: {
        obj_object *type = obj_type_of(subject);
        if (!type) base_fail(error, BASE_ERROR_EXCEPTION, "A type cannot be loaded");
        return type;
    }
    default: BASE_UNREACHABLE();
    }
}

static void *resolve_anew(const resolver *self, const module_symbol_record *symbol)
{
    switch (symbol->kind) {
    case MODULE_SYMBOL_DEFINED: return resolve_defined(self, symbol);
    case MODULE_SYMBOL_PLACEHOLDER:
        return self->arguments ? self->arguments->items[symbol->small]
                               : vm_class_placeholder(symbol->small, self->error);
    case MODULE_SYMBOL_ROUTINE:
        return (void *)vm_routine_find((const char *)(self->module->words + symbol->detail))->function;
    case MODULE_SYMBOL_STRING: {
        obj_string *string =
            obj_string_intern(vm_context_default(), self->module->words + symbol->detail, symbol->subject);
        if (!string) base_fail_out_of_memory(self->error);
        return string;
    }
    default: {
        void *subject = resolve(self, symbol->subject);
        return subject ? resolve_from_subject(self, symbol, subject) : NULL;
    }
    }
}

static void *resolve(const resolver *self, uint32_t index)
{
    const module_symbol_record *symbol = MODULE_RECORD(self->module, module_symbol_record, symbols, index);
    if (symbol->is_shared || symbol->kind == MODULE_SYMBOL_CODE) return resolve_anew(self, symbol);
    void *found = BASE_LOAD_ACQUIRE(&self->module->symbols[index]);
    if (!found && (found = resolve_anew(self, symbol)))
        BASE_STORE_RELEASE(&self->module->symbols[index], found);
    return found;
}

void *module_resolve(native_module *module, uint32_t symbol, const module_arguments *arguments,
                     base_error *error)
{
    return resolve(&(resolver){module, arguments, error}, symbol);
}

void *module_resolve_for(const module_binding *binding, uint32_t symbol, base_error *error)
{
    module_arguments arguments;
    module_method_arguments(binding->method, &arguments);
    return module_resolve(binding->module, symbol, &arguments, error);
}
