#include "compiler/support.h"

#include "base/limits.h"
#include "base/memory.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/known.h"
#include "vm/objects/bulk.h"
#include "vm/objects/delegate.h"
#include "vm/threads/monitor.h"
#include "vm/types/dispatch.h"
#include "vm/types/field.h"

#include <math.h>
#include <string.h>

static void throw_error(int32_t kind, const obj_string *message)
{
    base_error error;
    char *text = obj_string_to_utf8(message);
    if (!text) return;
    base_fail(&error, (base_error_kind)kind, "%s", text);
    base_free(text);
    vm_throw_error(&error);
}

static void check_finite(double value)
{
    if (!isfinite(value)) vm_throw_fault(VM_FAULT_OVERFLOW);
}

static bool check_not_null(const void *pointer)
{
    return !obj_is_near_null(pointer) || vm_throw_fault(VM_FAULT_NULL_REFERENCE);
}

static void copy_block(void *target, const void *source, size_t size)
{
    if (size && check_not_null(target) && check_not_null(source)) obj_move_references(target, source, size);
}

static void fill_block(void *target, int32_t byte, size_t size)
{
    if (size && check_not_null(target)) obj_fill_bytes(target, (uint8_t)byte, size);
}

static obj_object *type_object(uintptr_t handle)
{
    return handle ? obj_type_of(vm_class_from_handle(handle)) : NULL;
}

static void unbox_nullable(vm_class *class, obj_object *object, void *value)
{
    obj_unbox_into(object, class, value);
}

static void check_same_class(uintptr_t first, uintptr_t second)
{
    if (first != second) vm_throw_fault(VM_FAULT_INVALID_CAST);
}

static vm_method *dispatch(obj_object *object, vm_method *declared)
{
    return check_not_null(object) ? obj_dispatch(object, declared) : NULL;
}

static vm_method *dispatch_static(uintptr_t handle, vm_method *declared)
{
    base_error error;
    vm_method *method = vm_dispatch_constrained(vm_class_from_handle(handle), declared, &error);
    if (!method) vm_throw_error(&error);
    return method;
}

static void *native_entry(vm_method *method)
{
    return vm_hooks.native_entry(method);
}

static obj_array *new_array(vm_class *class, obj_array *arguments)
{
    return obj_array_construct(class, obj_array_data(arguments), arguments->length);
}

static size_t element_size(const obj_array *array)
{
    return array->header.class->element->size;
}

/* What is declared as T[*] may be a vector, which has no bounds. */
static void *rank_one_address(obj_array *array, uint32_t index)
{
    if (!check_not_null(array)) return NULL;
    if (array->header.class->kind == VM_CLASS_ARRAY) index -= base_read32(array->data + sizeof(int32_t));
    if (index < array->length) return (uint8_t *)obj_array_data(array) + index * element_size(array);
    vm_throw_fault(VM_FAULT_INDEX_OUT_OF_RANGE);
    return NULL;
}

static void check_array_store(obj_array *array, obj_object *value)
{
    if (value) obj_array_check_store(array, value);
}

static void check_element_class(const obj_array *array, const vm_class *class)
{
    if (array->header.class->element != class) vm_throw_fault(VM_FAULT_ARRAY_TYPE_MISMATCH);
}

static void initialize_array(obj_array *array, const void *data, size_t size)
{
    if (!array)
        vm_throw_new("System.ArgumentNullException", NULL);
    else if (!vm_class_is(array->header.class->element, VM_CLASS_PRIMITIVE | VM_CLASS_ENUM) ||
             array->length * element_size(array) > size)
        vm_throw_new("System.ArgumentException", "The field is invalid for initializing array or span.");
    else
        memcpy(obj_array_data(array), data, array->length * element_size(array));
}

static void enter_monitor(obj_object *object)
{
    vm_monitor_enter(object, -1);
}

static obj_object *thrown_object(obj_object *exception)
{
    static vm_corelib_name wrapped =
        VM_CORELIB_FIELD("System.Runtime.CompilerServices.RuntimeWrappedException", "_wrappedException");
    const vm_field *field = vm_corelib_field(&wrapped);
    return field && exception->class == field->owner
               ? *(obj_object **)vm_corelib_field_in(exception, &wrapped)
               : exception;
}

static uintptr_t accessor_argument(const vm_method *accessor, int32_t of_method, uint32_t position)
{
    const vm_class_list *arguments = of_method ? accessor->arguments : accessor->owner->arguments;
    if (!arguments || position >= arguments->count) return 0;
    base_error error;
    vm_class *class = arguments->items[position];
    return vm_class_load(class, &error) ? vm_class_to_handle(class) : vm_throw_error(&error);
}

#define SUPPORT(index, function) [IR_SUPPORT_##index] = VM_ROUTINE(#function, function, 0)
#define MATHEMATICS(index, function) \
    [IR_SUPPORT_##index] = VM_ROUTINE(#function, function, VM_ROUTINE_LEAF | VM_ROUTINE_PURE)

const vm_routine ir_support_routines[IR_SUPPORT_COUNT + 1] = {
    SUPPORT(THROW_ERROR, throw_error),
    SUPPORT(CHECK_FINITE, check_finite),
    SUPPORT(COPY_BLOCK, copy_block),
    SUPPORT(FILL_BLOCK, fill_block),
    SUPPORT(TYPE_OBJECT, type_object),
    SUPPORT(METHOD_OBJECT, obj_method_stub),
    SUPPORT(FIELD_OBJECT, obj_field_stub),
    SUPPORT(BOX_NULLABLE, obj_box),
    SUPPORT(UNBOX_NULLABLE, unbox_nullable),
    SUPPORT(CHECK_SAME_CLASS, check_same_class),
    SUPPORT(DISPATCH, dispatch),
    SUPPORT(DISPATCH_STATIC, dispatch_static),
    SUPPORT(NATIVE_ENTRY, native_entry),
    SUPPORT(INITIALIZE_DELEGATE, obj_delegate_initialize),
    SUPPORT(NEW_ARRAY, new_array),
    SUPPORT(RANK_ONE_ADDRESS, rank_one_address),
    SUPPORT(CHECK_ARRAY_STORE, check_array_store),
    SUPPORT(CHECK_ELEMENT_CLASS, check_element_class),
    SUPPORT(INITIALIZE_ARRAY, initialize_array),
    SUPPORT(ENTER_MONITOR, enter_monitor),
    SUPPORT(EXIT_MONITOR, vm_monitor_exit),
    SUPPORT(THROWN_OBJECT, thrown_object),
    SUPPORT(PREPARE_TO_IDLE, vm_thread_forget_last_job),
    MATHEMATICS(ROUND_R4, rintf),
    MATHEMATICS(ROUND_R8, rint),
    MATHEMATICS(TRUNCATE_R4, truncf),
    MATHEMATICS(TRUNCATE_R8, trunc),
    MATHEMATICS(MULTIPLY_ADD_R4, fmaf),
    MATHEMATICS(MULTIPLY_ADD_R8, fma),
    [IR_SUPPORT_ACCESSOR_ARGUMENT] =
        VM_ROUTINE("UnsafeAccessors_ResolveGenericParamToTypeHandle", accessor_argument, 0),
    [IR_SUPPORT_COUNT] = VM_ROUTINES_END,
};
