/* The initializers of instance fields, for objects whose constructors have run.
 *
 * An added field gets the statements with which every constructor of its class gives it a value, up to the
 * first that needs an argument. They become the only method of a hidden type (metadata/amendments.h), which
 * runs when an object that has no value uses the field. */
#include "update/patch/state/program.h"

#include "manifest/manifest.h"

#include <string.h>

enum {
    DEEPEST_HELPER = 3
};

typedef struct constructor {
    meta_token method;
    update_statements body;
} constructor;

typedef struct class_study {
    update_plan *plan;
    const meta_image *image;
    meta_token type; /* Of the new build. */
    BASE_VECTOR(constructor) constructors;
} class_study;

/* What a statement does with the class's instance fields. */
typedef struct field_use {
    bool reads_it, stores_it;
    bool fills_it; /* It calls or stores into the object that the field holds. */
    bool stores_another;
    bool needs_arguments;
    bool reads_state; /* It looks at something in the object that may have changed since. */
} field_use;

/* How one constructor gives a field its value. */
typedef struct recipe {
    const constructor *source;
    BASE_VECTOR(uint32_t) statements;
    bool is_cut_short;
    bool reads_state;
} recipe;

/* ---- Reading statements ---- */

/* The field that an accessor of an automatic property stands for, or 0. */
static meta_token backing_field(update_build *build, meta_token method)
{
    const meta_image *image = build->image;
    const char *name = meta_name(image, method);
    meta_body body;
    il_token_walk walk = {0};
    if (!(meta_flags(image, method) & META_METHOD_SPECIAL_NAME) || strlen(name) < 4 || name[3] != '_' ||
        !meta_read_body(image, method, &body, NULL) || !il_next_token(&body, &walk))
        return 0;
    meta_token field = update_definition_of(build, walk.token);
    return meta_token_table(field) == META_TABLE_FIELD && meta_name(image, field)[0] == '<' &&
                   !il_next_token(&body, &walk)
               ? field
               : 0;
}

/* The instance field of this type that an instruction uses, or 0. */
static meta_token field_used(update_build *build, meta_token type, const il_opcode *opcode, meta_token token,
                             bool *is_store)
{
    il_action action = opcode->action;
    bool is_call = action == IL_CALL || action == IL_CALL_VIRTUAL;
    meta_token member = is_call || (action >= IL_LOAD_FIELD && action <= IL_FIELD_ADDRESS)
                            ? update_definition_of(build, token)
                            : 0;
    if (!member || update_parent_of(build, member) != type ||
        meta_flags(build->image, member) & META_FIELD_STATIC)
        return 0;
    *is_store = is_call ? meta_name(build->image, member)[0] == 's' : action == IL_STORE_FIELD;
    return is_call ? backing_field(build, member) : member;
}

static meta_token field_of_op(update_build *build, meta_token type, const update_op *op, bool *is_store)
{
    return field_used(build, type, op->instruction.opcode, (meta_token)op->instruction.integer, is_store);
}

static bool calls_own_method(const class_study *self, const il_instruction *instruction)
{
    il_action action = instruction->opcode->action;
    meta_token callee = action == IL_CALL || action == IL_CALL_VIRTUAL
                            ? update_definition_of(&self->plan->rebuilt, (meta_token)instruction->integer)
                            : 0;
    return callee && update_parent_of(&self->plan->rebuilt, callee) == self->type &&
           !(meta_flags(self->image, callee) & META_METHOD_STATIC);
}

static bool calls_constructor(const class_study *self, const il_instruction *instruction)
{
    return instruction->opcode->action == IL_CALL &&
           strcmp(meta_name(self->image, (meta_token)instruction->integer), ".ctor") == 0;
}

/* A struct's constructor is called on an address instead. */
static bool constructs_this(const class_study *self, const update_flow *flow, const update_op *call)
{
    if (!calls_constructor(self, &call->instruction)) return false;
    const update_op *op = call;
    while (op > flow->ops.items && op->depth > call->depth - call->pops)
        op--;
    return op->instruction.opcode->action == IL_LOAD_VARIABLE;
}

