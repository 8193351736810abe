/* Making one version of a method's code. */
#include "compiler/build.h"
#include "compiler/import.h"
#include "compiler/print.h"
#include "gc/handle.h"
#include "tier/state.h"
#include "vm/debugger.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/loader/patch.h"
#include "vm/types/name.h"

#include <string.h>

typedef struct request {
    tier_state *state;
    tier_stage stage;
    uint32_t start;
    const tier_version *origin;
    uint32_t generation;
    tier_version *version; /* What has been made so far. */
    const vm_probes *probes;
    bool wants_machine_code;
    BASE_VECTOR(gc_handle *) constants; /* The collector does not scan the IR. */
} request;

static const opt_profile *find_profile(void *context BASE_UNUSED, vm_method *method)
{
    const tier_state *state = BASE_LOAD_ACQUIRE(&method->tier);
    return state ? BASE_LOAD_ACQUIRE(&state->profile) : NULL;
}

static ir_function *import(const request *r, base_arena *scratch, base_error *error)
{
    ir_function *function = ir_function_new(scratch, r->state->method);
    function->fixed_slots = r->stage != TIER_OPTIMIZED;
    function->records_assumptions = r->stage == TIER_OPTIMIZED;
    ir_import_options options = {
        .starts_in_loop = r->start != TIER_AT_ENTRY, .loop_offset = r->start, .probes = r->probes};
    if (!ir_import(function, &options, error)) return NULL;
    for (uint32_t i = 0; options.starts_in_loop && i < r->origin->escaped_count; i++) {
        /* They are another body's if a patch intervened. */
        if (r->origin->escaped[i] >= function->variables.count) break;
        function->variables.items[r->origin->escaped[i]]->flags |= IR_ADDRESSED | IR_ESCAPED;
    }
    return function;
}

/* NULL with no error if a patch intervened. */
static opt_profile *make_profile(const ir_function *function, const request *r, base_error *error)
{
    tier_state *state = r->state;
    if (r->start != TIER_AT_ENTRY) {
        /* The profile needs room for the code before the loop too. */
        ir_function *whole = ir_function_new(function->arena, state->method);
        if (!ir_import(whole, NULL, error)) return NULL;
        function = whole;
    }
    opt_profile *made = opt_profile_new(function);
    if (!made) return base_fail_out_of_memory(error), NULL;
    base_mutex_lock(&tier_lock);
    if (!state->profile && r->generation == tier_generation) {
        made->next = state->profiles;
        made->body_number = state->body_number;
        state->profiles = made;
        BASE_STORE_RELEASE(&state->profile, made);
    }
    opt_profile *profile = state->profile;
    base_mutex_unlock(&tier_lock);
    if (profile != made) base_free(made);
    return profile;
}

static bool instrument(ir_function *function, const request *r, base_error *error)
{
    opt_profile *profile = BASE_LOAD_ACQUIRE(&r->state->profile);
    if (!profile) profile = make_profile(function, r, error);
    if (profile) opt_instrument(function, profile);
    return profile != NULL;
}

static void show(const ir_function *function)
{
    base_text text = {0};
    ir_print(&text, function);
    for (const char *line = base_text_string(&text), *end; (end = strchr(line, '\n')); line = end + 1)
        vm_log(VM_LOG_WARNING, "%.*s", (int)(end - line), line);
    base_text_free(&text);
}

static bool keep_constant(void *context, void *object)
{
    request *r = context;
    gc_handle *handle = gc_handle_new(GC_HANDLE_STRONG, object);
    if (handle && BASE_PUSH(NULL, r->constants, handle)) return true;
    gc_handle_free(handle);
    return false;
}

static void release_constants(request *r)
{
    for (uint32_t i = 0; i < r->constants.count; i++)
        gc_handle_free(r->constants.items[i]);
    BASE_VECTOR_FREE(r->constants);
}

static bool optimize(ir_function *function, request *r, base_error *error)
{
    tier_settings settings = tier_current_settings();
    opt_config config = {.target = r->wants_machine_code ? OPT_TARGET_MACHINE : OPT_TARGET_INTERPRETER,
                         .disabled = settings.disabled_passes,
                         .verifies_each_pass = settings.is_strict,
                         .find_profile = find_profile,
                         .keep_object = keep_constant,
                         .context = r};
    if (r->start != TIER_AT_ENTRY) tier_cut_unprofiled_loops(function, r->state, r->origin);
    if (!opt_run(function, &config, error)) return false;
    if (settings.shown && strstr(vm_method_name(function->method).text, settings.shown)) show(function);
    return true;
}

/* ---- What a version keeps beside its code ---- */

