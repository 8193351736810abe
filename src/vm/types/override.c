/* Which method overrides which, among classes (ECMA-335 II.10.3).
 *
 * No table is built. A virtual method and all that override it by name share a root, and a call looks for
 * the nearest class that has a method with that root. Roots are found between definitions, so overloads that
 * collapse in an instance, as M(T) and M(int) may, stay apart. */
#include "base/memory.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "metadata/print.h"
#include "vm/types/construction.h"

#include <string.h>

/* ---- MethodImpl rows ---- */

/* Every search asks each ancestor for them, so the range is kept in one word: its first row, and its length
 * plus one. A patch may give the class other rows. */
static meta_range override_rows_of(vm_class *definition)
{
    const meta_image *image = definition->module->image;
    uint64_t kept = BASE_LOAD_RELAXED(&definition->override_rows);
    if (kept && !meta_is_patched(image)) {
        meta_token first = (meta_token)(kept >> 32);
        return (meta_range){first, first + (uint32_t)kept - 1};
    }
    meta_range rows = meta_type_method_impls(image, definition->token);
    if (!kept)
        BASE_STORE_RELAXED(&definition->override_rows,
                           (uint64_t)rows.first << 32 | (meta_range_count(rows) + 1));
    return rows;
}

vm_method_impls vm_method_impls_of(vm_class *class, const char *name)
{
    vm_method_impls walk = {.class = class, .name = name, .index = VM_NO_MEMBER};
    if (class->kind <= VM_CLASS_INSTANCE) walk.rows = override_rows_of(class->definition);
    return walk;
}

bool vm_method_impls_next(vm_method_impls *walk, base_error *error)
{
    walk->declaration = NULL;
    if (!meta_range_count(walk->rows)) return true;
    walk->index = walk->name ? vm_class_next_override_named(walk->class, walk->rows, walk->name, walk->index)
                             : walk->index + 1;
    if (walk->index >= meta_range_count(walk->rows)) return true;
    vm_scope scope = vm_class_scope(walk->class);
    walk->declaration = vm_resolve_method(
        &scope, meta_cell(scope.module->image, walk->rows.first + walk->index, META_METHODIMPL_DECLARATION),
        error);
    return walk->declaration != NULL;
}

vm_method *vm_method_impls_body(const vm_method_impls *walk, base_error *error)
{
    vm_scope scope = vm_class_scope(walk->class);
    const vm_method *declaration = walk->declaration;
    vm_method *body = vm_resolve_method(
        &scope, meta_cell(scope.module->image, walk->rows.first + walk->index, META_METHODIMPL_BODY), error);
    if (!body) return NULL;
    if (body->owner->definition == walk->class->definition ||
        vm_class_ancestor(walk->class->parent, body->owner->definition)) {
        if (vm_method_is_static(body) == vm_method_is_static(declaration)) return body->definition;
    }
    vm_class_fail(walk->class, error, "'%s' cannot override '%s'", body->name, declaration->name);
    return NULL;
}

/* ---- Roots and slots ---- */

static bool can_be_overridden(const vm_method *candidate, const void *argument)
{
    return vm_method_is_virtual(candidate) && vm_method_may_stand_for(candidate, argument);
}

/* Slots are numbered from Object down, and within a class in the order of its rows. */
static bool has_later_slot(const vm_method *root, const vm_method *other)
{
    return root->owner == other->owner ? root->token > other->token
                                       : root->owner->depth > other->owner->depth;
}

bool vm_find_inherited(vm_class *parent, const vm_method_query *query, vm_method **found, base_error *error)
{
    const vm_method *latest = NULL;
    *found = NULL;
    for (vm_class *class = parent; class && (!latest || class->depth >= latest->owner->depth);
         class = class->parent) {
        /* A method further up that the nearest one did not override can match only if generic arguments make
         * their signatures equal. */
        if (latest && class->kind != VM_CLASS_INSTANCE) continue;
        uint32_t index = VM_NO_MEMBER;
        do {
            vm_method *match;
            if (!vm_class_next_match(class, query, &index, &match, error)) return false;
            if (!match) break;
            const vm_method *root = vm_method_root(match, error);
            if (!root || !vm_class_build(root->owner, error)) return false;
            if (latest && !has_later_slot(root, latest)) continue;
            latest = root;
            *found = match;
        } while (class->kind == VM_CLASS_INSTANCE);
    }
    return true;
}

