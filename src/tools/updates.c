/* A published folder's update channel, for its launcher and for graft install. */
#include "tools/bundle.h"
#include "tools/report.h"

#include "app/config.h"
#include "base/file.h"
#include "update/channel/updates.h"
#include "vm/loader/replacement.h"

#include <inttypes.h>
#include <string.h>

static graft_updates *open_for(const tools_bundle *bundle, graft_error *error)
{
    graft_updates_options options = {.size = sizeof options,
                                     .app = tools_bundle_app_name(bundle),
                                     .shipped_directory = bundle->directory,
                                     .keys = bundle->updates.keys.items,
                                     .key_count = bundle->updates.keys.count,
                                     .trial_seconds = bundle->updates.trial_seconds};
    return graft_updates_open(&options, error);
}

/* ---- The launcher ---- */

/* Hashing a megabyte takes half as long as starting the runtime, so a thread does the one
 * while the main thread does the other. The runtime waits when it first asks for one of the app's files. */
static struct {
    graft_updates *updates;
    char *settings; /* The name of the runtimeconfig.json, if the shipped one is read without waiting. */
    graft_error error;

    base_mutex mutex; /* Guards the rest. */
    bool is_pending, has_thread;
    base_thread thread;
} launch = {.mutex = BASE_MUTEX_INIT};

static void choose_version(void *unused BASE_UNUSED)
{
    channel_launch_without(launch.updates, launch.settings, &launch.error);
}

static void finish_choosing(void)
{
    base_mutex_lock(&launch.mutex);
    if (launch.is_pending) {
        if (launch.has_thread) base_thread_join(&launch.thread);
        vm_replacements_await(NULL);
        graft_updates_status status;
        graft_updates_get_status(launch.updates, &status, sizeof status);
        if (launch.error.status)
            tools_fail("warning: no update can run this time: %s", launch.error.message);
        else if (*status.warning)
            tools_fail("warning: %s", status.warning);
    }
    launch.is_pending = false;
    base_mutex_unlock(&launch.mutex);
}

static void wait_for_file(const char *path)
{
    if (strcmp(base_path_name(path), launch.settings) != 0) finish_choosing();
}

/* The runtime cannot start before its settings are known, so a version that has its own is chosen first. */
static bool start_choosing(const tools_bundle *bundle)
{
    const char *settings = app_config_path(bundle->arena, bundle->app);
    channel_state state = channel_known_state(launch.updates);
    if (!channel_state_next(&state) || channel_store_carries(&launch.updates->store, &state, settings))
        return false;
    launch.settings = base_copy_string(settings);
    launch.has_thread = launch.settings && base_thread_start(&launch.thread, choose_version, NULL, 0, NULL);
    if (launch.has_thread) vm_replacements_await(wait_for_file);
    return launch.has_thread;
}

void tools_updates_launch(const tools_bundle *bundle)
{
    if (!bundle->updates.keys.count) return;
    launch.is_pending = true;
    launch.updates = open_for(bundle, &launch.error);
    if (launch.updates && start_choosing(bundle)) return;
    if (launch.updates) choose_version(NULL);
    finish_choosing();
}

bool tools_updates_attach(graft_runtime *runtime)
{
    finish_choosing();
    graft_error error;
    return !launch.updates || !graft_updates_attach(launch.updates, runtime, &error) ||
           tools_fail("%s", error.message);
}

void tools_updates_note_failure(const char *text)
{
    graft_updates_note_failure(launch.updates, text);
}

void tools_updates_exit(int status)
{
    finish_choosing();
    graft_updates_close(launch.updates, status);
}

/* ---- graft install ---- */

typedef struct installation {
    const char *path;
    const char *directory;
} installation;

static bool install_bytes(const tools_bundle *bundle, const char *path, const char *bytes, size_t size)
{
    graft_error error;
    uint64_t version = 0;
    graft_updates *updates = open_for(bundle, &error);
    bool is_installed = updates && !graft_updates_install(updates, bytes, size, &version, &error);
    graft_updates_close(updates, 0);
    if (!is_installed) return tools_fail("%s: %s", path, error.message);
    tools_print("Version %" PRIu64 " is installed, and runs at the next launch.\n", version);
    return true;
}

static bool install(base_arena *arena, void *context, base_error *error)
{
    const installation *self = context;
    /* As the launcher sees it, which finds its folder through links. */
    char *resolved = base_path_resolve(self->directory);
    tools_bundle bundle = {.arena = arena,
                           .directory = resolved ? base_scratch_keep(arena, resolved) : self->directory};
    if (!tools_bundle_read(&bundle, error)) return false;
    if (!bundle.updates.keys.count)
        return tools_fail("%s trusts no key, so it takes no update: publish it with --trust",
                          self->directory);
    base_file_status status;
    if (base_file_get_status(self->path, &status) && status.size > CHANNEL_MAX_UPDATE_SIZE)
        return tools_fail("%s is over the limit of %d MB", self->path, CHANNEL_MAX_UPDATE_SIZE >> 20);
    size_t size;
    char *bytes = base_file_read(self->path, &size, error);
    bool is_installed = bytes && install_bytes(&bundle, self->path, bytes, size);
    base_free(bytes);
    return is_installed;
}

bool tools_install(const char *path, const char *directory)
{
    return tools_with_scratch(install, &(installation){path, directory});
}
