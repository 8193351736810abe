/* The ways in which a launch on a new version passes or fails. */
#include "update/channel/updates.h"

#include "base/system.h"

#include <stdio.h>

static bool confirm(graft_updates *updates, base_error *error)
{
    channel_trial *trial = &updates->trial;
    BASE_ASSERT(base_mutex_is_held(&trial->mutex));
    if (!trial->version) return true;
    /* First, so that being killed while the disk is slow does not count against it. */
    channel_mark_remove(&trial->mark);
    trial->is_over = true;
    base_condition_signal(&trial->changed);

    channel_state state;
    if (!channel_store_confirm(&updates->store, trial->version, &state, error)) return false;
    trial->version = 0;
    channel_learn_state(updates, &state);
    base_mutex_lock(&updates->mutex);
    updates->is_on_trial = false;
    base_mutex_unlock(&updates->mutex);
    return true;
}

/* A second at a time, so that an hour for which the process was frozen counts as one. */
static void keep_time(void *argument)
{
    graft_updates *updates = argument;
    channel_trial *trial = &updates->trial;
    base_thread_set_name("graft trial");
    base_mutex_lock(&trial->mutex);
    while (!trial->is_over) {
        if (trial->is_suspended)
            base_condition_wait(&trial->changed, &trial->mutex);
        else if (!trial->seconds_left)
            confirm(updates, NULL);
        else if (!base_condition_wait_until(&trial->changed, &trial->mutex,
                                            base_time_nanoseconds() + 1000000000))
            trial->seconds_left--;
    }
    base_mutex_unlock(&trial->mutex);
}

void channel_trial_start(graft_updates *updates, uint64_t version, channel_mark mark)
{
    channel_trial *trial = &updates->trial;
    base_mutex_lock(&trial->mutex);
    trial->version = version;
    trial->mark = mark;
    /* A phone may start an app in the background. */
    if (trial->is_suspended) channel_mark_remove(&trial->mark);
    /* Without the thread, the other two ways to confirm remain. */
    trial->has_timer = base_thread_start(&trial->timer, keep_time, updates, 0, NULL);
    base_mutex_unlock(&trial->mutex);
}

void channel_trial_end(graft_updates *updates, int exit_status)
{
    channel_trial *trial = &updates->trial;
    base_mutex_lock(&trial->mutex);
    if (exit_status == 0) {
        confirm(updates, NULL);
    } else {
        char note[32];
        (void)snprintf(note, sizeof note, "exit status %d", exit_status);
        channel_mark_annotate(&trial->mark, note);
        channel_mark_leave(&trial->mark);
    }
    trial->version = 0;
    trial->is_over = true;
    base_condition_signal(&trial->changed);
    bool has_timer = trial->has_timer;
    trial->has_timer = false;
    base_mutex_unlock(&trial->mutex);
    if (has_timer) base_thread_join(&trial->timer);
}

graft_status graft_updates_confirm(graft_updates *updates, graft_error *error)
{
    if (!updates) return channel_fail_for_null(error, __func__);
    base_error cause;
    base_mutex_lock(&updates->trial.mutex);
    bool is_confirmed = confirm(updates, &cause);
    base_mutex_unlock(&updates->trial.mutex);
    return is_confirmed ? GRAFT_OK : channel_fail(error, NULL, &cause);
}

static void set_suspended(graft_updates *updates, bool is_suspended)
{
    if (!updates) return;
    channel_trial *trial = &updates->trial;
    base_mutex_lock(&trial->mutex);
    if (is_suspended)
        channel_mark_remove(&trial->mark);
    else if (trial->version && !trial->is_over && !trial->mark.path)
        channel_store_mark(&updates->store, trial->version, &trial->mark, NULL);
    if (trial->is_suspended != is_suspended) base_condition_signal(&trial->changed);
    trial->is_suspended = is_suspended;
    base_mutex_unlock(&trial->mutex);
}

void graft_updates_suspend(graft_updates *updates)
{
    set_suspended(updates, true);
}

void graft_updates_resume(graft_updates *updates)
{
    set_suspended(updates, false);
}

void graft_updates_note_failure(graft_updates *updates, const char *text)
{
    if (!updates || !text) return;
    base_mutex_lock(&updates->trial.mutex);
    channel_mark_annotate(&updates->trial.mark, text);
    base_mutex_unlock(&updates->trial.mutex);
}
