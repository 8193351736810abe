/* The types that are made from others: generic instances, arrays, pointers and function pointers. */
#include "base/hash.h"
#include "base/memory.h"
#include "manifest/manifest.h"
#include "vm/types/construction.h"

#include <string.h>

enum {
    CONTAGIOUS_FLAGS = VM_CLASS_OPEN | VM_CLASS_SHARED
};

typedef struct class_key {
    vm_class_kind kind;
    uint32_t number; /* An array's rank, or a placeholder's position. */
    vm_class *base;  /* An instance's definition, or an element. */
    const vm_class_list *arguments;
    const vm_signature *signature;
} class_key;

static bool signature_equal(const vm_signature *first, const vm_signature *second)
{
    return first->result == second->result && first->count == second->count &&
           first->convention == second->convention && first->has_this == second->has_this &&
           memcmp((const void *)first->parameters, (const void *)second->parameters,
                  first->count * sizeof *first->parameters) == 0;
}

static bool class_equal(const void *item, const void *key)
{
    const vm_class *class = item;
    const class_key *wanted = key;
    if (class->kind != wanted->kind) return false;
    switch (wanted->kind) {
    case VM_CLASS_INSTANCE: return class->definition == wanted->base && class->arguments == wanted->arguments;
    case VM_CLASS_FUNCTION_POINTER: return signature_equal(class->signature, wanted->signature);
    case VM_CLASS_PLACEHOLDER: return class->position == wanted->number;
    default: return class->element == wanted->base && class->rank == wanted->number;
    }
}

/* Notes that `class` is made from `part`. */
static bool absorb(vm_class *class, const vm_class *part, base_error *error)
{
    if (part->nesting >= BASE_MAX_GENERIC_DEPTH)
        return vm_class_fail(part, error, "types are nested more than %d deep in it", BASE_MAX_GENERIC_DEPTH);
    class->flags |= part->flags & CONTAGIOUS_FLAGS;
    class->nesting = BASE_MAX(class->nesting, part->nesting + 1);
    return vm_context_depend(class->context, part->context, error);
}

static void name_after(vm_class *class, const vm_class *model)
{
    class->module = model->module;
    class->name_space = model->name_space;
    class->name = model->name;
}

/* Func and Action stand in for the delegate types that .NET would define for byrefs and pointers. */
static bool takes_any_argument(const vm_class *definition)
{
    return definition->module->assembly == vm_corelib() &&
           manifest_is_named(definition->name, MANIFEST_NAMES_FUNC_OR_ACTION);
}

static vm_class *new_instance(vm_context *context, const class_key *key, base_error *error)
{
    vm_class *definition = key->base;
    if (!takes_any_argument(definition) && !vm_class_list_check_arguments(key->arguments, error)) return NULL;
    vm_class *class = vm_class_new(context, VM_CLASS_INSTANCE, definition->element_type, error);
    if (!class || !vm_context_depend(context, definition->context, error)) return NULL;
    name_after(class, definition);
    class->flags = definition->flags & ~VM_CLASS_OPEN;
    class->token = definition->token;
    class->attributes = definition->attributes;
    class->definition = definition;
    class->arguments = key->arguments;
    for (uint32_t i = 0; i < key->arguments->count; i++) {
        if (!absorb(class, key->arguments->items[i], error)) return NULL;
    }
    return class;
}

static vm_class *new_over_element(vm_context *context, const class_key *key, base_error *error)
{
    static const meta_element element_types[] = {
        [VM_CLASS_VECTOR] = META_ELEMENT_SZARRAY,
        [VM_CLASS_ARRAY] = META_ELEMENT_ARRAY,
        [VM_CLASS_POINTER] = META_ELEMENT_PTR,
        [VM_CLASS_BYREF] = META_ELEMENT_BYREF,
    };
    vm_class *element = key->base;
    if (element->kind == VM_CLASS_BYREF || (key->number && element->storage == VM_STORAGE_VOID)) {
        base_fail(error, BASE_ERROR_TYPE_LOAD, "Could not create %s '%s'.",
                  key->number ? "an array of" : "a pointer or reference to", vm_class_name(element).text);
        return NULL;
    }
    vm_class *class = vm_class_new(context, key->kind, element_types[key->kind], error);
    if (!class || !absorb(class, element, error)) return NULL;
    name_after(class, element);
    class->element = element;
    class->rank = (uint8_t)key->number;
    if (vm_class_is_array(class)) {
        class->flags |= VM_CLASS_SEALED;
        class->attributes = META_TYPE_PUBLIC | META_TYPE_SEALED | META_TYPE_SERIALIZABLE;
    }
    return class;
}

static vm_class *new_function_pointer(vm_context *context, const class_key *key, base_error *error)
{
    size_t size = vm_signature_size(key->signature->count);
    vm_class *class = vm_class_new(context, VM_CLASS_FUNCTION_POINTER, META_ELEMENT_FNPTR, error);
    vm_signature *signature = class ? vm_allocate(context, size, error) : NULL;
    if (!signature) return NULL;
    class->module = vm_corelib()->module;
    class->signature = memcpy(signature, key->signature, size);
    for (uint32_t i = 0; i < signature->count; i++) {
        if (!absorb(class, signature->parameters[i], error)) return NULL;
    }
    return absorb(class, signature->result, error) ? class : NULL;
}

static vm_class *new_placeholder(vm_context *context, const class_key *key, base_error *error)
{
    vm_class *class = vm_class_new(context, VM_CLASS_PLACEHOLDER, META_ELEMENT_CLASS, error);
    if (!class) return NULL;
    class->module = vm_corelib()->module;
    class->flags = VM_CLASS_SHARED;
    class->position = (uint16_t)key->number;
    return class;
}

