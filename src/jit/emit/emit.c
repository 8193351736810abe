/* The frame, the order of the blocks, and the jumps between them. */
#include "jit/emit/emit.h"

/* A block is rare if it weighs less than this, and far less than the way to it. */
#define RARE_WEIGHT 0.05F
#define RARE_SHARE 0.06F
#define BUSY_WEIGHT 4.0F

typedef struct layout {
    BASE_VECTOR(jit_block *) blocks;
    bool *is_aligned; /* By block id. */
} layout;

/* ---- The frame ---- */

static bool is_checked_early(const jit_emitter *self)
{
    return self->assembler.frame.size > JIT_PROBE_INTERVAL;
}

static void plan_frame(jit_emitter *self, const layout *order)
{
    const jit_function *function = self->function;
    bool calls = false;
    for (uint32_t i = 0; i < order->blocks.count; i++) {
        const jit_instructions *code = &order->blocks.items[i]->code;
        for (const jit_instruction *at = code->items; at < code->items + code->count; at++)
            calls |= at->landing || at->opcode == JIT_CALL_C || at->opcode == JIT_BARRIER ||
                     at->opcode == JIT_SATURATE;
    }
    self->spills_offset = (uint32_t)base_align(function->outgoing_size, 16);
    self->variables_offset = self->spills_offset + (uint32_t)base_align(function->spills_size, 16);
    jit_frame *frame = &self->assembler.frame;
    frame->saved = function->changed & self->target->preserved;
    frame->size = (uint32_t)base_align(
        self->variables_offset + function->variables_size + 8 * base_count_ones(frame->saved), 16);
    frame->is_omitted = !calls && !frame->size;
}

/* A large frame could skip over the reserve at the stack's end, so there must be room before it is made. */
static void emit_room_check(jit_emitter *self)
{
    const jit_target *target = self->target;
    jit_label has_room = jit_label_new(&self->assembler), no_room = jit_label_new(&self->assembler);
    jit_frame frame = self->assembler.frame;
    JIT_PUT(self, ADDRESS, JIT_I8, .result = jit_in(target->scratch),
            .a = jit_at(target->frame, -(int64_t)frame.size));
    jit_branch(self, JIT_I8, jit_in(target->scratch), IR_ABOVE_EQUAL,
               jit_at(target->thread, offsetof(vm_thread, native_stack_limit)), has_room);
    /* Its site is the entry's, which is the first. */
    JIT_PUT(self, JUMP, 0,
            .label =
                jit_add_question(self, &(jit_instruction){.label = no_room}, VM_FAULT_STACK_OVERFLOW, 0));
    jit_label_here(&self->assembler, no_room);
    self->assembler.frame = (jit_frame){0};
    JIT_PUT(self, RETURN, 0, .flags = JIT_THREW);
    self->assembler.frame = frame;
    jit_label_here(&self->assembler, has_room);
}

static void settle(const jit_emitter *self, jit_operand *memory)
{
    if (memory->kind != JIT_MEMORY || memory->base < JIT_OUTGOING || memory->base == JIT_CONSTANTS) return;
    if (memory->base == JIT_SPILLS)
        memory->value = self->spills_offset + self->function->virtuals.items[memory->value].slot;
    if (memory->base == JIT_VARIABLES) memory->value += self->variables_offset;
    memory->base = self->target->stack;
}

/* ---- Order ---- */

static bool is_needless(const jit_emitter *self, const jit_instruction *instruction)
{
    const jit_virtual *virtuals = self->function->virtuals.items;
    if (instruction->opcode == JIT_SPILL) return virtuals[instruction->a.value].is_stored_when_set;
    return instruction->opcode == JIT_MOVE && jit_is_in(instruction->a, instruction->result.base) &&
           !virtuals[instruction->result.value].is_stored_when_set;
}

static bool only_jumps(const jit_emitter *self, const jit_block *block)
{
    for (uint32_t i = 0; i + 1 < block->code.count; i++)
        if (!is_needless(self, &block->code.items[i])) return false;
    return BASE_LAST(block->code).opcode == JIT_JUMP;
}

static jit_block *past_jumps(const jit_emitter *self, jit_block *block)
{
    enum {
        MOST_JUMPS = 8 /* They may form a cycle. */
    };
    for (int jumps = 0; jumps < MOST_JUMPS && only_jumps(self, block); jumps++)
        block = block->successors.items[0];
    return block;
}

/* By block id: the weight of the heaviest block that leads there, or -1 if none does. */
static float *find_ways_in(const jit_emitter *self)
{
    jit_function *function = self->function;
    float *heaviest = BASE_NEW_ARRAY(function->arena, float, function->block_count);
    BASE_VECTOR(jit_block *) reached = {0};
    for (uint32_t id = 0; id < function->block_count; id++)
        heaviest[id] = -1;
    for (jit_block *block = function->entry; block; block = block->next) {
        if (block != function->entry && !(block->is_landing && block->rank)) continue;
        heaviest[block->id] = 0;
        BASE_PUSH(function->arena, reached, block);
    }
    while (reached.count) {
        jit_block *block = BASE_POP(reached);
        for (uint32_t i = 0; i < block->successors.count; i++) {
            jit_block *next = block->successors.items[i] = past_jumps(self, block->successors.items[i]);
            if (heaviest[next->id] < 0) BASE_PUSH(function->arena, reached, next);
            heaviest[next->id] = BASE_MAX(heaviest[next->id], block->weight);
        }
    }
    return heaviest;
}

