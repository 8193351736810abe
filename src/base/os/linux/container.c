/* Linux's control groups, versions 1 and 2. This runs at every start, so it goes straight to the standard
 * mount points, which every container runtime uses, and does not search /proc/self/mountinfo. */
#include "base/container.h"

#include "base/system.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOUNTS "/sys/fs/cgroup"
/* Version 1 has no word for "unlimited", and gives a number just below 2^63. */
#define UNLIMITED_BYTES (UINT64_C(1) << 62)

typedef struct control_group {
    char path[PATH_MAX];
    size_t mount_length;
    bool is_version_1;
} control_group;

/* The kernel hands over each of these files whole, so one read is enough. */
static bool read_small_file(const char *directory, const char *name, char *text, size_t capacity)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", directory, name) >= (int)sizeof path) return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    ssize_t size = read(descriptor, text, capacity - 1);
    close(descriptor);
    if (size > 0) text[size] = '\0';
    return size > 0;
}

static bool lists(const char *controllers, const char *wanted)
{
    for (size_t length; *controllers; controllers += length + (controllers[length] == ',')) {
        length = strcspn(controllers, ",");
        if (length == strlen(wanted) && strncmp(controllers, wanted, length) == 0) return true;
    }
    return false;
}

/* In version 1, a mount that controllers share has a link for each, and its own name may order them
 * otherwise. */
static bool place_group(control_group *group, const char *controller, const char *path)
{
    group->is_version_1 = *controller;
    const char *below = strcmp(path, "/") == 0 ? "" : path;
    int length = snprintf(group->path, sizeof group->path, "%s" MOUNTS "%s%s%s", base_system_root(),
                          *controller ? "/" : "", controller, below);
    group->mount_length = (size_t)length - strlen(below);
    return length < (int)sizeof group->path;
}

/* Each line is "ID:CONTROLLERS:PATH". Version 2 has those controllers that no line names. */
static bool find_group(const char *controller, control_group *group)
{
    char text[8192], *rest;
    if (!read_small_file(base_system_root(), "proc/self/cgroup", text, sizeof text)) return false;
    const char *unified = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *controllers = strchr(line, ':'), *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path) continue;
        *path++ = '\0';
        if (lists(controllers, controller)) return place_group(group, controller, path);
        if (!*controllers) unified = path;
    }
    return unified && place_group(group, "", unified);
}

/* Going up also finds a container's own group where that is mounted as the root, but named as on the host. */
static bool go_to_parent(control_group *group)
{
    char *slash = strrchr(group->path + group->mount_length, '/');
    if (slash) *slash = '\0';
    return slash != NULL;
}

/* Reads up to two. "max" and -1, which stand for no limit, give 0. */
static bool read_numbers(const control_group *group, const char *name, uint64_t numbers[2])
{
    char text[64], *end;
    if (!read_small_file(group->path, name, text, sizeof text)) return false;
    long long first = strtoll(text, &end, 10), second = strtoll(end, NULL, 10);
    numbers[0] = (uint64_t)BASE_MAX(first, 0);
    numbers[1] = (uint64_t)BASE_MAX(second, 0);
    return true;
}

uint64_t base_container_memory_limit(void)
{
    control_group group;
    uint64_t least = UNLIMITED_BYTES, bytes[2];
    for (bool exists = find_group("memory", &group); exists; exists = go_to_parent(&group))
        if (read_numbers(&group, group.is_version_1 ? "memory.limit_in_bytes" : "memory.max", bytes) &&
            bytes[0])
            least = BASE_MIN(least, bytes[0]);
    return least < UNLIMITED_BYTES ? least : 0;
}

/* As in .NET, only the nearest group's quota counts. */
uint32_t base_container_processor_limit(void)
{
    control_group group;
    uint64_t quota[2], period[2];
    for (bool exists = find_group("cpu", &group); exists; exists = go_to_parent(&group)) {
        if (!read_numbers(&group, group.is_version_1 ? "cpu.cfs_quota_us" : "cpu.max", quota)) continue;
        if (quota[0] && group.is_version_1 && read_numbers(&group, "cpu.cfs_period_us", period))
            quota[1] = period[0];
        return quota[1] ? (uint32_t)BASE_MIN((quota[0] + quota[1] - 1) / quota[1], UINT32_MAX) : 0;
    }
    return 0;
}
