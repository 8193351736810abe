/* Loads and stores, and the parts of variables. */
#include "transform/values/values.h"

#include "compiler/fold.h"
#include "compiler/support.h"
#include "vm/known.h"
#include "vm/loader/patch.h"
#include "vm/objects/object.h"

#include <string.h>

enum {
    LONGEST_SEARCH = 48,
    LARGEST_DISPLACEMENT = 2048, /* Within this, an offset from null is no address either. */
};

void values_record(values *self, values_write write)
{
    write.previous = self->memory;
    self->memory = base_arena_copy(self->optimizer->scratch, &write, sizeof write);
}

static bool become_zero(values *self)
{
    if (self->instruction->flags & IR_CHECKS) return false;
    opt_rewrite(self->function, self->instruction, IR_ZERO, NULL, NULL);
    return self->changed = true;
}

/* Makes a read into one of a part of `value`, which was written as `storage`. */
static bool become_part(values *self, values_number *value, vm_storage storage, int64_t offset)
{
    ir_instruction *read = self->instruction;
    vm_storage wanted = read->storage;
    ir_value *operand = values_operand(self, value);
    if (!operand) return false;
    uint32_t size = opt_access_size(read);
    bool is_whole = !offset && size == (storage == VM_STORAGE_STRUCT ? ir_value_size(operand)
                                                                     : opt_storage_size(storage));
    ir_opcode opcode = IR_GET;
    if (storage == VM_STORAGE_STRUCT) {
        if (is_whole && wanted == VM_STORAGE_STRUCT) opcode = IR_MOVE;
    } else if (offset || wanted == VM_STORAGE_STRUCT) {
        return false;
    } else if (ir_is_float(operand->type) || ir_is_float(read->result->type)) {
        if (!is_whole) return false;
        opcode = operand->type == read->result->type ? IR_MOVE : IR_REINTERPRET;
    } else {
        opcode = size == ir_value_size(operand) ? IR_MOVE : IR_CONVERT;
    }
    values_become(self, opcode, value, NULL);
    if (opcode == IR_GET || opcode == IR_CONVERT) read->storage = (uint8_t)wanted;
    if (opcode == IR_GET) read->offset = (int32_t)offset;
    return true;
}

static bool define_read(values *self, values_expression expression)
{
    if (expression.type == IR_I8 || expression.type == IR_REFERENCE) expression.detail = VM_STORAGE_I8;
    if (expression.detail == VM_STORAGE_U4) expression.detail = VM_STORAGE_I4;
    values_number *number = values_find(self, expression);
    values_limit(self, number, values_range_of(expression.detail));
    return values_define(self, number);
}

static bool visit_get(values *self)
{
    const ir_instruction *get = self->instruction;
    values_number *whole = self->in[0];
    int64_t start = get->offset, end = start + opt_access_size(get);
    if (get->operands[0]->type != IR_STRUCT)
        return become_part(self, whole, ir_storage_of_type(get->operands[0]->type), start) ||
               define_read(self, values_expression_of(self));
    for (int distance = 0; whole->expression.opcode == IR_SET && distance < LONGEST_SEARCH; distance++) {
        const values_expression *set = &whole->expression;
        if (start >= set->offset && end <= set->offset + set->size &&
            become_part(self, set->second, set->detail, start - set->offset))
            return true;
        if (start < set->offset + set->size && set->offset < end) break;
        whole = set->first;
    }
    if (whole->expression.opcode == IR_ZERO) return become_zero(self);
    values_number *lane = get->storage == VM_STORAGE_R4 ? values_lane_of(whole, start) : NULL;
    if (lane && values_become(self, IR_MOVE, lane, NULL)) return true;
    values_expression expression = values_expression_of(self);
    expression.first = whole;
    return define_read(self, expression);
}

bool values_visit_part(values *self)
{
    ir_instruction *instruction = self->instruction;
    if (instruction->opcode == IR_GET) return visit_get(self);
    if (instruction->result->type != IR_STRUCT)
        return values_assign(self, values_unknown(self, instruction->result->type));
    values_expression set = {IR_SET,
                             IR_STRUCT,
                             instruction->storage,
                             .size = opt_access_size(instruction),
                             .offset = instruction->offset,
                             .first = values_of(self, instruction->result),
                             .second = self->in[0]};
    return values_assign(self, values_find(self, set));
}

/* Whether both have the same address but for their offsets. */
static bool share_address(const values_write *write, const values_write *access)
{
    return write->base == access->base && write->index == access->index &&
           (!access->index || (write->size == access->size && write->offset == access->offset));
}

