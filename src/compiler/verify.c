#include "compiler/verify.h"

#include "compiler/liveness.h"
#include "compiler/print.h"
#include "compiler/simd.h"
#include "vm/known.h"
#include "vm/types/name.h"

#include <string.h>

/* An opcode's form is a letter for its result and one for each operand:
 *     -  nothing       a  anything        4  an I4         w  a word       i  an integer or word
 *     f  a float       n  no struct       =  the type of the one before    v  a variable
 *     c  a class       s  the type of the instruction's storage
 * Those with no form here have checks of their own. */
static const char *const forms[IR_OPCODE_COUNT] = {
    [IR_MOVE] = "a=",
    [IR_ZERO] = "a",
    [IR_ADD] = "n==",
    [IR_SUBTRACT] = "n==",
    [IR_MULTIPLY] = "n==",
    [IR_DIVIDE] = "n==",
    [IR_REMAINDER] = "n==",
    [IR_MINIMUM] = "n==",
    [IR_MAXIMUM] = "n==",
    [IR_AND] = "i==",
    [IR_OR] = "i==",
    [IR_XOR] = "i==",
    [IR_SHIFT_LEFT] = "i=4",
    [IR_SHIFT_RIGHT] = "i=4",
    [IR_ROTATE_LEFT] = "i=4",
    [IR_MULTIPLY_HIGH] = "www",
    [IR_NEGATE] = "n=",
    [IR_NOT] = "i=",
    [IR_LEADING_ZEROS] = "4i",
    [IR_TRAILING_ZEROS] = "4i",
    [IR_COUNT_ONES] = "4i",
    [IR_SWAP_BYTES] = "i=",
    [IR_SQUARE_ROOT] = "f=",
    [IR_ABSOLUTE] = "f=",
    [IR_CONVERT] = "sn",
    [IR_REINTERPRET] = "nn",
    [IR_COMPARE] = "4n=",
    [IR_GET] = "sv",
    [IR_SET] = "as",
    [IR_ADDRESS] = "wv",
    [IR_OUTER_ADDRESS] = "w",
    [IR_LOAD] = "sw",
    [IR_STORE] = "-ws",
    [IR_CLEAR] = "-w",
    [IR_OFFSET] = "ww",
    [IR_LENGTH] = "4w",
    [IR_CLASS_OF] = "ww",
    [IR_INDEX] = "wwi",
    [IR_CHECK_NULL] = "-w",
    [IR_CHECK_RANGE] = "-i=",
    [IR_LOAD_ELEMENT] = "sw4",
    [IR_STORE_ELEMENT] = "-w4s",
    [IR_EXCHANGE] = "sws",
    [IR_FETCH_ADD] = "sws",
    [IR_COMPARE_EXCHANGE] = "swss",
    [IR_FENCE] = "-",
    [IR_NEW] = "wc",
    [IR_NEW_VECTOR] = "wcw",
    [IR_BOX] = "wca",
    [IR_UNBOX] = "wcw",
    [IR_CAST] = "wcw",
    [IR_IS_INSTANCE] = "wcw",
    [IR_INITIALIZE] = "-c",
    [IR_THREAD_STATIC] = "ww",
    [IR_ALLOCATE_STACK] = "ww",
    [IR_KEEP_ALIVE] = "-a",
    [IR_CAUGHT] = "w",
    [IR_CAUGHT_TARGET] = "w",
    [IR_COUNT_DOWN] = "-w",
    [IR_JUMP] = "-",
    [IR_BRANCH] = "-n=",
    [IR_SWITCH] = "-4",
    [IR_THROW] = "-w",
    [IR_RETHROW] = "-w",
    [IR_RESUME] = "-ww",
    [IR_UNREACHABLE] = "-",
};

static bool is_word(ir_type type)
{
    return type == IR_I8 || type == IR_REFERENCE;
}

static bool has_type(const ir_value *value, ir_type type)
{
    return value->type == type || (is_word(type) && is_word(value->type));
}

static bool holds(const ir_value *value, const vm_class *class)
{
    return has_type(value, ir_type_of(class)) &&
           (value->type != IR_STRUCT || value->class->size == class->size);
}

