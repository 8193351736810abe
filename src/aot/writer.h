/* Writing one body as C. The macros that the text uses are in prelude.h.
 *
 * Expressions are strings in the scratch arena. Asking for one may first write a statement, so get every
 * operand before starting a line. */
#ifndef GRAFT_AOT_WRITER_H
#define GRAFT_AOT_WRITER_H

#include "aot/module.h"

/* What a body and its filters have in common. */
typedef struct aot_body_tables {
    aot_numbers cells; /* As in module_body_record's `symbols`. */
    BASE_VECTOR(module_site_record) sites;
    BASE_VECTOR(module_inlined_record) inlined;
    BASE_VECTOR(const ir_frame *) frames; /* Of each of `inlined`. */
    BASE_VECTOR(module_clause_record) clauses;
} aot_body_tables;

/* The ways into the code that handles an exception in one region. Each falls into the next. */
typedef enum aot_exit {
    AOT_EXIT_LINK,   /* Links the frame. */
    AOT_EXIT_ASSIST, /* Makes the `request`, which throws. */
    AOT_EXIT_UNWIND, /* Goes to a handler, or returns. */
    AOT_EXIT_COUNT,
} aot_exit;

/* Outside all regions that way in falls into nothing: one call throws for the body, which then returns. */
BASE_INLINE bool aot_exit_leaves_unlinked(const ir_region *region, aot_exit exit)
{
    return !region && exit == AOT_EXIT_LINK;
}

/* What a load or store reaches. */
typedef struct aot_place {
    const char *address;
    bool is_shared; /* Another thread may write there. */
    /* If it is one of a row of numbers: where that starts, and which it is. */
    const char *row, *item;
} aot_place;

typedef struct aot_writer {
    aot_module *module;
    aot_body *body;
    aot_body_tables *tables;
    base_arena *arena;
    const ir_function *function;
    const char *name;
    const char *outer_name; /* Of a filter's method. */

    uint16_t *clause_of; /* By region: its module_clause_record or the next one out, or MODULE_NONE. */
    bool (*exits)[AOT_EXIT_COUNT]; /* Which are used: by region, and last for none. */
    bool *is_used;                 /* By variable. */
    bool *is_shared;               /* By variable: a filter reaches it, so it lies after the frame. */
    bool *is_jumped_to;            /* By block. */
    bool *starts_linked;           /* By block. See aot_plan_links. */
    bool *needs_link;
    bool *may_point;      /* By variable: into the heap. See aot_plan_anchors. */
    bool *has_anchor;     /* By variable. */
    bool *outlives_block; /* By variable. See aot_plan_chains. */
    bool uses_held;
    bool uses_frame;
    bool uses_polled; /* The thread, in a variable that can stay in a register throughout a loop. */
    bool uses_request;

    /* Where it has got to. */
    const ir_block *block;
    const ir_instruction *instruction;
    bool is_linked;
    bool is_in_chain; /* An exception may be pending, for which there has been no test. */
    bool may_chain;   /* The current instruction may leave it so. */
    int indent;
    const char *marked_file; /* By the latest #line. */
} aot_writer;

/* ---- writer.c ---- */

#define aot_format(writer, ...) base_arena_printf((writer)->arena, __VA_ARGS__)
void aot_line(aot_writer *self, const char *format, ...) BASE_PRINTF(2, 3);
/* A line that ends in a brace, and that brace's end. */
void aot_open(aot_writer *self, const char *format, ...) BASE_PRINTF(2, 3);
void aot_close(aot_writer *self);

/* Whether the current instruction is written as briefly as it can be, with no fast path in line. The C
 * compiler's time goes by the number of branches. */
BASE_INLINE bool aot_is_brief(const aot_writer *self)
{
    return self->body->is_cold || aot_block_is_cold(self->block);
}

const char *aot_use_type(aot_writer *self, aot_type type);
/* The name of the function that takes a call with this signature out of native code. */
const char *aot_use_signature(aot_writer *self, aot_signature *signature);
/* A number or reference that lives in memory, where other threads and the collector may look for it. */
BASE_INLINE bool aot_is_exposed(const ir_value *value)
{
    return value->flags & IR_ADDRESSED && value->type != IR_STRUCT;
}

