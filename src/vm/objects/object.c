/* Making objects, arrays and boxes, and the objects that stand for types and members. */
#include "vm/objects/object.h"

#include "base/limits.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/loader/patch.h"
#include "vm/objects/bulk.h"
#include "vm/types/field.h"

#include <string.h>

enum {
    MAX_VECTOR_LENGTH = 0x7FFFFFC7 /* Array.MaxLength */
};

static void *out_of_memory(void)
{
    vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return NULL;
}

static void *failed(const base_error *error)
{
    vm_throw_error(error);
    return NULL;
}

obj_object *obj_new(vm_class *class)
{
    BASE_ASSERT(vm_class_is_built(class));
    BASE_ASSERT(!vm_class_is(class, VM_CLASS_OPEN));
    gc_thread *thread = &vm_thread_current()->gc;
    obj_object *object = gc_try_allocate(thread, class->gc.list, class);
    if (BASE_UNLIKELY(!object)) object = gc_allocate(thread, class);
    return BASE_LIKELY(object) ? object : out_of_memory();
}

/* For arrays and strings alike. */
static obj_array *allocate_elements(vm_class *class, uint32_t length)
{
    size_t size = class->base_size + (size_t)length * (uint16_t) class->table_flags;
    obj_array *array = gc_allocate_variable(&vm_thread_current()->gc, class, size);
    if (BASE_UNLIKELY(!array)) return out_of_memory();
    array->length = length;
    return array;
}

obj_object *obj_clone(obj_object *object)
{
    vm_class *class = object->class;
    size_t size = class->base_size;
    obj_object *clone;
    if (vm_class_is_array(class) || class == vm_known.string) {
        uint32_t length = ((obj_array *)object)->length;
        size += (size_t)length * (uint16_t) class->table_flags;
        clone = (obj_object *)allocate_elements(class, length);
    } else {
        clone = obj_new(class);
    }
    if (!clone) return NULL;
    obj_move_references(obj_data(clone), obj_data(object), size - OBJ_HEADER_SIZE);
    return vm_added_fields_copy(clone, object) ? clone : NULL;
}

static void *refuse_length(int64_t length)
{
    if (length < 0 || length > INT32_MAX)
        vm_throw_fault(VM_FAULT_OVERFLOW);
    else
        vm_throw_fault_saying(VM_FAULT_OUT_OF_MEMORY, "Array dimensions exceeded supported range.");
    return NULL;
}

obj_array *obj_vector_new(vm_class *vector_class, int64_t length)
{
    BASE_ASSERT(vm_class_is_built(vector_class) && vector_class->kind == VM_CLASS_VECTOR);
    if (BASE_UNLIKELY((uint64_t)length > MAX_VECTOR_LENGTH)) return refuse_length(length);
    return allocate_elements(vector_class, (uint32_t)length);
}

obj_array *obj_vector_of(vm_class *element, int64_t length)
{
    base_error error;
    vm_class *class = vm_class_vector_of(element, &error);
    return class && vm_class_load(class, &error) ? obj_vector_new(class, length) : failed(&error);
}

obj_array *obj_array_new(vm_class *array_class, const int32_t *lengths, const int32_t *lower_bounds)
{
    BASE_ASSERT(vm_class_is_built(array_class));
    uint32_t rank = array_class->rank;
    if (array_class->kind == VM_CLASS_VECTOR) return obj_vector_new(array_class, lengths[0]);
    if (rank == 1 && (!lower_bounds || lower_bounds[0] == 0))
        return obj_vector_of(array_class->element, lengths[0]);

    uint64_t total = 1;
    bool too_long = false;
    for (uint32_t i = 0; i < rank; i++) {
        if (lengths[i] < 0) return refuse_length(lengths[i]);
        if (lower_bounds && (int64_t)lower_bounds[i] + lengths[i] - 1 > INT32_MAX) {
            vm_throw_new(
                "System.ArgumentOutOfRangeException",
                "Higher indices will exceed Int32.MaxValue because of large lower bound and/or length.");
            return NULL;
        }
        total *= (uint32_t)lengths[i];
        too_long |= lengths[i] > MAX_VECTOR_LENGTH || total > UINT32_MAX;
    }
    obj_array *array = too_long ? refuse_length(INT32_MAX) : allocate_elements(array_class, (uint32_t)total);
    if (!array) return NULL;
    memcpy(array->data, lengths, rank * sizeof *lengths);
    if (lower_bounds) memcpy(array->data + rank * sizeof *lengths, lower_bounds, rank * sizeof *lower_bounds);
    return array;
}

