/* A recursive-descent parser that evaluates as it goes. Over what must not run, such as the branch of a `?:`
 * that is not taken, it goes in the same way with `skips` set. */
#include "debug/values/expression.h"

#include "debug/values/calls.h"
#include "debug/values/members.h"
#include "debug/values/names.h"
#include "debug/values/operators.h"
#include "debug/values/tokens.h"
#include "vm/threads/thread.h"

#include <stdio.h>

enum {
    DEEPEST = 48,
    STACK_FOR_A_LEVEL = 16 << 10,
    MOST_INDEXES = 4,
    MOST_TYPE_ARGUMENTS = 8,
};

typedef struct parser {
    debug_evaluation *evaluation;
    debug_lexer lexer;
    bool skips;
    unsigned depth;
} parser;

/* What has been parsed, but is not read until it is known not to be called or assigned. */
typedef enum operand_kind {
    VALUE,
    NAME,    /* `name`, which may have namespaces before it. */
    MEMBER,  /* value.name */
    ELEMENT, /* value[indexes] */
} operand_kind;

typedef struct operand {
    operand_kind kind;
    debug_value value;
    char name[DEBUG_NAME_SIZE];
    debug_value indexes[MOST_INDEXES];
    uint32_t index_count;
} operand;

static debug_value parse_expression(parser *self);
static void parse_unary(parser *self, operand *result);

static bool has_failed(const parser *self)
{
    return self->evaluation->has_failed;
}

static bool runs(const parser *self)
{
    return !self->skips && !has_failed(self);
}

static bool take(parser *self, const char *token)
{
    return !has_failed(self) && debug_lexer_take(&self->lexer, token);
}

static void fail_here(parser *self, const char *expected)
{
    const debug_lexer *lexer = &self->lexer;
    if (debug_lexer_is(lexer, "=>"))
        debug_fail(self->evaluation, "Lambdas cannot be evaluated");
    else if (lexer->kind == DEBUG_TOKEN_END)
        debug_fail(self->evaluation, "Expected %s at the end", expected);
    else
        debug_fail(self->evaluation, "Expected %s before '%.*s'", expected, (int)(lexer->end - lexer->start),
                   lexer->start);
}

static void expect(parser *self, const char *token)
{
    if (!take(self, token)) fail_here(self, token);
}

static void take_word(parser *self, char name[DEBUG_NAME_SIZE])
{
    const char *start = self->lexer.start + (*self->lexer.start == '@');
    if (self->lexer.kind != DEBUG_TOKEN_WORD) fail_here(self, "a name");
    if (self->lexer.end - start >= DEBUG_NAME_SIZE) debug_fail(self->evaluation, "A name is too long");
    (void)snprintf(name, DEBUG_NAME_SIZE, "%.*s", (int)(self->lexer.end - start), start);
    debug_lexer_advance(&self->lexer);
}

/* Pair it with self->depth--. */
static bool descend(parser *self)
{
    if (++self->depth > DEEPEST || vm_thread_stack_room(vm_thread_current()) < STACK_FOR_A_LEVEL)
        debug_fail(self->evaluation, "The expression is nested too deeply");
    return !has_failed(self);
}

static void refuse_if_passive(parser *self)
{
    if (runs(self) && self->evaluation->is_passive)
        debug_fail(self->evaluation, "That may have side effects");
}

static void append_name(parser *self, char path[DEBUG_NAME_SIZE], const char *separator, const char *name)
{
    size_t length = strlen(path), room = DEBUG_NAME_SIZE - length;
    if ((size_t)snprintf(path + length, room, "%s%s", separator, name) >= room)
        debug_fail(self->evaluation, "A name is too long");
}

/* ---- Types ---- */

static vm_class *parse_type(parser *self);

static vm_class *checked(parser *self, vm_class *type, const base_error *error)
{
    return (type ? debug_type(self->evaluation, type) : debug_fail_with(self->evaluation, error)).type;
}

/* Adds them to the list, and their count to the name. */
static void parse_type_arguments(parser *self, char name[DEBUG_NAME_SIZE], vm_class **arguments,
                                 uint32_t *count)
{
    uint32_t first = *count;
    do {
        vm_class *argument = parse_type(self);
        if (*count == MOST_TYPE_ARGUMENTS) debug_fail(self->evaluation, "There are too many type arguments");
        if (!has_failed(self)) arguments[(*count)++] = argument;
    } while (take(self, ","));
    /* The first half of ">>" closes this list. */
    if (*self->lexer.start == '>') self->lexer.end = self->lexer.start + 1;
    expect(self, ">");
    append_name(self, name, "`", (char[]){(char)('0' + *count - first), '\0'});
}

