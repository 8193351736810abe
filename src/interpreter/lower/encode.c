/* Writing the code and its tables into one allocation. */
#include "compiler/regions.h"
#include "interpreter/lower/lower.h"
#include "interpreter/run/machine.h"
#include "vm/types/name.h"

enum {
    MOST_LOOPS = 256
};

typedef struct encoder {
    interp_lowering *lowering;
    uint32_t word_count;
    bool checks_frame;
    BASE_VECTOR(interp_site) sites;
    BASE_VECTOR(interp_inlined) inlined;
    BASE_VECTOR(const ir_frame *) inlined_frames; /* What each of `inlined` was made from. */
    interp_lifetimes lifetimes;
    BASE_VECTOR(interp_guard) guards;
    BASE_VECTOR(uint32_t) loops; /* Each interp_loop, with its bits. */
    uint16_t loop_count;
} encoder;

static uint32_t frame_size(const interp_lowering *lowering)
{
    return lowering->variables_size + lowering->outgoing_size;
}

static uint32_t width_of(const interp_operand *operand)
{
    return operand->kind == INTERP_OPERAND_WORD || operand->kind == INTERP_OPERAND_SLOT ? 1 : 2;
}

static void find_positions(encoder *e)
{
    interp_lowering *lowering = e->lowering;
    e->checks_frame = frame_size(lowering) > VM_FRAME_SLACK;
    uint32_t position = e->checks_frame ? INTERP_HANDLER_WORDS + 1 : 0;
    for (uint32_t i = 0; i < lowering->items.count; i++) {
        interp_item *item = &lowering->items.items[i];
        if (item->handler) position += INTERP_HANDLER_WORDS;
        item->position = position;
        for (uint32_t j = 0; j < item->operand_count; j++)
            position += width_of(&lowering->operands.items[item->first_operand + j]);
        if (interp_destination(lowering, item)) position++;
    }
    for (uint32_t i = 0; i < lowering->items.count; i++) {
        interp_item *item = &lowering->items.items[i];
        if (!item->side_handler) continue;
        item->side_position = position + INTERP_HANDLER_WORDS;
        position += INTERP_SIDE_ENTRY_WORDS;
    }
    e->word_count = position + 1; /* See take_word. */
}

static uint32_t block_position(const interp_lowering *lowering, uint32_t block_id)
{
    return lowering->items.items[lowering->blocks[block_id].first_item].position - INTERP_HANDLER_WORDS;
}

/* ---- Tables ---- */

static uint16_t inlined_index(encoder *e, const ir_frame *frame)
{
    if (!frame || !frame->caller.frame) return INTERP_NONE;
    /* Sites of one call lie together, so the search is short. A repeated entry does no harm. */
    uint32_t count = e->inlined_frames.count;
    for (uint32_t back = 1; back <= BASE_MIN(count, 32U); back++)
        if (e->inlined_frames.items[count - back] == frame) return (uint16_t)(count - back);
    interp_inlined entry = {frame->method, frame->caller.il_offset, inlined_index(e, frame->caller.frame)};
    BASE_PUSH(e->lowering->arena, e->inlined, entry);
    BASE_PUSH(e->lowering->arena, e->inlined_frames, frame);
    return (uint16_t)(e->inlined.count - 1);
}

static bool same_place(const interp_site *a, const interp_site *b)
{
    return a->il_offset == b->il_offset && a->inlined == b->inlined && a->clause == b->clause &&
           !a->is_call && !b->is_call;
}

/* A branch that goes back may poll. Gives the region in which that throws. */
static bool goes_back(const interp_lowering *lowering, const interp_item *item, const ir_region **region)
{
    const interp_operand *operands = &lowering->operands.items[item->first_operand];
    uint32_t count = 0;
    for (uint32_t i = 0; i < item->operand_count; i++) {
        if (operands[i].kind != INTERP_OPERAND_TARGET ||
            &lowering->items.items[lowering->blocks[operands[i].id].first_item] > item)
            continue;
        const ir_region *target = lowering->function->blocks.items[operands[i].id]->region;
        *region = !count++ && ir_enters_cleanup(item->region, target) ? target : item->region;
    }
    return count;
}

