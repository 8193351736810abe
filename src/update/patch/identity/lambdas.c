/* Which lambda of the new build is which of the live one, whatever closures they are in. The new lambda is
 * then the live one's successor. Whether it can also be its twin is for generated.c to say.
 *
 * A lambda is known by where its delegate goes, by its body, and by its place between others that are known.
 * Position alone is not enough: after a reordering, the "save" delegate would run the "erase" code. */
#include "update/patch/identity/identity.h"

static const float LIKE_ENOUGH_FOR_ITS_PLACE = 0.5F;
static const float LIKE_ENOUGH_ELSEWHERE = 0.6F;

typedef struct side {
    update_build *build;
    meta_token code;
    update_makings makings;
    uint32_t *partners; /* The index of each one's, or UPDATE_NONE. */
} side;

typedef struct aligner {
    update_plan *plan;
    side ours, theirs;
} aligner;

meta_token update_successor_of(update_plan *plan, meta_token live)
{
    return update_row_of(&plan->live, meta_original(plan->live.image, live))->counterpart;
}

bool update_inherit(update_plan *plan, meta_token live, meta_token rebuilt)
{
    if (update_successor_of(plan, live) || update_row_of(&plan->rebuilt, rebuilt)->counterpart) return false;
    update_row_of(&plan->live, meta_original(plan->live.image, live))->counterpart = rebuilt;
    update_row_of(&plan->rebuilt, rebuilt)->counterpart = live;
    update_descend(plan);
    update_match_lambdas(plan, live, rebuilt);
    update_ascend(plan);
    return true;
}

/* ---- Code that is as it was ---- */

typedef struct renaming {
    meta_token live, rebuilt;
} renaming;

typedef struct comparison {
    update_plan *plan;
    meta_token method;  /* Of the new build. */
    update_tokens made; /* The closures that it has made so far. */
    BASE_VECTOR(renaming) variables;
} comparison;

static bool lacks_field(update_build *build, meta_token beside, const char *name)
{
    return !update_find_member(build, update_parent_of(build, beside), META_TABLE_FIELD, name);
}

/* Code that only reads `b` where it read `a` has been edited. It takes the code that declares a variable to
 * show that it has been renamed: for a state machine's parameters, that is the method that starts it. */
static bool declares(const comparison *self, meta_token field)
{
    update_build *build = &self->plan->rebuilt;
    meta_token type = update_parent_of(build, field);
    if (update_role_of(build, type) != UPDATE_STATE_MACHINE) return update_contains(&self->made, type);
    return update_parent_of(build, self->method) != type || meta_name(build->image, field)[0] == '<';
}

static bool is_same_variable(comparison *self, meta_token ours, meta_token theirs)
{
    update_plan *plan = self->plan;
    const char *our_name = update_name_of(&plan->live, ours),
               *their_name = update_name_of(&plan->rebuilt, theirs);
    if (strcmp(our_name, their_name) == 0 || update_row_of(&plan->rebuilt, theirs)->counterpart == ours)
        return true;
    if (!declares(self, theirs) || !lacks_field(&plan->live, ours, their_name) ||
        !lacks_field(&plan->rebuilt, theirs, our_name) || !update_same_signature(plan, ours, theirs))
        return false;
    BASE_PUSH(&plan->arena, self->variables, (renaming){ours, theirs});
    return true;
}

static bool is_same_mention(comparison *self, meta_token live, meta_token rebuilt)
{
    update_plan *plan = self->plan;
    meta_token theirs = update_definition_of(&plan->rebuilt, rebuilt);
    const update_row *their = theirs ? update_row_of(&plan->rebuilt, theirs) : NULL;
    meta_token ours =
        their && (their->role || their->is_in_generated_type) ? update_definition_of(&plan->live, live) : 0;
    if (ours && meta_token_table(ours) == meta_token_table(theirs)) {
        const update_row *our = update_row_of(&plan->live, ours);
        if (their->role != UPDATE_NAMED) return our->role == their->role;
        if (meta_token_table(ours) == META_TABLE_METHODDEF)
            BASE_PUSH(&plan->arena, self->made, their->parent);
        else if (our->is_in_generated_type && is_same_variable(self, ours, theirs))
            return true;
    }
    return update_same_token(plan, live, rebuilt) ||
           update_loose_key(plan, &plan->live, live) == update_loose_key(plan, &plan->rebuilt, rebuilt);
}

