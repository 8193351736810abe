/* Applies a patch. All that can fail comes first, and changes nothing that the app can see. Then the world is
 * stopped for a moment, in which the drafts are committed and the code that they outdate is retired. */
#include "corelib/reflection/caches.h"
#include "corelib/reflection/patch.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "metadata/manifest.h"
#include "metadata/validate.h"
#include "module/module.h"
#include "tier/patch.h"
#include "update/patch/running.h"
#include "update/patch/state/statics.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/context_life.h"
#include "vm/loader/module.h"
#include "vm/threads/thread.h"

#include <strings.h>

typedef struct patch {
    update_part *parts;
    size_t count;
    update_switch whole;
    update_report *report;
    base_error *error;
    tier_patch code;
    tier_frames frames;
    update_statics *statics;
    vm_hierarchy reflected;                /* Classes whose reflection data changed. */
    BASE_VECTOR(vm_class *) changed_types; /* What handlers are told of. */
} patch;

static base_mutex lock = BASE_MUTEX_INIT;
static vm_thread *patching_thread;

/* ---- Planning. Each phase adds its reasons and goes on, and fails only for want of memory ---- */

static bool refuse_or_fail(patch *self)
{
    if (self->error->kind == BASE_ERROR_OUT_OF_MEMORY) return false;
    update_report_add(self->report, UPDATE_REFUSED, NULL, 0, "%s", self->error->message);
    return true;
}

/* The default context comes first, also if the assembly is only on its path so far. */
static const char *find_target(const patch *self, update_part *part, const vm_assembly_name *name)
{
    bool is_whole = self->whole.on_switch != NULL;
    for (vm_context_walk walk = {0}; vm_context_next(&walk);) {
        vm_assembly *assembly = vm_context_find_assembly(walk.context, name);
        if (!assembly) continue;
        if (part->assembly && is_whole) return "several load contexts have it, so it takes a restart";
        if (part->assembly) return "several load contexts have it, so the patch must say which is meant";
        part->assembly = assembly;
        gc_store(&part->owner, walk.owner);
        if (walk.context == vm_context_default() && !is_whole) break;
    }
    if (!part->assembly) part->assembly = update_bind(vm_context_default(), name->name, NULL, self->error);
    return NULL;
}

static const char *judge_target(patch *self, update_part *part)
{
    vm_assembly_name name = vm_assembly_name_at(part->image, META_ASSEMBLY_TOKEN);
    if (!*name.name) return "it has no assembly manifest";
    if (manifest_has_attribute(part->image, META_ASSEMBLY_TOKEN, MANIFEST_REFERENCE_ASSEMBLY))
        return "it is a reference assembly, which has no code";
    part->assembly = part->input->target;
    gc_store(&part->owner, part->assembly ? part->assembly->context->owner : NULL);
    const char *reason = part->assembly ? NULL : find_target(self, part, &name);
    if (reason || !part->assembly) return reason;
    if (strcasecmp(part->assembly->name, name.name) != 0)
        return "the assembly to be patched has another name";
    if (part->assembly->is_framework) return "the class library cannot be patched";
    for (const update_part *other = self->parts; other != part; other++)
        if (other->assembly == part->assembly) return "it is in the patch twice";
    return NULL;
}

static bool open_part(patch *self, update_part *part)
{
    base_text label = {0};
    base_text_printf(&label, self->count > 1 ? "DLL %zu of the patch" : "the patch",
                     (size_t)(part - self->parts) + 1);
    meta_image *image =
        meta_open_borrowed(part->input->bytes, part->input->size, base_text_string(&label), self->error);
    base_text_free(&label);
    if (!image || !meta_validate(image, self->error)) {
        meta_close(image);
        return refuse_or_fail(self);
    }
    part->image = image;
    self->error->kind = BASE_ERROR_NONE;
    const char *reason = part->input->symbols_size > BASE_MAX_FILE_SIZE ? "its symbols are too large"
                                                                        : judge_target(self, part);
    if (self->error->kind == BASE_ERROR_OUT_OF_MEMORY) return false;
    if (!reason) return true;
    update_report_add(self->report, UPDATE_REFUSED, image, 0, "%s", reason);
    meta_close(image);
    *part = (update_part){0};
    return true;
}

static bool plan_part(patch *self, update_part *part)
{
    part->plan = base_allocate(sizeof *part->plan);
    if (!part->plan) return base_fail_out_of_memory(self->error);
    part->neighbours = (update_neighbours){part, self->parts, self->count};
    part->plan->neighbours = &part->neighbours;
    part->plan->is_same_import = update_is_same_import;
    if (!update_plan_make(part->plan, part->assembly->module->image, part->image, tier_next_edition(),
                          self->report, self->error))
        return refuse_or_fail(self);
    return update_check_imports(part, self->parts, self->count, self->report, self->error);
}

