#include "update/report.h"

#include "metadata/print.h"

/* Names come from the DLL, and must not break a line or drive a terminal. NULL if the text failed. */
static char *take_line(base_text *text)
{
    for (size_t i = 0; i < text->length; i++)
        if ((unsigned char)text->data[i] < ' ') text->data[i] = '?';
    return base_text_take(text);
}

static void free_entry(update_entry *entry)
{
    base_free(entry->name);
    base_free(entry->symbol);
    base_free(entry->reason);
}

void update_report_add(update_report *report, update_outcome outcome, const meta_image *image,
                       meta_token subject, const char *format, ...)
{
    if (outcome == UPDATE_DEPENDS_ON_STATE && !report->is_prediction) return;
    base_text name = {0}, symbol = {0}, reason = {0};
    if (image) {
        meta_print_token(&name, image, subject ? subject : META_ASSEMBLY_TOKEN, META_PRINT_SHORT);
        meta_print_token(&symbol, image, subject ? subject : META_ASSEMBLY_TOKEN, META_PRINT_SHORT);
    }
    va_list arguments;
    va_start(arguments, format);
    base_text_vprintf(&reason, format, arguments);
    va_end(arguments);

    update_entry entry = {outcome, take_line(&name), take_line(&symbol), take_line(&reason)};
    if (entry.name && entry.symbol && entry.reason && BASE_PUSH(NULL, report->entries, entry)) {
        report->counts[outcome]++;
    } else {
        report->failed = true;
        free_entry(&entry);
    }
}

void update_report_free(update_report *report)
{
    for (uint32_t i = 0; i < report->entries.count; i++)
        free_entry(&report->entries.items[i]);
    BASE_VECTOR_FREE(report->entries);
    *report = (update_report){0};
}

void update_print_reason(base_text *text, const update_entry *entry)
{
    base_text_printf(text, "%s%s%s", entry->symbol, *entry->symbol ? ": " : "", entry->reason);
}

void update_print_refusals(base_text *text, const update_report *report)
{
    for (uint32_t i = 0; i < report->entries.count; i++) {
        if (report->entries.items[i].outcome != UPDATE_REFUSED) continue;
        update_print_reason(text, &report->entries.items[i]);
        base_text_append_char(text, '\n');
    }
}
