/* New code for a method that has no twin, but that delegates still lead to.
 *
 * When a lambda's neighbours capture more or less, the compiler makes another closure class, or moves the
 * lambda to or from the class of its method. The objects of the old class live on in delegates. So the old
 * lambda gets a copy of its successor's body, in which its own object stands for all of the successor's
 * closures, and each variable is reached where the old closures keep it. What the successor makes that holds
 * a closure is copied along: other lambdas, inner closures and state machines. */
#include "update/patch/identity/identity.h"

#include "manifest/manifest.h"

enum {
    LDARG = 0x09, /* After the prefix. */
    LDNULL = 0x14,
    POP = 0x26,
    CALL = 0x28,
    RET = 0x2A,
    SHORT_TO_LONG_BRANCH = 0x38 - 0x2B,
    LDFLD = 0x7B,
    LEAVE = 0xDD,
    PREFIX = 0xFE,
};

/* An object that the old lambda can reach. The first is its own. */
typedef struct holder {
    meta_token type;
    meta_token link; /* The field that leads to it... */
    uint32_t inner;  /* ...in this holder. */
} holder;

typedef struct saved_row {
    meta_token token;
    update_row row;
} saved_row;

typedef struct retargeter {
    update_plan *plan;
    meta_token successor;
    BASE_VECTOR(holder) holders;
    uint32_t host;          /* The holder that is the method's `this`, or UPDATE_NONE. */
    update_tokens closures; /* The successor's. */
    update_tokens types;    /* To be copied. */
    update_tokens methods;  /* To be copied, the successor first. */
    BASE_VECTOR(saved_row) saved;
    bool is_possible, is_outdated;
} retargeter;

static uint32_t arity_of(const update_build *build, meta_token type)
{
    return meta_range_count(meta_generic_params(build->image, type));
}

/* ---- What the two have ---- */

static void find_holders(retargeter *self, meta_token type)
{
    update_build *build = &self->plan->live;
    BASE_PUSH(build->arena, self->holders, (holder){.type = type});
    for (uint32_t i = 0; i < self->holders.count && i < BASE_MAX_NESTING_DEPTH; i++) {
        type = self->holders.items[i].type;
        if (update_name_of(build, type)[0] != '<') self->host = i;
        meta_range fields =
            update_is_closure(build, type) ? meta_type_fields(build->image, type) : (meta_range){0};
        for (meta_token field = fields.first; field < fields.end; field++) {
            meta_token outer = update_is_link(build, field) ? update_type_of_field(build, field) : 0;
            if (outer) BASE_PUSH(build->arena, self->holders, (holder){outer, field, i});
        }
    }
}

static void find_closures(retargeter *self, meta_token type)
{
    update_build *build = &self->plan->rebuilt;
    while (type && update_is_closure(build, type) && !update_contains(&self->closures, type)) {
        BASE_PUSH(build->arena, self->closures, type);
        self->is_possible &=
            arity_of(build, type) == arity_of(&self->plan->live, self->holders.items[0].type);
        meta_range fields = meta_type_fields(build->image, type);
        type = 0;
        for (meta_token field = fields.first; field < fields.end; field++)
            if (update_is_link(build, field) && update_is_closure(build, update_type_of_field(build, field)))
                type = update_type_of_field(build, field);
    }
}

/* The holder that a field of the successor's closures leads to or is in, or UPDATE_NONE. For a variable, also
 * its field. */
static uint32_t find_variable(retargeter *self, meta_token field, meta_token *variable)
{
    update_plan *plan = self->plan;
    *variable = 0;
    if (update_is_link(&plan->rebuilt, field))
        return update_contains(&self->closures, update_type_of_field(&plan->rebuilt, field)) ? 0 : self->host;
    for (uint32_t i = 0; i < self->holders.count; i++) {
        meta_range fields = meta_type_fields(plan->live.image, self->holders.items[i].type);
        for (meta_token live = fields.first; i != self->host && live < fields.end; live++) {
            if (update_name_key(&plan->live, live) != update_name_key(&plan->rebuilt, field) ||
                !update_same_signature(plan, live, field))
                continue;
            *variable = live;
            return i;
        }
    }
    return UPDATE_NONE;
}

/* ---- What the successor needs ---- */

static bool is_replaced(void *context, meta_token type)
{
    const retargeter *self = context;
    return update_contains(&self->closures, type) || update_contains(&self->types, type);
}

static bool holds_a_closure(retargeter *self, meta_token type)
{
    meta_range fields = meta_type_fields(self->plan->rebuilt.image, type);
    for (meta_token field = fields.first; field < fields.end; field++)
        if (update_signature_mentions(self->plan, &self->plan->rebuilt, field, is_replaced, self))
            return true;
    return false;
}

