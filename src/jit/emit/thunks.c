/* The code that carries a call between the interpreter's slots and compiled code's registers. All methods
 * whose arguments and result travel alike share one for each direction. */
#include "base/hash.h"
#include "base/table.h"
#include "jit/emit/emit.h"
#include "jit/run/code_heap.h"

#include <string.h>

typedef struct thunk {
    jit_thunk_kind kind;
    uint32_t count;
    const jit_passing *passings;
    const void *code;
} thunk;

typedef struct writer {
    jit_assembler assembler;
    const jit_target *target;
    const thunk *wanted;
    jit_passing result;
    jit_carriers carriers;
    jit_operand slots; /* Memory. */
} writer;

#define OF_THREAD(self, member) jit_at((self)->target->thread, offsetof(vm_thread, member))
#define IN_ACTIVATION(activation, member) jit_beyond(activation, offsetof(jit_activation, member))

static void move(writer *self, jit_type type, unsigned to, jit_operand from)
{
    JIT_PUT(self, MOVE, type, .result = jit_in(to), .a = from);
}

static void take_address(writer *self, unsigned to, jit_operand memory)
{
    JIT_PUT(self, ADDRESS, JIT_I8, .result = jit_in(to), .a = memory);
}

/* A slot is always written whole, or the read of it that follows would stall. */
static void store(writer *self, jit_operand memory, unsigned from)
{
    JIT_PUT(self, STORE, from < JIT_FIRST_VECTOR ? JIT_I8 : JIT_R8, .a = memory, .b = jit_in(from));
}

static void copy(writer *self, jit_operand to, jit_operand from, uint32_t slots, unsigned through)
{
    for (int64_t offset = 0; offset < 8 * (int64_t)slots; offset += 8) {
        move(self, through < JIT_FIRST_VECTOR ? JIT_I8 : JIT_R8, through, jit_beyond(from, offset));
        store(self, jit_beyond(to, offset), through);
    }
}

static jit_operand slot(const writer *self, uint32_t index)
{
    return jit_beyond(self->slots, 8 * (int64_t)index);
}

static uint32_t argument_slots(const writer *self)
{
    uint32_t count = 0;
    for (uint32_t i = 1; i < self->wanted->count; i++)
        count += self->wanted->passings[i].slots;
    return count;
}

static jit_register result_register(const writer *self, uint32_t index)
{
    return jit_result_register(self->target, jit_piece_type(self->result), index);
}

static void begin(writer *self, size_t size, jit_register_set saved)
{
    self->assembler.frame = (jit_frame){
        .saved = saved, .size = (uint32_t)base_align(size + 8 * (size_t)base_count_ones(saved), 16)};
    JIT_PUT(self, PUSH_FRAME, 0, .flags = 0);
    JIT_PUT(self, FILL_FRAME, 0, .flags = 0);
}

/* ---- Entering ---- */

static void load_arguments(writer *self)
{
    unsigned spare = self->target->overflow;
    uint32_t overflow = argument_slots(self);
    if (self->result.kind == JIT_PASSES_ADDRESS)
        take_address(self, jit_next_carrier(&self->carriers, JIT_I8).in, self->slots);
    if (self->wanted->kind == JIT_ENTERS_LOOP)
        take_address(self, jit_next_carrier(&self->carriers, JIT_I8).in, self->slots);
    for (uint32_t i = 1, first = 0; i < self->wanted->count; first += self->wanted->passings[i++].slots) {
        jit_passing passing = self->wanted->passings[i];
        for (uint32_t j = 0; j < jit_piece_count(passing); j++) {
            jit_carrier to = jit_next_carrier(&self->carriers, jit_piece_type(passing));
            bool overflows = to.in == JIT_NO_REGISTER;
            if (passing.kind == JIT_PASSES_ADDRESS)
                take_address(self, overflows ? spare : to.in, slot(self, first));
            else
                move(self, overflows ? JIT_I8 : jit_piece_type(passing), overflows ? spare : to.in,
                     slot(self, first + j));
            if (overflows) store(self, slot(self, overflow + to.slot), spare);
        }
    }
    if (self->carriers.slots) take_address(self, spare, slot(self, overflow));
}

/* Those that C counts on and compiled code does not keep. */
static void keep_vectors(writer *self, jit_register_set vectors, jit_operand place, bool restores)
{
    JIT_EACH_REGISTER(each, vectors)
    {
        if (restores)
            move(self, JIT_VECTOR, (unsigned)each, place);
        else
            JIT_PUT(self, STORE, JIT_VECTOR, .a = place, .b = jit_in((unsigned)each));
        place = jit_beyond(place, 16);
    }
}

static void write_way_to_stand_in(writer *self)
{
    begin(self, JIT_SHADOW_SIZE, 0);
    JIT_PUT(self, CALL, 0, .a = jit_immediate((intptr_t)jit_enter_stand_in));
    JIT_PUT(self, RETURN, 0, .flags = 0);
}

