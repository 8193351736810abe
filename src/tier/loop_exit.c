/* A long loop is optimized while the rest of its method may never have run. Rather than compile a later loop
 * blindly, the optimized code hands its frame back there, to code that profiles that loop in its turn.
 *
 * Code that starts in a loop takes all of the frame's variables as parameters, so this is a tail call. */
#include "compiler/build.h"
#include "tier/state.h"

enum {
    MOST_EXITS = 8
};

_Static_assert(offsetof(tier_version, entry) == offsetof(vm_method, entry),
               "a version is called as a method");

static bool has_been_profiled(const tier_state *state, uint32_t loop)
{
    for (const tier_version *version = state->versions; version; version = version->next) {
        for (uint32_t i = 0; version->stage == TIER_PROFILING && i < version->counter_count; i++) {
            const tier_counter *counter = &version->counters[i];
            if (counter->start == loop && tier_counter_has_run(counter)) return true;
        }
    }
    return false;
}

static void replace_with_call(ir_function *function, ir_block *block, const tier_version *target)
{
    block->first = block->last = NULL;
    block->successor_count = 0;
    block->region = NULL;
    block->flags = IR_BLOCK_COLD;
    ir_builder builder = {function, block, NULL, block->site};
    ir_value *result =
        ir_type_of(function->result) == IR_VOID ? NULL : ir_variable_of(function, function->result);
    ir_emit_call(&builder, IR_CALL, result, ir_integer(function, IR_I8, (intptr_t)target),
                 function->variables.items, function->parameter_count)
        ->flags = IR_TAIL;
    ir_emit_return(&builder, result);
}

static bool fits_a_tail_call(const ir_function *function)
{
    size_t size = 0;
    for (uint32_t id = 0; id < function->parameter_count; id++)
        size += base_align(ir_value_size(function->variables.items[id]), sizeof(vm_slot));
    return size <= VM_FRAME_SLACK;
}

void tier_cut_unprofiled_loops(ir_function *function, tier_state *state, const tier_version *origin)
{
    if (!fits_a_tail_call(function)) return;
    unsigned exits = 0;
    IR_EACH_BLOCK(block, function) {
        if (!(block->flags & IR_BLOCK_LOOP_ENTRY) || exits == MOST_EXITS) continue;
        uint32_t loop = block->site.il_offset;
        base_mutex_lock(&tier_lock);
        bool is_known = has_been_profiled(state, loop);
        const tier_version *target = tier_find_version(state, TIER_PROFILING, loop);
        base_mutex_unlock(&tier_lock);
        if (is_known) continue;

        base_error error;
        if (!target) target = tier_compile(state, TIER_PROFILING, loop, origin, &error);
        if (target && !interp_code_may_overflow(target->code)) replace_with_call(function, block, target);
        exits++;
    }
}
