/* Where the delegate of each lambda goes: the call or store that takes it, and what else that takes, such as
 * the key "save" or the button whose event it is. And its labels, which say what it is for in other ways: the
 * `case "save"` that it is made in, or the `Text = "save"` of its button.
 *
 * The body is run once from top to bottom, with hashes for values. A variable has the same hash whether it is
 * a local, a parameter, or a field of a closure or state machine, since a neighbour's edit moves it between
 * them. */
#include "compiler/ir.h"
#include "manifest/manifest.h"
#include "update/patch/identity/identity.h"

enum {
    THIS = 1,
    OPAQUE,
};

typedef struct value {
    uint64_t hash;
    uint64_t variable; /* That it was read from, or 0. */
    uint32_t making;   /* One more than the index of the lambda that it is or holds, or 0. */
    uint32_t object;   /* One more than the instruction of the call that gave it, or 0. */
    uint64_t test;     /* If it says whether something equals a constant: the hash of that. */
    bool is_negated;   /* It says that it does not. */
    /* Strings and enum members identify a destination; plain numbers are taken for amounts, and do not. */
    bool is_number, is_key, is_list;
} value;

typedef struct object_label {
    uint32_t object;
    update_label label;
} object_label;

/* The constant that something has been found equal to on every way to an instruction, or 0. */
typedef struct guard {
    uint64_t key;
    bool is_reached;
} guard;

typedef struct variable {
    uint64_t name;
    value value;
} variable;

typedef struct runner {
    update_plan *plan;
    update_outline outline;
    meta_token method;
    value *stack;
    BASE_VECTOR(variable) variables;
    update_makings *makings;
    uint32_t *holders; /* By lambda: the object that it is given to, or 0. */
    BASE_VECTOR(object_label) labels;
    guard *guards; /* By instruction. */
} runner;

/* ---- Variables ---- */

static value *variable_named(runner *self, uint64_t name)
{
    for (uint32_t i = self->variables.count; i--;)
        if (self->variables.items[i].name == name) return &self->variables.items[i].value;
    BASE_PUSH(&self->plan->arena, self->variables,
              (variable){name, {.hash = name > UINT16_MAX + 1 ? name : OPAQUE}});
    return &BASE_LAST(self->variables).value;
}

/* A local's number, or the hash of a name. 0 for `this`. */
static uint64_t name_of_variable(const runner *self, const il_instruction *instruction)
{
    const meta_image *image = self->outline.build->image;
    if (instruction->opcode->flags & IL_LOCAL) return (uint64_t)instruction->integer + 1;
    uint32_t sequence =
        (uint32_t)instruction->integer + (meta_flags(image, self->method) & META_METHOD_STATIC ? 1 : 0);
    return sequence ? base_hash_string(meta_name(image, meta_method_param(image, self->method, sequence)))
                    : 0;
}

static void access_variable(runner *self, uint64_t name, const update_op *op, value *operands)
{
    if (!op->pushes) {
        value stored = operands[op->pops - 1];
        *variable_named(self, name) = stored;
        return;
    }
    *operands = name ? *variable_named(self, name) : (value){.hash = THIS};
    operands->variable = name;
}

/* Says whether the field is one of the compiler's. */
static bool access_field(runner *self, const update_op *op, value *operands)
{
    update_build *build = self->outline.build;
    meta_token field = update_definition_of(build, (meta_token)op->instruction.integer);
    if (!field) return false;
    const update_row *row = update_row_of(build, field);
    if (row->role == UPDATE_CACHE || (row->is_in_generated_type && update_is_link(build, field)))
        *operands = (value){.hash = THIS};
    else if (row->is_in_generated_type && strcmp(update_name_of(build, field), "<>2__current") != 0)
        access_variable(self, base_hash_string(update_name_of(build, field)), op, operands);
    else
        return false;
    return true;
}

/* ---- Guards ---- */

static uint64_t key_of_number(int64_t number)
{
    return base_hash_combine(OPAQUE, (uint64_t)number);
}

/* The hash of whichever of two operands is a constant, or 0. */
static uint64_t constant_among(const value *operands)
{
    for (int i = 2; i--;)
        if (operands[i].is_number || operands[i].is_key) return operands[i].hash;
    return 0;
}

static void reach(runner *self, uint32_t op, uint64_t key)
{
    guard *to = &self->guards[op];
    *to = (guard){!to->is_reached || to->key == key ? key : 0, true};
}

/* The key for one way out of an instruction, or 0. `way` counts its targets, and then comes the next
 * instruction. */
