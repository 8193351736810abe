/* What ValueType.Equals and GetHashCode ask about a struct that overrides neither. */
#include "corelib/corelib.h"
#include "corelib/qcall.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/types/dispatch.h"
#include "vm/types/field.h"

/* ValueType.ValueTypeHashCodeStrategy: what the first field that is not null is. */
typedef enum strategy {
    STRATEGY_NONE,
    STRATEGY_REFERENCE,
    STRATEGY_DOUBLE,
    STRATEGY_SINGLE,
    STRATEGY_BITS,
    STRATEGY_OVERRIDE,
} strategy;

static vm_corelib_name equals_method = VM_CORELIB_METHOD("System.Object", "Equals", 1);
static vm_corelib_name hash_method = VM_CORELIB_METHOD("System.Object", "GetHashCode", 0);

/* What cannot be loaded counts as an override, so the failure surfaces when that is called. */
static bool overrides(vm_class *class, vm_corelib_name *name)
{
    vm_method *declared = vm_corelib_method(name);
    vm_method *actual = declared ? vm_dispatch_constrained(class, declared, NULL) : NULL;
    return !actual || actual->owner == class;
}

static bool is_inline_array(const vm_class *class)
{
    return (class->layout_flags & VM_LAYOUT_OVERLAPPING) &&
           manifest_has_attribute(class->module->image, class->definition->token, MANIFEST_INLINE_ARRAY);
}

/* Whether two values are equal exactly when all their bytes are. */
static bool compares_by_bits(vm_class *class)
{
    if (class->storage != VM_STORAGE_STRUCT)
        return class->storage < VM_STORAGE_R4; /* Zero has two forms, and NaN many. */
    if (vm_class_holds_references(class) || overrides(class, &equals_method) ||
        overrides(class, &hash_method) || is_inline_array(class))
        return false;
    uint32_t covered = 0;
    for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        if (field->kind != VM_FIELD_INSTANCE) continue;
        vm_class *type = vm_field_type(field, NULL);
        if (!type || !compares_by_bits(type)) return false;
        covered += type->size;
    }
    bool may_overlap = (class->attributes & META_TYPE_LAYOUT_MASK) == META_TYPE_EXPLICIT_LAYOUT;
    return covered == class->size && !may_overlap;
}

static corelib_bool can_compare_bits(vm_class *class)
{
    enum {
        CHECKED = 0x2,
        CAN_COMPARE = 0x4
    };
    if (is_inline_array(class))
        return vm_throw_new(
            "System.NotSupportedException",
            "Calling built-in Equals() or GetHashCode() on type marked as InlineArray is invalid.");
    bool can_compare = compares_by_bits(class);
    BASE_FETCH_OR(&class->auxiliary->flags, CHECKED | (can_compare ? CAN_COMPARE : 0));
    return can_compare;
}

static strategy hash_strategy(vm_class *class, corelib_object_slot box, uint32_t *offset, uint32_t *size,
                              vm_class **field_class)
{
    for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        vm_class *type = field->kind == VM_FIELD_INSTANCE ? vm_field_type(field, NULL) : NULL;
        if (!type) continue;
        bool is_reference = type->storage == VM_STORAGE_REFERENCE;
        if (is_reference && !base_read64((uint8_t *)obj_data(*box) + *offset + field->offset)) continue;
        *offset += field->offset;
        *size = type->size;
        *field_class = type;
        if (is_reference) return STRATEGY_REFERENCE;
        if (type->storage == VM_STORAGE_R8) return STRATEGY_DOUBLE;
        if (type->storage == VM_STORAGE_R4) return STRATEGY_SINGLE;
        if (compares_by_bits(type)) return STRATEGY_BITS;
        if (overrides(type, &hash_method)) return STRATEGY_OVERRIDE;
        return hash_strategy(type, box, offset, size, field_class);
    }
    return STRATEGY_NONE;
}

const vm_routine corelib_value_type_routines[] = {
    VM_ROUTINE("MethodTable_CanCompareBitsOrUseFastGetHashCode", can_compare_bits, 0),
    VM_ROUTINE("ValueType_GetHashCodeStrategy", hash_strategy, 0),
    VM_ROUTINES_END,
};