static vm_class *instantiate(parser *self, vm_class *type, const char *name, vm_class **arguments,
                             uint32_t count)
{
    if (!runs(self)) return NULL;
    if (!type) return debug_fail(self->evaluation, "There is no type %s here", name).type;
    base_error error;
    const vm_class_list *list = count ? vm_class_list_of(arguments, count, &error) : NULL;
    if (count) type = list ? vm_class_instantiate(type->definition, list, &error) : NULL;
    if (type && count && !vm_class_check_constraints(type, &error)) type = NULL;
    return checked(self, type, &error);
}

static vm_class *parse_named_type(parser *self)
{
    char path[DEBUG_NAME_SIZE] = "", name[DEBUG_NAME_SIZE];
    vm_class *type = NULL, *arguments[MOST_TYPE_ARGUMENTS];
    uint32_t count = 0;
    do {
        take_word(self, name);
        if (take(self, "<")) parse_type_arguments(self, name, arguments, &count);
        append_name(self, path, *path ? "." : "", name);
        if (runs(self))
            type = type ? debug_find_nested_type(type, name) : debug_find_type(self->evaluation, path);
    } while (take(self, "."));
    return instantiate(self, type, path, arguments, count);
}

/* Whether a '?' makes a type nullable, and does not start the rest of a conditional. */
static bool is_at_nullable_mark(const parser *self)
{
    debug_lexer ahead = self->lexer;
    return debug_lexer_take(&ahead, "?") && strchr(")>,", *ahead.start);
}

static vm_class *parse_type(parser *self)
{
    vm_class *type = descend(self) ? parse_named_type(self) : NULL;
    self->depth--;
    base_error error;
    if (is_at_nullable_mark(self) && take(self, "?") && type && vm_class_is(type, VM_CLASS_VALUE_TYPE)) {
        const vm_class_list *list = vm_class_list_of(&type, 1, &error);
        type = checked(self, list ? vm_class_instantiate(vm_known.nullable, list, &error) : NULL, &error);
    }
    for (debug_lexer ahead = self->lexer; debug_lexer_take(&ahead, "[") && debug_lexer_take(&ahead, "]");) {
        self->lexer = ahead;
        if (type) type = checked(self, vm_class_vector_of(type, &error), &error);
    }
    return type;
}

/* C#'s rule: "(T)" is a cast if what follows can only start an operand, or if T is a keyword. */
static bool is_at_cast(const parser *self)
{
    debug_evaluation trial = {0};
    parser ahead = {&trial, self->lexer, true, self->depth};
    char first[DEBUG_NAME_SIZE];
    if (!take(&ahead, "(")) return false;
    take_word(&(parser){.evaluation = &trial, .lexer = ahead.lexer}, first);
    parse_type(&ahead);
    if (!take(&ahead, ")")) return false;
    const debug_lexer *next = &ahead.lexer;
    if (next->kind == DEBUG_TOKEN_WORD) return !debug_lexer_is(next, "is") && !debug_lexer_is(next, "as");
    if (debug_lexer_is(next, "-") || debug_lexer_is(next, "+"))
        return debug_keyword_type(first) &&
               !memchr(self->lexer.start, '.', (size_t)(next->start - self->lexer.start));
    return next->kind == DEBUG_TOKEN_LITERAL || debug_lexer_is(next, "(") || debug_lexer_is(next, "!") ||
           debug_lexer_is(next, "~");
}

/* ---- Names ---- */

static bool find_variable(debug_evaluation *evaluation, const char *name, debug_value *value)
{
    bool names_subject = strcmp(name, "$") == 0 || (!evaluation->scope && strcmp(name, "this") == 0);
    if (evaluation->subject && names_subject)
        *value = *evaluation->subject;
    else if (evaluation->exception && strcmp(name, "$exception") == 0)
        *value = debug_reference(evaluation->exception);
    else
        return debug_find_local(evaluation, name, value);
    return true;
}

static bool has_method(debug_value receiver, const char *name)
{
    return debug_next_method(&(debug_method_walk){.class = debug_actual(receiver).type, .name = name});
}