static uint64_t key_of_way(const runner *self, uint32_t index, const value *operands, uint32_t way)
{
    const update_op *op = &self->outline.flow.ops.items[index];
    const il_opcode *opcode = op->instruction.opcode;
    if (opcode->action < IL_BRANCH || opcode->action > IL_SWITCH ||
        operands->hash == base_hash_string("<>1__state"))
        return 0;
    if (opcode->action == IL_SWITCH) {
        bool is_offset = index > 1 && op[-1].instruction.opcode->action == IL_BINARY &&
                         op[-2].instruction.opcode->action == IL_INTEGER;
        return way < il_target_count(&op->instruction)
                   ? key_of_number(way + (is_offset ? op[-2].instruction.integer : 0))
                   : 0;
    }
    bool is_equal = opcode->argument == (way ? IR_NOT_EQUAL : IR_EQUAL);
    if (opcode->action == IL_BRANCH) return is_equal ? constant_among(operands) : 0;
    if (operands->test) return is_equal == operands->is_negated ? operands->test : 0;
    /* An enum's first member is tested for just as false and null are. */
    return is_equal && !self->guards[index].key && operands->hash != THIS ? key_of_number(0) : 0;
}

static void pass_guards_on(runner *self, uint32_t index, const value *operands)
{
    const update_flow *flow = &self->outline.flow;
    const il_instruction *instruction = &flow->ops.items[index].instruction;
    uint32_t count = il_target_count(instruction);
    for (uint32_t way = 0; way < count + il_falls_through(instruction->opcode); way++) {
        uint64_t key = key_of_way(self, index, operands, way);
        reach(self, way < count ? flow->op_at[il_target(&flow->body, instruction, way)] : index + 1,
              key ? key : self->guards[index].key);
    }
}

static void note_test(const il_opcode *opcode, const char *name, const value *operands, value *result)
{
    bool compares = opcode->action == IL_COMPARE && opcode->argument == IR_EQUAL;
    if (compares && operands[0].test) {
        result->test = operands[0].test;
        result->is_negated = !operands[0].is_negated;
    } else if (compares || strcmp(name, "op_Equality") == 0 || strcmp(name, "op_Inequality") == 0) {
        result->test = constant_among(operands);
        result->is_negated = strcmp(name, "op_Inequality") == 0;
    }
}

/* ---- Calls and stores ---- */

/* An integer that is passed for an enum, a character or a type parameter names something. */
static void find_keys(const runner *self, const update_op *op, value *operands)
{
    const meta_image *image = self->outline.build->image;
    il_action action = op->instruction.opcode->action;
    meta_token member = (meta_token)op->instruction.integer;
    if (meta_token_table(member) == META_TABLE_METHODSPEC)
        member = meta_cell(image, member, META_METHODSPEC_METHOD);
    meta_cursor types = meta_cursor_at(meta_signature(image, member));
    uint32_t count = 1;
    if (action == IL_STORE_FIELD) {
        meta_read_byte(&types);
    } else {
        count = meta_read_method_header(&types).parameter_count;
        meta_skip_type(&types);
    }
    for (uint32_t i = op->pops - count; i < op->pops; i++, meta_skip_type(&types)) {
        meta_cursor parameter = types;
        meta_element type = meta_read_element(&parameter);
        if (operands[i].is_number && (type == META_ELEMENT_VALUETYPE || type == META_ELEMENT_CHAR ||
                                      type == META_ELEMENT_VAR || type == META_ELEMENT_MVAR))
            operands[i] = (value){.hash = operands[i].hash, .is_key = true};
    }
}

/* Whether the array that an instruction makes gets all its elements while it is on the stack, as from an
 * initializer.
 */
static bool is_filled_at_once(const runner *self, uint32_t index)
{
    const update_op *ops = self->outline.flow.ops.items;
    uint32_t depth = ops[index].depth;
    int64_t count = 0;
    for (uint32_t i = index + 1; i < self->outline.flow.ops.count && ops[i].depth >= depth; i++)
        count += ops[i].instruction.opcode->action == IL_STORE_ELEMENT && ops[i].depth == depth + 3;
    return count >= ops[index - 1].instruction.integer;
}

/* A lambda's index in an array initializer is only its position, and so does not identify it. */
static bool is_place_in_list(il_action action, const value *operands, uint32_t index)
{
    return (action == IL_STORE_ELEMENT && index == 1 && operands[0].is_list) ||
           (action == IL_STORE && index == 0) || action == IL_NEW_VECTOR;
}

/* One button is told from the next by its `Text = "save"`, or by `buttons["save"] = button`. */
static void label_object(runner *self, uint32_t index, const char *name, const value *operands)
{
    const update_op *op = &self->outline.flow.ops.items[index];
    bool sets = op->instruction.opcode->action == IL_STORE_FIELD || update_starts_with(name, "set_");
    if (op->pops < 2 || !operands[1].is_key) return;
    uint32_t object = op->pops == 2 && sets ? operands[0].object
                      : op->pops == 3 && (sets || manifest_is_named(name, MANIFEST_NAMES_ADD))
                          ? operands[2].object
                          : 0;
    if (object)
        BASE_PUSH(&self->plan->arena, self->labels,
                  (object_label){object, {self->outline.marks[index], operands[1].hash}});
}

