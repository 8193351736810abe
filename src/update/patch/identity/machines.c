/* Whether an iterator or async method that is suspended can resume in its edited body.
 *
 * Its state machine is an object with a number that says where it is suspended, and a field for each
 * variable. So each number must stand for the same yield or await as before, and each field that the new code
 * reads from there on must hold what the old code left in it. */
#include "update/patch/identity/identity.h"

#include "manifest/manifest.h"

static const char other_variables[] = "its variables changed";
static const char other_points[] = "its yields or awaits were added, removed or moved";

typedef struct point {
    int64_t state;
    uint32_t start;      /* Of the statement that computes what it yields or awaits. */
    uint32_t suspension; /* The instruction that stores the state. */
    uint32_t resumption;
} point;

typedef struct machine {
    update_build *build;
    meta_token type;
    update_outline outline; /* Of MoveNext. */
    update_variables fields;
    BASE_VECTOR(point) points;
    base_bitset *live;
} machine;

/* ---- Fields ---- */

static meta_token field_at(const machine *self, uint32_t index)
{
    return meta_member_at(self->build->image, self->type, META_TABLE_FIELD, index);
}

static bool has_field(const machine *self, const char *name)
{
    return update_find_member(self->build, self->type, META_TABLE_FIELD, name) != 0;
}

/* A parameter's field has its name, and a local's has that in angle brackets. */
static bool is_parameter(const char *name)
{
    return name[0] != '<' || strcmp(name, "<>4__this") == 0;
}

static bool is_temporary(const char *name)
{
    return update_starts_with(name, "<>") && !is_parameter(name);
}

/* The numbers in their names shift when one is added. */
static bool are_namesakes(update_plan *plan, meta_token live, meta_token field)
{
    return update_loose_key(plan, &plan->live, live) == update_loose_key(plan, &plan->rebuilt, field) &&
           update_same_signature(plan, live, field);
}

/* Two loops may each have an `i`, or an enumerator of one type. Only the code that uses them tells which is
 * which. The kind of such fields is the first of them in the new build. */
static void pair_current_fields(update_plan *plan, const machine *ours, const machine *theirs)
{
    base_fingerprint *our_kinds = BASE_NEW_ARRAY(&plan->arena, base_fingerprint, ours->fields.count);
    base_fingerprint *their_kinds = BASE_NEW_ARRAY(&plan->arena, base_fingerprint, theirs->fields.count);
    for (uint32_t j = 0; j < theirs->fields.count; j++) {
        their_kinds[j].low = j + 1;
        for (uint32_t i = 0; i < ours->fields.count; i++) {
            meta_token live = field_at(ours, i);
            if (meta_is_removed(ours->build->image, live) || !are_namesakes(plan, live, field_at(theirs, j)))
                continue;
            if (!our_kinds[i].low) our_kinds[i] = their_kinds[j];
            their_kinds[j] = our_kinds[i];
        }
    }
    const uint32_t *sources = update_pair_up(
        plan, (update_lineup){ours->fields.count, our_kinds, update_features_of_variables(&ours->fields)},
        (update_lineup){theirs->fields.count, their_kinds, update_features_of_variables(&theirs->fields)}, 0);
    for (uint32_t j = 0; j < theirs->fields.count; j++)
        if (sources[j] != UPDATE_NONE) update_pair(plan, field_at(ours, sources[j]), field_at(theirs, j));
}

/* A field that a patch removed may have no value, so only its storage is reused. */
static void pair_removed_fields(update_plan *plan, const machine *ours, const machine *theirs)
{
    meta_token live, field;
    for (uint32_t j = 0; (field = field_at(theirs, j)); j++)
        for (uint32_t i = 0; !update_twin_of(theirs->build, field) && (live = field_at(ours, i)); i++)
            if (!update_twin_of(ours->build, live) && meta_is_removed(ours->build->image, live) &&
                are_namesakes(plan, live, field))
                update_pair(plan, live, field);
}

static bool is_new_field(update_plan *plan, meta_token field)
{
    meta_token twin = update_twin_of(&plan->rebuilt, field);
    return !twin || meta_is_removed(plan->live.image, twin);
}

static bool pair_members(update_plan *plan, const machine *ours, const machine *theirs)
{
    pair_current_fields(plan, ours, theirs);
    pair_removed_fields(plan, ours, theirs);
    meta_token field;
    for (uint32_t j = 0; (field = field_at(theirs, j)); j++)
        if (is_new_field(plan, field) && is_parameter(meta_name(plan->rebuilt.image, field))) return false;
    return true;
}

/* ---- Resume points ---- */

static bool is_suspended_state(const machine *self, int64_t state)
{
    if (!has_field(self, "<>t__builder")) return state > 0;
    /* An async iterator counts its yields down from -4. */
    return state >= 0 || (state <= -4 && has_field(self, "<>w__disposeMode"));
}

