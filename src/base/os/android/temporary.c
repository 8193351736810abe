#include "base/os/posix/temporary.h"

#include "base/system.h"

/* There is no /tmp. An app sets TMPDIR to its cache folder, and only the shell may write to the other. */
const char *base_os_shared_temporary_directory(void)
{
    const char *folder = base_environment_get("TMPDIR");
    return folder && *folder ? folder : "/data/local/tmp";
}
