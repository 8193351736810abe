/* Types that were renamed in another assembly, by this patch or an earlier one. An assembly that uses one has
 * changed in nothing but the name in a TypeRef. */
#include "base/limits.h"
#include "update/patch/part.h"
#include "vm/loader/module.h"
#include "vm/loader/renames.h"

#include <strings.h>

static const char *home_of(const meta_image *image, meta_token reference)
{
    for (int depth = 0; meta_token_table(reference) == META_TABLE_TYPEREF && depth <= BASE_MAX_NESTING_DEPTH;
         depth++)
        reference = meta_cell(image, reference, META_TYPEREF_SCOPE);
    return meta_token_table(reference) == META_TABLE_ASSEMBLYREF ? meta_name(image, reference) : "";
}

/* The TypeDef that a TypeRef of `image` names in `home`, or 0. */
static meta_token find_in(const meta_image *home, const meta_image *image, meta_token reference, int depth)
{
    meta_token outer = meta_enclosing_type(image, reference);
    meta_token enclosing =
        outer && depth < BASE_MAX_NESTING_DEPTH ? find_in(home, image, outer, depth + 1) : 0;
    meta_token type = outer && !enclosing
                          ? 0
                          : meta_find_nested_type(home, enclosing, meta_namespace(image, reference),
                                                  meta_name(image, reference));
    return meta_token_table(type) == META_TABLE_TYPEDEF ? type : 0;
}

static const update_part *part_named(const update_neighbours *self, const char *name)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->parts[i].assembly && strcasecmp(self->parts[i].assembly->name, name) == 0)
            return &self->parts[i];
    return NULL;
}

bool update_is_same_import(const void *neighbours, meta_token live, meta_token rebuilt)
{
    const update_neighbours *self = neighbours;
    const meta_image *ours = self->part->assembly->module->image, *theirs = self->part->image;
    vm_assembly_name name = {.name = home_of(theirs, rebuilt), .version = {-1, -1, -1, -1}};
    if (strcasecmp(home_of(ours, live), name.name) != 0) return false;
    const update_part *other = part_named(self, name.name);
    vm_assembly *assembly =
        other ? other->assembly : vm_context_find_assembly(self->part->assembly->context, &name);
    if (!assembly) assembly = vm_context_find_assembly(vm_context_default(), &name);
    meta_token type =
        assembly && !assembly->is_framework ? find_in(assembly->module->image, ours, live, 0) : 0;
    if (!type) return false;
    if (!other || !other->plan) return type == find_in(assembly->module->image, theirs, rebuilt, 0);
    meta_token renamed = find_in(other->image, theirs, rebuilt, 0);
    return renamed && other->plan->rebuilt.image &&
           update_row_of(&other->plan->rebuilt, renamed)->twin == type;
}

static bool waits(const update_neighbours *self)
{
    meta_range references = meta_table_rows(self->part->image, META_TABLE_ASSEMBLYREF);
    for (meta_token reference = references.first; reference < references.end; reference++) {
        const update_part *other = part_named(self, meta_name(self->part->image, reference));
        if (other && !other->plan) return true;
    }
    return false;
}

update_part *update_next_to_plan(update_part *parts, size_t count)
{
    update_part *next = NULL;
    for (update_part *part = parts; part < parts + count; part++) {
        if (!part->assembly || part->plan) continue;
        if (!waits(&(update_neighbours){part, parts, count})) return part;
        if (!next) next = part;
    }
    return next;
}

bool update_note_renames(update_plan *plan)
{
    bool has_any = false;
    for (uint32_t i = 0; i < plan->changes.count; i++) {
        const update_change *change = &plan->changes.items[i];
        if (!change->has_new_name || meta_token_table(change->live) != META_TABLE_TYPEDEF) continue;
        vm_note_type_name(meta_name(plan->live.image, change->live));
        vm_note_type_name(meta_name(plan->rebuilt.image, change->rebuilt));
        has_any = true;
    }
    return has_any;
}
