/* Keeps a field in a variable where `values` cannot: across joins, round loops, and past rare calls and
 * stores, after each of which it is loaded again. Stores still go to memory at once. */
#include "transform/alias.h"
#include "transform/graph.h"

enum {
    MOST_CELLS = 64
};

typedef uint64_t cell_set;

typedef struct cell {
    ir_instruction load; /* The busiest, as it was. */
    float weight;        /* Of that. */
    opt_places places;
    bool may_reload; /* Its memory cannot be freed. */
    float gain;
    ir_value *variable; /* If it is to be kept in one. */
} cell;

typedef struct reloader {
    optimizer *optimizer;
    cell cells[MOST_CELLS];
    uint32_t count;
    opt_graph graph;
    cell_set *known_after; /* By block id. */
} reloader;

/* What one instruction does to the cells. */
typedef struct effect {
    cell_set lost, disturbed;
    cell *accessed;
} effect;

static bool is_plain_access(const ir_instruction *instruction)
{
    return (instruction->opcode == IR_LOAD || instruction->opcode == IR_STORE) &&
           instruction->storage != VM_STORAGE_STRUCT && !(instruction->flags & IR_VOLATILE) &&
           !(instruction->operands[0]->flags & IR_ADDRESSED);
}

static cell *find_cell(reloader *self, const ir_instruction *access)
{
    for (cell *at = self->cells; at < self->cells + self->count; at++)
        if (at->load.offset == access->offset && at->load.storage == access->storage &&
            ir_values_match(at->load.operands[0], access->operands[0]))
            return at;
    return NULL;
}

static void note_load(reloader *self, const ir_instruction *load, float weight)
{
    cell *found = find_cell(self, load);
    if (!found && self->count < MOST_CELLS) found = &self->cells[self->count++];
    if (!found) {
        found = self->cells;
        for (uint32_t i = 1; i < MOST_CELLS; i++)
            if (self->cells[i].weight < found->weight) found = &self->cells[i];
    }
    if (weight <= found->weight) return;
    const ir_value *base = load->operands[0];
    *found = (cell){*opt_clone_instruction(self->optimizer->function, load),
                    weight,
                    opt_places_accessed(load),
                    base->type == IR_REFERENCE || base->kind == IR_STATIC || load->flags & IR_IN_ARRAY,
                    0,
                    NULL};
}

/* The base may point at different things in different places, so a cell keeps only what all of its accesses
 * agree on. */
static void reconcile(reloader *self, const ir_instruction *access)
{
    cell *found = is_plain_access(access) ? find_cell(self, access) : NULL;
    if (!found) return;
    found->places |= opt_places_accessed(access);
    found->may_reload &= !(found->load.flags & IR_IN_ARRAY) || access->flags & IR_IN_ARRAY;
    found->load.flags &= access->flags;
    if (found->load.field != access->field) found->load.field = NULL;
}

static bool is_apart(const ir_instruction *store, const ir_instruction *load)
{
    return is_plain_access(store) && ir_values_match(store->operands[0], load->operands[0]) &&
           (store->offset + (int64_t)opt_access_size(store) <= load->offset ||
            load->offset + (int64_t)opt_access_size(load) <= store->offset);
}

static effect effect_of(reloader *self, const ir_block *block, const ir_instruction *instruction)
{
    effect found = {.accessed = is_plain_access(instruction) ? find_cell(self, instruction) : NULL};
    opt_places changed = opt_places_changed(instruction);
    for (uint32_t i = 0; i < self->count; i++) {
        const cell *at = &self->cells[i];
        if (instruction->result == at->load.operands[0]) {
            found.lost |= (cell_set)1 << i;
        } else if (at != found.accessed && changed & at->places && !is_apart(instruction, &at->load)) {
            bool is_rare =
                at->may_reload && block->weight < OPT_RARE * at->weight && !(instruction->flags & IR_TAIL);
            *(is_rare ? &found.disturbed : &found.lost) |= (cell_set)1 << i;
        }
    }
    return found;
}

static cell_set bit_of(const reloader *self, const cell *member)
{
    return member ? (cell_set)1 << (member - self->cells) : 0;
}

static cell_set known_before(const reloader *self, const opt_node *node)
{
    cell_set known = node->rank && !(node->block->flags & IR_BLOCK_HANDLER) ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < node->predecessors.count; i++)
        known &= self->known_after[node->predecessors.items[i]->block->id];
    return known;
}

