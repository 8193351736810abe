/* A host's side of the debugger, on a port, and the reader of PDBs. tests/debugger has the rest. */
#include "check.h"
#include "graft.h"

#include "base/file.h"
#include "base/memory.h"
#include "debug/protocol/wire.h"
#include "metadata/pdb.h"

#define SECRET "sixteen or more characters"

static graft_runtime *runtime;
static graft_error error;
static char *image, *symbols;
static size_t image_size, symbols_size;

static debug_inbox inbox;
static debug_outbox outbox = DEBUG_OUTBOX_INIT;

static void send_request(const char *command, const char *arguments)
{
    json_object *request = json_object_new_object();
    debug_put_text(request, "type", "request");
    debug_put_text(request, "command", command);
    debug_put(request, "arguments", base_json_parse(command, arguments, NULL));
    REQUIRE(debug_send(&outbox, request));
}

/* Passes over messages until one has the words. */
static void expect(const char *words)
{
    for (bool has_come = false; !has_come;) {
        base_error cause;
        json_object *message = debug_receive(&inbox, BASE_NO_DEADLINE, &cause);
        REQUIRE(message);
        const char *text = json_object_to_json_string_ext(message, JSON_C_TO_STRING_PLAIN);
        REQUIRE(CHECK_STRING(strstr(text, "\"success\":false") ? text : "", ""));
        has_come = strstr(text, words) != NULL;
        json_object_put(message);
    }
}

static void play_editor(void *port)
{
    base_stream stream;
    REQUIRE(base_socket_connect((base_local_address){.port = *(uint16_t *)port}, &stream, NULL));
    inbox = (debug_inbox){.stream = stream, .largest = DEBUG_LARGEST_RESPONSE};
    debug_outbox_open(&outbox, stream, 0);
    send_request("attach", "{\"secret\": \"" SECRET "\"}");
    send_request("setFunctionBreakpoints", "{\"breakpoints\": [{\"name\": \"Divide\"}]}");
    expect("\"verified\":false");
    send_request("configurationDone", "{}");
    expect("\"verified\":true");
    expect("function breakpoint");
    send_request("stackTrace", "{}");
    expect("\"name\":\"Rules.Divide\",\"line\":3");
    send_request("evaluate", "{\"expression\": \"divisor = 2\", \"frameId\": 1}");
    send_request("setFunctionBreakpoints", "{}");
    send_request("continue", "{}");
    expect("System.DivideByZeroException");
    send_request("continue", "{}");
    expect("terminated");
    base_stream_close(stream);
    base_text_free(&inbox.unread);
}

/* The assembly comes from memory, after the debugger has attached, and is unloaded while it still is. */
static void debug_a_plug_in(void)
{
    graft_context *context = graft_context_create(runtime, "plug-in", &error);
    graft_assembly *assembly = graft_context_load(context, image, image_size, symbols, symbols_size, &error);
    graft_method *divide = graft_method_find(graft_type_find(assembly, "Rules", &error), "Divide", &error);
    graft_value arguments[] = {{.i32 = 8}, {.i32 = 0}}, result = {0};
    CHECK_EQUAL(graft_call(divide, arguments, 2, &result, &error), GRAFT_OK);
    CHECK_EQUAL(result.i32, 4);
    CHECK_EQUAL(graft_call(divide, arguments, 2, &result, &error), GRAFT_ERROR_EXCEPTION);
    graft_object_release(graft_exception_take());
    CHECK_EQUAL(graft_context_unload(context, &error), GRAFT_OK);
    graft_context_release(context);
}

static void test_host(void)
{
    graft_debugger_options options = {.size = sizeof options, .secret = "short"};
    graft_status status = graft_debugger_listen(runtime, &options, &error);
    CHECK(!graft_debugger_wait(runtime, GRAFT_WAIT_FOREVER));
    if (status == GRAFT_ERROR_NOT_SUPPORTED) {
        CHECK_CONTAINS(error.message, "GRAFT_DEBUGGER=OFF");
        return;
    }
    CHECK_CONTAINS(error.message, "at least 16");
    options.secret = SECRET;
    options.socket_path = "notes";
    REQUIRE(base_file_write("notes", "mine", 4, NULL));
    CHECK_EQUAL(graft_debugger_listen(runtime, &options, &error), GRAFT_ERROR_STATE);
    CHECK(base_file_exists("notes"));

    options.socket_path = NULL;
    REQUIRE(graft_debugger_listen(runtime, &options, &error) == GRAFT_OK && options.port);
    CHECK_EQUAL(graft_debugger_listen(runtime, &options, &error), GRAFT_ERROR_STATE);
    CHECK(!graft_debugger_wait(runtime, 1));
    base_thread editor;
    REQUIRE(base_thread_start(&editor, play_editor, &options.port, 0, NULL));
    CHECK(graft_debugger_wait(runtime, GRAFT_WAIT_FOREVER));
    debug_a_plug_in();
    graft_gc_collect(runtime);
    graft_debugger_close(runtime);
    base_thread_join(&editor);

    options.port = 0;
    CHECK_EQUAL(graft_debugger_listen(runtime, &options, &error), GRAFT_OK);
}

static void count_local(void *count, const meta_local *local)
{
    *(size_t *)count += strlen(local->name);
}

/* Gives the count of its sequence points, or -1 if it does not open. */
static int read_all(const char *bytes, size_t size)
{
    meta_pdb *pdb = meta_pdb_open(bytes, size, NULL);
    if (!pdb) return -1;
    int points = 0;
    size_t seen = 0;
    base_text path = {0};
    for (uint32_t row = 0; row < 4; row++) {
        meta_token method = meta_make_token(META_TABLE_METHODDEF, row);
        for (meta_point_walk walk = meta_pdb_points(pdb, method); meta_next_point(&walk); points++)
            meta_pdb_document_path(pdb, walk.point.document, &path);
        meta_pdb_locals(pdb, method, 0, count_local, &seen);
        seen += meta_pdb_hoisted_is_in_scope(pdb, method, 1, 0);
        for (meta_cursor awaits = meta_pdb_awaits(pdb, method); meta_next_await(&awaits, &(meta_await){0});)
            seen++;
    }
    base_text_free(&path);
    meta_pdb_close(pdb);
    return points;
}

static void test_damaged_symbols(void)
{
    CHECK_EQUAL(read_all(symbols, symbols_size), 1);
    CHECK_EQUAL(read_all(image, image_size), -1);
    CHECK_EQUAL(read_all(symbols, symbols_size / 2), -1);
    size_t opened = 0;
    for (size_t i = 0; i < symbols_size; i++) {
        symbols[i] = (char)~symbols[i];
        opened += read_all(symbols, symbols_size) >= 0;
        symbols[i] = (char)~symbols[i];
    }
    CHECK(opened > 0 && opened < symbols_size);
}

int main(void)
{
    const char *path = getenv("GRAFT_TEST_ASSEMBLY");
    REQUIRE(path);
    base_text beside = {0};
    base_text_printf(&beside, "%.*s.pdb", (int)(base_path_extension(path) - path), path);
    image = base_file_read(path, &image_size, NULL);
    symbols = base_file_read(base_text_string(&beside), &symbols_size, NULL);
    base_text_free(&beside);
    graft_options options = GRAFT_OPTIONS_INIT;
    options.framework_directory = getenv("GRAFT_TEST_FRAMEWORK");
    runtime = graft_runtime_create(&options, &error);
    REQUIRE(image && symbols && runtime);
    test_damaged_symbols();
    test_host();
    graft_runtime_shutdown(runtime);
    base_free(image);
    base_free(symbols);
    return check_finish();
}
