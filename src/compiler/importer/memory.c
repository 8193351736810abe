/* Reading and writing through an address. Where the address is that of a variable, the variable is used
 * instead, so that it need not live in memory. */
#include "compiler/importer/flow.h"

enum {
    BLOCK_ALIGNMENT = 16,
    /* A variable that stands for a block is one of CoreLib's inline arrays of these units. */
    SLOTS_IN_UNIT = 4,
    FEWEST_UNITS = 2,
    MOST_UNITS = 16,
};

import_item import_address_of(ir_value *variable)
{
    return (import_item){.value = variable, .form = IMPORT_VARIABLE_ADDRESS, .not_null = true};
}

import_item import_offset(importer *self, import_item address, int64_t offset)
{
    int64_t sum;
    if (BASE_ADD_OVERFLOWS(offset, address.offset, &sum) || sum != (int32_t)sum) {
        ir_value *distance = ir_integer(self->function, IR_I8, offset);
        return import_item_of(
            import_operate(self, IR_ADD, IR_I8, import_compute(self, &address), distance, 0));
    }
    address.not_null = import_is_not_null(self, &address);
    if (address.form == IMPORT_VALUE) address.form = IMPORT_POINTER;
    address.offset = (int32_t)sum;
    return address;
}

ir_value *import_get(importer *self, ir_value *variable, vm_class *class, int32_t offset)
{
    ir_instruction *get = IR_EMIT(&self->builder, IR_GET, import_temporary(self, class), variable);
    get->storage = class->storage;
    get->offset = offset;
    return get->result;
}

void import_set(importer *self, ir_value *variable, vm_class *class, int32_t offset, ir_value *value)
{
    import_before_update(self, variable);
    ir_instruction *set = IR_EMIT(&self->builder, IR_SET, variable, value);
    set->storage = class->storage;
    set->offset = offset;
}

static bool is_volatile(const importer *self)
{
    return self->prefixes & IL_PREFIX_VOLATILE;
}

/* The variable that the access falls within, if it can be used directly. Otherwise makes the address a
 * pointer. */
static ir_value *accessed_variable(importer *self, import_item *address, const vm_class *class)
{
    if (address->form != IMPORT_VARIABLE_ADDRESS) return NULL;
    ir_value *variable = address->value;
    bool is_direct;
    if (variable->type == IR_STRUCT)
        is_direct = address->offset >= 0 && (uint64_t)address->offset + class->size <= variable->class->size;
    else
        is_direct =
            !address->offset && class->size == variable->class->size && class->storage != VM_STORAGE_STRUCT;
    if (is_direct && !is_volatile(self)) return variable;
    import_compute(self, address);
    return NULL;
}

static ir_value *load_from_variable(importer *self, ir_value *variable, vm_class *class, int32_t offset)
{
    if (variable->type == IR_STRUCT ? variable->class != class : class->size < 4)
        return import_get(self, variable, class, offset);
    if (ir_is_float(variable->type) != ir_is_float(ir_type_of(class)))
        return import_reinterpret(self, variable);
    if (variable->type != ir_type_of(class))
        return IR_EMIT(&self->builder, IR_MOVE, import_temporary(self, class), variable)->result;
    return variable;
}

/* No instruction moves a struct atomically, so a fence does for one that is volatile. */
static uint16_t ordering(importer *self, const vm_class *class)
{
    if (!is_volatile(self)) return 0;
    if (class->storage != VM_STORAGE_STRUCT) return IR_VOLATILE;
    ir_emit_list(&self->builder, IR_FENCE, NULL, NULL, 0);
    return 0;
}

ir_value *import_load(importer *self, import_item address, vm_class *class, vm_field *field)
{
    ir_value *variable = accessed_variable(self, &address, class);
    if (variable) return load_from_variable(self, variable, class, address.offset);
    uint16_t flags = import_null_flag(self, &address);
    ir_instruction *load = ir_emit_load(&self->builder, class, address.value, address.offset);
    load->flags = flags | ordering(self, class);
    load->field = field;
    return load->result;
}

ir_value *import_coerce_for_store(importer *self, import_item *item, vm_class *class)
{
    if (ir_type_of(class) != IR_I4) return import_coerce(self, item, class);
    const ir_instruction *narrowing = import_producer(self, item);
    if (narrowing && narrowing->opcode == IR_CONVERT && !narrowing->flags &&
        narrowing->operands[0]->type == IR_I4 && item->value->class->size >= class->size) {
        ir_remove(self->builder.block, import_last(self));
        *item = import_item_of(narrowing->operands[0]);
    }
    return import_coerce(self, item, vm_known.int32);
}

static void store_to_variable(importer *self, ir_value *variable, vm_class *class, int32_t offset,
                              import_item item)
{
    if (variable->type == IR_STRUCT && variable->class != class) {
        import_set(self, variable, class, offset, import_coerce_for_store(self, &item, class));
        return;
    }
    ir_value *value = import_coerce(self, &item, class);
    if (ir_is_float(variable->type) != ir_is_float(value->type))
        item = import_item_of(import_reinterpret(self, value));
    import_coerce(self, &item, variable->class);
    import_assign(self, variable, &item);
}