/* A new object is none of the values that had numbers before it. */
static bool is_newer(const values_number *object, const values_number *other)
{
    return object->expression.opcode == IR_NEW && other->id < object->id;
}

static bool may_overlap(values *self, const values_write *write, const values_write *access)
{
    if (share_address(write, access))
        return write->offset < access->offset + access->size && access->offset < write->offset + write->size;
    if (!(write->places & access->places)) return false;
    if (!write->base) return true;
    if (write->base != access->base)
        return !is_newer(write->base, access->base) && !is_newer(access->base, write->base);
    return !write->index || !access->index || write->size != access->size ||
           write->offset != access->offset ||
           values_decide(self, IR_EQUAL, write->index, access->index) != VALUES_NO;
}

/* The last write that may overlap the access. */
static const values_write *find_write(values *self, const values_write *access)
{
    const values_write *write = self->memory;
    for (int distance = 0; write && distance < LONGEST_SEARCH && !may_overlap(self, write, access);
         distance++)
        write = write->previous;
    return write;
}

static bool covers(const values_write *write, const values_write *access)
{
    return write && share_address(write, access) && write->offset <= access->offset &&
           access->offset + access->size <= write->offset + write->size;
}

static values_write describe(const values *self, values_number *index)
{
    const ir_instruction *instruction = self->instruction;
    return (values_write){.places = opt_places_accessed(instruction),
                          .base = self->in[0],
                          .index = index,
                          .offset = instruction->offset,
                          .size = opt_access_size(instruction),
                          .storage = instruction->storage};
}

static bool visit_load(values *self, values_number *index)
{
    values_write access = describe(self, index);
    const values_write *write = find_write(self, &access);
    if (covers(write, &access) &&
        (write->value ? become_part(self, write->value, write->storage, access.offset - write->offset)
                      : become_zero(self)))
        return true;
    values_expression expression = values_expression_of(self);
    expression.subject = self->instruction->flags & IR_INVARIANT ? NULL : write;
    return define_read(self, expression);
}

/* A store of a byte or two ignores the other bits, so they need not be cleared or extended first. */
static void bypass_narrowing(values *self)
{
    ir_instruction *store = self->instruction;
    uint32_t last = store->operand_count - 1U;
    if (store->opcode == IR_CLEAR || store->storage >= VM_STORAGE_I4) return;
    const values_expression *source = &self->in[last]->expression;
    if (source->opcode != IR_CONVERT || source->flags & IR_OVERFLOW_CHECKED ||
        source->first->expression.type != IR_I4 || opt_storage_size(source->detail) < opt_access_size(store))
        return;
    ir_value *wide = values_operand(self, source->first);
    if (!wide) return;
    store->operands[last] = wide;
    self->in[last] = source->first;
    self->changed = true;
}

static bool visit_store(values *self, values_number *index)
{
    bypass_narrowing(self);
    values_write access = describe(self, index);
    access.value =
        self->instruction->opcode == IR_CLEAR ? NULL : self->in[self->instruction->operand_count - 1];
    const ir_value *constant = access.value ? access.value->constant : NULL;
    bool is_zero = !access.value || (constant && constant->kind <= IR_REAL && !constant->integer) ||
                   access.value->expression.opcode == IR_ZERO;
    if (is_zero && !(self->instruction->flags & IR_CHECKS)) {
        const values_write *write = find_write(self, &access);
        /* Only an allocation changes no place, and a box does not start empty. */
        if (covers(write, &access) && !write->places && !write->value) return values_drop(self);
    }
    values_record(self, access);
    return false;
}

static ir_value *read_constant(values *self, const void *place, vm_storage storage)
{
    ir_function *function = self->function;
    ir_type type = ir_type_of_storage(storage);
    int64_t bits = 0;
    memcpy(&bits, place, opt_storage_size(storage));
    if (storage == VM_STORAGE_REFERENCE && bits) {
        const opt_config *config = self->optimizer->config;
        void *object = (void *)(intptr_t)bits;
        if (config->keep_object && !config->keep_object(config->context, object)) return NULL;
        return ir_symbol(function, IR_OBJECT, NULL, object);
    }
    ir_value *integer = ir_integer(function, type == IR_R4 ? IR_I4 : type == IR_R8 ? IR_I8 : type, bits);
    if (storage == VM_STORAGE_REFERENCE) return integer;
    ir_instruction conversion = {.opcode = ir_is_float(type) ? IR_REINTERPRET : IR_CONVERT,
                                 .storage = (uint8_t)storage,
                                 .operand_count = 1,
                                 .result = self->instruction->result,
                                 .operands = &integer};
    return ir_fold(function, &conversion);
}

