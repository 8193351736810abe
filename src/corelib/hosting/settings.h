/* What an app may set for the runtime itself, in the ways that .NET offers: an environment variable, or a
 * property from runtimeconfig.json or the host. */
#ifndef GRAFT_CORELIB_HOSTING_SETTINGS_H
#define GRAFT_CORELIB_HOSTING_SETTINGS_H

#include "corelib/corelib.h"

/* The last of that name wins. NULL if there is none. */
const char *corelib_property_find(const corelib_property *properties, size_t count, const char *name);
/* DOTNET_NAME, or else the older COMPlus_NAME. NULL if both are unset or empty. */
const char *corelib_variable_find(const char *name);

/* Limits the heap as the settings and the container ask. */
bool corelib_configure_heap(const corelib_property *properties, size_t count, base_error *error);
/* What the process may use: the machine's memory, or less if a container or a setting says so. */
uint64_t corelib_total_memory(void);
/* The load at which the class library starts to trim its pools. */
uint64_t corelib_high_memory_load(void);

/* GC.GCHeapHardLimitInfo. What the program has not set is UINT64_MAX. */
typedef struct corelib_heap_limits {
    uint64_t bytes, percent;
    uint64_t part_bytes[3], part_percent[3]; /* For .NET's small, large and pinned objects. */
} corelib_heap_limits;

/* GC.RefreshMemoryLimit, which gives a GC.RefreshMemoryStatus. */
int32_t corelib_refresh_heap_limit(const corelib_heap_limits *given);

/* Notes which of the properties that .NET's host would set were given instead, and where the app is. */
bool corelib_configure_host(const corelib_property *properties, size_t count, base_error *error);

#endif
