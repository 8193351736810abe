/* ARM64, from ARMv8.0 on: its registers, integers, branches and frames. */
#include "jit/arm64/encode.h"

/* For 32 bits, with two registers. */
#define ADD 0x0B000000
#define SUBTRACT 0x4B000000
#define SETS_FLAGS 0x20000000
#define AND 0x0A000000
#define OR 0x2A000000
#define XOR 0x4A000000
#define TEST 0x6A000000
#define MULTIPLY_ADD 0x1B000000
#define MULTIPLY_SUBTRACT 0x1B008000
#define UNSIGNED_FIELD 0x53000000
#define SIGNED_FIELD 0x13000000

#define FULL_FENCE 0xD5033BBF
#define LOAD_FENCE 0xD50339BF
#define BRANCH_IF 0x54000000
#define BRANCH_IF_ZERO 0x34000000
#define BRANCH_UNLESS_ZERO 0x35000000

static unsigned second_source(jit_assembler *self, const jit_instruction *instruction)
{
    return arm64_in_register(self, (jit_type)instruction->type, instruction->b, ARM64_SECOND_SCRATCH);
}

static void branch_if(jit_assembler *self, unsigned condition, jit_label label)
{
    arm64_encode_with_label(self, BRANCH_IF | condition, ARM64_FIXUP_19, label);
}

/* ---- Arithmetic ---- */

/* Adding -x sets the flags as subtracting x does, for all but zero and the least number. */
static void sum(jit_assembler *self, uint32_t opcode, jit_type type, unsigned to, unsigned a, jit_operand b)
{
    uint32_t fields, with_immediate = arm64_width(type) | (opcode & 0x60000000) | 0x11000000;
    uint64_t value = (uint64_t)(type < JIT_I8 ? (int32_t)b.value : b.value);
    if (b.kind == JIT_IMMEDIATE && arm64_sum_immediate(value, &fields))
        arm64_encode(self, with_immediate | fields, to, a, 0);
    else if (b.kind == JIT_IMMEDIATE && arm64_sum_immediate(-value, &fields))
        arm64_encode(self, (with_immediate ^ 0x40000000) | fields, to, a, 0);
    else
        arm64_encode(self, arm64_width(type) | opcode, to, a,
                     arm64_in_register(self, type, b, ARM64_SECOND_SCRATCH));
}

static void emit_sum(jit_assembler *self, const jit_instruction *instruction, uint32_t opcode)
{
    sum(self, opcode | (instruction->label ? SETS_FLAGS : 0), (jit_type)instruction->type,
        instruction->result.base, instruction->a.base, instruction->b);
    if (instruction->label) branch_if(self, ARM64_OVERFLOW, instruction->label);
}

static void logic(jit_assembler *self, uint32_t opcode, jit_type type, unsigned to, unsigned a, jit_operand b)
{
    uint32_t fields;
    if (b.kind == JIT_IMMEDIATE && arm64_logical_immediate((uint64_t)b.value, type, &fields))
        arm64_encode(self, arm64_width(type) | (opcode & 0x60000000) | 0x12000000 | fields, to, a, 0);
    else
        arm64_encode(self, arm64_width(type) | opcode, to, a,
                     arm64_in_register(self, type, b, ARM64_SECOND_SCRATCH));
}

static void emit_division(jit_assembler *self, const jit_instruction *division)
{
    jit_type type = (jit_type)division->type;
    unsigned to = division->result.base, a = division->a.base, b = second_source(self, division);
    bool is_remainder = division->opcode == JIT_REMAINDER;
    arm64_encode(self, arm64_width(type) | 0x1AC00800 | (jit_is_signed(type) ? 1 << 10 : 0),
                 is_remainder ? ARM64_FIRST_SCRATCH : to, a, b);
    if (is_remainder)
        arm64_encode(self, arm64_width(type) | MULTIPLY_SUBTRACT | a << 10, to, ARM64_FIRST_SCRATCH, b);
}

static void move_field(jit_assembler *self, uint32_t opcode, jit_type type,
                       const jit_instruction *instruction, unsigned rotation, unsigned last_bit)
{
    arm64_encode(self,
                 opcode | (arm64_width(type) ? ARM64_WIDE | 1 << 22 : 0) | rotation << 16 | last_bit << 10,
                 instruction->result.base, instruction->a.base, 0);
}

