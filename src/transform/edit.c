/* Small questions about IR, and small changes to it. */
#include "compiler/regions.h"
#include "transform/optimizer.h"

#include "vm/exceptions/exception.h"

#include <string.h>

uint32_t opt_block_size(const ir_block *block, uint32_t limit)
{
    uint32_t size = 0;
    for (const ir_instruction *at = block->first; at && size <= limit; at = at->next)
        size++;
    return size;
}

uint32_t opt_function_size(const ir_function *function)
{
    uint32_t size = 0;
    IR_EACH_BLOCK(block, function)
        size += opt_block_size(block, UINT32_MAX - 1);
    return size;
}

bool opt_may_throw(const ir_block *block)
{
    for (const ir_instruction *at = block->first; at; at = at->next)
        if (ir_effects(at) & (IR_THROWS | IR_ALLOCATES) || at->opcode == IR_IS_INSTANCE) return true;
    return false;
}

bool opt_may_move_to_region(const ir_block *block, const ir_region *region)
{
    if (block->region == region) return true;
    return !opt_may_throw(block) &&
           (!block->successor_count || ir_first_cleanup(block->region) == ir_first_cleanup(region));
}

bool opt_reads(const ir_instruction *instruction, const ir_value *variable)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i] == variable) return true;
    return opt_updates(instruction) && instruction->result == variable;
}

bool opt_touches_frame(const ir_instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count && instruction->opcode != IR_ADDRESS; i++)
        if (instruction->operands[i]->flags & IR_ADDRESSED) return true;
    return instruction->result && instruction->result->flags & IR_ADDRESSED;
}

void opt_rewrite(ir_function *function, ir_instruction *instruction, ir_opcode opcode, ir_value *first,
                 ir_value *second)
{
    uint16_t count = second ? 2 : first ? 1 : 0;
    ir_value **operands = instruction->operands;
    if (count > instruction->operand_count) operands = BASE_NEW_ARRAY(function->arena, ir_value *, count);
    if (first) operands[0] = first;
    if (second) operands[1] = second;
    *instruction = (ir_instruction){.previous = instruction->previous,
                                    .next = instruction->next,
                                    .opcode = (uint8_t)opcode,
                                    .operand_count = count,
                                    .result = instruction->result,
                                    .operands = operands,
                                    .site = instruction->site};
}

uint32_t opt_storage_size(vm_storage storage)
{
    static const uint8_t sizes[VM_STORAGE_STRUCT + 1] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 0};
    return sizes[storage];
}

uint32_t opt_access_size(const ir_instruction *access)
{
    if (access->opcode == IR_CLEAR) return access->size;
    if (access->storage != VM_STORAGE_STRUCT) return opt_storage_size(access->storage);
    bool is_write = !access->result || access->opcode == IR_SET;
    return ir_value_size(is_write ? access->operands[access->operand_count - 1] : access->result);
}

static void assign_scalar(ir_function *function, ir_instruction *instruction, ir_value *value,
                          vm_storage storage)
{
    bool is_narrow = opt_storage_size(storage) < 4;
    bool is_alike = ir_is_float(value->type) == ir_is_float(ir_type_of_storage(storage));
    opt_rewrite(function, instruction,
                is_narrow  ? IR_CONVERT
                : is_alike ? IR_MOVE
                           : IR_REINTERPRET,
                value, NULL);
    if (is_narrow) instruction->storage = (uint8_t)storage;
}

bool opt_redirect_access(ir_function *function, ir_instruction *access, ir_value *variable,
                         vm_storage storage, int64_t offset)
{
    bool is_struct = storage == VM_STORAGE_STRUCT, is_read = access->result && access->opcode != IR_SET;
    uint32_t room = is_struct ? variable->class->size : opt_storage_size(storage),
             size = opt_access_size(access);
    vm_storage accessed = access->storage;
    if (offset < 0 || offset + size > room || access->flags & IR_VOLATILE) return false;
    if (!is_struct && (size != room || accessed == VM_STORAGE_STRUCT)) return false;
    if (access->opcode == IR_CLEAR) {
        if (size != room) return false;
        opt_rewrite(function, access, IR_ZERO, NULL, NULL);
        access->result = variable;
        return true;
    }

    ir_value *source = is_read ? variable : access->operands[access->operand_count - 1];
    if (!is_read) access->result = variable;
    bool is_whole =
        accessed == VM_STORAGE_STRUCT ? size == room : accessed == storage && ir_is_register(variable);
    if (is_whole && (is_read || is_struct)) {
        opt_rewrite(function, access, IR_MOVE, source, NULL);
    } else if (!is_struct && (!is_read || ir_is_register(variable))) {
        assign_scalar(function, access, source, is_read ? accessed : storage);
    } else {
        opt_rewrite(function, access, is_read ? IR_GET : IR_SET, source, NULL);
        access->storage = (uint8_t)accessed;
        access->offset = (int32_t)offset;
    }
    return true;
}

