/* Objects in the user's cache folder, which all builds share. Each is found by a fingerprint of everything
 * that went into it.
 *
 * The cache only saves time, so nothing here fails: what cannot be read is compiled, and what cannot be
 * written is not kept. An entry appears whole or not at all, and is checked when it is read. A build links
 * its own copies, so any process may remove any entry at any moment. Everything here is thread-safe. */
#ifndef GRAFT_AOT_CACHE_H
#define GRAFT_AOT_CACHE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/hash.h"

/* A zeroed one holds nothing and keeps nothing. */
typedef struct aot_cache {
    const char *directory;
    uint64_t limit; /* In bytes. */
} aot_cache;

/* As the environment asks, which fails only if that is mistyped. The arena's on_failure is set. */
bool aot_cache_open(aot_cache *cache, base_arena *arena, base_error *error);
/* Writes the object to `path`, if the cache has it. */
bool aot_cache_fetch(const aot_cache *cache, base_fingerprint key, const char *path);
void aot_cache_store(const aot_cache *cache, base_fingerprint key, const char *path);
/* Removes the entries that have gone unused the longest, until the rest are within the limit. */
void aot_cache_trim(const aot_cache *cache);

#endif
