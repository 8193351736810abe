/* The evaluation stack, and IL's implicit conversions (ECMA-335 III.1.6). */
#include "compiler/importer/importer.h"

/* Only this many items at the bottom may name an argument or local, which bounds the search for them. */
enum {
    ALIAS_DEPTH = 64
};

static import_variable *aliased_by(const importer *self, const import_item *item)
{
    return item->form == IMPORT_VARIABLE_ADDRESS ? NULL : import_variable_of(self, item->value);
}

static void detach(importer *self, import_item *item)
{
    item->not_null = import_is_not_null(self, item);
    item->value = import_copy(self, item->value);
}

void import_push_item(importer *self, import_item item)
{
    if (BASE_UNLIKELY(self->stack.count >= ALIAS_DEPTH) && aliased_by(self, &item)) detach(self, &item);
    BASE_PUSH(self->arena, self->stack, item);
}

void import_push(importer *self, ir_value *value)
{
    import_push_item(self, import_item_of(value));
}

void import_push_integer(importer *self, ir_type type, int64_t integer)
{
    import_push(self, ir_integer(self->function, type, integer));
}

static void require_items(importer *self, uint32_t count)
{
    if (BASE_UNLIKELY(count > self->stack.count)) import_reject(self, "the stack holds too few values");
}

void import_insert(importer *self, uint32_t depth, import_item item)
{
    require_items(self, depth);
    import_push_item(self, item);
    import_item *top = &BASE_LAST(self->stack);
    item = *top;
    for (; depth; depth--, top--)
        top[0] = top[-1];
    *top = item;
}

import_item *import_peek(importer *self, uint32_t depth)
{
    require_items(self, depth + 1);
    return &self->stack.items[self->stack.count - 1 - depth];
}

import_item import_pop_item(importer *self)
{
    require_items(self, 1);
    return BASE_POP(self->stack);
}

void import_drop(importer *self, uint32_t count)
{
    require_items(self, count);
    self->stack.count -= count;
}

ir_value *import_pop(importer *self)
{
    import_item item = import_pop_item(self);
    return import_compute(self, &item);
}

ir_value *import_pop_as(importer *self, vm_class *class)
{
    import_item item = import_pop_item(self);
    return import_coerce(self, &item, class);
}

ir_value *import_pop_word(importer *self)
{
    return import_pop_as(self, vm_known.intptr);
}

import_item import_pop_address(importer *self)
{
    return import_as_address(self, import_pop_item(self));
}

import_item import_as_address(importer *self, import_item item)
{
    if (item.form != IMPORT_POINTER && item.form != IMPORT_VARIABLE_ADDRESS)
        import_coerce(self, &item, vm_known.intptr);
    return item;
}

import_item import_pop_object(importer *self)
{
    import_item item = import_pop_item(self);
    import_coerce(self, &item, vm_known.object);
    return item;
}

ir_type import_type_of(const import_item *item)
{
    switch ((import_form)item->form) {
    case IMPORT_VALUE: return (ir_type)item->value->type;
    case IMPORT_POINTER:
    case IMPORT_VARIABLE_ADDRESS: return IR_I8;
    case IMPORT_BOX:
    case IMPORT_TYPE: return IR_REFERENCE;
    case IMPORT_TYPE_HANDLE:
    case IMPORT_FIELD_HANDLE: return IR_STRUCT;
    }
    BASE_UNREACHABLE();
}

/* Takes back the null check that was just emitted for this value, for the next instruction to make. */
static bool absorb_null_check(importer *self, const ir_value *value)
{
    ir_instruction *last = import_last(self);
    if (!last || last->opcode != IR_CHECK_NULL || last->operands[0] != value) return false;
    ir_remove(self->builder.block, last);
    return true;
}

static ir_value *compute_pointer(importer *self, const import_item *item)
{
    if (!item->offset && item->value->type == IR_I8) return item->value;
    bool is_checked = absorb_null_check(self, item->value);
    ir_value *address = IR_COMPUTE(&self->builder, IR_OFFSET, IR_I8, item->value);
    import_last(self)->offset = item->offset;
    import_last(self)->flags = is_checked ? IR_NULL_CHECKED : 0;
    return address;
}

ir_value *import_compute(importer *self, import_item *item)
{
    ir_value *value;
    switch ((import_form)item->form) {
    case IMPORT_VALUE: return item->value;
    case IMPORT_POINTER: value = compute_pointer(self, item); break;
    case IMPORT_VARIABLE_ADDRESS:
        value = ir_emit_address(&self->builder, item->value);
        import_last(self)->offset = item->offset;
        break;
    default: value = import_make_object(self, item); break;
    }
    *item = (import_item){.value = value, .not_null = item->not_null};
    return value;
}

