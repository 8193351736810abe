/* The data folder, through graft_updates.h: trials and rollbacks, and that a process which is killed, or
 * meets a full disk, at any file operation leaves one whole version to run. */
#include "channel_sample.h"
#include "check.h"

#include "base/thread.h"
#include "graft_updates.h"
#include "update/channel/updates.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- The C library's file operations, which these take the place of ---- */

typedef enum fault {
    FAULT_KILL,      /* The process dies there, and a write is cut in half. */
    FAULT_FULL_DISK, /* From there on, whatever needs room fails. */
    FAULT_ONCE,      /* That one operation fails, even if it only reads. */
    FAULT_MEMORY,    /* It is allocations that are counted, and one fails. */
    FAULT_COUNT
} fault;

static fault planned;
static size_t countdown; /* To the fault. 0 if none is to come. */
static bool is_full;
static bool has_unflushed;         /* Something was written, and no fsync has followed. */
static unsigned unflushed_renames; /* After a loss of power, each of these could show a part of a file. */

static bool is_due(void)
{
    return countdown == 1 && planned == FAULT_KILL;
}

static bool fails(bool needs_room)
{
    bool is_now = countdown && !--countdown;
    if (is_now && planned == FAULT_KILL) raise(SIGKILL);
    is_full |= is_now && planned == FAULT_FULL_DISK;
    if (is_full ? !needs_room : !is_now) return false;
    errno = is_full ? ENOSPC : EIO;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return fails(flags & O_CREAT && access(path, F_OK) != 0) ? -1 : openat(AT_FDCWD, path, flags, mode);
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    if (is_due()) syscall(SYS_write, descriptor, bytes, size / 2);
    if (fails(true)) return -1;
    has_unflushed |= !(fcntl(descriptor, F_GETFL) & O_APPEND);
    return syscall(SYS_write, descriptor, bytes, size);
}

int fsync(int descriptor BASE_UNUSED)
{
    has_unflushed = false;
    return fails(true) ? -1 : 0;
}

