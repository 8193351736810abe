/* The importer's main loop: each reachable block, and each instruction in it. */
#include "compiler/importer/flow.h"

/* How much work that is not linear a method may cause: this much, and more for each byte. */
enum {
    BASE_BUDGET = 1 << 20,
    BUDGET_PER_BYTE = 16,
};

bool import_next_is(const importer *self, il_action action, il_instruction *next)
{
    return self->block && self->instruction.end < self->block->end &&
           !import_has_probe_at(self, self->instruction.end) &&
           il_decode(&self->body.il, self->instruction.end, next) && next->opcode->action == action;
}

void import_take_next(importer *self, const il_instruction *next)
{
    self->instruction = *next;
    self->builder.site.il_offset = next->offset;
}

static void jump_to_method(importer *self)
{
    vm_method *method = import_method_operand(self);
    const vm_signature *signature = import_signature(self, method);
    if (self->stack.count || (uint32_t)signature->count + signature->has_this != self->argument_count ||
        self->block->scope->parent)
        import_reject(self, "jmp needs an empty stack, a method with the same parameters, and no try block");
    import_push_arguments(self, 0);
    import_call(self, method, false);
    import_return_by_tail_call(self);
}

static void end_block(importer *self)
{
    const il_instruction *instruction = &self->instruction;
    switch (instruction->opcode->action) {
    case IL_BRANCH_ON_ZERO: import_push_zero_for_test(self); BASE_FALLTHROUGH;
    case IL_BRANCH:
        import_branch(self, import_pop_test(self, (ir_condition)instruction->opcode->argument));
        break;
    case IL_SWITCH: import_switch(self); break;
    case IL_JUMP: import_jump(self, (uint32_t)instruction->integer); break;
    case IL_LEAVE: import_leave(self, (uint32_t)instruction->integer); break;
    case IL_RETURN: import_return(self); break;
    case IL_JUMP_TO_METHOD: jump_to_method(self); break;
    case IL_THROW: import_throw(self); break;
    case IL_RETHROW: import_rethrow(self); break;
    case IL_END_FINALLY: import_end_finally(self); break;
    case IL_END_FILTER: import_end_filter(self); break;
    default: BASE_UNREACHABLE();
    }
}

static void run_instruction(importer *self)
{
    const il_instruction *instruction = &self->instruction;
    int argument = instruction->opcode->argument;
    unsigned flags = instruction->opcode->flags;
    switch (instruction->opcode->action) {
    case IL_NOTHING: break;
    case IL_UNUSED: import_reject(self, "this is not a whole instruction");
    case IL_LOAD_VARIABLE: import_load_variable(self, import_variable_operand(self, instruction)); break;
    case IL_STORE_VARIABLE: import_store_variable(self, import_variable_operand(self, instruction)); break;
    case IL_VARIABLE_ADDRESS:
        import_push_item(self, import_variable_address(self, import_variable_operand(self, instruction)));
        break;
    case IL_INTEGER: import_push_integer(self, flags, instruction->integer); break;
    case IL_REAL: import_push(self, ir_real(self->function, flags, instruction->real)); break;
    case IL_STRING: import_string(self); break;
    case IL_DUPLICATE: import_duplicate(self); break;
    case IL_POP: import_drop(self, 1); break;

    case IL_BINARY: import_binary(self, argument, flags); break;
    case IL_SHIFT: import_shift(self, argument, flags); break;
    case IL_UNARY: import_unary(self, argument); break;
    case IL_CONVERT: import_convert(self, argument, flags); break;
    case IL_COMPARE: import_compare(self, argument); break;
    case IL_CHECK_FINITE: import_check_finite(self); break;

    case IL_LOAD: import_load_indirect(self, import_accessed_class(self)); break;
    case IL_STORE: import_store_indirect(self, import_accessed_class(self)); break;
    case IL_LOAD_ELEMENT:
        import_load_element(self, import_accessed_class(self), OBJ_VECTOR_DATA_OFFSET);
        break;
    case IL_STORE_ELEMENT: import_store_element(self, import_accessed_class(self)); break;
    case IL_ELEMENT_ADDRESS: import_element_address(self, import_class_operand(self)); break;
    case IL_NEW_VECTOR: import_new_vector(self, import_class_operand(self)); break;
    case IL_LENGTH: import_length(self); break;
    case IL_LOAD_FIELD: import_load_field(self, import_field_operand(self), !(flags & IL_STATIC)); break;
    case IL_STORE_FIELD: import_store_field(self, import_field_operand(self), !(flags & IL_STATIC)); break;
    case IL_FIELD_ADDRESS:
        import_field_address(self, import_field_operand(self), !(flags & IL_STATIC));
        break;
    case IL_COPY_OBJECT: import_copy_object(self, import_class_operand(self)); break;
    case IL_CLEAR_OBJECT: import_clear_object(self, import_class_operand(self)); break;
    case IL_COPY_BLOCK: import_copy_block(self); break;
    case IL_FILL_BLOCK: import_fill_block(self); break;
    case IL_ALLOCATE_STACK: import_allocate_stack(self); break;
    case IL_SIZE: import_push_integer(self, IR_I4, import_class_operand(self)->size); break;

    case IL_BOX: import_box(self, import_class_operand(self)); break;
    case IL_UNBOX: import_unbox(self, import_class_operand(self)); break;
    case IL_UNBOX_ANY: import_unbox_any(self, import_class_operand(self)); break;
    case IL_CAST: import_cast(self, IR_CAST, import_class_operand(self)); break;
    case IL_IS_INSTANCE: import_cast(self, IR_IS_INSTANCE, import_class_operand(self)); break;
    case IL_HANDLE: import_handle(self); break;
    case IL_TYPED_REFERENCE: import_typed_reference(self, import_class_operand(self)); break;
    case IL_TYPED_REFERENCE_VALUE: import_typed_reference_value(self, import_class_operand(self)); break;
    case IL_TYPED_REFERENCE_TYPE: import_typed_reference_type(self); break;

    case IL_CALL: import_call(self, import_method_operand(self), false); break;
    case IL_CALL_VIRTUAL: import_call(self, import_method_operand(self), true); break;
    case IL_CALL_INDIRECT: import_call_indirect(self); break;
    case IL_NEW_OBJECT: import_new_object(self, import_method_operand(self)); break;
    case IL_FUNCTION: import_function(self, import_method_operand(self)); break;
    case IL_VIRTUAL_FUNCTION: import_virtual_function(self, import_method_operand(self)); break;
    case IL_ARGUMENT_LIST: import_refuse_varargs(self);
    default: BASE_UNREACHABLE();
    }
}