/* Whether what an instruction leaves at the bottom of the stack ends up as the target of a store or a
 * call. */
static bool is_filled(const class_study *self, const update_statements *body,
                      const update_statement *statement, uint32_t index)
{
    while (++index < statement->count) {
        const update_op *op = update_op_of(body, statement, index);
        il_action action = op->instruction.opcode->action;
        if (op->depth != op->pops || !op->pops || op->pushes) continue;
        if (action != IL_CALL && action != IL_CALL_VIRTUAL)
            return action == IL_STORE || action == IL_STORE_ELEMENT || action == IL_CLEAR_OBJECT ||
                   action == IL_POP ||
                   (action == IL_STORE_FIELD && !(op->instruction.opcode->flags & IL_STATIC));
        meta_token callee = (meta_token)op->instruction.integer;
        if (meta_token_table(callee) == META_TABLE_METHODSPEC)
            callee = meta_cell(self->image, callee, META_METHODSPEC_METHOD);
        meta_blob signature = meta_signature(self->image, callee);
        return signature.size && signature.bytes[0] & META_SIGNATURE_HAS_THIS;
    }
    return false;
}

static field_use use_of(const class_study *self, const update_statements *body, uint32_t index,
                        meta_token wanted)
{
    update_build *build = &self->plan->rebuilt;
    const update_statement *statement = &body->list.items[index];
    field_use use = {0};
    for (uint32_t i = 0; i < statement->count; i++) {
        const update_op *op = update_op_of(body, statement, i);
        const il_opcode *opcode = op->instruction.opcode;
        bool is_store = false;
        meta_token field = field_of_op(build, self->type, op, &is_store);
        use.needs_arguments |= opcode->action >= IL_LOAD_VARIABLE && opcode->action <= IL_VARIABLE_ADDRESS &&
                               !(opcode->flags & IL_LOCAL) && op->instruction.integer;
        if (field == wanted) {
            use.reads_it |= !is_store && opcode->action != IL_FIELD_ADDRESS;
            use.stores_it |= is_store || (opcode->action == IL_FIELD_ADDRESS &&
                                          op[1].instruction.opcode->action == IL_CLEAR_OBJECT);
            use.fills_it |= !is_store && op->depth == 1 && is_filled(self, body, statement, i);
        } else if (field) {
            use.stores_another |= is_store;
            use.reads_state |= !(meta_flags(self->image, field) & META_FIELD_INIT_ONLY) &&
                               !update_row_of(build, field)->is_added;
        } else {
            use.reads_state |= calls_own_method(self, &op->instruction);
            use.stores_another |= constructs_this(self, &body->flow, op);
        }
    }
    return use;
}

static recipe recipe_in(const class_study *self, const constructor *source, meta_token field)
{
    recipe found = {.source = source};
    meta_cursor type = meta_cursor_at(meta_signature(self->image, field));
    meta_read_byte(&type);
    for (uint32_t i = 0; i < source->body.list.count && !found.is_cut_short; i++) {
        field_use use = use_of(self, &source->body, i, field);
        if (!use.stores_it && !use.fills_it) {
            /* It may fill the object in some other way, but may also do what must not happen twice. */
            found.is_cut_short =
                use.reads_it && !use.stores_another && !update_is_plain_type(self->image, type);
            continue;
        }
        /* A new object's constructor must not read the field first, or that would run these statements too.
         */
        found.is_cut_short = use.needs_arguments || use.stores_another ||
                             (!found.statements.count && (use.reads_it || !use.stores_it));
        if (found.is_cut_short) continue;
        found.reads_state |= use.reads_state;
        BASE_PUSH(&self->plan->arena, found.statements, i);
    }
    return found;
}

static bool hands_over(const class_study *self, const constructor *source)
{
    const update_flow *flow = &source->body.flow;
    for (uint32_t i = 0; i < flow->ops.count; i++)
        if (calls_constructor(self, &flow->ops.items[i].instruction) &&
            calls_own_method(self, &flow->ops.items[i].instruction))
            return true;
    return false;
}

/* A record's, which takes each field from another object. */
static bool copies(const class_study *self, meta_token method)
{
    return manifest_has_attribute(self->image, method, MANIFEST_COMPILER_GENERATED);
}