/* Whether two bodies differ at most in their lambdas' bodies, and in the names of variables that closures or
 * a state machine hold. If so, those variables are renamed. */
static bool is_unedited(update_plan *plan, meta_token live, meta_token rebuilt)
{
    meta_body ours, theirs;
    if (!meta_read_body(plan->live.image, live, &ours, NULL) ||
        !meta_read_body(plan->rebuilt.image, rebuilt, &theirs, NULL) || ours.code_size != theirs.code_size)
        return false;
    comparison self = {.plan = plan, .method = rebuilt};
    uint32_t compared = 0;
    for (il_token_walk walk = {0}; il_next_token(&theirs, &walk); compared = walk.end) {
        uint32_t at = walk.end - sizeof(meta_token);
        if (memcmp(ours.code + compared, theirs.code + compared, at - compared) != 0 ||
            !is_same_mention(&self, base_read32(ours.code + at), walk.token))
            return false;
    }
    if (memcmp(ours.code + compared, theirs.code + compared, ours.code_size - compared) != 0) return false;
    for (uint32_t i = 0; i < self.variables.count; i++)
        update_row_of(&plan->rebuilt, self.variables.items[i].rebuilt)->counterpart =
            self.variables.items[i].live;
    return true;
}

/* ---- Evidence ---- */

static meta_token lambda_at(const side *at, uint32_t index)
{
    return at->makings.items[index].lambda;
}

/* A delegate of a method or local function. It has a name to be known by, and shows where its neighbours are.
 */
static bool is_landmark(const side *at, uint32_t index)
{
    return update_role_of(at->build, lambda_at(at, index)) != UPDATE_LAMBDA;
}

static bool has_landmark(const aligner *self, uint32_t our, uint32_t their)
{
    return is_landmark(&self->ours, our) || is_landmark(&self->theirs, their);
}

typedef bool evidence(aligner *self, uint32_t our, uint32_t their);

static bool has_same_signature(aligner *self, uint32_t our, uint32_t their)
{
    return update_same_signature(self->plan, lambda_at(&self->ours, our), lambda_at(&self->theirs, their));
}

static bool has_same_body(aligner *self, uint32_t our, uint32_t their)
{
    return update_content(self->plan, self->ours.build, lambda_at(&self->ours, our)) ==
               update_content(self->plan, self->theirs.build, lambda_at(&self->theirs, their)) &&
           has_same_signature(self, our, their);
}

static bool has_label(const update_making *making, uint64_t kind, const uint64_t *constant)
{
    for (uint32_t i = 0; i < making->labels.count; i++)
        if (making->labels.items[i].kind == kind &&
            (!constant || making->labels.items[i].constant == *constant))
            return true;
    return false;
}

/* A label that only one of them has may have been added in the edit. */
static bool labels_agree(const update_making *ours, const update_making *theirs)
{
    for (uint32_t i = 0; i < ours->labels.count; i++) {
        update_label label = ours->labels.items[i];
        if (has_label(theirs, label.kind, NULL) && !has_label(theirs, label.kind, &label.constant))
            return false;
    }
    return true;
}

static bool goes_to_same_place(aligner *self, uint32_t our, uint32_t their)
{
    const update_making *ours = &self->ours.makings.items[our], *theirs = &self->theirs.makings.items[their];
    return ours->destination == theirs->destination && labels_agree(ours, theirs) &&
           (has_landmark(self, our, their) || has_same_signature(self, our, their));
}

static bool has_same_labels(aligner *self, uint32_t our, uint32_t their)
{
    return self->ours.makings.items[our].labels.count == self->theirs.makings.items[their].labels.count &&
           goes_to_same_place(self, our, their);
}

static bool is_unchanged(aligner *self, uint32_t our, uint32_t their)
{
    return goes_to_same_place(self, our, their) && has_same_body(self, our, their);
}

static bool is_free(const aligner *self, uint32_t our, uint32_t their)
{
    return self->ours.partners[our] == UPDATE_NONE && self->theirs.partners[their] == UPDATE_NONE &&
           !has_landmark(self, our, their);
}

/* The nearest that is known and goes to the same place, in one direction; or UPDATE_NONE. */
static uint32_t neighbour_of(const side *at, uint32_t index, int direction)
{
    for (uint32_t i = index; (i += (uint32_t)direction) < at->makings.count;)
        if (at->partners[i] != UPDATE_NONE &&
            at->makings.items[i].destination == at->makings.items[index].destination)
            return i;
    return UPDATE_NONE;
}

