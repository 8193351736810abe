/* Statics that are filled on demand, as in `table ??= Build(10)`. They are state, since a method stores to
 * them, but an edit to that statement or to what it uses is meant for the value, and so must be reported.
 * Only the methods of a static's own class are searched. */
#include "update/patch/state/initializers.h"

#include <string.h>

typedef struct search {
    update_program *program;
    update_assembly *assembly;
    const meta_image *image; /* Of the new build, as are the tokens. */
    meta_token type;
    update_report *report;
} search;

static bool may_be_lazy(const meta_image *image, meta_token field)
{
    if ((meta_flags(image, field) & (META_FIELD_STATIC | META_FIELD_INIT_ONLY | META_FIELD_LITERAL)) !=
        META_FIELD_STATIC)
        return false;
    meta_cursor type = meta_cursor_at(meta_signature(image, field));
    meta_read_byte(&type);
    return meta_read_element(&type) >= META_ELEMENT_STRING;
}

/* Such a static of the class, if the instruction does that to it; or NULL. */
static const update_static *static_at(const search *self, const il_opcode *opcode, meta_token token,
                                      il_action action)
{
    if (opcode->action != action || !(opcode->flags & IL_STATIC)) return NULL;
    const update_static *field = update_static_at(self->program, self->assembly, UPDATE_AFTER, token);
    return field && field->presence == UPDATE_STAYS && field->assembly == self->assembly &&
                   meta_owner(self->image, field->tokens[UPDATE_AFTER]) == self->type &&
                   may_be_lazy(self->image, field->tokens[UPDATE_AFTER])
               ? field
               : NULL;
}

static bool is_null(const il_opcode *opcode)
{
    return strcmp(opcode->text, "ldnull") == 0;
}

/* The static that an instruction loads to test it for null, or NULL. */
static const update_static *tested_at(const search *self, const update_op *op)
{
    const update_static *field =
        static_at(self, op->instruction.opcode, (meta_token)op->instruction.integer, IL_LOAD_FIELD);
    if (!field) return NULL;
    const il_opcode *next = op[1 + (op[1].instruction.opcode->action == IL_DUPLICATE)].instruction.opcode;
    return next->action == IL_BRANCH_ON_ZERO || is_null(next) ? field : NULL;
}

/* With a field of NULL, any that may be lazy will do. */
static bool uses(const search *self, meta_token method, il_action action, const update_static *field)
{
    meta_body body;
    if (!meta_read_body(self->image, method, &body, NULL)) return false;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        const update_static *used = static_at(self, walk.opcode, walk.token, action);
        if (used && (!field || used == field)) return true;
    }
    return false;
}

/* Whether the instruction gives the static a value, or calls a method that stores to it. */
static bool fills(const search *self, const update_op *op, const update_static *field)
{
    const il_opcode *opcode = op->instruction.opcode;
    meta_token token = (meta_token)op->instruction.integer;
    if (opcode->action != IL_CALL)
        return static_at(self, opcode, token, IL_STORE_FIELD) == field && !is_null(op[-1].instruction.opcode);
    meta_token callee = update_definition_of(&self->assembly->builds[UPDATE_AFTER], token);
    return callee && uses(self, callee, IL_STORE_FIELD, field);
}

/* The static that a statement tests for null and then fills, or NULL. */
static const update_static *filled_by(const search *self, const update_statements *body,
                                      const update_statement *statement)
{
    for (uint32_t i = 0; i + 2 < statement->count; i++) {
        const update_static *field = tested_at(self, update_op_of(body, statement, i));
        for (uint32_t j = i + 1; field && j < statement->count; j++)
            if (fills(self, update_op_of(body, statement, j), field)) return field;
    }
    return NULL;
}

static bool is_rewritten(const search *self, const update_method *method, const update_statements *statement)
{
    if (!method->is_edited) return false;
    const meta_image *live = update_image_of(self->assembly, UPDATE_BEFORE);
    const update_row *row = update_row_of(&self->assembly->plan->rebuilt, method->token);
    update_statements old = update_cut(&self->program->arena, live, row->is_added ? 0 : row->twin);
    return *update_pair_in(self->program, self->assembly, &old, statement) == UPDATE_NO_PARTNER;
}

static bool uses_edit(update_program *program, update_method *method, const update_statements *statement)
{
    update_trace_edits(program, &(update_methods){&method, 1, 1});
    if (!method->reaches_edit) return false;
    const update_effects *effects = update_find_effects(program, method, statement);
    UPDATE_EACH(item, effects->reads)
    {
        const update_group *source = program->statics.items[*item]->group;
        if (source && source->is_outdated) return true;
    }
    return effects->is_edited || effects->may_be_edited;
}

static void search_method(const search *self, meta_token token)
{
    update_method *method = update_method_of(self->program, self->assembly, UPDATE_AFTER, token);
    update_statements body = update_cut(&self->program->arena, self->image, token);
    for (uint32_t i = 0; i < body.list.count; i++) {
        update_statements alone = {body.flow, {&body.list.items[i], 1, 1}};
        const update_static *field = filled_by(self, &body, &body.list.items[i]);
        if (field && (is_rewritten(self, method, &alone) || uses_edit(self->program, method, &alone)))
            update_report_add(self->report,
                              self->report->is_prediction ? UPDATE_DEPENDS_ON_STATE : UPDATE_WARNING,
                              self->image, field->tokens[UPDATE_AFTER],
                              "it is filled on demand, and keeps its value if that has happened");
    }
}

void update_report_lazy_statics(update_program *program, update_assembly *assembly, meta_token type,
                                update_report *report)
{
    if (!assembly->is_affected) return;
    const meta_image *image = update_image_of(assembly, UPDATE_AFTER);
    search self = {program, assembly, image, update_token_after(assembly, type), report};
    if (!self.type || meta_name(image, self.type)[0] == '<') return;
    meta_token member;
    for (uint32_t i = 0; (member = meta_member_at(image, self.type, META_TABLE_FIELD, i)); i++)
        if (may_be_lazy(image, member)) break;
    if (!member) return;
    for (uint32_t i = 0; (member = meta_member_at(image, self.type, META_TABLE_METHODDEF, i)); i++)
        if (strcmp(meta_name(image, member), ".cctor") != 0 && !meta_is_removed(image, member) &&
            uses(&self, member, IL_LOAD_FIELD, NULL))
            search_method(&self, member);
}