static void find_known(reloader *self)
{
    cell_set *made = OPT_ARRAY(self->optimizer, cell_set, self->graph.count),
             *lost = OPT_ARRAY(self->optimizer, cell_set, self->graph.count);
    for (uint32_t i = 0; i < self->graph.count; i++) {
        const ir_block *block = self->graph.order[i]->block;
        self->known_after[block->id] = UINT64_MAX;
        for (const ir_instruction *at = block->first; at; at = at->next) {
            effect found = effect_of(self, block, at);
            made[i] = (made[i] | bit_of(self, found.accessed)) & ~found.lost;
            lost[i] |= found.lost;
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < self->graph.count; i++) {
            const opt_node *node = self->graph.order[i];
            cell_set known = (known_before(self, node) & ~lost[i]) | made[i];
            changed |= known != self->known_after[node->block->id];
            self->known_after[node->block->id] = known;
        }
        self->optimizer->work += self->graph.count;
    }
}

static void rewrite_access(reloader *self, ir_block *block, ir_instruction *instruction, cell *accessed,
                           bool is_known)
{
    bool is_narrow = opt_access_size(instruction) < 4;
    if (instruction->result && is_known) accessed->gain += block->weight;
    if (!instruction->result && is_narrow) accessed->gain -= block->weight;
    if (!accessed->variable) return;
    ir_builder builder = opt_builder_at(self->optimizer->function, block, instruction->next);
    if (!instruction->result) {
        IR_EMIT(&builder, is_narrow ? IR_CONVERT : IR_MOVE, accessed->variable, instruction->operands[1])
            ->storage = is_narrow ? instruction->storage : 0;
    } else if (is_known) {
        opt_rewrite(builder.function, instruction, IR_MOVE, accessed->variable, NULL);
    } else {
        IR_EMIT(&builder, IR_MOVE, instruction->result, accessed->variable);
        instruction->result = accessed->variable;
    }
}

static void load_again(reloader *self, ir_block *block, ir_instruction *before, cell *disturbed)
{
    disturbed->gain -= block->weight / 2;
    if (!disturbed->variable) return;
    ir_instruction *load = opt_clone_instruction(self->optimizer->function, &disturbed->load);
    load->result = disturbed->variable;
    load->flags &= (uint16_t)~IR_NULL_CHECKED;
    ir_insert(block, before, load);
}

/* The first time, no cell has a variable, and so this only finds out what each would gain. */
static void walk(reloader *self)
{
    for (uint32_t i = 0; i < self->graph.count; i++) {
        ir_block *block = self->graph.order[i]->block;
        cell_set known = known_before(self, self->graph.order[i]);
        IR_EACH_INSTRUCTION(instruction, block) {
            ir_instruction *next = instruction->next;
            effect found = effect_of(self, block, instruction);
            if (found.accessed)
                rewrite_access(self, block, instruction, found.accessed,
                               known & bit_of(self, found.accessed));
            for (cell_set rest = found.disturbed & known; rest; rest &= rest - 1)
                load_again(self, block, next, &self->cells[base_trailing_zeros(rest)]);
            known = (known | bit_of(self, found.accessed)) & ~found.lost;
        }
    }
}

bool opt_reload(optimizer *self)
{
    if (self->function->blocks.count < 3) return false;
    reloader *state = BASE_NEW(self->scratch, reloader);
    state->optimizer = self;
    IR_EACH_BLOCK(block, self->function) {
        for (const ir_instruction *at = block->weight < 0.25F ? NULL : block->first; at; at = at->next)
            if (at->opcode == IR_LOAD && is_plain_access(at) && ir_is_register(at->result))
                note_load(state, at, block->weight);
    }
    if (!state->count) return false;
    IR_EACH_BLOCK(block, self->function) {
        for (const ir_instruction *at = opt_is_fallback(block) ? NULL : block->first; at; at = at->next)
            reconcile(state, at);
    }
    state->graph = opt_find_graph(self, self->function);
    state->known_after = OPT_BY_BLOCK(self, cell_set);
    find_known(state);
    walk(state);

    bool changed = false;
    for (cell *at = state->cells; at < state->cells + state->count; at++) {
        if (at->gain < 0.2F) continue;
        /* Different fields at one offset may be declared to hold different classes. */
        const ir_value *loaded = at->load.result;
        bool is_declared = loaded->type != IR_REFERENCE || at->load.field;
        at->variable = ir_variable_new(self->function, loaded->type, is_declared ? loaded->class : NULL);
        changed = true;
    }
    if (changed) walk(state);
    return changed;
}