static void need_method(retargeter *self, meta_token method)
{
    if (!update_contains(&self->methods, method)) BASE_PUSH(&self->plan->arena, self->methods, method);
}

/* The instruction that pushed the object of a store, or UPDATE_NONE if others use that object too. */
static uint32_t find_receiver(const update_flow *flow, uint32_t store)
{
    const update_op *ops = flow->ops.items;
    uint32_t op = store - 1;
    while (op && ops[op].depth - ops[op].pops > ops[store].depth - 2)
        op--;
    return ops[op].pushes == 1 ? op : UPDATE_NONE;
}

static bool is_hosts_this(const retargeter *self, meta_token method, const il_instruction *instruction)
{
    update_build *build = &self->plan->rebuilt;
    return method == self->successor && instruction->opcode->action == IL_LOAD_VARIABLE &&
           !(instruction->opcode->flags & IL_LOCAL) && !instruction->integer &&
           !(meta_flags(build->image, method) & META_METHOD_STATIC) &&
           update_name_of(build, update_parent_of(build, method))[0] != '<';
}

static void survey_op(retargeter *self, const update_flow *flow, uint32_t op)
{
    update_build *build = &self->plan->rebuilt;
    const il_instruction *instruction = &flow->ops.items[op].instruction;
    meta_token member = instruction->opcode->operand == IL_OPERAND_TOKEN
                            ? update_definition_of(build, (meta_token)instruction->integer)
                            : 0;
    if (!member) return;
    meta_token type = update_parent_of(build, member), variable;
    if (!update_contains(&self->closures, type)) {
        if (update_row_of(build, member)->is_in_generated_type && !update_contains(&self->types, type) &&
            holds_a_closure(self, type)) {
            BASE_PUSH(build->arena, self->types, type);
            meta_range methods = meta_type_methods(build->image, type);
            for (meta_token method = methods.first; method < methods.end; method++)
                need_method(self, method);
        }
        self->is_possible &= update_contains(&self->types, type) ||
                             !update_signature_mentions(self->plan, build, member, is_replaced, self);
    } else if (meta_token_table(member) == META_TABLE_METHODDEF) {
        self->is_possible &= update_role_of(build, member) != UPDATE_NAMED;
        need_method(self, member);
    } else if (update_role_of(build, member) != UPDATE_CACHE) {
        uint32_t at = find_variable(self, member, &variable);
        il_action action = instruction->opcode->action;
        self->is_possible &= at != UPDATE_NONE && (variable || action == IL_LOAD_FIELD) &&
                             (action != IL_STORE_FIELD || !at || find_receiver(flow, op) != UPDATE_NONE);
    }
}

static bool has_changed(update_build *build, meta_token method)
{
    const update_row *row = update_row_of(build, method);
    return row->has_changed || update_row_of(build, row->parent)->has_changed;
}

static void survey(retargeter *self)
{
    for (uint32_t i = 0; i < self->methods.count; i++) {
        meta_token method = self->methods.items[i];
        self->is_outdated |= has_changed(&self->plan->rebuilt, method);
        update_flow flow = update_read_flow(self->plan, method);
        for (uint32_t op = 0; op < flow.ops.count; op++) {
            if (is_hosts_this(self, method, &flow.ops.items[op].instruction))
                self->is_possible &= self->host != UPDATE_NONE;
            survey_op(self, &flow, op);
        }
    }
}

/* ---- Writing code ---- */

static void put_byte(update_plan *plan, update_bytes *code, unsigned byte)
{
    BASE_PUSH(&plan->arena, *code, (uint8_t)byte);
}

static void put_word(update_plan *plan, update_bytes *code, uint32_t word)
{
    update_put(plan, code, &word, sizeof word);
}

/* How code in a live type, or in one with the same type parameters, names a member that has the signature of
 * `like`. */
