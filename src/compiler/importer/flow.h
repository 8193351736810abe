/* IL's basic blocks and exception clauses, as the importer's control-flow files see them. */
#ifndef GRAFT_COMPILER_IMPORTER_FLOW_H
#define GRAFT_COMPILER_IMPORTER_FLOW_H

#include "compiler/importer/importer.h"

typedef enum import_scope_kind {
    IMPORT_SCOPE_METHOD,
    IMPORT_SCOPE_FILTER,
    IMPORT_SCOPE_HANDLER,
    IMPORT_SCOPE_TRY,
} import_scope_kind;

/* A range of IL. Scopes nest; where several clauses protect one range, the first is innermost. */
struct import_scope {
    import_scope_kind kind;
    uint32_t start, end, depth;
    import_clause *clause;
    import_scope *parent;
    import_scope *body; /* Itself or the nearest around it that is not a try. */
    ir_region *region;  /* Of the code directly in it, once it is open. */
    bool is_open;
};

struct import_clause {
    meta_clause il;
    import_scope try_scope, handler_scope, filter_scope;
    ir_function *filter;
    ir_value *exception;
    /* For a finally or fault. */
    ir_value *selector;
    ir_block *exit;                        /* Where endfinally goes. It is filled last. */
    BASE_VECTOR(ir_block *) continuations; /* By the selector's value. */
};

/* One way into a block that has not been imported yet. */
typedef struct import_edge {
    struct import_edge *next;
    ir_block *from;
    const import_item *stack;
    const ir_value *unshared; /* A result on the stack that only this edge reads, or NULL. */
    import_item merging;
} import_edge;

/* That a finally goes on towards some block when its selector has this value. */
typedef struct import_route {
    struct import_route *next;
    const import_clause *clause;
    uint32_t selector;
} import_route;

struct import_block {
    uint32_t index, start, end;
    uint32_t ways_in;  /* As the IL stands. */
    uint32_t loop_end; /* The offset of the last instruction that leads back to it, plus one; or 0. */
    bool is_in_loop;   /* Some backward edge spans it, so it may be imported before a predecessor. */
    import_scope *scope;
    uint32_t entry_depth; /* Of the outermost scope that may branch to it. */
    import_route *routes;

    ir_block *code; /* NULL until it is reached. */
    bool is_imported;
    uint32_t ways_seen;
    uint64_t not_null; /* On all of those. */
    uint32_t stack_depth;
    import_edge *edges;
    ir_value **stack_variables; /* Where edges that come after it was imported leave the stack. */
};

/* ---- scan.c ---- */

/* Finds the blocks and scopes, and which variables are assigned or have their address taken. */
void import_scan(importer *self);

/* ---- flow.c ---- */

/* The block's code, which is made and queued if it was not. */
ir_block *import_reach(importer *self, import_block *block);
/* Records a way from the builder's block, and gives the successor that it must use. `stack` must last. */
ir_block *import_link(importer *self, import_block *target, const import_item *stack, uint32_t depth,
                      uint64_t not_null);
/* Goes to a block with the stack as it is. */
void import_enter(importer *self, import_block *target);
void import_jump(importer *self, uint32_t target);
void import_branch(importer *self, import_test test);
void import_switch(importer *self);
/* Points the builder at the next block to import, and sets the stack. False if there is none. */
bool import_begin_block(importer *self);
bool import_is_loop_entry(const importer *self, const import_block *block);
/* Puts them in IL order, and tidies them. */
void import_finish_blocks(ir_function *function);

/* ---- regions.c ---- */

/* Makes the scope's regions and queues their handlers, the first time. */
ir_region *import_open_scope(importer *self, import_scope *scope);
void import_enter_monitor(importer *self);
void import_exit_monitor(importer *self);
void import_leave(importer *self, uint32_t offset);
void import_throw(importer *self);
void import_rethrow(importer *self);
void import_end_finally(importer *self);
void import_end_filter(importer *self);
void import_finish_regions(importer *self);

#endif
