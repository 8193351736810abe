/* Live patching, for the host and for Graft.HotUpdate. */
#include "api/api.h"

#include "base/memory.h"
#include "corelib/reflection/reflection.h"
#include "interop/interop.h"
#include "update/update.h"

/* The report of the patch that this thread is applying, for the handlers that it calls. */
static BASE_THREAD_LOCAL update_report *current_report;
static BASE_THREAD_LOCAL update_switch next_switch;

void graft_files_switch_with_patch(void (*on_switch)(void *user_data), void *user_data)
{
    next_switch = (update_switch){on_switch, user_data};
}

static bool apply(const update_input *inputs, size_t count, update_report *report, base_error *error)
{
    update_report *outer = current_report; /* A handler may apply another patch. */
    current_report = report;
    update_switch whole = next_switch;
    next_switch = (update_switch){0};
    bool is_applied = update_apply(inputs, count, whole, report, error);
    update_report_finish(report);
    const graft_options *options = &api_runtime.options;
    if (is_applied && options->on_patch && BASE_LOAD_ACQUIRE(&api_runtime.is_running))
        gc_run_outside(options->on_patch, options->user_data);
    current_report = outer;
    return is_applied;
}

/* ---- From C ---- */

_Static_assert((int)GRAFT_OUTCOME_REFUSED == (int)UPDATE_REFUSED, "graft_outcome mirrors update_outcome");

static const char *place_string(char **next, const char *string)
{
    size_t size = strlen(string) + 1;
    *next += size;
    return memcpy(*next - size, string, size);
}

/* In one block. NULL when out of memory. */
static graft_report *copy_report(const update_report *report)
{
    const update_entry *entries = report->entries.items;
    uint32_t count = report->entries.count;
    base_text text = {0};
    size_t size = sizeof(graft_report) + count * sizeof(graft_report_entry);
    for (uint32_t i = 0; i < count; i++) {
        update_print_entry(&text, &entries[i]);
        size += strlen(entries[i].name) + strlen(entries[i].symbol) + strlen(entries[i].reason) + 3;
    }
    graft_report *copy = report->failed || text.failed ? NULL : base_allocate(size + text.length + 1);
    if (copy) {
        graft_report_entry *copies = (graft_report_entry *)(copy + 1);
        char *next = (char *)(copies + count);
        *copy = (graft_report){copies, count, place_string(&next, base_text_string(&text))};
        for (uint32_t i = 0; i < count; i++) {
            copies[i].outcome = (graft_outcome)entries[i].outcome;
            copies[i].name = place_string(&next, entries[i].name);
            copies[i].symbol = place_string(&next, entries[i].symbol);
            copies[i].reason = place_string(&next, entries[i].reason);
        }
    }
    base_text_free(&text);
    return copy;
}

/* A report that is finished holds nothing but its refusals. */
static graft_status fail_as_refused(graft_error *error, const update_report *report)
{
    base_text first = {0};
    if (report->entries.count) update_print_reason(&first, report->entries.items);
    if (report->entries.count == 1)
        api_fail(error, GRAFT_ERROR_REFUSED, "The patch was refused: %s", base_text_string(&first));
    else
        api_fail(error, GRAFT_ERROR_REFUSED, "The patch was refused for %u reasons. The first: %s",
                 report->entries.count, base_text_string(&first));
    base_text_free(&first);
    return GRAFT_ERROR_REFUSED;
}

static bool are_given(const graft_patch *patches, size_t count)
{
    for (size_t i = 0; patches && i < count; i++)
        if (!patches[i].bytes) return false;
    return patches != NULL;
}

static graft_status apply_for_host(const graft_patch *patches, size_t count, update_report *report,
                                   graft_error *error)
{
    base_error cause;
    graft_status status = GRAFT_OK;
    update_input *inputs = base_allocate_array(count, sizeof *inputs);
    for (size_t i = 0; inputs && i < count; i++)
        inputs[i] = (update_input){patches[i].bytes, patches[i].size, patches[i].symbols,
                                   patches[i].symbols_size, (vm_assembly *)patches[i].target};
    if (!(inputs ? apply(inputs, count, report, &cause) : base_fail_out_of_memory(&cause)))
        status = cause.kind == BASE_ERROR_NOT_SUPPORTED ? fail_as_refused(error, report)
                                                        : api_fail_with(error, &cause);
    base_free(inputs);
    return status;
}

graft_status graft_patch_apply(graft_runtime *runtime, const graft_patch *patches, size_t count,
                               char **reasons, graft_error *error)
{
    VM_SCOPE;
    if (reasons) *reasons = NULL;
    graft_status status = api_enter(runtime && are_given(patches, count), error);
    if (status) return status;
    update_report report = {0};
    status = apply_for_host(patches, count, &report, error);
    if (reasons && status == GRAFT_ERROR_REFUSED) {
        base_text lines = {0};
        update_print_refusals(&lines, &report);
        *reasons = base_text_take(&lines);
    }
    update_report_free(&report);
    return status;
}

