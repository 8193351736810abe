/* A packed file: one zstd frame, with the shipped file as its prefix.
 *
 * One edited line renumbers tokens and moves offsets all through a DLL, and zstd would pay for each as a
 * break in a match. So, as in bsdiff, stretches that nearly match the shipped file have it subtracted from
 * them first. That leaves zeros and a few small, recurring differences. The frame holds the file so treated,
 * and then the list of those runs. */
#ifndef GRAFT_UPDATE_CHANNEL_DELTA_H
#define GRAFT_UPDATE_CHANNEL_DELTA_H

#include "base/file.h"
#include "update/channel/format.h"

typedef struct channel_run {
    uint32_t gap; /* From the end of the run before it. */
    uint32_t length;
    uint32_t source; /* Where it starts in the shipped file. */
} channel_run;

enum {
    CHANNEL_BYTES_PER_RUN = 16 /* A file has at most one run for each so many. */
};

/* The file's contents, for base_free, which have the digest that the manifest gives. */
uint8_t *channel_unpack(const channel_file *file, const uint8_t *packed, base_mapping shipped,
                        base_error *error);

/* For base_free. `shipped` may be empty. Only in the tool. */
uint8_t *channel_pack(base_mapping content, base_mapping shipped, uint32_t *packed_size, base_error *error);

#endif
