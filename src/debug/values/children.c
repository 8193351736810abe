/* The members and elements that a value expands to. */
#include "debug/values/calls.h"
#include "debug/values/display.h"
#include "debug/values/members.h"
#include "metadata/amendments.h"
#include "metadata/attribute.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/patch.h"
#include "vm/roles.h"

bool debug_has_children(debug_value value)
{
    value = debug_actual(value);
    if (debug_is_null(&value) || value.type == vm_known.string) return false;
    if (vm_class_is_array(value.type) && !value.is_type)
        return ((const obj_array *)debug_object_of(&value))->length != 0;
    return value.type->storage == VM_STORAGE_REFERENCE || value.type->storage == VM_STORAGE_STRUCT;
}

/* ---- Members ---- */

typedef struct member_list {
    const debug_evaluation *evaluation;
    debug_value value;
    debug_child_visitor *visit;
    void *context;
    base_arena arena;
    BASE_VECTOR(const char *) names; /* Those dealt with, which hide any of an ancestor's. */
} member_list;

/* DebuggerBrowsableState.Never is also on what would block or run code if it were read, as Task.Result is. */
static bool is_never_browsable(const meta_image *image, meta_token member)
{
    meta_token attribute = member ? manifest_find_attribute(image, member, MANIFEST_DEBUGGER_BROWSABLE) : 0;
    meta_cursor arguments = meta_attribute_arguments(image, attribute);
    return attribute && meta_read_u32(&arguments) == 0;
}

static meta_token find_property(const vm_class *type, const char *name)
{
    const meta_image *image = type->module->image;
    meta_token property;
    for (uint32_t i = 0; (property = meta_member_at(image, type->token, META_TABLE_PROPERTY, i)); i++)
        if (strcmp(meta_name(image, property), name) == 0) return property;
    return 0;
}

static void offer(member_list *self, const vm_class *owner, const char *name, unsigned attributes,
                  bool is_hidden)
{
    bool is_static = attributes & META_FIELD_STATIC,
         is_public = (attributes & META_ACCESS_MASK) == META_ACCESS_PUBLIC;
    if (is_static != self->value.is_type || (owner->module->assembly->is_framework && !is_public)) return;
    for (uint32_t i = 0; i < self->names.count; i++)
        if (strcmp(self->names.items[i], name) == 0) return;
    const char *copy = base_arena_copy_string(&self->arena, name);
    if (!copy || !BASE_PUSH(&self->arena, self->names, copy) || is_hidden) return;
    debug_evaluation reading = debug_attempt(self->evaluation);
    debug_value child = debug_member(&reading, self->value, name);
    self->visit(self->context, &reading, name, child);
}

static void list_declared(member_list *self, vm_class *type)
{
    _Static_assert((int)META_FIELD_STATIC == (int)META_METHOD_STATIC, "`offer` takes either kind of flags");
    const meta_image *image = type->module->image;
    for (uint32_t i = 0; i < vm_class_all_field_count(type); i++) {
        vm_field *field = vm_class_any_field_at(type, i, NULL);
        char name[DEBUG_NAME_SIZE];
        if (!field || vm_field_is_removed(field) || !debug_source_name(field, name)) continue;
        /* The compiler hides the field behind a property, which is shown in its place. */
        meta_token shown = field->name[0] == '<' ? find_property(type, name) : field->token;
        offer(self, type, name, field->attributes, is_never_browsable(image, shown));
    }
    for (debug_method_walk walk = {.class = type, .name = "get_*"};
         debug_next_method(&walk) && walk.class == type;) {
        const char *name = vm_method_current_name(walk.method) + strlen("get_");
        meta_token property = find_property(type, name);
        bool is_generated = property && manifest_has_attribute(image, property, MANIFEST_COMPILER_GENERATED);
        if (!walk.signature->count && walk.method->attributes & META_METHOD_SPECIAL_NAME)
            offer(self, type, name, walk.method->attributes,
                  is_generated || is_never_browsable(image, property));
    }
}

void debug_list_members(const debug_evaluation *self, debug_value value, debug_child_visitor *visit,
                        void *context)
{
    member_list list = {.evaluation = self, .value = debug_actual(value), .visit = visit, .context = context};
    if (!debug_has_children(value) || (!value.is_type && debug_is_buffer(list.value.type))) return;
    for (vm_class *type = list.value.type; type && type->kind <= VM_CLASS_INSTANCE; type = type->parent)
        list_declared(&list, type);
    base_arena_free(&list.arena);
}

/* ---- Elements ---- */

static bool implements(debug_value value, vm_corelib_name *name)
{
    vm_class *interface = vm_corelib_class(name);
    vm_exception_take();
    return interface && debug_is_instance(value, interface);
}

