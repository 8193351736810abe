/* BitArray's And, Or, Xor and Not, which CoreLib leaves to vector instructions. */
#include "corelib/corelib.h"
#include "vm/objects/object.h"

#include <string.h>

typedef struct bit_array {
    obj_object header;
    obj_array *bytes; /* A whole number of 32-bit words. */
    uint32_t length;
    uint32_t version;
} bit_array;

#define DEFINE(name, expression)                                                             \
    static bool name(bit_array **result, bit_array *self, const bit_array *other)            \
    {                                                                                        \
        if (!other || other->length != self->length) return false;                           \
        obj_array *target = self->bytes, *source = other->bytes;                             \
        size_t size = ((size_t)self->length + 31) / 32 * 4;                                  \
        if (size > target->length || size > source->length) return false;                    \
        for (size_t at = 0; at < size; at += 4) {                                            \
            uint32_t a = base_read32(target->data + at), b = base_read32(source->data + at); \
            memcpy(target->data + at, &(uint32_t){expression}, 4);                           \
        }                                                                                    \
        self->version++;                                                                     \
        *result = self;                                                                      \
        return true;                                                                         \
    }

DEFINE(intersect, (a & b))
DEFINE(unite, (a | b))
DEFINE(differ, (a ^ b))
DEFINE(invert, ~(a &b)) /* Both are the same array. */

#define ROW(name, function) \
    VM_ROUTINE("System.Collections.BitArray::Invoke<" name "BinaryOp>", function, CORELIB_SHORTCUT)

const vm_routine corelib_bit_array_routines[] = {
    ROW("And", intersect), ROW("Or", unite), ROW("Xor", differ), ROW("Not", invert), VM_ROUTINES_END,
};
