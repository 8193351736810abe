/* Which conversion a managed type gets, from the type itself and its MarshalAs (ECMA-335 II.23.4). */
#include "interop/type.h"

#include "base/target.h"
#include "interop/cache.h"
#include "metadata/signature.h"
#include "vm/known.h"
#include "vm/roles.h"
#include "vm/types/name.h"

/* The values of UnmanagedType that mean something without COM. */
typedef enum unmanaged_type {
    AS_BOOL = 0x02,
    AS_I1,
    AS_U1,
    AS_I2,
    AS_U2,
    AS_I4,
    AS_U4,
    AS_I8,
    AS_U8,
    AS_R4,
    AS_R8,
    AS_CURRENCY = 0x0F,
    AS_BSTR = 0x13,
    AS_LPSTR,
    AS_LPWSTR,
    AS_LPTSTR,
    AS_BY_VALUE_STRING,
    AS_STRUCT = 0x1B,
    AS_BY_VALUE_ARRAY = 0x1E,
    AS_SYSTEM_INT,
    AS_SYSTEM_UINT,
    AS_ANSI_BSTR = 0x23,
    AS_TBSTR,
    AS_FUNCTION_POINTER = 0x26,
    AS_ANY = 0x28,
    AS_ARRAY = 0x2A,
    AS_STRUCT_POINTER,
    AS_CUSTOM,
    AS_ERROR,
    AS_UTF8_STRING = 0x30,
    AS_DEFAULT = 0x50,
} unmanaged_type;

typedef struct type_request {
    const interop_use *use;
    unmanaged_type as;
    meta_cursor details; /* The rest of the MarshalAs. */
    interop_type *type;
    base_error *error;
} type_request;

static bool refuse(const type_request *request, const char *reason)
{
    return base_fail(request->error, BASE_ERROR_MARSHAL, "%s %s.", vm_class_name(request->type->class).text,
                     reason);
}

static bool refuse_pairing(const type_request *request)
{
    return base_fail(request->error, BASE_ERROR_MARSHAL,
                     "Invalid managed/unmanaged type combination (%s as UnmanagedType %d).",
                     vm_class_name(request->type->class).text, (int)request->as);
}

static bool choose(const type_request *request, interop_kind kind, vm_storage storage, uint32_t size)
{
    interop_type *type = request->type;
    type->kind = kind;
    type->storage = storage;
    type->size = type->alignment = size;
    return true;
}

static bool choose_pointer(const type_request *request, interop_kind kind)
{
    return choose(request, kind, VM_STORAGE_U8, sizeof(void *));
}

static bool choose_in_place(const type_request *request, interop_kind kind, uint64_t size, uint32_t alignment)
{
    if (size == 0 || size > INT32_MAX) return refuse(request, "has no size, or is too large, in this place");
    choose(request, kind, VM_STORAGE_STRUCT, (uint32_t)size);
    request->type->alignment = alignment;
    return true;
}

static bool derives_from_corelib(const vm_class *class, manifest_role role)
{
    for (; class; class = class->parent)
        if (vm_class_has_role(class, role)) return true;
    return false;
}

static bool suits_number(unmanaged_type as, const vm_class *class)
{
    switch ((vm_storage) class->storage) {
    case VM_STORAGE_I1:
    case VM_STORAGE_U1: return as == AS_I1 || as == AS_U1;
    case VM_STORAGE_I2:
    case VM_STORAGE_U2: return as == AS_I2 || as == AS_U2;
    case VM_STORAGE_I4:
    case VM_STORAGE_U4: return as == AS_I4 || as == AS_U4 || as == AS_ERROR;
    case VM_STORAGE_R4: return as == AS_R4;
    case VM_STORAGE_R8: return as == AS_R8;
    default:
        return as == AS_I8 || as == AS_U8 || as == AS_SYSTEM_INT || as == AS_SYSTEM_UINT ||
               as == AS_FUNCTION_POINTER;
    }
}

static bool choose_scalar(const type_request *request)
{
    const vm_class *class = request->type->class;
    return choose(request, INTEROP_SCALAR, (vm_storage) class->storage, class->size);
}

