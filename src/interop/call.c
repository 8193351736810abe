#include "interop/call.h"

#include "gc/handle.h"
#include "interop/cache.h"
#include "interop/convert.h"
#include "interop/interop.h"
#include "interop/managed.h"
#include "interop/packed.h"
#include "vm/exceptions/exception.h"

#include <ffi.h>
#include <string.h>

int32_t interop_get_last_error(void)
{
    return vm_thread_current()->last_error;
}

void interop_set_last_error(int32_t error)
{
    vm_thread_current()->last_error = error;
}

void interop_clear_errno(void)
{
    base_thread_set_errno(0);
}

void interop_save_errno(void)
{
    vm_thread_current()->last_error = base_thread_get_errno();
}

/* ---- The signature, for libffi ---- */

typedef struct struct_description {
    ffi_type type;
    ffi_type *elements[INTEROP_MOST_PARTS + 1];
} struct_description;

typedef struct interop_foreign_call {
    ffi_cif interface;
    ffi_type *arguments[];
} interop_foreign_call;

static ffi_type *describe_part(const interop_location *location, unsigned part)
{
    if (!(location->float_parts >> part & 1)) return &ffi_type_uint64;
    return location->part_size == 4 ? &ffi_type_float : &ffi_type_double;
}

/* libffi knows neither unions nor packing. It gets the true size, and stand-ins for the fields that make it
 * choose the registers that abi.c has chosen. */
static ffi_type *describe_struct(const interop_type *type, const interop_location *location,
                                 vm_context *context)
{
    static ffi_type *bytes[] = {&ffi_type_uint8, NULL};
    static ffi_type too_large_for_registers = {256, 1, FFI_TYPE_STRUCT, bytes};
    struct_description *description = vm_context_allocate(context, sizeof *description);
    if (!description) return NULL;
    description->type =
        (ffi_type){type->size, (uint16_t)type->alignment, FFI_TYPE_STRUCT, description->elements};
    description->elements[0] = &too_large_for_registers;
    for (unsigned i = 0; i < location->part_count && !location->is_indirect; i++)
        description->elements[i] = describe_part(location, i);
    return &description->type;
}

static ffi_type *describe(const interop_type *type, const interop_location *location, vm_context *context)
{
    static ffi_type *const numbers[] = {
        [VM_STORAGE_VOID] = &ffi_type_void, [VM_STORAGE_I1] = &ffi_type_sint8,
        [VM_STORAGE_U1] = &ffi_type_uint8,  [VM_STORAGE_I2] = &ffi_type_sint16,
        [VM_STORAGE_U2] = &ffi_type_uint16, [VM_STORAGE_I4] = &ffi_type_sint32,
        [VM_STORAGE_U4] = &ffi_type_uint32, [VM_STORAGE_I8] = &ffi_type_sint64,
        [VM_STORAGE_U8] = &ffi_type_uint64, [VM_STORAGE_R4] = &ffi_type_float,
        [VM_STORAGE_R8] = &ffi_type_double,
    };
    return type->storage == VM_STORAGE_STRUCT ? describe_struct(type, location, context)
                                              : numbers[type->storage];
}

/* A struct in registers is passed as its parts: libffi 3.4 overwrites another argument when a struct's first
 * half takes the last integer register. */
static bool is_split(const interop_parameter *parameter)
{
    return interop_parameter_passed(parameter)->storage == VM_STORAGE_STRUCT &&
           parameter->location.in_registers && !parameter->location.is_indirect;
}

static bool has_result_argument(const interop_plan *plan)
{
    return plan->returns_hresult && plan->result.type.kind != INTEROP_VOID;
}

static bool is_followed_by_result(const interop_plan *plan, const interop_parameter *parameter)
{
    return plan->result_follows_this && parameter == plan->parameters;
}

/* False when out of memory. */
static bool describe_arguments(const interop_plan *plan, vm_context *context, ffi_type **types,
                               unsigned *count)
{
    for (const interop_parameter *parameter = plan->parameters; parameter < plan->parameters + plan->count;
         parameter++) {
        const interop_location *location = &parameter->location;
        if (is_split(parameter)) {
            for (unsigned part = 0; part < location->part_count; part++)
                types[(*count)++] = describe_part(location, part);
        } else if (!(types[(*count)++] = describe(interop_parameter_passed(parameter), location, context))) {
            return false;
        }
        if (is_followed_by_result(plan, parameter)) types[(*count)++] = &ffi_type_pointer;
    }
    if (has_result_argument(plan)) types[(*count)++] = &ffi_type_pointer;
    return true;
}

