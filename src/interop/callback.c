/* A call from C: from the registers that an entry point saved to a managed call, and back. An exception is
 * unhandled here, as in .NET; if the host lets the process live, C gets a result of zero. */
#include "interop/callback.h"

#include "interop/convert.h"
#include "interop/managed.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/objects/invoke.h"

#include <string.h>

typedef struct callback_argument {
    void *native; /* NULL for a reference that is NULL. */
    void *managed;
    interop_conversion conversion;
} callback_argument;

typedef struct callback_frame {
    const interop_callback *callback;
    interop_registers *registers;
    uint8_t *stack;
    vm_slot *slots;
} callback_frame;

static uint8_t *register_at(const callback_frame *frame, const interop_location *location, unsigned part)
{
    return (uint8_t *)frame->registers + location->registers[part];
}

/* Where an argument of one part is. */
static void *find_argument(const callback_frame *frame, const interop_location *location)
{
    return location->in_registers ? register_at(frame, location, 0) : frame->stack + location->stack_offset;
}

static bool invoke(const callback_frame *frame)
{
    const interop_callback *callback = frame->callback;
    uint32_t first = callback->delegate ? 0 : 1;
    uint32_t end = callback->plan->result.slot;
    return vm_invoke_outermost(callback->method, frame->slots + first, end - first, frame->slots + end);
}

/* ---- Numbers and pointers alone ---- */

static int64_t widen(const interop_type *type, const void *value, vm_storage storage)
{
    int64_t number = interop_read_integer(value, storage);
    return type->kind == INTEROP_BOOL ? number != 0 : number;
}

static void run_simply(const callback_frame *frame)
{
    const interop_plan *plan = frame->callback->plan;
    for (const interop_parameter *parameter = plan->parameters; parameter < plan->parameters + plan->count;
         parameter++) {
        const interop_type *type = interop_parameter_passed(parameter);
        frame->slots[parameter->slot].i8 =
            widen(type, find_argument(frame, &parameter->location), type->storage);
    }
    const interop_parameter *result = &plan->result;
    if (!invoke(frame) || result->type.kind == INTEROP_VOID) return;
    *(int64_t *)register_at(frame, &result->location, 0) =
        widen(&result->type, &frame->slots[result->slot], (vm_storage)result->type.class->storage);
}

/* ---- With conversions ---- */

/* Puts the parts of a struct together in `room`. */
static void *gather(const callback_frame *frame, const interop_parameter *parameter, uint8_t *room)
{
    const interop_location *location = &parameter->location;
    void *first = find_argument(frame, location);
    if (parameter->by_reference || location->is_indirect) return *(void **)first;
    if (!location->in_registers) return first;
    for (size_t part = 0; part < location->part_count; part++)
        memcpy(room + part * location->part_size, register_at(frame, location, (unsigned)part),
               location->part_size);
    return room;
}

/* `room` is for the variable that a `ref` points to. */
static bool start_argument(const callback_frame *frame, const interop_parameter *parameter,
                           callback_argument *argument, vm_slot *room)
{
    const interop_type *type = &parameter->type;
    vm_slot *slot = &frame->slots[parameter->slot];
    argument->managed = parameter->by_reference ? room : slot;
    if (parameter->by_reference)
        slot->pointer = parameter->is_pinned || !argument->native ? argument->native : room;
    if (parameter->by_reference && (slot->pointer != room || !parameter->is_in)) return true;
    if (type->kind == INTEROP_CUSTOM && !parameter->is_in) return true;

    argument->conversion.skips_contents = !parameter->is_in;
    if (type->kind == INTEROP_ARRAY &&
        !interop_array_length(frame->callback->plan, type, frame->slots, &argument->conversion.length))
        return false;
    if (!interop_read(type, argument->native, argument->managed, &argument->conversion)) return false;
    vm_storage storage = (vm_storage)type->class->storage;
    if (!parameter->by_reference && storage < VM_STORAGE_I4) slot->i8 = interop_read_integer(slot, storage);
    return true;
}

static bool finish_argument(const interop_parameter *parameter, callback_argument *argument)
{
    const interop_type *type = &parameter->type;
    interop_conversion *conversion = &argument->conversion;
    conversion->skips_contents = false;
    if (parameter->is_pinned || !argument->native) return true;
    if (parameter->is_out && parameter->by_reference) {
        if (parameter->is_in) interop_clear(type, argument->native, conversion);
        memset(argument->native, 0, type->size);
        if (!interop_write(type, argument->managed, argument->native, conversion)) return false;
    } else if (parameter->is_out && interop_is_container(type) && *(void **)argument->native) {
        return interop_write_contents(type, *(obj_object **)argument->managed, *(void **)argument->native,
                                      conversion);
    }
    /* .NET has the marshaler convert it, although C cannot get the result. */
    bool is_in_vain = type->kind == INTEROP_CUSTOM && parameter->is_out && !parameter->by_reference;
    return !is_in_vain || interop_write(type, argument->managed, &(uint64_t){0}, conversion);
}

