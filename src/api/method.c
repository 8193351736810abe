/* Finding a method by its name, and perhaps its parameters' types, and making it ready to call. */
#include "api/api.h"

#include "interop/interop.h"
#include "vm/loader/patch.h"
#include "vm/types/name.h"

#include <string.h>

typedef struct method_search {
    const char *name;
    size_t name_length;
    base_text parameters; /* As asked for, from the parenthesis on and without spaces. Empty for any. */
    base_text candidates; /* All of that name, for messages. */
    vm_method *found;
    unsigned match_count;
} method_search;

/* Moves past `spelled` if the text goes on with it and then ends the parameter. */
static bool skip_parameter(const char **text, const char *spelled)
{
    const char *next = *text;
    for (; *spelled; spelled++)
        if (*spelled != ' ' && *next++ != *spelled) return false;
    if (*next != ',' && *next != ')') return false;
    *text = next + 1;
    return true;
}

static bool parameters_match(const char *wanted, const vm_signature *signature)
{
    if (!signature->count) return strcmp(wanted, "()") == 0;
    wanted++;
    base_text spelled = {0};
    bool matches = true;
    for (uint32_t i = 0; i < signature->count && matches; i++) {
        matches = false;
        for (vm_spelling how = VM_SPELL_AS_CSHARP; how <= VM_SPELL_IN_FULL && !matches; how++) {
            base_text_truncate(&spelled, 0);
            vm_class_spell(&spelled, signature->parameters[i], how);
            matches = skip_parameter(&wanted, base_text_string(&spelled));
        }
    }
    base_text_free(&spelled);
    return matches && !*wanted && wanted[-1] == ')';
}

static bool search_class(method_search *search, vm_class *class, base_error *error)
{
    for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
        vm_method *method = vm_class_method_at(class, i, error);
        if (!method) return false;
        const char *name = vm_method_current_name(method);
        if (strncmp(name, search->name, search->name_length) != 0 || name[search->name_length] ||
            vm_method_is_removed(method))
            continue;
        const vm_signature *signature = vm_method_signature(method, error);
        if (!signature) return false;
        base_text_printf(&search->candidates, "%s%s", search->candidates.length ? ", " : "", name);
        vm_parameters_spell(&search->candidates, signature, VM_SPELL_AS_CSHARP);
        if (search->parameters.length && !parameters_match(search->parameters.data, signature)) continue;
        search->found = method;
        search->match_count++;
    }
    return true;
}

graft_status api_method_check(vm_method *method, graft_error *error)
{
    base_error cause;
    const vm_signature *signature = vm_method_signature(method, &cause);
    if (!signature) return api_fail_with(error, &cause);
    if (vm_method_is_open(method))
        return api_fail(error, GRAFT_ERROR_NOT_SUPPORTED, "%s is generic: %s", vm_method_name(method).text,
                        vm_class_is(method->owner, VM_CLASS_OPEN) ? "find its type with type arguments"
                                                                  : "call graft_method_instantiate first");
    graft_status status = api_value_check(signature->result, error);
    if (!status && signature->has_this) status = api_value_check(method->owner, error);
    for (uint32_t i = 0; i < signature->count && !status; i++)
        status = api_parameter_check(signature->parameters[i], error);
    if (status && error) api_fail(error, status, "%s: %s", vm_method_name(method).text, error->message);
    return status;
}

static bool awaits_arguments(const vm_method *method)
{
    return vm_method_is_open(method) && !vm_class_is(method->owner, VM_CLASS_OPEN);
}

static graft_status find_method(method_search *search, vm_class *class, graft_error *error)
{
    base_error cause;
    bool is_inherited = search->name[0] != '.';
    vm_class *owner = class;
    for (; owner && !search->found; owner = is_inherited ? owner->parent : NULL)
        if (!search_class(search, owner, &cause)) return api_fail_with(error, &cause);
    if (search->parameters.failed) return api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");

    const char *candidates = base_text_string(&search->candidates);
    if (!search->found)
        return api_fail(error, GRAFT_ERROR_NOT_FOUND, "%s has no method %s%s%s", vm_class_name(class).text,
                        search->name, *candidates ? ", only " : "", candidates);
    if (search->match_count > 1)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s::%s is overloaded; choose from %s",
                        vm_class_name(class).text, search->name, candidates);
    return awaits_arguments(search->found) ? GRAFT_OK : api_method_check(search->found, error);
}

graft_method *graft_method_find(graft_type *type, const char *name, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(type && name, error)) return NULL;
    method_search search = {.name = name, .name_length = strcspn(name, " (")};
    for (const char *next = strchr(name, '('); next && *next; next++)
        if (*next != ' ') base_text_append_char(&search.parameters, *next);
    graft_status status = find_method(&search, (vm_class *)type, error);
    base_text_free(&search.parameters);
    base_text_free(&search.candidates);
    return status ? NULL : api_give_method(search.found, !awaits_arguments(search.found));
}

/* ---- Generic methods ---- */

static bool can_be_type_argument(const vm_class *class)
{
    return class && class->kind < VM_CLASS_POINTER && class->storage != VM_STORAGE_VOID &&
           !vm_class_is(class, VM_CLASS_OPEN);
}

static graft_status check_type_arguments(const vm_method *method, vm_class *const *classes, size_t count,
                                         graft_error *error)
{
    uint32_t arity = method->arguments ? method->arguments->count : 0;
    if (!arity || count != arity)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s takes %u type arguments, and was given %zu",
                        vm_method_name(method).text, arity, count);
    for (size_t i = 0; i < count; i++)
        if (!can_be_type_argument(classes[i]))
            return api_fail(error, GRAFT_ERROR_ARGUMENT, "%s: %s cannot be a type argument",
                            vm_method_name(method).text,
                            classes[i] ? vm_class_name(classes[i]).text : "NULL");
    return GRAFT_OK;
}

graft_method *graft_method_instantiate(graft_method *method, graft_type *const *types, size_t count,
                                       graft_error *error)
{
    VM_SCOPE;
    vm_class *const *classes = (vm_class *const *)types;
    if (api_enter(method && types, error) || check_type_arguments(api_method(method), classes, count, error))
        return NULL;
    base_error cause;
    const vm_class_list *arguments = vm_class_list_of(classes, (uint32_t)count, &cause);
    vm_method *instance = arguments ? vm_method_instantiate(api_method(method), arguments, &cause) : NULL;
    if (instance && vm_method_check_constraints(instance, &cause))
        return api_method_check(instance, error) ? NULL : api_give_method(instance, true);
    if (cause.kind == BASE_ERROR_VERIFICATION) cause.kind = BASE_ERROR_ARGUMENT;
    api_fail_with(error, &cause);
    return NULL;
}

/* ---- As a C function ---- */

graft_function graft_method_address(graft_method *method, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(method, error)) return NULL;
    if (!vm_method_is_for_native_callers(api_method(method))) {
        api_fail(error, GRAFT_ERROR_ARGUMENT, "%s is not [UnmanagedCallersOnly]",
                 vm_method_name(api_method(method)).text);
        return NULL;
    }
    void *address = interop_callback_for_method(api_method(method));
    if (!address) api_fail_with_exception(error);
    return (graft_function)address;
}
