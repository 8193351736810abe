/* Which method implements an interface's (ECMA-335 II.12.2), in .NET's order of choice:
 *
 *   1. From the class up to Object: that class's method for the exact interface, and then for each one
 *      that matches by variance. So a derived class's variant match beats its parent's exact one.
 *   2. The most specific default implementation for the exact interface, and then for a variant. */
#include "vm/types/construction.h"

#include "manifest/manifest.h"

typedef struct search {
    vm_class *class;
    vm_class *interface;
    vm_method *declared; /* Its definition. */
    bool allows_variance;
    bool wants_any; /* It matters only whether there is a method, and not which. */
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

/* An explicit implementation that a patch removed, with the interface or its method. Old code may call it. */
static bool find_former(const search *search, vm_class *definition, const vm_class *interface,
                        vm_method **found)
{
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

static bool find_in_ancestor(const search *search, vm_class *ancestor, vm_method **found);

static bool test_inherited(const search *outer, vm_class *parent, vm_class *interface, bool *is_inherited)
{
    search search = {parent, interface, outer->declared, .wants_any = true, .error = outer->error};
    vm_method *found = NULL;
    for (vm_class *class = parent; class && !found; class = class->parent)
        if (!find_in_ancestor(&search, class, &found)) return false;
    *is_inherited = found != NULL;
    return true;
}

/* The first class to have an interface matches its methods by name, with its own and those that it inherits.
 * A later class does so with its own alone, and only if it lists that very interface again, or if an abstract
 * parent has left the method open. */
static bool find_implicit(const search *search, vm_class *definition, vm_class *interface, vm_method **found)
{
    const vm_method *declared = search->declared;
    vm_class *parent = definition->parent;
    if (vm_method_is_static(declared)) return true;
    vm_raw_signature signature = vm_raw_signature_of(declared->module, declared->token, interface);
    vm_method_query query = {declared->name, &signature, is_public_virtual, declared};
    const vm_class_list *inherited;
    if (!vm_class_interfaces(parent, &inherited, search->error)) return false;
    if (!vm_class_list_has(inherited, interface))
        return vm_class_first_match(definition, &query, found, search->error) &&
               (*found || vm_find_inherited(parent, &query, found, search->error));

    bool is_listed, is_settled = false;
    if (!test_listed(definition, interface, &is_listed, search->error)) return false;
    if (!is_listed && !vm_class_is(parent, VM_CLASS_ABSTRACT)) return true;
    if (!vm_class_first_match(definition, &query, found, search->error)) return false;
    if (*found && !is_listed && !search->wants_any && !test_inherited(search, parent, interface, &is_settled))
        return false;
    if (is_settled) *found = NULL;
    return true;
}

/* Of the rows for a static method, the first that fits wins. */
static bool find_static(const search *search, vm_class *ancestor, vm_method **found)
{
    vm_method_impls walk = vm_method_impls_of(ancestor, search->declared->name);
    for (bool fits = false; !fits;) {
        if (!vm_method_impls_next(&walk, search->error)) return false;
        if (!walk.declaration) return true;
        if (walk.declaration->definition == search->declared &&
            !test_fit(search, walk.declaration->owner, &fits))
            return false;
    }
    *found = vm_method_impls_body(&walk, search->error);
    return *found != NULL;
}

/* Works on the ancestor's definition and the interfaces as that spells them, to keep overloads apart. */
static bool find_in_ancestor(const search *search, vm_class *ancestor, vm_method **found)
{
    if (vm_method_is_static(search->declared) && !find_static(search, ancestor, found)) return false;
    vm_class *definition = ancestor->definition;
    const vm_class_list *interfaces;
    if (!vm_class_interfaces(definition, &interfaces, search->error)) return false;
    uint32_t count = vm_class_list_count(interfaces);
    for (uint32_t i = 0; i < count && !*found; i++) {
        /* If two interfaces become equal in this instance, or both match by variance, the first with a method
         * here wins. */
        vm_class *interface = interfaces->items[i];
        if (interface->definition != search->interface->definition) continue;
        vm_class *exact = vm_class_substitute(interface, ancestor->arguments, NULL, search->error);
        bool fits;
        if (!exact || !test_fit(search, exact, &fits)) return false;
        if (!fits) continue;
        if (!find_explicit(search, definition, interface, found)) return false;
        if (!*found && vm_method_is_removed(search->declared) &&
            !find_former(search, definition, interface, found))
            return false;
        if (!*found && !find_implicit(search, definition, interface, found)) return false;
    }
    return true;
}

/* Maps a method defined in an ancestor to the override that this class runs. */
static bool take_override(const search *search, vm_method **found)
{
    vm_class *class = search->class;
    bool may_be_overridden = vm_method_is_virtual(*found) && !((*found)->attributes & META_METHOD_FINAL);
    *found = may_be_overridden
                 ? vm_find_override(class, *found, search->error)
                 : vm_method_in_class(*found, vm_class_ancestor(class, (*found)->owner), search->error);
    return *found != NULL;
}

static bool find_in_classes(search *search, bool takes_variants, vm_method **found)
{
    vm_class *class = search->class;
    if (vm_class_is(class, VM_CLASS_INTERFACE)) return true;
    for (vm_class *ancestor = class; ancestor && !*found; ancestor = ancestor->parent) {
        if (ancestor->kind > VM_CLASS_INSTANCE) continue;
        search->allows_variance = false;
        if (!find_in_ancestor(search, ancestor, found)) return false;
        search->allows_variance = takes_variants;
        if (!*found && search->allows_variance && !find_in_ancestor(search, ancestor, found)) return false;
    }
    return !*found || take_override(search, found);
}

/* ---- In vectors ---- */

/* As in .NET, every reference type is served by the instance over Object, but for the enumerator. */
static vm_method *find_in_vector(const search *search)
{
    const char *name = search->declared->name;
    const vm_class_list *arguments = search->interface->arguments;
    if (arguments->items[0]->storage == VM_STORAGE_REFERENCE &&
        !manifest_is_named(name, MANIFEST_NAMES_GET_ENUMERATOR))
        arguments = vm_class_list_of(&vm_known.object, 1, search->error);
    vm_class *helper = arguments ? vm_corelib_find_class("System.SZArrayHelper", search->error) : NULL;
    vm_method *method = helper ? vm_class_find_method(helper, name, -1, search->error) : NULL;
    return method ? vm_method_instantiate(method, arguments, search->error) : NULL;
}

/* ---- In interfaces ---- */

/* One interface's default implementation, which may be re-abstracted; or NULL. */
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

/* Keeps the interfaces with a default implementation that no other such interface inherits from. One that
 * supersedes others takes the first one's place. */
static bool consider(const search *search, vm_class *interface, vm_class_buffer *best)
{
    vm_method *offer;
    if (!interface || !find_offer(search, interface, &offer)) return false;
    if (!offer) return true;
    bool is_placed = false;
    for (uint32_t i = 0; i < best->count; i++) {
        vm_class *rival = best->items[i];
        if (rival == interface) return true;
        if (!rival || (search->allows_variance && rival->definition == interface->definition)) continue;
        bool supersedes, is_superseded = false;
        if (!vm_class_test_assignable(interface, rival, &supersedes, search->error) ||
            (!supersedes && !vm_class_test_assignable(rival, interface, &is_superseded, search->error)))
            return false;
        if (is_superseded) return true;
        if (supersedes) best->items[i] = is_placed ? NULL : interface;
        is_placed |= supersedes;
    }
    return is_placed || vm_class_buffer_add(best, interface, search->error);
}

/* Those that the class adds to its parent's. One that only its arguments make equal to an inherited one
 * counts.
 */
static bool consider_added(const search *search, vm_class *class, vm_class_buffer *best)
{
    vm_class *definition = class->definition;
    const vm_class_list *all, *inherited;
    if (!vm_class_interfaces(definition, &all, search->error) ||
        !vm_class_interfaces(definition->parent, &inherited, search->error))
        return false;
    for (uint32_t i = vm_class_list_count(inherited); i < vm_class_list_count(all); i++)
        if (!consider(search, vm_class_substitute(all->items[i], class->arguments, NULL, search->error),
                      best))
            return false;
    return true;
}

/* Gives the most specific interface with a default implementation, or NULL. */
static bool find_most_specific(const search *search, vm_class **interface, bool *is_ambiguous)
{
    vm_class_buffer best = {0};
    bool ok = !vm_class_is(search->class, VM_CLASS_INTERFACE) || consider(search, search->class, &best);
    for (vm_class *class = search->class; ok && class->parent; class = class->parent)
        ok = consider_added(search, class, &best);
    *interface = best.count ? best.items[0] : NULL;
    *is_ambiguous = false;
    for (uint32_t i = 1; i < best.count; i++)
        *is_ambiguous |= best.items[i] != NULL;
    vm_class_buffer_finish(&best, false, &(const vm_class_list *){0}, search->error);
    return ok;
}

static bool find_default(const search *search, vm_method **found)
{
    vm_class *interface;
    bool is_ambiguous;
    if (!find_most_specific(search, &interface, &is_ambiguous)) return false;
    if (is_ambiguous && !search->allows_variance)
        return base_fail(search->error, BASE_ERROR_AMBIGUOUS,
                         "Could not call method '%s' with type '%s' because there are multiple incompatible "
                         "interface methods overriding this method.",
                         vm_method_name(search->declared).text, vm_class_name(search->class).text);
    return !interface || find_offer(search, interface, found);
}

/* ---- After a patch ---- */

/* An earlier patch's rows stay in the image when a later one replaces them. */
static bool find_once_listed(const search *search, vm_class *ancestor, vm_class **interface)
{
    const meta_image *image = ancestor->module->image;
    vm_scope scope = vm_class_scope(ancestor->definition);
    meta_token end = meta_table_rows(image, META_TABLE_INTERFACEIMPL).end;
    for (meta_token row = meta_file_rows(image, META_TABLE_INTERFACEIMPL).end; row < end && !*interface;
         row++) {
        if (meta_cell(image, row, META_INTERFACEIMPL_CLASS) != ancestor->token) continue;
        vm_class *listed =
            vm_resolve_class(&scope, meta_cell(image, row, META_INTERFACEIMPL_INTERFACE), search->error);
        vm_class *exact =
            listed ? vm_class_substitute(listed, ancestor->arguments, NULL, search->error) : NULL;
        bool fits;
        if (!exact || !test_fit(search, exact, &fits)) return false;
        if (fits) *interface = listed;
    }
    return true;
}

static bool is_virtual(const vm_method *candidate, const void *unused BASE_UNUSED)
{
    return vm_method_is_virtual(candidate);
}

/* For an object that the app holds by an interface which its class has since lost. */
static bool find_in_lost_interface(const search *search, vm_method **found)
{
    vm_method *declared = search->declared;
    for (vm_class *ancestor = search->class; ancestor && !*found; ancestor = ancestor->parent) {
        vm_class *interface = NULL;
        if (ancestor->kind > VM_CLASS_INSTANCE || !meta_is_patched(ancestor->module->image)) continue;
        if (!find_once_listed(search, ancestor, &interface)) return false;
        if (!interface) continue;
        if (!find_former(search, ancestor->definition, interface, found)) return false;
        vm_raw_signature signature = vm_raw_signature_of(declared->module, declared->token, interface);
        vm_method_query query = {declared->name, &signature, is_virtual, NULL};
        for (vm_class *class = ancestor->definition; class && !*found; class = class->parent)
            if (!vm_class_first_match(class, &query, found, search->error)) return false;
        if (!*found && declared->kind != VM_METHOD_ABSTRACT) {
            *found = vm_method_in_class(declared, search->interface, search->error);
            return *found != NULL;
        }
    }
    return !*found || take_override(search, found);
}

vm_method *vm_find_interface_method(vm_class *class, vm_method *declared, base_error *error)
{
    search search = {
        .class = class, .interface = declared->owner, .declared = declared->definition, .error = error};
    if (class->kind == VM_CLASS_VECTOR && vm_class_is_vector_interface(search.interface))
        return find_in_vector(&search);
    bool is_variant = vm_class_is(search.interface, VM_CLASS_VARIANT);
    vm_method *found = NULL;
    if (!find_in_classes(&search, is_variant, &found)) return NULL;
    if (found) return found;

    search.allows_variance = false;
    if (!find_default(&search, &found)) return NULL;
    search.allows_variance = is_variant;
    if (!found && search.allows_variance && !find_default(&search, &found)) return NULL;
    if (!found && !find_in_lost_interface(&search, &found)) return NULL;
    if (found && found->kind != VM_METHOD_ABSTRACT) return found;
    base_fail(error, BASE_ERROR_ENTRY_POINT_NOT_FOUND, "Method '%s' has no implementation in type '%s'.",
              vm_method_name(declared).text, vm_class_name(class).text);
    return NULL;
}

bool vm_test_interface_method(vm_class *class, vm_method *declared, vm_method **found, bool *is_present,
                              base_error *error)
{
    search search = {class, declared->owner, declared->definition, .error = error};
    *found = NULL;
    if (!find_in_classes(&search, false, found)) return false;
    *is_present = *found && (*found)->kind != VM_METHOD_ABSTRACT;
    if (*found) return true;
    vm_class *interface;
    bool is_ambiguous;
    if (!find_most_specific(&search, &interface, &is_ambiguous)) return false;
    *is_present = interface != NULL;
    return true;
}
