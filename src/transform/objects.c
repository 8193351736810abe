/* Escape analysis. Keeps the fields of an object or box in variables, if it is only ever loaded from and
 * stored to. If the cold region needs the object, it is made on the way there. */
#include "transform/cold_region.h"

#include "vm/objects/object.h"

enum {
    MOST_FIELDS = 16
};

typedef struct part {
    vm_class *type;
    uint32_t offset;
    vm_field *field; /* NULL for a box's value. */
    ir_value *variable;
} part;

/* Only its one variable ever holds it, so every use means the instance that was made last. */
typedef struct object {
    ir_value *variable;
    ir_value *class;
    bool is_box;
    BASE_VECTOR(part) parts;
} object;

static bool list_parts(optimizer *self, object *found)
{
    vm_class *class = found->class->class;
    if (vm_class_is(class, VM_CLASS_VALUE_TYPE))
        return BASE_PUSH(self->scratch, found->parts, (part){class, OBJ_HEADER_SIZE, NULL, NULL});
    for (; class; class = class->parent) {
        if (class->layout_flags & (VM_LAYOUT_HAS_FINALIZER | VM_LAYOUT_OVERLAPPING)) return false;
        for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
            vm_field *field = vm_class_field_at(class, i);
            if (field->kind != VM_FIELD_INSTANCE) continue;
            if (found->parts.count == MOST_FIELDS) return false;
            base_error error;
            vm_class *type = vm_field_type(field, &error);
            if (!type) return opt_do_without(&error);
            BASE_PUSH(self->scratch, found->parts, (part){type, field->offset, field, NULL});
        }
    }
    return true;
}

static part *part_accessed(const object *found, const ir_instruction *access)
{
    uint32_t size = opt_access_size(access);
    for (uint32_t i = 0; i < found->parts.count; i++) {
        part *candidate = &found->parts.items[i];
        int64_t offset = (int64_t)access->offset - candidate->offset;
        bool fills = !offset && size == candidate->type->size;
        if (candidate->type->storage != VM_STORAGE_STRUCT) {
            if (fills && access->storage != VM_STORAGE_STRUCT) return candidate;
        } else if (offset >= 0 && offset + size <= candidate->type->size &&
                   (fills || access->opcode != IR_CLEAR)) {
            return candidate;
        }
    }
    return NULL;
}

static bool is_access(const ir_instruction *instruction)
{
    return instruction->opcode >= IR_LOAD && instruction->opcode <= IR_CLEAR &&
           !(instruction->flags & IR_VOLATILE);
}

static object *object_in(object *const *objects, const ir_value *value)
{
    return value && ir_is_variable(value) ? objects[value->id] : NULL;
}

/* By variable id: the objects whose variables are used for nothing but accesses. NULL if there are none. */
static object **find_candidates(optimizer *self, const bool *in_cold_region)
{
    object **objects = OPT_BY_VARIABLE(self, object *);
    bool *is_spoiled = OPT_BY_VARIABLE(self, bool), any = false;
    IR_EACH_BLOCK(block, self->function) {
        for (ir_instruction *at = in_cold_region[block->id] ? NULL : block->first; at; at = at->next) {
            for (uint32_t i = is_access(at); i < at->operand_count; i++)
                if (ir_is_variable(at->operands[i])) is_spoiled[at->operands[i]->id] = true;
            ir_value *result = at->result;
            if (!result) continue;
            if ((at->opcode != IR_NEW && at->opcode != IR_BOX) || result->flags || objects[result->id]) {
                is_spoiled[result->id] = true;
                continue;
            }
            objects[result->id] = BASE_NEW(self->scratch, object);
            *objects[result->id] =
                (object){.variable = result, .class = at->operands[0], .is_box = at->opcode == IR_BOX};
        }
    }
    for (uint32_t id = 0; id < self->function->variables.count; id++) {
        if (objects[id] && (is_spoiled[id] || !list_parts(self, objects[id]))) objects[id] = NULL;
        any |= objects[id] != NULL;
    }
    return any ? objects : NULL;
}