static void emit_shift(jit_assembler *self, const jit_instruction *shift)
{
    jit_type type = (jit_type)shift->type;
    unsigned last = 8 * jit_size_of(type) - 1, count = (unsigned)shift->b.value & last, b = shift->b.base;
    if (shift->b.kind != JIT_IMMEDIATE) {
        unsigned kind = shift->opcode == JIT_SHIFT_LEFT    ? 0
                        : shift->opcode == JIT_ROTATE_LEFT ? 3
                                                           : 1U + jit_is_signed(type);
        if (shift->opcode == JIT_ROTATE_LEFT)
            arm64_encode(self, SUBTRACT, b = ARM64_SECOND_SCRATCH, ARM64_ZERO, shift->b.base);
        arm64_encode(self, arm64_width(type) | 0x1AC02000 | kind << 10, shift->result.base, shift->a.base, b);
    } else if (shift->opcode == JIT_SHIFT_LEFT) {
        move_field(self, UNSIGNED_FIELD, type, shift, -count & last, last - count);
    } else if (shift->opcode == JIT_SHIFT_RIGHT) {
        move_field(self, jit_is_signed(type) ? SIGNED_FIELD : UNSIGNED_FIELD, type, shift, count, last);
    } else {
        move_field(self, 0x13800000, type, shift, shift->a.base, -count & last);
    }
}

static void emit_extension(jit_assembler *self, const jit_instruction *extend)
{
    jit_type from = (jit_type)extend->from;
    if (jit_size_of(from) == 4 && !(from == JIT_I4 && extend->type >= JIT_I8))
        arm64_encode(self, OR, extend->result.base, ARM64_ZERO, extend->a.base);
    else
        move_field(self, jit_is_signed(from) ? SIGNED_FIELD : UNSIGNED_FIELD, (jit_type)extend->type, extend,
                   0, 8 * jit_size_of(from) - 1);
}

static void emit_count_of_ones(jit_assembler *self, const jit_instruction *count)
{
    arm64_encode(self, 0x9E670000, ARM64_SPARE_VECTOR, count->a.base, 0);
    arm64_encode(self, 0x0E205800, ARM64_SPARE_VECTOR, ARM64_SPARE_VECTOR, 0);
    arm64_encode(self, 0x0E31B800, ARM64_SPARE_VECTOR, ARM64_SPARE_VECTOR, 0);
    arm64_encode(self, 0x1E260000, count->result.base, ARM64_SPARE_VECTOR, 0);
}

/* ---- Comparisons ---- */

static arm64_condition compare(jit_assembler *self, const jit_instruction *comparison)
{
    static const uint8_t conditions[] = {ARM64_EQUAL,   ARM64_NOT_EQUAL,     ARM64_LESS,     ARM64_LESS_EQUAL,
                                         ARM64_GREATER, ARM64_GREATER_EQUAL, ARM64_NO_CARRY, ARM64_LOWER_SAME,
                                         ARM64_HIGHER,  ARM64_CARRY,         ARM64_EQUAL,    ARM64_NOT_EQUAL};
    jit_type type = (jit_type)comparison->type;
    if (!jit_is_integer(type)) return arm64_compare_floats(self, comparison);
    unsigned a = arm64_in_register(self, type, comparison->a, ARM64_FIRST_SCRATCH);
    if (comparison->condition >= JIT_NO_BITS)
        logic(self, TEST, type, ARM64_ZERO, a, comparison->b);
    else
        sum(self, SUBTRACT | SETS_FLAGS, type, ARM64_ZERO, a, comparison->b);
    return (arm64_condition)conditions[comparison->condition];
}

static void emit_branch(jit_assembler *self, const jit_instruction *branch)
{
    jit_type type = (jit_type)branch->type;
    if (!jit_is_integer(type) || branch->condition > IR_NOT_EQUAL || !jit_is_zero(branch->b)) {
        branch_if(self, compare(self, branch), branch->label);
        return;
    }
    unsigned a = arm64_in_register(self, type, branch->a, ARM64_FIRST_SCRATCH);
    arm64_encode_with_label(
        self, arm64_width(type) | (branch->condition == IR_EQUAL ? BRANCH_IF_ZERO : BRANCH_UNLESS_ZERO) | a,
        ARM64_FIXUP_19, branch->label);
}