static void write_entering(writer *self)
{
    const jit_target *target = self->target;
    unsigned slots = base_trailing_zeros(target->preserved), spare = target->overflow;
    jit_register_set changed = target->c_preserved & ~target->preserved, vectors = changed & ~JIT_GENERAL_SET;
    jit_operand activation = jit_at(target->stack, 0),
                kept = jit_at(target->stack, (int64_t)base_align(sizeof(jit_activation), 16));
    jit_label returned = jit_label_new(&self->assembler), done = jit_label_new(&self->assembler);
    jit_label avoided = jit_label_new(&self->assembler);
    if (self->wanted->kind == JIT_ENTERS)
        JIT_PUT(self, BRANCH, JIT_U1, .condition = IR_NOT_EQUAL,
                .a = jit_at(target->c_arguments[0], offsetof(vm_thread, avoids_machine_code)),
                .b = jit_immediate(0), .label = avoided);
    begin(self, (size_t)kept.value + 16 * (size_t)base_count_ones(vectors),
          (changed & JIT_GENERAL_SET) | JIT_SET(slots));
    keep_vectors(self, vectors, kept, false);
    move(self, JIT_I8, target->thread, jit_in(target->c_arguments[0]));
    move(self, JIT_I8, target->method, jit_at(target->c_arguments[1], offsetof(jit_body, code)));
    move(self, JIT_I8, slots, jit_in(target->c_arguments[2]));
    self->slots = jit_at(slots, 0);

    copy(self, IN_ACTIVATION(activation, link.parent), OF_THREAD(self, activation), 1, spare);
    JIT_PUT(self, STORE, JIT_I8, .a = IN_ACTIVATION(activation, link.kind),
            .b = jit_pointer(&jit_activation_kind));
    JIT_PUT(self, STORE, JIT_I8, .a = IN_ACTIVATION(activation, innermost.return_address),
            .b = jit_immediate(0));
    JIT_PUT(self, STORE, JIT_I8, .a = IN_ACTIVATION(activation, successor), .b = jit_immediate(0));
    take_address(self, spare, activation);
    store(self, OF_THREAD(self, activation), spare);

    load_arguments(self);
    JIT_PUT(self, CALL, 0, .a = jit_in(target->method), .label = returned);
    if (self->wanted->kind == JIT_ENTERS_LOOP)
        JIT_PUT(self, BRANCH, JIT_I8, .condition = IR_NOT_EQUAL, .a = IN_ACTIVATION(activation, successor),
                .b = jit_immediate(0), .label = returned);
    for (uint32_t i = 0; self->result.kind != JIT_PASSES_ADDRESS && i < self->result.slots; i++)
        store(self, slot(self, i), result_register(self, i));
    jit_label_here(&self->assembler, returned);

    jit_operand next = jit_in(target->results[0]);
    move(self, JIT_I8, next.base, IN_ACTIVATION(activation, successor));
    if (self->wanted->kind == JIT_ENTERS_LOOP) {
        JIT_PUT(self, BRANCH, JIT_I8, .condition = IR_EQUAL, .a = next, .b = jit_immediate(0), .label = done);
        move(self, JIT_I8, next.base, jit_at(next.base, offsetof(vm_method, entry)));
    }
    jit_label_here(&self->assembler, done);
    copy(self, OF_THREAD(self, activation), IN_ACTIVATION(activation, link.parent), 1, spare);
    keep_vectors(self, vectors, kept, true);
    JIT_PUT(self, RETURN, 0, .flags = 0);
    jit_label_here(&self->assembler, avoided);
    if (self->wanted->kind == JIT_ENTERS) write_way_to_stand_in(self);
}

/* ---- Leaving ---- */

/* A large struct leaves only its address in its first slot, until the registers are free to copy it. */
static void store_arguments(writer *self, unsigned spare)
{
    for (uint32_t i = 1, first = 0; i < self->wanted->count; first += self->wanted->passings[i++].slots) {
        jit_passing passing = self->wanted->passings[i];
        for (uint32_t j = 0; j < jit_piece_count(passing); j++) {
            jit_carrier from = jit_next_carrier(&self->carriers, jit_piece_type(passing));
            if (from.in == JIT_NO_REGISTER)
                copy(self, slot(self, first + j), jit_at(self->target->overflow, 8 * (int64_t)from.slot), 1,
                     jit_is_integer(jit_piece_type(passing)) ? spare : JIT_FIRST_VECTOR);
            else
                store(self, slot(self, first + j), from.in);
        }
    }
    for (uint32_t i = 1, first = 0; i < self->wanted->count; first += self->wanted->passings[i++].slots) {
        if (self->wanted->passings[i].kind != JIT_PASSES_ADDRESS) continue;
        move(self, JIT_I8, self->target->overflow, slot(self, first));
        copy(self, slot(self, first), jit_at(self->target->overflow, 0), self->wanted->passings[i].slots,
             spare);
    }
}

