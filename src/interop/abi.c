#include "interop/abi.h"

#if defined(__x86_64__)
enum {
    WORD_REGISTERS = 6,
    IS_ARM64 = false
};
#elif defined(__aarch64__) && !defined(__APPLE__)
enum {
    WORD_REGISTERS = 8,
    IS_ARM64 = true
};
#else
#error "Graft does not know this platform's calling convention"
#endif

enum {
    FLOAT_REGISTERS = 8,
    LARGEST_IN_REGISTERS = 32 /* Four doubles, on ARM64. */
};

/* What the numbers within a small value are, as masks with a bit for each of its bytes. */
typedef struct byte_kinds {
    uint64_t integers;
    uint64_t singles;
    uint64_t doubles;
    bool is_misaligned;
    bool has_empty_struct; /* Its bytes are padding. */
    uint32_t last_offset;  /* Of the number that starts last. */
    bool last_is_float;
} byte_kinds;

static uint64_t byte_mask(uint32_t offset, uint32_t size)
{
    return (((uint64_t)1 << size) - 1) << offset;
}

/* A lone field counts as repeated if that would fill its struct, as it does in a fixed buffer. */
static uint32_t count_elements(const interop_layout *layout, const interop_field *field)
{
    bool fills = layout->field_count == 1 && !field->offset && layout->size % field->type.size == 0;
    return fills ? layout->size / field->type.size : 1;
}

static void survey(byte_kinds *kinds, const interop_type *type, uint32_t offset)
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
        *mask |= byte_mask(offset, type->size);
        kinds->is_misaligned |= offset % type->alignment != 0;
        if (offset < kinds->last_offset) return;
        kinds->last_offset = offset;
        kinds->last_is_float = !(kinds->integers >> offset & 1);
    }
}

/* Up to four floats of one kind take a register each, and .NET takes padding among or after them for more of
 * the same. Other values of up to 16 bytes are words. */
static interop_location split_for_arm64(const byte_kinds *kinds, uint32_t size)
{
    uint64_t floats = kinds->singles | kinds->doubles;
    uint8_t unit = kinds->singles ? 4 : 8;
    if (!kinds->integers && !(kinds->singles && kinds->doubles) && (floats & 1) && !kinds->is_misaligned &&
        !kinds->has_empty_struct && size % unit == 0 && size <= INTEROP_MOST_PARTS * unit)
        return (interop_location){
            .part_count = (uint8_t)(size / unit), .part_size = unit, .float_parts = 0xF};
    return (interop_location){.part_count = size <= 16 ? (uint8_t)((size + 7) / 8) : 0, .part_size = 8};
}

/* Each half of a value of up to 16 bytes is a float if it holds floats and nothing else. .NET takes padding
 * at the end for more of the last field, as it is in a struct that stands for a C array. */
static interop_location split_for_x86(const byte_kinds *kinds, uint32_t size)
{
    interop_location location = {.part_size = 8};
    if (size > 16 || kinds->is_misaligned) return location;
    uint64_t floats = kinds->singles | kinds->doubles, integers = kinds->integers;
    uint64_t tail = byte_mask(0, size);
    for (uint64_t used = floats | integers; used; used >>= 1)
        tail &= tail - 1;
    *(kinds->last_is_float ? &floats : &integers) |= tail;
    for (; location.part_count * 8U < size; location.part_count++) {
        uint64_t part = byte_mask(location.part_count * 8U, 8);
        if (!(integers & part) && (floats & part))
            location.float_parts |= (uint8_t)(1 << location.part_count);
    }
    return location;
}

static interop_location split(const interop_type *type)
{
    if (type->size > LARGEST_IN_REGISTERS) return (interop_location){0};
    byte_kinds kinds = {0};
    survey(&kinds, type, 0);
    return IS_ARM64 ? split_for_arm64(&kinds, type->size) : split_for_x86(&kinds, type->size);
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

interop_location interop_locate_result(interop_allocator *allocator, const interop_type *type)
{
    interop_location location = split(type);
    if (location.part_count || type->kind == INTEROP_VOID)
        assign(&location, &(interop_allocator){0}, offsetof(interop_registers, result_words),
               offsetof(interop_registers, result_floats));
    else if (!IS_ARM64)
        allocator->words++; /* ARM64 has a register just for the result's address. */
    return location;
}

interop_location interop_locate_argument(interop_allocator *allocator, const interop_type *type)
{
    interop_location location = split(type);
    uint32_t size = type->size;
    if (IS_ARM64 && !location.part_count) {
        location = (interop_location){.part_count = 1, .part_size = 8, .is_indirect = true};
        size = 8;
    }
    uint32_t floats = base_count_ones(location.float_parts & byte_mask(0, location.part_count));
    uint32_t words = location.part_count - floats;
    if (location.part_count && allocator->words + words <= WORD_REGISTERS &&
        allocator->floats + floats <= FLOAT_REGISTERS) {
        assign(&location, allocator, offsetof(interop_registers, words), offsetof(interop_registers, floats));
        return location;
    }
    /* On ARM64, later arguments do not fill the registers that this one passed over. */
    if (IS_ARM64 && floats) allocator->floats = FLOAT_REGISTERS;
    if (IS_ARM64 && words) allocator->words = WORD_REGISTERS;
    location.stack_offset = allocator->stack_bytes;
    allocator->stack_bytes += (uint32_t)base_align(size, 8);
    return location;
}
