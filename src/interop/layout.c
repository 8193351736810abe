/* Where C expects the fields of a struct or formatted class (ECMA-335 II.10.7). */
#include "interop/type.h"

#include "base/limits.h"
#include "interop/cache.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/types/name.h"

#include <string.h>

typedef struct layout_builder {
    vm_class *class;
    interop_layout *layout;
    interop_use use;
    uint32_t packing;
    uint64_t inherited_size;
    uint64_t end;
} layout_builder;

/* An inline array declares only its first element. So does a fixed buffer, but .NET takes that for an
 * ordinary struct with a stated size. */
static uint32_t count_repeats(const vm_class *class, const vm_class *element)
{
    bool repeats = vm_class_is(class, VM_CLASS_VALUE_TYPE) &&
                   manifest_has_attribute(class->module->image, class->token, MANIFEST_INLINE_ARRAY);
    return repeats && element->size ? class->size / element->size : 1;
}

static bool add_field(layout_builder *builder, vm_field *field, base_error *error)
{
    vm_class *class = builder->class;
    interop_layout *layout = builder->layout;
    interop_field *entry = &layout->fields[layout->field_count++];
    interop_use use = builder->use;
    use.marshal_as = meta_field_marshal(field->module->image, field->token);
    vm_class *type = vm_field_type(field, error);
    if (!type || !interop_type_of(type, &use, &entry->type, error)) return false;

    entry->field = field;
    entry->repeats = count_repeats(class, type);
    entry->managed_offset = field->offset - (vm_class_is(class, VM_CLASS_VALUE_TYPE) ? 0 : OBJ_HEADER_SIZE);
    uint32_t alignment = BASE_MAX(entry->type.alignment, 1);
    if (builder->packing) alignment = BASE_MIN(alignment, builder->packing);
    uint64_t offset = base_align(builder->end, alignment);
    uint32_t stated;
    if ((class->attributes & META_TYPE_LAYOUT_MASK) == META_TYPE_EXPLICIT_LAYOUT &&
        meta_field_offset(field->module->image, field->token, &stated))
        offset = builder->inherited_size + stated;

    entry->offset = (uint32_t)offset;
    builder->end = BASE_MAX(builder->end, offset + (uint64_t)entry->type.size * entry->repeats);
    layout->alignment = BASE_MAX(layout->alignment, alignment);
    layout->is_blittable &= interop_type_is_blittable(&entry->type) && offset == entry->managed_offset;
    return true;
}

static bool add_fields(layout_builder *builder, base_error *error)
{
    for (uint32_t i = 0; i < vm_class_field_count(builder->class); i++) {
        vm_field *field = vm_class_field_at(builder->class, i);
        if (field->kind != VM_FIELD_INSTANCE || add_field(builder, field, error)) continue;
        if (error && error->kind == BASE_ERROR_MARSHAL)
            base_fail(error, BASE_ERROR_TYPE_LOAD, "Cannot marshal field '%s' of type '%s': %s", field->name,
                      vm_class_name(builder->class).text, error->message);
        return false;
    }
    return true;
}

static interop_layout *start_layout(vm_class *class, const interop_layout *inherited, base_error *error)
{
    size_t inherited_bytes = inherited->field_count * sizeof(interop_field);
    size_t own_bytes = vm_class_field_count(class) * sizeof(interop_field);
    interop_layout *layout =
        interop_allocate(class->context, sizeof *layout + inherited_bytes + own_bytes, error);
    if (layout) memcpy(layout, inherited, sizeof *layout + inherited_bytes);
    return layout;
}

static interop_layout *build_layout(vm_class *class, interop_rules rules, uint32_t depth, base_error *error)
{
    static const interop_layout nothing = {.alignment = 1, .is_blittable = true};
    bool is_struct = vm_class_is(class, VM_CLASS_VALUE_TYPE);
    const interop_layout *inherited = is_struct || class->parent == vm_known.object
                                          ? &nothing
                                          : interop_layout_of(class->parent, rules, depth + 1, error);
    interop_layout *layout = inherited ? start_layout(class, inherited, error) : NULL;
    if (!layout) return NULL;

    uint32_t format = class->attributes & META_TYPE_STRING_FORMAT_MASK;
    bool is_unicode = interop_is_unicode(format == META_TYPE_UNICODE_CLASS, format == META_TYPE_AUTO_CLASS);
    layout_builder builder = {
        .class = class,
        .layout = layout,
        .use = {rules, INTEROP_IN_FIELD, is_unicode, {0}, class->module, class->context, depth},
        .inherited_size = inherited->field_count ? inherited->size : 0,
    };
    builder.end = builder.inherited_size;
    uint32_t stated_size;
    meta_class_layout(class->module->image, class->token, &builder.packing, &stated_size);
    if (!add_fields(&builder, error)) return NULL;

    uint64_t size = stated_size ? BASE_MAX(builder.end, builder.inherited_size + stated_size)
                                : base_align(BASE_MAX(builder.end, 1), layout->alignment);
    if (size > INT32_MAX) {
        base_fail(error, BASE_ERROR_MARSHAL, "%s is too large.", vm_class_name(class).text);
        return NULL;
    }
    layout->managed_size = is_struct ? class->size : class->base_size - OBJ_HEADER_SIZE;
    layout->size = (uint32_t)size;
    if (is_struct && layout->is_blittable) {
        /* Int128 and the vectors are aligned beyond what their fields say. */
        layout->size = class->size;
        layout->alignment = class->alignment;
    }
    layout->is_blittable &= layout->size <= layout->managed_size;
    return layout;
}

const interop_layout *interop_layout_of(vm_class *class, interop_rules rules, uint32_t depth,
                                        base_error *error)
{
    interop_topic topic = rules == INTEROP_RULES_MARSHALLED ? INTEROP_TOPIC_LAYOUT : INTEROP_TOPIC_RAW_LAYOUT;
    interop_layout *layout = interop_cache_find(class, topic);
    if (layout) return layout;
    if (!vm_class_load(class, error)) return NULL;

    const char *fault = NULL;
    if (depth > BASE_MAX_NESTING_DEPTH) fault = "contains itself";
    if (class->kind > VM_CLASS_INSTANCE || vm_class_is(class, VM_CLASS_INTERFACE | VM_CLASS_OPEN) ||
        !class->parent || (class->attributes & META_TYPE_LAYOUT_MASK) == META_TYPE_AUTO_LAYOUT)
        fault = "has neither a sequential nor an explicit layout";
    if (fault) {
        base_fail(error, BASE_ERROR_MARSHAL, "%s %s.", vm_class_name(class).text, fault);
        return NULL;
    }
    layout = build_layout(class, rules, depth, error);
    return layout ? interop_cache_add(class->context, class, topic, layout, error) : NULL;
}