static bool fits(char letter, const ir_instruction *instruction, const ir_value *value,
                 const ir_value *before)
{
    if (!value) return letter == '-';
    switch (letter) {
    case 'a': return true;
    case '4': return value->type == IR_I4;
    case 'w': return is_word(value->type);
    case 'i': return value->type == IR_I4 || is_word(value->type);
    case 'f': return ir_is_float(value->type);
    case 'n': return value->type != IR_STRUCT;
    case 'v': return ir_is_variable(value);
    case 'c': return value->kind == IR_CLASS;
    case 's': return has_type(value, ir_type_of_storage(instruction->storage));
    case '=': return before && has_type(value, before->type) && ir_value_size(value) == ir_value_size(before);
    default: return false;
    }
}

static const char *check_form(const ir_instruction *instruction, const char *form)
{
    if (strlen(form) != instruction->operand_count + 1U) return "wrong number of operands";
    const ir_value *before = instruction->result;
    if (!fits(form[0], instruction, before, NULL)) return "wrong result";
    for (uint32_t i = 0; i < instruction->operand_count; before = instruction->operands[i++])
        if (!fits(form[i + 1], instruction, instruction->operands[i], before)) return "wrong type of operand";
    return NULL;
}

static const char *check_simd(const ir_instruction *instruction)
{
    const char *form = ir_simd_operations[instruction->simd].form;
    if (!instruction->result || strlen(form) != instruction->operand_count + 1U)
        return "wrong number of operands";
    vm_storage lanes = (vm_storage)instruction->storage;
    if (lanes ? !ir_simd_function_of(instruction->simd, lanes)
              : ir_simd_operations[instruction->simd].needs_type)
        return "wrong type of lanes";
    static const char letters[IR_STRUCT + 1] = {
        [IR_I4] = '4', [IR_I8] = '8', [IR_REFERENCE] = '8', [IR_R4] = 'r', [IR_R8] = 'd'};
    for (uint32_t i = 0; form[i]; i++) {
        const ir_value *value = i ? instruction->operands[i - 1] : instruction->result;
        int letter = ir_is_simd(value) ? 'v' : ir_is_matrix(value) ? 'm' : letters[value->type];
        int wanted = form[i] == 's' ? letters[lanes ? ir_type_of_storage(lanes) : IR_R4] : form[i];
        if (letter != wanted) return "wrong type of operand";
    }
    if (instruction->simd == IR_SIMD_PERMUTE && instruction->operands[1]->kind != IR_INTEGER)
        return "the order is not constant";
    return NULL;
}

static const char *check_call(const ir_instruction *call)
{
    if (!call->operand_count || !is_word(call->operands[0]->type)) return "no callee";
    if (call->opcode == IR_CALL_VIRTUAL && (call->operands[0]->kind != IR_METHOD || call->operand_count < 2))
        return "no method or no receiver";
    if (call->flags & IR_TAIL && (!call->next || call->next->opcode != IR_RETURN))
        return "no return after a tail call";
    for (uint32_t i = 1; call->opcode == IR_CALL_NATIVE && i < call->operand_count; i++)
        if (call->operands[i]->type == IR_STRUCT) return "a struct is passed to C";
    return NULL;
}

static const char *check_return(const ir_function *function, const ir_instruction *instruction)
{
    if (function->result == vm_known.void_type) return check_form(instruction, "-");
    bool matches = instruction->operand_count == 1 && holds(instruction->operands[0], function->result);
    return matches ? NULL : "wrong type returned";
}

static bool is_own(const ir_function *function, const ir_value *value)
{
    return value->id < function->variables.count && function->variables.items[value->id] == value;
}

static const char *check_instruction(const ir_function *function, const ir_block *block,
                                     const ir_instruction *instruction)
{
    if ((instruction->next ? instruction->next->previous : block->last) != instruction) return "broken links";
    if (!(ir_opcode_effects[instruction->opcode] & IR_ENDS) != (instruction != block->last))
        return "a block ends with a terminator, and has only one";
    if (!instruction->site.frame) return "no site";
    const ir_value *result = instruction->result;
    if (result && !(ir_is_variable(result) && is_own(function, result))) return "a foreign result";
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        if (!operand || operand->type == IR_VOID) return "a missing operand";
        if (ir_is_variable(operand) && !is_own(function, operand)) return "a foreign operand";
        if (operand->kind == IR_OBJECT && function->portable) return "an object in portable code";
    }
    switch (instruction->opcode) {
    case IR_CALL:
    case IR_CALL_VIRTUAL:
    case IR_CALL_NATIVE: return check_call(instruction);
    case IR_RETURN: return check_return(function, instruction);
    case IR_SIMD: return check_simd(instruction);
    case IR_ELEMENT_ADDRESS:
        return check_form(instruction, instruction->flags & IR_TYPE_CHECKED ? "ww4c" : "ww4");
    case IR_ADDRESS:
        if (instruction->operand_count && ir_is_register(instruction->operands[0])) return "not addressed";
        break;
    case IR_CAUGHT:
        if (!(block->flags & IR_BLOCK_HANDLER) || instruction->previous) return "not at a handler's start";
        break;
    default: break;
    }
    return forms[instruction->opcode] ? check_form(instruction, forms[instruction->opcode]) : NULL;
}

