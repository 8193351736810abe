/* Names in reflection's format: "Game.Pool`1+Slot[[Game.Loot, Game, Version=1.0.0.0, ...]][]". */
#include "corelib/reflection/reflection.h"
#include "vm/loader/patch.h"

#include "base/hash.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "vm/objects/invoke.h"

/* TypeNameFormatFlags. */
enum {
    FORMAT_NAMESPACE = 1 << 0,
    FORMAT_QUALIFIED_ARGUMENTS = 1 << 1,
    FORMAT_ASSEMBLY = 1 << 2,
};

static bool append_type(base_text *text, vm_class *class, unsigned format);

static void append_escaped(base_text *text, const char *name)
{
    for (; *name; name++) {
        if (strchr(",[]&*+\\", *name)) base_text_append_char(text, '\\');
        base_text_append_char(text, *name);
    }
}

static void append_full_name(base_text *text, const meta_image *image, meta_token type, int depth)
{
    meta_token enclosing = meta_enclosing_type(image, type);
    if (enclosing && depth < BASE_MAX_NESTING_DEPTH) {
        append_full_name(text, image, enclosing, depth + 1);
        base_text_append_char(text, '+');
    }
    const char *name_space = meta_current_namespace(image, type);
    if (*name_space) {
        append_escaped(text, name_space);
        base_text_append_char(text, '.');
    }
    append_escaped(text, meta_current_name(image, type));
}

static bool append_assembly(base_text *text, vm_assembly *assembly)
{
    static vm_corelib_name get_full_name =
        VM_CORELIB_METHOD("System.Reflection.RuntimeAssembly", "get_FullName", 0);
    vm_slot self = {.object = vm_assembly_object(assembly)};
    const obj_string *name = self.object ? corelib_call(&get_full_name, &self, 1) : NULL;
    if (!name) return false;
    base_text_append(text, ", ");
    base_text_append_utf16(text, name->characters, name->length);
    return true;
}

static bool append_arguments(base_text *text, const vm_class_list *arguments, unsigned format)
{
    base_text_append_char(text, '[');
    for (uint32_t i = 0; arguments && i < arguments->count; i++) {
        vm_class *argument = arguments->items[i];
        bool qualified = (format & FORMAT_QUALIFIED_ARGUMENTS) && argument->kind != VM_CLASS_PARAMETER;
        if (i > 0) base_text_append_char(text, ',');
        if (qualified) base_text_append_char(text, '[');
        if (!append_type(text, argument,
                         qualified ? format | FORMAT_NAMESPACE | FORMAT_ASSEMBLY : format & FORMAT_NAMESPACE))
            return false;
        if (qualified) base_text_append_char(text, ']');
    }
    base_text_append_char(text, ']');
    return true;
}

static bool append_named_type(base_text *text, const vm_class *class, unsigned format)
{
    const vm_class *definition = class->definition;
    if (!(format & FORMAT_NAMESPACE)) {
        append_escaped(text, vm_class_current_name(definition));
        return true;
    }
    append_full_name(text, definition->module->image, definition->token, 0);
    if (!class->arguments || (class == definition && (format & FORMAT_QUALIFIED_ARGUMENTS))) return true;
    return append_arguments(text, class->arguments, format);
}

static bool append_function_pointer(base_text *text, const vm_signature *signature, unsigned format)
{
    if (!(format & FORMAT_NAMESPACE)) return true;
    if (!append_type(text, signature->result, format)) return false;
    base_text_append_char(text, '(');
    for (uint32_t i = 0; i < signature->count; i++) {
        if (i > 0) base_text_append(text, ", ");
        if (!append_type(text, signature->parameters[i], format)) return false;
    }
    base_text_append_char(text, ')');
    return true;
}

static void append_suffix(base_text *text, const vm_class *class)
{
    if (!vm_class_is_array(class)) {
        base_text_append_char(text, class->kind == VM_CLASS_POINTER ? '*' : '&');
        return;
    }
    base_text_append(text, class->kind == VM_CLASS_ARRAY && class->rank == 1 ? "[*" : "[");
    for (int i = 1; i < class->rank; i++)
        base_text_append_char(text, ',');
    base_text_append_char(text, ']');
}