ir_instruction *opt_clone_instruction(ir_function *function, const ir_instruction *instruction)
{
    ir_instruction *clone = ir_instruction_new(function, instruction->opcode, instruction->operand_count);
    ir_value **operands = clone->operands;
    *clone = *instruction;
    clone->operands = operands;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = instruction->operands[i];
    return clone;
}

static void append_copy(ir_function *function, ir_block *block, const ir_block *source)
{
    for (const ir_instruction *at = source->first; at; at = at->next)
        ir_insert(block, NULL, opt_clone_instruction(function, at));
    ir_block_set_successors(function, block, source->successors, source->successor_count);
}

ir_block *opt_clone_block(ir_function *function, const ir_block *block)
{
    ir_block *clone = ir_block_new(function, block->region, block->site);
    clone->flags = block->flags;
    clone->weight = block->weight;
    append_copy(function, clone, block);
    return clone;
}

void opt_end_with_jump(ir_function *function, ir_block *block, ir_block *target)
{
    opt_rewrite(function, block->last, IR_JUMP, NULL, NULL);
    ir_block_set_successors(function, block, &target, 1);
}

void opt_absorb_copy(ir_function *function, ir_block *block)
{
    ir_block *target = block->successors[0];
    ir_remove(block, block->last);
    append_copy(function, block, target);
    target->weight = BASE_MAX(target->weight - block->weight, target->weight / 16);
}

ir_builder opt_split_edge(ir_function *function, ir_block *block, uint32_t index)
{
    ir_block *target = block->successors[index];
    ir_builder builder = {function, ir_block_new(function, block->region, block->last->site), NULL,
                          block->last->site};
    builder.block->flags = (block->flags | target->flags) & (IR_BLOCK_COLD | IR_BLOCK_FALLBACK);
    builder.block->weight = BASE_MIN(block->weight, target->weight);
    if (opt_is_cold(target)) builder.block->region = NULL;
    ir_emit_jump(&builder, target);
    builder.before = builder.block->last;
    block->successors[index] = builder.block;
    return builder;
}

uint32_t *opt_count_entries(optimizer *self)
{
    uint32_t *entries = OPT_BY_BLOCK(self, uint32_t);
    IR_EACH_BLOCK(block, self->function) {
        for (uint32_t i = 0; i < block->successor_count; i++)
            entries[block->successors[i]->id]++;
    }
    return entries;
}

ir_liveness opt_find_liveness(optimizer *self)
{
    ir_liveness liveness = ir_find_liveness(self->function, self->scratch);
    /* Eight words of a set count as one instruction. */
    self->work += (uint64_t)self->function->blocks.count * liveness.count / 512;
    return liveness;
}

ir_liveness opt_find_liveness_of(optimizer *self, ir_value *const *variables, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        variables[i]->flags &= (uint8_t)~IR_ADDRESSED;
    ir_liveness liveness = opt_find_liveness(self);
    for (uint32_t i = 0; i < count; i++)
        variables[i]->flags |= IR_ADDRESSED;
    return liveness;
}

bool opt_is_live(const ir_liveness *liveness, base_bitset set, const ir_value *variable)
{
    uint32_t bit = liveness->bit_of[variable->id];
    return bit != BASE_NO_BIT && base_bitset_has(set, bit);
}

bool opt_do_without(const base_error *error)
{
    if (error->kind == BASE_ERROR_EXCEPTION) vm_exception_take();
    return false;
}
