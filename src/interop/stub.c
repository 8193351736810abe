/* The IR of methods that call C. One that needs no conversion and fits in registers makes the call itself;
 * any other packs its arguments for interop_call. */
#include "interop/interop.h"

#include "compiler/build.h"
#include "interop/cache.h"
#include "interop/call.h"
#include "interop/convert.h"
#include "vm/known.h"
#include "vm/loader/resolve.h"
#include "vm/types/name.h"

static const vm_routine call_routine = VM_ROUTINE("interop_call", interop_call, 0);
static const vm_routine convert_struct_routine =
    VM_ROUTINE("interop_convert_struct", interop_convert_struct, 0);
static const vm_routine clear_errno_routine =
    VM_ROUTINE("interop_clear_errno", interop_clear_errno, VM_ROUTINE_LEAF);
static const vm_routine save_errno_routine =
    VM_ROUTINE("interop_save_errno", interop_save_errno, VM_ROUTINE_LEAF);

static ir_value *address_constant(ir_builder *builder, const void *address)
{
    return ir_integer(builder->function, IR_I8, (intptr_t)address);
}

static void call_routine_with(ir_builder *builder, const vm_routine *routine, ir_value *const *arguments,
                              uint32_t count)
{
    ir_emit_call(builder, IR_CALL_NATIVE, NULL, ir_routine_symbol(builder->function, routine), arguments,
                 count);
}

static ir_value *offset_from(ir_builder *builder, ir_value *base, size_t offset)
{
    ir_instruction *add = IR_EMIT(builder, IR_OFFSET, ir_variable_new(builder->function, IR_I8, NULL), base);
    add->offset = (int32_t)offset;
    return add->result;
}

/* ---- Direct calls ---- */

static ir_value *is_not_zero(ir_builder *builder, ir_value *value)
{
    ir_function *function = builder->function;
    ir_instruction *compare = IR_EMIT(builder, IR_COMPARE, ir_variable_new(function, IR_I4, NULL), value,
                                      ir_integer(function, IR_I4, 0));
    compare->condition = IR_NOT_EQUAL;
    return compare->result;
}

static ir_value *data_or_null(ir_builder *builder, ir_value *object, uint32_t offset)
{
    ir_function *function = builder->function;
    ir_value *address = IR_COMPUTE(builder, IR_MOVE, IR_I8, address_constant(builder, NULL));
    ir_block *has_object = ir_block_new(function, NULL, builder->site);
    ir_block *next = ir_block_new(function, NULL, builder->site);
    ir_emit_branch(builder, IR_NOT_EQUAL, object, ir_integer(function, IR_REFERENCE, 0), has_object, next);
    builder->block = has_object;
    IR_EMIT(builder, IR_OFFSET, address, object)->offset = (int32_t)offset;
    ir_emit_jump(builder, next);
    builder->block = next;
    return address;
}

static ir_value *direct_argument(ir_builder *builder, const interop_parameter *parameter, ir_value *value)
{
    if (parameter->by_reference) return value;
    if (parameter->is_pinned) return data_or_null(builder, value, interop_pinned_offset(&parameter->type));
    return parameter->type.kind == INTEROP_BOOL ? is_not_zero(builder, value) : value;
}

static void build_direct_call(ir_builder *builder, const interop_plan *plan, ir_value *target,
                              ir_value *const *values)
{
    ir_function *function = builder->function;
    ir_value **arguments = BASE_NEW_ARRAY(function->arena, ir_value *, plan->count);
    for (uint32_t i = 0; i < plan->count; i++)
        arguments[i] = direct_argument(builder, &plan->parameters[i], values[i]);

    const interop_type *type = &plan->result.type;
    ir_value *result = type->kind == INTEROP_VOID ? NULL : ir_variable_of(function, function->result);
    if (plan->sets_last_error) call_routine_with(builder, &clear_errno_routine, NULL, 0);
    ir_emit_call(builder, IR_CALL_NATIVE, result, target, arguments, plan->count)->goes_outside =
        !plan->stays_inside;
    if (plan->sets_last_error) call_routine_with(builder, &save_errno_routine, NULL, 0);
    for (uint32_t i = 0; i < plan->count; i++)
        if (plan->parameters[i].is_pinned) IR_EMIT(builder, IR_KEEP_ALIVE, NULL, values[i]);

    if (result && type->size < 4) result = ir_emit_convert(builder, type->storage, result, 0);
    ir_emit_return(builder, type->kind == INTEROP_BOOL ? is_not_zero(builder, result) : result);
}

/* ---- Calls through interop_call ---- */

static void build_packed_call(ir_builder *builder, const interop_plan *plan, ir_value *target,
                              ir_value *const *values)
{
    ir_function *function = builder->function;
    size_t slot_bytes = base_align(plan->slot_count * sizeof(vm_slot), 16);
    ir_value *size = ir_integer(function, IR_I8, (int64_t)(slot_bytes + plan->scratch_size));
    ir_value *slots = IR_COMPUTE(builder, IR_ALLOCATE_STACK, IR_I8, size);
    for (uint32_t i = 0; i < plan->count; i++) {
        const interop_parameter *parameter = &plan->parameters[i];
        ir_emit_store(builder, parameter->by_reference ? vm_known.intptr : parameter->type.class, slots,
                      (int32_t)(parameter->slot * sizeof(vm_slot)), values[i]);
    }
    ir_value *arguments[] = {address_constant(builder, plan), target, slots,
                             offset_from(builder, slots, slot_bytes)};
    call_routine_with(builder, &call_routine, arguments, BASE_COUNT(arguments));

    int32_t result_offset = (int32_t)(plan->result.slot * sizeof(vm_slot));
    bool is_void = plan->result.type.kind == INTEROP_VOID;
    ir_emit_return(builder,
                   is_void ? NULL : ir_emit_load(builder, function->result, slots, result_offset)->result);
}

