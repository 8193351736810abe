#include "update/patch/running.h"

#include "update/patch/identity/identity.h"
#include "vm/loader/module.h"
#include "vm/threads/stack.h"
#include "vm/types/name.h"

typedef struct survey {
    update_plan *plan;
    vm_module *module;
    const tier_frames *frames;
} survey;

/* NULL unless the patch gives the method a new body. */
static const update_change *change_of(const survey *self, const vm_method *method)
{
    for (uint32_t i = 0; method->module == self->module && i < self->plan->changes.count; i++) {
        const update_change *change = &self->plan->changes.items[i];
        if (change->has_new_body && change->live == method->token) return change;
    }
    return NULL;
}

/* A local function whose captured variables changed is another method, which only the new body calls. */
static void report_local_functions(const survey *self, const meta_body *body)
{
    update_plan *plan = self->plan;
    for (il_token_walk walk = {0}; il_next_token(body, &walk);) {
        meta_token callee = update_definition_of(&plan->live, walk.token);
        if (!callee || update_role_of(&plan->live, callee) != UPDATE_LOCAL_FUNCTION ||
            update_twin_of(&plan->live, callee))
            continue;
        bool follows = false;
        for (uint32_t i = 0; i < plan->changes.count; i++)
            follows |= plan->changes.items[i].live == callee && plan->changes.items[i].follows_successor;
        if (!follows)
            update_report_add(plan->report, UPDATE_RUNS_OLD_CODE, plan->live.image, callee,
                              "its parameters or what it captures changed, and a call that is running still "
                              "uses its old form");
    }
}

static void report_frame(const survey *self, const vm_method *method, const meta_body *body,
                         const char *obstacle)
{
    update_report_add(self->plan->report, UPDATE_RUNS_OLD_CODE, self->module->image, method->token,
                      "%s%sa call that is running finishes in its old body", obstacle ? obstacle : "",
                      obstacle ? ", so " : "");
    if (body) report_local_functions(self, body);
}

/* After a rollback, a frame may be in the very code that is current again. */
static bool is_same_code(update_plan *plan, const update_outline *old, const update_outline *edited)
{
    bool is_same = old->flow.ops.count == edited->flow.ops.count;
    for (uint32_t op = 0; is_same && op < old->flow.ops.count; op++) {
        const il_instruction *our = update_instruction_at(old, op),
                             *their = update_instruction_at(edited, op);
        is_same = our->opcode == their->opcode &&
                  (our->opcode->operand == IL_OPERAND_TOKEN
                       ? update_same_token(plan, (meta_token)our->integer, (meta_token)their->integer)
                       : our->integer == their->integer);
    }
    return is_same;
}

/* The loop at whose head a frame will move. If there is none, and it is in a loop, gives the reason. */
static const update_loop *find_exit(const update_routes *routes, uint32_t offset, const char **obstacle)
{
    for (uint32_t i = 0; i < routes->loops.count; i++) {
        const update_loop *loop = &routes->loops.items[i];
        if (offset != UINT32_MAX && (offset < loop->start || offset >= loop->end)) continue;
        if (!loop->obstacle) return loop;
        if (!*obstacle) *obstacle = loop->obstacle;
    }
    return NULL;
}

static void see_to_version(const survey *self, const tier_sample *first, const update_change *change)
{
    update_plan *plan = self->plan;
    const meta_body *body = tier_old_body(first->version);
    update_outline old, edited;
    update_routes routes = {0};
    if (body && !change->follows_successor &&
        update_outline_body(plan, &plan->live, change->live, body, &old) &&
        update_outline_method(plan, &plan->rebuilt, change->rebuilt, &edited)) {
        routes = update_find_routes(plan, change->rebuilt, &old, &edited, first->version);
        if (!tier_set_routes(first->version, routes.routes.items, routes.routes.count))
            longjmp(plan->on_failure, 1);
        if (is_same_code(plan, &old, &edited)) return;
    }
    for (const tier_sample *seen = first; seen < self->frames->samples + self->frames->count; seen++) {
        const char *obstacle = NULL;
        if (seen->version != first->version) continue;
        const update_loop *loop = find_exit(&routes, seen->il_offset, &obstacle);
        if (!loop) {
            report_frame(self, seen->method, body, obstacle);
            continue;
        }
        update_report_add(
            plan->report, UPDATE_WENT_IN, plan->rebuilt.image, change->rebuilt,
            "changed, and a call that is running goes on in the new body at the next round of its loop");
        if (loop->skips_an_edit)
            update_report_add(
                plan->report, UPDATE_WARNING, plan->rebuilt.image, change->rebuilt,
                "the code before its loop changed, and a call that is running does not run that again");
    }
}

static void see_to_frames(const survey *self)
{
    for (uint32_t i = 0; i < self->frames->count; i++) {
        const tier_sample *seen = &self->frames->samples[i];
        const update_change *change = change_of(self, seen->method);
        bool is_first = true;
        for (uint32_t j = 0; j < i; j++)
            is_first &= self->frames->samples[j].version != seen->version;
        meta_body body;
        if (change && seen->host && !seen->place)
            update_report_add(
                self->plan->report, UPDATE_RUNS_OLD_CODE, self->module->image, change->live,
                "it is inlined in %s, whose optimized loop may keep the old body until it makes a call",
                vm_method_name(seen->host).text);
        else if (change && seen->host)
            report_frame(self, seen->method, NULL, "it is inlined");
        else if (change && !seen->version)
            report_frame(self, seen->method,
                         meta_read_file_body(self->module->image, change->live, &body, NULL) ? &body : NULL,
                         "it is native code");
        else if (change && is_first)
            see_to_version(self, seen, change);
    }
    /* In native code, only the thread's own calls can be told apart where they are inlined. */
    for (vm_frame frame = {0}; vm_stack_next(&frame);)
        if (frame.inlined && change_of(self, frame.method))
            report_frame(self, frame.method, NULL, "it is inlined");
}

static bool is_in_use(const vm_class *machine)
{
    return machine->arguments || BASE_LOAD_ACQUIRE(&machine->stage) == VM_STAGE_LOADED;
}

/* A lambda or a state machine that no code has asked for has no delegate, and no call. */
static void see_to_leftovers(const survey *self)
{
    for (uint32_t i = 0; i < self->plan->leftovers.count; i++) {
        const update_leftover *leftover = &self->plan->leftovers.items[i];
        const void *made = BASE_LOAD_ACQUIRE(vm_module_slot(self->module, leftover->live));
        if (made && (meta_token_table(leftover->live) != META_TABLE_TYPEDEF || is_in_use(made)))
            update_report_add(self->plan->report, UPDATE_RUNS_OLD_CODE, self->module->image, leftover->live,
                              "%s", leftover->reason);
    }
}

void update_see_to_running_code(const update_part *part, const tier_frames *frames)
{
    update_plan *plan = part->plan;
    survey self = {plan, part->assembly->module, frames};
    see_to_leftovers(&self);
    plan->arena.on_failure = &plan->on_failure;
    if (setjmp(plan->on_failure))
        plan->report->failed = true;
    else
        see_to_frames(&self);
    plan->arena.on_failure = NULL;
}
