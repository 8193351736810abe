#include "interop/conventions/convention.h"

/* A lone field counts as repeated if that would fill its struct, as it does in a fixed buffer. */
static uint32_t count_elements(const interop_layout *layout, const interop_field *field)
{
    bool fills = layout->field_count == 1 && !field->offset && layout->size % field->type.size == 0;
    return fills ? layout->size / field->type.size : 1;
}

static void survey(interop_byte_kinds *kinds, const interop_type *type, uint32_t offset)
{
    if (type->kind == INTEROP_INLINE_ARRAY) {
        for (uint32_t i = 0; i < type->count; i++)
            survey(kinds, type->element, offset + i * type->element->size);
    } else if (type->kind == INTEROP_STRUCT || type->kind == INTEROP_INLINE_CLASS) {
        kinds->has_empty_struct |= !type->layout->field_count;
        for (uint32_t i = 0; i < type->layout->field_count; i++) {
            const interop_field *field = &type->layout->fields[i];
            for (uint32_t n = 0; n < count_elements(type->layout, field); n++)
                survey(kinds, &field->type, offset + field->offset + n * field->type.size);
        }
    } else if (type->kind != INTEROP_VOID) {
        uint64_t *mask = type->storage == VM_STORAGE_R4   ? &kinds->singles
                         : type->storage == VM_STORAGE_R8 ? &kinds->doubles
                                                          : &kinds->integers;
        *mask |= interop_byte_mask(offset, type->size);
        kinds->is_misaligned |= offset % type->alignment != 0;
        if (offset < kinds->last_offset) return;
        kinds->last_offset = offset;
        kinds->last_is_float = !(kinds->integers >> offset & 1);
    }
}

interop_byte_kinds interop_survey(const interop_type *type)
{
    BASE_ASSERT(type->size < 64);
    interop_byte_kinds kinds = {0};
    survey(&kinds, type, 0);
    return kinds;
}

uint32_t interop_count_floats(const interop_location *location)
{
    return base_count_ones(location->float_parts & interop_byte_mask(0, location->part_count));
}

static void assign(interop_location *location, interop_allocator *allocator, size_t words, size_t floats)
{
    location->in_registers = true;
    for (unsigned i = 0; i < location->part_count; i++) {
        bool is_float = location->float_parts >> i & 1;
        size_t offset = is_float ? floats + sizeof(uint64_t) * allocator->floats++
                                 : words + sizeof(uint64_t) * allocator->words++;
        location->registers[i] = (uint8_t)offset;
    }
}

void interop_place_result(interop_location *location)
{
    assign(location, &(interop_allocator){0}, offsetof(interop_registers, result_words),
           offsetof(interop_registers, result_floats));
}

bool interop_place_in_registers(interop_location *location, interop_allocator *allocator,
                                uint32_t word_registers, uint32_t float_registers)
{
    uint32_t floats = interop_count_floats(location), words = location->part_count - floats;
    if (allocator->words + words > word_registers || allocator->floats + floats > float_registers)
        return false;
    assign(location, allocator, offsetof(interop_registers, words), offsetof(interop_registers, floats));
    return true;
}

void interop_place_on_stack(interop_location *location, interop_allocator *allocator, uint32_t size)
{
    location->stack_offset = allocator->stack_bytes;
    allocator->stack_bytes += (uint32_t)base_align(size, 8);
}