/* `this`, or one of the types around the scope, if it has such a member. */
static bool find_receiver(debug_evaluation *evaluation, const char *name, bool is_called,
                          debug_value *receiver)
{
    bool found = find_variable(evaluation, "this", receiver);
    for (vm_class *type = debug_home_type(evaluation);; type = debug_enclosing_type(type)) {
        if (found && (debug_has_member(*receiver, name) || (is_called && has_method(*receiver, name))))
            return true;
        if (!type) return false;
        *receiver = (debug_value){.type = type, .is_type = true};
        found = !vm_class_is(type, VM_CLASS_OPEN | VM_CLASS_SHARED);
    }
}

/* Leaves it a NAME if it can only be a namespace. */
static void resolve(parser *self, operand *target, bool is_called)
{
    debug_evaluation *evaluation = self->evaluation;
    if (!runs(self)) return;
    vm_class *type = NULL;
    bool is_simple = target->kind == NAME && !strchr(target->name, '.');
    if (is_simple && find_variable(evaluation, target->name, &target->value))
        target->kind = VALUE;
    else if (is_simple && find_receiver(evaluation, target->name, is_called, &target->value))
        target->kind = MEMBER;
    else if (target->kind == NAME)
        type = debug_find_type(evaluation, target->name);
    else if (target->kind == MEMBER && target->value.is_type &&
             !debug_has_member(target->value, target->name))
        type = debug_find_nested_type(target->value.type, target->name);
    if (type) *target = (operand){.value = debug_type(evaluation, type)};
}

static debug_value fail_on_name(parser *self, const operand *unknown)
{
    const debug_scope *scope = self->evaluation->scope;
    return debug_fail(self->evaluation, "There is no '%s' here%s", unknown->name,
                      scope && !scope->variables ? ". The variables of this call cannot be read" : "");
}

/* It may be a type. */
static debug_value read_receiver(parser *self, operand *source)
{
    resolve(self, source, false);
    if (!runs(self)) return (debug_value){0};
    switch (source->kind) {
    case NAME: return fail_on_name(self, source);
    case MEMBER: return debug_member(self->evaluation, source->value, source->name);
    case ELEMENT: return debug_element(self->evaluation, source->value, source->indexes, source->index_count);
    default: return source->value;
    }
}

static debug_value read_value(parser *self, operand *source)
{
    debug_value value = read_receiver(self, source);
    return value.is_type
               ? debug_fail(self->evaluation, "%s is a type, not a value", debug_name_of(value.type).text)
               : value;
}

/* ---- Primary expressions ---- */

static uint32_t parse_arguments(parser *self, debug_value *arguments, uint32_t most, const char *closer)
{
    uint32_t count = 0;
    if (*closer == ')' && take(self, closer)) return 0;
    do {
        bool is_by_reference = take(self, "ref") || take(self, "out") || take(self, "in");
        debug_value value = parse_expression(self);
        if (count == most) debug_fail(self->evaluation, "There are too many arguments");
        if (!has_failed(self))
            arguments[count++] = is_by_reference ? value : debug_copy(self->evaluation, value);
    } while (take(self, ","));
    expect(self, closer);
    return count;
}

static debug_value parse_call(parser *self, operand *callee)
{
    debug_value arguments[DEBUG_MOST_ARGUMENTS];
    resolve(self, callee, true);
    uint32_t count = parse_arguments(self, arguments, BASE_COUNT(arguments), ")");
    refuse_if_passive(self);
    if (!runs(self)) return (debug_value){0};
    if (callee->kind == MEMBER &&
        (has_method(callee->value, callee->name) || !debug_has_member(callee->value, callee->name)))
        return debug_call_named(self->evaluation, callee->value, callee->name, arguments, count);
    debug_value value = read_value(self, callee), actual = debug_actual(value);
    if (!has_failed(self) && actual.type && !vm_class_is(actual.type, VM_CLASS_DELEGATE))
        debug_fail(self->evaluation, "A value of type %s cannot be called", debug_name_of(actual.type).text);
    return debug_call_named(self->evaluation, value, "Invoke", arguments, count);
}

