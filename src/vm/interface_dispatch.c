/* Which method implements an interface's (ECMA-335 II.12.2), in .NET's order of choice:
 *
 *   1. From the class up to Object: what that class has for the very interface, and then for each interface
 *      that variance makes as good. So a derived class's variant match beats its parent's exact one.
 *   2. The most specific default implementation for the very interface, and then for a variant. */
#include "vm/loader.h"

#include <string.h>

typedef struct search {
    vm_class *class;
    vm_class *interface;
    vm_method *declared; /* Its definition. */
    bool allows_variance;
    base_error *error;
} search;

static bool test_fit(const search *search, vm_class *interface, bool *fits)
{
    *fits = interface == search->interface;
    if (*fits || !search->allows_variance || interface->definition != search->interface->definition)
        return true;
    return vm_class_test_variance(interface, search->interface, fits, search->error);
}

/* ---- In classes ---- */

static bool is_public_virtual(const vm_method *candidate, const void *declared)
{
    return vm_method_is_virtual(candidate) && vm_method_may_stand_for(candidate, declared) &&
           (candidate->attributes & META_ACCESS_MASK) == META_ACCESS_PUBLIC;
}

static bool find_explicit(const search *search, vm_class *definition, const vm_class *interface,
                          vm_method **found)
{
    vm_method_impls walk = vm_method_impls_of(definition, search->declared->name);
    while (vm_method_impls_next(&walk, search->error)) {
        if (!walk.declaration) return true;
        if (walk.declaration->definition != search->declared || walk.declaration->owner != interface)
            continue;
        *found = vm_method_impls_body(&walk, search->error);
        return *found != NULL;
    }
    return false;
}

/* For old code that calls an interface method which a patch removed, together with its implementations. */
static bool find_former(const search *search, vm_class *definition, const vm_class *interface,
                        vm_method **found)
{
    if (!vm_method_is_removed(search->declared)) return true;
    const meta_image *image = definition->module->image;
    vm_scope scope = vm_class_scope(definition);
    meta_token body;
    for (uint32_t i = 0; (body = meta_member_at(image, definition->token, META_TABLE_METHODDEF, i)); i++) {
        meta_token row = meta_former_override(image, body);
        if (!row) continue;
        const vm_method *declaration =
            vm_resolve_method(&scope, meta_cell(image, row, META_METHODIMPL_DECLARATION), search->error);
        if (!declaration) return false;
        if (declaration->definition != search->declared || declaration->owner != interface) continue;
        *found = vm_module_method(definition->module, body, search->error);
        return *found != NULL;
    }
    return true;
}

static bool test_listed(const vm_class *definition, const vm_class *interface, bool *listed,
                        base_error *error)
{
    const meta_image *image = definition->module->image;
    vm_scope scope = vm_class_scope(definition);
    meta_range rows = meta_type_interfaces(image, definition->token);
    *listed = false;
    for (meta_token row = rows.first; row < rows.end && !*listed; row++) {
        const vm_class *class =
            vm_resolve_class(&scope, meta_cell(image, row, META_INTERFACEIMPL_INTERFACE), error);
        if (!class) return false;
        *listed = class == interface;
    }
    return true;
}

/* The first class to have an interface matches its methods by name, with its own and those that it inherits.
 * A later class does so only if it lists that very interface again, and then with its own alone. */
static bool find_implicit(const search *search, vm_class *definition, const vm_class *interface,
                          vm_method **found)
{
    const vm_method *declared = search->declared;
    const vm_class_list *inherited = NULL;
    if (vm_method_is_static(declared)) return true;
    if (definition->parent && !vm_class_interfaces(definition->parent, &inherited, search->error))
        return false;
    bool is_inherited = vm_class_list_has(inherited, interface);
    bool matches_by_name = true;
    if (is_inherited && !test_listed(definition, interface, &matches_by_name, search->error)) return false;
    if (!matches_by_name) return true;
    vm_raw_signature signature = vm_raw_signature_of(declared->module, declared->token, interface);
    for (vm_class *class = definition; class && !*found; class = class->parent) {
        if (!vm_class_match_method(class, declared->name, &signature, is_public_virtual, declared, found,
                                   search->error))
            return false;
        if (is_inherited) break;
    }
    return true;
}

