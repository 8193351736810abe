/* What became of each edit in a patch. The plan adds what the two builds tell, and the patcher what only the
 * running app can. Every edit that does not take effect must be listed.
 *
 * A zeroed report is empty and valid. It owns its strings, on the C heap, so it outlives the images. Running
 * out of memory sets `failed` and drops the entry. Adding takes locks in the allocator, so it must not be
 * done while the world is stopped. */
#ifndef GRAFT_UPDATE_PATCH_REPORT_H
#define GRAFT_UPDATE_PATCH_REPORT_H

#include "base/text.h"
#include "base/vector.h"
#include "metadata/image.h"

/* In the order in which they are shown. */
typedef enum update_outcome {
    UPDATE_WENT_IN,       /* Each of the plan's changes gets this unless it has been given an entry. */
    UPDATE_REINITIALIZED, /* A static took its edited initializer. */
    UPDATE_RUNS_OLD_CODE, /* A frame, a delegate or a state machine goes on in its old body. */
    UPDATE_NO_EFFECT,     /* In a prediction: whatever the app's state. This fails --require-live. */
    UPDATE_WARNING,
    UPDATE_REFUSED,          /* One of these rules the whole patch out. */
    UPDATE_DEPENDS_ON_STATE, /* Only a prediction keeps these, so a plan need not ask before it adds one. */
    UPDATE_OUTCOME_COUNT
} update_outcome;

typedef struct update_entry {
    update_outcome outcome;
    char *name;   /* As the programmer knows it. Empty if the entry is about the patch as a whole. */
    char *symbol; /* As the metadata has it. */
    char *reason;
    bool is_provisional; /* From update_report_change. */
    bool is_overruled;
} update_entry;

typedef struct update_report {
    BASE_VECTOR(update_entry) entries;
    uint32_t counts[UPDATE_OUTCOME_COUNT];
    bool is_prediction; /* It is made from the files alone, and no patcher will add to it. */
    bool failed;
} update_report;

/* The subject is a token of the image, or 0 for the assembly; with no image there is none. The reason is a
 * clause that reads on from "NAME: ", with no capital and no full stop. */
void update_report_add(update_report *report, update_outcome outcome, const meta_image *image,
                       meta_token subject, const char *format, ...) BASE_PRINTF(5, 6);
/* Says that a change went in, unless another entry for the same subject tells how it did, or that it did not.
 */
void update_report_change(update_report *report, const meta_image *image, meta_token subject,
                          const char *reason);
/* Once all is added: sorts the entries by outcome and name, and drops those that repeat or are overruled. Of
 * a patch that is refused only the refusals stay, unless it is a prediction. */
void update_report_finish(update_report *report);
void update_report_free(update_report *report);

/* For JSON: "went-in". */
const char *update_outcome_key(update_outcome outcome);
/* For people, and padded so that what follows lines up. */
const char *update_outcome_label(update_outcome outcome);
/* Appends the label, the name, the reason and a line break. */
void update_print_entry(base_text *text, const update_entry *entry);
/* Appends "symbol: reason" of an entry, with no line break. */
void update_print_reason(base_text *text, const update_entry *entry);
/* Appends that and a line break for each refusal. */
void update_print_refusals(base_text *text, const update_report *report);

BASE_INLINE bool update_is_refused(const update_report *report)
{
    return report->counts[UPDATE_REFUSED] != 0;
}

#endif
