#include "tools/report.h"

#include "base/system.h"
#include "base/text.h"

static const tools_listener *current;

void tools_listen(const tools_listener *listener)
{
    current = listener;
}

const tools_listener *tools_current_listener(void)
{
    return current;
}

bool tools_use_utf8(int *count, char ***words)
{
    return base_process_use_utf8(count, words) || tools_fail("out of memory");
}

bool tools_errors_go_to_terminal(void)
{
    return base_errors_go_to_terminal();
}

static BASE_PRINTF(2, 0) void tell(void (*receive)(const char *), const char *format, va_list arguments)
{
    base_text text = {0};
    base_text_vprintf(&text, format, arguments);
    if (text.failed)
        current->on_problem("out of memory");
    else
        receive(base_text_string(&text));
    base_text_free(&text);
}

bool tools_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(current->on_problem, format, arguments);
    va_end(arguments);
    return false;
}

void tools_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(current->on_result, format, arguments);
    va_end(arguments);
}

void tools_print_watch(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(current->on_watch, format, arguments);
    va_end(arguments);
}

void tools_report_progress(void *context BASE_UNUSED, size_t files_done, size_t file_count,
                           double seconds_left)
{
    current->on_progress(files_done, file_count, seconds_left);
}

bool tools_with_scratch(base_scratch_work *work, void *context)
{
    base_error error = {0};
    if (base_with_scratch(work, context, &error)) return true;
    if (error.kind) tools_fail("%s", error.message);
    return false;
}