static layout lay_out(const jit_emitter *self)
{
    jit_function *function = self->function;
    const float *heaviest = find_ways_in(self);
    layout order = {.is_aligned = BASE_NEW_ARRAY(function->arena, bool, function->block_count)};
    bool *is_placed = BASE_NEW_ARRAY(function->arena, bool, function->block_count);
    /* First the usual blocks, then the rare ones, and then the cold. */
    for (int turn = 0; turn < 3; turn++) {
        bool follows_rare = false;
        for (jit_block *block = function->entry; block; block = block->next) {
            if (heaviest[block->id] < 0 || is_placed[block->id]) continue;
            bool is_rare =
                block->weight < RARE_WEIGHT && (block->weight < RARE_SHARE * heaviest[block->id] ||
                                                (follows_rare && heaviest[block->id] < RARE_WEIGHT));
            follows_rare = is_rare;
            if (turn < (block->weight == 0 ? 2 : is_rare)) continue;
            is_placed[block->id] = true;
            BASE_PUSH(function->arena, order.blocks, block);
            for (uint32_t i = 0; i < block->successors.count; i++) {
                const jit_block *next = block->successors.items[i];
                order.is_aligned[next->id] |= is_placed[next->id] &&
                                              BASE_MIN(block->weight, next->weight) >= BUSY_WEIGHT &&
                                              block->weight > next->weight / 2;
            }
        }
    }
    return order;
}

/* ---- Blocks ---- */

static void jump(jit_emitter *self, const jit_block *to, const jit_block *next)
{
    if (to != next) JIT_PUT(self, JUMP, 0, .label = to->id);
}

static void emit_switch(jit_emitter *self, const jit_block *block, jit_instruction *end)
{
    jit_label *labels = BASE_NEW_ARRAY(self->function->arena, jit_label, block->successors.count);
    for (uint32_t i = 0; i < block->successors.count; i++)
        labels[i] = block->successors.items[i]->id;
    end->subject = labels;
    end->b = jit_immediate(block->successors.count);
    jit_expand(self, end);
}

static void emit_branch(jit_emitter *self, const jit_block *block, jit_instruction *end,
                        const jit_block *next)
{
    const jit_block *taken = block->successors.items[0], *other = block->successors.items[1];
    if (end->opcode == JIT_BRANCH_IF_INSTANCE || taken == next ||
        (other != next && other->weight > taken->weight)) {
        end->condition = (uint8_t)jit_negate_condition(end->condition, (jit_type)end->type);
        taken = block->successors.items[1];
        other = block->successors.items[0];
    }
    end->label = taken->id;
    jit_expand(self, end);
    jump(self, other, next);
}

static void emit_block(jit_emitter *self, const jit_block *block, const jit_block *next)
{
    jit_label_here(&self->assembler, block->id);
    for (uint32_t i = 0; i < block->code.count; i++) {
        jit_instruction instruction = block->code.items[i];
        if (is_needless(self, &instruction)) continue;
        for (unsigned j = 0; j < JIT_SOURCES; j++)
            settle(self, &instruction.sources[j]);
        if (instruction.opcode == JIT_JUMP)
            jump(self, block->successors.items[0], next);
        else if (instruction.opcode == JIT_SWITCH)
            emit_switch(self, block, &instruction);
        else if (i + 1 == block->code.count && block->successors.count)
            emit_branch(self, block, &instruction, next);
        else
            jit_expand(self, &instruction);

        const jit_virtual *assigned = &self->function->virtuals.items[instruction.result.value];
        if (assigned->is_stored_when_set)
            JIT_PUT(self, STORE, assigned->type == JIT_I4 ? JIT_I8 : assigned->type,
                    .a = jit_at(self->target->stack, self->spills_offset + assigned->slot),
                    .b = instruction.result);
    }
}

static void assemble(jit_emitter *self, const layout *order, bool is_last_time)
{
    jit_assembler *assembler = &self->assembler;
    unsigned alignment = self->target->loop_alignment;
    self->stops.count = self->detours.count = 0;
    jit_assembler_start(assembler);
    if (!assembler->frame.is_omitted) {
        JIT_PUT(self, PUSH_FRAME, 0, .flags = 0);
        if (is_checked_early(self)) emit_room_check(self);
        JIT_PUT(self, FILL_FRAME, 0, .flags = 0);
    }
    for (uint32_t i = 0; i < order->blocks.count; i++) {
        const jit_block *block = order->blocks.items[i];
        /* The first time has the most padding, so that no jump grows. */
        if (order->is_aligned[block->id])
            self->target->pad(assembler, is_last_time ? -assembler->bytes.count % alignment : alignment - 1);
        emit_block(self, block, i + 1 < order->blocks.count ? order->blocks.items[i + 1] : NULL);
    }
    for (uint32_t i = 0; i < self->detours.count; i++) {
        jit_detour detour = self->detours.items[i];
        detour.emit(self, &detour);
    }
    jit_assembler_finish(assembler);
}

jit_emitter *jit_emit(jit_function *function)
{
    jit_emitter *self = BASE_NEW(function->arena, jit_emitter);
    *self = (jit_emitter){.assembler.function = function, .function = function, .target = function->target};
    self->assist =
        jit_constant(function, (const void *)&jit_host.assist[function->uses_vectors], sizeof(void *));
    layout order = lay_out(self);
    plan_frame(self, &order);
    if (self->target->has_short_jumps) assemble(self, &order, false);
    assemble(self, &order, true);
    return self;
}
