/* Scalar replacement. Splits struct variables into a variable for each field, at any depth. Structs that are
 * copied to one another form a group, which is split if that saves more steps than it costs to take the
 * struct apart and put it together where it is needed whole. */
#include "transform/optimizer.h"

#include "vm/known.h"

enum {
    MOST_LEAVES = 16
};

typedef struct leaf {
    vm_class *type;
    uint32_t offset;
} leaf;

typedef struct candidate {
    leaf leaves[MOST_LEAVES]; /* By rising offset. */
    ir_value *parts[MOST_LEAVES];
    uint32_t count;
    bool is_blocked;
    struct candidate *group; /* Towards the one that stands for its group. */
    /* The rest counts for the whole group, in steps for each call. */
    float saved;
    float cost_per_field_read;
    uint32_t fields_read, most_fields;
} candidate;

/* Some consecutive leaves of a struct, or else one end of a copy that is not split. */
typedef struct place {
    candidate *split;
    uint32_t first, count;
    ir_value *value; /* A variable, or an address. */
    int32_t offset;
    bool is_memory;
    bool is_within_leaf;
} place;

typedef struct splitter {
    optimizer *optimizer;
    candidate **candidates; /* By variable id. */
    uint32_t variable_count;
} splitter;

static bool stays_whole(const vm_class *class)
{
    return class->layout_flags & (VM_LAYOUT_SIMD | VM_LAYOUT_MATRIX);
}

/* Whether each byte of a struct is in exactly one of its fields. Otherwise a stated layout or size may make a
 * union, or a buffer. */
static bool is_tiled(vm_class *class)
{
    uint64_t covered = 0;
    for (uint32_t i = 0; class->size <= 64 && i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        if (field->kind != VM_FIELD_INSTANCE) continue;
        base_error error;
        const vm_class *type = vm_field_type(field, &error);
        if (!type) return opt_do_without(&error);
        uint64_t bytes = UINT64_MAX >> (64 - type->size) << field->offset;
        if (covered & bytes) return false;
        covered |= bytes;
    }
    return base_count_ones(covered) == class->size;
}

static bool add_leaves(candidate *found, vm_class *class, uint32_t offset)
{
    if (class->storage != VM_STORAGE_STRUCT || stays_whole(class)) {
        if (found->count == MOST_LEAVES) return false;
        uint32_t at = found->count++;
        for (; at && found->leaves[at - 1].offset > offset; at--)
            found->leaves[at] = found->leaves[at - 1];
        found->leaves[at] = (leaf){class, offset};
        return true;
    }
    if (class->layout_flags & VM_LAYOUT_OVERLAPPING && !is_tiled(class))
        return class->size == 1 && add_leaves(found, vm_known.uint8, offset);
    for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        if (field->kind != VM_FIELD_INSTANCE) continue;
        base_error error;
        vm_class *type = vm_field_type(field, &error);
        if (!type) return opt_do_without(&error);
        if (!add_leaves(found, type, offset + field->offset)) return false;
    }
    return true;
}

static candidate *candidate_of(splitter *self, const ir_value *value)
{
    if (!value || value->type != IR_STRUCT || !ir_is_register(value) || value->id >= self->variable_count)
        return NULL;
    candidate **found = &self->candidates[value->id];
    if (!*found) {
        *found = BASE_NEW(self->optimizer->scratch, candidate);
        (*found)->group = *found;
        (*found)->is_blocked =
            value->flags & IR_ASSEMBLED || stays_whole(value->class) || !add_leaves(*found, value->class, 0);
    }
    return (*found)->is_blocked ? NULL : *found;
}

static candidate *group_of(candidate *member)
{
    while (member->group != member)
        member = member->group = member->group->group;
    return member;
}

/* A struct that is cut across a field is not split. A place within a leaf that is a struct lies in that part,
 * once there are parts. */
