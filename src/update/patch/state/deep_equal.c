/* Compares two graphs of objects, to tell whether a static still holds what its initializer gives. */
#include "update/patch/state/dry_run.h"

#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/loader/patch.h"
#include "vm/objects/invoke.h"
#include "vm/roles.h"

#include <string.h>

typedef struct comparison {
    base_map partners; /* From an object of the first graph to its match. */
    BASE_VECTOR(obj_object *) pending;
} comparison;

static bool is_incidental(const vm_field *field)
{
    const vm_class *owner = field->owner;
    if (!owner->module->assembly->is_framework) return vm_field_is_removed(field);
    return manifest_is_incidental_field(owner->name, field->name);
}

static bool compare_references(comparison *self, obj_object *first, obj_object *second)
{
    if (first == second) return true;
    if (!first || !second || first->class != second->class) return false;
    if (first->class == vm_known.string) {
        const obj_string *ours = (obj_string *)first, *theirs = (obj_string *)second;
        return ours->length == theirs->length &&
               memcmp(ours->characters, theirs->characters, ours->length * sizeof *ours->characters) == 0;
    }
    const obj_object *partner = base_map_get(&self->partners, (uintptr_t)first);
    if (partner) return partner == second;
    return base_map_put(&self->partners, (uintptr_t)first, second) && BASE_PUSH(NULL, self->pending, first);
}

static bool compare_fields(comparison *self, vm_class *class, const uint8_t *first, const uint8_t *second);

static bool compare_values(comparison *self, vm_class *type, const uint8_t *first, const uint8_t *second)
{
    if (type->storage == VM_STORAGE_REFERENCE)
        return compare_references(self, BASE_LOAD_ACQUIRE((obj_object *const *)first),
                                  BASE_LOAD_ACQUIRE((obj_object *const *)second));
    if (memcmp(first, second, type->size) == 0) return true;
    /* The fields of an inline array or a fixed buffer do not cover it. */
    return type->storage == VM_STORAGE_STRUCT && !(type->layout_flags & VM_LAYOUT_OVERLAPPING) &&
           compare_fields(self, type, first, second);
}

/* An object that has not used an added field yet will get what the initializer gives. */
static bool compare_added_field(comparison *self, vm_field *field, obj_object *first, obj_object *second)
{
    if (!vm_added_field_has_value(first, field) && !vm_added_field_has_value(second, field)) return true;
    const void *ours = vm_added_field_address(first, field);
    const void *theirs = ours ? vm_added_field_address(second, field) : NULL;
    return theirs && compare_values(self, field->type, ours, theirs);
}

/* Those that the class itself declares. The pointers are to objects, or to unboxed structs. */
static bool compare_fields(comparison *self, vm_class *class, const uint8_t *first, const uint8_t *second)
{
    for (uint32_t i = 0; i < vm_class_all_field_count(class); i++) {
        base_error error;
        vm_field *field = vm_class_any_field_at(class, i, &error);
        if (!field) return false;
        if (field->attributes & META_FIELD_STATIC || is_incidental(field)) continue;
        vm_class *type = vm_field_type(field, &error);
        if (!type || !(field->kind == VM_FIELD_ADDED
                           ? compare_added_field(self, field, (obj_object *)first, (obj_object *)second)
                           : compare_values(self, type, first + field->offset, second + field->offset)))
            return false;
    }
    return true;
}

static bool compare_arrays(comparison *self, obj_array *first, obj_array *second)
{
    vm_class *class = first->header.class, *element = class->element;
    if (first->length != second->length ||
        memcmp(first->data, second->data, class->base_size - OBJ_VECTOR_DATA_OFFSET) != 0)
        return false;
    const uint8_t *ours = obj_array_data(first), *theirs = obj_array_data(second);
    size_t size = (size_t)first->length * element->size;
    if (memcmp(ours, theirs, size) == 0) return true;
    for (size_t offset = 0; offset < size; offset += element->size)
        if (!compare_values(self, element, ours + offset, theirs + offset)) return false;
    return true;
}

/* Asking a Lazy<T> for its value is no change to it. */
static bool catch_up(obj_object *first, obj_object *second)
{
    base_error error;
    if (!vm_class_has_role(first->class, MANIFEST_LAZY)) return true;
    const vm_field *state = vm_class_find_field(first->class, "_state", &error);
    vm_method *create = state ? vm_class_find_method(first->class, "CreateValue", 0, &error) : NULL;
    if (!create) return false;
    bool is_behind = !BASE_LOAD_ACQUIRE((obj_object **)((uint8_t *)first + state->offset)) &&
                     *(obj_object **)((uint8_t *)second + state->offset);
    return !is_behind || vm_invoke(create, &(vm_slot){.object = second}, 1, NULL);
}

static bool compare_objects(comparison *self, obj_object *first, obj_object *second)
{
    vm_class *class = first->class;
    if (vm_class_is_array(class)) return compare_arrays(self, (obj_array *)first, (obj_array *)second);
    if (vm_class_is(class, VM_CLASS_VALUE_TYPE))
        return compare_values(self, class, obj_data(first), obj_data(second));
    if (!catch_up(first, second)) return false;
    for (; class; class = class->parent)
        if (!compare_fields(self, class, (uint8_t *)first, (uint8_t *)second)) return false;
    return true;
}

bool update_are_alike(vm_class *type, const void *first, const void *second)
{
    comparison self = {0};
    gc_hold(); /* Another thread may drop an object that is still to be compared. */
    gc_finish_collection();
    bool are_alike = compare_values(&self, type, first, second);
    while (are_alike && self.pending.count) {
        obj_object *object = BASE_POP(self.pending);
        are_alike = compare_objects(&self, object, base_map_get(&self.partners, (uintptr_t)object));
    }
    gc_resume();
    vm_exception_take();
    base_map_free(&self.partners);
    BASE_VECTOR_FREE(self.pending);
    return are_alike;
}
