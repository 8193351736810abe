#include "base/target.h"

#include "base/compiler.h"

#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A ReadyToRun file's machine is PE's number for the processor, with bits flipped for the system. */
enum {
    IMAGE_X64 = 0x8664,
    IMAGE_ARM64 = 0xAA64,
    IMAGE_LINUX = 0x7B79,
    IMAGE_APPLE = 0x4644,
};

#define X64                                                                                               \
    .architecture = BASE_ARCHITECTURE_X64, .convention = BASE_CONVENTION_SYSTEM_V, .orders_memory = true, \
    .makes_negative_nan = true, .max_vector_alignment = 64, .dotnet_root_variable = "DOTNET_ROOT_X64"
#define ARM64                                                                       \
    .architecture = BASE_ARCHITECTURE_ARM64, .convention = BASE_CONVENTION_AAPCS64, \
    .max_vector_alignment = 16, .dotnet_root_variable = "DOTNET_ROOT_ARM64"

/* Unlike other compilers, it adds debugging information unasked, and to cold code checks that trap. */
#define ZIG "zig cc -g0 -fno-sanitize=undefined -target "

/* What Linux has in common, whatever its C library. */
#define LINUX_KERNEL(processor)                                                               \
    processor, .system = BASE_SYSTEM_LINUX, .image_machine = IMAGE_##processor ^ IMAGE_LINUX, \
               .library_prefix = "lib", .library_suffix = ".so", .program_suffix = "",        \
               .list_separator = ':', .compile_options = "-fPIC -fno-semantic-interposition", \
               .join_options = "-r -nostdlib -Wl,--unique", .cut_options = "-Wl,--gc-sections -s"
#define LINUX_PLATFORMS(processor) ("linux-" processor), "linux", ("unix-" processor), "unix", "any"
#define LINUX_DISTRIBUTION(processor)                                                                  \
    .link_options = "-shared -lm",                                                                     \
    .dotnet_records = LIST("/etc/dotnet/install_location_" processor, "/etc/dotnet/install_location"), \
    .dotnet_folders = LIST("/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet")

/* glibc's own libc.so is a linker script. */
#define GLIBC(processor)                                                     \
    LINUX_DISTRIBUTION(processor), .runtime_identifier = "linux-" processor, \
                                   .platforms = LIST(LINUX_PLATFORMS(processor)), .c_library = "libc.so.6"
#define MUSL(processor)                                                                         \
    LINUX_DISTRIBUTION(processor),                                                              \
        .runtime_identifier = "linux-musl-" processor,                                          \
        .platforms = LIST(("linux-musl-" processor), "linux-musl", LINUX_PLATFORMS(processor)), \
        .c_library = "libc.so"

#define DARWIN(name)                                                                                     \
    .runtime_identifier = name "-arm64",                                                                 \
    .platforms = LIST((name "-arm64"), name, "unix-arm64", "unix", "any"), .system = BASE_SYSTEM_DARWIN, \
    .architecture = BASE_ARCHITECTURE_ARM64, .convention = BASE_CONVENTION_APPLE_ARM64,                  \
    .max_vector_alignment = 16, .signs_libraries = true, .library_prefix = "lib",                        \
    .library_suffix = ".dylib", .c_library = "/usr/lib/libc.dylib", .program_suffix = "",                \
    .list_separator = ':', .compile_options = "", .link_options = "-shared",                             \
    .naming_options = "-install_name @rpath/", .image_machine = IMAGE_ARM64 ^ IMAGE_APPLE,               \
    .dotnet_root_variable = "DOTNET_ROOT_ARM64"

