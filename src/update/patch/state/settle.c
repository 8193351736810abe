/* After the commit: gives the statics their new values, or reports why they keep their old ones. */
#include "update/patch/state/subjects.h"

#include "vm/exceptions/exception.h"
#include "vm/types/name.h"

#include <stdio.h>
#include <string.h>

enum {
    /* How long to wait for a static constructor that another thread began in its old form. */
    PATIENCE_MILLISECONDS = 1000
};

/* ---- Reporting ---- */

static BASE_PRINTF(5, 6) void tell(update_statics *self, const subject *owner, const slot *at,
                                   update_outcome outcome, const char *format, ...)
{
    base_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    base_text_vprintf(&text, format, arguments);
    va_end(arguments);
    if (owner->class->kind == VM_CLASS_INSTANCE) {
        base_text_append(&text, " (in ");
        vm_class_spell(&text, owner->class, VM_SPELL_AS_CSHARP);
        base_text_append(&text, ")");
    }
    update_report_add(self->report, outcome, update_image_of(owner->initializer->assembly, UPDATE_AFTER),
                      at ? at->member->field->tokens[UPDATE_AFTER] : update_subject_of(owner->initializer),
                      "%s", base_text_string(&text));
    base_text_free(&text);
}

static void tell_kept(update_statics *self, const subject *owner, batch *part, const slot *at,
                      const char *reason)
{
    tell(self, owner, at, UPDATE_NO_EFFECT, "kept its value, since %s", reason);
    part->fate = BASE_MAX(part->fate, LEFT_BEHIND);
}

/* The first line of what the pending exception says. It stays pending. */
static const char *describe_exception(update_statics *self)
{
    char line[256];
    base_text text = {0};
    vm_exception_print(&text, vm_thread_current()->exception);
    (void)snprintf(line, sizeof line, "%.*s", (int)strcspn(base_text_string(&text), "\r\n"),
                   base_text_string(&text));
    base_text_free(&text);
    return base_arena_copy_string(&self->program.arena, line);
}

/* ---- Statics that have no value yet ---- */

static void release(slot *at, vm_static_readiness readiness)
{
    at->is_held = false;
    vm_static_set_readiness(at->field, readiness);
}

static void tell_filled(update_statics *self, const subject *owner, slot *at)
{
    tell(self, owner, at, UPDATE_WENT_IN, "initialized for the first time");
    at->is_empty = false;
    release(at, VM_STATIC_READY);
}

/* Takes the pending exception. As after a restart, using the statics throws it, until a patch repairs them.
 */
static void fail(update_statics *self, const subject *owner, batch *part)
{
    const char *exception = describe_exception(self);
    bool has_empty = false;
    EACH_SLOT(at, part)
    has_empty |= at->is_empty;
    if (has_empty) vm_class_fail_statics(owner->class);
    vm_exception_take();
    part->has_failed = true;
    if (!has_empty)
        tell(self, owner, NULL, UPDATE_WARNING, "what was added to its %s threw %s",
             update_title_of(owner->initializer), exception);
    EACH_SLOT(at, part)
    {
        if (!at->is_empty) continue;
        tell(self, owner, at, UPDATE_WARNING, "has no value, since its initializer threw %s", exception);
        release(at, VM_STATIC_FAILED);
    }
}

static bool writes_any(const batch *part, const update_effects *effects, bool empty)
{
    EACH_SLOT(at, part)
    if (at->field && at->is_empty == empty && update_set_has(effects->writes, at->member->field->number))
        return true;
    return false;
}

/* Whether the statement has never run to its end. */
static bool is_new(const subject *owner, const batch *part, uint32_t statement)
{
    const update_effects *effects = &owner->initializer->effects[UPDATE_AFTER][statement];
    EACH_SLOT(at, part)
    if (at->is_empty && at->readiness == VM_STATIC_FAILED &&
        update_set_has(effects->writes, at->member->field->number) && !writes_any(part, effects, false))
        return true;
    return owner->initializer->partners[statement] == UPDATE_NO_PARTNER;
}

