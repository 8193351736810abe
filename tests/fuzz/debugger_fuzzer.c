/* The input is what a client sends after it has attached. It is also an expression, about a Knight of
 * the DLL that GRAFT_FUZZ_DLL names.
 *
 * An expression can call anything in the class library, and a patch can be read from any file. So calls are
 * chosen and their arguments converted, but no managed code runs, and no file is named. */
#include "api/api.h"
#include "debug/server/session.h"
#include "debug/values/display.h"
#include "debug/values/expression.h"

#include <stdio.h>
#include <stdlib.h>

static graft_object *knight;

static void require(bool holds, const char *complaint)
{
    if (holds) return;
    (void)fprintf(stderr, "%s\n", complaint);
    abort();
}

static void ignore(void)
{
}

static void start(void)
{
    graft_error error;
    require(getenv("GRAFT_FUZZ_DLL"), "GRAFT_FUZZ_DLL is not set");
    graft_runtime *runtime = graft_runtime_create(NULL, &error);
    graft_assembly *assembly =
        runtime ? graft_assembly_load_file(runtime, getenv("GRAFT_FUZZ_DLL"), &error) : NULL;
    graft_type *type = assembly ? graft_type_find(assembly, "Game.Knight", &error) : NULL;
    graft_method *constructor = type ? graft_method_find(type, ".ctor", &error) : NULL;
    graft_value made;
    require(constructor && graft_call(constructor, NULL, 0, &made, &error) == GRAFT_OK, error.message);
    knight = made.object;
    debug_client.on_configured = ignore;
}

static void evaluate(const char *text)
{
    vm_thread *thread = vm_thread_current();
    thread->forbids_managed_code = true;
    debug_value subject = debug_reference(api_object(knight));
    debug_evaluation evaluation = {.subject = &subject};
    base_text shown = {0};
    debug_value value = debug_evaluate(&evaluation, text);
    require(evaluation.has_failed || debug_check_expression(text, NULL),
            "what is no expression was evaluated");
    if (!evaluation.has_failed) debug_format(&evaluation, &shown, value, 0);
    debug_interpolate(&evaluation, &shown, text, 0);
    base_text_free(&shown);
    require(!thread->exception, "an exception was left pending");
    thread->forbids_managed_code = false;
}

static bool would_run_code(json_object *message)
{
    return debug_member_is(message, "command", "evaluate") ||
           debug_member_is(message, "command", "setExpression") ||
           debug_member_is(message, "command", "applyChanges");
}

static void converse(debug_inbox *inbox)
{
    base_error error;
    json_object *first = debug_take_message(inbox, &error);
    if (!first) return;
    debug_session_begin(first, first);
    for (json_object *message = first; message; message = debug_take_message(inbox, &error)) {
        /* With no thread to stop, a pause would only wait. */
        if (!would_run_code(message) && !debug_member_is(message, "command", "pause"))
            debug_session_handle(message);
        json_object_put(message);
    }
    debug_session_end();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!knight) start();
    VM_SCOPE;
    vm_enter(vm_thread_current());
    debug_inbox inbox = {.largest = DEBUG_LARGEST_REQUEST};
    if (size) base_text_append_bytes(&inbox.unread, bytes, size);
    evaluate(base_text_string(&inbox.unread));
    converse(&inbox);

    /* Most changes to a message's text change its length, so each line is also sent with a header that fits.
     */
    base_text_truncate(&inbox.unread, 0);
    for (size_t at = 0, length; at < size; at += length + 1) {
        const uint8_t *end = memchr(bytes + at, '\n', size - at);
        length = end ? (size_t)(end - bytes) - at : size - at;
        base_text_printf(&inbox.unread, "Content-Length: %zu\r\n\r\n", length);
        base_text_append_bytes(&inbox.unread, bytes + at, length);
    }
    converse(&inbox);
    base_text_free(&inbox.unread);
    return 0;
}
