/* How much of a profile's time an updated assembly still spends in native code. */
#ifndef GRAFT_TOOLS_NATIVE_TIME_H
#define GRAFT_TOOLS_NATIVE_TIME_H

#include "metadata/image.h"
#include "module/module.h"

/* Counts of samples. Each counts for the innermost of the assembly's methods on its stack. */
typedef struct tools_native_time {
    double samples;
    double native;
} tools_native_time;

/* `profile` is a file of collapsed stacks, from a run of the `old` build. Reports its own failure. */
bool tools_measure_native_time(const char *profile, const meta_image *old, native_module *module,
                               vm_assembly *updated, tools_native_time *time);

#endif
