/* A function's blocks, its polls, and the landings that choose a handler. */
#include "jit/lower/lower.h"

enum {
    MOST_INSTRUCTIONS = 30000
};

/* ---- Polls ---- */

static bool allocates(const ir_block *block)
{
    IR_EACH_INSTRUCTION(instruction, block)
        if (instruction->opcode == IR_NEW || instruction->opcode == IR_BOX) return true;
    return false;
}

/* By block id. Every cycle has an edge back into the path of a search. A block that allocates polls each time
 * its list of cells runs out, and a cycle through a handler polls when it throws. */
static bool *find_polling_blocks(const ir_function *source)
{
    uint32_t count = source->blocks.count;
    bool *polls = BASE_NEW_ARRAY(source->arena, bool, count),
         *is_on_path = BASE_NEW_ARRAY(source->arena, bool, count);
    uint32_t *progress =
        BASE_NEW_ARRAY(source->arena, uint32_t, count); /* 1 more than the successors searched. */
    const ir_block **path = BASE_NEW_ARRAY(source->arena, const ir_block *, count);
    IR_EACH_BLOCK(root, source) {
        uint32_t depth = 0;
        if (!progress[root->id]) progress[(path[depth++] = root)->id] = 1;
        while (depth) {
            const ir_block *block = path[depth - 1];
            uint32_t turn = progress[block->id]++ - 1;
            is_on_path[block->id] = turn < block->successor_count;
            const ir_block *next = is_on_path[block->id] ? block->successors[turn] : NULL;
            if (!next)
                depth--;
            else if (is_on_path[next->id])
                polls[next->id] |= !allocates(next) && !allocates(block);
            else if (!progress[next->id])
                progress[(path[depth++] = next)->id] = 1;
        }
    }
    return polls;
}

/* ---- Exceptions ---- */

/* Ends the block by going on with the exception that is pending. */
static void unwind(jit_lowering *self)
{
    jit_jump(self, jit_throwing(self, (jit_instruction){0}).landing);
}

static void take_from_thread(jit_lowering *self, jit_operand member)
{
    jit_assign(self, jit_load(self, JIT_I8, member));
    jit_store(self, JIT_I8, member, jit_immediate(0));
}

static void lower_landing(jit_lowering *self, const ir_region *region)
{
    jit_operand target = JIT_OF_THREAD(self->target, catch_target);
    for (; region && region->kind != IR_REGION_CLEANUP; region = region->outer) {
        jit_block *caught = jit_block_new(self->function, 0), *passed = jit_block_new(self->function, 0);
        jit_operand own = jit_binary(self, JIT_OR, JIT_I8, jit_in(self->target->frame),
                                     jit_immediate((int64_t)((uint64_t)region->id << VM_CATCH_CLAUSE_SHIFT)));
        jit_fork(self, (jit_instruction){JIT_BRANCH, JIT_I8, .condition = IR_EQUAL, .a = own, .b = target},
                 caught, passed);
        jit_begin(self, caught);
        jit_store(self, JIT_I8, target, jit_immediate(0));
        jit_jump(self, self->blocks[region->handler->id]);
        jit_begin(self, passed);
    }
    if (region) {
        jit_jump(self, self->blocks[region->handler->id]);
    } else {
        jit_release_stack(self);
        JIT_DO(self, RETURN, 0, .flags = JIT_THREW);
    }
}

/* ---- Instructions ---- */

static jit_block *successor(const jit_lowering *self, uint32_t index)
{
    return self->blocks[self->source_block->successors[index]->id];
}

static void lower_branch(jit_lowering *self)
{
    const ir_instruction *branch = self->instruction;
    jit_instruction test = {JIT_BRANCH, JIT_I4, .condition = IR_NOT_EQUAL, .a = jit_at(JIT_CONSTANTS, 0),
                            .b = jit_immediate(0)};
    if (branch->opcode == IR_BRANCH) {
        test.type = (uint8_t)jit_type_of(branch->operands[0]);
        test.condition = branch->condition;
        test.a = jit_source(self, 0);
        test.b = jit_source(self, 1);
    }
    jit_fork(self, test, successor(self, 0), successor(self, 1));
}

static void lower_throw(jit_lowering *self, jit_request request)
{
    jit_add(self, jit_throwing(self, (jit_instruction){JIT_ASK, JIT_I8, .request = (uint8_t)request,
                                                       .a = jit_source(self, 0)}));
    jit_add(self, (jit_instruction){.opcode = JIT_TRAP});
}

static bool lower_control(jit_lowering *self)
{
    switch (self->instruction->opcode) {
    case IR_CALL:
    case IR_CALL_VIRTUAL: jit_lower_call(self); break;
    case IR_CALL_NATIVE: jit_lower_native_call(self); break;
    case IR_JUMP: jit_jump(self, successor(self, 0)); break;
    case IR_BRANCH:
    case IR_BRANCH_REPLACED: lower_branch(self); break;
    case IR_SWITCH:
        JIT_DO(self, SWITCH, JIT_U4, .a = jit_source(self, 0));
        for (uint32_t i = 0; i < self->source_block->successor_count; i++)
            BASE_PUSH(self->arena, self->block->successors, successor(self, i));
        break;
    case IR_RETURN: jit_lower_return(self); break;
    case IR_CAUGHT: take_from_thread(self, JIT_OF_THREAD(self->target, exception)); break;
    case IR_CAUGHT_TARGET: take_from_thread(self, JIT_OF_THREAD(self->target, catch_target)); break;
    case IR_THROW: lower_throw(self, JIT_ASK_THROW); break;
    case IR_RETHROW: lower_throw(self, JIT_ASK_RETHROW); break;
    case IR_RESUME:
        jit_store(self, JIT_I8, JIT_OF_THREAD(self->target, exception), jit_source(self, 0));
        jit_store(self, JIT_I8, JIT_OF_THREAD(self->target, catch_target), jit_source(self, 1));
        unwind(self);
        break;
    case IR_UNREACHABLE: jit_add(self, (jit_instruction){.opcode = JIT_TRAP}); break;
    case IR_SIMD: jit_lower_simd(self); break;
    default: return false;
    }
    return true;
}

