/* From the optimized IR to the low-level one. aot/write_*.c does the same for C.
 *
 * An IR instruction computes in new virtual registers, and assigns its result last. So the result may be one
 * of its operands, and nothing is assigned if it throws. */
#ifndef GRAFT_JIT_LOWER_LOWER_H
#define GRAFT_JIT_LOWER_LOWER_H

#include "jit/run/runtime.h"

typedef enum jit_place_kind {
    JIT_PLACE_UNKNOWN,
    JIT_PLACE_SCALAR,
    JIT_PLACE_WORDS, /* A small struct. What its last word has beyond its size is undefined. */
    JIT_PLACE_VECTOR,
    JIT_PLACE_MEMORY, /* Padded to whole slots. */
} jit_place_kind;

/* Where a variable lives. */
typedef struct jit_place {
    jit_place_kind kind;
    uint32_t size;
    jit_operand at; /* Its memory, or the first of its consecutive registers. */
} jit_place;

typedef struct jit_lowering {
    const ir_function *source;
    jit_function *function;
    const jit_target *target;
    base_arena *arena;
    const jit_body *body;
    const struct jit_lowering *outer; /* For a filter: its method's, which has been emitted. */

    jit_place *places;    /* By variable id. */
    jit_block **blocks;   /* By the id of the IR's block: where it starts. */
    jit_block **landings; /* By region id, and then for no region. */
    jit_block *last;      /* In the order of the code. */

    const ir_block *source_block;
    const ir_instruction *instruction;
    jit_block *block;
    jit_register latest_temporary;

    jit_operand result_address; /* For a result that does not fit in registers. */
    jit_operand outer_record;   /* A filter's second parameter. */
    jit_operand interpreted;    /* The address of the interpreter's frame, in code that starts in a loop... */
    jit_operand kept_interpreted; /* ...and the variable in which filters find that. */
    jit_operand stack_mark;       /* Memory with the top of the localloc stack to go back to. */
    int32_t variables_offset;     /* From the frame record, once it has been emitted. */
} jit_lowering;

/* `outer` is NULL but for a filter. */
jit_lowering *jit_lower(const ir_function *source, const jit_body *body, const jit_lowering *outer);
/* Merges addresses, masks and loads into their uses. */
void jit_combine(jit_function *function);

/* ---- build.c ---- */

/* Appends it, after whatever puts its sources where its operation takes them. The pointer lasts until the
 * next. */
jit_instruction *jit_add(jit_lowering *self, jit_instruction instruction);
/* The same into a new register of that type, which it gives. */
jit_operand jit_compute(jit_lowering *self, jit_type type, jit_instruction instruction);

