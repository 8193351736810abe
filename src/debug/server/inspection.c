/* The requests that look at the program. Those that may run its code are jobs (control/suspension.h), and a
 * job has its own copy of all that it uses, since it may outlive its request. */
#include "base/file.h"
#include "debug/control/breakpoints.h"
#include "debug/control/frames.h"
#include "debug/control/suspension.h"
#include "debug/server/session.h"
#include "debug/values/display.h"
#include "debug/values/expression.h"
#include "debug/values/members.h"
#include "debug/values/names.h"
#include "vm/types/name.h"

enum {
    MOST_ELEMENTS = 1000, /* In one response. */
};

/* Something that the client can expand. It is a root block. */
typedef struct container {
    bool is_locals;
    debug_value value;
    debug_frame frame; /* Its method is NULL if there is none. */
    char *path;        /* An expression that gives it, or NULL. */
} container;

typedef BASE_VECTOR(container *) containers;

typedef struct call_stack {
    uint32_t thread, first, count;
} call_stack;

/* The client's number for an item is its index, plus the count of all that have been forgotten, plus one. */
static struct {
    debug_frames frames;
    BASE_VECTOR(call_stack) stacks;
    containers containers;
    uint32_t frames_forgotten, containers_forgotten;
} known;

static void free_containers(containers *list)
{
    for (uint32_t i = 0; i < list->count; i++) {
        base_free(list->items[i]->path);
        gc_root_free(list->items[i]);
    }
    BASE_VECTOR_FREE(*list);
}

void debug_forget_inspected(void)
{
    known.frames_forgotten = (known.frames_forgotten + known.frames.count) % (INT32_MAX / 2);
    known.containers_forgotten = (known.containers_forgotten + known.containers.count) % (INT32_MAX / 2);
    BASE_VECTOR_FREE(known.frames);
    BASE_VECTOR_FREE(known.stacks);
    free_containers(&known.containers);
}

void debug_forget_stacks(void)
{
    known.stacks.count = 0;
}

/* Gives its place in the list, plus one; or 0. */
static uint32_t add_container(containers *list, container given, const char *path)
{
    container *added = gc_root_allocate(sizeof *added);
    if (!added || !BASE_PUSH(NULL, *list, added)) {
        gc_root_free(added);
        return 0;
    }
    given.path = path ? base_copy_string(path) : NULL;
    gc_move(added, &given, sizeof given);
    return list->count;
}

static const debug_frame *find_frame(debug_request *request)
{
    uint32_t index = debug_get_number(request->arguments, "frameId", 0) - known.frames_forgotten - 1;
    if (index < known.frames.count) return &known.frames.items[index];
    debug_refuse(request, "There is no such frame now");
    return NULL;
}

static const container *find_container(debug_request *request)
{
    uint32_t index =
        debug_get_number(request->arguments, "variablesReference", 0) - known.containers_forgotten - 1;
    if (index < known.containers.count) return known.containers.items[index];
    debug_refuse(request, "There are no such variables now");
    return NULL;
}

/* ---- Threads and frames ---- */

static void add_thread(json_object *list, uint32_t id, const char *name)
{
    base_text text = {0};
    base_text_printf(&text, "%s (%u)", *name ? name : id == 1 ? "Main thread" : "Thread", id);
    json_object *thread = debug_append(list, json_object_new_object());
    debug_put_number(thread, "id", id);
    debug_put_text(thread, "name", base_text_string(&text));
    base_text_free(&text);
}

bool debug_on_threads(debug_request *request)
{
    debug_threads threads = {0};
    bool is_listed = debug_list_threads(&threads);
    json_object *list = debug_put(request->body, "threads", json_object_new_array());
    for (uint32_t i = 0; i < threads.count; i++)
        add_thread(list, threads.items[i].id, threads.items[i].name);
    BASE_VECTOR_FREE(threads);
    return is_listed || base_fail_out_of_memory(&request->error);
}

static void put_place(json_object *described, const debug_scope *scope)
{
    meta_sequence_point point = debug_statement_of(scope);
    debug_put_number(described, "line", point.line ? point.line - 1 + debug_client.first_line : 0);
    debug_put_number(described, "column", point.line ? point.column - 1 + debug_client.first_column : 0);
    if (!point.line) {
        debug_put_text(described, "presentationHint", "subtle");
        return;
    }
    debug_put_number(described, "endLine", point.end_line - 1 + debug_client.first_line);
    debug_put_number(described, "endColumn", point.end_column - 1 + debug_client.first_column);
    base_text path = {0};
    debug_local_path(scope->pdb, point.document, &path);
    json_object *source = debug_put(described, "source", json_object_new_object());
    debug_put_text(source, "name", base_path_name(base_text_string(&path)));
    debug_put_text(source, "path", base_text_string(&path));
    base_text_free(&path);
}

