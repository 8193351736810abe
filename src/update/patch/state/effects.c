/* What a statement of a static constructor does, with all that it calls: which statics it reads and writes,
 * and whether it acts on anything else.
 *
 * To tell `Prices["axe"] = 3` from a store into an object that was just made, each value has a set of
 * origins: the statics and arguments whose objects it may be. A new object has none. A value that is stored
 * in any object has escaped (here, "leaked"), and may come back from any later load. A method is summed up in
 * terms of its arguments, and each call puts its own values in for those. */
#include "update/patch/state/program.h"

#include "manifest/manifest.h"
#include "vm/threads/poll.h"

#include <string.h>

/* An origin is a number, shifted over a kind and flags. */
enum {
    ARGUMENT,
    STATIC,
    STATIC_ADDRESS,
    VARIABLE_ADDRESS,
    FUNCTION,
    KIND_MASK = 7,
    INSIDE = 1 << 3,       /* It is an object that the origin leads to. */
    LEAKED = 1 << 4,       /* It was loaded from where the origin may have been stored. */
    AS_CONTAINER = 1 << 5, /* In a method's `changes`: its elements change, and not its fields. */
    ORIGIN_SHIFT = 6,
};

enum {
    DEEPEST_CALL = 64
};

typedef struct walker {
    update_program *program;
    update_method *method; /* Whose body it is. */
    update_method *result; /* Gathers what is found. */
    const meta_image *image;
    const update_flow *flow;
    update_set *stack;
    update_set **joins;                /* By instruction: the stack that branches bring. */
    BASE_VECTOR(update_set) variables; /* Arguments at even places, and locals at odd ones. */
    BASE_VECTOR(bool) is_exposed;      /* Beside those: it may have been stored to through its address. */
    bool has_grown;
} walker;

static const update_set NOTHING = {0};

static const update_method *summarize(update_program *program, update_method *method);

/* ---- Origins ---- */

static update_set origin(const walker *self, uint32_t number, unsigned kind)
{
    return update_set_of(self->program, number << ORIGIN_SHIFT | kind);
}

static update_set both(const walker *self, update_set first, update_set second)
{
    return update_union(self->program, first, second);
}

static void grow(walker *self, update_set *set, update_set more)
{
    uint32_t count = set->count;
    *set = both(self, *set, more);
    self->has_grown |= set->count != count;
}

static update_set *variable(walker *self, uint32_t place)
{
    while (self->variables.count <= place) {
        uint32_t next = self->variables.count;
        BASE_PUSH(&self->program->arena, self->variables,
                  next % 2 ? NOTHING : origin(self, next / 2, ARGUMENT));
        BASE_PUSH(&self->program->arena, self->is_exposed, false);
    }
    return &self->variables.items[place];
}

static void leak(walker *self, update_set value)
{
    UPDATE_EACH(item, value)
    {
        unsigned kind = *item & KIND_MASK;
        uint32_t leaked = kind == FUNCTION ? *item : *item | LEAKED;
        if (kind != VARIABLE_ADDRESS && kind != STATIC_ADDRESS &&
            !update_set_has(self->result->leaks, leaked))
            grow(self, &self->result->leaks, update_set_of(self->program, leaked));
    }
}

static update_set read_variable(walker *self, uint32_t place)
{
    update_set value = *variable(self, place);
    return self->is_exposed.items[place] ? both(self, value, self->result->leaks) : value;
}

static update_set read_static(const walker *self, uint32_t number)
{
    return self->program->statics.items[number]->is_plain ? NOTHING : origin(self, number, STATIC);
}

/* What a load from the value gives. A field of a leaked object is that object's own, whoever holds it. */
static update_set load_from(walker *self, update_set value, bool is_field)
{
    update_set loaded = self->result->leaks;
    UPDATE_EACH(item, value)
    {
        uint32_t number = *item >> ORIGIN_SHIFT;
        unsigned kind = *item & KIND_MASK;
        if (kind == FUNCTION) continue;
        loaded = both(self, loaded,
                      kind == VARIABLE_ADDRESS ? *variable(self, number)
                      : kind == STATIC_ADDRESS
                          ? read_static(self, number)
                          : update_set_of(self->program, (is_field ? *item & ~LEAKED : *item) | INSIDE));
    }
    return loaded;
}

