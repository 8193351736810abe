/* Casts, unboxing and dispatch on objects: dispatch.h's answers, with exceptions, Nullable and
 * IDynamicInterfaceCastable added. */
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/invoke.h"
#include "vm/objects/object.h"
#include "vm/types/dispatch.h"
#include "vm/types/name.h"

#include <string.h>

#define DYNAMIC_HELPERS "System.Runtime.InteropServices.DynamicInterfaceCastableHelpers"

bool obj_throw_invalid_cast(vm_class *from, vm_class *to)
{
    base_text text = {0};
    base_text_append(&text, "Unable to cast object of type '");
    vm_class_spell(&text, from, VM_SPELL_AS_DOTNET);
    base_text_append(&text, "' to type '");
    vm_class_spell(&text, to, VM_SPELL_AS_DOTNET);
    base_text_append(&text, "'.");
    if (from->context != to->context && strcmp(vm_class_name(from).text, vm_class_name(to).text) == 0)
        base_text_append(&text, " They have the same name, but come from different load contexts.");
    vm_throw_fault_saying(VM_FAULT_INVALID_CAST, base_text_string(&text));
    base_text_free(&text);
    return false;
}

/* If a type fails to load, that is thrown instead of being taken for a failed cast. */
static BASE_NOINLINE bool find_out_assignable(vm_class *from, vm_class *to)
{
    base_error error;
    bool assignable;
    return vm_class_test_assignable(from, to, &assignable, &error) ? assignable : vm_throw_error(&error);
}

BASE_INLINE bool is_assignable(vm_class *from, vm_class *to)
{
    if (from == to) return true;
    if (vm_class_is_plain(to)) return vm_class_derives_from(from, to);
    const vm_dispatch_entry *entry = vm_dispatch_probe(from, to, to->hash);
    return entry ? entry->value != NULL : find_out_assignable(from, to);
}

/* Whether IDynamicInterfaceCastable must be asked for this interface, which the class lacks. */
static bool casts_dynamically(const obj_object *object, const vm_class *class)
{
    if (!vm_class_is(class, VM_CLASS_INTERFACE) || vm_exception_is_pending()) return false;
    return is_assignable(object->class, vm_known.dynamic_castable);
}

/* Both helpers take the object and the interface, and one of them a flag. */
static bool ask_object(vm_corelib_name *helper, obj_object *object, vm_class *interface, bool flag,
                       vm_slot *answer)
{
    vm_method *method = vm_corelib_method(helper);
    obj_object *type = method ? obj_type_of(interface) : NULL;
    vm_slot arguments[] = {{.object = object}, {.object = type}, {.i8 = flag}};
    return type && vm_invoke(method, arguments, (size_t)helper->parameter_count, answer);
}

static bool test_cast(obj_object *object, vm_class *class, bool must_succeed)
{
    static vm_corelib_name is_implemented = VM_CORELIB_METHOD(DYNAMIC_HELPERS, "IsInterfaceImplemented", 3);
    if (is_assignable(object->class, class)) return true;
    if (vm_class_is(class, VM_CLASS_NULLABLE) && object->class == class->arguments->items[0]) return true;
    if (casts_dynamically(object, class)) {
        vm_slot answer;
        return ask_object(&is_implemented, object, class, must_succeed, &answer) && (uint8_t)answer.u4;
    }
    return must_succeed && !vm_exception_is_pending() && obj_throw_invalid_cast(object->class, class);
}

bool obj_is_instance(obj_object *object, vm_class *class)
{
    BASE_ASSERT(object);
    return test_cast(object, class, false);
}

bool obj_check_cast(obj_object *object, vm_class *class)
{
    BASE_ASSERT(object);
    return test_cast(object, class, true);
}

bool obj_array_check_store(obj_array *array, obj_object *value)
{
    BASE_ASSERT(value);
    if (obj_is_instance(value, array->header.class->element)) return true;
    return !vm_exception_is_pending() && vm_throw_fault(VM_FAULT_ARRAY_TYPE_MISMATCH);
}

void *obj_unbox(obj_object *object, vm_class *class)
{
    BASE_ASSERT(vm_class_is(class, VM_CLASS_VALUE_TYPE) && !vm_class_is(class, VM_CLASS_NULLABLE));
    enum {
        SCALAR = VM_CLASS_PRIMITIVE | VM_CLASS_ENUM
    };
    if (BASE_UNLIKELY(!object)) {
        vm_throw_fault(VM_FAULT_NULL_REFERENCE);
        return NULL;
    }
    vm_class *boxed = object->class;
    if (BASE_LIKELY(boxed == class)) return obj_data(object);
    if (vm_class_is(boxed, SCALAR) && vm_class_is(class, SCALAR) &&
        boxed->element_type == class->element_type)
        return obj_data(object);
    obj_throw_invalid_cast(boxed, class);
    return NULL;
}

static bool unbox_nullable(obj_object *object, vm_class *class, uint8_t *value)
{
    if (object && object->class != class->arguments->items[0])
        return obj_throw_invalid_cast(object->class, class);
    memset(value, 0, class->size);
    if (!object) return true;
    *value = true;
    gc_move(value + class->nullable_value_offset, obj_data(object), object->class->size);
    return true;
}

bool obj_unbox_into(obj_object *object, vm_class *class, void *value)
{
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE)) {
        if (object && !obj_check_cast(object, class)) return false;
        gc_store(value, object);
        return true;
    }
    if (vm_class_is(class, VM_CLASS_NULLABLE)) return unbox_nullable(object, class, value);
    const void *data = obj_unbox(object, class);
    if (data) gc_move(value, data, class->size);
    return data != NULL;
}

vm_method *obj_dispatch(obj_object *object, vm_method *declared)
{
    BASE_ASSERT(object);
    static vm_corelib_name implementation =
        VM_CORELIB_METHOD(DYNAMIC_HELPERS, "GetInterfaceImplementation", 2);
    base_error error;
    vm_method *method = vm_dispatch(object->class, declared, &error);
    if (BASE_LIKELY(method)) return method;
    if (error.kind != BASE_ERROR_EXCEPTION && casts_dynamically(object, declared->owner) &&
        !is_assignable(object->class, declared->owner)) {
        vm_slot type;
        if (!ask_object(&implementation, object, declared->owner, false, &type)) return NULL;
        method = vm_dispatch(obj_type_class(type.object), declared, &error);
    }
    if (!method) vm_throw_error(&error);
    return method;
}
