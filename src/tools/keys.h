/* The files of the keys that sign updates. */
#ifndef GRAFT_TOOLS_KEYS_H
#define GRAFT_TOOLS_KEYS_H

#include "update/channel/key.h"

/* The label says which kind of key the file must hold. */
bool tools_key_read(const char *label, const char *path, channel_key *key, base_error *error);

#endif
