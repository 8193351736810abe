/* Coalesces the two variables of a move wherever their live ranges do not interfere, the most frequent moves
 * first. */
#include "transform/cold_region.h"

#include <stdlib.h>

enum {
    MOST_VARIABLES = 2048, /* The interference matrix has this squared in bits. */
};

typedef struct move {
    ir_value *to, *from;
    float weight;
    uint32_t position;
} move;

typedef struct member {
    ir_value *variable;
    base_bitset clashes; /* For the one that stands for a group, those of all its members. */
    struct member *group;
} member;

typedef struct coalescer {
    optimizer *optimizer;
    BASE_VECTOR(move) moves;
    member *members;
    uint32_t count;
    member **member_of; /* By variable id. */
} coalescer;

static bool is_candidate(const ir_instruction *instruction)
{
    if (instruction->opcode != IR_MOVE) return false;
    const ir_value *to = instruction->result, *from = instruction->operands[0];
    /* The write barrier takes a reference for the start of an object, which a byref need not stay. */
    return ir_is_register(to) && ir_is_register(from) && to->type == from->type &&
           (to->type != IR_STRUCT || ir_structs_match(to->class, from->class));
}

static int compare_moves(const void *first, const void *second)
{
    const move *a = first, *b = second;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (a->position > b->position) - (a->position < b->position);
}

static void add_member(coalescer *self, ir_value *variable)
{
    if (self->member_of[variable->id]) return;
    member *added = self->member_of[variable->id] = &self->members[self->count++];
    *added = (member){.variable = variable, .group = added};
}

static void find_moves(coalescer *self)
{
    optimizer *owner = self->optimizer;
    IR_EACH_BLOCK(block, owner->function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            if (is_candidate(instruction))
                BASE_PUSH(
                    owner->scratch, self->moves,
                    (move){instruction->result, instruction->operands[0], block->weight, self->moves.count});
        }
    }
    if (!self->moves.count) return;
    qsort(self->moves.items, self->moves.count, sizeof(move), compare_moves);
    self->members = OPT_ARRAY(owner, member, BASE_MIN(2 * self->moves.count, MOST_VARIABLES));
    self->member_of = OPT_BY_VARIABLE(owner, member *);
    for (uint32_t i = 0; i < self->moves.count; i++) {
        if (self->count + 2 > MOST_VARIABLES) {
            self->moves.count = i;
            break;
        }
        add_member(self, self->moves.items[i].to);
        add_member(self, self->moves.items[i].from);
    }
    for (uint32_t i = 0; i < self->count; i++)
        self->members[i].clashes = base_bitset_new(owner->scratch, self->count);
}

static uint32_t index_of(const coalescer *self, const ir_value *value)
{
    const member *found = value && ir_is_variable(value) ? self->member_of[value->id] : NULL;
    return found ? (uint32_t)(found - self->members) : BASE_NO_BIT;
}

static void add_live(const coalescer *self, base_bitset live, const ir_liveness *liveness, base_bitset set)
{
    BASE_EACH_BIT(bit, set) {
        uint32_t index = index_of(self, liveness->variable_of[bit]);
        if (index != BASE_NO_BIT) base_bitset_add(live, index);
    }
}

/* A variable interferes with what is live where it is assigned, but for the one that it is copied from. */
static void find_clashes_in(coalescer *self, const ir_block *block, const ir_liveness *liveness,
                            base_bitset live)
{
    base_bitset_clear(live);
    add_live(self, live, liveness, liveness->live_out[block->id]);
    for (const ir_instruction *at = block->last; at; at = at->previous) {
        uint32_t result = index_of(self, at->result),
                 source = at->opcode == IR_MOVE ? index_of(self, at->operands[0]) : BASE_NO_BIT;
        if (result != BASE_NO_BIT) {
            if (source != BASE_NO_BIT) base_bitset_remove(live, source);
            base_bitset_union(self->members[result].clashes, live);
            if (opt_updates(at) ||
                (block->region &&
                 opt_is_live(liveness, liveness->live_on_throw[block->region->id], at->result)))
                base_bitset_add(live, result);
            else
                base_bitset_remove(live, result);
        }
        for (uint32_t i = 0; i < at->operand_count; i++) {
            uint32_t operand = index_of(self, at->operands[i]);
            if (operand != BASE_NO_BIT) base_bitset_add(live, operand);
        }
    }
}

