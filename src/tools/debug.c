/* graft debug: the editor's end of the debugger. The program itself speaks the protocol (debug/server), so
 * this starts it or connects to it, relays messages both ways, and tells of its output and its end. */
#include "tools/report.h"

#include "base/file.h"
#include "base/number.h"
#include "base/system.h"
#include "base/target.h"
#include "base/vector.h"
#include "debug/protocol/wire.h"
#include "vm/loader/context.h"

#include <string.h>
#include <strings.h>

#define SECRET_VARIABLE "GRAFT_DEBUG_SECRET"

enum {
    MILLISECONDS_BETWEEN_LOOKS = 10,
    MILLISECONDS_TO_DRAIN = 500,
    SECRET_BYTES = 16,
};

typedef struct output_relay {
    base_stream stream;
    const char *category;
    base_thread thread;
} output_relay;

static debug_outbox to_editor = DEBUG_OUTBOX_INIT, to_program = DEBUG_OUTBOX_INIT;

/* The main thread sets these before it starts the threads that read them. */
static json_object *initialize;
static bool has_program, is_launched, is_connected;
static debug_inbox from_program;
static base_thread relay, reaper;
static output_relay outputs[2];

static base_mutex child_lock = BASE_MUTEX_INIT;
static base_child child;
static bool child_has_ended;
static int child_status;

static uint64_t after(uint64_t milliseconds)
{
    return base_time_nanoseconds() + milliseconds * 1000000;
}

/* ---- From the program ---- */

static void relay_messages(void *argument BASE_UNUSED)
{
    base_error error;
    bool has_said_terminated = false;
    for (json_object *message; (message = debug_receive(&from_program, BASE_NO_DEADLINE, &error));) {
        bool is_end = debug_member_is(message, "event", "terminated");
        has_said_terminated |= is_end;
        if (is_launched && debug_member_is(message, "command", "attach"))
            debug_put_text(message, "command", "launch");
        /* A launched program has ended once its output has. */
        if (debug_member_is(message, "command", "initialize") ||
            debug_member_is(message, "command", "disconnect") || (is_end && is_launched))
            json_object_put(message);
        else
            debug_send(&to_editor, message);
    }
    debug_outbox_close(&to_program);
    if (!is_launched && !has_said_terminated) debug_send(&to_editor, debug_event("terminated", NULL));
}

static bool has_child_ended(void)
{
    base_mutex_lock(&child_lock);
    bool has_ended = child_has_ended = child_has_ended || base_child_has_ended(&child, &child_status);
    base_mutex_unlock(&child_lock);
    return has_ended;
}

/* Without the start of a character whose rest has yet to come. */
static size_t whole_characters(const char *bytes, size_t size)
{
    for (size_t back = 1; back <= 3 && back <= size; back++) {
        uint8_t byte = (uint8_t)bytes[size - back];
        if (byte < 0x80) break;
        if (byte >= 0xC0) return back < (byte >= 0xF0 ? 4U : byte >= 0xE0 ? 3U : 2U) ? size - back : size;
    }
    return size;
}

/* What the program has started may keep the pipe open for ever. */
static void relay_output(void *argument)
{
    const output_relay *self = argument;
    char bytes[16 << 10];
    size_t held = 0;
    for (uint64_t end = BASE_NO_DEADLINE; base_time_nanoseconds() < end;) {
        if (end == BASE_NO_DEADLINE && has_child_ended()) end = after(MILLISECONDS_TO_DRAIN);
        ptrdiff_t count =
            base_stream_read(self->stream, bytes + held, sizeof bytes - held, after(MILLISECONDS_TO_DRAIN));
        if (count == BASE_STREAM_ENDED) break;
        if (count < 0) continue;
        size_t size = held + (size_t)count, whole = whole_characters(bytes, size);
        uint64_t start = base_time_nanoseconds();
        if (whole) debug_send(&to_editor, debug_output_event(self->category, bytes, whole));
        if (end != BASE_NO_DEADLINE)
            end += base_time_nanoseconds() - start; /* A slow editor loses nothing. */
        memmove(bytes, bytes + whole, held = size - whole);
    }
    if (held) debug_send(&to_editor, debug_output_event(self->category, bytes, held));
    base_stream_close(self->stream);
}

