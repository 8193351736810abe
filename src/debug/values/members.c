#include "debug/values/members.h"

#include "debug/values/calls.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/patch.h"
#include "vm/types/initializer.h"

#include <stdio.h>

/* ---- Fields ---- */

static bool is_static(const vm_field *field)
{
    return field->kind != VM_FIELD_INSTANCE && field->kind != VM_FIELD_ADDED;
}

static debug_value static_field(debug_evaluation *self, vm_field *field, vm_class *type)
{
    const meta_image *image = field->module->image;
    if (field->kind == VM_FIELD_LITERAL) {
        meta_token row = meta_constant(image, field->token);
        return debug_constant(self, type, (meta_element)meta_cell(image, row, META_CONSTANT_TYPE),
                              meta_cell_blob(image, row, META_CONSTANT_VALUE));
    }
    base_error error = {.message = "Out of memory"};
    void *address = NULL;
    if (vm_field_initialize(field))
        address = field->kind == VM_FIELD_THREAD_STATIC ? vm_thread_static_address(field)
                                                        : vm_field_static_address(field, &error);
    debug_value value = address ? debug_variable(self, type, address) : debug_fail_with(self, &error);
    /* Optimized code may have a copy of a readonly one. */
    value.is_variable &= field->kind != VM_FIELD_DATA && !(field->attributes & META_FIELD_INIT_ONLY);
    return value;
}

debug_value debug_field(debug_evaluation *self, debug_value receiver, vm_field *field)
{
    base_error error;
    if (self->has_failed) return (debug_value){0};
    vm_class *type = vm_field_type(field, &error);
    if (!type) return debug_fail_with(self, &error);
    if (is_static(field)) return static_field(self, field, type);
    if (receiver.is_type) return debug_fail(self, "%s is not static", field->name);
    if (debug_is_null(&receiver)) return debug_fail(self, "%s cannot be read from null", field->name);
    obj_object *object = debug_object_of(&receiver);
    if (field->kind == VM_FIELD_ADDED) {
        void *address = vm_added_field_address(object, field);
        return address ? debug_variable(self, type, address) : debug_fail_with(self, NULL);
    }
    uint8_t *start = object ? (uint8_t *)object : (uint8_t *)debug_bytes(&receiver);
    debug_value value = debug_variable(self, type, start + field->offset);
    if (!object && !receiver.address) return debug_copy(self, value);
    value.is_variable &= object || receiver.is_variable;
    return value;
}

bool debug_source_name(const vm_field *field, char name[DEBUG_NAME_SIZE])
{
    const char *own = vm_field_current_name(field), *end = strchr(own, '>');
    bool is_wrapped =
        *own == '<' && end && end > own + 1 && (end[1] == 'k' || end[1] == 'P' || end[1] == 'i');
    int length = is_wrapped ? (int)(end - own) - 1 : DEBUG_NAME_SIZE;
    (void)snprintf(name, DEBUG_NAME_SIZE, "%.*s", length, own + is_wrapped);
    return !strchr(name, '<');
}

static vm_field *find_field(vm_class *type, const char *name, bool by_source_name)
{
    for (; type && type->kind <= VM_CLASS_INSTANCE; type = type->parent) {
        for (uint32_t i = 0; i < vm_class_all_field_count(type); i++) {
            vm_field *field = vm_class_any_field_at(type, i, NULL);
            char own[DEBUG_NAME_SIZE];
            if (!field || vm_field_is_removed(field) || (by_source_name && !debug_source_name(field, own)))
                continue;
            if (strcmp(by_source_name ? own : vm_field_current_name(field), name) == 0) return field;
        }
    }
    return NULL;
}

vm_field *debug_find_field(vm_class *type, const char *name)
{
    return find_field(type, name, false);
}

/* ---- Members by name ---- */

static vm_method *find_accessor(debug_value receiver, const char *prefix, const char *name,
                                const debug_value *arguments, uint32_t count)
{
    char full[DEBUG_NAME_SIZE + 4];
    (void)snprintf(full, sizeof full, "%s%s", prefix, name);
    return debug_choose_method(receiver, full, arguments, count);
}

typedef struct member {
    debug_value receiver;
    vm_field *field;
    vm_method *getter;
} member;

static member find_in(debug_value receiver, const char *name)
{
    member found = {receiver, find_field(receiver.type, name, true),
                    find_accessor(receiver, "get_", name, NULL, 0)};
    if (!found.field || !found.getter) return found;
    /* A property comes before the field that backs it, and what a subclass declares before what it hides. */
    bool is_explicit = vm_class_is(found.getter->owner, VM_CLASS_INTERFACE);
    if (is_explicit || found.field->owner->depth > found.getter->owner->depth) found.getter = NULL;
    return found;
}

