/* One body as a C function: its blocks, the code that unwinds them, its filters, and what goes around them.
 */
#include "aot/writer.h"
#include "compiler/build.h"
#include "vm/types/name.h"

enum {
    /* A larger frame could skip over the reserve at the stack's end, so there must be room before it is made.
     */
    LARGEST_UNCHECKED_FRAME = 4096,
};

static const char *write_function(aot_writer *self);

/* The C of one instruction may name an operand several times, as in testing an index and then using it. */
static void read_exposed_once(ir_function *function)
{
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            ir_opcode opcode = (ir_opcode)instruction->opcode;
            if (opcode == IR_MOVE || opcode == IR_GET || opcode == IR_ADDRESS) continue;
            ir_builder builder = {function, block, instruction, instruction->site};
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                ir_value **operand = &instruction->operands[i];
                if (aot_is_exposed(*operand))
                    *operand = IR_COMPUTE(&builder, IR_MOVE, (ir_type)(*operand)->type, *operand);
            }
        }
    }
}

static aot_writer new_writer(aot_writer outer, ir_function *function, const char *name)
{
    read_exposed_once(function);
    base_arena *arena = outer.arena;
    return (aot_writer){
        .module = outer.module,
        .body = outer.body,
        .tables = outer.tables,
        .arena = arena,
        .function = function,
        .name = name,
        .outer_name = outer.name,
        .clause_of = BASE_NEW_ARRAY(arena, uint16_t, function->regions.count),
        .exits = base_arena_alloc_array(arena, function->regions.count + 1, sizeof *outer.exits, 1),
        .is_used = BASE_NEW_ARRAY(arena, bool, function->variables.count),
        .is_shared = BASE_NEW_ARRAY(arena, bool, function->variables.count),
        .is_jumped_to = BASE_NEW_ARRAY(arena, bool, function->blocks.count),
        .indent = 1,
    };
}

static const char *take_text(aot_writer *self)
{
    self->marked_file = NULL;
    return aot_take_text(self->module, self->arena);
}

/* ---- Clauses and filters ---- */

static void share_variables(aot_writer *self, const ir_function *filter)
{
    IR_EACH_BLOCK(block, filter) {
        IR_EACH_INSTRUCTION(instruction, block) {
            if (instruction->opcode == IR_OUTER_ADDRESS) self->is_shared[instruction->outer->id] = true;
        }
    }
}

static uint16_t number_clause(aot_writer *self, const ir_region *region)
{
    if (!region) return MODULE_NONE;
    return region->kind == IR_REGION_CLEANUP ? number_clause(self, region->outer)
                                             : self->clause_of[region->id];
}

/* Returns the C of the filters. */
static const char *write_clauses(aot_writer *self)
{
    const ir_function *function = self->function;
    aot_body_tables *tables = self->tables;
    for (uint32_t i = 0; i < function->regions.count; i++) {
        if (function->regions.items[i]->kind == IR_REGION_CLEANUP) continue;
        if (tables->clauses.count == MODULE_NONE)
            aot_refuse(self->module, "it has too many exception clauses");
        self->clause_of[i] = (uint16_t)tables->clauses.count;
        BASE_PUSH(self->arena, tables->clauses, (module_clause_record){0});
    }
    const char *filters = "";
    for (uint32_t i = 0; i < function->regions.count; i++) {
        const ir_region *region = function->regions.items[i];
        self->clause_of[i] = number_clause(self, region);
        module_clause_record clause = {.outer = number_clause(self, region->outer)};
        if (region->kind == IR_REGION_CLEANUP) continue;
        if (region->kind == IR_REGION_CATCH) {
            uint32_t class = aot_class_symbol(self->module, region->class);
            clause.class_cell =
                aot_cell(self, aot_derived_symbol(self->module, MODULE_SYMBOL_HANDLE, class), false);
        } else {
            clause.filter = (uint16_t)++self->body->filter_count;
            share_variables(self, region->filter);
            const char *name = aot_format(self, "%s_filter%u", self->body->identifier, clause.filter);
            aot_writer filter = new_writer(*self, region->filter, name);
            filters = aot_format(self, "%s%s\n", filters, write_function(&filter));
        }
        tables->clauses.items[self->clause_of[i]] = clause;
    }
    return filters;
}

