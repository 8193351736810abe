#include "debug/server/server.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "debug/server/session.h"
#include "vm/hooks.h"
#include "vm/threads/thread.h"

#include <string.h>

enum {
    /* What a stranger may send, and for how long it may keep others waiting. */
    LARGEST_GREETING = 64 << 10,
    SECONDS_TO_GREET = 5,
    MILLISECONDS_BETWEEN_LOOKS = 1000,
    MILLISECONDS_AFTER_FAILURE = 50,
};

typedef struct connection {
    debug_inbox inbox;
    json_object *initialize, *attach;
} connection;

/* Held while the server starts or stops. */
static base_mutex life_lock = BASE_MUTEX_INIT;
static struct {
    base_stream listener;
    char *path, *secret;
    base_thread thread;
} server;

static base_mutex lock = BASE_MUTEX_INIT;
static base_condition changed = BASE_CONDITION_INIT;
static struct {
    bool is_listening;
    bool is_configured;
    connection *greeting, *session; /* Or NULL. */
} state;

static bool is_listening(void)
{
    return BASE_LOAD_ACQUIRE(&state.is_listening);
}

static uint64_t after(uint64_t milliseconds)
{
    return base_time_nanoseconds() + milliseconds * 1000000;
}

/* `place` is where `state` has it. */
static void hang_up(connection **place)
{
    base_mutex_lock(&lock);
    connection *self = *place;
    *place = NULL;
    if (place == &state.session) state.is_configured = false;
    base_condition_broadcast(&changed);
    base_mutex_unlock(&lock);
    base_stream_close(self->inbox.stream);
    base_text_free(&self->inbox.unread);
    json_object_put(self->initialize);
    json_object_put(self->attach);
    base_free(self);
}

/* ---- The session's thread ---- */

static void note_configured(void)
{
    base_mutex_lock(&lock);
    state.is_configured = true;
    base_condition_broadcast(&changed);
    base_mutex_unlock(&lock);
}

static bool converse(connection *self, base_error *error)
{
    VM_SCOPE;
    vm_thread *thread = vm_thread_attach(error);
    if (!thread) return false;
    vm_enter(thread);
    debug_session_begin(self->initialize, self->attach);
    for (json_object *message;
         !debug_client.has_ended && (message = debug_receive(&self->inbox, BASE_NO_DEADLINE, error));) {
        debug_session_handle(message);
        json_object_put(message);
    }
    /* A program that was started for a client has no other use, and nobody reads its output. */
    if (debug_client.was_launched && is_listening()) vm_hooks.exit_requested(1);
    debug_session_end();
    return error->kind == BASE_ERROR_NONE;
}

static void serve(void *argument)
{
    connection *self = argument;
    base_error error = {0};
    base_thread_set_name("Graft debugger");
    self->inbox.largest = DEBUG_LARGEST_REQUEST;
    debug_outbox_open(&debug_to_client, self->inbox.stream, self->initialize ? 1 : 0);
    if (!converse(self, &error)) vm_log(VM_LOG_WARNING, "The debugger was disconnected: %s", error.message);
    debug_outbox_close(&debug_to_client);
    vm_thread_detach();
    hang_up(&state.session);
}

/* ---- The listening thread ---- */

/* Takes as long wherever the two differ. */
static bool is_secret(const char *given)
{
    size_t length = strlen(given), own_length = strlen(server.secret);
    volatile unsigned difference = length != own_length;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)(given[i] ^ server.secret[i % own_length]);
    return !difference;
}

/* One that has just hung up gets a moment to go. */
static bool become_session(connection *self)
{
    base_mutex_lock(&lock);
    for (uint64_t deadline = after(MILLISECONDS_BETWEEN_LOOKS);
         state.session && base_condition_wait_until(&changed, &lock, deadline);)
        continue;
    base_thread thread;
    bool has_started =
        state.is_listening && !state.session && base_thread_start(&thread, serve, self, 0, NULL);
    if (has_started) {
        base_thread_detach(&thread);
        state.session = self;
        state.greeting = NULL;
    }
    base_mutex_unlock(&lock);
    return has_started;
}

/* Before the secret, a client can only ask what the server supports. Says whether it has become the session.
 */
