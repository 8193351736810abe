/* search.c's loops for elements of BITS bits. A value arrives in a word whose upper bits mean nothing. */
#define ELEMENT JOIN(JOIN(uint, BITS), _t)
#define SIZED(name) JOIN(name##_, BITS)

typedef ELEMENT SIZED(block) BASE_SIMD(CORELIB_BLOCK);

BASE_INLINE SIZED(block) SIZED(block_at)(const ELEMENT *items)
{
    return (SIZED(block))corelib_load(items);
}

/* Marks the elements of one block that a search is looking for. */
BASE_INLINE base_simd SIZED(mark)(const ELEMENT *items, const ELEMENT *values, int count, unsigned mode)
{
    SIZED(block) block = SIZED(block_at)(items);
    base_simd found = mode & IN_RANGE ? (base_simd)(block - values[0] <= (ELEMENT)(values[1] - values[0]))
                                      : (base_simd)(block == values[0]);
    _Pragma("GCC unroll 4") for (int i = 1; i < count; i++) found =
        base_simd_or(found, (base_simd)(block == values[i]));
    return mode & EXCEPT ? base_simd_not(found) : found;
}

/* Finds an element that is one of `count` values, or with IN_RANGE lies between two. */
BASE_INLINE int32_t SIZED(search)(const ELEMENT *items, int32_t length, const ELEMENT *values, int count,
                                  unsigned mode)
{
    const int32_t lanes = CORELIB_BLOCK / sizeof(ELEMENT);
    const ELEMENT width = mode & IN_RANGE ? (ELEMENT)(values[1] - values[0]) : 0;
    if (!corelib_can_access(items, (size_t)length)) return -1;
    if (length < lanes) {
        for (int32_t done = 0; done < length; done++) {
            int32_t at = mode & LAST ? length - 1 - done : done;
            bool found = (ELEMENT)(items[at] - values[0]) <= width;
            for (int i = 1; i < count; i++)
                found |= items[at] == values[i];
            if (found != !!(mode & EXCEPT)) return at;
        }
        return -1;
    }
    /* The last block overlaps the one before. */
    for (int64_t done = 0, last = length - lanes;; done += lanes) {
        int64_t at = mode & LAST ? last - done : done;
        if (done >= last) at = mode & LAST ? 0 : last;
        base_simd found = SIZED(mark)(items + at, values, count, mode);
        if (base_simd_any_i1(found))
            return (int32_t)at + (int32_t)(marked_byte(found, mode & LAST) / sizeof(ELEMENT));
        if (done >= last) return -1;
        /* A search that has gone this far may be long. */
        for (; done + 3 * (int64_t)lanes <= length; done += 2 * (int64_t)lanes) {
            const ELEMENT *pair = items + (mode & LAST ? last - done - 2 * (int64_t)lanes : done + lanes);
            found = base_simd_or(SIZED(mark)(pair, values, count, mode),
                                 SIZED(mark)(pair + lanes, values, count, mode));
            if (base_simd_any_i1(found)) break;
        }
        if (done >= last) return -1;
    }
}

#define DEFINE_SEARCH(name, mode, count, parameters, ...)                               \
    static int32_t SIZED(name)(const ELEMENT *items, UNWRAP parameters, int32_t length) \
    {                                                                                   \
        const ELEMENT values[5] = {__VA_ARGS__};                                        \
        return SIZED(search)(items, length, values, count, mode);                       \
    }