typedef struct inventory {
    BASE_VECTOR(ir_block *) counted_blocks;
    BASE_VECTOR(uint32_t) escaped;
    BASE_VECTOR(ir_assumption) assumptions;
} inventory;

static bool can_be_broken(const ir_assumption *assumption)
{
    if (assumption->kind == IR_ASSUMES_DISPATCH) return !assumption->class->module->assembly->is_framework;
    if (assumption->kind == IR_ASSUMES_VALUE) return vm_static_is_patchable(assumption->subject);
    if (assumption->kind == IR_ASSUMES_BODY)
        return !((vm_method *)assumption->subject)->module->assembly->is_framework;
    return assumption->kind == IR_ASSUMES_DENIAL;
}

static bool is_listed(const inventory *list, const ir_assumption *assumption)
{
    for (uint32_t i = 0; i < list->assumptions.count; i++) {
        const ir_assumption *other = &list->assumptions.items[i];
        if (other->kind == assumption->kind && other->subject == assumption->subject &&
            other->class == assumption->class)
            return true;
    }
    return false;
}

static inventory take_inventory(const ir_function *function, const request *r)
{
    inventory list = {0};
    for (uint32_t i = 0; i < function->assumptions.count; i++) {
        const ir_assumption *assumption = &function->assumptions.items[i];
        if (can_be_broken(assumption) && !is_listed(&list, assumption))
            BASE_PUSH(function->arena, list.assumptions, *assumption);
    }
    if (r->stage != TIER_COUNTING && r->stage != TIER_PROFILING) return list;

    bool has_loop = false;
    IR_EACH_BLOCK(block, function) {
        bool is_loop = block->flags & IR_BLOCK_LOOP_ENTRY;
        has_loop |= is_loop;
        if (is_loop || (block->id == 0 && r->start == TIER_AT_ENTRY))
            BASE_PUSH(function->arena, list.counted_blocks, block);
    }
    for (uint32_t id = 0; has_loop && id < function->parameter_count + function->local_count; id++)
        if (function->variables.items[id]->flags & IR_ADDRESSED) BASE_PUSH(function->arena, list.escaped, id);
    return list;
}

static bool is_unguarded(const ir_block *block)
{
    if (block->flags & IR_BLOCK_FALLBACK || block->last->opcode == IR_BRANCH_REPLACED) return false;
    IR_EACH_INSTRUCTION(instruction, block) {
        if (instruction->opcode == IR_CALL || instruction->opcode == IR_CALL_VIRTUAL) return false;
    }
    return true;
}

/* Removes the blocks that have a call or guard, and then each that has no predecessor left. Only blocks in or
 * after a loop remain. */
static bool has_unguarded_loop(const ir_function *function)
{
    uint32_t *ways_in = BASE_NEW_ARRAY(function->arena, uint32_t, function->blocks.count), left = 0;
    BASE_VECTOR(const ir_block *) ready = {0};
    IR_EACH_BLOCK(block, function) {
        bool counts = is_unguarded(block);
        left += counts;
        for (uint32_t i = 0; counts && i < block->successor_count; i++)
            ways_in[block->successors[i]->id]++;
    }
    IR_EACH_BLOCK(block, function) {
        if (!ways_in[block->id]) BASE_PUSH(function->arena, ready, block);
    }
    while (ready.count) {
        const ir_block *block = BASE_POP(ready);
        if (!is_unguarded(block)) continue;
        left--;
        for (uint32_t i = 0; i < block->successor_count; i++)
            if (!--ways_in[block->successors[i]->id]) BASE_PUSH(function->arena, ready, block->successors[i]);
    }
    return left != 0;
}

static tier_version *version_new(const request *r, const inventory *list)
{
    size_t counters_size = list->counted_blocks.count * sizeof(tier_counter);
    size_t assumptions_size = list->assumptions.count * sizeof(ir_assumption);
    size_t escaped_size = list->escaped.count * sizeof(uint32_t);
    tier_version *version = base_allocate(sizeof *version + counters_size + assumptions_size + escaped_size);
    if (!version) return NULL;
    *version = (tier_version){
        .state = r->state,
        .stage = r->stage,
        .start = r->start,
        .probes = r->probes,
        .counter_count = list->counted_blocks.count,
        .assumption_count = list->assumptions.count,
        .escaped_count = list->escaped.count,
        .counters = (tier_counter *)(version + 1),
    };
    version->assumptions = (ir_assumption *)(version->counters + version->counter_count);
    version->escaped = (uint32_t *)(version->assumptions + version->assumption_count);
    if (assumptions_size) memcpy(version->assumptions, list->assumptions.items, assumptions_size);
    if (escaped_size) memcpy(version->escaped, list->escaped.items, escaped_size);
    return version;
}