static json_object *describe_frame(uint32_t index)
{
    const debug_scope *scope = &known.frames.items[index].scope;
    base_text name = {0};
    if (scope->method->token && scope->method->kind != VM_METHOD_DYNAMIC)
        debug_print_method(&name, scope->method->module->image, scope->method->token);
    else
        vm_method_print(&name, scope->method);
    json_object *described = json_object_new_object();
    debug_put_number(described, "id", known.frames_forgotten + index + 1);
    debug_put_text(described, "name", base_text_string(&name));
    base_text_free(&name);
    put_place(described, scope);
    return described;
}

static const call_stack *stack_of(uint32_t thread)
{
    for (uint32_t i = 0; i < known.stacks.count; i++)
        if (known.stacks.items[i].thread == thread) return &known.stacks.items[i];
    uint32_t first = known.frames.count;
    bool is_listed = debug_list_frames(thread, &known.frames) &&
                     BASE_PUSH(NULL, known.stacks, (call_stack){thread, first, known.frames.count - first});
    return is_listed ? &BASE_LAST(known.stacks) : NULL;
}

bool debug_on_stack_trace(debug_request *request)
{
    debug_stop stop;
    if (!debug_current_stop(&stop)) return debug_refuse(request, "The program is running");
    const call_stack *stack = stack_of(debug_get_number(request->arguments, "threadId", stop.thread));
    if (!stack) return base_fail_out_of_memory(&request->error);
    uint32_t first = debug_get_number(request->arguments, "startFrame", 0);
    uint32_t levels = debug_get_number(request->arguments, "levels", 0);
    json_object *list = debug_put(request->body, "stackFrames", json_object_new_array());
    for (uint32_t i = first; i < stack->count && (!levels || i - first < levels); i++)
        debug_append(list, describe_frame(stack->first + i));
    debug_put_number(request->body, "totalFrames", stack->count);
    return true;
}

static json_object *add_scope(json_object *list, const char *name, container contents, const char *path)
{
    uint32_t number = add_container(&known.containers, contents, path);
    json_object *scope = number ? debug_append(list, json_object_new_object()) : NULL;
    debug_put_text(scope, "name", name);
    debug_put_number(scope, "variablesReference", known.containers_forgotten + number);
    /* Reading statics may run a static constructor, so an editor waits until it is asked to. */
    debug_put_flag(scope, "expensive", !contents.is_locals);
    return scope;
}

bool debug_on_scopes(debug_request *request)
{
    const debug_frame *frame = find_frame(request);
    if (!frame) return false;
    json_object *list = debug_put(request->body, "scopes", json_object_new_array());
    const char *name = frame->scope.variables ? "Locals" : "Locals (this call cannot show them)";
    debug_put_text(add_scope(list, name, (container){.is_locals = true, .frame = *frame}, ""),
                   "presentationHint", "locals");
    debug_evaluation evaluation = {.scope = &frame->scope};
    vm_class *home = frame->scope.method->kind == VM_METHOD_IL ? debug_home_type(&evaluation) : NULL;
    debug_value statics = home ? debug_type(&evaluation, home) : (debug_value){0};
    if (statics.type) add_scope(list, "Statics", (container){.value = statics, .frame = *frame}, "");
    return true;
}

/* ---- Jobs ---- */

/* A root block. */
typedef struct inquiry {
    debug_job job;
    void (*answer)(struct inquiry *self, debug_evaluation *evaluation);
    container subject;
    obj_object *exception;
    base_text text;
    unsigned style;
    bool is_passive;
    bool wants_members, wants_elements;
    uint32_t first, count;

    json_object *body, *list;
    containers added;
    uint32_t numbers_used;
    bool has_failed;
    base_error error;
} inquiry;

static void run_inquiry(debug_job *job)
{
    inquiry *self = (inquiry *)job;
    debug_evaluation evaluation = {
        .scope = self->subject.frame.scope.method ? &self->subject.frame.scope : NULL,
        .subject = self->subject.value.type ? &self->subject.value : NULL,
        .exception = self->exception,
        .is_cancelled = &job->is_cancelled,
        .is_passive = self->is_passive,
    };
    self->answer(self, &evaluation);
    self->has_failed = evaluation.has_failed;
    self->error = evaluation.error;
}

static void free_inquiry(debug_job *job)
{
    inquiry *self = (inquiry *)job;
    base_free(self->subject.path);
    base_text_free(&self->text);
    json_object_put(self->body);
    free_containers(&self->added);
    gc_root_free(self);
}