/* ---- Code ---- */

static void write_block(aot_writer *self, const ir_block *block)
{
    self->block = block;
    self->is_linked = self->starts_linked[block->id];
    for (const ir_instruction *instruction = block->first; instruction; instruction = instruction->next) {
        self->instruction = instruction;
        aot_chain_instruction(self);
        aot_anchor_operands(self);
        if (!aot_write_arithmetic(self) && !aot_write_simd(self) && !aot_write_memory(self) &&
            !aot_write_object(self) && !aot_write_control(self))
            aot_refuse(self->module, "there is no C for its operation '%s'",
                       ir_opcode_names[instruction->opcode]);
        aot_anchor_result(self);
    }
    BASE_ASSERT(!self->is_in_chain);
}

static const char *nothing(aot_writer *self, aot_type type)
{
    if (type.kind == IR_STRUCT) return aot_format(self, " (%s){0}", aot_use_type(self, type));
    return type.kind == IR_VOID ? "" : " 0";
}

static void write_empty_return(aot_writer *self)
{
    aot_line(self, "return%s;", nothing(self, aot_type_of_class(self->function->result)));
}

static void write_handler_choice(aot_writer *self, const ir_region *region)
{
    if (region) aot_line(self, "pass_to_handler();");
    for (; region; region = region->outer) {
        self->is_jumped_to[region->handler->id] = true;
        if (region->kind == IR_REGION_CLEANUP) {
            aot_line(self, "goto b%u;", region->handler->id);
            return;
        }
        aot_line(self, "if (CATCHES(%u)) goto b%u;", self->clause_of[region->id], region->handler->id);
    }
    aot_line(self, "pass_to_caller(frame);");
    write_empty_return(self);
}

static bool has_variable_in_memory(const ir_function *function)
{
    for (uint32_t id = 0; id < function->variables.count; id++)
        if (aot_is_exposed(function->variables.items[id])) return true;
    return false;
}

static void write_exit(aot_writer *self, const ir_region *region)
{
    static const char *const statements[AOT_EXIT_COUNT] = {"LINK();", "assist(frame, request, 0, 0);"};
    const bool *is_used = self->exits[region ? region->id : self->function->regions.count];
    bool is_reached = false;
    for (aot_exit exit = 0; exit < AOT_EXIT_COUNT; exit++) {
        if (is_used[exit]) base_text_printf(&self->module->text, "%s:\n", aot_exit_label(self, region, exit));
        if (is_used[exit] && aot_exit_leaves_unlinked(region, exit)) {
            aot_line(self, "throw_unlinked(caller, cells, request);");
            /* A tail call would unpin what this frame pins before the callers' filters have run. */
            if (has_variable_in_memory(self->function)) aot_line(self, "__asm__ volatile(\"\");");
            write_empty_return(self);
            continue;
        }
        is_reached |= is_used[exit];
        if (is_reached && statements[exit]) aot_line(self, "%s", statements[exit]);
    }
    if (is_reached) write_handler_choice(self, region);
}

static const char *write_code(aot_writer *self)
{
    const ir_function *function = self->function;
    const char **blocks = BASE_NEW_ARRAY(self->arena, const char *, function->blocks.count);
    aot_plan_links(self);
    aot_plan_anchors(self);
    aot_plan_chains(self);
    IR_EACH_BLOCK(block, function) {
        write_block(self, block);
        blocks[block->id] = take_text(self);
    }
    self->instruction = NULL;
    for (uint32_t i = 0; i < function->regions.count; i++)
        write_exit(self, function->regions.items[i]);
    write_exit(self, NULL);
    const char *exits = take_text(self);

    IR_EACH_BLOCK(block, function) {
        if (self->is_jumped_to[block->id]) base_text_printf(&self->module->text, "b%u:\n", block->id);
        base_text_append(&self->module->text, blocks[block->id]);
    }
    base_text_append(&self->module->text, exits);
    return take_text(self);
}

