/* The input is read as each kind of blob that may come from outside a file. It needs no seeds. */
#include "metadata/body.h"
#include "metadata/print.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const meta_image no_rows;
    meta_blob blob = {bytes, (uint32_t)size};
    base_text text = {0};
    for (int allows_handles = 0; allows_handles <= 1; allows_handles++) {
        meta_cursor start = meta_cursor_at(blob);
        start.allows_handles = allows_handles;

        /* Skipping and printing must agree on where a type ends. */
        meta_cursor skipped = start, printed = start;
        meta_skip_type(&skipped);
        meta_print_type(&text, &no_rows, &printed, META_PRINT_FULL);
        if (skipped.failed != printed.failed || skipped.remaining != printed.remaining) abort();
        meta_skip_method_signature(&start);
        meta_read_text(&start);
    }
    meta_print_signature(&text, &no_rows, blob, META_PRINT_SHORT);
    base_text_free(&text);

    meta_clauses clauses;
    meta_read_clauses(blob, UINT16_MAX, &clauses, NULL);
    return 0;
}
