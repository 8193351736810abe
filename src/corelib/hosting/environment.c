/* System.Environment. */
#include "base/number.h"
#include "base/system.h"
#include "corelib/corelib.h"
#include "corelib/hosting/settings.h"
#include "corelib/qcall.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"
#include "vm/types/name.h"

static int32_t exit_code;

int32_t corelib_exit_code(void)
{
    return BASE_LOAD_RELAXED(&exit_code);
}

void corelib_set_exit_code(int32_t code)
{
    BASE_STORE_RELAXED(&exit_code, code);
}

static void request_exit(int status, const char *caller)
{
    vm_hooks.exit_requested(status);
    vm_throw_new("System.OperationCanceledException",
                 "%s was called with status %d, but the host keeps running.", caller, status);
}

static void exit_process(int32_t code)
{
    corelib_set_exit_code(code);
    corelib_stop();
    request_exit(corelib_exit_code(), "Environment.Exit");
}

static void append_line(base_text *text, const uint16_t *line)
{
    size_t length = 0;
    while (line && line[length])
        length++;
    if (!length) return;
    base_text_append_char(text, '\n');
    base_text_append_utf16(text, line, length);
}

static void fail_fast(void *caller_mark, const uint16_t *message, corelib_object_slot exception,
                      const uint16_t *source)
{
    (void)caller_mark;
    base_text text = {0};
    base_text_append(&text, "Process terminated.");
    append_line(&text, source);
    append_line(&text, message);
    for (vm_frame frame = {0}; vm_stack_next(&frame);) {
        base_text_append(&text, "\n   at ");
        vm_method_print(&text, frame.method);
    }
    if (*exception) {
        base_text_append_char(&text, '\n');
        vm_exception_print(&text, *exception);
    }
    vm_hooks.log(VM_LOG_ERROR, base_text_string(&text));
    base_text_free(&text);
    request_exit(VM_ABORT_STATUS, "Environment.FailFast");
}

static int32_t current_thread_id(void)
{
    return (int32_t)vm_thread_current()->id;
}

/* As in .NET, a setting that is out of range is passed over. */
static uint32_t processor_count(void)
{
    const char *text = corelib_variable_find("PROCESSOR_COUNT");
    uint32_t count;
    return text && base_parse_number(text, UINT16_MAX, &count) && count ? count : base_processor_count();
}

const vm_routine corelib_environment_routines[] = {
    VM_ROUTINE("System.Environment::get_CurrentManagedThreadId", current_thread_id, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Environment::get_ExitCode", corelib_exit_code, VM_ROUTINE_LEAF),
    VM_ROUTINE("System.Environment::set_ExitCode", corelib_set_exit_code, VM_ROUTINE_LEAF),
    VM_ROUTINE("Environment_Exit", exit_process, 0),
    VM_ROUTINE("Environment_FailFast", fail_fast, 0),
    VM_ROUTINE("Environment_GetProcessorCount", processor_count, 0),
    VM_ROUTINES_END,
};
