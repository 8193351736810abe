#include "base/output.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/thread.h"

enum {
    MILLISECONDS_BETWEEN_TRIES = 20
};

bool base_output_check(const char *directory, base_error *error)
{
    char *path = base_path_absolute(directory);
    while (path && *base_path_name(path) && base_path_is_absolute(path) && !base_path_is_taken(path)) {
        char *parent = base_path_directory(path);
        base_free(path);
        path = parent;
    }
    if (!path) return base_fail_out_of_memory(error);
    bool is_writable = base_directory_exists(path)
                           ? base_output_check_folder(path, error)
                           : base_fail(error, BASE_ERROR_IO, "cannot write in %s: it is not a folder", path);
    base_free(path);
    return is_writable;
}

bool base_output_take_turn(const char *directory, void (*on_wait)(const char *directory),
                           base_output_turn *turn, base_error *error)
{
    while (base_check_interrupt(error) && base_output_check(directory, error) &&
           base_directory_create(directory, error) && base_output_try_turn(directory, turn, error)) {
        if (turn->is_held) return true;
        if (on_wait) on_wait(directory);
        on_wait = NULL;
        base_thread_sleep(MILLISECONDS_BETWEEN_TRIES);
    }
    return false;
}