static const base_target targets[] = {
    {
        LINUX_KERNEL(X64),
        GLIBC("x64"),
        .compilers = LIST("x86_64-linux-gnu-gcc", ZIG "x86_64-linux-gnu"),
        .compiler_package = "gcc-x86-64-linux-gnu",
    },
    {
        LINUX_KERNEL(ARM64),
        GLIBC("arm64"),
        .compilers = LIST("aarch64-linux-gnu-gcc", ZIG "aarch64-linux-gnu"),
        .compiler_package = "gcc-aarch64-linux-gnu",
    },
    {
        LINUX_KERNEL(X64),
        MUSL("x64"),
        .compilers = LIST("x86_64-linux-musl-gcc", ZIG "x86_64-linux-musl"),
        .compiler_package = "musl-tools",
    },
    {
        LINUX_KERNEL(ARM64),
        MUSL("arm64"),
        .compilers = LIST("aarch64-linux-musl-gcc", ZIG "aarch64-linux-musl"),
        .compiler_package = "zig",
    },
    {
        LINUX_KERNEL(ARM64),
        .runtime_identifier = "android-arm64",
        .platforms =
            LIST("android-arm64", "android", "linux-bionic-arm64", "linux-bionic", LINUX_PLATFORMS("arm64")),
        .c_library = "libc.so",
        .only_embeds = true,
        .archive_separator = "!/",
        /* A device with pages of 16 KB cannot load a library that is aligned for smaller ones. */
        .link_options = "-shared -lm -Wl,-z,max-page-size=16384",
        .compilers = LIST("aarch64-linux-android24-clang"),
        .compiler_package = "the Android NDK",
        .dotnet_records = LIST(NULL),
        .dotnet_folders = LIST(NULL),
    },
    {
        .runtime_identifier = "win-x64",
        .platforms = LIST("win-x64", "win", "any"),
        .system = BASE_SYSTEM_WINDOWS,
        .architecture = BASE_ARCHITECTURE_X64,
        .convention = BASE_CONVENTION_WIN64,
        .orders_memory = true,
        .makes_negative_nan = true,
        .max_vector_alignment = 64,
        .prefers_utf16 = true,
        .locks_mapped_files = true,
        .library_prefix = "",
        .library_suffix = ".dll",
        .program_suffix = ".exe",
        .list_separator = ';',
        /* Windows may write below the stack pointer, where System V code would keep variables. */
        .compile_options = "-mno-red-zone -mcmodel=small",
        /* What the old C runtime lacks comes from the universal one, since MinGW's own fma rounds twice. */
        .link_options = "-shared -static-libgcc -lmsvcrt -lucrt",
        .compilers = LIST("x86_64-w64-mingw32-gcc", "x86_64-w64-mingw32-clang"),
        .compiler_package = "gcc-mingw-w64-x86-64",
        .image_machine = IMAGE_X64,
        .dotnet_root_variable = "DOTNET_ROOT_X64",
        .dotnet_records = LIST("SOFTWARE\\dotnet\\Setup\\InstalledVersions\\x64"),
        .dotnet_folders = LIST("C:/Program Files/dotnet"),
    },
    {
        DARWIN("osx"),
        .compilers = LIST(ZIG "aarch64-macos.12.0"),
        .compiler_package = "zig",
        .dotnet_records = LIST("/etc/dotnet/install_location_arm64", "/etc/dotnet/install_location"),
        .dotnet_folders = LIST("/usr/local/share/dotnet"),
    },
    {
        DARWIN("ios"),
        .only_embeds = true,
        .compilers = LIST("xcrun --sdk iphoneos clang -target arm64-apple-ios15.0"),
        .compiler_package = "Xcode",
        .runtime_pack = "osx-arm64", /* The one for iOS is Mono's. */
        .dotnet_records = LIST(NULL),
        .dotnet_folders = LIST(NULL),
    },
};

static const base_target *foreign;

const base_target *base_target_host(void)
{
    static const base_target *host;
    const base_target *found = BASE_LOAD_RELAXED(&host);
    if (!found) BASE_STORE_RELAXED(&host, found = base_target_find(BASE_HOST_RUNTIME_IDENTIFIER));
    BASE_ASSERT(found && found->system == BASE_HOST_SYSTEM && found->architecture == BASE_HOST_ARCHITECTURE);
    return found;
}

const base_target *base_target_current(void)
{
    return foreign ? foreign : base_target_host();
}

bool base_target_is_foreign(void)
{
    return foreign != NULL;
}

void base_target_choose(const base_target *target)
{
    foreign = target == base_target_host() ? NULL : target;
}

const base_target *base_target_at(size_t index)
{
    return index < BASE_COUNT(targets) ? &targets[index] : NULL;
}

const base_target *base_target_find(const char *runtime_identifier)
{
    for (size_t i = 0; i < BASE_COUNT(targets); i++)
        if (strcmp(targets[i].runtime_identifier, runtime_identifier) == 0) return &targets[i];
    return NULL;
}

const base_target *base_target_find_machine(base_system system, base_architecture architecture)
{
    const base_target *found = base_target_current();
    for (size_t i = 0; found && (found->system != system || found->architecture != architecture); i++)
        found = base_target_at(i);
    return found;
}

const base_target *base_target_find_image_machine(uint16_t image_machine)
{
    const base_target *found = base_target_current();
    for (size_t i = 0; found && found->image_machine != image_machine; i++)
        found = base_target_at(i);
    return found;
}

bool base_target_names_library(const base_target *target, const char *file)
{
    size_t length = strlen(target->library_suffix);
    for (const char *rest = file; (rest = strstr(rest, target->library_suffix)); rest += length)
        if (rest[length] == '\0' || rest[length] == '.') return true;
    return false;
}
