#include "interpreter/fused/profile.h"

#include "base/file.h"
#include "base/system.h"
#include "interpreter/lower/emit.h"
#include "vm/hooks.h"
#include "vm/types/name.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct counted_step {
    const uint64_t *count;
    uint16_t step, general;
    bool starts_run;
    const char *method; /* On the first step of some code. */
} counted_step;

static base_mutex lock = BASE_MUTEX_INIT;
static base_arena counts;
static BASE_VECTOR(counted_step) steps;

static const char *profile_folder(void)
{
    static const char *known;
    const char *path = BASE_LOAD_RELAXED(&known);
    if (!path) {
        path = base_environment_get("GRAFT_STEP_PROFILE");
        BASE_STORE_RELAXED(&known, path = path ? path : "");
    }
    return path;
}

static void write_profile(void)
{
    base_text text = {0};
    base_text_append(&text, "graft-steps 2");
    base_mutex_lock(&lock);
    for (uint32_t i = 0; i < steps.count; i++) {
        const counted_step *step = &steps.items[i];
        if (step->method) base_text_printf(&text, "\n# %s", step->method);
        if (!*step->count) continue;
        /* A step that never ran is left out, and must not leave its neighbours side by side. */
        bool starts_run = step->starts_run || !*step[-1].count;
        base_text_printf(&text, "%c%s/%s=%" PRIu64, starts_run ? '\n' : ' ', interp_step_name(step->step),
                         interp_step_name(step->general), *step->count);
    }
    base_mutex_unlock(&lock);
    base_text_append_char(&text, '\n');
    base_text path = {0};
    base_text_printf(&path, "%s/%" PRIu32 ".steps", profile_folder(), base_process_id());
    base_error error;
    if (!base_file_write(base_text_string(&path), text.data, text.length, &error))
        vm_log(VM_LOG_ERROR, "%s", error.message);
    base_text_free(&path);
    base_text_free(&text);
}

void interp_profile_count(interp_lowering *lowering)
{
    if (!*profile_folder()) return;
    base_mutex_lock(&lock);
    if (!counts.capacity) (void)atexit(write_profile);
    uint64_t *count = BASE_NEW(&counts, uint64_t);
    base_mutex_unlock(&lock);
    if (!count) return;
    interp_emit(lowering, INTERP_COUNT, NULL);
    interp_add_pointer(lowering, count);
}

void interp_profile_record(const interp_lowering *lowering)
{
    if (!*profile_folder()) return;
    base_mutex_lock(&lock);
    counted_step next = {NULL, 0, 0, true,
                         base_arena_copy_string(&counts, vm_method_name(lowering->function->method).text)};
    for (uint32_t i = 0; i < lowering->items.count; i++) {
        const interp_item *item = &lowering->items.items[i];
        next.starts_run |= !interp_can_fuse(item);
        next.step = item->step;
        next.general = (uint16_t)interp_general_step(lowering, item);
        if (item->step == INTERP_STEP_COUNT_) {
            next.count = (const uint64_t *)lowering->operands.items[item->first_operand].value;
        } else if (next.count) {
            BASE_PUSH(NULL, steps, next);
            next.starts_run = interp_step_traits(item->step) & INTERP_ENDS;
            next.method = NULL;
        }
    }
    base_mutex_unlock(&lock);
}