/* What the recipes of all constructors start with. */
static recipe common_recipe(const class_study *self, meta_token field)
{
    recipe common = {0};
    bool is_cut_short = false;
    for (uint32_t i = 0; i < self->constructors.count; i++) {
        const constructor *source = &self->constructors.items[i];
        recipe own = recipe_in(self, source, field);
        is_cut_short |= own.is_cut_short;
        if (hands_over(self, source)) {
            is_cut_short |= own.statements.count != 0;
        } else if (!common.source) {
            common = own;
        } else {
            uint32_t shared = 0;
            while (shared < BASE_MIN(common.statements.count, own.statements.count) &&
                   update_same_statement(self->plan, false, &common.source->body,
                                         common.statements.items[shared], &source->body,
                                         own.statements.items[shared]))
                shared++;
            is_cut_short |= shared < BASE_MAX(common.statements.count, own.statements.count);
            common.statements.count = shared;
        }
    }
    common.is_cut_short = is_cut_short;
    return common;
}

/* A method of the class that `method` calls, and that stores to the field; or 0. */
static meta_token find_helper(const class_study *self, meta_token method, meta_token field, int depth)
{
    update_build *build = &self->plan->rebuilt;
    meta_body body;
    if (depth > DEEPEST_HELPER || !meta_read_body(self->image, method, &body, NULL)) return 0;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        bool is_store = false;
        meta_token used = field_used(build, self->type, walk.opcode, walk.token, &is_store), helper = 0;
        if (depth && used == field && is_store) return method;
        il_instruction call = {.opcode = walk.opcode, .integer = walk.token};
        if (!used && calls_own_method(self, &call) && !calls_constructor(self, &call))
            helper = find_helper(self, update_definition_of(build, walk.token), field, depth + 1);
        if (helper) return helper;
    }
    return 0;
}

/* Whether a method stores to the field before it looks at it, as Start() or Init() would. */
static bool stores_first(const class_study *self, meta_token method, meta_token field)
{
    meta_body body;
    if (meta_flags(self->image, method) & META_METHOD_SPECIAL_NAME ||
        !meta_read_body(self->image, method, &body, NULL))
        return false;
    for (il_token_walk walk = {0}; il_next_token(&body, &walk);) {
        bool is_store = false;
        if (field_used(&self->plan->rebuilt, self->type, walk.opcode, walk.token, &is_store) == field)
            return is_store;
    }
    return false;
}

/* The method that sets up a field which no constructor does, or 0. A number or a flag is left out: its
 * default is usually where it is meant to start, and using it does not throw. */
static meta_token find_late_setup(const class_study *self, meta_token field)
{
    meta_cursor type = meta_cursor_at(meta_signature(self->image, field));
    meta_read_byte(&type);
    if (update_is_plain_type(self->image, type)) return 0;
    meta_range methods = meta_type_methods(self->image, self->type);
    for (meta_token method = methods.first; method < methods.end; method++)
        if (stores_first(self, method, field)) return method;
    return 0;
}

/* ---- Hidden types ---- */

/* Gives its method. */
static meta_token write_type(update_plan *plan, meta_token type, meta_token field)
{
    static const uint8_t takes_object[] = {META_SIGNATURE_DEFAULT, 1, META_ELEMENT_VOID, META_ELEMENT_OBJECT};
    meta_draft *draft = &plan->draft;
    meta_token owner = update_translate(plan, type);
    const char *name =
        base_arena_printf(&plan->arena, "<%s>initializer#%u", update_live_name(plan, field), draft->edition);
    meta_token hidden = meta_draft_type(draft, owner, name);
    meta_draft_fill(
        draft, hidden,
        (uint32_t[META_MAX_COLUMNS]){META_TYPE_NESTED_PRIVATE | META_TYPE_INTERFACE | META_TYPE_ABSTRACT,
                                     meta_draft_string(draft, name)});
    meta_draft_fill(draft, meta_draft_children(draft, hidden, META_TABLE_NESTEDCLASS, 1).first,
                    (uint32_t[]){hidden, owner});
    update_copy_children(plan, type, hidden, UPDATE_IN(GENERICPARAM));
    meta_draft_removed(draft, hidden, true);
    meta_draft_initializer(draft, update_translate(plan, field), hidden);

    meta_token method = meta_draft_children(draft, hidden, META_TABLE_METHODDEF, 1).first;
    meta_draft_fill(
        draft, method,
        (uint32_t[META_MAX_COLUMNS]){0, META_IMPL_IL, META_ACCESS_PRIVATE | META_METHOD_STATIC,
                                     meta_draft_string(draft, "Initialize"),
                                     meta_draft_blob(draft, (meta_blob){takes_object, sizeof takes_object})});
    return method;
}

