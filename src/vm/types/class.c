/* The identity of what metadata defines: types and their generic parameters. No other type is resolved. */
#include "base/hash.h"
#include "metadata/print.h"
#include "vm/loader/dynamic.h"
#include "vm/loader/framework.h"
#include "vm/roles.h"
#include "vm/types/construction.h"

vm_storage vm_element_storage(meta_element element)
{
    switch (element) {
    case META_ELEMENT_VOID: return VM_STORAGE_VOID;
    case META_ELEMENT_I1: return VM_STORAGE_I1;
    case META_ELEMENT_BOOLEAN:
    case META_ELEMENT_U1: return VM_STORAGE_U1;
    case META_ELEMENT_I2: return VM_STORAGE_I2;
    case META_ELEMENT_CHAR:
    case META_ELEMENT_U2: return VM_STORAGE_U2;
    case META_ELEMENT_I4: return VM_STORAGE_I4;
    case META_ELEMENT_U4: return VM_STORAGE_U4;
    case META_ELEMENT_I8:
    case META_ELEMENT_I: return VM_STORAGE_I8;
    case META_ELEMENT_U8:
    case META_ELEMENT_U:
    case META_ELEMENT_PTR:
    case META_ELEMENT_BYREF:
    case META_ELEMENT_FNPTR: return VM_STORAGE_U8;
    case META_ELEMENT_R4: return VM_STORAGE_R4;
    case META_ELEMENT_R8: return VM_STORAGE_R8;
    case META_ELEMENT_VALUETYPE:
    case META_ELEMENT_TYPEDBYREF: return VM_STORAGE_STRUCT;
    default: return VM_STORAGE_REFERENCE;
    }
}

uint32_t vm_storage_size(vm_storage storage)
{
    static const uint8_t sizes[VM_STORAGE_STRUCT + 1] = {
        [VM_STORAGE_I1] = 1, [VM_STORAGE_U1] = 1, [VM_STORAGE_I2] = 2,        [VM_STORAGE_U2] = 2,
        [VM_STORAGE_I4] = 4, [VM_STORAGE_U4] = 4, [VM_STORAGE_I8] = 8,        [VM_STORAGE_U8] = 8,
        [VM_STORAGE_R4] = 4, [VM_STORAGE_R8] = 8, [VM_STORAGE_REFERENCE] = 8,
    };
    return sizes[storage];
}

vm_class *vm_class_new(vm_context *context, vm_class_kind kind, meta_element element_type, base_error *error)
{
    vm_class *class = vm_allocate(context, sizeof *class, error);
    if (!class) return NULL;
    class->auxiliary = &class->auxiliary_data;
    class->dispatch_cache = (vm_dispatch_cache *)vm_empty_dispatch_cache;
    class->hash = (uint32_t)base_hash_pointer(class);
    class->kind = kind;
    class->storage = vm_element_storage(element_type);
    class->element_type = element_type;
    class->context = context;
    class->name_space = "";
    class->name = "";
    class->definition = class;
    return class;
}

/* ---- Generic parameters ---- */

static vm_class *new_parameter(vm_class *class, vm_method *method, meta_token row, uint32_t position,
                               base_error *error)
{
    vm_module *module = method ? method->module : class->module;
    vm_class *parameter = vm_class_new(class->context, VM_CLASS_PARAMETER,
                                       method ? META_ELEMENT_MVAR : META_ELEMENT_VAR, error);
    if (!parameter) return NULL;
    parameter->flags = VM_CLASS_OPEN;
    parameter->position = (uint16_t)position;
    parameter->module = module;
    parameter->token = row;
    parameter->attributes = meta_cell(module->image, row, META_GENERICPARAM_FLAGS);
    parameter->name = meta_cell_string(module->image, row, META_GENERICPARAM_NAME);
    parameter->declaring_class = class;
    parameter->declaring_method = method;
    return parameter;
}

