/* Where messages go. hostfxr has a writer for each thread, and coreclr one for the process. */
#include "hosting/hosting.h"

#include <stdio.h>

static BASE_THREAD_LOCAL hosting_error_writer thread_writer;
static void (*process_writer)(const char *message);

hosting_error_writer hostfxr_set_error_writer(hosting_error_writer writer)
{
    hosting_error_writer earlier = thread_writer;
    thread_writer = writer;
    return earlier;
}

hosting_status coreclr_set_error_writer(void (*writer)(const char *message))
{
    BASE_STORE_RELEASE(&process_writer, writer);
    return HOSTING_SUCCESS;
}

void hosting_report(const char *message)
{
    base_arena arena = {0};
    const char *kept = thread_writer ? hosting_keep(&arena, message) : NULL;
    void (*writer)(const char *) = BASE_LOAD_ACQUIRE(&process_writer);
    if (kept)
        thread_writer(hosting_text_of(kept));
    else if (writer)
        writer(message);
    else
        (void)fprintf(stderr, "graft: %s\n", message);
    base_arena_free(&arena);
}

hosting_status hosting_fail(hosting_status status, const char *format, ...)
{
    base_error formatted;
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(&formatted, BASE_ERROR_NONE, format, arguments);
    va_end(arguments);
    hosting_report(formatted.message);
    return status;
}
