/* What is in registers at the start of each block. */
#include "jit/allocate/allocator.h"

#include <stdlib.h>

/* As shares of the weight of a loop's head. */
#define USUAL_BLOCK 0.2F
#define USUAL_CALLS 0.1F
#define USUAL_READS 0.05F

/* ---- Loops ---- */

/* Cold blocks are left out, and so are the handlers' ways back, which only look like a loop's. */
static void add_predecessors(jit_allocator *self, const jit_block *head, const jit_block *block,
                             jit_blocks *loop)
{
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        jit_block *from = block->predecessors.items[i];
        jit_block_facts *facts = &self->blocks[from->id];
        if (from->rank < head->rank || from->weight == 0 || facts->innermost_head == head) continue;
        facts->innermost_head = head;
        facts->loop_depth++;
        BASE_PUSH(self->arena, *loop, from);
    }
}

void jit_find_loops(jit_allocator *self)
{
    for (uint32_t i = 0; i < self->function->order.count; i++) {
        const jit_block *head = self->function->order.items[i];
        jit_blocks *loop = &self->blocks[head->id].loop;
        if (head->weight > 0) add_predecessors(self, head, head, loop);
        for (uint32_t j = 0; j < loop->count; j++)
            add_predecessors(self, head, loop->items[j], loop);
    }
}

/* ---- The head of a loop ---- */

typedef struct candidate {
    jit_register value;
    uint8_t was_in; /* On the way into the loop, or JIT_NO_REGISTER. */
    bool is_changed;
    float benefit;          /* The loads and stores that a register saves. */
    float cost;             /* Those that calls cost, in a register that they change. */
    jit_register_set wants; /* Empty if it should stay in its slot. */
    bool is_worth_loading;
} candidate;

static int compare_candidates(const void *first, const void *second)
{
    const candidate *a = first, *b = second;
    return a->benefit != b->benefit ? (a->benefit < b->benefit) - (a->benefit > b->benefit)
                                    : a->value - b->value;
}

static void weigh_uses(jit_allocator *self, const jit_block_facts *head)
{
    for (uint32_t i = 0; i < head->live_count; i++)
        self->values[head->live[i].value].loop_reads = self->values[head->live[i].value].loop_assignments = 0;
    for (uint32_t i = 0; i < head->loop.count; i++) {
        const jit_block *block = head->loop.items[i];
        for (uint32_t j = 0; j < block->code.count; j++) {
            jit_register *reads[JIT_MOST_READS];
            for (unsigned k = jit_list_reads(&block->code.items[j], reads); k--;)
                self->values[*reads[k]].loop_reads += block->weight;
            self->values[jit_result_of(&block->code.items[j])].loop_assignments += block->weight;
        }
    }
}

static candidate weigh(const jit_allocator *self, const jit_block_facts *head, jit_register value)
{
    const jit_value_facts *facts = &self->values[value];
    candidate found = {value, JIT_NO_REGISTER, facts->loop_assignments > 0,
                       .benefit = facts->loop_reads + 2 * facts->loop_assignments};
    for (uint32_t i = 0; i < head->loop.count; i++) {
        const jit_block *block = head->loop.items[i];
        const jit_block_facts *inner = &self->blocks[block->id];
        if (inner->call_count && jit_is_live(self, inner->live_in, value) &&
            jit_is_live(self, inner->live_out, value))
            found.cost += block->weight * (float)inner->call_count;
    }
    for (unsigned i = 0; i < JIT_MACHINE_REGISTERS; i++)
        if (head->entry.values[i] == value) found.was_in = (uint8_t)i;
    return found;
}

static uint32_t usual_pressure(const jit_allocator *self, const jit_block *head, bool of_vectors)
{
    const jit_blocks *loop = &self->blocks[head->id].loop;
    uint32_t most = 0;
    for (uint32_t i = 0; i < loop->count; i++)
        if (loop->items[i]->weight >= USUAL_BLOCK * head->weight)
            most = BASE_MAX(most, self->blocks[loop->items[i]->id].pressure[of_vectors]);
    return most;
}

/* The candidates are sorted. Returns how many of them there is room for. */
static uint32_t choose_kinds(const jit_allocator *self, const jit_block *head, candidate *candidates,
                             uint32_t count, jit_register_set all)
{
    uint32_t pressure = usual_pressure(self, head, !(all & JIT_GENERAL_SET)), room = base_count_ones(all);
    uint32_t excess = pressure > room ? pressure - room : 0;
    /* What is live only in a part of the loop can be spilled there instead. */
    uint32_t kept = BASE_MAX(count > excess ? count - excess : 0, BASE_MIN(count, room / 3));
    uint32_t preserved = base_count_ones(all & self->target->preserved);
    for (uint32_t i = 0; i < kept; i++) {
        candidate *next = &candidates[i];
        next->is_worth_loading = next->benefit >= USUAL_READS * head->weight;
        if (next->cost < USUAL_CALLS * head->weight) {
            next->wants = all;
        } else if (preserved && next->is_worth_loading) {
            next->wants = all & self->target->preserved;
            preserved--;
        } else if (next->benefit > 3 * next->cost) {
            next->wants = all;
        }
    }
    return kept;
}

