/* Places instance fields (ECMA-335 II.10.7). A struct gets exactly CoreCLR's offsets and size, since programs
 * can see them. A class is packed as tightly as it can be, unless it asks for a layout or is CoreLib's: C
 * structs mirror some of those, so they keep the order of declaration. */
#include "base/memory.h"
#include "base/target.h"
#include "metadata/attribute.h"
#include "vm/hooks.h"
#include "vm/loader/loader.h"
#include "vm/objects/object.h"
#include "vm/roles.h"

enum {
    WORD = sizeof(void *),
    DEFAULT_PACKING = 64,
    MAX_PACKING = 128,
    MAX_INSTANCE_SIZE = 1 << 27, /* As in .NET. */
    TRACED = VM_LAYOUT_HAS_REFERENCES | VM_LAYOUT_HAS_OBJECTS,
};

/* What layout needs to know of one instance field. */
typedef struct shape {
    vm_field *field;
    const vm_class *type; /* Of a struct. */
    const uint64_t *references;
    uint32_t size;
    uint32_t shipped_offset; /* Or 0. */
    uint16_t alignment;
    uint16_t flags; /* VM_LAYOUT_ flags. */
    bool is_struct;
    bool is_generic; /* It is a value whose size may depend on the class's arguments. */
    bool is_placed;
} shape;

typedef struct placement {
    vm_class *class;
    bool is_struct;
    shape *shapes;
    uint32_t count;
    uint64_t start;
    uint64_t end;
    uint32_t alignment;
    uint32_t flags;
    bool is_buffer; /* An inline array, or what a fixed buffer compiles to: a struct of a stated size. */
    base_error *error;
} placement;

/* ---- Maps of references ---- */

static bool map_has(const uint64_t *map, size_t word)
{
    return map && (map[word / 64] >> (word % 64) & 1);
}

void vm_reference_map_add(uint64_t *map, size_t offset, const uint64_t *references, size_t size)
{
    for (size_t word = 0; references && word < size / WORD; word++) {
        size_t target = offset / WORD + word;
        if (map_has(references, word)) map[target / 64] |= (uint64_t)1 << (target % 64);
    }
}

/* ---- Shapes ---- */

static void shape_from_storage(shape *shape, vm_storage storage, bool is_byref)
{
    static const uint64_t one_reference = 1;
    shape->size = shape->alignment = (uint16_t)vm_storage_size(storage);
    if (storage == VM_STORAGE_REFERENCE) shape->flags = TRACED;
    if (is_byref) shape->flags = VM_LAYOUT_HAS_REFERENCES | VM_LAYOUT_BYREF_LIKE;
    if (shape->flags) shape->references = &one_reference;
}

/* The type of a reference or pointer is not resolved: its assembly may never be needed. */
static bool measure(shape *shape, const vm_load_chain *chain, base_error *error)
{
    vm_field *field = shape->field;
    meta_cursor start = meta_cursor_at(meta_signature(field->module->image, field->token));
    meta_read_byte(&start);
    meta_cursor cursor = start;
    meta_element element = meta_read_element(&cursor);
    bool is_generic = element == META_ELEMENT_GENERICINST || element == META_ELEMENT_VAR;
    if (element == META_ELEMENT_GENERICINST) element = meta_read_element(&cursor);
    vm_storage storage = vm_element_storage(element);
    if (storage == VM_STORAGE_STRUCT || element == META_ELEMENT_VAR) {
        vm_scope scope = vm_class_scope(field->owner);
        vm_class *type = vm_decode_class(&scope, &start, error);
        if (!type) return false;
        storage = type->storage;
        shape->is_generic = is_generic && storage != VM_STORAGE_REFERENCE;
        if (storage == VM_STORAGE_STRUCT) {
            if (!vm_class_build_within(type, chain, error)) return false;
            shape->is_struct = true;
            shape->type = type;
            shape->size = type->size;
            shape->references = type->references;
            shape->flags = type->layout_flags & (TRACED | VM_LAYOUT_BYREF_LIKE | VM_LAYOUT_OVERLAPPING);
            shape->alignment = shape->flags & VM_LAYOUT_HAS_OBJECTS ? WORD : type->alignment;
            return true;
        }
    }
    if (storage == VM_STORAGE_VOID)
        return vm_class_fail(field->owner, error, "field '%s' is void", field->name);
    shape_from_storage(shape, storage, element == META_ELEMENT_BYREF);
    return true;
}

