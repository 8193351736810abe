/* Moving structs between memory, words and vectors, and reaching their parts.
 *
 * Memory is moved in pieces that split no aligned field: see docs/memory-model.md. */
#include "jit/lower/lower.h"

enum {
    LARGEST_UNROLLED = 128,
    ROUND_SIZE = 64, /* Of the loop that moves a larger one. */
    LARGEST_BY_WORDS =
        32, /* Its fields have likely just been stored, and a wider load would wait for them. */
};

jit_place jit_place_at(jit_operand memory, uint32_t size)
{
    return (jit_place){JIT_PLACE_MEMORY, size, memory};
}

static uint32_t word_count(const jit_place *place)
{
    return (place->size + 7) / 8;
}

static jit_operand word_of(const jit_place *place, uint32_t index)
{
    return jit_in(place->at.base + index);
}

/* The widest integer that is no wider than the size. */
static jit_type piece_for(uint32_t size)
{
    return size >= 8 ? JIT_I8 : size >= 4 ? JIT_U4 : size >= 2 ? JIT_U2 : JIT_U1;
}

/* A word whose size is odd is only ever in a variable, which is padded. */
static jit_type type_of_word(const jit_place *place, uint32_t index)
{
    uint32_t size = place->size - 8 * index;
    return size & (size - 1) ? JIT_I8 : piece_for(size);
}

/* ---- Words and vectors ---- */

static jit_operand extract(jit_lowering *self, jit_type type, jit_operand vector, uint32_t lane)
{
    return JIT_GET(self, EXTRACT_LANE, type, .a = vector, .b = jit_immediate(lane));
}

static jit_operand insert(jit_lowering *self, jit_type type, jit_operand vector, uint32_t lane,
                          jit_operand value)
{
    value = jit_to_register(self, jit_register_type(type), value);
    return jit_compute(
        self, JIT_VECTOR,
        (jit_instruction){JIT_INSERT_LANE, (uint8_t)type, .a = vector, .b = jit_immediate(lane), .c = value});
}

jit_operand jit_read_word(jit_lowering *self, const jit_place *place, uint32_t index)
{
    if (place->kind == JIT_PLACE_WORDS) return word_of(place, index);
    if (place->kind == JIT_PLACE_VECTOR) return extract(self, JIT_I8, place->at, index);
    return jit_compute(self, JIT_I8,
                       (jit_instruction){JIT_MOVE, (uint8_t)type_of_word(place, index),
                                         .a = jit_beyond(place->at, 8 * index)});
}

static jit_operand vector_of_words(jit_lowering *self, const jit_operand *words, uint32_t count)
{
    jit_operand low = jit_to_register(self, JIT_I8, words[0]);
    jit_operand vector = jit_compute(
        self, JIT_VECTOR, (jit_instruction){JIT_LANES, JIT_I8, .lanes = JIT_LANES_FROM_SCALAR, .a = low});
    return count > 1 ? insert(self, JIT_I8, vector, 1, words[1]) : vector;
}

void jit_write_words(jit_lowering *self, const jit_place *place, const jit_operand *words)
{
    if (place->kind == JIT_PLACE_VECTOR) {
        jit_move(self, place->at, vector_of_words(self, words, word_count(place)));
        return;
    }
    for (uint32_t i = 0; i < word_count(place); i++) {
        if (place->kind == JIT_PLACE_WORDS)
            JIT_DO(self, MOVE, JIT_I8, .result = word_of(place, i), .a = words[i]);
        else
            jit_store(self, type_of_word(place, i), jit_beyond(place->at, 8 * i), words[i]);
    }
}

jit_operand jit_read_vector(jit_lowering *self, const jit_place *place)
{
    if (place->kind == JIT_PLACE_VECTOR) return place->at;
    if (place->kind == JIT_PLACE_WORDS)
        return vector_of_words(self, (jit_operand[]){word_of(place, 0), word_of(place, 1)},
                               word_count(place));
    if (place->size == 16) return jit_load(self, JIT_VECTOR, place->at);
    jit_operand low = jit_compute(self, JIT_VECTOR, (jit_instruction){JIT_MOVE, JIT_R8, .a = place->at});
    return place->size == 8 ? low : insert(self, JIT_R4, low, 2, jit_beyond(place->at, 8));
}

