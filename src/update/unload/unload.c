/* Puts names to the collector's path from a root to an object. */
#include "update/unload/unload.h"

#include "gc/handle.h"
#include "gc/path.h"
#include "tier/tier.h"
#include "vm/known.h"
#include "vm/loader/context_life.h"
#include "vm/objects/object.h"
#include "vm/threads/thread.h"
#include "vm/types/field.h"
#include "vm/types/name.h"

enum {
    HOPS_AT_EACH_END = 20 /* Of a longer path, as one through a linked list is. */
};

static void scrub_stacks(vm_thread *thread)
{
    VM_SCOPE;
    vm_enter(thread);
    vm_thread_scrub(thread);
}

void update_collect(void)
{
    scrub_stacks(vm_thread_current());
    tier_with_collectible_code_at_rest(gc_collect);
}

static bool is_within(const void *address, const void *start, size_t size)
{
    return start && (uintptr_t)address - (uintptr_t)start < size;
}

/* ---- Contexts ---- */

/* Collection is held off, so the result stays alive. */
static const vm_context *context_owned_by(const gc_hop *hop)
{
    if (hop->class != vm_known.object_array || ((obj_array *)hop->object)->length != 1) return NULL;
    for (vm_context_walk walk = {0}; vm_context_next(&walk);)
        if (walk.owner == hop->object) return walk.context;
    return NULL;
}

static void print_context(base_text *text, const vm_context *context)
{
    const vm_assembly *first = BASE_LOAD_ACQUIRE(&context->assemblies);
    if (!first) base_text_append(text, context->managed_handle ? "an empty load context" : "a DynamicMethod");
    for (const vm_assembly *each = first; each; each = BASE_LOAD_ACQUIRE(&each->next))
        base_text_printf(text, "%s%s", each == first ? "the load context of " : ", ", each->name);
}

/* A context's statics are in a ring of chunks, which says nothing to the reader. Drops all but the owner. */
static size_t drop_chunks(gc_hop *hops, size_t count)
{
    size_t kept = 0;
    const obj_array *in_ring = NULL;
    for (size_t i = 0; i < count; i++) {
        bool is_chunk = in_ring && hops[i].slot == in_ring->data;
        in_ring = is_chunk || context_owned_by(&hops[i]) ? hops[i].object : NULL;
        if (!is_chunk) hops[kept++] = hops[i];
    }
    return kept;
}

/* ---- Fields ---- */

static vm_field *static_of_class_at(const vm_class *class, const void *slot)
{
    for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        const void *address = field->kind == VM_FIELD_STATIC ? BASE_LOAD_ACQUIRE(&field->address) : NULL;
        if (address && is_within(slot, address, field->type->size)) return field;
    }
    return NULL;
}

static vm_field *static_at(const void *slot)
{
    vm_field *field = NULL;
    for (vm_context_walk walk = {0}; !field && vm_context_next(&walk);) {
        base_mutex_lock(&walk.context->lock);
        const vm_class *class = walk.context->loaded_classes;
        base_mutex_unlock(&walk.context->lock);
        for (; class && !field; class = class->next_loaded)
            field = static_of_class_at(class, slot);
    }
    return field;
}

static bool print_static(base_text *text, const char *before, const void *slot)
{
    uint32_t thread_id;
    const vm_field *field = vm_thread_static_at(slot, &thread_id);
    if (field) {
        base_text_printf(text, "%sthe static field %s of thread %u", before, vm_field_name(field).text,
                         thread_id);
    } else if ((field = static_at(slot))) {
        base_text_printf(text, "%sthe static field %s", before, vm_field_name(field).text);
    }
    return field != NULL;
}

/* The last field that starts at or before the offset. */
static vm_field *instance_field_at(const vm_class *class, size_t offset)
{
    vm_field *found = NULL;
    for (; class; class = class->parent) {
        for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
            vm_field *field = vm_class_field_at(class, i);
            if (field->kind != VM_FIELD_INSTANCE || field->offset > offset) continue;
            if (!found || field->offset > found->offset) found = field;
        }
    }
    return found;
}