static void find_sites(encoder *e)
{
    for (uint32_t i = 0; i < e->lowering->items.count; i++) {
        const interp_item *item = &e->lowering->items.items[i];
        unsigned traits = interp_step_traits(item->step);
        /* A step that could throw, but has no reason to here, needs no site. */
        bool throws = traits & INTERP_THROWS &&
                      (traits & INTERP_CLOBBERS || ir_effects(item->origin) & IR_THROWS || !e->sites.count);
        const ir_region *region = item->region;
        if (!throws && !goes_back(e->lowering, item, &region)) continue;
        interp_site site = {item->position, item->origin->site.il_offset & INT32_MAX,
                            (traits & INTERP_CALLS) != 0, inlined_index(e, item->origin->site.frame),
                            region ? (uint16_t)region->id : INTERP_NONE};
        if (!e->sites.count || !same_place(&site, &BASE_LAST(e->sites)))
            BASE_PUSH(e->lowering->arena, e->sites, site);
    }
}

static void find_guards(encoder *e)
{
    for (uint32_t i = 0; i < e->lowering->items.count; i++) {
        const interp_item *item = &e->lowering->items.items[i];
        if (!item->fallback) continue;
        interp_guard guard = {item->position - INTERP_HANDLER_WORDS,
                              block_position(e->lowering, item->fallback->id)};
        BASE_PUSH(e->lowering->arena, e->guards, guard);
    }
}

static void add_loop(encoder *e, const ir_block *head)
{
    const interp_lowering *lowering = e->lowering;
    const ir_function *function = lowering->function;
    uint32_t count = function->parameter_count + function->local_count, words = (count + 31) / 32;
    uint32_t start = e->loops.count, size = (uint32_t)(sizeof(interp_loop) / sizeof(uint32_t)) + words;
    BASE_RESERVE(lowering->arena, e->loops, start + size);
    interp_loop *loop = memset(e->loops.items + start, 0, size * sizeof(uint32_t));
    e->loops.count += size;
    e->loop_count++;
    loop->instruction = block_position(lowering, head->id);
    loop->il_offset = head->site.il_offset;
    loop->held_words = words;
    for (uint32_t id = 0; id < count; id++) {
        uint32_t bit = lowering->variables.items[id].bit;
        if (function->variables.items[id]->flags & IR_ADDRESSED ||
            (bit != BASE_NO_BIT && base_bitset_has(lowering->liveness.live_in[head->id], bit)))
            loop->held[id / 32] |= 1U << id % 32;
    }
}

/* Two loops that start at one instruction, as an empty one and the next do, cannot be told apart there. */
static void find_loops(encoder *e)
{
    const interp_lowering *lowering = e->lowering;
    const ir_function *function = lowering->function;
    if (!function->fixed_slots || function->method->module->assembly->is_framework) return;
    uint32_t previous = UINT32_MAX;
    IR_EACH_BLOCK(block, function) {
        const interp_block *lowered = &lowering->blocks[block->id];
        if (!(block->flags & IR_BLOCK_LOOP_ENTRY) || !lowered->is_target || lowered->first_item == previous ||
            e->loop_count == MOST_LOOPS)
            continue;
        previous = lowered->first_item;
        add_loop(e, block);
    }
}

static void write_clauses(const interp_lowering *lowering, interp_clause *clauses)
{
    for (uint32_t id = 0; id < lowering->function->regions.count; id++) {
        const ir_region *region = lowering->function->regions.items[id];
        clauses[id] =
            (interp_clause){(uint8_t)region->kind, region->outer ? (uint16_t)region->outer->id : INTERP_NONE,
                            block_position(lowering, region->handler->id), region->class, NULL};
    }
}

/* ---- Words ---- */

static interp_word *write_wide(interp_word *at, uint64_t wide)
{
    memcpy(at, &wide, sizeof wide);
    return at + 2;
}

static interp_word *write_operand(const interp_lowering *lowering, const interp_word *words, interp_word *at,
                                  const interp_operand *operand)
{
    if (operand->kind == INTERP_OPERAND_TARGET) {
        const interp_item *target = &lowering->items.items[lowering->blocks[operand->id].first_item];
        return write_wide(
            at, (uintptr_t)(words + (target->side_handler ? target->side_position : target->position)));
    }
    if (width_of(operand) == 2) return write_wide(at, operand->value);
    *at = (interp_word)operand->value;
    if (operand->kind == INTERP_OPERAND_SLOT) *at += lowering->variables.items[operand->id].offset;
    return at + 1;
}