/* ---- Memory ---- */

static unsigned whole_address(jit_assembler *self, jit_operand memory)
{
    if (!memory.value && memory.index == JIT_NO_REGISTER) return memory.base;
    arm64_address(self, ARM64_FIRST_SCRATCH, memory);
    return ARM64_FIRST_SCRATCH;
}

static void emit_move(jit_assembler *self, const jit_instruction *move)
{
    jit_type type = (jit_type)move->type;
    if (move->flags & JIT_ACQUIRES)
        arm64_encode(self, jit_scale_of(type) << 30 | 0x08DFFC00, move->result.base,
                     whole_address(self, move->a), 0);
    else
        arm64_move(self, type, move->result.base, move->a);
}

static void emit_store(jit_assembler *self, const jit_instruction *store)
{
    jit_type type = (jit_type)store->type;
    unsigned value = second_source(self, store);
    if (store->flags & JIT_RELEASES)
        arm64_encode(self, jit_scale_of(type) << 30 | 0x089FFC00, value, whole_address(self, store->a), 0);
    else
        arm64_store(self, type, store->a, value);
}

static void emit_atomic(jit_assembler *self, const jit_instruction *atomic)
{
    jit_type type = (jit_type)atomic->type;
    uint32_t size = jit_scale_of(type) << 30;
    unsigned old = atomic->result.base, address = atomic->a.base, value = atomic->b.base;
    jit_label again = jit_label_new(self), done = jit_label_new(self);
    jit_label_here(self, again);
    arm64_encode(self, size | 0x085FFC00, old, address, 0);
    if (atomic->opcode == JIT_FETCH_ADD) {
        arm64_encode(self, arm64_width(type) | ADD, ARM64_SECOND_SCRATCH, old, value);
        value = ARM64_SECOND_SCRATCH;
    } else if (atomic->opcode == JIT_COMPARE_EXCHANGE) {
        /* This form takes only as many bytes of the expected value as were loaded. */
        arm64_encode(self, arm64_width(type) | 0x6B200000 | jit_scale_of(type) << 13, ARM64_ZERO, old,
                     atomic->c.base);
        branch_if(self, ARM64_NOT_EQUAL, done);
    }
    arm64_encode(self, size | 0x0800FC00, value, address, ARM64_FIRST_SCRATCH);
    arm64_encode_with_label(self, BRANCH_UNLESS_ZERO | ARM64_FIRST_SCRATCH, ARM64_FIXUP_19, again);
    jit_label_here(self, done);
    jit_put(self, FULL_FENCE, 4);
}

/* ---- Control ---- */

static void load_label(jit_assembler *self, unsigned to, jit_label label)
{
    arm64_encode_with_label(self, 0x10000000 | to, ARM64_FIXUP_19, label);
}

/* The table has each label's distance from the table's start. */
static void emit_switch(jit_assembler *self, const jit_instruction *choice)
{
    const jit_label *labels = choice->subject;
    int32_t count = (int32_t)choice->b.value - 1;
    jit_label table = jit_label_new(self);
    sum(self, SUBTRACT | SETS_FLAGS, JIT_I4, ARM64_ZERO, choice->a.base, jit_immediate(count));
    branch_if(self, ARM64_CARRY, labels[count]);
    load_label(self, ARM64_FIRST_SCRATCH, table);
    arm64_encode(self, 0xB8A07800, ARM64_SECOND_SCRATCH, ARM64_FIRST_SCRATCH, choice->a.base);
    arm64_encode(self, ARM64_WIDE | ADD, ARM64_FIRST_SCRATCH, ARM64_FIRST_SCRATCH, ARM64_SECOND_SCRATCH);
    arm64_encode(self, 0xD61F0000, 0, ARM64_FIRST_SCRATCH, 0);
    jit_label_here(self, table);
    for (int32_t i = 0; i < count; i++) {
        jit_refer(self, ARM64_FIXUP_WORD, labels[i], 4 * i);
        jit_put(self, 0, 4);
    }
}

static void emit_call(jit_assembler *self, const jit_instruction *call)
{
    if (call->a.kind != JIT_REGISTER) arm64_move(self, JIT_I8, ARM64_FIRST_SCRATCH, call->a);
    arm64_encode(self, 0xD63F0000, 0, call->a.kind == JIT_REGISTER ? call->a.base : ARM64_FIRST_SCRATCH, 0);
    self->return_position = self->bytes.count;
    if (call->label) branch_if(self, ARM64_CARRY, call->label);
}

