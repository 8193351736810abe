/* Walking native frames, for stack traces and the first pass. A vm_frame's position is the module_frame, its
 * cursor the site, and its `inlined` the module_inlined_record that it shows, if any. */
#include "module/internal.h"
#include "vm/exceptions/exception.h"
#include "vm/objects/object.h"
#include "vm/types/dispatch.h"

static const module_binding *binding_at(const vm_frame *frame)
{
    return module_binding_of(((const module_frame *)frame->position)->cells);
}

/* Shows an inlined call, or with MODULE_NONE the body's own method. One that cannot be found is left out. */
static void describe(vm_frame *frame, uint32_t index, uint32_t il_offset)
{
    const module_binding *binding = binding_at(frame);
    const module_inlined_record *table = (const void *)(binding->module->words + binding->body->inlined);
    for (; index != MODULE_NONE; index = table[index].caller) {
        frame->method = module_resolve_for(binding, table[index].method, NULL);
        if (frame->method) break;
        il_offset = table[index].caller_il_offset;
    }
    frame->inlined = index == MODULE_NONE ? NULL : &table[index];
    if (!frame->inlined) frame->method = binding->method;
    frame->il_offset = il_offset;
}

bool module_next_frame(vm_frame *frame)
{
    const module_inlined_record *inlined = frame->inlined;
    if (inlined) {
        describe(frame, inlined->caller, inlined->caller_il_offset);
        return true;
    }
    const module_activation *activation = (const module_activation *)frame->activation;
    const module_frame *next =
        frame->position ? ((const module_frame *)frame->position)->caller : activation->innermost;
    if (next == &activation->base) return false;

    frame->position = next;
    const module_binding *binding = binding_at(frame);
    const module_site_record *site =
        (const module_site_record *)(binding->module->words + binding->body->sites) + next->site;
    frame->cursor = site;
    describe(frame, site->inlined, site->il_offset);
    return true;
}

/* ---- Filters. Each runs above an activation that swallows what is thrown in it. ---- */

static bool base_next_frame(vm_frame *frame)
{
    bool is_first = !frame->position;
    frame->position = frame->activation;
    return is_first;
}

static uintptr_t base_find_handler(const vm_frame *frame, obj_object *exception)
{
    (void)exception;
    return (uintptr_t)frame->activation;
}

static bool filter_accepts(module_filter *filter, module_frame *outer, obj_object *exception)
{
    static const vm_activation_kind base_kind = {base_next_frame, base_find_handler};
    vm_thread *thread = outer->thread;
    vm_activation base = {thread->activation, &base_kind};
    thread->activation = &base;
    module_activation activation;
    module_activation_enter(&activation, &module_runtime_table, thread);
    uint32_t verdict = filter(&activation.base, (module_word)exception, outer);
    thread->activation = base.parent;
    return !vm_exception_take() && verdict;
}

uintptr_t module_find_handler(const vm_frame *frame, obj_object *exception)
{
    if (frame->inlined) return 0; /* An inlined call's clauses are searched with those of the real frame. */
    module_frame *record = (module_frame *)frame->position;
    const module_binding *binding = binding_at(frame);
    const module_clause_record *clauses = (const void *)(binding->module->words + binding->body->clauses);
    const module_site_record *site = frame->cursor;
    for (uint32_t index = site->clause; index != MODULE_NONE; index = clauses[index].outer) {
        const module_clause_record *clause = &clauses[index];
        bool catches =
            clause->filter
                ? filter_accepts((module_filter *)module_binding_function(binding, clause->filter), record,
                                 exception)
                : vm_class_derives_from(exception->class, (vm_class *)record->cells[clause->class_cell]);
        if (catches) return module_catch_target(record, index);
    }
    return 0;
}