void jit_write_vector(jit_lowering *self, const jit_place *place, jit_operand vector)
{
    if (place->kind == JIT_PLACE_VECTOR) {
        jit_move(self, place->at, vector);
        return;
    }
    vector = jit_to_register(self, JIT_VECTOR, vector);
    if (place->kind == JIT_PLACE_WORDS) {
        for (uint32_t i = 0; i < word_count(place); i++)
            jit_move(self, word_of(place, i), extract(self, JIT_I8, vector, i));
        return;
    }
    jit_store(self, place->size == 16 ? JIT_VECTOR : JIT_R8, place->at, vector);
    if (place->size == 12)
        jit_store(self, JIT_R4, jit_beyond(place->at, 8), extract(self, JIT_R4, vector, 2));
}

/* ---- Memory ---- */

/* `from` is memory, or else a vector of zeros. */
static void move_pieces(jit_lowering *self, jit_operand to, jit_operand from, uint32_t size, bool by_vectors)
{
    for (uint32_t at = 0; at < size;) {
        jit_type type = by_vectors && size - at >= 16 ? JIT_VECTOR : piece_for(size - at);
        jit_operand piece = from.kind == JIT_MEMORY ? jit_load(self, type, jit_beyond(from, at))
                            : type == JIT_VECTOR    ? from
                                                    : jit_immediate(0);
        jit_store(self, type, jit_beyond(to, at), piece);
        at += jit_size_of(type);
    }
}

static jit_operand start_of(jit_lowering *self, jit_operand memory)
{
    return memory.kind == JIT_MEMORY ? jit_at(JIT_GET(self, ADDRESS, JIT_I8, .a = memory).base, 0) : memory;
}

static jit_operand indexed(jit_operand memory, jit_operand offset)
{
    return memory.kind == JIT_MEMORY ? jit_at_index(memory.base, offset.base, 0, 0) : memory;
}

static void move_memory(jit_lowering *self, jit_operand to, jit_operand from, uint32_t size, bool by_vectors)
{
    if (size <= LARGEST_UNROLLED) {
        move_pieces(self, to, from, size, by_vectors);
        return;
    }
    to = start_of(self, to);
    from = start_of(self, from);
    uint32_t whole = size / ROUND_SIZE * ROUND_SIZE;
    jit_operand offset = jit_load(self, JIT_I8, jit_immediate(0));
    jit_block *round = jit_block_new(self->function, 2 * self->block->weight);
    jit_block *rest = jit_block_new(self->function, self->block->weight);
    jit_jump(self, round);
    jit_begin(self, round);
    move_pieces(self, indexed(to, offset), indexed(from, offset), ROUND_SIZE, true);
    JIT_DO(self, ADD, JIT_I8, .result = offset, .a = offset, .b = jit_immediate(ROUND_SIZE));
    jit_fork(
        self,
        (jit_instruction){JIT_BRANCH, JIT_I8, .condition = IR_BELOW, .a = offset, .b = jit_immediate(whole)},
        round, rest);
    jit_begin(self, rest);
    move_pieces(self, jit_beyond(to, whole), from.kind == JIT_MEMORY ? jit_beyond(from, whole) : from,
                size - whole, true);
}

void jit_copy(jit_lowering *self, const jit_place *to, const jit_place *from)
{
    if (to->kind == JIT_PLACE_MEMORY && from->kind == JIT_PLACE_MEMORY) {
        move_memory(self, to->at, from->at, to->size, to->size > LARGEST_BY_WORDS);
    } else if (to->kind == JIT_PLACE_VECTOR || from->kind == JIT_PLACE_VECTOR) {
        jit_write_vector(self, to, jit_read_vector(self, from));
    } else {
        jit_operand words[JIT_MOST_WORDS];
        for (uint32_t i = 0; i < word_count(to); i++)
            words[i] = jit_read_word(self, from, i);
        jit_write_words(self, to, words);
    }
}

void jit_clear(jit_lowering *self, const jit_place *place)
{
    jit_operand zero = jit_immediate(0);
    if (place->kind == JIT_PLACE_WORDS)
        jit_write_words(self, place, (jit_operand[JIT_MOST_WORDS]){zero, zero, zero, zero});
    else if (place->kind != JIT_PLACE_MEMORY)
        jit_move(self, place->at, zero);
    else if (place->size < LARGEST_BY_WORDS)
        move_memory(self, place->at, zero, place->size, false);
    else
        move_memory(self, place->at, jit_load(self, JIT_VECTOR, zero), place->size, true);
}

