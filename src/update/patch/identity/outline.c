/* Bodies as hashes, and how much two pieces of code are alike. */
#include "update/patch/identity/identity.h"

#include <stdlib.h>

enum {
    MOST_SCORES = 1 << 16
};

static uint64_t mark_of(update_plan *plan, update_build *build, const il_instruction *instruction)
{
    const il_opcode *opcode = instruction->opcode;
    uint64_t kind = base_hash_word((uint64_t)opcode->action << 16 | opcode->flags << 8);
    switch (opcode->action) {
    case IL_NOTHING:
    case IL_JUMP:
    case IL_LEAVE:
    case IL_RETURN: return 0;
    case IL_LOAD_VARIABLE:
    case IL_STORE_VARIABLE:
    case IL_VARIABLE_ADDRESS:
        return opcode->flags & IL_LOCAL ? kind : kind + 1 + (uint64_t)instruction->integer;
    case IL_BRANCH:
    case IL_BRANCH_ON_ZERO:
    case IL_SWITCH: return kind + (uint8_t)opcode->argument;
    default: break;
    }
    return base_hash_combine(kind, opcode->operand == IL_OPERAND_TOKEN
                                       ? update_loose_key(plan, build, (meta_token)instruction->integer)
                                       : (uint64_t)instruction->integer);
}

bool update_outline_body(update_plan *plan, update_build *build, meta_token method, const meta_body *body,
                         update_outline *outline)
{
    *outline = (update_outline){.build = build};
    if (update_try_read_body(&plan->arena, build->image, method, body, &outline->flow)) return false;
    outline->marks = BASE_NEW_ARRAY(&plan->arena, uint64_t, outline->flow.ops.count);
    for (uint32_t i = 0; i < outline->flow.ops.count; i++)
        outline->marks[i] = mark_of(plan, build, update_instruction_at(outline, i));
    return true;
}

bool update_outline_method(update_plan *plan, update_build *build, meta_token method, update_outline *outline)
{
    meta_body body;
    return meta_read_body(build->image, method, &body, NULL) &&
           update_outline_body(plan, build, method, &body, outline);
}

/* ---- Statements ---- */

uint32_t update_statement_start(const update_outline *outline, uint32_t op)
{
    while (op && outline->flow.ops.items[op].depth)
        op--;
    return op;
}

uint32_t update_statement_end(const update_outline *outline, uint32_t op)
{
    do
        op++;
    while (op < outline->flow.ops.count && outline->flow.ops.items[op].depth);
    return op;
}

uint64_t update_statement_hash(const update_outline *outline, uint32_t first, uint32_t end)
{
    uint64_t hash = 0;
    for (uint32_t i = first; i < end; i++)
        if (outline->marks[i]) hash = base_hash_combine(hash, outline->marks[i]);
    return hash;
}

uint32_t update_consumer_of(const update_outline *outline, uint32_t op)
{
    const update_op *ops = outline->flow.ops.items;
    uint32_t height = ops[op].depth - ops[op].pops + ops[op].pushes;
    for (uint32_t i = op + 1; i < outline->flow.ops.count && ops[i].depth >= height; i++)
        if (ops[i].depth - ops[i].pops < height) return i;
    return UPDATE_NONE;
}

/* ---- Features ---- */

/* An edited message mostly keeps some of its words. */
static void add_words(base_arena *arena, meta_blob text, update_features *features)
{
    uint32_t start = 0;
    for (uint32_t at = 0; at <= text.size; at += 2) {
        if (at + 2 <= text.size && base_read16(text.bytes + at) != ' ') continue;
        if (at > start) BASE_PUSH(arena, *features, base_hash_bytes(text.bytes + start, at - start));
        start = at + 2;
    }
}

/* What all code has, and what changes with the closure that it is in. */
static bool is_noise(const update_outline *outline, const il_instruction *instruction)
{
    const il_opcode *opcode = instruction->opcode;
    if (opcode->action >= IL_LOAD_VARIABLE && opcode->action <= IL_VARIABLE_ADDRESS)
        return opcode->flags & IL_LOCAL || !instruction->integer;
    if (opcode->action != IL_LOAD_FIELD) return opcode->action == IL_DUPLICATE || opcode->action == IL_POP;
    meta_token field = update_definition_of(outline->build, (meta_token)instruction->integer);
    return field && update_is_link(outline->build, field);
}

