/* Searching text for any of a few strings, as SearchValues<string> and Regex do. With no vector instructions
 * CoreLib runs an automaton over each character. Here a filter on the first three characters passes over
 * sixteen places at a time, and the automaton's trie decides at the few that are left. */
#include "corelib/fast_paths/blocks.h"
#include "corelib/fast_paths/span.h"

#include <string.h>

enum {
    FIRST_CREDIT = 256,
    CREDIT_PER_CHARACTER = 4,
    FILTERED = 3, /* Characters. */
    BUCKETS = 8,
    MOST_PREFIXES = 32,
    ASCII_END = 128,
};

typedef vm_mirror_string_set string_set;
typedef vm_mirror_trie_node trie_node;

/* ---- The trie ---- */

static const trie_node *node_at(const string_set *set, int32_t index)
{
    return (const trie_node *)set->nodes->data + index;
}

/* Its children but the first, by character; or NULL if they are in a dictionary. */
static const obj_array *table_of(const trie_node *node)
{
    return node->children->class->kind == VM_CLASS_VECTOR ? (const obj_array *)node->children : NULL;
}

/* Negative if there is none. */
static int32_t child_of(const trie_node *node, const obj_array *table, uint32_t character)
{
    if (node->first_character == (int32_t)character) return node->first_child;
    return character < table->length ? ((const int32_t *)table->data)[character] : -1;
}

/* CoreLib weighs this against a dictionary, which the search cannot read. */
static int32_t cost_of_table(int32_t last_character)
{
    return last_character < ASCII_END ? 0
                                      : OBJ_VECTOR_DATA_OFFSET + last_character * (int32_t)sizeof(int32_t);
}

/* ---- The filter ----
 *
 * Each prefix has a bit, which it shares if there are over eight. That is set in filter[i] at the low four
 * bits of its character i, which ignoring case does not change. A filter of zeros is none. */

typedef struct prefixes {
    string_set *set;
    uint32_t count;
    uint8_t path[FILTERED];
} prefixes;

static bool add_prefixes(prefixes *self, int32_t index, int32_t depth);

static bool add_branch(prefixes *self, int32_t character, int32_t child, int32_t depth)
{
    self->path[depth] = character % CORELIB_BLOCK;
    return child < 0 || add_prefixes(self, child, depth + 1);
}

static bool add_prefixes(prefixes *self, int32_t index, int32_t depth)
{
    const trie_node *node = node_at(self->set, index);
    if (depth == FILTERED || (depth && node->match_length == depth)) {
        for (int32_t i = 0; i < FILTERED; i++)
            for (int32_t bits = 0; bits < CORELIB_BLOCK; bits++)
                if (i >= depth || bits == self->path[i])
                    self->set->filter[i][bits] |= 1U << self->count % BUCKETS;
        return ++self->count <= MOST_PREFIXES;
    }
    const obj_array *table = table_of(node);
    if (!table || node->first_character < 0) return false;
    for (uint32_t character = 0; character < table->length; character++)
        if (!add_branch(self, (int32_t)character, ((const int32_t *)table->data)[character], depth))
            return false;
    return add_branch(self, node->first_character, node->first_child, depth);
}

static void construct(string_set *set, obj_array *nodes, const void *for_vector_instructions BASE_UNUSED)
{
    gc_store((void *)&set->nodes, nodes);
    memset(set->filter, 0, sizeof set->filter);
    if (!add_prefixes(&(prefixes){.set = set}, 0, 0)) memset(set->filter, 0, sizeof set->filter);
}

/* A bit for each of sixteen places at which a string may start. It reads FILTERED - 1 characters more. */
BASE_INLINE uint32_t find_candidates(const string_set *set, const uint16_t *text)
{
    base_simd low = base_simd_broadcast_i2(CORELIB_BLOCK - 1);
    base_simd_u1 buckets = ~(base_simd_u1){0};
    for (size_t i = 0; i < FILTERED; i++) {
        base_simd bits = base_simd_narrow_i2(base_simd_and(corelib_load(text + i), low),
                                             base_simd_and(corelib_load(text + i + CORELIB_BLOCK / 2), low));
        buckets &= corelib_pick((base_simd_u1)corelib_load(set->filter[i]), (base_simd_u1)bits);
    }
    return base_simd_signs_i1((base_simd)(buckets != 0));
}