static bool is_loop_exit(const jit_lowering *self)
{
    const ir_instruction *call = self->instruction;
    return self->body->starts_in_loop && call->opcode == IR_CALL && call->flags & IR_TAIL &&
           call->operands[0]->kind == IR_INTEGER;
}

static void lower_block(jit_lowering *self, const ir_block *block, bool polls)
{
    self->source_block = block;
    self->instruction = NULL;
    jit_begin(self, self->blocks[block->id]);
    if (polls)
        jit_check(self, JIT_ASK_POLL, JIT_I4, JIT_OF_THREAD(self->target, poll_requests), IR_NOT_EQUAL,
                  jit_immediate(0));
    IR_EACH_INSTRUCTION(instruction, block) {
        self->instruction = instruction;
        self->latest_temporary = 0;
        if (self->function->refusal || jit_lower_type_test(self)) return;
        if (is_loop_exit(self)) {
            jit_lower_loop_exit(self);
            return;
        }
        if (!jit_lower_memory(self) && !jit_lower_arithmetic(self) && !lower_control(self) &&
            !jit_lower_object(self))
            self->function->refusal = base_arena_printf(self->arena, "there is no machine code for '%s'",
                                                        ir_opcode_names[instruction->opcode]);
    }
}

/* ---- The entry ---- */

typedef struct survey {
    uint32_t size;
    bool calls, allocates_stack;
} survey;

static survey take_survey(const ir_function *source)
{
    survey found = {0};
    IR_EACH_BLOCK(block, source) {
        IR_EACH_INSTRUCTION(instruction, block) {
            found.size++;
            found.calls |= instruction->opcode != IR_INITIALIZE && ir_effects(instruction) & IR_RUNS_CODE;
            found.allocates_stack |= instruction->opcode == IR_ALLOCATE_STACK;
        }
    }
    return found;
}

static void lower_entry(jit_lowering *self, survey found)
{
    const ir_function *source = self->source;
    jit_begin(self, jit_block_new(self->function, 1));
    BASE_PUSH(self->arena, self->function->origins, (jit_origin){{source->root, 0}, NULL});
    jit_lower_parameters(self);
    for (uint32_t id = 0; id < source->variables.count; id++)
        if (source->variables.items[id]->flags & IR_ESCAPED) jit_place_of(self, source->variables.items[id]);
    if (source->method->context->collectible)
        jit_store(self, JIT_I8, jit_reserve(self, sizeof(void *)), jit_pointer(self->body));
    if (source->stack_mark) {
        self->stack_mark = jit_place_of(self, source->stack_mark)->at;
    } else if (found.allocates_stack) {
        self->stack_mark = jit_reserve(self, sizeof(void *));
        jit_store(self, JIT_I8, self->stack_mark, JIT_OF_THREAD(self->target, dynamic_top));
    }
    /* A loop's handlers would miss what is thrown here, so whoever moves the loop has looked for room. */
    if (found.calls && !self->body->starts_in_loop)
        jit_check(self, JIT_ASK_POLL, JIT_I8, jit_in(self->target->frame), IR_BELOW,
                  JIT_OF_THREAD(self->target, native_poll_limit));
    jit_jump(self, self->blocks[0]);
}

jit_lowering *jit_lower(const ir_function *source, const jit_body *body, const jit_lowering *outer)
{
    base_arena *arena = source->arena;
    jit_lowering *self = BASE_NEW(arena, jit_lowering);
    *self = (jit_lowering){
        .source = source,
        .function = jit_function_new(arena, &jit_host.target),
        .target = &jit_host.target,
        .arena = arena,
        .body = body,
        .outer = outer,
        .places = BASE_NEW_ARRAY(arena, jit_place, source->variables.count),
        .blocks = BASE_NEW_ARRAY(arena, jit_block *, source->blocks.count),
        .landings = BASE_NEW_ARRAY(arena, jit_block *, source->regions.count + 1),
    };
    survey found = take_survey(source);
    if (found.size > MOST_INSTRUCTIONS || source->regions.count >= INT16_MAX) {
        self->function->refusal = "it is too large";
        return self;
    }
    IR_EACH_BLOCK(block, source) {
        bool is_cold = block->id && block->flags & (IR_BLOCK_COLD | IR_BLOCK_HANDLER | IR_BLOCK_FALLBACK);
        self->blocks[block->id] = jit_block_new(self->function, is_cold ? 0 : block->weight);
    }
    lower_entry(self, found);
    const bool *polls = find_polling_blocks(source);
    IR_EACH_BLOCK(block, source)
        lower_block(self, block, polls[block->id]);
    for (uint32_t id = 0; id <= source->regions.count; id++) {
        if (!self->landings[id]) continue;
        jit_begin(self, self->landings[id]);
        lower_landing(self, id < source->regions.count ? source->regions.items[id] : NULL);
    }
    return self;
}