static meta_token refer_to(update_plan *plan, meta_token member, const char *name, meta_token like)
{
    meta_token type = update_parent_of(&plan->live, like);
    uint32_t arity = arity_of(&plan->live, type);
    if (!arity) return member;
    update_bytes instance = {0};
    put_byte(plan, &instance, META_ELEMENT_GENERICINST);
    put_byte(plan, &instance, META_ELEMENT_CLASS);
    update_put_compressed(plan, &instance, meta_encode_token(META_TYPEDEF_EXTENDS, type));
    update_put_compressed(plan, &instance, arity);
    for (uint32_t i = 0; i < arity; i++) {
        put_byte(plan, &instance, META_ELEMENT_VAR);
        update_put_compressed(plan, &instance, i);
    }
    uint32_t signature = meta_draft_blob(&plan->draft, (meta_blob){instance.items, instance.count});
    meta_column column =
        meta_token_table(like) == META_TABLE_FIELD ? META_FIELD_SIGNATURE : META_METHODDEF_SIGNATURE;
    uint32_t values[] = {meta_draft_reference(&plan->draft, META_TABLE_TYPESPEC, &signature),
                         meta_draft_string(&plan->draft, name),
                         meta_raw_cell(plan->live.image, like, column)};
    return meta_draft_reference(&plan->draft, META_TABLE_MEMBERREF, values);
}

static void put_field(update_plan *plan, update_bytes *code, uint8_t opcode, meta_token field)
{
    put_byte(plan, code, opcode);
    put_word(plan, code, refer_to(plan, field, meta_name(plan->live.image, field), field));
}

/* From the old lambda's object, which is on the stack, to another holder. */
static void put_path(retargeter *self, update_bytes *code, uint32_t to)
{
    if (!to) return;
    put_path(self, code, self->holders.items[to].inner);
    put_field(self->plan, code, LDFLD, self->holders.items[to].link);
}

/* The old closure has no room to keep a delegate in, so one is made each time. */
static void put_access(retargeter *self, update_bytes *code, const uint8_t *opcode, il_action action,
                       meta_token field)
{
    meta_token variable;
    if (update_role_of(&self->plan->rebuilt, field) == UPDATE_CACHE) {
        put_byte(self->plan, code, POP);
        put_byte(self->plan, code, action == IL_STORE_FIELD ? POP : LDNULL);
        return;
    }
    uint32_t at = find_variable(self, field, &variable);
    if (action != IL_STORE_FIELD) put_path(self, code, at);
    if (variable) put_field(self->plan, code, *opcode, variable);
}

static meta_token closure_field_in(retargeter *self, const il_instruction *instruction)
{
    update_build *build = &self->plan->rebuilt;
    il_action action = instruction->opcode->action;
    meta_token field = action >= IL_LOAD_FIELD && action <= IL_FIELD_ADDRESS
                           ? update_definition_of(build, (meta_token)instruction->integer)
                           : 0;
    return field && update_contains(&self->closures, update_parent_of(build, field)) ? field : 0;
}

/* Every branch becomes a long one, with room for its targets. */
static void put_instruction(retargeter *self, update_bytes *code, const meta_body *body,
                            const il_instruction *instruction)
{
    update_plan *plan = self->plan;
    const uint8_t *bytes = body->code + instruction->offset;
    meta_token field = closure_field_in(self, instruction);
    if (field) {
        put_access(self, code, bytes, instruction->opcode->action, field);
    } else if (instruction->opcode->operand == IL_OPERAND_SHORT_TARGET) {
        put_byte(plan, code, instruction->opcode->action == IL_LEAVE ? LEAVE : *bytes + SHORT_TO_LONG_BRANCH);
        put_word(plan, code, 0);
    } else if (instruction->opcode->operand == IL_OPERAND_TOKEN) {
        update_put(plan, code, bytes, instruction->end - instruction->offset - sizeof(meta_token));
        put_word(plan, code, update_translate(plan, (meta_token)instruction->integer));
    } else {
        update_put(plan, code, bytes, instruction->end - instruction->offset);
    }
}

static void aim_branches(const update_flow *flow, const uint32_t *offsets, uint8_t *code)
{
    for (uint32_t op = 0; op < flow->ops.count; op++) {
        const il_instruction *instruction = &flow->ops.items[op].instruction;
        uint32_t end = offsets[op + 1], count = il_target_count(instruction);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t distance = offsets[flow->op_at[il_target(&flow->body, instruction, i)]] - end;
            memcpy(code + end - (count - i) * sizeof distance, &distance, sizeof distance);
        }
    }
}

static meta_clause *move_clauses(update_plan *plan, const update_flow *flow, const uint32_t *offsets)
{
    meta_clause *clauses = BASE_NEW_ARRAY(&plan->arena, meta_clause, flow->body.clauses.count);
    for (uint32_t i = 0; i < flow->body.clauses.count; i++) {
        meta_clause old = meta_get_clause(&flow->body.clauses, i), *clause = &clauses[i];
        *clause = (meta_clause){.kind = old.kind,
                                .try_offset = offsets[flow->op_at[old.try_offset]],
                                .handler_offset = offsets[flow->op_at[old.handler_offset]],
                                .catch_type = update_translate(plan, old.catch_type),
                                .filter_offset = offsets[flow->op_at[old.filter_offset]]};
        clause->try_length = offsets[flow->op_at[old.try_offset + old.try_length]] - clause->try_offset;
        clause->handler_length =
            offsets[flow->op_at[old.handler_offset + old.handler_length]] - clause->handler_offset;
    }
    return clauses;
}