static place place_in(splitter *self, ir_value *variable, int32_t offset, uint32_t size)
{
    place found = {.split = candidate_of(self, variable), .value = variable, .offset = offset};
    int64_t end = (int64_t)offset + size;
    for (uint32_t i = 0; found.split && i < found.split->count; i++) {
        int64_t start = found.split->leaves[i].offset, stop = start + found.split->leaves[i].type->size;
        if (stop <= offset) {
            found.first = i + 1;
        } else if (start >= offset && stop <= end) {
            found.count++;
        } else if (start <= offset && end <= stop && stays_whole(found.split->leaves[i].type)) {
            ir_value *part = found.split->parts[i];
            return (place){
                .value = part ? part : variable, .offset = (int32_t)(offset - start), .is_within_leaf = true};
        } else if (start < end) {
            found.split->is_blocked = true;
            found.split = NULL;
        }
    }
    return found;
}

static const leaf *leaf_at(const place *where, uint32_t index)
{
    return &where->split->leaves[where->first + index];
}

static bool is_one_leaf(const place *where, const ir_value *value)
{
    return where->split && where->count == 1 && stays_whole(value->class) &&
           ir_structs_match(leaf_at(where, 0)->type, value->class);
}

/* Whether the instruction copies a struct, and if so between which places. */
static bool is_copy(splitter *self, const ir_instruction *instruction, place *to, place *from)
{
    ir_opcode opcode = instruction->opcode;
    if (opcode == IR_MOVE ? instruction->result->type != IR_STRUCT
                          : instruction->storage != VM_STORAGE_STRUCT)
        return false;
    if (opcode != IR_MOVE && opcode != IR_GET && opcode != IR_SET && opcode != IR_LOAD && opcode != IR_STORE)
        return false;
    uint32_t size = opcode == IR_MOVE ? ir_value_size(instruction->result) : opt_access_size(instruction);
    place memory = {.value = instruction->operands[0], .offset = instruction->offset, .is_memory = true};
    ir_value *source = instruction->operands[opcode == IR_STORE];
    *to = opcode == IR_STORE
              ? memory
              : place_in(self, instruction->result, opcode == IR_SET ? instruction->offset : 0, size);
    *from =
        opcode == IR_LOAD ? memory : place_in(self, source, opcode == IR_GET ? instruction->offset : 0, size);
    /* A leaf that is a struct is read and written as any other field. */
    if (opcode == IR_GET) return !is_one_leaf(from, instruction->result);
    return opcode != IR_SET || !is_one_leaf(to, source);
}

static bool have_same_leaves(const place *first, const place *second)
{
    for (uint32_t i = 0; first->count == second->count && i < first->count; i++) {
        const leaf *one = leaf_at(first, i), *other = leaf_at(second, i);
        if (one->type->storage != other->type->storage || one->type->size != other->type->size ||
            one->offset - first->offset != other->offset - second->offset)
            return false;
    }
    return first->count == second->count;
}

/* ---- Deciding ---- */

static void count_whole_read(candidate *split, uint32_t count, float weight)
{
    if (weight > 0) split->fields_read += count;
    split->saved -= weight * (float)count;
}

static void count_copy(const place *to, const place *from, float weight)
{
    if (to->split && from->split) {
        if (!have_same_leaves(to, from)) to->split->is_blocked = true;
        to->split->saved += weight;
        /* A struct that is copied from or to a part of a larger one is judged as if that stayed whole. */
        if (to->split->count < from->split->count) {
            to->split->cost_per_field_read += weight;
        } else if (from->split->count < to->split->count) {
            count_whole_read(from->split, from->count, weight);
            from->split->saved += weight;
        } else {
            group_of(to->split)->group = group_of(from->split);
        }
    } else if (to->split) {
        to->split->cost_per_field_read += weight * (float)to->count / (float)BASE_MAX(to->split->count, 1);
        to->split->saved += weight;
    } else if (from->split) {
        count_whole_read(from->split, from->count, weight);
        from->split->saved += weight;
    }
}

static ir_value *struct_accessed(const ir_instruction *instruction)
{
    return instruction->opcode == IR_GET   ? instruction->operands[0]
           : instruction->opcode == IR_SET ? instruction->result
                                           : NULL;
}

