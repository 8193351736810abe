/* Whether a built type is well formed, and fits the types that it is based on: another edition of a library
 * may have gained abstract methods or constraints. A definition is checked once, for all of its instances.
 * The framework's definitions are not checked. */
#include "vm/loader/access.h"
#include "vm/loader/loader.h"

/* An abstract class may implement an interface's method with an abstract one, which its subclasses must then
 * override. */
static bool test_implemented(vm_class *class, vm_method *declared, bool *is_implemented, base_error *error)
{
    vm_method *found;
    if (!vm_class_is(declared->owner, VM_CLASS_INTERFACE)) {
        found = vm_find_override(class, declared, error);
        *is_implemented = found && found->kind != VM_METHOD_ABSTRACT;
        return found != NULL;
    }
    if (!vm_test_interface_method(class, declared, &found, is_implemented, error)) return false;
    *is_implemented |= found && vm_class_is(class, VM_CLASS_ABSTRACT);
    return !found || found->owner != class || vm_check_override_constraints(found, declared, error);
}

static BASE_COLD bool fail_lacking(const vm_class *class, const vm_method *declared, base_error *error)
{
    vm_assembly_name assembly = vm_assembly_name_at(class->module->image, META_ASSEMBLY_TOKEN);
    return base_fail(error, BASE_ERROR_TYPE_LOAD,
                     "Method '%s' in type '%s%s%s' from assembly '%s' does not have an implementation.",
                     declared->name, class->name_space, *class->name_space ? "." : "", class->name,
                     vm_assembly_display_name(&assembly).text);
}

/* Such an abstract method is an explicit override in an interface, and needs no implementation itself. */
static bool takes_back_default(uint32_t flags)
{
    return (flags & META_METHOD_FINAL) ||
           ((flags & META_METHOD_STATIC) && (flags & META_ACCESS_MASK) == META_ACCESS_PRIVATE);
}

/* Leaves `lacking` as it is if the class implements all of the other's abstract methods. */
static bool find_lacking(vm_class *class, vm_class *declarer, vm_method **lacking, base_error *error)
{
    const meta_image *image = declarer->module->image;
    for (uint32_t i = 0, count = vm_class_method_count(declarer); i < count && !*lacking; i++) {
        meta_token row = meta_member_at(image, declarer->token, META_TABLE_METHODDEF, i);
        uint32_t flags = meta_flags(image, row);
        if (!(flags & META_METHOD_ABSTRACT) || !(flags & META_METHOD_VIRTUAL) || takes_back_default(flags) ||
            vm_is_table_gap(image, row))
            continue;
        vm_method *declared = vm_class_method_at(declarer, i, error);
        bool is_implemented;
        if (!declared || !test_implemented(class, declared, &is_implemented, error)) return false;
        if (!is_implemented && !vm_method_is_removed(declared)) *lacking = declared;
    }
    return true;
}

/* Whether it has a method for each of its interfaces'. In IL, an abstract class may leave some to its
 * subclasses.
 */
static bool covers_interfaces(const vm_class *class)
{
    return class->module->assembly->is_framework || BASE_LOAD_RELAXED(&class->definition->covers_interfaces);
}

/* Looks only at the interfaces that no ancestor covers. */
static bool find_lacking_for_interfaces(vm_class *class, vm_method **lacking, base_error *error)
{
    vm_class *ancestor = class->parent;
    while (ancestor->parent && !covers_interfaces(ancestor))
        ancestor = ancestor->parent;
    const vm_class_list *interfaces, *covered;
    if (!vm_class_interfaces(class, &interfaces, error) || !vm_class_interfaces(ancestor, &covered, error))
        return false;
    for (uint32_t i = vm_class_list_count(covered); i < vm_class_list_count(interfaces); i++)
        if (!find_lacking(class, interfaces->items[i], lacking, error)) return false;
    return true;
}

static bool check_implementations(vm_class *class, base_error *error)
{
    bool is_abstract = vm_class_is(class, VM_CLASS_ABSTRACT);
    vm_method *lacking = NULL;
    for (vm_class *ancestor = class->parent; !is_abstract && vm_class_is(ancestor, VM_CLASS_ABSTRACT);
         ancestor = ancestor->parent)
        if (!find_lacking(class, ancestor, &lacking, error)) return false;
    if (!find_lacking_for_interfaces(class, &lacking, error)) return false;
    BASE_STORE_RELAXED(&class->covers_interfaces, !lacking);
    return !lacking || is_abstract || fail_lacking(class, lacking, error);
}

static bool load_interfaces(vm_class *class, base_error *error)
{
    if (!meta_range_count(meta_type_interfaces(class->module->image, class->token))) return true;
    const vm_class_list *interfaces;
    if (!vm_class_interfaces(class, &interfaces, error)) return false;
    for (uint32_t i = 0; i < vm_class_list_count(interfaces); i++) {
        vm_class *interface = interfaces->items[i];
        if (interface->module->assembly->is_framework ? !vm_check_class_use(class->module, interface, error)
                                                      : !vm_class_load(interface, error))
            return false;
    }
    return true;
}

static bool check_definition(vm_class *class, base_error *error)
{
    if (vm_class_is_removed(class)) return true;
    /* A patched class keeps the members that it has lost, and those may break any rule. */
    bool is_as_compiled = !meta_is_patched(class->module->image);
    return vm_check_class_use(class->module, class->parent, error) && load_interfaces(class, error) &&
           (!is_as_compiled || (vm_check_declared_access(class, error) &&
                                vm_check_declarations(class, error) && vm_check_overrides(class, error))) &&
           (vm_class_is(class, VM_CLASS_INTERFACE) || check_implementations(class, error));
}

bool vm_class_check_conformance(vm_class *class, base_error *error)
{
    if (class->kind > VM_CLASS_INSTANCE || class->module->assembly->is_framework) return true;
    if (class->kind == VM_CLASS_DEFINED) return check_definition(class, error);
    return vm_class_load(class->definition, error) &&
           (vm_class_is(class, VM_CLASS_OPEN | VM_CLASS_SHARED) || vm_class_check_constraints(class, error));
}

/* Loading does not check the constraints of the framework's generic instances, so they are checked where
 * other code names them. */
bool vm_check_class_use(const vm_module *user, vm_class *class, base_error *error)
{
    if (class->kind != VM_CLASS_INSTANCE || user->assembly->is_framework ||
        !class->module->assembly->is_framework || vm_class_is(class, VM_CLASS_OPEN | VM_CLASS_SHARED) ||
        BASE_LOAD_RELAXED(&class->meets_constraints))
        return true;
    if (!vm_class_check_constraints(class, error)) return false;
    BASE_STORE_RELAXED(&class->meets_constraints, true);
    return true;
}

bool vm_check_method_use(const vm_module *user, vm_method *instance, base_error *error)
{
    return user->assembly->is_framework || vm_method_is_open(instance) || vm_method_is_shared(instance) ||
           vm_method_check_constraints(instance, error);
}