/* A struct in a variable, such as a span, stands for what it was made from. */
static update_set view_of(walker *self, update_set value)
{
    update_set viewed = value;
    UPDATE_EACH(item, value)
    if ((*item & KIND_MASK) == VARIABLE_ADDRESS)
        viewed = both(self, viewed, *variable(self, *item >> ORIGIN_SHIFT));
    return viewed;
}

static void note_store(walker *self, uint32_t number)
{
    grow(self, &self->result->effects.stores, update_set_of(self->program, number));
    grow(self, &self->result->effects.writes, update_set_of(self->program, number));
}

/* Filling one container does not change the objects that were put in another, unless they are containers. */
static bool is_ruled_out(const walker *self, uint32_t item, bool as_container)
{
    if (!as_container || !(item & LEAKED)) return false;
    return (item & (KIND_MASK | INSIDE)) != STATIC ||
           !self->program->statics.items[item >> ORIGIN_SHIFT]->is_container;
}

static void change(walker *self, update_set value, bool as_container)
{
    UPDATE_EACH(item, value)
    {
        uint32_t number = *item >> ORIGIN_SHIFT;
        if (is_ruled_out(self, *item, as_container)) continue;
        switch (*item & KIND_MASK) {
        case ARGUMENT:
            grow(self, &self->result->changes,
                 update_set_of(self->program, *item | (as_container ? AS_CONTAINER : 0)));
            break;
        case STATIC: grow(self, &self->result->effects.writes, update_set_of(self->program, number)); break;
        case STATIC_ADDRESS: note_store(self, number); break;
        case VARIABLE_ADDRESS: self->is_exposed.items[number] = true; break;
        default: break;
        }
    }
}

static bool is_variable_address(update_set value)
{
    return value.count && (value.items[0] & KIND_MASK) == VARIABLE_ADDRESS;
}

/* A callee stores through the address, as to an `out` parameter. */
static void hand_back(walker *self, update_set address, update_set value)
{
    UPDATE_EACH(item, address)
    {
        if ((*item & KIND_MASK) == ARGUMENT) leak(self, value);
        if ((*item & KIND_MASK) != VARIABLE_ADDRESS) continue;
        UPDATE_EACH(part, value)
        grow(self, variable(self, *item >> ORIGIN_SHIFT), update_set_of(self->program, *part & ~LEAKED));
    }
}

static void act_outside(walker *self, const meta_image *image, meta_token culprit)
{
    if (self->result->effects.outside) return;
    self->result->effects.outside = update_label_of(self->program, image, culprit);
    self->has_grown = true;
}

/* ---- Calls ---- */

typedef struct call {
    const update_set *arguments; /* With NULL, each may be `any`. */
    uint32_t count;
    bool makes_object; /* Argument 0 is new, and `arguments` starts at the next. */
    update_set any;
    update_set target; /* What argument 0 may be besides: a delegate's closure. */
} call;

/* The callee's origins, in the caller's terms. */
static update_set substitute(walker *self, const call *site, update_set origins)
{
    update_set result = NOTHING;
    UPDATE_EACH(item, origins)
    {
        unsigned kind = *item & KIND_MASK;
        uint32_t index = (*item >> ORIGIN_SHIFT) - site->makes_object;
        if (kind == VARIABLE_ADDRESS) continue;
        if (kind != ARGUMENT) {
            result = both(self, result, update_set_of(self->program, *item));
            continue;
        }
        if (site->arguments && index >= site->count) continue;
        update_set value =
            site->arguments ? site->arguments[index] : both(self, site->any, index ? NOTHING : site->target);
        if (*item & INSIDE) value = load_from(self, value, true);
        UPDATE_EACH(part, value)
        result = both(
            self, result,
            update_set_of(self->program, (*part & KIND_MASK) == FUNCTION ? *part : *part | (*item & LEAKED)));
    }
    return result;
}

