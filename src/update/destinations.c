/* Where the delegate of each lambda goes: the call or store that takes it, and what else that takes, such as
 * the key "save" or the button whose event it is.
 *
 * The body is run once from top to bottom, with hashes for values. A variable has the same hash whether it is
 * a local, a parameter, or a field of a closure or state machine, since a neighbour's edit moves it between
 * them. */
#include "update/identity.h"

enum {
    THIS = 1,
    OPAQUE,
};

typedef struct value {
    uint64_t hash;
    uint64_t variable; /* That it was read from, or 0. */
    uint32_t making;   /* One more than the index of the lambda that it is or holds, or 0. */
    bool is_number, is_text, is_new_array;
} value;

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
} runner;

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

static void access_variable(runner *self, uint64_t name, const update_step *step, value *operands)
{
    if (!step->pushes) {
        value stored = operands[step->pops - 1];
        *variable_named(self, name) = stored;
        return;
    }
    *operands = name ? *variable_named(self, name) : (value){.hash = THIS};
    operands->variable = name;
}

/* Says whether the field is one of the compiler's. */
static bool access_field(runner *self, const update_step *step, value *operands)
{
    update_build *build = self->outline.build;
    meta_token field = update_definition_of(build, (meta_token)step->instruction.integer);
    if (!field) return false;
    const update_row *row = update_row_of(build, field);
    if (row->role == UPDATE_CACHE || (row->is_in_generated_type && update_is_link(build, field)))
        *operands = (value){.hash = THIS};
    else if (row->is_in_generated_type && strcmp(update_name_of(build, field), "<>2__current") != 0)
        access_variable(self, base_hash_string(update_name_of(build, field)), step, operands);
    else
        return false;
    return true;
}

/* Which element of a list that is being made a lambda is, is only its order. */
static bool is_place_in_list(il_action action, const value *operands, uint32_t index)
{
    return (action == IL_STORE_ELEMENT && index == 1 && operands[0].is_new_array) ||
           (action == IL_STORE && index == 0) || action == IL_NEW_VECTOR;
}

/* `new Button { Text = "save" }` is another button than the next. */
static void label_receiver(runner *self, const update_step *step, value *operands)
{
    if (step->pops != 2 || step->pushes || !operands[1].is_text) return;
    value *receiver = operands[0].variable ? variable_named(self, operands[0].variable)
                      : operands > self->stack && operands[-1].hash == operands[0].hash ? &operands[-1]
                                                                                        : NULL;
    if (receiver &&
        (step->instruction.opcode->action == IL_STORE_FIELD ||
         update_starts_with(meta_name(self->outline.build->image, (meta_token)step->instruction.integer),
                            "set_")))
        receiver->hash = base_hash_combine(receiver->hash, operands[1].hash);
}

static void consume(runner *self, uint32_t index, value *operands)
{
    const update_step *step = &self->outline.flow.steps.items[index];
    il_action action = step->instruction.opcode->action;
    uint64_t exact = self->outline.marks[index], rough = exact;
    for (uint32_t i = 0; i < step->pops; i++) {
        if (is_place_in_list(action, operands, i)) continue;
        exact = base_hash_combine(exact, operands[i].hash);
        if (!operands[i].is_number) rough = base_hash_combine(rough, operands[i].hash);
    }
    /* An object that is made around a delegate goes on in its place, and so does an event's list. */
    bool carries = action == IL_NEW_OBJECT || action == IL_CAST ||
                   (action == IL_CALL &&
                    strcmp(meta_name(self->outline.build->image, (meta_token)step->instruction.integer),
                           "Combine") == 0);
    uint32_t carried = 0;
    for (uint32_t i = 0; i < step->pops; i++) {
        if (!operands[i].making) continue;
        update_making *making = &self->makings->items[operands[i].making - 1];
        making->destination = base_hash_combine(making->destination + i, exact);
        making->rough_destination = base_hash_combine(making->rough_destination + i, rough);
        if (operands[i].variable) variable_named(self, operands[i].variable)->making = 0;
        if (carries) carried = operands[i].making;
    }
    label_receiver(self, step, operands);
    if (step->pushes)
        *operands = (value){.hash = action == IL_REAL         ? OPAQUE
                                    : action == IL_NEW_OBJECT ? rough
                                                              : exact,
                            .making = carried,
                            .is_number = action == IL_INTEGER,
                            .is_text = action == IL_STRING,
                            .is_new_array = action == IL_NEW_VECTOR};
}

static uint32_t making_of(const runner *self, meta_token token)
{
    meta_token lambda = update_definition_of(self->outline.build, token);
    for (uint32_t i = 0; i < self->makings->count; i++)
        if (self->makings->items[i].lambda == lambda) return i + 1;
    return 0;
}

static void run_step(runner *self, uint32_t index)
{
    const update_step *step = &self->outline.flow.steps.items[index];
    il_action action = step->instruction.opcode->action;
    value *operands = self->stack + step->depth - step->pops;
    if (action == IL_DUPLICATE) {
        operands[1] = operands[0];
    } else if (action >= IL_LOAD_VARIABLE && action <= IL_VARIABLE_ADDRESS) {
        access_variable(self, name_of_variable(self, &step->instruction), step, operands);
    } else if (action == IL_NEW_OBJECT && index && step[-1].instruction.opcode->action == IL_FUNCTION) {
        *operands =
            (value){.hash = OPAQUE, .making = making_of(self, (meta_token)step[-1].instruction.integer)};
    } else if (action < IL_LOAD_FIELD || action > IL_FIELD_ADDRESS || !access_field(self, step, operands)) {
        if (action != IL_POP && action != IL_BRANCH_ON_ZERO) consume(self, index, operands);
    }
}

void update_find_destinations(update_plan *plan, update_build *build, meta_token method,
                              update_makings *makings)
{
    runner self = {.plan = plan, .method = method, .makings = makings};
    if (!update_outline_method(plan, build, method, &self.outline)) return;
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < self.outline.flow.steps.count; i++)
        deepest = BASE_MAX(deepest, self.outline.flow.steps.items[i].depth);
    self.stack = BASE_NEW_ARRAY(&plan->arena, value, (size_t)deepest + 2);
    for (uint32_t i = 0; i < self.outline.flow.steps.count; i++)
        run_step(&self, i);
}
