/* What a type's own rows may say, whatever other types there are (ECMA-335 II.9.7, II.22.26 and II.22.37).
 * These are the rules for which .NET refuses to load it. They are read off the rows, and make no vm_method.
 */
#include "vm/loader/loader.h"

#include <string.h>

/* ---- Variance ---- */

/* A walk over signatures. The functions below answer "no" after a failure. */
typedef struct variance_walk {
    const vm_class *class;
    meta_cursor cursor;
    uint32_t depth;
    bool failed;
    base_error *error;
} variance_walk;

static uint32_t variance_of(const vm_class *definition, uint32_t position)
{
    if (position >= vm_class_list_count(definition->arguments)) return META_GENERIC_INVARIANT;
    return definition->arguments->items[position]->attributes & META_GENERIC_VARIANCE_MASK;
}

/* Whether the next type may stand in a position of that variance. */
static bool is_safe(variance_walk *walk, uint32_t position);

static bool are_arguments_safe(variance_walk *walk, uint32_t position)
{
    meta_read_byte(&walk->cursor);
    vm_scope scope = vm_class_scope(walk->class);
    const vm_class *generic = vm_resolve_class(&scope, meta_read_token(&walk->cursor), walk->error);
    walk->failed = !generic;
    for (uint32_t i = 0, count = meta_read_count(&walk->cursor); generic && i < count; i++) {
        uint32_t variance = position ? variance_of(generic, i) : META_GENERIC_INVARIANT;
        if (variance && position == META_GENERIC_CONTRAVARIANT) variance ^= META_GENERIC_VARIANCE_MASK;
        if (!is_safe(walk, variance)) return false;
    }
    return generic != NULL;
}

static bool is_signature_safe(variance_walk *walk, uint32_t result, uint32_t parameters)
{
    uint32_t count = meta_read_method_header(&walk->cursor).parameter_count;
    for (uint32_t i = 0; i <= count && !walk->cursor.failed; i++)
        if (!is_safe(walk, i ? parameters : result)) return false;
    return true;
}

static bool is_element_safe(variance_walk *walk, uint32_t position)
{
    meta_cursor *cursor = &walk->cursor;
    switch (meta_read_element(cursor)) {
    case META_ELEMENT_VAR: {
        uint32_t variance = variance_of(walk->class, meta_read_unsigned(cursor));
        return !variance || variance == position;
    }
    case META_ELEMENT_MVAR:
    case META_ELEMENT_CLASS:
    case META_ELEMENT_VALUETYPE: meta_read_unsigned(cursor); return true;
    case META_ELEMENT_SZARRAY: return is_safe(walk, position);
    case META_ELEMENT_ARRAY:
        if (!is_safe(walk, position)) return false;
        meta_read_array_shape(cursor);
        return true;
    case META_ELEMENT_PTR:
    case META_ELEMENT_BYREF: return is_safe(walk, META_GENERIC_INVARIANT);
    case META_ELEMENT_FNPTR: return is_signature_safe(walk, META_GENERIC_INVARIANT, META_GENERIC_INVARIANT);
    case META_ELEMENT_GENERICINST: return are_arguments_safe(walk, position);
    default: return true;
    }
}

static bool is_safe(variance_walk *walk, uint32_t position)
{
    bool safe = ++walk->depth <= BASE_MAX_SIGNATURE_DEPTH && is_element_safe(walk, position);
    walk->depth--;
    return safe;
}

static bool is_token_safe(variance_walk *walk, meta_token type, uint32_t position)
{
    if (meta_token_table(type) != META_TABLE_TYPESPEC) return true;
    walk->cursor = meta_cursor_at(meta_signature(walk->class->module->image, type));
    return is_safe(walk, position);
}

static bool is_method_safe(variance_walk *walk, meta_token method)
{
    const meta_image *image = walk->class->module->image;
    /* A plain static method cannot be called through a variant type. */
    if ((meta_flags(image, method) & (META_METHOD_STATIC | META_METHOD_VIRTUAL)) == META_METHOD_STATIC)
        return true;
    meta_range parameters = meta_generic_params(image, method);
    for (meta_token parameter = parameters.first; parameter < parameters.end; parameter++) {
        meta_range rows = meta_generic_constraints(image, parameter);
        for (meta_token row = rows.first; row < rows.end; row++)
            if (!is_token_safe(walk, meta_cell(image, row, META_GENERICPARAMCONSTRAINT_CONSTRAINT),
                               META_GENERIC_CONTRAVARIANT))
                return false;
    }
    walk->cursor = meta_cursor_at(meta_signature(image, method));
    return is_signature_safe(walk, META_GENERIC_COVARIANT, META_GENERIC_CONTRAVARIANT);
}