static update_set invoke(walker *self, update_set delegate, update_set arguments);

void update_add_effects(update_program *program, update_effects *to, const update_effects *from)
{
    to->reads = update_union(program, to->reads, from->reads);
    to->stores = update_union(program, to->stores, from->stores);
    to->writes = update_union(program, to->writes, from->writes);
    to->indirect = update_union(program, to->indirect, from->indirect);
    to->outside = to->outside ? to->outside : from->outside;
    to->is_edited |= from->is_edited;
    to->may_be_edited |= from->may_be_edited;
}

static update_set apply(walker *self, update_method *method, const call *site, bool is_indirect)
{
    update_program *program = self->program;
    const meta_image *image = update_image_of(method->assembly, method->side);
    update_effects *effects = &self->result->effects;
    if (program->depth == DEEPEST_CALL) {
        act_outside(self, image, method->token);
        effects->is_edited |= method->reaches_edit;
        return NOTHING;
    }
    program->depth++;
    update_method callee = *summarize(program, method); /* A copy, since it may be the caller too. */
    update_add_effects(program, effects, &callee.effects);
    if (is_indirect || meta_flags(image, method->token) & META_METHOD_VIRTUAL)
        grow(self, &effects->indirect, both(self, callee.effects.reads, callee.effects.writes));
    UPDATE_EACH(item, callee.changes)
    {
        update_set changed = substitute(self, site, update_set_of(program, *item & ~AS_CONTAINER));
        change(self, changed, *item & AS_CONTAINER);
        if ((*item & (AS_CONTAINER | INSIDE | LEAKED)) == AS_CONTAINER && is_variable_address(changed))
            hand_back(self, changed, substitute(self, site, callee.leaks));
    }
    update_set invoked = site->arguments ? substitute(self, site, callee.invokes) : NOTHING;
    if (invoked.count) {
        update_set passed = self->result->leaks;
        for (uint32_t i = 0; i < site->count; i++)
            passed = both(self, passed, site->arguments[i]);
        leak(self, invoke(self, invoked, passed));
    }
    if (!site->arguments && callee.invokes.count) act_outside(self, image, method->token);
    leak(self, substitute(self, site, callee.leaks));
    program->depth--;
    return substitute(self, site, callee.results);
}

static void show_delegates(update_program *program, const update_static *field, update_side side);

static bool returns_nothing(const update_method *method)
{
    meta_cursor signature =
        meta_cursor_at(meta_signature(update_image_of(method->assembly, method->side), method->token));
    meta_read_method_header(&signature);
    return meta_read_element(&signature) == META_ELEMENT_VOID;
}

/* What the static's initializer left in it, or further inside. Nothing if the app may have put others there,
 * as in an event or a list of handlers. */
static update_set delegates_in(walker *self, const update_static *field, bool is_inside)
{
    update_side side = self->method->side;
    if (field->presence != UPDATE_ARRIVES && update_find_other_store(self->program, field)) return NOTHING;
    show_delegates(self->program, field, side);
    UPDATE_EACH(item, field->delegates[side])
    if (is_inside && returns_nothing(self->program->methods.items[*item >> ORIGIN_SHIFT])) return NOTHING;
    return field->delegates[side];
}

