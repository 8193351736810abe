/* A small app and its updates, for the channel's tests and its fuzz target. The files are no real DLLs, since
 * the channel never looks into one. Each says which version it is from. */
#ifndef GRAFT_TESTS_CHANNEL_SAMPLE_H
#define GRAFT_TESTS_CHANNEL_SAMPLE_H

#include "base/memory.h"
#include "update/channel/writer.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_SIZE = 2000
};

static const channel_key sample_secret = {{1, 2, 3}};

static const struct {
    const char *name;
    channel_file_kind kind;
} sample_files[] = {
    {"Engine.dll", CHANNEL_FILE_KEPT},
    {"Game.dll", CHANNEL_FILE_CHANGED},
    {"levels/new/1.json", CHANNEL_FILE_ADDED},
};

/* Noise, with the version added to every seventh byte, so that a delta has runs. */
static inline base_mapping sample_content(size_t file, uint64_t version, uint8_t bytes[SAMPLE_SIZE])
{
    uint32_t noise = (uint32_t)file + 1;
    for (size_t i = 0; i < SAMPLE_SIZE; i++) {
        noise = noise * 1664525 + 1013904223;
        bool shows_version = i % 7 == 0 && sample_files[file].kind != CHANNEL_FILE_KEPT;
        bytes[i] = (uint8_t)((noise >> 24) + (shows_version ? version : 0));
    }
    return (base_mapping){bytes, SAMPLE_SIZE};
}

/* Empty if that file did not ship. */
static inline base_mapping sample_shipped(size_t file, uint8_t bytes[SAMPLE_SIZE])
{
    return sample_files[file].kind == CHANNEL_FILE_ADDED ? (base_mapping){0} : sample_content(file, 0, bytes);
}

static inline base_text sample_update(const channel_recipient *recipient, uint64_t version,
                                      const channel_key *secret)
{
    channel_writer writer = {0};
    base_text update = {0};
    for (size_t i = 0; i < BASE_COUNT(sample_files); i++) {
        uint8_t content[SAMPLE_SIZE], shipped[SAMPLE_SIZE];
        channel_file file = {.name = sample_files[i].name, .kind = sample_files[i].kind};
        if (!channel_writer_add(&writer, &file, sample_content(i, version, content),
                                sample_shipped(i, shipped), NULL))
            abort();
    }
    if (!channel_writer_finish(&writer, recipient, version, secret, &update, NULL)) abort();
    return update;
}

#endif