#define JIT_DO(self, operation, of_type, ...) \
    jit_add(self, (jit_instruction){JIT_##operation, .type = (uint8_t)(of_type), __VA_ARGS__})
#define JIT_GET(self, operation, of_type, ...) \
    jit_compute(self, of_type, (jit_instruction){JIT_##operation, .type = (uint8_t)(of_type), __VA_ARGS__})

jit_operand jit_binary(jit_lowering *self, jit_opcode opcode, jit_type type, jit_operand a, jit_operand b);
jit_operand jit_load(jit_lowering *self, jit_type type, jit_operand memory);
void jit_store(jit_lowering *self, jit_type type, jit_operand memory, jit_operand value);
jit_operand jit_extend(jit_lowering *self, jit_type type, jit_type from, jit_operand value);
jit_operand jit_to_register(jit_lowering *self, jit_type type, jit_operand operand);
jit_operand jit_real(jit_lowering *self, jit_type type, double real);
/* Memory in the frame, aligned for a vector. */
jit_operand jit_reserve(jit_lowering *self, uint32_t size);
#define JIT_OF_THREAD(target, member) jit_at((target)->thread, offsetof(vm_thread, member))

/* Gives an instruction the current site and landing. */
jit_instruction jit_throwing(jit_lowering *self, jit_instruction instruction);
/* Makes the request, which is mostly a fault, if the condition holds. */
void jit_check(jit_lowering *self, unsigned request, jit_type type, jit_operand a, unsigned condition,
               jit_operand b);

/* Goes on in the block, which becomes the last in the code. */
void jit_begin(jit_lowering *self, jit_block *block);
void jit_jump(jit_lowering *self, jit_block *target);
/* Ends the block with a branch of any kind. */
void jit_fork(jit_lowering *self, jit_instruction branch, jit_block *if_true, jit_block *if_false);

/* ---- values.c ---- */

jit_type jit_type_of(const ir_value *value);
jit_type jit_type_of_storage(vm_storage storage);
const jit_place *jit_place_of(jit_lowering *self, const ir_value *variable);

/* A value that is no struct, as a register, an immediate or one of the constants. */
jit_operand jit_read(jit_lowering *self, const ir_value *value);
/* The current instruction's operand: as that gives it, or in a register. */
jit_operand jit_source(jit_lowering *self, uint32_t index);
jit_operand jit_source_register(jit_lowering *self, uint32_t index);
/* After either, the value must not be used again. The second is for the current instruction's result. */
void jit_write(jit_lowering *self, const ir_value *variable, jit_operand value);
void jit_assign(jit_lowering *self, jit_operand value);
void jit_move(jit_lowering *self, jit_operand target, jit_operand value);

/* ---- structs.c ---- */

/* Memory that holds `size` bytes, and perhaps no more. */
jit_place jit_place_at(jit_operand memory, uint32_t size);
void jit_copy(jit_lowering *self, const jit_place *to, const jit_place *from);
void jit_clear(jit_lowering *self, const jit_place *place);
jit_operand jit_read_word(jit_lowering *self, const jit_place *place, uint32_t index);
void jit_write_words(jit_lowering *self, const jit_place *place, const jit_operand *words);
jit_operand jit_read_vector(jit_lowering *self, const jit_place *place);
void jit_write_vector(jit_lowering *self, const jit_place *place, jit_operand vector);
/* The place itself if it is memory, and otherwise a copy. */
jit_operand jit_in_memory(jit_lowering *self, const jit_place *place);
void jit_lower_get(jit_lowering *self);
void jit_lower_set(jit_lowering *self);

/* ---- The other kinds of instruction. Those with a result say whether it was of their kind. ---- */

bool jit_lower_arithmetic(jit_lowering *self);
void jit_lower_division(jit_lowering *self);
void jit_lower_simd(jit_lowering *self);

bool jit_lower_memory(jit_lowering *self);
void jit_check_null(jit_lowering *self, jit_operand address, ir_type type);
/* With the barrier that the current instruction needs. `holder` is the object, if that is known. */
void jit_store_value(jit_lowering *self, jit_operand memory, vm_storage storage, const ir_value *value,
                     jit_operand holder);

bool jit_lower_object(jit_lowering *self);
/* For an IS_INSTANCE that the block's branch tests. False if it has left both alone. */
bool jit_lower_type_test(jit_lowering *self);

void jit_lower_parameters(jit_lowering *self);
void jit_lower_call(jit_lowering *self);
void jit_lower_native_call(jit_lowering *self);
void jit_lower_return(jit_lowering *self);
/* For a tail call that hands the frame back to the interpreter. It ends the block. */
void jit_lower_loop_exit(jit_lowering *self);
void jit_release_stack(jit_lowering *self);

typedef struct jit_argument {
    jit_type type;
    jit_operand value;
} jit_argument;

/* Calls a C function that cannot throw. `result` is 0 if there is none. */
jit_operand jit_call_c(jit_lowering *self, jit_type result, jit_operand function,
                       const jit_argument *arguments, uint32_t count);
/* These two go around a call of one that can. */
void jit_before_throwing_call(jit_lowering *self);
void jit_after_throwing_call(jit_lowering *self);

#define JIT_FUNCTION(function) jit_immediate((intptr_t)(function))

#endif
