#include "base/os/posix/temporary.h"

#include "base/system.h"

#include <unistd.h>

/* An app in a sandbox, as every one is on iOS, may write only to a folder of its own. */
const char *base_os_shared_temporary_directory(void)
{
    const char *own = base_environment_get("TMPDIR");
    return own && *own && access("/tmp", W_OK) != 0 ? own : "/tmp";
}
