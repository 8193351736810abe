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

static void call(importer *self, vm_method *method, const vm_routine *routine)
{
    const vm_signature *signature = import_signature(self, method);
    import_arguments arguments = import_pop_arguments(self, signature);
    if (signature->has_this) import_check_null(self, &arguments.receiver);
    if (!(routine->flags & VM_ROUTINE_PURE)) import_before_write(self);

    vm_class *class = import_use_class(self, signature->result);
    ir_value *result = class->storage == VM_STORAGE_STRUCT ? import_zero(self, class) : NULL;
    ir_value **values = BASE_NEW_ARRAY(self->arena, ir_value *, arguments.count + 1);
    uint32_t count = 0;
    if (result && !fits_a_word(class)) values[count++] = ir_emit_address(&self->builder, result);
    for (uint32_t i = 0; i < arguments.count; i++)
        values[count++] = lower_argument(self, arguments.values[i]);

    if (!result)
        result = import_call_routine(self, routine, class->storage == VM_STORAGE_VOID ? NULL : class, values,
                                     count);
    else if (fits_a_word(class))
        import_set(self, result, vm_known.int64, 0,
                   import_call_routine(self, routine, vm_known.int64, values, count));
    else
        import_call_routine(self, routine, NULL, values, count);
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
    if (!routine) return false;
    if (routine->function && fits_a_native_call(import_signature(self, method)))
        call(self, method, routine);
    else
        import_refuse_call(self, method, BASE_ERROR_PLATFORM_NOT_SUPPORTED,
                           routine->function ? "it has too many parameters" : routine->refusal);
    return true;
}
