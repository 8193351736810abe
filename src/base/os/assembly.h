/* What ELF and Mach-O spell differently in a function that is written in assembly. */
#ifndef GRAFT_BASE_OS_ASSEMBLY_H
#define GRAFT_BASE_OS_ASSEMBLY_H

/* Each takes a name as a string. A local label starts no new function, and stays out of the object's symbols.
 * What START defines is hidden outside the library. Windows has only SYMBOL. */
// clang-format off
#ifdef __APPLE__
#define BASE_ASM_SYMBOL(name) "_" name
#define BASE_ASM_LOCAL(name) "L" name
#define BASE_ASM_START(name)                                  \
    ".pushsection __TEXT,__text,regular,pure_instructions\n"  \
    ".globl _" name "\n"                                      \
    ".private_extern _" name "\n"                             \
    ".balign 16\n"                                            \
    "_" name ":\n"                                            \
    ".cfi_startproc\n"
#define BASE_ASM_END(name) \
    ".cfi_endproc\n"       \
    ".popsection\n"
#else
#define BASE_ASM_SYMBOL(name) name
#define BASE_ASM_LOCAL(name) ".L" name
#define BASE_ASM_START(name)        \
    ".pushsection .text\n"          \
    ".globl " name "\n"             \
    ".hidden " name "\n"            \
    ".type " name ", %function\n"   \
    ".balign 16\n"                  \
    name ":\n"                      \
    ".cfi_startproc\n"
#define BASE_ASM_END(name)              \
    ".cfi_endproc\n"                    \
    ".size " name ", . - " name "\n"    \
    ".popsection\n"
#endif
// clang-format on

#endif
