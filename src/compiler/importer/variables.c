/* Arguments and locals. */
#include "compiler/importer/importer.h"

#include <string.h>

static void list_variables(importer *self)
{
    self->variable_count = self->function->variables.count;
    self->variables = BASE_NEW_ARRAY(self->arena, import_variable, self->variable_count);
    for (uint32_t id = 0; id < self->variable_count; id++)
        self->variables[id].value = self->function->variables.items[id];
}

void import_declare_arguments(importer *self)
{
    if (vm_method_is_open(self->method)) import_reject(self, "its generic parameters are not filled in");
    const vm_signature *signature = import_signature(self, self->method);
    for (uint32_t i = 0; i < signature->count; i++)
        if (signature->parameters[i]->storage == VM_STORAGE_VOID) import_reject(self, "a parameter is void");
    import_require(self, ir_function_declare(self->function, self->error));
    self->argument_count = self->function->parameter_count;
    list_variables(self);
}

/* A pinned local keeps its object until it is overwritten, though nothing reads it again, and though the code
 * may never get that far: it may throw, or loop for ever. So it lives in memory. */
static void find_pinned(importer *self)
{
    if (!self->body.il.locals || self->body.scope.dynamic) return;
    meta_blob blob = meta_signature(self->body.scope.module->image, self->body.il.locals);
    if (!blob.size || !memchr(blob.bytes, META_ELEMENT_PINNED, blob.size)) return;
    meta_cursor cursor = meta_cursor_at(blob);
    meta_read_byte(&cursor);
    meta_read_count(&cursor);
    for (uint32_t id = self->argument_count; id < self->variable_count; id++) {
        import_variable *local = &self->variables[id];
        meta_cursor start = cursor;
        local->pinned = meta_read_element(&start) == META_ELEMENT_PINNED &&
                        (local->value->type == IR_REFERENCE || local->value->type == IR_I8);
        if (local->pinned) local->value->flags |= IR_ADDRESSED | IR_ESCAPED;
        self->has_pinned |= local->pinned;
        meta_skip_type(&cursor);
    }
}

static ir_value *declare_local(importer *self, vm_class *class)
{
    bool is_passed = self->options.starts_in_loop;
    ir_value *local = import_temporary(self, class);
    local->flags = is_passed ? IR_PARAMETER : IR_LOCAL;
    ++*(is_passed ? &self->function->parameter_count : &self->function->local_count);
    return local;
}

void import_declare_locals(importer *self)
{
    const vm_signature *locals = self->body.locals;
    if (!locals) return;
    for (uint32_t i = 0; i < locals->count; i++) {
        vm_class *class = import_use_class(self, locals->parameters[i]);
        if (class->storage == VM_STORAGE_VOID) import_reject(self, "local %u is void", i);
        declare_local(self, class);
    }
    list_variables(self);
    find_pinned(self);
}

void import_declare_stack_mark(importer *self)
{
    if (!self->has_localloc || !(self->function->fixed_slots || self->options.starts_in_loop)) return;
    self->function->stack_mark = declare_local(self, vm_known.intptr);
    self->function->stack_mark->flags |= IR_ADDRESSED | IR_ESCAPED;
}

void import_start_variables(importer *self)
{
    for (uint32_t id = 0; id < self->variable_count; id++) {
        import_variable *variable = &self->variables[id];
        if (variable->value->flags & IR_LOCAL)
            ir_emit_list(&self->builder, IR_ZERO, variable->value, NULL, 0);
        if (variable->address_taken) continue;
        if (id < 64) variable->bit = (uint64_t)1 << id;
        if (id >= self->argument_count || variable->assigned) continue;
        if (self->options.constant_arguments) variable->constant = self->options.constant_arguments[id];
    }
}

import_variable *import_variable_operand(importer *self, const il_instruction *instruction)
{
    bool is_local = instruction->opcode->flags & IL_LOCAL;
    uint32_t index = (uint32_t)instruction->integer, id = is_local ? self->argument_count + index : index;
    if (id >= (is_local ? self->variable_count : self->argument_count))
        import_reject(self, "there is no %s %u", is_local ? "local" : "argument", index);
    return &self->variables[id];
}

static bool is_in_filter(const importer *self)
{
    return self->builder.function != self->function;
}

import_item import_variable_address(importer *self, const import_variable *variable)
{
    if (!is_in_filter(self)) return import_address_of(variable->value);
    ir_value *address = import_temporary(self, vm_known.intptr);
    ir_emit_list(&self->builder, IR_OUTER_ADDRESS, address, NULL, 0)->outer = variable->value;
    return import_item_not_null(address);
}

void import_load_variable(importer *self, const import_variable *variable)
{
    ir_value *value = variable->constant ? variable->constant : variable->value;
    if (variable->address_taken)
        value = import_load(self, import_variable_address(self, variable), value->class, NULL);
    import_push(self, value);
}

ir_value *import_unpin(importer *self, ir_value *result)
{
    if (!self->has_pinned) return result;
    import_spend(self, self->variable_count);
    const import_variable *returned = result ? import_variable_of(self, result) : NULL;
    if (returned && returned->pinned) result = import_copy(self, result);
    for (uint32_t id = self->argument_count; id < self->variable_count; id++)
        if (self->variables[id].pinned)
            ir_emit_list(&self->builder, IR_ZERO, self->variables[id].value, NULL, 0);
    return result;
}

void import_store_variable(importer *self, import_variable *variable)
{
    import_item item = import_pop_item(self);
    vm_class *class = variable->value->class;
    if (is_in_filter(self)) {
        import_store(self, import_variable_address(self, variable), class, NULL, item);
        return;
    }
    import_coerce(self, &item, class);
    import_assign(self, variable->value, &item);
}

void import_push_arguments(importer *self, uint32_t first)
{
    for (uint32_t id = first; id < self->argument_count; id++)
        import_load_variable(self, &self->variables[id]);
}

/* `dup; stloc x` is `stloc x; ldloc x`, which needs no copy, if the store keeps the value as it is. */
static bool duplicate_through_variable(importer *self, const import_item *top)
{
    il_instruction next;
    if (!import_producer(self, top) || !import_next_is(self, IL_STORE_VARIABLE, &next)) return false;
    import_variable *variable = import_variable_operand(self, &next);
    ir_value *target = variable->value;
    if (variable->address_taken || target->type != top->value->type) return false;
    if (target->type == IR_I4 ? !import_fits(top->value, target->class->storage)
                              : top->value->class && top->value->class != target->class)
        return false;
    import_take_next(self, &next);
    import_store_variable(self, variable);
    import_load_variable(self, variable);
    return true;
}

void import_duplicate(importer *self)
{
    import_item *top = import_peek(self, 0);
    if (top->form == IMPORT_BOX) import_compute(self, top); /* Both must be one object. */
    if (duplicate_through_variable(self, top)) return;
    const ir_instruction *last = import_last(self);
    if (last && last->result == top->value) self->duplicated = top->value;
    import_push_item(self, *top);
}
