/* .NET's Math is the Universal C Runtime's. In place of some of its functions MinGW would link its own, which
 * use the x87: they are slower, and differ in the last bit and for large angles. The build finds which. */

#ifdef GRAFT_REPLACED_MATH
// clang-format off
__asm__(".text\n"
        ".irp name, " GRAFT_REPLACED_MATH "\n"
        ".globl \\name\n"
        "\\name: jmp *__imp_\\name(%rip)\n"
        ".endr\n");
// clang-format on
#endif
