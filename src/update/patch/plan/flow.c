/* Decodes a body that a patch brings, and checks all that can be told without loading a type: instructions,
 * tokens, branches and the stack's depth. A fault found later could no longer stop the patch. */
#include "update/patch/plan/internal.h"

#include "vm/threads/poll.h"

#include <string.h>

enum {
    UNKNOWN = UINT32_MAX
};

typedef struct reader {
    base_arena *arena;
    const meta_image *image;
    meta_token method;
    update_flow flow;
    const char *problem;
    jmp_buf on_problem;
    uint32_t *depth_at; /* By offset, for what is branched to. */
} reader;

static void require(reader *self, bool holds, const char *problem)
{
    if (holds) return;
    self->problem = problem;
    longjmp(self->on_problem, 1);
}

static bool token_fits(const meta_image *image, il_action action, meta_token token)
{
    meta_blob text;
    meta_table table = meta_token_table(token);
    meta_blob signature = meta_signature(image, token);
    bool names_field = signature.size && signature.bytes[0] == META_SIGNATURE_FIELD;
    bool is_field = table == META_TABLE_FIELD || (table == META_TABLE_MEMBERREF && names_field);
    bool is_method = table == META_TABLE_METHODDEF || table == META_TABLE_METHODSPEC ||
                     (table == META_TABLE_MEMBERREF && !names_field);
    bool is_type = table == META_TABLE_TYPEDEF || table == META_TABLE_TYPEREF || table == META_TABLE_TYPESPEC;
    if (action == IL_STRING) return meta_user_string(image, token, &text);
    if (!meta_token_exists(image, token)) return false;
    switch (action) {
    case IL_LOAD_FIELD:
    case IL_STORE_FIELD:
    case IL_FIELD_ADDRESS: return is_field;
    case IL_CALL:
    case IL_CALL_VIRTUAL:
    case IL_NEW_OBJECT:
    case IL_FUNCTION:
    case IL_VIRTUAL_FUNCTION:
    case IL_JUMP_TO_METHOD: return is_method;
    case IL_CALL_INDIRECT: return table == META_TABLE_STANDALONESIG;
    case IL_HANDLE: return is_field || is_method || is_type;
    default: return is_type;
    }
}

static void count_operands(reader *self, update_op *op)
{
    il_stack_effect effect = il_stack_effect_of(self->image, self->method, &op->instruction, op->depth);
    op->pops = effect.pops;
    op->pushes = effect.pushes;
    if (op->instruction.opcode->action == IL_RETURN)
        require(self, op->depth == op->pops, "it returns with the wrong number of values");
}

static void check_variable(reader *self, const il_instruction *instruction)
{
    meta_cursor locals = meta_cursor_at(meta_signature(self->image, self->flow.body.locals));
    meta_read_byte(&locals);
    uint32_t count = instruction->opcode->flags & IL_LOCAL ? meta_read_unsigned(&locals)
                                                           : il_call_effect(self->image, self->method).pops;
    require(self, instruction->integer < count, "it uses a variable that it does not have");
}

/* Returns the depth after the instruction. */
static uint32_t read_op(reader *self, uint32_t offset, uint32_t depth)
{
    const meta_body *body = &self->flow.body;
    update_op op = {.depth = depth};
    const il_instruction *instruction = &op.instruction;
    require(self, il_decode(body, offset, &op.instruction), "it has an unknown or unfinished instruction");
    il_action action = instruction->opcode->action;
    if (instruction->opcode->operand == IL_OPERAND_TOKEN)
        require(self, token_fits(self->image, action, (meta_token)instruction->integer),
                "it has a token that names nothing of the right kind");
    if (action >= IL_LOAD_VARIABLE && action <= IL_VARIABLE_ADDRESS) check_variable(self, instruction);
    count_operands(self, &op);
    require(self, op.pops <= depth, "it takes more from the stack than there is");
    depth += op.pushes - op.pops;
    for (uint32_t i = 0; i < il_target_count(instruction); i++) {
        int64_t target = il_target(body, instruction, i);
        require(self, target >= 0 && target < body->code_size, "it branches out of its code");
        self->depth_at[target] = depth;
    }
    self->flow.op_at[offset] = self->flow.ops.count;
    BASE_PUSH(self->arena, self->flow.ops, op);
    return il_falls_through(instruction->opcode) ? depth : UNKNOWN;
}

