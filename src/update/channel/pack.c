/* Finding the runs of a delta, and compressing it. The choices here affect only an update's size. */
#include "update/channel/delta.h"

#include "base/hash.h"
#include "base/vector.h"

#include <string.h>
#include <zstd.h>

enum {
    STEP = 64,               /* How often the alignment is reconsidered. */
    WINDOW = 256,            /* How far ahead alignments are compared. */
    MARGIN = 24,             /* How many more bytes of that another must match, to be worth a new run. */
    NEIGHBOURS = 32,         /* Shifts to either side that are tried where nothing matches exactly. */
    LARGEST_SLOW = 16 << 20, /* Larger files get no runs, and a quicker level of zstd. */
    SLOW_LEVEL = 19,
    QUICK_LEVEL = 9,
};

/* An alignment is what to add to a place in the new file, to get the one in the shipped file. */
#define NOT_ALIGNED INT64_MIN

typedef struct aligner {
    base_mapping content, shipped;
    uint32_t *places; /* In the shipped file, by the hash of the word there. */
    size_t mask;
    int64_t alignment;
    size_t start;   /* Of the stretch that has that alignment. */
    size_t covered; /* Where the last run ends. */
    BASE_VECTOR(channel_run) runs;
} aligner;

static uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

/* Leaving bytes as they are is as good as an alignment in which one in four matches. */
static int matches_at(const aligner *self, int64_t alignment, size_t place)
{
    if (alignment == NOT_ALIGNED) return place % 4 == 0;
    size_t source = place + (size_t)alignment;
    return source < self->shipped.size && self->shipped.bytes[source] == self->content.bytes[place];
}

static int score(const aligner *self, int64_t alignment, size_t place)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7FU;
    size_t end = smaller(place + WINDOW, self->content.size);
    if (alignment == NOT_ALIGNED) return (int)(end - place) / 4;
    int count = 0;
    for (size_t source = place + (size_t)alignment;
         place + 8 <= end && source < self->shipped.size && source + 8 <= self->shipped.size;
         place += 8, source += 8) {
        uint64_t differences = word_at(self->content.bytes + place) ^ word_at(self->shipped.bytes + source);
        count += __builtin_popcountll(~(((differences & low_bits) + low_bits) | differences | low_bits));
    }
    for (; place < end; place++)
        count += matches_at(self, alignment, place);
    return count;
}

typedef struct candidate {
    int64_t alignment;
    int score;
} candidate;

static void consider(const aligner *self, int64_t alignment, size_t place, candidate *best)
{
    int found = alignment == best->alignment ? 0 : score(self, alignment, place);
    if (found > best->score) *best = (candidate){alignment, found};
}

static int64_t best_alignment(const aligner *self, size_t place)
{
    int present = score(self, self->alignment, place);
    candidate best = {self->alignment, present + MARGIN};
    if (best.score >= WINDOW) return best.alignment;
    consider(self, NOT_ALIGNED, place, &best);
    for (size_t at = place; at < place + STEP && at + 8 <= self->content.size; at++) {
        uint64_t word = word_at(self->content.bytes + at);
        uint32_t source = self->places[base_hash_word(word) & self->mask];
        if (word_at(self->shipped.bytes + source) == word)
            consider(self, (int64_t)source - (int64_t)at, place, &best);
    }
    if (self->alignment != NOT_ALIGNED && present < WINDOW * 3 / 4)
        for (int shift = -NEIGHBOURS; shift <= NEIGHBOURS; shift++)
            consider(self, self->alignment + shift, place, &best);
    return best.alignment;
}

/* The place near this one at which changing over matches the most bytes. */
static size_t best_changeover(const aligner *self, int64_t next, size_t place)
{
    size_t first = place > self->start + WINDOW ? place - WINDOW : self->start, best = first;
    int lead = 0, best_lead = 0;
    for (size_t at = first; at < smaller(place + WINDOW, self->content.size); at++) {
        lead += matches_at(self, self->alignment, at) - matches_at(self, next, at);
        if (lead <= best_lead) continue;
        best_lead = lead;
        best = at + 1;
    }
    return best;
}

