/* Spills, parallel moves, and the moves that edges need. */
#include "jit/allocate/allocator.h"

jit_operand jit_slot_of(jit_allocator *self, jit_register value)
{
    self->values[value].has_slot = true;
    return jit_at(JIT_SPILLS, value);
}

jit_type jit_whole_type(const jit_allocator *self, jit_register value)
{
    return jit_is_vector_value(self, value) ? (jit_type)self->function->virtuals.items[value].type : JIT_I8;
}

void jit_add_spill(jit_allocator *self, jit_instructions *code, float weight, jit_register value,
                   unsigned from)
{
    if (self->function->virtuals.items[value].is_stored_when_set) return;
    self->values[value].spills += weight;
    BASE_PUSH(self->arena, *code,
              (jit_instruction){JIT_SPILL, (uint8_t)jit_whole_type(self, value),
                                .a = jit_slot_of(self, value), .b = jit_in(from)});
}

/* ---- Parallel moves ---- */

void jit_shuffle_add(jit_shuffle *shuffle, unsigned to, jit_type type, jit_operand from)
{
    if (jit_is_in(from, to)) return;
    shuffle->filled |= JIT_SET(to);
    shuffle->types[to] = (uint8_t)type;
    shuffle->sources[to] = from;
}

static void add_move(jit_allocator *self, jit_instructions *code, unsigned to, jit_type type,
                     jit_operand from)
{
    if (from.kind == JIT_REGISTER) type = to < JIT_FIRST_VECTOR ? JIT_I8 : JIT_VECTOR;
    BASE_PUSH(self->arena, *code,
              (jit_instruction){JIT_MOVE, (uint8_t)type, .result = jit_in(to), .a = from});
}

void jit_add_shuffle(jit_allocator *self, jit_instructions *code, jit_shuffle *shuffle)
{
    jit_operand *sources = shuffle->sources;
    jit_register_set left = 0;
    JIT_EACH_REGISTER(to, shuffle->filled)
    if (sources[to].kind == JIT_REGISTER) left |= JIT_SET(to);
    jit_register_set loads = shuffle->filled & ~left;
    while (left) {
        jit_register_set read = 0;
        JIT_EACH_REGISTER(to, left)
        read |= JIT_SET(sources[to].base);
        JIT_EACH_REGISTER(to, left & ~read)
        add_move(self, code, (unsigned)to, JIT_I8, sources[to]);
        if (left & ~read) {
            left &= read;
            continue;
        }
        /* Only cycles are left, and opening one lets all of it be done before the next. */
        unsigned opened = (unsigned)__builtin_ctzll(left);
        unsigned scratch = opened < JIT_FIRST_VECTOR ? self->target->scratch : self->target->vector_scratch;
        add_move(self, code, scratch, JIT_I8, jit_in(opened));
        JIT_EACH_REGISTER(to, left)
        if (sources[to].base == opened) sources[to] = jit_in(scratch);
    }
    JIT_EACH_REGISTER(to, loads)
    add_move(self, code, (unsigned)to, (jit_type)shuffle->types[to], sources[to]);
    self->function->changed |= shuffle->filled;
}

/* ---- Edges ---- */

static unsigned register_of(const jit_holdings *holdings, jit_register value)
{
    unsigned in = 0;
    while (in < JIT_NO_REGISTER && holdings->values[in] != value)
        in++;
    return in;
}

static jit_instructions moves_of_edge(jit_allocator *self, const jit_block *from, const jit_block *to)
{
    const jit_holdings *exit = &self->blocks[from->id].exit, *entry = &self->blocks[to->id].entry;
    jit_instructions code = {0};
    JIT_EACH_REGISTER(in, exit->dirty)
    {
        jit_register value = exit->values[in];
        if (!jit_is_live(self, self->blocks[to->id].live_in, value)) continue;
        unsigned next = entry->values[in] == value ? (unsigned)in : register_of(entry, value);
        if (next == JIT_NO_REGISTER || !(entry->dirty & JIT_SET(next)))
            jit_add_spill(self, &code, BASE_MIN(from->weight, to->weight), value, (unsigned)in);
    }
    jit_shuffle shuffle;
    shuffle.filled = 0;
    for (unsigned in = 0; in < JIT_MACHINE_REGISTERS; in++) {
        jit_register value = entry->values[in];
        if (!value || exit->values[in] == value) continue;
        unsigned was_in = register_of(exit, value);
        jit_shuffle_add(&shuffle, in, jit_whole_type(self, value),
                        was_in == JIT_NO_REGISTER ? jit_slot_of(self, value) : jit_in(was_in));
    }
    jit_add_shuffle(self, &code, &shuffle);
    return code;
}

/* A block for the edge. It follows its source if it goes on to the next block or round a loop. */
static jit_block *split_edge(jit_allocator *self, jit_block *from, jit_block *to, jit_instructions code,
                             jit_block **last)
{
    float weight = BASE_MIN(from->weight, to->weight);
    const jit_block *other = from->successors.items[from->successors.items[0] == to];
    if (from->successors.count == 2 && other->rank && other->predecessors.count == 1)
        weight = BASE_MIN(weight, BASE_MAX(from->weight - other->weight, from->weight / 64));
    jit_block *edge = jit_block_new(self->function, weight);
    edge->code = code;
    BASE_PUSH(self->arena, edge->code, (jit_instruction){.opcode = JIT_JUMP});
    BASE_PUSH(self->arena, edge->successors, to);
    bool goes_round = to->rank <= from->rank && weight > from->weight / 2;
    jit_block *before = from->next == to || goes_round ? from : *last;
    edge->next = before->next;
    before->next = edge;
    if (before == *last) *last = edge;
    return edge;
}

static void reconcile(jit_allocator *self, jit_block *from, uint32_t index, jit_block **last)
{
    jit_block *to = from->successors.items[index];
    jit_instructions code = moves_of_edge(self, from, to);
    if (!code.count) return;
    if (BASE_LAST(from->code).opcode == JIT_JUMP) {
        jit_instruction jump = BASE_POP(from->code);
        for (uint32_t i = 0; i <= code.count; i++)
            BASE_PUSH(self->arena, from->code, i < code.count ? code.items[i] : jump);
        return;
    }
    jit_block *edge = split_edge(self, from, to, code, last);
    for (uint32_t i = index; i < from->successors.count; i++)
        if (from->successors.items[i] == to) from->successors.items[i] = edge;
}

void jit_reconcile_edges(jit_allocator *self)
{
    jit_block *last = self->function->entry;
    while (last->next)
        last = last->next;
    for (uint32_t i = 0; i < self->function->order.count; i++) {
        jit_block *from = self->function->order.items[i];
        for (uint32_t j = 0; j < from->successors.count; j++)
            if (from->successors.items[j]->rank) reconcile(self, from, j, &last);
    }
}