/* ---- Searching ---- */

typedef enum casing {
    EXACT,
    ASCII,
    LETTERS, /* The strings have nothing else. */
} casing;

typedef enum verdict {
    NO_MATCH,
    MATCH,
    UNDECIDED,
} verdict;

/* `credit` is how many more characters all tries may read. */
static verdict try_place(const string_set *set, const uint16_t *text, size_t length, casing mode,
                         size_t *credit)
{
    const trie_node *node = node_at(set, 0);
    for (size_t done = 0; done < length;) {
        uint32_t character = text[done++];
        if (mode == LETTERS || (mode == ASCII && character - 'a' <= 'z' - 'a'))
            character &= ~(uint32_t)('a' - 'A');
        const obj_array *table = table_of(node);
        if (!table || !(*credit)--) return UNDECIDED;
        int32_t child = child_of(node, table, character);
        if (child < 0) break;
        node = node_at(set, child);
        if ((size_t)node->match_length == done) return MATCH;
    }
    return NO_MATCH;
}

static bool search(int32_t *index, const string_set *set, const corelib_span *span, casing mode)
{
    if (obj_is_near_null(span->items) ||
        !base_simd_any_i1((base_simd)((base_simd_u1)corelib_load(set->filter) != 0)))
        return false;
    const uint16_t *text = span->items;
    /* Each try starts afresh. Where many go far, CoreLib's automaton takes over, which is linear. */
    size_t length = (size_t)span->length, credit = FIRST_CREDIT;
    for (size_t start = 0; start < length; start += CORELIB_BLOCK) {
        credit += (size_t)CREDIT_PER_CHARACTER * CORELIB_BLOCK;
        uint16_t padded[CORELIB_BLOCK + FILTERED - 1];
        const uint16_t *block = text + start;
        if (length - start < BASE_COUNT(padded))
            block = memcpy(memset(padded, 0, sizeof padded), block, (length - start) * sizeof *text);
        for (uint32_t places = find_candidates(set, block); places; places &= places - 1) {
            size_t place = start + base_trailing_zeros(places);
            verdict found =
                place < length ? try_place(set, text + place, length - place, mode, &credit) : NO_MATCH;
            if (found == NO_MATCH) continue;
            *index = (int32_t)place;
            return found == MATCH;
        }
    }
    *index = -1;
    return true;
}

static bool search_exactly(int32_t *index, const string_set *set, const corelib_span *text)
{
    return search(index, set, text, EXACT);
}

static bool search_ascii(int32_t *index, const string_set *set, const corelib_span *text)
{
    return search(index, set, text, ASCII);
}

static bool search_letters(int32_t *index, const string_set *set, const corelib_span *text)
{
    return search(index, set, text, LETTERS);
}

#define SEARCH(casing, function) \
    VM_ROUTINE("System.Buffers.AhoCorasick::IndexOfAny<" casing ",NoFastScan>", function, CORELIB_SHORTCUT)

const vm_routine corelib_string_set_routines[] = {
    VM_ROUTINE("System.Buffers.AhoCorasickNode::<OptimizeChildren>g__TableMemoryFootprintBytesEstimate|11_1",
               cost_of_table, CORELIB_FASTER),
    VM_ROUTINE("System.Buffers.AhoCorasick::.ctor", construct, VM_ROUTINE_REPLACES),
    SEARCH("CaseSensitive", search_exactly),
    SEARCH("CaseInsensitiveAscii", search_ascii),
    SEARCH("CaseInsensitiveAsciiLetters", search_letters),
    VM_ROUTINES_END,
};
