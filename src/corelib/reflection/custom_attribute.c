/* Makes attribute objects, and the values of their named arguments, from blobs (ECMA-335 II.23.3). */
#include "corelib/reflection/reflection.h"

#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "vm/loader/access.h"
#include "vm/objects/invoke.h"

#define NULL_ARRAY UINT32_MAX

typedef struct blob_reader {
    meta_cursor cursor;
    obj_object *module; /* The RuntimeModule that the names of types are relative to. */
    int depth;
} blob_reader;

static bool malformed(void)
{
    return vm_throw_new("System.Reflection.CustomAttributeFormatException", NULL);
}

static blob_reader reader_at(const corelib_module_argument *module, const uint8_t *start, const uint8_t *end)
{
    return (blob_reader){meta_cursor_at((meta_blob){start, (uint32_t)(end - start)}), *module->object, 0};
}

static bool read_string(blob_reader *reader, obj_string **string)
{
    meta_blob text = meta_read_text(&reader->cursor);
    if (reader->cursor.failed) return malformed();
    *string = text.bytes ? corelib_string_from_bytes(text) : NULL;
    return *string || !text.bytes;
}

static bool read_type_object(blob_reader *reader, obj_object **type)
{
    static vm_corelib_name resolve =
        VM_CORELIB_METHOD("System.Reflection.TypeNameResolver", "GetTypeReferencedByCustomAttribute", 2);
    obj_string *name;
    if (!read_string(reader, &name)) return false;
    vm_slot arguments[] = {{.pointer = name}, {.object = reader->module}};
    *type = name ? corelib_call(&resolve, arguments, 2) : NULL;
    return !vm_exception_is_pending();
}

static vm_class *simple_class(unsigned tag)
{
    switch (tag) {
    case META_ELEMENT_BOOLEAN: return vm_known.boolean;
    case META_ELEMENT_CHAR: return vm_known.character;
    case META_ELEMENT_I1: return vm_known.int8;
    case META_ELEMENT_U1: return vm_known.uint8;
    case META_ELEMENT_I2: return vm_known.int16;
    case META_ELEMENT_U2: return vm_known.uint16;
    case META_ELEMENT_I4: return vm_known.int32;
    case META_ELEMENT_U4: return vm_known.uint32;
    case META_ELEMENT_I8: return vm_known.int64;
    case META_ELEMENT_U8: return vm_known.uint64;
    case META_ELEMENT_R4: return vm_known.float32;
    case META_ELEMENT_R8: return vm_known.float64;
    case META_ELEMENT_STRING: return vm_known.string;
    case META_ARGUMENT_TYPE: return vm_known.type;
    case META_ARGUMENT_BOXED: return vm_known.object;
    default: return NULL;
    }
}

/* The type of a named or boxed value, loaded. */
static vm_class *read_class(blob_reader *reader)
{
    uint8_t tag = meta_read_byte(&reader->cursor);
    bool is_vector = tag == META_ELEMENT_SZARRAY;
    if (is_vector) tag = meta_read_byte(&reader->cursor);
    vm_class *class = simple_class(tag);
    if (tag == META_ARGUMENT_ENUM) {
        obj_object *type;
        if (!read_type_object(reader, &type)) return NULL;
        if (type && vm_class_is(obj_type_class(type), VM_CLASS_ENUM)) class = obj_type_class(type);
    }
    if (!class) {
        malformed();
        return NULL;
    }
    base_error error;
    return is_vector ? corelib_loaded(vm_class_vector_of(class, &error), &error) : class;
}

static bool read_value(blob_reader *reader, vm_class *class, void *value);

static bool read_boxed(blob_reader *reader, vm_class *class, obj_object **box)
{
    vm_slot value;
    if (++reader->depth > BASE_MAX_SIGNATURE_DEPTH) return malformed();
    if (!class || !read_value(reader, class, &value)) return false;
    reader->depth--;
    *box = obj_box(class, &value);
    return !vm_exception_is_pending();
}

static bool read_vector(blob_reader *reader, vm_class *class, obj_array **result)
{
    *result = NULL;
    uint32_t length = meta_read_u32(&reader->cursor);
    if (length == NULL_ARRAY) return true;
    if (reader->cursor.failed || length > reader->cursor.remaining) return malformed();
    obj_array *vector = obj_vector_new(class, length);
    if (!vector) return false;
    for (uint32_t i = 0; i < length; i++) {
        vm_slot value;
        if (!read_value(reader, class->element, &value)) return false;
        gc_move(vector->data + (size_t)i * class->element->size, &value, class->element->size);
    }
    *result = vector;
    return true;
}

