#include "corelib/hosting/settings.h"

#include "base/container.h"
#include "base/system.h"
#include "base/text.h"
#include "gc/gc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define UNSET UINT64_MAX

enum {
    /* As in .NET, a container's heap leaves room for stacks, code and the host. */
    CONTAINER_PERCENT = 75,
    LEAST_CONTAINER_HEAP = 20 << 20,
    DEFAULT_HIGH_LOAD_PERCENT = 90,

    REFRESHED = 0,
    LIMIT_TOO_LOW = 1,
    LIMIT_INVALID = 2,
};

/* These three are written at start-up, and then only read. */
static uint64_t configured_total;
static uint64_t high_load_percent;
static corelib_heap_limits configured;

static uint64_t total_memory;

const char *corelib_property_find(const corelib_property *properties, size_t count, const char *name)
{
    while (count--)
        if (strcmp(properties[count].name, name) == 0) return properties[count].value;
    return NULL;
}

const char *corelib_variable_find(const char *name)
{
    const char *older = NULL;
    for (const char *const *entry = base_environment_list(); *entry; entry++) {
        const char *current = base_after_prefix(*entry, "DOTNET_");
        const char *rest = current ? current : base_after_prefix(*entry, "COMPlus_");
        if (!rest || !(rest = base_after_prefix(rest, name)) || *rest++ != '=' || !*rest) continue;
        if (current) return rest;
        older = rest;
    }
    return older;
}

/* ---- The heap's limit ---- */

uint64_t corelib_total_memory(void)
{
    return BASE_LOAD_RELAXED(&total_memory);
}

static uint64_t percent_of_total(uint64_t percent)
{
    return corelib_total_memory() * percent / 100;
}

uint64_t corelib_high_memory_load(void)
{
    return percent_of_total(high_load_percent ? BASE_MIN(high_load_percent, 99) : DEFAULT_HIGH_LOAD_PERCENT);
}

static uint64_t sum_of(const uint64_t parts[3])
{
    return parts[0] + parts[1] + parts[2];
}

/* Graft has one heap, which gets what .NET's three would together. 0 is no limit. */
static uint64_t choose_limit(const corelib_heap_limits *limits)
{
    uint64_t restricted = configured_total ? configured_total : base_container_memory_limit();
    uint64_t total = configured_total ? configured_total : base_physical_memory();
    BASE_STORE_RELAXED(&total_memory, restricted ? BASE_MIN(restricted, total) : total);

    if (sum_of(limits->part_bytes)) return sum_of(limits->part_bytes);
    if (sum_of(limits->part_percent)) return percent_of_total(BASE_MIN(sum_of(limits->part_percent), 100));
    if (limits->bytes) return limits->bytes;
    if (limits->percent && limits->percent < 100) return percent_of_total(limits->percent);
    return restricted ? BASE_MAX(percent_of_total(CONTAINER_PERCENT), (uint64_t)LEAST_CONTAINER_HEAP) : 0;
}

static bool parse_number(const char *text, int radix, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, radix);
    return !*end && !errno && !strchr(text, '-');
}

static bool forbids_background_collection(const corelib_property *properties, size_t count)
{
    const char *text = corelib_variable_find("gcConcurrent");
    if (!text) text = corelib_property_find(properties, count, "System.GC.Concurrent");
    return text && (strcmp(text, "0") == 0 || strcasecmp(text, "false") == 0);
}

bool corelib_configure_heap(const corelib_property *properties, size_t count, base_error *error)
{
    static const struct {
        const char *variable, *property;
        uint64_t *value;
    } settings[] = {
#define SETTING(name, value) {"GC" name, "System.GC." name, value}
        SETTING("HeapHardLimit", &configured.bytes),
        SETTING("HeapHardLimitPercent", &configured.percent),
        SETTING("HeapHardLimitSOH", &configured.part_bytes[0]),
        SETTING("HeapHardLimitLOH", &configured.part_bytes[1]),
        SETTING("HeapHardLimitPOH", &configured.part_bytes[2]),
        SETTING("HeapHardLimitSOHPercent", &configured.part_percent[0]),
        SETTING("HeapHardLimitLOHPercent", &configured.part_percent[1]),
        SETTING("HeapHardLimitPOHPercent", &configured.part_percent[2]),
#undef SETTING
        {"GCTotalPhysicalMemory", NULL, &configured_total},
        {"GCHighMemPercent", "System.GC.HighMemoryPercent", &high_load_percent},
    };
    for (size_t i = 0; i < BASE_COUNT(settings); i++) {
        const char *text = corelib_variable_find(settings[i].variable);
        if (text && !parse_number(text, 16, settings[i].value))
            return base_fail(error, BASE_ERROR_ARGUMENT, "DOTNET_%s is '%s', not a hexadecimal number",
                             settings[i].variable, text);
        text = text || !settings[i].property ? NULL
                                             : corelib_property_find(properties, count, settings[i].property);
        if (text && !parse_number(text, 0, settings[i].value))
            return base_fail(error, BASE_ERROR_ARGUMENT, "%s is '%s', not a whole number",
                             settings[i].property, text);
    }
    if (forbids_background_collection(properties, count)) gc_set_worker_count(0);
    uint64_t limit = choose_limit(&configured);
    if (limit) gc_set_heap_limit(limit);
    return true;
}

static uint64_t either(uint64_t given, uint64_t otherwise)
{
    return given == UNSET ? otherwise : given;
}

int32_t corelib_refresh_heap_limit(const corelib_heap_limits *given)
{
    corelib_heap_limits limits = {.bytes = either(given->bytes, configured.bytes),
                                  .percent = either(given->percent, configured.percent)};
    bool is_given = given->bytes != UNSET || given->percent != UNSET;
    for (size_t i = 0; i < BASE_COUNT(limits.part_bytes); i++) {
        limits.part_bytes[i] = either(given->part_bytes[i], configured.part_bytes[i]);
        limits.part_percent[i] = either(given->part_percent[i], configured.part_percent[i]);
        is_given |= given->part_bytes[i] != UNSET || given->part_percent[i] != UNSET;
    }
    if (given->bytes == UNSET && given->percent != UNSET && given->percent >= 100) return LIMIT_INVALID;

    gc_statistics now;
    gc_get_statistics(&now);
    uint64_t total_before = corelib_total_memory(), limit = choose_limit(&limits);
    /* A limit that the host has set stays, unless the program or the container has changed something. */
    if (!is_given && corelib_total_memory() == total_before) return REFRESHED;
    if (limit && limit < now.heap_bytes) return LIMIT_TOO_LOW;
    gc_set_heap_limit(limit);
    return REFRESHED;
}
