/* How the tools speak to their listener. */
#ifndef GRAFT_TOOLS_REPORT_H
#define GRAFT_TOOLS_REPORT_H

#include "base/scratch.h"
#include "tools/tools.h"

const tools_listener *tools_current_listener(void);

/* Reports a problem, and returns false. */
bool tools_fail(const char *format, ...) BASE_PRINTF(1, 2);
/* Both take whole lines. */
void tools_print(const char *format, ...) BASE_PRINTF(1, 2);
void tools_print_watch(const char *format, ...) BASE_PRINTF(1, 2);
/* For aot_options.on_progress. */
void tools_report_progress(void *context, size_t files_done, size_t file_count, double seconds_left);

/* As base_with_scratch, and reports the error. `work` leaves that alone if it has reported its own. */
bool tools_with_scratch(base_scratch_work *work, void *context);

#endif