/* A module initializer that comes back has run already. */
static bool calls_returning_method(const update_initializer *initializer, uint32_t statement)
{
    const update_statements *body = &initializer->bodies[UPDATE_AFTER];
    const il_instruction *first = &update_op_of(body, &body->list.items[statement], 0)->instruction;
    const update_plan *plan = initializer->assembly->plan;
    for (uint32_t i = 0; first->opcode->action == IL_CALL && i < plan->changes.count; i++)
        if (plan->changes.items[i].rebuilt == first->integer)
            return plan->changes.items[i].kind == UPDATE_RETURNED;
    return false;
}

/* Whether a statement is run for real, with its side effects. One that replaces an old statement must not
 * repeat that one's effects. */
static bool is_addition(const subject *owner, const batch *part, uint32_t statement)
{
    const update_initializer *initializer = owner->initializer;
    const update_effects *effects = &initializer->effects[UPDATE_AFTER][statement];
    if (!is_new(owner, part, statement)) return false;
    if (update_is_module_initializer(initializer)) return !calls_returning_method(initializer, statement);
    if (!part->group->fields.count) return !part->group->has_removals;
    return writes_any(part, effects, true) &&
           !(part->group->has_removals && writes_any(part, effects, false));
}

/* Whether additions are all that the empty statics need. */
static bool is_filled_by_additions(const subject *owner, const batch *part)
{
    const update_indices *statements = &part->group->statements[UPDATE_AFTER];
    for (uint32_t i = 0; i < statements->count; i++)
        if (writes_any(part, &owner->initializer->effects[UPDATE_AFTER][statements->items[i]], true) &&
            !is_addition(owner, part, statements->items[i]))
            return false;
    return true;
}

static void run_addition(update_statics *self, const subject *owner, batch *part, uint32_t statement)
{
    if (part->has_failed || !is_addition(owner, part, statement)) return;
    if (!update_run_statements(self, owner, part, UPDATE_AFTER, &(update_indices){&statement, 1, 1},
                               SHADOW_OVERWRITTEN))
        fail(self, owner, part);
    else if (!part->group->fields.count)
        tell(self, owner, NULL, UPDATE_WENT_IN, "what was added to its %s has run",
             update_title_of(owner->initializer));
    part->fate = CHANGED;
}

/* The empty statics are initialized together with others, which must stay as they are. */
static void fill_apart(update_statics *self, const subject *owner, batch *part)
{
    const update_group *group = part->group;
    update_indices chosen = {0};
    bool is_whole = true;
    for (uint32_t i = 0; i < group->statements[UPDATE_AFTER].count; i++) {
        uint32_t statement = group->statements[UPDATE_AFTER].items[i];
        bool is_needed = writes_any(part, &owner->initializer->effects[UPDATE_AFTER][statement], true);
        if (!group->obstacle || (is_needed && group->can_be_shadowed && is_new(owner, part, statement)))
            BASE_PUSH(&self->program.arena, chosen, statement);
        else
            is_whole &= !is_needed;
    }
    if (!update_run_statements(self, owner, part, UPDATE_AFTER, &chosen, SHADOW_FULL))
        fail(self, owner, part);
    part->fate = CHANGED;
    EACH_SLOT(at, part)
    {
        if (!at->is_empty || !group->obstacle || part->has_failed) continue;
        tell(self, owner, at, is_whole ? UPDATE_WARNING : UPDATE_NO_EFFECT,
             is_whole ? "initialized by a statement that had run before in another form, and %s"
                      : "not wholly initialized, since a statement that has run before would have to run "
                        "again, and %s",
             group->obstacle);
        at->is_empty = false;
        release(at, VM_STATIC_READY);
    }
}

/* ---- Statics that have one ---- */

static void settle(update_statics *self, subject *owner);

/* Settles the classes whose statics the group uses, and returns the strongest outcome among those that it
 * reads. */
