#include "update/patch/state/statements.h"

#include <string.h>

enum {
    LAST_LOCAL = 63 /* In a set of locals, the top bit stands for all from here on. */
};

/* What an instruction does to local variables. */
typedef struct usage {
    uint64_t reads;    /* Those that it may read or change. */
    uint64_t replaces; /* Those whose whole value it sets. */
    uint64_t live;     /* Those whose values before it may still be read. */
    uint32_t piece;    /* A piece goes by the number of its first instruction. */
} usage;

/* The variable that an address on the stack leads into. */
typedef struct place {
    uint64_t local;
    bool is_part;
} place;

typedef struct cutter {
    base_arena *arena;
    const meta_image *image;
    const update_flow *flow;
    usage *usages;     /* By instruction. */
    uint32_t *leaders; /* By piece: another of its statement, or itself if it stands for the statement. */
} cutter;

/* ---- Local variables ---- */

static bool is_variable(const il_opcode *opcode)
{
    return opcode->action >= IL_LOAD_VARIABLE && opcode->action <= IL_VARIABLE_ADDRESS;
}

static bool is_local(const il_opcode *opcode)
{
    return is_variable(opcode) && opcode->flags & IL_LOCAL;
}

static uint64_t local_bit(int64_t index)
{
    return (uint64_t)1 << BASE_MIN(index, LAST_LOCAL);
}

/* Notes what an instruction does with the addresses that it takes from the stack. */
static void use_operands(const cutter *self, const update_op *op, const place *operands, usage *result)
{
    il_action action = op->instruction.opcode->action;
    bool sets_whole = action == IL_CLEAR_OBJECT ||
                      (action == IL_CALL &&
                       strcmp(meta_name(self->image, (meta_token)op->instruction.integer), ".ctor") == 0);
    for (uint32_t i = 0; i < op->pops; i++)
        *(i == 0 && sets_whole && !operands[0].is_part ? &result->replaces : &result->reads) |=
            operands[i].local;
}

static void find_usages(cutter *self)
{
    const update_flow *flow = self->flow;
    place *stack = BASE_NEW_ARRAY(self->arena, place, (size_t)flow->ops.count + 2);
    for (uint32_t i = 0; i < flow->ops.count; i++) {
        const update_op *op = &flow->ops.items[i];
        const il_opcode *opcode = op->instruction.opcode;
        usage *result = &self->usages[i];
        place *top = &stack[op->depth - op->pops], pushed = {0};
        uint64_t local = is_local(opcode) ? local_bit(op->instruction.integer) : 0;
        if (opcode->action == IL_DUPLICATE) {
            pushed = *top;
        } else if (opcode->action == IL_FIELD_ADDRESS && op->pops) {
            pushed = (place){top->local, true};
        } else if (opcode->action == IL_VARIABLE_ADDRESS) {
            pushed.local = local;
        } else {
            *(opcode->action == IL_STORE_VARIABLE ? &result->replaces : &result->reads) = local;
            use_operands(self, op, top, result);
        }
        for (uint32_t j = 0; j < op->pushes; j++)
            top[j] = pushed;
    }
}

static uint64_t live_at(const cutter *self, int64_t offset)
{
    return self->usages[self->flow->op_at[offset]].live;
}

/* Says whether anything changed. */
static bool spread_liveness(cutter *self)
{
    const update_flow *flow = self->flow;
    bool has_changed = false;
    for (uint32_t i = flow->ops.count; i-- > 0;) {
        const il_instruction *instruction = &flow->ops.items[i].instruction;
        usage *own = &self->usages[i];
        uint64_t live = il_falls_through(instruction->opcode) ? own[1].live : 0;
        for (uint32_t j = 0; j < il_target_count(instruction); j++)
            live |= live_at(self, il_target(&flow->body, instruction, j));
        live = own->live | own->reads | (live & (~own->replaces | local_bit(LAST_LOCAL)));
        has_changed |= live != own->live;
        own->live = live;
    }
    for (uint32_t i = 0; i < flow->body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&flow->body.clauses, i);
        uint64_t *live = &self->usages[flow->op_at[clause.try_offset]].live, before = *live;
        *live |= live_at(self, clause.handler_offset);
        if (clause.kind == META_CLAUSE_FILTER) *live |= live_at(self, clause.filter_offset);
        has_changed |= *live != before;
    }
    return has_changed;
}

