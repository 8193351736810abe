/* The pool of C function pointers that callbacks use. Each loads its own index and jumps to common code,
 * which saves the argument registers as an interop_registers, calls interop_callback_enter, and loads the
 * results. The host's convention gives those two pieces of assembly. */
#ifndef GRAFT_INTEROP_CONVENTIONS_ENTRY_POINTS_H
#define GRAFT_INTEROP_CONVENTIONS_ENTRY_POINTS_H

#include "interop/abi.h"

_Static_assert(offsetof(interop_registers, floats) == 64 &&
                   offsetof(interop_registers, result_address) == 128 &&
                   offsetof(interop_registers, result_words) == 136 &&
                   offsetof(interop_registers, result_floats) == 152 && sizeof(interop_registers) == 184,
               "The conventions' assembly has these offsets");

#define INTEROP_TEXT_OF(number) #number
#define INTEROP_NUMBER(macro) INTEROP_TEXT_OF(macro)

/* For ELF. The first piece finds its index in .Lindex, and the second starts at .Lcommon. */
// clang-format off
#define INTEROP_DEFINE_ENTRY_POINTS(entry_point, common)             \
    __asm__(".pushsection .text\n"                                   \
            ".globl interop_entry_points\n"                          \
            ".hidden interop_entry_points\n"                         \
            ".type interop_entry_points, %function\n"                \
            ".balign " INTEROP_NUMBER(INTEROP_ENTRY_POINT_SIZE) "\n" \
            "interop_entry_points:\n"                                \
            ".cfi_startproc\n"                                       \
            ".set .Lindex, 0\n"                                      \
            ".rept " INTEROP_NUMBER(INTEROP_ENTRY_POINT_COUNT) "\n"  \
            entry_point                                              \
            ".balign " INTEROP_NUMBER(INTEROP_ENTRY_POINT_SIZE) "\n" \
            ".set .Lindex, .Lindex + 1\n"                            \
            ".endr\n"                                                \
            ".Lcommon:\n"                                            \
            common                                                   \
            ".cfi_endproc\n"                                         \
            ".size interop_entry_points, . - interop_entry_points\n" \
            ".popsection\n")
// clang-format on

#endif
