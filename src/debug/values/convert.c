/* C#'s conversions, applied to what a value really is and not to the type that it was declared with. */
#include "debug/values/calls.h"
#include "vm/exceptions/exception.h"
#include "vm/types/dispatch.h"

/* Each kind of conversion costs more than any of the kind before. */
enum {
    COST_NUMERIC = 1,
    COST_NULLABLE = 40,
    COST_REFERENCE = 100,
    COST_OPERATOR = 1000,
};

static bool is_signed(const vm_class *type)
{
    return type->storage == VM_STORAGE_I1 || type->storage == VM_STORAGE_I2 ||
           type->storage == VM_STORAGE_I4 || type->storage == VM_STORAGE_I8;
}

static bool is_real(const vm_class *type)
{
    return type->storage == VM_STORAGE_R4 || type->storage == VM_STORAGE_R8;
}

static bool widens(const debug_value *value, vm_class *to)
{
    const vm_class *from = value->type;
    if (vm_class_is(from, VM_CLASS_ENUM) || to == vm_known.character) return false;
    if (is_real(from)) return to == vm_known.float64;
    debug_number number = debug_number_of(value);
    if (vm_class_is(to, VM_CLASS_ENUM)) return value->is_constant && !number.integer;
    if (is_real(to) || (to->size > from->size && (is_signed(to) || !is_signed(from)))) return true;
    if (from == vm_known.character || from == vm_known.intptr || from == vm_known.uintptr)
        return to->size == from->size && is_signed(to) == is_signed(from);
    if (!value->is_constant || (!is_signed(to) && (int64_t)number.integer < 0)) return false;
    debug_value narrowed = debug_from_number(to, number);
    return debug_number_of(&narrowed).integer == number.integer && is_signed(from);
}

static bool is_assignable(vm_class *from, vm_class *to)
{
    bool is = !(from->layout_flags & VM_LAYOUT_BYREF_LIKE) && vm_class_is_assignable(from, to);
    vm_exception_take();
    return is;
}

/* Without the operators that a type defines. The value is actual. */
static int standard_cost(const debug_value *value, vm_class *type)
{
    bool is_nullable = vm_class_is(type, VM_CLASS_NULLABLE);
    if (value->is_type) return DEBUG_NO_CONVERSION;
    if (value->type == type) return 0;
    if (debug_is_null(value))
        return type->storage == VM_STORAGE_REFERENCE || is_nullable
                   ? COST_REFERENCE + (type == vm_known.object)
                   : DEBUG_NO_CONVERSION;
    if (is_nullable) {
        int cost = standard_cost(value, type->arguments->items[0]);
        return cost < 0 ? cost : cost + COST_NULLABLE;
    }
    if (debug_is_number(value->type) && debug_is_number(type)) {
        /* The narrowest wins, a signed one before an unsigned one, and an integer before a real. */
        int rank = 2 * (int)type->size + (!is_signed(type) && !is_real(type)) + 16 * is_real(type);
        return widens(value, type) ? COST_NUMERIC + rank : DEBUG_NO_CONVERSION;
    }
    if (type->storage != VM_STORAGE_REFERENCE || value->type->kind > VM_CLASS_ARRAY ||
        !is_assignable(value->type, type))
        return DEBUG_NO_CONVERSION;
    return COST_REFERENCE + (type == vm_known.object ? 200 : BASE_MAX(100 - (int)type->depth, 0));
}

typedef struct conversion {
    vm_method *method;
    int cost;
} conversion;

static void find_operator_in(vm_class *owner, const char *name, const debug_value *value, vm_class *type,
                             conversion *best)
{
    for (debug_method_walk walk = {.class = owner, .name = name}; debug_next_method(&walk);) {
        if (walk.signature->result != type || walk.signature->count != 1) continue;
        int cost = standard_cost(value, walk.signature->parameters[0]);
        if (cost >= 0 && (!best->method || cost < best->cost)) *best = (conversion){walk.method, cost};
    }
}

static conversion find_operator(const char *name, const debug_value *value, vm_class *type)
{
    conversion best = {0};
    if (value->is_type) return best;
    find_operator_in(value->type, name, value, type, &best);
    find_operator_in(type, name, value, type, &best);
    return best;
}

int debug_conversion_cost(debug_value value, vm_class *type)
{
    if (value.type == type && !value.is_type) return 0;
    value = debug_actual(value);
    int cost = standard_cost(&value, type);
    conversion found = cost < 0 ? find_operator("op_Implicit", &value, type) : (conversion){0};
    return found.method ? COST_OPERATOR + found.cost : cost;
}

static debug_value wrap(debug_evaluation *self, debug_value value, vm_class *nullable, bool is_explicit)
{
    debug_value wrapped = debug_zero(self, nullable);
    if (debug_is_null(&value)) return wrapped;
    value = debug_convert(self, value, nullable->arguments->items[0], is_explicit);
    if (self->has_failed) return value;
    *(bool *)wrapped.address = true;
    gc_move((uint8_t *)wrapped.address + nullable->nullable_value_offset, debug_bytes(&value),
            value.type->size);
    return wrapped;
}

debug_value debug_convert(debug_evaluation *self, debug_value value, vm_class *type, bool is_explicit)
{
    if (value.is_type) debug_fail(self, "%s is a type, not a value", debug_name_of(value.type).text);
    if (self->has_failed) return (debug_value){0};
    if (value.type == type) return value;
    debug_value actual = debug_actual(value);
    if (actual.type == type) return actual;
    if (vm_class_is(type, VM_CLASS_NULLABLE)) return wrap(self, actual, type, is_explicit);
    bool is_standard = standard_cost(&actual, type) >= 0;
    if (debug_is_number(actual.type) && debug_is_number(type) && (is_standard || is_explicit))
        return debug_from_number(type, debug_number_of(&actual));
    if (is_standard) return (debug_value){.type = type, .slot.object = debug_box(self, value)};
    conversion found = find_operator("op_Implicit", &actual, type);
    if (!found.method && is_explicit) found = find_operator("op_Explicit", &actual, type);
    if (found.method) return debug_call(self, found.method, NULL, &actual, 1);
    return debug_fail(self, "Cannot convert %s to %s%s",
                      debug_name_of(debug_is_null(&actual) ? NULL : actual.type).text,
                      debug_name_of(type).text,
                      debug_is_number(actual.type) && debug_is_number(type) ? " without a cast" : "");
}

bool debug_is_instance(debug_value value, vm_class *type)
{
    value = debug_actual(value);
    if (vm_class_is(type, VM_CLASS_NULLABLE)) type = type->arguments->items[0];
    return !debug_is_null(&value) && !value.is_type &&
           (value.type == type || is_assignable(value.type, type));
}

bool debug_truth(debug_evaluation *self, debug_value value)
{
    value = debug_convert(self, value, vm_known.boolean, false);
    return !self->has_failed && *(const uint8_t *)debug_bytes(&value);
}
