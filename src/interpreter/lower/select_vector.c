/* SIMD values, which have an accumulator as scalars do, and matrices.
 *
 * Steps read and write 16 bytes of a slot. A variable for which that would be wrong or slow is treated as
 * memory instead: it is loaded into a temporary, or stored from one. */
#include "compiler/build.h"
#include "interpreter/lower/select.h"

static bool is_like_memory(const interp_lowering *lowering, const ir_value *variable)
{
    uint32_t size = ir_value_size(variable);
    if (variable->flags & IR_ADDRESSED) return size < 16;
    return size == 8 && interp_variable_of(lowering, variable)->home != INTERP_HOME_FREE;
}

static unsigned of_size(unsigned of_8_bytes, uint32_t size)
{
    return of_8_bytes + (size - 8) / 4;
}

static interp_source source_of(interp_lowering *lowering, const ir_value *value)
{
    if (ir_is_matrix(value)) return interp_place_in(value, 0);
    if (!ir_is_simd(value) || !is_like_memory(lowering, value)) return interp_value(value);
    ir_value *copy = interp_temporary_like(lowering, value);
    INTERP_EMIT(lowering, of_size(INTERP_SIMD_LOAD_8, ir_value_size(value)), copy, interp_place_in(value, 0));
    return interp_value(copy);
}

/* What a step should assign in place of `result`. It must then be passed to settle. */
static const ir_value *target_for(interp_lowering *lowering, const ir_value *result)
{
    return ir_is_simd(result) && is_like_memory(lowering, result) ? interp_temporary_like(lowering, result)
                                                                  : result;
}

static void settle(interp_lowering *lowering, const ir_value *result, const ir_value *target)
{
    if (target == result) return;
    interp_overwrote(lowering, result);
    interp_emit_simd_move(lowering, interp_place_in(result, 0), target);
}

/* ---- Memory ---- */

void interp_emit_simd_load(interp_lowering *lowering, const ir_value *result, interp_source from)
{
    const ir_value *target = target_for(lowering, result);
    INTERP_EMIT(lowering, of_size(INTERP_SIMD_LOAD_8, ir_value_size(result)), target, from);
    settle(lowering, result, target);
}

void interp_emit_simd_store(interp_lowering *lowering, interp_source destination, const ir_value *value)
{
    INTERP_EMIT(lowering, of_size(INTERP_SIMD_STORE_8, ir_value_size(value)), NULL, destination,
                source_of(lowering, value));
}

void interp_emit_simd_move(interp_lowering *lowering, interp_source place, const ir_value *value)
{
    INTERP_EMIT(lowering, of_size(INTERP_SIMD_STORE_8, interp_size_in_frame(value)), NULL, place,
                source_of(lowering, value));
}

bool interp_select_simd_return(interp_lowering *lowering, const ir_value *value)
{
    bool is_matrix = ir_is_matrix(value);
    if (!is_matrix && !(ir_is_simd(value) && ir_value_size(value) > 8)) return false;
    INTERP_EMIT(lowering, is_matrix ? INTERP_RETURN_MATRIX : INTERP_RETURN_SIMD, NULL,
                source_of(lowering, value));
    return true;
}

/* ---- Operations ---- */

static void emit_create(interp_lowering *lowering, const ir_value *result, const ir_value *const lanes[4])
{
    const ir_value *any_variable = NULL, *target = target_for(lowering, result);
    uint32_t variable_lanes = 0;
    for (int i = 0; i < 4; i++) {
        if (!ir_is_variable(lanes[i])) continue;
        any_variable = interp_in_slot(lowering, lanes[i]);
        variable_lanes |= 1U << i;
    }
    interp_emit(lowering, any_variable ? INTERP_SIMD_CREATE : INTERP_SIMD_CONSTANT, target);
    for (int i = 0; any_variable && i < 4; i++)
        interp_add_slot(lowering, ir_is_variable(lanes[i]) ? lanes[i] : any_variable, 0);
    if (any_variable) interp_add_word(lowering, variable_lanes);
    for (int i = 0; i < 4; i++)
        interp_add_word(lowering, ir_is_variable(lanes[i]) ? 0 : (vm_slot){.r4 = (float)lanes[i]->real}.u4);
    settle(lowering, result, target);
}

static void emit_constant(interp_lowering *lowering, const ir_value *result, const ir_value *lane)
{
    emit_create(lowering, result, (const ir_value *[]){lane, lane, lane, lane});
}

static void emit_words(interp_lowering *lowering, const ir_value *result, const ir_value *const halves[2])
{
    const ir_value *target = target_for(lowering, result);
    interp_emit(lowering, INTERP_SIMD_CONSTANT, target);
    interp_add_wide(lowering, (uint64_t)halves[0]->integer);
    interp_add_wide(lowering, (uint64_t)halves[1]->integer);
    settle(lowering, result, target);
}

