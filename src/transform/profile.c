#include "transform/profile.h"

#include "base/memory.h"
#include "metadata/body.h"
#include "vm/known.h"
#include "vm/objects/object.h"

#include <stdlib.h>
#include <string.h>

static int compare_offsets(const void *first, const void *second)
{
    uint32_t a = base_read32(first), b = base_read32(second);
    return (a > b) - (a < b);
}

uint32_t opt_il_size(const vm_method *method)
{
    if (method->kind != VM_METHOD_IL) return 0;
    meta_body body;
    const vm_method *definition = method->definition;
    return meta_read_body(definition->module->image, definition->token, &body, NULL) ? body.code_size
                                                                                     : UINT32_MAX;
}

const opt_profile *opt_find_profile(const optimizer *self, vm_method *method)
{
    return self->config->find_profile ? self->config->find_profile(self->config->context, method) : NULL;
}

static bool has_unknown_target(const ir_instruction *instruction)
{
    return instruction->opcode == IR_CALL_VIRTUAL ||
           (instruction->opcode == IR_CALL && ir_is_variable(instruction->operands[0]));
}

opt_call_record *opt_find_call_record(const opt_profile *profile, const ir_instruction *call)
{
    if (!profile || !has_unknown_target(call)) return NULL;
    opt_call_record *record =
        bsearch(&call->site.il_offset, profile->calls, profile->call_count, sizeof *record, compare_offsets);
    return record && record->is_virtual == (call->opcode == IR_CALL_VIRTUAL) ? record : NULL;
}

static bool is_counted(const ir_block *block)
{
    return block->id && !(block->flags & (IR_BLOCK_HANDLER | IR_BLOCK_COLD));
}

/* One IL instruction can make several blocks. The first of them has the record. */
opt_block_record **opt_match_blocks(const opt_profile *profile, const ir_function *function,
                                    base_arena *arena)
{
    opt_block_record **records = BASE_NEW_ARRAY(arena, opt_block_record *, function->blocks.count);
    bool *is_taken = BASE_NEW_ARRAY(arena, bool, profile->block_count);
    IR_EACH_BLOCK(block, function) {
        opt_block_record *record = bsearch(&block->site.il_offset, profile->blocks, profile->block_count,
                                           sizeof *record, compare_offsets);
        if (!is_counted(block) || !record || is_taken[record - profile->blocks]) continue;
        is_taken[record - profile->blocks] = true;
        records[block->id] = record;
    }
    return records;
}

/* An unlisted target decrements the rarest one's count, and replaces it at zero. */
static void record_target(opt_call_record *record, void *target, const vm_context *context)
{
    BASE_STORE_RELAXED(&record->total, BASE_LOAD_RELAXED(&record->total) + 1);
    if (context->collectible && context != record->context) return;
    uint32_t rarest = 0, least = UINT32_MAX;
    for (uint32_t i = 0; i < OPT_TARGETS; i++) {
        uint32_t count = BASE_LOAD_RELAXED(&record->counts[i]);
        if (BASE_LOAD_RELAXED(&record->targets[i]) == target) {
            BASE_STORE_RELAXED(&record->counts[i], count + 1);
            return;
        }
        if (count < least) rarest = i;
        least = BASE_MIN(least, count);
    }
    if (least <= 1) BASE_STORE_RELEASE(&record->targets[rarest], target);
    BASE_STORE_RELAXED(&record->counts[rarest], least <= 1 ? 1 : least - 1);
}

static void record_class(opt_call_record *record, const obj_object *receiver)
{
    if (receiver) record_target(record, receiver->class, receiver->class->context);
}

static void record_method(opt_call_record *record, vm_method *method)
{
    if (method && method->kind != VM_METHOD_DYNAMIC) record_target(record, method, method->context);
}

static const vm_routine class_recorder = VM_ROUTINE("record_class", record_class, VM_ROUTINE_LEAF);
static const vm_routine method_recorder = VM_ROUTINE("record_method", record_method, VM_ROUTINE_LEAF);

static uint32_t sort_unique(void *records, uint32_t count, size_t size)
{
    uint8_t *bytes = records;
    uint32_t kept = 0;
    qsort(records, count, size, compare_offsets);
    for (uint32_t i = 0; i < count; i++)
        if (!kept || compare_offsets(bytes + (kept - 1) * size, bytes + i * size))
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return kept;
}

opt_profile *opt_profile_new(const ir_function *function)
{
    uint32_t call_count = 0, block_count = function->blocks.count;
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block)
            call_count += has_unknown_target(instruction);
    }
    vm_context *context = function->method->context;
    opt_profile *profile = base_allocate(sizeof *profile + call_count * sizeof(opt_call_record) +
                                         block_count * sizeof(opt_block_record));
    if (!profile) return NULL;
    profile->calls = (opt_call_record *)(profile + 1);
    profile->blocks = (opt_block_record *)(profile->calls + call_count);
    IR_EACH_BLOCK(block, function) {
        if (is_counted(block)) profile->blocks[profile->block_count++].il_offset = block->site.il_offset;
        IR_EACH_INSTRUCTION(instruction, block) {
            if (!has_unknown_target(instruction)) continue;
            profile->calls[profile->call_count++] =
                (opt_call_record){.il_offset = instruction->site.il_offset,
                                  .context = context,
                                  .is_virtual = instruction->opcode == IR_CALL_VIRTUAL};
        }
    }
    profile->block_count = sort_unique(profile->blocks, profile->block_count, sizeof(opt_block_record));
    profile->call_count = sort_unique(profile->calls, profile->call_count, sizeof(opt_call_record));
    return profile;
}

static void emit_count(ir_function *function, ir_block *block, uint32_t *counter)
{
    /* A counter that may move the frame to other code comes first. */
    ir_builder builder = opt_builder_at(
        function, block, block->first->opcode == IR_COUNT_DOWN ? block->first->next : block->first);
    ir_value *address = ir_integer(function, IR_I8, (intptr_t)counter);
    ir_value *count = ir_emit_load(&builder, vm_known.int32, address, 0)->result;
    ir_emit_store(&builder, vm_known.int32, address, 0,
                  IR_COMPUTE(&builder, IR_ADD, IR_I4, count, ir_integer(function, IR_I4, 1)));
}

void opt_instrument(ir_function *function, opt_profile *profile)
{
    opt_block_record **records = opt_match_blocks(profile, function, function->arena);
    IR_EACH_BLOCK(block, function) {
        if (records[block->id] || !block->id)
            emit_count(function, block, block->id ? &records[block->id]->count : &profile->entries);
        IR_EACH_INSTRUCTION(call, block) {
            opt_call_record *record = opt_find_call_record(profile, call);
            if (!record) continue;
            ir_builder builder = opt_builder_at(function, block, call);
            IR_EMIT(&builder, IR_CALL_NATIVE, NULL,
                    ir_routine_symbol(function, record->is_virtual ? &class_recorder : &method_recorder),
                    ir_integer(function, IR_I8, (intptr_t)record), call->operands[record->is_virtual]);
        }
    }
}
