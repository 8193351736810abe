/* Calls to C routines, by the conventions of vm/routine.h. */
#include "compiler/importer/importer.h"

ir_value *import_call_routine(importer *self, const vm_routine *routine, vm_class *result,
                              ir_value *const *arguments, uint32_t count)
{
    /* C leaves the upper bits of a narrow result undefined. */
    bool is_narrow = result && result->storage < VM_STORAGE_I4;
    ir_value *value = result ? import_temporary(self, is_narrow ? vm_known.int32 : result) : NULL;
    ir_emit_call(&self->builder, IR_CALL_NATIVE, value, ir_routine_symbol(self->function, routine), arguments,
                 count);
    return is_narrow ? import_convert_value(self, value, result->storage, 0) : value;
}

void import_throw_error(importer *self, base_error_kind kind, const char *message)
{
    IMPORT_SUPPORT(self, THROW_ERROR, NULL, ir_integer(self->function, IR_I4, kind),
                   import_literal(self, message));
}

void import_refuse_call(importer *self, vm_method *method, base_error_kind kind, const char *reason)
{
    const vm_signature *signature = import_signature(self, method);
    import_drop(self, signature->count + signature->has_this);
    import_throw_error(
        self, kind,
        base_arena_printf(self->arena, "%s is not supported: %s", vm_method_name(method).text, reason));
    self->builder.block->flags |= IR_BLOCK_COLD;
    if (signature->result->storage != VM_STORAGE_VOID)
        import_push(self, import_zero(self, import_use_class(self, signature->result)));
}

static bool fits_a_word(const vm_class *class)
{
    return class->size <= sizeof(vm_slot);
}

static ir_value *lower_argument(importer *self, ir_value *value)
{
    if (value->type != IR_STRUCT) return value;
    if (fits_a_word(value->class)) return import_get(self, value, vm_known.int64, 0);
    return ir_emit_address(&self->builder, import_copy(self, value));
}

/* Passes the arguments on the stack, after the address of `place` if there is one. */
static ir_value *call_with_stack(importer *self, const vm_signature *signature, const vm_routine *routine,
                                 vm_class *result, ir_value *place)
{
    import_arguments arguments = import_pop_arguments(self, signature);
    if (signature->has_this) import_check_null(self, &arguments.receiver);
    if (!(routine->flags & VM_ROUTINE_PURE)) import_before_write(self);
    ir_value **values = BASE_NEW_ARRAY(self->arena, ir_value *, arguments.count + 1);
    uint32_t count = 0;
    if (place) values[count++] = ir_emit_address(&self->builder, place);
    for (uint32_t i = 0; i < arguments.count; i++)
        values[count++] = lower_argument(self, arguments.values[i]);
    return import_call_routine(self, routine, result, values, count);
}

static void call(importer *self, vm_method *method, const vm_routine *routine)
{
    const vm_signature *signature = import_signature(self, method);
    vm_class *class = import_use_class(self, signature->result);
    ir_value *result = class->storage == VM_STORAGE_STRUCT ? import_zero(self, class) : NULL;

    if (!result)
        result =
            call_with_stack(self, signature, routine, class->storage == VM_STORAGE_VOID ? NULL : class, NULL);
    else if (fits_a_word(class))
        import_set(self, result, vm_known.int64, 0,
                   call_with_stack(self, signature, routine, vm_known.int64, NULL));
    else
        call_with_stack(self, signature, routine, NULL, result);
    if (result) import_push(self, result);
}

static bool fits_a_native_call(const vm_signature *signature)
{
    uint32_t floats = 0;
    for (uint32_t i = 0; i < signature->count; i++)
        floats += ir_is_float(ir_type_of(signature->parameters[i]));
    uint32_t hidden = signature->has_this + (signature->result->storage == VM_STORAGE_STRUCT);
    return floats <= IR_NATIVE_FLOATS && hidden + signature->count - floats <= IR_NATIVE_WORDS;
}

bool import_try_routine(importer *self, vm_method *method)
{
    const vm_routine *routine = vm_method_routine(method);
    if (!routine || (routine->flags & VM_ROUTINE_SHORTCUT)) return false;
    if (routine->function && fits_a_native_call(import_signature(self, method)))
        call(self, method, routine);
    else
        import_refuse_call(self, method, BASE_ERROR_PLATFORM_NOT_SUPPORTED,
                           routine->function ? "it has too many parameters" : routine->refusal);
    return true;
}

void import_shortcut(importer *self)
{
    const vm_routine *routine = vm_method_routine(self->method);
    if (!routine) return;
    vm_class *class = self->function->result;
    ir_value *result = NULL;
    if (class->storage != VM_STORAGE_VOID)
        result = ir_emit_list(&self->builder, IR_ZERO, import_temporary(self, class), NULL, 0)->result;
    import_push_arguments(self, 0);
    ir_value *is_done =
        call_with_stack(self, import_signature(self, self->method), routine, vm_known.boolean, result);
    ir_block *declined = import_skip_if(self, IR_EQUAL, is_done, ir_integer(self->function, IR_I4, 0));
    ir_emit_return(&self->builder, result ? import_load(self, import_address_of(result), class, NULL) : NULL);
    self->builder.block = declined;
}
