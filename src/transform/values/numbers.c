/* Making numbers, and following which variables hold them. */
#include "transform/values/values.h"

#include "base/hash.h"
#include "vm/known.h"
#include "vm/objects/object.h"

#include <string.h>

void values_remember(values *self, void *place)
{
    BASE_PUSH(self->optimizer->scratch, self->changes, (values_change){place, base_read64(place)});
}

void values_undo(values *self, uint32_t change_count)
{
    while (self->changes.count > change_count) {
        values_change change = BASE_POP(self->changes);
        memcpy(change.place, &change.old, sizeof change.old);
    }
}

values_number *values_unknown(values *self, ir_type type)
{
    values_number *number = BASE_NEW(self->optimizer->scratch, values_number);
    number->expression.opcode = VALUES_UNKNOWN;
    number->expression.type = (uint8_t)(type == IR_REFERENCE ? IR_I8 : type);
    number->id = ++self->number_count;
    number->range = values_range_of(type == IR_I4 ? VM_STORAGE_I4 : VM_STORAGE_I8);
    return number;
}

values_number *values_find(values *self, values_expression expression)
{
    if (expression.type == IR_REFERENCE) expression.type = IR_I8;
    uint64_t operands = (uint64_t)(expression.first ? expression.first->id : 0) << 32 |
                        (expression.second ? expression.second->id : 0);
    uint64_t hash = base_hash_combine(operands + (uintptr_t)expression.subject,
                                      base_read64(&expression) + (uint64_t)expression.offset * 0x9E3779B1U);
    values_number **bucket = &self->buckets[hash & self->bucket_mask];
    for (values_number *number = *bucket; number; number = number->next)
        if (memcmp(&number->expression, &expression, sizeof expression) == 0) return number;
    values_number *number = values_unknown(self, expression.type);
    number->expression = expression;
    number->next = *bucket;
    return *bucket = number;
}

static values_number *find_constant(values *self, ir_value_kind kind, ir_type type, int64_t bits,
                                    const void *subject)
{
    return values_find(self, (values_expression){VALUES_CONSTANT, (uint8_t)type, (uint8_t)kind,
                                                 .offset = bits, .subject = subject});
}

static values_number *number_constant(values *self, ir_value *constant)
{
    const void *subject = constant->kind > IR_REAL && !constant->address ? constant->class : NULL;
    values_number *number = find_constant(self, constant->kind, constant->type, constant->integer, subject);
    if (number->constant) return number;
    number->constant = constant;
    if (constant->kind == IR_INTEGER) number->range = (values_range){constant->integer, constant->integer};
    number->proved = constant->kind > IR_REAL ? VALUES_IS_ADDRESS : 0;
    if (constant->kind == IR_STRING) number->exact = vm_known.string;
    if (constant->kind == IR_TYPE_OBJECT) number->exact = vm_known.runtime_type;
    if (constant->kind == IR_OBJECT) number->exact = ((obj_object *)constant->address)->class;
    return number;
}

values_number *values_integer(values *self, ir_type type, int64_t integer)
{
    values_number *number =
        find_constant(self, IR_INTEGER, type, type == IR_I4 ? (int32_t)integer : integer, NULL);
    return number->constant
               ? number
               : number_constant(self, ir_integer(self->function,
                                                  type == IR_REFERENCE && integer ? IR_I8 : type, integer));
}

static bool is_followed(const values *self, const ir_value *value)
{
    return ir_is_register(value) && value->id < self->variable_count;
}

static bool still_holds(const values *self, const ir_value *holder, const values_number *number)
{
    return holder && self->held[holder->id] == number;
}

void values_hold(values *self, ir_value *variable, values_number *number)
{
    if (!is_followed(self, variable)) return;
    ir_value **place = NULL;
    for (int i = VALUES_HOLDERS; i--;) {
        if (still_holds(self, number->holders[i], number)) {
            if (place) break;
        } else {
            place = &number->holders[i];
        }
    }
    VALUES_SET(self, self->held[variable->id], number);
    if (place && !number->constant) VALUES_SET(self, *place, variable);
}

values_number *values_of(values *self, ir_value *value)
{
    if (!ir_is_variable(value)) return number_constant(self, value);
    if (!is_followed(self, value)) return values_unknown(self, value->type);
    values_number *number = self->held[value->id];
    if (!number) {
        number = values_unknown(self, value->type);
        if (value->type == IR_I4 && value->class) number->range = values_range_of(value->class->storage);
        if (self->never_negative[value->id]) number->range.least = 0;
        values_hold(self, value, number);
    }
    bool is_decided = !number->constant && number->range.least == number->range.greatest;
    return is_decided ? values_integer(self, value->type, number->range.least) : number;
}

ir_value *values_operand(values *self, values_number *number)
{
    if (number->constant) return number->constant;
    for (int i = 0; i < VALUES_HOLDERS; i++)
        if (still_holds(self, number->holders[i], number)) return number->holders[i];
    return NULL;
}

ir_value *values_best(values *self, ir_value *value, values_number *number)
{
    ir_value *best = ir_is_variable(value) ? values_operand(self, number) : NULL;
    if (!best || (value->type == IR_STRUCT && !ir_structs_match(best->class, value->class))) return value;
    if (best->kind == IR_INTEGER && best->type != value->type)
        return ir_integer(self->function, value->type, best->integer);
    return best;
}
