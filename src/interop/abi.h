/* The C calling convention, for x86-64 System V and ARM64's AAPCS64: where arguments and results travel, and
 * the entry points through which C calls back. */
#ifndef GRAFT_INTEROP_ABI_H
#define GRAFT_INTEROP_ABI_H

#include "interop/type.h"

/* What an entry point saves for the call, and loads after it. entry_points.c knows these offsets. */
typedef struct native_registers {
    uint64_t words[8];
    uint64_t floats[8];
    void *result_address; /* Where the caller wants a result that travels in memory. */
    uint64_t result_words[2];
    uint64_t result_floats[4];
} native_registers;

enum {
    NATIVE_MOST_PARTS = 4
};

/* A value travels in parts, one a register, or else in memory. */
typedef struct native_location {
    uint8_t part_count; /* 0 for a type that is never in registers. */
    uint8_t part_size;
    uint8_t float_parts; /* A bit for each part. */
    bool in_registers;
    bool is_indirect;                     /* What travels is the address of a copy. */
    uint8_t registers[NATIVE_MOST_PARTS]; /* Offsets in native_registers. */
    uint32_t stack_offset;
} native_location;

/* What a signature has used up so far. Zeroed at its start. */
typedef struct native_allocator {
    uint32_t words;
    uint32_t floats;
    uint32_t stack_bytes;
} native_allocator;

/* The result first, and then each argument in order. */
native_location native_locate_result(native_allocator *allocator, const native_type *type);
native_location native_locate_argument(native_allocator *allocator, const native_type *type);

#define NATIVE_ENTRY_POINT_COUNT 8192
#define NATIVE_ENTRY_POINT_SIZE 16

/* Code. Each entry point calls native_callback_enter with its own index. */
extern const uint8_t native_entry_points[NATIVE_ENTRY_POINT_COUNT][NATIVE_ENTRY_POINT_SIZE] BASE_HIDDEN;
void native_callback_enter(uint32_t index, native_registers *registers, uint8_t *stack);

#endif