static bool has_same_neighbours(aligner *self, uint32_t our, uint32_t their)
{
    if (!is_free(self, our, their) || !goes_to_same_place(self, our, their)) return false;
    for (int direction = -1; direction <= 1; direction += 2) {
        uint32_t neighbour = neighbour_of(&self->ours, our, direction);
        if ((neighbour == UPDATE_NONE ? neighbour : self->ours.partners[neighbour]) !=
            neighbour_of(&self->theirs, their, direction))
            return false;
    }
    return true;
}

/* ---- Pairing ---- */

static void join(aligner *self, uint32_t our, uint32_t their)
{
    self->ours.partners[our] = their;
    self->theirs.partners[their] = our;
}

static void join_landmarks(aligner *self)
{
    for (uint32_t i = 0; i < self->ours.makings.count; i++) {
        if (!is_landmark(&self->ours, i)) continue;
        uint64_t name = update_name_key(self->ours.build, lambda_at(&self->ours, i));
        for (uint32_t j = 0; j < self->theirs.makings.count && self->ours.partners[i] == UPDATE_NONE; j++)
            if (is_landmark(&self->theirs, j) && self->theirs.partners[j] == UPDATE_NONE &&
                update_name_key(self->theirs.build, lambda_at(&self->theirs, j)) == name)
                join(self, i, j);
    }
}

/* Several that are alike are paired by position. */
static void join_in_order(aligner *self, evidence *holds)
{
    uint32_t our_count = self->ours.makings.count, their_count = self->theirs.makings.count;
    for (uint32_t i = 0; our_count == their_count && i < our_count; i++)
        if (is_free(self, i, i) && holds(self, i, i)) join(self, i, i);
    for (uint32_t j = 0; j < their_count; j++)
        for (uint32_t i = 0; i < our_count && self->theirs.partners[j] == UPDATE_NONE; i++)
            if (is_free(self, i, j) && holds(self, i, j)) join(self, i, j);
}

static bool has_rival(aligner *self, evidence *holds, uint32_t our, uint32_t their)
{
    for (uint32_t i = 0; i < self->ours.makings.count; i++)
        if (i != our && holds(self, i, their)) return true;
    for (uint32_t j = 0; j < self->theirs.makings.count; j++)
        if (j != their && holds(self, our, j)) return true;
    return false;
}

static void join_unique(aligner *self, evidence *holds)
{
    for (uint32_t i = 0; i < self->ours.makings.count; i++) {
        for (uint32_t j = 0; j < self->theirs.makings.count; j++) {
            if (!is_free(self, i, j) || !holds(self, i, j)) continue;
            if (!has_rival(self, holds, i, j)) join(self, i, j);
            break;
        }
    }
}

static update_features *features_of_rest(update_plan *plan, const side *at)
{
    update_features *all = BASE_NEW_ARRAY(&plan->arena, update_features, at->makings.count);
    for (uint32_t i = 0; i < at->makings.count; i++) {
        update_outline outline;
        if (at->partners[i] != UPDATE_NONE ||
            !update_outline_method(plan, at->build, update_code_of(at->build, lambda_at(at, i)), &outline))
            continue;
        update_add_features(&outline, 0, outline.flow.ops.count, &all[i]);
        update_sort_features(&all[i]);
    }
    return all;
}

static float least_similarity(aligner *self, uint32_t our, uint32_t their)
{
    if (has_same_neighbours(self, our, their)) return LIKE_ENOUGH_FOR_ITS_PLACE;
    const update_making *ours = &self->ours.makings.items[our], *theirs = &self->theirs.makings.items[their];
    bool differs_in_numbers = ours->destination != theirs->destination &&
                              ours->rough_destination == theirs->rough_destination &&
                              labels_agree(ours, theirs);
    return differs_in_numbers && is_free(self, our, their) && has_same_signature(self, our, their)
               ? LIKE_ENOUGH_ELSEWHERE
               : 2;
}

/* If two pairs cross, only the more similar pair is kept. */
static bool is_crossed(const update_scores *scores, const uint32_t *best, uint32_t our)
{
    for (uint32_t i = 0; i < scores->our_count; i++)
        if (best[i] != UPDATE_NONE && (i < our) != (best[i] < best[our]) &&
            *update_score_of(scores, i, best[i]) >= *update_score_of(scores, our, best[our]))
            return true;
    return false;
}

