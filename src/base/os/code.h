/* What generated machine code needs of the system. A build without GRAFT_JIT has none of it. */
#ifndef GRAFT_BASE_OS_CODE_H
#define GRAFT_BASE_OS_CODE_H

#include "base/error.h"

/* Code is added beside code that is running, yet no thread can both write and execute any address. Most
 * systems give two views of the same memory for that. */
typedef struct base_code_pages {
    uint8_t *writable;
    uint8_t *executable;
} base_code_pages;

/* For one thread at a time. They take no memory until they are touched, and are never unmapped. Fails with
 * BASE_ERROR_PLATFORM_NOT_SUPPORTED where the system refuses. */
bool base_code_pages_map(base_code_pages *pages, size_t size, base_error *error);
/* After this, any thread that learns the address of these bytes may run them. */
void base_code_pages_write(const base_code_pages *pages, size_t offset, const void *bytes, size_t size);

/* Adds a line to the file in which `perf` looks for names. It does nothing on a system that has no `perf`. */
void base_code_name_for_profilers(const void *code, size_t size, const char *name);

typedef enum base_processor_feature {
    BASE_PROCESSOR_BASELINE = 1 << 0, /* On x86-64, SSE4.2 and POPCNT. The rest are that one's too. */
    BASE_PROCESSOR_AVX = 1 << 1,
    BASE_PROCESSOR_FMA = 1 << 2,
    BASE_PROCESSOR_BMI = 1 << 3, /* Both sets, and LZCNT. */
} base_processor_feature;

BASE_INLINE uint32_t base_processor_features(void)
{
#ifdef __x86_64__
    /* Every processor with BMI2 has LZCNT. */
    __builtin_cpu_init();
    return (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt") ? BASE_PROCESSOR_BASELINE
                                                                                 : 0) |
           (__builtin_cpu_supports("avx") ? BASE_PROCESSOR_AVX : 0) |
           (__builtin_cpu_supports("fma") ? BASE_PROCESSOR_FMA : 0) |
           (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") ? BASE_PROCESSOR_BMI : 0);
#else
    return BASE_PROCESSOR_BASELINE;
#endif
}

#endif
