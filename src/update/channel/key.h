/* Ed25519 keys, and the one line of text that each is stored as. */
#ifndef GRAFT_UPDATE_CHANNEL_KEY_H
#define GRAFT_UPDATE_CHANNEL_KEY_H

#include "base/error.h"

#define CHANNEL_PUBLIC_LABEL "graft-public-key-1"
#define CHANNEL_SECRET_LABEL "graft-secret-key-1"

enum {
    CHANNEL_KEY_SIZE = 32
};

/* A public key, or the seed that a secret one is derived from. */
typedef struct channel_key {
    uint8_t bytes[CHANNEL_KEY_SIZE];
} channel_key;

/* The label, a space and the key in hexadecimal. */
typedef struct channel_key_text {
    char text[sizeof CHANNEL_PUBLIC_LABEL + 2 * CHANNEL_KEY_SIZE + 1];
} channel_key_text;

/* Call this before anything else in the channel. It may be called again. */
bool channel_start(base_error *error);

/* Allows a byte-order mark and white space around the line. The error names `source`, and never quotes the
 * text. */
bool channel_key_parse(const char *label, const char *text, const char *source, channel_key *key,
                       base_error *error);
channel_key_text channel_key_print(const char *label, const channel_key *key);

#endif
