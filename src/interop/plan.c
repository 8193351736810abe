#include "interop/plan.h"

#include "compiler/ir.h"
#include "interop/cache.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "vm/exceptions/exception.h"
#include "vm/objects/object.h"
#include "vm/roles.h"
#include "vm/types/name.h"

#include <string.h>

typedef struct plan_builder {
    vm_method *method;
    interop_plan *plan;
    interop_use use;
    bool is_callback;
    bool is_member; /* Of a class of C++, or of a COM interface. */
} plan_builder;

static const interop_type pointer_type = {
    .kind = INTEROP_SCALAR, .storage = VM_STORAGE_U8, .size = 8, .alignment = 8};

const interop_type *interop_parameter_passed(const interop_parameter *parameter)
{
    return parameter->by_reference ? &pointer_type : &parameter->type;
}

/* ---- What the declaration says ---- */

/* UnmanagedFunctionPointerAttribute(convention) { CharSet, SetLastError and other bools }. */
static void read_delegate_options(plan_builder *builder)
{
    enum {
        CONVENTION_THISCALL = 4,
        CHARSET_UNICODE = 3,
        CHARSET_AUTO = 4
    };
    const vm_class *class = builder->method->owner;
    meta_token attribute =
        manifest_find_attribute(class->module->image, class->token, MANIFEST_UNMANAGED_FUNCTION_POINTER);
    if (!attribute) return;
    meta_cursor cursor = meta_attribute_arguments(class->module->image, attribute);
    builder->is_member = meta_read_u32(&cursor) == CONVENTION_THISCALL;
    for (uint16_t count = meta_read_u16(&cursor); count && !cursor.failed; count--) {
        meta_read_byte(&cursor); /* Field or property. */
        bool is_enum = meta_read_byte(&cursor) == META_ARGUMENT_ENUM;
        if (is_enum) meta_read_text(&cursor);
        meta_blob name = meta_read_text(&cursor);
        uint32_t value = is_enum ? meta_read_u32(&cursor) : meta_read_byte(&cursor);
        if (manifest_text_is_named(name, MANIFEST_NAMES_CHAR_SET))
            builder->use.is_unicode = interop_is_unicode(value == CHARSET_UNICODE, value == CHARSET_AUTO);
        if (manifest_text_is_named(name, MANIFEST_NAMES_SET_LAST_ERROR))
            builder->plan->sets_last_error = value != 0;
    }
}

/* UnmanagedCallConvAttribute or UnmanagedCallersOnlyAttribute { Type[] CallConvs, string EntryPoint }. */
static bool lists_member_convention(const vm_method *method, manifest_role role)
{
    const meta_image *image = method->module->image;
    meta_token attribute = manifest_find_attribute(image, method->token, role);
    if (!attribute) return false;
    meta_cursor cursor = meta_attribute_arguments(image, attribute);
    for (uint16_t count = meta_read_u16(&cursor); count && !cursor.failed; count--) {
        meta_read_byte(&cursor); /* Field or property. */
        bool is_list = meta_read_byte(&cursor) == META_ELEMENT_SZARRAY;
        if (is_list) meta_read_byte(&cursor);
        meta_read_text(&cursor);
        /* A null list has a length of -1. */
        for (int32_t left = is_list ? (int32_t)meta_read_u32(&cursor) : 1; left > 0 && !cursor.failed; left--)
            if (manifest_text_has_role(meta_read_text(&cursor), MANIFEST_MEMBER_CONVENTION) && is_list)
                return true;
    }
    return false;
}

bool interop_import_is_unicode(uint32_t flags)
{
    uint32_t set = flags & META_PINVOKE_CHARSET_MASK;
    return interop_is_unicode(set == META_PINVOKE_CHARSET_UNICODE, set == META_PINVOKE_CHARSET_AUTO);
}

