#include "transform/graph.h"

static bool is_within(const ir_region *inner, const ir_region *region)
{
    while (inner && inner != region)
        inner = inner->outer;
    return inner != NULL;
}

static void add_edge(optimizer *self, opt_graph *graph, opt_node *from, const ir_block *target)
{
    opt_node *to = &graph->nodes[target->id];
    if (opt_is_fallback(target) || (to->predecessors.count && BASE_LAST(to->predecessors) == from)) return;
    BASE_PUSH(self->scratch, from->successors, to);
    BASE_PUSH(self->scratch, to->predecessors, from);
    for (const ir_region *region = target->region; region; region = region->outer) {
        if (is_within(from->block->region, region)) break;
        add_edge(self, graph, from, region->handler);
    }
}

static void discover(optimizer *self, opt_graph *graph, ir_block *block)
{
    opt_node *node = &graph->nodes[block->id];
    node->block = block;
    for (uint32_t i = 0; i < block->successor_count; i++)
        add_edge(self, graph, node, block->successors[i]);
    node->rank = node->successors.count; /* For now, how many successors are left to search. */
}

static void find_order(optimizer *self, opt_graph *graph, const ir_function *function)
{
    uint32_t depth = 0, start = function->blocks.count;
    opt_node **order = OPT_ARRAY(self, opt_node *, start), **path = OPT_ARRAY(self, opt_node *, start);
    discover(self, graph, function->blocks.items[0]);
    path[depth++] = graph->nodes;
    while (depth) {
        opt_node *node = path[depth - 1];
        if (!node->rank) {
            order[--start] = path[--depth];
            continue;
        }
        opt_node *next = node->successors.items[--node->rank];
        if (next->block) continue;
        discover(self, graph, function->blocks.items[next - graph->nodes]);
        path[depth++] = next;
    }
    graph->order = order + start;
    graph->count = function->blocks.count - start;
    for (uint32_t i = 0; i < graph->count; i++)
        graph->order[i]->rank = i;
}

/* `passed` is by rank, and has `stamp` for nodes known to lie below `found`. So a long run of early exits to
 * one block is climbed only once. */
static opt_node *common_dominator(optimizer *self, opt_node *found, opt_node *other, uint32_t *passed,
                                  uint32_t stamp)
{
    for (; found != other && passed[other->rank] != stamp; self->work++) {
        opt_node **deeper = found->rank > other->rank ? &found : &other;
        passed[(*deeper)->rank] = stamp;
        *deeper = (*deeper)->dominator;
    }
    return found;
}

/* Cooper, Harvey and Kennedy's iteration. */
static void find_dominators(optimizer *self, opt_graph *graph)
{
    uint32_t *passed = OPT_ARRAY(self, uint32_t, graph->count), stamp = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < graph->count; i++) {
            opt_node *node = graph->order[i], *found = NULL;
            stamp++;
            for (uint32_t j = 0; j < node->predecessors.count; j++) {
                opt_node *from = node->predecessors.items[j];
                if (from->rank && !from->dominator) continue;
                found = found ? common_dominator(self, found, from, passed, stamp) : from;
            }
            changed |= node->dominator != found;
            node->dominator = found;
        }
    }
}

static void number_tree(optimizer *self, opt_graph *graph)
{
    uint32_t *used = OPT_ARRAY(self, uint32_t, graph->count);
    graph->tree = OPT_ARRAY(self, opt_node *, graph->count);
    for (uint32_t i = graph->count; i--;) {
        opt_node *node = graph->order[i];
        node->tree_size++;
        if (i) node->dominator->tree_size += node->tree_size;
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        opt_node *node = graph->order[i];
        if (i) {
            node->tree_index = node->dominator->tree_index + 1 + used[node->dominator->rank];
            used[node->dominator->rank] += node->tree_size;
        }
        graph->tree[node->tree_index] = node;
    }
}

typedef BASE_VECTOR(opt_node *) node_list;

/* A loop that contains a handler contains its whole try block, even blocks that re-enter the loop only by
 * throwing. */
static void add_protected(optimizer *self, const opt_graph *graph, const opt_node *handler,
                          node_list *pending)
{
    const opt_node *above = handler->dominator;
    for (uint32_t i = 1; i < above->tree_size; i++, self->work++) {
        opt_node *node = graph->tree[above->tree_index + i];
        const ir_region *region = node->block->region;
        while (region && region->handler != handler->block)
            region = region->outer;
        if (region) BASE_PUSH(self->scratch, *pending, node);
    }
}

/* Inner loops have been found already. */
static void find_loop(optimizer *self, const opt_graph *graph, opt_node *head)
{
    node_list pending = {0};
    for (uint32_t i = 0; i < head->predecessors.count; i++) {
        if (!opt_dominates(head, head->predecessors.items[i])) continue;
        head->loop = head;
        BASE_PUSH(self->scratch, pending, head->predecessors.items[i]);
    }
    while (pending.count) {
        opt_node *node = BASE_POP(pending);
        if (node->loop) {
            for (node = node->loop; node->outer_loop;)
                node = node->outer_loop;
            if (node == head) continue;
            node->outer_loop = head;
        } else {
            node->loop = head;
        }
        if (node->block->flags & IR_BLOCK_HANDLER) add_protected(self, graph, node, &pending);
        for (uint32_t i = 0; i < node->predecessors.count; i++)
            BASE_PUSH(self->scratch, pending, node->predecessors.items[i]);
    }
}

opt_graph opt_find_graph(optimizer *self, const ir_function *function)
{
    opt_graph graph = {.nodes = OPT_ARRAY(self, opt_node, function->blocks.count)};
    find_order(self, &graph, function);
    find_dominators(self, &graph);
    number_tree(self, &graph);
    for (uint32_t i = graph.count; i--;)
        find_loop(self, &graph, graph.order[i]);
    return graph;
}

bool opt_is_in_loop(const opt_node *node, const opt_node *head)
{
    for (node = node->loop; node && node != head;)
        node = node->outer_loop;
    return node != NULL;
}
