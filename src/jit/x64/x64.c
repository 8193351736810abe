/* x86-64, from SSE4.2 and POPCNT on: its registers, integers, branches and frames. */
#include "jit/x64/encode.h"

/* The extensions of the opcodes that several operations share. */
enum {
    ADD = 0,
    OR = 1,
    AND = 4,
    SUBTRACT = 5,
    XOR = 6,
    COMPARE = 7,
    ROTATE_LEFT = 0,
    SHIFT_LEFT = 4,
    SHIFT_RIGHT = 5,
    SHIFT_RIGHT_SIGNED = 7,
    NOT = 2,
    NEGATE = 3,
    MULTIPLY_WIDE = 4, /* The next of each of these two is signed. */
    DIVIDE = 6,
};

#define SCRATCH jit_in(X64_SCRATCH)

/* The opcode is the one for 32 bits. */
static unsigned sized(unsigned opcode, jit_type type)
{
    unsigned size = jit_size_of(type);
    return size == 1 ? (opcode & ~1U) | X64_BYTES : size == 2 ? opcode | X64_66 : opcode | x64_width(type);
}

static unsigned immediate_for(jit_type type)
{
    return BASE_MIN(jit_size_of(type), 4U) * X64_IMMEDIATE_1;
}

/* Puts an immediate that no instruction can hold in the scratch register. */
static jit_operand encodable(jit_assembler *self, jit_type type, jit_operand operand)
{
    if (operand.kind != JIT_IMMEDIATE) return operand;
    if (type < JIT_I8) return jit_immediate((int32_t)operand.value);
    if (operand.value == (int32_t)operand.value) return operand;
    x64_move(self, type, X64_SCRATCH, operand);
    return SCRATCH;
}

static jit_operand no_immediate(jit_assembler *self, jit_type type, jit_operand operand)
{
    if (operand.kind != JIT_IMMEDIATE) return operand;
    x64_move(self, type, X64_SCRATCH, operand);
    return SCRATCH;
}

static bool uses(jit_operand operand, unsigned in)
{
    return operand.base == in || operand.index == in;
}

/* ---- Arithmetic ---- */

/* `first op= second`. The second is encodable, and at most one is memory. */
static void operate(jit_assembler *self, unsigned extension, jit_type type, jit_operand first,
                    jit_operand second)
{
    if (second.kind == JIT_IMMEDIATE && second.value == (int8_t)second.value && jit_size_of(type) > 1)
        x64_encode(self, sized(0x83, type) | X64_IMMEDIATE_1, extension, first, second.value);
    else if (second.kind == JIT_IMMEDIATE)
        x64_encode(self, sized(0x81, type) | immediate_for(type), extension, first, second.value);
    else if (first.kind == JIT_REGISTER)
        x64_encode(self, sized(8 * extension + 3, type), first.base, second, 0);
    else
        x64_encode(self, sized(8 * extension + 1, type), second.base, first, 0);
}

static bool adds_by_address(jit_assembler *self, const jit_instruction *sum, jit_operand b)
{
    bool subtracts = sum->opcode == JIT_SUBTRACT;
    if (sum->label || sum->result.base == sum->a.base || (sum->opcode != JIT_ADD && !subtracts)) return false;
    if (b.kind == JIT_MEMORY || jit_is_in(b, sum->result.base) ||
        (subtracts && (b.kind == JIT_REGISTER || b.value == INT32_MIN)))
        return false;
    jit_operand address = b.kind == JIT_REGISTER ? jit_at_index(sum->a.base, b.base, 0, 0)
                                                 : jit_at(sum->a.base, subtracts ? -b.value : b.value);
    x64_encode(self, x64_width((jit_type)sum->type) | 0x8D, sum->result.base, address, 0);
    return true;
}

static void emit_binary(jit_assembler *self, const jit_instruction *instruction, unsigned extension)
{
    jit_type type = (jit_type)instruction->type;
    unsigned to = instruction->result.base, in = to;
    jit_operand a = instruction->a, b = encodable(self, type, instruction->b);
    if (adds_by_address(self, instruction, b)) return;
    if (a.base != to && jit_is_in(b, to) && instruction->opcode != JIT_SUBTRACT) {
        b = a;
        a = jit_in(to);
    }
    if (a.base != to && uses(b, to)) in = X64_SCRATCH;
    x64_move(self, type, in, a);
    if (instruction->opcode == JIT_MULTIPLY)
        x64_encode(self, x64_width(type) | X64_0F | 0xAF, in, b, 0);
    else
        operate(self, extension, type, jit_in(in), b);
    x64_move(self, type, to, jit_in(in));
    if (instruction->label) x64_jump(self, X64_OVERFLOW, instruction->label);
}

