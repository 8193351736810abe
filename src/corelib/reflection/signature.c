/* System.Signature: the types in a member's signature, and its custom modifiers. CoreLib finds the modifiers
 * by their offsets in the blob. */
#include "corelib/reflection/reflection.h"

/* CallingConventions. */
enum {
    CONVENTION_STANDARD = 0x1,
    CONVENTION_VARARG = 0x2,
};

/* The offset of a type that the blob does not spell out, and that so has no modifiers. */
enum {
    NO_OFFSET = -1
};

static vm_corelib_name arguments_field = VM_CORELIB_FIELD("System.Signature", "_arguments");
static vm_corelib_name declaring_type_field = VM_CORELIB_FIELD("System.Signature", "_declaringType");
static vm_corelib_name result_field = VM_CORELIB_FIELD("System.Signature", "_returnTypeORfieldType");
static vm_corelib_name blob_field = VM_CORELIB_FIELD("System.Signature", "_sig");
static vm_corelib_name blob_size_field = VM_CORELIB_FIELD("System.Signature", "_csig");
static vm_corelib_name method_field = VM_CORELIB_FIELD("System.Signature", "_pMethod");
static vm_corelib_name convention_field =
    VM_CORELIB_FIELD("System.Signature", "_managedCallingConventionAndArgIteratorFlags");

/* The addresses of a Signature's fields. */
typedef struct managed_signature {
    obj_object **arguments;
    obj_object **declaring_type;
    obj_object **result;
    const uint8_t **blob;
    uint32_t *blob_size;
    vm_method **method;
    uint32_t *convention;
} managed_signature;

static bool open_signature(obj_object *object, managed_signature *signature)
{
    *signature = (managed_signature){
        .arguments = (obj_object **)vm_corelib_field_in(object, &arguments_field),
        .declaring_type = (obj_object **)vm_corelib_field_in(object, &declaring_type_field),
        .result = (obj_object **)vm_corelib_field_in(object, &result_field),
        .blob = (const uint8_t **)vm_corelib_field_in(object, &blob_field),
        .blob_size = vm_corelib_field_in(object, &blob_size_field),
        .method = (vm_method **)vm_corelib_field_in(object, &method_field),
        .convention = vm_corelib_field_in(object, &convention_field),
    };
    return !vm_exception_is_pending();
}

vm_method *corelib_signature_method(obj_object *signature)
{
    return corelib_read_pointer(signature, &method_field);
}

static void set_types(const managed_signature *signature, const vm_signature *types)
{
    *signature->convention =
        (types->convention == META_SIGNATURE_VARARG ? CONVENTION_VARARG : CONVENTION_STANDARD) |
        (types->has_this ? META_SIGNATURE_HAS_THIS : 0);
    gc_store(signature->result, obj_type_of(types->result));
    if (*signature->result)
        gc_store(signature->arguments, corelib_type_array(types->parameters, types->count, true));
}

static void set_property_types(const managed_signature *signature, meta_blob blob)
{
    vm_scope scope = vm_class_scope(obj_type_class(*signature->declaring_type));
    base_arena arena = {0};
    base_error error;
    const vm_signature *types = vm_decode_signature(&scope, blob, &arena, &error);
    if (types)
        set_types(signature, types);
    else
        vm_throw_error(&error);
    base_arena_free(&arena);
}

static void set_field_type(const managed_signature *signature, vm_scope scope, meta_blob blob)
{
    meta_cursor cursor = meta_cursor_at(blob);
    meta_read_byte(&cursor);
    base_error error;
    gc_store(signature->result, corelib_type_object(vm_decode_class(&scope, &cursor, &error), &error));
}

static void initialize(corelib_object_slot self, const uint8_t *bytes, uint32_t size, vm_field *field,
                       vm_method *method)
{
    managed_signature signature;
    if (!open_signature(*self, &signature)) return;
    meta_blob blob = {bytes, size};
    if (method) blob = meta_signature(method->module->image, method->token);
    if (field) blob = meta_signature(field->module->image, field->token);
    *signature.blob = blob.bytes;
    *signature.blob_size = blob.size;
    *signature.method = method;

    if (*signature.result) return; /* A DynamicMethod brings its types along. */
    if (method) {
        const vm_signature *types = corelib_signature_of(method);
        if (types) set_types(&signature, types);
    } else if (field) {
        base_error error;
        gc_store(signature.result, corelib_type_object(vm_field_type(field, &error), &error));
    } else if (size && (bytes[0] & META_SIGNATURE_KIND_MASK) == META_SIGNATURE_FIELD) {
        set_field_type(&signature, vm_class_scope(obj_type_class(*signature.declaring_type)), blob);
    } else {
        set_property_types(&signature, blob);
    }
}

