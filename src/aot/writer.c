/* Lines, values, cells and sites: what every instruction is written with. */
#include "aot/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* ---- Lines ---- */

static BASE_PRINTF(3, 0) void write_line(aot_writer *self, const char *start, const char *format,
                                         va_list arguments, const char *end)
{
    aot_mark_line(self);
    base_text_printf(&self->module->text, "%*s%s", 4 * self->indent, "", start);
    base_text_vprintf(&self->module->text, format, arguments);
    base_text_printf(&self->module->text, "%s\n", end);
}

#define WRITE_LINE(self, start, format, end)             \
    do {                                                 \
        va_list arguments;                               \
        va_start(arguments, format);                     \
        write_line(self, start, format, arguments, end); \
        va_end(arguments);                               \
    } while (0)

void aot_line(aot_writer *self, const char *format, ...)
{
    WRITE_LINE(self, "", format, "");
}

void aot_open(aot_writer *self, const char *format, ...)
{
    WRITE_LINE(self, "", format, " {");
    self->indent++;
}

void aot_close(aot_writer *self)
{
    self->indent--;
    aot_line(self, "}");
}

void aot_assign(aot_writer *self, const char *format, ...)
{
    const char *start = aot_format(self, "%s = ", aot_value(self, self->instruction->result));
    WRITE_LINE(self, start, format, ";");
}

/* ---- Values ---- */

const char *aot_use_type(aot_writer *self, aot_type type)
{
    aot_numbers *sizes = &self->body->struct_sizes;
    if (type.kind == IR_STRUCT && !(sizes->count && BASE_LAST(*sizes) == type.words))
        BASE_PUSH(&self->module->arena, *sizes, type.words);
    return aot_type_name(self->arena, type);
}

const char *aot_use_signature(aot_writer *self, aot_signature *signature)
{
    BASE_PUSH(&self->module->arena, self->body->signatures, signature);
    return aot_format(self, "%s_leave_%s", self->module->prefix, signature->name);
}

/* The number of cells if it has none. */
static uint32_t find_cell(aot_writer *self, uint32_t symbol)
{
    const aot_numbers *cells = &self->tables->cells;
    if (cells->count >= MODULE_MOST_CELLS) aot_refuse(self->module, "it is too large");
    uint32_t index = 0;
    while (index < cells->count && cells->items[index] >> 1 != symbol)
        index++;
    return index;
}

uint32_t aot_cell(aot_writer *self, uint32_t symbol, bool is_lazy)
{
    aot_numbers *cells = &self->tables->cells;
    uint32_t index = find_cell(self, symbol);
    if (index == cells->count) BASE_PUSH(self->arena, *cells, symbol << 1 | MODULE_LAZY_CELL);
    if (!is_lazy) cells->items[index] &= ~(uint32_t)MODULE_LAZY_CELL;
    return MODULE_FIRST_SYMBOL_CELL + index;
}

uint32_t aot_code_cell(aot_writer *self, vm_method *method, aot_signature *signature)
{
    uint32_t symbol = aot_code_symbol(self->module, method, signature);
    if (find_cell(self, symbol) == self->tables->cells.count)
        BASE_PUSH(self->arena, self->tables->cells, aot_method_symbol(self->module, method) << 1);
    return aot_cell(self, symbol, false);
}

uint32_t aot_inline_cache(aot_writer *self)
{
    uint32_t first = MODULE_FIRST_SYMBOL_CELL + self->tables->cells.count;
    for (size_t i = 0; i < sizeof(module_inline_cache) / sizeof(module_word); i++)
        BASE_PUSH(self->arena, self->tables->cells, MODULE_NO_SYMBOL);
    return first;
}

void aot_fill_cell(aot_writer *self, uint32_t cell)
{
    if (!(self->tables->cells.items[cell - MODULE_FIRST_SYMBOL_CELL] & MODULE_LAZY_CELL)) return;
    if (!aot_is_brief(self)) aot_open(self, "if (!IS_FILLED(%u))", cell);
    aot_ask(self, NULL, "RESOLVE", aot_format(self, "%u", cell), "0");
    if (!aot_is_brief(self)) aot_close(self);
}

static const char *real_constant(aot_writer *self, const ir_value *value)
{
    if (isfinite(value->real)) return aot_format(self, value->type == IR_R4 ? "(%af)" : "(%a)", value->real);
    float single = (float)value->real;
    if (value->type == IR_R4) return aot_format(self, "r4_of_bits(0x%" PRIx32 "U)", base_read32(&single));
    return aot_format(self, "r8_of_bits(0x%" PRIx64 "U)", base_read64(&value->real));
}

static const char *integer_constant(aot_writer *self, const ir_value *value)
{
    enum {
        LARGEST_DECIMAL = 0xFFFFF
    };
    uint64_t bits = value->type == IR_I4 ? (uint32_t)value->integer : (uint64_t)value->integer;
    const char *suffix = value->type == IR_I4 ? "U" : "ULL";
    return aot_format(self, bits <= LARGEST_DECIMAL ? "%" PRIu64 "%s" : "0x%" PRIx64 "%s", bits, suffix);
}