static void await_end(void *argument BASE_UNUSED)
{
    for (size_t i = 0; i < BASE_COUNT(outputs); i++)
        base_thread_join(&outputs[i].thread);
    while (!has_child_ended())
        base_thread_sleep(MILLISECONDS_BETWEEN_LOOKS);
    if (is_connected) base_thread_join(&relay);
    json_object *body = json_object_new_object();
    debug_put_number(body, "exitCode", child_status);
    debug_send(&to_editor, debug_event("exited", body));
    debug_send(&to_editor, debug_event("terminated", NULL));
}

/* ---- Attaching ---- */

static bool begin_relay(json_object *request, base_stream stream, base_error *error)
{
    from_program = (debug_inbox){.stream = stream, .largest = DEBUG_LARGEST_RESPONSE};
    debug_outbox_open(&to_program, stream, 0);
    is_connected = base_thread_start(&relay, relay_messages, NULL, 0, error);
    if (!is_connected) return false;
    debug_put_text(request, "command", "attach");
    debug_send(&to_program, json_object_get(initialize));
    debug_send(&to_program, json_object_get(request));
    return true;
}

static bool attach(json_object *request, json_object *arguments, base_error *error)
{
    const char *path = base_json_string(arguments, "socket"),
               *inherited = base_environment_get(SECRET_VARIABLE);
    uint32_t port = debug_get_number(arguments, "port", 0);
    if (!*path == !port || port > UINT16_MAX)
        return base_fail(error, BASE_ERROR_ARGUMENT, "To attach, give either a \"port\" or a \"socket\"");
    if (!*base_json_string(arguments, "secret") && inherited) debug_put_text(arguments, "secret", inherited);
    debug_put_flag(arguments, "launched", false);
    base_stream stream;
    return has_program = base_socket_connect((base_local_address){*path ? path : NULL, (uint16_t)port},
                                             &stream, error) &&
                         begin_relay(request, stream, error);
}

/* ---- Launching ---- */

typedef BASE_VECTOR(const char *) words;

typedef struct launching {
    base_arena arena;
    json_object *options;
    char *folder; /* Private, for the socket; NULL without debugging. */
    const char *socket;
    char secret[2 * SECRET_BYTES + 1];
} launching;

static const char *keep(launching *self, char *text)
{
    const char *copy = text ? base_arena_copy_string(&self->arena, text) : "";
    base_free(text);
    return copy;
}

static bool add_strings(launching *self, words *list, const char *name, base_error *error)
{
    json_object *given = json_object_object_get(self->options, name);
    bool is_valid = !given || json_object_is_type(given, json_type_array);
    for (size_t i = 0; is_valid && i < debug_length(given); i++) {
        is_valid = json_object_is_type(json_object_array_get_idx(given, i), json_type_string);
        BASE_PUSH(&self->arena, *list, json_object_get_string(json_object_array_get_idx(given, i)));
    }
    return is_valid || base_fail(error, BASE_ERROR_ARGUMENT, "\"%s\" must be a list of strings", name);
}

static bool list_arguments(launching *self, const char *program, words *list, base_error *error)
{
    BASE_PUSH(&self->arena, *list, keep(self, base_executable_path()));
    BASE_PUSH(&self->arena, *list, "run");
    if (!add_strings(self, list, "runtimeArgs", error)) return false;
    if (self->folder) {
        BASE_PUSH(&self->arena, *list, base_arena_printf(&self->arena, "--debug=%s", self->socket));
        BASE_PUSH(&self->arena, *list, "--debug-wait");
    }
    BASE_PUSH(&self->arena, *list, program);
    return add_strings(self, list, "args", error) && BASE_PUSH(&self->arena, *list, NULL);
}

/* Windows takes Path and PATH for one variable. */
static bool gives_variable(json_object *given, const char *name)
{
    bool ignores_case = base_target_host()->system == BASE_SYSTEM_WINDOWS;
    BASE_JSON_EACH(entry, given) {
        if ((ignores_case ? strcasecmp : strcmp)(entry.key, name) == 0) return true;
    }
    return false;
}

