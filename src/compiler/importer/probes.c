/* Calls to an attached debugger: see vm/debugger.h. */
#include "compiler/importer/importer.h"
#include "vm/debugger.h"

void import_expose_variables(importer *self)
{
    if (self->options.probes->code_size != self->body.il.code_size)
        import_fail(self, BASE_ERROR_INVALID_OPERATION,
                    "a patch has replaced the body that was to be probed");
    for (uint32_t id = 0; id < self->variable_count; id++) {
        self->variables[id].address_taken = true;
        self->variables[id].value->flags |= IR_ADDRESSED | IR_ESCAPED;
    }
}

static ir_value *load_flag(importer *self, const uint8_t *flag)
{
    ir_value *address = ir_integer(self->function, IR_I8, (intptr_t)flag);
    ir_instruction *load = ir_emit_load(&self->builder, vm_known.uint8, address, 0);
    load->flags |= IR_VOLATILE;
    return load->result;
}

static void emit_probe(importer *self, uint32_t offset, unsigned kinds)
{
    /* A filter has a frame of its own, and runs while an exception is being dispatched. */
    if (self->builder.function != self->function) return;
    const vm_probes *probes = self->options.probes;
    ir_function *function = self->function;
    import_before_write(self);
    self->builder.site.il_offset = offset;
    ir_value *own = load_flag(self, &probes->armed[offset]), *all = load_flag(self, probes->all_armed);
    ir_value *armed = IR_COMPUTE(&self->builder, IR_OR, IR_I4, own, all);
    ir_block *after = import_skip_if(self, IR_EQUAL, armed, ir_integer(function, IR_I4, 0));
    ir_value *arguments[] = {ir_integer(function, IR_I8, (intptr_t)probes),
                             ir_integer(function, IR_I4, offset), ir_integer(function, IR_I4, kinds)};
    import_call_routine(self, probes->routine, NULL, arguments, BASE_COUNT(arguments));
    import_join(self, after);
}

bool import_has_probe_at(const importer *self, uint32_t offset)
{
    return self->options.probes && self->options.probes->kinds[offset];
}

void import_probe_before(importer *self)
{
    const il_instruction *instruction = &self->instruction;
    unsigned kinds = self->options.probes->kinds[instruction->offset];
    if (instruction->opcode->action == IL_RETURN) kinds |= VM_PROBE_RETURN;
    if (kinds) emit_probe(self, instruction->offset, kinds);
}

void import_probe_after(importer *self, uint32_t offset, il_action action)
{
    if (action >= IL_CALL && action <= IL_NEW_OBJECT) emit_probe(self, offset, VM_PROBE_AFTER_CALL);
}
