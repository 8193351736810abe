/* Makes methods. A definition is kept in its module's table of rows, and everything that is derived from one
 * in a context's set, so a class pays nothing for the methods that are never asked for. */
#include "base/hash.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "metadata/print.h"
#include "vm/hooks.h"
#include "vm/types/construction.h"

#include <string.h>

void vm_method_initialize(vm_method *method, vm_method_kind kind, vm_class *owner, const char *name)
{
    method->entry = vm_hooks.first_entry;
    method->hash = (uint32_t)base_hash_pointer(method);
    method->slot = VM_SLOT_UNKNOWN;
    method->kind = kind;
    method->owner = owner;
    method->module = owner->module;
    method->name = name;
    method->context = owner->context;
    method->definition = method;
}

/* A pointer to a method must keep its context alive: between reading a delegate's method and pushing its
 * frame, a thread holds nothing else. */
static vm_method *allocate_method(vm_context *context, size_t extra_size, base_error *error)
{
    return vm_allocate_anchored(context, sizeof(vm_method) + extra_size, _Alignof(vm_method), error);
}

/* ---- Definitions ---- */

static vm_method_kind kind_of(const vm_method *method)
{
    if (method->attributes & META_METHOD_ABSTRACT) return VM_METHOD_ABSTRACT;
    if (method->attributes & META_METHOD_PINVOKE) return VM_METHOD_PINVOKE;
    if ((method->implementation & META_IMPL_CODE_TYPE_MASK) == META_IMPL_RUNTIME &&
        vm_class_is(method->owner, VM_CLASS_DELEGATE)) {
        if (strcmp(method->name, ".ctor") == 0) return VM_METHOD_DELEGATE_CONSTRUCTOR;
        return strcmp(method->name, "Invoke") == 0 ? VM_METHOD_DELEGATE_INVOKE : VM_METHOD_DELEGATE_ASYNC;
    }
    if (method->implementation & META_IMPL_INTERNAL_CALL) return VM_METHOD_INTERNAL;
    return meta_has_body(method->module->image, method->token) ? VM_METHOD_IL : VM_METHOD_INTERNAL;
}

void vm_method_read_flags(vm_method *method)
{
    uint32_t flags = meta_flags(method->module->image, method->token);
    BASE_STORE_RELAXED(&method->attributes, (uint16_t)flags);
    BASE_STORE_RELAXED(&method->implementation, (uint16_t)(flags >> 16));
    BASE_STORE_RELAXED(&method->kind, kind_of(method));
}

static vm_method *new_definition(vm_module *module, meta_token token, vm_class *owner, base_error *error)
{
    const meta_image *image = module->image;
    vm_method *method = allocate_method(owner->context, 0, error);
    if (!method) return NULL;
    vm_method_initialize(method, VM_METHOD_IL, owner, meta_cell_string(image, token, META_METHODDEF_NAME));
    method->module = module;
    method->token = token;
    vm_method_read_flags(method);

    meta_cursor cursor = meta_cursor_at(meta_cell_blob(image, token, META_METHODDEF_SIGNATURE));
    meta_method_header header = meta_read_method_header(&cursor);
    if (header.generic_count && !vm_make_parameters(owner, method, &method->arguments, error)) return NULL;
    bool has_this = (header.convention & META_SIGNATURE_HAS_THIS) != 0;
    if (cursor.failed || header.generic_count != vm_class_list_count(method->arguments) ||
        has_this == vm_method_is_static(method)) {
        meta_fail(image, token, error, "its signature is damaged, or does not agree with its declaration");
        return NULL;
    }
    return vm_publish(vm_module_slot(module, token), method);
}

vm_method *vm_module_method(vm_module *module, meta_token method_definition, base_error *error)
{
    vm_method *method = BASE_LOAD_ACQUIRE(vm_module_slot(module, method_definition));
    if (BASE_LIKELY(method)) return method;
    meta_token type = meta_owner(module->image, method_definition);
    if (!type) {
        meta_fail(module->image, method_definition, error, "belongs to no type");
        return NULL;
    }
    vm_class *owner = vm_module_class(module, type, error);
    return owner ? new_definition(module, method_definition, owner, error) : NULL;
}

uint32_t vm_class_method_count(const vm_class *class)
{
    if (vm_class_is_array(class)) return vm_array_method_count(class);
    if (class->kind > VM_CLASS_INSTANCE) return 0;
    return meta_member_count(class->module->image, class->token, META_TABLE_METHODDEF);
}

vm_method *vm_class_method_at(vm_class *class, uint32_t index, base_error *error)
{
    if (vm_class_is_array(class)) {
        vm_method *methods = vm_array_methods(class, error);
        return methods ? &methods[index] : NULL;
    }
    meta_token token = meta_member_at(class->module->image, class->token, META_TABLE_METHODDEF, index);
    vm_method *definition = BASE_LOAD_ACQUIRE(vm_module_slot(class->module, token));
    if (!definition) definition = new_definition(class->module, token, class->definition, error);
    if (!definition) return NULL;
    if (definition->owner == class->definition) return vm_method_in_class(definition, class, error);
    meta_fail(class->module->image, token, error, "belongs to two types");
    return NULL;
}

/* ---- Methods that derive from another ---- */

typedef struct method_key {
    vm_method_kind kind;
    vm_method *source; /* An adapter's target, or else the definition. */
    vm_class *owner;
    const vm_class_list *arguments;
} method_key;

