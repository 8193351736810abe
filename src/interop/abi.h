/* The target's C calling convention, as one of the files in conventions/ has it: where arguments and results
 * travel, and the entry points through which C calls back. */
#ifndef GRAFT_INTEROP_ABI_H
#define GRAFT_INTEROP_ABI_H

#include "interop/type.h"

/* What an entry point saves for the call, and loads after it. Its assembly knows these offsets. */
typedef struct interop_registers {
    uint64_t words[8];
    uint64_t floats[8];
    void *result_address; /* Where the caller wants a result that travels in memory. */
    uint64_t result_words[2];
    uint64_t result_floats[4];
} interop_registers;

enum {
    INTEROP_MOST_PARTS = 4
};

/* A value travels in parts, one a register, or else in memory. */
typedef struct interop_location {
    uint8_t part_count; /* 0 for a type that is never in registers. */
    uint8_t part_size;
    uint8_t float_parts; /* A bit for each part. */
    bool in_registers;
    bool is_indirect;                      /* What travels is the address of a copy. */
    uint8_t registers[INTEROP_MOST_PARTS]; /* Offsets in interop_registers. */
    uint32_t stack_offset;
} interop_location;

/* What a signature has used up so far. Zeroed at its start. */
typedef struct interop_allocator {
    uint32_t words;
    uint32_t floats;
    uint32_t stack_bytes;
    bool is_packed; /* Something is on the stack, where this convention has no slots of 8 bytes. */
} interop_allocator;

/* The result first, and then each argument in order. */
interop_location interop_locate_result(interop_allocator *allocator, const interop_type *type);
interop_location interop_locate_argument(interop_allocator *allocator, const interop_type *type);
/* Whether a member function of C++ returns every struct, however small, through an address that it takes
 * after `this`. */
bool interop_result_follows_this(void);

#define INTEROP_ENTRY_POINT_COUNT 8192
#define INTEROP_ENTRY_POINT_SIZE 16

/* Code. Each entry point calls interop_callback_enter with its own index. */
extern const uint8_t interop_entry_points[INTEROP_ENTRY_POINT_COUNT][INTEROP_ENTRY_POINT_SIZE] BASE_HIDDEN;
void interop_callback_enter(uint32_t index, interop_registers *registers, uint8_t *stack);

#endif