static void write_recipe(const class_study *self, meta_token field, const recipe *ops)
{
    update_plan *plan = self->plan;
    meta_token hidden = meta_field_initializer(plan->live.image, update_row_of(&plan->rebuilt, field)->twin);
    if (!ops->source || (!hidden && !ops->statements.count)) return;
    const update_statements *body = &ops->source->body;
    bool *is_kept = BASE_NEW_ARRAY(&plan->arena, bool, body->flow.ops.count);
    for (uint32_t i = 0; i < ops->statements.count; i++) {
        const update_statement *statement = &body->list.items[ops->statements.items[i]];
        for (uint32_t j = 0; j < statement->count; j++)
            is_kept[statement->items[j]] = true;
    }
    meta_token method =
        hidden ? meta_type_methods(plan->live.image, hidden).first : write_type(plan, self->type, field);
    update_copy_body(plan, &body->flow, is_kept, method);
    if (hidden)
        BASE_PUSH(&plan->arena, plan->changes,
                  (update_change){.kind = UPDATE_CHANGED, .live = method, .has_new_body = true});
}

/* ---- Classes ---- */

/* Whether the class has objects is not known, even when the patch goes in. */
static update_outcome if_there_are_objects(const update_plan *plan, update_outcome outcome)
{
    return plan->report->is_prediction ? UPDATE_DEPENDS_ON_STATE : outcome;
}

static void report_recipe(const class_study *self, meta_token field, const recipe *ops)
{
    update_report *report = self->plan->report;
    update_outcome outcome = if_there_are_objects(self->plan, UPDATE_WARNING);
    const char *value = ops->statements.count ? "only what all constructors give it without their arguments"
                                              : "its default value";
    meta_token helper = 0;
    for (uint32_t i = 0; !helper && i < self->constructors.count; i++)
        helper = find_helper(self, self->constructors.items[i].method, field, 0);
    if (!helper && !ops->statements.count) helper = find_late_setup(self, field);
    if (ops->is_cut_short)
        update_report_add(report, outcome, self->image, field,
                          "objects that exist get %s, since its value depends on how they were constructed",
                          value);
    else if (helper)
        update_report_add(report, outcome, self->image, field,
                          "objects that exist get %s, since the patch does not run %s for them", value,
                          meta_name(self->image, helper));
    else if (ops->reads_state)
        update_report_add(report, outcome, self->image, field,
                          "objects that exist compute it from what they hold when they first use it");
}

static void report_stores(const class_study *self, update_build *build, const update_statements *body,
                          uint32_t index)
{
    update_plan *plan = self->plan;
    bool is_live = build == &plan->live;
    meta_token type = is_live ? update_row_of(&plan->rebuilt, self->type)->twin : self->type;
    for (uint32_t i = 0; i < body->list.items[index].count; i++) {
        bool is_store = false;
        meta_token field =
            field_of_op(build, type, update_op_of(body, &body->list.items[index], i), &is_store);
        if (field && is_live) field = update_row_of(build, field)->twin;
        const update_row *row = field && is_store ? update_row_of(&plan->rebuilt, field) : NULL;
        if (row && !row->is_added && !meta_is_removed(plan->live.image, row->twin))
            update_report_add(plan->report, if_there_are_objects(plan, UPDATE_NO_EFFECT), self->image, field,
                              "its edited initializer reaches only new objects");
    }
}

/* The live constructor that one takes the place of, or 0. If its parameters have changed, any that goes will
 * do. */
