#include "vm/hooks.h"

#include <stdio.h>

vm_hook_table vm_hooks;

void vm_log(vm_log_level level, const char *format, ...)
{
    if (!vm_hooks.log) return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    vm_hooks.log(level, message);
}
