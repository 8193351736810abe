/* ARM64's standard convention, and Apple's, which packs the arguments on the stack.
 *
 * Apple's also has whoever passes or returns a narrow integer extend it to 32 bits, which Graft does
 * everywhere, and reserves x18, which nothing here touches. It puts variadic arguments on the stack, but .NET
 * makes no variadic call outside Windows. */
#include "interop/conventions/convention.h"
#include "interop/conventions/entry_points.h"

enum {
    WORD_REGISTERS = 8,
    FLOAT_REGISTERS = 8,
    LARGEST_IN_REGISTERS = 32, /* Four doubles. */
};

/* Up to four floats of one kind take a register each, and .NET takes padding among or after them for more of
 * the same. Other values of up to 16 bytes are words. */
static interop_location split(const interop_type *type)
{
    uint32_t size = type->size;
    if (size > LARGEST_IN_REGISTERS) return (interop_location){0};
    interop_byte_kinds kinds = interop_survey(type);
    uint64_t floats = kinds.singles | kinds.doubles;
    uint8_t unit = kinds.singles ? 4 : 8;
    if (!kinds.integers && !(kinds.singles && kinds.doubles) && (floats & 1) && !kinds.is_misaligned &&
        !kinds.has_empty_struct && size % unit == 0 && size <= INTEROP_MOST_PARTS * unit)
        return (interop_location){
            .part_count = (uint8_t)(size / unit), .part_size = unit, .float_parts = 0xF};
    return (interop_location){.part_count = size <= 16 ? (uint8_t)((size + 7) / 8) : 0, .part_size = 8};
}

static interop_location locate_result(interop_allocator *allocator, const interop_type *type)
{
    (void)allocator; /* The address of a result in memory has a register of its own. */
    interop_location location = split(type);
    if (location.part_count || type->kind == INTEROP_VOID) interop_place_result(&location);
    return location;
}

/* Unless it is then in registers, the caller places it on the stack. */
static interop_location try_registers(interop_allocator *allocator, const interop_type *type)
{
    interop_location location = split(type);
    if (!location.part_count)
        location = (interop_location){.part_count = 1, .part_size = 8, .is_indirect = true};
    if (interop_place_in_registers(&location, allocator, WORD_REGISTERS, FLOAT_REGISTERS)) return location;
    /* Later arguments do not fill the registers that this one passed over. Its parts are all of one kind. */
    if (interop_count_floats(&location))
        allocator->floats = FLOAT_REGISTERS;
    else
        allocator->words = WORD_REGISTERS;
    return location;
}

static interop_location locate_argument(interop_allocator *allocator, const interop_type *type)
{
    interop_location location = try_registers(allocator, type);
    if (!location.in_registers)
        interop_place_on_stack(&location, allocator, location.is_indirect ? sizeof(void *) : type->size);
    return location;
}

/* A number takes its own size, and so does each float of a struct of them. Any other struct takes words. */
static interop_location locate_packed_argument(interop_allocator *allocator, const interop_type *type)
{
    interop_location location = try_registers(allocator, type);
    if (location.in_registers) return location;
    uint32_t unit = type->storage == VM_STORAGE_STRUCT ? location.part_size : type->size;
    location.stack_offset = (uint32_t)base_align(allocator->stack_bytes, unit);
    allocator->stack_bytes = location.stack_offset + location.part_count * unit;
    allocator->is_packed = true;
    return location;
}

const interop_convention interop_aapcs64 = {locate_result, locate_argument, .result_follows_this = false};
const interop_convention interop_apple_arm64 = {locate_result, locate_packed_argument,
                                                .result_follows_this = false};

#if defined(__aarch64__) && (defined(__ELF__) || defined(__APPLE__))
// clang-format off
#define ENTRY_POINT                   \
    "hint 34\n" /* bti c */           \
    "mov w9, #" INTEROP_INDEX "\n"    \
    "b " INTEROP_COMMON "\n"
#define ENTER BASE_ASM_SYMBOL("interop_callback_enter")
#define COMMON                        \
    "stp x29, x30, [sp, #-208]!\n"    \
    ".cfi_def_cfa_offset 208\n"       \
    ".cfi_offset 29, -208\n"          \
    ".cfi_offset 30, -200\n"          \
    "mov x29, sp\n"                   \
    ".irp n, 0,1,2,3,4,5,6,7\n"       \
    "str x\\n, [sp, #16+8*\\n]\n"     \
    "str d\\n, [sp, #80+8*\\n]\n"     \
    ".endr\n"                         \
    "str x8, [sp, #144]\n"            \
    "mov w0, w9\n"                    \
    "add x1, sp, #16\n"               \
    "add x2, sp, #208\n"              \
    "bl " ENTER "\n"                  \
    "ldp x0, x1, [sp, #152]\n"        \
    "ldp d0, d1, [sp, #168]\n"        \
    "ldp d2, d3, [sp, #184]\n"        \
    "ldp x29, x30, [sp], #208\n"      \
    ".cfi_def_cfa_offset 0\n"         \
    ".cfi_restore 29\n"               \
    ".cfi_restore 30\n"               \
    "ret\n"
// clang-format on
INTEROP_DEFINE_ENTRY_POINTS(ENTRY_POINT, COMMON);
#endif
