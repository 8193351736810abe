/* How often each block runs: from a profile where there is one, and otherwise from the shape of the code. */
#include "transform/weights.h"

#include "compiler/il.h"
#include "compiler/tidy.h"
#include "manifest/manifest.h"
#include "transform/graph.h"
#include "transform/profile.h"
#include "vm/loader/resolve.h"

enum {
    USUAL_TRIPS = 8,
    FEW_ENTRIES =
        8, /* With fewer, the method is hot for its loops, and the later ones may not have run yet. */
};

#define NEVER_SEEN 0.005F
#define HEAVIEST 1e6F

/* Only the framework's are trusted, since a patch could make another return. */
static bool is_throw_helper(optimizer *self, vm_method *method)
{
    if (method->kind != VM_METHOD_IL || !method->module->assembly->is_framework ||
        !manifest_is_named(method->name, MANIFEST_NAMES_THROW_HELPER))
        return false;
    meta_body body;
    if (!meta_read_body(method->module->image, method->token, &body, NULL)) return false;
    il_instruction instruction = {0};
    while (instruction.end < body.code_size) {
        if (!il_decode(&body, instruction.end, &instruction)) return false;
        if (instruction.opcode->action == IL_RETURN || instruction.opcode->action == IL_JUMP_TO_METHOD)
            return false;
    }
    ir_assume(self->function, IR_ASSUMES_BODY, method, NULL);
    return true;
}

static bool end_at_throw_helper(optimizer *self, ir_function *function, ir_block *block)
{
    IR_EACH_INSTRUCTION(call, block) {
        if (call->opcode != IR_CALL || call->operands[0]->kind != IR_METHOD || call->flags & IR_TAIL ||
            !is_throw_helper(self, call->operands[0]->method))
            continue;
        call->flags |= IR_SETTLED;
        call->next = block->last;
        block->last->previous = call;
        opt_rewrite(function, block->last, IR_UNREACHABLE, NULL, NULL);
        block->successor_count = 0;
        return true;
    }
    return false;
}

static void find_cold(const opt_graph *graph)
{
    for (uint32_t i = graph->count; i--;) {
        ir_block *block = graph->order[i]->block;
        bool is_cold = block->last->opcode != IR_RETURN;
        for (uint32_t j = 0; j < block->successor_count; j++)
            is_cold &= opt_is_cold(block->successors[j]);
        if (is_cold || block->flags & IR_BLOCK_HANDLER) block->flags |= IR_BLOCK_COLD;
    }
    for (uint32_t i = 1; i < graph->count; i++) {
        const opt_node *node = graph->order[i];
        bool is_cold = true;
        for (uint32_t j = 0; j < node->predecessors.count; j++)
            is_cold &= opt_is_cold(node->predecessors.items[j]->block) ||
                       opt_dominates(node, node->predecessors.items[j]);
        if (is_cold) node->block->flags |= IR_BLOCK_COLD;
    }
}

static bool is_taken_for_null(const ir_block *from, const ir_block *to)
{
    const ir_instruction *end = from->last;
    return end->opcode == IR_BRANCH && end->condition <= IR_NOT_EQUAL &&
           end->operands[0]->type == IR_REFERENCE && end->operands[1]->kind == IR_INTEGER &&
           to == from->successors[end->condition == IR_NOT_EQUAL];
}

static float edge_share(const opt_graph *graph, const opt_node *from, const ir_block *to)
{
    if (opt_is_cold(to)) return 0;
    if (is_taken_for_null(from->block, to)) return 1;
    return from->loop && !opt_is_in_loop(&graph->nodes[to->id], from->loop) ? 1 : USUAL_TRIPS - 1;
}

static void spread_weight(const opt_graph *graph, const opt_node *node)
{
    const ir_block *block = node->block;
    float total = 0;
    for (uint32_t i = 0; i < block->successor_count; i++)
        total += edge_share(graph, node, block->successors[i]);
    for (uint32_t i = 0; total > 0 && i < block->successor_count; i++) {
        ir_block *next = block->successors[i];
        if (graph->nodes[next->id].rank > node->rank)
            next->weight += block->weight * edge_share(graph, node, next) / total;
    }
}