static update_set invoke(walker *self, update_set delegate, update_set arguments)
{
    update_set result = NOTHING;
    UPDATE_EACH(item, delegate)
    {
        uint32_t number = *item >> ORIGIN_SHIFT;
        unsigned kind = *item & KIND_MASK;
        if (kind == FUNCTION) {
            call site = {.any = arguments};
            result = both(self, result, apply(self, self->program->methods.items[number], &site, true));
        } else if (kind == ARGUMENT) {
            grow(self, &self->result->invokes, update_set_of(self->program, *item));
        } else if (kind == STATIC) {
            const update_static *field = self->program->statics.items[number];
            update_side side = self->method->side;
            update_set known = delegates_in(self, field, *item & INSIDE);
            call site = {.any = arguments, .target = origin(self, number, STATIC | INSIDE)};
            UPDATE_EACH(function, known)
            result = both(self, result,
                          apply(self, self->program->methods.items[*function >> ORIGIN_SHIFT], &site, true));
            if (!known.count && (!(*item & LEAKED) || field->is_container))
                act_outside(self, update_image_of(field->assembly, side), field->tokens[side]);
        }
    }
    return result;
}

static update_set call_library(walker *self, meta_token method, const call *site, unsigned facts)
{
    meta_cursor signature = meta_cursor_at(meta_signature(self->image, method));
    meta_method_header header = meta_read_method_header(&signature);
    bool has_this = site->count > header.parameter_count;
    meta_cursor result_type = signature;
    if (meta_read_element(&result_type) == META_ELEMENT_BYREF) facts |= UPDATE_CALL_VIEWS;

    update_set inside = NOTHING, returned = NOTHING;
    for (uint32_t i = 0; i < site->count; i++)
        inside = both(self, inside, load_from(self, site->arguments[i], false));
    for (uint32_t i = 0; i < site->count; i++) {
        update_set argument = site->arguments[i];
        bool is_first = i == 0 && !site->makes_object;
        if (facts & (is_first ? UPDATE_CALL_CHANGES_FIRST : UPDATE_CALL_CHANGES_REST))
            change(self, view_of(self, argument), true);
        if (has_this && i == 0) continue;
        meta_skip_type(&signature);
        meta_cursor type = signature;
        if (update_is_callback_type(self->image, type)) {
            returned = both(self, returned, invoke(self, argument, inside));
        } else if (meta_read_element(&type) == META_ELEMENT_BYREF && !(facts & UPDATE_CALL_VIEWS)) {
            change(self, argument, true);
            if (i && !update_is_plain_type(self->image, type))
                hand_back(self, argument, load_from(self, site->arguments[0], false));
        }
        if (site->makes_object || (facts & UPDATE_CALL_CHANGES_FIRST && !is_first)) leak(self, argument);
    }
    leak(self, returned);
    if (facts & UPDATE_CALL_VIEWS && site->count) return view_of(self, site->arguments[0]);
    if (!site->makes_object && !(facts & UPDATE_CALL_COPIES)) return both(self, inside, self->result->leaks);
    /* The new object holds what its arguments did. */
    leak(self, inside);
    return NOTHING;
}

/* The one that takes an object and a function pointer. */
static bool is_delegate_constructor(meta_cursor signature)
{
    return meta_read_method_header(&signature).parameter_count == 2 &&
           meta_read_element(&signature) == META_ELEMENT_VOID &&
           meta_read_element(&signature) == META_ELEMENT_OBJECT &&
           meta_read_element(&signature) == META_ELEMENT_I;
}

/* For a new object. An iterator's body runs when something goes over it, and a finalizer at some time. Other
 * callbacks are trusted to only read. Gives its Dispose, which goes with the object as a delegate's method
 * does. */
static update_set follow_callbacks(walker *self, meta_token type)
{
    update_methods callbacks = update_callbacks(self->program, self->method, type);
    update_set disposers = NOTHING;
    for (uint32_t i = 0; i < callbacks.count; i++) {
        update_method *callback = callbacks.items[i];
        const char *name = update_name_of_method(callback);
        if (manifest_is_named(name, MANIFEST_NAMES_DISPOSE))
            disposers = both(self, disposers, origin(self, callback->number, FUNCTION));
        else if (manifest_is_named(name, MANIFEST_NAMES_MOVE_NEXT) || strcmp(name, "Finalize") == 0)
            apply(self, callback, &(call){.makes_object = true}, true);
        else
            self->result->effects.may_be_edited |= callback->reaches_edit;
    }
    return disposers;
}

