#include "compiler/build.h"

#include "vm/known.h"

ir_function *ir_function_new(base_arena *arena, vm_method *method)
{
    ir_frame *root = BASE_NEW(arena, ir_frame);
    root->method = method;
    ir_function *function = BASE_NEW(arena, ir_function);
    function->arena = arena;
    function->method = method;
    function->root = root;
    function->result = vm_known.void_type;
    return function;
}

static bool declare_parameter(ir_function *function, vm_class *class, base_error *error)
{
    if (!class || !vm_class_load(class, error)) return false;
    ir_assume(function, IR_ASSUMES_CLASS, class, NULL);
    ir_variable_of(function, class)->flags = IR_PARAMETER;
    function->parameter_count++;
    return true;
}

bool ir_function_declare(ir_function *function, base_error *error)
{
    BASE_ASSERT(!function->variables.count);
    vm_method *method = function->method;
    const vm_signature *signature = vm_method_signature(method, error);
    if (!signature || !vm_class_load(method->owner, error) || !vm_class_load(signature->result, error))
        return false;
    function->result = signature->result;
    ir_assume(function, IR_ASSUMES_CLASS, signature->result, NULL);
    if (signature->has_this) {
        vm_class *self = method->owner;
        if (method->kind == VM_METHOD_UNBOXING)
            self = vm_known.object;
        else if (vm_class_is(self, VM_CLASS_VALUE_TYPE))
            self = vm_class_byref_to(self, error);
        if (!declare_parameter(function, self, error)) return false;
    }
    for (uint32_t i = 0; i < signature->count; i++)
        if (!declare_parameter(function, signature->parameters[i], error)) return false;
    return true;
}

void ir_assume(ir_function *function, ir_assumption_kind kind, void *subject, vm_class *class)
{
    while (function->outer)
        function = function->outer;
    /* Even unoptimized code calls a struct's overrides directly, and throws where it lacks access. */
    if (function->records_assumptions || kind == IR_ASSUMES_DISPATCH || kind == IR_ASSUMES_DENIAL)
        BASE_PUSH(function->arena, function->assumptions, (ir_assumption){kind, false, subject, class});
}

static ir_value *value_new(ir_function *function, ir_value_kind kind, ir_type type)
{
    ir_value *value = BASE_NEW(function->arena, ir_value);
    value->kind = (uint8_t)kind;
    value->type = (uint8_t)type;
    return value;
}

ir_value *ir_variable_new(ir_function *function, ir_type type, vm_class *class)
{
    BASE_ASSERT(type != IR_VOID && (class || type != IR_STRUCT));
    ir_value *variable = value_new(function, IR_VARIABLE, type);
    variable->id = function->variables.count;
    variable->class = class;
    BASE_PUSH(function->arena, function->variables, variable);
    return variable;
}

ir_value *ir_variable_of(ir_function *function, vm_class *class)
{
    return ir_variable_new(function, ir_type_of(class), class);
}

ir_value *ir_integer(ir_function *function, ir_type type, int64_t integer)
{
    ir_value *value = value_new(function, IR_INTEGER, type);
    value->integer = type == IR_I4 ? (int32_t)integer : integer;
    return value;
}

ir_value *ir_real(ir_function *function, ir_type type, double real)
{
    ir_value *value = value_new(function, IR_REAL, type);
    value->real = type == IR_R4 ? (double)(float)real : real;
    return value;
}

ir_value *ir_symbol(ir_function *function, ir_value_kind kind, const void *subject, void *address)
{
    ir_value *value = value_new(function, kind, kind >= IR_TYPE_OBJECT ? IR_REFERENCE : IR_I8);
    value->routine = subject;
    value->address = address;
    return value;
}

ir_value *ir_class_symbol(ir_function *function, vm_class *class)
{
    bool is_shared = vm_class_is(class, VM_CLASS_SHARED);
    return ir_symbol(function, IR_CLASS, class, is_shared ? NULL : (void *)vm_class_to_handle(class));
}

ir_value *ir_method_symbol(ir_function *function, vm_method *method)
{
    return ir_symbol(function, IR_METHOD, method, vm_method_is_shared(method) ? NULL : method);
}

ir_value *ir_routine_symbol(ir_function *function, const vm_routine *routine)
{
    return ir_symbol(function, IR_ROUTINE, routine, (void *)routine->function);
}

bool ir_values_match(const ir_value *first, const ir_value *second)
{
    if (first == second) return true;
    if (first->kind != second->kind || ir_is_variable(first)) return false;
    return ir_value_size(first) == ir_value_size(second) && first->integer == second->integer &&
           (first->address || first->class == second->class);
}

ir_block *ir_block_new(ir_function *function, ir_region *region, ir_site site)
{
    ir_block *block = BASE_NEW(function->arena, ir_block);
    block->id = function->blocks.count;
    block->site = site;
    block->weight = 1;
    block->region = region;
    BASE_PUSH(function->arena, function->blocks, block);
    return block;
}

void ir_block_set_successors(ir_function *function, ir_block *block, ir_block *const *successors,
                             uint32_t count)
{
    block->successors =
        count ? base_arena_copy(function->arena, successors, count * sizeof(ir_block *)) : NULL;
    block->successor_count = count;
}