static void count_instruction(splitter *self, const ir_instruction *instruction, float weight)
{
    place to, from;
    if (is_copy(self, instruction, &to, &from)) {
        count_copy(&to, &from, weight);
        return;
    }
    if (struct_accessed(instruction)) {
        uint32_t size = opt_access_size(instruction);
        place field = place_in(self, struct_accessed(instruction), instruction->offset, size);
        if (!field.split) return;
        if (field.count != 1 || leaf_at(&field, 0)->type->size != size) field.split->is_blocked = true;
        /* More than the step itself, since the value is then open to the other passes. */
        field.split->saved += 1.25F * weight;
        field.split->fields_read += instruction->opcode == IR_GET && weight > 0;
        return;
    }
    bool is_element = instruction->opcode == IR_LOAD_ELEMENT || instruction->opcode == IR_STORE_ELEMENT;
    candidate *split = candidate_of(self, instruction->result);
    if (split && instruction->flags & IR_TAIL) split->is_blocked = true;
    if (split && instruction->opcode != IR_ZERO) split->cost_per_field_read += weight;
    if (split && is_element) split->saved += weight;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!(split = candidate_of(self, instruction->operands[i]))) continue;
        count_whole_read(split, split->count, weight);
        if (is_element) split->saved += weight;
    }
}

static void add_up_groups(splitter *self)
{
    for (uint32_t id = 0; id < self->variable_count; id++) {
        candidate *member = self->candidates[id];
        if (!member) continue;
        candidate *group = group_of(member);
        if (id < self->optimizer->function->parameter_count) group->cost_per_field_read += 1;
        if (!member->is_blocked) group->most_fields = BASE_MAX(group->most_fields, member->count);
        if (group == member) continue;
        group->saved += member->saved;
        group->cost_per_field_read += member->cost_per_field_read;
        group->fields_read += member->fields_read;
    }
}

/* Blocks those that are not worth splitting, and gives the others their parts. */
static bool choose(splitter *self)
{
    ir_function *function = self->optimizer->function;
    bool any = false;
    add_up_groups(self);
    for (uint32_t id = 0; id < self->variable_count; id++) {
        candidate *member = self->candidates[id];
        if (!member || member->is_blocked) continue;
        const candidate *group = group_of(member);
        float cost = group->cost_per_field_read * (float)BASE_MIN(group->fields_read, group->most_fields);
        member->is_blocked = group->saved <= cost;
        if (member->is_blocked) continue;
        for (uint32_t i = 0; i < member->count; i++)
            member->parts[i] = ir_variable_of(function, member->leaves[i].type);
        ir_assume(function, IR_ASSUMES_CLASS, function->variables.items[id]->class, NULL);
        any = true;
    }
    return any;
}

/* ---- Rewriting ---- */

static bool has_padding(const place *where, uint32_t size)
{
    for (uint32_t i = 0; i < where->count; i++)
        size -= leaf_at(where, i)->type->size;
    return size != 0;
}

/* `flags` are for the first access to memory. */
static void emit_copy(ir_builder *builder, const place *to, const place *from, uint16_t flags)
{
    const place *split = to->split ? to : from, *other = to->split ? from : to;
    if (flags & IR_NULL_CHECKED && !split->count) IR_EMIT(builder, IR_CHECK_NULL, NULL, other->value);
    for (uint32_t i = 0; i < split->count; i++) {
        ir_value *part = split->split->parts[split->first + i];
        if (other->split) {
            IR_EMIT(builder, IR_MOVE, part, other->split->parts[other->first + i]);
            continue;
        }
        ir_instruction *access;
        if (split == to)
            access = IR_EMIT(builder, other->is_memory ? IR_LOAD : IR_GET, part, other->value);
        else if (other->is_memory)
            access = IR_EMIT(builder, IR_STORE, NULL, other->value, part);
        else
            access = IR_EMIT(builder, IR_SET, other->value, part);
        access->storage = leaf_at(split, i)->type->storage;
        access->offset = other->offset + (int32_t)leaf_at(split, i)->offset - split->offset;
        access->flags = flags;
        flags &= (uint16_t)~IR_NULL_CHECKED;
    }
}

static void emit_assembly(ir_builder *builder, ir_value *whole, const place *from)
{
    ir_emit_list(builder, IR_ZERO, whole, NULL, 0)->flags =
        has_padding(from, ir_value_size(whole)) ? 0 : IR_UNNEEDED;
    emit_copy(builder, &(place){.value = whole}, from, 0);
}

static place whole_place(splitter *self, ir_value *variable)
{
    return place_in(self, variable, 0, ir_value_size(variable));
}