static bool choose_primitive(const type_request *request)
{
    const vm_class *class = request->type->class;
    unmanaged_type as = request->as;
    bool is_one_byte = as == AS_I1 || as == AS_U1;
    if (class == vm_known.boolean) {
        if (is_one_byte) return choose(request, INTEROP_BOOL, VM_STORAGE_U1, 1);
        if (as == AS_DEFAULT || as == AS_BOOL) return choose(request, INTEROP_BOOL, VM_STORAGE_I4, 4);
        return refuse_pairing(request);
    }
    if (class == vm_known.character && (is_one_byte || (as == AS_DEFAULT && !request->use->is_unicode)))
        return choose(request, INTEROP_ANSI_CHAR, VM_STORAGE_U1, 1);
    return as == AS_DEFAULT || suits_number(as, class) ? choose_scalar(request) : refuse_pairing(request);
}

static bool choose_text(type_request *request, interop_kind kind)
{
    interop_type *type = request->type;
    type->is_utf16 = request->use->is_unicode;
    switch (request->as) {
    case AS_DEFAULT: return choose_pointer(request, kind);
    case AS_LPSTR:
    case AS_UTF8_STRING:
    case AS_LPWSTR:
    case AS_LPTSTR:
        type->is_utf16 = request->as == AS_LPWSTR || request->as == AS_LPTSTR;
        type->is_utf8 = request->as == AS_UTF8_STRING;
        return choose_pointer(request, kind);
    case AS_BSTR:
    case AS_TBSTR:
        return kind == INTEROP_STRING ? choose_pointer(request, INTEROP_BSTR) : refuse_pairing(request);
    case AS_ANSI_BSTR:
        return kind == INTEROP_STRING ? choose_pointer(request, INTEROP_ANSI_BSTR) : refuse_pairing(request);
    case AS_BY_VALUE_STRING: {
        if (kind != INTEROP_STRING || request->use->place != INTEROP_IN_FIELD) return refuse_pairing(request);
        uint32_t unit = type->is_utf16 ? 2 : 1;
        type->count = meta_read_unsigned(&request->details);
        return choose_in_place(request, INTEROP_INLINE_STRING, (uint64_t)type->count * unit, unit);
    }
    default: return refuse_pairing(request);
    }
}

static bool choose_element(type_request *request)
{
    interop_use use = *request->use;
    use.place = INTEROP_IN_ARRAY;
    use.marshal_as = request->details.remaining ? meta_read_bytes(&request->details, 1) : (meta_blob){0};
    interop_type *element = interop_allocate(use.context, sizeof *element, request->error);
    request->type->element = element;
    return element && interop_type_of(request->type->class->element, &use, element, request->error);
}

static bool choose_array(type_request *request)
{
    interop_type *type = request->type;
    meta_cursor *details = &request->details;
    if (request->use->place == INTEROP_IN_ARRAY) return refuse(request, "is an array within an array");
    if (request->use->place == INTEROP_IN_FIELD) {
        if (request->as != AS_BY_VALUE_ARRAY || type->class->kind != VM_CLASS_VECTOR)
            return refuse(request, "must be marshalled as ByValArray in a field");
        type->count = meta_read_unsigned(details);
        return choose_element(request) &&
               choose_in_place(request, INTEROP_INLINE_ARRAY, (uint64_t)type->count * type->element->size,
                               type->element->alignment);
    }
    if (request->as != AS_DEFAULT && request->as != AS_ARRAY) return refuse_pairing(request);
    if (!choose_element(request)) return false;
    type->count = details->remaining ? 0 : 1; /* With no size given, one element comes back. */
    if (details->remaining) type->count_parameter = (int32_t)meta_read_unsigned(details);
    if (details->remaining) type->count = meta_read_unsigned(details);
    /* A final flag says whether the parameter's number was really given. */
    if (details->remaining && !(meta_read_unsigned(details) & 1))
        type->count_parameter = INTEROP_NO_PARAMETER;
    return choose_pointer(request, INTEROP_ARRAY);
}

