/* Each process that has a mutex open holds a shared lock on its file, so whoever gets an exclusive one is
 * alone. Files are made and removed under an exclusive lock on the folder "shm". */
#include "base/named_mutex.h"

#include "base/memory.h"
#include "base/os/posix/blocking.h"
#include "base/os/posix/dialect.h"
#include "base/os/posix/temporary.h"
#include "base/system.h"
#include "base/text.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* On x64, .NET holds a mutex by a robust lock in its file. On arm64 it locks a second file instead. */
#if defined(__x86_64__)
#define USES_LOCK_FILE 0
#else
#define USES_LOCK_FILE 1
#endif

enum {
    KIND_MUTEX = 0,
    FORMAT_VERSION = 1,
    POLL_MILLISECONDS = 10,
};

/* The file, as .NET lays it out. */
typedef struct shared_state {
    uint8_t kind;
    uint8_t version;
#if USES_LOCK_FILE
    _Alignas(8) uint32_t pollers;
#else
    _Alignas(8) pthread_mutex_t lock;
#endif
    uint32_t holding_process; /* These two are all ones while it is free. */
    uint64_t holding_thread;
    bool is_abandoned;
} shared_state;

/* The folders on the way to a mutex's file, and the file; then the same for its lock file. */
typedef enum path_part {
    PART_TOP,
    PART_SHM,
    PART_SCOPE,
    PART_FILE,
    PART_LOCKS,
    PART_LOCK_SCOPE,
    PART_LOCK_FILE,
    PART_COUNT,
} path_part;

struct base_named_mutex {
    char *paths[PART_COUNT];
    bool is_for_user;
    int file; /* -1 once it is given up. */
    shared_state *shared;
    int lock_file;               /* -1 unless USES_LOCK_FILE. */
    pthread_mutex_t thread_lock; /* A lock on that file does not keep this process's own threads apart. */
    /* Under registry_lock. A holder counts as a user. */
    base_named_mutex *next;
    uint32_t users;
    /* The holder's. */
    base_named_mutex *next_held;
    uint64_t takings;
};

static base_mutex registry_lock = BASE_MUTEX_INIT;
static base_named_mutex *registry;
static uint32_t registry_process; /* 0 until the first is opened. */
static BASE_THREAD_LOCAL base_named_mutex *held;

/* ---- Files ---- */

static bool fail_at(const char *path, base_error *error)
{
    return base_fail(error, errno == ENOMEM ? BASE_ERROR_OUT_OF_MEMORY : BASE_ERROR_IO, "%s: %s", path,
                     strerror(errno));
}

static bool lock_file(int descriptor, int how)
{
    int result;
    do
        result = base_os_flock(descriptor, how);
    while (result != 0 && errno == EINTR);
    return result == 0;
}

static bool make_folder(const base_named_mutex *mutex, path_part part, base_error *error)
{
    const char *path = mutex->paths[part];
    mode_t mode = mutex->is_for_user ? 0700 : 0777;
    /* Setting the mode again undoes the umask. */
    if (mkdir(path, mode) == 0) return chmod(path, mode) == 0 || fail_at(path, error);
    if (errno != EEXIST) return fail_at(path, error);
    struct stat status;
    if (!mutex->is_for_user) return true;
    if (lstat(path, &status) != 0) return fail_at(path, error);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return base_fail(error, BASE_ERROR_IO, "%s is not a folder of this user's", path);
    return (status.st_mode & 0777) == mode || chmod(path, mode) == 0 || fail_at(path, error);
}

/* Returns a descriptor for unlock_and_close, or -1. */
static int lock_folder(const base_named_mutex *mutex, base_error *error)
{
    int folder = open(mutex->paths[PART_SHM], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && lock_file(folder, LOCK_EX)) return folder;
    fail_at(mutex->paths[PART_SHM], error);
    if (folder >= 0) close(folder);
    return -1;
}

/* Closing alone would leave the lock with a child that another thread is just starting. */
static void unlock_and_close(int descriptor)
{
    if (descriptor < 0) return;
    lock_file(descriptor, LOCK_UN);
    close(descriptor);
}

/* Needs the folder's lock. */
static void give_up_file(base_named_mutex *mutex)
{
    if (mutex->file >= 0 && lock_file(mutex->file, LOCK_EX | LOCK_NB)) {
        unlink(mutex->paths[PART_FILE]);
        if (USES_LOCK_FILE) unlink(mutex->paths[PART_LOCK_FILE]);
    }
    /* Only if they are empty. */
    rmdir(mutex->paths[PART_SCOPE]);
    if (USES_LOCK_FILE) rmdir(mutex->paths[PART_LOCK_SCOPE]);
    unlock_and_close(mutex->file);
    mutex->file = -1;
}

