/* The functions that Graft.Updates imports: most of the C API, and the steps of a live patch. */
#include "update/channel/updates.h"

_Static_assert(offsetof(graft_updates_status, rolled_back) == 32 &&
                   offsetof(graft_updates_status, build) == 41 &&
                   offsetof(graft_updates_status, rollback_reason) == 74 &&
                   offsetof(graft_updates_status, warning) == 74 + 512 && sizeof(graft_error) == 4 + 512 &&
                   offsetof(graft_patch, symbols) == 2 * sizeof(void *),
               "managed/Updates.cs reads these by their offsets");
_Static_assert(GRAFT_ERROR_ARGUMENT == 1 && GRAFT_ERROR_STATE == 2 && GRAFT_ERROR_OUT_OF_MEMORY == 6 &&
                   GRAFT_ERROR_REFUSED == 8,
               "managed/Updates.cs has these numbers");

static graft_updates *attached;

static graft_updates *get_attached(void)
{
    return BASE_LOAD_ACQUIRE(&attached);
}

/* NULL after the last. */
static const graft_patch *get_patch(graft_updates *updates, int index)
{
    return (size_t)index < updates->transition.count ? &updates->transition.patches[index] : NULL;
}

static const struct {
    const char *name;
    graft_function function;
} imports[] = {
#define IMPORT(name, function)                          \
    {                                                   \
        "Graft.Updates." name, (graft_function)function \
    }
    IMPORT("Install", graft_updates_install),
    IMPORT("Confirm", graft_updates_confirm),
    IMPORT("Suspend", graft_updates_suspend),
    IMPORT("Resume", graft_updates_resume),
    IMPORT("GetStatus", graft_updates_get_status),
    IMPORT("GetPath", graft_updates_path),
    IMPORT("Free", graft_free),
    IMPORT("BeginTransition", channel_transition_begin),
    IMPORT("GetPatch", get_patch),
    IMPORT("EndTransition", channel_transition_end),
    /* Last, since C# takes it as the sign that the rest are there. */
    IMPORT("GetAttached", get_attached),
#undef IMPORT
};

graft_status graft_updates_attach(graft_updates *updates, graft_runtime *runtime, graft_error *error)
{
    if (!updates || !runtime) return channel_fail_for_null(error, __func__);
    graft_updates *none = NULL;
    if (!BASE_COMPARE_EXCHANGE(&attached, &none, updates)) {
        base_error cause;
        base_fail(&cause, BASE_ERROR_INVALID_OPERATION, "graft_updates_attach was called before");
        return channel_fail(error, NULL, &cause);
    }
    base_mutex_lock(&updates->mutex);
    updates->is_attached = true;
    base_mutex_unlock(&updates->mutex);
    graft_status status = GRAFT_OK;
    for (size_t i = 0; i < BASE_COUNT(imports) && !status; i++)
        status = graft_function_register(runtime, imports[i].name, imports[i].function, error);
    return status;
}