static fate settle_sources(update_statics *self, const subject *owner, const update_group *group,
                           bool *has_new_objects)
{
    const update_effects *effects = &group->effects[UPDATE_AFTER];
    update_set used = update_union(&self->program, effects->reads, effects->writes);
    fate most = UNCHANGED;
    UPDATE_EACH(item, used)
    {
        const update_static *known = self->program.statics.items[*item];
        for (uint32_t i = 0; known->group && known->group != group && i < self->subjects.count; i++) {
            subject *source = self->subjects.items[i];
            if (source->initializer != known->group->owner ||
                (source->initializer == owner->initializer && source != owner))
                continue;
            settle(self, source);
            fate result = source->batches[known->group->index].fate;
            *has_new_objects |= result == CHANGED && !known->is_plain;
            most = BASE_MAX(most, result);
        }
    }
    return most;
}

static bool is_to_be_reset(const slot *at)
{
    return at->is_held && at->member->resets && !at->is_empty;
}

/* Why a static does not take the value that was just made, or NULL. */
static const char *find_reason_to_keep(const batch *part, const slot *at)
{
    if (is_to_be_reset(at)) return NULL;
    if (at->member->objection) return at->member->objection;
    if (!part->had_dry_run)
        return part->group->obstacle ? part->group->obstacle : "its old initializer could not run again";
    if (at->is_untouched) return NULL;
    return at->member->field->presence == UPDATE_COMES_BACK
               ? "it has come back with the value that it had"
               : "the app has changed it, or what it was computed from";
}

/* Objects that one initializer made may lead to each other, so they are replaced all together or not at all.
 */
static const slot *find_kept_object(const batch *part)
{
    EACH_SLOT(at, part)
    if (has_value(at) && !at->member->field->is_plain && find_reason_to_keep(part, at)) return at;
    return NULL;
}

static bool is_edit_to(const batch *part, const slot *at)
{
    if (!part->had_dry_run || at->member->field->presence == UPDATE_COMES_BACK)
        return !update_holds_like(at, at->fresh);
    return !update_are_alike(at->field->type, at->old, at->fresh);
}

static void publish(update_statics *self, const subject *owner, batch *part, slot *at)
{
    if (at->fresh) gc_move(at->field->address, at->fresh, at->field->type->size);
    part->fate = CHANGED;
    if (at->is_empty)
        tell_filled(self, owner, at);
    else
        tell(self, owner, at, UPDATE_REINITIALIZED, "took its edited initializer%s%s%s",
             at->member->field->is_plain || !vm_class_holds_references(at->field->type)
                 ? ""
                 : "; whatever holds its old object keeps that",
             part->group->obstacle ? "; ResetOnEdit had it run again, though " : "",
             part->group->obstacle ? part->group->obstacle : "");
}

/* Once the new initializer has run on shadows. An object is replaced only if there is a need, since others
 * may hold it. */
static void take_new_values(update_statics *self, const subject *owner, batch *part, bool has_new_objects)
{
    bool *is_edit = BASE_NEW_ARRAY(&self->program.arena, bool, part->group->members.count);
    EACH_SLOT(at, part)
    {
        /* The app has gone on since the old initializer ran. */
        if (at->is_untouched && at->member->field->presence == UPDATE_STAYS)
            at->is_untouched = update_holds_like(at, at->old);
        is_edit[at - part->slots] =
            at->is_empty ||
            (at->field && (is_edit_to(part, at) || (is_to_be_reset(at) && part->group->is_rewritten)));
        has_new_objects |= is_edit[at - part->slots] && !at->member->field->is_plain;
    }
    const slot *kept = find_kept_object(part);
    EACH_SLOT(at, part)
    {
        bool is_plain = at->member->field->is_plain;
        if (!at->field || !(is_edit[at - part->slots] || (has_new_objects && !is_plain))) continue;
        const char *reason = at->is_empty ? NULL : find_reason_to_keep(part, at);
        if (!reason && kept && !is_plain && !at->is_empty && !is_to_be_reset(at))
            reason = base_arena_printf(&self->program.arena,
                                       "it is initialized together with %s, which kept its own",
                                       kept->field->name);
        if (reason)
            tell_kept(self, owner, part, at, reason);
        else if (at->is_empty || memcmp(at->field->address, at->fresh, at->field->type->size) != 0)
            publish(self, owner, part, at);
    }
}

