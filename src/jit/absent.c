/* Stands for all the other files in a build without GRAFT_JIT. No body is ever made. */
#include "jit/jit.h"

bool jit_start(base_error *error)
{
    return base_fail(error, BASE_ERROR_PLATFORM_NOT_SUPPORTED, "this build of Graft leaves the compiler out");
}

jit_body *jit_compile(const ir_function *function BASE_UNUSED, const jit_options *options BASE_UNUSED,
                      base_error *error)
{
    return jit_start(error), NULL;
}

void jit_free(jit_body *body BASE_UNUSED)
{
}

interp_code *jit_bridge(jit_body *body BASE_UNUSED, base_error *error)
{
    return jit_start(error), NULL;
}

void jit_route(vm_method *method BASE_UNUSED, const jit_body *body BASE_UNUSED)
{
}

void jit_mark_stale(jit_body *body BASE_UNUSED)
{
}

jit_extent jit_extent_of(const jit_body *body BASE_UNUSED)
{
    return (jit_extent){0};
}

bool jit_owns_activation(const vm_activation *activation BASE_UNUSED)
{
    return false;
}

bool jit_sample_frames(const vm_activation *activation BASE_UNUSED, jit_frame_visitor *visit BASE_UNUSED,
                       void *context BASE_UNUSED)
{
    return false;
}

bool jit_is_at_call(const void *place BASE_UNUSED)
{
    return false;
}

uint32_t jit_il_offset_at(const jit_body *body BASE_UNUSED, const void *place BASE_UNUSED)
{
    return UINT32_MAX;
}

vm_method *jit_inlined_at(const jit_body *body BASE_UNUSED, const void *place BASE_UNUSED,
                          uint32_t depth BASE_UNUSED)
{
    return NULL;
}

bool jit_guess_calls(const vm_activation *activation BASE_UNUSED, const base_crash_context *crash BASE_UNUSED,
                     jit_call_visitor *visit BASE_UNUSED, void *context BASE_UNUSED)
{
    return true;
}