static bool take_answer(debug_request *request, inquiry *self)
{
    if (self->has_failed) return debug_refuse(request, "%s", self->error.message);
    if (!BASE_RESERVE(NULL, known.containers, (size_t)known.containers.count + self->added.count))
        return base_fail_out_of_memory(&request->error);
    for (uint32_t i = 0; i < self->added.count; i++)
        known.containers.items[known.containers.count++] = self->added.items[i];
    self->added.count = 0;
    json_object_put(request->body);
    request->body = json_object_get(self->body);
    return true;
}

/* Takes over the text. */
static bool inquire(debug_request *request, inquiry given)
{
    inquiry *self = given.text.failed ? NULL : gc_root_allocate(sizeof *self);
    if (!self) {
        base_text_free(&given.text);
        return base_fail_out_of_memory(&request->error);
    }
    debug_stop stop;
    debug_current_stop(&stop);
    uint32_t thread = given.subject.frame.thread ? given.subject.frame.thread : stop.thread;
    given.job = (debug_job){.run = run_inquiry, .discard = free_inquiry};
    given.subject.path = given.subject.path ? base_copy_string(given.subject.path) : NULL;
    given.exception = thread == stop.thread ? stop.exception : NULL;
    if (debug_get_flag(base_json_member(request->arguments, "format", json_type_object), "hex", false))
        given.style |= DEBUG_HEXADECIMAL;
    given.body = json_object_new_object();
    given.numbers_used = known.containers_forgotten + known.containers.count;
    gc_move(self, &given, sizeof given);
    if (!debug_run_job(&self->job, thread, debug_client.milliseconds_to_evaluate))
        return debug_refuse(
            request,
            "The evaluation did not end, and cannot be stopped. It may be waiting for a stopped thread");
    bool is_answered = take_answer(request, self);
    free_inquiry(&self->job);
    return is_answered;
}

/* ---- Variables ---- */

/* `member` is what the response calls the value's text. `path` may be NULL. */
static void describe_value(inquiry *self, const debug_evaluation *evaluation, json_object *described,
                           const char *member, debug_value value, const char *path)
{
    base_text text = {0};
    uint32_t number = 0;
    if (evaluation->has_failed) {
        base_text_printf(&text, "<%s>", evaluation->error.message);
    } else {
        debug_format(evaluation, &text, value, self->style);
        debug_value actual = debug_actual(value);
        debug_put_text(described, "type", debug_name_of(actual.type ? actual.type : value.type).text);
        if (debug_has_children(value))
            number =
                add_container(&self->added, (container){.value = actual, .frame = self->subject.frame}, path);
        uint32_t elements = number ? debug_element_count(evaluation, value) : 0;
        if (elements) debug_put_number(described, "indexedVariables", elements);
    }
    debug_put_text(described, member, base_text_string(&text));
    debug_put_number(described, "variablesReference", number ? self->numbers_used + number : 0);
    base_text_free(&text);
}

static void print_child_path(base_text *text, const char *parent, const char *name)
{
    base_text_printf(text, "%s%s%s", parent, *parent && *name != '[' ? "." : "", name);
}

static void add_variable(void *context, const debug_evaluation *reading, const char *name, debug_value value)
{
    inquiry *self = context;
    json_object *variable = debug_append(self->list, json_object_new_object());
    debug_put_text(variable, "name", name);
    base_text path = {0};
    if (self->subject.path) print_child_path(&path, self->subject.path, name);
    if (path.data) debug_put_text(variable, "evaluateName", path.data);
    describe_value(self, reading, variable, "value", value, path.data);
    base_text_free(&path);
}

static void list_variables(inquiry *self, debug_evaluation *evaluation)
{
    self->list = debug_put(self->body, "variables", json_object_new_array());
    if (!self->subject.is_locals) {
        if (self->wants_elements)
            debug_list_elements(evaluation, self->subject.value, self->first, self->count, add_variable,
                                self);
        if (self->wants_members) debug_list_members(evaluation, self->subject.value, add_variable, self);
    } else if (self->wants_members) {
        if (self->exception) add_variable(self, evaluation, "$exception", debug_reference(self->exception));
        base_arena arena = {0};
        debug_locals locals = debug_list_locals(evaluation, &arena);
        for (uint32_t i = 0; i < locals.count; i++) {
            debug_value value = locals.items[i].value;
            if (value.is_constant) value = debug_copy(evaluation, value); /* It may outlast the arena. */
            add_variable(self, evaluation, locals.items[i].name, value);
        }
        base_arena_free(&arena);
    }
}

bool debug_on_variables(debug_request *request)
{
    const container *subject = find_container(request);
    uint32_t count = debug_get_number(request->arguments, "count", 0);
    return subject &&
           inquire(request, (inquiry){
                                .answer = list_variables,
                                .subject = *subject,
                                .wants_members = !debug_member_is(request->arguments, "filter", "indexed"),
                                .wants_elements = !debug_member_is(request->arguments, "filter", "named"),
                                .first = debug_get_number(request->arguments, "start", 0),
                                .count = count && count < MOST_ELEMENTS ? count : MOST_ELEMENTS,
                            });
}