static meta_token predecessor_of(const class_study *self, meta_token method)
{
    update_plan *plan = self->plan;
    const meta_image *live = plan->live.image;
    const update_row *row = update_row_of(&plan->rebuilt, method);
    meta_token type = update_row_of(&plan->rebuilt, self->type)->twin, other;
    if (!row->is_added && !meta_is_removed(live, row->twin)) return row->twin;
    for (uint32_t i = 0; (other = meta_member_at(live, type, META_TABLE_METHODDEF, i)); i++)
        if (strcmp(meta_name(live, other), ".ctor") == 0 && !update_row_of(&plan->live, other)->twin &&
            !meta_is_removed(live, other))
            break;
    return other;
}

static void report_edits(const class_study *self, const constructor *edited)
{
    update_plan *plan = self->plan;
    update_statements old = update_cut(&plan->arena, plan->live.image, predecessor_of(self, edited->method));
    if (!old.list.count) return;
    const uint32_t *partners = update_pair_statements(plan, &old, &edited->body);
    bool *stays = BASE_NEW_ARRAY(&plan->arena, bool, old.list.count);
    for (uint32_t i = 0; i < edited->body.list.count; i++) {
        if (partners[i] == UPDATE_NO_PARTNER)
            report_stores(self, &plan->rebuilt, &edited->body, i);
        else
            stays[partners[i]] = true;
    }
    for (uint32_t i = 0; i < old.list.count; i++)
        if (!stays[i]) report_stores(self, &plan->live, &old, i);
}

static void study_class(update_plan *plan, meta_token type)
{
    const meta_image *image = plan->rebuilt.image;
    class_study self = {plan, image, type, {0}};
    meta_range methods = meta_type_methods(image, type), fields = meta_type_fields(image, type);
    for (meta_token method = methods.first; method < methods.end; method++) {
        if (strcmp(meta_name(image, method), ".ctor") != 0 || copies(&self, method)) continue;
        BASE_PUSH(&plan->arena, self.constructors,
                  (constructor){method, update_cut(&plan->arena, image, method)});
        report_edits(&self, &BASE_LAST(self.constructors));
    }
    meta_range declared = meta_type_fields(plan->live.image, update_row_of(&plan->rebuilt, type)->twin);
    for (meta_token field = fields.first; field < fields.end; field++) {
        const update_row *row = update_row_of(&plan->rebuilt, field);
        if (meta_flags(image, field) & META_FIELD_STATIC) continue;
        bool comes_back = !row->is_added && meta_is_removed(plan->live.image, row->twin);
        if (meta_range_has(declared, row->twin)) {
            recipe ops = comes_back ? common_recipe(&self, field) : (recipe){0};
            if (ops.statements.count || ops.is_cut_short)
                update_report_add(plan->report, if_there_are_objects(plan, UPDATE_WARNING), image, field,
                                  "objects that were made while it was away have its default value");
            continue;
        }
        recipe ops = common_recipe(&self, field);
        write_recipe(&self, field, &ops);
        if (row->is_added || comes_back) report_recipe(&self, field, &ops);
    }
}

/* The changes to one type's members are consecutive. */
void update_write_field_initializers(update_plan *plan)
{
    meta_token latest = 0;
    for (uint32_t i = 0, count = plan->changes.count; i < count; i++) {
        const update_change *change = &plan->changes.items[i];
        meta_token member = change->rebuilt;
        bool is_new = change->kind != UPDATE_CHANGED;
        bool matters = meta_token_table(member) == META_TABLE_FIELD
                           ? is_new && !(meta_flags(plan->rebuilt.image, member) & META_FIELD_STATIC)
                           : meta_token_table(member) == META_TABLE_METHODDEF &&
                                 (is_new || change->has_new_body) &&
                                 strcmp(meta_name(plan->rebuilt.image, member), ".ctor") == 0;
        meta_token type = matters ? update_parent_of(&plan->rebuilt, member) : 0;
        if (!type || type == latest || update_role_of(&plan->rebuilt, type) != UPDATE_NAMED) continue;
        study_class(plan, latest = type);
    }
}