static bool touches(const machine *self, uint32_t op, const char *name)
{
    uint32_t field = self->fields.accesses[op].variable;
    return field != UPDATE_NONE && strcmp(update_name_of(self->build, field_at(self, field)), name) == 0;
}

/* The statement that stores an iterator's current item or gets an awaiter, and those before it that only
 * compute with locals. */
static uint32_t find_start(const machine *self, uint32_t suspension, uint32_t earliest)
{
    uint32_t op = suspension;
    for (; op > earliest; op--) {
        const il_instruction *instruction = update_instruction_at(&self->outline, op);
        if (touches(self, op, "<>2__current") ||
            (instruction->opcode->operand == IL_OPERAND_TOKEN &&
             manifest_is_named(meta_name(self->build->image, (meta_token)instruction->integer),
                               MANIFEST_NAMES_GET_AWAITER)))
            break;
    }
    return update_statement_start(&self->outline, op);
}

/* The compiler stores a constant state, leaves the method, and puts the code that resumes right after that.
 */
static void note_point(machine *self, uint32_t op)
{
    const update_outline *outline = &self->outline;
    uint32_t constant = update_statement_start(outline, op), resumption = op;
    while (constant < op && update_instruction_at(outline, constant)->opcode->action != IL_INTEGER)
        constant++;
    int64_t state = update_instruction_at(outline, constant)->integer;
    if (constant == op || !is_suspended_state(self, state)) return;
    while (il_falls_through(update_instruction_at(outline, resumption)->opcode))
        resumption++;
    if (++resumption == outline->flow.ops.count) return;
    uint32_t start = find_start(self, op, self->points.count ? BASE_LAST(self->points).resumption : 0);
    BASE_PUSH(self->build->arena, self->points, (point){state, start, op, resumption});
    self->fields.resumes[resumption] = true;
}

/* C# lets nothing read a local before it is set, so a call that is the first to get its address takes it as
 * `out`. */
static bool is_out_argument(const machine *self, uint32_t op)
{
    const update_op *ops = self->outline.flow.ops.items;
    uint32_t field = self->fields.accesses[op].variable, call = update_consumer_of(&self->outline, op);
    if (call == UPDATE_NONE || is_parameter(update_name_of(self->build, field_at(self, field))) ||
        is_temporary(update_name_of(self->build, field_at(self, field))))
        return false;
    il_action action = ops[call].instruction.opcode->action;
    if (action != IL_CALL && action != IL_CALL_VIRTUAL) return false;
    for (uint32_t earlier = 0; earlier < op; earlier++)
        if (self->fields.accesses[earlier].variable == field) return false;
    /* It may be the struct whose method is called, and be set by a loop's condition, which comes after the
     * loop. */
    return ops[op].depth - ops[op].pops > ops[call].depth - ops[call].pops;
}

static bool study(update_plan *plan, machine *self)
{
    update_build *build = self->build;
    meta_token method = update_find_member(build, self->type, META_TABLE_METHODDEF, "MoveNext");
    if (!method || !update_outline_method(plan, build, method, &self->outline)) return false;
    uint32_t count = self->outline.flow.ops.count;
    self->fields = (update_variables){
        &self->outline, meta_member_count(build->image, self->type, META_TABLE_FIELD),
        BASE_NEW_ARRAY(&plan->arena, update_access, count), BASE_NEW_ARRAY(&plan->arena, bool, count)};
    for (uint32_t op = 0; op < count; op++) {
        const il_instruction *instruction = update_instruction_at(&self->outline, op);
        il_action action = instruction->opcode->action;
        meta_token field = action >= IL_LOAD_FIELD && action <= IL_FIELD_ADDRESS
                               ? update_definition_of(build, (meta_token)instruction->integer)
                               : 0;
        self->fields.accesses[op] =
            field && update_parent_of(build, field) == self->type
                ? update_access_at(&self->outline, op, meta_member_index(build->image, self->type, field))
                : (update_access){UPDATE_NONE, false};
        if (action == IL_FIELD_ADDRESS && self->fields.accesses[op].variable != UPDATE_NONE &&
            is_out_argument(self, op))
            self->fields.accesses[op].overwrites = true;
        if (action == IL_STORE_FIELD && touches(self, op, "<>1__state")) note_point(self, op);
    }
    self->live = update_find_live(&self->fields);
    return self->live != NULL;
}

/* Leaves out how the machine keeps its state, in which even two that have changed places agree. */
static void add_own_features(const machine *self, uint32_t first, uint32_t end, update_features *features)
{
    for (uint32_t next; first < end; first = next) {
        next = BASE_MIN(update_statement_end(&self->outline, first), end);
        if (!touches(self, next - 1, "<>1__state"))
            update_add_features(&self->outline, first, next, features);
    }
}

