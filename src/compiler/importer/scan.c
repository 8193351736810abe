/* The first pass over the IL: it checks that all of it decodes, and finds the basic blocks and how the
 * exception clauses nest (ECMA-335 I.12.4.2). It resolves no token. */
#include "base/limits.h"
#include "compiler/importer/flow.h"

#include <stdlib.h>

enum {
    STARTS_INSTRUCTION = 1 << 0,
    IS_FALLEN_INTO = 1 << 1,
};

static import_block *block_starting_at(importer *self, int64_t offset)
{
    if (offset < 0 || offset >= self->body.il.code_size)
        import_reject(self, "control leaves the method's code");
    import_block **block = &self->block_at[offset];
    if (!*block) {
        *block = BASE_NEW(self->arena, import_block);
        (*block)->start = (uint32_t)offset;
    }
    return *block;
}

static void note_way(importer *self, uint32_t from, int64_t to)
{
    import_block *target = block_starting_at(self, to);
    target->ways_in++;
    if (to <= from) target->loop_end = BASE_MAX(target->loop_end, from + 1);
}

static void note_variable(importer *self, const il_instruction *instruction)
{
    /* A store to a variable that does not exist is a fault only if control reaches it. */
    uint32_t count = instruction->opcode->flags & IL_LOCAL ? self->variable_count - self->argument_count
                                                           : self->argument_count;
    if (instruction->opcode->action == IL_STORE_VARIABLE && instruction->integer < count)
        import_variable_operand(self, instruction)->assigned = true;
    if (instruction->opcode->action == IL_VARIABLE_ADDRESS)
        import_variable_operand(self, instruction)->address_taken = true;
}

static void scan_instructions(importer *self, uint8_t *marks)
{
    const meta_body *il = &self->body.il;
    il_instruction instruction;
    for (uint32_t offset = 0; offset < il->code_size; offset = instruction.end) {
        self->builder.site.il_offset = offset;
        if (!il_decode(il, offset, &instruction)) import_reject(self, "this is not a whole instruction");
        marks[offset] |= STARTS_INSTRUCTION;
        if (il_falls_through(instruction.opcode)) marks[instruction.end] |= IS_FALLEN_INTO;
        note_variable(self, &instruction);
        self->has_localloc |= instruction.opcode->action == IL_ALLOCATE_STACK;
        if (!il_ends_block(instruction.opcode)) continue;
        for (uint32_t i = 0; i < il_target_count(&instruction); i++)
            note_way(self, offset, il_target(il, &instruction, i));
        if (instruction.end < il->code_size) block_starting_at(self, instruction.end);
    }
}

static import_scope *mark_scope(importer *self, import_scope *scope, import_scope_kind kind,
                                import_clause *clause, uint32_t start, uint32_t end)
{
    if (start >= end) import_reject(self, "an exception clause has an empty part");
    *scope = (import_scope){.kind = kind, .start = start, .end = end, .clause = clause};
    block_starting_at(self, start);
    if (end != self->body.il.code_size) block_starting_at(self, end);
    if (kind != IMPORT_SCOPE_TRY) note_way(self, clause->il.try_offset + clause->il.try_length - 1, start);
    return scope;
}

/* Outer before inner. */
static int compare_scopes(const void *first, const void *second)
{
    const import_scope *a = *(import_scope *const *)first, *b = *(import_scope *const *)second;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    if (a->end != b->end) return a->end > b->end ? -1 : 1;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    return (a->clause < b->clause) - (a->clause > b->clause);
}

/* The clauses' scopes in that order, and then NULL. */
static import_scope **find_scopes(importer *self)
{
    const meta_clauses *clauses = &self->body.il.clauses;
    import_scope **scopes = BASE_NEW_ARRAY(self->arena, import_scope *, 3 * (size_t)clauses->count + 1),
                 **end = scopes;
    if (!clauses->count) return scopes;
    if (clauses->count > BASE_MAX_CLAUSES)
        import_reject(self, "the method has more than %d exception clauses", BASE_MAX_CLAUSES);
    self->clauses = BASE_NEW_ARRAY(self->arena, import_clause, clauses->count);
    for (uint32_t i = 0; i < clauses->count; i++) {
        import_clause *clause = &self->clauses[i];
        meta_clause il = clause->il = meta_get_clause(clauses, i);
        self->builder.site.il_offset = il.try_offset;
        *end++ = mark_scope(self, &clause->try_scope, IMPORT_SCOPE_TRY, clause, il.try_offset,
                            il.try_offset + il.try_length);
        *end++ = mark_scope(self, &clause->handler_scope, IMPORT_SCOPE_HANDLER, clause, il.handler_offset,
                            il.handler_offset + il.handler_length);
        if (il.kind == META_CLAUSE_FILTER)
            *end++ = mark_scope(self, &clause->filter_scope, IMPORT_SCOPE_FILTER, clause, il.filter_offset,
                                il.handler_offset);
    }
    qsort((void *)scopes, (size_t)(end - scopes), sizeof *scopes, compare_scopes);
    return scopes;
}

