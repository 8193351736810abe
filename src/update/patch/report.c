#include "update/patch/report.h"

#include "metadata/print.h"
#include "update/patch/source_name.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key, *label;
} outcomes[UPDATE_OUTCOME_COUNT] = {
    [UPDATE_WENT_IN] = {"went-in", "went in            "},
    [UPDATE_REINITIALIZED] = {"reinitialized", "initialized again  "},
    [UPDATE_RUNS_OLD_CODE] = {"runs-old-code", "runs old code      "},
    [UPDATE_NO_EFFECT] = {"no-effect", "no effect          "},
    [UPDATE_WARNING] = {"warning", "warning            "},
    [UPDATE_REFUSED] = {"refused", "refused            "},
    [UPDATE_DEPENDS_ON_STATE] = {"depends-on-state", "depends on state   "},
};

/* ---- Adding ---- */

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
        update_print_source_name(&name, image, subject ? subject : META_ASSEMBLY_TOKEN);
        meta_print_token(&symbol, image, subject ? subject : META_ASSEMBLY_TOKEN, META_PRINT_SHORT);
    }
    va_list arguments;
    va_start(arguments, format);
    base_text_vprintf(&reason, format, arguments);
    va_end(arguments);

    update_entry entry = {outcome, take_line(&name), take_line(&symbol), take_line(&reason), false, false};
    if (entry.name && entry.symbol && entry.reason && BASE_PUSH(NULL, report->entries, entry)) {
        report->counts[outcome]++;
    } else {
        report->failed = true;
        free_entry(&entry);
    }
}

void update_report_change(update_report *report, const meta_image *image, meta_token subject,
                          const char *reason)
{
    update_report_add(report, UPDATE_WENT_IN, image, subject, "%s", reason);
    if (!report->failed) BASE_LAST(report->entries).is_provisional = true;
}

void update_report_free(update_report *report)
{
    for (uint32_t i = 0; i < report->entries.count; i++)
        free_entry(&report->entries.items[i]);
    BASE_VECTOR_FREE(report->entries);
    *report = (update_report){0};
}

/* ---- Finishing ---- */

static int compare_subjects(const void *left, const void *right)
{
    const update_entry *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : a->is_provisional - b->is_provisional;
}

static int compare_lines(const void *left, const void *right)
{
    const update_entry *a = left, *b = right;
    if (a->outcome != b->outcome) return a->outcome < b->outcome ? -1 : 1;
    int order = strcmp(a->name, b->name);
    if (!order) order = strcmp(a->reason, b->reason);
    return order ? order : strcmp(a->symbol, b->symbol);
}

/* New calls get a body although an old one still runs, and a warning is about what went in. */
static bool tells_fate(const update_entry *entry)
{
    return !entry->is_provisional && entry->outcome != UPDATE_RUNS_OLD_CODE &&
           entry->outcome != UPDATE_WARNING;
}

/* That a static initializer changed says nothing once the report tells what became of its statics. */
static void overrule_initializer(const update_report *report, update_entry *entry)
{
    const char *member = entry->is_provisional ? strstr(entry->symbol, "::.cctor") : NULL;
    for (uint32_t i = 0; member && i < report->entries.count; i++) {
        const update_entry *other = &report->entries.items[i];
        if (tells_fate(other) &&
            strncmp(other->symbol, entry->symbol, (size_t)(member - entry->symbol) + strlen("::")) == 0)
            entry->is_overruled = true;
    }
}

/* Each filter sees the entries that it has kept so far. */
typedef bool filter(const update_report *report, const update_entry *entry);

static bool is_not_overruled(const update_report *kept, const update_entry *entry)
{
    if (entry->is_overruled) return false;
    for (uint32_t i = kept->entries.count; entry->is_provisional && i-- > 0;) {
        const update_entry *other = &kept->entries.items[i];
        if (strcmp(other->name, entry->name) != 0) break;
        if (tells_fate(other) &&
            (other->outcome == UPDATE_WENT_IN || strcmp(other->symbol, entry->symbol) == 0))
            return false;
    }
    return true;
}

/* A property's accessors and field have one name. Two lambdas may too, and are told apart if it matters. */
static bool is_news(const update_report *kept, const update_entry *entry)
{
    if (!kept->entries.count) return true;
    const update_entry *last = &BASE_LAST(kept->entries);
    return last->outcome != entry->outcome || strcmp(last->name, entry->name) != 0 ||
           strcmp(last->reason, entry->reason) != 0 ||
           (entry->outcome != UPDATE_WENT_IN && strcmp(last->symbol, entry->symbol) != 0);
}

static bool is_refusal(const update_report *kept, const update_entry *entry)
{
    (void)kept;
    return entry->outcome == UPDATE_REFUSED;
}

static void keep_only(update_report *report, filter *is_kept)
{
    uint32_t count = report->entries.count;
    report->entries.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        update_entry entry = report->entries.items[i];
        if (is_kept(report, &entry)) {
            report->entries.items[report->entries.count++] = entry;
        } else {
            report->counts[entry.outcome]--;
            free_entry(&entry);
        }
    }
}

void update_report_finish(update_report *report)
{
    if (!report->entries.count) return;
    if (update_is_refused(report) && !report->is_prediction) {
        keep_only(report, is_refusal);
        return;
    }
    for (uint32_t i = 0; i < report->entries.count; i++)
        overrule_initializer(report, &report->entries.items[i]);
    qsort(report->entries.items, report->entries.count, sizeof(update_entry), compare_subjects);
    keep_only(report, is_not_overruled);
    qsort(report->entries.items, report->entries.count, sizeof(update_entry), compare_lines);
    keep_only(report, is_news);
}

/* ---- Printing ---- */

const char *update_outcome_key(update_outcome outcome)
{
    return outcomes[outcome].key;
}

const char *update_outcome_label(update_outcome outcome)
{
    return outcomes[outcome].label;
}

void update_print_entry(base_text *text, const update_entry *entry)
{
    base_text_printf(text, "%s%s%s%s\n", update_outcome_label(entry->outcome), entry->name,
                     *entry->name ? ": " : "", entry->reason);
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