/* The `ret` after a tail call may start a block of its own. */
static bool finish_tail_call(importer *self)
{
    il_instruction next;
    il_action action = (il_action)self->instruction.opcode->action;
    if (action < IL_CALL || action > IL_CALL_INDIRECT) import_reject(self, "tail. is not before a call");
    if (!il_decode(&self->body.il, self->instruction.end, &next) || next.opcode->action != IL_RETURN)
        return false;
    import_return_by_tail_call(self);
    return true;
}

/* Whether an instruction that found `depth` items on the stack left as many as il_stack_effect_of says. It
 * cannot tell if the next instruction was imported along with it, or for a DynamicMethod's tokens. */
static BASE_UNUSED bool had_its_stack_effect(const importer *self, uint32_t offset, uint32_t depth)
{
    const vm_method *method = self->method;
    if (self->instruction.offset != offset || method->kind != VM_METHOD_IL) return true;
    il_stack_effect effect =
        il_stack_effect_of(method->module->image, method->token, &self->instruction, depth);
    return self->stack.count == depth - effect.pops + effect.pushes;
}

static void run_block(importer *self)
{
    il_instruction *instruction = &self->instruction;
    self->prefixes = 0;
    for (uint32_t offset = self->block->start; offset < self->block->end; offset = instruction->end) {
        il_decode(&self->body.il, offset, instruction);
        self->builder.site.il_offset = offset;
        const il_opcode *opcode = instruction->opcode;
        if (self->options.probes) import_probe_before(self);
        if (il_ends_block(opcode)) {
            end_block(self);
            return;
        }
        if (opcode->action == IL_PREFIX) {
            if (opcode->flags == IL_PREFIX_CONSTRAINED) self->constraint = import_class_operand(self);
            self->prefixes |= opcode->flags;
            continue;
        }
        uint32_t depth = self->stack.count;
        run_instruction(self);
        BASE_ASSERT(had_its_stack_effect(self, offset, depth));
        if ((self->prefixes & IL_PREFIX_TAIL) && finish_tail_call(self)) return;
        self->prefixes = 0;
        if (self->options.probes) import_probe_after(self, offset, (il_action)opcode->action);
    }
    if (self->prefixes) import_reject(self, "a branch parts a prefix from its instruction");
    import_jump(self, self->block->end);
}

static import_block *first_block(importer *self)
{
    if (!self->options.starts_in_loop) return self->blocks.items[0];
    uint32_t offset = self->options.loop_offset;
    import_block *block = offset < self->body.il.code_size ? self->block_at[offset] : NULL;
    if (!block || !import_is_loop_entry(self, block))
        import_fail(self, BASE_ERROR_ARGUMENT, "no loop starts at IL_%04x", offset);
    block->ways_in++;
    return block;
}

void import_il(importer *self)
{
    import_require(self, vm_method_body(self->method, self->arena, &self->body, self->error));
    self->budget = BASE_BUDGET + (int64_t)BUDGET_PER_BYTE * self->body.il.code_size;
    import_declare_locals(self);
    import_scan(self);
    if (self->options.probes) import_expose_variables(self);
    import_declare_stack_mark(self);
    if (!self->options.starts_in_loop) import_shortcut(self);
    import_start_variables(self);
    if (!self->options.starts_in_loop) import_initialize_owner(self);
    import_block *first = first_block(self);
    if (self->method->implementation & META_IMPL_SYNCHRONIZED) import_enter_monitor(self);
    import_enter(self, first);
    while (import_begin_block(self))
        run_block(self);
    import_finish_regions(self);
    import_finish_blocks(self->function);
}
