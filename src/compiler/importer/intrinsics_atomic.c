/* Interlocked and Volatile. */
#include "compiler/importer/intrinsics.h"

static vm_class *location_class(importer *self, const intrinsic_call *call)
{
    return import_use_class(self, call->signature->parameters[0]->element);
}

/* The location is on the stack. `expected` is NULL but for a COMPARE_EXCHANGE. */
static ir_value *emit_atomic(importer *self, ir_opcode opcode, vm_class *class, ir_value *value,
                             ir_value *expected)
{
    import_item location = import_pop_address(self);
    import_check_null(self, &location);
    ir_value *operands[] = {import_compute(self, &location), value, expected};
    import_before_write(self);
    ir_instruction *atomic =
        ir_emit_list(&self->builder, opcode, import_temporary(self, class), operands, expected ? 3 : 2);
    atomic->storage = class->storage;
    return atomic->result;
}

static bool expand_exchange(importer *self, const intrinsic_call *call)
{
    vm_class *class = location_class(self, call);
    if (class->storage == VM_STORAGE_STRUCT || ir_is_float(ir_type_of(class))) return false;
    ir_value *expected = call->variant == IR_COMPARE_EXCHANGE ? import_pop_as(self, class) : NULL;
    ir_value *value = import_pop_as(self, class);
    import_push(self, emit_atomic(self, (ir_opcode)call->variant, class, value, expected));
    return true;
}

static bool expand_exchange_add(importer *self, const intrinsic_call *call)
{
    vm_class *class = location_class(self, call);
    import_push(self, emit_atomic(self, IR_FETCH_ADD, class, import_pop_as(self, class), NULL));
    return true;
}

/* The variant is the amount, if no argument is. */
static bool expand_add(importer *self, const intrinsic_call *call)
{
    vm_class *class = location_class(self, call);
    ir_type type = ir_type_of(class);
    import_before_write(self); /* The amount is read again afterwards. */
    ir_value *amount =
        call->variant ? ir_integer(self->function, type, call->variant) : import_pop_as(self, class);
    import_push(self, import_operate(self, IR_ADD, type, emit_atomic(self, IR_FETCH_ADD, class, amount, NULL),
                                     amount, 0));
    return true;
}

static bool expand_volatile(importer *self, const intrinsic_call *call)
{
    self->prefixes |= IL_PREFIX_VOLATILE;
    if (call->variant == IL_LOAD)
        import_load_indirect(self, location_class(self, call));
    else
        import_store_indirect(self, location_class(self, call));
    return true;
}

static bool expand_barrier(importer *self, const intrinsic_call *call BASE_UNUSED)
{
    import_before_write(self);
    ir_emit_list(&self->builder, IR_FENCE, NULL, NULL, 0);
    return true;
}

#define INTERLOCKED "System.Threading.Interlocked"
#define VOLATILE "System.Threading.Volatile"

const import_intrinsic import_atomic_intrinsics[] = {
    {INTERLOCKED, "Exchange", expand_exchange, IR_EXCHANGE},
    {INTERLOCKED, "CompareExchange", expand_exchange, IR_COMPARE_EXCHANGE},
    {INTERLOCKED, "ExchangeAdd", expand_exchange_add, 0},
    {INTERLOCKED, "Add", expand_add, 0},
    {INTERLOCKED, "Increment", expand_add, 1},
    {INTERLOCKED, "Decrement", expand_add, -1},
    {INTERLOCKED, "MemoryBarrier", expand_barrier, 0},
    {VOLATILE, "Read", expand_volatile, IL_LOAD},
    {VOLATILE, "Write", expand_volatile, IL_STORE},
    {VOLATILE, "ReadBarrier", expand_barrier, 0},
    {VOLATILE, "WriteBarrier", expand_barrier, 0},
    /* The collector can stop a thread anywhere. */
    {"System.Threading.Thread", "FastPollGC", import_expand_constant, 0},
    {0},
};
