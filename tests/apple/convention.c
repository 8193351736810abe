/* Linked with --wrap into a Graft for ARM64 Linux, this makes it call C as it would on Apple's systems. */
#include "interop/conventions/convention.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
interop_location __wrap_interop_locate_argument(interop_allocator *allocator, const interop_type *type)
{
    return interop_apple_arm64.locate_argument(allocator, type);
}