/* A vector's constructor takes a length for each level of a jagged array. */
static obj_array *new_jagged_array(vm_class *class, const int32_t *lengths, uint32_t count)
{
    obj_array *array = obj_vector_new(class, lengths[0]);
    for (uint32_t i = 0; array && count > 1 && i < array->length; i++) {
        obj_array *inner = new_jagged_array(class->element, lengths + 1, count - 1);
        if (!inner) return NULL;
        gc_store((obj_array **)obj_array_data(array) + i, inner);
    }
    return array;
}

obj_array *obj_array_construct(vm_class *class, const int32_t *values, uint32_t count)
{
    if (class->kind == VM_CLASS_VECTOR) return new_jagged_array(class, values, count);
    if (count == class->rank) return obj_array_new(class, values, NULL);
    int32_t lower_bounds[BASE_MAX_ARRAY_RANK], lengths[BASE_MAX_ARRAY_RANK];
    for (size_t i = 0; i < class->rank; i++) {
        lower_bounds[i] = values[2 * i];
        lengths[i] = values[2 * i + 1];
    }
    return obj_array_new(class, lengths, lower_bounds);
}

obj_object *obj_box(vm_class *class, const void *value)
{
    BASE_ASSERT(vm_class_is_built(class));
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE)) return *(obj_object *const *)value;
    if (vm_class_is(class, VM_CLASS_NULLABLE)) {
        if (!*(const uint8_t *)value) return NULL;
        value = (const uint8_t *)value + class->nullable_value_offset;
        class = class->arguments->items[0];
    }
    obj_object *box = obj_new(class);
    if (box) gc_move(obj_data(box), value, class->size);
    return box;
}

static vm_corelib_name type_handle_field = VM_CORELIB_FIELD("System.RuntimeType", "m_handle");

/* An object that stands for something in the context's arena, and so must keep the context alive. */
static obj_object *new_proxy(vm_corelib_name *handle_name, vm_corelib_name *owner_name, uintptr_t handle,
                             const vm_context *context)
{
    const vm_field *handle_field = vm_corelib_field(handle_name);
    if (!handle_field || !vm_corelib_field(owner_name)) return NULL;
    obj_object *proxy = obj_new(handle_field->owner);
    if (!proxy) return NULL;
    *(uintptr_t *)vm_corelib_field_in(proxy, handle_name) = handle;
    gc_store(vm_corelib_field_in(proxy, owner_name), context->owner);
    return proxy;
}

static BASE_NOINLINE obj_object *make_type(vm_class *class)
{
    static vm_corelib_name owner = VM_CORELIB_FIELD("System.RuntimeType", "m_keepalive");
    base_error error;
    if (!vm_class_load(class, &error)) return failed(&error);
    obj_object *type = new_proxy(&type_handle_field, &owner, vm_class_to_handle(class), class->context);
    if (!type) return NULL;
    if (!vm_context_keep(class->context, type)) return out_of_memory();
    obj_object *earlier = NULL;
    return BASE_COMPARE_EXCHANGE(&class->auxiliary_data.type_object, &earlier, type) ? type : earlier;
}

obj_object *obj_type_of(vm_class *class)
{
    obj_object *type = BASE_LOAD_ACQUIRE(&class->auxiliary_data.type_object);
    return BASE_LIKELY(type) ? type : make_type(class);
}

vm_class *obj_type_class(const obj_object *runtime_type)
{
    return vm_class_from_handle(
        *(uintptr_t *)vm_corelib_field_in((obj_object *)runtime_type, &type_handle_field));
}

obj_object *obj_method_stub(vm_method *method)
{
    static vm_corelib_name handle = VM_CORELIB_FIELD("System.RuntimeMethodInfoStub", "m_value");
    static vm_corelib_name owner = VM_CORELIB_FIELD("System.RuntimeMethodInfoStub", "m_keepalive");
    return new_proxy(&handle, &owner, (uintptr_t)method, method->context);
}

obj_object *obj_field_stub(vm_field *field)
{
    static vm_corelib_name handle = VM_CORELIB_FIELD("System.RuntimeFieldInfoStub", "m_fieldHandle");
    static vm_corelib_name owner = VM_CORELIB_FIELD("System.RuntimeFieldInfoStub", "m_keepalive");
    return new_proxy(&handle, &owner, (uintptr_t)field, field->owner->context);
}