/* At the end of a `using` block. A struct's type is in the prefix. */
static void dispose(walker *self, const update_op *op, update_set object)
{
    const il_instruction *prefix = &op[-1].instruction;
    if (prefix->opcode->action == IL_PREFIX && prefix->opcode->operand == IL_OPERAND_TOKEN)
        object = both(self, object, follow_callbacks(self, (meta_token)prefix->integer));
    UPDATE_EACH(item, object)
    {
        update_method *method =
            (*item & KIND_MASK) == FUNCTION ? self->program->methods.items[*item >> ORIGIN_SHIFT] : NULL;
        if (method && manifest_is_named(update_name_of_method(method), MANIFEST_NAMES_DISPOSE))
            apply(self, method, &(call){.any = view_of(self, object)}, true);
    }
}

/* Looking through the lists takes long, and most calls are to the same few methods. */
static unsigned facts_of(const walker *self, meta_token method)
{
    if (meta_token_table(method) != META_TABLE_MEMBERREF || !meta_token_exists(self->image, method)) return 0;
    uint8_t **known = &self->method->assembly->library_calls[self->method->side];
    if (!*known)
        *known =
            BASE_NEW_ARRAY(&self->program->arena, uint8_t, meta_row_count(self->image, META_TABLE_MEMBERREF));
    uint8_t *facts = &(*known)[meta_token_row(method) - 1]; /* One more than they are. */
    if (!*facts) *facts = (uint8_t)(update_library_call(self->image, method) + 1);
    return *facts - 1U;
}

static update_set call_outside(walker *self, meta_token method, const call *site)
{
    unsigned facts = facts_of(self, method);
    meta_token type = meta_type_definition(self->image, meta_cell(self->image, method, META_MEMBERREF_CLASS));
    bool is_unseen = self->program->is_partial && !update_is_library_type(self->image, type);
    if (!(facts & UPDATE_CALL_STAYS_INSIDE) && !is_unseen) act_outside(self, self->image, method);
    return call_library(self, method, site, facts);
}

static update_set walk_call(walker *self, const update_op *op, const update_set *operands)
{
    il_action action = op->instruction.opcode->action;
    meta_token token = (meta_token)op->instruction.integer, method = token;
    if (meta_token_table(token) == META_TABLE_METHODSPEC)
        method = meta_cell(self->image, token, META_METHODSPEC_METHOD);
    meta_cursor signature = meta_cursor_at(meta_signature(self->image, method));
    call site = {operands, op->pops, action == IL_NEW_OBJECT, NOTHING, NOTHING};
    if (site.makes_object && is_delegate_constructor(signature)) {
        leak(self, operands[0]);
        return operands[1];
    }
    const update_methods *callees =
        update_callees(self->program, self->method, token, action == IL_CALL_VIRTUAL);
    const update_method *first = callees->count ? callees->items[0] : NULL;
    update_set result = NOTHING;
    bool is_invoke = action == IL_CALL_VIRTUAL && strcmp(meta_name(self->image, method), "Invoke") == 0 &&
                     (first ? meta_flags(update_image_of(first->assembly, first->side), first->token) >> 16 &
                                  META_IMPL_CODE_TYPE_MASK
                            : facts_of(self, method) & UPDATE_CALL_STAYS_INSIDE);
    if (is_invoke) {
        for (uint32_t i = 1; i < site.count; i++)
            result = both(self, result, operands[i]);
        result = both(self, result, invoke(self, operands[0], result));
    } else if (!first) {
        if (site.count == 1 && manifest_is_named(meta_name(self->image, method), MANIFEST_NAMES_DISPOSE))
            dispose(self, op, operands[0]);
        result = call_outside(self, method, &site);
    }
    bool is_indirect = callees == self->program->creatable[self->method->side];
    for (uint32_t i = 0; !is_invoke && i < callees->count; i++)
        result = both(self, result, apply(self, callees->items[i], &site, is_indirect));
    /* A constructor's results are its object's disposers, and its base class's are among them. */
    if (site.makes_object) return first ? result : NOTHING;
    if (first && strcmp(meta_name(self->image, method), ".ctor") == 0 && self->method == self->result &&
        strcmp(update_name_of_method(self->method), ".ctor") == 0)
        grow(self, &self->result->results, result);
    meta_read_method_header(&signature);
    return update_is_plain_type(self->image, signature) ? NOTHING : result;
}