bool interop_call_prepare(interop_plan *plan, vm_context *context, base_error *error)
{
    if (BASE_LOAD_ACQUIRE(&plan->foreign_call)) return true;
    size_t image_words = plan->packed_stack_size ? interop_image_words(plan->packed_stack_size) : 0;
    size_t most_arguments = image_words ? image_words : (size_t)plan->count * INTEROP_MOST_PARTS + 1;
    interop_foreign_call *call =
        interop_allocate(context, sizeof *call + most_arguments * sizeof(ffi_type *), error);
    if (!call) return false;

    unsigned count = 0;
    for (; count < image_words; count++)
        call->arguments[count] = count >= INTEROP_IMAGE_FLOATS && count < INTEROP_IMAGE_STACK
                                     ? &ffi_type_double
                                     : &ffi_type_uint64;
    if (!image_words && !describe_arguments(plan, context, call->arguments, &count))
        return base_fail_out_of_memory(error);
    ffi_type *result = plan->returns_hresult ? &ffi_type_sint32
                       : plan->result_follows_this
                           ? &ffi_type_void
                           : describe(&plan->result.type, &plan->result.location, context);
    if (!result) return base_fail_out_of_memory(error);
    if (ffi_prep_cif(&call->interface, FFI_DEFAULT_ABI, count, result, call->arguments) != FFI_OK)
        return base_fail(error, BASE_ERROR_MARSHAL, "libffi cannot call a function with this signature.");
    BASE_STORE_RELEASE(&plan->foreign_call, call);
    return true;
}

/* ---- A call ---- */

typedef struct call_argument {
    const interop_parameter *parameter;
    void *managed;
    uint8_t *native;
    void *address; /* What is passed, if it is by reference or pinned. */
    interop_conversion conversion;
} call_argument;

typedef struct call_state {
    const interop_plan *plan;
    vm_slot *slots;
    uint8_t *scratch;
    obj_object *cleanup_list;
    call_argument *arguments; /* The result follows them. */
    uint32_t started;
} call_state;

static bool is_handle(const interop_type *type)
{
    return type->kind == INTEROP_SAFE_HANDLE || type->kind == INTEROP_CRITICAL_HANDLE;
}

/* The parameter as it would be if it were declared with the object's class. NULL after throwing. */
static const interop_parameter *specialize(const call_state *call, const interop_parameter *any,
                                           obj_object *object)
{
    base_error error;
    const interop_type *type = interop_type_of_any(object->class, any->type.is_utf16, &error);
    if (!type) {
        vm_throw_error(&error);
        return NULL;
    }
    interop_parameter *parameter = (interop_parameter *)(call->scratch + any->offset + sizeof(void *));
    *parameter = *any;
    parameter->type = *type;
    return parameter;
}

static bool start_argument(call_state *call, const interop_parameter *parameter)
{
    vm_slot *slot = &call->slots[parameter->slot];
    if (parameter->type.kind == INTEROP_ANY && slot->object &&
        !(parameter = specialize(call, parameter, slot->object)))
        return false;
    const interop_type *type = &parameter->type;
    call_argument *argument = &call->arguments[call->started++];
    *argument = (call_argument){
        .parameter = parameter,
        .managed = parameter->by_reference ? slot->pointer : slot,
        .native = call->scratch + parameter->offset,
        .conversion = {.cleanup_list = &call->cleanup_list, .skips_contents = !parameter->is_in},
    };
    if (parameter->is_pinned) {
        bool is_object = !parameter->by_reference && slot->object;
        argument->address = is_object ? (uint8_t *)slot->object + interop_pinned_offset(type) : slot->pointer;
        return true;
    }
    if (obj_is_near_null(argument->managed)) return vm_throw_fault(VM_FAULT_NULL_REFERENCE);
    argument->address = argument->native;

    /* Made first, so that nothing can fail between C returning a resource and its having an owner. */
    bool is_result = parameter == &call->plan->result;
    if (is_handle(type) && (is_result || (parameter->by_reference && parameter->is_out)) &&
        !(argument->conversion.new_handle = interop_construct(type->class)))
        return false;
    if (is_result || (!parameter->is_in && (parameter->by_reference || type->kind == INTEROP_CUSTOM)))
        return true;
    return interop_write(type, argument->managed, argument->native, &argument->conversion);
}

static bool finish_argument(const call_state *call, call_argument *argument)
{
    const interop_parameter *parameter = argument->parameter;
    const interop_type *type = &parameter->type;
    interop_conversion *conversion = &argument->conversion;
    conversion->skips_contents = false;
    if (parameter->is_pinned || (!parameter->is_out && parameter != &call->plan->result)) return true;
    if (parameter != &call->plan->result && !parameter->by_reference && type->kind != INTEROP_CUSTOM) {
        obj_object *container = interop_is_container(type) ? *(obj_object **)argument->managed : NULL;
        return !container || interop_read_contents(type, *(void **)argument->native, container, conversion);
    }
    if (type->kind == INTEROP_ARRAY &&
        !interop_array_length(call->plan, type, call->slots, &conversion->length))
        return false;
    if (is_handle(type) && !parameter->is_in) *(obj_object **)argument->managed = NULL;
    if (parameter->by_reference && parameter->is_in && !interop_release_managed(type, argument->managed))
        return false;
    return interop_read(type, argument->native, argument->managed, conversion);
}

