#include "base/system.h"

#include <stdio.h>

void base_log_write(bool is_error BASE_UNUSED, const char *message)
{
    (void)fprintf(stderr, "graft: %s\n", message);
}
