/* Finds the classes that a patch affects, and which of their statics are untouched. */
#include "update/patch/state/subjects.h"

#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/loader/patch.h"

enum {
    STAGE_BYTES = 64 << 10, /* A guess. */
};

/* ---- Memory. Lack of it jumps to the program's on_failure, so no lock may be held ---- */

static void *need(update_statics *self, void *made)
{
    if (made) return made;
    vm_exception_take();
    longjmp(self->program.on_failure, 1);
}

static void *scanned(update_statics *self, size_t size)
{
    BASE_PUSH(&self->program.arena, self->roots, NULL);
    return BASE_LAST(self->roots) = need(self, gc_root_allocate(size));
}

static void keep(update_statics *self, obj_object *object)
{
    if (object) gc_store(scanned(self, sizeof(void *)), object);
}

static vm_context *stage_of(update_statics *self)
{
    base_error error;
    if (self->stage) return self->stage;
    self->stage = need(self, vm_context_new_for_code(scanned(self, sizeof(void *)), &error));
    gc_add_pressure(STAGE_BYTES); /* Only a collection frees it. */
    return self->stage;
}

/* ---- Finding the classes ---- */

static void add_assemblies(update_statics *self, const update_part *parts, size_t count)
{
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        vm_assembly *assembly = BASE_LOAD_ACQUIRE(&walk.context->assemblies);
        if (assembly) keep(self, walk.owner);
        for (; assembly; assembly = BASE_LOAD_ACQUIRE(&assembly->next)) {
            update_plan *plan = NULL;
            for (size_t i = 0; i < count; i++)
                if (parts[i].assembly == assembly) plan = parts[i].plan;
            if (!assembly->is_framework && !assembly->is_dynamic)
                update_program_add(&self->program, assembly->module->image, plan,
                                   walk.context == vm_context_default() ? NULL : walk.context);
        }
    }
    update_program_open(&self->program);
}

static uint64_t key_of(const update_assembly *assembly, meta_token type)
{
    return (uint64_t)assembly->index << 32 | type;
}

static void add_type(update_statics *self, update_assembly *assembly, meta_token type)
{
    if (!assembly || !assembly->is_affected || base_map_get(&self->by_definition, key_of(assembly, type)))
        return;
    update_initializer *initializer = update_initializer_of(&self->program, assembly, type);
    if (!initializer) return;
    BASE_PUSH(&self->program.arena, self->initializers, initializer);
    need(self, base_map_put(&self->by_definition, key_of(assembly, type), initializer) ? self : NULL);
}

static void add_initializer(update_statics *self, vm_class *class)
{
    add_type(self, update_assembly_of(&self->program, class->module->image), class->token);
}

/* Another thread may yet load and initialize such a class before the commit. */
static void add_types_with_new_fields(update_statics *self, update_plan *plan)
{
    for (uint32_t i = 0; plan && i < plan->changes.count; i++) {
        const update_change *change = &plan->changes.items[i];
        if (change->kind == UPDATE_ADDED && meta_token_table(change->rebuilt) == META_TABLE_FIELD)
            add_type(self, update_assembly_of(&self->program, plan->live.image),
                     update_row_of(&plan->rebuilt, update_parent_of(&plan->rebuilt, change->rebuilt))->twin);
    }
}

subject *update_find_subject(const update_statics *self, const vm_class *class)
{
    for (uint32_t i = 0; i < self->subjects.count; i++)
        if (self->subjects.items[i]->class == class) return self->subjects.items[i];
    return NULL;
}

static void add_subject(update_statics *self, vm_class *class)
{
    base_arena *arena = &self->program.arena;
    const update_assembly *assembly = update_assembly_of(&self->program, class->module->image);
    const update_initializer *initializer =
        assembly ? base_map_get(&self->by_definition, key_of(assembly, class->token)) : NULL;
    if (!initializer || !initializer->is_affected || update_find_subject(self, class)) return;
    subject *added = BASE_NEW(arena, subject);
    *added = (subject){class, initializer, BASE_NEW_ARRAY(arena, batch, initializer->groups.count),
                       .was_ready = BASE_LOAD_ACQUIRE(&class->initialized)};
    for (uint32_t i = 0; i < initializer->groups.count; i++) {
        const update_group *group = initializer->groups.items[i];
        added->batches[i] =
            (batch){.group = group, .slots = BASE_NEW_ARRAY(arena, slot, group->members.count)};
        for (uint32_t j = 0; j < group->members.count; j++)
            added->batches[i].slots[j].member = &group->members.items[j];
    }
    BASE_PUSH(arena, self->subjects, added);
}