void import_store(importer *self, import_item address, vm_class *class, vm_field *field, import_item item)
{
    ir_value *variable = accessed_variable(self, &address, class);
    if (variable) {
        store_to_variable(self, variable, class, address.offset, item);
        return;
    }
    ir_value *value = import_coerce_for_store(self, &item, class);
    import_before_write(self);
    uint16_t flags = ordering(self, class);
    flags |= import_null_flag(self, &address);
    ir_instruction *store = ir_emit_store(&self->builder, class, address.value, address.offset, value);
    store->flags = flags;
    store->field = field;
}

void import_load_indirect(importer *self, vm_class *class)
{
    import_push(self, import_load(self, import_pop_address(self), class, NULL));
}

void import_store_indirect(importer *self, vm_class *class)
{
    import_item item = import_pop_item(self);
    import_store(self, import_pop_address(self), class, NULL, item);
}

void import_copy_object(importer *self, vm_class *class)
{
    import_load_indirect(self, class);
    import_store_indirect(self, class);
}

void import_clear_object(importer *self, vm_class *class)
{
    import_item address = import_pop_address(self);
    if (class->storage != VM_STORAGE_STRUCT || accessed_variable(self, &address, class)) {
        import_store(self, address, class, NULL, import_item_of(import_zero(self, class)));
        return;
    }
    import_before_write(self);
    uint16_t flags = import_null_flag(self, &address);
    ir_instruction *clear = IR_EMIT(&self->builder, IR_CLEAR, NULL, address.value);
    clear->flags = flags;
    clear->offset = address.offset;
    clear->size = class->size;
}

static ir_value *pop_size(importer *self)
{
    if (import_type_of(import_peek(self, 0)) != IR_I4) return import_pop_word(self);
    return import_convert_value(self, import_pop(self), VM_STORAGE_U8, IR_UNSIGNED);
}

void import_copy_block(importer *self)
{
    ir_value *size = pop_size(self), *source = import_pop_word(self), *target = import_pop_word(self);
    import_before_write(self);
    IMPORT_SUPPORT(self, COPY_BLOCK, NULL, target, source, size);
}

void import_fill_block(importer *self)
{
    ir_value *size = pop_size(self), *byte = import_pop_as(self, vm_known.int32),
             *target = import_pop_word(self);
    import_before_write(self);
    IMPORT_SUPPORT(self, FILL_BLOCK, NULL, target, byte, size);
}

static vm_class *inline_array_of(importer *self, vm_class *element, uint32_t length)
{
    const char *name =
        base_arena_printf(self->arena, "System.Runtime.CompilerServices.InlineArray%u`1", length);
    vm_class *definition = import_found(self, vm_corelib_find_class(name, self->error));
    const vm_class_list *arguments = vm_class_list_of(&element, 1, self->error);
    import_require(self, arguments &&
                             (definition = vm_class_instantiate(definition, arguments, self->error)) &&
                             vm_class_load(definition, self->error));
    return definition;
}

/* Only a small block that is made at most once in a call can lie in a variable. NULL for any other. */
static ir_value *allocate_in_variable(importer *self, const ir_value *size)
{
    uint32_t *room = self->options.block_room, unit = SLOTS_IN_UNIT * sizeof(vm_slot);
    if (!room || size->kind != IR_INTEGER || size->integer <= 0 || size->integer > *room ||
        self->block->is_in_loop || self->block->scope->body != self->whole)
        return NULL;
    uint32_t slack = BLOCK_ALIGNMENT - sizeof(vm_slot);
    uint32_t units = BASE_MAX(((uint32_t)size->integer + slack + unit - 1) / unit, (uint32_t)FEWEST_UNITS);
    if (units > MOST_UNITS || units * unit > *room) return NULL;
    *room -= units * unit;

    vm_class *class = inline_array_of(self, inline_array_of(self, vm_known.int64, SLOTS_IN_UNIT), units);
    import_item start = import_offset(self, import_address_of(import_temporary(self, class)), slack);
    ir_value *block = import_operate(self, IR_AND, IR_I8, import_compute(self, &start),
                                     ir_integer(self->function, IR_I8, -BLOCK_ALIGNMENT), 0);
    IR_EMIT(&self->builder, IR_CLEAR, NULL, block)->size = (uint32_t)size->integer;
    return block;
}

void import_allocate_stack(importer *self)
{
    if (self->builder.function->outer) import_reject(self, "a filter cannot use localloc");
    if (self->block->scope->body->kind == IMPORT_SCOPE_HANDLER)
        import_reject(self, "a handler cannot use localloc");
    if (self->stack.count > 1) import_reject(self, "localloc needs an otherwise empty stack");
    ir_value *size = pop_size(self), *block = allocate_in_variable(self, size);
    if (block) {
        import_push_item(self, import_item_not_null(block));
        return;
    }
    block = IR_COMPUTE(&self->builder, IR_ALLOCATE_STACK, IR_I8, size);
    if (!self->body.il.init_locals) self->builder.block->last->flags |= IR_UNNEEDED;
    import_push(self, block);
}
