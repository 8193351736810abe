/* Signed updates for a shipped app: docs/updates.md. This is a library of its own, libgraft-updates, which
 * needs libsodium and zstd. Failure, ownership and text are as in graft.h, and any thread may call any
 * function.
 *
 *     graft_updates_options options = {.size = sizeof options, .app = "Game", .shipped_directory = "game",
 *                                      .data_directory = folder, .keys = &key, .key_count = 1};
 *     graft_updates *updates = graft_updates_open(&options, &error);
 *     graft_updates_launch(updates, &error);                    // game/Game.dll now means the latest version
 *     graft_runtime *runtime = graft_runtime_create(NULL, &error);
 *     graft_updates_attach(updates, runtime, &error);           // for Graft.Updates in C#
 *     graft_assembly_load_file(runtime, "game/Game.dll", &error);
 *     ...
 *     graft_updates_close(updates, exit_status);
 *
 * Version 0 is the build that shipped, whose files are never written. */
#ifndef GRAFT_UPDATES_H
#define GRAFT_UPDATES_H

#include "graft.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graft_updates graft_updates;

typedef struct graft_updates_options {
    size_t size;     /* sizeof(graft_updates_options) */
    const char *app; /* As `graft pack` has it: its --app, or the main DLL's name without ".dll". */
    const char *shipped_directory; /* What `graft pack --against` has a copy of. */
    /* Where versions are kept, which is made at the first install. No other app may use it. By default it is
     * in the user's data folder. */
    const char *data_directory;
    /* The text of each .pub file whose updates are taken. With none, no update is. */
    const char *const *keys;
    size_t key_count;
    /* A new version is confirmed once it has run for so long. 0 means 30. */
    uint32_t trial_seconds;
} graft_updates_options;

/* Reads the shipped DLLs, to know the build. It writes nothing, and needs no runtime. */
GRAFT_API graft_updates *graft_updates_open(const graft_updates_options *options, graft_error *error);

/* Chooses the version that this process runs, checks its files, and has Graft read them in place of the
 * shipped ones. Call it once, before any of the app's DLLs is loaded. To start sooner, do so on another
 * thread while the runtime is being created.
 *
 * A version that is damaged, or has failed two launches, is rolled back here. No trouble with the data folder
 * fails the call: an earlier version runs, and the status has a warning. If it does fail, version 0 runs. */
GRAFT_API graft_status graft_updates_launch(graft_updates *updates, graft_error *error);

/* Makes this the channel behind Graft.Updates. Call it once in a process, before C# uses that class. */
GRAFT_API graft_status graft_updates_attach(graft_updates *updates, graft_runtime *runtime,
                                            graft_error *error);

/* Says how the process is ending: 0 confirms a version that is on trial, and any other status is a failed
 * launch, as is ending without this call. The host must not use `updates` again. NULL is ignored. */
GRAFT_API void graft_updates_close(graft_updates *updates, int exit_status);

/* ---- Installing ---- */

/* Installs a file from `graft pack`, for the next launch. It waits for the disk, so keep it off the thread
 * that draws. Fails with GRAFT_ERROR_REFUSED or GRAFT_ERROR_STORAGE, and then nothing has changed. `version`
 * may be NULL. */
GRAFT_API graft_status graft_updates_install(graft_updates *updates, const void *bytes, size_t size,
                                             uint64_t *version, graft_error *error);

/* Patches the running app to the version that the next launch would run, as graft_patch_apply_with_report
 * does. That version still has its trial at the next launch, and stays installed if this is refused. `report`
 * may be NULL; it gets NULL if the patcher was not reached. */
GRAFT_API graft_status graft_updates_apply(graft_updates *updates, graft_runtime *runtime,
                                           graft_report **report, graft_error *error);

/* The running version's copy of a file, such as "levels/3.json": the update's, or else the shipped one, which
 * need not exist. The name may also be the shipped file's whole path, and must not leave its folder. */
GRAFT_API char *graft_updates_path(graft_updates *updates, const char *name, graft_error *error);

/* ---- The trial. These do nothing unless this process was launched on a version that is on trial ---- */

/* That version works: it is now the one to roll back to. If this cannot be written down, it stays on trial,
 * but this launch does not count against it. */
GRAFT_API graft_status graft_updates_confirm(graft_updates *updates, graft_error *error);

/* Between these, which do not nest, the system may end the process: that is no failed launch, and the time
 * does not count towards trial_seconds. */
GRAFT_API void graft_updates_suspend(graft_updates *updates);
GRAFT_API void graft_updates_resume(graft_updates *updates);

/* Says why this launch may be about to fail. If the version is rolled back, the reason quotes the start of
 * it. Not for a signal handler. */
GRAFT_API void graft_updates_note_failure(graft_updates *updates, const char *text);

/* ---- Asking ---- */

typedef struct graft_updates_status {
    uint64_t running;     /* The version whose code runs now. */
    uint64_t launched;    /* It differs from that after graft_updates_apply. */
    uint64_t next;        /* What the next launch would run. */
    uint64_t newest;      /* The highest ever installed, unless its files were damaged: fetch a higher one. */
    uint64_t rolled_back; /* The last version that was, or 0. */
    bool is_on_trial;     /* Of the launched version. */
    char build[33];       /* Names the shipped build, in hexadecimal, as `graft pack` prints it. */
    char rollback_reason[512];
    char warning[512]; /* Why this launch passed a version over or rolled it back, or "". */
} graft_updates_status;

/* As of this process's last look at the data folder: it does not wait for the disk. `size` is
 * sizeof *status. */
GRAFT_API void graft_updates_get_status(graft_updates *updates, graft_updates_status *status, size_t size);

#ifdef __cplusplus
}
#endif

#endif
