/* Which bodies are worth little of the C compiler's time. Without a profile, only code that cannot be hot is
 * taken for cold: a host or an update may call any other method in every frame. */
#include "aot/module.h"
#include "metadata/body.h"

#include <string.h>

enum {
    FEWEST_TABLE_ITEMS = 128,
    STEPS_PER_RARE_EVENT = 32,
    TURNS_OF_LOOP = 16,
    MOST_AROUND_LOOPS = 100, /* In instructions, and three more for each in them. */
    HEAVIEST_BLOCK = 1 << 20,
    SHORT_METHOD = 64, /* In bytes of IL. */
    /* Costs, in what the interpreter takes longer than cold native code for one step. */
    COST_OF_DETOUR = 18,
    COST_OF_BRIDGE = 30,
};

/* C# ends every loop with a jump backwards, and the importer keeps the blocks in the IL's order. */
static bool has_loop(const ir_function *function)
{
    IR_EACH_BLOCK(block, function) {
        for (uint32_t i = 0; i < block->successor_count; i++)
            if (block->successors[i]->id <= block->id) return true;
    }
    return false;
}

/* As a long collection initializer does: literals and new objects, with no branch between them. */
static bool fills_table(const ir_block *block)
{
    uint32_t items = 0;
    for (const ir_instruction *instruction = block->first; instruction; instruction = instruction->next) {
        bool is_new = instruction->opcode == IR_NEW || instruction->opcode == IR_NEW_VECTOR;
        items += is_new;
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            items += instruction->operands[i]->kind == IR_STRING;
    }
    return items >= FEWEST_TABLE_ITEMS;
}

bool aot_only_initializes(const ir_function *imported)
{
    if (has_loop(imported)) return false;
    if (strcmp(imported->method->name, ".cctor") == 0) return true;
    return imported->blocks.count == 1 && fills_table(imported->blocks.items[0]);
}

bool aot_block_is_cold(const ir_block *block)
{
    ir_opcode end = (ir_opcode)block->last->opcode;
    return block->flags & (IR_BLOCK_COLD | IR_BLOCK_HANDLER | IR_BLOCK_FALLBACK) || end == IR_THROW ||
           end == IR_RETHROW || end == IR_UNREACHABLE;
}

bool aot_only_throws(const ir_function *optimized)
{
    IR_EACH_BLOCK(block, optimized)
        if (block->last->opcode == IR_RETURN) return false;
    return !has_loop(optimized);
}

static bool is_float_or_vector(const ir_instruction *instruction)
{
    if (instruction->opcode == IR_SIMD) return true;
    return instruction->opcode >= IR_ADD && instruction->opcode <= IR_ABSOLUTE &&
           ir_is_float((ir_type)instruction->result->type);
}

/* The compiler's time goes by all of a body, and what it gains only by the loops. */
static bool is_mostly_loops(const ir_function *optimized)
{
    uint32_t inside = 0, around = 0;
    IR_EACH_BLOCK(block, optimized) {
        IR_EACH_INSTRUCTION(instruction, block)
            ++*(block->weight > 1.5F ? &inside : &around);
    }
    return inside && around <= MOST_AROUND_LOOPS + 3 * inside;
}

aot_file_kind aot_kind_of_code(const ir_function *optimized)
{
    float steps = 0, calls = 0, calculations = 0;
    bool recurs = false, uses_vectors = false;
    IR_EACH_BLOCK(block, optimized) {
        if (aot_block_is_cold(block)) continue;
        IR_EACH_INSTRUCTION(instruction, block) {
            steps += block->weight;
            uses_vectors |= instruction->result && ir_is_simd(instruction->result);
            if (is_float_or_vector(instruction)) calculations += block->weight;
            if (instruction->opcode != IR_CALL && instruction->opcode != IR_CALL_VIRTUAL) continue;
            const ir_value *callee = instruction->operands[0];
            recurs |= callee->kind == IR_METHOD && callee->method == optimized->method;
            calls += block->weight;
        }
    }
    if (calculations * STEPS_PER_RARE_EVENT > steps) return AOT_FILE_COMPUTING_CODE;
    if (!recurs && !(calls * STEPS_PER_RARE_EVENT < steps && is_mostly_loops(optimized)))
        return AOT_FILE_CODE;
    return uses_vectors ? AOT_FILE_COMPUTING_CODE : AOT_FILE_LOOPING_CODE;
}

/* ---- Stale copies ---- */

/* By block: how often it runs, going by the loops around it. */
static float *weigh_by_loops(base_arena *arena, const ir_function *imported)
{
    uint32_t count = imported->blocks.count, *loop_ends = BASE_NEW_ARRAY(arena, uint32_t, count);
    float *weights = BASE_NEW_ARRAY(arena, float, count);
    IR_EACH_BLOCK(block, imported) {
        weights[block->id] = 1;
        for (uint32_t i = 0; i < block->successor_count; i++)
            if (block->successors[i]->id <= block->id) loop_ends[block->successors[i]->id] = block->id + 1;
    }
    for (uint32_t head = 0; head < count; head++)
        for (uint32_t id = head; id < loop_ends[head]; id++)
            weights[id] = BASE_MIN(weights[id] * TURNS_OF_LOOP, HEAVIEST_BLOCK);
    return weights;
}

static bool calls_short_own_method(const ir_instruction *call)
{
    if (call->opcode != IR_CALL || call->operands[0]->kind != IR_METHOD) return false;
    const vm_method *callee = call->operands[0]->method;
    meta_body body;
    return callee->kind == VM_METHOD_IL && !callee->module->assembly->is_framework &&
           !(callee->implementation & META_IMPL_NO_INLINING) &&
           meta_read_body(callee->module->image, callee->token, &body, NULL) &&
           body.code_size <= SHORT_METHOD;
}

static bool is_request_when_cold(const ir_instruction *instruction)
{
    switch (instruction->opcode) {
    case IR_NEW:
    case IR_NEW_VECTOR:
    case IR_BOX:
    case IR_UNBOX:
    case IR_CAST:
    case IR_IS_INSTANCE:
    case IR_INITIALIZE:
    case IR_THREAD_STATIC: return true;
    default: return instruction->opcode == IR_STORE_ELEMENT && instruction->flags & IR_TYPE_CHECKED;
    }
}

bool aot_is_slow_when_stale(base_arena *arena, const ir_function *imported)
{
    const float *weights = weigh_by_loops(arena, imported);
    float stale = 0, interpreted = COST_OF_BRIDGE;
    IR_EACH_BLOCK(block, imported) {
        if (aot_block_is_cold(block)) continue;
        IR_EACH_INSTRUCTION(instruction, block) {
            if (calls_short_own_method(instruction) || is_request_when_cold(instruction))
                stale += weights[block->id] * COST_OF_DETOUR;
            else if (instruction->opcode != IR_MOVE)
                interpreted += weights[block->id];
        }
    }
    return stale > interpreted;
}
