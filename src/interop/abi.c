#include "interop/abi.h"

#include "base/target.h"
#include "interop/conventions/convention.h"

static const interop_convention *const conventions[] = {
    [BASE_CONVENTION_SYSTEM_V] = &interop_system_v,
    [BASE_CONVENTION_AAPCS64] = &interop_aapcs64,
    [BASE_CONVENTION_WIN64] = &interop_win64,
    [BASE_CONVENTION_APPLE_ARM64] = &interop_apple_arm64,
};

interop_location interop_locate_result(interop_allocator *allocator, const interop_type *type)
{
    return conventions[base_target_current()->convention]->locate_result(allocator, type);
}

interop_location interop_locate_argument(interop_allocator *allocator, const interop_type *type)
{
    return conventions[base_target_current()->convention]->locate_argument(allocator, type);
}

bool interop_result_follows_this(void)
{
    return conventions[base_target_current()->convention]->result_follows_this;
}
