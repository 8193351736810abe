/* The pool of C function pointers that callbacks use. Each loads its own index and jumps to common code,
 * which saves the argument registers as an interop_registers, calls interop_callback_enter, and loads the
 * results. The host's convention gives those two pieces of assembly. */
#ifndef GRAFT_INTEROP_CONVENTIONS_ENTRY_POINTS_H
#define GRAFT_INTEROP_CONVENTIONS_ENTRY_POINTS_H

#include "base/os/assembly.h"
#include "interop/abi.h"

_Static_assert(offsetof(interop_registers, floats) == 64 &&
                   offsetof(interop_registers, result_address) == 128 &&
                   offsetof(interop_registers, result_words) == 136 &&
                   offsetof(interop_registers, result_floats) == 152 && sizeof(interop_registers) == 184,
               "The conventions' assembly has these offsets");

#define INTEROP_TEXT_OF(number) #number
#define INTEROP_NUMBER(macro) INTEROP_TEXT_OF(macro)

/* For ELF and Mach-O. The first piece finds its index in INTEROP_INDEX, and the second starts at
 * INTEROP_COMMON. */
#define INTEROP_INDEX BASE_ASM_LOCAL("index")
#define INTEROP_COMMON BASE_ASM_LOCAL("common")
// clang-format off
#define INTEROP_DEFINE_ENTRY_POINTS(entry_point, common)             \
    __asm__(BASE_ASM_START("interop_entry_points")                   \
            ".set " INTEROP_INDEX ", 0\n"                            \
            ".rept " INTEROP_NUMBER(INTEROP_ENTRY_POINT_COUNT) "\n"  \
            entry_point                                              \
            ".balign " INTEROP_NUMBER(INTEROP_ENTRY_POINT_SIZE) "\n" \
            ".set " INTEROP_INDEX ", " INTEROP_INDEX " + 1\n"        \
            ".endr\n"                                                \
            INTEROP_COMMON ":\n"                                     \
            common                                                   \
            BASE_ASM_END("interop_entry_points"))
// clang-format on

#endif
