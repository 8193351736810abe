#include "base/os/posix/temporary.h"

const char *base_os_shared_temporary_directory(void)
{
    return "/tmp";
}
