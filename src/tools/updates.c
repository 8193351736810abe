/* A published folder's update channel, for its launcher and for graft install. */
#include "tools/bundle.h"
#include "tools/report.h"

#include "base/file.h"
#include "graft_updates.h"
#include "update/channel/format.h"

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

static graft_updates *launched;

void tools_updates_launch(const tools_bundle *bundle)
{
    if (!bundle->updates.keys.count) return;
    graft_error error;
    launched = open_for(bundle, &error);
    if (!launched || graft_updates_launch(launched, &error)) {
        tools_fail("warning: no update can run this time: %s", error.message);
        return;
    }
    graft_updates_status status;
    graft_updates_get_status(launched, &status, sizeof status);
    if (*status.warning) tools_fail("warning: %s", status.warning);
}

bool tools_updates_attach(graft_runtime *runtime)
{
    graft_error error;
    return !launched || !graft_updates_attach(launched, runtime, &error) || tools_fail("%s", error.message);
}

void tools_updates_note_failure(const char *text)
{
    graft_updates_note_failure(launched, text);
}

void tools_updates_exit(int status)
{
    graft_updates_close(launched, status);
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