bool vm_find_overridden(vm_method *definition, vm_method **overridden, base_error *error)
{
    vm_class *owner = definition->owner;
    *overridden = NULL;
    if (!vm_method_is_virtual(definition) || (definition->attributes & META_METHOD_NEW_SLOT) ||
        vm_class_is(owner, VM_CLASS_INTERFACE) || !definition->token)
        return true;
    if (!vm_class_build(owner, error)) return false;
    vm_raw_signature signature = vm_raw_signature_of(definition->module, definition->token, owner);
    vm_method_query query = {definition->name, &signature, can_be_overridden, definition};
    if (!vm_find_inherited(owner->parent, &query, overridden, error)) return false;
    if (!*overridden || !((*overridden)->attributes & META_METHOD_FINAL)) return true;
    return vm_class_fail(owner, error, "'%s' overrides a sealed method", definition->name);
}

vm_method *vm_method_root(vm_method *method, base_error *error)
{
    vm_method *definition = method->definition;
    vm_method *root = BASE_LOAD_ACQUIRE(&definition->root);
    if (root) return root;
    if (!vm_find_overridden(definition, &root, error)) return NULL;
    root = root ? vm_method_root(root, error) : definition;
    if (root) BASE_STORE_RELEASE(&definition->root, root);
    return root;
}

/* Counts back only as far as a method that knows its slot, or a class of many would take quadratic time. */
static uint32_t count_slots_before(const vm_class *owner, const meta_members *rows, uint32_t index)
{
    uint32_t count = 0;
    while (index--) {
        meta_token row = meta_members_at(rows, index);
        if (!vm_attributes_add_slot(meta_cell(owner->module->image, row, META_METHODDEF_FLAGS))) continue;
        count++;
        const vm_method *earlier = BASE_LOAD_ACQUIRE(vm_module_slot(owner->module, row));
        uint32_t slot = earlier ? BASE_LOAD_RELAXED(&earlier->slot) : VM_SLOT_UNKNOWN;
        if (slot < owner->vtable_size) return slot + count;
    }
    return count + (owner->parent ? owner->parent->vtable_size : 0);
}

/* The root's owner is loaded. A root that is not one of its rows was added by a patch. */
static uint32_t slot_of_root(const vm_method *root)
{
    const vm_class *owner = root->owner;
    const meta_image *image = owner->module->image;
    meta_members rows = meta_declared_members(image, owner->token, META_TABLE_METHODDEF);
    uint32_t index =
        rows.first ? root->token - rows.first : meta_member_index(image, owner->token, root->token);
    if (index >= rows.count || !vm_attributes_add_slot(root->attributes)) return VM_SLOT_NONE;
    uint32_t slot = count_slots_before(owner, &rows, index);
    return slot < owner->vtable_size ? slot : VM_SLOT_NONE;
}

bool vm_method_slot(vm_method *method, uint32_t *slot, base_error *error)
{
    *slot = BASE_LOAD_RELAXED(&method->slot);
    if (*slot != VM_SLOT_UNKNOWN) return true;
    *slot = VM_SLOT_NONE;
    if (vm_method_is_virtual(method) && !method->arguments && !vm_method_is_adapter(method) &&
        !vm_class_is(method->owner, VM_CLASS_INTERFACE)) {
        vm_method *root = vm_method_root(method, error);
        if (!root || !vm_class_load(root->owner, error)) return false;
        *slot = BASE_LOAD_RELAXED(&root->slot);
        if (*slot == VM_SLOT_UNKNOWN) *slot = slot_of_root(root);
        BASE_STORE_RELAXED(&root->slot, (uint16_t)*slot);
    }
    BASE_STORE_RELAXED(&method->slot, (uint16_t)*slot);
    return true;
}