static void read_options(plan_builder *builder)
{
    const vm_method *method = builder->method;
    const meta_image *image = method->module->image;
    meta_token import = meta_impl_map(image, method->token);
    if (method->kind == VM_METHOD_INTERNAL)
        builder->use.rules = INTEROP_RULES_HOST;
    else if ((builder->is_callback && vm_method_is_for_native_callers(method)) ||
             manifest_has_attribute(image, META_ASSEMBLY_TOKEN, MANIFEST_DISABLE_RUNTIME_MARSHALLING))
        builder->use.rules = INTEROP_RULES_RAW;

    if (method->kind == VM_METHOD_DELEGATE_INVOKE) read_delegate_options(builder);
    if (builder->is_callback)
        builder->is_member |= lists_member_convention(method, MANIFEST_UNMANAGED_CALLERS_ONLY);
    if (!import) return;
    uint32_t flags = meta_cell(image, import, META_IMPLMAP_FLAGS);
    builder->use.is_unicode = interop_import_is_unicode(flags);
    uint32_t convention = flags & META_PINVOKE_CALL_MASK;
    builder->is_member = convention == META_PINVOKE_CALL_THISCALL ||
                         (convention <= META_PINVOKE_CALL_WINAPI &&
                          lists_member_convention(method, MANIFEST_UNMANAGED_CALL_CONV));
    builder->plan->sets_last_error = flags & META_PINVOKE_SET_LAST_ERROR;
    builder->plan->stays_inside =
        manifest_has_attribute(image, method->token, MANIFEST_SUPPRESS_GC_TRANSITION);
    builder->plan->returns_hresult = !(method->implementation & META_IMPL_PRESERVE_SIG);
}

/* ---- One parameter ---- */

static bool can_be_pinned(const interop_parameter *parameter, bool is_callback)
{
    const interop_type *type = &parameter->type;
    if (parameter->by_reference) return interop_type_is_blittable(type);
    if (is_callback) return false;
    switch (type->kind) {
    case INTEROP_STRING: return type->is_utf16;
    case INTEROP_ARRAY: return interop_type_is_blittable(type->element);
    case INTEROP_CLASS: return type->layout->is_blittable;
    default: return false;
    }
}

/* Why the parameter is refused, or NULL. */
static const char *find_fault(const plan_builder *builder, const interop_parameter *parameter, bool is_result)
{
    const interop_type *type = &parameter->type;
    bool comes_back = is_result || (parameter->by_reference && parameter->is_out);
    if (parameter->by_reference && (is_result || builder->use.rules == INTEROP_RULES_RAW))
        return "A reference cannot be marshalled here. Use a pointer.";
    switch (type->kind) {
    case INTEROP_VOID: return is_result ? NULL : "It is void.";
    case INTEROP_STRUCT:
        return type->alignment > 8 && !parameter->by_reference
                   ? "Int128 and vectors cannot be passed by value."
                   : NULL;
    case INTEROP_ARRAY: return is_result ? "Invalid managed/unmanaged type combination." : NULL;
    case INTEROP_SAFE_HANDLE:
    case INTEROP_CRITICAL_HANDLE:
        if (builder->is_callback) return "Handles cannot be marshalled from unmanaged to managed.";
        return comes_back && vm_class_is(type->class, VM_CLASS_ABSTRACT)
                   ? "Returned handles cannot be abstract."
                   : NULL;
    case INTEROP_ARRAY_WITH_OFFSET:
        if (!parameter->is_in || !parameter->is_out) return "ArrayWithOffset must be marked [In, Out].";
        BASE_FALLTHROUGH;
    case INTEROP_ANY:
        return parameter->by_reference || is_result || builder->is_callback
                   ? "It can only be passed to C, by value."
                   : NULL;
    case INTEROP_HANDLE_REF:
    case INTEROP_HOST_OBJECT:
        if (parameter->by_reference) return "It cannot be passed by reference.";
        return type->kind == INTEROP_HANDLE_REF && (is_result || builder->is_callback)
                   ? "HandleRefs cannot be marshalled from unmanaged to managed."
                   : NULL;
    default: return NULL;
    }
}