static bool greet(connection *self, debug_outbox *outbox)
{
    base_error error;
    uint64_t deadline = after((uint64_t)SECONDS_TO_GREET * 1000);
    self->attach = debug_receive(&self->inbox, deadline, &error);
    if (debug_member_is(self->attach, "command", "initialize")) {
        self->initialize = self->attach;
        debug_send(outbox, debug_success(self->initialize, debug_capabilities()));
        self->attach = debug_receive(&self->inbox, deadline, &error);
    }
    if (!self->attach) return false;
    json_object *arguments = base_json_member(self->attach, "arguments", json_type_object);
    const char *refusal = "Another debugger is attached";
    if (!debug_member_is(self->attach, "command", "attach"))
        refusal = "The first request must be attach, with the secret";
    else if (!is_secret(base_json_string(arguments, "secret")))
        refusal = "The secret is wrong";
    else if (become_session(self))
        return true;
    debug_send(outbox, debug_failure(self->attach, refusal));
    return false;
}

static void receive_visitor(base_stream stream)
{
    connection *self = base_allocate(sizeof *self);
    if (!self) {
        base_stream_close(stream);
        return;
    }
    self->inbox = (debug_inbox){.stream = stream, .largest = LARGEST_GREETING};
    base_mutex_lock(&lock);
    state.greeting = self;
    base_mutex_unlock(&lock);
    debug_outbox outbox = {.stream = stream, .is_open = true};
    base_mutex_init(&outbox.lock);
    if (!is_listening() || !greet(self, &outbox)) hang_up(&state.greeting);
    base_mutex_destroy(&outbox.lock);
}

static void listen_for_clients(void *argument BASE_UNUSED)
{
    base_thread_set_name("Graft listener");
    for (base_stream stream; is_listening();) {
        if (base_socket_accept(server.listener, &stream, after(MILLISECONDS_BETWEEN_LOOKS)))
            receive_visitor(stream);
        else if (is_listening())
            base_thread_sleep(MILLISECONDS_AFTER_FAILURE); /* The process may be out of descriptors. */
    }
}

/* ---- Starting and stopping ---- */

static void close_listener(void)
{
    base_stream_close(server.listener);
    if (server.path) base_file_remove(server.path);
}

static void forget_address(void)
{
    base_free(server.path);
    base_free(server.secret);
    server.path = server.secret = NULL;
}

static bool start(base_local_address *address, const char *secret, base_error *error)
{
    server.secret = base_copy_string(secret);
    server.path = address->path ? base_path_absolute(address->path) : NULL;
    if (!server.secret || (address->path && !server.path)) return base_fail_out_of_memory(error);
    if (!base_socket_listen(address, &server.listener, error)) return false;
    BASE_STORE_RELEASE(&state.is_listening, true);
    if (base_thread_start(&server.thread, listen_for_clients, NULL, 0, error)) return true;
    BASE_STORE_RELEASE(&state.is_listening, false);
    close_listener();
    return false;
}

bool debug_server_start(base_local_address *address, const char *secret, debug_patcher *patcher,
                        base_error *error)
{
    if (strlen(secret) < DEBUG_SHORTEST_SECRET)
        return base_fail(error, BASE_ERROR_ARGUMENT, "The debugger's secret must have at least %d characters",
                         DEBUG_SHORTEST_SECRET);
    base_mutex_lock(&life_lock);
    bool has_started = false;
    if (is_listening()) {
        base_fail(error, BASE_ERROR_INVALID_OPERATION, "The debugger is listening already");
    } else {
        debug_client = (debug_session){.patcher = patcher, .on_configured = note_configured};
        has_started = start(address, secret, error);
        if (!has_started) forget_address();
    }
    base_mutex_unlock(&life_lock);
    return has_started;
}

bool debug_server_wait(uint64_t deadline)
{
    base_mutex_lock(&lock);
    while (state.is_listening && !state.is_configured && base_condition_wait_until(&changed, &lock, deadline))
        continue;
    bool is_configured = state.is_configured;
    base_mutex_unlock(&lock);
    return is_configured;
}

static void stop(void)
{
    debug_send(&debug_to_client, debug_event("terminated", NULL));
    base_mutex_lock(&lock);
    BASE_STORE_RELEASE(&state.is_listening, false);
    base_condition_broadcast(&changed);
    if (state.greeting) base_stream_shut_down(state.greeting->inbox.stream);
    if (state.session) base_stream_shut_down(state.session->inbox.stream);
    while (state.session)
        base_condition_wait(&changed, &lock);
    base_mutex_unlock(&lock);
    base_stream_shut_down(server.listener);
    base_thread_join(&server.thread);
    close_listener();
    forget_address();
}

void debug_server_stop(void)
{
    base_mutex_lock(&life_lock);
    if (is_listening()) stop();
    base_mutex_unlock(&life_lock);
}
