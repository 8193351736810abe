/* Covers the steps with the instructions that take the least time. The fused sequences form a trie, kept as a
 * hash table from a node and a step to the next node. */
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

/* In eighths of a dispatch. */
enum {
    COST_OF_DISPATCH = 8,
    COST_OF_GENERAL_STEP = 1,
};

/* The best way to run the steps from one on, if an instruction starts there. */
typedef struct plan {
    float cost;
    uint8_t length;   /* Of that instruction. */
    uint8_t generals; /* A bit for each of its steps that is replaced by its general one. */
    uint16_t node;
} plan;

typedef struct planner {
    const interp_item *items;
    uint32_t count;
    uint16_t *general_steps; /* By item. */
    plan *plans;
} planner;

static const void *handler_of(unsigned node)
{
    if (node < INTERP_STEP_COUNT) return (const void *)interp_step_handlers[node];
    unsigned fused = table[node - INTERP_STEP_COUNT].fused;
    return fused ? (const void *)parts[(fused - 1) / PART_SIZE][(fused - 1) % PART_SIZE].handler : NULL;
}

static unsigned step_in(const planner *self, uint32_t start, plan first, uint32_t index)
{
    return first.generals >> index & 1 ? self->general_steps[start + index] : self->items[start + index].step;
}

/* For the steps of an instruction from one on. NULL if there is none. */
static const void *handler_for_rest(const planner *self, uint32_t start, plan first, uint32_t index)
{
    unsigned node = step_in(self, start, first, index);
    while (++index < first.length) {
        const edge *taken = find_edge(node, step_in(self, start, first, index));
        if (!taken->is_used) return NULL;
        node = node_after(taken);
    }
    return handler_of(node);
}

static bool has_side_handlers(const planner *self, uint32_t start, plan first)
{
    for (uint32_t i = 1; i < first.length; i++)
        if (self->items[start + i].is_target && !handler_for_rest(self, start, first, i)) return false;
    return true;
}

/* Steps that never run should still be few. */
static float weight_of(const interp_item *item)
{
    return BASE_MAX(item->weight, 1.0F / 1024);
}

/* Tries an instruction, whose cost is so far its own, and each longer one that starts with it. */
static void explore(planner *self, uint32_t start, plan first)
{
    uint32_t end = start + first.length;
    float cost = first.cost + self->plans[end].cost;
    if ((!self->plans[start].length || cost < self->plans[start].cost) && handler_of(first.node) &&
        has_side_handlers(self, start, first)) {
        self->plans[start] = first;
        self->plans[start].cost = cost;
    }
    const interp_item *next = &self->items[end];
    if (end == self->count || interp_step_traits(next[-1].step) & INTERP_ENDS || !interp_can_fuse(next))
        return;
    if (next->is_target) first.cost += 2 * COST_OF_DISPATCH * next->arrivals;
    for (unsigned is_general = 0; is_general <= (self->general_steps[end] != next->step); is_general++) {
        const edge *taken = find_edge(first.node, is_general ? self->general_steps[end] : next->step);
        if (!taken->is_used) continue;
        explore(self, start,
                (plan){first.cost + (float)(is_general * COST_OF_GENERAL_STEP) * weight_of(next),
                       (uint8_t)(first.length + 1), (uint8_t)(first.generals | is_general << first.length),
                       (uint16_t)node_after(taken)});
    }
}

static void make_plan(planner *self, uint32_t start)
{
    const interp_item *item = &self->items[start];
    uint16_t general = self->general_steps[start];
    explore(self, start, (plan){COST_OF_DISPATCH * weight_of(item), 1, 0, item->step});
    if (general != item->step)
        explore(self, start,
                (plan){(COST_OF_DISPATCH + COST_OF_GENERAL_STEP) * weight_of(item), 1, 1, general});
}

/* No instruction spans a step that cannot be fused, so the costs before it can start from zero. Otherwise a
 * hot loop's would drown those of all the code before it. */
static void make_plans(planner *self)
{
    for (uint32_t i = self->count; i-- > 0;) {
        make_plan(self, i);
        if (!interp_can_fuse(&self->items[i])) self->plans[i].cost = 0;
    }
}

void interp_fuse(interp_lowering *lowering)
{
    if (!BASE_LOAD_ACQUIRE(&is_built)) build_table();
    interp_item *items = lowering->items.items;
    uint32_t count = lowering->items.count;
    planner self = {items, count, BASE_NEW_ARRAY(lowering->arena, uint16_t, count),
                    BASE_NEW_ARRAY(lowering->arena, plan, count + 1)};
    for (uint32_t i = 0; i < count; i++)
        self.general_steps[i] = (uint16_t)interp_general_step(lowering, &items[i]);
    make_plans(&self);
    for (uint32_t start = 0; start < count; start += self.plans[start].length) {
        plan first = self.plans[start];
        items[start].handler = handler_of(first.node);
        for (uint32_t i = 0; i < first.length; i++) {
            interp_item *item = &items[start + i];
            if (i && item->is_target) item->side_handler = handler_for_rest(&self, start, first, i);
            if (first.generals >> i & 1) interp_generalize(lowering, item);
        }
    }
}