/* They lie just below the frame record, in pairs where they can. */
static void move_saved(jit_assembler *self, bool loads)
{
    int32_t offset = 0;
    for (jit_register_set left = self->frame.saved; left;) {
        unsigned first = base_trailing_zeros(left);
        left &= left - 1;
        offset -= left ? 16 : 8;
        if (left)
            arm64_encode(self,
                         0xA9000000 | (uint32_t)loads << 22 | (uint32_t)(offset / 8 & 0x7F) << 15 |
                             base_trailing_zeros(left) << 10,
                         first, ARM64_FRAME, 0);
        else if (loads)
            arm64_move(self, JIT_I8, first, jit_at(ARM64_FRAME, offset));
        else
            arm64_store(self, JIT_I8, jit_at(ARM64_FRAME, offset), first);
        left &= left - 1;
    }
}

static void emit_return(jit_assembler *self, const jit_instruction *instruction)
{
    move_saved(self, true);
    if (self->frame.size) arm64_address(self, ARM64_STACK, jit_at(ARM64_FRAME, 0));
    if (!self->frame.is_omitted) jit_put(self, 0xA8C17BFD, 4);
    /* Subtracting zero from zero sets the carry, and adding clears it. */
    arm64_encode(self, SETS_FLAGS | (instruction->flags & JIT_THREW ? SUBTRACT : ADD), ARM64_ZERO, ARM64_ZERO,
                 ARM64_ZERO);
    arm64_encode(self, 0xD65F0000, 0, ARM64_LINK, 0);
}

static bool emit_control(jit_assembler *self, const jit_instruction *instruction)
{
    unsigned to = instruction->result.base;
    switch (instruction->opcode) {
    case JIT_MOVE: emit_move(self, instruction); break;
    case JIT_STORE: emit_store(self, instruction); break;
    case JIT_COMPARE:
        arm64_encode(self, 0x1A800400 | (compare(self, instruction) ^ 1U) << 12, to, ARM64_ZERO, ARM64_ZERO);
        break;
    case JIT_SELECT:
        arm64_encode(self, 0x9A800000 | (uint32_t)compare(self, instruction) << 12, to, instruction->c.base,
                     instruction->d.base);
        break;
    case JIT_BRANCH: emit_branch(self, instruction); break;
    case JIT_JUMP: arm64_encode_with_label(self, 0x14000000, ARM64_FIXUP_26, instruction->label); break;
    case JIT_SWITCH: emit_switch(self, instruction); break;
    case JIT_CALL: emit_call(self, instruction); break;
    case JIT_RETURN: emit_return(self, instruction); break;
    case JIT_TRAP: jit_put(self, 0xD4200000, 4); break;
    case JIT_LABEL_ADDRESS: load_label(self, to, instruction->label); break;
    case JIT_PUSH_FRAME:
        jit_put(self, 0xA9BF7BFD, 4);
        arm64_address(self, ARM64_FRAME, jit_at(ARM64_STACK, 0));
        break;
    case JIT_FILL_FRAME:
        arm64_address(self, ARM64_STACK, jit_at(ARM64_STACK, -(int64_t)self->frame.size));
        move_saved(self, false);
        break;
    case JIT_FENCE: jit_put(self, instruction->flags == JIT_ACQUIRES ? LOAD_FENCE : FULL_FENCE, 4); break;
    case JIT_CONVERT:
    case JIT_REINTERPRET: arm64_emit_float(self, instruction); break;
    case JIT_LANES:
    case JIT_EXTRACT_LANE:
    case JIT_INSERT_LANE: arm64_emit_lanes(self, instruction); break;
    default: return false;
    }
    return true;
}