static bool check_variance(const vm_class *class, base_error *error)
{
    const meta_image *image = class->module->image;
    variance_walk walk = {.class = class, .error = error};
    meta_range rows = meta_type_interfaces(image, class->token);
    for (meta_token row = rows.first; row < rows.end; row++)
        if (!is_token_safe(&walk, meta_cell(image, row, META_INTERFACEIMPL_INTERFACE),
                           META_GENERIC_COVARIANT))
            return !walk.failed &&
                   vm_class_fail(class, error, "it uses a variant parameter illegally in an interface");
    meta_members methods = meta_declared_members(image, class->token, META_TABLE_METHODDEF);
    for (uint32_t i = 0; i < methods.count; i++)
        if (!is_method_safe(&walk, meta_members_at(&methods, i)))
            return !walk.failed &&
                   vm_class_fail(class, error, "method '%s' uses a variant parameter illegally",
                                 meta_name(image, meta_members_at(&methods, i)));
    return true;
}

/* ---- Generic parameters ---- */

static bool has_variant_parameter(const meta_image *image, meta_token owner)
{
    meta_range rows = meta_generic_params(image, owner);
    for (meta_token row = rows.first; row < rows.end; row++)
        if (meta_cell(image, row, META_GENERICPARAM_FLAGS) & META_GENERIC_VARIANCE_MASK) return true;
    return false;
}

/* Follows each parameter's constraints to others of the same owner. `seen` has a bit for each of the first 64
 * that has been passed. */
static bool leads_to(const meta_image *image, meta_range parameters, uint32_t from, uint32_t to,
                     uint64_t *seen)
{
    bool is_of_method =
        meta_token_table(meta_cell(image, parameters.first, META_GENERICPARAM_OWNER)) == META_TABLE_METHODDEF;
    meta_range rows = meta_generic_constraints(image, parameters.first + from);
    for (meta_token row = rows.first; row < rows.end; row++) {
        meta_token type = meta_cell(image, row, META_GENERICPARAMCONSTRAINT_CONSTRAINT);
        if (meta_token_table(type) != META_TABLE_TYPESPEC) continue;
        meta_cursor cursor = meta_cursor_at(meta_signature(image, type));
        if (meta_read_element(&cursor) != (is_of_method ? META_ELEMENT_MVAR : META_ELEMENT_VAR)) continue;
        uint32_t next = meta_read_unsigned(&cursor);
        if (next == to) return true;
        if (next >= BASE_MIN(meta_range_count(parameters), 64) || (*seen >> next & 1)) continue;
        *seen |= (uint64_t)1 << next;
        if (leads_to(image, parameters, next, to, seen)) return true;
    }
    return false;
}

static bool has_circular_constraints(const meta_image *image, meta_token owner)
{
    meta_range parameters = meta_generic_params(image, owner);
    for (uint32_t i = 0; i < meta_range_count(parameters); i++)
        if (leads_to(image, parameters, i, i, &(uint64_t){0})) return true;
    return false;
}

/* ---- Methods ---- */

bool vm_is_table_gap(const meta_image *image, meta_token method)
{
    return (meta_flags(image, method) & META_METHOD_RT_SPECIAL_NAME) &&
           strncmp(meta_name(image, method), "_VtblGap", strlen("_VtblGap")) == 0;
}

/* Each of these says what is wrong with the method, or gives NULL. */
static const char *find_constructor_fault(const vm_class *class, meta_token method, uint32_t flags)
{
    const meta_image *image = class->module->image;
    const char *name = meta_name(image, method);
    meta_cursor cursor = meta_cursor_at(meta_signature(image, method));
    meta_method_header header = meta_read_method_header(&cursor);
    bool is_static = flags & META_METHOD_STATIC;
    if (strcmp(name, is_static ? ".cctor" : ".ctor") != 0 || (flags & META_METHOD_VIRTUAL) ||
        meta_read_element(&cursor) != META_ELEMENT_VOID ||
        (is_static && (header.parameter_count || header.generic_count)))
        return "is marked as a constructor, and is not a proper one";
    return !is_static && vm_class_is(class, VM_CLASS_INTERFACE) ? "is an interface's constructor" : NULL;
}

static const char *find_generic_fault(const vm_class *class, meta_token method, uint32_t flags)
{
    const meta_image *image = class->module->image;
    meta_cursor cursor = meta_cursor_at(meta_signature(image, method));
    uint8_t convention = meta_peek_byte(&cursor);
    bool is_generic = convention & META_SIGNATURE_GENERIC;
    if (!is_generic && !class->arguments) return NULL;
    if (flags & META_METHOD_PINVOKE) return "is a P/Invoke, and generic or in a generic type";
    if ((convention & META_SIGNATURE_KIND_MASK) == META_SIGNATURE_VARARG)
        return "is vararg, and generic or in a generic type";
    if (is_generic && has_circular_constraints(image, method)) return "has circular constraints";
    return is_generic && has_variant_parameter(image, method) ? "has a variant parameter" : NULL;
}

