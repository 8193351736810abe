/* Loads a class: its parent, its layout, and the MethodTable that CoreLib and the collector read. */
#include "base/memory.h"
#include "metadata/attribute.h"
#include "vm/loader/loader.h"
#include "vm/objects/object.h"
#include "vm/roles.h"
#include "vm/threads/poll.h"
#include "vm/threads/thread.h"
#include "vm/types/method_table.h"

#include <string.h>

_Static_assert(offsetof(vm_class, gc) == GC_CLASS_LAYOUT_OFFSET, "the collector reads it");

enum {
    MAX_CHAIN_LENGTH = 2 * BASE_MAX_INHERITANCE_DEPTH,
    MAX_ELEMENT_SIZE = UINT16_MAX,
};

/* What one pass over a definition's methods tells, kept so that its instances need none. */
enum {
    SUMMARY_NEW_SLOTS_MASK = 0xFFFF,
    SUMMARY_KNOWN = 1 << 16,
    SUMMARY_INITIALIZER = 1 << 17,
    SUMMARY_DEFAULT_CONSTRUCTOR = 1 << 18,
    SUMMARY_FINALIZER = 1 << 19,
    SUMMARY_BYREF_LIKE = 1 << 20,
};

/* A class's built state, before it is published. */
typedef struct draft {
    vm_class *parent;
    vm_layout layout;
    uint32_t summary;
    uint64_t *boxed_references; /* A struct's map, moved past the header. */
} draft;

/* ---- Summaries ---- */

static bool has_no_parameters(const meta_image *image, meta_token method)
{
    meta_cursor cursor = meta_cursor_at(meta_signature(image, method));
    return meta_read_method_header(&cursor).parameter_count == 0;
}

static bool is_finalize(const meta_image *image, meta_token method)
{
    return strcmp(meta_name(image, method), "Finalize") == 0 && has_no_parameters(image, method);
}

static uint32_t summarize_method(const meta_image *image, meta_token method, uint32_t attributes)
{
    if (!(attributes & META_METHOD_RT_SPECIAL_NAME)) {
        bool overrides = (attributes & (META_METHOD_VIRTUAL | META_METHOD_NEW_SLOT)) == META_METHOD_VIRTUAL;
        return overrides && is_finalize(image, method) ? SUMMARY_FINALIZER : 0;
    }
    if (attributes & META_METHOD_STATIC)
        return strcmp(meta_name(image, method), ".cctor") == 0 ? SUMMARY_INITIALIZER : 0;
    return has_no_parameters(image, method) ? SUMMARY_DEFAULT_CONSTRUCTOR : 0;
}

static bool overrides_finalize_explicitly(const meta_image *image, meta_token type)
{
    meta_range rows = meta_type_method_impls(image, type);
    for (meta_token row = rows.first; row < rows.end; row++) {
        if (is_finalize(image, meta_cell(image, row, META_METHODIMPL_DECLARATION))) return true;
    }
    return false;
}

static uint32_t summarize(vm_class *definition)
{
    uint32_t summary = BASE_LOAD_RELAXED(&definition->summary);
    if (summary) return summary;
    const meta_image *image = definition->module->image;
    meta_members methods = meta_declared_members(image, definition->token, META_TABLE_METHODDEF);
    uint32_t new_slots = 0;
    for (uint32_t i = 0; i < methods.count; i++) {
        meta_token method = meta_members_at(&methods, i);
        uint32_t attributes = meta_cell(image, method, META_METHODDEF_FLAGS);
        new_slots += vm_attributes_add_slot(attributes);
        summary |= summarize_method(image, method, attributes);
    }
    if (vm_class_is(definition, VM_CLASS_VALUE_TYPE | VM_CLASS_INTERFACE) || definition == vm_known.object)
        summary &= ~SUMMARY_FINALIZER;
    else if (overrides_finalize_explicitly(image, definition->token))
        summary |= SUMMARY_FINALIZER;
    if (definition->storage == VM_STORAGE_STRUCT &&
        manifest_has_attribute(image, definition->token, MANIFEST_IS_BY_REF_LIKE))
        summary |= SUMMARY_BYREF_LIKE;
    if (!vm_class_is(definition, VM_CLASS_INTERFACE)) summary |= BASE_MIN(new_slots, SUMMARY_NEW_SLOTS_MASK);
    summary |= SUMMARY_KNOWN;
    BASE_STORE_RELAXED(&definition->summary, summary);
    return summary;
}