static void leave(base_named_mutex *mutex)
{
    if (mutex->file < 0) return;
    int folder = lock_folder(mutex, NULL);
    if (folder >= 0) give_up_file(mutex);
    unlock_and_close(folder);
}

static void leave_all(void)
{
    /* A forked child shares its parent's locks, and may have been copied in the middle of a change. */
    if (registry_process != base_process_id()) return;
    base_mutex_lock(&registry_lock);
    for (base_named_mutex *mutex = registry; mutex; mutex = mutex->next)
        leave(mutex);
    base_mutex_unlock(&registry_lock);
}

static int initialize(shared_state *shared)
{
    *shared = (shared_state){.kind = KIND_MUTEX,
                             .version = FORMAT_VERSION,
                             .holding_process = UINT32_MAX,
                             .holding_thread = UINT64_MAX};
#if USES_LOCK_FILE
    return 0;
#else
    pthread_mutexattr_t attributes;
    int code = pthread_mutexattr_init(&attributes);
    if (code) return code;
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    code = pthread_mutex_init(&shared->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return code;
#endif
}

static bool fail_as_foreign(const char *path, base_error *error)
{
    return base_fail(error, BASE_ERROR_BAD_IMAGE, "%s is not a mutex of .NET 10", path);
}

static bool map_file(base_named_mutex *mutex, bool is_new, base_error *error)
{
    const char *path = mutex->paths[PART_FILE];
    struct stat status;
    if (fstat(mutex->file, &status) != 0) return fail_at(path, error);
    if (!S_ISREG(status.st_mode) || status.st_nlink != 1 ||
        (!is_new && status.st_size < (off_t)sizeof(shared_state)))
        return fail_as_foreign(path, error);
    /* With its room set aside, a full disk is an error here instead of a SIGBUS later. */
    if (is_new && (errno = base_os_set_aside(mutex->file, (off_t)base_page_size())))
        return fail_at(path, error);
    void *mapped = mmap(NULL, sizeof(shared_state), PROT_READ | PROT_WRITE, MAP_SHARED, mutex->file, 0);
    if (mapped == MAP_FAILED) return fail_at(path, error);
    mutex->shared = mapped;
    if (is_new) return !(errno = initialize(mutex->shared)) || fail_at(path, error);
    return (mutex->shared->kind == KIND_MUTEX && mutex->shared->version == FORMAT_VERSION) ||
           fail_as_foreign(path, error);
}

/* Leaves the descriptor -1, and succeeds, if there is no file and none may be made. */
static bool open_part(const base_named_mutex *mutex, path_part part, bool may_create, int *descriptor,
                      base_error *error)
{
    const char *path = mutex->paths[part];
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
    mode_t mode = mutex->is_for_user ? 0600 : 0666;
    *descriptor = open(path, flags);
    if (*descriptor >= 0 || errno != ENOENT) return *descriptor >= 0 || fail_at(path, error);
    if (!may_create) return true;
    if (!make_folder(mutex, part - 1, error)) return false;
    *descriptor = open(path, flags | O_CREAT | O_EXCL, mode);
    return (*descriptor >= 0 && fchmod(*descriptor, mode) == 0) || fail_at(path, error);
}

/* Needs the folder's lock. */
static bool open_files(base_named_mutex *mutex, bool may_create, bool *is_new, base_error *error)
{
    const char *path = mutex->paths[PART_FILE];
    if (!open_part(mutex, PART_FILE, may_create, &mutex->file, error)) return false;
    *is_new = mutex->file < 0 || lock_file(mutex->file, LOCK_EX | LOCK_NB);
    if (*is_new && !may_create)
        return base_fail(error, BASE_ERROR_FILE_NOT_FOUND, "nobody has %s open", path);
    if (USES_LOCK_FILE && !(make_folder(mutex, PART_LOCKS, error) &&
                            open_part(mutex, PART_LOCK_FILE, true, &mutex->lock_file, error)))
        return false;
    return map_file(mutex, *is_new, error) &&
           (lock_file(mutex->file, LOCK_SH | LOCK_NB) || fail_at(path, error));
}

/* ---- Holding ---- */

static base_named_mutex **place_among_held(const base_named_mutex *mutex)
{
    base_named_mutex **place = &held;
    while (*place && *place != mutex)
        place = &(*place)->next_held;
    return place;
}

static int lock_within(pthread_mutex_t *lock, int32_t milliseconds)
{
    if (milliseconds <= 0) return milliseconds ? pthread_mutex_lock(lock) : pthread_mutex_trylock(lock);
    return base_os_lock_within(lock, (uint32_t)milliseconds);
}

#if USES_LOCK_FILE

/* flock has no time limit, so a wait with one polls. Meanwhile all others must too, or it would never win. */
static int lock_file_until(base_named_mutex *mutex, bool is_timed, uint64_t deadline)
{
    while (is_timed || BASE_LOAD_RELAXED(&mutex->shared->pollers)) {
        if (lock_file(mutex->lock_file, LOCK_EX | LOCK_NB)) return 0;
        if (errno != EWOULDBLOCK) return errno;
        if (is_timed && base_time_nanoseconds() >= deadline) return ETIMEDOUT;
        base_thread_sleep(POLL_MILLISECONDS);
    }
    return lock_file(mutex->lock_file, LOCK_EX) ? 0 : errno;
}

/* Returns 0 or an errno value. */
static int lock(base_named_mutex *mutex, int32_t milliseconds)
{
    uint64_t deadline = base_time_nanoseconds() + (uint64_t)BASE_MAX(milliseconds, 0) * 1000000;
    int code = lock_within(&mutex->thread_lock, milliseconds);
    if (code) return code;
    if (milliseconds > 0) BASE_FETCH_ADD(&mutex->shared->pollers, 1);
    code = lock_file_until(mutex, milliseconds >= 0, deadline);
    if (milliseconds > 0) BASE_FETCH_ADD(&mutex->shared->pollers, UINT32_MAX);
    if (code)
        pthread_mutex_unlock(&mutex->thread_lock);
    else if (mutex->shared->holding_process != UINT32_MAX)
        mutex->shared->is_abandoned = true;
    return code;
}

static void unlock(base_named_mutex *mutex)
{
    lock_file(mutex->lock_file, LOCK_UN);
    pthread_mutex_unlock(&mutex->thread_lock);
}

#else

/* Returns 0 or an errno value. */
static int lock(base_named_mutex *mutex, int32_t milliseconds)
{
    int code = lock_within(&mutex->shared->lock, milliseconds);
    if (code != EOWNERDEAD) return code;
    mutex->shared->is_abandoned = true;
    return pthread_mutex_consistent(&mutex->shared->lock);
}

static void unlock(base_named_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->shared->lock);
}

