/* What `graft run` does with the sampler, and when it crashes. */
#include "tools/report.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/os/crash.h"
#include "base/text.h"
#include "base/thread.h"

#include <inttypes.h>
#include <string.h>

enum {
    TOP_METHODS = 10,
    INTERRUPT_CHECK_MILLISECONDS = 50,
    MOST_CRASH_FRAMES = 100,
    LONGEST_CRASH_LINE = 2048,
};

/* ---- The sampler ---- */

static base_mutex lock =
    BASE_MUTEX_INIT; /* Guards the path, so that the process does not end in mid-write. */
static char *stacks_path;
static graft_runtime *sampled;

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void summarize(const graft_profile *profile)
{
    uint64_t all =
        profile->interpreted + profile->native + profile->in_c + profile->in_runtime + profile->returned;
    base_text text = {0};
    base_text_printf(&text,
                     "%" PRIu64
                     " samples: %.1f%% interpreted, %.1f%% native, %.1f%% in C code, %.1f%% in the "
                     "runtime\n",
                     all, percent(profile->interpreted, all), percent(profile->native, all),
                     percent(profile->in_c, all), percent(profile->in_runtime + profile->returned, all));
    if (profile->waiting)
        base_text_printf(&text, "%" PRIu64 " more were of threads that waited\n", profile->waiting);
    if (profile->method_count) base_text_append(&text, "    Own   Total  Interpreted  Method\n");
    for (size_t i = 0; i < BASE_MIN(profile->method_count, (size_t)TOP_METHODS) && profile->methods[i].own;
         i++) {
        const graft_profile_method *method = &profile->methods[i];
        base_text_printf(&text, "%6.1f%% %6.1f%% %11.0f%%  %s\n", percent(method->own, all),
                         percent(method->total, all), percent(method->interpreted, method->own),
                         method->name);
    }
    tools_current_listener()->on_profile(base_text_string(&text));
    base_text_free(&text);
}

static void write_profile(void)
{
    graft_error error;
    base_error cause;
    graft_profile *profile = graft_sampler_stop(sampled, &error);
    if (!profile) {
        tools_fail("%s", error.message);
        return;
    }
    if (!base_file_write(stacks_path, profile->stacks, strlen(profile->stacks), &cause))
        tools_fail("%s", cause.message);
    summarize(profile);
    graft_profile_free(profile);
}

void tools_sampling_finish(void)
{
    base_mutex_lock(&lock);
    if (stacks_path) write_profile();
    base_free(stacks_path);
    stacks_path = NULL;
    base_mutex_unlock(&lock);
}

/* Many a game or server ends only by Ctrl-C. */
static void finish_when_interrupted(void *argument BASE_UNUSED)
{
    while (!base_was_interrupted())
        base_thread_sleep(INTERRUPT_CHECK_MILLISECONDS);
    tools_sampling_finish();
    base_interrupts_resume();
}

bool tools_sampling_start(graft_runtime *runtime, const char *path, const graft_sampling *sampling)
{
    graft_error error;
    sampled = runtime;
    if (!(stacks_path = tools_output_prepare(path))) return false;
    if (graft_sampler_start(runtime, sampling, &error)) return tools_fail("%s", error.message);
    base_error cause;
    base_thread thread;
    base_interrupts_defer();
    if (!base_thread_start(&thread, finish_when_interrupted, NULL, 0, &cause))
        return tools_fail("%s", cause.message);
    base_thread_detach(&thread);
    return true;
}

/* ---- Crashes ---- */

static bool print_frame(void *user_data, const graft_frame *frame)
{
    unsigned *count = user_data;
    if (++*count > MOST_CRASH_FRAMES) {
        base_crash_write("   ...\n");
        return false;
    }
    char buffer[LONGEST_CRASH_LINE];
    base_text line = base_text_in(buffer, sizeof buffer);
    base_text_printf(&line, "   at %s", frame->method);
    if (frame->line) base_text_printf(&line, " in %s:line %" PRIu32, frame->file, frame->line);
    base_crash_write(buffer);
    base_crash_write("\n");
    return true;
}

static void print_crash(const char *fault, const void *system_context)
{
    unsigned count = 0;
    base_crash_write("Fatal error. The process has crashed with ");
    base_crash_write(fault);
    base_crash_write(".\n");
    graft_crash_frames(system_context, print_frame, &count);
    if (!count) base_crash_write("   (No C# frames were found on the thread.)\n");
}

void tools_report_crashes(void)
{
    base_crashes_observe(print_crash);
}