/* A summary is of the methods that the class was declared with. */
static bool has_added_initializer(const vm_class *class)
{
    const meta_image *image = class->module->image;
    if (!meta_is_patched(image)) return false;
    meta_token method;
    for (uint32_t i = meta_range_count(meta_type_methods(image, class->token));
         (method = meta_member_at(image, class->token, META_TABLE_METHODDEF, i)); i++)
        if (summarize_method(image, method, meta_flags(image, method)) == SUMMARY_INITIALIZER) return true;
    return false;
}

static uint16_t flags_from_summary(const vm_class *class, const draft *draft)
{
    uint16_t flags = draft->parent ? draft->parent->layout_flags & VM_LAYOUT_HAS_FINALIZER : 0;
    if (draft->summary & SUMMARY_FINALIZER) flags |= VM_LAYOUT_HAS_FINALIZER;
    if (draft->summary & SUMMARY_BYREF_LIKE) flags |= VM_LAYOUT_BYREF_LIKE;
    if (!(draft->summary & SUMMARY_INITIALIZER) && !has_added_initializer(class)) return flags;
    if (!(class->attributes & META_TYPE_BEFORE_FIELD_INIT)) flags |= VM_LAYOUT_PRECISE_INITIALIZER;
    return flags | VM_LAYOUT_HAS_INITIALIZER;
}

/* ---- Drafts ---- */

/* The flags that a class with this parent must have been given with its identity. */
static unsigned flags_below(const vm_class *parent)
{
    if (parent == vm_known.value_type) return VM_CLASS_VALUE_TYPE;
    if (parent == vm_known.enum_type) return VM_CLASS_VALUE_TYPE | VM_CLASS_ENUM;
    return parent == vm_known.multicast_delegate ? VM_CLASS_DELEGATE : 0;
}

static vm_class *resolve_parent(vm_class *class, base_error *error)
{
    const meta_image *image = class->module->image;
    if (vm_class_is(class, VM_CLASS_INTERFACE) || class->token == META_GLOBAL_TYPE_TOKEN) {
        if (!vm_class_is(class, VM_CLASS_VALUE_TYPE | VM_CLASS_DELEGATE)) return vm_known.object;
    }
    meta_token extends = meta_cell(image, class->token, META_TYPEDEF_EXTENDS);
    if (!extends) {
        vm_class_fail(class, error, "it has no parent");
        return NULL;
    }
    vm_scope scope = vm_class_scope(class);
    return vm_resolve_class(&scope, extends, error);
}

static bool check_parent(const vm_class *class, const vm_class *parent, base_error *error)
{
    if (vm_class_is(parent, VM_CLASS_SEALED)) return vm_class_fail(class, error, "the parent type is sealed");
    if (vm_class_is(parent, VM_CLASS_INTERFACE))
        return vm_class_fail(class, error, "it attempts to extend an interface");
    if (parent->depth >= BASE_MAX_INHERITANCE_DEPTH)
        return vm_class_fail(class, error, "it has more than %d base classes", BASE_MAX_INHERITANCE_DEPTH);
    unsigned flags = class->flags & (VM_CLASS_VALUE_TYPE | VM_CLASS_ENUM | VM_CLASS_DELEGATE);
    bool is_reserved =
        parent == vm_known.array || (parent == vm_known.delegate && class != vm_known.multicast_delegate);
    if (parent->kind > VM_CLASS_INSTANCE || is_reserved ||
        (flags != flags_below(parent) && class != vm_known.enum_type))
        return vm_class_fail(class, error, "it cannot derive from '%s'", parent->name);
    return true;
}

