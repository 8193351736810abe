/* Loop-invariant code motion. An instruction is moved in front of its loop if running it early can do no
 * harm: because it is what the loop does first anyway, or is plain arithmetic, or reads a field of an object
 * that is known to have it. */
#include "transform/loop.h"

#include "vm/types/dispatch.h"

enum {
    LONGEST_SEARCH = 200
};

/* What a variable that the loop assigns once is known to equal. */
typedef struct substitute {
    const opt_loop *loop;
    const opt_node *node; /* Where it is assigned. */
    ir_value *value;
} substitute;

typedef struct hoister {
    optimizer *optimizer;
    opt_loops loops;
    substitute *substitutes;     /* By variable id. */
    uint32_t *total_assignments; /* By variable id. */
    opt_places changed;          /* By the current loop. */
    bool runs_code;              /* The current loop does, and so may see a patch. */
    ir_block *preheader;         /* Of the current loop, once it has one. */
} hoister;

/* What to read in front of the loop in place of an operand; NULL if it changes. */
static ir_value *operand_before(const hoister *self, const opt_node *node, ir_value *operand)
{
    if (!opt_count_assignments(&self->loops, operand)) return operand;
    const substitute *found = &self->substitutes[operand->id];
    return found->loop == self->loops.current && opt_dominates(found->node, node) ? found->value : NULL;
}

static bool is_plain_arithmetic(const ir_instruction *instruction)
{
    ir_opcode opcode = instruction->opcode;
    if (instruction->flags & IR_CHECKS) return false;
    if (opcode == IR_DIVIDE || opcode == IR_REMAINDER) {
        const ir_value *divisor = instruction->operands[1];
        return ir_is_float(divisor->type) || (divisor->kind == IR_INTEGER && divisor->integer > 0);
    }
    return opcode >= IR_ADD && opcode <= IR_GET;
}

static bool names_field(const ir_instruction *instruction)
{
    return (instruction->opcode == IR_LOAD || instruction->opcode == IR_STORE) && instruction->field &&
           instruction->field->kind == VM_FIELD_INSTANCE &&
           instruction->field->owner->storage == VM_STORAGE_REFERENCE &&
           instruction->field->offset == (uint32_t)instruction->offset;
}

static bool proves_field(const ir_block *block, const ir_value *object, const vm_field *field, int *effort)
{
    for (const ir_instruction *at = block->last; at && --*effort > 0; at = at->previous)
        if (names_field(at) && at->operands[0] == object &&
            vm_class_derives_from(at->field->owner, field->owner))
            return true;
    return false;
}

/* Whether a field of the same class of the same object is always used before the loop. */
static bool is_safe_load(const hoister *self, const ir_instruction *load, const ir_value *object)
{
    if (load->opcode != IR_LOAD) return false;
    if (object->kind == IR_STATIC) return load->field == object->field && !load->offset;
    bool is_one_object = ir_is_variable(object) && (object->id >= self->loops.variable_count ||
                                                    self->total_assignments[object->id] == 1);
    if (!is_one_object || !names_field(load)) return false;
    int effort = LONGEST_SEARCH;
    if (self->preheader && proves_field(self->preheader, object, load->field, &effort)) return true;
    for (const opt_node *above = self->loops.current->head->dominator; above && effort > 0;
         above = above->dominator)
        if (proves_field(above->block, object, load->field, &effort)) return true;
    return false;
}

static ir_value *copy_before_loop(hoister *self, const opt_node *node, const ir_instruction *instruction,
                                  bool is_first)
{
    ir_function *function = self->optimizer->function;
    if (!self->preheader) self->preheader = opt_add_preheader(self->optimizer, self->loops.current);
    ir_instruction *copy = opt_clone_instruction(function, instruction);
    for (uint32_t i = 0; i < copy->operand_count; i++)
        copy->operands[i] = operand_before(self, node, copy->operands[i]);
    if (!is_first) copy->flags &= (uint16_t) ~(IR_NO_WRAP | IR_NULL_CHECKED);
    if (copy->result) copy->result = ir_variable_new(function, copy->result->type, copy->result->class);
    ir_insert(self->preheader, self->preheader->last, copy);
    return copy->result;
}

