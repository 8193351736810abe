/* The order of the passes. */
#include "transform/transform.h"

#include "compiler/print.h"
#include "compiler/verify.h"
#include "transform/optimizer.h"
#include "transform/profile.h"
#include "vm/threads/poll.h"

#include <string.h>

enum {
    INLINING_ROUNDS = 4,
    SIMPLIFYING_ROUNDS = 5,
};

const char *const opt_pass_names[OPT_PASS_COUNT] = {
#define PASS(NAME, name) #name,
#include "transform/passes.def"
#undef PASS
};

static bool (*const passes[OPT_PASS_COUNT])(optimizer *self) = {
#define PASS(NAME, name) opt_##name,
#include "transform/passes.def"
#undef PASS
};

typedef struct pipeline {
    optimizer optimizer;
    base_arena scratch;
    base_error *error;
    bool failed;
} pipeline;

static bool run(pipeline *self, opt_pass pass)
{
    const opt_config *config = self->optimizer.config;
    const ir_function *function = self->optimizer.function;
    if (self->failed || config->disabled & 1U << pass) return false;
    vm_safe_point();
    if (config->work) self->optimizer.work += opt_function_size(function);
    bool changed = passes[pass](&self->optimizer);
    base_arena_reset(&self->scratch);
    if (changed && config->dumped & 1U << pass) {
        base_text_printf(config->dump, "-- after %s\n", opt_pass_names[pass]);
        ir_print(config->dump, function);
    }
    if (config->verifies_each_pass && !ir_verify(function, self->error)) {
        base_error_add_context(self->error, "After %s", opt_pass_names[pass]);
        self->failed = true;
    }
    return changed;
}

static void simplify(pipeline *self)
{
    for (int round = 0; round < SIMPLIFYING_ROUNDS; round++) {
        self->optimizer.wants_another_round = false;
        run(self, OPT_VALUES);
        run(self, OPT_FLOW);
        run(self, OPT_DEAD);
        run(self, OPT_OBJECTS);
        run(self, OPT_ADDRESSES);
        run(self, OPT_STRUCTS);
        if (!self->optimizer.wants_another_round) break;
    }
}

static bool has_busy_block(const ir_function *function)
{
    IR_EACH_BLOCK(block, function)
        if (block->weight > 2) return true;
    return false;
}

/* A field that one round has put in a variable may be the object of another. */
static void lift_loads(pipeline *self, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        self->optimizer.wants_another_round = false;
        bool has_hoisted = run(self, OPT_HOIST);
        if (!run(self, OPT_RELOAD) && !self->optimizer.wants_another_round) {
            if (has_hoisted) run(self, OPT_DEAD);
            return;
        }
        simplify(self);
    }
}

static void improve_loops(pipeline *self)
{
    if (!has_busy_block(self->optimizer.function)) {
        if (run(self, OPT_RELOAD)) simplify(self);
        return;
    }
    lift_loads(self, 2);
    bool has_peeled = run(self, OPT_PEEL);
    if (has_peeled) simplify(self);
    bool has_unswitched = run(self, OPT_UNSWITCH);
    if (has_unswitched) simplify(self);
    if (has_peeled || has_unswitched) lift_loads(self, 3);
}

static void run_passes(pipeline *self)
{
    run(self, OPT_FINALLY);
    run(self, OPT_FLOW);
    for (int round = 0; round < INLINING_ROUNDS && self->optimizer.has_open_calls; round++) {
        bool has_inlined = run(self, OPT_INLINE);
        run(self, OPT_FLOW);
        if (round && !has_inlined) break;
        simplify(self);
    }
    if (run(self, OPT_GUARDS)) {
        run(self, OPT_FLOW);
        run(self, OPT_DEAD);
        simplify(self);
    }
    improve_loops(self);
    if (run(self, OPT_TAILS)) simplify(self);
    run(self, OPT_FLOW);
    run(self, OPT_SCHEDULE);
    run(self, OPT_COALESCE);
    run(self, OPT_FLOW);
    run(self, OPT_LAYOUT);
}