/* ---- Stubs ---- */

static void build_struct_stub(ir_builder *builder, const interop_layout *layout)
{
    ir_value *const *parameters = builder->function->variables.items;
    ir_value *arguments[] = {address_constant(builder, layout), parameters[0], parameters[1], parameters[2],
                             parameters[3]};
    call_routine_with(builder, &convert_struct_routine, arguments, BASE_COUNT(arguments));
    ir_emit_return(builder, NULL);
}

static ir_value *find_target(ir_builder *builder, base_error *error)
{
    ir_function *function = builder->function;
    vm_method *method = function->method;
    if (method->kind == VM_METHOD_OPEN_NATIVE)
        return ir_emit_load(builder, vm_known.intptr, function->variables.items[0],
                            offsetof(obj_delegate, auxiliary))
            ->result;
    if (!method->token) return function->variables.items[0];
    void *address = interop_bind(method, error);
    return address ? address_constant(builder, address) : NULL;
}

bool interop_build_stub(ir_function *function, base_error *error)
{
    vm_method *method = function->method;
    if (function->portable)
        return base_fail(error, BASE_ERROR_NOT_SUPPORTED, "%s calls C, so its code cannot leave this process",
                         vm_method_name(method).text);
    if (!ir_function_declare(function, error)) return false;
    ir_builder builder = ir_builder_start(function);
    if (method->kind == VM_METHOD_PINVOKE && method->marshalled_layout) {
        build_struct_stub(&builder, method->marshalled_layout);
        return true;
    }

    interop_plan *plan =
        interop_plan_call(method->kind == VM_METHOD_OPEN_NATIVE ? method->target : method, error);
    ir_value *target = plan ? find_target(&builder, error) : NULL;
    if (!target) return false;
    /* The vector of variables moves as it grows. */
    ir_value **values = BASE_NEW_ARRAY(function->arena, ir_value *, plan->count);
    for (uint32_t i = 0; i < plan->count; i++)
        values[i] = function->variables.items[function->parameter_count - plan->count + i];
    if (plan->fits_registers && !plan->needs_conversion) {
        build_direct_call(&builder, plan, target, values);
        return true;
    }
    if (!interop_call_prepare(plan, method->context, error)) return false;
    build_packed_call(&builder, plan, target, values);
    return true;
}

/* A static P/Invoke with no token. The caller fills in the parameters. */
static vm_method *new_stub(vm_context *context, vm_module *module, const char *name, vm_class *result,
                           uint16_t count, base_error *error)
{
    vm_signature *signature =
        interop_allocate(context, sizeof *signature + count * sizeof(vm_class *), error);
    if (!signature) return NULL;
    *signature = (vm_signature){.result = result, .count = count};
    vm_method *method = vm_method_new_dynamic(context, module, name, signature, NULL, error);
    if (method) method->kind = VM_METHOD_PINVOKE;
    return method;
}

static vm_class **parameters_of(vm_method *stub)
{
    return ((vm_signature *)stub->signature)->parameters;
}

vm_method *interop_indirect_call(vm_module *module, const vm_signature *signature, base_error *error)
{
    if (signature->has_this || signature->count == UINT16_MAX) {
        base_fail(error, BASE_ERROR_INVALID_PROGRAM, "An unmanaged call has `this`, or too many arguments");
        return NULL;
    }
    /* The module matters too, for it may disable marshalling. Only the first to use a type shares its stub,
     * and only if that lasts as long as the type. */
    vm_class *type = vm_class_function_pointer(signature, error);
    if (!type) return NULL;
    vm_method *stub = interop_cache_find(type, INTEROP_TOPIC_STUB);
    if (stub && stub->module == module) return stub;

    vm_context *context = vm_context_join(module->assembly->context, type->context);
    if (!context) return base_fail_out_of_memory(error), NULL;
    stub = new_stub(context, module, "UnmanagedCall", signature->result, (uint16_t)(signature->count + 1),
                    error);
    if (!stub) return NULL;
    ((vm_signature *)stub->signature)->convention = signature->convention;
    for (uint32_t i = 0; i <= signature->count; i++)
        parameters_of(stub)[i] = i ? signature->parameters[i - 1] : vm_known.intptr;
    if (context != type->context) return stub;
    return interop_cache_add(context, type, INTEROP_TOPIC_STUB, stub, error) ? stub : NULL;
}

vm_method *interop_struct_stub(vm_class *class, const interop_layout *layout, base_error *error)
{
    vm_method *stub = interop_cache_find(class, INTEROP_TOPIC_STUB);
    if (stub) return stub;
    stub = new_stub(class->context, class->module, "ConvertStruct", vm_known.void_type, 4, error);
    if (!stub) return NULL;
    for (uint32_t i = 0; i < stub->signature->count; i++)
        parameters_of(stub)[i] = i == 2 ? vm_known.int32 : vm_known.intptr;
    stub->marshalled_layout = layout;
    return interop_cache_add(class->context, class, INTEROP_TOPIC_STUB, stub, error);
}
