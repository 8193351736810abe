/* Which loop of an edited body is which of the old one, and which local is which, so that a running frame can
 * move.
 *
 * IL has no names for either. Each is known by the code that is in it, or that uses it. */
#include "compiler/ir.h"
#include "manifest/manifest.h"
#include "update/patch/identity/identity.h"

static const float LIKE_ENOUGH_FOR_A_LOOP = 0.3F;

typedef struct loop {
    uint32_t head, end; /* Instructions. */
} loop;

typedef struct body {
    const update_outline *outline;
    update_variables variables; /* The arguments, and then the locals. */
    uint32_t argument_count, local_count;
    BASE_VECTOR(loop) loops;
    base_fingerprint *types; /* By local. */
    bool *is_reference;      /* By local: it may point into the frame. */
    bool *is_addressed;      /* By local. */
    bool has_localloc;
    base_bitset *live, *untouched;
} body;

/* ---- One body ---- */

static uint32_t offset_of(const body *self, uint32_t op)
{
    const update_flow *flow = &self->outline->flow;
    return op < flow->ops.count ? flow->ops.items[op].instruction.offset : flow->body.code_size;
}

static void find_loops(body *self)
{
    const update_flow *flow = &self->outline->flow;
    uint32_t *ends = BASE_NEW_ARRAY(self->outline->build->arena, uint32_t, flow->ops.count);
    for (uint32_t op = 0; op < flow->ops.count; op++) {
        const il_instruction *instruction = &flow->ops.items[op].instruction;
        self->has_localloc |= instruction->opcode->action == IL_ALLOCATE_STACK;
        for (uint32_t i = 0; i < il_target_count(instruction); i++) {
            uint32_t target = flow->op_at[il_target(&flow->body, instruction, i)];
            if (target <= op) ends[target] = op + 1;
        }
    }
    for (uint32_t op = 0; op < flow->ops.count; op++)
        if (ends[op]) BASE_PUSH(self->outline->build->arena, self->loops, (loop){op, ends[op]});
}

static bool is_by_reference(const meta_image *image, meta_cursor type)
{
    meta_element element = meta_read_element(&type);
    if (element == META_ELEMENT_GENERICINST) element = meta_read_element(&type);
    if (element != META_ELEMENT_VALUETYPE)
        return element == META_ELEMENT_BYREF || element == META_ELEMENT_PTR || element == META_ELEMENT_PINNED;
    meta_token token = meta_read_token(&type);
    meta_token outer = meta_enclosing_type(image, token);
    return manifest_is_named(meta_name(image, outer ? outer : token), MANIFEST_NAMES_SPAN) ||
           manifest_has_attribute(image, token, MANIFEST_IS_BY_REF_LIKE);
}

/* A type of the assembly is known by its row in the live image: closures of one shape are not one class. */
static base_fingerprint fingerprint_type(update_plan *plan, update_build *build, meta_blob signature,
                                         uint32_t start, uint32_t end, uint32_t *next_spot)
{
    base_fingerprint whole = {0};
    for (; *next_spot < plan->spots.count && plan->spots.items[*next_spot].start < end; ++*next_spot) {
        update_spot spot = plan->spots.items[*next_spot];
        base_fingerprint_add_bytes(&whole, signature.bytes + start, spot.start - start);
        if (meta_token_table(spot.token) == META_TABLE_TYPEDEF)
            base_fingerprint_add_word(&whole,
                                      build->earlier ? update_twin_of(build, spot.token) : spot.token);
        else
            base_fingerprint_add(&whole, update_key_fingerprint(plan, build, spot.token));
        start = spot.end;
    }
    base_fingerprint_add_bytes(&whole, signature.bytes + start, end - start);
    return whole;
}

