/* What the calling conventions share. Each is compiled for every machine, but for its entry points. */
#ifndef GRAFT_INTEROP_CONVENTIONS_CONVENTION_H
#define GRAFT_INTEROP_CONVENTIONS_CONVENTION_H

#include "interop/abi.h"

/* As the functions of abi.h that have these names. */
typedef struct interop_convention {
    interop_location (*locate_result)(interop_allocator *allocator, const interop_type *type);
    interop_location (*locate_argument)(interop_allocator *allocator, const interop_type *type);
    bool result_follows_this;
} interop_convention;

extern const interop_convention interop_system_v, interop_aapcs64, interop_apple_arm64, interop_win64;

/* What the numbers within a small value are, as masks with a bit for each of its bytes. */
typedef struct interop_byte_kinds {
    uint64_t integers;
    uint64_t singles;
    uint64_t doubles;
    bool is_misaligned;
    bool has_empty_struct; /* Its bytes are padding. */
    uint32_t last_offset;  /* Of the number that starts last. */
    bool last_is_float;
} interop_byte_kinds;

BASE_INLINE uint64_t interop_byte_mask(uint32_t offset, uint32_t size)
{
    return (((uint64_t)1 << size) - 1) << offset;
}

/* The type has fewer than 64 bytes. */
interop_byte_kinds interop_survey(const interop_type *type);

/* How many of its parts travel in float registers. */
uint32_t interop_count_floats(const interop_location *location);
void interop_place_result(interop_location *location);
/* Gives each part the next register of its kind. If too few are left it takes none, and returns false. */
bool interop_place_in_registers(interop_location *location, interop_allocator *allocator,
                                uint32_t word_registers, uint32_t float_registers);
/* In slots of 8 bytes. */
void interop_place_on_stack(interop_location *location, interop_allocator *allocator, uint32_t size);

#endif