static void each_class(update_statics *self, void (*visit)(update_statics *self, vm_class *class))
{
    for (vm_class_walk walk = {0}; vm_class_next(&walk);)
        if (walk.class->kind <= VM_CLASS_INSTANCE && !walk.class->module->assembly->is_framework &&
            !vm_class_is(walk.class, VM_CLASS_OPEN | VM_CLASS_SHARED))
            visit(self, walk.class);
}

void update_add_subjects(update_statics *self)
{
    each_class(self, add_subject);
}

/* NULL if the field is still in the draft, or its type cannot be loaded. */
static vm_field *field_in(vm_class *class, const update_static *known)
{
    base_error error;
    const meta_image *image = class->module->image;
    vm_field *field =
        meta_token_exists(image, known->live)
            ? vm_class_any_field_at(class, meta_member_index(image, class->token, known->live), &error)
            : NULL;
    if (field && vm_field_type(field, &error) &&
        (field->kind != VM_FIELD_STATIC || vm_field_static_address(field, &error)))
        return field;
    vm_exception_take();
    return NULL;
}

void update_find_fields(const subject *owner, batch *self)
{
    EACH_SLOT(at, self)
    {
        if (at->field || !(at->field = field_in(owner->class, at->member->field))) continue;
        at->readiness = at->field->readiness;
        at->is_empty = at->readiness == VM_STATIC_FAILED ||
                       (at->readiness == VM_STATIC_MISSED && at->member->field->presence != UPDATE_STAYS);
    }
}

/* ---- Running statements ---- */

static bool is_shadowed(const slot *at, shadowing which, const update_effects *effects)
{
    uint32_t number = at->member->field->number;
    if (!at->field || (at->is_empty && (which != SHADOW_ALL || at->field->kind != VM_FIELD_STATIC)))
        return false;
    return which != SHADOW_OVERWRITTEN ||
           (update_set_has(effects->stores, number) && !update_set_has(effects->reads, number));
}

bool update_run_statements(update_statics *self, const subject *owner, batch *part, update_side side,
                           const update_indices *statements, shadowing which)
{
    if (!statements->count && which != SHADOW_ALL) return true;
    BASE_VECTOR(update_shadow) shadows = {0};
    EACH_SLOT(at, part)
    {
        void **value = side == UPDATE_BEFORE ? &at->old : &at->fresh;
        bool has_shadow = is_shadowed(
            at, which, which == SHADOW_ALL ? NULL : &owner->initializer->effects[side][statements->items[0]]);
        *value = has_shadow ? scanned(self, at->field->type->size) : NULL;
        if (has_shadow)
            BASE_PUSH(&self->program.arena, shadows,
                      (update_shadow){at->field, at->member->field->number, *value});
    }
    UPDATE_EACH(item, part->group->fields)
    {
        const update_static *known = self->program.statics.items[*item];
        vm_field *leaving = known->presence == UPDATE_LEAVES ? field_in(owner->class, known) : NULL;
        if (leaving)
            BASE_PUSH(&self->program.arena, shadows,
                      (update_shadow){leaving, *item, scanned(self, leaving->type->size)});
    }
    return update_do_dry_run(&(update_dry_run){stage_of(self), &self->program, owner->initializer, side,
                                               owner->class, statements->items, statements->count,
                                               shadows.items, shadows.count});
}

/* ---- Before the commit ---- */

bool update_holds_like(const slot *at, const void *value)
{
    return at->field->kind == VM_FIELD_STATIC && update_are_alike(at->field->type, at->field->address, value);
}