/* Works on the ancestor's definition and the interfaces as that spells them, to keep overloads apart. */
static bool find_in_ancestor(const search *search, vm_class *ancestor, vm_method **found)
{
    vm_class *definition = ancestor->definition;
    const vm_class_list *interfaces;
    if (!vm_class_interfaces(definition, &interfaces, search->error)) return false;
    uint32_t count = vm_class_list_count(interfaces);
    for (uint32_t i = 0; i < count && !*found; i++) {
        /* Where two collapse into one, the class's own comes last and wins. Among variants the first does. */
        vm_class *interface = interfaces->items[search->allows_variance ? i : count - 1 - i];
        if (interface->definition != search->interface->definition) continue;
        vm_class *exact = vm_class_substitute(interface, ancestor->arguments, NULL, search->error);
        bool fits;
        if (!exact || !test_fit(search, exact, &fits)) return false;
        if (!fits) continue;
        if (!find_explicit(search, definition, interface, found)) return false;
        if (!*found && !find_former(search, definition, interface, found)) return false;
        if (!*found && !find_implicit(search, definition, interface, found)) return false;
    }
    return true;
}

static bool find_in_classes(search *search, vm_method **found)
{
    vm_class *class = search->class;
    if (vm_class_is(class, VM_CLASS_INTERFACE)) return true;
    for (vm_class *ancestor = class; ancestor && !*found; ancestor = ancestor->parent) {
        if (ancestor->kind > VM_CLASS_INSTANCE) continue;
        search->allows_variance = false;
        if (!find_in_ancestor(search, ancestor, found)) return false;
        search->allows_variance = vm_class_is(search->interface, VM_CLASS_VARIANT);
        if (!*found && search->allows_variance && !find_in_ancestor(search, ancestor, found)) return false;
    }
    if (!*found) return true;
    bool may_be_overridden = vm_method_is_virtual(*found) && !((*found)->attributes & META_METHOD_FINAL);
    *found = may_be_overridden
                 ? vm_find_override(class, *found, search->error)
                 : vm_method_in_class(*found, vm_class_ancestor(class, (*found)->owner), search->error);
    return *found != NULL;
}

/* ---- In vectors ---- */

/* As in .NET, every reference type is served by the instance over Object, but for the enumerator. */
static vm_method *find_in_vector(const search *search)
{
    const char *name = search->declared->name;
    const vm_class_list *arguments = search->interface->arguments;
    if (arguments->items[0]->storage == VM_STORAGE_REFERENCE && strcmp(name, "GetEnumerator") != 0)
        arguments = vm_class_list_of(&vm_known.object, 1, search->error);
    vm_class *helper = arguments ? vm_corelib_find_class("System.SZArrayHelper", search->error) : NULL;
    vm_method *method = helper ? vm_class_find_method(helper, name, -1, search->error) : NULL;
    return method ? vm_method_instantiate(method, arguments, search->error) : NULL;
}

/* ---- In interfaces ---- */

/* What one interface offers, which may be abstract again; or NULL. */
static bool find_offer(const search *search, vm_class *interface, vm_method **offer)
{
    bool fits = false;
    vm_method *definition = search->declared;
    *offer = NULL;
    if (interface->definition == search->interface->definition) {
        if (definition->kind != VM_METHOD_ABSTRACT && !test_fit(search, interface, &fits)) return false;
    } else {
        vm_method_impls walk = vm_method_impls_of(interface, definition->name);
        do {
            if (!vm_method_impls_next(&walk, search->error)) return false;
            if (!walk.declaration) return true;
            if (walk.declaration->definition == definition &&
                !test_fit(search, walk.declaration->owner, &fits))
                return false;
        } while (!fits);
        definition = vm_method_impls_body(&walk, search->error);
        if (!definition) return false;
    }
    if (fits) *offer = vm_method_in_class(definition, interface, search->error);
    return !fits || *offer;
}

