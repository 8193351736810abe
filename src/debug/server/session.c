/* The requests that steer the program, and the events that tell of it. */
#include "debug/server/session.h"

#include "debug/control/breakpoints.h"
#include "debug/control/code.h"
#include "debug/control/stepping.h"
#include "debug/control/suspension.h"
#include "vm/types/name.h"

enum {
    MILLISECONDS_TO_EVALUATE = 5000,
    MOST_BREAKPOINTS = 4096, /* In one request. */
};

debug_session debug_client;
debug_outbox debug_to_client = DEBUG_OUTBOX_INIT;

/* ---- Events ---- */

static void report_stop(const debug_stop *stop)
{
    static const char *const reasons[] = {
        [DEBUG_STOPPED_AT_ENTRY] = "entry",
        [DEBUG_STOPPED_AT_LINE] = "breakpoint",
        [DEBUG_STOPPED_AT_FUNCTION] = "function breakpoint",
        [DEBUG_STOPPED_BY_STEP] = "step",
        [DEBUG_STOPPED_BY_PAUSE] = "pause",
        [DEBUG_STOPPED_BY_PROGRAM] = "pause",
        [DEBUG_STOPPED_BY_THROW] = "exception",
        [DEBUG_STOPPED_BY_UNHANDLED] = "exception",
    };
    json_object *body = json_object_new_object();
    debug_put_text(body, "reason", reasons[stop->reason]);
    debug_put_number(body, "threadId", stop->thread);
    debug_put_flag(body, "allThreadsStopped", true);
    if (stop->reason == DEBUG_STOPPED_BY_PROGRAM)
        debug_put_text(body, "description", "Paused by Debugger.Break");
    if (stop->exception) debug_put_text(body, "text", vm_class_name(stop->exception->class).text);
    if (stop->breakpoint)
        debug_append(debug_put(body, "hitBreakpointIds", json_object_new_array()),
                     json_object_new_int64(stop->breakpoint));
    debug_send(&debug_to_client, debug_event("stopped", body));
}

static void report_output(const char *text)
{
    debug_send(&debug_to_client, debug_output_event("console", text, strlen(text)));
}

static json_object *describe_binding(const debug_binding *binding)
{
    json_object *breakpoint = json_object_new_object();
    debug_put_number(breakpoint, "id", binding->id);
    debug_put_flag(breakpoint, "verified", binding->line != 0);
    if (binding->line)
        debug_put_number(breakpoint, "line", binding->line - 1 + BASE_LOAD_RELAXED(&debug_client.first_line));
    if (!binding->line) debug_put_text(breakpoint, "message", binding->problem);
    return breakpoint;
}

static void report_binding(const debug_binding *binding)
{
    json_object *body = json_object_new_object();
    debug_put_text(body, "reason", "changed");
    debug_put(body, "breakpoint", describe_binding(binding));
    debug_send(&debug_to_client, debug_event("breakpoint", body));
}

/* ---- Breakpoints ---- */

static debug_breakpoint read_breakpoint(json_object *given)
{
    uint32_t column = debug_get_number(given, "column", UINT32_MAX);
    return (debug_breakpoint){
        .function = base_json_string(given, "name"),
        .line = debug_get_number(given, "line", 0) + 1 - debug_client.first_line,
        .column = column == UINT32_MAX ? 0 : column + 1 - debug_client.first_column,
        .condition = base_json_string(given, "condition"),
        .hit_condition = base_json_string(given, "hitCondition"),
        .log_message = base_json_string(given, "logMessage"),
    };
}

static bool set_breakpoints_of(debug_request *request, const char *path)
{
    json_object *given = base_json_member(request->arguments, "breakpoints", json_type_array);
    size_t count = debug_length(given);
    if (count > MOST_BREAKPOINTS)
        return debug_refuse(request, "There are more than %d breakpoints", MOST_BREAKPOINTS);
    debug_breakpoint *wanted = base_allocate_array(count, sizeof *wanted);
    debug_binding *bindings = base_allocate_array(count, sizeof *bindings);
    for (size_t i = 0; wanted && i < count; i++)
        wanted[i] = read_breakpoint(json_object_array_get_idx(given, i));
    bool is_set = wanted && bindings && debug_set_breakpoints(path, wanted, (uint32_t)count, bindings);
    json_object *list = debug_put(request->body, "breakpoints", json_object_new_array());
    for (size_t i = 0; is_set && i < count; i++)
        debug_append(list, describe_binding(&bindings[i]));
    base_free(wanted);
    base_free(bindings);
    return is_set || base_fail_out_of_memory(&request->error);
}

static bool on_set_breakpoints(debug_request *request)
{
    const char *path =
        base_json_string(base_json_member(request->arguments, "source", json_type_object), "path");
    return *path ? set_breakpoints_of(request, path) : debug_refuse(request, "The source has no path");
}

static bool on_set_function_breakpoints(debug_request *request)
{
    return set_breakpoints_of(request, NULL);
}

/* Its condition, or NULL if it is not chosen. */
static const char *find_filter(json_object *arguments, const char *name)
{
    json_object *options = base_json_member(arguments, "filterOptions", json_type_array);
    json_object *plain = base_json_member(arguments, "filters", json_type_array);
    for (size_t i = 0; i < debug_length(options); i++)
        if (debug_member_is(json_object_array_get_idx(options, i), "filterId", name))
            return base_json_string(json_object_array_get_idx(options, i), "condition");
    for (size_t i = 0; i < debug_length(plain); i++) {
        const char *chosen = json_object_get_string(json_object_array_get_idx(plain, i));
        if (chosen && strcmp(chosen, name) == 0) return "";
    }
    return NULL;
}

