/* The host's opt-in to debugging. */
#include "api/api.h"

#ifdef GRAFT_DEBUGGER

#include "base/system.h"
#include "debug/server/server.h"

static graft_status apply_patch(const graft_patch *patches, size_t count, graft_report **report,
                                graft_error *error)
{
    return graft_patch_apply_with_report(&api_runtime, patches, count, report, error);
}

graft_status graft_debugger_listen(graft_runtime *runtime, graft_debugger_options *options,
                                   graft_error *error)
{
    VM_SCOPE;
    graft_status status =
        api_enter(runtime && options && options->size >= sizeof *options && options->secret, error);
    if (status) return status;
    base_error cause;
    base_local_address address = {options->socket_path, options->port};
    if (!debug_server_start(&address, options->secret, apply_patch, &cause))
        return cause.kind == BASE_ERROR_IO
                   ? api_fail(error, GRAFT_ERROR_STATE, "The debugger %s", cause.message)
                   : api_fail_with(error, &cause);
    options->port = address.port;
    return GRAFT_OK;
}

bool graft_debugger_wait(graft_runtime *runtime, uint32_t milliseconds)
{
    VM_SCOPE;
    if (api_enter(runtime, NULL)) return false;
    return debug_server_wait(milliseconds == GRAFT_WAIT_FOREVER
                                 ? BASE_NO_DEADLINE
                                 : base_time_nanoseconds() + (uint64_t)milliseconds * 1000000);
}

void graft_debugger_close(graft_runtime *runtime)
{
    if (runtime) debug_server_stop();
}

#else

graft_status graft_debugger_listen(graft_runtime *runtime BASE_UNUSED,
                                   graft_debugger_options *options BASE_UNUSED, graft_error *error)
{
    return api_fail(error, GRAFT_ERROR_NOT_SUPPORTED, "This Graft was built with GRAFT_DEBUGGER=OFF");
}

bool graft_debugger_wait(graft_runtime *runtime BASE_UNUSED, uint32_t milliseconds BASE_UNUSED)
{
    return false;
}

void graft_debugger_close(graft_runtime *runtime BASE_UNUSED)
{
}

#endif