static void emit_product(jit_assembler *self, const jit_instruction *product)
{
    jit_type type = (jit_type)product->type;
    int64_t factor = type < JIT_I8 ? (int32_t)product->b.value : product->b.value;
    unsigned to = product->result.base, a = product->a.base;
    if (product->b.kind != JIT_IMMEDIATE || factor != (int32_t)factor)
        emit_binary(self, product, 0);
    else if (factor == 3 || factor == 5 || factor == 9)
        x64_encode(self, x64_width(type) | 0x8D, to,
                   jit_at_index(a, a, base_trailing_zeros((uint64_t)factor - 1), 0), 0);
    else
        x64_encode(self,
                   x64_width(type) |
                       (factor == (int8_t)factor ? X64_IMMEDIATE_1 | 0x6B : X64_IMMEDIATE_4 | 0x69),
                   to, product->a, factor);
}

static void emit_and(jit_assembler *self, const jit_instruction *instruction)
{
    int64_t mask = instruction->b.kind == JIT_IMMEDIATE ? instruction->b.value : 0;
    if (mask == UINT8_MAX || mask == UINT16_MAX)
        x64_move(self, mask == UINT8_MAX ? JIT_U1 : JIT_U2, instruction->result.base, instruction->a);
    else if (mask == UINT32_MAX)
        x64_encode(self, 0x8B, instruction->result.base, instruction->a, 0);
    else
        emit_binary(self, instruction, AND);
}

/* For what takes RAX, and leaves RAX and RDX. */
static void emit_wide(jit_assembler *self, const jit_instruction *instruction)
{
    jit_type type = (jit_type)instruction->type;
    bool divides = instruction->opcode != JIT_MULTIPLY_HIGH;
    jit_operand b = no_immediate(self, type, instruction->b);
    x64_move(self, type, X64_RAX, instruction->a);
    if (divides && jit_is_signed(type))
        x64_encode_short(self, x64_width(type) | 0x99, 0);
    else if (divides)
        x64_move(self, JIT_I4, X64_RDX, jit_immediate(0));
    x64_encode(self, x64_width(type) | 0xF7, (divides ? DIVIDE : MULTIPLY_WIDE) + jit_is_signed(type), b, 0);
    x64_move(self, type, instruction->result.base,
             jit_in(instruction->opcode == JIT_DIVIDE ? X64_RAX : X64_RDX));
}

static bool shifts_by_rcx(const jit_target *target, const jit_instruction *shift)
{
    return shift->b.kind != JIT_IMMEDIATE &&
           (shift->opcode == JIT_ROTATE_LEFT || !(target->features & BASE_PROCESSOR_BMI));
}

static void emit_shift(jit_assembler *self, const jit_instruction *shift, unsigned extension)
{
    jit_type type = (jit_type)shift->type;
    unsigned to = shift->result.base, width = x64_width(type);
    if (shift->b.kind == JIT_IMMEDIATE) {
        x64_move(self, type, to, shift->a);
        x64_encode(self, width | X64_IMMEDIATE_1 | 0xC1, extension, shift->result,
                   shift->b.value & (8 * jit_size_of(type) - 1));
    } else if (shifts_by_rcx(self->function->target, shift)) {
        unsigned in = to == X64_RCX ? X64_SCRATCH : to;
        x64_move(self, JIT_I4, X64_RCX, shift->b);
        x64_move(self, type, in, shift->a);
        x64_encode(self, width | 0xD3, extension, jit_in(in), 0);
        x64_move(self, type, to, jit_in(in));
    } else {
        unsigned prefix = extension == SHIFT_LEFT ? X64_66 : extension == SHIFT_RIGHT ? X64_F2 : X64_F3;
        x64_encode_vex(self, width | prefix | X64_0F38 | 0xF7, to, shift->b.base, shift->a, 0);
    }
}

static void emit_unary(jit_assembler *self, const jit_instruction *instruction, unsigned extension)
{
    x64_move(self, (jit_type)instruction->type, instruction->result.base, instruction->a);
    x64_encode(self, x64_width((jit_type)instruction->type) | 0xF7, extension, instruction->result, 0);
}

