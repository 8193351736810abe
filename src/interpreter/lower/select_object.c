#include "interpreter/lower/select.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/object.h"
#include "vm/types/dispatch.h"

#include <string.h>

static void *allocate_stack(size_t size)
{
    vm_thread *thread = vm_thread_current();
    uint8_t *block = thread->dynamic_top;
    bool fits = block <= thread->dynamic_end && size <= (size_t)(thread->dynamic_end - block);
    if (!fits && !vm_thread_grow_dynamic_stack(thread, size)) return NULL;
    thread->dynamic_top = block + base_align(size, 16);
    return size ? memset(block, 0, size) : NULL;
}

static void emit_new(interp_lowering *lowering, const vm_class *class)
{
    interp_emit(lowering, INTERP_NEW, lowering->instruction->result);
    interp_add_pointer(lowering, class);
    interp_add_word(lowering, class->gc.list);
}

/* For the instructions of the form `r = class, value`. */
static void emit_with_class(interp_lowering *lowering, unsigned operation)
{
    const ir_instruction *instruction = lowering->instruction;
    INTERP_EMIT(lowering, operation, instruction->result, interp_value(instruction->operands[1]));
    interp_add_pointer(lowering, instruction->operands[0]->class);
}

static void select_instance_test(interp_lowering *lowering)
{
    const ir_instruction *test = lowering->instruction;
    const vm_class *class = test->operands[0]->class;
    if (vm_class_is_plain(class)) {
        emit_with_class(lowering, vm_class_is(class, VM_CLASS_SEALED) ? INTERP_AS_SEALED : INTERP_AS_CLASS);
    } else if (vm_class_is(class, VM_CLASS_INTERFACE)) {
        INTERP_EMIT(lowering, INTERP_AS_INTERFACE, test->result, interp_value(test->operands[1]));
        interp_add_pointer(lowering, vm_known.dynamic_castable);
        interp_add_pointer(lowering, class);
    } else {
        emit_with_class(lowering, INTERP_AS_ANY);
    }
}

void interp_select_object(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    const ir_value *result = instruction->result, *first = instruction->operands[0];
    switch (instruction->opcode) {
    case IR_NEW: emit_new(lowering, first->class); break;
    case IR_NEW_VECTOR: emit_with_class(lowering, INTERP_NEW_VECTOR); break;
    case IR_BOX:
        emit_new(lowering, first->class);
        interp_emit_heap_store(lowering, interp_pointer(result, OBJ_HEADER_SIZE),
                               (vm_storage)first->class->storage, instruction->operands[1]);
        break;
    case IR_UNBOX: emit_with_class(lowering, INTERP_UNBOX); break;
    case IR_CAST:
        emit_with_class(lowering, vm_class_is_plain(first->class) ? INTERP_CAST_CLASS : INTERP_CAST_ANY);
        break;
    case IR_IS_INSTANCE: select_instance_test(lowering); break;
    case IR_INITIALIZE:
        interp_emit(lowering, INTERP_INITIALIZE, NULL);
        interp_add_pointer(lowering, first->class);
        break;
    case IR_THREAD_STATIC:
        interp_emit(lowering, INTERP_THREAD_STATIC, result);
        interp_add_pointer(lowering, first->field);
        break;
    case IR_ALLOCATE_STACK:
        interp_emit_native(lowering, result, INTERP_FUNCTION(lowering, allocate_stack), instruction->operands,
                           1);
        break;
    case IR_KEEP_ALIVE:
        /* A copy to the spare slot, so that the value has a slot of its own until here. */
        if (!ir_is_variable(first)) break;
        interp_in_slot(lowering, first);
        interp_overwrote(lowering, first);
        interp_emit_move(lowering, interp_place_in(lowering->outgoing, 0), first);
        break;
    default: BASE_UNREACHABLE();
    }
}