static void write_body(retargeter *self, meta_token method, meta_token to)
{
    update_plan *plan = self->plan;
    update_flow flow = update_read_flow(plan, method);
    uint32_t *paths =
        BASE_NEW_ARRAY(&plan->arena, uint32_t, flow.ops.count); /* What follows each instruction. */
    uint32_t *offsets = BASE_NEW_ARRAY(&plan->arena, uint32_t, (size_t)flow.ops.count + 1);
    for (uint32_t op = 0; op < flow.ops.count; op++) {
        const il_instruction *instruction = &flow.ops.items[op].instruction;
        meta_token field = closure_field_in(self, instruction), variable;
        if (is_hosts_this(self, method, instruction)) paths[op] = self->host;
        if (!field || instruction->opcode->action != IL_STORE_FIELD ||
            update_role_of(&plan->rebuilt, field) == UPDATE_CACHE)
            continue;
        uint32_t at = find_variable(self, field, &variable);
        if (at) paths[find_receiver(&flow, op)] = at;
    }
    update_bytes code = {0};
    for (uint32_t op = 0; op < flow.ops.count; op++) {
        put_instruction(self, &code, &flow.body, &flow.ops.items[op].instruction);
        put_path(self, &code, paths[op]);
        offsets[op + 1] = code.count;
    }
    aim_branches(&flow, offsets, code.items);
    meta_body body = {code.items,
                      code.count,
                      flow.body.max_stack,
                      update_translate(plan, flow.body.locals),
                      flow.body.init_locals,
                      {0}};
    meta_draft_body(&plan->draft, to, &body, move_clauses(plan, &flow, offsets), flow.body.clauses.count);
}

/* ---- Copying: for its length, what is copied has other twins ---- */

static void lend(retargeter *self, meta_token token, meta_token twin, bool is_added)
{
    update_row *row = update_row_of(&self->plan->rebuilt, token);
    BASE_PUSH(&self->plan->arena, self->saved, (saved_row){token, *row});
    row->twin = twin;
    row->is_added = is_added;
}

static meta_token original_of(update_plan *plan, meta_token method)
{
    const update_row *row = update_row_of(&plan->rebuilt, method);
    return row->counterpart ? meta_original(plan->live.image, row->counterpart) : row->twin;
}

/* Another lambda of the successor's closures may be in the old one already, where it follows its own
 * successor. */
static void place_sibling(retargeter *self, meta_token method, meta_token original)
{
    update_plan *plan = self->plan;
    meta_token type = self->holders.items[0].type, live;
    for (uint32_t i = 0; (live = meta_member_at(plan->live.image, type, META_TABLE_METHODDEF, i)); i++)
        if (meta_original(plan->live.image, live) == original && update_same_signature(plan, live, method) &&
            !update_signature_mentions(plan, &plan->rebuilt, method, is_replaced, self))
            break;
    lend(self, method, live ? live : meta_draft_member(&plan->draft, type, META_TABLE_METHODDEF), !live);
}

static void place_types(retargeter *self)
{
    static const meta_table tables[] = {META_TABLE_FIELD, META_TABLE_METHODDEF};
    for (uint32_t i = 0; i < self->closures.count; i++)
        lend(self, self->closures.items[i], self->holders.items[0].type, false);
    for (uint32_t i = 0; i < self->types.count; i++) {
        lend(self, self->types.items[i], 0, false);
        for (size_t t = 0; t < BASE_COUNT(tables); t++) {
            meta_range members = meta_children(self->plan->rebuilt.image, self->types.items[i], tables[t]);
            for (meta_token member = members.first; member < members.end; member++)
                lend(self, member, 0, false);
        }
    }
    for (uint32_t i = 0; i < self->types.count; i++)
        update_add_type(self->plan, self->types.items[i]);
}