/* ---- Overrides ---- */

static bool find_explicit(vm_class *class, const vm_method *root, vm_method **found, base_error *error)
{
    vm_method_impls walk = vm_method_impls_of(class, root->name);
    while (vm_method_impls_next(&walk, error)) {
        if (!walk.declaration) return true;
        const vm_method *declared_root = vm_method_root(walk.declaration, error);
        if (!declared_root) return false;
        if (declared_root != root) continue;
        *found = vm_method_impls_body(&walk, error);
        return *found != NULL;
    }
    return false;
}

static bool find_by_name(vm_class *class, const vm_method *root, vm_method **found, base_error *error)
{
    if (class->kind > VM_CLASS_INSTANCE) return true;
    for (uint32_t i = VM_NO_MEMBER; (i = vm_class_next_method_named(class, root->name, i)) != VM_NO_MEMBER;) {
        vm_method *candidate = vm_class_method_at(class->definition, i, error);
        if (!candidate) return false;
        if (!vm_method_is_virtual(candidate) || !vm_method_may_stand_for(candidate, root)) continue;
        const vm_method *candidate_root = vm_method_root(candidate, error);
        if (!candidate_root) return false;
        if (candidate_root == root) {
            *found = candidate;
            break;
        }
    }
    return true;
}

static bool find_in(vm_class *class, const vm_method *root, vm_method **found, base_error *error)
{
    return find_explicit(class, root, found, error) && (*found || find_by_name(class, root, found, error));
}

bool vm_method_test_replaced(vm_method *method, bool *is_replaced, base_error *error)
{
    *is_replaced = false;
    if (method->module->assembly->is_framework || vm_class_is(method->owner, VM_CLASS_INTERFACE)) return true;
    vm_method_impls walk = vm_method_impls_of(method->owner, method->name);
    while (!*is_replaced) {
        if (!vm_method_impls_next(&walk, error)) return false;
        if (!walk.declaration) break;
        const vm_method *declared = vm_method_root(walk.declaration, error);
        const vm_method *own = declared ? vm_method_root(method, error) : NULL;
        if (!own) return false;
        *is_replaced = declared == own;
    }
    return true;
}

/* What the class has for the method's root, or else the method. */
static vm_method *next_in(vm_class *class, vm_method *method, base_error *error)
{
    const vm_method *root = vm_method_root(method, error);
    vm_method *later = NULL;
    if (!root || !find_in(class, root, &later, error)) return NULL;
    return later ? later : method;
}

/* Their roots have been found. */
static bool comes_after(const vm_method *method, const vm_method *other)
{
    return has_later_slot(BASE_LOAD_ACQUIRE(&method->root), BASE_LOAD_ACQUIRE(&other->root));
}

/* The member with the first slot after `last`'s, going round. */
static uint32_t next_by_slot(vm_method *const *ring, uint32_t count, const vm_method *last)
{
    uint32_t first = 0, next = count;
    for (uint32_t i = 0; i < count; i++) {
        if (comes_after(ring[first], ring[i])) first = i;
        if (last && comes_after(ring[i], last) && (next == count || comes_after(ring[next], ring[i])))
            next = i;
    }
    return next < count ? next : first;
}

/* Methods may take each other's slots in a ring. .NET goes over the slots again and again, and lets each skip
 * the method that it leads to, until one method is left for all. */
static bool settle_ring(vm_class *class, vm_method **chosen, base_error *error)
{
    vm_method **ring = base_allocate(vm_class_method_count(class) * sizeof(vm_method *));
    if (!ring) return base_fail_out_of_memory(error);
    uint32_t count = 0;
    vm_method *member = *chosen;
    do {
        ring[count++] = member;
        member = next_in(class, member, error);
    } while (member && member != ring[0] && count < vm_class_method_count(class));
    for (const vm_method *last = NULL; member && count > 1; count--) {
        uint32_t turn = next_by_slot(ring, count, last), skipped = (turn + 1) % count;
        last = ring[turn];
        memmove(ring + skipped, ring + skipped + 1, (count - skipped - 1) * sizeof(vm_method *));
    }
    *chosen = ring[0];
    base_free(ring);
    return member != NULL;
}