static uint32_t *new_by_offset(reader *self)
{
    size_t count = (size_t)self->flow.body.code_size + 1;
    return memset(BASE_NEW_ARRAY(self->arena, uint32_t, count), 0xFF, count * sizeof(uint32_t));
}

static void read_clause(reader *self, meta_clause clause)
{
    if (clause.kind == META_CLAUSE_CATCH)
        require(self, token_fits(self->image, IL_CAST, clause.catch_type), "it catches what is no type");
    if (clause.kind == META_CLAUSE_FILTER) self->depth_at[clause.filter_offset] = 1;
    self->depth_at[clause.handler_offset] = clause.kind <= META_CLAUSE_FILTER;
}

static void check_boundaries(reader *self)
{
    const update_flow *flow = &self->flow;
    bool are_whole = true;
    for (uint32_t offset = 0; offset < flow->body.code_size; offset++)
        are_whole &= self->depth_at[offset] == UNKNOWN || flow->op_at[offset] != UNKNOWN;
    for (uint32_t i = 0; i < flow->body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&flow->body.clauses, i);
        are_whole &= flow->op_at[clause.try_offset] != UNKNOWN &&
                     flow->op_at[clause.try_offset + clause.try_length] != UNKNOWN &&
                     flow->op_at[clause.handler_offset + clause.handler_length] != UNKNOWN;
    }
    require(self, are_whole, "a branch or a clause leads into the middle of an instruction");
}

static void read_body(reader *self)
{
    vm_safe_point();
    update_flow *flow = &self->flow;
    flow->op_at = new_by_offset(self);
    self->depth_at = new_by_offset(self);
    for (uint32_t i = 0; i < flow->body.clauses.count; i++)
        read_clause(self, meta_get_clause(&flow->body.clauses, i));

    /* ECMA-335 III.1.7.5: where nothing earlier leads, the stack is empty. */
    uint32_t depth = 0;
    for (uint32_t offset = 0; offset < flow->body.code_size; offset = BASE_LAST(flow->ops).instruction.end) {
        if (depth == UNKNOWN) depth = self->depth_at[offset] == UNKNOWN ? 0 : self->depth_at[offset];
        depth = read_op(self, offset, depth);
    }
    require(self, depth == UNKNOWN, "it runs off the end of its code");
    flow->op_at[flow->body.code_size] = flow->ops.count;
    check_boundaries(self);
}

static BASE_NOINLINE void read_or_give_up(reader *self)
{
    if (!setjmp(self->on_problem)) read_body(self);
}

const char *update_try_read_body(base_arena *arena, const meta_image *image, meta_token method,
                                 const meta_body *body, update_flow *flow)
{
    reader self = {.arena = arena, .image = image, .method = method, .flow.body = *body};
    read_or_give_up(&self);
    *flow = self.problem ? (update_flow){0} : self.flow;
    return self.problem;
}

const char *update_try_read_flow(base_arena *arena, const meta_image *image, meta_token method,
                                 update_flow *flow)
{
    meta_body body;
    *flow = (update_flow){0};
    if (!meta_read_body(image, method, &body, NULL)) return "its body is damaged";
    return update_try_read_body(arena, image, method, &body, flow);
}

update_flow update_read_flow(update_plan *plan, meta_token method)
{
    update_flow flow;
    const char *problem = update_try_read_flow(&plan->arena, plan->rebuilt.image, method, &flow);
    if (problem) update_fail_damaged(plan, method, problem);
    return flow;
}
