/* What C has where the managed struct has only padding. Each struct is filled by C, read by C, and passed to
 * and from a callback, first with registers to spare and then with few left. */
#include <stdint.h>
#include <string.h>

typedef struct {
    float v[3];
} floats3;
typedef struct {
    float v[4];
} floats4;
typedef struct {
    float v[5];
} floats5;
typedef struct {
    double v[2];
} doubles2;
typedef struct {
    double v[4];
} doubles4;
typedef struct {
    int32_t v[4];
} ints4;
typedef struct {
    int32_t a;
    float v[3];
} int_then_floats;
typedef struct {
    float a;
    int32_t v[3];
} float_then_ints;

static uint32_t digest(const void *value, size_t size)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + ((const uint8_t *)value)[i];
    return sum;
}

#define PASS(type)                                                                                          \
    type make_##type(int first)                                                                             \
    {                                                                                                       \
        uint8_t bytes[sizeof(type)];                                                                        \
        for (size_t i = 0; i < sizeof bytes; i++)                                                           \
            bytes[i] = (uint8_t)(first + i);                                                                \
        type value;                                                                                         \
        memcpy(&value, bytes, sizeof value);                                                                \
        return value;                                                                                       \
    }                                                                                                       \
    uint32_t take_##type(type a, int64_t x, type b, type c, type d, type e, double y)                       \
    {                                                                                                       \
        type all[] = {a, b, c, d, e};                                                                       \
        return digest(all, sizeof all) + (uint32_t)(x + (int64_t)y);                                        \
    }                                                                                                       \
    uint32_t call_##type(type (*function)(type, int64_t, type, type, type, type, double))                   \
    {                                                                                                       \
        type result =                                                                                       \
            function(make_##type(1), 7, make_##type(2), make_##type(3), make_##type(4), make_##type(5), 8); \
        return digest(&result, sizeof result);                                                              \
    }

PASS(floats3)
PASS(floats4)
PASS(floats5)
PASS(doubles2)
PASS(doubles4)
PASS(ints4)
PASS(int_then_floats)
PASS(float_then_ints)