static bool reject_odd_accesses(optimizer *self, object **objects, const bool *in_cold_region)
{
    IR_EACH_BLOCK(block, self->function) {
        for (ir_instruction *at = in_cold_region[block->id] ? NULL : block->first; at; at = at->next) {
            const object *found = is_access(at) ? object_in(objects, at->operands[0]) : NULL;
            if (found && !part_accessed(found, at)) objects[found->variable->id] = NULL;
        }
    }
    bool any = false;
    for (uint32_t id = 0; id < self->function->variables.count; id++)
        any |= objects[id] != NULL;
    return any;
}

static void dissolve(ir_function *function, ir_block *block, ir_instruction *instruction,
                     object *const *objects)
{
    const object *found = is_access(instruction) ? object_in(objects, instruction->operands[0]) : NULL;
    if (found) {
        const part *accessed = part_accessed(found, instruction);
        opt_redirect_access(function, instruction, accessed->variable, accessed->type->storage,
                            (int64_t)instruction->offset - accessed->offset);
    } else if ((found = object_in(objects, instruction->result))) {
        ir_builder builder = opt_builder_at(function, block, instruction);
        for (uint32_t i = 0; i < found->parts.count; i++)
            ir_emit_list(&builder, found->is_box ? IR_MOVE : IR_ZERO, found->parts.items[i].variable,
                         instruction->operands + 1, found->is_box);
        ir_remove(block, instruction);
    }
}

static void make_on_edge(ir_function *function, ir_block *block, uint32_t index, const ir_liveness *liveness,
                         object *const *objects)
{
    ir_builder builder = {0};
    base_bitset live = liveness->live_in[block->successors[index]->id];
    BASE_EACH_BIT(bit, live) {
        const object *found = objects[liveness->variable_of[bit]->id];
        if (!found) continue;
        if (!builder.block) builder = opt_split_edge(function, block, index);
        IR_EMIT(&builder, IR_NEW, found->variable, found->class);
        for (uint32_t i = 0; i < found->parts.count; i++) {
            const part *stored = &found->parts.items[i];
            if (stored->field) ir_assume(function, IR_ASSUMES_FIELD, stored->field, NULL);
            ir_emit_store(&builder, stored->type, found->variable, (int32_t)stored->offset, stored->variable);
        }
    }
}

static bool allocates(const ir_function *function)
{
    IR_EACH_BLOCK(block, function) {
        for (const ir_instruction *at = opt_is_cold(block) ? NULL : block->first; at; at = at->next)
            if (at->opcode == IR_NEW || at->opcode == IR_BOX) return true;
    }
    return false;
}

bool opt_objects(optimizer *self)
{
    ir_function *function = self->function;
    if (!allocates(function)) return false;
    const bool *in_cold_region = opt_find_cold_region(self);
    object **objects = find_candidates(self, in_cold_region);
    if (!objects || !reject_odd_accesses(self, objects, in_cold_region)) return false;

    ir_liveness liveness = opt_find_liveness(self);
    for (uint32_t id = 0, count = function->variables.count; id < count; id++) {
        for (uint32_t i = 0; objects[id] && i < objects[id]->parts.count; i++)
            objects[id]->parts.items[i].variable = ir_variable_of(function, objects[id]->parts.items[i].type);
    }
    for (uint32_t id = 0, count = function->blocks.count; id < count; id++) {
        ir_block *block = function->blocks.items[id];
        if (in_cold_region[id]) continue;
        IR_EACH_INSTRUCTION(instruction, block)
            dissolve(function, block, instruction, objects);
        for (uint32_t i = 0; i < block->successor_count; i++)
            if (in_cold_region[block->successors[i]->id])
                make_on_edge(function, block, i, &liveness, objects);
    }
    self->wants_another_round = true;
    return true;
}