/* Whether the whole group is to run in its new form. If its objects are to stay, added statics must join
 * those, and not new ones. */
static bool is_to_be_redone(const subject *owner, const batch *part)
{
    bool has_empty = false;
    EACH_SLOT(at, part)
    {
        if (is_to_be_reset(at) && part->group->can_be_shadowed) return true;
        has_empty |= at->is_empty;
    }
    return part->had_dry_run && !(has_empty && find_kept_object(part) && is_filled_by_additions(owner, part));
}

static void redo(update_statics *self, const subject *owner, batch *part, bool has_new_objects)
{
    if (update_run_statements(self, owner, part, UPDATE_AFTER, &part->group->statements[UPDATE_AFTER],
                              SHADOW_ALL)) {
        take_new_values(self, owner, part, has_new_objects);
        return;
    }
    const char *reason =
        base_arena_printf(&self->program.arena, "its new initializer threw %s", describe_exception(self));
    bool has_empty = false;
    EACH_SLOT(at, part)
    {
        if (has_value(at)) tell_kept(self, owner, part, at, reason);
        has_empty |= at->is_empty;
    }
    if (has_empty) fail(self, owner, part);
    vm_exception_take();
}

static void leave_behind(update_statics *self, const subject *owner, batch *part)
{
    const update_group *group = part->group;
    const slot *kept = find_kept_object(part);
    EACH_SLOT(at, part)
    {
        if (!has_value(at)) continue;
        const char *reason = owner->was_ready ? find_reason_to_keep(part, at)
                                              : "its class was being initialized as the patch went in";
        if (!reason) reason = group->obstacle;
        if (!reason && kept)
            reason = base_arena_printf(&self->program.arena,
                                       "it is initialized together with %s, which kept its own",
                                       kept->field->name);
        if (reason) tell_kept(self, owner, part, at, reason);
    }
    if (!group->members.count && group->obstacle)
        tell(self, owner, NULL, UPDATE_NO_EFFECT, "what its %s has done is neither undone nor done again",
             update_title_of(owner->initializer));
}

static void tell_doubt(update_statics *self, const subject *owner, const batch *part)
{
    EACH_SLOT(at, part)
    if (has_value(at) && !at->member->objection)
        tell(self, owner, at, UPDATE_WARNING, "kept its value, which the edit may bear on, since %s",
             part->group->obstacle);
}

/* ---- Classes ---- */

/* After the group's last statement. Additions have run by then. */
static void finish(update_statics *self, const subject *owner, batch *part)
{
    const update_group *group = part->group;
    bool has_new_objects = false;
    fate sources = settle_sources(self, owner, group, &has_new_objects);
    if (is_to_be_redone(owner, part)) {
        bool has_empty = false;
        EACH_SLOT(at, part)
        has_empty |= at->is_empty;
        if (group->is_edited || group->effects[UPDATE_AFTER].may_be_edited || sources == CHANGED || has_empty)
            redo(self, owner, part, has_new_objects);
    } else {
        if (group->is_edited || (group->is_outdated && sources == CHANGED))
            leave_behind(self, owner, part);
        else if (group->is_outdated && group->obstacle && group->effects[UPDATE_AFTER].may_be_edited)
            tell_doubt(self, owner, part);
        if (!is_filled_by_additions(owner, part)) fill_apart(self, owner, part);
    }
    EACH_SLOT(at, part)
    {
        if (sources == LEFT_BEHIND && part->fate == UNCHANGED && has_value(at))
            tell(self, owner, at, UPDATE_NO_EFFECT,
                 "kept its value, since a static that it is computed from did");
        if (at->is_empty && !part->has_failed) tell_filled(self, owner, at);
        if (at->is_held) release(at, VM_STATIC_READY);
    }
    if (sources == LEFT_BEHIND) part->fate = BASE_MAX(part->fate, LEFT_BEHIND);
}