static member find_member(debug_value receiver, const char *name)
{
    member found = {0};
    if (debug_is_upcast(receiver) || (receiver.type && vm_class_is(receiver.type, VM_CLASS_NULLABLE)))
        found = find_in(receiver, name);
    return found.field || found.getter ? found : find_in(debug_actual(receiver), name);
}

bool debug_has_member(debug_value receiver, const char *name)
{
    member found = find_member(receiver, name);
    return found.field || found.getter;
}

static debug_value fail_to_find(debug_evaluation *self, debug_value receiver, const char *name)
{
    if (debug_is_null(&receiver)) return debug_fail(self, "%s cannot be read from null", name);
    return debug_fail(self, "%s has no %sfield or property %s", debug_name_of(receiver.type).text,
                      receiver.is_type ? "static " : "", name);
}

debug_value debug_member(debug_evaluation *self, debug_value receiver, const char *name)
{
    if (self->has_failed) return (debug_value){0};
    member found = find_member(receiver, name);
    if (!found.getter && !found.field) return fail_to_find(self, found.receiver, name);
    if (!found.getter) return debug_field(self, found.receiver, found.field);
    if (debug_is_null(&found.receiver)) return fail_to_find(self, found.receiver, name);
    return debug_call(self, found.getter, &found.receiver, NULL, 0);
}

/* A setter would change a copy, and the assignment would be lost. */
static void require_variable(debug_evaluation *self, const debug_value *receiver)
{
    if (!receiver->is_type && !debug_is_reference(receiver) && !receiver->is_variable)
        debug_fail(self, "That is part of a copy of a struct, and cannot be assigned");
}

void debug_set_member(debug_evaluation *self, debug_value receiver, const char *name, debug_value value)
{
    if (self->has_failed) return;
    member found = find_member(receiver, name);
    vm_method *setter = found.getter ? find_accessor(found.receiver, "set_", name, &value, 1) : NULL;
    /* An interface may leave out the setter that the class has. */
    if (found.getter && !setter && vm_class_is(found.receiver.type, VM_CLASS_INTERFACE))
        setter = find_accessor(debug_actual(receiver), "set_", name, &value, 1);
    if (setter) {
        require_variable(self, &found.receiver);
        debug_call(self, setter, &found.receiver, &value, 1);
    } else if (found.field) {
        debug_assign(self, debug_field(self, found.receiver, found.field), value);
    } else {
        debug_value current = debug_member(self, receiver, name);
        debug_convert(self, value, current.type, false);
        debug_assign(self, current, value);
    }
}

/* ---- Elements ---- */

static vm_field *span_field(debug_evaluation *self, vm_class *span, const char *name)
{
    base_error error;
    vm_field *field = vm_class_find_field(span, name, &error);
    if (!field) debug_fail_with(self, &error);
    return field;
}

bool debug_is_buffer(const vm_class *type)
{
    return type && type->storage == VM_STORAGE_STRUCT &&
           (strstr(type->name, ">e__FixedBuffer") ||
            manifest_has_attribute(type->module->image, type->token, MANIFEST_INLINE_ARRAY));
}

/* A buffer's only instance field. The other elements follow it. */
static debug_value first_in_buffer(debug_evaluation *self, debug_value buffer)
{
    for (uint32_t i = 0; i < vm_class_field_count(buffer.type); i++)
        if (vm_class_field_at(buffer.type, i)->kind == VM_FIELD_INSTANCE)
            return debug_field(self, buffer, vm_class_field_at(buffer.type, i));
    return debug_fail(self, "%s has no elements", debug_name_of(buffer.type).text);
}

bool debug_is_contiguous(const vm_class *type)
{
    return type && (vm_class_is_array(type) || type->definition == vm_known.span ||
                    type->definition == vm_known.read_only_span || debug_is_buffer(type));
}

uint32_t debug_contiguous_length(debug_evaluation *self, debug_value sequence)
{
    if (vm_class_is_array(sequence.type)) return ((const obj_array *)debug_object_of(&sequence))->length;
    if (debug_is_buffer(sequence.type)) {
        debug_value first = first_in_buffer(self, sequence);
        return self->has_failed ? 0 : sequence.type->size / first.type->size;
    }
    debug_value length = debug_field(self, sequence, span_field(self, sequence.type, "_length"));
    return self->has_failed ? 0 : base_read32(debug_bytes(&length));
}