static bool draft_definition(vm_class *class, const vm_load_chain *chain, draft *draft, base_error *error)
{
    if (class != vm_known.object) {
        draft->parent = resolve_parent(class, error);
        if (!draft->parent || !vm_class_build_within(draft->parent, chain, error) ||
            !check_parent(class, draft->parent, error))
            return false;
    }
    vm_layout *layout = &draft->layout;
    draft->summary = summarize(class->definition);
    layout->flags = flags_from_summary(class, draft);
    if (!vm_declare_fields(class, layout, error) || !vm_lay_out(class, draft->parent, chain, layout, error))
        return false;
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE) || !layout->references) return true;
    draft->boxed_references = base_allocate(vm_reference_map_size(OBJ_HEADER_SIZE + layout->end));
    if (!draft->boxed_references) return base_fail_out_of_memory(error);
    vm_reference_map_add(draft->boxed_references, OBJ_HEADER_SIZE, layout->references, layout->end);
    return true;
}

static bool draft_array(vm_class *class, const vm_load_chain *chain, draft *draft, base_error *error)
{
    vm_class *element = class->element;
    draft->parent = vm_known.array;
    if (!vm_class_build_within(draft->parent, chain, error) || !vm_class_build_within(element, chain, error))
        return false;
    if (element->layout_flags & VM_LAYOUT_BYREF_LIKE)
        return vm_class_fail(class, error, "its elements are of a ByRef-like type");
    if (element->size > MAX_ELEMENT_SIZE)
        return vm_class_fail(class, error, "its elements are larger than %d bytes", MAX_ELEMENT_SIZE);
    if (vm_class_holds_references(element))
        draft->layout.flags = VM_LAYOUT_HAS_REFERENCES | VM_LAYOUT_HAS_OBJECTS;
    return true;
}

/* ---- Publishing ---- */

static uint32_t category(const vm_class *class)
{
    if (class->kind == VM_CLASS_VECTOR) return VM_TABLE_VECTOR;
    if (class->kind == VM_CLASS_ARRAY) return VM_TABLE_ARRAY;
    if (vm_class_is(class, VM_CLASS_INTERFACE)) return VM_TABLE_INTERFACE;
    if (vm_class_is(class, VM_CLASS_NULLABLE)) return VM_TABLE_NULLABLE;
    if (vm_class_is(class, VM_CLASS_ENUM)) return VM_TABLE_ENUM;
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE)) return VM_TABLE_CLASS;
    return class->storage == VM_STORAGE_STRUCT ? VM_TABLE_STRUCT : VM_TABLE_PRIMITIVE;
}

static uint32_t table_flags(const vm_class *class, uint32_t summary)
{
    uint32_t flags = category(class);
    if (vm_class_is(class, VM_CLASS_OPEN)) flags |= VM_TABLE_HAS_GENERIC_VARIABLES;
    if (class->layout_flags & VM_LAYOUT_HAS_OBJECTS) flags |= VM_TABLE_HAS_REFERENCES;
    if (class->layout_flags & VM_LAYOUT_HAS_FINALIZER) flags |= VM_TABLE_HAS_FINALIZER;
    if (class == vm_known.string) return flags | VM_TABLE_HAS_ELEMENT_SIZE | sizeof(uint16_t);
    if (vm_class_is_array(class)) return flags | VM_TABLE_HAS_ELEMENT_SIZE | class->element->size;
    if (class->layout_flags & VM_LAYOUT_BYREF_LIKE) flags |= VM_TABLE_BYREF_LIKE;
    if (summary & SUMMARY_DEFAULT_CONSTRUCTOR) flags |= VM_TABLE_HAS_DEFAULT_CONSTRUCTOR;
    if (class->arguments) flags |= class->kind == VM_CLASS_INSTANCE ? VM_TABLE_INSTANCE : VM_TABLE_DEFINITION;
    return flags;
}

static gc_finalizer finalizer_kind(const vm_class *class)
{
    if (!(class->layout_flags & VM_LAYOUT_HAS_FINALIZER)) return GC_FINALIZER_NONE;
    if (vm_class_has_role(class, MANIFEST_WEAK_REFERENCE)) return GC_FINALIZER_HANDLE;
    bool is_critical = vm_class_has_role(class->ancestors[1], MANIFEST_CRITICAL_FINALIZER);
    return is_critical ? GC_FINALIZER_CRITICAL : GC_FINALIZER_ORDINARY;
}

