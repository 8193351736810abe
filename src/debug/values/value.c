#include "debug/values/value.h"

#include "vm/exceptions/exception.h"
#include "vm/types/name.h"

#include <math.h>

debug_value debug_fail(debug_evaluation *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!self->has_failed) base_fail_list(&self->error, BASE_ERROR_ARGUMENT, format, arguments);
    va_end(arguments);
    self->has_failed = true;
    return (debug_value){0};
}

debug_value debug_fail_with(debug_evaluation *self, const base_error *cause)
{
    static vm_corelib_name message_field = VM_CORELIB_FIELD("System.Exception", "_message");
    obj_object *exception = vm_exception_take();
    if (self->is_cancelled && BASE_LOAD_ACQUIRE(self->is_cancelled))
        return debug_fail(self, "The evaluation took too long, and was stopped");
    if (!exception) return debug_fail(self, "%s", cause ? cause->message : "Out of memory");
    const obj_string *message = *(obj_string **)vm_corelib_field_in(exception, &message_field);
    base_text text = {0};
    vm_class_print(&text, exception->class);
    if (message) base_text_append(&text, ": ");
    if (message) base_text_append_utf16(&text, message->characters, message->length);
    debug_fail(self, "%s", base_text_string(&text));
    base_text_free(&text);
    return (debug_value){0};
}

debug_type_name debug_name_of(const vm_class *type)
{
    debug_type_name name = {"null"};
    if (!type) return name;
    base_text text = {0};
    vm_class_spell(&text, type, VM_SPELL_AS_CSHARP);
    size_t length = BASE_MIN(text.length, sizeof name.text - 1);
    memcpy(name.text, base_text_string(&text), length);
    name.text[length] = '\0';
    base_text_free(&text);
    return name;
}

/* ---- Making and reading values ---- */

obj_object *debug_object_of(const debug_value *value)
{
    return value->type && debug_is_reference(value) ? *(obj_object *const *)debug_bytes(value) : NULL;
}

debug_value debug_boolean(bool truth)
{
    return (debug_value){.type = vm_known.boolean, .slot.u8 = truth};
}

debug_value debug_reference(obj_object *object)
{
    if (!object) return (debug_value){0};
    bool is_box = vm_class_is(object->class, VM_CLASS_VALUE_TYPE);
    return (debug_value){.type = is_box ? vm_known.object : object->class, .slot.object = object};
}

debug_value debug_made(debug_evaluation *self, void *object)
{
    return object ? debug_reference(object) : debug_fail_with(self, NULL);
}

static bool load(debug_evaluation *self, vm_class *type)
{
    base_error error;
    if (self->has_failed) return false;
    if (vm_class_is(type, VM_CLASS_OPEN | VM_CLASS_SHARED))
        debug_fail(self, "The type arguments of %s are not known here", debug_name_of(type).text);
    else if (!vm_class_load(type, &error))
        debug_fail_with(self, &error);
    return !self->has_failed;
}

debug_value debug_variable(debug_evaluation *self, vm_class *type, void *address)
{
    if (self->has_failed) return (debug_value){0};
    if (type->kind == VM_CLASS_BYREF) {
        address = *(void **)address;
        type = type->element;
    }
    if (obj_is_near_null(address)) return debug_fail(self, "It refers to nothing");
    return load(self, type) ? (debug_value){type, address, .is_variable = true} : (debug_value){0};
}

debug_value debug_zero(debug_evaluation *self, vm_class *type)
{
    if (!load(self, type)) return (debug_value){0};
    if (type->storage != VM_STORAGE_STRUCT) return (debug_value){.type = type};
    /* The address keeps the box alive. */
    obj_object *box = obj_new(type);
    return box ? (debug_value){.type = type, .address = obj_data(box)} : debug_fail_with(self, NULL);
}

debug_value debug_type(debug_evaluation *self, vm_class *type)
{
    return load(self, type) ? (debug_value){.type = type, .is_type = true} : (debug_value){0};
}

debug_value debug_constant(debug_evaluation *self, vm_class *type, meta_element element, meta_blob bytes)
{
    if (!load(self, type)) return (debug_value){0};
    if (element == META_ELEMENT_STRING) {
        obj_string *text = obj_string_intern(type->context, bytes.bytes, bytes.size / sizeof(uint16_t));
        return debug_made(self, text);
    }
    if (element < META_ELEMENT_BOOLEAN || element > META_ELEMENT_R8) return debug_zero(self, type);
    debug_value value = {.type = vm_known_element(element), .is_constant = true};
    if (bytes.size < value.type->size) return debug_fail(self, "The constant is damaged");
    memcpy(&value.slot, bytes.bytes, value.type->size);
    return value.type == type ? value : debug_convert(self, value, type, true);
}

debug_value debug_decimal(debug_evaluation *self, uint32_t flags, uint32_t high, uint64_t low)
{
    static vm_corelib_name name = VM_CORELIB_CLASS("System.Decimal");
    vm_class *type = vm_corelib_class(&name);
    debug_value value = type ? debug_zero(self, type) : debug_fail_with(self, NULL);
    const uint64_t words[] = {(uint64_t)high << 32 | flags, low};
    if (value.address) memcpy(value.address, words, sizeof words);
    return value;
}