static void emit_permutation(interp_lowering *lowering, const ir_value *result, const ir_value *vector,
                             uint32_t order)
{
    const ir_value *target = target_for(lowering, result);
    INTERP_EMIT(lowering, INTERP_SIMD_PERMUTE_I4, target, source_of(lowering, vector));
    for (int lane = 0; lane < 4; lane++)
        interp_add_word(lowering, 0x03020100 + 0x04040404 * (order >> 2 * lane & 3));
    settle(lowering, result, target);
}

static void emit_operation(interp_lowering *lowering, ir_simd simd, vm_storage type,
                           const ir_value *const *operands, uint32_t count, uint32_t lanes)
{
    static const uint16_t operations[IR_SIMD_COUNT][VM_STORAGE_R8 + 1] = {
#define SIMD(NAME, name, form) [IR_SIMD_##NAME][VM_STORAGE_VOID] = INTERP_SIMD_##NAME,
#define TYPED_SIMD(NAME, name, form)
#define LANES(NAME, name, TYPE, type, shape) \
    [IR_SIMD_##NAME][VM_STORAGE_##TYPE] = INTERP_SIMD_##NAME##_##TYPE,
#include "compiler/simd.def"
#include "compiler/simd_lanes.def"
#undef LANES
#undef SIMD
    };
    const ir_value *result = lowering->instruction->result, *target = target_for(lowering, result);
    interp_source sources[INTERP_SOURCE_LIMIT] = {0};
    for (uint32_t i = 0; i < count; i++)
        sources[i] = i && operands[i] == operands[0] ? sources[0] : source_of(lowering, operands[i]);
    interp_emit_sources(lowering, operations[simd][type], target, sources);
    if (!type && ir_simd_operations[simd].takes_lanes) interp_add_word(lowering, lanes);
    settle(lowering, result, target);
}

static void select_operation(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    const ir_value *result = instruction->result, *const *operands =
                                                      (const ir_value *const *)instruction->operands;
    if (instruction->simd == IR_SIMD_CREATE) {
        emit_create(lowering, result, operands);
    } else if (instruction->simd == IR_SIMD_BROADCAST && !instruction->storage &&
               !ir_is_variable(operands[0])) {
        emit_constant(lowering, result, operands[0]);
    } else if (instruction->simd == IR_SIMD_JOIN && operands[0]->kind == IR_INTEGER &&
               operands[1]->kind == IR_INTEGER) {
        emit_words(lowering, result, operands);
    } else if (instruction->simd == IR_SIMD_PERMUTE) {
        emit_permutation(lowering, result, operands[0], (uint32_t)operands[1]->integer);
    } else if (instruction->simd == IR_SIMD_CONCATENATE) {
        INTERP_EMIT(lowering, INTERP_SIMD_CONCATENATE, NULL, interp_place_in(result, 0),
                    interp_place_in(operands[0], 0), interp_place_in(operands[1], 0));
    } else {
        emit_operation(lowering, (ir_simd)instruction->simd, (vm_storage)instruction->storage, operands,
                       instruction->operand_count, (uint32_t)instruction->offset);
    }
}

bool interp_select_simd(interp_lowering *lowering)
{
    const ir_instruction *instruction = lowering->instruction;
    const ir_value *result = instruction->result;
    if (!result || (instruction->opcode != IR_SIMD && result->type != IR_STRUCT)) return false;
    const ir_value *operand = instruction->operand_count ? instruction->operands[0] : NULL;
    bool is_cached = ir_is_simd(result) && !is_like_memory(lowering, result);
    switch (instruction->opcode) {
    case IR_SIMD: select_operation(lowering); return true;
    case IR_MOVE:
        if (!is_cached || !ir_is_simd(operand) || operand == result) return false;
        emit_operation(lowering, IR_SIMD_COPY, VM_STORAGE_VOID, &operand, 1, 0);
        return true;
    case IR_SET:
        if (!is_cached || instruction->storage != VM_STORAGE_R4 || instruction->offset % 4) return false;
        emit_operation(lowering, IR_SIMD_INSERT, VM_STORAGE_VOID, (const ir_value *[]){result, operand}, 2,
                       1U << instruction->offset / 4);
        return true;
    case IR_ZERO:
        if (instruction->flags & IR_UNNEEDED) return false;
        if (is_cached) emit_constant(lowering, result, ir_real(lowering->function, IR_R4, 0));
        if (ir_is_matrix(result))
            INTERP_EMIT(lowering, INTERP_CLEAR_MATRIX, NULL, interp_place_in(result, 0));
        return is_cached || ir_is_matrix(result);
    default: return false;
    }
}
