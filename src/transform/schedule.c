/* Moves instructions later: into the one successor that needs them, and next to their first use, where the
 * interpreter finds the result in its accumulator. A null check goes into the access that follows it. */
#include "transform/alias.h"
#include "transform/weights.h"

enum {
    FARTHEST = 24
};

static bool is_movable(const ir_instruction *instruction)
{
    return instruction->result && !(ir_effects(instruction) & ~(unsigned)(IR_READS | IR_COMMUTES)) &&
           !opt_touches_frame(instruction) && instruction->opcode != IR_IS_INSTANCE;
}

/* Whether a movable instruction can go after one that does not read its result. */
static bool can_pass(const ir_instruction *moved, const ir_instruction *other)
{
    if (other->result && (other->result == moved->result || opt_reads(moved, other->result))) return false;
    if (!(ir_effects(moved) & IR_READS)) return true;
    /* Once an object is unreachable, its finalizer may free what is read. */
    return other->opcode != IR_KEEP_ALIVE && !(opt_places_changed(other) & opt_places_accessed(moved));
}

static bool is_read_by_handler(const ir_liveness *liveness, const ir_block *block, const ir_value *variable)
{
    return block->region && opt_is_live(liveness, liveness->live_on_throw[block->region->id], variable);
}

static bool takes_null_check(const ir_instruction *instruction, const ir_instruction *check)
{
    ir_opcode opcode = instruction->opcode;
    if (opcode == IR_CALL || opcode == IR_CALL_VIRTUAL ||
        (opcode >= IR_LOAD_ELEMENT && opcode <= IR_ELEMENT_ADDRESS)) {
        /* These can throw for other reasons, so they must keep their own place in a trace. */
        bool is_same_place = instruction->site.frame == check->site.frame &&
                             instruction->site.il_offset == check->site.il_offset;
        uint32_t subject = opcode >= IR_CALL;
        return is_same_place && subject < instruction->operand_count &&
               instruction->operands[subject] == check->operands[0];
    }
    return opcode >= IR_LOAD && opcode <= IR_CLASS_OF && instruction->operands[0] == check->operands[0];
}

static bool merge_null_check(const ir_liveness *liveness, ir_block *block, ir_instruction *check)
{
    ir_instruction *at = check->next;
    for (int distance = 0; distance < FARTHEST && ir_is_register(check->operands[0]);
         distance++, at = at->next) {
        if (takes_null_check(at, check)) {
            at->flags |= IR_NULL_CHECKED;
            at->site = check->site;
            ir_remove(block, check);
            return true;
        }
        /* Nothing that it passes may depend on the check, as an access through a derived address would. */
        if (!is_movable(at) || opt_reads(at, check->operands[0]) || at->result == check->operands[0] ||
            is_read_by_handler(liveness, block, at->result))
            break;
    }
    return false;
}

/* The first instruction that reads the result or cannot be passed; NULL if there is none. */
static ir_instruction *find_obstacle(const ir_instruction *moved)
{
    ir_instruction *at = moved->next;
    for (int distance = 0; at && distance < FARTHEST && !opt_reads(at, moved->result) && can_pass(moved, at);
         distance++)
        at = at->next;
    return at;
}

typedef struct scheduler {
    optimizer *optimizer;
    ir_liveness liveness;
    const uint32_t *entries;

    /* By variable id, for the block in hand: twice its id plus 2, plus the index of the edge that an
     * instruction which reads the variable has gone to; or UINT32_MAX if it is both. */
    uint32_t *sunk_to;
    /* As they were before anything sank. */
    ir_block *successors[2];
    float edge_weights[2];
} scheduler;

/* The one edge on which the variable is read, or UINT32_MAX. */
static uint32_t only_reader(const scheduler *self, const ir_block *block, const ir_value *variable)
{
    bool reads[2];
    for (uint32_t i = 0; i < 2; i++)
        reads[i] = opt_is_live(&self->liveness, self->liveness.live_in[self->successors[i]->id], variable) ||
                   self->sunk_to[variable->id] == 2 * block->id + 2 + i;
    return reads[0] == reads[1] || self->sunk_to[variable->id] == UINT32_MAX ? UINT32_MAX : reads[1];
}