static bool measure_all(placement *place, const vm_layout *layout, const vm_load_chain *chain)
{
    for (uint32_t i = 0; i < layout->field_count; i++) {
        if (layout->fields[i].kind != VM_FIELD_INSTANCE) continue;
        shape *shape = &place->shapes[place->count++];
        shape->field = &layout->fields[i];
        if (!measure(shape, chain, place->error)) return false;
        if (shape->flags & ~layout->flags & VM_LAYOUT_BYREF_LIKE)
            return vm_class_fail(place->class, place->error,
                                 "field '%s' is a ByRef or ByRef-like, and the type is not ByRef-like",
                                 shape->field->name);
        place->flags |= shape->flags;
    }
    if (place->count && vm_class_is(place->class, VM_CLASS_INTERFACE))
        return vm_class_fail(place->class, place->error, "it is an interface with instance fields");
    if (place->count != 1 && vm_class_is(place->class, VM_CLASS_ENUM))
        return vm_class_fail(place->class, place->error, "it is an enum with several instance fields");
    return true;
}

/* ---- The three layouts ---- */

/* If the offset is truncated here, the check of the total size rejects the type. */
static void put_at(placement *place, shape *shape, uint64_t offset, uint32_t alignment)
{
    shape->field->offset = (uint32_t)offset;
    shape->is_placed = true;
    place->end = BASE_MAX(place->end, offset + shape->size);
    place->alignment = BASE_MAX(place->alignment, alignment);
}

static void append(placement *place, shape *shape, uint32_t packing)
{
    uint32_t alignment = BASE_MIN(shape->alignment, packing);
    put_at(place, shape, base_align(place->end, alignment), alignment);
}

/* Puts small fields in the space between the parent's last field and the next word. */
static void fill_gap(placement *place)
{
    uint64_t limit = base_align(place->end, WORD);
    while (place->end < limit) {
        shape *best = NULL;
        for (shape *shape = place->shapes; shape < place->shapes + place->count; shape++) {
            if (shape->is_placed || base_align(place->end, shape->alignment) + shape->size > limit) continue;
            bool is_flush = place->end % shape->alignment == 0;
            bool best_is_flush = best && place->end % best->alignment == 0;
            if (!best || is_flush > best_is_flush || (is_flush == best_is_flush && shape->size > best->size))
                best = shape;
        }
        if (!best) return;
        append(place, best, DEFAULT_PACKING);
    }
}

enum {
    RANK_REFERENCE = 0, /* Then a rank for each alignment, from 8 down to 1. */
    RANK_LAST = 5,
};

static unsigned rank_of(const placement *place, const shape *shape)
{
    if (shape->is_struct && place->is_struct) return RANK_LAST;
    if (!shape->is_struct && (shape->flags & VM_LAYOUT_HAS_OBJECTS)) return RANK_REFERENCE;
    return RANK_LAST - 1 - base_trailing_zeros(BASE_MIN(shape->alignment, WORD));
}

static void place_automatically(placement *place)
{
    fill_gap(place);
    for (unsigned rank = RANK_REFERENCE; rank <= RANK_LAST; rank++) {
        for (shape *shape = place->shapes; shape < place->shapes + place->count; shape++) {
            if (!shape->is_placed && rank_of(place, shape) == rank)
                append(place, shape, place->is_struct ? DEFAULT_PACKING : GC_GRANULE);
        }
    }
    if (!place->is_struct) return;
    if (place->end <= WORD) {
        while (place->alignment < place->end)
            place->alignment *= 2;
    } else if (place->flags & VM_LAYOUT_HAS_OBJECTS) {
        place->alignment = WORD;
    } else {
        /* CoreCLR counts any field that is not a struct as needing a whole word. */
        for (uint32_t i = 0; i < place->count; i++) {
            if (!place->shapes[i].is_struct) place->alignment = BASE_MAX(place->alignment, WORD);
        }
    }
    place->end = base_align(place->end, place->alignment);
}

