/* Lowering a function and its filters, stage by stage. */
#include "base/limits.h"
#include "compiler/build.h"
#include "interpreter/lower/emit.h"
#include "vm/types/name.h"

static bool uses_localloc(const ir_function *function)
{
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            if (instruction->opcode == IR_ALLOCATE_STACK) return true;
        }
    }
    return false;
}

static bool fits_a_frame(const ir_function *function)
{
    uint64_t size = 0;
    for (uint32_t id = 0; id < function->variables.count; id++)
        size += interp_size_in_frame(function->variables.items[id]);
    return size <= BASE_MAX_FRAME_SIZE;
}

/* As under .NET's debugger, what a debug build's variables refer to lives until their method returns. */
static void pin_references(ir_function *function)
{
    for (uint32_t id = 0; id < function->parameter_count + function->local_count; id++) {
        ir_value *variable = function->variables.items[id];
        if (variable->type == IR_REFERENCE ||
            (variable->type == IR_STRUCT && vm_class_holds_references(variable->class)))
            variable->flags |= IR_ADDRESSED;
    }
}

/* A patch may make a debug build's running loop read a variable that it had no more use for. Those that no
 * loop sets can keep their values at no cost to any loop. */
static void pin_what_loops_leave_alone(ir_function *function)
{
    uint32_t count = function->parameter_count + function->local_count, head = UINT32_MAX;
    bool *is_in_loop = NULL;
    for (uint32_t id = function->blocks.count; id--;) {
        const ir_block *block = function->blocks.items[id];
        for (uint32_t i = 0; i < block->successor_count; i++)
            if (block->successors[i]->flags & IR_BLOCK_LOOP_ENTRY && block->successors[i]->id <= id)
                head = BASE_MIN(head, block->successors[i]->id);
        if (id < head) continue;
        if (!is_in_loop) is_in_loop = BASE_NEW_ARRAY(function->arena, bool, count + 1);
        IR_EACH_INSTRUCTION(instruction, block) {
            if (instruction->result && instruction->result->id < count)
                is_in_loop[instruction->result->id] = true;
        }
    }
    for (uint32_t id = 0; is_in_loop && id < count; id++)
        if (!is_in_loop[id]) function->variables.items[id]->flags |= IR_ADDRESSED;
}

/* A variable that is not tracked keeps its slot throughout, and is always stored there. */
static ir_liveness find_liveness(ir_function *function)
{
    ir_liveness liveness = ir_find_bounded_liveness(function, function->arena);
    for (uint32_t i = 0; i < liveness.untracked_count; i++)
        liveness.variable_of[liveness.count + i]->flags |= IR_ADDRESSED;
    return liveness;
}

static void fix_slot(interp_lowering *lowering, const ir_value *variable)
{
    interp_variable_of(lowering, variable)->home = INTERP_HOME_FIXED;
    interp_variable_of(lowering, variable)->offset = lowering->fixed_size;
    lowering->fixed_size += interp_size_in_frame(variable);
}

static void declare_variables(interp_lowering *lowering)
{
    ir_function *function = lowering->function;
    BASE_RESERVE(lowering->arena, lowering->variables, function->variables.count + 16);
    for (uint32_t id = 0; id < function->variables.count; id++)
        BASE_PUSH(lowering->arena, lowering->variables,
                  (interp_variable){.bit = lowering->liveness.bit_of[id]});
    uint32_t fixed_count = function->parameter_count + (function->fixed_slots ? function->local_count : 0);
    for (uint32_t id = 0; id < fixed_count; id++)
        fix_slot(lowering, function->variables.items[id]);

    lowering->outgoing = interp_temporary(lowering, IR_I8);
    interp_variable_of(lowering, lowering->outgoing)->home = INTERP_HOME_OUTGOING;
    lowering->outgoing_size = sizeof(interp_header);
    if (lowering->outer) {
        lowering->outer_frame = interp_temporary(lowering, IR_I8);
        lowering->outer_frame->flags = IR_ADDRESSED;
        fix_slot(lowering, lowering->outer_frame);
    }
    lowering->dynamic_mark = function->stack_mark;
    if (!lowering->dynamic_mark && uses_localloc(function)) {
        lowering->dynamic_mark = interp_temporary(lowering, IR_I8);
        lowering->dynamic_mark->flags = IR_ADDRESSED;
    }
}