static debug_value parse_new(parser *self)
{
    debug_value arguments[DEBUG_MOST_ARGUMENTS];
    vm_class *type = parse_type(self);
    expect(self, "(");
    uint32_t count = parse_arguments(self, arguments, BASE_COUNT(arguments), ")");
    refuse_if_passive(self);
    return runs(self) ? debug_construct(self->evaluation, type, arguments, count) : (debug_value){0};
}

static debug_value parse_type_operator(parser *self, bool is_default)
{
    expect(self, "(");
    vm_class *type = parse_type(self);
    expect(self, ")");
    if (!runs(self)) return (debug_value){0};
    return is_default ? debug_zero(self->evaluation, type) : debug_made(self->evaluation, obj_type_of(type));
}

static debug_value parse_base(parser *self)
{
    debug_value this;
    if (!debug_lexer_is(&self->lexer, ".") && !debug_lexer_is(&self->lexer, "[")) fail_here(self, ". or [");
    if (!runs(self)) return (debug_value){0};
    if (!find_variable(self->evaluation, "this", &this) || !this.type || !this.type->parent)
        return debug_fail(self->evaluation, "There is no 'base' here");
    return (debug_value){
        .type = this.type->parent, .slot.object = debug_box(self->evaluation, this), .is_base = true};
}

/* Without a '(' after it, it is a name like any other. */
static bool take_nameof(parser *self)
{
    debug_lexer ahead = self->lexer;
    return debug_lexer_take(&ahead, "nameof") && debug_lexer_is(&ahead, "(") && take(self, "nameof");
}

static debug_value parse_nameof(parser *self)
{
    bool skipped_before = self->skips;
    operand named;
    expect(self, "(");
    self->skips = true;
    parse_unary(self, &named);
    self->skips = skipped_before;
    expect(self, ")");
    if (named.kind != NAME && named.kind != MEMBER) debug_fail(self->evaluation, "nameof takes a name");
    return runs(self) ? debug_made(self->evaluation, obj_string_from_utf8(named.name)) : (debug_value){0};
}

static void parse_primary(parser *self, operand *result)
{
    *result = (operand){0};
    bool is_true = debug_lexer_is(&self->lexer, "true"), is_default = debug_lexer_is(&self->lexer, "default");
    if (self->lexer.kind == DEBUG_TOKEN_LITERAL) {
        result->value = debug_literal(self->evaluation, &self->lexer);
        debug_lexer_advance(&self->lexer);
    } else if (take(self, "(")) {
        result->value = parse_expression(self);
        expect(self, ")");
    } else if (take(self, "true") || take(self, "false")) {
        result->value = debug_boolean(is_true);
    } else if (take(self, "typeof") || take(self, "default")) {
        result->value = parse_type_operator(self, is_default);
    } else if (take(self, "base")) {
        result->value = parse_base(self);
    } else if (take_nameof(self)) {
        result->value = parse_nameof(self);
    } else if (take(self, "new")) {
        result->value = parse_new(self);
    } else if (self->lexer.kind != DEBUG_TOKEN_WORD) {
        fail_here(self, "an expression");
    } else if (!take(self, "null")) {
        result->kind = NAME;
        take_word(self, result->name);
    }
}

static void parse_member(parser *self, operand *result)
{
    char name[DEBUG_NAME_SIZE];
    take_word(self, name);
    resolve(self, result, false);
    if (result->kind == NAME && runs(self)) {
        append_name(self, result->name, ".", name);
        return;
    }
    *result = (operand){MEMBER, .value = read_receiver(self, result)};
    memcpy(result->name, name, sizeof name);
}

static void parse_element(parser *self, operand *result)
{
    *result = (operand){ELEMENT, .value = read_value(self, result)};
    if (!take(self, "^")) {
        result->index_count = parse_arguments(self, result->indexes, MOST_INDEXES, "]");
        return;
    }
    debug_value distance = parse_expression(self);
    expect(self, "]");
    if (!runs(self)) return;
    const char *length = debug_has_member(result->value, "Length") ? "Length" : "Count";
    result->indexes[result->index_count++] =
        debug_binary(self->evaluation, "-", debug_member(self->evaluation, result->value, length), distance);
}

/* Whether a '<' opens type arguments that a member follows, as in Pool<Bullet>.Count, and is no comparison.
 */