/* The body of an explicit override, such as one with a covariant result, has a root of its own. The call
 * follows whatever this class has for that root, and so on. */
static bool follow_in(vm_class *class, vm_method **chosen, base_error *error)
{
    if (class->kind > VM_CLASS_INSTANCE) return true;
    for (uint32_t links = vm_class_method_count(class) + 1; links; links--) {
        vm_method *later = next_in(class, *chosen, error);
        if (!later || later == *chosen) return later != NULL;
        *chosen = later;
    }
    return settle_ring(class, chosen, error);
}

static bool preserves_base_overrides(const vm_method *method)
{
    return manifest_has_attribute(method->module->image, method->token, MANIFEST_PRESERVE_BASE_OVERRIDES);
}

static vm_method *find_override(vm_class *class, vm_method *root, bool heeds_preserved, base_error *error);

/* The attribute counts from the first override that has it on down. */
static bool test_preserved(vm_class *class, vm_method *root, bool *is_preserved, base_error *error)
{
    *is_preserved = false;
    for (; !*is_preserved && class->definition != root->owner; class = class->parent) {
        const vm_method *body = find_override(class, root, false, error);
        if (!body) return false;
        *is_preserved = preserves_base_overrides(body);
    }
    return true;
}

/* With PreserveBaseOverrides, to override a method is also to override the body that last overrode it. */
static bool follow_preserved(vm_class *class, vm_method **chosen, base_error *error)
{
    if (class->kind > VM_CLASS_INSTANCE || class->module->assembly->is_framework ||
        (*chosen)->owner == class->definition)
        return true;
    vm_method_impls walk = vm_method_impls_of(class, NULL);
    if (!meta_range_count(walk.rows) || !meta_range_count(vm_method_impls_of((*chosen)->owner, NULL).rows))
        return true;
    while (vm_method_impls_next(&walk, error)) {
        if (!walk.declaration) return true;
        vm_method *root = vm_method_root(walk.declaration, error);
        if (!root) return false;
        if (!vm_class_ancestor(class->parent, root->owner)) continue;
        const vm_method *before = find_override(class->parent, root, false, error);
        if (!before) return false;
        bool is_preserved = false;
        if (before == *chosen && !test_preserved(class, root, &is_preserved, error)) return false;
        if (!is_preserved) continue;
        *chosen = vm_method_impls_body(&walk, error);
        return *chosen != NULL;
    }
    return false;
}

/* Gives a definition. The class derives from the root's. */
static vm_method *find_override(vm_class *class, vm_method *root, bool heeds_preserved, base_error *error)
{
    vm_method *chosen = NULL;
    int depth = class->depth + 1, top = vm_class_ancestor(class, root->owner)->depth;
    while (!chosen && depth > top)
        if (!find_in(class->ancestors[--depth], root, &chosen, error)) return NULL;
    if (!chosen) return root;
    for (; depth <= class->depth; depth++) {
        const vm_method *followed = vm_method_root(chosen, error);
        if (!followed || (followed != root && !follow_in(class->ancestors[depth], &chosen, error)) ||
            (heeds_preserved && !follow_preserved(class->ancestors[depth], &chosen, error)))
            return NULL;
    }
    return chosen;
}

vm_method *vm_find_override(vm_class *class, vm_method *declared, base_error *error)
{
    vm_method *root = vm_method_root(declared, error);
    if (!root) return NULL;
    if (!vm_class_ancestor(class, root->owner)) {
        base_fail(error, BASE_ERROR_ENTRY_POINT_NOT_FOUND, "'%s' is not a method of '%s'.",
                  vm_method_name(declared).text, vm_class_name(class).text);
        return NULL;
    }
    vm_method *chosen = find_override(class, root, true, error);
    return chosen ? vm_method_in_class(chosen, vm_class_ancestor(class, chosen->owner), error) : NULL;
}
