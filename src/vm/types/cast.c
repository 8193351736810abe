/* Assignment compatibility between classes (ECMA-335 I.8.7). */
#include "vm/types/construction.h"

enum {
    /* Variance makes casting undecidable in general. What needs more questions than this is refused. */
    MAX_QUESTIONS = 1 << 16,
};

/* The functions below answer "no" after a failure. */
typedef struct inquiry {
    uint32_t questions;
    bool failed;
    base_error *error;
} inquiry;

/* The casts being tested further up the recursion. Meeting one again is a cycle, and answers "no". */
typedef struct question {
    const struct question *outer;
    vm_class *from;
    vm_class *to;
    uint32_t depth;
} question;

static bool is_assignable(inquiry *inquiry, const question *outer, vm_class *from, vm_class *to);

static bool succeeds(inquiry *inquiry, bool ok)
{
    inquiry->failed |= !ok;
    return ok;
}

static bool is_reference_to(inquiry *inquiry, const question *outer, vm_class *from, vm_class *to)
{
    bool is_reference;
    return succeeds(inquiry, vm_class_test_reference(from, &is_reference, inquiry->error)) && is_reference &&
           is_assignable(inquiry, outer, from, to);
}

static bool is_variant_of(inquiry *inquiry, const question *outer, const vm_class *from, const vm_class *to)
{
    if (from == to) return true;
    if (from->definition != to->definition || !vm_class_is(to, VM_CLASS_VARIANT)) return false;
    for (uint32_t i = 0; i < to->arguments->count; i++) {
        vm_class *given = from->arguments->items[i];
        vm_class *wanted = to->arguments->items[i];
        uint32_t variance = to->definition->arguments->items[i]->attributes & META_GENERIC_VARIANCE_MASK;
        bool fits =
            given == wanted ||
            (variance == META_GENERIC_COVARIANT && is_reference_to(inquiry, outer, given, wanted)) ||
            (variance == META_GENERIC_CONTRAVARIANT && is_reference_to(inquiry, outer, wanted, given));
        if (!fits) return false;
    }
    return true;
}

/* Elements that differ only in sign, or in being an enum, are interchangeable. Boolean and Char are not. */
static meta_element signed_element(const vm_class *class)
{
    meta_element element = class->element_type;
    bool is_unsigned = element == META_ELEMENT_U1 || element == META_ELEMENT_U2 ||
                       element == META_ELEMENT_U4 || element == META_ELEMENT_U8 || element == META_ELEMENT_U;
    return is_unsigned ? element - 1 : element;
}

static bool is_element_of(inquiry *inquiry, const question *outer, vm_class *from, vm_class *to)
{
    const unsigned scalar = VM_CLASS_PRIMITIVE | VM_CLASS_ENUM;
    if (from == to) return true;
    if (vm_class_is(from, scalar))
        return vm_class_is(to, scalar) && signed_element(from) == signed_element(to);
    return is_reference_to(inquiry, outer, from, to);
}

static bool implements(inquiry *inquiry, const question *asked)
{
    vm_class *from = asked->from;
    vm_class *to = asked->to;
    if (vm_class_is_array(from)) {
        if (to->arguments)
            return from->kind == VM_CLASS_VECTOR && vm_class_is_vector_interface(to) &&
                   is_element_of(inquiry, asked, from->element, to->arguments->items[0]);
        from = from->parent;
    }
    if (is_variant_of(inquiry, asked, from, to)) return true;
    const vm_class_list *interfaces;
    if (inquiry->failed || !succeeds(inquiry, vm_class_interfaces(from, &interfaces, inquiry->error)))
        return false;
    if (vm_class_list_has(interfaces, to)) return true;
    for (uint32_t i = 0; vm_class_is(to, VM_CLASS_VARIANT) && i < vm_class_list_count(interfaces); i++) {
        if (is_variant_of(inquiry, asked, interfaces->items[i], to)) return true;
    }
    return false;
}

static bool is_constrained_to(inquiry *inquiry, const question *asked)
{
    if (asked->to == vm_known.object) return true;
    if (asked->to == vm_known.value_type && (asked->from->attributes & META_GENERIC_VALUE_TYPE)) return true;
    const vm_class_list *constraints;
    if (!succeeds(inquiry, vm_parameter_constraints(asked->from, &constraints, inquiry->error))) return false;
    for (uint32_t i = 0; i < vm_class_list_count(constraints); i++) {
        if (is_assignable(inquiry, asked, constraints->items[i], asked->to)) return true;
    }
    return false;
}

static bool answer(inquiry *inquiry, const question *asked)
{
    vm_class *from = asked->from;
    vm_class *to = asked->to;
    if (from->kind == VM_CLASS_PARAMETER) return is_constrained_to(inquiry, asked);
    if (from->kind == VM_CLASS_POINTER || from->kind == VM_CLASS_BYREF)
        return from->kind == to->kind && is_element_of(inquiry, asked, from->element, to->element);
    if (vm_class_is_array(to))
        return (from->kind == VM_CLASS_VECTOR || from->kind == to->kind) && from->rank == to->rank &&
               is_element_of(inquiry, asked, from->element, to->element);
    if (!succeeds(inquiry, vm_class_build(from, inquiry->error))) return false;
    if (vm_class_is(to, VM_CLASS_INTERFACE)) return implements(inquiry, asked);
    const vm_class *ancestor = vm_class_ancestor(from, to->definition);
    return ancestor && is_variant_of(inquiry, asked, ancestor, to);
}

static bool is_assignable(inquiry *inquiry, const question *outer, vm_class *from, vm_class *to)
{
    if (from == to) return true;
    if (inquiry->failed) return false;
    for (const question *earlier = outer; earlier; earlier = earlier->outer) {
        if (earlier->from == from && earlier->to == to) return false;
    }
    question asked = {outer, from, to, outer ? outer->depth + 1 : 0};
    if (asked.depth > BASE_MAX_GENERIC_DEPTH || ++inquiry->questions > MAX_QUESTIONS)
        return succeeds(inquiry, vm_class_fail(from, inquiry->error, "a cast of it expands without end"));
    return answer(inquiry, &asked);
}

bool vm_class_test_variance(vm_class *from, vm_class *to, bool *compatible, base_error *error)
{
    inquiry inquiry = {.error = error};
    *compatible = is_variant_of(&inquiry, NULL, from, to);
    return !inquiry.failed;
}

bool vm_class_test_assignable(vm_class *from, vm_class *to, bool *assignable, base_error *error)
{
    *assignable = from == to;
    if (*assignable) return true;
    if (!vm_class_build(from, error)) return false;
    if (vm_class_is_plain(to) && from->kind != VM_CLASS_PARAMETER) {
        /* A built class's ancestors are built. */
        *assignable = vm_class_is_built(to) && vm_class_derives_from(from, to);
        return true;
    }
    const vm_dispatch_entry *entry = vm_dispatch_find(from, to, to->hash);
    if (entry) {
        *assignable = entry->value != NULL;
        return true;
    }
    uint32_t started = vm_dispatch_generation();
    inquiry inquiry = {.error = error};
    bool result = is_assignable(&inquiry, NULL, from, to);
    if (inquiry.failed) return false;
    vm_dispatch_remember_cast(from, to, result, started);
    *assignable = result;
    return true;
}

bool vm_class_is_assignable(vm_class *from, vm_class *to)
{
    bool assignable;
    return vm_class_test_assignable(from, to, &assignable, NULL) && assignable;
}
