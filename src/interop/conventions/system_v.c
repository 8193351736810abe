/* The System V convention of x86-64. */
#include "interop/conventions/convention.h"
#include "interop/conventions/entry_points.h"

enum {
    WORD_REGISTERS = 6,
    FLOAT_REGISTERS = 8,
    LARGEST_IN_REGISTERS = 16,
};

/* Each half of a value of up to 16 bytes is a float if it holds floats and nothing else. .NET takes padding
 * at the end for more of the last field, as it is in a struct that stands for a C array. */
static interop_location split(const interop_type *type)
{
    uint32_t size = type->size;
    if (size > LARGEST_IN_REGISTERS) return (interop_location){0};
    interop_byte_kinds kinds = interop_survey(type);
    interop_location location = {.part_size = 8};
    if (kinds.is_misaligned) return location;
    uint64_t floats = kinds.singles | kinds.doubles, integers = kinds.integers;
    uint64_t tail = interop_byte_mask(0, size);
    for (uint64_t used = floats | integers; used; used >>= 1)
        tail &= tail - 1;
    *(kinds.last_is_float ? &floats : &integers) |= tail;
    for (; location.part_count * 8U < size; location.part_count++) {
        uint64_t part = interop_byte_mask(location.part_count * 8U, 8);
        if (!(integers & part) && (floats & part))
            location.float_parts |= (uint8_t)(1 << location.part_count);
    }
    return location;
}

static interop_location locate_result(interop_allocator *allocator, const interop_type *type)
{
    interop_location location = split(type);
    if (location.part_count || type->kind == INTEROP_VOID)
        interop_place_result(&location);
    else
        allocator->words++; /* The result's address is the first argument. */
    return location;
}

static interop_location locate_argument(interop_allocator *allocator, const interop_type *type)
{
    interop_location location = split(type);
    if (!location.part_count ||
        !interop_place_in_registers(&location, allocator, WORD_REGISTERS, FLOAT_REGISTERS))
        interop_place_on_stack(&location, allocator, type->size);
    return location;
}

const interop_convention interop_system_v = {locate_result, locate_argument, .result_follows_this = false};

#if defined(__x86_64__) && defined(__ELF__)
// clang-format off
#define ENTRY_POINT                    \
    "endbr64\n"                        \
    "movl $" INTEROP_INDEX ", %r11d\n" \
    "jmp " INTEROP_COMMON "\n"
#define COMMON                        \
    "subq $184, %rsp\n"               \
    ".cfi_adjust_cfa_offset 184\n"    \
    "movq %rdi, 0(%rsp)\n"            \
    "movq %rsi, 8(%rsp)\n"            \
    "movq %rdx, 16(%rsp)\n"           \
    "movq %rcx, 24(%rsp)\n"           \
    "movq %r8, 32(%rsp)\n"            \
    "movq %r9, 40(%rsp)\n"            \
    ".irp n, 0,1,2,3,4,5,6,7\n"       \
    "movq %xmm\\n, 64+8*\\n(%rsp)\n"  \
    ".endr\n"                         \
    "movq %rdi, 128(%rsp)\n"          \
    "movl %r11d, %edi\n"              \
    "movq %rsp, %rsi\n"               \
    "leaq 192(%rsp), %rdx\n"          \
    "call interop_callback_enter\n"   \
    "movq 136(%rsp), %rax\n"          \
    "movq 144(%rsp), %rdx\n"          \
    "movq 152(%rsp), %xmm0\n"         \
    "movq 160(%rsp), %xmm1\n"         \
    "addq $184, %rsp\n"               \
    ".cfi_adjust_cfa_offset -184\n"   \
    "ret\n"
// clang-format on
INTEROP_DEFINE_ENTRY_POINTS(ENTRY_POINT, COMMON);
#endif