/* ---- Cutting ---- */

/* No piece starts after instruction `first` and before instruction `end`. */
static void tie(uint32_t *reach, uint32_t first, uint32_t end)
{
    reach[first] = BASE_MAX(reach[first], end);
}

static void find_pieces(cutter *self)
{
    const update_flow *flow = self->flow;
    uint32_t count = flow->ops.count;
    uint32_t *reach = BASE_NEW_ARRAY(self->arena, uint32_t, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const il_instruction *instruction = &flow->ops.items[i].instruction;
        if (instruction->opcode->action == IL_PREFIX) tie(reach, i, i + 2);
        if (instruction->opcode->action == IL_RETURN) tie(reach, i, count);
        for (uint32_t j = 0; j < il_target_count(instruction); j++) {
            uint32_t target = flow->op_at[il_target(&flow->body, instruction, j)];
            tie(reach, BASE_MIN(i, target), BASE_MAX(i + 1, target));
        }
    }
    for (uint32_t i = 0; i < flow->body.clauses.count; i++) {
        meta_clause clause = meta_get_clause(&flow->body.clauses, i);
        tie(reach, flow->op_at[BASE_MIN(clause.try_offset, clause.handler_offset)],
            flow->op_at[BASE_MAX(clause.try_offset + clause.try_length,
                                 clause.handler_offset + clause.handler_length)]);
    }
    for (uint32_t i = 0, piece = 0, end = 0; i < count; i++) {
        if (i >= end && !flow->ops.items[i].depth) piece = i;
        end = BASE_MAX(end, reach[i]);
        self->usages[i].piece = piece;
        self->leaders[i] = i;
    }
}

static uint32_t leader_of(cutter *self, uint32_t op)
{
    return update_leader(self->leaders, self->usages[op].piece);
}

static void join_by_locals(cutter *self)
{
    uint32_t last_use[LAST_LOCAL + 1];
    uint64_t carried = 0;
    for (uint32_t i = 0; i < self->flow->ops.count; i++) {
        const usage *own = &self->usages[i];
        if (own->piece == i) carried &= own->live;
        for (uint64_t used = own->reads | own->replaces; used; used &= used - 1) {
            unsigned local = base_trailing_zeros(used);
            if (carried >> local & 1)
                update_join(self->leaders, own->piece, leader_of(self, last_use[local]));
            last_use[local] = i;
        }
        carried |= own->reads | own->replaces;
    }
}

static bool is_idle(const cutter *self, uint32_t op)
{
    il_action action = self->flow->ops.items[op].instruction.opcode->action;
    return (action == IL_NOTHING || action == IL_RETURN) && self->usages[op].piece == op &&
           (op + 1 == self->flow->ops.count || self->usages[op + 1].piece != op);
}

update_statements update_cut(base_arena *arena, const meta_image *image, meta_token method)
{
    update_statements body = {0};
    if (!method || update_try_read_flow(arena, image, method, &body.flow)) return body;
    uint32_t count = body.flow.ops.count;
    cutter self = {arena, image, &body.flow, BASE_NEW_ARRAY(arena, usage, count),
                   BASE_NEW_ARRAY(arena, uint32_t, count)};
    find_usages(&self);
    while (spread_liveness(&self))
        continue;
    find_pieces(&self);
    join_by_locals(&self);

    uint32_t *indices = BASE_NEW_ARRAY(arena, uint32_t, count); /* By leader. */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t leader = leader_of(&self, i);
        if (is_idle(&self, i)) continue;
        if (leader == i) {
            indices[i] = body.list.count;
            BASE_PUSH(arena, body.list, (update_statement){0});
        }
        BASE_PUSH(arena, body.list.items[indices[leader]], i);
    }
    return body;
}

/* ---- Comparing ---- */

/* One statement of the two. */
typedef struct view {
    const update_statements *body;
    const update_statement *statement;
} view;

static const il_instruction *instruction_at(view self, uint32_t index)
{
    return &update_op_of(self.body, self.statement, index)->instruction;
}

/* Locals are numbered anew in each build, so one goes by where the statement last named it. */
static uint32_t previous_use(view self, uint32_t index)
{
    int64_t local = instruction_at(self, index)->integer;
    while (index-- > 0)
        if (is_local(instruction_at(self, index)->opcode) && instruction_at(self, index)->integer == local)
            break;
    return index;
}