#endif

typedef struct lock_request {
    base_named_mutex *mutex;
    int32_t milliseconds;
    int code;
} lock_request;

static void wait_for_lock(void *argument)
{
    lock_request *request = argument;
    request->code = lock(request->mutex, request->milliseconds);
}

/* For a thread that does not hold it. The caller counts it as a user if it now does. */
static base_mutex_outcome start_holding(base_named_mutex *mutex, int32_t milliseconds)
{
    shared_state *shared = mutex->shared;
    lock_request request = {mutex, milliseconds, 0};
    base_run_blocking(wait_for_lock, &request);
    int code = request.code;
    if (code) return code == EBUSY || code == ETIMEDOUT ? BASE_MUTEX_TIMED_OUT : BASE_MUTEX_BROKEN;
    bool was_abandoned = shared->is_abandoned;
    shared->is_abandoned = false;
    shared->holding_process = base_process_id();
    shared->holding_thread = base_thread_id();
    mutex->takings = 1;
    mutex->next_held = held;
    held = mutex;
    return was_abandoned ? BASE_MUTEX_TAKEN_ABANDONED : BASE_MUTEX_TAKEN;
}

static void stop_holding(base_named_mutex *mutex, bool abandons)
{
    *place_among_held(mutex) = mutex->next_held;
    mutex->shared->is_abandoned = abandons;
    mutex->shared->holding_process = UINT32_MAX;
    mutex->shared->holding_thread = UINT64_MAX;
    unlock(mutex);
}

base_mutex_outcome base_named_mutex_take(base_named_mutex *mutex, int32_t milliseconds)
{
    if (*place_among_held(mutex)) {
        mutex->takings++;
        return BASE_MUTEX_TAKEN;
    }
    base_mutex_outcome outcome = start_holding(mutex, milliseconds);
    base_mutex_lock(&registry_lock);
    mutex->users += held == mutex;
    base_mutex_unlock(&registry_lock);
    return outcome;
}

bool base_named_mutex_release(base_named_mutex *mutex)
{
    if (!*place_among_held(mutex)) return false;
    if (--mutex->takings) return true;
    stop_holding(mutex, false);
    base_named_mutex_close(mutex);
    return true;
}

