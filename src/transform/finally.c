/* The importer shares one copy of a finally block among all the ways into it, and a selector says where to go
 * afterwards. This gives the exceptional path a copy of its own. The selector is then mostly a constant, and
 * what is known in the try block is still known after it. */
#include "transform/optimizer.h"

enum {
    LARGEST_COPY = 100
};

typedef BASE_VECTOR(ir_block *) block_list;

/* An exception's selector fails every test. */
static bool tests_selector(const ir_block *block, const ir_value *selector)
{
    const ir_instruction *end = block->last;
    return end->opcode == IR_BRANCH && end->operands[0] == selector;
}

static uint32_t position_in(const block_list *list, const ir_block *block)
{
    uint32_t position = 0;
    while (position < list->count && list->items[position] != block)
        position++;
    return position;
}

/* Lists the blocks from the handler on, and says whether they are shared, and few enough to copy. */
static bool find_body(optimizer *self, block_list *body, const ir_value *selector)
{
    uint32_t size = 0;
    bool is_shared = false;
    for (uint32_t i = 0; i < body->count; i++) {
        const ir_block *block = body->items[i];
        size += opt_block_size(block, LARGEST_COPY);
        if (size > LARGEST_COPY || body->count > LARGEST_COPY) return false;
        is_shared |= tests_selector(block, selector);
        for (uint32_t j = tests_selector(block, selector); j < block->successor_count; j++)
            if (position_in(body, block->successors[j]) == body->count)
                BASE_PUSH(self->scratch, *body, block->successors[j]);
    }
    return is_shared;
}

static bool copy_body(optimizer *self, ir_block *handler)
{
    const ir_value *selector = handler->first->next->result;
    block_list body = {0};
    BASE_PUSH(self->scratch, body, handler);
    if (!find_body(self, &body, selector)) return false;

    ir_block **copies = OPT_ARRAY(self, ir_block *, body.count);
    for (uint32_t i = 0; i < body.count; i++) {
        copies[i] = i ? opt_clone_block(self->function, body.items[i]) : handler;
        copies[i]->flags |= IR_BLOCK_COLD;
        copies[i]->weight = 0;
    }
    for (uint32_t i = 0; i < body.count; i++) {
        ir_block *copy = copies[i];
        if (tests_selector(copy, selector)) opt_end_with_jump(self->function, copy, copy->successors[1]);
        for (uint32_t j = 0; j < copy->successor_count; j++)
            copy->successors[j] = copies[position_in(&body, copy->successors[j])];
    }
    return true;
}

bool opt_finally(optimizer *self)
{
    bool changed = false;
    for (uint32_t id = 0; id < self->function->regions.count; id++) {
        const ir_region *region = self->function->regions.items[id];
        if (region->kind == IR_REGION_CLEANUP) changed |= copy_body(self, region->handler);
    }
    return changed;
}