static void read_locals(update_plan *plan, body *self)
{
    update_build *build = self->outline->build;
    meta_token token = self->outline->flow.body.locals;
    uint32_t first_spot = plan->spots.count, next_spot = first_spot;
    meta_blob signature =
        token ? update_find_spots(plan, build, token, META_STANDALONESIG_SIGNATURE) : (meta_blob){0};
    meta_cursor cursor = meta_cursor_at(signature);
    meta_read_byte(&cursor);
    self->local_count = meta_read_count(&cursor);
    self->types = BASE_NEW_ARRAY(&plan->arena, base_fingerprint, self->local_count);
    self->is_reference = BASE_NEW_ARRAY(&plan->arena, bool, self->local_count);
    self->is_addressed = BASE_NEW_ARRAY(&plan->arena, bool, self->local_count);
    for (uint32_t i = 0; i < self->local_count; i++) {
        uint32_t start = signature.size - cursor.remaining;
        self->is_reference[i] = is_by_reference(build->image, cursor);
        meta_skip_type(&cursor);
        self->types[i] =
            fingerprint_type(plan, build, signature, start, signature.size - cursor.remaining, &next_spot);
    }
    plan->spots.count = first_spot;
}

static bool study(update_plan *plan, body *self, uint32_t argument_count)
{
    const update_outline *outline = self->outline;
    find_loops(self);
    if (!self->loops.count) return false;
    read_locals(plan, self);
    self->argument_count = argument_count;
    self->variables =
        (update_variables){outline, argument_count + self->local_count,
                           BASE_NEW_ARRAY(&plan->arena, update_access, outline->flow.ops.count), NULL};
    for (uint32_t op = 0; op < outline->flow.ops.count; op++) {
        const il_instruction *instruction = update_instruction_at(outline, op);
        il_action action = instruction->opcode->action;
        bool is_local = instruction->opcode->flags & IL_LOCAL;
        self->variables.accesses[op] =
            action >= IL_LOAD_VARIABLE && action <= IL_VARIABLE_ADDRESS
                ? update_access_at(outline, op,
                                   (uint32_t)instruction->integer + (is_local ? argument_count : 0))
                : (update_access){UPDATE_NONE, false};
        if (action == IL_VARIABLE_ADDRESS && is_local) self->is_addressed[instruction->integer] = true;
    }
    self->live = update_find_live(&self->variables);
    self->untouched = update_find_untouched(&self->variables);
    return self->live && self->untouched;
}

/* C# reads no variable that is not set on every path, so one that is not is declared in the loop. */
static bool is_set(const body *self, uint32_t op, uint32_t variable)
{
    return variable < self->argument_count || !base_bitset_has(self->untouched[op], variable);
}

static bool is_needed(const body *self, uint32_t op, uint32_t variable)
{
    return base_bitset_has(self->live[op], variable) && is_set(self, op, variable);
}

/* How many finally blocks an instruction must pass on its way out; or UPDATE_NONE if it is in a handler. */
static uint32_t count_cleanups(const body *self, uint32_t op)
{
    const meta_clauses *clauses = &self->outline->flow.body.clauses;
    uint32_t count = 0, offset = offset_of(self, op);
    for (uint32_t i = 0; i < clauses->count; i++) {
        meta_clause clause = meta_get_clause(clauses, i);
        if (offset - clause.handler_offset < clause.handler_length) return UPDATE_NONE;
        count += clause.kind >= META_CLAUSE_FINALLY && offset - clause.try_offset < clause.try_length;
    }
    return count;
}

/* ---- Pairing ---- */

static update_lineup line_up_loops(const body *self)
{
    base_arena *arena = self->outline->build->arena;
    base_fingerprint *depths = BASE_NEW_ARRAY(arena, base_fingerprint, self->loops.count);
    update_lineup loops = {self->loops.count, depths,
                           BASE_NEW_ARRAY(arena, update_features, self->loops.count)};
    for (uint32_t i = 0; i < loops.count; i++) {
        for (uint32_t outer = 0; outer < i; outer++)
            depths[i].low += self->loops.items[outer].end > self->loops.items[i].head;
        update_add_features(self->outline, self->loops.items[i].head, self->loops.items[i].end,
                            &loops.features[i]);
        update_sort_features(&loops.features[i]);
    }
    return loops;
}

static update_lineup line_up_locals(const body *self)
{
    return (update_lineup){self->local_count, self->types,
                           update_features_of_variables(&self->variables) + self->argument_count};
}

/* ---- Routes ---- */

typedef struct router {
    update_plan *plan;
    body ours, theirs;
    const uint32_t *locals; /* By new local. */
    const struct tier_version *version;
} router;