typedef vm_class *class_maker(vm_context *context, const class_key *key, base_error *error);

BASE_INLINE vm_class *intern(vm_context *context, uint64_t hash, const class_key *key, class_maker *make,
                             base_error *error)
{
    vm_class *class = vm_set_find(&context->classes, hash, class_equal, key);
    if (BASE_LIKELY(class)) return class;
    class = make(context, key, error);
    return class ? vm_set_add(context, &context->classes, hash, class_equal, key, class, error) : NULL;
}

vm_class *vm_class_instantiate(vm_class *definition, const vm_class_list *arguments, base_error *error)
{
    definition = definition->definition;
    if (arguments == definition->arguments) return definition;
    if (vm_class_list_count(arguments) != vm_class_list_count(definition->arguments)) {
        vm_class_fail(definition, error, "it takes %u type arguments and was given %u",
                      vm_class_list_count(definition->arguments), vm_class_list_count(arguments));
        return NULL;
    }
    class_key key = {.kind = VM_CLASS_INSTANCE, .base = definition, .arguments = arguments};
    return intern(vm_context_shorter_lived(definition->context, arguments->context),
                  base_hash_combine(arguments->hash, definition->hash), &key, new_instance, error);
}

static vm_class *over_element(vm_class_kind kind, vm_class *element, uint32_t rank, base_error *error)
{
    class_key key = {.kind = kind, .number = rank, .base = element};
    return intern(element->context, base_hash_combine(element->hash, rank << 8 | kind), &key,
                  new_over_element, error);
}

vm_class *vm_class_vector_of(vm_class *element, base_error *error)
{
    return over_element(VM_CLASS_VECTOR, element, 1, error);
}

vm_class *vm_class_array_of(vm_class *element, uint32_t rank, base_error *error)
{
    if (rank >= 1 && rank <= BASE_MAX_ARRAY_RANK) return over_element(VM_CLASS_ARRAY, element, rank, error);
    base_fail(error, BASE_ERROR_TYPE_LOAD, "An array of '%s' cannot have %u dimensions.",
              vm_class_name(element).text, rank);
    return NULL;
}

vm_class *vm_class_pointer_to(vm_class *element, base_error *error)
{
    return over_element(VM_CLASS_POINTER, element, 0, error);
}

vm_class *vm_class_byref_to(vm_class *element, base_error *error)
{
    return over_element(VM_CLASS_BYREF, element, 0, error);
}

vm_class *vm_class_function_pointer(const vm_signature *signature, base_error *error)
{
    vm_context *context = signature->result->context;
    uint64_t hash = base_hash_word(signature->result->hash);
    for (uint32_t i = 0; i < signature->count; i++) {
        context = vm_context_shorter_lived(context, signature->parameters[i]->context);
        hash = base_hash_combine(hash, signature->parameters[i]->hash);
    }
    class_key key = {.kind = VM_CLASS_FUNCTION_POINTER, .signature = signature};
    return intern(context, hash, &key, new_function_pointer, error);
}

vm_class *vm_class_placeholder(uint32_t position, base_error *error)
{
    class_key key = {.kind = VM_CLASS_PLACEHOLDER, .number = (uint16_t)position};
    return intern(vm_context_default(), base_hash_word(position), &key, new_placeholder, error);
}

/* ---- Substitution ---- */

typedef struct substitution {
    const vm_class_list *class_arguments;
    const vm_class_list *method_arguments;
    base_error *error;
} substitution;

static vm_class *substitute(vm_class *class, const substitution *with);

static vm_class *substitute_in_instance(vm_class *class, const substitution *with)
{
    vm_class_buffer buffer = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < class->arguments->count; i++)
        ok = vm_class_buffer_add(&buffer, substitute(class->arguments->items[i], with), with->error);
    const vm_class_list *arguments;
    if (!vm_class_buffer_finish(&buffer, ok, &arguments, with->error)) return NULL;
    return vm_class_instantiate(class->definition, arguments, with->error);
}

static vm_class *substitute_in_function_pointer(const vm_signature *signature, const substitution *with)
{
    vm_signature *copy = base_allocate(vm_signature_size(signature->count));
    if (!copy) {
        base_fail_out_of_memory(with->error);
        return NULL;
    }
    *copy = *signature;
    vm_class *part = copy->result = substitute(signature->result, with);
    for (uint32_t i = 0; part && i < signature->count; i++)
        part = copy->parameters[i] = substitute(signature->parameters[i], with);
    vm_class *class = part ? vm_class_function_pointer(copy, with->error) : NULL;
    base_free(copy);
    return class;
}

static vm_class *substitute(vm_class *class, const substitution *with)
{
    if (!vm_class_is(class, VM_CLASS_OPEN)) return class;
    if (class->kind == VM_CLASS_PARAMETER) {
        const vm_class_list *list = class->declaring_method ? with->method_arguments : with->class_arguments;
        return class->position < vm_class_list_count(list) ? list->items[class->position] : class;
    }
    if (class->arguments) return substitute_in_instance(class, with);
    if (class->signature) return substitute_in_function_pointer(class->signature, with);
    vm_class *element = substitute(class->element, with);
    return element ? over_element(class->kind, element, class->rank, with->error) : NULL;
}

vm_class *vm_class_substitute(vm_class *class, const vm_class_list *class_arguments,
                              const vm_class_list *method_arguments, base_error *error)
{
    return substitute(class, &(substitution){class_arguments, method_arguments, error});
}