static bool check_hresult(int32_t hresult)
{
    static vm_corelib_name throw_for =
        VM_CORELIB_METHOD("System.Runtime.InteropServices.Marshal", "ThrowExceptionForHR", 1);
    return hresult >= 0 || INTEROP_INVOKE(&throw_for, NULL, {.i4 = hresult});
}

typedef struct ffi_request {
    ffi_cif *interface;
    void *function;
    void *result;
    void **values;
} ffi_request;

static void call_through_ffi(void *argument)
{
    const ffi_request *request = argument;
    ffi_call(request->interface, FFI_FN(request->function), request->result, request->values);
}

static bool enter_function(const call_state *call, void *function, void **values)
{
    const interop_plan *plan = call->plan;
    ffi_arg hresult = 0;
    ffi_request request = {(ffi_cif *)&plan->foreign_call->interface, function,
                           plan->returns_hresult ? (void *)&hresult : call->arguments[plan->count].native,
                           values};
    if (plan->sets_last_error) interop_clear_errno();
    if (plan->stays_inside)
        call_through_ffi(&request);
    else
        gc_run_outside(call_through_ffi, &request);
    if (plan->sets_last_error) interop_save_errno();
    return !vm_exception_is_pending() && check_hresult((int32_t)hresult);
}

static bool passes_address(const interop_parameter *parameter)
{
    return parameter->by_reference || parameter->is_pinned;
}

static bool pass_values(const call_state *call, void *function)
{
    void *values[call->plan->foreign_call->interface.nargs + 1];
    void **next = values;
    call_argument *result = &call->arguments[call->plan->count];
    for (call_argument *argument = call->arguments; argument < result; argument++) {
        const interop_parameter *parameter = argument->parameter;
        *next++ = passes_address(parameter) ? (void *)&argument->address : argument->native;
        for (size_t part = 1; is_split(parameter) && part < parameter->location.part_count; part++)
            *next++ = argument->native + part * parameter->location.part_size;
        if (is_followed_by_result(call->plan, parameter)) *next++ = (void *)&result->address;
    }
    *next = (void *)&result->address;
    return enter_function(call, function, values);
}

static bool pass_image(const call_state *call, void *function)
{
    const interop_plan *plan = call->plan;
    uint32_t words = interop_image_words(plan->packed_stack_size);
    uint64_t image[words];
    void *values[words];
    for (uint32_t i = 0; i < words; i++) {
        image[i] = 0;
        values[i] = &image[i];
    }
    /* The callee may write to a struct that it gets by address, and the original is still to be cleared. */
    _Alignas(16) uint8_t copies[plan->scratch_size];
    memcpy(copies, call->scratch, sizeof copies);
    const call_argument *result = &call->arguments[plan->count];
    for (const call_argument *argument = call->arguments; argument < result; argument++) {
        const interop_parameter *parameter = argument->parameter;
        if (passes_address(parameter))
            interop_image_put_address(image, &parameter->location, argument->address);
        else
            interop_image_put(image, &parameter->location, &parameter->type, copies + parameter->offset);
    }
    if (has_result_argument(plan)) interop_image_put_address(image, &plan->result_argument, result->address);
    return enter_function(call, function, values);
}

/* The host hands over the handle that it returns, unless that is one it was lent. */
static void release_host_result(const call_state *call)
{
    const interop_plan *plan = call->plan;
    vm_slot *handle = *(vm_slot **)(call->scratch + plan->result.offset);
    if (handle < call->slots || handle >= call->slots + plan->slot_count) gc_handle_free((gc_handle *)handle);
}

static void clean_up(call_state *call)
{
    static vm_corelib_name release_handles =
        VM_CORELIB_METHOD("System.StubHelpers.StubHelpers", "DestroyCleanupList", 1);
    obj_object *exception = vm_exception_take();
    for (call_argument *argument = call->arguments; argument < call->arguments + call->started; argument++)
        if (!argument->parameter->is_pinned)
            interop_clear(&argument->parameter->type, argument->native, &argument->conversion);
    if (call->plan->result.type.kind == INTEROP_HOST_OBJECT) release_host_result(call);
    if (call->cleanup_list) INTEROP_INVOKE(&release_handles, NULL, {.pointer = (void *)&call->cleanup_list});
    if (exception) vm_exception_resume(exception);
}

void interop_call(const interop_plan *plan, void *function, vm_slot *slots, uint8_t *scratch)
{
    call_argument arguments[plan->count + 1];
    call_state call = {plan, slots, scratch, NULL, arguments, 0};
    bool is_well = true;
    for (uint32_t i = 0; i < plan->count && is_well; i++)
        is_well = start_argument(&call, &plan->parameters[i]);
    is_well = is_well && start_argument(&call, &plan->result) &&
              (plan->packed_stack_size ? pass_image : pass_values)(&call, function);

    /* A caller that does not use SetLastError may still read errno next. */
    int saved_errno = base_thread_get_errno();
    is_well = is_well && finish_argument(&call, &arguments[plan->count]);
    for (uint32_t i = 0; i < plan->count && is_well; i++)
        is_well = finish_argument(&call, &arguments[i]);
    clean_up(&call);
    base_thread_set_errno(saved_errno);
}
