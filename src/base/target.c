#include "base/target.h"

#include "base/compiler.h"

#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* glibc's own libc.so is a linker script. */
#define LINUX(processor)                                                                                     \
    .runtime_identifier = "linux-" processor,                                                                \
    .platforms = LIST("linux-" processor, "linux", "unix-" processor, "unix", "any"),                        \
    .system = BASE_SYSTEM_LINUX, .library_prefix = "lib", .library_suffix = ".so", .c_library = "libc.so.6", \
    .program_suffix = "", .list_separator = ':', .compile_options = "-fPIC", .link_options = "-shared -lm",  \
    .dotnet_records = LIST("/etc/dotnet/install_location_" processor, "/etc/dotnet/install_location"),       \
    .dotnet_folders = LIST("/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet")

static const base_target targets[] = {
    {
        LINUX("x64"),
        .architecture = BASE_ARCHITECTURE_X64,
        .convention = BASE_CONVENTION_SYSTEM_V,
        .orders_memory = true,
        .max_vector_alignment = 64,
        .dotnet_root_variable = "DOTNET_ROOT_X64",
    },
    {
        LINUX("arm64"),
        .architecture = BASE_ARCHITECTURE_ARM64,
        .convention = BASE_CONVENTION_AAPCS64,
        .max_vector_alignment = 16,
        .dotnet_root_variable = "DOTNET_ROOT_ARM64",
    },
    {
        .runtime_identifier = "win-x64",
        .platforms = LIST("win-x64", "win", "any"),
        .system = BASE_SYSTEM_WINDOWS,
        .architecture = BASE_ARCHITECTURE_X64,
        .convention = BASE_CONVENTION_WIN64,
        .orders_memory = true,
        .max_vector_alignment = 64,
        .library_prefix = "",
        .library_suffix = ".dll",
        .program_suffix = ".exe",
        .list_separator = ';',
        /* Windows may write below the stack pointer, where System V code would keep variables. */
        .compile_options = "-mno-red-zone",
        .link_options = "-shared -static-libgcc -lucrt",
        .dotnet_root_variable = "DOTNET_ROOT_X64",
        .dotnet_records = LIST("SOFTWARE\\dotnet\\Setup\\InstalledVersions\\x64"),
        .dotnet_folders = LIST("C:\\Program Files\\dotnet"),
    },
};

const base_target *base_target_host(void)
{
    for (size_t i = 0; i < BASE_COUNT(targets); i++)
        if (targets[i].system == BASE_HOST_SYSTEM && targets[i].architecture == BASE_HOST_ARCHITECTURE)
            return &targets[i];
    BASE_UNREACHABLE();
}

const base_target *base_target_find(const char *runtime_identifier)
{
    for (size_t i = 0; i < BASE_COUNT(targets); i++)
        if (strcmp(targets[i].runtime_identifier, runtime_identifier) == 0) return &targets[i];
    return NULL;
}

bool base_target_names_library(const base_target *target, const char *file)
{
    size_t length = strlen(target->library_suffix);
    for (const char *rest = file; (rest = strstr(rest, target->library_suffix)); rest += length)
        if (rest[length] == '\0' || rest[length] == '.') return true;
    return false;
}
