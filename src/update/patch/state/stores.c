/* Who stores to a static. A counter may equal its initial value and yet have been used, so any static that
 * the app's code can store to counts as state. */
#include "update/patch/state/program.h"

#include <string.h>

typedef struct update_uses {
    update_tokens *by_method; /* The methods that name it. */
    update_tokens *by_field;  /* The methods that store to it. */
    uint32_t *visits;         /* By method: the search that last came by. */
    uint32_t search;
} update_uses;

/* An address that goes straight to a load, or to a method that only reads its `this`. */
static bool only_reads(const meta_image *image, const meta_body *body, il_token_walk walk)
{
    while (il_next_token(body, &walk) &&
           (walk.opcode->action == IL_STRING || walk.opcode->action == IL_PREFIX ||
            (walk.opcode->action == IL_FIELD_ADDRESS && !walk.opcode->flags)))
        continue;
    if (!walk.opcode) return false;
    il_action action = walk.opcode->action;
    if (action == IL_LOAD_FIELD) return !(walk.opcode->flags & IL_STATIC);
    if (action != IL_CALL && action != IL_CALL_VIRTUAL) return false;
    meta_blob signature = meta_signature(image, walk.token);
    if (!signature.size || !(signature.bytes[0] & META_SIGNATURE_HAS_THIS)) return false;
    if (meta_token_table(walk.token) == META_TABLE_MEMBERREF)
        return !(update_library_call(image, walk.token) & UPDATE_CALL_CHANGES_FIRST);
    return strncmp(meta_name(image, walk.token), "get_", 4) == 0;
}

static void note_uses(update_program *program, update_uses *uses, update_build *build, meta_token method)
{
    meta_body body;
    if (!meta_read_body(build->image, method, &body, NULL)) return;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        il_action action = walk.opcode->action;
        bool is_call = action >= IL_CALL && action <= IL_VIRTUAL_FUNCTION;
        bool is_store =
            (action == IL_STORE_FIELD || action == IL_FIELD_ADDRESS) && walk.opcode->flags & IL_STATIC;
        meta_token used = is_call || is_store ? update_definition_of(build, walk.token) : 0;
        if (!used || (action == IL_FIELD_ADDRESS && only_reads(build->image, &body, walk))) continue;
        update_tokens *lists = meta_token_table(used) == META_TABLE_FIELD ? uses->by_field : uses->by_method;
        BASE_PUSH(&program->arena, lists[meta_token_row(used) - 1], method);
    }
}

static update_uses *uses_in(update_program *program, update_assembly *assembly)
{
    if (assembly->uses) return assembly->uses;
    update_build *build = &assembly->builds[UPDATE_BEFORE];
    meta_range methods = meta_table_rows(build->image, META_TABLE_METHODDEF);
    update_uses *uses = BASE_NEW(&program->arena, update_uses);
    uses->by_method = BASE_NEW_ARRAY(&program->arena, update_tokens, meta_range_count(methods));
    uses->by_field =
        BASE_NEW_ARRAY(&program->arena, update_tokens, meta_row_count(build->image, META_TABLE_FIELD));
    uses->visits = BASE_NEW_ARRAY(&program->arena, uint32_t, meta_range_count(methods));
    for (meta_token method = methods.first; method < methods.end; method++)
        if (!meta_is_removed(build->image, method)) note_uses(program, uses, build, method);
    return assembly->uses = uses;
}

/* A method that nothing names may be the host's to call. An unused setter does not count, just as a public
 * field does not. */
static bool serves_the_app(update_program *program, const update_static *field, meta_token start)
{
    update_uses *uses = field->assembly->uses;
    const meta_image *image = update_image_of(field->assembly, UPDATE_BEFORE);
    update_tokens queue = {0};
    uses->search++;
    for (BASE_PUSH(&program->arena, queue, start); queue.count;) {
        meta_token method = BASE_POP(queue);
        const char *name = meta_name(image, method);
        uint32_t index = meta_token_row(method) - 1;
        if (uses->visits[index] == uses->search ||
            (strcmp(name, ".cctor") == 0 && meta_owner(image, method) == field->live_owner))
            continue;
        uses->visits[index] = uses->search;
        const update_tokens *users = &uses->by_method[index];
        if (meta_flags(image, method) & META_METHOD_VIRTUAL ||
            (!users->count && strncmp(name, "set_", 4) != 0))
            return true;
        for (uint32_t i = 0; i < users->count; i++)
            BASE_PUSH(&program->arena, queue, users->items[i]);
    }
    return false;
}

meta_token update_find_other_store(update_program *program, const update_static *field)
{
    const meta_image *image = update_image_of(field->assembly, UPDATE_BEFORE);
    if (meta_flags(image, field->live) & META_FIELD_INIT_ONLY) return 0;
    const update_tokens *methods =
        &uses_in(program, field->assembly)->by_field[meta_token_row(field->live) - 1];
    for (uint32_t i = 0; i < methods->count; i++)
        if (serves_the_app(program, field, methods->items[i])) return methods->items[i];
    return 0;
}