static bool on_set_exception_breakpoints(debug_request *request)
{
    return debug_break_on_exceptions(find_filter(request->arguments, "all"),
                                     find_filter(request->arguments, "unhandled")) ||
           base_fail_out_of_memory(&request->error);
}

/* ---- Running ---- */

static void start_program(debug_request *request BASE_UNUSED)
{
    if (debug_client.stops_at_entry) debug_step_to_entry();
    debug_client.stops_at_entry = false;
    debug_client.on_configured();
}

static bool on_configuration_done(debug_request *request)
{
    request->then = start_program;
    return true;
}

static void resume(debug_request *request BASE_UNUSED)
{
    debug_forget_inspected();
    debug_resume();
}

static bool on_continue(debug_request *request)
{
    debug_put_flag(request->body, "allThreadsContinued", true);
    /* If it is running, it may stop before the response is sent, and that stop must last. */
    if (!debug_current_stop(&(debug_stop){0})) return true;
    debug_probe_for_steps(false);
    request->then = resume;
    return true;
}

static bool step(debug_request *request, debug_step_kind kind)
{
    debug_stop stop;
    if (!debug_current_stop(&stop)) return debug_refuse(request, "The program is running");
    if (!debug_begin_step(kind, debug_get_number(request->arguments, "threadId", stop.thread)))
        return base_fail_out_of_memory(&request->error);
    request->then = resume;
    return true;
}

static bool on_step_in(debug_request *request)
{
    return step(request, DEBUG_STEP_IN);
}

static bool on_next(debug_request *request)
{
    return step(request, DEBUG_STEP_OVER);
}

static bool on_step_out(debug_request *request)
{
    return step(request, DEBUG_STEP_OUT);
}

static void pause_program(debug_request *request)
{
    debug_pause(debug_get_number(request->arguments, "threadId", 1));
}

static bool on_pause(debug_request *request)
{
    request->then = pause_program;
    return true;
}

static bool on_disconnect(debug_request *request BASE_UNUSED)
{
    debug_client.has_ended = true;
    return true;
}

/* ---- The session ---- */

void debug_session_handle(json_object *message)
{
    static const struct {
        const char *command;
        debug_handler *handle;
    } handlers[] = {
        {"setBreakpoints", on_set_breakpoints},
        {"setFunctionBreakpoints", on_set_function_breakpoints},
        {"setExceptionBreakpoints", on_set_exception_breakpoints},
        {"configurationDone", on_configuration_done},
        {"continue", on_continue},
        {"stepIn", on_step_in},
        {"next", on_next},
        {"stepOut", on_step_out},
        {"pause", on_pause},
        {"disconnect", on_disconnect},
        {"threads", debug_on_threads},
        {"stackTrace", debug_on_stack_trace},
        {"scopes", debug_on_scopes},
        {"variables", debug_on_variables},
        {"setVariable", debug_on_set_variable},
        {"evaluate", debug_on_evaluate},
        {"setExpression", debug_on_set_expression},
        {"exceptionInfo", debug_on_exception_info},
        {"applyChanges", debug_on_apply_changes},
    };
    if (!debug_member_is(message, "type", "request")) return;
    debug_request request = {.arguments = base_json_member(message, "arguments", json_type_object),
                             .body = json_object_new_object()};
    size_t index = 0;
    while (index < BASE_COUNT(handlers) && !debug_member_is(message, "command", handlers[index].command))
        index++;
    if (index < BASE_COUNT(handlers)
            ? handlers[index].handle(&request)
            : debug_refuse(&request, "Graft does not support '%s'", base_json_string(message, "command"))) {
        debug_send(&debug_to_client, debug_success(message, request.body));
        if (request.then) request.then(&request);
    } else {
        json_object_put(request.body);
        debug_send(&debug_to_client, debug_failure(message, request.error.message));
    }
}

void debug_session_begin(json_object *initialize, json_object *attach)
{
    static const debug_listener listener = {report_stop, report_output, report_binding};
    json_object *client = base_json_member(initialize, "arguments", json_type_object);
    json_object *options = base_json_member(attach, "arguments", json_type_object);
    BASE_STORE_RELAXED(&debug_client.first_line, debug_get_flag(client, "linesStartAt1", true));
    debug_client.first_column = debug_get_flag(client, "columnsStartAt1", true);
    debug_client.takes_invalidation = debug_get_flag(client, "supportsInvalidatedEvent", false);
    debug_client.stops_at_entry = debug_get_flag(options, "stopAtEntry", false);
    debug_client.was_launched = debug_get_flag(options, "launched", false);
    debug_client.milliseconds_to_evaluate =
        debug_get_number(options, "evaluationTimeout", MILLISECONDS_TO_EVALUATE);
    debug_client.has_ended = false;
    json_object *folders = base_json_member(options, "sourceFileMap", json_type_object);
    BASE_JSON_EACH(entry, folders) {
        if (json_object_is_type(entry.val, json_type_string))
            debug_map_folder(entry.key, json_object_get_string(entry.val));
    }
    debug_attach(&listener, debug_get_flag(options, "keepOptimized", !debug_client.was_launched),
                 debug_client.milliseconds_to_evaluate);
    debug_break_on_exceptions(NULL, "");
    debug_send(&debug_to_client, debug_success(attach, NULL));
    debug_send(&debug_to_client, debug_event("initialized", NULL));
}

void debug_session_end(void)
{
    debug_forget_inspected();
    debug_detach();
}
