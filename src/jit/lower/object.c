/* Allocation, casts and statics. emit/expand.c has their fast paths. */
#include "jit/lower/lower.h"
#include "vm/types/dispatch.h"

static jit_instruction about_subject(jit_lowering *self, jit_opcode opcode, jit_operand a)
{
    return jit_throwing(self, (jit_instruction){(uint8_t)opcode, JIT_I8,
                                                .subject = self->instruction->operands[0]->class, .a = a});
}

static void lower_new(jit_lowering *self)
{
    const ir_instruction *instruction = self->instruction;
    jit_operand object = jit_compute(self, JIT_I8, about_subject(self, JIT_NEW, JIT_NOTHING));
    if (instruction->opcode == IR_BOX)
        jit_store_value(self, jit_at(object.base, OBJ_HEADER_SIZE),
                        (vm_storage)instruction->operands[0]->class->storage, instruction->operands[1],
                        object);
    jit_assign(self, object);
}

/* Assigns the object on the way to one block, and null on the way to the other. */
static void fork_on_class(jit_lowering *self, jit_block *if_instance, jit_block *otherwise)
{
    jit_operand object = jit_source_register(self, 1);
    float weight = self->block->weight;
    jit_block *yes = jit_block_new(self->function, BASE_MIN(if_instance->weight, weight));
    jit_block *no = jit_block_new(self->function, BASE_MIN(otherwise->weight, weight));
    jit_fork(self,
             (jit_instruction){JIT_BRANCH_IF_INSTANCE, JIT_I8,
                               .subject = self->instruction->operands[0]->class, .a = object},
             yes, no);
    for (int turn = 0; turn < 2; turn++) {
        bool is_instance = (yes->weight > no->weight) == turn;
        jit_begin(self, is_instance ? yes : no);
        jit_assign(self, is_instance ? object : jit_immediate(0));
        jit_jump(self, is_instance ? if_instance : otherwise);
    }
}

bool jit_lower_type_test(jit_lowering *self)
{
    const ir_instruction *test = self->instruction, *branch = test->next;
    if (test->opcode != IR_IS_INSTANCE || branch->opcode != IR_BRANCH || !ir_is_register(test->result) ||
        !vm_class_is_plain(test->operands[0]->class))
        return false;
    const ir_value *other = branch->operands[1];
    if (branch->operands[0] != test->result || other->kind != IR_INTEGER || other->integer) return false;
    bool goes_if_null = branch->condition == IR_EQUAL || branch->condition == IR_BELOW_EQUAL;
    if (!goes_if_null && branch->condition != IR_NOT_EQUAL && branch->condition != IR_ABOVE) return false;
    ir_block *const *next = self->source_block->successors;
    fork_on_class(self, self->blocks[next[goes_if_null]->id], self->blocks[next[!goes_if_null]->id]);
    return true;
}

static void lower_is_instance(jit_lowering *self)
{
    if (vm_class_is_plain(self->instruction->operands[0]->class)) {
        jit_block *rest = jit_block_new(self->function, self->block->weight);
        fork_on_class(self, rest, rest);
        jit_begin(self, rest);
    } else {
        jit_assign(self,
                   jit_compute(self, JIT_I8, about_subject(self, JIT_IS_INSTANCE, jit_source(self, 1))));
    }
}

bool jit_lower_object(jit_lowering *self)
{
    const ir_instruction *instruction = self->instruction;
    switch (instruction->opcode) {
    case IR_NEW:
    case IR_BOX: lower_new(self); break;
    case IR_NEW_VECTOR:
        jit_assign(self, jit_compute(self, JIT_I8, about_subject(self, JIT_NEW_VECTOR, jit_source(self, 1))));
        break;
    case IR_UNBOX: {
        jit_operand box = jit_source_register(self, 1);
        jit_add(self, about_subject(self, JIT_UNBOX, box));
        jit_assign(self, JIT_GET(self, ADDRESS, JIT_I8, .a = jit_at(box.base, OBJ_HEADER_SIZE)));
        break;
    }
    case IR_CAST: {
        jit_operand object = jit_source_register(self, 1);
        jit_add(self, about_subject(self, JIT_CAST, object));
        jit_assign(self, object);
        break;
    }
    case IR_IS_INSTANCE: lower_is_instance(self); break;
    case IR_INITIALIZE:
        if (!BASE_LOAD_ACQUIRE(&instruction->operands[0]->class->initialized))
            jit_add(self, about_subject(self, JIT_INITIALIZE, JIT_NOTHING));
        break;
    case IR_THREAD_STATIC: {
        jit_instruction find = {JIT_THREAD_STATIC, JIT_I8, .subject = instruction->operands[0]->field};
        jit_assign(self, jit_compute(self, JIT_I8, jit_throwing(self, find)));
        break;
    }
    default: return false;
    }
    return true;
}