/* Compares two properties' signatures as they are declared: T and the type that stands in for it differ. */
static corelib_bool are_equal(const uint8_t *first, uint32_t first_size,
                              const corelib_type_argument *first_type, const uint8_t *second,
                              uint32_t second_size, const corelib_type_argument *second_type)
{
    vm_scope first_scope = vm_class_scope(corelib_class_of(first_type)->definition);
    vm_scope second_scope = vm_class_scope(corelib_class_of(second_type)->definition);
    const vm_class_list *ours = first_scope.class_arguments;
    const vm_class_list *theirs = second_scope.class_arguments;
    if (ours && theirs)
        first_scope.class_arguments = second_scope.class_arguments =
            ours->count > theirs->count ? ours : theirs;

    base_arena arena = {0};
    base_error error;
    const vm_signature *left =
        vm_decode_signature(&first_scope, (meta_blob){first, first_size}, &arena, &error);
    const vm_signature *right =
        left ? vm_decode_signature(&second_scope, (meta_blob){second, second_size}, &arena, &error) : NULL;
    if (!right) vm_throw_error(&error);
    bool equal = right && left->result == right->result && left->has_this == right->has_this &&
                 vm_signatures_have_same_parameters(left, right);
    base_arena_free(&arena);
    return equal;
}

static meta_cursor cursor_at_offset(const uint8_t *bytes, uint32_t size, uint32_t offset)
{
    meta_cursor cursor = meta_cursor_at((meta_blob){bytes, size});
    meta_read_bytes(&cursor, offset);
    return cursor;
}

static int32_t offset_after_types(meta_cursor *cursor, uint32_t size, int32_t count)
{
    for (int32_t i = 0; i < count && !cursor->failed; i++)
        meta_skip_type(cursor);
    return cursor->failed ? CORELIB_BAD_IMAGE_RESULT : (int32_t)(size - cursor->remaining);
}

/* The result, or a field's type, has index 0. */
static int32_t get_parameter_offset(const uint8_t *bytes, uint32_t size, int32_t index)
{
    if (size == 0) return 0;
    if ((bytes[0] & META_SIGNATURE_KIND_MASK) == META_SIGNATURE_FIELD) return 1;
    meta_cursor cursor = cursor_at_offset(bytes, size, 0);
    meta_read_method_header(&cursor);
    return offset_after_types(&cursor, size, index);
}

/* From a type to one of those it is made of: its element, an argument, or part of a function pointer. */
static int32_t get_type_parameter_offset(const uint8_t *bytes, uint32_t size, uint32_t offset, int32_t index)
{
    meta_cursor cursor = cursor_at_offset(bytes, size, offset);
    switch (meta_read_element(&cursor)) {
    case META_ELEMENT_FNPTR: meta_read_method_header(&cursor); break;
    case META_ELEMENT_GENERICINST:
        meta_skip_type(&cursor);
        meta_read_count(&cursor);
        break;
    case META_ELEMENT_ARRAY:
    case META_ELEMENT_SZARRAY:
    case META_ELEMENT_PTR:
    case META_ELEMENT_BYREF: break;
    default: return NO_OFFSET;
    }
    return offset_after_types(&cursor, size, index);
}

static int32_t get_function_pointer_convention(const uint8_t *bytes, uint32_t size, uint32_t offset)
{
    meta_cursor cursor = cursor_at_offset(bytes, size, offset);
    if (meta_read_element(&cursor) != META_ELEMENT_FNPTR) return META_SIGNATURE_DEFAULT;
    return meta_read_byte(&cursor) & META_SIGNATURE_KIND_MASK;
}

static void get_custom_modifiers(corelib_object_slot self, uint32_t offset, corelib_bool required,
                                 corelib_object_slot result)
{
    managed_signature signature;
    if (!open_signature(*self, &signature)) return;
    vm_scope scope = vm_class_scope(obj_type_class(*signature.declaring_type));
    if (*signature.method) {
        scope.module = (*signature.method)->module;
        scope.method_arguments = (*signature.method)->arguments;
    }
    const meta_cursor start = cursor_at_offset(*signature.blob, *signature.blob_size, offset);
    meta_modifier modifier;
    uint32_t count = 0;
    for (meta_cursor cursor = start; meta_read_modifier(&cursor, &modifier);)
        count += modifier.required == !!required;

    obj_array *types = obj_vector_of(vm_known.type, count);
    /* .NET lists them from the last to the first. */
    for (meta_cursor cursor = start; types && meta_read_modifier(&cursor, &modifier);) {
        if (modifier.required != !!required) continue;
        base_error error;
        obj_object *type = corelib_type_object(vm_resolve_class(&scope, modifier.type, &error), &error);
        if (!type) return;
        obj_vector_set(types, --count, type);
    }
    *result = (obj_object *)types;
}

const vm_routine corelib_signature_routines[] = {
    VM_ROUTINE("System.Signature::GetCallingConventionFromFunctionPointerAtOffsetInternal",
               get_function_pointer_convention, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Signature::GetParameterOffsetInternal", get_parameter_offset, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Signature::GetTypeParameterOffsetInternal", get_type_parameter_offset,
               VM_ROUTINE_LEAF),
    VM_ROUTINE("Signature_AreEqual", are_equal, 0),
    VM_ROUTINE("Signature_GetCustomModifiersAtOffset", get_custom_modifiers, 0),
    VM_ROUTINE("Signature_Init", initialize, 0),
    VM_ROUTINES_END,
};