int rename(const char *from, const char *to)
{
    unflushed_renames += has_unflushed;
    return fails(true) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int mkdir(const char *path, mode_t mode)
{
    return fails(true) ? -1 : mkdirat(AT_FDCWD, path, mode);
}

int remove(const char *path)
{
    return fails(false) ? -1 : unlink(path) == 0 ? 0 : rmdir(path);
}

int flock(int descriptor, int operation)
{
    return fails(false) ? -1 : (int)syscall(SYS_flock, descriptor, operation);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- A device ---- */

enum {
    VERSIONS = 13
};

static channel_key_text key;
static base_text updates_by_version[VERSIONS];
static char folder[256]; /* The build's, in the data folder. */
static uint32_t trial_seconds = 3600;
static graft_error error;

static graft_updates *open_channel(void)
{
    const char *keys[] = {key.text};
    graft_updates_options options = {sizeof options, "Game", "shipped", "data", keys, 1, trial_seconds};
    return graft_updates_open(&options, &error);
}

static graft_updates_status status_of(graft_updates *updates)
{
    graft_updates_status status;
    graft_updates_get_status(updates, &status, sizeof status);
    return status;
}

static const char *in_folder(const char *name)
{
    static char path[512];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void ship(void)
{
    REQUIRE(base_directory_create("shipped", NULL));
    for (size_t i = 0; i < BASE_COUNT(sample_files); i++) {
        uint8_t bytes[SAMPLE_SIZE];
        char *path = base_path_join("shipped", sample_files[i].name);
        if (sample_shipped(i, bytes).size) REQUIRE(base_file_write(path, bytes, sizeof bytes, NULL));
        base_free(path);
    }
    REQUIRE(channel_start(NULL));
    channel_key public = channel_key_public(&sample_secret);
    key = channel_key_print(CHANNEL_PUBLIC_LABEL, &public);
    graft_updates *updates = open_channel();
    REQUIRE(updates);
    (void)snprintf(folder, sizeof folder, "data/%s", base_path_name(updates->store.directory));
    for (uint64_t version = 1; version < VERSIONS; version++)
        updates_by_version[version] = sample_update(&updates->store.recipient, version, &sample_secret);
    graft_updates_close(updates, 0);
    has_unflushed = false;
    unflushed_renames = 0;
}

static graft_status install_by(graft_updates *updates, uint64_t version)
{
    const base_text *update = &updates_by_version[version];
    return graft_updates_install(updates, update->data, update->length, NULL, &error);
}

static graft_status install(uint64_t version)
{
    graft_updates *updates = open_channel();
    graft_status status = updates ? install_by(updates, version) : error.status;
    graft_updates_close(updates, 0);
    return status;
}

static void check_is_whole(graft_updates *updates)
{
    uint64_t version = status_of(updates).running;
    for (size_t i = 0; i < BASE_COUNT(sample_files); i++) {
        uint8_t expected[SAMPLE_SIZE];
        size_t size;
        char *path = graft_updates_path(updates, sample_files[i].name, NULL);
        char *found = base_file_read(path, &size, NULL);
        sample_content(i, version, expected);
        if (!version && sample_files[i].kind == CHANNEL_FILE_ADDED)
            CHECK(!found);
        else
            CHECK(found && size == sizeof expected && memcmp(found, expected, size) == 0);
        base_free(found);
        graft_free(path);
    }
}

static graft_updates *launch(void)
{
    graft_updates *updates = open_channel();
    REQUIRE(updates && graft_updates_launch(updates, &error) == GRAFT_OK);
    check_is_whole(updates);
    return updates;
}

static graft_updates_status last;

/* A whole launch. Gives the version that ran. */
static uint64_t play(int exit_status)
{
    graft_updates *updates = launch();
    last = status_of(updates);
    graft_updates_close(updates, exit_status);
    return last.running;
}

static void start_with_good(uint64_t version)
{
    base_directory_remove_tree("data");
    if (version) REQUIRE(install(version) == GRAFT_OK && play(0) == version);
}

static bool add_name(const char *name, void *text)
{
    if (strcmp(name, "lock") != 0 && strcmp(name, "origin") != 0 && !base_after_prefix(name, "state"))
        base_text_printf(text, "%s ", name);
    return true;
}

/* The versions, drafts and marks that are on the disk. */
static void check_holds(const char *expected)
{
    base_text names = {0};
    base_directory_list(folder, add_name, &names, NULL);
    CHECK_STRING(base_text_string(&names), expected);
    base_text_free(&names);
}

/* ---- Trials ---- */

static void two_failed_launches_roll_back(void)
{
    start_with_good(2);
    CHECK_EQUAL(install(3), GRAFT_OK);
    CHECK_EQUAL(play(1), 3);
    CHECK(last.is_on_trial);
    CHECK_EQUAL(play(1), 3);
    CHECK_EQUAL(play(1), 2);
    CHECK(last.rolled_back == 3 && last.next == 2 && last.newest == 3 && !last.is_on_trial);
    CHECK_STRING(last.rollback_reason, "2 launches ended before it was confirmed: exit status 1");
    check_holds("2 ");
    for (int i = 0; i < 3; i++)
        CHECK_EQUAL(play(1), 2);
    CHECK_EQUAL(install(3), GRAFT_ERROR_REFUSED);
    CHECK_CONTAINS(error.message, "rolled back");
    CHECK_EQUAL(install(2), GRAFT_ERROR_REFUSED);
    CHECK_EQUAL(install(1), GRAFT_ERROR_REFUSED);

    CHECK_EQUAL(install(4), GRAFT_OK);
    CHECK_EQUAL(install(5), GRAFT_OK);
    check_holds("2 5 ");
    CHECK_EQUAL(play(1), 5);
    CHECK_EQUAL(play(0), 5);
    check_holds("5 ");
}

static void running_and_suspended_launches_do_not_count(void)
{
    start_with_good(0);
    CHECK_EQUAL(install(1), GRAFT_OK);
    graft_updates *running[3];
    for (size_t i = 0; i < BASE_COUNT(running); i++)
        CHECK_EQUAL(status_of(running[i] = launch()).running, 1);
    for (size_t i = 0; i < BASE_COUNT(running); i++) {
        graft_updates_suspend(running[i]);
        graft_updates_close(running[i], 137);
    }
    for (int i = 0; i < 2; i++) {
        graft_updates *updates = launch();
        CHECK_EQUAL(status_of(updates).running, 1);
        graft_updates_suspend(updates);
        graft_updates_resume(updates);
        graft_updates_note_failure(updates, "Boom: why\n   at Main");
        graft_updates_close(updates, 134);
    }
    CHECK_EQUAL(play(0), 0);
    CHECK_STRING(last.rollback_reason, "2 launches ended before it was confirmed: Boom: why");
}

static void time_confirms(void)
{
    start_with_good(0);
    CHECK_EQUAL(install(1), GRAFT_OK);
    trial_seconds = 1;
    graft_updates *updates = launch();
    trial_seconds = 3600;
    while (status_of(updates).is_on_trial)
        base_thread_sleep(20);
    graft_updates_close(updates, 1);
    CHECK(play(1) == 1 && !last.is_on_trial);
}

static void a_version_outlives_its_successors_install(void)
{
    start_with_good(1);
    CHECK_EQUAL(install(2), GRAFT_OK);
    graft_updates *updates = launch();
    CHECK_EQUAL(install_by(updates, 3), GRAFT_OK);
    check_is_whole(updates);
    CHECK_EQUAL(graft_updates_confirm(updates, NULL), GRAFT_OK);
    CHECK(play(1) == 3 && play(1) == 3 && play(1) == 2);

    CHECK(install(4) == GRAFT_OK && play(0) == 4);
    check_is_whole(updates);
    graft_updates_close(updates, 0);
    CHECK_EQUAL(play(0), 4);
    check_holds("4 ");
}

static void a_late_confirmation_revives_nothing(void)
{
    start_with_good(1);
    CHECK_EQUAL(install(2), GRAFT_OK);
    graft_updates *updates = launch();
    CHECK(play(1) == 2 && play(1) == 2 && play(1) == 1);
    check_is_whole(updates);
    graft_updates_close(updates, 0);
    CHECK_EQUAL(play(0), 1);
}

static void a_version_that_comes_too_late_waits(void)
{
    start_with_good(0);
    graft_updates *updates = open_channel();
    CHECK(!channel_store_carries(&updates->store, &updates->state, "Game.dll"));
    CHECK_EQUAL(install(1), GRAFT_OK);
    CHECK_EQUAL(channel_launch_without(updates, "Game.dll", NULL), GRAFT_OK);
    CHECK(channel_store_carries(&updates->store, &updates->state, "Game.dll"));
    CHECK(status_of(updates).running == 0 && status_of(updates).next == 1);
    /* Nor does it go in live, since no launch has tried it. */
    CHECK_EQUAL(channel_transition_begin(updates, &error), GRAFT_ERROR_REFUSED);
    graft_updates_close(updates, 1);
    CHECK_EQUAL(play(0), 1);
}

static void check_path(graft_updates *updates, const char *name, const char *ending)
{
    char *path = graft_updates_path(updates, name, &error);
    CHECK_CONTAINS(path ? path : error.message, ending);
    graft_free(path);
}

static void any_spelling_finds_a_file(void)
{
    start_with_good(1);
    graft_updates *updates = launch();
    char *whole = base_path_absolute("shipped/levels/new/1.json");
    const char *names[] = {"./levels/new/1.json", "levels//new/1.json", "levels/old/../new/1.json", whole};
    for (size_t i = 0; i < BASE_COUNT(names); i++)
        check_path(updates, names[i], "/1/files/levels/new/1.json");
    base_free(whole);
    check_path(updates, "../Game.dll", "leaves the folder");
    check_path(updates, "/Game.dll", "leaves the folder");
    check_path(updates, "why?.ogg", "control character");
    REQUIRE(base_file_write("shipped/why?.ogg", "1", 1, NULL));
    check_path(updates, "why?.ogg", "/shipped/why?.ogg");
    graft_updates_close(updates, 0);
}

/* ---- Damage ---- */

static void overwrite(const char *path, char first)
{
    size_t size;
    char *bytes = base_file_read(path, &size, NULL);
    REQUIRE(bytes && *bytes != first);
    *bytes = first;
    REQUIRE(base_file_write(path, bytes, size, NULL));
    base_free(bytes);
}

static void damaged_versions_do_not_run(void)
{
    static const char *const names[] = {"3/manifest", "3/files/Game.dll", "3/files/levels/new/1.json"};
    for (size_t i = 0; i < 2 * BASE_COUNT(names); i++) {
        start_with_good(2);
        CHECK_EQUAL(install(3), GRAFT_OK);
        if (i % 2)
            base_file_remove(in_folder(names[i / 2]));
        else
            overwrite(in_folder(names[i / 2]), '!');
        CHECK_EQUAL(play(0), 2);
        CHECK_CONTAINS(last.rollback_reason, names[i / 2]);
        CHECK_EQUAL(last.newest, 2); /* So the game fetches it again. */
        CHECK(install(3) == GRAFT_OK && play(0) == 3);
    }

    /* The good one, while a later one is bad. */
    CHECK(install(4) == GRAFT_OK && play(1) == 4 && play(1) == 4);
    overwrite(in_folder("3/files/Game.dll"), '!');
    CHECK_EQUAL(play(0), 0);
    CHECK(install(4) == GRAFT_ERROR_REFUSED && install(2) == GRAFT_ERROR_REFUSED);
    CHECK(install(3) == GRAFT_OK && play(0) == 3 && play(1) == 3 && !last.is_on_trial);

    overwrite(in_folder("state"), '!');
    CHECK(play(1) == 3 && last.is_on_trial);

    /* An older version, well signed, in a newer one's place. */
    start_with_good(2);
    CHECK(rename(in_folder("2"), "old") == 0 && install(3) == GRAFT_OK);
    CHECK(base_directory_remove_tree(in_folder("3")) && rename("old", in_folder("3")) == 0);
    CHECK_EQUAL(play(0), 0);
}

static void a_new_build_drops_the_old_ones_updates(void)
{
    start_with_good(2);
    REQUIRE(base_file_write("data/saves", "1", 1, NULL));
    graft_updates *old = launch();
    REQUIRE(base_file_write("shipped/New.dll", "1", 1, NULL));
    CHECK_EQUAL(play(0), 0);
    check_is_whole(old);
    graft_updates_close(old, 0);
    CHECK_EQUAL(install(3), GRAFT_ERROR_REFUSED);
    CHECK_CONTAINS(error.message, "another build");
    CHECK_EQUAL(play(0), 0);
    CHECK(!base_path_is_taken(folder) && base_file_exists("data/saves"));
    base_file_remove("shipped/New.dll");
}

static void a_stuck_process_stops_no_launch(void)
{
    start_with_good(2);
    CHECK_EQUAL(install(3), GRAFT_OK);
    base_file_lock lock = {0};
    CHECK_EQUAL(base_file_try_lock(in_folder("lock"), BASE_LOCK_EXCLUSIVE, &lock, NULL), BASE_LOCK_TAKEN);
    CHECK_EQUAL(play(0), 2);
    CHECK_CONTAINS(last.warning, "version 3 cannot run this time");
    base_file_unlock(&lock);
    CHECK_EQUAL(play(0), 3);
}

/* ---- A fault at every file operation ---- */

enum {
    CHILD_DID_IT = 10,
    CHILD_DID_NOT,
    CHILD_MET_NO_FAULT,
    CHILD_WAS_KILLED,
};

typedef struct story {
    const char *name;
    void (*prepare)(void);
    bool (*act)(void);          /* In a child, with the fault. Says whether the API claimed success. */
    void (*check)(int outcome); /* Afterwards, with no fault. */
} story;

/* For a child whose act has been met by the fault: what it runs must be whole too. */
static void check_own_version(graft_updates *updates)
{
    size_t left = countdown, memory_countdown = base_fail_allocation(0);
    countdown = 0;
    check_is_whole(updates);
    countdown = left;
    base_fail_allocation(memory_countdown);
}

static int act_in_child(const story *tale, fault kind, size_t nth)
{
    (void)fflush(NULL);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (!child) {
        planned = kind;
        check_failures = 0;
        if (kind == FAULT_MEMORY) base_fail_allocation(nth);
        if (kind != FAULT_MEMORY) countdown = nth;
        bool did_it = tale->act(), met_none = countdown || base_fail_allocation(0);
        if (check_failures || (met_none && (!did_it || unflushed_renames))) _exit(EXIT_FAILURE);
        _exit(met_none ? CHILD_MET_NO_FAULT : did_it ? CHILD_DID_IT : CHILD_DID_NOT);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) return CHILD_WAS_KILLED;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

static void tell(const story *tale)
{
    for (fault kind = 0; kind < FAULT_COUNT; kind++) {
        size_t nth = 0;
        for (int outcome = 0; outcome != CHILD_MET_NO_FAULT;) {
            unsigned failures = check_failures;
            tale->prepare();
            has_unflushed = false;
            unflushed_renames = 0;
            outcome = act_in_child(tale, kind, ++nth);
            CHECK(outcome >= CHILD_DID_IT);
            tale->check(outcome == CHILD_MET_NO_FAULT ? CHILD_DID_IT : outcome);
            /* Whatever happened, the next update goes in, and nothing is left behind. */
            CHECK(install(9) == GRAFT_OK && play(0) == 9);
            check_holds("9 ");
            if (check_failures == failures) continue;
            (void)fprintf(stderr, "in %s, with fault %d at %zu, after outcome %d\n", tale->name, kind, nth,
                          outcome);
            exit(EXIT_FAILURE);
        }
        printf("%s: fault %d at each of %zu points\n", tale->name, kind, nth - 1);
        CHECK(nth > 10);
    }
}

static uint64_t good_before;

static void prepare_install(void)
{
    start_with_good(good_before);
    if (good_before) REQUIRE(install(2) == GRAFT_OK);
}

static bool act_install(void)
{
    return install(3) == GRAFT_OK;
}

static void check_install(int outcome)
{
    uint64_t version = play(1), before = good_before ? 2 : 0;
    CHECK(outcome == CHILD_DID_IT ? version == 3
                                  : version == before || (outcome == CHILD_WAS_KILLED && version == 3));
    CHECK_EQUAL(last.rolled_back, 0);
    if (version != 3) CHECK(install(3) == GRAFT_OK && play(1) == 3);
    CHECK(play(1) == 3 && play(1) == good_before);
}

static void prepare_trial(void)
{
    start_with_good(2);
    REQUIRE(install(3) == GRAFT_OK);
}

static graft_updates *launch_with_fault(void)
{
    graft_updates *updates = open_channel();
    if (!updates || graft_updates_launch(updates, NULL) != GRAFT_OK) return NULL;
    check_own_version(updates);
    return updates;
}

static bool act_confirm(void)
{
    graft_updates *updates = launch_with_fault();
    if (status_of(updates).running != 3) return false;
    graft_updates_suspend(updates);
    graft_updates_resume(updates);
    return graft_updates_confirm(updates, NULL) == GRAFT_OK;
}

static void check_confirm(int outcome)
{
    CHECK_EQUAL(play(1), 3);
    if (!last.is_on_trial) {
        CHECK(play(1) == 3 && play(1) == 3);
        return;
    }
    CHECK(outcome != CHILD_DID_IT);
    play(1);
    CHECK_EQUAL(play(1), 2);
}

static void prepare_rollback(void)
{
    prepare_trial();
    REQUIRE(play(1) == 3 && play(1) == 3);
}

static bool act_roll_back(void)
{
    uint64_t version = status_of(launch_with_fault()).running;
    /* Only a mark that could not be examined gives the bad version another launch. */
    if (planned == FAULT_FULL_DISK) CHECK_EQUAL(version, 2);
    return version == 2;
}

static void check_rollback(int outcome BASE_UNUSED)
{
    CHECK(play(1) == 2 && last.rolled_back == 3);
    CHECK_EQUAL(install(3), GRAFT_ERROR_REFUSED);
}

/* ---- Several processes at once ---- */

/* Installs every version, most of which another process has got to first, and launches in between. */
static void race(void)
{
    uint64_t seen = 0;
    for (uint64_t version = 1; version < VERSIONS; version++) {
        graft_updates *updates = launch();
        graft_status status = install_by(updates, version);
        CHECK(status == GRAFT_OK || (status == GRAFT_ERROR_REFUSED && strstr(error.message, "version ")));
        CHECK(status_of(updates).running >= seen && !status_of(updates).rolled_back);
        check_is_whole(updates);
        graft_updates_close(updates, 0);
        CHECK((seen = play(0)) >= version);
    }
}

static void processes_install_and_launch_at_once(void)
{
    for (int round = 0; round < 5; round++) {
        start_with_good(0);
        (void)fflush(NULL);
        for (int i = 0; i < 4; i++) {
            if (fork() != 0) continue;
            race();
            _exit(check_failures ? EXIT_FAILURE : EXIT_SUCCESS);
        }
        for (int status; wait(&status) > 0;)
            CHECK_EQUAL(status, 0);
        CHECK(play(0) == 12 && !last.is_on_trial && !last.rolled_back);
        check_holds("12 ");
    }
}

int main(void)
{
    ship();
    CHECK(play(0) == 0 && graft_updates_install(NULL, "", 0, NULL, NULL) == GRAFT_ERROR_ARGUMENT);
    updates_by_version[1].data[updates_by_version[1].length - 1] ^= 1;
    CHECK(install(1) == GRAFT_ERROR_REFUSED && !base_path_is_taken("data"));
    updates_by_version[1].data[updates_by_version[1].length - 1] ^= 1;

    two_failed_launches_roll_back();
    running_and_suspended_launches_do_not_count();
    time_confirms();
    a_version_outlives_its_successors_install();
    a_late_confirmation_revives_nothing();
    a_version_that_comes_too_late_waits();
    any_spelling_finds_a_file();
    damaged_versions_do_not_run();
    a_new_build_drops_the_old_ones_updates();
    a_stuck_process_stops_no_launch();
    processes_install_and_launch_at_once();

    tell(&(story){"the first install", prepare_install, act_install, check_install});
    good_before = 1;
    tell(&(story){"a later install", prepare_install, act_install, check_install});
    tell(&(story){"a confirmation", prepare_trial, act_confirm, check_confirm});
    tell(&(story){"a rollback", prepare_rollback, act_roll_back, check_rollback});
    for (size_t i = 0; i < VERSIONS; i++)
        base_text_free(&updates_by_version[i]);
    return check_finish();
}