static bool fits_as_shipped(const placement *place, const shape *own)
{
    if (own->shipped_offset < place->start || own->shipped_offset % BASE_MIN(own->alignment, GC_GRANULE))
        return false;
    for (const shape *other = place->shapes; other < place->shapes + place->count; other++)
        if (other != own && other->shipped_offset - own->shipped_offset < own->size) return false;
    return true;
}

/* A module knows a generic class's layout over reference types, which many other instances have too. */
static bool is_as_over_references(const placement *place, const vm_class *parent)
{
    const vm_class_list *arguments = place->class->arguments;
    bool has_values = false, may_hold_them = parent && parent->arguments;
    for (uint32_t i = 0; arguments && i < arguments->count; i++)
        has_values |= arguments->items[i]->storage != VM_STORAGE_REFERENCE;
    for (uint32_t i = 0; i < place->count; i++)
        may_hold_them |= place->shapes[i].is_generic;
    return !has_values || !may_hold_them;
}

/* In an updated class, the fields that a native module knows stay where they were, unless they have grown or
 * the parent has grown into them. */
static void place_as_shipped(placement *place, const vm_class *parent)
{
    if (!vm_hooks.shipped_offset || place->class->module->assembly->is_framework ||
        !is_as_over_references(place, parent))
        return;
    for (shape *shape = place->shapes; shape < place->shapes + place->count; shape++)
        shape->shipped_offset = vm_hooks.shipped_offset(shape->field, parent);
    for (shape *shape = place->shapes; shape < place->shapes + place->count; shape++)
        if (fits_as_shipped(place, shape))
            put_at(place, shape, shape->shipped_offset, BASE_MIN(shape->alignment, GC_GRANULE));
}

static void place_in_order(placement *place, uint32_t packing)
{
    for (uint32_t i = 0; i < place->count; i++)
        append(place, &place->shapes[i], packing);
}

static bool place_explicitly(placement *place, uint32_t packing)
{
    if (place->class->arguments)
        return vm_class_fail(place->class, place->error, "generic types cannot have explicit layout");
    for (shape *shape = place->shapes; shape < place->shapes + place->count; shape++) {
        uint32_t offset;
        if (!meta_field_offset(shape->field->module->image, shape->field->token, &offset))
            return vm_class_fail(place->class, place->error, "field '%s' was not given an explicit offset",
                                 shape->field->name);
        put_at(place, shape, place->start + offset, BASE_MIN(shape->alignment, packing));
    }
    place->flags |= VM_LAYOUT_OVERLAPPING;
    return true;
}

static bool place_as_declared(placement *place, bool is_explicit)
{
    uint32_t packing, size;
    meta_class_layout(place->class->module->image, place->class->token, &packing, &size);
    if (packing > MAX_PACKING || (packing & (packing - 1)))
        return vm_class_fail(place->class, place->error, "%u is not a valid packing size", packing);
    if (!packing) packing = DEFAULT_PACKING;
    if (!is_explicit) place_in_order(place, packing);
    if (is_explicit && !place_explicitly(place, packing)) return false;

    if (size) {
        /* C# states a size of 1 for every empty struct. */
        if (place->start + size > BASE_MAX(place->end, 1)) place->flags |= VM_LAYOUT_OVERLAPPING;
        place->is_buffer = size > 1;
        place->end = BASE_MAX(place->end, place->start + size);
    } else {
        place->end = place->start + base_align(place->end - place->start, place->alignment);
    }
    if (place->flags & VM_LAYOUT_HAS_REFERENCES) {
        place->alignment = BASE_MAX(place->alignment, WORD);
        place->end = base_align(place->end, WORD);
    }
    return true;
}

