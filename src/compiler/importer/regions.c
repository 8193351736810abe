/* Exception clauses, as the regions and the ordinary control flow that ir.h describes. */
#include "compiler/importer/flow.h"

#include "vm/loader/access.h"

/* Up to this many ways out of a finally are tested one by one. */
enum {
    MAX_TESTED_CONTINUATIONS = 3
};

static ir_builder builder_at(importer *self, ir_region *region, uint32_t il_offset)
{
    ir_site site = {self->function->root, il_offset};
    return (ir_builder){self->function, ir_block_new(self->function, region, site), NULL, site};
}

static void start_handler(importer *self, ir_region *region, ir_value *exception, ir_value *selector)
{
    region->handler = self->builder.block;
    region->handler->flags = IR_BLOCK_HANDLER;
    ir_emit_list(&self->builder, IR_CAUGHT, exception, NULL, 0);
    if (selector) ir_emit_list(&self->builder, IR_CAUGHT_TARGET, selector, NULL, 0);
}

/* `exception` is what the code finds on its stack, or NULL. */
static void enter_code(importer *self, uint32_t offset, ir_value *exception)
{
    import_item *stack = BASE_NEW(self->arena, import_item);
    *stack = import_item_not_null(exception);
    ir_emit_jump(&self->builder, import_link(self, self->block_at[offset], stack, exception != NULL, 0));
}

static ir_value *as_thrown(importer *self, ir_value *exception)
{
    return il_sees_wrappers(self->body.scope.module->image)
               ? exception
               : IMPORT_SUPPORT(self, THROWN_OBJECT, vm_known.object, exception);
}

static vm_class *caught_class(importer *self, meta_token token)
{
    vm_class *class = import_resolved(self, vm_resolve_class(&self->body.scope, token, self->error));
    if (class->kind >= VM_CLASS_POINTER && class->kind != VM_CLASS_PLACEHOLDER)
        import_reject(self, "a %s cannot be caught", vm_class_name(class).text);
    if (!vm_check_access(self->method, (vm_member){.class = class}, self->error)) {
        import_require(self, vm_is_access_error(self->error));
        import_reject(self, "it catches %s, to which it has no access", vm_class_name(class).text);
    }
    return import_use_class(self, class);
}

/* Points the builder at a new filter, and gives the object that it is to judge. */
static ir_value *start_filter(importer *self, import_clause *clause, ir_region *region, uint32_t il_offset)
{
    region->kind = IR_REGION_FILTER;
    ir_function *filter = region->filter = clause->filter = ir_function_new(self->arena, self->method);
    filter->root = self->function->root;
    filter->outer = self->function;
    filter->portable = self->function->portable;
    filter->result = vm_known.int32;
    filter->parameter_count = 1;
    ir_value *exception = ir_variable_of(filter, vm_known.object);
    exception->flags = IR_PARAMETER;
    self->builder = ir_builder_start(filter);
    self->builder.block->site.il_offset = self->builder.site.il_offset = il_offset;
    return as_thrown(self, exception);
}

static void open_filter(importer *self, import_clause *clause, ir_region *region)
{
    clause->filter_scope.is_open = true;
    enter_code(self, clause->il.filter_offset, start_filter(self, clause, region, clause->il.filter_offset));
}

/* A region looks for its class among the base classes of what is pending, so an interface catches nothing.
 * Where that may be a wrapper to look into, it takes a filter. */
static void open_catch(importer *self, import_clause *clause, ir_region *region)
{
    vm_class *class = caught_class(self, clause->il.catch_type);
    if (class == vm_known.object || vm_class_is(class, VM_CLASS_INTERFACE) ||
        il_sees_wrappers(self->body.scope.module->image)) {
        region->kind = IR_REGION_CATCH;
        region->class = class;
        return;
    }
    if (class->kind == VM_CLASS_PLACEHOLDER)
        import_fail(self, BASE_ERROR_NOT_SUPPORTED, "what it catches depends on the exact types");
    ir_value *thrown = start_filter(self, clause, region, clause->il.handler_offset);
    ir_function *filter = region->filter;
    ir_value *caught =
        IR_COMPUTE(&self->builder, IR_IS_INSTANCE, IR_REFERENCE, ir_class_symbol(filter, class), thrown);
    ir_value *verdict = ir_variable_of(filter, vm_known.int32);
    IR_EMIT(&self->builder, IR_COMPARE, verdict, caught, ir_integer(filter, IR_REFERENCE, 0))->condition =
        IR_NOT_EQUAL;
    ir_emit_return(&self->builder, verdict);
}

