/* When one method may override another, by name or explicitly (ECMA-335 II.9.10, II.10.3 and II.22.27). */
#include "base/table.h"
#include "vm/loader/access.h"
#include "vm/loader/loader.h"

static BASE_COLD bool refuse(const vm_method *body, const vm_method *declared, const char *reason,
                             base_error *error)
{
    return vm_class_fail(body->owner, error, "'%s' cannot override '%s': %s", body->name,
                         vm_method_name(declared).text, reason);
}

/* A `strict` method is overridden only from where it can be seen. */
static bool is_hidden_from(const vm_method *method, const vm_class *class)
{
    uint32_t access = method->attributes & META_ACCESS_MASK;
    if (!(method->attributes & META_METHOD_STRICT) || access >= META_ACCESS_FAMILY) return false;
    if (access != META_ACCESS_PRIVATE)
        return !vm_assembly_sees_internals(class->module->assembly, method->module->assembly);
    meta_token type = class->module == method->module ? class->token : 0;
    for (uint32_t depth = 0; type && depth <= BASE_MAX_NESTING_DEPTH; depth++) {
        if (type == method->owner->token) return false;
        type = meta_enclosing_type(class->module->image, type);
    }
    return true;
}

/* ---- Constraints ---- */

static bool has_stricter_flags(uint32_t own, uint32_t declared)
{
    if (declared & META_GENERIC_VALUE_TYPE) declared |= META_GENERIC_DEFAULT_CONSTRUCTOR;
    const uint32_t demands =
        META_GENERIC_REFERENCE_TYPE | META_GENERIC_VALUE_TYPE | META_GENERIC_DEFAULT_CONSTRUCTOR;
    return (own & ~declared & demands) || (declared & ~own & META_GENERIC_ALLOW_BYREF_LIKE);
}

/* The scope turns the declared parameter's constraints into the overriding method's terms. */
static bool test_stricter(vm_class *own, vm_class *declared, const vm_scope *scope, bool *is_stricter,
                          base_error *error)
{
    *is_stricter = has_stricter_flags(own->attributes, declared->attributes);
    const vm_class_list *demanded, *given = NULL;
    if (!vm_parameter_constraints(own, &demanded, error) ||
        (demanded && !vm_parameter_constraints(declared, &given, error)))
        return false;
    for (uint32_t i = 0; !*is_stricter && i < vm_class_list_count(demanded); i++) {
        const vm_class *constraint = demanded->items[i];
        *is_stricter = constraint != vm_known.object &&
                       !(constraint == vm_known.value_type && (own->attributes & META_GENERIC_VALUE_TYPE));
        for (uint32_t j = 0; *is_stricter && j < vm_class_list_count(given); j++) {
            const vm_class *other =
                vm_class_substitute(given->items[j], scope->class_arguments, scope->method_arguments, error);
            if (!other) return false;
            *is_stricter = other != constraint;
        }
    }
    return true;
}

bool vm_check_override_constraints(const vm_method *body, const vm_method *declared, base_error *error)
{
    vm_scope scope = {.class_arguments = declared->owner->arguments, .method_arguments = body->arguments};
    for (uint32_t i = 0; i < vm_class_list_count(body->arguments); i++) {
        bool is_stricter;
        if (!test_stricter(body->arguments->items[i], declared->definition->arguments->items[i], &scope,
                           &is_stricter, error))
            return false;
        if (is_stricter) return refuse(body, declared, "its type parameters have further constraints", error);
    }
    return true;
}

/* ---- Results ---- */

/* Whether it has the other's parameters, and a covariant result (ECMA-335 I.8.7.1). */
static bool test_covariant(vm_method *body, vm_method *other, bool *fits, base_error *error)
{
    *fits = vm_class_list_count(body->arguments) == vm_class_list_count(other->arguments);
    if (!*fits) return true;
    other = vm_method_instantiate(other, body->arguments, error);
    const vm_signature *wanted = other ? vm_method_signature(other, error) : NULL;
    const vm_signature *own = wanted ? vm_method_signature(body, error) : NULL;
    if (!own) return false;
    *fits = vm_signatures_have_same_parameters(own, wanted);
    if (!*fits || own->result == wanted->result) return true;
    *fits = !vm_class_is(own->result, VM_CLASS_VALUE_TYPE);
    return !*fits || vm_class_test_assignable(own->result, wanted->result, fits, error);
}

/* An ancestor may have narrowed the result, and its callers count on that. */
static bool check_displaced(vm_method *body, vm_method *declared, base_error *error)
{
    vm_method *displaced = vm_find_override(body->owner->parent, declared, error);
    if (!displaced) return false;
    const vm_method *root = vm_method_root(displaced, error);
    if (!root) return false;
    bool fits = root == vm_method_root(declared, error);
    return (fits || test_covariant(body, displaced, &fits, error)) &&
           (fits || refuse(body, displaced, "its result is of a wider type", error));
}

/* ---- By name ---- */

static bool narrows_access(const vm_method *body, const vm_method *declared)
{
    uint32_t own = body->attributes & META_ACCESS_MASK, other = declared->attributes & META_ACCESS_MASK;
    if (own == META_ACCESS_FAMILY && other == META_ACCESS_FAMILY_OR_ASSEMBLY)
        return body->module == declared->module;
    return own < other || (own == META_ACCESS_FAMILY && other == META_ACCESS_ASSEMBLY);
}

