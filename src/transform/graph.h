/* A function's dominators and loops. Any change to its edges makes them stale.
 *
 * The fallback is left out. A handler counts as a successor of the blocks that lead into its region from
 * outside, so what holds at the end of its dominator holds in it, but for what the region's blocks change. */
#ifndef GRAFT_TRANSFORM_GRAPH_H
#define GRAFT_TRANSFORM_GRAPH_H

#include "transform/optimizer.h"

typedef struct opt_node opt_node;

struct opt_node {
    ir_block *block; /* NULL if it is not in the graph. */
    BASE_VECTOR(opt_node *) predecessors;
    BASE_VECTOR(opt_node *) successors;
    uint32_t rank; /* Its index in `order`. */
    opt_node *dominator;
    uint32_t tree_index, tree_size; /* What it dominates is this range of `tree`. */
    opt_node *loop;                 /* The head of the innermost loop that it is in: itself, for a head. */
    opt_node *outer_loop;           /* Of a head: that of the loop around its own. */
};

typedef struct opt_graph {
    opt_node *nodes;  /* By block id. */
    opt_node **order; /* Reverse postorder. */
    opt_node **tree;  /* The dominator tree in preorder, with siblings as in `order`. */
    uint32_t count;
} opt_graph;

opt_graph opt_find_graph(optimizer *self, const ir_function *function);

BASE_INLINE bool opt_dominates(const opt_node *first, const opt_node *second)
{
    return second->tree_index - first->tree_index < first->tree_size;
}

bool opt_is_in_loop(const opt_node *node, const opt_node *head);

#endif
