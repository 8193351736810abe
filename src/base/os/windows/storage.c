#include "base/storage.h"

#include "base/file.h"
#include "base/os/windows/win32.h"
#include "base/system.h"

/* A security descriptor that lets in this user alone, whatever the folder would hand down. */
typedef struct owner_only {
    SECURITY_ATTRIBUTES attributes;
    SECURITY_DESCRIPTOR descriptor;
    DWORD list[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / sizeof(DWORD)];
} owner_only;

static bool admit_owner(owner_only *self)
{
    struct {
        TOKEN_USER user;
        uint8_t id[SECURITY_MAX_SID_SIZE];
    } found;
    HANDLE token;
    DWORD size;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
    bool is_found = GetTokenInformation(token, TokenUser, &found, sizeof found, &size);
    CloseHandle(token);
    ACL *list = (ACL *)self->list;
    self->attributes = (SECURITY_ATTRIBUTES){sizeof self->attributes, &self->descriptor, FALSE};
    return is_found && InitializeAcl(list, sizeof self->list, ACL_REVISION) &&
           AddAccessAllowedAce(list, ACL_REVISION, FILE_ALL_ACCESS, found.user.User.Sid) &&
           InitializeSecurityDescriptor(&self->descriptor, SECURITY_DESCRIPTOR_REVISION) &&
           SetSecurityDescriptorDacl(&self->descriptor, TRUE, list, FALSE) &&
           SetSecurityDescriptorControl(&self->descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
}

bool base_file_create(const char *path, const void *bytes, size_t size, base_readers readers,
                      base_error *error)
{
    owner_only owner;
    bool is_private = readers == BASE_READERS_OWNER;
    HANDLE file = is_private && !admit_owner(&owner)
                      ? NULL
                      : base_os_open(path, GENERIC_WRITE, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT,
                                     is_private ? &owner.attributes : NULL);
    if (!file) return base_os_fail(GetLastError(), "create", path, error);
    DWORD code = base_os_write(file, bytes, size);
    if (!code) code = base_os_outcome(FlushFileBuffers(file));
    CloseHandle(file);
    if (!code) return true;
    base_file_remove(path);
    return base_os_fail(code, "write", path, error);
}

/* Not every file system can flush a directory. NTFS keeps its names in order by a journal in any case. */
bool base_directory_sync(const char *path, base_error *error)
{
    HANDLE directory = base_os_open(path, FILE_ADD_FILE, OPEN_EXISTING, 0, NULL);
    if (!directory) return base_os_fail(GetLastError(), "write", path, error);
    FlushFileBuffers(directory);
    CloseHandle(directory);
    return true;
}

bool base_file_stream(const char *path, base_file_consumer *take, void *context, base_error *error)
{
    enum {
        PIECE_SIZE = 64 << 10
    };
    HANDLE file = base_os_open(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN, NULL);
    if (!file) return base_os_fail(GetLastError(), "open", path, error);
    void *piece = base_reallocate(NULL, PIECE_SIZE);
    DWORD code = !piece                                ? ERROR_NOT_ENOUGH_MEMORY
                 : GetFileType(file) == FILE_TYPE_DISK ? 0
                                                       : ERROR_BAD_FILE_TYPE;
    for (size_t count; !code && !(code = base_os_read(file, piece, PIECE_SIZE, &count)) && count;)
        take(piece, count, context);
    base_free(piece);
    CloseHandle(file);
    return !code || base_os_fail(code, "read", path, error);
}

char *base_user_data_directory(void)
{
    const char *folder = base_environment_get("LOCALAPPDATA");
    return folder && base_path_is_absolute(folder) ? base_path_absolute(folder) : NULL;
}

/* Windows' locks keep others from reading what they cover, so this one covers a byte that no file has. */
static OVERLAPPED locked_place(void)
{
    return (OVERLAPPED){.OffsetHigh = 1U << 30};
}

base_lock_result base_file_try_lock(const char *path, base_lock_mode mode, base_file_lock *lock,
                                    base_error *error)
{
    HANDLE file = base_os_open(path, GENERIC_READ, OPEN_EXISTING, 0, NULL);
    if (!file && mode == BASE_LOCK_CREATING) file = base_os_open(path, GENERIC_READ, OPEN_ALWAYS, 0, NULL);
    OVERLAPPED place = locked_place();
    DWORD how = LOCKFILE_FAIL_IMMEDIATELY | (mode == BASE_LOCK_SHARED ? 0 : LOCKFILE_EXCLUSIVE_LOCK);
    DWORD code = base_os_outcome(file && LockFileEx(file, how, 0, 1, 0, &place));
    if (!code && base_os_is_still_at(file, path)) {
        *lock = (base_file_lock){true, (intptr_t)file};
        return BASE_LOCK_TAKEN;
    }
    if (file) CloseHandle(file);
    if (!code || code == ERROR_LOCK_VIOLATION || code == ERROR_DELETE_PENDING) return BASE_LOCK_BUSY;
    base_os_fail(code, "lock", path, error);
    return BASE_LOCK_FAILED;
}

void base_file_unlock(base_file_lock *lock)
{
    if (lock->is_held) {
        /* Closing alone would release it only when the system gets round to that. */
        OVERLAPPED place = locked_place();
        UnlockFileEx((HANDLE)lock->handle, 0, 1, 0, &place);
        CloseHandle((HANDLE)lock->handle);
    }
    lock->is_held = false;
}
