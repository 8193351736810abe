/* Windows' convention for x86-64. Each argument takes one position, and the first four are registers. */
#include "interop/conventions/convention.h"
#include "interop/conventions/entry_points.h"

enum {
    REGISTERS = 4
};

/* A struct of 1, 2, 4 or 8 bytes travels as an integer, even if it holds floats. */
static bool fits_word(const interop_type *type)
{
    return type->size <= 8 && !(type->size & (type->size - 1));
}

static interop_location one_part(const interop_type *type)
{
    bool is_float = type->storage == VM_STORAGE_R4 || type->storage == VM_STORAGE_R8;
    return (interop_location){.part_count = 1, .part_size = 8, .float_parts = is_float};
}

static interop_location locate_result(interop_allocator *allocator, const interop_type *type)
{
    if (!fits_word(type)) {
        allocator->words++; /* The result's address is the first argument. */
        return (interop_location){0};
    }
    interop_location location = type->kind == INTEROP_VOID ? (interop_location){0} : one_part(type);
    interop_place_result(&location);
    return location;
}

static interop_location locate_argument(interop_allocator *allocator, const interop_type *type)
{
    interop_location location = one_part(type);
    location.is_indirect = !fits_word(type);
    allocator->words = allocator->floats = BASE_MAX(allocator->words, allocator->floats);
    if (!interop_place_in_registers(&location, allocator, REGISTERS, REGISTERS))
        interop_place_on_stack(&location, allocator, sizeof(uint64_t));
    return location;
}

const interop_convention interop_win64 = {locate_result, locate_argument, .result_follows_this = true};

/* A callee may use the 32 bytes above its return address, so the registers and the stack's arguments each lie
 * that much higher. An entry point leaves the stack as it is, and so needs no unwind data. */
#if defined(__x86_64__) && defined(_WIN64)
// clang-format off
__asm__(".text\n"
        ".globl interop_entry_points\n"
        ".balign " INTEROP_NUMBER(INTEROP_ENTRY_POINT_SIZE) "\n"
        "interop_entry_points:\n"
        ".set .Lindex, 0\n"
        ".rept " INTEROP_NUMBER(INTEROP_ENTRY_POINT_COUNT) "\n"
        "movl $.Lindex, %r11d\n"
        "jmp interop_entry_common\n"
        ".balign " INTEROP_NUMBER(INTEROP_ENTRY_POINT_SIZE) "\n"
        ".set .Lindex, .Lindex + 1\n"
        ".endr\n"
        "interop_entry_common:\n"
        ".seh_proc interop_entry_common\n"
        "subq $216, %rsp\n"
        ".seh_stackalloc 216\n"
        ".seh_endprologue\n"
        "movq %rcx, 32+0(%rsp)\n"
        "movq %rdx, 32+8(%rsp)\n"
        "movq %r8, 32+16(%rsp)\n"
        "movq %r9, 32+24(%rsp)\n"
        ".irp n, 0,1,2,3\n"
        "movq %xmm\\n, 32+64+8*\\n(%rsp)\n"
        ".endr\n"
        "movq %rcx, 32+128(%rsp)\n"
        "movl %r11d, %ecx\n"
        "leaq 32(%rsp), %rdx\n"
        "leaq 216+8+32(%rsp), %r8\n"
        "call interop_callback_enter\n"
        "movq 32+136(%rsp), %rax\n"
        "movq 32+152(%rsp), %xmm0\n"
        "addq $216, %rsp\n"
        "ret\n"
        ".seh_endproc\n");
// clang-format on
#endif