jit_operand jit_in_memory(jit_lowering *self, const jit_place *place)
{
    if (place->kind == JIT_PLACE_MEMORY) return place->at;
    jit_place copy = jit_place_at(jit_reserve(self, place->size), place->size);
    if (place->kind == JIT_PLACE_SCALAR)
        jit_store(self, (jit_type)self->function->virtuals.items[place->at.base].type, copy.at, place->at);
    else
        jit_copy(self, &copy, place);
    return copy.at;
}

/* ---- Parts ---- */

static bool is_in_one_word(const jit_place *whole, uint32_t offset, uint32_t size)
{
    return whole->kind == JIT_PLACE_WORDS && offset < whole->size && offset % 8 + size <= 8 &&
           offset + size <= whole->size;
}

static bool is_lane(const jit_place *whole, uint32_t offset, uint32_t size)
{
    return whole->kind == JIT_PLACE_VECTOR && offset % size == 0 && offset < 16;
}

/* The words of `whole` that a struct at this offset takes up, if it shares none with another field. */
static bool find_words(const jit_place *whole, uint32_t offset, uint32_t size, jit_place *words)
{
    *words = (jit_place){JIT_PLACE_WORDS, size, word_of(whole, offset / 8)};
    return whole->kind == JIT_PLACE_WORDS && offset < whole->size && offset % 8 == 0 &&
           (offset + size == whole->size || (size % 8 == 0 && offset + size < whole->size));
}

static jit_operand shifted_down(jit_lowering *self, const jit_place *whole, uint32_t offset)
{
    jit_operand word = word_of(whole, offset / 8);
    return offset % 8 ? jit_binary(self, JIT_SHIFT_RIGHT, JIT_U8, word, jit_immediate(offset % 8 * 8)) : word;
}

static jit_operand get_from_word(jit_lowering *self, const jit_place *whole, uint32_t offset, jit_type type)
{
    jit_operand bits = shifted_down(self, whole, offset);
    if (!jit_is_integer(type)) return JIT_GET(self, REINTERPRET, type, .a = bits);
    if (type >= JIT_I8 || (offset % 8 == 4 && type >= JIT_I4)) return bits;
    return jit_extend(self, JIT_I4, type == JIT_I4 ? JIT_U4 : type, bits);
}

static void get_struct(jit_lowering *self, const jit_place *whole, uint32_t offset)
{
    const jit_place *to = jit_place_of(self, self->instruction->result);
    jit_place part;
    if (to->kind == JIT_PLACE_WORDS && is_in_one_word(whole, offset, to->size)) {
        jit_move(self, to->at, shifted_down(self, whole, offset));
        return;
    }
    if (!offset && to->size == whole->size && whole->kind != JIT_PLACE_SCALAR)
        part = *whole;
    else if (!find_words(whole, offset, to->size, &part) || to->kind == JIT_PLACE_MEMORY)
        part = jit_place_at(jit_beyond(jit_in_memory(self, whole), offset), to->size);
    jit_copy(self, to, &part);
}

void jit_lower_get(jit_lowering *self)
{
    const ir_instruction *get = self->instruction;
    const jit_place *whole = jit_place_of(self, get->operands[0]);
    uint32_t offset = (uint32_t)get->offset;
    if (get->storage == VM_STORAGE_STRUCT) {
        get_struct(self, whole, offset);
        return;
    }
    jit_type type = jit_type_of_storage((vm_storage)get->storage);
    uint32_t size = jit_size_of(type);
    if (is_in_one_word(whole, offset, size))
        jit_assign(self, get_from_word(self, whole, offset, type));
    else if (is_lane(whole, offset, size))
        jit_assign(self, extract(self, type, whole->at, offset / size));
    else
        jit_assign(self, jit_load(self, type, jit_beyond(jit_in_memory(self, whole), offset)));
}