/* Of what each point yields or awaits, or of all the code that leads up to it from the one before. */
static update_features *features_of(const machine *self, bool is_whole_stretch)
{
    update_features *all = BASE_NEW_ARRAY(self->build->arena, update_features, self->points.count);
    uint32_t first = 0;
    /* What comes before the first is the jump to where it was suspended. */
    while (first + 1 < self->outline.flow.ops.count &&
           il_falls_through(update_instruction_at(&self->outline, first)->opcode))
        first++;
    for (uint32_t i = 0; i < self->points.count; i++) {
        const point *at = &self->points.items[i];
        uint32_t end = update_statement_start(&self->outline, at->suspension);
        add_own_features(self, is_whole_stretch ? BASE_MIN(first, at->start) : at->start, end, &all[i]);
        update_sort_features(&all[i]);
        first = at->resumption;
    }
    return all;
}

static bool has_moved(update_plan *plan, const machine *ours, const machine *theirs, bool is_whole_stretch)
{
    uint32_t count = ours->points.count;
    update_scores scores;
    return !update_score_all(plan, features_of(ours, is_whole_stretch), count,
                             features_of(theirs, is_whole_stretch), count, &scores) ||
           !update_keeps_order(&scores);
}

static bool has_same_points(update_plan *plan, const machine *ours, const machine *theirs)
{
    if (ours->points.count != theirs->points.count) return false;
    for (uint32_t i = 0; i < ours->points.count; i++)
        if (ours->points.items[i].state != theirs->points.items[i].state) return false;
    return !has_moved(plan, ours, theirs, false) && !has_moved(plan, ours, theirs, true);
}

/* ---- Values ---- */

static uint32_t count_stores(const machine *self, uint32_t field, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t op = 0; op < end; op++)
        count += self->fields.accesses[op].variable == field && self->fields.accesses[op].overwrites;
    return count;
}

/* The old code may not have needed the value any more. It still has it if it set it just as the new code
 * does: an optimized build clears a field when its variable ends, or gives it to another. */
static bool has_value(const machine *ours, const machine *theirs, uint32_t at, uint32_t field)
{
    const meta_image *image = ours->build->image;
    const point *our = &ours->points.items[at], *their = &theirs->points.items[at];
    meta_token twin = update_twin_of(theirs->build, field_at(theirs, field));
    if (!twin || meta_is_removed(image, twin)) return false;
    uint32_t index = meta_member_index(image, ours->type, twin);
    if (base_bitset_has(ours->live[our->resumption], index)) return true;
    return meta_range_has(meta_type_fields(image, ours->type), twin) &&
           !is_temporary(meta_name(image, twin)) &&
           count_stores(ours, index, our->suspension) == count_stores(theirs, field, their->suspension);
}

/* Awaiters that are classes share one field of type object, and are cast back first thing. 0 for any other.
 */
static meta_token awaiter_class(const machine *self, uint32_t at)
{
    uint32_t op = self->points.items[at].resumption + 2;
    const il_instruction *cast =
        op < self->outline.flow.ops.count ? update_instruction_at(&self->outline, op) : NULL;
    uint32_t field = cast ? self->fields.accesses[op - 1].variable : UPDATE_NONE;
    bool is_awaiter = field != UPDATE_NONE &&
                      update_starts_with(update_name_of(self->build, field_at(self, field)), "<>u__");
    return is_awaiter && cast->opcode->operand == IL_OPERAND_TOKEN ? (meta_token)cast->integer : 0;
}

static const char *judge(update_plan *plan, machine *ours, machine *theirs)
{
    if (!study(plan, ours) || !study(plan, theirs)) return "its code is too large or too unusual to compare";
    if (!pair_members(plan, ours, theirs)) return other_variables;
    if (!has_same_points(plan, ours, theirs)) return other_points;
    for (uint32_t i = 0; i < theirs->points.count; i++) {
        if (!update_same_token(plan, awaiter_class(ours, i), awaiter_class(theirs, i)))
            return "it awaits something of another type";
        BASE_EACH_BIT(field, theirs->live[theirs->points.items[i].resumption]) {
            if (!has_value(ours, theirs, i, field)) return other_variables;
        }
    }
    /* An iterator has a method for each finally block, and states that say which to run. */
    if (!update_match_methods(plan, ours->type, theirs->type)) return "its try blocks changed";
    return update_judge_type(plan, ours->type, theirs->type) ? other_variables : NULL;
}

const char *update_match_machine(update_plan *plan, meta_token live, meta_token rebuilt)
{
    machine ours = {.build = &plan->live, .type = live}, theirs = {.build = &plan->rebuilt, .type = rebuilt};
    update_pair(plan, live, rebuilt);
    const char *obstacle = judge(plan, &ours, &theirs);
    if (obstacle) update_unpair(plan, rebuilt);
    return obstacle;
}