static ir_region *open_clause(importer *self, import_clause *clause, ir_region *outer)
{
    const meta_clause *il = &clause->il;
    ir_region *region = ir_region_new(self->function, IR_REGION_CLEANUP, outer);
    ir_region *around = import_open_scope(self, &clause->handler_scope);
    self->builder = builder_at(self, around, il->handler_offset);
    clause->exception = import_temporary(self, vm_known.object);
    if (il->kind == META_CLAUSE_FINALLY || il->kind == META_CLAUSE_FAULT)
        clause->selector = import_temporary(self, vm_known.int64);
    start_handler(self, region, clause->exception, clause->selector);
    enter_code(self, il->handler_offset, clause->selector ? NULL : as_thrown(self, clause->exception));
    if (il->kind == META_CLAUSE_CATCH) open_catch(self, clause, region);
    if (il->kind == META_CLAUSE_FILTER) open_filter(self, clause, region);
    return region;
}

ir_region *import_open_scope(importer *self, import_scope *scope)
{
    if (scope->is_open) return scope->region;
    scope->region = import_open_scope(self, scope->parent);
    scope->is_open = true;
    if (scope->kind == IMPORT_SCOPE_TRY) {
        ir_builder interrupted = self->builder;
        scope->region = open_clause(self, scope->clause, scope->region);
        self->builder = interrupted;
    }
    return scope->region;
}

void import_enter_monitor(importer *self)
{
    bool is_static = vm_method_is_static(self->method);
    if (!is_static && vm_class_is(self->method->owner, VM_CLASS_VALUE_TYPE))
        import_reject(self, "a struct's method cannot be synchronized");
    import_item object = import_item_of(is_static ? import_type_object(self, self->method->owner)
                                                  : import_copy(self, self->variables[0].value));
    import_check_null(self, &object);
    self->monitor = object.value;
    IMPORT_SUPPORT(self, ENTER_MONITOR, NULL, self->monitor);

    ir_builder entry = self->builder;
    self->builder = builder_at(self, NULL, self->body.il.code_size - 1);
    self->whole->region = ir_region_new(self->function, IR_REGION_CLEANUP, NULL);
    ir_value *exception = import_temporary(self, vm_known.object),
             *target = import_temporary(self, vm_known.int64);
    start_handler(self, self->whole->region, exception, target);
    IMPORT_SUPPORT(self, EXIT_MONITOR, NULL, self->monitor);
    IR_EMIT(&self->builder, IR_RESUME, NULL, exception, target);
    self->builder = entry;
}

void import_exit_monitor(importer *self)
{
    import_join(self, ir_block_new(self->function, NULL, self->builder.site));
    IMPORT_SUPPORT(self, EXIT_MONITOR, NULL, self->monitor);
}

static ir_builder builder_after(importer *self, const import_clause *clause)
{
    return builder_at(self, clause->handler_scope.region, clause->handler_scope.end - 1);
}

/* Enters a finally on the way to a block. Gives the builder for what follows the finally, or false if some
 * other `leave` has already built that. */
static bool pass_through(importer *self, import_clause *clause, import_block *target)
{
    import_route *route = target->routes;
    for (; route && route->clause != clause; route = route->next)
        import_spend(self, 1);
    self->not_null = 0; /* The finally may assign anything. */
    bool is_new = !route;
    if (is_new) {
        if (clause->continuations.count == IR_FIRST_TARGET)
            import_reject(self, "a finally has too many ways out");
        route = BASE_NEW(self->arena, import_route);
        *route = (import_route){target->routes, clause, clause->continuations.count};
        target->routes = route;
    }
    IR_EMIT(&self->builder, IR_MOVE, clause->selector, ir_integer(self->function, IR_I8, route->selector));
    enter_code(self, clause->il.handler_offset, NULL);
    if (!is_new) return false;
    self->builder = builder_after(self, clause);
    BASE_PUSH(self->arena, clause->continuations, self->builder.block);
    return true;
}