/* Sequence 0 is the result. */
static bool describe(const plan_builder *builder, vm_class *class, uint32_t sequence,
                     interop_parameter *parameter, base_error *error)
{
    const meta_image *image = builder->method->module->image;
    meta_token row = meta_method_param(image, builder->method->token, sequence);
    interop_use use = builder->use;
    use.marshal_as = row ? meta_field_marshal(image, row) : (meta_blob){0};
    parameter->by_reference = class->kind == VM_CLASS_BYREF;
    if (!interop_type_of(parameter->by_reference ? class->element : class, &use, &parameter->type, error))
        return false;

    uint32_t direction = meta_cell(image, row, META_PARAM_FLAGS) & (META_PARAM_IN | META_PARAM_OUT);
    bool is_both_by_default = parameter->by_reference || parameter->type.kind == INTEROP_STRING_BUILDER;
    parameter->is_in = sequence && (!direction || (direction & META_PARAM_IN));
    parameter->is_out = direction ? direction & META_PARAM_OUT : is_both_by_default;
    parameter->is_pinned = sequence && can_be_pinned(parameter, builder->is_callback);
    const char *fault = find_fault(builder, parameter, sequence == 0);
    return !fault || base_fail(error, BASE_ERROR_MARSHAL, "%s", fault);
}

static bool name_culprit(uint32_t sequence, base_error *error)
{
    if (!error || error->kind != BASE_ERROR_MARSHAL) return false;
    return sequence ? base_error_add_context(error, "Cannot marshal 'parameter #%u'", sequence)
                    : base_error_add_context(error, "Cannot marshal 'return value'");
}

static bool has_valid_count_parameter(const interop_plan *plan, const interop_type *type)
{
    if (type->count_parameter == INTEROP_NO_PARAMETER) return true;
    if ((uint32_t)type->count_parameter >= plan->count) return false;
    const interop_type *count = &plan->parameters[type->count_parameter].type;
    return count->kind == INTEROP_SCALAR && count->storage < VM_STORAGE_R4;
}

/* ---- The whole ---- */

static bool place(interop_plan *plan, interop_parameter *parameter)
{
    const interop_type *type = &parameter->type;
    parameter->slot = plan->slot_count;
    plan->slot_count += parameter->by_reference ? 1 : vm_class_slot_count(type->class);
    parameter->offset = plan->scratch_size;
    /* Registers are copied whole, and so may reach past the value's end. */
    if (!parameter->is_pinned) plan->scratch_size += (uint32_t)base_align(BASE_MAX(type->size, 1), 16);
    /* After the pointer goes what this parameter is in one call. */
    if (type->kind == INTEROP_ANY) plan->scratch_size += (uint32_t)base_align(sizeof *parameter, 16);

    bool is_simple = type->kind <= INTEROP_BOOL && !parameter->by_reference;
    plan->needs_conversion |= !is_simple && !parameter->is_pinned;
    return plan->scratch_size <= INT32_MAX && plan->slot_count <= INT32_MAX;
}

static bool arrange(interop_plan *plan, base_error *error)
{
    interop_allocator allocator = {0};
    if (!plan->result_follows_this)
        plan->result.location =
            interop_locate_result(&allocator, plan->returns_hresult ? &pointer_type : &plan->result.type);
    plan->fits_registers = plan->result.type.storage != VM_STORAGE_STRUCT && !plan->returns_hresult;
    uint32_t floats = 0;
    bool fits_memory = true;
    for (uint32_t i = 0; i < plan->count; i++) {
        interop_parameter *parameter = &plan->parameters[i];
        if (!has_valid_count_parameter(plan, &parameter->type)) {
            base_fail(error, BASE_ERROR_MARSHAL, "SizeParamIndex does not name an integer parameter.");
            return name_culprit(i + 1, error);
        }
        const interop_type *passed = interop_parameter_passed(parameter);
        parameter->location = interop_locate_argument(&allocator, passed);
        if (!i && plan->result_follows_this)
            plan->result_argument = interop_locate_argument(&allocator, &pointer_type);
        plan->fits_registers &=
            passed->storage != VM_STORAGE_STRUCT && parameter->location.stack_offset % sizeof(uint64_t) == 0;
        floats += passed->storage == VM_STORAGE_R4 || passed->storage == VM_STORAGE_R8;
        fits_memory &= place(plan, parameter);
    }
    if (plan->returns_hresult) plan->result_argument = interop_locate_argument(&allocator, &pointer_type);
    if (allocator.is_packed) plan->packed_stack_size = allocator.stack_bytes;
    plan->fits_registers &= floats <= IR_NATIVE_FLOATS && plan->count - floats <= IR_NATIVE_WORDS;
    fits_memory &= place(plan, &plan->result);
    return fits_memory || base_fail(error, BASE_ERROR_MARSHAL, "The signature is too large to marshal.");
}