static uint32_t count_of(opt_block_record *const *records, const ir_block *block)
{
    return records && records[block->id] ? BASE_LOAD_RELAXED(&records[block->id]->count) : 0;
}

static void weigh(const opt_graph *graph, opt_block_record *const *records, uint32_t entries)
{
    for (uint32_t i = 0; i < graph->count; i++)
        graph->order[i]->block->weight = i ? 0 : 1;
    for (uint32_t i = 0; i < graph->count; i++) {
        const opt_node *node = graph->order[i];
        ir_block *block = node->block;
        const opt_block_record *record = records ? records[block->id] : NULL;
        uint32_t count = count_of(records, block);
        /* Code that was entered in the loop may have had its test joined to its body. */
        for (uint32_t j = 0; node->loop == node && !count_of(records, block) && j < block->successor_count;
             j++)
            count += count_of(records, block->successors[j]);
        if (count)
            block->weight = (float)count / (float)BASE_MAX(entries, 1);
        else if (node->loop == node)
            block->weight =
                (record && entries < FEW_ENTRIES ? BASE_MAX(block->weight, 1) : block->weight) * USUAL_TRIPS;
        else if (record && (entries >= FEW_ENTRIES ||
                            (node->loop && node->loop->block->weight > USUAL_TRIPS * USUAL_TRIPS)))
            block->weight = BASE_MIN(block->weight * NEVER_SEEN, NEVER_SEEN * (node->loop ? USUAL_TRIPS : 1));
        block->weight = opt_is_cold(block) ? 0 : BASE_MIN(block->weight, HEAVIEST);
        spread_weight(graph, node);
    }
}

/* Counts that come from another instance of a generic method, or from another machine, may lead only where
 * this code cannot go. */
static bool has_dead_end(const opt_graph *graph, opt_block_record *const *records)
{
    for (uint32_t i = 0; i < graph->count; i++) {
        const ir_block *block = graph->order[i]->block;
        bool is_stuck = block->successor_count && (!i || count_of(records, block));
        for (uint32_t j = 0; j < block->successor_count; j++) {
            const ir_block *next = block->successors[j];
            is_stuck &= opt_is_cold(next) || (records[next->id] && !count_of(records, next));
        }
        if (is_stuck && !opt_is_cold(block)) return true;
    }
    return false;
}

float opt_edge_weight(const ir_block *block, uint32_t index, const uint32_t *entries)
{
    const ir_block *to = block->successors[index];
    float most = BASE_MIN(block->weight, to->weight);
    if (block->successor_count == 1) return block->weight;
    if (entries[to->id] == 1 || block->successor_count > 2) return most;
    const ir_block *other = block->successors[!index];
    float least = BASE_MIN(BASE_MAX(block->weight - other->weight, 0), most);
    return entries[other->id] == 1 ? least : (least + most) / 2;
}

static void add_entry(ir_function *function)
{
    ir_block *entry = function->blocks.items[0];
    ir_builder builder = {function, entry, NULL, entry->site};
    ir_emit_jump(&builder, ir_block_split(function, entry, NULL));
    entry->region = NULL;
}

void opt_prepare_blocks(optimizer *self, ir_function *function)
{
    if (function->blocks.items[0]->region) add_entry(function);
    bool has_dead_blocks = false;
    IR_EACH_BLOCK(block, function) {
        block->flags &= ~(uint32_t)IR_BLOCK_LOOP_ENTRY;
        has_dead_blocks |= end_at_throw_helper(self, function, block);
    }
    if (function->blocks.count == 1 && function->blocks.items[0]->last->opcode == IR_RETURN) return;

    const opt_profile *profile = opt_find_profile(self, function->method);
    opt_graph graph = opt_find_graph(self, function);
    find_cold(&graph);
    opt_block_record **records = profile ? opt_match_blocks(profile, function, self->scratch) : NULL;
    if (records && function->portable && has_dead_end(&graph, records)) records = NULL;
    weigh(&graph, records, records ? BASE_LOAD_RELAXED(&profile->entries) : 0);
    if (has_dead_blocks) ir_tidy_blocks(function);
}