static update_set walk_function(walker *self, const update_op *op)
{
    const update_methods *callees =
        update_callees(self->program, self->method, (meta_token)op->instruction.integer,
                       op->instruction.opcode->action == IL_VIRTUAL_FUNCTION);
    meta_token token = (meta_token)op->instruction.integer;
    if (meta_token_table(token) == META_TABLE_METHODSPEC)
        token = meta_cell(self->image, token, META_METHODSPEC_METHOD);
    update_set functions = NOTHING;
    for (uint32_t i = 0; i < callees->count; i++)
        functions = both(self, functions, origin(self, callees->items[i]->number, FUNCTION));
    if (callees->count || facts_of(self, token) & UPDATE_CALL_STAYS_INSIDE) return functions;
    /* It has no body here, so it counts as acting outside if it is ever invoked. */
    return origin(self, update_outside_method(self->program, self->method, token)->number, FUNCTION);
}

/* ---- Instructions ---- */

static update_set walk_static(walker *self, const update_op *op, const update_set *operands)
{
    il_action action = op->instruction.opcode->action;
    update_side side = self->method->side;
    update_static *field =
        update_static_at(self->program, self->method->assembly, side, (meta_token)op->instruction.integer);
    if (!field) return NOTHING;
    if (action != IL_STORE_FIELD) {
        grow(self, &self->result->effects.reads, update_set_of(self->program, field->number));
        return action == IL_LOAD_FIELD ? read_static(self, field->number)
                                       : origin(self, field->number, STATIC_ADDRESS);
    }
    note_store(self, field->number);
    update_set held = both(self, operands[0], self->result->leaks);
    UPDATE_EACH(item, held)
    if ((*item & KIND_MASK) == FUNCTION)
        grow(self, &field->delegates[side], update_set_of(self->program, *item));
    return NOTHING;
}

static bool has_plain_type(const walker *self, const update_op *op)
{
    const il_opcode *opcode = op->instruction.opcode;
    if (opcode->operand != IL_OPERAND_TOKEN) return !strstr(opcode->text, "ref");
    if (opcode->action != IL_LOAD_FIELD) return false;
    meta_cursor type = meta_cursor_at(meta_signature(self->image, (meta_token)op->instruction.integer));
    meta_read_byte(&type);
    return update_is_plain_type(self->image, type);
}

