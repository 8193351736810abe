/* Tail duplication. Where a rare path joins a busy one, all that was known on the busy one is lost: classes
 * are tested and fields loaded again, and flags are set only to be tested. So the rare paths get a copy of
 * what follows, up to the next call or the head of a loop. */
#include "transform/graph.h"
#include "transform/weights.h"

/* In instructions. */
enum {
    LONGEST_TAIL = 32,
    MOST_COPIED = 600,
};

/* Of the join's weight. */
#define RARE_ARRIVAL 0.1F

typedef struct edge {
    struct edge *next;
    ir_block **place; /* Among its block's successors. */
    float weight;
    uint32_t room; /* How much more may be copied for it. */
    bool is_from_copy;
} edge;

typedef struct duplicator {
    optimizer *optimizer;
    opt_graph graph;
    const uint32_t *entries;
    edge **arrivals; /* By block id. */
    uint32_t room;
} duplicator;

static bool calls(const ir_block *block)
{
    IR_EACH_INSTRUCTION(instruction, block)
        if (ir_effects(instruction) & IR_RUNS_CODE) return true;
    return false;
}

/* Notes the edges that leave a block, or a copy of it. */
static void add_edges(duplicator *self, const ir_block *block, ir_block *copy, uint32_t room)
{
    for (uint32_t i = 0; i < block->successor_count; i++) {
        edge **first = &self->arrivals[block->successors[i]->id],
             *added = OPT_ARRAY(self->optimizer, edge, 1);
        float weight = opt_edge_weight(block, i, self->entries);
        if (copy) weight *= copy->weight / block->weight;
        *added = (edge){*first, &(copy ? copy : block)->successors[i], weight, room, copy != NULL};
        *first = added;
    }
}

static bool is_rare(const edge *arrival, const ir_block *join)
{
    return arrival->is_from_copy || arrival->weight < RARE_ARRIVAL * join->weight;
}

/* As the head of a loop is, even of one that has several. */
static bool is_reentered(const opt_node *node)
{
    for (uint32_t i = 0; i < node->predecessors.count; i++)
        if (node->predecessors.items[i]->rank >= node->rank) return true;
    return false;
}

static void copy_for_rare_edges(duplicator *self, const opt_node *node)
{
    ir_block *join = node->block;
    float context = node->loop ? node->loop->block->weight : 1, rare_weight = 0;
    if (is_reentered(node) || opt_is_cold(join) || join->weight < OPT_RARE * BASE_MAX(context, 1)) return;
    uint32_t room = 0, usual_count = 0, size = opt_block_size(join, LONGEST_TAIL);
    for (const edge *at = self->arrivals[join->id]; at; at = at->next) {
        usual_count += !is_rare(at, join);
        if (!is_rare(at, join)) continue;
        room = BASE_MAX(room, at->room);
        rare_weight += at->weight;
    }
    if (usual_count != 1 || size > BASE_MIN(room, self->room)) return;
    self->room -= size;
    ir_block *copy = opt_clone_block(self->optimizer->function, join);
    copy->weight = BASE_MAX(BASE_MIN(rare_weight, OPT_RARE * join->weight), join->weight / 256);
    for (const edge *at = self->arrivals[join->id]; at; at = at->next)
        if (is_rare(at, join)) *at->place = copy;
    add_edges(self, join, copy, calls(join) ? 0 : room - size);
}

bool opt_tails(optimizer *self)
{
    if (self->config->target == OPT_TARGET_C) return false;
    duplicator state = {self, opt_find_graph(self, self->function), opt_count_entries(self),
                        OPT_BY_BLOCK(self, edge *), MOST_COPIED};
    /* All edges are weighed before any leads to a copy. */
    for (uint32_t i = 0; i < state.graph.count; i++)
        add_edges(&state, state.graph.order[i]->block, NULL, LONGEST_TAIL);
    for (uint32_t i = 1; i < state.graph.count; i++)
        copy_for_rare_edges(&state, state.graph.order[i]);
    return state.room != MOST_COPIED;
}
