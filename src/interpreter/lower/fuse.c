/* Covers the steps with the fewest instructions. The fused sequences form a trie, kept as a hash table from a
 * node and a step to the next node. */
#include "interpreter/fused/fused.h"
#include "interpreter/lower/lower.h"

enum {
    TABLE_SIZE = INTERP_FUSED_EDGE_LIMIT,
    PART_SIZE = INTERP_FUSED_PART_LIMIT,
};

/* A node below INTERP_STEP_COUNT is that step alone. Any other is INTERP_STEP_COUNT plus an index here. */
typedef struct edge {
    uint16_t from;
    uint16_t step;
    uint16_t fused; /* One more than part * PART_SIZE + index, or 0 if it is only a prefix. */
    bool is_used;
} edge;

static const interp_fused *const parts[] = {interp_fused_0, interp_fused_1, interp_fused_2, interp_fused_3};

static edge table[TABLE_SIZE];
static bool is_built;

/* The edge, or the place for it. */
static edge *find_edge(unsigned from, unsigned step)
{
    for (uint32_t index = (from << 16 | step) * 0x9E3779B1U / (UINT32_MAX / TABLE_SIZE + 1);;
         index = (index + 1) % TABLE_SIZE) {
        edge *found = &table[index];
        if (!found->is_used || (found->from == from && found->step == step)) return found;
    }
}

static unsigned node_after(const edge *taken)
{
    return INTERP_STEP_COUNT + (unsigned)(taken - table);
}

static void add_sequence(const interp_fused *fused, unsigned number)
{
    unsigned node = fused->steps[0];
    for (unsigned i = 1; i < fused->length; i++) {
        edge *next = find_edge(node, fused->steps[i]);
        if (!next->is_used) *next = (edge){(uint16_t)node, fused->steps[i], 0, true};
        if (i + 1 == fused->length) next->fused = (uint16_t)(number + 1);
        node = node_after(next);
    }
}

static void build_table(void)
{
    static base_mutex lock = BASE_MUTEX_INIT;
    base_mutex_lock(&lock);
    for (unsigned part = 0; part < BASE_COUNT(parts) && !is_built; part++)
        for (unsigned i = 0; parts[part][i].handler; i++)
            add_sequence(&parts[part][i], part * PART_SIZE + i);
    BASE_STORE_RELEASE(&is_built, true);
    base_mutex_unlock(&lock);
}

/* The best way to run the steps from one on. */
typedef struct plan {
    uint32_t instructions;
    uint32_t first_length;
    interp_handler *first_handler;
} plan;

static plan best_plan(const interp_item *items, uint32_t count, const plan *later)
{
    plan best = {1 + later[1].instructions, 1, interp_step_handlers[items[0].step]};
    unsigned node = items[0].step;
    for (uint32_t length = 2; length <= count && interp_can_fuse(&items[length - 1]); length++) {
        const edge *taken = find_edge(node, items[length - 1].step);
        if (!taken->is_used) break;
        node = node_after(taken);
        if (!taken->fused || later[length].instructions >= best.instructions) continue;
        unsigned number = taken->fused - 1U;
        best = (plan){1 + later[length].instructions, length,
                      parts[number / PART_SIZE][number % PART_SIZE].handler};
    }
    return best;
}

void interp_fuse(interp_lowering *lowering)
{
    if (!BASE_LOAD_ACQUIRE(&is_built)) build_table();
    interp_item *items = lowering->items.items;
    uint32_t count = lowering->items.count;
    plan *plans = BASE_NEW_ARRAY(lowering->arena, plan, count + 1);
    for (uint32_t i = count; i-- > 0;)
        plans[i] = best_plan(&items[i], count - i, &plans[i]);
    for (uint32_t i = 0; i < count; i += plans[i].first_length)
        items[i].handler = (const void *)plans[i].first_handler;
}