static void emit_count_of_zeros(jit_assembler *self, const jit_instruction *count)
{
    bool leads = count->opcode == JIT_LEADING_ZEROS;
    unsigned opcode = x64_width((jit_type)count->type) | X64_0F | (leads ? 0xBD : 0xBC),
             to = count->result.base;
    if (x64_has(self, BASE_PROCESSOR_BMI)) {
        x64_encode(self, X64_F3 | opcode, to, count->a, 0);
        return;
    }
    /* These give a bit's number, and nothing for zero. */
    int64_t bits = 8 * jit_size_of((jit_type)count->type);
    x64_move(self, JIT_I4, X64_SCRATCH, jit_immediate(leads ? 2 * bits - 1 : bits));
    x64_encode(self, opcode, to, count->a, 0);
    x64_encode(self, X64_0F | (0x40 + X64_EQUAL), to, SCRATCH, 0);
    if (leads) operate(self, XOR, JIT_I4, count->result, jit_immediate(bits - 1));
}

static void emit_extension(jit_assembler *self, const jit_instruction *extend)
{
    jit_type from = (jit_type)extend->from;
    unsigned to = extend->result.base;
    bool is_wide = extend->type >= JIT_I8 && jit_is_signed(from);
    BASE_ASSERT(!is_wide || from >= JIT_I4);
    if (jit_size_of(from) == 4)
        x64_encode(self, is_wide ? X64_WIDE | 0x63 : 0x8B, to, extend->a, 0);
    else
        x64_move(self, from, to, extend->a);
}

/* ---- Comparisons ---- */

static x64_condition compare(jit_assembler *self, const jit_instruction *comparison)
{
    static const uint8_t conditions[] = {X64_EQUAL,   X64_NOT_EQUAL,     X64_LESS,  X64_LESS_EQUAL,
                                         X64_GREATER, X64_GREATER_EQUAL, X64_BELOW, X64_BELOW_EQUAL,
                                         X64_ABOVE,   X64_ABOVE_EQUAL,   X64_EQUAL, X64_NOT_EQUAL};
    jit_type type = (jit_type)comparison->type;
    if (!jit_is_integer(type)) return x64_compare_floats(self, comparison);
    jit_operand a = comparison->a, b = encodable(self, type, comparison->b);
    if (comparison->condition < JIT_NO_BITS && !(a.kind == JIT_REGISTER && jit_is_zero(b)))
        operate(self, COMPARE, type, a, b);
    else if (comparison->condition < JIT_NO_BITS)
        x64_encode(self, sized(0x85, type), a.base, a, 0);
    else if (b.kind != JIT_IMMEDIATE)
        x64_encode(self, sized(0x85, type), a.kind == JIT_REGISTER ? a.base : b.base,
                   a.kind == JIT_REGISTER ? b : a, 0);
    else if ((uint64_t)b.value <= UINT8_MAX)
        x64_encode(self, sized(0xF7, JIT_U1) | X64_IMMEDIATE_1, 0, a, b.value);
    else
        x64_encode(self, sized(0xF7, type) | immediate_for(type), 0, a, b.value);
    return (x64_condition)conditions[comparison->condition];
}

static bool heeds_parity(const jit_instruction *comparison)
{
    return !jit_is_integer((jit_type)comparison->type) && comparison->condition <= IR_NOT_EQUAL;
}

static void emit_branch(jit_assembler *self, const jit_instruction *branch)
{
    x64_condition condition = compare(self, branch);
    if (!heeds_parity(branch)) {
        x64_jump(self, condition, branch->label);
        return;
    }
    jit_label past = jit_label_new(self);
    x64_jump(self, X64_PARITY, condition == X64_EQUAL ? past : branch->label);
    x64_jump(self, condition, branch->label);
    jit_label_here(self, past);
}

static void emit_comparison(jit_assembler *self, const jit_instruction *comparison)
{
    unsigned to = comparison->result.base;
    bool is_cleared = !uses(comparison->a, to) && !uses(comparison->b, to);
    if (is_cleared) x64_move(self, JIT_I4, to, jit_immediate(0));
    x64_condition condition = compare(self, comparison);
    x64_encode(self, X64_BYTES | X64_0F | (0x90 + condition), 0, comparison->result, 0);
    if (heeds_parity(comparison)) {
        x64_encode(self, X64_BYTES | X64_0F | (0x90 + X64_PARITY + (condition == X64_EQUAL)), 0, SCRATCH, 0);
        operate(self, condition == X64_EQUAL ? AND : OR, JIT_U1, comparison->result, SCRATCH);
    }
    if (!is_cleared) x64_move(self, JIT_U1, to, comparison->result);
}

