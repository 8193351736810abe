/* The few functions through which compiled code asks C for anything. Each has a jit_registers at the stack
 * pointer. */
#include "jit/emit/emit.h"
#include "jit/run/code_heap.h"

typedef struct stub {
    jit_assembler assembler;
    const jit_target *target;
} stub;

static jit_operand place_of(unsigned base, int64_t offset, unsigned saved)
{
    return jit_at(base, offset + (int64_t)(saved < JIT_FIRST_VECTOR
                                               ? offsetof(jit_registers, words[saved])
                                               : offsetof(jit_registers, vectors[saved - JIT_FIRST_VECTOR])));
}

static void save(stub *self, jit_register_set registers, unsigned base, int64_t offset)
{
    JIT_EACH_REGISTER(each, registers)
    JIT_PUT(self, STORE, each < JIT_FIRST_VECTOR ? JIT_I8 : JIT_VECTOR,
            .a = place_of(base, offset, (unsigned)each), .b = jit_in((unsigned)each));
}

static void restore(stub *self, jit_register_set registers, unsigned base, int64_t offset)
{
    JIT_EACH_REGISTER(each, registers)
    JIT_PUT(self, MOVE, each < JIT_FIRST_VECTOR ? JIT_I8 : JIT_VECTOR, .result = jit_in((unsigned)each),
            .a = place_of(base, offset, (unsigned)each));
}

static jit_register_set set_of(const uint8_t *registers, unsigned count)
{
    jit_register_set set = 0;
    while (count--)
        set |= JIT_SET(registers[count]);
    return set;
}

static jit_register_set arguments_of(const jit_target *target)
{
    return set_of(target->arguments, target->argument_count) | JIT_SET(target->overflow) |
           JIT_SET(target->method) | (JIT_SET(JIT_FLOAT_ARGUMENTS) - 1) << JIT_FIRST_VECTOR;
}

static jit_register_set results_of(const jit_target *target)
{
    return set_of(target->results, JIT_MOST_WORDS) | JIT_SET(JIT_FIRST_VECTOR);
}

/* Starts a function, with room for the registers up to the highest of these. */
static uint32_t begin(stub *self, jit_register_set stored)
{
    jit_assembler *assembler = &self->assembler;
    self->target->pad(assembler, -assembler->bytes.count % 16);
    uint32_t start = assembler->bytes.count;
    size_t size =
        (size_t)place_of(0, JIT_SHADOW_SIZE, 63 - base_leading_zeros(stored | JIT_GENERAL_SET)).value + 16;
    assembler->frame = (jit_frame){.size = (uint32_t)base_align(size, 16)};
    JIT_PUT(self, PUSH_FRAME, 0, .flags = 0);
    JIT_PUT(self, FILL_FRAME, 0, .flags = 0);
    return start;
}

/* Calls the function with the registers, and returns as it says. */
static uint32_t add_way_to_c(stub *self, uint64_t (*function)(jit_registers *), jit_register_set given,
                             jit_register_set taken)
{
    const jit_target *target = self->target;
    uint32_t start = begin(self, given | taken);
    jit_label threw = jit_label_new(&self->assembler);
    save(self, given | JIT_SET(target->thread), target->stack, JIT_SHADOW_SIZE);
    JIT_PUT(self, STORE, JIT_I8,
            .a = jit_at(target->stack, JIT_SHADOW_SIZE + offsetof(jit_registers, record)),
            .b = jit_in(target->frame));
    JIT_PUT(self, ADDRESS, JIT_I8, .result = jit_in(target->c_arguments[0]),
            .a = jit_at(target->stack, JIT_SHADOW_SIZE));
    JIT_PUT(self, CALL, 0, .a = jit_immediate((intptr_t)function));
    JIT_PUT(self, BRANCH, JIT_I8, .condition = IR_NOT_EQUAL, .a = jit_in(target->results[0]),
            .b = jit_immediate(0), .label = threw);
    restore(self, taken, target->stack, JIT_SHADOW_SIZE);
    JIT_PUT(self, RETURN, 0, .flags = 0);
    /* A landing expects nothing in registers, and C has kept those of its callers. */
    jit_label_here(&self->assembler, threw);
    JIT_PUT(self, RETURN, 0, .flags = JIT_THREW);
    return start;
}

static bool make(jit_machine *machine, base_arena *arena, base_error *error)
{
    const jit_target *target = &machine->target;
    stub self = {.assembler.function = jit_function_new(arena, target), .target = target};
    jit_assembler_start(&self.assembler);
    jit_register_set general = target->allocatable & JIT_GENERAL_SET;
    uint32_t leave = add_way_to_c(&self, jit_leave, arguments_of(target), results_of(target));
    uint32_t assist = add_way_to_c(&self, jit_assist, general, general);
    uint32_t assist_with_vectors = add_way_to_c(&self, jit_assist, target->allocatable, target->allocatable);
    jit_assembler_finish(&self.assembler);

    const uint8_t *code = jit_code_add(self.assembler.bytes.items, self.assembler.bytes.count, NULL, error);
    if (!code) return false;
    machine->leave = code + leave;
    machine->assist[0] = code + assist;
    machine->assist[1] = code + assist_with_vectors;
    return true;
}

static BASE_NOINLINE bool make_in(jit_machine *machine, base_arena *arena, base_error *error)
{
    jmp_buf out_of_memory;
    arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) return base_fail_out_of_memory(error);
    return make(machine, arena, error);
}

bool jit_make_stubs(jit_machine *machine, base_error *error)
{
    base_arena arena = {0};
    bool is_made = make_in(machine, &arena, error);
    base_arena_free(&arena);
    return is_made;
}