bool import_fits(const ir_value *value, vm_storage storage)
{
    if (value->kind == IR_INTEGER) {
        int64_t integer = value->integer;
        switch (storage) {
        case VM_STORAGE_I1: return integer == (int8_t)integer;
        case VM_STORAGE_U1: return integer == (uint8_t)integer;
        case VM_STORAGE_I2: return integer == (int16_t)integer;
        case VM_STORAGE_U2: return integer == (uint16_t)integer;
        default: return true;
        }
    }
    if (storage >= VM_STORAGE_I4) return true;
    if (!value->class) return false;
    vm_storage held = (vm_storage)value->class->storage;
    return held == storage || (held == VM_STORAGE_U1 && storage >= VM_STORAGE_I2) ||
           (held == VM_STORAGE_I1 && storage == VM_STORAGE_I2);
}

static bool is_word(ir_type type)
{
    return type == IR_I8 || type == IR_REFERENCE;
}

ir_value *import_coerce(importer *self, import_item *item, vm_class *class)
{
    ir_value *value = import_compute(self, item);
    ir_type from = (ir_type)value->type, to = ir_type_of(class);
    if (from == to) {
        if (to == IR_STRUCT ? value->class->size == class->size
                            : to != IR_I4 || import_fits(value, class->storage))
            return value;
    } else if (is_word(from) && is_word(to)) {
        return value;
    }
    bool are_integers = (from == IR_I4 || from == IR_I8) && (to == IR_I4 || to == IR_I8);
    if (!are_integers && !(ir_is_float(from) && ir_is_float(to)))
        import_reject(self, "the value on the stack is not a %s", vm_class_name(class).text);
    *item = import_item_of(import_convert_value(self, value, class->storage, 0));
    return item->value;
}

bool import_is_integer(const import_item *item, int64_t integer)
{
    return item->form == IMPORT_VALUE && item->value->kind == IR_INTEGER && item->value->integer == integer;
}

ir_instruction *import_last(const importer *self)
{
    return self->builder.before ? self->builder.before->previous : self->builder.block->last;
}

ir_instruction *import_producer(const importer *self, const import_item *item)
{
    ir_instruction *last = import_last(self);
    if (!last || last->result != item->value || item->form != IMPORT_VALUE || item->value == self->duplicated)
        return NULL;
    return item->value->flags || last->opcode == IR_SET ? NULL : last;
}

ir_value *import_temporary(importer *self, vm_class *class)
{
    return ir_variable_of(self->builder.function, class);
}

ir_value *import_copy(importer *self, ir_value *value)
{
    ir_value *copy =
        ir_variable_new(self->builder.function, value->type, ir_is_variable(value) ? value->class : NULL);
    return IR_EMIT(&self->builder, IR_MOVE, copy, value)->result;
}

ir_value *import_zero(importer *self, vm_class *class)
{
    ir_type type = ir_type_of(class);
    if (ir_is_float(type)) return ir_real(self->function, type, 0);
    if (type != IR_STRUCT) return ir_integer(self->function, type, 0);
    return ir_emit_list(&self->builder, IR_ZERO, import_temporary(self, class), NULL, 0)->result;
}

void import_before_update(importer *self, const ir_value *variable)
{
    for (uint32_t i = 0; i < BASE_MIN(self->stack.count, ALIAS_DEPTH); i++) {
        import_item *item = &self->stack.items[i];
        if (item->value == variable && aliased_by(self, item)) detach(self, item);
    }
}

void import_before_write(importer *self)
{
    for (uint32_t i = 0; i < BASE_MIN(self->stack.count, ALIAS_DEPTH); i++) {
        const import_variable *variable = aliased_by(self, &self->stack.items[i]);
        if (variable && variable->address_taken) detach(self, &self->stack.items[i]);
    }
}

void import_assign(importer *self, ir_value *variable, const import_item *item)
{
    if (variable == item->value) return;
    bool not_null = import_is_not_null(self, item);
    ir_instruction *producer = import_producer(self, item), *before = self->builder.before;
    if (producer && variable->type == item->value->type) {
        ir_function *function = self->builder.function;
        if (BASE_LAST(function->variables) == item->value) function->variables.count--;
        self->builder.before = producer;
        import_before_update(self, variable);
        self->builder.before = before;
        producer->result = variable;
    } else {
        import_before_update(self, variable);
        IR_EMIT(&self->builder, IR_MOVE, variable, item->value);
    }
    import_variable *named = import_variable_of(self, variable);
    if (named) self->not_null = not_null ? self->not_null | named->bit : self->not_null & ~named->bit;
}

bool import_is_not_null(const importer *self, const import_item *item)
{
    if (item->not_null) return true;
    const import_variable *variable =
        item->form == IMPORT_VALUE ? import_variable_of(self, item->value) : NULL;
    return variable && (self->not_null & variable->bit);
}

uint16_t import_null_flag(importer *self, const import_item *item)
{
    if (absorb_null_check(self, item->value)) return IR_NULL_CHECKED;
    if (import_is_not_null(self, item)) return 0;
    import_variable *variable = import_variable_of(self, item->value);
    if (variable) self->not_null |= variable->bit;
    return IR_NULL_CHECKED;
}

void import_check_null(importer *self, import_item *item)
{
    if (!import_is_not_null(self, item) && import_null_flag(self, item))
        IR_EMIT(&self->builder, IR_CHECK_NULL, NULL, item->value);
    item->not_null = true;
}