bool vm_make_parameters(vm_class *class, vm_method *method, const vm_class_list **parameters,
                        base_error *error)
{
    const meta_image *image = (method ? method->module : class->module)->image;
    meta_token owner = method ? method->token : class->token;
    meta_range rows = meta_generic_params(image, owner);
    vm_class_buffer buffer = {0};
    bool ok = meta_range_count(rows) <= UINT16_MAX ||
              meta_fail(image, owner, error, "has more than %d generic parameters", UINT16_MAX);
    for (meta_token row = rows.first; ok && row < rows.end; row++)
        ok = vm_class_buffer_add(&buffer, new_parameter(class, method, row, buffer.count, error), error);
    return vm_class_buffer_finish(&buffer, ok, parameters, error);
}

vm_class *vm_parameter_class(const vm_class *parameter)
{
    return parameter->declaring_class;
}

vm_method *vm_parameter_method(const vm_class *parameter)
{
    return parameter->declaring_method;
}

/* ---- Definitions ---- */

/* Whether a reference to a name in System means a library's own type, and not CoreLib's. A reference to the
 * framework is not bound. */
static bool test_namesake(vm_module *module, meta_token reference, bool *is_namesake, base_error *error)
{
    const meta_image *image = module->image;
    meta_token scope = meta_cell(image, reference, META_TYPEREF_SCOPE);
    const vm_assembly *home = module->assembly;
    *is_namesake = meta_token_table(scope) == META_TABLE_TYPEREF;
    if (meta_token_table(scope) == META_TABLE_ASSEMBLYREF) {
        if (vm_name_is_framework(vm_assembly_name_at(image, scope).name)) return true;
        home = vm_module_reference(module, scope, error);
        if (!home) return false;
    }
    meta_token type = meta_find_type(home->module->image, "System", meta_name(image, reference));
    *is_namesake |= home != vm_corelib() && meta_token_table(type) == META_TABLE_TYPEDEF;
    return true;
}

/* Judged from the token of the base type, so that no other class is made. Loading checks that it was right.
 */
static bool set_flags_from_base(vm_class *class, base_error *error)
{
    const meta_image *image = class->module->image;
    bool in_corelib = class->module->assembly == vm_corelib();
    meta_token base = meta_cell(image, class->token, META_TYPEDEF_EXTENDS);
    if (meta_token_table(base) != (in_corelib ? META_TABLE_TYPEDEF : META_TABLE_TYPEREF)) return true;
    if (manifest_type_has_role(image, base, MANIFEST_ENUM))
        class->flags = VM_CLASS_VALUE_TYPE | VM_CLASS_ENUM;
    else if (manifest_type_has_role(image, base, MANIFEST_MULTICAST_DELEGATE))
        class->flags = VM_CLASS_DELEGATE;
    else if (manifest_type_has_role(image, base, MANIFEST_VALUE_TYPE) &&
             !vm_class_has_role(class, MANIFEST_ENUM))
        class->flags = VM_CLASS_VALUE_TYPE;
    if (!class->flags || in_corelib || class->module->assembly->is_framework) return true;
    bool is_namesake;
    if (!test_namesake(class->module, base, &is_namesake, error)) return false;
    if (is_namesake) class->flags = 0;
    return true;
}

/* META_ELEMENT_END if the enum has no instance field of a primitive type. */
static meta_element underlying_element(const vm_class *class)
{
    const meta_image *image = class->module->image;
    meta_members fields = meta_declared_members(image, class->token, META_TABLE_FIELD);
    for (uint32_t i = 0; i < fields.count; i++) {
        meta_token field = meta_members_at(&fields, i);
        if (meta_cell(image, field, META_FIELD_FLAGS) & META_FIELD_STATIC) continue;
        meta_cursor cursor = meta_cursor_at(meta_cell_blob(image, field, META_FIELD_SIGNATURE));
        meta_read_byte(&cursor);
        meta_element element = meta_read_element(&cursor);
        bool is_primitive = (element >= META_ELEMENT_BOOLEAN && element <= META_ELEMENT_R8) ||
                            element == META_ELEMENT_I || element == META_ELEMENT_U;
        return is_primitive ? element : META_ELEMENT_END;
    }
    return META_ELEMENT_END;
}