uint32_t debug_element_count(const debug_evaluation *self, debug_value value)
{
    static vm_corelib_name enumerable = VM_CORELIB_CLASS("System.Collections.IEnumerable");
    debug_evaluation attempt = debug_attempt(self);
    value = debug_actual(value);
    if (!debug_has_children(value) || value.is_type) return 0;
    if (debug_is_contiguous(value.type)) return debug_contiguous_length(&attempt, value);
    if (!implements(value, &enumerable) || !debug_has_member(value, "Count")) return 0;
    debug_value count = debug_member(&attempt, value, "Count");
    return count.type == vm_known.int32 ? (uint32_t)BASE_MAX((int32_t)debug_number_of(&count).integer, 0) : 0;
}

static void name_element(base_text *name, const debug_value *sequence, uint32_t place)
{
    if (sequence->type->kind != VM_CLASS_ARRAY) {
        base_text_printf(name, "[%u]", place);
        return;
    }
    const obj_array *array = (const obj_array *)debug_object_of(sequence);
    size_t rank = sequence->type->rank;
    for (size_t i = 0, stride = array->length; i < rank; i++) {
        stride /= base_read32(array->data + i * sizeof(int32_t));
        uint32_t index = base_read32(array->data + (rank + i) * sizeof(int32_t)) + (uint32_t)(place / stride);
        base_text_printf(name, "%s%d", i ? ", " : "[", (int32_t)index);
        place %= stride;
    }
    base_text_append_char(name, ']');
}

/* A dictionary's entry is named by its key. */
static debug_value name_entry(debug_evaluation *reading, base_text *name, debug_value entry)
{
    static vm_corelib_name pair = VM_CORELIB_CLASS("System.Collections.Generic.KeyValuePair`2");
    debug_value actual = debug_actual(entry);
    if (reading->has_failed || !actual.type || actual.type->definition != vm_corelib_class(&pair))
        return actual;
    base_text_truncate(name, 1);
    debug_format(reading, name, debug_member(reading, actual, "Key"), 0);
    base_text_append_char(name, ']');
    return debug_member(reading, actual, "Value");
}

static void enumerate(const debug_evaluation *self, debug_value value, uint32_t first, uint32_t end,
                      debug_child_visitor *visit, void *context)
{
    static vm_corelib_name begin = VM_CORELIB_METHOD("System.Collections.IEnumerable", "GetEnumerator", 0);
    static vm_corelib_name move = VM_CORELIB_METHOD("System.Collections.IEnumerator", "MoveNext", 0);
    static vm_corelib_name current = VM_CORELIB_METHOD("System.Collections.IEnumerator", "get_Current", 0);
    static vm_corelib_name disposable = VM_CORELIB_CLASS("System.IDisposable");
    static vm_corelib_name dispose = VM_CORELIB_METHOD("System.IDisposable", "Dispose", 0);
    debug_evaluation reading = debug_attempt(self);
    debug_value enumerator = debug_call_known(&reading, &begin, &value, NULL, 0);
    for (uint32_t place = 0; place < end; place++) {
        bool has_more = debug_truth(&reading, debug_call_known(&reading, &move, &enumerator, NULL, 0));
        if (!has_more && !reading.has_failed) break;
        if (place < first && has_more) continue;
        base_text name = {0};
        name_element(&name, &value, place);
        debug_value element =
            name_entry(&reading, &name, debug_call_known(&reading, &current, &enumerator, NULL, 0));
        /* It is a copy, so a change to a struct's field would be lost. */
        element.is_variable = false;
        visit(context, &reading, base_text_string(&name), element);
        base_text_free(&name);
        if (reading.has_failed) break;
    }
    reading = debug_attempt(self);
    if (implements(enumerator, &disposable)) debug_call_known(&reading, &dispose, &enumerator, NULL, 0);
}

void debug_list_elements(const debug_evaluation *self, debug_value value, uint32_t first, uint32_t count,
                         debug_child_visitor *visit, void *context)
{
    value = debug_actual(value);
    uint32_t end = (uint32_t)BASE_MIN((uint64_t)first + count, (uint64_t)debug_element_count(self, value));
    if (first >= end) return;
    if (!debug_is_contiguous(value.type)) {
        enumerate(self, value, first, end, visit, context);
        return;
    }
    for (uint32_t place = first; place < end; place++) {
        debug_evaluation reading = debug_attempt(self);
        base_text name = {0};
        name_element(&name, &value, place);
        debug_value element = debug_contiguous_element(&reading, value, place);
        visit(context, &reading, base_text_string(&name), element);
        base_text_free(&name);
    }
}