/* The class is loaded. The value goes to a local variable, and is no larger than a slot. */
static bool read_value(blob_reader *reader, vm_class *class, void *value)
{
    if (class == vm_known.string) return read_string(reader, (obj_string **)value);
    if (class == vm_known.type) return read_type_object(reader, (obj_object **)value);
    if (class == vm_known.object) return read_boxed(reader, read_class(reader), (obj_object **)value);
    if (class->kind == VM_CLASS_VECTOR) return read_vector(reader, class, (obj_array **)value);
    if (!vm_class_is(class, VM_CLASS_PRIMITIVE | VM_CLASS_ENUM) || class->size > sizeof(vm_slot))
        return malformed();
    meta_blob bytes = meta_read_bytes(&reader->cursor, class->size);
    if (reader->cursor.failed) return malformed();
    memcpy(value, bytes.bytes, class->size);
    return true;
}

static void create_instance(const corelib_module_argument *module, corelib_object_slot type BASE_UNUSED,
                            corelib_object_slot constructor_info, const uint8_t **position,
                            const uint8_t *end, uint32_t *named_count, corelib_object_slot result)
{
    vm_method *constructor = corelib_method_of(*constructor_info);
    const vm_signature *signature = constructor ? corelib_signature_of(constructor) : NULL;
    if (!signature) return;
    blob_reader reader = reader_at(module, *position, end);
    if (meta_read_u16(&reader.cursor) != META_ATTRIBUTE_PROLOG ||
        signature->count > reader.cursor.remaining) {
        malformed();
        return;
    }
    vm_slot arguments[signature->count + 1];
    for (uint32_t i = 0; i < signature->count; i++) {
        base_error error;
        vm_class *class = corelib_loaded(signature->parameters[i], &error);
        vm_slot value;
        if (!class || !read_value(&reader, class, &value)) return;
        vm_slots_from_value(&arguments[i], class, &value);
    }
    *named_count = reader.cursor.remaining ? meta_read_u16(&reader.cursor) : 0;
    *position = reader.cursor.next;
    if (reader.cursor.failed)
        malformed();
    else
        *result = vm_construct(constructor, arguments, signature->count);
}

static void read_named_argument(const corelib_module_argument *module, const uint8_t **position,
                                const uint8_t *end, corelib_string_slot name, corelib_bool *is_property,
                                corelib_object_slot type, corelib_object_slot value)
{
    blob_reader reader = reader_at(module, *position, end);
    uint8_t tag = meta_read_byte(&reader.cursor);
    *is_property = tag == META_ARGUMENT_PROPERTY;
    if (!*is_property && tag != META_ARGUMENT_FIELD) {
        malformed();
        return;
    }
    vm_class *class = read_class(&reader);
    if (class && read_string(&reader, name) && read_boxed(&reader, class, value)) *type = obj_type_of(class);
    *position = reader.cursor.next;
}

static corelib_bool parse_attribute_usage(const uint8_t *bytes, uint32_t size, uint32_t *targets,
                                          corelib_bool *allows_multiple, corelib_bool *is_inherited)
{
    meta_cursor cursor = meta_cursor_at((meta_blob){bytes, size});
    if (meta_read_u16(&cursor) != META_ATTRIBUTE_PROLOG) return false;
    *targets = meta_read_u32(&cursor);
    *allows_multiple = false;
    *is_inherited = true;
    for (uint32_t count = meta_read_u16(&cursor); count > 0; count--) {
        if (meta_read_byte(&cursor) != META_ARGUMENT_PROPERTY) return false;
        if (meta_read_byte(&cursor) != META_ELEMENT_BOOLEAN) return false;
        meta_blob name = meta_read_text(&cursor);
        if (manifest_text_is_named(name, MANIFEST_NAMES_ALLOW_MULTIPLE))
            *allows_multiple = meta_read_byte(&cursor);
        else if (manifest_text_is_named(name, MANIFEST_NAMES_INHERITED))
            *is_inherited = meta_read_byte(&cursor);
        else
            return false;
    }
    return !cursor.failed;
}

/* An attribute is hidden where its type is internal to another assembly, as a linker may leave one. Finer
 * rules of access were the compiler's to check. */
static corelib_bool is_visible_from(const corelib_type_argument *attribute_type,
                                    const vm_method *constructor BASE_UNUSED,
                                    const corelib_type_argument *decorated_type BASE_UNUSED,
                                    const corelib_module_argument *decorated_module)
{
    vm_class *class = corelib_class_of(attribute_type)->definition;
    bool is_internal = (class->attributes & META_TYPE_VISIBILITY_MASK) == META_TYPE_NOT_PUBLIC;
    return !is_internal ||
           vm_assembly_sees_internals(decorated_module->module->assembly, class->module->assembly);
}

const vm_routine corelib_custom_attribute_routines[] = {
    VM_ROUTINE("CustomAttribute_CreateCustomAttributeInstance", create_instance, 0),
    VM_ROUTINE("CustomAttribute_CreatePropertyOrFieldData", read_named_argument, 0),
    VM_ROUTINE("CustomAttribute_ParseAttributeUsageAttribute", parse_attribute_usage, 0),
    VM_ROUTINE("RuntimeMethodHandle_IsCAVisibleFromDecoratedType", is_visible_from, 0),
    VM_ROUTINES_END,
};