static bool is_at_generic_receiver(const parser *self)
{
    debug_evaluation trial = {0};
    parser ahead = {&trial, self->lexer, true, self->depth};
    char name[DEBUG_NAME_SIZE] = "";
    vm_class *arguments[MOST_TYPE_ARGUMENTS];
    if (!take(&ahead, "<")) return false;
    parse_type_arguments(&ahead, name, arguments, &(uint32_t){0});
    return take(&ahead, ".");
}

static void parse_generic_receiver(parser *self, operand *result)
{
    vm_class *type = NULL, *arguments[MOST_TYPE_ARGUMENTS];
    uint32_t count = 0;
    parse_type_arguments(self, result->name, arguments, &count);
    if (runs(self) && result->kind == NAME)
        type = debug_find_type(self->evaluation, result->name);
    else if (runs(self) && result->value.is_type && !result->value.type->arguments)
        type = debug_find_nested_type(result->value.type, result->name);
    type = instantiate(self, type, result->name, arguments, count);
    *result = (operand){.value = {.type = type, .is_type = type != NULL}};
}

static void parse_postfix(parser *self, operand *result)
{
    bool skipped_before = self->skips;
    for (parse_primary(self, result);;) {
        if (debug_lexer_is(&self->lexer, "?.") || debug_lexer_is(&self->lexer, "?[")) {
            debug_value value = read_value(self, result);
            *result = (operand){.value = debug_is_upcast(value) ? value : debug_actual(value)};
            self->skips |= debug_is_null(&result->value);
        }
        if ((result->kind == NAME || result->kind == MEMBER) && is_at_generic_receiver(self) &&
            take(self, "<"))
            parse_generic_receiver(self, result);
        else if (take(self, ".") || take(self, "?."))
            parse_member(self, result);
        else if (take(self, "[") || take(self, "?["))
            parse_element(self, result);
        else if (take(self, "("))
            *result = (operand){.value = parse_call(self, result)};
        else if (!take(self, "!"))
            break;
    }
    if (self->skips != skipped_before) *result = (operand){0};
    self->skips = skipped_before;
}

/* ---- Operators ---- */

static void parse_prefixed(parser *self, operand *result)
{
    char symbol = *self->lexer.start;
    bool is_cast = is_at_cast(self);
    if (!is_cast && !take(self, "-") && !take(self, "+") && !take(self, "!") && !take(self, "~")) {
        parse_postfix(self, result);
        return;
    }
    vm_class *type = is_cast && take(self, "(") ? parse_type(self) : NULL;
    if (is_cast) expect(self, ")");
    parse_unary(self, result);
    debug_value value = read_value(self, result);
    if (runs(self))
        value = is_cast ? debug_convert(self->evaluation, value, type, true)
                        : debug_unary(self->evaluation, symbol, value);
    *result = (operand){.value = value};
}

static void parse_unary(parser *self, operand *result)
{
    *result = (operand){0};
    if (descend(self)) parse_prefixed(self, result);
    self->depth--;
}

typedef struct binary_operator {
    char symbol[4];
    int precedence;
} binary_operator;

/* NULL if the current token is none. */
static const binary_operator *operator_at(const debug_lexer *lexer)
{
    static const binary_operator operators[] = {
        {"??", 1},  {"||", 2}, {"&&", 3}, {"|", 4},  {"^", 5},  {"&", 6},  {"==", 7}, {"!=", 7},
        {"<", 8},   {"<=", 8}, {">", 8},  {">=", 8}, {"is", 8}, {"as", 8}, {"<<", 9}, {">>", 9},
        {">>>", 9}, {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11},
    };
    for (size_t i = 0; i < BASE_COUNT(operators); i++)
        if (debug_lexer_is(lexer, operators[i].symbol)) return &operators[i];
    return NULL;
}

static debug_value parse_type_test(parser *self, debug_value value, bool is_conversion)
{
    bool is_negated = !is_conversion && take(self, "not");
    debug_value actual = debug_actual(value);
    if (!is_conversion && take(self, "null")) return debug_boolean(debug_is_null(&actual) != is_negated);
    vm_class *type = parse_type(self);
    if (!runs(self)) return (debug_value){0};
    bool is = debug_is_instance(value, type);
    if (!is_conversion) return debug_boolean(is != is_negated);
    return is ? debug_convert(self->evaluation, value, type, true) : (debug_value){0};
}

static void parse_binary(parser *self, int least_precedence, operand *result);

