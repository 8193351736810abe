/* Live patching, for the host and for Graft.HotUpdate. */
#include "api/api.h"

#include "base/memory.h"
#include "corelib/reflection.h"
#include "update/update.h"

static bool apply(const update_input *inputs, size_t count, base_text *reasons, base_error *error)
{
    update_report report = {0};
    bool is_applied = update_apply(inputs, count, &report, error);
    update_print_refusals(reasons, &report);
    update_report_free(&report);
    if (!is_applied) return false;
    const graft_options *options = &api_runtime.options;
    if (options->on_patch && BASE_LOAD_ACQUIRE(&api_runtime.is_running))
        options->on_patch(options->user_data);
    return true;
}

static graft_status fail_with_reasons(graft_error *error, const char *reasons)
{
    size_t count = 0;
    for (const char *end = reasons; (end = strchr(end, '\n')); end++)
        count++;
    int length = (int)strcspn(reasons, "\n");
    if (count == 1)
        return api_fail(error, GRAFT_ERROR_REFUSED, "The patch was refused: %.*s", length, reasons);
    return api_fail(error, GRAFT_ERROR_REFUSED, "The patch was refused for %zu reasons. The first: %.*s",
                    count, length, reasons);
}

graft_status graft_patch_apply(graft_runtime *runtime, const graft_patch *patches, size_t count,
                               char **reasons, graft_error *error)
{
    if (reasons) *reasons = NULL;
    bool has_arguments = runtime && patches;
    for (size_t i = 0; has_arguments && i < count; i++)
        has_arguments = patches[i].bytes != NULL;
    graft_status status = api_enter(has_arguments, error);
    if (status) return status;

    base_error cause;
    base_text lines = {0};
    update_input *inputs = base_allocate_array(count, sizeof *inputs);
    for (size_t i = 0; inputs && i < count; i++)
        inputs[i] = (update_input){patches[i].bytes, patches[i].size, patches[i].symbols,
                                   patches[i].symbols_size, (vm_assembly *)patches[i].target};
    if (!(inputs ? apply(inputs, count, &lines, &cause) : base_fail_out_of_memory(&cause)))
        status = cause.kind == BASE_ERROR_NOT_SUPPORTED ? fail_with_reasons(error, base_text_string(&lines))
                                                        : api_fail_with(error, &cause);
    if (reasons && status == GRAFT_ERROR_REFUSED) *reasons = base_text_take(&lines);
    base_text_free(&lines);
    base_free(inputs);
    return status;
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

static gc_handle *give_reasons(const base_text *lines, const base_error *cause)
{
    if (cause->kind != BASE_ERROR_NOT_SUPPORTED) {
        vm_throw_error(cause);
        return NULL;
    }
    obj_string *text = obj_string_from_utf8(base_text_string(lines));
    gc_handle *handle = text ? gc_handle_new(GC_HANDLE_STRONG, text) : NULL;
    if (text && !handle) vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return handle;
}

void *api_apply_managed_patch(const void *handle)
{
    const obj_array *objects = gc_handle_get(handle);
    size_t count = objects->length / (sizeof(managed_part) / sizeof(void *));
    update_input *inputs = base_allocate_array(count, sizeof *inputs);
    bool is_read = inputs || vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    for (size_t i = 0; inputs && is_read && i < count; i++)
        is_read = read_part((const managed_part *)objects->data + i, &inputs[i]);
    base_error cause;
    base_text lines = {0};
    gc_handle *reasons =
        is_read && !apply(inputs, count, &lines, &cause) ? give_reasons(&lines, &cause) : NULL;
    base_text_free(&lines);
    base_free(inputs);
    return reasons;
}