static void describe_array(vm_class *class)
{
    static const uint64_t one_reference = 1;
    const vm_class *element = class->element;
    class->element_handle = vm_class_to_handle(element);
    class->base_size = OBJ_VECTOR_DATA_OFFSET;
    if (class->kind == VM_CLASS_ARRAY) class->base_size += class->rank * 2 * sizeof(int32_t);
    gc_describe_array(class, class->base_size, element->size,
                      element->storage == VM_STORAGE_REFERENCE ? &one_reference : element->references,
                      class->context->owner);
}

static void describe_struct(vm_class *class, const draft *draft)
{
    class->size = class->storage == VM_STORAGE_VOID ? 0 : draft->layout.end;
    class->alignment = draft->layout.alignment;
    class->base_size = OBJ_HEADER_SIZE + draft->layout.end;
    gc_describe_object(class, class->base_size + draft->layout.ends_in_buffer, draft->boxed_references,
                       GC_FINALIZER_NONE, class->context->owner);
    if (!vm_class_is(class, VM_CLASS_NULLABLE)) return;
    const vm_field *value = &class->fields[1];
    const vm_class *argument = class->arguments->items[0];
    static vm_class **items_of_definition;
    class->nullable_argument =
        class->kind == VM_CLASS_INSTANCE ? &class->nullable_items : &items_of_definition;
    *class->nullable_argument = (vm_class **)class->arguments->items;
    class->nullable_value_offset = value->offset;
    class->nullable_value_size = argument->size;
}

static void describe(vm_class *class, const draft *draft)
{
    class->size = class->alignment = sizeof(void *);
    if (vm_class_is_array(class)) {
        describe_array(class);
    } else if (vm_class_is(class, VM_CLASS_VALUE_TYPE)) {
        describe_struct(class, draft);
    } else if (class == vm_known.string) {
        class->base_size = OBJ_STRING_DATA_OFFSET + sizeof(uint16_t);
        gc_describe_array(class, OBJ_STRING_DATA_OFFSET, sizeof(uint16_t), NULL, NULL);
    } else {
        class->base_size = (uint32_t)base_align(class->instance_end, sizeof(void *));
        size_t size = BASE_MAX(class->base_size, class->instance_end + draft->layout.ends_in_buffer);
        gc_describe_object(class, size, class->references, finalizer_kind(class), class->context->owner);
    }
    class->table_flags = table_flags(class, draft->summary);
}

/* Under the context's lock. */
static bool publish(vm_class *class, const draft *draft)
{
    BASE_ASSERT(base_mutex_is_held(&class->context->lock));
    base_arena *arena = &class->context->arena;
    const vm_class *parent = draft->parent;
    const vm_layout *layout = &draft->layout;
    size_t depth = parent ? parent->depth + 1 : 0;
    size_t slots = (parent ? parent->vtable_size : 0) + (draft->summary & SUMMARY_NEW_SLOTS_MASK);
    class->vtable_size = BASE_MIN(slots, VM_SLOT_UNKNOWN);
    class->vtable = BASE_NEW_ARRAY(arena, vm_method *, class->vtable_size);
    class->ancestors = BASE_NEW_ARRAY(arena, vm_class *, depth + 1);
    if (!class->vtable || !class->ancestors) return false;
    if (layout->field_count) {
        class->fields = base_arena_copy(arena, layout->fields, layout->field_count * sizeof(vm_field));
        if (!class->fields) return false;
    }
    if (layout->references) {
        class->references = base_arena_copy(arena, layout->references, vm_reference_map_size(layout->end));
        if (!class->references) return false;
    }
    for (size_t i = 0; i < depth; i++)
        class->ancestors[i] = parent->ancestors[i];
    class->ancestors[depth] = class;
    class->depth = (uint16_t)depth;
    class->parent = draft->parent;
    class->field_count = layout->field_count;
    class->instance_end = BASE_MAX(layout->end, OBJ_HEADER_SIZE);
    class->layout_flags = layout->flags;
    describe(class, draft);
    BASE_STORE_RELEASE(&class->initialized, !(layout->flags & VM_LAYOUT_HAS_INITIALIZER));
    class->next_loaded = class->context->loaded_classes;
    class->context->loaded_classes = class;
    BASE_STORE_RELEASE(&class->stage, VM_STAGE_BUILT);
    return true;
}