/* `is_first` says that nothing before it in the loop has any effect. */
static bool try_hoist(hoister *self, const opt_node *node, ir_instruction *instruction, bool is_first)
{
    unsigned effects = ir_effects(instruction);
    if (effects & ~(unsigned)(IR_READS | IR_THROWS | IR_COMMUTES) || instruction->opcode <= IR_ZERO ||
        instruction->opcode == IR_ADDRESS || opt_touches_frame(instruction))
        return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!operand_before(self, node, instruction->operands[i])) return false;
    /* A patch may give the object an interface. */
    if (instruction->opcode == IR_IS_INSTANCE && self->runs_code &&
        !vm_class_is_plain(instruction->operands[0]->class))
        return false;
    bool is_safe = is_safe_load(self, instruction, operand_before(self, node, instruction->operands[0]));
    if (!is_first && !is_safe && !is_plain_arithmetic(instruction)) return false;
    if (effects & IR_READS && opt_places_accessed(instruction) & self->changed) {
        /* Given this load before the loop, `reload` may keep the field in a variable. If not, `dead` drops
         * it. */
        if (is_safe || (is_first && instruction->opcode == IR_LOAD))
            copy_before_loop(self, node, instruction, is_first);
        return false;
    }

    ir_value *value = copy_before_loop(self, node, instruction, is_first), *result = instruction->result;
    self->optimizer->wants_another_round = true;
    if (!value) {
        ir_remove(node->block, instruction);
        return true;
    }
    opt_rewrite(self->optimizer->function, instruction, IR_MOVE, value, NULL);
    if (opt_count_assignments(&self->loops, result) == 1)
        self->substitutes[result->id] = (substitute){self->loops.current, node, value};
    return true;
}

static void hoist_from(hoister *self, const opt_loop *loop)
{
    opt_enter_loop(&self->loops, loop);
    self->preheader = NULL;
    self->changed = 0;
    self->runs_code = false;
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        IR_EACH_INSTRUCTION(instruction, loop->nodes.items[i]->block) {
            self->changed |= opt_places_changed(instruction);
            self->runs_code |= (ir_effects(instruction) & IR_RUNS_CODE) != 0;
        }
    }
    for (uint32_t i = 0; i < loop->nodes.count; i++) {
        const opt_node *node = loop->nodes.items[i];
        bool is_first = !i;
        if (node->block->weight <= 1.5F * loop->entries) continue;
        IR_EACH_INSTRUCTION(instruction, node->block) {
            bool has_moved = try_hoist(self, node, instruction, is_first);
            if (!has_moved && (ir_effects(instruction) & ~(unsigned)(IR_READS | IR_COMMUTES) ||
                               opt_touches_frame(instruction)))
                is_first = false;
            /* A handler could tell if this assignment had not been made. */
            if (node->block->region && instruction->result &&
                self->total_assignments[instruction->result->id] > 1)
                is_first = false;
        }
    }
}

bool opt_hoist(optimizer *self)
{
    hoister state = {.optimizer = self, .loops = opt_find_loops(self)};
    if (!state.loops.busy.count) return false;
    state.substitutes = OPT_BY_VARIABLE(self, substitute);
    state.total_assignments = OPT_BY_VARIABLE(self, uint32_t);
    for (uint32_t id = 0; id < self->function->parameter_count; id++)
        state.total_assignments[id] = 1;
    for (uint32_t i = 0; i < state.loops.graph.count; i++) {
        IR_EACH_INSTRUCTION(instruction, state.loops.graph.order[i]->block)
            if (instruction->result) state.total_assignments[instruction->result->id]++;
    }
    uint32_t block_count = self->function->blocks.count;
    for (uint32_t i = 0; i < state.loops.busy.count; i++)
        hoist_from(&state, state.loops.busy.items[i]);
    return self->function->blocks.count != block_count;
}
