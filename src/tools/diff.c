/* graft diff: what a rebuilt DLL changes, whether it can go in live, and how much of it stays native. */
#include "tools/app.h"
#include "tools/native_time.h"
#include "tools/report.h"
#include "tools/target.h"

#include "metadata/print.h"
#include "metadata/validate.h"
#include "update/patch/plan/plan.h"

#include <strings.h>

enum {
    FORMAT_VERSION = 1
};

struct tools_diff {
    meta_image *old_image, *new_image;
    update_plan plan;
    update_report report;
    bool has_module;
    size_t compiled, usable;
    tools_native_time time;
};

/* A change as it is shown. */
typedef struct entry {
    const char *change;
    const char *kind;
    const char *aspects[3]; /* Of one that is changed; the rest are NULL. */
    base_text name;
    bool is_generated;
} entry;

double tools_diff_native_percent(const tools_diff *diff)
{
    return diff->compiled ? 100.0 * (double)diff->usable / (double)diff->compiled : 0;
}

double tools_diff_native_time_percent(const tools_diff *diff)
{
    return diff->time.samples > 0 ? 100.0 * diff->time.native / diff->time.samples : 0;
}

static const char *kind_of(meta_token token)
{
    switch (meta_token_table(token)) {
    case META_TABLE_TYPEDEF: return "type";
    case META_TABLE_FIELD: return "field";
    case META_TABLE_METHODDEF: return "method";
    default: return "assembly";
    }
}

static entry describe(const tools_diff *self, const update_change *change)
{
    const meta_image *image = change->rebuilt ? self->new_image : self->old_image;
    meta_token token = change->rebuilt ? change->rebuilt : change->live;
    entry shown = {.change = !change->live      ? "added"
                             : !change->rebuilt ? "removed"
                                                : "changed",
                   .kind = kind_of(token)};
    size_t count = 0;
    if (change->has_new_body) shown.aspects[count++] = "body";
    if (change->has_new_flags) shown.aspects[count++] = "modifiers";
    if (change->relations) shown.aspects[count] = "metadata";
    meta_print_token(&shown.name, image, token, META_PRINT_SHORT);
    if (meta_token_table(token) == META_TABLE_METHODDEF || meta_token_table(token) == META_TABLE_FIELD) {
        base_text_append(&shown.name, " : ");
        meta_print_signature(&shown.name, image, meta_signature(image, token), META_PRINT_SHORT);
    }
    shown.is_generated =
        meta_name(image, token)[0] == '<' || meta_name(image, meta_owner(image, token))[0] == '<';
    return shown;
}

static bool is_wholly_live(const update_report *report)
{
    return !update_is_refused(report) && !report->counts[UPDATE_NO_EFFECT];
}

static const char *verdict(const update_report *report)
{
    if (update_is_refused(report)) return "It cannot be patched live.";
    if (report->counts[UPDATE_NO_EFFECT])
        return "It can be patched live, but some edits would have no effect.";
    if (report->counts[UPDATE_DEPENDS_ON_STATE])
        return "It can be patched live. What some edits do depends on the app's state.";
    return "It can be patched live.";
}

static void print_prediction(base_text *out, const update_report *report)
{
    if (report->entries.count) base_text_append(out, "\nA running app would report:\n");
    for (uint32_t i = 0; i < report->entries.count; i++) {
        if (update_is_refused(report) && report->entries.items[i].outcome == UPDATE_WENT_IN) continue;
        base_text_append(out, "  ");
        update_print_entry(out, &report->entries.items[i]);
    }
    base_text_printf(out, "\n%s\n", verdict(report));
}