/* ---- What goes before the code ---- */

/* GCC keeps a pinned local, whose address goes nowhere, in memory only if the declaration is volatile too. */
static void declare(aot_writer *self, const ir_value *variable)
{
    aot_line(self, "%s%s v%u;", aot_is_exposed(variable) ? "volatile " : "",
             aot_use_type(self, aot_type_of_value(variable)), variable->id);
}

static bool has_filters(const ir_function *function)
{
    for (uint32_t i = 0; i < function->regions.count; i++)
        if (function->regions.items[i]->filter) return true;
    return false;
}

static void write_shared_struct(aot_writer *self)
{
    base_text_printf(&self->module->text, "struct %s_shared {\n    module_frame frame;\n", self->name);
    for (uint32_t id = 0; id < self->function->variables.count; id++)
        if (self->is_shared[id]) declare(self, self->function->variables.items[id]);
    base_text_append(&self->module->text, "};\n\n");
}

static void write_variables(aot_writer *self)
{
    const ir_function *function = self->function;
    if (has_filters(function))
        aot_line(self, "struct %s_shared shared;\n    BASE_UNUSED module_frame *const frame = &shared.frame;",
                 self->name);
    else if (self->uses_frame)
        aot_line(self, "module_frame frame[1];");
    if (self->uses_polled) aot_line(self, "const vm_thread *const polled = caller->thread;");
    if (self->uses_request) aot_line(self, "uint32_t request;");
    if (self->uses_held) aot_line(self, "module_word held;");
    for (uint32_t id = 0; id < function->variables.count; id++) {
        if (id < function->parameter_count && self->is_shared[id])
            aot_line(self, "shared.v%u = v%u;", id, id);
        if (self->is_used[id] && aot_is_in_simd_register(function->variables.items[id]))
            aot_declare_simd(self, function->variables.items[id]);
        else if (id >= function->parameter_count && self->is_used[id] && !self->is_shared[id])
            declare(self, function->variables.items[id]);
        if (self->is_used[id]) aot_declare_anchor(self, function->variables.items[id]);
    }
}

/* Passes the parameters on, and returns. */
static void write_forwarding(aot_writer *self, const char *function, const char *method)
{
    base_text *text = &self->module->text;
    bool is_void = self->body->signature->result.kind == IR_VOID;
    aot_mark_line(self);
    base_text_printf(text, "%*s%s%s(caller, ", 4 * self->indent, "", is_void ? "" : "return ", function);
    aot_print_parameters(text, self->body->signature);
    base_text_printf(text, "%s);\n", method);
    if (is_void) aot_line(self, "return;");
}

static void write_head(aot_writer *self, const char *name)
{
    base_text_append(&self->module->text, "ON_STACK ");
    aot_print_head(self->module, &self->module->text, self->body->signature, name);
    base_text_append(&self->module->text, "\n");
    aot_mark_line(self);
    base_text_append(&self->module->text, "{\n");
}

static void write_entry(aot_writer *self)
{
    const aot_body *body = self->body;
    bool owns_cells = body->record.flags & MODULE_BODY_OWNS_CELLS;
    const char *leave = aot_use_signature(self, body->signature);
    if (owns_cells)
        aot_line(self, "module_word *const cells = own.%s;", body->identifier);
    else
        aot_line(self, "module_word *const cells = CELLS_OF(method);");
    aot_line(self, "module_word state = STATE;");
    /* Given one load, the compiler would make a test of a range, and leave the first guard its own test. */
    aot_open(self, "if (RARELY(state != MODULE_READY)%s)",
             self->function && aot_has_guards(self->function) ? " && STATE != MODULE_STALE" : "");
    write_forwarding(self, leave, owns_cells ? "THIS_BODY" : "method");
    aot_close(self);
}

static size_t frame_size(const aot_writer *self)
{
    size_t size = 0;
    for (uint32_t id = 0; id < self->function->variables.count; id++) {
        const ir_value *variable = self->function->variables.items[id];
        if (self->is_used[id] && variable->type == IR_STRUCT) size += ir_value_size(variable);
    }
    return size;
}

