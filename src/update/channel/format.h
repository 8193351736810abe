/* An update's file, which docs/update-format.md specifies: a head, and then the packed files. The head is a
 * header, a manifest and a signature over both, and the manifest has the hash of all the rest.
 *
 * Nothing past the header is parsed before the signature is checked, and what is signed is still not trusted
 * to be well formed. Whatever is wrong with an update fails with CHANNEL_REFUSED. Arenas have on_failure set,
 * here and throughout the channel. */
#ifndef GRAFT_UPDATE_CHANNEL_FORMAT_H
#define GRAFT_UPDATE_CHANNEL_FORMAT_H

#include "base/arena.h"
#include "update/channel/key.h"

#define CHANNEL_REFUSED BASE_ERROR_VERIFICATION
#define CHANNEL_MAGIC "GRAFTUPD"
#define CHANNEL_MAX_VERSION ((uint64_t)INT64_MAX) /* So that C# can hold it in a long. */

enum {
    CHANNEL_FORMAT = 1,
    CHANNEL_MAGIC_SIZE = 8,
    CHANNEL_HEADER_SIZE = CHANNEL_MAGIC_SIZE + 4 + 4 + CHANNEL_KEY_SIZE,
    CHANNEL_SIGNATURE_SIZE = 64,
    CHANNEL_HASH_SIZE = 32,
    CHANNEL_BUILD_SIZE = 16,

    CHANNEL_MAX_UPDATE_SIZE = 1 << 29,
    CHANNEL_MAX_FILE_SIZE = 1 << 28,
    CHANNEL_MAX_TOTAL_SIZE = 1 << 30, /* Of the files that it carries, unpacked. */
    CHANNEL_MAX_FILES = 10000,
    CHANNEL_MAX_NAME = 200,
    CHANNEL_MAX_MANIFEST_SIZE = 1 << 22,
};

/* What stands for some bytes. */
typedef struct channel_digest {
    uint32_t size;
    uint8_t hash[CHANNEL_HASH_SIZE];
} channel_digest;

typedef struct channel_build {
    uint8_t bytes[CHANNEL_BUILD_SIZE];
} channel_build;

typedef struct channel_build_text {
    char text[2 * CHANNEL_BUILD_SIZE + 1];
} channel_build_text;

typedef enum channel_file_kind {
    CHANNEL_FILE_KEPT,    /* The shipped file serves. */
    CHANNEL_FILE_ADDED,   /* Packed on its own. */
    CHANNEL_FILE_CHANGED, /* Packed as a delta from the shipped file. */
} channel_file_kind;

typedef struct channel_file {
    const char *name;
    channel_file_kind kind;
    channel_digest content;
    channel_digest shipped; /* Zero for one that is added. */
    uint32_t packed_size;
} channel_file;

typedef struct channel_manifest {
    const uint8_t *head; /* A copy, in the arena. */
    size_t head_size;
    uint64_t version;
    channel_build build;
    const char *app;
    channel_digest payload;
    uint32_t file_count;
    channel_file *files; /* In the order of channel_compare_names. */
} channel_manifest;

/* Whom an update must be for, and from. */
typedef struct channel_recipient {
    const char *app;
    channel_build build;
    const channel_key *keys;
    size_t key_count;
} channel_recipient;

/* Reads the head at the start of the bytes. */
bool channel_read_head(base_arena *arena, const channel_recipient *recipient, const uint8_t *bytes,
                       size_t size, channel_manifest *manifest, base_error *error);
/* The same for a whole update, whose packed files are checked too, and follow the head. */
bool channel_read_update(base_arena *arena, const channel_recipient *recipient, const uint8_t *bytes,
                         size_t size, channel_manifest *manifest, base_error *error);

/* NULL unless the update has its own copy of that file. */
const channel_file *channel_find_carried(const channel_manifest *manifest, const char *name);
/* A patch finds its assembly by name, so it might take a DLL of that name in another folder for its own. */
bool channel_has_namesake(const channel_manifest *manifest, const char *name);

/* ---- Names ---- */

/* Why this cannot name a file in a folder on every system, or NULL if it can. */
const char *channel_name_fault(const char *name);
/* As strcmp, with ASCII's capitals taken for small letters. */
int channel_compare_names(const char *first, const char *second);
bool channel_name_ends_with(const char *name, const char *ending);
/* Whether a change to this file rules out a live patch. */
bool channel_name_needs_restart(const char *name);

/* ---- Digests ---- */

channel_digest channel_digest_of(const void *bytes, size_t size);
bool channel_digests_equal(const channel_digest *first, const channel_digest *second);
/* A file that is missing or differs is refused. Any other failure says nothing of its contents. */
bool channel_check_file(const char *path, const channel_digest *expected, base_error *error);

/* Of the DLLs at the top of a shipped folder. It tells builds apart, and is no defence against forgery. */
bool channel_build_of(base_arena *arena, const char *directory, channel_build *build, base_error *error);
/* A name for the recipient as a whole. */
channel_build channel_recipient_name(const channel_recipient *recipient);
channel_build_text channel_build_print(channel_build build);

#endif