/* Makes a run of as much of the stretch as lies over the shipped file. */
static bool end_stretch(aligner *self, size_t place)
{
    if (self->alignment == NOT_ALIGNED) return true;
    int64_t start = (int64_t)self->start, end = (int64_t)place;
    if (start < -self->alignment) start = -self->alignment;
    if (end > (int64_t)self->shipped.size - self->alignment)
        end = (int64_t)self->shipped.size - self->alignment;
    if (end - start < CHANNEL_BYTES_PER_RUN) return true;
    channel_run run = {(uint32_t)((size_t)start - self->covered), (uint32_t)(end - start),
                       (uint32_t)(start + self->alignment)};
    self->covered = (size_t)end;
    return BASE_PUSH(NULL, self->runs, run);
}

static bool find_runs(aligner *self)
{
    for (self->mask = 1; self->mask < 2 * self->shipped.size;)
        self->mask = 2 * self->mask + 1;
    if (!(self->places = base_allocate_array(self->mask + 1, sizeof *self->places))) return false;
    for (uint32_t place = 0; place + 8 <= self->shipped.size; place++)
        self->places[base_hash_word(word_at(self->shipped.bytes + place)) & self->mask] = place;

    for (size_t place = 0; place < self->content.size; place += STEP) {
        int64_t next = place < self->start ? self->alignment : best_alignment(self, place);
        if (next == self->alignment) continue;
        size_t changeover = best_changeover(self, next, place);
        if (!end_stretch(self, changeover)) return false;
        self->alignment = next;
        self->start = changeover;
    }
    return end_stretch(self, self->content.size);
}

/* What the frame holds, for base_free. NULL when out of memory. */
static uint8_t *subtract(base_mapping content, base_mapping shipped, size_t *size)
{
    aligner self = {.content = content, .shipped = shipped};
    bool is_found = find_runs(&self);
    *size = content.size + self.runs.count * sizeof(channel_run);
    uint8_t *rest = is_found ? base_allocate(*size) : NULL;
    if (rest) memcpy(rest, content.bytes, content.size);
    for (size_t i = 0, place = 0; rest && i < self.runs.count; i++) {
        channel_run run = self.runs.items[i];
        place += run.gap;
        for (size_t j = 0; j < run.length; j++)
            rest[place++] -= shipped.bytes[run.source + j];
        memcpy(rest + content.size + i * sizeof run, &run, sizeof run);
    }
    base_free(self.places);
    BASE_VECTOR_FREE(self.runs);
    return rest;
}

/* With these parameters zstd fails only for want of memory, and this returns NULL. */
static uint8_t *compress(base_mapping content, base_mapping shipped, int level, uint32_t *packed_size)
{
    int window_bits = 10;
    while ((size_t)1 << window_bits < content.size + shipped.size)
        window_bits++;
    size_t room = ZSTD_compressBound(content.size);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    uint8_t *packed = context ? base_reallocate(NULL, room) : NULL;
    if (packed) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window_bits);
        ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
        ZSTD_CCtx_refPrefix(context, shipped.bytes, shipped.size);
        room = ZSTD_compress2(context, packed, room, content.bytes, content.size);
    }
    ZSTD_freeCCtx(context);
    *packed_size = (uint32_t)room;
    if (!ZSTD_isError(room)) return packed;
    base_free(packed);
    return NULL;
}

uint8_t *channel_pack(base_mapping content, base_mapping shipped, uint32_t *packed_size, base_error *error)
{
    bool is_slow = content.size <= LARGEST_SLOW && shipped.size <= LARGEST_SLOW;
    uint8_t *plain = compress(content, shipped, is_slow ? SLOW_LEVEL : QUICK_LEVEL, packed_size);
    if (plain && (!is_slow || content.size < WINDOW || shipped.size < WINDOW)) return plain;

    /* Text, and files that were only added to, do better without runs. */
    size_t size;
    uint32_t other_size;
    uint8_t *rest = plain ? subtract(content, shipped, &size) : NULL;
    uint8_t *other = rest ? compress((base_mapping){rest, size}, shipped, SLOW_LEVEL, &other_size) : NULL;
    base_free(rest);
    if (other && other_size >= *packed_size) {
        base_free(other);
        return plain;
    }
    base_free(plain);
    if (other)
        *packed_size = other_size;
    else
        base_fail_out_of_memory(error);
    return other;
}
