/* BitArray's And, Or, Xor and Not, which CoreLib leaves to vector instructions. */
#include "corelib/corelib.h"
#include "vm/mirrors.h"
#include "vm/objects/object.h"

#include <string.h>

#define DEFINE(name, expression)                                                             \
    static bool name(vm_mirror_bit_array **result, vm_mirror_bit_array *self,                \
                     const vm_mirror_bit_array *other)                                       \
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