static void emit_selection(jit_assembler *self, const jit_instruction *select)
{
    BASE_ASSERT(!heeds_parity(select));
    unsigned condition = compare(self, select), to = select->result.base;
    bool is_turned = select->c.base == to;
    if (!is_turned) x64_move(self, JIT_I8, to, select->d);
    x64_encode(self, X64_WIDE | X64_0F | (0x40 + (condition ^ is_turned)), to,
               is_turned ? select->d : select->c, 0);
}

/* ---- Memory ---- */

static void emit_store(jit_assembler *self, const jit_instruction *store)
{
    jit_type type = (jit_type)store->type;
    jit_operand value = encodable(self, type, store->b);
    if (value.kind == JIT_IMMEDIATE)
        x64_encode(self, sized(0xC7, type) | immediate_for(type), 0, store->a, value.value);
    else
        x64_encode(self, sized(0x89, type), value.base, store->a, 0);
}

static void emit_atomic(jit_assembler *self, const jit_instruction *atomic)
{
    jit_type type = (jit_type)atomic->type, whole = jit_register_type(type);
    jit_operand memory = jit_at(atomic->a.base, 0);
    if (atomic->opcode == JIT_COMPARE_EXCHANGE) {
        x64_move(self, whole, X64_RAX, atomic->c);
        x64_encode(self, X64_LOCK | sized(X64_0F | 0xB1, type), atomic->b.base, memory, 0);
        x64_move(self, whole, atomic->result.base, jit_in(X64_RAX));
        return;
    }
    x64_move(self, whole, atomic->result.base, atomic->b);
    x64_encode(self, sized(atomic->opcode == JIT_EXCHANGE ? 0x87 : X64_LOCK | X64_0F | 0xC1, type),
               atomic->result.base, memory, 0);
}

/* ---- Control ---- */

static void load_label(jit_assembler *self, unsigned to, jit_label label)
{
    x64_encode(self, X64_WIDE | 0x8D, to, jit_at(JIT_CONSTANTS, 0), 0);
    BASE_LAST(self->fixups).label = label;
}

/* The table has each label's distance from the table's start. */
static void emit_switch(jit_assembler *self, const jit_instruction *choice)
{
    const jit_label *labels = choice->subject;
    int32_t count = (int32_t)choice->b.value - 1;
    unsigned distance = choice->temporaries[0];
    jit_label table = jit_label_new(self);
    operate(self, COMPARE, JIT_I4, choice->a, jit_immediate(count));
    x64_jump(self, X64_ABOVE_EQUAL, labels[count]);
    load_label(self, X64_SCRATCH, table);
    x64_encode(self, X64_WIDE | 0x63, distance, jit_at_index(X64_SCRATCH, choice->a.base, 2, 0), 0);
    operate(self, ADD, JIT_I8, SCRATCH, jit_in(distance));
    x64_encode(self, 0xFF, 4, SCRATCH, 0);
    jit_put(self, 0xCC, 1);
    jit_label_here(self, table);
    for (int32_t i = 0; i < count; i++) {
        jit_refer(self, X64_FIXUP_4, labels[i], 4 * i);
        jit_put(self, 0, 4);
    }
}

static void emit_call(jit_assembler *self, const jit_instruction *call)
{
    x64_encode(self, 0xFF, 2, no_immediate(self, JIT_I8, call->a), 0);
    self->return_position = self->bytes.count;
    if (call->label) x64_jump(self, X64_BELOW, call->label);
}

static uint32_t size_below_saved(const jit_assembler *self)
{
    return self->frame.size - 8 * base_count_ones(self->frame.saved);
}

static void fill_frame(jit_assembler *self)
{
    JIT_EACH_REGISTER(saved, self->frame.saved)
    x64_encode_short(self, 0x50, (unsigned)saved);
    /* Windows grows a stack one page at a time. */
    for (uint32_t left = size_below_saved(self), step; left; left -= step) {
        step = BASE_MIN(left, (uint32_t)JIT_PROBE_INTERVAL);
        operate(self, SUBTRACT, JIT_I8, jit_in(X64_RSP), jit_immediate(step));
        if (self->frame.size >= JIT_PROBE_INTERVAL) x64_encode(self, 0x85, X64_RAX, jit_at(X64_RSP, 0), 0);
    }
}