/* Gives the origins of what the instruction pushes. */
static update_set walk_op(walker *self, const update_op *op, const update_set *operands)
{
    const il_instruction *instruction = &op->instruction;
    il_action action = instruction->opcode->action;
    meta_token token = (meta_token)instruction->integer;
    uint32_t place = 2 * (uint32_t)instruction->integer + (instruction->opcode->flags & IL_LOCAL);
    if (action >= IL_LOAD_FIELD && action <= IL_FIELD_ADDRESS && instruction->opcode->flags & IL_STATIC)
        return walk_static(self, op, operands);
    if (action == IL_CALL || action == IL_CALL_VIRTUAL || action == IL_HANDLE)
        self->result->effects.is_edited |= update_reflects_edit(self->program, self->method, token);
    self->result->effects.is_edited |= update_dispatches_anew(self->program, self->method, action, token);
    if (action == IL_CALL || action == IL_CALL_VIRTUAL)
        self->result->effects.may_be_edited |= update_may_reflect_edit(self->program, self->method, token);
    if (action == IL_CLEAR_OBJECT) follow_callbacks(self, token);
    switch (action) {
    case IL_LOAD_VARIABLE: return read_variable(self, place);
    case IL_STORE_VARIABLE: grow(self, variable(self, place), operands[0]); return NOTHING;
    case IL_VARIABLE_ADDRESS: variable(self, place); return origin(self, place, VARIABLE_ADDRESS);
    case IL_LOAD:
    case IL_LOAD_ELEMENT:
    case IL_LOAD_FIELD:
        return has_plain_type(self, op) ? NOTHING : load_from(self, operands[0], action == IL_LOAD_FIELD);
    case IL_STORE:
    case IL_STORE_ELEMENT:
    case IL_STORE_FIELD:
    case IL_COPY_OBJECT:
    case IL_CLEAR_OBJECT:
    case IL_COPY_BLOCK:
    case IL_FILL_BLOCK:
        change(self, operands[0], action != IL_STORE_FIELD);
        if (op->pops > 1) leak(self, operands[op->pops - 1]);
        return NOTHING;
    case IL_BINARY: return both(self, operands[0], operands[1]);
    case IL_DUPLICATE:
    case IL_CONVERT:
    case IL_ELEMENT_ADDRESS:
    case IL_FIELD_ADDRESS:
    case IL_BOX:
    case IL_UNBOX:
    case IL_UNBOX_ANY:
    case IL_CAST:
    case IL_IS_INSTANCE:
    case IL_TYPED_REFERENCE:
    case IL_TYPED_REFERENCE_VALUE: return operands[0];
    case IL_CALL:
    case IL_CALL_VIRTUAL:
    case IL_NEW_OBJECT: return walk_call(self, op, operands);
    case IL_FUNCTION:
    case IL_VIRTUAL_FUNCTION: return walk_function(self, op);
    case IL_CALL_INDIRECT:
        act_outside(self, self->image, self->method->token);
        return invoke(self, operands[op->pops - 1], NOTHING);
    case IL_JUMP_TO_METHOD: act_outside(self, self->image, self->method->token); return NOTHING;
    case IL_RETURN:
        if (op->pops) grow(self, &self->result->results, operands[0]);
        return NOTHING;
    default: return NOTHING;
    }
}

/* Says whether the instruction branches back. */
static bool pass_stack_on(walker *self, uint32_t index, uint32_t depth)
{
    const update_flow *flow = self->flow;
    const il_instruction *instruction = &flow->ops.items[index].instruction;
    bool loops = false;
    for (uint32_t i = 0; i < il_target_count(instruction); i++) {
        uint32_t target = flow->op_at[il_target(&flow->body, instruction, i)];
        uint32_t count = BASE_MIN(depth, flow->ops.items[target].depth);
        loops |= target <= index;
        if (count && !self->joins[target])
            self->joins[target] =
                BASE_NEW_ARRAY(&self->program->arena, update_set, flow->ops.items[target].depth);
        for (uint32_t j = 0; j < count; j++)
            grow(self, &self->joins[target][j], self->stack[j]);
    }
    return loops;
}

/* All the instructions, if the statement is NULL. */
static void walk(walker *self, const update_statement *statement)
{
    const update_flow *flow = self->flow;
    for (bool repeats = true; repeats;) {
        bool loops = false, falls_through = false;
        self->has_grown = false;
        for (uint32_t i = 0; i < (statement ? statement->count : flow->ops.count); i++) {
            uint32_t index = statement ? statement->items[i] : i;
            const update_op *op = &flow->ops.items[index];
            for (uint32_t j = 0; (!falls_through || self->joins[index]) && j < op->depth; j++)
                self->stack[j] = both(self, falls_through ? self->stack[j] : NOTHING,
                                      self->joins[index] ? self->joins[index][j] : NOTHING);
            update_set *operands = &self->stack[op->depth - op->pops], pushed = walk_op(self, op, operands);
            for (uint32_t j = 0; j < op->pushes; j++)
                operands[j] = pushed;
            loops |= pass_stack_on(self, index, op->depth - op->pops + op->pushes);
            falls_through = il_falls_through(op->instruction.opcode);
        }
        repeats = loops && self->has_grown;
    }
}

