/* What a unit test needs. A test is a program: main calls its cases and returns check_finish().
 * A failed CHECK is reported and the case goes on; a failed REQUIRE ends the program.
 *
 * tests/run starts it in an empty scratch folder, with these in the environment:
 *   GRAFT_TEST_FRAMEWORK  the folder that holds System.Private.CoreLib.dll
 *   GRAFT_TEST_ASSEMBLY   NAME_test.cs compiled as a library, if that file stands beside NAME_test.c
 *   GRAFT_TEST_PATCH      the same with V2 defined, if the file asks for that */
#ifndef GRAFT_TESTS_CHECK_H
#define GRAFT_TESTS_CHECK_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check_record((condition), #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected) \
    check_equal((intmax_t)(actual), (intmax_t)(expected), #actual, __FILE__, __LINE__)
#define CHECK_STRING(actual, expected) check_text((actual), (expected), true, #actual, __FILE__, __LINE__)
#define CHECK_CONTAINS(actual, part) check_text((actual), (part), false, #actual, __FILE__, __LINE__)
#define REQUIRE(condition)                         \
    do {                                           \
        if (!CHECK(condition)) exit(EXIT_FAILURE); \
    } while (0)

static unsigned check_count, check_failures;

static inline bool check_record(bool holds, const char *source, const char *file, int line)
{
    check_count++;
    if (holds) return true;
    check_failures++;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, source);
    return false;
}

static inline bool check_equal(intmax_t actual, intmax_t expected, const char *source, const char *file,
                               int line)
{
    if (check_record(actual == expected, source, file, line)) return true;
    fprintf(stderr, "    is %jd, expected %jd\n", actual, expected);
    return false;
}

static inline bool check_text(const char *actual, const char *expected, bool whole, const char *source,
                              const char *file, int line)
{
    bool matches = actual && (whole ? strcmp(actual, expected) == 0 : strstr(actual, expected) != NULL);
    if (check_record(matches, source, file, line)) return true;
    fprintf(stderr, "    is \"%s\", expected %s\"%s\"\n", actual ? actual : "(null)",
            whole ? "" : "to contain ", expected);
    return false;
}

/* The value of one of the variables above. */
static inline const char *check_environment(const char *name)
{
    const char *value = getenv(name);
    if (value) return value;
    fprintf(stderr, "%s is not set: start this test through tests/run\n", name);
    exit(EXIT_FAILURE);
}

/* The program's exit status. A test that checked nothing fails. */
static inline int check_finish(void)
{
    printf("%u checks, %u failed\n", check_count, check_failures);
    return check_count > 0 && check_failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