static bool fold_static(values *self)
{
    const ir_instruction *load = self->instruction;
    const ir_value *address = load->operands[0];
    if (address->kind != IR_STATIC || self->function->portable || load->storage == VM_STORAGE_STRUCT)
        return false;
    vm_field *field = address->field;
    if (field->kind != VM_FIELD_STATIC || !(field->attributes & META_FIELD_INIT_ONLY) || !field->type ||
        !(field->owner->layout_flags & VM_LAYOUT_HAS_INITIALIZER) ||
        !BASE_LOAD_ACQUIRE(&field->owner->initialized) || !vm_static_is_ready(field))
        return false;
    if (vm_static_is_patchable(field) &&
        (opt_is_fallback(self->block) || self->optimizer->keeps_static_loads))
        return false;
    bool holds_objects = vm_class_holds_references(field->type);
    if (load->offset < 0 || load->offset + opt_access_size(load) > field->type->size ||
        (load->storage == VM_STORAGE_REFERENCE &&
         (!holds_objects || field->type->layout_flags & VM_LAYOUT_OVERLAPPING)))
        return false;
    ir_value *constant = read_constant(self, (const uint8_t *)address->address + load->offset, load->storage);
    if (!constant) return false;
    ir_assume(self->function, IR_ASSUMES_VALUE, field, NULL);
    return values_become(self, IR_MOVE, values_of(self, constant), NULL);
}

/* Moves a constant that was added to the address into the instruction's offset. */
static bool fold_displacement(values *self)
{
    ir_instruction *access = self->instruction;
    const values_expression *address = &self->in[0]->expression;
    if (address->opcode != IR_ADD || address->flags || !values_is_integer(address->second)) return false;
    int64_t displacement = address->second->constant->integer;
    ir_value *base = values_operand(self, address->first);
    if (!base || displacement < 0 || displacement > LARGEST_DISPLACEMENT || access->offset < 0 ||
        access->offset > LARGEST_DISPLACEMENT)
        return false;
    access->operands[0] = base;
    access->offset += (int32_t)displacement;
    if (access->field && access->field->owner->storage != VM_STORAGE_STRUCT) access->field = NULL;
    return self->changed = true;
}

/* The struct that lies exactly there within another, or NULL. */
static vm_class *find_inner_struct(vm_class *class, int64_t offset, uint32_t size)
{
    if (!class || class->storage != VM_STORAGE_STRUCT || offset < 0 || offset + size > class->size)
        return NULL;
    vm_class *found = size == class->size ? class : NULL;
    for (uint32_t i = 0; !found && i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        base_error error;
        if (field->kind != VM_FIELD_INSTANCE || field->offset > offset) continue;
        vm_class *type = vm_field_type(field, &error);
        if (!type) opt_do_without(&error);
        found = find_inner_struct(type, offset - field->offset, size);
    }
    return found;
}

/* Makes a CLEAR into a STORE, which a SET can stand for. */
static void store_zeroed(values *self, vm_class *class)
{
    ir_instruction *clear = self->instruction;
    int32_t offset = clear->offset;
    ir_builder builder = opt_builder_at(self->function, self->block, clear);
    ir_value *zero = ir_emit_list(&builder, IR_ZERO, ir_variable_of(self->function, class), NULL, 0)->result;
    opt_rewrite(self->function, clear, IR_STORE, clear->operands[0], zero);
    clear->storage = VM_STORAGE_STRUCT;
    clear->offset = offset;
}

static bool use_variable(values *self)
{
    const values_expression *address = &self->in[0]->expression;
    if (address->opcode != IR_ADDRESS) return false;
    ir_value *variable = (ir_value *)address->subject;
    vm_storage storage = variable->class ? variable->class->storage : ir_storage_of_type(variable->type);
    vm_class *cleared = self->instruction->opcode == IR_CLEAR
                            ? find_inner_struct(variable->class, address->offset + self->instruction->offset,
                                                self->instruction->size)
                            : NULL;
    if (cleared && cleared != variable->class) store_zeroed(self, cleared);
    bool redirected = opt_redirect_access(self->function, self->instruction, variable, storage,
                                          address->offset + self->instruction->offset);
    self->changed |= redirected;
    return redirected;
}