static bool fill_plan(plan_builder *builder, const vm_signature *signature, base_error *error)
{
    vm_method *method = builder->method;
    interop_plan *plan = builder->plan;
    if (signature->convention == META_SIGNATURE_VARARG)
        return base_fail(error, BASE_ERROR_INVALID_PROGRAM, "Vararg calling convention not supported.");
    builder->is_member = signature->convention == META_SIGNATURE_THISCALL;
    read_options(builder);
    if (signature->has_this && method->kind != VM_METHOD_DELEGATE_INVOKE) {
        vm_class *self = method->owner;
        if (vm_class_is(self, VM_CLASS_VALUE_TYPE)) self = vm_class_byref_to(self, error);
        if (!self || !describe(builder, self, UINT32_MAX, &plan->parameters[plan->count++], error))
            return false;
    }
    /* An indirect call, which has no token, starts with the function. */
    for (uint32_t i = method->token ? 0 : 1; i < signature->count; i++)
        if (!describe(builder, signature->parameters[i], i + 1, &plan->parameters[plan->count++], error))
            return name_culprit(plan->count, error);
    if (!describe(builder, signature->result, 0, &plan->result, error)) return name_culprit(0, error);
    const interop_type *result = &plan->result.type;
    plan->result_follows_this =
        builder->is_member && plan->count && !plan->returns_hresult && result->storage == VM_STORAGE_STRUCT &&
        !vm_class_has_role(result->class, MANIFEST_C_NUMBER) && interop_result_follows_this();
    plan->slot_count = builder->is_callback;
    return arrange(plan, error);
}

static interop_plan *find_plan(vm_method *method, interop_topic topic, base_error *error)
{
    interop_plan *plan = interop_cache_find(method, topic);
    if (plan) return plan;
    const vm_signature *signature = vm_method_signature(method, error);
    if (!signature) return NULL;
    plan = interop_allocate(method->context,
                            sizeof *plan + (signature->count + 1U) * sizeof(interop_parameter), error);
    plan_builder builder = {
        .method = method,
        .plan = plan,
        .use = {.module = method->module, .context = method->context},
        .is_callback = topic == INTEROP_TOPIC_CALLBACK_PLAN,
    };
    if (!plan || !fill_plan(&builder, signature, error)) return NULL;
    return interop_cache_add(method->context, method, topic, plan, error);
}

interop_plan *interop_plan_call(vm_method *method, base_error *error)
{
    return find_plan(method, INTEROP_TOPIC_CALL_PLAN, error);
}

const interop_plan *interop_plan_callback(vm_method *method, base_error *error)
{
    return find_plan(method, INTEROP_TOPIC_CALLBACK_PLAN, error);
}

bool interop_array_length(const interop_plan *plan, const interop_type *array, const vm_slot *slots,
                          size_t *length)
{
    int64_t count = 0;
    if (array->count_parameter != INTEROP_NO_PARAMETER) {
        const interop_parameter *parameter = &plan->parameters[array->count_parameter];
        const vm_slot *slot = &slots[parameter->slot];
        const void *value = parameter->by_reference ? slot->pointer : slot;
        if (obj_is_near_null(value)) return vm_throw_fault(VM_FAULT_NULL_REFERENCE);
        count = interop_read_integer(value, parameter->type.storage);
    }
    if (count < 0 || count > INT32_MAX - (int64_t)array->count) return vm_throw_fault(VM_FAULT_OVERFLOW);
    *length = (size_t)count + array->count;
    return true;
}
