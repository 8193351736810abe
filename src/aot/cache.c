#include "aot/cache.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/output.h"
#include "base/scratch.h"
#include "base/system.h"
#include "base/text.h"
#include "base/vector.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Both hold the version of the entries' format. */
#define FOLDER "objects-1"
#define MAGIC 0x316A624F74667247U /* "GrftObj1" */

enum {
    DEFAULT_MEGABYTES = 1024,
    KEY_DIGITS = 32,
};

/* What an entry has before its object. */
typedef struct header {
    uint64_t magic;
    base_fingerprint key;
    base_fingerprint contents;
} header;

bool aot_cache_open(aot_cache *cache, base_arena *arena, base_error *error)
{
    *cache = (aot_cache){0};
    uint32_t megabytes = DEFAULT_MEGABYTES;
    const char *limit = base_environment_get("GRAFT_CACHE_MB"), *chosen = base_environment_get("GRAFT_CACHE");
    if (limit && *limit && !base_parse_number(limit, UINT32_MAX, &megabytes))
        return base_fail(error, BASE_ERROR_ARGUMENT, "GRAFT_CACHE_MB takes a number of megabytes, not '%s'",
                         limit);
    char *parent = chosen && *chosen ? base_path_absolute(chosen) : base_output_cache_directory();
    if (!parent) return true;
    const char *directory = base_arena_printf(arena, "%s/" FOLDER, base_scratch_keep(arena, parent));
    if (megabytes) *cache = (aot_cache){directory, (uint64_t)megabytes << 20};
    return true;
}

/* For base_free. NULL if there is no cache, or no memory. */
static char *path_of(const aot_cache *cache, base_fingerprint key)
{
    if (!cache->directory) return NULL;
    base_text path = {0};
    base_text_printf(&path, "%s/%016" PRIx64 "%016" PRIx64, cache->directory, key.high, key.low);
    return base_text_take(&path);
}

static bool is_intact(const char *entry, size_t size, base_fingerprint key)
{
    header found;
    if (size <= sizeof found) return false;
    memcpy(&found, entry, sizeof found);
    base_fingerprint contents = base_fingerprint_bytes(entry + sizeof found, size - sizeof found);
    return found.magic == MAGIC && base_fingerprints_equal(found.key, key) &&
           base_fingerprints_equal(found.contents, contents);
}

bool aot_cache_fetch(const aot_cache *cache, base_fingerprint key, const char *path)
{
    size_t size;
    char *place = path_of(cache, key), *entry = place ? base_file_read(place, &size, NULL) : NULL;
    bool is_fetched = entry && is_intact(entry, size, key) &&
                      base_file_write(path, entry + sizeof(header), size - sizeof(header), NULL);
    if (is_fetched) base_output_touch(place);
    base_free(entry);
    base_free(place);
    return is_fetched;
}

void aot_cache_store(const aot_cache *cache, base_fingerprint key, const char *path)
{
    size_t size;
    char *place = path_of(cache, key), *object = place ? base_file_read(path, &size, NULL) : NULL;
    char *entry = object ? base_allocate(sizeof(header) + size) : NULL;
    if (entry && base_directory_create(cache->directory, NULL)) {
        memcpy(entry, &(header){MAGIC, key, base_fingerprint_bytes(object, size)}, sizeof(header));
        memcpy(entry + sizeof(header), object, size);
        base_file_write(place, entry, sizeof(header) + size, NULL);
    }
    base_free(entry);
    base_free(object);
    base_free(place);
}

/* ---- Trimming ---- */

typedef struct stored {
    const char *path;
    base_file_status status;
} stored;

typedef struct inventory {
    const aot_cache *cache;
    base_arena *arena;
    BASE_VECTOR(stored) entries;
    uint64_t size;
} inventory;

/* What a killed build had half written counts too, and in time goes like any entry. */
static bool count_entry(const char *name, void *context)
{
    inventory *self = context;
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS) return true;
    stored entry = {.path = base_arena_printf(self->arena, "%s/%s", self->cache->directory, name)};
    if (!base_file_get_status(entry.path, &entry.status) || entry.status.is_directory) return true;
    self->size += entry.status.size;
    return BASE_PUSH(self->arena, self->entries, entry);
}

static int compare_ages(const void *first, const void *second)
{
    uint64_t a = ((const stored *)first)->status.modified, b = ((const stored *)second)->status.modified;
    return (a > b) - (a < b);
}

static bool trim(base_arena *arena, void *context, base_error *error BASE_UNUSED)
{
    inventory *self = context;
    self->arena = arena;
    base_directory_list(self->cache->directory, count_entry, self, NULL);
    if (self->size <= self->cache->limit) return true;
    qsort(self->entries.items, self->entries.count, sizeof(stored), compare_ages);
    for (uint32_t i = 0; self->size > self->cache->limit; i++) {
        base_file_remove(self->entries.items[i].path);
        self->size -= self->entries.items[i].status.size;
    }
    return true;
}

void aot_cache_trim(const aot_cache *cache)
{
    if (cache->directory) base_with_scratch(trim, &(inventory){.cache = cache}, NULL);
}
