/* Each struct goes to C and back by value, and through a callback, once with registers to spare and once
 * after most are taken. */
#include <stdint.h>

typedef struct {
    uint8_t a, b, c;
} bytes3;
typedef struct {
    float a, b;
} floats2;
typedef struct {
    float a, b, c;
} floats3;
typedef struct {
    double a, b, c, d;
} doubles4;
typedef struct {
    int32_t a;
    float b;
} mixed8;
typedef struct {
    int64_t a;
    double b;
} word_then_double;
typedef struct {
    double a;
    int64_t b;
} double_then_word;
typedef struct {
    int64_t a, b, c;
} words3;
typedef union {
    float a;
    int32_t b;
} overlapping;
typedef struct __attribute__((packed)) {
    uint8_t a;
    int64_t b;
} packed9;
typedef struct {
    float items[4];
} fixed4;
typedef struct {
    floats2 a;
    double b;
} nested;

#define PASS(type)                                                                                           \
    type echo_##type(type value)                                                                             \
    {                                                                                                        \
        return value;                                                                                        \
    }                                                                                                        \
    type crowded_##type(double x, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, type first,         \
                        type second, type third, int last, double *sum)                                      \
    {                                                                                                        \
        (void)second;                                                                                        \
        *sum = x + (double)(a + b + c + d + e + last);                                                       \
        return last == 6 ? first : third;                                                                    \
    }                                                                                                        \
    type call_##type(type (*function)(double, int64_t, int64_t, int64_t, int64_t, int64_t, type, type, type, \
                                      int, double *),                                                        \
                     type first, type third, int last, double *sum)                                          \
    {                                                                                                        \
        return function(0.5, 1, 2, 3, 4, 5, first, first, third, last, sum);                                 \
    }

PASS(bytes3)
PASS(floats2)
PASS(floats3)
PASS(doubles4)
PASS(mixed8)
PASS(word_then_double)
PASS(double_then_word)
PASS(words3)
PASS(overlapping)
PASS(packed9)
PASS(fixed4)
PASS(nested)

typedef double many(int, float, int, double, int, float, int, double, int, float, int, double, int, float,
                    int, double, int8_t, float, int, double);

double call_many(many *function)
{
    return function(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, -17, 18, 19, 20);
}