static void find_clashes(coalescer *self)
{
    const ir_function *function = self->optimizer->function;
    ir_liveness liveness = opt_find_liveness(self->optimizer);
    base_bitset live = base_bitset_new(self->optimizer->scratch, self->count);
    IR_EACH_BLOCK(block, function)
        find_clashes_in(self, block, &liveness, live);
    for (uint32_t i = 0; i < self->count; i++) {
        BASE_EACH_BIT(other, self->members[i].clashes)
            base_bitset_add(self->members[other].clashes, i);
    }
}

static member *group_of(member *found)
{
    while (found->group != found)
        found = found->group = found->group->group;
    return found;
}

static bool try_merge(coalescer *self, member *kept, member *merged)
{
    if (kept == merged) return true;
    if (merged->variable->flags & IR_PARAMETER)
        return !(kept->variable->flags & IR_PARAMETER) && try_merge(self, merged, kept);
    BASE_EACH_BIT(other, merged->clashes)
        if (group_of(&self->members[other]) == kept) return false;
    merged->group = kept;
    base_bitset_union(kept->clashes, merged->clashes);
    if (kept->variable->type != IR_STRUCT && kept->variable->class != merged->variable->class &&
        !(kept->variable->flags & IR_PARAMETER))
        kept->variable->class = NULL;
    return true;
}

static void rename_value(const coalescer *self, ir_value **value)
{
    uint32_t index = index_of(self, *value);
    if (index != BASE_NO_BIT) *value = group_of(&self->members[index])->variable;
}

/* Gives the fallback its own variables for those that are moved elsewhere, so that they do not interfere
 * there. */
static void isolate_fallback(optimizer *self)
{
    ir_function *function = self->function;
    ir_value **copies = OPT_BY_VARIABLE(self, ir_value *);
    bool *is_fallback = OPT_BY_BLOCK(self, bool), has_fallback = false;
    IR_EACH_BLOCK(block, function)
        has_fallback |= is_fallback[block->id] = opt_is_fallback(block);
    if (!has_fallback) return;
    ir_liveness liveness = opt_find_liveness(self);
    IR_EACH_BLOCK(block, function) {
        for (const ir_instruction *at = opt_is_cold(block) ? NULL : block->first; at; at = at->next) {
            for (int i = 0; i < 2 && is_candidate(at); i++) {
                const ir_value *moved = i ? at->result : at->operands[0];
                if (!copies[moved->id])
                    copies[moved->id] = ir_variable_new(function, moved->type, moved->class);
            }
        }
    }
    opt_split_at_border(function, is_fallback, &liveness, copies);
}

bool opt_coalesce(optimizer *self)
{
    isolate_fallback(self);
    coalescer state = {.optimizer = self};
    find_moves(&state);
    if (!state.moves.count) return false;
    find_clashes(&state);
    bool changed = false;
    for (uint32_t i = 0; i < state.moves.count; i++) {
        const move *candidate = &state.moves.items[i];
        changed |= try_merge(&state, group_of(state.member_of[candidate->to->id]),
                             group_of(state.member_of[candidate->from->id]));
    }
    IR_EACH_BLOCK(block, self->function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            rename_value(&state, &instruction->result);
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                rename_value(&state, &instruction->operands[i]);
            if (instruction->opcode == IR_MOVE && instruction->result == instruction->operands[0])
                ir_remove(block, instruction);
        }
    }
    return changed;
}