static bool has_variance(const vm_class_list *parameters)
{
    for (uint32_t i = 0; i < vm_class_list_count(parameters); i++) {
        if (parameters->items[i]->attributes & META_GENERIC_VARIANCE_MASK) return true;
    }
    return false;
}

static bool classify(vm_class *class, base_error *error)
{
    if (class->attributes & META_TYPE_INTERFACE)
        class->flags = VM_CLASS_INTERFACE;
    else if (!set_flags_from_base(class, error))
        return false;
    if (class->attributes & META_TYPE_ABSTRACT) class->flags |= VM_CLASS_ABSTRACT;
    if (class->attributes & META_TYPE_SEALED) class->flags |= VM_CLASS_SEALED;
    if (class->arguments) class->flags |= VM_CLASS_OPEN;
    if (vm_class_is(class, VM_CLASS_INTERFACE | VM_CLASS_DELEGATE) && has_variance(class->arguments))
        class->flags |= VM_CLASS_VARIANT;
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE)) return true;

    class->flags |= VM_CLASS_SEALED;
    class->element_type =
        vm_class_is(class, VM_CLASS_ENUM) ? underlying_element(class) : META_ELEMENT_VALUETYPE;
    class->storage = vm_element_storage(class->element_type);
    return class->element_type != META_ELEMENT_END ||
           vm_class_fail(class, error, "it is an enum without an underlying primitive type");
}

vm_class *vm_module_class(vm_module *module, meta_token type_definition, base_error *error)
{
    void **slot = vm_module_slot(module, type_definition);
    vm_class *class = BASE_LOAD_ACQUIRE(slot);
    if (BASE_LIKELY(class)) return class;

    if (module->assembly->is_dynamic && !vm_require_created(module, type_definition, error)) return NULL;
    class = vm_class_new(module->assembly->context, VM_CLASS_DEFINED, META_ELEMENT_CLASS, error);
    if (!class) return NULL;
    class->module = module;
    class->token = type_definition;
    class->attributes = meta_flags(module->image, type_definition);
    class->name_space = meta_cell_string(module->image, type_definition, META_TYPEDEF_NAMESPACE);
    class->name = meta_cell_string(module->image, type_definition, META_TYPEDEF_NAME);
    if (!vm_make_parameters(class, NULL, &class->arguments, error) || !classify(class, error)) return NULL;
    return vm_publish(slot, class);
}

vm_class *vm_class_enclosing(vm_class *class, base_error *error)
{
    if (class->kind > VM_CLASS_INSTANCE) return NULL;
    meta_token enclosing = meta_enclosing_type(class->module->image, class->token);
    return enclosing ? vm_module_class(class->module, enclosing, error) : NULL;
}

vm_class *vm_class_find_nested_in(vm_class *class, const char *name_space, const char *name,
                                  base_error *error)
{
    if (class->kind <= VM_CLASS_INSTANCE) {
        meta_token nested = meta_find_nested_type(class->module->image, class->token, name_space, name);
        if (meta_token_table(nested) == META_TABLE_TYPEDEF)
            return vm_module_class(class->module, nested, error);
    }
    base_fail(error, BASE_ERROR_TYPE_LOAD, "Could not load type '%s+%s' from assembly '%s'.",
              vm_class_name(class).text, name, class->module->assembly->name);
    return NULL;
}

vm_class *vm_class_find_nested(vm_class *class, const char *name, base_error *error)
{
    return vm_class_find_nested_in(class, "", name, error);
}

vm_class *vm_class_ancestor(vm_class *class, const vm_class *definition)
{
    while (class && class->definition != definition)
        class = class->parent;
    return class;
}

bool vm_class_fail(const vm_class *class, base_error *error, const char *reason, ...)
{
    if (!error) return false;
    va_list arguments;
    va_start(arguments, reason);
    base_fail_list(error, BASE_ERROR_TYPE_LOAD, reason, arguments);
    va_end(arguments);
    return base_fail(error, BASE_ERROR_TYPE_LOAD, "Could not load type '%s' from assembly '%s' because %s.",
                     vm_class_name(class).text, class->module->assembly->name, error->message);
}