static debug_value parse_right(parser *self, const binary_operator *op, debug_value left)
{
    if (op->symbol[1] == 's') return parse_type_test(self, left, op->symbol[0] == 'a');
    bool is_lazy = op->precedence <= 3, is_logical = is_lazy && op->symbol[0] != '?', is_decided = false;
    if (runs(self) && is_lazy) {
        debug_value actual = debug_actual(left);
        is_decided = is_logical ? debug_truth(self->evaluation, left) == (op->symbol[0] == '|')
                                : !debug_is_null(&actual);
    }
    bool skipped_before = self->skips;
    self->skips |= is_decided;
    operand other;
    parse_binary(self, op->precedence + 1, &other);
    debug_value right = read_value(self, &other);
    self->skips = skipped_before;
    if (!runs(self) || is_decided) return left;
    if (is_logical) return debug_boolean(debug_truth(self->evaluation, right));
    return is_lazy ? right : debug_binary(self->evaluation, op->symbol, left, right);
}

static void parse_binary(parser *self, int least_precedence, operand *result)
{
    parse_unary(self, result);
    for (const binary_operator *op;
         (op = operator_at(&self->lexer)) && op->precedence >= least_precedence && take(self, op->symbol);)
        *result =
            (operand){.value = parse_right(self, op, debug_copy(self->evaluation, read_value(self, result)))};
}

static debug_value parse_conditional(parser *self, debug_value condition)
{
    bool skipped_before = self->skips, holds = runs(self) && debug_truth(self->evaluation, condition);
    self->skips = skipped_before || !holds;
    debug_value first = parse_expression(self);
    expect(self, ":");
    self->skips = skipped_before || holds;
    debug_value second = parse_expression(self);
    self->skips = skipped_before;
    return holds ? first : second;
}

/* `symbol` is that of a compound assignment's operator, or empty. */
static debug_value assign(parser *self, operand *target, const char *symbol, debug_value value)
{
    debug_evaluation *evaluation = self->evaluation;
    refuse_if_passive(self);
    resolve(self, target, false);
    if (*symbol && runs(self)) {
        debug_value current = read_value(self, target);
        value = debug_binary(evaluation, symbol, current, value);
        bool is_narrow = debug_is_number(current.type) && current.type->size < sizeof(int32_t);
        if (is_narrow && value.type == vm_known.int32)
            value = debug_convert(evaluation, value, current.type, true);
    }
    if (!runs(self)) return (debug_value){0};
    if (target->kind == MEMBER)
        debug_set_member(evaluation, target->value, target->name, value);
    else if (target->kind == ELEMENT)
        debug_set_element(evaluation, target->value, target->indexes, target->index_count, value);
    else
        debug_assign(evaluation, read_value(self, target), value);
    return read_value(self, target);
}

static debug_value parse_assignment(parser *self)
{
    operand left;
    parse_binary(self, 1, &left);
    const debug_lexer next = self->lexer;
    bool is_compound = next.end - next.start == 2 && next.start[1] == '=' && strchr("+-*/%&|^", *next.start);
    if (is_compound) debug_lexer_advance(&self->lexer);
    if (is_compound || take(self, "="))
        return assign(self, &left, (char[]){is_compound ? *next.start : '\0', '\0'}, parse_expression(self));
    debug_value value = read_value(self, &left);
    return take(self, "?") ? parse_conditional(self, value) : value;
}

static debug_value parse_expression(parser *self)
{
    debug_value value = descend(self) ? parse_assignment(self) : (debug_value){0};
    self->depth--;
    return value;
}

static debug_value parse(debug_evaluation *evaluation, const char *text, bool skips)
{
    if (strlen(text) > DEBUG_LONGEST_EXPRESSION) debug_fail(evaluation, "The expression is too long");
    parser self = {evaluation, debug_lexer_start(text), skips, 0};
    debug_value value = parse_expression(&self);
    take(&self, ";");
    if (self.lexer.kind != DEBUG_TOKEN_END) fail_here(&self, "an operator");
    return evaluation->has_failed ? (debug_value){0} : value;
}

bool debug_check_expression(const char *text, base_error *error)
{
    debug_evaluation trial = {0};
    parse(&trial, text, true);
    return !trial.has_failed || base_fail(error, BASE_ERROR_ARGUMENT, "%s", trial.error.message);
}

debug_value debug_evaluate(debug_evaluation *self, const char *text)
{
    parse(self, text, true);
    return parse(self, text, false);
}
