#include "base/stream.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

bool base_random_bytes(void *bytes, size_t size, base_error *error)
{
    return getentropy(bytes, size) == 0 ||
           base_fail(error, BASE_ERROR_IO, "cannot get random bytes: %s", strerror(errno));
}