static bool method_equal(const void *item, const void *key)
{
    const vm_method *method = item;
    const method_key *wanted = key;
    if (wanted->kind >= VM_METHOD_UNBOXING)
        return method->kind == wanted->kind && method->target == wanted->source;
    return method->definition == wanted->source && method->owner == wanted->owner &&
           method->arguments == wanted->arguments;
}

static vm_method *new_derived(vm_context *context, const method_key *key, base_error *error)
{
    vm_method *source = key->source;
    if (key->arguments && (!vm_class_list_check_arguments(key->arguments, error) ||
                           !vm_context_depend(context, key->arguments->context, error)))
        return NULL;
    vm_method *method = allocate_method(context, 0, error);
    if (!method || !vm_context_depend(context, key->owner->context, error)) return NULL;
    vm_method_initialize(method, key->kind, key->owner, source->name);
    method->context = context;
    method->module = source->module;
    method->attributes = source->attributes;
    method->arguments = key->arguments;
    if (vm_method_is_adapter(method)) {
        method->target = source;
    } else {
        method->definition = source;
        method->token = source->token;
        method->implementation = source->implementation;
    }
    return method;
}

static vm_method *intern(vm_context *context, const method_key *key, base_error *error)
{
    uint64_t hash =
        base_hash_combine((uint64_t)key->source->hash << 32 | key->owner->hash,
                          key->kind >= VM_METHOD_UNBOXING ? key->kind : (uintptr_t)key->arguments);
    vm_method *method = vm_set_find(&context->methods, hash, method_equal, key);
    if (BASE_LIKELY(method)) return method;
    method = new_derived(context, key, error);
    return method ? vm_set_add(context, &context->methods, hash, method_equal, key, method, error) : NULL;
}

static vm_method *specialize(vm_method *definition, vm_class *owner, const vm_class_list *arguments,
                             base_error *error)
{
    if (owner == definition->owner && arguments == definition->arguments) return definition;
    vm_context *context =
        arguments ? vm_context_shorter_lived(owner->context, arguments->context) : owner->context;
    return intern(context, &(method_key){definition->kind, definition, owner, arguments}, error);
}

vm_method *vm_method_in_class(vm_method *method, vm_class *owner, base_error *error)
{
    vm_method *definition = method->definition;
    if (owner->definition == definition->owner)
        return specialize(definition, owner, definition->arguments, error);
    base_fail(error, BASE_ERROR_ARGUMENT, "'%s' is not a method of '%s'.", vm_method_name(method).text,
              vm_class_name(owner).text);
    return NULL;
}

vm_method *vm_method_instantiate(vm_method *method, const vm_class_list *arguments, base_error *error)
{
    uint32_t arity = vm_class_list_count(method->definition->arguments);
    if (vm_class_list_count(arguments) == arity)
        return specialize(method->definition, method->owner, arguments, error);
    base_fail(error, BASE_ERROR_BAD_IMAGE, "'%s' takes %u type arguments and was given %u.",
              vm_method_name(method).text, arity, vm_class_list_count(arguments));
    return NULL;
}

vm_method *vm_method_adapter(vm_method_kind kind, vm_method *target, base_error *error)
{
    BASE_ASSERT(kind >= VM_METHOD_UNBOXING);
    return intern(target->context, &(method_key){kind, target, target->owner, target->arguments}, error);
}

vm_method *vm_method_new_dynamic(vm_context *context, vm_module *module, const char *name,
                                 const vm_signature *signature, vm_dynamic_method *dynamic, base_error *error)
{
    /* A dynamic assembly's <Module> may still gain members, so CoreLib's stands in. */
    bool has_own = !module->assembly->is_dynamic && vm_assembly_class_count(module->assembly);
    vm_class *owner = vm_assembly_class_at(has_own ? module->assembly : vm_corelib(), 0, error);
    size_t name_size = strlen(name) + 1;
    vm_method *method = owner ? allocate_method(context, name_size, error) : NULL;
    if (!method || !vm_context_depend(context, module->assembly->context, error)) return NULL;
    vm_method_initialize(method, VM_METHOD_DYNAMIC, owner, memcpy(method + 1, name, name_size));
    method->context = context;
    method->module = module;
    method->attributes = META_ACCESS_PUBLIC | META_METHOD_STATIC;
    method->signature = signature;
    method->dynamic = dynamic;
    return method;
}

/* ---- What is known of a method ---- */

const vm_signature *vm_method_signature(vm_method *method, base_error *error)
{
    const vm_signature *signature = BASE_LOAD_ACQUIRE(&method->signature);
    if (BASE_LIKELY(signature)) return signature;
    if (vm_method_is_adapter(method)) {
        signature = vm_method_signature(method->target, error);
    } else {
        vm_scope scope = {method->module, method->owner->arguments, method->arguments, NULL};
        meta_blob blob = meta_cell_blob(method->module->image, method->token, META_METHODDEF_SIGNATURE);
        signature = vm_decode_lasting_signature(&scope, blob, method->context, error);
    }
    return vm_publish((void *)&method->signature, signature);
}

bool vm_method_is_for_native_callers(const vm_method *method)
{
    return method->token &&
           manifest_has_attribute(method->module->image, method->token, MANIFEST_UNMANAGED_CALLERS_ONLY);
}

bool vm_method_is_open(const vm_method *method)
{
    return vm_class_is(method->owner, VM_CLASS_OPEN) || vm_class_list_is(method->arguments, VM_CLASS_OPEN);
}

bool vm_method_is_shared(const vm_method *method)
{
    return vm_class_is(method->owner, VM_CLASS_SHARED) ||
           vm_class_list_is(method->arguments, VM_CLASS_SHARED);
}