static void emit_return(jit_assembler *self, const jit_instruction *instruction)
{
    if (size_below_saved(self))
        operate(self, ADD, JIT_I8, jit_in(X64_RSP), jit_immediate(size_below_saved(self)));
    for (unsigned in = X64_R15 + 1; in--;)
        if (self->frame.saved & JIT_SET(in)) x64_encode_short(self, 0x58, in);
    if (!self->frame.is_omitted) x64_encode_short(self, 0x58, X64_RBP);
    /* The addition has cleared the carry. */
    if (instruction->flags & JIT_THREW)
        jit_put(self, 0xF9, 1);
    else if (!size_below_saved(self))
        jit_put(self, 0xF8, 1);
    jit_put(self, 0xC3, 1);
}

static bool emit_control(jit_assembler *self, const jit_instruction *instruction)
{
    switch (instruction->opcode) {
    case JIT_COMPARE: emit_comparison(self, instruction); break;
    case JIT_SELECT: emit_selection(self, instruction); break;
    case JIT_BRANCH: emit_branch(self, instruction); break;
    case JIT_JUMP: x64_jump(self, X64_ALWAYS, instruction->label); break;
    case JIT_SWITCH: emit_switch(self, instruction); break;
    case JIT_CALL: emit_call(self, instruction); break;
    case JIT_RETURN: emit_return(self, instruction); break;
    case JIT_TRAP: jit_put(self, 0x0B0F, 2); break;
    case JIT_LABEL_ADDRESS: load_label(self, instruction->result.base, instruction->label); break;
    case JIT_PUSH_FRAME:
        x64_encode_short(self, 0x50, X64_RBP);
        x64_move(self, JIT_I8, X64_RBP, jit_in(X64_RSP));
        break;
    case JIT_FILL_FRAME: fill_frame(self); break;
    case JIT_FENCE:
        if (!instruction->flags)
            x64_encode(self, X64_LOCK | X64_IMMEDIATE_1 | 0x83, OR, jit_at(X64_RSP, 0), 0);
        break;
    case JIT_CONVERT:
    case JIT_REINTERPRET: x64_emit_float(self, instruction); break;
    case JIT_LANES:
    case JIT_EXTRACT_LANE:
    case JIT_INSERT_LANE: x64_emit_lanes(self, instruction); break;
    default: return false;
    }
    return true;
}

static void emit(jit_assembler *self, const jit_instruction *instruction)
{
    jit_type type = (jit_type)instruction->type;
    unsigned to = instruction->result.base;
    if (emit_control(self, instruction)) return;
    if (!jit_is_integer(type)) {
        x64_emit_float(self, instruction);
        return;
    }
    switch (instruction->opcode) {
    case JIT_MOVE: x64_move(self, type, to, instruction->a); break;
    case JIT_STORE: emit_store(self, instruction); break;
    case JIT_ADDRESS:
        if (instruction->a.value || instruction->a.index != JIT_NO_REGISTER)
            x64_encode(self, X64_WIDE | 0x8D, to, instruction->a, 0);
        else
            x64_move(self, JIT_I8, to, jit_in(instruction->a.base));
        break;
    case JIT_EXTEND: emit_extension(self, instruction); break;
    case JIT_ADD: emit_binary(self, instruction, ADD); break;
    case JIT_SUBTRACT: emit_binary(self, instruction, SUBTRACT); break;
    case JIT_MULTIPLY: emit_product(self, instruction); break;
    case JIT_DIVIDE:
    case JIT_REMAINDER:
    case JIT_MULTIPLY_HIGH: emit_wide(self, instruction); break;
    case JIT_AND: emit_and(self, instruction); break;
    case JIT_OR: emit_binary(self, instruction, OR); break;
    case JIT_XOR: emit_binary(self, instruction, XOR); break;
    case JIT_SHIFT_LEFT: emit_shift(self, instruction, SHIFT_LEFT); break;
    case JIT_SHIFT_RIGHT:
        emit_shift(self, instruction, jit_is_signed(type) ? SHIFT_RIGHT_SIGNED : SHIFT_RIGHT);
        break;
    case JIT_ROTATE_LEFT: emit_shift(self, instruction, ROTATE_LEFT); break;
    case JIT_NEGATE: emit_unary(self, instruction, NEGATE); break;
    case JIT_NOT: emit_unary(self, instruction, NOT); break;
    case JIT_LEADING_ZEROS:
    case JIT_TRAILING_ZEROS: emit_count_of_zeros(self, instruction); break;
    case JIT_COUNT_ONES:
        x64_encode(self, x64_width(type) | X64_F3 | X64_0F | 0xB8, to, instruction->a, 0);
        break;
    case JIT_SWAP_BYTES:
        x64_move(self, type, to, instruction->a);
        x64_encode_short(self, x64_width(type) | X64_0F | 0xC8, to);
        break;
    case JIT_EXCHANGE:
    case JIT_FETCH_ADD:
    case JIT_COMPARE_EXCHANGE: emit_atomic(self, instruction); break;
    default: BASE_UNREACHABLE();
    }
}

