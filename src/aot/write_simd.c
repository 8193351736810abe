/* SIMD values as C. Those that need no address are variables of a vector type, so that they stay in
 * registers; the rest of the writer sees them as structs, through AS_WORDS. */
#include "aot/writer.h"
#include "compiler/print.h"
#include "transform/optimizer.h"

bool aot_is_in_simd_register(const ir_value *value)
{
    return ir_is_simd(value) && ir_is_register(value);
}

static const char *suffix(aot_place place)
{
    return place.is_shared ? "_shared" : "";
}

static const char *load(aot_writer *self, aot_place place, const ir_value *value)
{
    return aot_format(self, "base_simd_load%s(%s, %u)", suffix(place), place.address, ir_value_size(value));
}

static const char *address_of(aot_writer *self, const ir_value *variable)
{
    return aot_format(self, "&%s", aot_value(self, variable));
}

static const char *simd_value(aot_writer *self, const ir_value *value)
{
    if (!aot_is_in_simd_register(value))
        return load(self, (aot_place){.address = address_of(self, value)}, value);
    self->is_used[value->id] = true;
    return aot_format(self, "s%u", value->id);
}

static void store(aot_writer *self, aot_place place, const ir_value *like, const char *expression)
{
    aot_line(self, "base_simd_store%s(%s, %u, %s);", suffix(place), place.address, ir_value_size(like),
             expression);
}

static void assign(aot_writer *self, const char *expression)
{
    const ir_value *result = self->instruction->result;
    if (aot_is_in_simd_register(result))
        aot_line(self, "%s = %s;", simd_value(self, result), expression);
    else if (ir_is_simd(result))
        store(self, (aot_place){.address = address_of(self, result)}, result, expression);
    else
        aot_assign(self, "%s", expression);
}

void aot_declare_simd(aot_writer *self, const ir_value *variable)
{
    bool is_parameter = variable->id < self->function->parameter_count;
    aot_place parameter = {.address = aot_format(self, "&v%u", variable->id)};
    const char *start = is_parameter ? load(self, parameter, variable) : "{0}";
    aot_line(self, "base_simd s%u = %s;", variable->id, start);
}

void aot_load_simd(aot_writer *self, aot_place place)
{
    assign(self, load(self, place, self->instruction->result));
}

void aot_store_simd(aot_writer *self, aot_place place, const ir_value *value)
{
    store(self, place, value, simd_value(self, value));
}

static void write_operation(aot_writer *self)
{
    const ir_instruction *instruction = self->instruction;
    const ir_simd_operation *operation = &ir_simd_operations[instruction->simd];
    bool makes_matrix = ir_is_matrix(instruction->result);
    const char *list = makes_matrix ? address_of(self, instruction->result) : "";
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        const char *text = ir_is_simd(operand)     ? simd_value(self, operand)
                           : ir_is_matrix(operand) ? address_of(self, operand)
                                                   : aot_value(self, operand);
        list = aot_format(self, "%s%s%s", list, *list ? ", " : "", text);
    }
    if (ir_simd_takes_lanes(instruction)) list = aot_format(self, "%s, %d", list, instruction->offset);
    const char *type =
        instruction->storage ? aot_format(self, "_%s", ir_storage_names[instruction->storage]) : "";
    const char *call = aot_format(self, "base_simd_%s%s(%s)", operation->name, type, list);
    if (makes_matrix)
        aot_line(self, "%s;", call);
    else
        assign(self, call);
}

static int32_t lane_size(const ir_instruction *access)
{
    return (int32_t)opt_storage_size((vm_storage)access->storage);
}

static bool is_lane_of(const ir_instruction *access, const ir_value *variable)
{
    return aot_is_in_simd_register(variable) && access->storage <= VM_STORAGE_R8 &&
           access->offset % lane_size(access) == 0;
}

static void write_lane(aot_writer *self)
{
    const ir_instruction *access = self->instruction;
    const char *type = ir_storage_names[access->storage];
    int32_t lane = access->offset / lane_size(access);
    if (access->opcode == IR_GET) {
        aot_assign(self, "((base_simd_%s)%s)[%d]", type, simd_value(self, access->operands[0]), lane);
    } else {
        const char *vector = simd_value(self, access->result);
        aot_line(self, "%s = BASE_SIMD_WITH(%s, %s, %d, %s);", vector, type, vector, lane,
                 aot_operand(self, 0));
    }
}

bool aot_write_simd(aot_writer *self)
{
    const ir_instruction *instruction = self->instruction;
    const ir_value *result = instruction->result;
    const ir_value *operand = instruction->operand_count ? instruction->operands[0] : NULL;
    ir_opcode opcode = (ir_opcode)instruction->opcode;
    if (opcode == IR_SIMD)
        write_operation(self);
    else if (opcode == IR_MOVE && ir_is_simd(result) && ir_is_simd(instruction->operands[0]))
        assign(self, simd_value(self, operand));
    else if (opcode == IR_ZERO && aot_is_in_simd_register(result))
        assign(self, "(base_simd){0}");
    else if ((opcode == IR_GET || opcode == IR_SET) &&
             is_lane_of(instruction, opcode == IR_GET ? operand : result))
        write_lane(self);
    else
        return false;
    return true;
}