static void print_for_people(base_text *out, const tools_diff *self)
{
    size_t unlisted = 0;
    for (uint32_t i = 0; i < self->plan.changes.count; i++) {
        const update_change *change = &self->plan.changes.items[i];
        entry shown = describe(self, change);
        if (shown.is_generated && !change->has_new_body) {
            unlisted++;
        } else {
            base_text_printf(out, "%-7s %-8s %s", shown.change, shown.kind, base_text_string(&shown.name));
            for (size_t j = 0; j < BASE_COUNT(shown.aspects) && shown.aspects[j]; j++)
                base_text_printf(out, "%s%s", j ? ", " : "  [", shown.aspects[j]);
            base_text_append(out, shown.aspects[0] ? "]\n" : "\n");
        }
        base_text_free(&shown.name);
    }
    if (unlisted) base_text_printf(out, "and %zu more among what the compiler generates\n", unlisted);
    if (!self->plan.changes.count && !self->report.entries.count)
        base_text_append(out, "Nothing has changed.\n");
    print_prediction(out, &self->report);
    if (self->has_module)
        base_text_printf(out, "%zu of %zu native methods stay native (%.1f%%).\n", self->usable,
                         self->compiled, tools_diff_native_percent(self));
    if (self->time.samples > 0)
        base_text_printf(out, "%.1f%% of the profile's time in this assembly stays native.\n",
                         tools_diff_native_time_percent(self));
}

static void print_json_reasons(base_text *out, const update_report *report)
{
    const char *comma = "";
    for (uint32_t i = 0; i < report->entries.count; i++) {
        if (report->entries.items[i].outcome != UPDATE_REFUSED) continue;
        base_text line = {0};
        update_print_reason(&line, &report->entries.items[i]);
        base_text_printf(out, "%s\n    ", comma);
        base_text_append_json_string(out, base_text_string(&line));
        out->failed |= line.failed;
        base_text_free(&line);
        comma = ",";
    }
}

static void print_json_report(base_text *out, const update_report *report)
{
    for (uint32_t i = 0; i < report->entries.count; i++) {
        const update_entry *line = &report->entries.items[i];
        base_text_printf(out, "%s\n    {\"outcome\": \"%s\", \"name\": ", i ? "," : "",
                         update_outcome_key(line->outcome));
        base_text_append_json_string(out, line->name);
        base_text_append(out, ", \"symbol\": ");
        base_text_append_json_string(out, line->symbol);
        base_text_append(out, ", \"reason\": ");
        base_text_append_json_string(out, line->reason);
        base_text_append(out, "}");
    }
}

static void print_json(base_text *out, const tools_diff *self)
{
    base_text_printf(out, "{\n  \"format\": %d,\n  \"assembly\": ", FORMAT_VERSION);
    base_text_append_json_string(out, meta_name(self->new_image, META_ASSEMBLY_TOKEN));
    base_text_printf(out, ",\n  \"patchable\": %s,\n  \"live\": %s,\n  \"reasons\": [",
                     update_is_refused(&self->report) ? "false" : "true",
                     is_wholly_live(&self->report) ? "true" : "false");
    print_json_reasons(out, &self->report);
    base_text_append(out, "],\n  \"report\": [");
    print_json_report(out, &self->report);
    base_text_append(out, "],\n  \"changes\": [");
    for (uint32_t i = 0; i < self->plan.changes.count; i++) {
        entry shown = describe(self, &self->plan.changes.items[i]);
        base_text_printf(out, "%s\n    {\"change\": \"%s\", \"kind\": \"%s\", \"name\": ", i ? "," : "",
                         shown.change, shown.kind);
        base_text_append_json_string(out, base_text_string(&shown.name));
        base_text_printf(out, ", \"generated\": %s, \"aspects\": [", shown.is_generated ? "true" : "false");
        for (size_t j = 0; j < BASE_COUNT(shown.aspects) && shown.aspects[j]; j++)
            base_text_printf(out, "%s\"%s\"", j ? ", " : "", shown.aspects[j]);
        base_text_append(out, "]}");
        base_text_free(&shown.name);
    }
    base_text_append(out, "]");
    if (self->has_module)
        base_text_printf(out, ",\n  \"native\": {\"compiled\": %zu, \"usable\": %zu, \"percent\": %.2f}",
                         self->compiled, self->usable, tools_diff_native_percent(self));
    if (self->time.samples > 0)
        base_text_printf(out, ",\n  \"native_time\": {\"samples\": %.0f, \"percent\": %.2f}",
                         self->time.samples, tools_diff_native_time_percent(self));
    base_text_append(out, "\n}\n");
}