/* The copies are no part of the new build, so they count as removed. */
static void write_copies(retargeter *self, meta_token live, const meta_token *originals)
{
    update_plan *plan = self->plan;
    for (uint32_t i = 0; i < self->saved.count; i++) {
        meta_token token = self->saved.items[i].token;
        const update_row *row = update_row_of(&plan->rebuilt, token);
        if (!row->is_added) continue;
        update_copy_row(plan, token, row->twin, 0);
        if (!update_contains(&self->types, row->parent) || meta_token_table(token) == META_TABLE_TYPEDEF)
            meta_draft_removed(&plan->draft, row->twin, true);
    }
    write_body(self, self->successor, live);
    for (uint32_t i = 1; i < self->methods.count; i++) {
        const update_row *row = update_row_of(&plan->rebuilt, self->methods.items[i]);
        if (!row->is_added) continue;
        write_body(self, self->methods.items[i], row->twin);
        if (row->role != UPDATE_NAMED) meta_draft_original(&plan->draft, row->twin, originals[i]);
    }
}

static void copy(retargeter *self, meta_token live)
{
    /* The twins of these rest on those of the definitions that they mention. */
    static const meta_table references[] = {META_TABLE_MEMBERREF, META_TABLE_TYPESPEC, META_TABLE_METHODSPEC,
                                            META_TABLE_STANDALONESIG};
    update_plan *plan = self->plan;
    update_row *rows[BASE_COUNT(references)];
    meta_token *originals = BASE_NEW_ARRAY(&plan->arena, meta_token, self->methods.count);
    for (uint32_t i = 0; i < self->methods.count; i++)
        originals[i] = original_of(plan, self->methods.items[i]);
    for (size_t i = 0; i < BASE_COUNT(references); i++) {
        rows[i] = plan->rebuilt.rows[references[i]];
        plan->rebuilt.rows[references[i]] = NULL;
    }
    plan->is_tentative = true;
    place_types(self);
    if (self->closures.count) lend(self, self->successor, live, false);
    for (uint32_t i = 1; i < self->methods.count; i++)
        if (update_contains(&self->closures, update_parent_of(&plan->rebuilt, self->methods.items[i])))
            place_sibling(self, self->methods.items[i], originals[i]);
    write_copies(self, live, originals);
    plan->is_tentative = false;
    for (uint32_t i = 0; i < self->saved.count; i++)
        *update_row_of(&plan->rebuilt, self->saved.items[i].token) = self->saved.items[i].row;
    for (size_t i = 0; i < BASE_COUNT(references); i++)
        plan->rebuilt.rows[references[i]] = rows[i];
}

static void note_new_body(update_plan *plan, meta_token live, meta_token successor)
{
    BASE_PUSH(
        &plan->arena, plan->changes,
        (update_change){UPDATE_CHANGED, live, successor, .has_new_body = true, .follows_successor = true});
}

bool update_retarget(update_plan *plan, meta_token live, meta_token successor)
{
    meta_token type = update_parent_of(&plan->live, live),
               their_type = update_parent_of(&plan->rebuilt, successor);
    retargeter self = {.plan = plan, .successor = successor, .host = UPDATE_NONE};
    self.is_outdated = !update_is_gone(&plan->live, live);
    self.is_possible = update_same_signature(plan, live, successor) &&
                       arity_of(&plan->rebuilt, their_type) <= arity_of(&plan->live, type);
    find_holders(&self, type);
    find_closures(&self, their_type);
    need_method(&self, successor);
    survey(&self);
    if (!self.is_outdated || !self.is_possible) return !self.is_outdated;
    copy(&self, live);
    note_new_body(plan, live, successor);
    return true;
}

bool update_forward(update_plan *plan, meta_token live, meta_token successor)
{
    const meta_image *image = plan->live.image;
    meta_cursor signature = meta_cursor_at(meta_signature(image, live));
    meta_method_header header = meta_read_method_header(&signature);
    meta_token type = update_parent_of(&plan->live, live);
    bool is_struct = manifest_is_named(meta_name(image, meta_cell(image, type, META_TYPEDEF_EXTENDS)),
                                       MANIFEST_NAMES_VALUE_TYPE);
    if (header.generic_count || (is_struct && arity_of(&plan->live, type)) || !meta_has_body(image, live) ||
        !meta_has_body(plan->rebuilt.image, successor) || !update_same_signature(plan, live, successor))
        return false;
    uint32_t count = header.parameter_count + (header.convention & META_SIGNATURE_HAS_THIS ? 1 : 0);
    update_bytes code = {0};
    for (uint32_t i = 0; i < count; i++)
        put_word(plan, &code, i << 16 | LDARG << 8 | PREFIX);
    put_byte(plan, &code, CALL);
    put_word(plan, &code,
             refer_to(plan, update_translate(plan, successor), update_live_name(plan, successor), live));
    put_byte(plan, &code, RET);
    meta_draft_body(&plan->draft, live, &(meta_body){code.items, code.count, count + 1, 0, false, {0}}, NULL,
                    0);
    note_new_body(plan, live, successor);
    return true;
}