ir_block *ir_block_split(ir_function *function, ir_block *block, ir_instruction *last_kept)
{
    ir_instruction *moved = last_kept ? last_kept->next : block->first;
    ir_block *rest = ir_block_new(function, block->region, moved ? moved->site : block->site);
    rest->flags = block->flags & IR_BLOCK_COLD;
    rest->weight = block->weight;
    rest->successors = block->successors;
    rest->successor_count = block->successor_count;
    block->successors = NULL;
    block->successor_count = 0;
    if (!moved) return rest;

    rest->first = moved;
    rest->last = block->last;
    moved->previous = NULL;
    block->last = last_kept;
    *(last_kept ? &last_kept->next : &block->first) = NULL;
    return rest;
}

ir_region *ir_region_new(ir_function *function, ir_region_kind kind, ir_region *outer)
{
    ir_region *region = BASE_NEW(function->arena, ir_region);
    region->id = function->regions.count;
    region->kind = kind;
    region->outer = outer;
    BASE_PUSH(function->arena, function->regions, region);
    return region;
}

ir_instruction *ir_instruction_new(ir_function *function, ir_opcode opcode, uint32_t operand_count)
{
    ir_instruction *instruction =
        base_arena_alloc(function->arena, sizeof *instruction + operand_count * sizeof(ir_value *));
    instruction->opcode = (uint8_t)opcode;
    instruction->operand_count = (uint16_t)operand_count;
    instruction->operands = (ir_value **)(instruction + 1);
    return instruction;
}

void ir_insert(ir_block *block, ir_instruction *before, ir_instruction *instruction)
{
    ir_instruction **back_link = before ? &before->previous : &block->last;
    instruction->previous = *back_link;
    instruction->next = before;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *back_link = instruction;
}

void ir_remove(ir_block *block, ir_instruction *instruction)
{
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
}

ir_builder ir_builder_start(ir_function *function)
{
    ir_site site = {function->root, 0};
    return (ir_builder){function, ir_block_new(function, NULL, site), NULL, site};
}

static ir_instruction *emit(ir_builder *builder, ir_opcode opcode, ir_value *result, uint32_t operand_count)
{
    ir_instruction *instruction = ir_instruction_new(builder->function, opcode, operand_count);
    instruction->result = result;
    instruction->site = builder->site;
    ir_insert(builder->block, builder->before, instruction);
    return instruction;
}

ir_instruction *ir_emit_list(ir_builder *builder, ir_opcode opcode, ir_value *result,
                             ir_value *const *operands, uint32_t count)
{
    ir_instruction *instruction = emit(builder, opcode, result, count);
    for (uint32_t i = 0; i < count; i++)
        instruction->operands[i] = operands[i];
    return instruction;
}

ir_instruction *ir_emit_load(ir_builder *builder, vm_class *class, ir_value *address, int32_t offset)
{
    BASE_ASSERT(vm_class_is_built(class));
    ir_instruction *load = IR_EMIT(builder, IR_LOAD, ir_variable_of(builder->function, class), address);
    load->storage = class->storage;
    load->offset = offset;
    return load;
}

ir_instruction *ir_emit_store(ir_builder *builder, vm_class *class, ir_value *address, int32_t offset,
                              ir_value *value)
{
    BASE_ASSERT(vm_class_is_built(class));
    ir_instruction *store = IR_EMIT(builder, IR_STORE, NULL, address, value);
    store->storage = class->storage;
    store->offset = offset;
    return store;
}

ir_value *ir_emit_convert(ir_builder *builder, vm_storage storage, ir_value *value, unsigned flags)
{
    ir_value *result = ir_variable_new(builder->function, ir_type_of_storage(storage), NULL);
    ir_instruction *convert = IR_EMIT(builder, IR_CONVERT, result, value);
    convert->storage = (uint8_t)storage;
    convert->flags = (uint16_t)flags;
    return result;
}

ir_value *ir_emit_address(ir_builder *builder, ir_value *variable)
{
    variable->flags |= IR_ADDRESSED;
    return IR_COMPUTE(builder, IR_ADDRESS, IR_I8, variable);
}

ir_instruction *ir_emit_call(ir_builder *builder, ir_opcode opcode, ir_value *result, ir_value *callee,
                             ir_value *const *arguments, uint32_t count)
{
    BASE_ASSERT(opcode == IR_CALL || opcode == IR_CALL_VIRTUAL || opcode == IR_CALL_NATIVE);
    ir_instruction *call = emit(builder, opcode, result, count + 1);
    call->operands[0] = callee;
    for (uint32_t i = 0; i < count; i++)
        call->operands[i + 1] = arguments[i];
    return call;
}

void ir_emit_jump(ir_builder *builder, ir_block *target)
{
    emit(builder, IR_JUMP, NULL, 0);
    ir_block_set_successors(builder->function, builder->block, &target, 1);
}

void ir_emit_branch(ir_builder *builder, ir_condition condition, ir_value *first, ir_value *second,
                    ir_block *if_true, ir_block *if_false)
{
    IR_EMIT(builder, IR_BRANCH, NULL, first, second)->condition = (uint8_t)condition;
    ir_block_set_successors(builder->function, builder->block, (ir_block *[]){if_true, if_false}, 2);
}

void ir_emit_return(ir_builder *builder, ir_value *value)
{
    ir_emit_list(builder, IR_RETURN, NULL, &value, value ? 1 : 0);
}