const char *aot_value(aot_writer *self, const ir_value *value)
{
    if (value->kind == IR_INTEGER) return integer_constant(self, value);
    if (value->kind == IR_REAL) return real_constant(self, value);
    if (value->kind == IR_VARIABLE) {
        self->is_used[value->id] = true;
        if (aot_is_in_simd_register(value))
            return aot_format(self, "AS_WORDS(%s, s%u)", aot_use_type(self, aot_type_of_value(value)),
                              value->id);
        const char *name = aot_format(self, self->is_shared[value->id] ? "shared.v%u" : "v%u", value->id);
        return aot_is_exposed(value) ? aot_format(self, "EXPOSED(%s)", name) : name;
    }
    /* Binding a body should not load what only its error paths use. */
    uint32_t cell = aot_cell(self, aot_value_symbol(self->module, value), aot_block_is_cold(self->block));
    aot_fill_cell(self, cell);
    return aot_format(self, "cells[%u]", cell);
}

const char *aot_operand(aot_writer *self, uint32_t index)
{
    return aot_value(self, self->instruction->operands[index]);
}

/* ---- Sites ---- */

static uint16_t inlined_index(aot_writer *self, const ir_frame *frame)
{
    aot_body_tables *tables = self->tables;
    if (!frame->caller.frame) return MODULE_NONE;
    for (uint32_t i = tables->frames.count; i-- > 0;)
        if (tables->frames.items[i] == frame) return (uint16_t)i;
    module_inlined_record record = {aot_method_symbol(self->module, frame->method), frame->caller.il_offset,
                                    inlined_index(self, frame->caller.frame)};
    if (tables->frames.count == MODULE_NONE) aot_refuse(self->module, "it has too many inlined calls");
    BASE_PUSH(self->arena, tables->frames, frame);
    BASE_PUSH(self->arena, tables->inlined, record);
    return (uint16_t)(tables->frames.count - 1);
}

uint32_t aot_site(aot_writer *self)
{
    enum {
        MOST_SITES = 1 << (31 - MODULE_REQUEST_BITS)
    };
    aot_body_tables *tables = self->tables;
    ir_site site = self->instruction->site;
    const ir_region *region = self->block->region;
    module_site_record record = {site.il_offset, inlined_index(self, site.frame),
                                 region ? self->clause_of[region->id] : MODULE_NONE};
    if (tables->sites.count == MOST_SITES) aot_refuse(self->module, "it is too large");
    if (!tables->sites.count || memcmp(&BASE_LAST(tables->sites), &record, sizeof record) != 0)
        BASE_PUSH(self->arena, tables->sites, record);
    return tables->sites.count - 1;
}

/* ---- Throwing, and asking the runtime ---- */

const char *aot_thread(const aot_writer *self)
{
    return self->is_linked ? "frame->thread" : "caller->thread";
}

const char *aot_exit_label(aot_writer *self, const ir_region *region, aot_exit exit)
{
    static const char *const names[AOT_EXIT_COUNT] = {"link_and_throw", "throw", "unwind"};
    self->uses_frame |= !aot_exit_leaves_unlinked(region, exit);
    self->uses_request |= exit != AOT_EXIT_UNWIND;
    self->exits[region ? region->id : self->function->regions.count][exit] = true;
    return region ? aot_format(self, "%s%u", names[exit], region->id) : names[exit];
}

void aot_fault_if(aot_writer *self, const char *fault, const char *format, ...)
{
    const char *label =
        aot_exit_label(self, self->block->region, self->is_linked ? AOT_EXIT_ASSIST : AOT_EXIT_LINK);
    const char *end = aot_format(self, ", %s, %u, %s)", fault, aot_site(self), label);
    WRITE_LINE(self, "FAULT_IF(", format, end);
}

void aot_check_null(aot_writer *self, uint32_t operand)
{
    const ir_instruction *instruction = self->instruction;
    if (!(instruction->flags & IR_NULL_CHECKED) && instruction->opcode != IR_CHECK_NULL) return;
    const char *address = aot_operand(self, operand);
    if (instruction->operands[operand]->type == IR_REFERENCE)
        aot_fault_if(self, "NULL_REFERENCE", "!%s", address);
    else
        aot_fault_if(self, "NULL_REFERENCE", "%s < OBJ_NULL_AREA", address);
}

void aot_link(aot_writer *self)
{
    if (self->is_linked) return;
    BASE_ASSERT(!self->may_chain);
    self->is_linked = true;
    aot_line(self, "LINK();");
    aot_poll_if(self, "IS_PAST_LIMIT()");
}

void aot_poll_if(aot_writer *self, const char *condition)
{
    aot_open(self, "if (%s)", condition);
    aot_ask(self, NULL, "POLL", "0", "0");
    aot_close(self);
}

void aot_ask(aot_writer *self, const char *target, const char *kind, const char *first, const char *second)
{
    if (!self->is_linked) aot_line(self, "LINK();");
    aot_line(self, "%s%s%s(%s, %u, %s, %s);", target ? target : "", target ? " = " : "",
             self->is_in_chain ? "ASK_NEXT" : "ASK", kind, aot_site(self), first, second);
    aot_unwind_if_threw(self);
}