static void expose_to_filter(const ir_function *filter)
{
    IR_EACH_BLOCK(block, filter) {
        IR_EACH_INSTRUCTION(instruction, block)
            if (instruction->opcode == IR_OUTER_ADDRESS) instruction->outer->flags |= IR_ESCAPED;
    }
}

static void prepare(optimizer *self)
{
    ir_function *function = self->function;
    for (uint32_t id = 0; id < function->variables.count; id++)
        function->variables.items[id]->flags &= (uint8_t)~IR_LOCAL;
    function->local_count = 0;
    for (uint32_t id = 0; id < function->regions.count; id++)
        if (function->regions.items[id]->filter) expose_to_filter(function->regions.items[id]->filter);
    opt_prepare_blocks(self, function);
    base_arena_reset(self->scratch);
}

static void keep_variable(ir_function *function, ir_value *value)
{
    if (!value || !ir_is_variable(value) || value->id != UINT32_MAX) return;
    value->id = function->variables.count;
    function->variables.items[function->variables.count++] = value;
}

/* Numbers the variables that are left in the order of their first use. */
static void renumber_variables(ir_function *function)
{
    uint32_t count = function->variables.count;
    function->variables.count = function->parameter_count;
    for (uint32_t id = function->parameter_count; id < count; id++) {
        ir_value *variable = function->variables.items[id];
        variable->id = UINT32_MAX;
        if (variable->flags & IR_ESCAPED) keep_variable(function, variable);
    }
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                keep_variable(function, instruction->operands[i]);
            keep_variable(function, instruction->result);
        }
    }
}

/* The scratch arena must be freed on the way out, even if memory runs out. */
static bool optimize(pipeline *self)
{
    jmp_buf out_of_memory;
    self->scratch.on_failure = self->optimizer.function->arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return false;
    prepare(&self->optimizer);
    run_passes(self);
    renumber_variables(self->optimizer.function);
    return true;
}

bool opt_run(ir_function *function, const opt_config *config, base_error *error)
{
    BASE_ASSERT(!function->fixed_slots);
    uint32_t size = opt_function_size(function);
    if (size > OPT_SIZE_LIMIT) return true;
    pipeline self = {.optimizer = {.function = function, .config = config, .has_open_calls = true},
                     .error = error};
    self.optimizer.scratch = &self.scratch;

    jmp_buf *on_failure = function->arena->on_failure;
    bool had_memory = optimize(&self);
    function->arena->on_failure = on_failure;
    base_arena_free(&self.scratch);
    if (!had_memory) return base_fail_out_of_memory(error);
    if (config->work) *config->work += self.optimizer.work;
    return !self.failed && ir_verify(function, error);
}

static bool refuse_pass(const char *name, size_t length, base_error *error)
{
    static const char known[] =
#define PASS(NAME, name) #name ", "
#include "transform/passes.def"
#undef PASS
        "and all";
    return base_fail(error, BASE_ERROR_ARGUMENT, "There is no pass '%.*s'. The names are %s", (int)length,
                     name, known);
}

bool opt_parse_passes(const char *names, uint32_t *passes_named, base_error *error)
{
    *passes_named = 0;
    if (strcmp(names, "all") == 0) {
        *passes_named = (1U << OPT_PASS_COUNT) - 1;
        return true;
    }
    while (*names) {
        size_t length = strcspn(names, ",");
        unsigned pass = 0;
        while (pass < OPT_PASS_COUNT &&
               (strncmp(opt_pass_names[pass], names, length) != 0 || opt_pass_names[pass][length]))
            pass++;
        if (pass == OPT_PASS_COUNT) return refuse_pass(names, length, error);
        *passes_named |= 1U << pass;
        names += length + (names[length] == ',');
    }
    return true;
}