static const char *find_method_fault(const vm_class *class, meta_token method)
{
    const meta_image *image = class->module->image;
    uint32_t flags = meta_flags(image, method), implementation = flags >> 16;
    if (vm_class_is(class, VM_CLASS_ENUM)) return "is in an enum";
    if (flags & META_METHOD_ABSTRACT) {
        if (!vm_class_is(class, VM_CLASS_ABSTRACT)) return "is abstract, and the type is not";
        if (!(flags & (META_METHOD_VIRTUAL | META_METHOD_STATIC))) return "is abstract but not virtual";
        if (meta_has_body(image, method)) return "is abstract, and has a body";
    }
    if (flags & META_METHOD_VIRTUAL) {
        if (flags & META_METHOD_PINVOKE) return "is a virtual P/Invoke";
        if ((flags & META_METHOD_STATIC) && !vm_class_is(class, VM_CLASS_INTERFACE))
            return "is static and virtual, outside an interface";
    }
    if ((implementation & META_IMPL_SYNCHRONIZED) && vm_class_is(class, VM_CLASS_VALUE_TYPE))
        return "is synchronized, in a struct";
    if ((implementation & META_IMPL_CODE_TYPE_MASK) == META_IMPL_RUNTIME &&
        !vm_class_is(class, VM_CLASS_DELEGATE) && !(implementation & META_IMPL_INTERNAL_CALL) &&
        !(flags & META_METHOD_PINVOKE))
        return "is implemented by the runtime, outside a delegate";
    const char *fault =
        flags & META_METHOD_RT_SPECIAL_NAME ? find_constructor_fault(class, method, flags) : NULL;
    return fault ? fault : find_generic_fault(class, method, flags);
}

/* ---- The type ---- */

static const char *find_delegate_fault(const vm_class *class)
{
    if (!vm_class_is(class, VM_CLASS_SEALED)) return "it is a delegate that is not sealed";
    const meta_image *image = class->module->image;
    uint32_t constructors = 0, invokers = 0;
    meta_members rows = meta_declared_members(image, class->token, META_TABLE_METHODDEF);
    for (uint32_t i = 0; i < rows.count; i++) {
        meta_token row = meta_members_at(&rows, i);
        if ((meta_flags(image, row) >> 16 & META_IMPL_CODE_TYPE_MASK) != META_IMPL_RUNTIME) continue;
        const char *name = meta_name(image, row);
        if (strcmp(name, ".ctor") == 0)
            constructors++;
        else if (strcmp(name, "Invoke") == 0)
            invokers++;
        else if (strcmp(name, "BeginInvoke") != 0 && strcmp(name, "EndInvoke") != 0)
            return "it is a delegate that leaves an unknown method to the runtime";
    }
    return constructors && invokers == 1 ? NULL : "it is a delegate, and needs a constructor and one Invoke";
}

static const char *find_type_fault(const vm_class *class)
{
    const vm_class *parent = class->parent;
    const char *fault = vm_class_is(class, VM_CLASS_DELEGATE) ? find_delegate_fault(class) : NULL;
    if (fault) return fault;
    if (class->arguments && vm_class_is(class, VM_CLASS_ENUM) &&
        !meta_enclosing_type(class->module->image, class->token))
        return "it is an enum with generic parameters of its own";
    if (class->arguments && !vm_class_is(class, VM_CLASS_VARIANT) &&
        has_variant_parameter(class->module->image, class->token))
        return "it has a variant parameter, and is neither an interface nor a delegate";
    if (class->arguments && has_circular_constraints(class->module->image, class->token))
        return "its constraints are circular";
    if ((class->attributes & META_TYPE_LAYOUT_MASK) && parent != vm_known.object &&
        parent != vm_known.value_type && !(parent->attributes & META_TYPE_LAYOUT_MASK))
        return "it states its layout, and its base class does not";
    return NULL;
}

bool vm_check_declarations(const vm_class *definition, base_error *error)
{
    const char *fault = find_type_fault(definition);
    if (fault) return vm_class_fail(definition, error, "%s", fault);
    const meta_image *image = definition->module->image;
    meta_members rows = meta_declared_members(image, definition->token, META_TABLE_METHODDEF);
    for (uint32_t i = 0; i < rows.count; i++) {
        meta_token row = meta_members_at(&rows, i);
        fault = find_method_fault(definition, row);
        if (fault && !vm_is_table_gap(image, row))
            return vm_class_fail(definition, error, "method '%s' %s", meta_name(image, row), fault);
    }
    return !vm_class_is(definition, VM_CLASS_VARIANT) || check_variance(definition, error);
}