debug_value debug_contiguous_element(debug_evaluation *self, debug_value sequence, uint32_t place)
{
    if (place >= debug_contiguous_length(self, sequence))
        return debug_fail(self, "The index is out of range");
    if (vm_class_is_array(sequence.type)) {
        uint8_t *data = obj_array_data((obj_array *)debug_object_of(&sequence));
        return debug_variable(self, sequence.type->element,
                              data + (size_t)place * sequence.type->element->size);
    }
    bool is_buffer = debug_is_buffer(sequence.type);
    debug_value element = is_buffer
                              ? first_in_buffer(self, sequence)
                              : debug_field(self, sequence, span_field(self, sequence.type, "_reference"));
    if (self->has_failed) return element;
    element.address = (uint8_t *)element.address + (size_t)place * element.type->size;
    if (!is_buffer) element.is_variable = sequence.type->definition == vm_known.span;
    return element;
}

static uint32_t place_of(debug_evaluation *self, debug_value sequence, const debug_value *indexes,
                         uint32_t count)
{
    bool has_bounds = sequence.type->kind == VM_CLASS_ARRAY;
    uint32_t rank = has_bounds ? sequence.type->rank : 1, place = 0;
    if (count != rank) debug_fail(self, "%s takes %u indexes", debug_name_of(sequence.type).text, rank);
    const uint8_t *bounds = has_bounds ? ((const obj_array *)debug_object_of(&sequence))->data : NULL;
    for (size_t i = 0; i < rank && !self->has_failed; i++) {
        debug_value index = debug_convert(self, indexes[i], vm_known.int64, false);
        uint32_t length = bounds ? base_read32(bounds + i * 4) : debug_contiguous_length(self, sequence);
        int32_t lowest = bounds ? (int32_t)base_read32(bounds + (rank + i) * 4) : 0;
        uint64_t offset = self->has_failed ? 0 : debug_number_of(&index).integer - (uint64_t)lowest;
        if (offset >= length) debug_fail(self, "The index is out of range");
        place = place * length + (uint32_t)offset;
    }
    return place;
}

/* A class may give its indexer a name of its own, as String does. */
static vm_method *find_indexer(debug_value receiver, const char *prefix, const debug_value *arguments,
                               uint32_t count)
{
    for (const vm_class *type = receiver.type; type; type = type->parent) {
        meta_token attribute =
            manifest_find_attribute(type->module->image, type->token, MANIFEST_DEFAULT_MEMBER);
        meta_cursor given = meta_attribute_arguments(type->module->image, attribute);
        meta_blob text = meta_read_text(&given);
        if (!attribute || !text.size) continue;
        char name[DEBUG_NAME_SIZE];
        (void)snprintf(name, sizeof name, "%.*s", (int)text.size, (const char *)text.bytes);
        return find_accessor(receiver, prefix, name, arguments, count);
    }
    return find_accessor(receiver, prefix, "Item", arguments, count);
}

debug_value debug_element(debug_evaluation *self, debug_value receiver, const debug_value *indexes,
                          uint32_t count)
{
    if (self->has_failed || !debug_is_upcast(receiver) || !find_indexer(receiver, "get_", indexes, count))
        receiver = debug_actual(receiver);
    if (debug_is_null(&receiver)) debug_fail(self, "null has no elements");
    if (self->has_failed) return (debug_value){0};
    if (!receiver.is_type && debug_is_contiguous(receiver.type))
        return debug_contiguous_element(self, receiver, place_of(self, receiver, indexes, count));
    vm_method *getter = find_indexer(receiver, "get_", indexes, count);
    if (getter) return debug_call(self, getter, &receiver, indexes, count);
    return debug_fail(self, "%s has no indexer that takes that", debug_name_of(receiver.type).text);
}

void debug_set_element(debug_evaluation *self, debug_value receiver, const debug_value *indexes,
                       uint32_t count, debug_value value)
{
    debug_value arguments[DEBUG_MOST_ARGUMENTS + 1];
    memcpy(arguments, indexes, count * sizeof *indexes);
    arguments[count] = value;
    if (self->has_failed || !debug_is_upcast(receiver) ||
        !find_indexer(receiver, "set_", arguments, count + 1))
        receiver = debug_actual(receiver);
    bool has_indexer = !self->has_failed && !debug_is_null(&receiver) && !debug_is_contiguous(receiver.type);
    vm_method *setter = has_indexer ? find_indexer(receiver, "set_", arguments, count + 1) : NULL;
    if (setter) {
        require_variable(self, &receiver);
        debug_call(self, setter, &receiver, arguments, count + 1);
    } else {
        debug_assign(self, debug_element(self, receiver, indexes, count), value);
    }
}
