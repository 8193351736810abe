/* Calls whose arguments are packed on the stack, as on Apple's ARM64.
 *
 * libffi packs small structs otherwise than Clang does. So it is given an image of the call, a word for each
 * argument register and then the stack's own words, which it passes on unchanged under any convention of
 * ARM64. */
#ifndef GRAFT_INTEROP_PACKED_H
#define GRAFT_INTEROP_PACKED_H

#include "interop/abi.h"

enum {
    /* In words. The registers are as in interop_registers. */
    INTEROP_IMAGE_FLOATS = offsetof(interop_registers, floats) / sizeof(uint64_t),
    INTEROP_IMAGE_STACK = offsetof(interop_registers, result_address) / sizeof(uint64_t),
};

BASE_INLINE uint32_t interop_image_words(uint32_t stack_size)
{
    return INTEROP_IMAGE_STACK + (uint32_t)(base_align(stack_size, sizeof(uint64_t)) / sizeof(uint64_t));
}

/* `value` can be read up to a multiple of 8 bytes. If it is passed indirectly, it is the callee's copy. */
void interop_image_put(uint64_t *image, const interop_location *location, const interop_type *type,
                       const void *value);
void interop_image_put_address(uint64_t *image, const interop_location *location, const void *address);

#endif