static meta_image *open_valid(const char *path, base_error *error)
{
    meta_image *image = meta_open_file_copy(path, error);
    if (!image || meta_validate(image, error)) return image;
    meta_close(image);
    return NULL;
}

static bool compare(tools_diff *self, const char *old_path, const char *new_path, base_error *error)
{
    self->old_image = open_valid(old_path, error);
    self->new_image = self->old_image ? open_valid(new_path, error) : NULL;
    if (!self->new_image) return false;
    const char *old_name = meta_name(self->old_image, META_ASSEMBLY_TOKEN);
    const char *new_name = meta_name(self->new_image, META_ASSEMBLY_TOKEN);
    if (strcasecmp(old_name, new_name) != 0)
        return base_fail(error, BASE_ERROR_ARGUMENT, "%s is a build of %s, but %s is one of %s", old_path,
                         old_name, new_path, new_name);
    self->report.is_prediction = true;
    bool is_made = update_plan_make(&self->plan, self->old_image, self->new_image, 1, &self->report, error);
    update_report_finish(&self->report);
    return is_made;
}

tools_diff *tools_diff_make(const char *old_path, const char *new_path)
{
    base_error error;
    tools_diff *diff = base_allocate(sizeof *diff);
    if (diff ? compare(diff, old_path, new_path, &error) : base_fail_out_of_memory(&error)) return diff;
    tools_fail("%s", error.message);
    tools_diff_free(diff);
    return NULL;
}

void tools_diff_free(tools_diff *diff)
{
    if (!diff) return;
    update_plan_free(&diff->plan);
    update_report_free(&diff->report);
    meta_close(diff->old_image);
    meta_close(diff->new_image);
    base_free(diff);
}

bool tools_diff_survey(tools_diff *diff, const char *module_path, const char *profile, const char *new_path,
                       graft_options options)
{
    tools_app app;
    graft_error error;
    tools_target_choose_for_module(module_path);
    if (!tools_app_inspect(&app, new_path, options)) return false;
    graft_module *module = graft_module_open(app.runtime, module_path, &error);
    diff->has_module =
        module && !graft_module_survey(module, app.assembly, &diff->compiled, &diff->usable, &error);
    if (!diff->has_module) return tools_fail("%s", error.message);
    return !profile || tools_measure_native_time(profile, diff->old_image, (native_module *)module,
                                                 (vm_assembly *)app.assembly, &diff->time);
}

bool tools_diff_describe(const tools_diff *diff, bool as_json)
{
    base_text out = {0};
    (as_json ? print_json : print_for_people)(&out, diff);
    bool is_whole = !out.failed;
    if (is_whole) tools_current_listener()->on_result(base_text_string(&out));
    base_text_free(&out);
    return is_whole || tools_fail("out of memory");
}

bool tools_diff_is_refused(const tools_diff *diff)
{
    return update_is_refused(&diff->report);
}

bool tools_diff_is_live(const tools_diff *diff)
{
    return is_wholly_live(&diff->report);
}

void tools_diff_list_concerns(const tools_diff *diff, void (*visit)(tools_diff_concern concern))
{
    for (uint32_t i = 0; i < diff->report.entries.count; i++) {
        const update_entry *line = &diff->report.entries.items[i];
        if (line->outcome <= UPDATE_REINITIALIZED) continue;
        bool is_certain = line->outcome == UPDATE_REFUSED || line->outcome == UPDATE_NO_EFFECT;
        visit((tools_diff_concern){line->name, line->reason, is_certain});
    }
}