/* A variable that is given as null is removed. */
static words list_environment(launching *self)
{
    words list = {0};
    json_object *given = base_json_member(self->options, "env", json_type_object);
    for (const char *const *entry = base_environment_list(); *entry; entry++) {
        const char *name = base_arena_copy_text(&self->arena, *entry, strcspn(*entry, "="));
        if (!gives_variable(given, name) && strcmp(name, SECRET_VARIABLE) != 0)
            BASE_PUSH(&self->arena, list, *entry);
    }
    BASE_JSON_EACH(entry, given) {
        if (entry.val && strcmp(entry.key, SECRET_VARIABLE) != 0)
            BASE_PUSH(&self->arena, list,
                      base_arena_printf(&self->arena, "%s=%s", entry.key, json_object_get_string(entry.val)));
    }
    if (self->folder)
        BASE_PUSH(&self->arena, list, base_arena_printf(&self->arena, SECRET_VARIABLE "=%s", self->secret));
    BASE_PUSH(&self->arena, list, NULL);
    return list;
}

static bool prepare_socket(launching *self, base_error *error)
{
    uint8_t bytes[SECRET_BYTES];
    if (!base_random_bytes(bytes, sizeof bytes, error)) return false;
    for (size_t i = 0; i < 2 * sizeof bytes; i++)
        self->secret[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 * 4) & 0xF];
    self->folder = base_directory_create_temporary(error);
    if (self->folder)
        self->socket =
            base_arena_printf(&self->arena, "%s/socket", keep(self, base_path_absolute(self->folder)));
    return self->folder != NULL;
}

static bool start_child(launching *self, base_error *error)
{
    const char *given = base_json_string(self->options, "program"),
               *directory = base_json_string(self->options, "cwd");
    if (!*given) return base_fail(error, BASE_ERROR_ARGUMENT, "To launch, give the DLL as \"program\"");
    if (*directory && !base_directory_exists(directory))
        return base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "There is no folder %s", directory);
    const char *program =
        keep(self, base_path_absolute(keep(self, base_path_join(*directory ? directory : ".", given))));
    if (!base_file_exists(program))
        return base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "There is no file %s", program);
    words arguments = {0};
    return (debug_get_flag(self->options, "noDebug", false) || prepare_socket(self, error)) &&
           list_arguments(self, program, &arguments, error) &&
           base_child_start(&child, arguments.items, list_environment(self).items,
                            *directory ? directory : NULL, error);
}

static BASE_NOINLINE bool start_child_or_run_out(launching *self, base_error *error)
{
    jmp_buf out_of_memory;
    self->arena.on_failure = &out_of_memory;
    bool has_started = setjmp(out_of_memory) ? base_fail_out_of_memory(error) : start_child(self, error);
    self->arena.on_failure = NULL;
    return has_started;
}

static bool connect_to_child(launching *self, json_object *request, base_error *error)
{
    base_stream stream;
    while (!base_socket_connect((base_local_address){.path = self->socket}, &stream, NULL)) {
        if (has_child_ended())
            return base_fail(error, BASE_ERROR_IO,
                             "The program ended with status %d before it could be debugged", child_status);
        base_thread_sleep(MILLISECONDS_BETWEEN_LOOKS);
    }
    debug_put_text(self->options, "secret", self->secret);
    debug_put_flag(self->options, "launched", true);
    /* They would only make the greeting longer than the program accepts. */
    json_object_object_del(self->options, "env");
    json_object_object_del(self->options, "args");
    return begin_relay(request, stream, error);
}

static bool follow_child(launching *self, json_object *request, base_error *error)
{
    outputs[0] = (output_relay){.stream = child.output, .category = "stdout"};
    outputs[1] = (output_relay){.stream = child.errors, .category = "stderr"};
    for (size_t i = 0; i < BASE_COUNT(outputs); i++)
        if (!base_thread_start(&outputs[i].thread, relay_output, &outputs[i], 0, error)) return false;
    bool is_ready = !self->folder || connect_to_child(self, request, error);
    if (!self->folder) debug_send(&to_editor, debug_success(request, NULL));
    if (!base_thread_start(&reaper, await_end, NULL, 0, error)) return false;
    if (is_ready) base_thread_detach(&reaper);
    /* What it said comes before the failure, after which an editor stops listening. */
    if (!is_ready && has_child_ended()) base_thread_join(&reaper);
    return is_ready;
}