static bool choose_custom(type_request *request)
{
    interop_type *type = request->type;
    if (request->use->place != INTEROP_IN_SIGNATURE || type->class->storage != VM_STORAGE_REFERENCE)
        return refuse(request, "cannot have a custom marshaler: only parameters of reference types can");
    meta_read_text(&request->details); /* A GUID and a native type's name, which .NET ignores too. */
    meta_read_text(&request->details);
    type->marshaler_name = meta_read_text(&request->details);
    type->cookie = meta_read_text(&request->details);
    type->module = request->use->module;
    return choose_pointer(request, INTEROP_CUSTOM);
}

static bool choose_layout(const type_request *request, interop_kind kind)
{
    interop_type *type = request->type;
    const interop_use *use = request->use;
    const interop_layout *layout = interop_layout_of(type->class, use->rules, use->depth + 1, request->error);
    if (!layout) return false;
    if (type->class->arguments && use->place != INTEROP_IN_FIELD && !layout->is_blittable)
        return refuse(request, "is generic and not blittable");
    type->layout = layout;
    if (kind == INTEROP_CLASS || kind == INTEROP_STRUCT_POINTER) return choose_pointer(request, kind);
    return choose_in_place(request, kind, layout->size, layout->alignment);
}

static bool choose_struct(const type_request *request)
{
    const vm_class *class = request->type->class;
    bool in_signature = request->use->place == INTEROP_IN_SIGNATURE;
    if (request->as == AS_STRUCT_POINTER && in_signature &&
        (vm_class_has_role(class, MANIFEST_GUID) || vm_class_has_role(class, MANIFEST_DECIMAL)))
        return choose_layout(request, INTEROP_STRUCT_POINTER);
    if (request->as == AS_CURRENCY && vm_class_has_role(class, MANIFEST_DECIMAL))
        return choose(request, INTEROP_CURRENCY, VM_STORAGE_I8, sizeof(int64_t));
    if (request->as != AS_DEFAULT && request->as != AS_STRUCT) return refuse_pairing(request);
    if (vm_class_has_role(class, MANIFEST_DATE_TIME))
        return choose(request, INTEROP_DATE, VM_STORAGE_R8, sizeof(double));
    if (vm_class_has_role(class, MANIFEST_HANDLE_REF) && in_signature)
        return choose_pointer(request, INTEROP_HANDLE_REF);
    if (vm_class_has_role(class, MANIFEST_ARRAY_WITH_OFFSET) && in_signature)
        return choose_pointer(request, INTEROP_ARRAY_WITH_OFFSET);
    if (in_signature && vm_class_has_role(class, MANIFEST_RUNTIME_HANDLE))
        return choose_pointer(request, INTEROP_RUNTIME_HANDLE);
    return choose_layout(request, INTEROP_STRUCT);
}

static bool choose_object(type_request *request)
{
    const vm_class *class = request->type->class;
    interop_place place = request->use->place;
    if (class == vm_known.string) return choose_text(request, INTEROP_STRING);
    if (vm_class_is_array(class)) return choose_array(request);
    if (place == INTEROP_IN_ARRAY) return refuse(request, "cannot be marshalled as an array's element");
    if (class->arguments) return refuse(request, "is generic and not blittable");
    if (vm_class_has_role(class, MANIFEST_STRING_BUILDER) && place == INTEROP_IN_SIGNATURE)
        return choose_text(request, INTEROP_STRING_BUILDER);

    if (class == vm_known.object && request->as == AS_ANY && place == INTEROP_IN_SIGNATURE) {
        request->type->is_utf16 = request->use->is_unicode;
        return choose_pointer(request, INTEROP_ANY);
    }

    bool is_plain = request->as == AS_DEFAULT;
    if (derives_from_corelib(class, MANIFEST_DELEGATE) && (is_plain || request->as == AS_FUNCTION_POINTER))
        return choose_pointer(request, INTEROP_DELEGATE);
    if (derives_from_corelib(class, MANIFEST_SAFE_HANDLE) && is_plain)
        return choose_pointer(request, INTEROP_SAFE_HANDLE);
    if (derives_from_corelib(class, MANIFEST_CRITICAL_HANDLE) && is_plain)
        return choose_pointer(request, INTEROP_CRITICAL_HANDLE);
    if (!is_plain && request->as != (place == INTEROP_IN_FIELD ? AS_STRUCT : AS_STRUCT_POINTER))
        return refuse_pairing(request);
    return choose_layout(request, place == INTEROP_IN_FIELD ? INTEROP_INLINE_CLASS : INTEROP_CLASS);
}