static bool contains(const import_scope *scope, uint32_t offset)
{
    return offset >= scope->start && offset < scope->end;
}

void import_leave(importer *self, uint32_t offset)
{
    import_block *target = self->block_at[offset];
    const import_scope *scope = self->block->scope;
    self->stack.count = 0;
    for (; !contains(scope, offset); scope = scope->parent) {
        import_spend(self, 1);
        if (scope->kind == IMPORT_SCOPE_FILTER ||
            (scope->kind == IMPORT_SCOPE_HANDLER && scope->clause->selector))
            import_reject(self, "leave cannot go out of a filter, finally or fault");
        bool has_finally = scope->kind == IMPORT_SCOPE_TRY && scope->clause->il.kind == META_CLAUSE_FINALLY;
        if (has_finally && !pass_through(self, scope->clause, target)) return;
    }
    /* It may go into the middle of a try block, as Visual Basic's Resume does from a catch. */
    if (target->scope->body != scope->body) import_reject(self, "control goes into a handler");
    import_enter(self, target);
}

static void throw_with(importer *self, ir_opcode opcode, ir_value *exception)
{
    IR_EMIT(&self->builder, opcode, NULL, exception);
    self->builder.block->flags |= IR_BLOCK_COLD;
}

void import_throw(importer *self)
{
    throw_with(self, IR_THROW, import_pop_object(self).value);
}

void import_rethrow(importer *self)
{
    const import_scope *body = self->block->scope->body;
    while (body->kind == IMPORT_SCOPE_HANDLER && body->clause->selector)
        body = body->parent->body;
    if (body->kind != IMPORT_SCOPE_HANDLER) import_reject(self, "rethrow is not in a catch");
    throw_with(self, IR_RETHROW, body->clause->exception);
}

void import_end_finally(importer *self)
{
    const import_scope *scope = self->block->scope;
    import_clause *clause = scope->clause;
    if (scope->kind != IMPORT_SCOPE_HANDLER || !clause->selector)
        import_reject(self, "endfinally is not in a finally or fault");
    if (!clause->exit) clause->exit = builder_after(self, clause).block;
    ir_emit_jump(&self->builder, clause->exit);
}

void import_end_filter(importer *self)
{
    if (self->block->scope->kind != IMPORT_SCOPE_FILTER) import_reject(self, "endfilter is not in a filter");
    ir_emit_return(&self->builder, import_pop_as(self, vm_known.int32));
}

static void build_exit(importer *self, import_clause *clause)
{
    self->builder = (ir_builder){self->function, clause->exit, NULL, clause->exit->site};
    uint32_t count = clause->continuations.count;
    bool needs_switch = count > MAX_TESTED_CONTINUATIONS;
    for (uint32_t i = 0; i < (needs_switch ? 1 : count); i++) {
        ir_block *taken = needs_switch ? import_new_block(self) : clause->continuations.items[i],
                 *next = import_new_block(self);
        ir_value *bound = ir_integer(self->function, IR_I8, needs_switch ? count : i);
        ir_emit_branch(&self->builder, needs_switch ? IR_BELOW : IR_EQUAL, clause->selector, bound, taken,
                       next);
        if (needs_switch) {
            self->builder.block = taken;
            IR_EMIT(&self->builder, IR_SWITCH, NULL,
                    import_convert_value(self, clause->selector, VM_STORAGE_I4, 0));
            ir_block_set_successors(self->function, taken, clause->continuations.items, count);
        }
        self->builder.block = next;
    }
    IR_EMIT(&self->builder, IR_RESUME, NULL, clause->exception, clause->selector);
    self->builder.block->flags |= IR_BLOCK_COLD;

    /* No path from a `leave` really reaches the RESUME, but only the selector's value shows that. */
    ir_block *entry = self->function->blocks.items[0];
    if (count)
        ir_emit_list(&(ir_builder){self->function, entry, entry->last, entry->site}, IR_ZERO,
                     clause->exception, NULL, 0);
}

void import_finish_regions(importer *self)
{
    for (uint32_t i = 0; i < self->body.il.clauses.count; i++) {
        import_clause *clause = &self->clauses[i];
        if (clause->exit) build_exit(self, clause);
        if (clause->filter) import_finish_blocks(clause->filter);
    }
}