static void dry_run_old(update_statics *self, const subject *owner, batch *part)
{
    const update_group *group = part->group;
    bool is_wanted = false, is_complete = true;
    update_find_fields(owner, part);
    EACH_SLOT(at, part)
    {
        is_wanted |= has_value(at);
        is_complete &= at->field || at->member->field->presence == UPDATE_ARRIVES;
    }
    if (!group->is_outdated || group->obstacle || !is_wanted || !is_complete) return;
    part->had_dry_run = update_run_statements(self, owner, part, UPDATE_BEFORE,
                                              &group->statements[UPDATE_BEFORE], SHADOW_ALL);
    vm_exception_take();
    EACH_SLOT(at, part)
    {
        /* The old initializer knows nothing of a static that comes back. Only a readonly number or the like
         * cannot have changed. */
        const update_static *known = at->member->field;
        at->is_untouched = part->had_dry_run && has_value(at) && !at->member->objection &&
                           (known->presence == UPDATE_COMES_BACK
                                ? known->is_plain && at->field->attributes & META_FIELD_INIT_ONLY
                                : update_holds_like(at, at->old));
    }
}

static void report_lazy_statics(update_statics *self, vm_class *class)
{
    update_assembly *assembly = update_assembly_of(&self->program, class->module->image);
    if (assembly) update_report_lazy_statics(&self->program, assembly, class->token, self->report);
}

static BASE_NOINLINE bool prepare(update_statics *self, const update_part *parts, size_t count)
{
    if (setjmp(self->program.on_failure)) return false;
    add_assemblies(self, parts, count);
    each_class(self, add_initializer);
    for (size_t i = 0; i < count; i++)
        add_types_with_new_fields(self, parts[i].plan);
    update_study_initializers(&self->program, &self->initializers);
    each_class(self, report_lazy_statics);
    update_add_subjects(self);
    for (uint32_t i = 0; i < self->subjects.count; i++) {
        const subject *owner = self->subjects.items[i];
        for (uint32_t j = 0; owner->was_ready && j < owner->initializer->groups.count; j++)
            dry_run_old(self, owner, &owner->batches[j]);
    }
    return true;
}

update_statics *update_statics_prepare(const update_part *parts, size_t count, update_report *report)
{
    update_statics *self = base_allocate(sizeof *self);
    if (!self) return NULL;
    self->report = report;
    self->program.arena.on_failure = &self->program.on_failure;
    if (prepare(self, parts, count)) return self;
    update_statics_free(self);
    return NULL;
}

static void hold(update_statics *self, batch *part, base_map *values)
{
    EACH_SLOT(at, part)
    {
        bool may_change = part->group->is_outdated && has_value(at) &&
                          (at->is_untouched || (at->member->resets && !at->member->objection));
        if (!may_change && !(at->field && at->is_empty)) continue;
        at->is_held = true;
        vm_static_set_readiness(at->field, VM_STATIC_HELD);
        if (!may_change) continue;
        obj_array *copy = need(
            self,
            obj_vector_of(vm_class_holds_references(at->field->type) ? at->field->type : vm_known.uint8, 1));
        keep(self, &copy->header);
        if (vm_class_holds_references(at->field->type))
            gc_move(copy->data, at->field->address, at->field->type->size);
        need(self, base_map_put(values, (uintptr_t)at->field, copy) ? self : NULL);
    }
}

bool update_statics_hold(update_statics *self, base_map *values)
{
    if (!self->initializers.count) return true;
    if (setjmp(self->program.on_failure)) return false;
    update_add_subjects(self);
    self->filler.fill = update_fill_on_demand;
    self->is_holding = true;
    vm_statics_hold(&self->filler);
    for (uint32_t i = 0; i < self->subjects.count; i++)
        for (uint32_t j = 0; j < self->subjects.items[i]->initializer->groups.count; j++)
            hold(self, &self->subjects.items[i]->batches[j], values);
    return true;
}

void update_statics_note_commit(update_statics *self)
{
    for (uint32_t i = 0; i < self->subjects.count; i++) {
        subject *owner = self->subjects.items[i];
        owner->had_started = vm_class_has_started(owner->class);
    }
}

void update_statics_free(update_statics *self)
{
    if (!self) return;
    for (uint32_t i = 0; i < self->subjects.count; i++) {
        const subject *owner = self->subjects.items[i];
        for (uint32_t j = 0; j < owner->initializer->groups.count; j++) {
            EACH_SLOT(at, &owner->batches[j])
            if (at->is_held) vm_static_set_readiness(at->field, at->readiness);
        }
    }
    if (self->is_holding) vm_statics_release();
    for (uint32_t i = 0; i < self->roots.count; i++)
        gc_root_free((void *)self->roots.items[i]);
    base_map_free(&self->by_definition);
    update_program_free(&self->program);
    base_free(self);
}