/* Passing a struct copies it, so the frame may be up to twice the size of its variables. */
static void write_room_check(aot_writer *self, const char *inner)
{
    write_head(self, self->name);
    aot_open(self, "if (UNLIKELY(IS_TOO_DEEP(caller->thread, __builtin_frame_address(0), %zuU)))",
             2 * frame_size(self));
    aot_line(self, "assist(caller, REQUEST(VM_FAULT_STACK_OVERFLOW, caller->site), 0, 0);");
    aot_line(self, "return%s;", nothing(self, self->body->signature->result));
    aot_close(self);
    write_forwarding(self, inner, "method");
    base_text_append(&self->module->text, "}\n");
}

static const char *write_function(aot_writer *self)
{
    base_text *text = &self->module->text;
    const char *filters = write_clauses(self), *code = write_code(self);
    bool is_large = !self->outer_name && frame_size(self) > LARGEST_UNCHECKED_FRAME;
    const char *name = is_large ? aot_format(self, "%s_large", self->name) : self->name;
    if (has_filters(self->function)) write_shared_struct(self);
    base_text_append(text, filters);
    if (self->outer_name) {
        base_text_printf(
            text, "ON_STACK uint32_t %s(module_frame *caller, module_word v0, module_frame *outer)\n{\n",
            name);
        aot_line(self, "BASE_UNUSED module_word *const cells = outer->cells;");
    } else {
        self->marked_file = NULL;
        aot_mark_line(self);
        if (is_large) base_text_append(text, "static BASE_NOINLINE ");
        write_head(self, name);
        write_entry(self);
    }
    write_variables(self);
    base_text_append(text, code);
    self->marked_file = NULL;
    aot_mark_line(self);
    base_text_append(text, "}\n");
    if (is_large) write_room_check(self, name);
    return take_text(self);
}

static const char *write_absent(aot_writer *self)
{
    write_head(self, self->body->identifier);
    write_entry(self);
    aot_line(self, "__builtin_trap();\n}");
    return take_text(self);
}

#define ADD_ARRAY(module, body, tables, array)                                        \
    ((body)->array_sizes.array = (tables).array.count * sizeof *(tables).array.items, \
     (body)->record.array = aot_add_bytes(module, (tables).array.items, (body)->array_sizes.array))

void aot_write_body(aot_module *module, aot_body *body, ir_function *function)
{
    module_arguments placeholders;
    module_method_arguments(body->method, &placeholders);
    bool is_anonymous = module_method_is_anonymous(body->method);
    body->filter_count = 0;
    body->signature->is_entered = true;
    body->record = (module_body_record){
        .key = module_method_key(body->method),
        .method = aot_method_symbol(module, body->method),
        .flags = (aot_direct_callee(module, body->method) ? MODULE_BODY_OWNS_CELLS : 0) |
                 (!function      ? MODULE_BODY_ABSENT
                  : is_anonymous ? MODULE_BODY_ANONYMOUS
                                 : 0),
        .placeholders = (uint8_t)placeholders.count,
        .signature = body->signature->index,
    };

    aot_body_tables tables = {0};
    aot_writer writer = {
        .module = module, .body = body, .tables = &tables, .arena = &module->scratch, .indent = 1};
    if (function) writer = new_writer(writer, function, body->identifier);
    const char *code = function ? write_function(&writer) : write_absent(&writer);
    base_text_append(&module->text, "/* ");
    base_text_append_c_string(&module->text, vm_method_name(body->method).text);
    base_text_printf(&module->text, " */\n%s", code);
    aot_end_lines(module, code);
    body->code = aot_take_text(module, &module->arena);

    body->cell_count = MODULE_FIRST_SYMBOL_CELL + tables.cells.count;
    body->record.symbols = aot_add_list(module, tables.cells.items, tables.cells.count);
    ADD_ARRAY(module, body, tables, sites);
    ADD_ARRAY(module, body, tables, inlined);
    ADD_ARRAY(module, body, tables, clauses);
}