static walker new_walker(update_program *program, update_method *method, const update_flow *flow)
{
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < flow->ops.count; i++)
        deepest = BASE_MAX(deepest, flow->ops.items[i].depth);
    return (walker){.program = program,
                    .method = method,
                    .result = method,
                    .image = update_image_of(method->assembly, method->side),
                    .flow = flow,
                    .stack = BASE_NEW_ARRAY(&program->arena, update_set, (size_t)deepest + 2),
                    .joins = BASE_NEW_ARRAY(&program->arena, update_set *, flow->ops.count)};
}

/* ---- Methods ---- */

/* Summaries only grow, so equal sizes mean that nothing more was learnt. */
static uint32_t size_of(const update_method *method)
{
    const update_effects *effects = &method->effects;
    return effects->reads.count + effects->stores.count + effects->writes.count + effects->indirect.count +
           (effects->outside != NULL) + effects->is_edited + effects->may_be_edited + method->changes.count +
           method->invokes.count + method->leaks.count + method->results.count;
}

/* A recursive call gets what is known so far, and another round then makes up for that. */
static const update_method *summarize(update_program *program, update_method *method)
{
    program->has_met_cycle |= method->is_being_read;
    if (method->round == program->round) return method;
    const meta_image *image = update_image_of(method->assembly, method->side);
    uint32_t size = size_of(method);
    update_flow flow = {0};
    bool is_own = meta_token_table(method->token) == META_TABLE_METHODDEF;
    bool is_known = is_own && (meta_flags(image, method->token) & META_METHOD_ABSTRACT ||
                               !update_try_read_flow(&program->arena, image, method->token, &flow));
    walker self = new_walker(program, method, &flow);
    method->round = program->round;
    method->is_being_read = true;
    method->effects.is_edited |= method->is_edited;
    method->leaks = NOTHING; /* They are found again, each after the loads that come before it. */
    if (!is_known) act_outside(&self, image, method->token);
    if (strcmp(meta_name(image, method->token), ".ctor") == 0 && is_own)
        grow(&self, &method->results, follow_callbacks(&self, meta_owner(image, method->token)));
    walk(&self, NULL);
    method->is_being_read = false;
    program->has_grown |= size_of(method) > size;
    return method;
}

static update_effects *walk_statements(update_program *program, update_method *method,
                                       const update_statements *body)
{
    update_effects *effects = BASE_NEW_ARRAY(&program->arena, update_effects, body->list.count);
    walker self = new_walker(program, method, &body->flow);
    method->has_shown_delegates = true;
    for (uint32_t i = 0; i < body->list.count; i++) {
        update_method statement = {0};
        self.result = &statement;
        self.variables.count = self.is_exposed.count = 0;
        walk(&self, &body->list.items[i]);
        effects[i] = statement.effects;
    }
    return effects;
}

static void show_delegates(update_program *program, const update_static *field, update_side side)
{
    const meta_image *image = update_image_of(field->assembly, side);
    meta_token token = update_static_constructor(image, meta_owner(image, field->tokens[side]));
    update_method *constructor = token ? update_method_of(program, field->assembly, side, token) : NULL;
    if (!constructor || constructor->has_shown_delegates) return;
    update_statements body = update_cut(&program->arena, image, token);
    walk_statements(program, constructor, &body);
}

update_effects *update_find_effects(update_program *program, update_method *method,
                                    const update_statements *body)
{
    vm_safe_point();
    program->round = BASE_MAX(program->round, 1);
    for (;; program->round++) {
        program->has_met_cycle = program->has_grown = false;
        update_effects *effects = walk_statements(program, method, body);
        if (!program->has_met_cycle || !program->has_grown) return effects;
    }
}