/* NULL if no part is for an assembly that the app has. */
static vm_context *home_context(const patch *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->parts[i].assembly) return self->parts[i].assembly->context;
    return NULL;
}

static bool plan_all(patch *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (!open_part(self, &self->parts[i])) return false;
    for (update_part *part; (part = update_next_to_plan(self->parts, self->count));)
        if (!plan_part(self, part)) return false;
    for (size_t i = 0; i < self->count; i++) {
        update_part *part = &self->parts[i];
        if (part->image && !home_context(self))
            update_report_add(self->report, UPDATE_REFUSED, part->image, 0,
                              "the app has no assembly of that name");
    }
    if (self->report->failed) return base_fail_out_of_memory(self->error);
    return !update_is_refused(self->report) ||
           base_fail(self->error, BASE_ERROR_NOT_SUPPORTED, "The patch was refused");
}

/* ---- Preparing ---- */

/* The live type that has changed or has a changed member. 0 for one that is added. */
static meta_token type_of_change(update_plan *plan, const update_change *change)
{
    if (change->live)
        return meta_token_table(change->live) == META_TABLE_TYPEDEF
                   ? change->live
                   : meta_owner(plan->live.image, change->live);
    if (meta_token_table(change->rebuilt) == META_TABLE_TYPEDEF) return 0;
    return update_row_of(&plan->rebuilt, meta_owner(plan->rebuilt.image, change->rebuilt))->twin;
}

/* Code that was compiled before a method went away may lack what its statics need now. */
static bool prepare_body(patch *self, vm_module *module, const update_change *change)
{
    if (!change->has_new_body &&
        (change->kind != UPDATE_RETURNED || meta_token_table(change->live) != META_TABLE_METHODDEF))
        return true;
    vm_method *method = vm_module_method(module, change->live, self->error);
    if (!method) return false;
    return (base_map_put(&self->code.new_bodies, (uintptr_t)method, method) && module_revoke_body(method)) ||
           base_fail_out_of_memory(self->error);
}

/* No code has folded a cast whose result a class's new interface would change: see vm_patch_may_allow_cast. A
 * struct's casts are folded everywhere, and so are those that succeed. */
static void prepare_interfaces(patch *self, vm_class *class, bool loses_one)
{
    const meta_image *image = class->module->image;
    meta_token method;
    self->code.new_dispatch.has_new_interfaces = true;
    /* An interface that a parent has too may now lead to this class's own methods. */
    for (uint32_t i = 0; (method = meta_member_at(image, class->token, META_TABLE_METHODDEF, i)); i++)
        if (meta_flags(image, method) & META_METHOD_VIRTUAL) module_revoke_dispatch(meta_name(image, method));
    if (!loses_one && !vm_class_is(class, VM_CLASS_VALUE_TYPE)) return;
    self->code.outdates_all = true;
    module_revoke_casts(class);
}

static bool prepare_change(patch *self, const update_part *part, const update_change *change)
{
    update_plan *plan = part->plan;
    vm_module *module = part->assembly->module;
    meta_token type = type_of_change(plan, change);
    const meta_image *image = change->rebuilt ? part->image : module->image;
    meta_token token = change->rebuilt ? change->rebuilt : change->live;
    if (!prepare_body(self, module, change)) return false;
    if (change->changes_dispatch) module_revoke_dispatch(meta_name(image, token));

    /* Adding or removing a nested type changes the enclosing type's reflection data. */
    if (meta_token_table(token) == META_TABLE_TYPEDEF && change->kind != UPDATE_CHANGED) {
        meta_token enclosing = meta_enclosing_type(image, token);
        const update_row *row =
            enclosing && change->rebuilt ? update_row_of(&plan->rebuilt, enclosing) : NULL;
        meta_token home = !row ? enclosing : row->is_added ? 0 : row->twin;
        vm_class *class = home ? vm_module_class(module, home, self->error) : NULL;
        if (home && !class) return false;
        if (class && !vm_hierarchy_add(&self->reflected, class)) return base_fail_out_of_memory(self->error);
    }
    if (!type) return true;
    vm_class *class = vm_module_class(module, type, self->error);
    if (!class) return false;
    if (change->has_new_interfaces) prepare_interfaces(self, class, change->loses_interface);
    bool only_body = change->kind == UPDATE_CHANGED && !change->relations && !change->has_new_flags &&
                     !change->has_new_name;
    return ((only_body || vm_hierarchy_add(&self->reflected, class)) &&
            (!change->changes_dispatch || vm_hierarchy_add(&self->code.new_dispatch, class))) ||
           base_fail_out_of_memory(self->error);
}

