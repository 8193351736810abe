#include "interop/packed.h"

#include "interop/convert.h"

#include <string.h>

static uint8_t *place_of(uint64_t *image, const interop_location *location, unsigned part)
{
    return location->in_registers ? (uint8_t *)image + location->registers[part]
                                  : (uint8_t *)(image + INTEROP_IMAGE_STACK) + location->stack_offset;
}

void interop_image_put_address(uint64_t *image, const interop_location *location, const void *address)
{
    memcpy(place_of(image, location, 0), (const void *)&address, sizeof address);
}

void interop_image_put(uint64_t *image, const interop_location *location, const interop_type *type,
                       const void *value)
{
    if (location->is_indirect) {
        interop_image_put_address(image, location, value);
    } else if (!location->in_registers) {
        memcpy(place_of(image, location, 0), value, type->size);
    } else if (type->storage < VM_STORAGE_I4) {
        int64_t extended = interop_read_integer(value, type->storage);
        memcpy(place_of(image, location, 0), &extended, sizeof extended);
    } else {
        for (unsigned part = 0; part < location->part_count; part++)
            memcpy(place_of(image, location, part),
                   (const uint8_t *)value + (size_t)part * location->part_size, location->part_size);
    }
}