static bool sink_to_successor(scheduler *self, ir_block *block, ir_instruction *instruction)
{
    uint32_t index = only_reader(self, block, instruction->result), mark = 2 * block->id + 2 + index;
    if (index == UINT32_MAX) return false;
    const ir_block *target = self->successors[index];
    /* In front of a join, a block on the edge would cost a jump. */
    float most = (self->entries[target->id] > 1 ? 0.3F : 0.9F) * block->weight;
    if (opt_is_cold(self->successors[!index]) || self->edge_weights[index] > most) return false;
    if (block->successors[index] == target) {
        ir_block *on_edge = opt_split_edge(self->optimizer->function, block, index).block;
        on_edge->weight = BASE_MAX(self->edge_weights[index], on_edge->weight / 256);
    }
    ir_remove(block, instruction);
    ir_insert(block->successors[index], block->successors[index]->first, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!ir_is_variable(instruction->operands[i])) continue;
        uint32_t *sunk_to = &self->sunk_to[instruction->operands[i]->id];
        *sunk_to = *sunk_to == (mark ^ 1) || *sunk_to == UINT32_MAX ? UINT32_MAX : mark;
    }
    return true;
}

static bool feeds(const ir_instruction *first, const ir_instruction *second)
{
    return first && first->result && opt_reads(second, first->result);
}

static bool is_float_arithmetic(const ir_instruction *instruction)
{
    return instruction && instruction->opcode >= IR_ADD && instruction->opcode <= IR_MULTIPLY &&
           ir_is_float(instruction->result->type);
}

static bool sink_to_use(ir_block *block, ir_instruction *instruction, ir_instruction *use)
{
    if (use == instruction->next || !opt_reads(use, instruction->result)) return false;
    /* Before a move, it can then assign the move's variable itself. And a float's load can be part of the
     * arithmetic's step. */
    bool merges = use->opcode == IR_MOVE || (instruction->opcode == IR_LOAD && is_float_arithmetic(use));
    if (!merges && (feeds(instruction->previous, instruction) || feeds(use->previous, use))) return false;
    ir_remove(block, instruction);
    ir_insert(block, use, instruction);
    return true;
}

/* The last instruction to read what this one assigns, if that is near and in the same block; else NULL. */
static ir_instruction *find_last_read(const scheduler *self, const ir_block *block,
                                      const ir_instruction *assignment)
{
    const ir_value *variable = assignment->result;
    if (!ir_is_register(variable) ||
        opt_is_live(&self->liveness, self->liveness.live_out[block->id], variable))
        return NULL;
    ir_instruction *last = NULL;
    int distance = 0;
    for (ir_instruction *at = assignment->next; at; at = at->next) {
        if (++distance > 4 * FARTHEST || at->result == variable) return NULL;
        if (opt_reads(at, variable)) last = at;
    }
    return last;
}

/* An element's address that is used only to load or store the whole of it. */
static bool merge_element_address(scheduler *self, ir_block *block, ir_instruction *address)
{
    ir_instruction *access = address->next;
    if ((access->opcode != IR_LOAD && access->opcode != IR_STORE) || access->operands[0] != address->result ||
        access->offset || find_last_read(self, block, address) != access ||
        access->operands[access->operand_count - 1] == (access->result ? NULL : address->result) ||
        opt_access_size(access) != address->size || (access->flags & IR_VOLATILE) ||
        (address->flags & IR_TYPE_CHECKED))
        return false;
    ir_builder builder = opt_builder_at(self->optimizer->function, block, address);
    ir_value *operands[] = {address->operands[0], address->operands[1],
                            access->operands[access->operand_count - 1]};
    ir_instruction *merged = ir_emit_list(&builder, access->result ? IR_LOAD_ELEMENT : IR_STORE_ELEMENT,
                                          access->result, operands, access->result ? 2 : 3);
    merged->flags = address->flags;
    merged->storage = access->storage;
    merged->offset = address->offset;
    merged->size = address->size;
    ir_remove(block, address);
    ir_remove(block, access);
    return true;
}

/* `a[i++]` leaves `old = i; next = i + 1; i = next; a[old]`. With `i = next` after the last use of `old`,
 * that is `i` itself. */
static bool delay_update(scheduler *self, ir_block *block, ir_instruction *save)
{
    ir_value *old = save->result, *variable = save->operands[0];
    if (!ir_is_register(variable) || old->type != variable->type || old->type == IR_STRUCT ||
        is_read_by_handler(&self->liveness, block, variable))
        return false;
    ir_instruction *update = NULL, *last = find_last_read(self, block, save), *at = save->next;
    if (!last || last == block->last) return false;
    for (; at != last->next; at = at->next) {
        if (update && (opt_reads(at, variable) || !can_pass(update, at))) return false;
        if (at->result != variable) continue;
        if (!is_movable(at)) return false;
        update = at;
    }
    for (ir_instruction *user = save->next; user != at; user = user->next) {
        for (uint32_t i = 0; i < user->operand_count; i++)
            if (user->operands[i] == old) user->operands[i] = variable;
    }
    ir_remove(block, save);
    if (!update) return true;
    ir_remove(block, update);
    ir_insert(block, at, update);
    return true;
}

