/* What the passes over loops share. Changing one loop leaves the others' descriptions true, if outer loops
 * are not copied. */
#ifndef GRAFT_TRANSFORM_LOOP_H
#define GRAFT_TRANSFORM_LOOP_H

#include "transform/alias.h"
#include "transform/graph.h"

typedef struct opt_loop {
    opt_node *head;
    BASE_VECTOR(opt_node *) nodes; /* Those of inner loops too, in reverse postorder. */
    uint32_t size;
    float entries; /* The weight of the ways in. */
    bool has_inner_loop, has_handler;
} opt_loop;

typedef struct opt_loops {
    opt_graph graph;
    BASE_VECTOR(opt_loop *) busy; /* Those that go round often enough to work on, in reverse postorder. */
    const opt_loop *current;
    const opt_loop **assigned_in; /* By variable id. */
    uint32_t *assignments;        /* By variable id, if it is assigned in the current loop. */
    uint32_t variable_count;
} opt_loops;

opt_loops opt_find_loops(optimizer *self);
/* Makes the loop the current one. */
void opt_enter_loop(opt_loops *loops, const opt_loop *loop);
/* In the current loop. An addressed variable counts as assigned twice. */
uint32_t opt_count_assignments(const opt_loops *loops, const ir_value *value);

/* A new block that all ways into the loop pass through, in the head's region. */
ir_block *opt_add_preheader(optimizer *self, const opt_loop *loop);
/* Gives the copies, in the order of the nodes. They form a loop of their own that nothing leads to yet, and
 * they take `share` of the weight. */
ir_block **opt_copy_loop(optimizer *self, const opt_loop *loop, float share);
bool opt_is_small_loop(const optimizer *self, const opt_loop *loop);

#endif
