/* Which slots a call may find in use, so that the others can be cleared before a collection. The intervals of
 * slots.c will not do: they span blocks that were laid out in between, where a slot may hold what an earlier
 * frame left there. */
#include "interpreter/lower/lower.h"

/* A stretch of a variable's life, in the times of interp_variable. */
typedef struct stretch {
    uint32_t start, end;
    bool is_open;
} stretch;

typedef struct finder {
    const interp_lowering *lowering;
    uint32_t *calls_before; /* By item. */
    stretch *latest;        /* By variable id. */
    interp_lifetimes found;
} finder;

static bool has_call(const finder *self, uint32_t start, uint32_t end)
{
    return self->calls_before[end / 2 + 1] > self->calls_before[(start + 1) / 2];
}

static void record(finder *self, uint32_t id, stretch life)
{
    const interp_lowering *lowering = self->lowering;
    if (!life.is_open || !has_call(self, life.start, life.end)) return;
    const interp_item *items = lowering->items.items;
    uint32_t size = interp_size_in_frame(lowering->function->variables.items[id]);
    BASE_PUSH(lowering->arena, self->found,
              (interp_lifetime){items[(life.start + 1) / 2].position, items[life.end / 2].position,
                                lowering->variables.items[id].offset / sizeof(vm_slot),
                                size / sizeof(vm_slot)});
}

/* The variable is taken to have lived since its last mention, unless that was before `dead_before` and a call
 * lies between. */
static void mention(finder *self, uint32_t id, uint32_t time, uint32_t dead_before)
{
    const interp_variable *variable = &self->lowering->variables.items[id];
    if (!variable->needs_slot || variable->home == INTERP_HOME_OUTGOING) return;
    stretch *life = &self->latest[id];
    if (!life->is_open || (life->end < dead_before && has_call(self, life->end + 1, time - 1))) {
        record(self, id, *life);
        *life = (stretch){time, time, true};
    }
    life->end = time;
}

static void mention_set(finder *self, base_bitset set, uint32_t time, uint32_t dead_before)
{
    BASE_EACH_BIT(bit, set) {
        mention(self, self->lowering->liveness.variable_of[bit]->id, time, dead_before);
    }
}

static void follow_block(finder *self, const ir_block *block)
{
    const interp_lowering *lowering = self->lowering;
    const interp_block *range = &lowering->blocks[block->id];
    uint32_t start = 2 * range->first_item;
    if (range->first_item == range->end_item) return;
    mention_set(self, lowering->liveness.live_in[block->id], start, start);
    for (uint32_t i = range->first_item; i < range->end_item; i++) {
        const interp_item *item = &lowering->items.items[i];
        const interp_operand *operands = &lowering->operands.items[item->first_operand];
        for (uint32_t j = 0; j < item->operand_count; j++)
            if (operands[j].kind == INTERP_OPERAND_SLOT) mention(self, operands[j].id, 2 * i, 0);
        if (item->stores) mention(self, item->result->id, 2 * i + 1, start);
    }
    mention_set(self, lowering->liveness.live_out[block->id], 2 * range->end_item - 1, 0);
}

interp_lifetimes interp_find_lifetimes(const interp_lowering *lowering)
{
    uint32_t item_count = lowering->items.count;
    finder self = {.lowering = lowering,
                   .calls_before = BASE_NEW_ARRAY(lowering->arena, uint32_t, item_count + 1),
                   .latest = BASE_NEW_ARRAY(lowering->arena, stretch, lowering->variables.count)};
    for (uint32_t i = 0; i < item_count; i++)
        self.calls_before[i + 1] =
            self.calls_before[i] + ((interp_step_traits(lowering->items.items[i].step) & INTERP_CALLS) != 0);
    if (!self.calls_before[item_count]) return self.found;

    for (const ir_block **block = lowering->order; *block; block++)
        follow_block(&self, *block);
    for (uint32_t id = 0; id < lowering->variables.count; id++) {
        const interp_variable *variable = &lowering->variables.items[id];
        const ir_value *value = lowering->function->variables.items[id];
        bool is_argument = variable->home == INTERP_HOME_OUTGOING && value != lowering->outgoing;
        if (variable->needs_slot && (is_argument || value->flags & IR_ADDRESSED))
            self.latest[id] = (stretch){variable->start, variable->end, true};
        record(&self, id, self.latest[id]);
    }
    return self.found;
}