/* As ".next" or "[3].value". */
static void print_member(base_text *text, const vm_class *class, size_t offset)
{
    const vm_class *within = class;
    if (vm_class_is_array(class)) {
        within = class->element;
        base_text_printf(text, "[%zu]", (offset - class->base_size) / within->size);
        offset = (offset - class->base_size) % within->size;
        if (within->storage != VM_STORAGE_STRUCT) return;
    } else if (vm_class_is(class, VM_CLASS_VALUE_TYPE)) {
        offset -= OBJ_HEADER_SIZE;
    }
    for (vm_field *field; (field = instance_field_at(within, offset)); offset -= field->offset) {
        base_text_printf(text, ".%s", field->name);
        /* A struct's type is loaded already, and any other must not be now. */
        within = BASE_LOAD_ACQUIRE(&field->type);
        if (!within || within->storage != VM_STORAGE_STRUCT) return;
    }
}

/* ---- Hops ---- */

static void print_root(base_text *text, const gc_hop *hop)
{
    if (hop->slot == &vm_thread_current()->exception_for_host) {
        base_text_append(text, "the exception that waits for graft_exception_take");
    } else if (hop->link == GC_LINK_STACK) {
        base_text_printf(text, "the stack of thread %u", hop->thread_id);
    } else if (hop->link == GC_LINK_C_STACK) {
        base_text_printf(text, "a word in a register or on the C stack of thread %u, which may be stale",
                         hop->thread_id);
    } else if (hop->link == GC_LINK_FINALIZER) {
        base_text_append(text, "the queue of objects to be finalized");
    } else if (hop->link == GC_LINK_HANDLE) {
        base_text_append(text,
                         context_owned_by(hop) ? "Unload has not been called" : "a GCHandle or graft_object");
    } else if (!print_static(text, "", hop->slot)) {
        base_text_append(text, "the runtime");
    }
}

static void print_object(base_text *text, const gc_hop *hop)
{
    const vm_context *context = context_owned_by(hop);
    const vm_method *running = hop->class ? NULL : tier_method_with_code_at(hop->pointer);
    if (context)
        print_context(text, context);
    else if (hop->class)
        vm_class_print(text, hop->class);
    else if (running)
        base_text_printf(text, "a call of %s", vm_method_name(running).text);
    else
        base_text_append(text, "a pointer to a method or static");
}

/* How `hop` leads to the one after it. */
static void print_link(base_text *text, const gc_hop *hop)
{
    const gc_hop *next = hop + 1;
    if (!hop->class) return;
    if (next->link == GC_LINK_CLASS) {
        base_text_append(text, ", by its type");
    } else if (next->link == GC_LINK_DEPENDENT) {
        base_text_append(text, ", by a dependent handle");
    } else if (!print_static(text, ", by ", next->slot) && !context_owned_by(hop)) {
        base_text_append(text, ", by ");
        print_member(text, hop->class, (uintptr_t)next->slot - (uintptr_t)hop->object);
    }
}

static void print_path(base_text *text, const gc_hop *hops, size_t count)
{
    print_root(text, &hops[0]);
    for (size_t i = 0; i < count; i++) {
        if (i == HOPS_AT_EACH_END && count > i + HOPS_AT_EACH_END + 1) {
            base_text_printf(text, "\n  -> (%zu more)", count - HOPS_AT_EACH_END - i);
            i = count - HOPS_AT_EACH_END;
        }
        base_text_append(text, "\n  -> ");
        print_object(text, &hops[i]);
        if (i + 1 < count) print_link(text, &hops[i]);
    }
}

void update_print_holders(base_text *text, const obj_object *target)
{
    vm_context_walk context;
    if (vm_context_find(target, &context) && context.owner) target = context.owner;
    gc_hop *hops = NULL;
    size_t count;
    gc_hold();
    if (!gc_find_path(target, &hops, &count))
        text->failed = true;
    else if (count)
        print_path(text, hops, drop_chunks(hops, count));
    else
        base_text_append(text, "a word in a register or on the C stack of this thread, which may be stale");
    gc_resume();
    base_free(hops);
}