static bool has_value(const router *self, uint32_t head, uint32_t variable)
{
    return is_set(&self->ours, head, variable) &&
           (!self->version || tier_holds(self->version, offset_of(&self->ours, head), variable,
                                         is_needed(&self->ours, head, variable)));
}

/* A local must stay in its slot while another may hold its address. */
static bool strands_an_address(const router *self, const uint32_t *sources, uint32_t head)
{
    bool has_reference = false, has_moved = false, is_shifted = false;
    for (uint32_t i = 0; i < self->theirs.local_count; i++) {
        has_reference |=
            self->theirs.is_reference[i] && is_needed(&self->theirs, head, self->theirs.argument_count + i);
        is_shifted |= i >= self->ours.local_count ||
                      !base_fingerprints_equal(self->ours.types[i], self->theirs.types[i]);
        has_moved |= sources[i] < TIER_MISSED_LOCAL && self->ours.is_addressed[sources[i]] &&
                     (is_shifted || sources[i] != i);
    }
    return has_reference && has_moved;
}

static const char *route_loop(const router *self, loop our, loop their, tier_route *route)
{
    static const char other_variables[] = "its variables changed";
    const body *ours = &self->ours, *theirs = &self->theirs;
    uint32_t cleanups = count_cleanups(ours, our.head), arguments = ours->argument_count;
    if (cleanups == UPDATE_NONE) return "its loop is in a catch or finally block";
    if (cleanups != count_cleanups(theirs, their.head))
        return "the using, lock or finally blocks around its loop changed";
    if (self->version && !tier_can_leave(self->version, offset_of(ours, our.head)))
        return "its loop has been optimized";
    if (ours->has_localloc != theirs->has_localloc || theirs->outline->flow.ops.items[their.head].depth)
        return other_variables;
    for (uint32_t argument = 0; argument < arguments; argument++)
        if (is_needed(theirs, their.head, argument) && !has_value(self, our.head, argument))
            return other_variables;
    *route = (tier_route){offset_of(ours, our.head), offset_of(theirs, their.head), theirs->local_count,
                          BASE_NEW_ARRAY(&self->plan->arena, uint32_t, theirs->local_count)};
    for (uint32_t i = 0; i < theirs->local_count; i++) {
        uint32_t source = self->locals[i];
        bool is_kept = source != UPDATE_NONE && has_value(self, our.head, arguments + source);
        if (!is_kept && is_needed(theirs, their.head, arguments + i)) return other_variables;
        route->sources[i] = is_kept                                     ? source
                            : is_set(theirs, their.head, arguments + i) ? TIER_MISSED_LOCAL
                                                                        : TIER_NO_LOCAL;
    }
    return strands_an_address(self, route->sources, their.head) ? other_variables : NULL;
}

static update_features statements_before(const body *self, loop at)
{
    update_features all = {0};
    for (uint32_t first = 0, end; first < at.head; first = end) {
        end = update_statement_end(self->outline, first);
        uint64_t hash = update_statement_hash(self->outline, first, end);
        if (hash) BASE_PUSH(self->outline->build->arena, all, hash);
    }
    update_sort_features(&all);
    return all;
}

static bool skips_an_edit(const router *self, loop our, loop their)
{
    update_features ours = statements_before(&self->ours, our),
                    theirs = statements_before(&self->theirs, their);
    return update_similarity(&ours, &theirs) < 1;
}

/* A frame that is in the MoveNext of a state machine needs its fields as well. */
static bool gains_variables(update_plan *plan, meta_token method)
{
    meta_token type = update_parent_of(&plan->rebuilt, method);
    meta_range fields = meta_type_fields(plan->rebuilt.image, type);
    for (meta_token field = fields.first;
         update_role_of(&plan->rebuilt, type) != UPDATE_NAMED && field < fields.end; field++)
        if (update_row_of(&plan->rebuilt, field)->has_changed) return true;
    return false;
}