#define DEFINE_SEARCHES(name, mode, ...)                        \
    DEFINE_SEARCH(first_##name, mode, __VA_ARGS__)              \
    DEFINE_SEARCH(first_not_##name, mode | EXCEPT, __VA_ARGS__) \
    DEFINE_SEARCH(last_##name, mode | LAST, __VA_ARGS__)        \
    DEFINE_SEARCH(last_not_##name, mode | LAST | EXCEPT, __VA_ARGS__)

DEFINE_SEARCHES(one, 0, 1, (word a), a)
DEFINE_SEARCHES(between, IN_RANGE, 1, (word low, word high), low, high)

static bool SIZED(contains)(const ELEMENT *items, word value, int32_t length)
{
    return SIZED(first_one)(items, value, length) >= 0;
}

static int32_t SIZED(count)(const ELEMENT *items, word value, int32_t length)
{
    if (!corelib_can_access(items, (size_t)length)) return 0;
    const int32_t lanes = CORELIB_BLOCK / sizeof(ELEMENT);
    int32_t count = 0, done = 0;
    while (length - done >= lanes) {
        SIZED(block) counts = {0};
        for (int round = 0; round < UINT8_MAX && length - done >= lanes; round++, done += lanes)
            counts -= (SIZED(block))(SIZED(block_at)(items + done) == (ELEMENT)value);
        for (int32_t lane = 0; lane < lanes; lane++)
            count += (int32_t)counts[lane];
    }
    for (; done < length; done++)
        count += items[done] == (ELEMENT)value;
    return count;
}

static void SIZED(replace)(const ELEMENT *source, ELEMENT *destination, word from, word to, size_t length)
{
    const size_t lanes = CORELIB_BLOCK / sizeof(ELEMENT);
    if (!corelib_can_access_both(source, destination, length)) return;
    size_t done = 0;
    for (SIZED(block) block; done + lanes <= length; done += lanes) {
        memcpy(&block, source + done, sizeof block);
        block ^= (SIZED(block))(block == (ELEMENT)from) & (ELEMENT)(from ^ to);
        memcpy(destination + done, &block, sizeof block);
    }
    for (; done < length; done++)
        destination[done] = source[done] == (ELEMENT)from ? (ELEMENT)to : source[done];
}

static void SIZED(fill)(ELEMENT *items, size_t length, word value)
{
    const size_t lanes = CORELIB_BLOCK / sizeof(ELEMENT);
    const SIZED(block) block = (SIZED(block)){0} + (ELEMENT)value;
    if (!corelib_can_access(items, length)) return;
    size_t done = 0;
    for (; done + lanes <= length; done += lanes)
        memcpy(items + done, &block, sizeof block);
    for (; done < length; done++)
        items[done] = (ELEMENT)value;
}

static void SIZED(reverse)(ELEMENT *items, size_t length)
{
    if (!corelib_can_access(items, length)) return;
    const size_t lanes = CORELIB_BLOCK / sizeof(ELEMENT);
    const base_simd backward =
        (base_simd)((base_simd_u1){15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0} ^
                    (uint8_t)(sizeof(ELEMENT) - 1));
    for (; length >= 2 * lanes; items += lanes, length -= 2 * lanes) {
        base_simd first = corelib_load(items), last = corelib_load(items + length - lanes);
        corelib_store(items, base_simd_shuffle_i1(last, backward));
        corelib_store(items + length - lanes, base_simd_shuffle_i1(first, backward));
    }
    for (size_t i = 0; i < length / 2; i++) {
        ELEMENT first = items[i];
        items[i] = items[length - 1 - i];
        items[length - 1 - i] = first;
    }
}

/* CoreLib has the rest only for text. */
#if BITS <= 16
DEFINE_SEARCHES(two, 0, 2, (word a, word b), a, b)
DEFINE_SEARCHES(three, 0, 3, (word a, word b, word c), a, b, c)
DEFINE_SEARCHES(four, 0, 4, (word a, word b, word c, word d), a, b, c, d)
DEFINE_SEARCHES(five, 0, 5, (word a, word b, word c, word d, word e), a, b, c, d, e)

static int32_t SIZED(first_run)(const ELEMENT *items, int32_t length, const ELEMENT *run, int32_t run_length)
{
    if (run_length == 0 || !corelib_can_access(run, 1)) return 0;
    if (length < run_length || !corelib_can_access(items, 1)) return -1;
    const int32_t lanes = CORELIB_BLOCK / sizeof(ELEMENT), places = length - run_length + 1;
    int32_t start = 0;
    /* Few places have both of the run's ends. */
    for (; places - start >= lanes; start += lanes) {
        base_simd both =
            (base_simd)((SIZED(block_at)(items + start) == run[0]) &
                        (SIZED(block_at)(items + start + run_length - 1) == run[run_length - 1]));
        if (!base_simd_any_i1(both)) continue;
        for (uint32_t bits = BITS == 8 ? base_simd_signs_i1(both) : base_simd_signs_i2(both); bits;
             bits &= bits - 1) {
            int32_t at = start + (int32_t)base_trailing_zeros(bits);
            if (memcmp(items + at, run, (size_t)run_length * sizeof *run) == 0) return at;
        }
    }
    for (; start < places; start++) {
        int32_t skipped = SIZED(first_one)(items + start, run[0], places - start);
        if (skipped < 0) break;
        start += skipped;
        if (memcmp(items + start, run, (size_t)run_length * sizeof *run) == 0) return start;
    }
    return -1;
}

static int32_t SIZED(last_run)(const ELEMENT *items, int32_t length, const ELEMENT *run, int32_t run_length)
{
    if (run_length == 0 || !corelib_can_access(run, 1)) return length;
    int32_t start = BASE_MAX(length - run_length + 1, 0);
    while ((start = SIZED(last_one)(items, run[0], start)) >= 0)
        if (memcmp(items + start, run, (size_t)run_length * sizeof *run) == 0) break;
    return start;
}
#endif

#undef DEFINE_SEARCHES
#undef DEFINE_SEARCH
#undef SIZED
#undef ELEMENT
#undef BITS