static bool place_fields(placement *place, const vm_class *parent)
{
    uint32_t kind = place->class->attributes & META_TYPE_LAYOUT_MASK;
    if (kind == META_TYPE_EXPLICIT_LAYOUT) return place_as_declared(place, true);
    if (kind == META_TYPE_SEQUENTIAL_LAYOUT && !(place->flags & VM_LAYOUT_HAS_OBJECTS))
        return place_as_declared(place, false);
    if (!place->is_struct && place->class->module->assembly == vm_corelib()) {
        place_in_order(place, GC_GRANULE);
    } else {
        if (!place->is_struct && kind != META_TYPE_SEQUENTIAL_LAYOUT) place_as_shipped(place, parent);
        place_automatically(place);
    }
    return true;
}

/* ---- Structs that are special ---- */

static void align_as_hardware_does(placement *place)
{
    if (vm_class_has_role(place->class, MANIFEST_ALIGNED_TO_ITS_SIZE) && place->end &&
        !(place->end & (place->end - 1)))
        place->alignment = BASE_MIN(place->end, base_target_current()->max_vector_alignment);
}

static unsigned simd_flags(const vm_class *class)
{
    if (class->storage != VM_STORAGE_STRUCT || class->module != vm_known.object->module) return 0;
    if (vm_class_has_role(class, MANIFEST_SIMD_VECTOR)) return VM_LAYOUT_SIMD;
    const meta_image *image = class->module->image;
    meta_token named = manifest_is_named(class->name, MANIFEST_NAMES_MATRIX_IMPLEMENTATION)
                           ? meta_enclosing_type(image, class->token)
                           : class->token;
    return manifest_type_has_role(image, named, MANIFEST_SIMD_MATRIX) ? VM_LAYOUT_MATRIX : 0;
}

/* How many times the struct's contents repeat: 1 unless it is an inline array, and 0 after an error. */
static uint32_t repeat_count(placement *place)
{
    const vm_class *class = place->class;
    if (class->storage != VM_STORAGE_STRUCT) return 1;
    const meta_image *image = class->module->image;
    meta_token attribute = manifest_find_attribute(image, class->token, MANIFEST_INLINE_ARRAY);
    if (!attribute) return 1;
    meta_cursor arguments = meta_attribute_arguments(image, attribute);
    int32_t length = (int32_t)meta_read_u32(&arguments);
    uint32_t packing = 0, stated_size = 0;
    meta_class_layout(image, class->token, &packing, &stated_size);
    if (length <= 0 || place->count != 1 || (class->attributes & META_TYPE_EXPLICIT_LAYOUT) || stated_size)
        return vm_class_fail(
            class, place->error,
            "an inline array needs a positive length, one field, and no explicit layout or size");
    place->flags |= VM_LAYOUT_OVERLAPPING;
    place->is_buffer = true;
    return (uint32_t)length;
}

/* A union, or a struct with a buffer anywhere in it, is taken for a buffer. */
static bool ends_in_buffer(const placement *place)
{
    bool found = place->is_buffer || (place->end == place->start && place->flags & VM_LAYOUT_OVERLAPPING);
    for (const shape *shape = place->shapes; shape < place->shapes + place->count; shape++)
        found |= shape->flags & VM_LAYOUT_OVERLAPPING && shape->field->offset + shape->size == place->end;
    return found;
}

/* ---- References ---- */

static bool is_sound(const shape *shape, const uint64_t *map)
{
    size_t offset = shape->field->offset;
    if (shape->references && offset % WORD) return false;
    for (size_t word = offset / WORD; word * WORD < offset + shape->size; word++) {
        if (map_has(map, word) && !map_has(shape->references, word - offset / WORD)) return false;
    }
    return true;
}

/* Whether a byref covers that offset within the field. */
static bool is_byref_at(const shape *outer, size_t offset)
{
    if (offset >= outer->size || !(outer->flags & VM_LAYOUT_BYREF_LIKE)) return false;
    if (!outer->is_struct) return true;
    for (uint32_t i = 0; i < outer->type->field_count; i++) {
        shape inner = {.field = &outer->type->fields[i]};
        if (inner.field->kind != VM_FIELD_INSTANCE || !measure(&inner, NULL, NULL)) continue;
        /* The one field of an inline array repeats. */
        size_t within = offset - inner.field->offset;
        if (is_byref_at(&inner, outer->type->field_count == 1 ? within % inner.size : within)) return true;
    }
    return false;
}