/* Whether a ZERO in this block has cleared these bytes, and only SETs of others have come since. */
static bool is_still_clear(const ir_instruction *set, uint32_t size)
{
    enum {
        LONGEST_SEARCH = 32
    };
    const ir_instruction *at = set->previous;
    for (int distance = 0; at && distance < LONGEST_SEARCH; distance++, at = at->previous) {
        if (at->result != set->result) continue;
        if (at->opcode != IR_SET) return at->opcode == IR_ZERO;
        uint32_t other = at->storage == VM_STORAGE_STRUCT ? ir_value_size(at->operands[0])
                                                          : vm_storage_size((vm_storage)at->storage);
        if (at->offset < set->offset + (int32_t)size && set->offset < at->offset + (int32_t)other)
            return false;
    }
    return false;
}

/* `bits` is zero beyond the size. */
static void set_in_word(jit_lowering *self, const jit_place *whole, uint32_t offset, uint32_t size,
                        jit_operand bits)
{
    jit_operand word = word_of(whole, offset / 8), shift = jit_immediate(offset % 8 * 8);
    if (size == 8 || (offset % 8 == 0 && offset + size == whole->size)) {
        jit_move(self, word, bits);
        return;
    }
    if (bits.kind == JIT_IMMEDIATE)
        bits.value = (int64_t)((uint64_t)bits.value << shift.value);
    else if (shift.value)
        bits = jit_binary(self, JIT_SHIFT_LEFT, JIT_I8, bits, shift);
    jit_operand kept = word;
    if (!is_still_clear(self->instruction, size)) {
        uint64_t mask = ((UINT64_C(1) << 8 * size) - 1) << shift.value;
        kept = jit_binary(self, JIT_AND, JIT_I8, word, jit_immediate((int64_t)~mask));
    }
    jit_move(self, word, jit_binary(self, JIT_OR, JIT_I8, kept, bits));
}

static jit_operand bits_of(jit_lowering *self, jit_type type, jit_operand value)
{
    if (!jit_is_integer(type))
        return JIT_GET(self, REINTERPRET, type == JIT_R4 ? JIT_I4 : JIT_I8,
                       .a = jit_to_register(self, type, value));
    if (type >= JIT_I8 || (type >= JIT_I4 && value.kind == JIT_REGISTER)) return value;
    return jit_extend(self, JIT_I8, piece_for(jit_size_of(type)), value);
}

static bool set_in_registers(jit_lowering *self, const jit_place *whole, uint32_t offset)
{
    const ir_instruction *set = self->instruction;
    if (set->storage == VM_STORAGE_STRUCT) {
        const jit_place *from = jit_place_of(self, set->operands[0]);
        jit_place part = *whole;
        if ((!offset && from->size == whole->size && whole->kind != JIT_PLACE_SCALAR) ||
            find_words(whole, offset, from->size, &part)) {
            jit_copy(self, &part, from);
            return true;
        }
        if (from->kind != JIT_PLACE_WORDS || !is_in_one_word(whole, offset, from->size)) return false;
        set_in_word(self, whole, offset, from->size,
                    jit_extend(self, JIT_I8, piece_for(from->size), from->at));
        return true;
    }
    jit_type type = jit_type_of_storage((vm_storage)set->storage);
    uint32_t size = jit_size_of(type);
    if (is_in_one_word(whole, offset, size))
        set_in_word(self, whole, offset, size, bits_of(self, type, jit_source(self, 0)));
    else if (is_lane(whole, offset, size))
        jit_move(self, whole->at, insert(self, type, whole->at, offset / size, jit_source(self, 0)));
    else
        return false;
    return true;
}

void jit_lower_set(jit_lowering *self)
{
    const ir_instruction *set = self->instruction;
    const jit_place *whole = jit_place_of(self, set->result);
    if (whole->kind != JIT_PLACE_MEMORY && set_in_registers(self, whole, (uint32_t)set->offset)) return;
    jit_place copy = jit_place_at(jit_in_memory(self, whole), whole->size);
    jit_store_value(self, jit_beyond(copy.at, set->offset), (vm_storage)set->storage, set->operands[0],
                    JIT_NOTHING);
    if (whole->kind == JIT_PLACE_SCALAR)
        jit_assign(self, jit_load(self, jit_type_of(set->result), copy.at));
    else if (whole->kind != JIT_PLACE_MEMORY)
        jit_copy(self, whole, &copy);
}