static bool finish_result(const callback_frame *frame, uint8_t *scratch)
{
    const interop_parameter *result = &frame->callback->plan->result;
    const interop_type *type = &result->type;
    const interop_location *location = &result->location;
    uint8_t *value = location->in_registers ? scratch + result->offset : frame->registers->result_address;
    if (!interop_write(type, &frame->slots[result->slot], value, &(interop_conversion){0})) return false;
    if (location->part_count && type->storage != VM_STORAGE_STRUCT)
        *(int64_t *)value = interop_read_integer(value, type->storage);
    for (size_t part = 0; part < location->part_count; part++)
        memcpy(register_at(frame, location, (unsigned)part), value + part * location->part_size,
               location->part_size);
    return true;
}

static size_t count_referenced_slots(const interop_plan *plan)
{
    size_t count = 0;
    for (uint32_t i = 0; i < plan->count; i++)
        if (plan->parameters[i].by_reference && !plan->parameters[i].is_pinned)
            count += vm_class_slot_count(plan->parameters[i].type.class);
    return count;
}

static bool start_arguments(const callback_frame *frame, callback_argument *arguments, uint8_t *scratch,
                            vm_slot *referenced)
{
    const interop_plan *plan = frame->callback->plan;
    /* Arrays go second, since any other argument may be their length. */
    for (int arrays = 0; arrays < 2; arrays++) {
        for (uint32_t i = 0; i < plan->count; i++) {
            const interop_parameter *parameter = &plan->parameters[i];
            if ((parameter->type.kind == INTEROP_ARRAY) != arrays) continue;
            arguments[i] =
                (callback_argument){.native = gather(frame, parameter, scratch + parameter->offset)};
            if (!start_argument(frame, parameter, &arguments[i], referenced)) return false;
            if (parameter->by_reference && !parameter->is_pinned)
                referenced += vm_class_slot_count(parameter->type.class);
        }
    }
    return true;
}

static void run_converting(const callback_frame *frame)
{
    const interop_plan *plan = frame->callback->plan;
    callback_argument arguments[plan->count + 1];
    vm_slot referenced[count_referenced_slots(plan) + 1];
    _Alignas(16) uint8_t scratch[plan->scratch_size];
    memset(referenced, 0, sizeof referenced);
    memset(scratch, 0, sizeof scratch);
    memset(frame->slots + 1, 0, (plan->slot_count - 1) * sizeof(vm_slot));
    if (plan->result_follows_this)
        frame->registers->result_address = *(void **)find_argument(frame, &plan->result_argument);
    if (!plan->result.location.in_registers) {
        memset(frame->registers->result_address, 0, plan->result.type.size);
        frame->registers->result_words[0] = (uintptr_t)frame->registers->result_address;
    }

    bool is_well = start_arguments(frame, arguments, scratch, referenced);
    if (is_well && !invoke(frame)) return;
    is_well = is_well && finish_result(frame, scratch);
    for (uint32_t i = 0; i < plan->count && is_well; i++)
        is_well = finish_argument(&plan->parameters[i], &arguments[i]);
    for (uint32_t i = 0; i < plan->count && is_well; i++)
        is_well =
            !arguments[i].native || interop_release_managed(&plan->parameters[i].type, arguments[i].managed);
    if (!is_well || !interop_release_managed(&plan->result.type, &frame->slots[plan->result.slot]))
        vm_report_unhandled();
}

/* ---- Entering ---- */

/* Why managed code cannot be called, or NULL. */
static const char *find_obstacle(const interop_callback *callback, const obj_object *holder)
{
    if (!callback->method || (callback->holder && !holder))
        return "its delegate has been collected, or its code unloaded. Keep both alive for as long as C may "
               "call";
    return vm_exception_is_pending() ? "the host function that made it has thrown" : NULL;
}

void interop_callback_enter(uint32_t index, interop_registers *registers, uint8_t *stack)
{
    memset(registers->result_words, 0, sizeof registers->result_words);
    memset(registers->result_floats, 0, sizeof registers->result_floats);
    base_error error;
    if (BASE_UNLIKELY(!vm_thread_current()) && !vm_thread_attach(&error)) {
        vm_log(VM_LOG_ERROR, "A callback from C was dropped: %s", error.message);
        return;
    }
    VM_SCOPE;
    vm_enter(vm_thread_current());
    const interop_callback *callback = &interop_callbacks[index];
    obj_object *holder = callback->holder ? gc_handle_get(callback->holder) : NULL;
    const char *obstacle = find_obstacle(callback, holder);
    if (BASE_UNLIKELY(obstacle)) {
        vm_log(VM_LOG_ERROR, "A callback from C was dropped: %s.", obstacle);
        return;
    }

    vm_slot slots[callback->plan->slot_count];
    slots[0].object = holder;
    callback_frame frame = {callback, registers, stack, slots};
    if (callback->plan->needs_conversion)
        run_converting(&frame);
    else
        run_simply(&frame);
    if (BASE_UNLIKELY(vm_exception_is_pending())) vm_exception_take();
}
