/* Sees narrow values as whole 32-bit registers, which is how clang-built callees rely on them. */
#include <stdint.h>

int32_t register_seen(int32_t value)
{
    return value;
}

/* Narrow results whose upper bits hold leftovers, as the calling convention permits. */
uint32_t with_leftovers(uint32_t low, int32_t bits)
{
    return (0xA5A5A5A5u << bits) | low;
}

int64_t many_narrow(int8_t a, uint8_t b, int16_t c, uint16_t d, int8_t e, uint8_t f, int16_t g, uint16_t h,
                    int8_t i, int16_t j)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

int32_t ask(int32_t (*callback)(int32_t), int32_t argument)
{
    return callback(argument);
}