static bool visit_offset(values *self)
{
    const ir_instruction *instruction = self->instruction;
    values_number *address = values_displace(self, self->in[0], instruction->offset);
    if (instruction->offset >= 0 && (instruction->flags & IR_NULL_CHECKED || values_is_address(self->in[0])))
        values_learn_address(self, address);
    return values_define(self, address);
}

/* By what has been proved of the object, and never by how it was declared. */
static bool has_no_elements(const values_number *object)
{
    const vm_class *class = object->exact ? object->exact : object->instance;
    if (!class || class->kind > VM_CLASS_INSTANCE || class == vm_known.string) return false;
    return object->exact ||
           (class != vm_known.object && class != vm_known.array && !vm_class_is(class, VM_CLASS_INTERFACE));
}

bool values_visit_access(values *self)
{
    ir_instruction *access = self->instruction;
    if (fold_displacement(self)) return true;
    if (access->opcode == IR_OFFSET) return visit_offset(self);
    if (access->flags & IR_VOLATILE) {
        values_record(self, (values_write){.places = OPT_EVERYWHERE});
        return access->result && values_assign(self, values_unknown(self, access->result->type));
    }
    if (use_variable(self)) return true;
    if (self->in[0]->in_array) access->flags |= IR_IN_ARRAY;
    if (has_no_elements(self->in[0])) access->flags |= IR_IN_OBJECT;
    if (!access->result) return visit_store(self, NULL);
    if (fold_static(self)) return true;
    ir_value *result = access->result;
    bool is_static = access->operands[0]->kind == IR_STATIC && access->storage == VM_STORAGE_REFERENCE;
    vm_class *held = is_static ? values_class_in_static(self, access->operands[0]->field) : NULL;
    if (visit_load(self, NULL)) return true;
    if (held) values_learn_class(self, values_of(self, result), held);
    return false;
}

bool values_simplify_copy(values *self)
{
    ir_instruction *call = self->instruction;
    const ir_value *callee = call->operands[0];
    if (callee->kind != IR_ROUTINE || callee->routine != &ir_support_routines[IR_SUPPORT_COPY_BLOCK])
        return false;
    vm_class *const integers[] = {vm_known.uint8, vm_known.uint16, vm_known.int32, vm_known.int64};
    for (size_t i = 0; i < BASE_COUNT(integers); i++) {
        if (call->operands[3]->kind != IR_INTEGER || call->operands[3]->integer != integers[i]->size)
            continue;
        ir_builder builder = opt_builder_at(self->function, self->block, call);
        ir_instruction *load = ir_emit_load(&builder, integers[i], call->operands[2], 0);
        opt_rewrite(self->function, call, IR_STORE, call->operands[1], load->result);
        call->storage = load->storage;
        call->flags = load->flags = IR_NULL_CHECKED;
        return self->changed = self->optimizer->wants_another_round = true;
    }
    return false;
}

values_number *values_length_of(values *self, values_number *array)
{
    const ir_value *constant = array->constant;
    if (constant && (constant->kind == IR_STRING || constant->kind == IR_OBJECT) && constant->address &&
        (array->exact == vm_known.string || vm_class_is_array(array->exact)))
        return values_integer(self, IR_I4, ((const obj_array *)constant->address)->length);
    if (array->expression.opcode == IR_NEW_VECTOR && array->expression.first) return array->expression.first;
    values_number *length = values_find(self, (values_expression){IR_LENGTH, IR_I4, .first = array});
    length->range.least = BASE_MAX(length->range.least, 0);
    return length;
}

bool values_visit_element(values *self)
{
    const ir_instruction *access = self->instruction;
    values_number *array = self->in[0], *index = self->in[1];
    if (access->flags & IR_RANGE_CHECKED) {
        values_number *length = values_length_of(self, array);
        if (values_decide(self, IR_BELOW, index, length) == VALUES_YES)
            values_clear_flags(self, IR_RANGE_CHECKED);
        values_learn(self, IR_BELOW, index, length);
    }
    if (access->opcode == IR_LOAD_ELEMENT) return visit_load(self, index);
    if (access->opcode == IR_STORE_ELEMENT) {
        if (access->flags & IR_TYPE_CHECKED && values_fits_in_array(self, array, self->in[2]))
            values_clear_flags(self, IR_TYPE_CHECKED);
        return visit_store(self, index);
    }
    values_number *address = values_find(self, values_expression_of(self));
    address->in_array = true;
    address->proved = VALUES_IS_ADDRESS;
    return values_define(self, address);
}
