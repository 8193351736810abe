/* Making an update. Only in the tool. */
#ifndef GRAFT_UPDATE_CHANNEL_WRITER_H
#define GRAFT_UPDATE_CHANNEL_WRITER_H

#include "base/file.h"
#include "base/text.h"
#include "update/channel/format.h"

/* A zeroed one is empty. It checks nothing, so read what it makes before trusting it. */
typedef struct channel_writer {
    base_text entries, payload;
    uint32_t file_count;
} channel_writer;

/* Add files in the order of their names. Fills in all of `file` but its name and kind. */
bool channel_writer_add(channel_writer *writer, channel_file *file, base_mapping content,
                        base_mapping shipped, base_error *error);
/* Appends the whole update, and empties the writer. The recipient's keys are not used. */
bool channel_writer_finish(channel_writer *writer, const channel_recipient *recipient, uint64_t version,
                           const channel_key *secret, base_text *update, base_error *error);
void channel_writer_free(channel_writer *writer);

/* Appends the header, this manifest and their signature. */
void channel_sign(const void *manifest, size_t size, const channel_key *secret, base_text *head);

channel_key channel_key_generate(void);
channel_key channel_key_public(const channel_key *secret);

#endif