/* ---- Loading ---- */

enum {
    LONGEST_UNCHECKED_CHAIN = 16 /* Any stack has room for so many. */
};

static bool check_chain(const vm_class *class, const vm_load_chain *chain, base_error *error)
{
    /* A cycle repeats for ever, so it is enough to search the chain each time its length doubles. That keeps
     * the time linear. */
    bool has_doubled = !(chain->length & (chain->length - 1));
    for (const vm_load_chain *link = chain->outer; has_doubled && link; link = link->outer) {
        if (link->class == class) return vm_class_fail(class, error, "it derives from or contains itself");
    }
    const vm_thread *thread = vm_thread_current();
    bool is_stack_low =
        chain->length > LONGEST_UNCHECKED_CHAIN && thread && (const void *)chain < thread->native_stack_limit;
    if (chain->length > MAX_CHAIN_LENGTH || is_stack_low)
        return vm_class_fail(class, error, "base classes and struct fields are nested too deep");
    return true;
}

static bool make_draft(vm_class *class, const vm_load_chain *chain, draft *draft, base_error *error)
{
    vm_safe_point();
    switch (class->kind) {
    case VM_CLASS_DEFINED:
    case VM_CLASS_INSTANCE:
        /* CoreLib reads a Nullable's type argument straight from the MethodTable. */
        if (vm_class_is(class, VM_CLASS_NULLABLE) &&
            !vm_class_build_within(class->arguments->items[0], chain, error))
            return false;
        return draft_definition(class, chain, draft, error);
    case VM_CLASS_VECTOR:
    case VM_CLASS_ARRAY: return draft_array(class, chain, draft, error);
    case VM_CLASS_PARAMETER:
    case VM_CLASS_PLACEHOLDER: draft->parent = vm_known.object; return true;
    default: return true;
    }
}

typedef struct deep_build {
    vm_class *class;
    const vm_load_chain *outer;
    base_error *error;
    bool is_built;
} deep_build;

static void build_again(void *argument)
{
    deep_build *build = argument;
    build->is_built = vm_class_build_within(build->class, build->outer, build->error);
}

static BASE_NOINLINE bool build_on_spare_stack(vm_class *class, const vm_load_chain *outer, base_error *error)
{
    deep_build build = {class, outer, error, false};
    return vm_thread_run_on_spare_stack(vm_thread_current(), build_again, &build)
               ? build.is_built
               : base_fail_out_of_memory(error);
}

bool vm_class_build_within(vm_class *class, const vm_load_chain *outer, base_error *error)
{
    if (vm_class_is_built(class)) return true;
    vm_thread *thread = vm_thread_current();
    if (outer && outer->length >= LONGEST_UNCHECKED_CHAIN && thread &&
        vm_thread_is_on_foreign_stack(thread, __builtin_frame_address(0)))
        return build_on_spare_stack(class, outer, error);
    vm_load_chain chain = {outer, class, outer ? outer->length + 1 : 1};
    draft draft = {0};
    bool ok = check_chain(class, &chain, error) && make_draft(class, &chain, &draft, error);
    if (ok) {
        base_mutex_lock(&class->context->lock);
        ok = vm_class_is_built(class) || publish(class, &draft);
        base_mutex_unlock(&class->context->lock);
        if (!ok) base_fail_out_of_memory(error);
    }
    base_free(draft.layout.fields);
    base_free(draft.layout.references);
    base_free(draft.boxed_references);
    return ok;
}

bool vm_class_load_slow(vm_class *class, base_error *error)
{
    if (!vm_class_build(class, error) || (class->parent && !vm_class_load(class->parent, error)) ||
        (vm_class_is_array(class) && !vm_class_load(class->element, error)) ||
        (vm_class_is(class, VM_CLASS_NULLABLE) && !vm_class_load(class->arguments->items[0], error)) ||
        !vm_class_check_conformance(class, error))
        return false;
    BASE_STORE_RELEASE(&class->stage, VM_STAGE_LOADED);
    return true;
}