static void write_leaving(writer *self)
{
    const jit_target *target = self->target;
    uint32_t count = argument_slots(self);
    /* By the time that a word or a float overflows, the first register of its kind has been stored. */
    unsigned spare = target->arguments[0], other = target->overflow;
    /* The collector would take whatever was left in an unused word for a reference. */
    jit_operand result_address =
        jit_at(target->stack, target->c_convention == BASE_CONVENTION_WIN64 ? JIT_SHADOW_SIZE : 0);
    bool returns_in_memory = self->result.kind == JIT_PASSES_ADDRESS;
    self->slots = jit_beyond(result_address, returns_in_memory ? 8 : 0);
    begin(self, (size_t)slot(self, BASE_MAX(count, (uint32_t)self->result.slots)).value, 0);
    if (returns_in_memory) store(self, result_address, jit_next_carrier(&self->carriers, JIT_I8).in);
    store_arguments(self, spare);

    move(self, JIT_I8, other, OF_THREAD(self, activation));
    copy(self, IN_ACTIVATION(jit_at(other, 0), innermost), jit_at(target->frame, 0),
         sizeof(jit_frame_record) / 8, spare);
    move(self, JIT_I8, target->c_arguments[0], jit_in(target->thread));
    move(self, JIT_I8, target->c_arguments[1], jit_in(target->method));
    take_address(self, target->c_arguments[2], self->slots);
    move(self, JIT_I8, target->c_arguments[3], jit_immediate(count));
    JIT_PUT(self, CALL, 0, .a = jit_immediate((intptr_t)jit_call_entry));

    jit_label threw = jit_label_new(&self->assembler);
    JIT_PUT(self, BRANCH, JIT_I8, .condition = IR_NOT_EQUAL, .a = jit_in(target->results[0]),
            .b = jit_immediate(0), .label = threw);
    if (returns_in_memory) {
        move(self, JIT_I8, other, result_address);
        copy(self, jit_at(other, 0), self->slots, self->result.slots, spare);
    }
    for (uint32_t i = 0; !returns_in_memory && i < self->result.slots; i++)
        move(self, jit_piece_type(self->result), result_register(self, i), slot(self, i));
    JIT_PUT(self, RETURN, 0, .flags = 0);
    jit_label_here(&self->assembler, threw);
    JIT_PUT(self, RETURN, 0, .flags = JIT_THREW);
}

/* ---- The table ---- */

static base_mutex lock = BASE_MUTEX_INIT;
static base_table thunks;

static bool is_same(const void *item, const void *key)
{
    const thunk *a = item, *b = key;
    return a->kind == b->kind && a->count == b->count &&
           memcmp(a->passings, b->passings, a->count * sizeof(jit_passing)) == 0;
}

static BASE_NOINLINE void write_in(thunk *made, base_arena *arena, base_error *error)
{
    jmp_buf out_of_memory;
    arena->on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) {
        base_fail_out_of_memory(error);
        return;
    }
    const jit_target *target = &jit_host.target;
    writer self = {{.function = jit_function_new(arena, target)},
                   target,
                   made,
                   made->passings[0],
                   .carriers.target = target};
    jit_assembler_start(&self.assembler);
    (made->kind == JIT_LEAVES ? write_leaving : write_entering)(&self);
    jit_assembler_finish(&self.assembler);
    made->code = jit_code_add(self.assembler.bytes.items, self.assembler.bytes.count, NULL, error);
}

static const thunk *add(const thunk *wanted, uint64_t hash, base_error *error)
{
    size_t size = wanted->count * sizeof(jit_passing);
    thunk *made = base_allocate(sizeof *made + size);
    if (!made) return base_fail_out_of_memory(error), NULL;
    *made = (thunk){wanted->kind, wanted->count, memcpy(made + 1, wanted->passings, size), NULL};
    base_arena arena = {0};
    write_in(made, &arena, error);
    base_arena_free(&arena);
    if (made->code && (base_table_insert(&thunks, hash, made) || base_fail_out_of_memory(error))) return made;
    base_free(made);
    return NULL;
}

const void *jit_thunk_for(jit_thunk_kind kind, const jit_passing *passings, uint32_t count, base_error *error)
{
    thunk wanted = {kind, count, passings, NULL};
    uint64_t hash = base_hash_bytes(passings, count * sizeof *passings) + kind;
    base_mutex_lock_briefly(&lock);
    const thunk *found = base_table_find(&thunks, hash, is_same, &wanted);
    if (!found) found = add(&wanted, hash, error);
    base_mutex_unlock(&lock);
    return found ? found->code : NULL;
}