static jit_needs needs(const jit_target *target, const jit_instruction *instruction)
{
    switch (jit_is_integer((jit_type)instruction->type) ? instruction->opcode : JIT_MOVE) {
    case JIT_DIVIDE:
    case JIT_REMAINDER:
    case JIT_MULTIPLY_HIGH: return (jit_needs){.changes = JIT_SET(X64_RAX) | JIT_SET(X64_RDX)};
    case JIT_SHIFT_LEFT:
    case JIT_SHIFT_RIGHT:
    case JIT_ROTATE_LEFT:
        return (jit_needs){.changes = shifts_by_rcx(target, instruction) ? JIT_SET(X64_RCX) : 0};
    case JIT_COMPARE_EXCHANGE: return (jit_needs){.changes = JIT_SET(X64_RAX)};
    default: return (jit_needs){0};
    }
}

jit_target jit_x64_target(base_convention convention, uint32_t features)
{
    jit_register_set general =
        0xFFFF & ~(JIT_SET(X64_RSP) | JIT_SET(X64_RBP) | JIT_SET(X64_SCRATCH) | JIT_SET(X64_R15));
    jit_register_set preserved = JIT_SET(X64_RBX) | JIT_SET(X64_R12) | JIT_SET(X64_R13) | JIT_SET(X64_R14);
    jit_target target = {
        .allocatable = general | (JIT_SET(X64_SPARE_VECTOR) - JIT_SET(JIT_FIRST_VECTOR)),
        .preserved = preserved,
        .thread = X64_R15,
        .frame = X64_RBP,
        .stack = X64_RSP,
        .method = X64_RAX,
        .overflow = X64_R10,
        .scratch = X64_SCRATCH,
        .vector_scratch = X64_SCRATCH_VECTOR,
        .arguments = {X64_RDI, X64_RSI, X64_RDX, X64_RCX, X64_R8, X64_R9},
        .argument_count = 6,
        .results = {X64_RAX, X64_RDX, X64_RCX, X64_RSI},
        .c_convention = convention,
        .c_arguments = {X64_RDI, X64_RSI, X64_RDX, X64_RCX, X64_R8, X64_R9},
        .c_argument_count = 6,
        .c_float_count = X64_RAX,
        .c_preserved = preserved | JIT_SET(X64_R15),
        .features = features,
        .has_memory_operands = true,
        .fuses = features & BASE_PROCESSOR_FMA,
        .has_short_jumps = true,
        .far_call_size = 6,
        .loop_alignment = 32,
        .needs = needs,
        .has = x64_has_lanes,
        .emit = emit,
        .pad = x64_pad,
        .resolve = x64_resolve,
    };
    if (convention != BASE_CONVENTION_WIN64) return target;
    static const uint8_t arguments[] = {X64_RCX, X64_RDX, X64_R8, X64_R9};
    for (target.c_argument_count = 0; target.c_argument_count < BASE_COUNT(arguments);
         target.c_argument_count++)
        target.c_arguments[target.c_argument_count] = arguments[target.c_argument_count];
    target.c_float_count = JIT_NO_REGISTER;
    target.c_preserved |= JIT_SET(X64_RSI) | JIT_SET(X64_RDI) |
                          (JIT_SET(JIT_FIRST_VECTOR + 16) - JIT_SET(JIT_FIRST_VECTOR + 6));
    return target;
}