graft_status graft_patch_apply_with_report(graft_runtime *runtime, const graft_patch *patches, size_t count,
                                           graft_report **report, graft_error *error)
{
    VM_SCOPE;
    if (report) *report = NULL;
    graft_status status = api_enter(runtime && report && are_given(patches, count), error);
    if (status) return status;
    update_report made = {0};
    status = apply_for_host(patches, count, &made, error);
    if (report && (status == GRAFT_OK || status == GRAFT_ERROR_REFUSED)) *report = copy_report(&made);
    update_report_free(&made);
    return status;
}

graft_report *graft_patch_report(graft_runtime *runtime, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime, error)) return NULL;
    if (!current_report) {
        api_fail(error, GRAFT_ERROR_STATE, "graft_patch_report can only be called from on_patch");
        return NULL;
    }
    update_report_finish(current_report);
    graft_report *copy = copy_report(current_report);
    if (!copy) api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
    return copy;
}

void graft_report_free(graft_report *report)
{
    base_free(report);
}

/* ---- From C# ---- */

typedef struct managed_part {
    obj_array *assembly;
    obj_array *symbols;
    obj_object *target;
} managed_part;

static bool read_part(const managed_part *part, update_input *input)
{
    static vm_corelib_name runtime_assembly = VM_CORELIB_CLASS("System.Reflection.RuntimeAssembly");
    *input = (update_input){.bytes = part->assembly->data, .size = part->assembly->length};
    if (part->symbols) {
        input->symbols = part->symbols->data;
        input->symbols_size = part->symbols->length;
    }
    if (!part->target) return true;
    if (part->target->class == vm_corelib_class(&runtime_assembly))
        input->target = corelib_assembly_of(part->target);
    return input->target || vm_exception_is_pending()
               ? input->target != NULL
               : vm_throw_new("System.ArgumentException",
                              "The target is not an assembly that the runtime has loaded.");
}

/* Says whether there is a report: the patch went in or was refused. Otherwise it has thrown. */
static bool apply_for_app(const void *parts, update_report *report)
{
    const obj_array *objects = gc_handle_get(parts);
    size_t count = objects->length / (sizeof(managed_part) / sizeof(void *));
    update_input *inputs = base_allocate_array(count, sizeof *inputs);
    bool is_read = inputs || vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    for (size_t i = 0; inputs && is_read && i < count; i++)
        is_read = read_part((const managed_part *)objects->data + i, &inputs[i]);
    base_error cause;
    bool has_report = is_read && (apply(inputs, count, report, &cause) ||
                                  cause.kind == BASE_ERROR_NOT_SUPPORTED || vm_throw_error(&cause));
    base_free(inputs);
    return has_report;
}

/* Frees the text. */
static gc_handle *give_text(base_text *text)
{
    obj_string *string = text->failed ? NULL : obj_string_from_utf8(base_text_string(text));
    gc_handle *handle = string ? gc_handle_new(GC_HANDLE_STRONG, string) : NULL;
    if (!handle && !vm_exception_is_pending()) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    base_text_free(text);
    return handle;
}

/* As Graft.PatchReport reads it. */
static gc_handle *give_report(const update_report *report)
{
    base_text text = {0};
    for (uint32_t i = 0; i < report->entries.count; i++) {
        const update_entry *entry = &report->entries.items[i];
        base_text_printf(&text, "%d\t%s\t%s\t%s\t%s\n", (int)entry->outcome,
                         update_outcome_label(entry->outcome), entry->name, entry->symbol, entry->reason);
    }
    /* Do not throw: the caller would think that the patch had failed. */
    if (report->failed)
        base_text_printf(&text, "%d\t%s\t\t\tmemory ran out, so this report has gaps\n", UPDATE_WARNING,
                         update_outcome_label(UPDATE_WARNING));
    return give_text(&text);
}

static void *apply_and_report(const void *parts)
{
    VM_SCOPE;
    vm_enter(vm_thread_current());
    update_report report = {0};
    gc_handle *lines = apply_for_app(parts, &report) ? give_report(&report) : NULL;
    update_report_free(&report);
    return lines;
}

static void *report_current(void)
{
    VM_SCOPE;
    vm_enter(vm_thread_current());
    if (!current_report) return give_report(&(update_report){0});
    update_report_finish(current_report);
    return give_report(current_report);
}

/* An app may ship with its own copy of Graft.Runtime.dll 0.1.0, which wants only the refusals, or NULL. */
static void *apply_parts(const void *parts)
{
    VM_SCOPE;
    vm_enter(vm_thread_current());
    update_report report = {0};
    base_text lines = {0};
    bool is_refused = apply_for_app(parts, &report) && update_is_refused(&report);
    if (is_refused) update_print_refusals(&lines, &report);
    update_report_free(&report);
    return is_refused ? give_text(&lines) : NULL;
}

bool api_add_patch_calls(base_error *error)
{
    return interop_host_register("Graft.HotUpdate::ApplyAndReport", (void *)apply_and_report, error) &&
           interop_host_register("Graft.HotUpdate::ReportCurrent", (void *)report_current, error) &&
           interop_host_register("Graft.HotUpdate::ApplyParts", (void *)apply_parts, error);
}