/* ---- Expressions ---- */

static void answer_with(inquiry *self, debug_evaluation *evaluation, const char *member, const char *path)
{
    debug_value value = debug_evaluate(evaluation, base_text_string(&self->text));
    if (!evaluation->has_failed) describe_value(self, evaluation, self->body, member, value, path);
}

static void answer_assignment(inquiry *self, debug_evaluation *evaluation)
{
    answer_with(self, evaluation, "value", NULL);
}

static void answer_expression(inquiry *self, debug_evaluation *evaluation)
{
    base_text path = {0};
    const char *text = base_text_string(&self->text);
    base_text_printf(&path, text[strcspn(text, " +-*/%&|^!~<>=?(")] ? "(%s)" : "%s", text);
    answer_with(self, evaluation, "result", path.data);
    base_text_free(&path);
}

static bool choose_frame(debug_request *request, inquiry *asked)
{
    if (!base_json_member(request->arguments, "frameId", json_type_int)) return true;
    const debug_frame *frame = find_frame(request);
    if (frame) asked->subject.frame = *frame;
    return frame != NULL;
}

/* The target is in the text already. */
static bool assign(debug_request *request, inquiry asked)
{
    asked.answer = answer_assignment;
    base_text_printf(&asked.text, " = %s", base_json_string(request->arguments, "value"));
    return inquire(request, asked);
}

bool debug_on_set_variable(debug_request *request)
{
    const container *subject = find_container(request);
    if (!subject) return false;
    inquiry asked = {.subject = *subject};
    print_child_path(&asked.text, subject->is_locals ? "" : "$",
                     base_json_string(request->arguments, "name"));
    return assign(request, asked);
}

bool debug_on_set_expression(debug_request *request)
{
    inquiry asked = {0};
    if (!choose_frame(request, &asked)) return false;
    base_text_append(&asked.text, base_json_string(request->arguments, "expression"));
    return assign(request, asked);
}

bool debug_on_evaluate(debug_request *request)
{
    if (debug_member_is(request->arguments, "expression", ".apply") &&
        debug_member_is(request->arguments, "context", "repl"))
        return debug_on_apply_changes(request);
    inquiry asked = {.answer = answer_expression,
                     .is_passive = debug_member_is(request->arguments, "context", "hover")};
    if (!choose_frame(request, &asked)) return false;
    base_text_append(&asked.text, base_json_string(request->arguments, "expression"));
    return inquire(request, asked);
}

/* ---- Exceptions ---- */

static void put_property(const debug_evaluation *evaluation, json_object *described, const char *member,
                         debug_value exception, const char *property)
{
    debug_evaluation attempt = debug_attempt(evaluation);
    debug_value value = debug_member(&attempt, exception, property);
    base_text text = {0};
    debug_format(evaluation, &text, value, DEBUG_UNQUOTED);
    if (!debug_is_null(&value)) debug_put_text(described, member, base_text_string(&text));
    base_text_free(&text);
}

static void describe_exception(inquiry *self, debug_evaluation *evaluation)
{
    enum {
        MOST_INNER = 8
    };
    debug_value exception = debug_reference(self->exception);
    debug_put_text(self->body, "exceptionId", vm_class_name(exception.type).text);
    debug_put_text(self->body, "breakMode", base_text_string(&self->text));
    put_property(evaluation, self->body, "description", exception, "Message");
    json_object *details = debug_put(self->body, "details", json_object_new_object());
    for (int depth = 0;; depth++) {
        debug_put_text(details, "typeName", debug_name_of(exception.type).text);
        debug_put_text(details, "fullTypeName", vm_class_name(exception.type).text);
        put_property(evaluation, details, "message", exception, "Message");
        put_property(evaluation, details, "stackTrace", exception, "StackTrace");
        debug_evaluation attempt = debug_attempt(evaluation);
        exception = debug_actual(debug_member(&attempt, exception, "InnerException"));
        if (debug_is_null(&exception) || depth == MOST_INNER) return;
        details = debug_append(debug_put(details, "innerException", json_object_new_array()),
                               json_object_new_object());
    }
}

bool debug_on_exception_info(debug_request *request)
{
    debug_stop stop;
    if (!debug_current_stop(&stop) || !stop.exception ||
        debug_get_number(request->arguments, "threadId", stop.thread) != stop.thread)
        return debug_refuse(request, "That thread has not stopped for an exception");
    inquiry asked = {.answer = describe_exception};
    base_text_append(&asked.text, stop.reason == DEBUG_STOPPED_BY_UNHANDLED ? "unhandled" : "always");
    return inquire(request, asked);
}