static void place(jit_holdings *entry, const jit_holdings *before, candidate *chosen, unsigned in,
                  bool may_be_evicted)
{
    entry->values[in] = chosen->value;
    /* One store before the loop is better than one in each round. */
    bool was_dirty = chosen->was_in != JIT_NO_REGISTER && before->dirty & JIT_SET(chosen->was_in);
    if (chosen->is_changed || (was_dirty && !may_be_evicted)) entry->dirty |= JIT_SET(in);
    chosen->wants = 0;
}

static void plan_loop(jit_allocator *self, const jit_block *head, jit_register_set all, jit_holdings *entry)
{
    const jit_block_facts *facts = &self->blocks[head->id];
    const jit_register_set preserved = self->target->preserved;
    candidate *candidates = BASE_NEW_ARRAY(self->arena, candidate, facts->live_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < facts->live_count; i++)
        if (jit_registers_for(self, facts->live[i].value) == all)
            candidates[count++] = weigh(self, facts, facts->live[i].value);
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    uint32_t kept = choose_kinds(self, head, candidates, count, all);

    /* First those that need a preserved register. Of each kind, first those that need not move. */
    jit_register_set free = all;
    for (unsigned turn = 0; turn < 4; turn++) {
        for (candidate *next = candidates; next < candidates + kept; next++) {
            jit_register_set choices = next->wants & free;
            if (turn < 2 && next->wants == all) continue;
            if (turn % 2 == 0)
                choices &= next->was_in == JIT_NO_REGISTER ? 0 : JIT_SET(next->was_in);
            else if (!next->is_worth_loading)
                continue;
            else if (next->cost > 0 && choices & preserved & self->function->changed)
                choices &= preserved & self->function->changed;
            else if (choices & ~preserved)
                choices &= ~preserved;
            if (!choices) continue;
            /* The highest are the last that calls and fixed instructions ask for. */
            unsigned in = 63 - base_leading_zeros(choices);
            free &= ~JIT_SET(in);
            place(entry, &facts->entry, next, in,
                  kept < count || (next->cost >= USUAL_CALLS * head->weight && !(preserved & JIT_SET(in))));
        }
    }
    self->function->changed |= all & ~free;
}

/* ---- Any block ---- */

static const jit_block *busiest_predecessor(const jit_allocator *self, const jit_block *block)
{
    const jit_block *best = NULL;
    float best_weight = -1;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const jit_block *from = block->predecessors.items[i];
        float weight = from->weight;
        /* A branch's other way takes its share, as far as that can be told. */
        if (from->successors.count == 2) {
            const jit_block *other = from->successors.items[from->successors.items[0] == block];
            weight =
                other->predecessors.count == 1 ? BASE_MAX(weight - other->weight, weight / 64) : weight / 2;
        }
        if (!self->blocks[from->id].is_allocated || weight <= best_weight) continue;
        best = from;
        best_weight = weight;
    }
    return best;
}

/* Otherwise each of the usual ways in that has changed a value would have to store it. */
static void share_dirt(jit_allocator *self, const jit_block *block, jit_holdings *entry)
{
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const jit_block *from = block->predecessors.items[i];
        const jit_holdings *exit = &self->blocks[from->id].exit;
        if (from->weight < USUAL_BLOCK * block->weight) continue;
        JIT_EACH_REGISTER(dirty, exit->dirty)
        {
            for (unsigned j = 0; j < JIT_MACHINE_REGISTERS; j++)
                if (entry->values[j] == exit->values[dirty]) entry->dirty |= JIT_SET(j);
        }
    }
}

void jit_plan_entry(jit_allocator *self, const jit_block *block)
{
    jit_block_facts *facts = &self->blocks[block->id];
    const jit_block *from = block->is_landing ? NULL : busiest_predecessor(self, block);
    if (!from) return;
    facts->entry = self->blocks[from->id].exit;
    for (unsigned i = 0; i < JIT_MACHINE_REGISTERS; i++) {
        if (!facts->entry.values[i] || jit_is_live(self, facts->live_in, facts->entry.values[i])) continue;
        facts->entry.values[i] = 0;
        facts->entry.dirty &= ~JIT_SET(i);
    }
    if (block->predecessors.count > 1) share_dirt(self, block, &facts->entry);
    if (!facts->loop.count) return;
    jit_holdings entry = {0};
    weigh_uses(self, facts);
    plan_loop(self, block, self->target->allocatable & JIT_GENERAL_SET, &entry);
    plan_loop(self, block, self->target->allocatable & ~JIT_GENERAL_SET, &entry);
    facts->entry = entry;
}