static void consume(runner *self, uint32_t index, value *operands)
{
    const update_op *op = &self->outline.flow.ops.items[index];
    il_action action = op->instruction.opcode->action;
    bool is_call = action == IL_CALL || action == IL_CALL_VIRTUAL || action == IL_NEW_OBJECT;
    const char *name =
        is_call ? meta_name(self->outline.build->image, (meta_token)op->instruction.integer) : "";
    if (is_call || action == IL_STORE_FIELD) find_keys(self, op, operands);
    /* An index counts as a key too. */
    if (op->pops == 3 && (action == IL_STORE_ELEMENT || manifest_is_named(name, MANIFEST_NAMES_SET_ITEM)))
        operands[1].is_number = false;
    uint64_t exact = self->outline.marks[index], rough = exact;
    uint32_t holder = 0;
    for (uint32_t i = 0; i < op->pops; i++) {
        if (operands[i].object && !operands[i].making) holder = operands[i].object;
        if (is_place_in_list(action, operands, i)) continue;
        exact = base_hash_combine(exact, operands[i].hash);
        if (!operands[i].is_number) rough = base_hash_combine(rough, operands[i].hash);
    }
    /* An object constructed from a delegate is tracked as that delegate, and so is a combined delegate. */
    bool carries =
        action == IL_NEW_OBJECT || action == IL_CAST || manifest_is_named(name, MANIFEST_NAMES_COMBINE);
    uint32_t carried = 0;
    for (uint32_t i = 0; i < op->pops; i++) {
        if (!operands[i].making) continue;
        update_making *making = &self->makings->items[operands[i].making - 1];
        making->destination = base_hash_combine(making->destination + i, exact);
        making->rough_destination = base_hash_combine(making->rough_destination + i, rough);
        if (holder) self->holders[operands[i].making - 1] = holder;
        if (operands[i].variable) variable_named(self, operands[i].variable)->making = 0;
        if (carries) carried = operands[i].making;
    }
    label_object(self, index, name, operands);
    if (!op->pushes) return;
    value result = {.hash = action == IL_INTEGER      ? key_of_number(op->instruction.integer)
                            : action == IL_REAL       ? OPAQUE
                            : action == IL_NEW_OBJECT ? rough
                                                      : exact,
                    .making = carried,
                    .object = is_call ? index + 1 : 0,
                    .is_number = action == IL_INTEGER,
                    .is_key = action == IL_STRING,
                    .is_list = action == IL_NEW_VECTOR && is_filled_at_once(self, index)};
    if (op->pops == 2) note_test(op->instruction.opcode, name, operands, &result);
    *operands = result;
}

/* ---- Running ---- */

static uint32_t making_of(const runner *self, meta_token token)
{
    meta_token lambda = update_definition_of(self->outline.build, token);
    for (uint32_t i = 0; i < self->makings->count; i++)
        if (self->makings->items[i].lambda == lambda) return i + 1;
    return 0;
}

static void run_op(runner *self, uint32_t index)
{
    const update_op *op = &self->outline.flow.ops.items[index];
    il_action action = op->instruction.opcode->action;
    value *operands = self->stack + op->depth - op->pops;
    pass_guards_on(self, index, operands);
    if (action == IL_DUPLICATE) {
        operands[1] = operands[0];
    } else if (action >= IL_LOAD_VARIABLE && action <= IL_VARIABLE_ADDRESS) {
        access_variable(self, name_of_variable(self, &op->instruction), op, operands);
    } else if (action == IL_NEW_OBJECT && index && op[-1].instruction.opcode->action == IL_FUNCTION) {
        *operands =
            (value){.hash = OPAQUE, .making = making_of(self, (meta_token)op[-1].instruction.integer)};
        if (operands->making && self->guards[index].key)
            BASE_PUSH(&self->plan->arena, self->makings->items[operands->making - 1].labels,
                      (update_label){0, self->guards[index].key});
    } else if (action < IL_LOAD_FIELD || action > IL_FIELD_ADDRESS || !access_field(self, op, operands)) {
        if (action != IL_POP && action != IL_BRANCH_ON_ZERO) consume(self, index, operands);
    }
}

void update_find_destinations(update_plan *plan, update_build *build, meta_token method,
                              update_makings *makings)
{
    runner self = {.plan = plan, .method = method, .makings = makings};
    if (!update_outline_method(plan, build, method, &self.outline)) return;
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < self.outline.flow.ops.count; i++)
        deepest = BASE_MAX(deepest, self.outline.flow.ops.items[i].depth);
    self.stack = BASE_NEW_ARRAY(&plan->arena, value, (size_t)deepest + 2);
    self.holders = BASE_NEW_ARRAY(&plan->arena, uint32_t, makings->count);
    self.guards = BASE_NEW_ARRAY(&plan->arena, guard, (size_t)self.outline.flow.ops.count + 1);
    for (uint32_t i = 0; i < self.outline.flow.ops.count; i++)
        run_op(&self, i);
    for (uint32_t i = 0; i < makings->count; i++)
        for (uint32_t j = 0; j < self.labels.count; j++)
            if (self.labels.items[j].object == self.holders[i])
                BASE_PUSH(&plan->arena, makings->items[i].labels, self.labels.items[j].label);
}
