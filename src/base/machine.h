/* The system and the architecture that this file is being compiled for. Generated C includes it; all else
 * about them is in target.h. Part of the module ABI: see module/abi.h. */
#ifndef GRAFT_BASE_MACHINE_H
#define GRAFT_BASE_MACHINE_H

/* Native modules store the numbers of both. */
typedef enum base_system {
    BASE_SYSTEM_LINUX, /* The kernel: Android too. */
    BASE_SYSTEM_WINDOWS,
    BASE_SYSTEM_DARWIN, /* macOS and iOS. */
} base_system;

typedef enum base_architecture {
    BASE_ARCHITECTURE_X64 = 1,
    BASE_ARCHITECTURE_ARM64 = 2,
} base_architecture;

/* musl is the C library that has no macro of its own. */
#ifdef __linux__
#include <features.h>
#if defined(__ANDROID__)
#define BASE_LINUX_NAME "android"
#elif defined(__GLIBC__)
#define BASE_LINUX_NAME "linux"
#else
#define BASE_LINUX_NAME "linux-musl"
#endif
#endif

#if defined(__linux__) && defined(__x86_64__) && !defined(__ANDROID__)
#define BASE_HOST_RUNTIME_IDENTIFIER BASE_LINUX_NAME "-x64"
#define BASE_HOST_SYSTEM BASE_SYSTEM_LINUX
#define BASE_HOST_ARCHITECTURE BASE_ARCHITECTURE_X64
#elif defined(__linux__) && defined(__aarch64__)
#define BASE_HOST_RUNTIME_IDENTIFIER BASE_LINUX_NAME "-arm64"
#define BASE_HOST_SYSTEM BASE_SYSTEM_LINUX
#define BASE_HOST_ARCHITECTURE BASE_ARCHITECTURE_ARM64
#elif defined(_WIN64) && defined(__x86_64__)
#define BASE_HOST_RUNTIME_IDENTIFIER "win-x64"
#define BASE_HOST_SYSTEM BASE_SYSTEM_WINDOWS
#define BASE_HOST_ARCHITECTURE BASE_ARCHITECTURE_X64
#elif defined(__APPLE__) && defined(__aarch64__) && !defined(__arm64e__)
#ifdef __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__
#define BASE_HOST_RUNTIME_IDENTIFIER "osx-arm64"
#else
#define BASE_HOST_RUNTIME_IDENTIFIER "ios-arm64"
#endif
#define BASE_HOST_SYSTEM BASE_SYSTEM_DARWIN
#define BASE_HOST_ARCHITECTURE BASE_ARCHITECTURE_ARM64
#else
#error "Graft has not been ported to this machine: see docs/porting.md"
#endif

#endif
