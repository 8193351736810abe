/* search.c's loops for elements of BITS bits. A value arrives in a word whose upper bits mean nothing. */
#define ELEMENT JOIN(JOIN(uint, BITS), _t)
#define SIZED(name) JOIN(name##_, BITS)

typedef ELEMENT SIZED(block) BASE_SIMD(BLOCK_SIZE);

/* Finds an element that is one of `count` values, or with IN_RANGE lies between two. */
BASE_INLINE int32_t SIZED(search)(const ELEMENT *items, int32_t length, const ELEMENT *values, int count,
                                  unsigned mode)
{
    const int32_t lanes = BLOCK_SIZE / sizeof(ELEMENT);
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
    for (int64_t done = 0; done < length; done += lanes) {
        int32_t offset =
            (int32_t)BASE_MIN(done, length - lanes); /* The last block overlaps the one before. */
        int32_t at = mode & LAST ? length - lanes - offset : offset;
        SIZED(block) block;
        memcpy(&block, items + at, sizeof block);
        block_mask found =
            mode & IN_RANGE ? (block_mask)(block - values[0] <= width) : (block_mask)(block == values[0]);
        for (int i = 1; i < count; i++)
            found |= (block_mask)(block == values[i]);
        if (mode & EXCEPT) found = ~found;
        if (found[0] | found[1]) return at + (int32_t)(marked_byte(found, mode & LAST) / sizeof(ELEMENT));
    }
    return -1;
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
    int32_t count = 0;
    for (int32_t i = 0; i < length; i++)
        count += items[i] == (ELEMENT)value;
    return count;
}

static void SIZED(replace)(const ELEMENT *source, ELEMENT *destination, word from, word to, size_t length)
{
    const size_t lanes = BLOCK_SIZE / sizeof(ELEMENT);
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
    const size_t lanes = BLOCK_SIZE / sizeof(ELEMENT);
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
    for (int32_t start = 0, places = length - run_length + 1; start < places; start++) {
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