static void nest(importer *self, import_scope *scope, import_scope *parent)
{
    if (scope->end > parent->end) import_reject(self, "two exception clauses overlap");
    if (parent->kind == IMPORT_SCOPE_FILTER) import_reject(self, "a filter cannot hold an exception clause");
    if (parent->depth == BASE_MAX_CLAUSE_DEPTH)
        import_reject(self, "exception clauses nest more than %d deep", BASE_MAX_CLAUSE_DEPTH);
    scope->parent = parent;
    scope->depth = parent->depth + 1;
    scope->body = scope->kind == IMPORT_SCOPE_TRY ? parent->body : scope;
}

static void list_blocks(importer *self, const uint8_t *marks, import_scope **scopes)
{
    uint32_t size = self->body.il.code_size, loop_end = 0;
    import_scope *scope = self->whole = BASE_NEW(self->arena, import_scope);
    *scope = (import_scope){.kind = IMPORT_SCOPE_METHOD, .end = size, .body = scope, .is_open = true};
    for (uint32_t offset = 0; offset < size; offset++) {
        import_block *block = self->block_at[offset];
        if (!block) continue;
        self->builder.site.il_offset = offset;
        if (!(marks[offset] & STARTS_INSTRUCTION))
            import_reject(self, "a branch or clause points into an instruction");
        while (scope->end <= offset)
            scope = scope->parent;
        block->entry_depth = scope->depth;
        for (; *scopes && (*scopes)->start == offset; scopes++) {
            nest(self, *scopes, scope);
            scope = *scopes;
            if (scope->kind != IMPORT_SCOPE_TRY) block->entry_depth = scope->depth;
        }
        loop_end = BASE_MAX(loop_end, block->loop_end);
        block->scope = scope;
        block->is_in_loop = offset < loop_end;
        block->ways_in += (marks[offset] & IS_FALLEN_INTO) != 0;
        block->index = self->blocks.count;
        block->end = size;
        if (self->blocks.count) BASE_LAST(self->blocks)->end = offset;
        BASE_PUSH(self->arena, self->blocks, block);
    }
}

/* A filter runs in a frame of its own, so what it uses of the method's must be in memory. */
static void share_variables(importer *self, const import_scope *filter)
{
    il_instruction instruction;
    for (uint32_t offset = filter->start;
         offset < filter->end && il_decode(&self->body.il, offset, &instruction); offset = instruction.end) {
        il_action action = (il_action)instruction.opcode->action;
        if (action != IL_LOAD_VARIABLE && action != IL_STORE_VARIABLE && action != IL_VARIABLE_ADDRESS)
            continue;
        self->builder.site.il_offset = offset;
        import_variable *variable = import_variable_operand(self, &instruction);
        variable->address_taken = true;
        variable->value->flags |= IR_ADDRESSED;
    }
}

static void check_clause(importer *self, const import_clause *clause)
{
    const import_scope *own = &clause->try_scope, *around = own->parent;
    while (around->kind == IMPORT_SCOPE_TRY && around->start == own->start && around->end == own->end)
        around = around->parent;
    bool has_filter = clause->il.kind == META_CLAUSE_FILTER;
    self->builder.site.il_offset = own->start;
    if (clause->handler_scope.parent != around || (has_filter && clause->filter_scope.parent != around))
        import_reject(self, "a handler is not beside its try block");
    if (has_filter) share_variables(self, &clause->filter_scope);
}

void import_scan(importer *self)
{
    uint32_t size = self->body.il.code_size;
    uint8_t *marks = BASE_NEW_ARRAY(self->arena, uint8_t, (size_t)size + 1);
    self->block_at = BASE_NEW_ARRAY(self->arena, import_block *, size);
    block_starting_at(self, 0)->ways_in++;
    scan_instructions(self, marks);
    list_blocks(self, marks, find_scopes(self));
    for (uint32_t i = 0; i < self->body.il.clauses.count; i++)
        check_clause(self, &self->clauses[i]);
    self->pending = base_bitset_new(self->arena, self->blocks.count);
    self->builder.site.il_offset = 0;
}