/* In instructions, since offsets vary with the length of instructions. */
static int64_t distance_to(view self, uint32_t index, int64_t offset)
{
    return (int64_t)self.body->flow.op_at[offset] - self.statement->items[index];
}

static bool same_token(update_plan *plan, bool is_live, meta_token our, meta_token their)
{
    return is_live ? update_same_token(plan, our, their) : our == their;
}

static bool same_op(update_plan *plan, bool is_live, view ours, view theirs, uint32_t index)
{
    const il_instruction *our = instruction_at(ours, index), *their = instruction_at(theirs, index);
    if (is_local(our->opcode) && is_local(their->opcode))
        return our->opcode->action == their->opcode->action &&
               previous_use(ours, index) == previous_use(theirs, index);
    uint32_t targets = il_target_count(our);
    if (targets != il_target_count(their)) return false;
    if (!targets && our->opcode != their->opcode) return false;
    if (our->opcode->operand == IL_OPERAND_TOKEN)
        return same_token(plan, is_live, (meta_token)our->integer, (meta_token)their->integer);
    if (!targets) return our->integer == their->integer;
    for (uint32_t i = 0; i < targets; i++)
        if (distance_to(ours, index, il_target(&ours.body->flow.body, our, i)) !=
            distance_to(theirs, index, il_target(&theirs.body->flow.body, their, i)))
            return false;
    return our->opcode->action == their->opcode->action && our->opcode->argument == their->opcode->argument &&
           our->opcode->flags == their->opcode->flags;
}

/* What the next handler of the statement catches. Says whether there is one. */
static bool next_handler(view self, uint32_t *clause, meta_token *caught)
{
    const update_flow *flow = &self.body->flow;
    while (*clause < flow->body.clauses.count) {
        meta_clause next = meta_get_clause(&flow->body.clauses, (*clause)++);
        *caught = next.catch_type;
        for (uint32_t i = 0; i < self.statement->count; i++)
            if (self.statement->items[i] == flow->op_at[next.handler_offset]) return true;
    }
    return false;
}

bool update_same_statement(update_plan *plan, bool is_live, const update_statements *ours, uint32_t our,
                           const update_statements *theirs, uint32_t their)
{
    view first = {ours, &ours->list.items[our]}, second = {theirs, &theirs->list.items[their]};
    if (first.statement->count != second.statement->count) return false;
    for (uint32_t i = 0; i < first.statement->count; i++)
        if (!same_op(plan, is_live, first, second, i)) return false;
    meta_token our_caught, their_caught;
    uint32_t our_clause = 0, their_clause = 0;
    while (next_handler(first, &our_clause, &our_caught))
        if (!next_handler(second, &their_clause, &their_caught) ||
            !same_token(plan, is_live, our_caught, their_caught))
            return false;
    return true;
}

uint32_t *update_pair_statements(update_plan *plan, const update_statements *live,
                                 const update_statements *rebuilt)
{
    uint32_t *partners = BASE_NEW_ARRAY(&plan->arena, uint32_t, rebuilt->list.count);
    bool *is_taken = BASE_NEW_ARRAY(&plan->arena, bool, live->list.count);
    /* Most builds keep the order, so the search starts after the last partner. */
    for (uint32_t their = 0, next = 0; their < rebuilt->list.count; their++) {
        partners[their] = UPDATE_NO_PARTNER;
        for (uint32_t i = 0; i < live->list.count; i++) {
            uint32_t our = (next + i) % live->list.count;
            if (is_taken[our] || !update_same_statement(plan, true, live, our, rebuilt, their)) continue;
            is_taken[our] = true;
            partners[their] = our;
            next = our + 1;
            break;
        }
    }
    return partners;
}

meta_token update_static_constructor(const meta_image *image, meta_token type)
{
    meta_token method;
    for (uint32_t i = 0; type && (method = meta_member_at(image, type, META_TABLE_METHODDEF, i)); i++)
        if (meta_cell(image, method, META_METHODDEF_FLAGS) & META_METHOD_RT_SPECIAL_NAME &&
            strcmp(meta_name(image, method), ".cctor") == 0 && !meta_is_removed(image, method) &&
            meta_has_body(image, method))
            return method;
    return 0;
}