static void join_most_alike(aligner *self)
{
    update_scores scores;
    if (!update_score_all(self->plan, features_of_rest(self->plan, &self->ours), self->ours.makings.count,
                          features_of_rest(self->plan, &self->theirs), self->theirs.makings.count, &scores))
        return;
    for (uint32_t i = 0; i < scores.our_count; i++)
        for (uint32_t j = 0; j < scores.their_count; j++)
            if (*update_score_of(&scores, i, j) < least_similarity(self, i, j))
                *update_score_of(&scores, i, j) = -1;
    uint32_t *best = BASE_NEW_ARRAY(&self->plan->arena, uint32_t, scores.our_count);
    for (uint32_t i = 0; i < scores.our_count; i++) {
        best[i] = UPDATE_NONE;
        for (uint32_t j = 0; j < scores.their_count; j++)
            if (*update_score_of(&scores, i, j) >= 0 && update_is_best_match(&scores, i, j)) best[i] = j;
    }
    for (uint32_t i = 0; i < scores.our_count; i++)
        if (best[i] != UPDATE_NONE && !is_crossed(&scores, best, i)) join(self, i, best[i]);
}

static bool has_rest(const side *at)
{
    for (uint32_t i = 0; i < at->makings.count; i++)
        if (at->partners[i] == UPDATE_NONE) return true;
    return false;
}

static void align(aligner *self)
{
    update_find_destinations(self->plan, self->ours.build, self->ours.code, &self->ours.makings);
    update_find_destinations(self->plan, self->theirs.build, self->theirs.code, &self->theirs.makings);
    join_landmarks(self);
    join_in_order(self, is_unchanged);
    join_unique(self, has_same_labels);
    join_unique(self, goes_to_same_place);
    join_in_order(self, has_same_body);
    join_unique(self, has_same_neighbours);
    if (!has_rest(&self->ours) || !has_rest(&self->theirs)) return;
    join_most_alike(self);
    join_unique(self, has_same_neighbours);
}

/* Lists the landmarks too, and returns how many are lambdas. */
static uint32_t list_lambdas(update_plan *plan, side *at)
{
    meta_body body;
    uint32_t count = 0;
    if (!meta_read_body(at->build->image, at->code, &body, NULL)) return 0;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        bool is_function = walk.opcode->action == IL_FUNCTION || walk.opcode->action == IL_VIRTUAL_FUNCTION;
        meta_token function = is_function ? update_definition_of(at->build, walk.token) : 0;
        if (meta_token_table(function) != META_TABLE_METHODDEF) continue;
        BASE_PUSH(&plan->arena, at->makings, (update_making){.lambda = function});
        count += update_role_of(at->build, function) == UPDATE_LAMBDA;
    }
    at->partners = BASE_NEW_ARRAY(&plan->arena, uint32_t, at->makings.count);
    for (uint32_t i = 0; i < at->makings.count; i++)
        at->partners[i] = UPDATE_NONE;
    return count;
}

void update_match_lambdas(update_plan *plan, meta_token live, meta_token rebuilt)
{
    aligner self = {plan,
                    {.build = &plan->live, .code = update_code_of(&plan->live, live)},
                    {.build = &plan->rebuilt, .code = update_code_of(&plan->rebuilt, rebuilt)}};
    if (self.theirs.code != rebuilt) is_unedited(plan, live, rebuilt); /* For its parameters' names. */
    bool is_as_it_was = is_unedited(plan, self.ours.code, self.theirs.code);
    uint32_t lambda_count = list_lambdas(plan, &self.theirs);
    if (!lambda_count || !list_lambdas(plan, &self.ours)) return;
    uint32_t count = self.ours.makings.count;
    is_as_it_was &= count == self.theirs.makings.count;
    for (uint32_t i = 0; is_as_it_was && i < count; i++)
        is_as_it_was = has_landmark(&self, i, i) ? is_landmark(&self.ours, i) == is_landmark(&self.theirs, i)
                       : lambda_count == 1       ? has_same_signature(&self, i, i)
                                                 : has_same_body(&self, i, i);
    if (!is_as_it_was) align(&self);
    for (uint32_t i = 0; i < count; i++)
        if (!is_landmark(&self.ours, i) && (is_as_it_was || self.ours.partners[i] != UPDATE_NONE))
            update_inherit(plan, lambda_at(&self.ours, i),
                           lambda_at(&self.theirs, is_as_it_was ? i : self.ours.partners[i]));
}
