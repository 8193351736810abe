/* The sampler, the heap census, crash reports and the watchdog. */
#include "api/api.h"

#include "base/memory.h"
#include "debug/profile/census.h"
#include "debug/profile/crash.h"
#include "debug/profile/sampler.h"
#include "debug/profile/watchdog.h"
#include "interop/interop.h"
#include "update/unload/unload.h"

enum {
    USUAL_INTERVAL = 1000, /* Microseconds, as is the next. */
    SHORTEST_INTERVAL = 100,
    USUAL_GRACE_MILLISECONDS = 100,
};

static void *fail_out_of_memory(graft_error *error)
{
    api_fail(error, GRAFT_ERROR_OUT_OF_MEMORY, "Out of memory");
    return NULL;
}

/* What the host gets, after the arena that holds its parts. */
typedef struct result {
    base_arena arena;
    debug_census rows;
    union {
        graft_profile profile;
        graft_census census;
    } given;
} result;

static result *result_of(const void *given)
{
    return (result *)((const char *)given - offsetof(result, given));
}

static void free_result(result *self)
{
    if (self) base_arena_free(&self->arena);
    base_free(self);
}

/* ---- The sampler ---- */

graft_status graft_sampler_start(graft_runtime *runtime, const graft_sampling *sampling, graft_error *error)
{
    VM_SCOPE;
    graft_status status = api_enter(runtime, error);
    if (status) return status;
    if (sampling && sampling->size != sizeof *sampling)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "A graft_sampling must have its own size in `size`");
    uint32_t interval =
        sampling && sampling->interval_microseconds ? sampling->interval_microseconds : USUAL_INTERVAL;
    if (interval < SHORTEST_INTERVAL)
        return api_fail(error, GRAFT_ERROR_ARGUMENT, "Samples must be at least %d microseconds apart",
                        SHORTEST_INTERVAL);
    base_error cause;
    return debug_sampler_start(interval, sampling && sampling->includes_waiting, &cause)
               ? GRAFT_OK
               : api_fail_with(error, &cause);
}

static bool give_profile(result *self, base_error *error)
{
    debug_profile found;
    if (!debug_sampler_stop(&self->arena, &found, error)) return false;
    graft_profile_method *methods =
        BASE_NEW_ARRAY(&self->arena, graft_profile_method, found.method_count + 1);
    if (!methods) return base_fail_out_of_memory(error);
    for (size_t i = 0; i < found.method_count; i++) {
        debug_method_samples row = found.methods[i];
        methods[i] = (graft_profile_method){row.name, row.own, row.total, row.interpreted};
    }
    self->given.profile = (graft_profile){
        .stacks = found.stacks,
        .interpreted = found.samples[DEBUG_INTERPRETED],
        .native = found.samples[DEBUG_NATIVE],
        .in_c = found.samples[DEBUG_IN_C],
        .in_runtime = found.samples[DEBUG_IN_RUNTIME],
        .returned = found.samples[DEBUG_RETURNED],
        .waiting = found.samples[DEBUG_WAITING],
        .methods = methods,
        .method_count = found.method_count,
    };
    return true;
}

graft_profile *graft_sampler_stop(graft_runtime *runtime, graft_error *error)
{
    if (!runtime) {
        api_fail(error, GRAFT_ERROR_ARGUMENT, "%s needs a runtime", __func__);
        return NULL;
    }
    VM_SCOPE;
    base_error cause;
    result *self = base_allocate(sizeof *self);
    if (!self) return fail_out_of_memory(error);
    if (vm_thread_attach(&cause)) {
        vm_enter(vm_thread_current());
        if (give_profile(self, &cause)) return &self->given.profile;
    }
    free_result(self);
    api_fail_with(error, &cause);
    return NULL;
}

void graft_profile_free(graft_profile *profile)
{
    if (profile) free_result(result_of(profile));
}

/* ---- The census ---- */

static graft_census *give_census(result *self, bool has_rows, graft_error *error)
{
    graft_census_row *rows =
        has_rows ? BASE_NEW_ARRAY(&self->arena, graft_census_row, self->rows.row_count + 1) : NULL;
    if (!rows) {
        free_result(self);
        return fail_out_of_memory(error);
    }
    graft_census *census = &self->given.census;
    *census = (graft_census){.rows = rows, .row_count = self->rows.row_count};
    for (size_t i = 0; i < census->row_count; i++) {
        debug_census_row row = self->rows.rows[i];
        rows[i] = (graft_census_row){row.type, row.count, row.bytes};
        census->count += row.count;
        census->bytes += row.bytes;
    }
    return census;
}