static bool launch(json_object *request, json_object *arguments, base_error *error)
{
    launching self = {.options = arguments};
    has_program = is_launched = start_child_or_run_out(&self, error);
    bool is_ready = is_launched && follow_child(&self, request, error);
    if (self.folder) base_directory_remove_tree(self.folder);
    base_free(self.folder);
    base_arena_free(&self.arena);
    return is_ready;
}

/* ---- From the editor ---- */

static void end_program(void)
{
    if (!is_launched) return;
    base_mutex_lock(&child_lock);
    if (!child_has_ended) base_child_kill(&child);
    base_mutex_unlock(&child_lock);
    while (!has_child_ended())
        base_thread_sleep(MILLISECONDS_BETWEEN_LOOKS);
}

/* The program has let go of the debugger once it hangs up. */
static void detach(json_object *request)
{
    if (is_launched || !is_connected) return;
    debug_send(&to_program, json_object_get(request));
    base_thread_join(&relay);
}

static bool pass_on(json_object *request, base_error *error)
{
    bool is_launch = debug_member_is(request, "command", "launch");
    json_object *arguments = base_json_member(request, "arguments", json_type_object);
    if (is_launch || debug_member_is(request, "command", "attach")) {
        if (has_program)
            return base_fail(error, BASE_ERROR_INVALID_OPERATION, "This adapter has a program already");
        return (is_launch ? launch : attach)(request, arguments, error);
    }
    return debug_send(&to_program, json_object_get(request)) ||
           base_fail(error, BASE_ERROR_INVALID_OPERATION, "No program is being debugged");
}

/* Says whether to go on. */
static bool handle(json_object *request)
{
    base_error error;
    bool is_last = debug_member_is(request, "command", "disconnect");
    if (is_last) {
        end_program();
        detach(request);
        debug_send(&to_editor, debug_success(request, NULL));
    } else if (debug_member_is(request, "command", "initialize")) {
        json_object_put(initialize);
        initialize = json_object_get(request);
        debug_send(&to_editor, debug_success(request, debug_capabilities()));
    } else if (!pass_on(request, &error)) {
        debug_send(&to_editor, debug_failure(request, error.message));
    }
    return !is_last;
}

bool tools_debug_adapt(void)
{
    debug_inbox from_editor = {.stream = base_standard_input(), .largest = DEBUG_LARGEST_REQUEST};
    base_error error = {0};
    debug_outbox_open(&to_editor, base_standard_output(), 0);
    bool goes_on = true;
    for (json_object *message;
         goes_on && (message = debug_receive(&from_editor, BASE_NO_DEADLINE, &error));) {
        goes_on = !debug_member_is(message, "type", "request") || handle(message);
        json_object_put(message);
    }
    debug_outbox_close(&to_editor);
    end_program();
    base_text_free(&from_editor.unread);
    return error.kind == BASE_ERROR_NONE || tools_fail("%s", error.message);
}

/* ---- The program's side ---- */

bool tools_debug_prepare(void)
{
    vm_loader_copy_all_files();
    return base_environment_get(SECRET_VARIABLE) || tools_fail("--debug needs a secret in " SECRET_VARIABLE);
}

bool tools_debug_listen(graft_runtime *runtime, const char *address, bool waits)
{
    uint32_t port = 0;
    bool is_port = !address[strspn(address, "0123456789")];
    if (is_port && (!base_parse_number(address, UINT16_MAX, &port) || !port))
        return tools_fail("--debug takes a port from 1 to %d, or a path", UINT16_MAX);
    graft_debugger_options options = {.size = sizeof options,
                                      .secret = base_environment_get(SECRET_VARIABLE),
                                      .socket_path = is_port ? NULL : address,
                                      .port = (uint16_t)port};
    graft_error error;
    if (graft_debugger_listen(runtime, &options, &error)) return tools_fail("%s", error.message);
    if (waits) graft_debugger_wait(runtime, GRAFT_WAIT_FOREVER);
    return true;
}
