#include "interop/text.h"

#include "base/os/foreign.h"
#include "base/unicode.h"
#include "interop/managed.h"
#include "vm/exceptions/exception.h"

#include <string.h>

static size_t unit_size(const interop_type *type)
{
    return type->is_utf16 ? 2 : 1;
}

static size_t narrow(const interop_type *type, const uint16_t *units, size_t count, char *output)
{
    return (type->is_utf8 ? base_utf16_to_utf8 : base_utf16_to_ansi)(units, count, output);
}

static obj_string *widen(const interop_type *type, const char *bytes, size_t size)
{
    if (type->is_utf8) return obj_string_from_utf8_bytes(bytes, size);
    obj_string *string = obj_string_new((int64_t)base_ansi_to_utf16(bytes, size, NULL));
    if (string && size) base_ansi_to_utf16(bytes, size, string->characters);
    return string;
}

void *interop_memory_new(size_t count, size_t size)
{
    void *memory = base_foreign_allocate(BASE_MAX(count, 1), BASE_MAX(size, 1));
    if (!memory) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return memory;
}

void *interop_text_new(const interop_type *type, const obj_string *string)
{
    size_t units = type->is_utf16 ? string->length : narrow(type, string->characters, string->length, NULL);
    void *memory = interop_memory_new(units + 1, unit_size(type));
    if (memory) interop_text_write(type, string, memory, SIZE_MAX);
    return memory;
}

/* How many of the string's first units make whole characters that fit in `room` bytes. */
static size_t count_fitting(const interop_type *type, const obj_string *string, size_t room)
{
    if (string->length <= room / INTEROP_MOST_BYTES_PER_UNIT) return string->length;
    size_t count = 0;
    while (count < string->length) {
        base_scalar scalar = base_utf16_read(string->characters + count, string->length - count);
        size_t bytes = narrow(type, string->characters + count, (size_t)scalar.length, NULL);
        if (bytes > room) break;
        room -= bytes;
        count += (size_t)scalar.length;
    }
    return count;
}

void interop_text_write(const interop_type *type, const obj_string *string, void *memory, size_t units)
{
    char *bytes = memory;
    size_t size;
    if (type->is_utf16) {
        size = BASE_MIN(string->length, units - 1) * sizeof(uint16_t);
        memcpy(bytes, string->characters, size);
    } else {
        size = narrow(type, string->characters, count_fitting(type, string, units - 1), bytes);
    }
    memset(bytes + size, 0, unit_size(type));
}

obj_string *interop_text_read(const interop_type *type, const void *memory, size_t units)
{
    const char *bytes = memory;
    size_t length = 0;
    if (type->is_utf16) {
        while (length < units && base_read16(bytes + 2 * length))
            length++;
        return obj_string_from_utf16(memory, length);
    }
    return widen(type, bytes, units == SIZE_MAX ? strlen(bytes) : strnlen(bytes, units));
}

void *interop_builder_new_buffer(const interop_type *type, obj_object *builder,
                                 interop_conversion *conversion)
{
    static vm_corelib_name get_capacity = VM_CORELIB_METHOD("System.Text.StringBuilder", "get_Capacity", 0);
    vm_slot capacity;
    if (!INTEROP_INVOKE(&get_capacity, &capacity, {.object = builder})) return NULL;
    conversion->length = (size_t)capacity.u4 * (type->is_utf16 ? 1 : INTEROP_MOST_BYTES_PER_UNIT) + 1;
    return interop_memory_new(conversion->length, unit_size(type));
}

bool interop_builder_write(const interop_type *type, obj_object *builder, void *memory, size_t units)
{
    static vm_corelib_name to_string = VM_CORELIB_METHOD("System.Text.StringBuilder", "ToString", 0);
    vm_slot text;
    if (!INTEROP_INVOKE(&to_string, &text, {.object = builder})) return false;
    interop_text_write(type, text.pointer, memory, units);
    return true;
}

bool interop_builder_read(const interop_type *type, const void *memory, size_t units, obj_object *builder)
{
    static vm_corelib_name replace =
        VM_CORELIB_METHOD("System.Text.StringBuilder", "ReplaceBufferInternal", 2);
    obj_string *text = interop_text_read(type, memory, units);
    return text && INTEROP_INVOKE(&replace, NULL, {.object = builder}, {.pointer = text->characters},
                                  {.u4 = text->length});
}