void update_add_features(const update_outline *outline, uint32_t first, uint32_t end,
                         update_features *features)
{
    update_build *build = outline->build;
    for (uint32_t i = first; i < end; i++) {
        const il_instruction *instruction = update_instruction_at(outline, i);
        meta_blob text;
        if (!outline->marks[i] || is_noise(outline, instruction)) continue;
        BASE_PUSH(build->arena, *features, outline->marks[i]);
        if (instruction->opcode->action == IL_STRING &&
            meta_user_string(build->image, (meta_token)instruction->integer, &text))
            add_words(build->arena, text, features);
    }
}

static int compare_hashes(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

void update_sort_features(update_features *features)
{
    if (features->count) qsort(features->items, features->count, sizeof *features->items, compare_hashes);
}

float update_similarity(const update_features *first, const update_features *second)
{
    uint32_t common = 0, total = first->count + second->count;
    for (uint32_t i = 0, j = 0; i < first->count && j < second->count;) {
        uint64_t a = first->items[i], b = second->items[j];
        common += a == b;
        i += a <= b;
        j += a >= b;
    }
    return total ? 2.0F * (float)common / (float)total : 1;
}

bool update_score_all(update_plan *plan, const update_features *ours, uint32_t our_count,
                      const update_features *theirs, uint32_t their_count, update_scores *scores)
{
    if ((uint64_t)our_count * their_count > MOST_SCORES) return false;
    *scores = (update_scores){BASE_NEW_ARRAY(&plan->arena, float, (size_t)our_count *their_count), our_count,
                              their_count};
    for (uint32_t i = 0; i < our_count; i++)
        for (uint32_t j = 0; j < their_count; j++)
            *update_score_of(scores, i, j) = update_similarity(&ours[i], &theirs[j]);
    return true;
}

bool update_is_best_match(const update_scores *scores, uint32_t our, uint32_t their)
{
    float score = *update_score_of(scores, our, their);
    for (uint32_t i = 0; i < scores->our_count; i++)
        if (i != our && *update_score_of(scores, i, their) >= score) return false;
    for (uint32_t j = 0; j < scores->their_count; j++)
        if (j != their && *update_score_of(scores, our, j) >= score) return false;
    return score >= 0;
}

bool update_keeps_order(const update_scores *scores)
{
    if (scores->our_count != scores->their_count) return false;
    for (uint32_t i = 0; i < scores->our_count; i++)
        for (uint32_t j = 0; j < scores->their_count; j++)
            if (*update_score_of(scores, i, j) >
                BASE_MAX(*update_score_of(scores, i, i), *update_score_of(scores, j, j)))
                return false;
    return true;
}

/* ---- Pairing ---- */

static uint32_t list_kind(const update_lineup *all, base_fingerprint kind, uint32_t *indices,
                          update_features *features)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        if (!base_fingerprints_equal(all->kinds[i], kind)) continue;
        features[count] = all->features[i];
        indices[count++] = i;
    }
    return count;
}

uint32_t *update_pair_up(update_plan *plan, update_lineup ours, update_lineup theirs, float least)
{
    base_arena *arena = &plan->arena;
    uint32_t *sources = BASE_NEW_ARRAY(arena, uint32_t, theirs.count);
    bool *is_done = BASE_NEW_ARRAY(arena, bool, theirs.count);
    uint32_t *our = BASE_NEW_ARRAY(arena, uint32_t, ours.count),
             *their = BASE_NEW_ARRAY(arena, uint32_t, theirs.count);
    update_features *our_features = BASE_NEW_ARRAY(arena, update_features, ours.count);
    update_features *their_features = BASE_NEW_ARRAY(arena, update_features, theirs.count);
    for (uint32_t first = 0; first < theirs.count; first++) {
        if (is_done[first]) continue;
        uint32_t our_count = list_kind(&ours, theirs.kinds[first], our, our_features);
        uint32_t their_count = list_kind(&theirs, theirs.kinds[first], their, their_features);
        update_scores scores = {0};
        bool keeps_order =
            update_score_all(plan, our_features, our_count, their_features, their_count, &scores) &&
            update_keeps_order(&scores);
        for (uint32_t j = 0; j < their_count; j++) {
            is_done[their[j]] = true;
            sources[their[j]] = keeps_order ? our[j] : UPDATE_NONE;
            for (uint32_t i = 0; !keeps_order && i < scores.our_count; i++)
                if (*update_score_of(&scores, i, j) > least && update_is_best_match(&scores, i, j))
                    sources[their[j]] = our[i];
        }
    }
    return sources;
}