static bool prepare_symbols(patch *self, update_part *part)
{
    vm_assembly *assembly = part->assembly;
    if (!assembly->patch_symbols)
        BASE_STORE_RELEASE(&assembly->patch_symbols,
                           vm_context_allocate_scanned(assembly->context, sizeof(obj_object *)));
    if (!assembly->patch_symbols) return base_fail_out_of_memory(self->error);
    meta_blob bytes = {part->input->symbols, (uint32_t)part->input->symbols_size};
    bool is_embedded = !bytes.bytes && meta_get_debug_info(part->image).embedded_pdb.size;
    if (!bytes.bytes && !is_embedded) return true;

    meta_range methods = meta_table_rows(part->image, META_TABLE_METHODDEF);
    uint32_t most = meta_row_count(assembly->module->image, META_TABLE_METHODDEF);
    for (meta_token method = methods.first; method < methods.end; method++)
        most = BASE_MAX(most, meta_token_row(update_row_of(&part->plan->rebuilt, method)->twin));
    meta_token *tokens;
    gc_store(&part->symbols, corelib_new_patch_symbols(assembly, is_embedded ? part->image->file : bytes,
                                                       is_embedded, most + 1, &tokens));
    if (!part->symbols) {
        vm_exception_take();
        return base_fail_out_of_memory(self->error);
    }
    for (meta_token method = methods.first; method < methods.end; method++)
        tokens[meta_token_row(update_row_of(&part->plan->rebuilt, method)->twin)] = method;
    return true;
}

static bool prepare_part(patch *self, update_part *part)
{
    for (uint32_t i = 0; i < part->plan->changes.count; i++)
        if (!prepare_change(self, part, &part->plan->changes.items[i])) return false;
    for (const meta_patched_body *body = *meta_draft_outdated_bodies(&part->plan->draft); body;
         body = body->next_outdated)
        if (!BASE_PUSH(NULL, self->code.extents, (gc_extent){body, body->size, false}))
            return base_fail_out_of_memory(self->error);
    /* A type's name is part of those of its arrays, and of the framework's generic types over it. */
    self->reflected.has_all |= update_note_renames(part->plan);
    return prepare_symbols(self, part);
}

static bool prepare_all(patch *self)
{
    self->statics = update_statics_prepare(self->parts, self->count, self->report);
    if (!self->statics) return base_fail_out_of_memory(self->error);
    for (size_t i = 0; i < self->count; i++)
        if (self->parts[i].plan && !prepare_part(self, &self->parts[i])) return false;
    /* New assemblies in the patch are loaded last, since that cannot be undone. */
    for (size_t i = 0; i < self->count; i++) {
        const update_input *input = self->parts[i].input;
        if (self->parts[i].plan) continue;
        update_report_change(self->report, self->parts[i].image, 0,
                             "the app did not have this DLL, and has loaded it");
        if (!vm_assembly_load_bytes(home_context(self), input->bytes, input->size, input->symbols,
                                    input->symbols_size, "a DLL of the patch", self->error))
            return false;
    }
    return true;
}

/* ---- Committing ---- */

static void commit_with_world_stopped(void *argument)
{
    patch *self = argument;
    for (size_t i = 0; i < self->count; i++) {
        update_part *part = &self->parts[i];
        if (!part->plan) continue;
        meta_draft_commit(&part->plan->draft);
        gc_store(part->assembly->patch_symbols, part->symbols);
    }
    tier_patch_commit(&self->code);
    tier_frames_find(&self->frames);
    update_statics_note_commit(self->statics);
}

static void tidy_part(const patch *self, const update_part *part)
{
    bool has_new_flags = false;
    for (uint32_t i = 0; i < part->plan->changes.count; i++)
        has_new_flags |= part->plan->changes.items[i].has_new_flags;
    if (has_new_flags) vm_module_refresh(part->assembly->module);
    for (meta_patched_body **link = meta_draft_outdated_bodies(&part->plan->draft), *body; (body = *link);) {
        if (gc_extent_is_held(self->code.extents.items, self->code.extents.count, body)) {
            link = &body->next_outdated;
        } else {
            *link = body->next_outdated;
            base_free(body);
        }
    }
}