void base_named_mutexes_abandon(void)
{
    while (held) {
        base_named_mutex *mutex = held;
        stop_holding(mutex, true);
        base_named_mutex_close(mutex);
    }
}

/* ---- Opening and closing ---- */

static void destroy(base_named_mutex *mutex)
{
    if (mutex->shared) munmap(mutex->shared, sizeof *mutex->shared);
    unlock_and_close(mutex->file);
    if (mutex->lock_file >= 0) close(mutex->lock_file);
    for (path_part part = 0; part < PART_COUNT; part++)
        base_free(mutex->paths[part]);
    base_free(mutex);
}

static base_named_mutex *describe(base_mutex_name name)
{
    base_named_mutex *mutex = base_allocate(sizeof *mutex);
    if (!mutex) return NULL;
    *mutex = (base_named_mutex){.is_for_user = name.is_for_user,
                                .file = -1,
                                .lock_file = -1,
                                .thread_lock = PTHREAD_MUTEX_INITIALIZER};
    base_text path = {0};
    base_text_printf(&path, "%s%s/.dotnet", base_system_root(), base_os_shared_temporary_directory());
    if (name.is_for_user) base_text_printf(&path, "-uid%u", (unsigned)geteuid());
    mutex->paths[PART_TOP] = base_copy_string(base_text_string(&path));
    size_t top_length = path.length;
    for (path_part first = PART_SHM; first < PART_COUNT; first += PART_LOCKS - PART_SHM) {
        base_text_truncate(&path, top_length);
        base_text_append(&path, first == PART_SHM ? "/shm" : "/lockfiles");
        mutex->paths[first] = base_copy_string(base_text_string(&path));
        if (name.is_for_session)
            base_text_printf(&path, "/session%u", (unsigned)getsid(0));
        else
            base_text_append(&path, "/global");
        mutex->paths[first + 1] = base_copy_string(base_text_string(&path));
        base_text_printf(&path, "/%s", name.text);
        mutex->paths[first + 2] = path.failed ? NULL : base_copy_string(path.data);
    }
    base_text_free(&path);
    for (path_part part = 0; part < PART_COUNT; part++) {
        if (mutex->paths[part]) continue;
        destroy(mutex);
        return NULL;
    }
    return mutex;
}

/* Needs registry_lock. */
static bool join(base_named_mutex *mutex, base_mutex_opening opening, bool *is_new, base_error *error)
{
    if (!make_folder(mutex, PART_TOP, error) || !make_folder(mutex, PART_SHM, error)) return false;
    int folder = lock_folder(mutex, error);
    if (folder < 0) return false;
    bool is_open = open_files(mutex, opening != BASE_MUTEX_OPEN_EXISTING, is_new, error);
    if (!is_open)
        give_up_file(mutex);
    else if (*is_new && opening == BASE_MUTEX_CREATE_TAKEN)
        mutex->users += start_holding(mutex, 0) == BASE_MUTEX_TAKEN;
    unlock_and_close(folder);
    if (!is_open) return false;

    if (!registry_process && atexit(leave_all) == 0) registry_process = base_process_id();
    mutex->next = registry;
    registry = mutex;
    return true;
}

base_named_mutex *base_named_mutex_open(base_mutex_name name, base_mutex_opening opening, bool *is_new,
                                        base_error *error)
{
    BASE_ASSERT(*name.text && !strchr(name.text, '/'));
    base_named_mutex *described = describe(name);
    if (!described) {
        base_fail_out_of_memory(error);
        return NULL;
    }
    *is_new = false;
    base_mutex_lock(&registry_lock);
    base_named_mutex *mutex = registry;
    while (mutex && strcmp(mutex->paths[PART_FILE], described->paths[PART_FILE]) != 0)
        mutex = mutex->next;
    if (!mutex && join(described, opening, is_new, error)) mutex = described;
    if (mutex) mutex->users++;
    base_mutex_unlock(&registry_lock);
    if (mutex != described) destroy(described);
    return mutex;
}

void base_named_mutex_close(base_named_mutex *mutex)
{
    base_mutex_lock(&registry_lock);
    if (--mutex->users == 1 && *place_among_held(mutex)) {
        stop_holding(mutex, true);
        mutex->users = 0;
    }
    if (!mutex->users) {
        base_named_mutex **place = &registry;
        while (*place != mutex)
            place = &(*place)->next;
        *place = mutex->next;
        leave(mutex);
        destroy(mutex);
    }
    base_mutex_unlock(&registry_lock);
}