static void emit(jit_assembler *self, const jit_instruction *instruction)
{
    if (emit_control(self, instruction)) return;
    jit_type type = (jit_type)instruction->type;
    if (!jit_is_integer(type)) {
        arm64_emit_float(self, instruction);
        return;
    }
    uint32_t width = arm64_width(type);
    unsigned to = instruction->result.base, a = instruction->a.base;
    switch (instruction->opcode) {
    case JIT_ADDRESS: arm64_address(self, to, instruction->a); break;
    case JIT_EXTEND: emit_extension(self, instruction); break;
    case JIT_ADD: emit_sum(self, instruction, ADD); break;
    case JIT_SUBTRACT: emit_sum(self, instruction, SUBTRACT); break;
    case JIT_MULTIPLY:
        arm64_encode(self, width | MULTIPLY_ADD | ARM64_ZERO << 10, to, a, second_source(self, instruction));
        break;
    case JIT_DIVIDE:
    case JIT_REMAINDER: emit_division(self, instruction); break;
    case JIT_MULTIPLY_HIGH:
        arm64_encode(self, jit_is_signed(type) ? 0x9B407C00 : 0x9BC07C00, to, a,
                     second_source(self, instruction));
        break;
    case JIT_AND: logic(self, AND, type, to, a, instruction->b); break;
    case JIT_OR: logic(self, OR, type, to, a, instruction->b); break;
    case JIT_XOR: logic(self, XOR, type, to, a, instruction->b); break;
    case JIT_SHIFT_LEFT:
    case JIT_SHIFT_RIGHT:
    case JIT_ROTATE_LEFT: emit_shift(self, instruction); break;
    case JIT_NEGATE: arm64_encode(self, width | SUBTRACT, to, ARM64_ZERO, a); break;
    case JIT_NOT: arm64_encode(self, width | OR | 1 << 21, to, ARM64_ZERO, a); break;
    case JIT_TRAILING_ZEROS:
        arm64_encode(self, width | 0x5AC00000, to, a, 0);
        arm64_encode(self, width | 0x5AC01000, to, to, 0);
        break;
    case JIT_LEADING_ZEROS: arm64_encode(self, width | 0x5AC01000, to, a, 0); break;
    case JIT_COUNT_ONES: emit_count_of_ones(self, instruction); break;
    case JIT_SWAP_BYTES: arm64_encode(self, width ? 0xDAC00C00 : 0x5AC00800, to, a, 0); break;
    case JIT_EXCHANGE:
    case JIT_FETCH_ADD:
    case JIT_COMPARE_EXCHANGE: emit_atomic(self, instruction); break;
    default: BASE_UNREACHABLE();
    }
}

static jit_needs needs(const jit_target *target BASE_UNUSED, const jit_instruction *instruction BASE_UNUSED)
{
    return (jit_needs){0};
}

static jit_register_set registers_between(unsigned first, unsigned last)
{
    return (JIT_SET(last) - JIT_SET(first)) | JIT_SET(last);
}

/* X18 is the system's. C expects V8 to V15 to keep their lower halves, so they are left alone. */
jit_target jit_arm64_target(void)
{
    jit_register_set preserved = registers_between(19, 27);
    return (jit_target){
        .allocatable = registers_between(0, 15) | preserved |
                       registers_between(JIT_FIRST_VECTOR, JIT_FIRST_VECTOR + 7) |
                       registers_between(JIT_FIRST_VECTOR + 16, ARM64_SPARE_VECTOR - 1),
        .preserved = preserved,
        .thread = ARM64_THREAD,
        .frame = ARM64_FRAME,
        .stack = ARM64_STACK,
        .method = 9,
        .overflow = 10,
        .scratch = ARM64_FIRST_SCRATCH,
        .vector_scratch = ARM64_SCRATCH_VECTOR,
        .arguments = {0, 1, 2, 3, 4, 5, 6, 7},
        .argument_count = 8,
        .results = {0, 1, 2, 3},
        .c_convention = BASE_CONVENTION_AAPCS64,
        .c_arguments = {0, 1, 2, 3, 4, 5, 6, 7},
        .c_argument_count = 8,
        .c_float_count = JIT_NO_REGISTER,
        /* C may keep references in those vectors, where the collector would miss them in a P/Invoke. */
        .c_preserved = preserved | JIT_SET(ARM64_THREAD) |
                       registers_between(JIT_FIRST_VECTOR + 8, JIT_FIRST_VECTOR + 15),
        .fuses = true,
        .saturates = true,
        .far_call_size = 8,
        .loop_alignment = 16,
        .needs = needs,
        .has = arm64_has_lanes,
        .emit = emit,
        .pad = arm64_pad,
        .resolve = arm64_resolve,
    };
}