graft_census *graft_census_take(graft_runtime *runtime, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime, error)) return NULL;
    result *self = base_allocate(sizeof *self);
    return give_census(self, self && debug_census_take(&self->arena, &self->rows), error);
}

graft_census *graft_census_since(const graft_census *later, const graft_census *earlier, graft_error *error)
{
    if (!later || !earlier) {
        api_fail(error, GRAFT_ERROR_ARGUMENT, "%s needs two censuses", __func__);
        return NULL;
    }
    result *self = base_allocate(sizeof *self);
    bool has_rows = self && debug_census_subtract(&self->arena, result_of(later)->rows,
                                                  result_of(earlier)->rows, &self->rows);
    return give_census(self, has_rows, error);
}

void graft_census_free(graft_census *census)
{
    if (census) free_result(result_of(census));
}

char *graft_census_explain(graft_runtime *runtime, const char *type, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime && type, error)) return NULL;
    obj_object *object;
    if (!debug_census_find(type, &object)) return fail_out_of_memory(error);
    if (!object) {
        api_fail(error, GRAFT_ERROR_NOT_FOUND, "No live object is a %s", type);
        return NULL;
    }
    base_text text = {0};
    update_print_holders(&text, object);
    gc_keep_alive(object);
    char *description = base_text_take(&text);
    return description ? description : fail_out_of_memory(error);
}

/* These are Graft.HeapCensus's. It takes a NULL census for a lack of memory. */

static graft_census *take_for_managed(void)
{
    return graft_census_take(&api_runtime, NULL);
}

static graft_census *subtract_for_managed(const graft_census *later, const graft_census *earlier)
{
    return graft_census_since(later, earlier, NULL);
}

static graft_object *find_for_managed(const char *type)
{
    VM_SCOPE;
    vm_enter(vm_thread_current());
    obj_object *object;
    graft_object *handle = NULL;
    if (!debug_census_find(type, &object) || api_handle_new(object, &handle, NULL))
        vm_throw_fault(VM_FAULT_OUT_OF_MEMORY);
    return handle;
}

bool api_add_census_calls(base_error *error)
{
    return interop_host_register("Graft.HeapCensus::TakeRows", (void *)take_for_managed, error) &&
           interop_host_register("Graft.HeapCensus::SubtractRows", (void *)subtract_for_managed, error) &&
           interop_host_register("Graft.HeapCensus::FreeRows", (void *)graft_census_free, error) &&
           interop_host_register("Graft.HeapCensus::FindObject", (void *)find_for_managed, error);
}

/* ---- Crashes ---- */

typedef struct crash_visit {
    graft_frame_visitor *visit;
    void *user_data;
} crash_visit;

static bool give_frame(void *context, const debug_crash_frame *frame)
{
    const crash_visit *self = context;
    graft_frame given = {frame->method,    frame->assembly, frame->file,     frame->line,
                         frame->il_offset, frame->token,    frame->is_native};
    return self->visit(self->user_data, &given);
}

void graft_crash_frames(const void *signal_context, graft_frame_visitor *visit, void *user_data)
{
    if (visit) debug_crash_frames(signal_context, give_frame, &(crash_visit){visit, user_data});
}

/* ---- The watchdog ---- */

graft_watch graft_watchdog_begin(graft_runtime *runtime, graft_error *error)
{
    VM_SCOPE;
    if (api_enter(runtime, error)) return 0;
    graft_watch watch = debug_watch_begin(vm_thread_current());
    if (!watch) fail_out_of_memory(error);
    return watch;
}

bool graft_watchdog_end(graft_watch watch)
{
    return debug_watch_end(watch);
}

bool graft_watchdog_abort(graft_watch watch, uint32_t grace_milliseconds)
{
    return debug_watch_abort(
        watch, (uint64_t)(grace_milliseconds ? grace_milliseconds : USUAL_GRACE_MILLISECONDS) * 1000000);
}