/* Adds those of the list that offer something. */
static bool add_offering(const search *search, vm_class *const *interfaces, uint32_t count,
                         vm_class_buffer *offering)
{
    for (uint32_t i = 0; i < count; i++) {
        vm_method *offer;
        if (!find_offer(search, interfaces[i], &offer)) return false;
        if (offer && !vm_class_buffer_add(offering, interfaces[i], search->error)) return false;
    }
    return true;
}

/* The interfaces that offer something, starting with those that the most derived class added. */
static bool find_offering(const search *search, const vm_class_list **list)
{
    vm_class_buffer offering = {0};
    bool ok =
        !vm_class_is(search->class, VM_CLASS_INTERFACE) || add_offering(search, &search->class, 1, &offering);
    for (vm_class *class = search->class; ok && class->parent; class = class->parent) {
        const vm_class_list *all, *inherited;
        ok = vm_class_interfaces(class, &all, search->error) &&
             vm_class_interfaces(class->parent, &inherited, search->error);
        if (!ok || !all) break;
        uint32_t first = vm_class_list_count(inherited);
        ok = add_offering(search, all->items + first, all->count - first, &offering);
    }
    return vm_class_buffer_finish(&offering, ok, list, search->error);
}

static bool test_superseded(const search *search, const vm_class_list *offering, vm_class *interface,
                            bool *superseded)
{
    *superseded = false;
    for (uint32_t i = 0; i < offering->count && !*superseded; i++) {
        vm_class *other = offering->items[i];
        if (other->definition != interface->definition &&
            !vm_class_test_assignable(other, interface, superseded, search->error))
            return false;
    }
    return true;
}

static bool find_default(const search *search, vm_method **found)
{
    const vm_class_list *offering;
    if (!find_offering(search, &offering)) return false;
    for (uint32_t i = 0; i < vm_class_list_count(offering); i++) {
        bool superseded;
        if (!test_superseded(search, offering, offering->items[i], &superseded)) return false;
        if (superseded) continue;
        if (*found)
            return base_fail(
                search->error, BASE_ERROR_AMBIGUOUS,
                "Could not call method '%s' with type '%s' because there are multiple incompatible "
                "interface methods overriding this method.",
                vm_method_name(search->declared).text, vm_class_name(search->class).text);
        if (!find_offer(search, offering->items[i], found)) return false;
        if (search->allows_variance) break;
    }
    return true;
}

vm_method *vm_find_interface_method(vm_class *class, vm_method *declared, base_error *error)
{
    search search = {
        .class = class, .interface = declared->owner, .declared = declared->definition, .error = error};
    if (class->kind == VM_CLASS_VECTOR && vm_class_is_vector_interface(search.interface))
        return find_in_vector(&search);
    vm_method *found = NULL;
    if (!find_in_classes(&search, &found)) return NULL;
    if (found) return found;

    search.allows_variance = false;
    if (!find_default(&search, &found)) return NULL;
    search.allows_variance = vm_class_is(search.interface, VM_CLASS_VARIANT);
    if (!found && search.allows_variance && !find_default(&search, &found)) return NULL;
    if (found && found->kind != VM_METHOD_ABSTRACT) return found;
    base_fail(error, BASE_ERROR_ENTRY_POINT_NOT_FOUND, "Method '%s' has no implementation in type '%s'.",
              vm_method_name(declared).text, vm_class_name(class).text);
    return NULL;
}

bool vm_test_interface_method(vm_class *class, vm_method *declared, bool *is_present, base_error *error)
{
    search search = {
        .class = class, .interface = declared->owner, .declared = declared->definition, .error = error};
    vm_method *found = NULL;
    const vm_class_list *offering = NULL;
    if (!find_in_classes(&search, &found) || (!found && !find_offering(&search, &offering))) return false;
    *is_present = found || offering;
    return true;
}