debug_value debug_copy(debug_evaluation *self, debug_value value)
{
    if (!value.address) return value;
    debug_value copy = debug_zero(self, value.type);
    if (copy.address)
        gc_move(copy.address, value.address, value.type->size);
    else if (copy.type)
        memcpy(&copy.slot, value.address, value.type->size);
    return copy;
}

debug_value debug_actual(debug_value value)
{
    if (value.is_type || value.is_base || !value.type) return value;
    obj_object *object = debug_object_of(&value);
    if (object && vm_class_is(object->class, VM_CLASS_VALUE_TYPE))
        return (debug_value){object->class, obj_data(object), .is_variable = true};
    if (object) return debug_reference(object);
    if (!vm_class_is(value.type, VM_CLASS_NULLABLE)) return value;
    if (!*(const bool *)value.address) return (debug_value){0};
    return (debug_value){.type = value.type->arguments->items[0],
                         .address = (uint8_t *)value.address + value.type->nullable_value_offset};
}

bool debug_is_upcast(debug_value value)
{
    const obj_object *object = debug_object_of(&value);
    return object && object->class != value.type && !vm_class_is(object->class, VM_CLASS_VALUE_TYPE) &&
           !vm_class_is_array(object->class);
}

obj_object *debug_box(debug_evaluation *self, debug_value value)
{
    if (self->has_failed || debug_is_reference(&value)) return debug_object_of(&value);
    if (!vm_class_is(value.type, VM_CLASS_VALUE_TYPE) || value.type->storage == VM_STORAGE_VOID ||
        value.type->layout_flags & VM_LAYOUT_BYREF_LIKE) {
        debug_fail(self, "A value of type %s cannot be boxed", debug_name_of(value.type).text);
        return NULL;
    }
    obj_object *box = obj_box(value.type, debug_bytes(&value));
    if (vm_exception_is_pending()) debug_fail_with(self, NULL);
    return box;
}

void debug_assign(debug_evaluation *self, debug_value target, debug_value value)
{
    if (!target.is_variable) debug_fail(self, "That cannot be assigned");
    value = debug_convert(self, value, target.type, false);
    if (!self->has_failed) gc_move(target.address, debug_bytes(&value), target.type->size);
}

/* ---- Numbers ---- */

bool debug_is_number(const vm_class *type)
{
    return type && vm_class_is(type, VM_CLASS_PRIMITIVE | VM_CLASS_ENUM) && type != vm_known.boolean;
}

debug_number debug_number_of(const debug_value *value)
{
    vm_slot bits = {0};
    memcpy(&bits, debug_bytes(value), value->type->size);
    switch (value->type->storage) {
    case VM_STORAGE_I1: return (debug_number){.kind = META_ELEMENT_I4, .integer = (uint64_t)(int8_t)bits.u4};
    case VM_STORAGE_I2: return (debug_number){.kind = META_ELEMENT_I4, .integer = (uint64_t)(int16_t)bits.u4};
    case VM_STORAGE_U4: return (debug_number){.kind = META_ELEMENT_U4, .integer = bits.u4};
    case VM_STORAGE_I8: return (debug_number){.kind = META_ELEMENT_I8, .integer = bits.u8};
    case VM_STORAGE_U8: return (debug_number){.kind = META_ELEMENT_U8, .integer = bits.u8};
    case VM_STORAGE_R4: return (debug_number){.kind = META_ELEMENT_R4, .real = bits.r4};
    case VM_STORAGE_R8: return (debug_number){.kind = META_ELEMENT_R8, .real = bits.r8};
    default: return (debug_number){.kind = META_ELEMENT_I4, .integer = (uint64_t)bits.i4};
    }
}

/* As .NET does: to the nearest that a type of at least 32 bits has. */
static uint64_t saturate(double real, vm_storage storage)
{
    if (isnan(real)) return 0;
    if (storage == VM_STORAGE_U8) return real <= 0 ? 0 : real >= 0x1p64 ? UINT64_MAX : (uint64_t)real;
    if (storage == VM_STORAGE_U4) return (uint64_t)fmin(fmax(real, 0), UINT32_MAX);
    if (storage != VM_STORAGE_I8) return (uint64_t)(int64_t)fmin(fmax(real, INT32_MIN), INT32_MAX);
    return real >= 0x1p63 ? INT64_MAX : (uint64_t)(int64_t)fmax(real, -0x1p63);
}

debug_value debug_from_number(vm_class *type, debug_number number)
{
    debug_value value = {.type = type};
    bool is_unsigned = number.kind == META_ELEMENT_U8;
    if (type->storage == VM_STORAGE_R4) {
        value.slot.r4 = debug_is_real(number) ? (float)number.real
                        : is_unsigned         ? (float)number.integer
                                              : (float)(int64_t)number.integer;
    } else if (type->storage == VM_STORAGE_R8) {
        value.slot.r8 = debug_is_real(number) ? number.real
                        : is_unsigned         ? (double)number.integer
                                              : (double)(int64_t)number.integer;
    } else {
        uint64_t bits = debug_is_real(number) ? saturate(number.real, type->storage) : number.integer;
        memcpy(&value.slot, &bits, type->size);
    }
    return value;
}