static bool mixes_byrefs_with_objects(const placement *place, const shape *own)
{
    if (!(place->class->attributes & META_TYPE_EXPLICIT_LAYOUT) || !(place->flags & VM_LAYOUT_BYREF_LIKE))
        return false;
    for (size_t offset = 0; own->references && offset < own->size; offset += WORD) {
        if (!map_has(own->references, offset / WORD) || is_byref_at(own, offset)) continue;
        for (const shape *other = place->shapes; other < place->shapes + place->count; other++)
            if (is_byref_at(other, own->field->offset + offset - other->field->offset)) return true;
    }
    return false;
}

static bool map_references(const placement *place, const vm_class *parent, uint32_t repeats,
                           vm_layout *layout)
{
    uint64_t *map = layout->references = base_allocate(vm_reference_map_size(layout->end));
    if (!map) return base_fail_out_of_memory(place->error);
    if (!place->is_struct) vm_reference_map_add(map, 0, parent->references, parent->instance_end);
    const shape *end = place->shapes + place->count;
    for (const shape *shape = place->shapes; shape < end; shape++) {
        for (size_t i = 0; i < repeats; i++)
            vm_reference_map_add(map, shape->field->offset + i * place->end, shape->references, shape->size);
    }
    for (const shape *shape = place->shapes; shape < end; shape++) {
        if (!is_sound(shape, map) || mixes_byrefs_with_objects(place, shape))
            return vm_class_fail(place->class, place->error,
                                 "it contains an object field at offset %u that is incorrectly aligned or "
                                 "overlapped by a non-object field",
                                 shape->field->offset - (uint32_t)place->start);
    }
    return true;
}

static bool finish(placement *place, const vm_class *parent, vm_layout *layout)
{
    place->end = BASE_MAX(place->end, 1);
    if (place->is_struct) align_as_hardware_does(place);
    uint32_t repeats = repeat_count(place);
    if (!repeats) return false;
    if (place->end > MAX_INSTANCE_SIZE / repeats)
        return vm_class_fail(place->class, place->error, "it is larger than %d bytes", MAX_INSTANCE_SIZE);
    layout->end = (uint32_t)place->end * repeats;
    /* CoreCLR aligns a struct of automatic layout by its whole size, unless one element needed otherwise. */
    bool is_automatic = (place->class->attributes & META_TYPE_LAYOUT_MASK) == 0;
    size_t whole = BASE_MIN(layout->end, WORD);
    if (repeats > 1 && is_automatic && place->alignment == place->end && base_count_ones(whole) == 1)
        place->alignment = BASE_MAX(place->alignment, whole);
    layout->alignment = (uint16_t)place->alignment;
    layout->ends_in_buffer = ends_in_buffer(place);
    layout->flags |= place->flags | simd_flags(place->class);
    return !(place->flags & VM_LAYOUT_HAS_REFERENCES) || map_references(place, parent, repeats, layout);
}

bool vm_lay_out(vm_class *class, const vm_class *parent, const vm_load_chain *chain, vm_layout *layout,
                base_error *error)
{
    placement place = {
        .class = class, .is_struct = vm_class_is(class, VM_CLASS_VALUE_TYPE), .alignment = 1, .error = error};
    if (!place.is_struct) {
        place.start = place.end = parent ? parent->instance_end : OBJ_HEADER_SIZE;
        place.flags = parent ? parent->layout_flags & (TRACED | VM_LAYOUT_OVERLAPPING) : 0;
    }
    place.shapes = base_allocate_array(layout->field_count, sizeof *place.shapes);
    if (!place.shapes) return base_fail_out_of_memory(error);
    bool ok =
        measure_all(&place, layout, chain) && place_fields(&place, parent) && finish(&place, parent, layout);
    base_free(place.shapes);
    return ok;
}