static bool append_type(base_text *text, vm_class *class, unsigned format)
{
    unsigned inner_format = format & ~(unsigned)FORMAT_ASSEMBLY;
    if (class->kind == VM_CLASS_FUNCTION_POINTER)
        return append_function_pointer(text, class->signature, inner_format);
    if (class->kind >= VM_CLASS_PARAMETER) {
        append_escaped(text, class->name);
        return true;
    }
    if (class->kind <= VM_CLASS_INSTANCE) {
        if (!append_named_type(text, class, format)) return false;
    } else {
        if (!append_type(text, class->element, inner_format)) return false;
        append_suffix(text, class);
    }
    return !(format & FORMAT_ASSEMBLY) || !class->module || append_assembly(text, class->module->assembly);
}

static void construct_name(const corelib_type_argument *type, uint32_t format, corelib_string_slot result)
{
    base_text text = {0};
    append_type(&text, corelib_class_of(type), format);
    *result = corelib_string_from_text(&text);
}

static void construct_instantiation(const vm_method *method, uint32_t format, corelib_string_slot result)
{
    base_text text = {0};
    append_arguments(&text, method->arguments, format);
    *result = corelib_string_from_text(&text);
}

/* A type with no GuidAttribute gets a hash of its name, as in .NET, though not the same one. */
static void guid_from_name(const vm_class *class, meta_guid *guid)
{
    base_text text = {0};
    base_text_printf(&text, "%s ", class->module->assembly->name);
    append_full_name(&text, class->module->image, class->definition->token, 0);
    base_fingerprint hash = base_fingerprint_string(base_text_string(&text));
    memcpy(guid, &hash, sizeof hash);
    if (text.failed) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    base_text_free(&text);
}

static void get_guid(const vm_class *class, meta_guid *guid)
{
    static vm_corelib_name parse = VM_CORELIB_OVERLOAD("System.Guid", "Parse", 1, "String");
    const meta_image *image = class->module->image;
    meta_token attribute = manifest_find_attribute(image, class->definition->token, MANIFEST_GUID_ATTRIBUTE);
    if (!attribute) {
        guid_from_name(class, guid);
        return;
    }
    meta_cursor arguments = meta_attribute_arguments(image, attribute);
    vm_slot text = {.pointer = corelib_string_from_bytes(meta_read_text(&arguments))};
    vm_method *method = text.pointer ? vm_corelib_method(&parse) : NULL;
    vm_slot parsed[2];
    if (method && vm_invoke(method, &text, 1, parsed)) memcpy(guid, parsed, sizeof *guid);
}

static corelib_bool equal_ignoring_case(const uint8_t *left, const uint8_t *right, int32_t size)
{
    return corelib_equal_ignoring_case((meta_blob){left, (uint32_t)size}, (meta_blob){right, (uint32_t)size});
}

static uint8_t ascii_lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

bool corelib_equal_ignoring_case(meta_blob left, meta_blob right)
{
    static vm_corelib_name lower = VM_CORELIB_METHOD("System.String", "ToLowerInvariant", 0);
    if (left.size != right.size) return false;
    uint32_t same = 0;
    while (same < left.size && ascii_lower(left.bytes[same]) == ascii_lower(right.bytes[same]))
        same++;
    if (same == left.size) return true;
    if (left.bytes[same] < 0x80 || right.bytes[same] < 0x80) return false;

    const obj_string *lowered[2];
    for (int i = 0; i < 2; i++) {
        vm_slot text = {.pointer = corelib_string_from_bytes(i ? right : left)};
        lowered[i] = text.pointer ? corelib_call(&lower, &text, 1) : NULL;
        if (!lowered[i]) return false;
    }
    return lowered[0]->length == lowered[1]->length &&
           memcmp(lowered[0]->characters, lowered[1]->characters, lowered[0]->length * sizeof(uint16_t)) == 0;
}

const vm_routine corelib_type_name_routines[] = {
    VM_ROUTINE("MdUtf8String_EqualsCaseInsensitive", equal_ignoring_case, 0),
    VM_ROUTINE("ReflectionInvocation_GetGuid", get_guid, 0),
    VM_ROUTINE("RuntimeMethodHandle_ConstructInstantiation", construct_instantiation, 0),
    VM_ROUTINE("RuntimeTypeHandle_ConstructName", construct_name, 0),
    VM_ROUTINES_END,
};
