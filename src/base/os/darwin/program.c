#include "base/program.h"

#include "base/file.h"

/* Its symbols stay, since its signature covers them. */
bool base_program_copy_stripped(const char *from, const char *to, base_error *error)
{
    return base_file_copy(from, to, error);
}
