#include "compiler/print.h"

#include "vm/objects/object.h"
#include "vm/types/name.h"

#include <inttypes.h>

const char *const ir_type_names[IR_STRUCT + 1] = {"void", "i4", "i8", "r4", "r8", "ref", "struct"};
const char *const ir_storage_names[VM_STORAGE_STRUCT + 1] = {"void", "i1", "u1", "i2", "u2",  "i4",    "u4",
                                                             "i8",   "u8", "r4", "r8", "ref", "struct"};
const char *const ir_condition_names[IR_ABOVE_EQUAL + 1] = {"==", "!=", "<",   "<=", ">",
                                                            ">=", "<u", "<=u", ">u", ">=u"};

/* In the order of the flags' bits. */
static const char *const flag_names[] = {"null",     "range",     "type", "overflow", "divisor", "unsigned",
                                         "volatile", "invariant", "tail", "nowrap",   "inarray", "unneeded"};

static void print_string(base_text *text, const obj_string *string)
{
    enum {
        LONGEST = 40
    };
    base_text start = {0};
    if (string) base_text_append_utf16(&start, string->characters, BASE_MIN(string->length, LONGEST));
    if (string && string->length > LONGEST) base_text_append(&start, "...");
    base_text_append_json_string(text, base_text_string(&start));
    base_text_free(&start);
}

static void print_integer(base_text *text, const ir_value *value)
{
    if (value->type == IR_REFERENCE && !value->integer)
        base_text_append(text, "null");
    else
        base_text_printf(text, "%" PRId64 "%s", value->integer, value->type == IR_I4 ? "" : "L");
}

static void print_value(base_text *text, const ir_value *value)
{
    if (!value) {
        base_text_append(text, "?");
        return;
    }
    switch ((ir_value_kind)value->kind) {
    case IR_VARIABLE: base_text_printf(text, "v%u", value->id); break;
    case IR_INTEGER: print_integer(text, value); break;
    case IR_REAL: base_text_printf(text, value->type == IR_R4 ? "%.9gf" : "%.17gd", value->real); break;
    case IR_CLASS: base_text_printf(text, "[%s]", vm_class_name(value->class).text); break;
    case IR_METHOD: base_text_printf(text, "[%s]", vm_method_name(value->method).text); break;
    case IR_FIELD: base_text_printf(text, "[%s]", vm_field_name(value->field).text); break;
    case IR_ROUTINE: base_text_printf(text, "routine[%s]", value->routine->name); break;
    case IR_STATIC: base_text_printf(text, "&[%s]", vm_field_name(value->field).text); break;
    case IR_TYPE_OBJECT: base_text_printf(text, "typeof[%s]", vm_class_name(value->class).text); break;
    case IR_STRING: print_string(text, value->address); break;
    case IR_OBJECT:
        base_text_printf(text, "object[%s]", vm_class_name(((obj_object *)value->address)->class).text);
        break;
    }
}

void ir_print_instruction(base_text *text, const ir_instruction *instruction)
{
    if (instruction->result) {
        print_value(text, instruction->result);
        base_text_append(text, " = ");
    }
    base_text_append(text, ir_opcode_names[instruction->opcode]);
    if (instruction->opcode == IR_SIMD)
        base_text_printf(text, ".%s", ir_simd_operations[instruction->simd].name);
    if (instruction->storage) base_text_printf(text, ".%s", ir_storage_names[instruction->storage]);
    bool compares = instruction->opcode == IR_COMPARE || instruction->opcode == IR_BRANCH;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (i && compares)
            base_text_printf(text, " %s ", ir_condition_names[instruction->condition]);
        else
            base_text_append(text, i ? ", " : " ");
        if (instruction->opcode == IR_COUNT_DOWN)
            base_text_append(text, "counter");
        else
            print_value(text, instruction->operands[i]);
    }
    if (instruction->opcode == IR_OUTER_ADDRESS) base_text_printf(text, " v%u", instruction->outer->id);
    if (instruction->offset) base_text_printf(text, " %+d", instruction->offset);
    if (instruction->size) base_text_printf(text, " *%u", instruction->size);
    for (uint32_t bit = 0; bit < BASE_COUNT(flag_names); bit++)
        if (instruction->flags & 1U << bit) base_text_printf(text, " !%s", flag_names[bit]);
    if (instruction->opcode >= IR_LOAD && instruction->opcode <= IR_OFFSET && instruction->field)
        base_text_printf(text, " (%s)", instruction->field->name);
}

static void print_declaration(base_text *text, const ir_value *variable)
{
    base_text_printf(text, "v%u %s%s", variable->id,
                     variable->type == IR_STRUCT ? vm_class_name(variable->class).text
                                                 : ir_type_names[variable->type],
                     variable->flags & IR_ADDRESSED ? " addressed" : "");
}

static void print_block(base_text *text, const ir_block *block)
{
    base_text_printf(text, "b%u:", block->id);
    if (block->region) base_text_printf(text, " in r%u", block->region->id);
    if (block->flags & IR_BLOCK_FALLBACK)
        base_text_append(text, " fallback");
    else if (block->flags & IR_BLOCK_COLD)
        base_text_append(text, " cold");
    else if (block->weight != 1)
        base_text_printf(text, " weight %.3g", (double)block->weight);
    for (const ir_instruction *instruction = block->first; instruction; instruction = instruction->next) {
        base_text_append(text, "\n    ");
        ir_print_instruction(text, instruction);
    }
    for (uint32_t i = 0; i < block->successor_count; i++)
        base_text_printf(text, "%s b%u", i ? "," : " ->", block->successors[i]->id);
    base_text_append_char(text, '\n');
}

static void print_body(base_text *text, const ir_function *function)
{
    static const char *const region_kinds[] = {"catch", "filter", "cleanup"};
    base_text_append_char(text, '(');
    for (uint32_t id = 0; id < function->parameter_count; id++) {
        if (id) base_text_append(text, ", ");
        print_declaration(text, function->variables.items[id]);
    }
    base_text_append(text, ")\n");
    /* The types of the others follow from the instructions that assign them. */
    for (uint32_t id = function->parameter_count; id < function->variables.count; id++) {
        const ir_value *variable = function->variables.items[id];
        if (variable->type != IR_STRUCT && ir_is_register(variable)) continue;
        base_text_append(text, "var ");
        print_declaration(text, variable);
        base_text_append_char(text, '\n');
    }
    for (uint32_t id = 0; id < function->regions.count; id++) {
        const ir_region *region = function->regions.items[id];
        base_text_printf(text, "r%u: %s", id, region_kinds[region->kind]);
        if (region->class) base_text_printf(text, " [%s]", vm_class_name(region->class).text);
        base_text_printf(text, " -> b%u", region->handler->id);
        if (region->outer) base_text_printf(text, ", then r%u", region->outer->id);
        base_text_append_char(text, '\n');
    }
    IR_EACH_BLOCK(block, function)
        print_block(text, block);
    for (uint32_t id = 0; id < function->regions.count; id++) {
        if (!function->regions.items[id]->filter) continue;
        base_text_printf(text, "filter of r%u", id);
        print_body(text, function->regions.items[id]->filter);
    }
}

void ir_print(base_text *text, const ir_function *function)
{
    vm_method_print(text, function->method);
    print_body(text, function);
}
