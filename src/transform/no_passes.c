/* The optimizer with no passes. Delete this file when transform.c lands: its definitions are weak. */
#include "transform/transform.h"

__attribute__((weak)) bool opt_parse_passes(const char *names, uint32_t *passes, base_error *error)
{
    *passes = 0;
    return base_fail(error, BASE_ERROR_ARGUMENT, "There is no pass named %s", names);
}

__attribute__((weak)) bool opt_run(ir_function *function, const opt_config *config, base_error *error)
{
    (void)function, (void)config, (void)error;
    return true;
}

__attribute__((weak)) bool opt_instrument(ir_function *function, opt_profile **profile, base_error *error)
{
    (void)function, (void)profile, (void)error;
    return true;
}
