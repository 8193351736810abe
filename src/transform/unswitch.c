/* Loop unswitching. Makes two versions of a small loop that has invariant tests which mostly go one way, as
 * those for an enumerator's class or a delegate's method do. The tests are made once, in front; `values` then
 * drops them from the usual version, and with them the calls on their rare sides. */
#include "transform/loop.h"

enum {
    MOST_TESTS = 4
};

#define SHARE_OF_COPY 0.05F

typedef struct test {
    const ir_instruction *branch;
    bool holds;
} test;

static bool is_same_test(const ir_instruction *first, const ir_instruction *second)
{
    return ir_values_match(first->operands[0], second->operands[0]) &&
           ir_values_match(first->operands[1], second->operands[1]);
}

static uint32_t find_tests(const opt_loops *loops, test *tests)
{
    const opt_loop *loop = loops->current;
    uint32_t count = 0;
    for (uint32_t i = 0; i < loop->nodes.count && count < MOST_TESTS; i++) {
        const ir_block *block = loop->nodes.items[i]->block;
        const ir_instruction *end = block->last;
        if (end->opcode != IR_BRANCH || block->weight < OPT_RARE * loop->head->block->weight ||
            opt_count_assignments(loops, end->operands[0]) || opt_count_assignments(loops, end->operands[1]))
            continue;
        bool holds = block->successors[0]->weight > block->successors[1]->weight;
        bool is_worthwhile = block->successors[holds]->weight < OPT_RARE * block->weight &&
                             !opt_is_cold(block->successors[holds]);
        for (uint32_t j = 0; j < count; j++)
            is_worthwhile &= !is_same_test(tests[j].branch, end);
        if (is_worthwhile) tests[count++] = (test){end, holds};
    }
    return count;
}

static void unswitch(optimizer *self, const opt_loop *loop, const test *tests, uint32_t count)
{
    ir_block *other = opt_copy_loop(self, loop, SHARE_OF_COPY)[0], *block = opt_add_preheader(self, loop);
    for (uint32_t i = 0; i < count; i++) {
        const ir_instruction *branch = tests[i].branch;
        ir_builder builder = {self->function, block, NULL, branch->site};
        block = ir_block_split(self->function, block, NULL);
        ir_emit_branch(&builder, branch->condition, branch->operands[0], branch->operands[1],
                       tests[i].holds ? block : other, tests[i].holds ? other : block);
    }
}

bool opt_unswitch(optimizer *self)
{
    opt_loops loops = opt_find_loops(self);
    bool changed = false;
    /* From the last, so that a copy's exits are never ways into a loop that is still to come. */
    for (uint32_t i = loops.busy.count; i--;) {
        const opt_loop *loop = loops.busy.items[i];
        if (!opt_is_small_loop(self, loop)) continue;
        opt_enter_loop(&loops, loop);
        test tests[MOST_TESTS];
        uint32_t count = find_tests(&loops, tests);
        if (count) unswitch(self, loop, tests, count);
        changed |= count != 0;
    }
    return changed;
}