static bool choose_unmarshalled(const type_request *request)
{
    const vm_class *class = request->type->class;
    const interop_use *use = request->use;
    if (class->storage == VM_STORAGE_REFERENCE && use->rules == INTEROP_RULES_HOST)
        return choose_pointer(request, INTEROP_HOST_OBJECT);
    if (vm_class_holds_references(class))
        return refuse(request, "is a managed type, and runtime marshalling is disabled here");
    return class->storage == VM_STORAGE_STRUCT ? choose_layout(request, INTEROP_STRUCT)
                                               : choose_scalar(request);
}

/* .NET ignores an ArraySubType that is not one of the element's own forms, unless the element is a string. */
static bool heeds_subtype(const vm_class *element, unmanaged_type as)
{
    if (element == vm_known.boolean) return as == AS_I1 || as == AS_U1;
    if (element == vm_known.character) return as >= AS_I1 && as <= AS_U2;
    return element->storage == VM_STORAGE_REFERENCE;
}

bool interop_is_unicode(bool says_unicode, bool says_auto)
{
    return says_unicode || (says_auto && base_target_current()->prefers_utf16);
}

bool interop_type_of(vm_class *class, const interop_use *use, interop_type *type, base_error *error)
{
    *type = (interop_type){.class = class, .count_parameter = INTEROP_NO_PARAMETER};
    if (!vm_class_load(class, error)) return false;
    type_request request = {use, AS_DEFAULT, meta_cursor_at(use->marshal_as), type, error};
    if (use->marshal_as.size) request.as = (unmanaged_type)meta_read_byte(&request.details);
    if (use->place == INTEROP_IN_ARRAY && !heeds_subtype(class, request.as)) request.as = AS_DEFAULT;

    if (vm_class_is(class, VM_CLASS_OPEN) || class->kind == VM_CLASS_BYREF)
        return refuse(&request, "cannot be marshalled");
    if (class->storage == VM_STORAGE_VOID) return true;
    if (use->rules != INTEROP_RULES_MARSHALLED) return choose_unmarshalled(&request);
    if (request.as == AS_CUSTOM) return choose_custom(&request);
    if (class->storage == VM_STORAGE_REFERENCE) return choose_object(&request);
    return class->storage == VM_STORAGE_STRUCT ? choose_struct(&request) : choose_primitive(&request);
}

const interop_type *interop_type_of_any(vm_class *class, bool is_utf16, base_error *error)
{
    interop_topic topic = is_utf16 ? INTEROP_TOPIC_UTF16_ANY : INTEROP_TOPIC_ANY;
    interop_type *type = interop_cache_find(class, topic);
    if (type) return type;
    type = interop_allocate(class->context, sizeof *type, error);
    if (!type) return NULL;
    *type = (interop_type){.class = class, .count_parameter = INTEROP_NO_PARAMETER};
    interop_use use = {.is_unicode = is_utf16, .module = class->module, .context = class->context};
    type_request request = {.use = &use, .as = AS_DEFAULT, .type = type, .error = error};
    bool is_text_or_array = class == vm_known.string || vm_class_is_array(class) ||
                            vm_class_has_role(class, MANIFEST_STRING_BUILDER);
    if (is_text_or_array ? choose_object(&request) : choose_layout(&request, INTEROP_CLASS))
        return interop_cache_add(class->context, class, topic, type, error);
    if (error->kind == BASE_ERROR_MARSHAL) error->kind = BASE_ERROR_ARGUMENT;
    return NULL;
}