/* False if another thread is still in the class's static constructor. */
static bool await_constructor(vm_class *class)
{
    for (int waited = 0; waited < PATIENCE_MILLISECONDS && vm_class_is_starting_elsewhere(class); waited++)
        base_thread_sleep(1);
    return !vm_class_is_starting_elsewhere(class);
}

/* In the order of the static constructor's statements. Another class is settled when a statement first uses
 * it. */
static void settle(update_statics *self, subject *owner)
{
    const update_initializer *initializer = owner->initializer;
    if (owner->is_settled || !owner->had_started) return;
    owner->is_settled = true;
    if (!await_constructor(owner->class)) {
        tell(self, owner, NULL, UPDATE_RUNS_OLD_CODE,
             "its static constructor is still running in its old form, and initializes no added static");
        return;
    }
    if (!BASE_LOAD_ACQUIRE(&owner->class->initialized) && vm_class_forget_failure(owner->class)) {
        tell(self, owner, NULL, UPDATE_REINITIALIZED, "its %s had thrown, and starts over at the next use",
             update_title_of(initializer));
        return;
    }
    for (uint32_t i = 0; i < initializer->groups.count; i++)
        update_find_fields(owner, &owner->batches[i]);
    for (uint32_t i = 0; i < initializer->groups.count; i++)
        if (!owner->batches[i].group->statements[UPDATE_AFTER].count) finish(self, owner, &owner->batches[i]);
    for (uint32_t i = 0; i < initializer->bodies[UPDATE_AFTER].list.count; i++) {
        const update_group *group = initializer->group_of[i];
        batch *part = &owner->batches[group->index];
        if (is_addition(owner, part, i) && !is_to_be_redone(owner, part) &&
            is_filled_by_additions(owner, part)) {
            settle_sources(self, owner, group, &(bool){false});
            run_addition(self, owner, part, i);
        }
        if (i == BASE_LAST(group->statements[UPDATE_AFTER])) finish(self, owner, part);
    }
}

/* The patch is in, so lack of memory only makes the report incomplete. This may be called from the app's
 * code, whose frames must not be jumped over. */
static void settle_safely(update_statics *self, subject *owner)
{
    jmp_buf outer;
    memcpy(outer, self->program.on_failure, sizeof outer);
    if (setjmp(self->program.on_failure))
        self->report->failed = true;
    else
        settle(self, owner);
    memcpy(self->program.on_failure, outer, sizeof outer);
}

void update_fill_on_demand(vm_static_filler *filler, vm_class *class)
{
    update_statics *self = (update_statics *)filler;
    subject *owner = update_find_subject(self, class);
    if (owner) settle_safely(self, owner);
}

/* A class that was not seen before the commit ran its old constructor if that has missed a static. */
static void add_latecomers(update_statics *self)
{
    uint32_t seen = self->subjects.count;
    if (setjmp(self->program.on_failure)) return;
    update_add_subjects(self);
    for (uint32_t i = seen; i < self->subjects.count; i++) {
        subject *owner = self->subjects.items[i];
        owner->was_ready = false;
        if (!await_constructor(owner->class) || !BASE_LOAD_ACQUIRE(&owner->class->initialized)) continue;
        for (uint32_t j = 0; j < owner->initializer->groups.count; j++) {
            update_find_fields(owner, &owner->batches[j]);
            EACH_SLOT(at, &owner->batches[j])
            owner->had_started |= at->is_empty;
        }
    }
}

void update_statics_settle(update_statics *self)
{
    if (self->initializers.count) add_latecomers(self);
    /* Classes that had failed come first, since any initializer may use them, and module initializers next.
     */
    for (int pass = 0; pass < 3; pass++) {
        for (uint32_t i = self->subjects.count; i-- > 0;) { /* In the order in which they were loaded. */
            subject *owner = self->subjects.items[i];
            if (pass == 2 || (pass ? update_is_module_initializer(owner->initializer) : !owner->was_ready))
                settle_safely(self, owner);
        }
    }
}
