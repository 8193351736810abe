/* Allocation, casts and statics. Unless it says otherwise, an operation's own operand is a class. One that
 * goes on in a slow handler leaves ip at its own operands, and its source in the accumulator. */
#ifndef GRAFT_INTERPRETER_RUN_RUN_OBJECT_H
#define GRAFT_INTERPRETER_RUN_RUN_OBJECT_H

#include "interpreter/run/run_reference.h"
#include "vm/objects/object.h"
#include "vm/types/dispatch.h"

BASE_INLINE void *peek_pointer(const interp_machine *m)
{
    return (void *)base_read64(m->ip);
}

/* Operands: the class, and its free list. */
OPERATION(NEW)
{
    obj_object *object = gc_try_allocate(&m->thread->gc, m->ip[2], peek_pointer(m));
    if (BASE_UNLIKELY(!object)) return interp_slow_new;
    m->ip += 3;
    return deliver(m, object);
}

OPERATION(NEW_VECTOR)
{
    uint64_t length = m->word = read_I8(m, FIRST);
    vm_class *class = peek_pointer(m);
    if (BASE_UNLIKELY(length >= GC_LARGEST_CELL)) return interp_slow_new_vector;
    size_t size = OBJ_VECTOR_DATA_OFFSET + length * (uint16_t) class->table_flags;
    obj_array *array = gc_try_allocate_variable(&m->thread->gc, class, size);
    if (BASE_UNLIKELY(!array)) return interp_slow_new_vector;
    array->length = (uint32_t)length;
    m->ip += 2;
    return deliver(m, array);
}

OPERATION(AS_SEALED)
{
    obj_object *object = read_pointer(m, FIRST);
    vm_class *class = take_pointer(m);
    return yield_I8(m, form, object && object->class == class ? (uintptr_t)object : 0);
}

OPERATION(AS_CLASS)
{
    obj_object *object = read_pointer(m, FIRST);
    vm_class *class = take_pointer(m);
    return yield_I8(m, form, object && vm_class_derives_from(object->class, class) ? (uintptr_t)object : 0);
}

OPERATION(CAST_CLASS)
{
    obj_object *object = read_pointer(m, FIRST);
    vm_class *class = peek_pointer(m);
    m->word = (uintptr_t)object;
    if (object && object->class != class && BASE_UNLIKELY(!vm_class_derives_from(object->class, class)))
        return interp_bad_cast;
    m->ip += 2;
    return yield_I8(m, form, (uintptr_t)object);
}

/* False only means that it is not known. */
BASE_INLINE bool is_known_instance(const obj_object *object, const vm_class *class)
{
    if (object->class == class) return true;
    const vm_dispatch_entry *entry = vm_dispatch_probe(object->class, class, class->hash);
    return entry && entry->value;
}

BASE_INLINE interp_handler *cast_by_cache(interp_machine *m, unsigned form, interp_handler *otherwise)
{
    obj_object *object = read_pointer(m, FIRST);
    m->word = (uintptr_t)object;
    if (object && !is_known_instance(object, peek_pointer(m))) return otherwise;
    m->ip += 2;
    return deliver(m, object);
}

OPERATION(AS_ANY)
{
    return cast_by_cache(m, form, interp_slow_is_instance);
}

BASE_INLINE bool is_known_to_lack(const obj_object *object, const vm_class *interface)
{
    const vm_dispatch_entry *entry = vm_dispatch_probe(object->class, interface, interface->hash);
    return entry && !entry->value;
}

/* Operands: IDynamicInterfaceCastable, whose objects may have what their class lacks, and the interface. */
OPERATION(AS_INTERFACE)
{
    obj_object *object = read_pointer(m, FIRST);
    const vm_class *castable = take_pointer(m), *interface = peek_pointer(m);
    m->word = (uintptr_t)object;
    if (object && !is_known_instance(object, interface)) {
        if (!is_known_to_lack(object, interface) || !is_known_to_lack(object, castable))
            return interp_slow_is_instance;
        object = NULL;
    }
    m->ip += 2;
    return deliver(m, object);
}

OPERATION(CAST_ANY)
{
    return cast_by_cache(m, form, interp_slow_cast);
}

/* An enum and its underlying type unbox as each other. */
BASE_INLINE bool unboxes_as(const vm_class *actual, const vm_class *wanted)
{
    unsigned scalar = VM_CLASS_PRIMITIVE | VM_CLASS_ENUM;
    return BASE_LIKELY(actual == wanted) || (actual->element_type == wanted->element_type &&
                                             vm_class_is(actual, scalar) && vm_class_is(wanted, scalar));
}

OPERATION(UNBOX)
{
    obj_object *object = read_pointer(m, FIRST);
    m->word = (uintptr_t)object;
    if (BASE_UNLIKELY(!object || !unboxes_as(object->class, peek_pointer(m)))) return interp_bad_unbox;
    m->ip += 2;
    return yield_I8(m, form, (uintptr_t)obj_data(object));
}

OPERATION(CHECK_ELEMENT_CLASS)
{
    obj_object *array = read_pointer(m, FIRST);
    FAIL_IF(array->class->element != take_pointer(m), interp_type_mismatch);
    return NULL;
}

/* A store to an array that may be covariant. The source is the index; the operands are the slots of the
 * array and the value. The slow handler gets the element's address. */
OPERATION(SET_REFERENCE)
{
    size_t index = read_I4(m, FIRST);
    obj_array *array = ((vm_slot *)(m->frame + m->ip[0]))->pointer;
    obj_object *value = ((vm_slot *)(m->frame + m->ip[1]))->object;
    FAIL_IF(!array, interp_null_reference);
    FAIL_IF((uint32_t)index >= array->length, interp_out_of_range);
    obj_object **element = (obj_object **)array->data + index;
    const vm_class *wanted = array->header.class->element;
    m->word = (uintptr_t)element;
    if (value && value->class != wanted && !vm_class_derives_from(value->class, wanted) &&
        !is_known_instance(value, wanted))
        return interp_slow_store_reference;
    BASE_STORE_RELEASE(element, value);
    barrier_by_holder(m, array, (void *)element, value);
    m->ip += 2;
    return NULL;
}

OPERATION(INITIALIZE)
{
    const vm_class *class = peek_pointer(m);
    if (BASE_UNLIKELY(!BASE_LOAD_ACQUIRE(&class->initialized))) return interp_slow_initialize;
    m->ip += 2;
    return NULL;
}

/* Operand: the field. */
OPERATION(THREAD_STATIC)
{
    const vm_field *field = peek_pointer(m);
    uint32_t index = BASE_LOAD_RELAXED(&field->thread_static_index);
    void *address = index < m->thread->static_count ? m->thread->statics[index] : NULL;
    if (BASE_UNLIKELY(!address)) return interp_slow_thread_static;
    m->ip += 2;
    return deliver(m, address);
}

#endif