static interp_lowering *refuse_frame(const ir_function *function, const char *part, base_error *error)
{
    base_fail(error, BASE_ERROR_INVALID_PROGRAM, "the %s of %s take more than %d MB", part,
              vm_method_name(function->method).text, BASE_MAX_FRAME_SIZE >> 20);
    return NULL;
}

static interp_lowering *lower(ir_function *function, const interp_lowering *outer, base_error *error)
{
    if (!fits_a_frame(function)) return refuse_frame(function, "variables", error);
    if (function->fixed_slots && function->method->module->assembly->is_debuggable) {
        pin_references(function);
        pin_what_loops_leave_alone(function);
    }
    interp_lowering *lowering = BASE_NEW(function->arena, interp_lowering);
    *lowering = (interp_lowering){
        .function = function,
        .arena = function->arena,
        .error = error,
        .outer = outer,
        .liveness = find_liveness(function),
        .blocks = BASE_NEW_ARRAY(function->arena, interp_block, function->blocks.count),
    };
    BASE_RESERVE(lowering->arena, lowering->operands, 1); /* Even an item with none points into them. */
    declare_variables(lowering);
    if (!function->fixed_slots) interp_rename(lowering);
    interp_prune(lowering);
    if (lowering->outgoing_size > BASE_MAX_FRAME_SIZE)
        return refuse_frame(function, "calls' arguments", error);
    if (!function->fixed_slots) interp_find_parts(lowering);
    interp_select(lowering);
    if (lowering->failed) return NULL;
    interp_assign_slots(lowering);
    interp_fuse(lowering);
    return lowering;
}

/* Returns the function's lowering, followed by its filters' by region id. */
static interp_lowering **lower_all(ir_function *function, base_error *error)
{
    interp_lowering **all = BASE_NEW_ARRAY(function->arena, interp_lowering *, 1 + function->regions.count);
    all[0] = lower(function, NULL, error);
    if (!all[0]) return NULL;
    for (uint32_t id = 0; id < function->regions.count; id++) {
        const ir_region *region = function->regions.items[id];
        if (region->kind != IR_REGION_FILTER) continue;
        all[1 + id] = lower(region->filter, all[0], error);
        if (!all[1 + id]) return NULL;
    }
    return all;
}

static bool encode_filters(interp_code *code, interp_lowering **filters)
{
    for (uint32_t id = 0; id < code->clause_count; id++) {
        if (!filters[id]) continue;
        code->clauses[id].filter = interp_encode(filters[id]);
        if (!code->clauses[id].filter) return false;
    }
    return true;
}

/* The code is not in the arena, so it must be freed if that fails. */
static bool add_filters(interp_code *code, interp_lowering **filters, base_arena *arena, base_error *error)
{
    jmp_buf out_of_memory, *outer = arena->on_failure;
    arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) {
        arena->on_failure = outer;
        return base_fail_out_of_memory(error);
    }
    bool added = encode_filters(code, filters);
    arena->on_failure = outer;
    return added;
}

interp_code *interp_compile(ir_function *function, base_error *error)
{
    interp_lowering **all = lower_all(function, error);
    interp_code *code = all ? interp_encode(all[0]) : NULL;
    if (!code || !code->clause_count || add_filters(code, all + 1, function->arena, error)) return code;
    interp_code_free(code);
    return NULL;
}

bool interp_list(base_text *text, ir_function *function, base_error *error)
{
    interp_lowering **all = lower_all(function, error);
    if (!all) return false;
    for (uint32_t i = 0; i <= function->regions.count; i++)
        if (all[i]) interp_list_items(text, all[i]);
    return true;
}