update_routes update_find_routes(update_plan *plan, meta_token method, const update_outline *old,
                                 const update_outline *edited, const struct tier_version *version)
{
    router self = {plan, {.outline = old}, {.outline = edited}, .version = version};
    update_routes found = {0};
    meta_cursor signature = meta_cursor_at(meta_signature(plan->rebuilt.image, method));
    meta_method_header header = meta_read_method_header(&signature);
    uint32_t arguments = header.parameter_count + (header.convention & META_SIGNATURE_HAS_THIS ? 1 : 0);
    bool is_possible = study(plan, &self.ours, arguments) && study(plan, &self.theirs, arguments) &&
                       !(meta_flags(plan->rebuilt.image, method) >> 16 & META_IMPL_SYNCHRONIZED);
    uint32_t *loops = is_possible ? update_pair_up(plan, line_up_loops(&self.ours),
                                                   line_up_loops(&self.theirs), LIKE_ENOUGH_FOR_A_LOOP)
                                  : NULL;
    if (is_possible)
        self.locals = update_pair_up(plan, line_up_locals(&self.ours), line_up_locals(&self.theirs), 0);
    for (uint32_t i = 0; i < self.ours.loops.count; i++) {
        loop our = self.ours.loops.items[i];
        update_loop result = {offset_of(&self.ours, our.head), offset_of(&self.ours, our.end),
                              .obstacle = "its loop is not in the new body"};
        tier_route route;
        for (uint32_t j = 0; loops && j < self.theirs.loops.count; j++) {
            if (loops[j] != i) continue;
            loop their = self.theirs.loops.items[j];
            result.obstacle = gains_variables(plan, method) ? "its variables changed"
                                                            : route_loop(&self, our, their, &route);
            result.skips_an_edit = skips_an_edit(&self, our, their);
        }
        BASE_PUSH(&plan->arena, found.loops, result);
        if (!result.obstacle) BASE_PUSH(&plan->arena, found.routes, route);
    }
    return found;
}

/* Whether a loop counts or enumerates. Its condition is at its end, where a debug build takes two statements
 * for it. */
static bool looks_finite(const update_outline *outline, const update_loop *whole)
{
    uint32_t end = outline->flow.op_at[whole->end], first = update_statement_start(outline, end - 1);
    if (end - first == 2 && first) first = update_statement_start(outline, first - 1);
    for (uint32_t op = first; op < end; op++) {
        const il_instruction *instruction = update_instruction_at(outline, op);
        il_action action = instruction->opcode->action;
        bool compares =
            action == IL_BRANCH || (action == IL_COMPARE && instruction->opcode->argument != IR_EQUAL);
        if (compares || (instruction->opcode->operand == IL_OPERAND_TOKEN &&
                         manifest_is_named(meta_name(outline->build->image, (meta_token)instruction->integer),
                                           MANIFEST_NAMES_MOVE_NEXT)))
            return true;
    }
    return false;
}

static void predict_loop(update_plan *plan, const update_change *change)
{
    update_outline old, edited;
    if (!update_outline_method(plan, &plan->live, change->live, &old) ||
        !update_outline_method(plan, &plan->rebuilt, change->rebuilt, &edited))
        return;
    update_routes routes = update_find_routes(plan, change->rebuilt, &old, &edited, NULL);
    for (const update_loop *at = routes.loops.items; at && at < routes.loops.items + routes.loops.count;
         at++) {
        if (change->live != plan->live.image->entry_point && looks_finite(&old, at)) continue;
        if (at->obstacle)
            update_report_add(plan->report, UPDATE_DEPENDS_ON_STATE, plan->rebuilt.image, change->rebuilt,
                              "%s, so a call that is in its loop stays in its old body", at->obstacle);
        else
            update_report_add(plan->report, UPDATE_DEPENDS_ON_STATE, plan->rebuilt.image, change->rebuilt,
                              "changed, but a call that is in its loop stays in its old body if that is "
                              "optimized or native");
        return;
    }
}

/* Any method may be running when a patch comes, but only one with a main loop goes on for good. A state
 * machine's loops are left at each yield. */
void update_predict_loops(update_plan *plan)
{
    for (uint32_t i = 0; plan->report->is_prediction && i < plan->changes.count; i++) {
        const update_change *change = &plan->changes.items[i];
        if (change->has_new_body && !change->follows_successor &&
            update_role_of(&plan->rebuilt, update_parent_of(&plan->rebuilt, change->rebuilt)) !=
                UPDATE_STATE_MACHINE)
            predict_loop(plan, change);
    }
}