static bool check_named_override(vm_class *class, uint32_t index, base_error *error)
{
    vm_method *body = vm_class_method_at(class, index, error), *declared;
    if (!body || !vm_find_overridden(body, &declared, error)) return false;
    if (!declared) return true;
    if (is_hidden_from(declared, class)) return refuse(body, declared, "it has no access to that", error);
    if (narrows_access(body, declared)) return refuse(body, declared, "it reduces access", error);
    if (!check_displaced(body, declared, error)) return false;
    if (!body->arguments) return true;
    declared = vm_method_in_class(declared, vm_class_ancestor(class, declared->owner), error);
    return declared && vm_check_override_constraints(body, declared, error);
}

/* ---- Explicitly ---- */

/* Whether the class is, inherits or implements the one whose method it overrides. */
static bool test_related(vm_class *class, vm_method *declared, bool *is_related, base_error *error)
{
    vm_class *owner = declared->owner;
    *is_related = vm_class_ancestor(class, owner->definition) != NULL;
    if (*is_related || !vm_class_is(owner, VM_CLASS_INTERFACE)) return true;
    const vm_class_list *interfaces;
    if (!vm_class_interfaces(class, &interfaces, error)) return false;
    *is_related = vm_class_list_has(interfaces, owner);
    return *is_related || !vm_method_is_static(declared) ||
           vm_class_test_assignable(class, owner, is_related, error);
}

static bool check_signature(vm_method *body, vm_method *declared, base_error *error)
{
    vm_class *class = body->owner;
    vm_raw_signature own = vm_raw_signature_of(body->module, body->token, class),
                     wanted = vm_raw_signature_of(declared->module, declared->token, declared->owner);
    bool fits;
    if (!vm_signatures_match(&own, &wanted, body->arguments, &fits, error)) return false;
    bool is_inherited = vm_class_ancestor(class->parent, declared->owner->definition) != NULL;
    if (!fits && is_inherited && !vm_class_is(class, VM_CLASS_VALUE_TYPE) &&
        !test_covariant(body, declared, &fits, error))
        return false;
    if (!fits) return refuse(body, declared, "their signatures differ", error);
    return !is_inherited || check_displaced(body, declared, error);
}

static const char *find_flag_fault(const vm_method *body, const vm_method *declared)
{
    if (!vm_method_is_virtual(declared)) return "that is not virtual";
    if (declared->attributes & META_METHOD_FINAL) return "that is sealed";
    if (is_hidden_from(declared, body->owner)) return "it has no access to that";
    if (vm_method_is_static(body))
        return vm_method_is_virtual(body) && body->kind != VM_METHOD_ABSTRACT ? "it is itself virtual" : NULL;
    if (!vm_method_is_virtual(body)) return "it is not virtual";
    if (vm_class_is(body->owner, VM_CLASS_INTERFACE) && !(body->attributes & META_METHOD_FINAL))
        return "in an interface, it must be final";
    return NULL;
}

/* .NET lets a class override a method of its own only if it names that by its row, and only if that does not
 * override explicitly itself. */
static bool is_own_override_allowed(const vm_method_impls *walk)
{
    const meta_image *image = walk->class->module->image;
    meta_token named = meta_cell(image, walk->rows.first + walk->index, META_METHODIMPL_DECLARATION);
    if (walk->class->arguments && named != walk->declaration->token) return false;
    for (meta_token row = walk->rows.first; row < walk->rows.end; row++)
        if (meta_cell(image, row, META_METHODIMPL_BODY) == walk->declaration->token) return false;
    return true;
}

/* `bodies` has those of the earlier rows, by what they override. */
static bool check_explicit_override(const vm_method_impls *walk, base_map *bodies, base_error *error)
{
    vm_class *class = walk->class;
    vm_method *declared = walk->declaration, *body = vm_method_impls_body(walk, error);
    bool is_related;
    if (!body || !test_related(class, declared, &is_related, error)) return false;
    if (body->owner != class)
        return vm_class_fail(class, error, "'%s' is not its own method, to override with", body->name);
    const char *fault = is_related ? find_flag_fault(body, declared) : "the types are unrelated";
    if (!fault && declared->owner->definition == class && !vm_class_is(class, VM_CLASS_INTERFACE) &&
        !is_own_override_allowed(walk))
        fault = "that is of the same class, and is generic or an explicit override itself";
    if (fault) return refuse(body, declared, fault, error);
    if (!check_signature(body, declared, error) || !vm_check_override_constraints(body, declared, error))
        return false;

    if (vm_class_is(class, VM_CLASS_INTERFACE) || meta_range_count(walk->rows) == 1) return true;
    const vm_method *slot =
        vm_class_is(declared->owner, VM_CLASS_INTERFACE) ? declared : vm_method_root(declared, error);
    if (!slot) return false;
    const vm_method *earlier = base_map_get(bodies, (uintptr_t)slot);
    if (earlier && earlier != body) return refuse(body, declared, "another method does so too", error);
    return base_map_put(bodies, (uintptr_t)slot, body) || base_fail_out_of_memory(error);
}

bool vm_check_overrides(vm_class *definition, base_error *error)
{
    const meta_image *image = definition->module->image;
    meta_members rows = meta_declared_members(image, definition->token, META_TABLE_METHODDEF);
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t flags = meta_flags(image, meta_members_at(&rows, i));
        bool overrides = (flags & (META_METHOD_VIRTUAL | META_METHOD_NEW_SLOT)) == META_METHOD_VIRTUAL;
        if (overrides && !check_named_override(definition, i, error)) return false;
    }
    base_map bodies = {0};
    vm_method_impls walk = vm_method_impls_of(definition, NULL);
    bool ok = vm_method_impls_next(&walk, error);
    while (ok && walk.declaration)
        ok = check_explicit_override(&walk, &bodies, error) && vm_method_impls_next(&walk, error);
    base_map_free(&bodies);
    return ok;
}