static bool has_block(const ir_function *function, const ir_block *block)
{
    return block && block->id < function->blocks.count && function->blocks.items[block->id] == block;
}

static bool has_region(const ir_function *function, const ir_region *region)
{
    return !region || (region->id < function->regions.count && function->regions.items[region->id] == region);
}

static const char *check_block(const ir_function *function, const ir_block *block)
{
    if (!block->first || !block->last || block->first->previous) return "no instructions";
    if (!has_region(function, block->region)) return "a foreign region";
    if (block->flags & IR_BLOCK_HANDLER && block->first->opcode != IR_CAUGHT) return "nothing is caught";
    ir_opcode end = block->last->opcode;
    uint32_t expected = end == IR_JUMP ? 1 : end == IR_BRANCH || end == IR_BRANCH_REPLACED ? 2 : 0;
    if (end == IR_SWITCH ? !block->successor_count : block->successor_count != expected)
        return "wrong number of successors";
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const ir_block *successor = block->successors[i];
        if (!has_block(function, successor)) return "a foreign successor";
        if (!successor->id || successor->flags & IR_BLOCK_HANDLER) return "a jump to the entry or a handler";
        if (block->flags & ~successor->flags & IR_BLOCK_FALLBACK) return "a jump out of the fallback";
    }
    return NULL;
}

static bool fail(const ir_function *function, const ir_block *block, const ir_instruction *instruction,
                 const char *fault, base_error *error)
{
    base_text text = {0};
    if (instruction) ir_print_instruction(&text, instruction);
    base_fail(error, BASE_ERROR_INVALID_OPERATION, "Bad IR (%s) in b%u `%s` of %s", fault, block->id,
              base_text_string(&text), vm_method_name(function->method).text);
    base_text_free(&text);
    return false;
}

static bool verify_regions(const ir_function *function, base_error *error)
{
    for (uint32_t id = 0; id < function->regions.count; id++) {
        const ir_region *region = function->regions.items[id];
        if (region->id != id || !has_region(function, region->outer) ||
            !has_block(function, region->handler) || !(region->handler->flags & IR_BLOCK_HANDLER) ||
            (region->kind == IR_REGION_FILTER) != !!region->filter)
            return fail(function, function->blocks.items[0], NULL, "a malformed region", error);
        if (region->filter && !ir_verify(region->filter, error)) return false;
    }
    return true;
}

static bool verify_assignments(const ir_function *function, base_error *error)
{
    ir_liveness liveness = ir_find_bounded_liveness(function, function->arena);
    BASE_EACH_BIT(bit, liveness.live_in[0]) {
        uint32_t id = liveness.variable_of[bit]->id;
        if (id >= function->parameter_count)
            return base_fail(error, BASE_ERROR_INVALID_OPERATION, "Bad IR (v%u may be read unassigned) in %s",
                             id, vm_method_name(function->method).text);
    }
    return true;
}

bool ir_verify(const ir_function *function, base_error *error)
{
    if (!function->blocks.count)
        return base_fail(error, BASE_ERROR_INVALID_OPERATION, "Bad IR (no blocks) in %s",
                         vm_method_name(function->method).text);
    for (uint32_t id = 0; id < function->blocks.count; id++) {
        const ir_block *block = function->blocks.items[id];
        const char *fault = block->id == id ? check_block(function, block) : "wrong id";
        if (fault) return fail(function, block, NULL, fault, error);
        for (const ir_instruction *instruction = block->first; instruction; instruction = instruction->next) {
            fault = check_instruction(function, block, instruction);
            if (fault) return fail(function, block, instruction, fault, error);
        }
    }
    return verify_regions(function, error) && verify_assignments(function, error);
}