static void add_counter(ir_function *function, ir_block *block, tier_version *version, tier_counter *counter)
{
    tier_counter_start(counter, version, block->id ? block->site.il_offset : TIER_AT_ENTRY);
    ir_builder builder = {function, block, block->first, block->site};
    IR_EMIT(&builder, IR_COUNT_DOWN, NULL, ir_integer(function, IR_I8, (intptr_t)&counter->down));
}

static bool build(request *r, base_arena *scratch, base_error *error)
{
    ir_function *function = import(r, scratch, error);
    if (!function) return false;
    if (r->stage == TIER_PROFILING && !instrument(function, r, error)) return false;
    if (r->stage == TIER_OPTIMIZED && !optimize(function, r, error)) return false;

    inventory list = take_inventory(function, r);
    tier_version *version = r->version = version_new(r, &list);
    if (!version) return base_fail_out_of_memory(error);
    version->has_unguarded_loop =
        r->stage == TIER_OPTIMIZED && list.assumptions.count && has_unguarded_loop(function);
    for (uint32_t i = 0; i < version->counter_count; i++)
        add_counter(function, list.counted_blocks.items[i], version, &version->counters[i]);
    if (r->wants_machine_code && !tier_add_machine_code(version, function, r->generation, error))
        return false;
    if (!version->code) version->code = interp_compile(function, error);
    if (!version->code) return false;
    interp_code_set_edition(version->code, r->generation);
    version->entry = interp_code_entry(version->code);
    return true;
}

static BASE_NOINLINE bool build_in(request *r, base_arena *scratch, base_error *error)
{
    jmp_buf out_of_memory;
    scratch->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    return build(r, scratch, error);
}

/* Threads may race to give a method its first code. The first to finish wins. */
static bool install(tier_version *version, bool is_first)
{
    vm_method *method = version->state->method;
    if (is_first && method->entry != vm_hooks.first_entry) return false;
    version->body_number = version->state->body_number;
    version->next = version->state->versions;
    version->state->versions = version;
    if (tier_may_be_entry(version)) tier_set_entry(method, version);
    return true;
}

tier_version *tier_compile(tier_state *state, tier_stage stage, uint32_t start, const tier_version *origin,
                           base_error *error)
{
    bool is_stand_in = stage == TIER_STAND_IN;
    request r = {state, is_stand_in ? TIER_OPTIMIZED : stage, start, origin,
                 .generation = BASE_LOAD_ACQUIRE(&tier_generation)};
    r.probes = vm_probes_for(state->method);
    if (r.probes) r.stage = TIER_PLAIN;
    r.wants_machine_code = r.stage == TIER_OPTIMIZED && !is_stand_in && tier_makes_machine_code();
    /* A debugger is about to retire the origin, whose frames have values in only some of their slots. */
    if (r.probes && origin && origin->code) return error->kind = BASE_ERROR_NONE, NULL;
    base_arena scratch = {0};
    error->kind = BASE_ERROR_NONE;
    BASE_FETCH_ADD(&tier_compilations, 1);
    bool is_wanted = !(origin && BASE_LOAD_ACQUIRE(&origin->has_old_body)) && build_in(&r, &scratch, error);
    BASE_FETCH_ADD(&tier_compilations, -1);
    base_arena_free(&scratch);
    release_constants(&r);
    if (is_wanted) {
        error->kind = BASE_ERROR_NONE;
        if (is_stand_in) r.version->stage = TIER_STAND_IN;
        base_mutex_lock(&tier_lock);
        is_wanted = r.generation == tier_generation && install(r.version, !origin && !is_stand_in);
        base_mutex_unlock(&tier_lock);
    }
    if (is_wanted) return r.version;
    /* It may have failed only because it saw parts of two builds. */
    if (r.generation != BASE_LOAD_ACQUIRE(&tier_generation) && error->kind != BASE_ERROR_EXCEPTION)
        error->kind = BASE_ERROR_NONE;
    tier_version_free(r.version);
    return NULL;
}

tier_version *tier_compile_unseen(tier_state *state, tier_stage stage, uint32_t start,
                                  const tier_version *origin, base_error *error)
{
    /* Only managed code has a dynamic method's IL. */
    vm_thread *thread = vm_thread_current();
    bool was_forbidden = thread->forbids_managed_code;
    thread->forbids_managed_code |= state->method->kind != VM_METHOD_DYNAMIC;
    tier_version *version = tier_compile(state, stage, start, origin, error);
    thread->forbids_managed_code = was_forbidden;
    vm_exception_take();
    return version;
}