static ir_value *new_whole(ir_function *function, const ir_value *variable)
{
    ir_value *whole = ir_variable_new(function, IR_STRUCT, variable->class);
    whole->flags = IR_ASSEMBLED;
    return whole;
}

/* Makes an access to a struct element into one through its address. */
static void expose_element(ir_builder *builder, ir_instruction *access)
{
    ir_value *address = ir_variable_new(builder->function, IR_I8, NULL);
    ir_instruction *element =
        IR_EMIT(builder, IR_ELEMENT_ADDRESS, address, access->operands[0], access->operands[1]);
    element->flags = access->flags;
    element->offset = access->offset;
    element->size = access->size;
    element->storage = access->storage;
    opt_rewrite(builder->function, access, access->result ? IR_LOAD : IR_STORE, address,
                access->result ? NULL : access->operands[2]);
    access->storage = VM_STORAGE_STRUCT;
    access->flags = IR_IN_ARRAY;
}

static void rewrite_whole_uses(splitter *self, ir_builder *builder, ir_instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!candidate_of(self, instruction->operands[i])) continue;
        place from = whole_place(self, instruction->operands[i]);
        instruction->operands[i] = new_whole(builder->function, from.value);
        emit_assembly(builder, instruction->operands[i], &from);
    }
    if (!candidate_of(self, instruction->result)) return;
    place to = whole_place(self, instruction->result);
    if (instruction->opcode == IR_ZERO) {
        for (uint32_t i = 0; i < to.count; i++)
            ir_emit_list(builder, IR_ZERO, to.split->parts[i], NULL, 0);
        ir_remove(builder->block, instruction);
        return;
    }
    instruction->result = new_whole(builder->function, to.value);
    builder->before = instruction->next;
    emit_copy(builder, &to, &(place){.value = instruction->result}, 0);
}

static void enter_leaf(splitter *self, ir_instruction *access)
{
    if (!struct_accessed(access)) return;
    place inner = place_in(self, struct_accessed(access), access->offset, opt_access_size(access));
    if (!inner.is_within_leaf) return;
    *(access->opcode == IR_GET ? &access->operands[0] : &access->result) = inner.value;
    access->offset = inner.offset;
}

static void rewrite(splitter *self, ir_block *block, ir_instruction *instruction)
{
    ir_builder builder = opt_builder_at(self->optimizer->function, block, instruction);
    if ((instruction->opcode == IR_LOAD_ELEMENT && candidate_of(self, instruction->result)) ||
        (instruction->opcode == IR_STORE_ELEMENT && candidate_of(self, instruction->operands[2])))
        expose_element(&builder, instruction);

    enter_leaf(self, instruction);
    place to, from;
    if (is_copy(self, instruction, &to, &from)) {
        if (!to.split && !from.split) return;
        if (!to.split && !to.is_memory && instruction->opcode != IR_SET)
            emit_assembly(&builder, to.value, &from);
        else
            emit_copy(&builder, &to, &from, instruction->flags);
        ir_remove(block, instruction);
    } else if (struct_accessed(instruction)) {
        place field =
            place_in(self, struct_accessed(instruction), instruction->offset, opt_access_size(instruction));
        if (field.split)
            opt_redirect_access(builder.function, instruction, field.split->parts[field.first],
                                leaf_at(&field, 0)->type->storage, 0);
    } else {
        rewrite_whole_uses(self, &builder, instruction);
    }
}

bool opt_structs(optimizer *self)
{
    ir_function *function = self->function;
    splitter splitting = {self, OPT_BY_VARIABLE(self, candidate *), function->variables.count};
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block)
            count_instruction(&splitting, instruction, opt_is_cold(block) ? 0 : block->weight);
    }
    if (!choose(&splitting)) return false;
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block)
            rewrite(&splitting, block, instruction);
    }
    ir_builder entry = opt_builder_at(function, function->blocks.items[0], function->blocks.items[0]->first);
    for (uint32_t id = 0; id < function->parameter_count; id++) {
        ir_value *parameter = function->variables.items[id];
        if (!splitting.candidates[id] || splitting.candidates[id]->is_blocked) continue;
        place to = whole_place(&splitting, parameter);
        emit_copy(&entry, &to, &(place){.value = parameter}, 0);
        parameter->flags |= IR_ASSEMBLED;
    }
    self->wants_another_round = true;
    return true;
}