static bool merge_in_block(scheduler *self, ir_block *block)
{
    bool changed = false;
    for (ir_instruction *at = block->last, *previous; at; at = previous) {
        previous = at->previous;
        if (at->opcode == IR_CHECK_NULL)
            changed |= merge_null_check(&self->liveness, block, at);
        else if (at->opcode == IR_ELEMENT_ADDRESS)
            changed |= merge_element_address(self, block, at);
        else if (at->opcode == IR_MOVE && ir_is_register(at->result))
            changed |= delay_update(self, block, at);
    }
    return changed;
}

static bool is_factor_load(const ir_instruction *instruction)
{
    return instruction && (instruction->opcode == IR_LOAD || instruction->opcode == IR_GET) &&
           ir_is_float(instruction->result->type) && !(instruction->flags & IR_VOLATILE);
}

/* Arithmetic that a load may go in front of. */
static bool can_precede(const scheduler *self, const ir_block *block, const ir_instruction *load,
                        const ir_instruction *other)
{
    return (is_float_arithmetic(other) || (other && other->opcode == IR_GET)) && !opt_touches_frame(other) &&
           other->result != load->result && !opt_reads(other, load->result) &&
           !opt_reads(load, other->result) && !is_read_by_handler(&self->liveness, block, other->result);
}

/* In `sum + a * b`, the loads of a and b would push the sum out of the interpreter's accumulator. They go in
 * front of the arithmetic, which leaves a run of loads and then a chain of products. */
static bool lift_factors(const scheduler *self, ir_block *block, ir_instruction *multiply)
{
    const ir_instruction *sum = multiply->next;
    if (!is_float_arithmetic(multiply) || !is_float_arithmetic(sum) || sum->opcode == IR_MULTIPLY ||
        !feeds(multiply, sum))
        return false;
    ir_instruction *first = multiply;
    for (int count = 0; count < 2 && is_factor_load(first->previous); count++)
        first = first->previous;
    if (!is_float_arithmetic(first->previous) || !feeds(first->previous, sum)) return false;
    bool changed = false;
    for (ir_instruction *load = first, *next; load != multiply; load = next) {
        next = load->next;
        if (load->opcode != IR_LOAD || !ir_is_register(load->result)) continue;
        ir_instruction *before = load;
        for (int distance = 0; distance < FARTHEST && can_precede(self, block, load, before->previous);
             distance++)
            before = before->previous;
        if (before == load) continue;
        ir_remove(block, load);
        ir_insert(block, before, load);
        changed = true;
    }
    return changed;
}

static bool schedule_block(scheduler *self, ir_block *block)
{
    bool changed = merge_in_block(self, block), forks = block->successor_count == 2;
    for (uint32_t i = 0; forks && i < 2; i++) {
        self->successors[i] = block->successors[i];
        self->edge_weights[i] = opt_edge_weight(block, i, self->entries);
    }
    for (ir_instruction *at = block->last, *previous; at; at = previous) {
        previous = at->previous;
        if (!is_movable(at) || is_read_by_handler(&self->liveness, block, at->result)) continue;
        ir_instruction *obstacle = find_obstacle(at);
        if (obstacle)
            changed |= sink_to_use(block, at, obstacle);
        else if (forks)
            changed |= sink_to_successor(self, block, at);
    }
    if (self->optimizer->config->target != OPT_TARGET_INTERPRETER) return changed;
    IR_EACH_INSTRUCTION(instruction, block)
        if (instruction->opcode == IR_MULTIPLY) changed |= lift_factors(self, block, instruction);
    return changed;
}

bool opt_schedule(optimizer *self)
{
    ir_function *function = self->function;
    scheduler state = {.optimizer = self,
                       .liveness = opt_find_liveness(self),
                       .entries = opt_count_entries(self),
                       .sunk_to = OPT_BY_VARIABLE(self, uint32_t)};
    bool changed = false;
    for (uint32_t id = 0, count = function->blocks.count; id < count; id++)
        if (!opt_is_cold(function->blocks.items[id]))
            changed |= schedule_block(&state, function->blocks.items[id]);
    return changed;
}