static bool commit(patch *self)
{
    if (!update_statics_hold(self->statics, &self->code.new_values))
        return base_fail_out_of_memory(self->error);
    bool is_ready = tier_patch_begin(&self->code) && tier_frames_begin(&self->frames, &self->code);
    if (is_ready) {
        vm_dispatch_suspend(&self->code.new_dispatch);
        module_forget_dispatch();
        gc_inspect_stacks(self->code.extents.items, self->code.extents.count, commit_with_world_stopped,
                          self);
        for (size_t i = 0; i < self->count; i++)
            if (self->parts[i].plan) tidy_part(self, &self->parts[i]);
        vm_dispatch_resume();
        tier_frames_identify(&self->frames, &self->code);
        for (size_t i = 0; i < self->count; i++)
            if (self->parts[i].plan) update_see_to_running_code(&self->parts[i], &self->frames);
    }
    tier_frames_end(&self->frames);
    tier_patch_end(&self->code);
    return is_ready || base_fail_out_of_memory(self->error);
}

/* ---- Telling the app ---- */

static void forget_old_build(const patch *self)
{
    corelib_forget_classes(&self->reflected);
    if (self->code.new_dispatch.has_new_interfaces && corelib_choose_comparers_again()) tier_outdate_all();
    for (size_t i = 0; i < self->count; i++)
        if (self->parts[i].plan && self->parts[i].plan->has_new_resources) corelib_forget_resources();
}

/* The type that a programmer would say has changed. The patch is in, so what fails is just left out. */
static void list_changed_type(patch *self, const update_part *part, const update_change *change)
{
    const meta_image *image = part->assembly->module->image;
    meta_token type = type_of_change(part->plan, change);
    if (change->kind == UPDATE_ADDED && !type)
        type = update_row_of(&part->plan->rebuilt, change->rebuilt)->twin;
    for (int depth = 0; type && meta_name(image, type)[0] == '<' && depth < BASE_MAX_NESTING_DEPTH; depth++)
        type = meta_enclosing_type(image, type);
    vm_class *class =
        type && !meta_is_removed(image, type) ? vm_module_class(part->assembly->module, type, NULL) : NULL;
    for (uint32_t i = self->changed_types.count; class && i-- > 0;)
        if (self->changed_types.items[i] == class) return;
    if (class) BASE_PUSH(NULL, self->changed_types, class);
}

static bool apply_alone(patch *self)
{
    bool is_applied = plan_all(self) && prepare_all(self) && commit(self);
    if (is_applied) vm_note_code_change();
    if (is_applied) forget_old_build(self);
    if (is_applied && self->whole.on_switch) gc_run_outside(self->whole.on_switch, self->whole.user_data);
    if (is_applied) update_statics_settle(self->statics);
    update_statics_free(self->statics);
    for (size_t i = 0; i < self->count; i++) {
        update_part *part = &self->parts[i];
        for (uint32_t j = 0; is_applied && part->plan && j < part->plan->changes.count; j++)
            list_changed_type(self, part, &part->plan->changes.items[j]);
        if (part->plan) update_plan_free(part->plan);
        base_free(part->plan);
        meta_close(part->image);
    }
    base_map_free(&self->code.new_bodies);
    base_map_free(&self->code.new_values);
    base_map_free(&self->code.new_dispatch.definitions);
    base_map_free(&self->reflected.definitions);
    BASE_VECTOR_FREE(self->code.extents);
    return is_applied;
}

bool update_apply(const update_input *inputs, size_t count, update_switch whole, update_report *report,
                  base_error *error)
{
    /* Planning may load an assembly, and so run the app's handlers for that. */
    if (BASE_LOAD_RELAXED(&patching_thread) == vm_thread_current()) {
        update_report_add(report, UPDATE_REFUSED, NULL, 0, "this thread is in the middle of another patch");
        return base_fail(error, BASE_ERROR_NOT_SUPPORTED, "The patch was refused");
    }
    patch self = {.parts = gc_root_allocate(count * sizeof(update_part)),
                  .count = count,
                  .whole = whole,
                  .report = report,
                  .error = error};
    if (!self.parts) return base_fail_out_of_memory(error);
    for (size_t i = 0; i < count; i++)
        self.parts[i].input = &inputs[i];

    base_mutex_lock(&lock);
    BASE_STORE_RELAXED(&patching_thread, vm_thread_current());
    vm_contexts_thin_out();
    bool is_applied = apply_alone(&self);
    BASE_STORE_RELAXED(&patching_thread, NULL);
    base_mutex_unlock(&lock);

    if (is_applied) corelib_call_update_handlers(self.changed_types.items, self.changed_types.count);
    BASE_VECTOR_FREE(self.changed_types);
    gc_root_free(self.parts);
    return is_applied;
}