static void write_words(const encoder *e, interp_word *words)
{
    const interp_lowering *lowering = e->lowering;
    interp_word *at = words;
    if (e->checks_frame) {
        at = write_wide(at, (uintptr_t)interp_step_handlers[INTERP_STEP_CHECK_FRAME_]);
        *at++ = frame_size(lowering);
    }
    for (uint32_t i = 0; i < lowering->items.count; i++) {
        const interp_item *item = &lowering->items.items[i];
        if (item->handler) at = write_wide(at, (uintptr_t)item->handler);
        for (uint32_t j = 0; j < item->operand_count; j++)
            at = write_operand(lowering, words, at, &lowering->operands.items[item->first_operand + j]);
        const ir_value *destination = interp_destination(lowering, item);
        if (destination) *at++ = interp_variable_of(lowering, destination)->offset + item->result_offset;
    }
    for (uint32_t i = 0; i < lowering->items.count; i++) {
        const interp_item *item = &lowering->items.items[i];
        if (!item->side_handler) continue;
        at = write_wide(at, (uintptr_t)interp_enter);
        at = write_wide(at, (uintptr_t)(words + item->position));
        at = write_wide(at, (uintptr_t)item->side_handler);
    }
    *at = 0;
}

/* Copies a vector to *at, and moves that on. */
#define WRITE_TABLE(at, vector) write_table(at, (vector).items, (vector).count * sizeof *(vector).items)

static void *write_table(uint8_t **at, const void *items, size_t size)
{
    void *table = *at;
    if (size) memcpy(table, items, size);
    *at += size;
    return table;
}

interp_code *interp_encode(interp_lowering *lowering)
{
    const ir_function *function = lowering->function;
    encoder e = {.lowering = lowering};
    find_positions(&e);
    find_sites(&e);
    e.lifetimes = interp_find_lifetimes(lowering);
    find_guards(&e);
    find_loops(&e);
    if (e.inlined.count >= INTERP_NONE || function->regions.count >= INTERP_NONE) {
        base_fail(lowering->error, BASE_ERROR_INVALID_PROGRAM,
                  "%s has too many exception clauses or inlined calls",
                  vm_method_name(function->method).text);
        return NULL;
    }

    size_t words_size = base_align(e.word_count * sizeof(interp_word), 8);
    size_t clauses_size = function->regions.count * sizeof(interp_clause);
    size_t size = sizeof(interp_code) + words_size + clauses_size + e.inlined.count * sizeof(interp_inlined) +
                  e.sites.count * sizeof(interp_site) + e.lifetimes.count * sizeof(interp_lifetime) +
                  e.guards.count * sizeof(interp_guard) + e.loops.count * sizeof(uint32_t);
    interp_code *code = vm_context_allocate_code(function->method->context, size);
    if (!code) {
        base_fail_out_of_memory(lowering->error);
        return NULL;
    }
    *code = (interp_code){
        .method = function->method,
        .frame_size = frame_size(lowering),
        .variables_size = lowering->variables_size,
        .dynamic_mark = lowering->dynamic_mark
                            ? (int32_t)interp_variable_of(lowering, lowering->dynamic_mark)->offset
                            : -1,
        .size = (uint32_t)size,
        .site_count = e.sites.count,
        .lifetime_count = e.lifetimes.count,
        .guard_count = e.guards.count,
        .clause_count = (uint16_t)function->regions.count,
        .loop_count = e.loop_count,
        .is_filter = function->outer != NULL,
        .clauses = (interp_clause *)((uint8_t *)(code + 1) + words_size),
    };
    write_words(&e, (interp_word *)(code + 1));
    write_clauses(lowering, code->clauses);
    uint8_t *at = (uint8_t *)code->clauses + clauses_size;
    code->inlined = WRITE_TABLE(&at, e.inlined);
    code->sites = WRITE_TABLE(&at, e.sites);
    code->lifetimes = WRITE_TABLE(&at, e.lifetimes);
    code->guards = WRITE_TABLE(&at, e.guards);
    WRITE_TABLE(&at, e.loops);
    return code;
}