const char *aot_value(aot_writer *self, const ir_value *value);
const char *aot_operand(aot_writer *self, uint32_t index);
/* Writes "result = expression;". */
void aot_assign(aot_writer *self, const char *format, ...) BASE_PRINTF(2, 3);
uint32_t aot_cell(aot_writer *self, uint32_t symbol, bool is_lazy);
/* The cell of a MODULE_SYMBOL_CODE. */
uint32_t aot_code_cell(aot_writer *self, vm_method *method, aot_signature *signature);
/* The first cell of a new module_inline_cache. */
uint32_t aot_inline_cache(aot_writer *self);
/* Has the runtime fill a lazy cell if it is empty. */
void aot_fill_cell(aot_writer *self, uint32_t cell);

const char *aot_thread(const aot_writer *self);
uint32_t aot_site(aot_writer *self);
const char *aot_exit_label(aot_writer *self, const ir_region *region, aot_exit exit);
/* Links the frame for the rest of the block, checks the depth of the stack, and polls. */
void aot_link(aot_writer *self);
void aot_poll_if(aot_writer *self, const char *condition);
/* `fault` is the end of a vm_fault's name. */
void aot_fault_if(aot_writer *self, const char *fault, const char *format, ...) BASE_PRINTF(3, 4);
void aot_check_null(aot_writer *self, uint32_t operand);
/* Makes a request whose result goes to `target`, which may be NULL. `kind` is the end of its name. */
void aot_ask(aot_writer *self, const char *target, const char *kind, const char *first, const char *second);

/* ---- chains.c ---- */

void aot_plan_chains(aot_writer *self);
/* Whether the current instruction must leave the variable as it was if it throws. It may be NULL. */
bool aot_handler_may_read(const aot_writer *self, const ir_value *variable);
/* Comes before each instruction, and ends the chain unless that can be part of it. */
void aot_chain_instruction(aot_writer *self);
void aot_end_chain(aot_writer *self);
/* Comes after a call or a request. In a chain, the test waits. */
void aot_unwind_if_threw(aot_writer *self);

/* ---- lines.c ---- */

/* Says that the next line of C is the current instruction's line of C#, or with none the method's first. */
void aot_mark_line(aot_writer *self);

/* ---- links.c ---- */

/* Whether the instruction always needs the frame to be linked. */
bool aot_needs_frame(const ir_instruction *instruction);
/* Fills needs_link, for the blocks on whose way in the frame must be linked, and starts_linked. */
void aot_plan_links(aot_writer *self);

/* ---- anchors.c ---- */

/* Fills may_point, and has_anchor for the variables among those that are ever computed. */
void aot_plan_anchors(aot_writer *self);
void aot_declare_anchor(aot_writer *self, const ir_value *variable);
/* What goes before the current instruction, and what goes after it. */
void aot_anchor_operands(aot_writer *self);
void aot_anchor_result(aot_writer *self);

/* ---- Each writes the current instruction, or returns false if it is of another family. ---- */

bool aot_write_arithmetic(aot_writer *self);
bool aot_write_simd(aot_writer *self);
bool aot_write_memory(aot_writer *self);
bool aot_write_object(aot_writer *self);
bool aot_write_control(aot_writer *self);

/* ---- write_simd.c ---- */

bool aot_is_in_simd_register(const ir_value *value);
void aot_declare_simd(aot_writer *self, const ir_value *variable);
/* Into the current instruction's result. */
void aot_load_simd(aot_writer *self, aot_place place);
void aot_store_simd(aot_writer *self, aot_place place, const ir_value *value);

/* ---- write_arithmetic.c and write_memory.c ---- */

/* The current instruction's `condition`, of its two operands. */
const char *aot_condition(aot_writer *self);
void aot_store(aot_writer *self, vm_storage storage, aot_place place, const ir_value *value);
/* With the write barrier. `holder` is the start of the object that the place is in, or NULL. */
void aot_store_references(aot_writer *self, const char *holder, aot_place place, const ir_value *value);

#endif
