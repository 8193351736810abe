/* graft watch: a thread that polls a graft_watcher, says what it did, and offers a restart after a refusal.
 */
#include "tools/report.h"

#include "api/watcher.h"
#include "base/restart.h"
#include "base/text.h"
#include "vm/loader/context.h"
#include "vm/threads/thread.h"

#include <string.h>

static bool restarts_at_once;

/* ---- Restarting ---- */

/* The app ends as if by its own choice, so that its ProcessExit handlers can save and flush. */
static void restart(graft_runtime *runtime)
{
    tools_print_watch("graft watch: restarting\n");
    base_restart_at_exit();
    graft_error error;
    graft_assembly *corelib = graft_assembly_find(runtime, "System.Private.CoreLib", &error);
    graft_type *type = corelib ? graft_type_find(corelib, "System.Environment", &error) : NULL;
    graft_method *method = type ? graft_method_find(type, "Exit", &error) : NULL;
    if (method) graft_call(method, &(graft_value){0}, 1, NULL, &error);
    tools_fail("cannot end the app: %s", error.message);
}

static void offer_restart(void)
{
    base_text how = {0};
    base_question_open(&how);
    tools_print_watch("graft watch: %s\n", base_text_string(&how));
    base_text_free(&how);
}

static void take_answer(graft_runtime *runtime)
{
    base_answer answer = base_question_poll();
    if (answer == BASE_ANSWER_YES) restart(runtime);
    if (answer != BASE_ANSWER_NONE) base_question_close();
}

/* ---- Watching ---- */

/* In one piece, so that the app's own output does not cut into it. */
static void print_report(const char *names, bool is_refused, const graft_report *report)
{
    base_text text = {0};
    base_text_printf(&text, is_refused ? "graft watch: %s cannot go in live:\n" : "graft watch: patched %s\n",
                     names);
    for (const char *line = report ? report->text : "", *end; (end = strchr(line, '\n')); line = end + 1)
        base_text_printf(&text, "  %.*s\n", (int)(end - line), line);
    if (report && !report->count) base_text_append(&text, "  no code has changed\n");
    tools_print_watch("%s", base_text_string(&text));
    base_text_free(&text);
}

static void look_once(graft_runtime *runtime, graft_watcher *watcher)
{
    graft_report *report;
    graft_error error;
    graft_status status = graft_watcher_poll(watcher, &report, &error);
    const char *names = api_watcher_names(watcher);
    if (*names && (status == GRAFT_OK || status == GRAFT_ERROR_REFUSED))
        print_report(names, status != GRAFT_OK, report);
    else if (*names)
        tools_print_watch("graft watch: %s\n", error.message);
    else if (report)
        tools_print_watch("graft watch: the files are again the build that is running\n");
    else if (status && status != GRAFT_ERROR_STATE) /* The app may be ending. */
        tools_print_watch("graft watch: waiting for a whole file: %s\n", error.message);

    if (*names && status)
        restarts_at_once ? restart(runtime) : offer_restart();
    else if (*names || report)
        base_question_close();
    graft_report_free(report);
}

static void keep_watch(void *runtime)
{
    base_thread_set_name("Graft watcher");
    graft_error error;
    graft_watcher *watcher = graft_watcher_create(runtime, &error);
    if (!watcher && error.status != GRAFT_ERROR_STATE) tools_fail("cannot watch: %s", error.message);
    if (!watcher) return;
    for (;; base_thread_sleep(API_WATCHER_MILLISECONDS)) {
        look_once(runtime, watcher);
        take_answer(runtime);
    }
}

bool tools_watch_prepare(const char *command, int count, char *const *words)
{
    base_error error;
    if (!base_restart_prepare(command, count, words, &error)) return tools_fail("%s", error.message);
    vm_loader_copy_all_files();
    return true;
}

bool tools_watch_start(graft_runtime *runtime, bool restarts_unasked)
{
    base_thread thread;
    base_error error;
    restarts_at_once = restarts_unasked;
    if (!base_thread_start(&thread, keep_watch, runtime, 0, &error)) return tools_fail("%s", error.message);
    base_thread_detach(&thread);
    return true;
}
