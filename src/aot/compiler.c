#include "aot/compiler.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The generated C is right without any of these. They make it a library, and fast. */
#define OPTIONS "-fno-math-errno -fno-stack-protector -DGRAFT_SHARED_MODULE"

/* GCC's passes that find next to nothing in code that Graft has optimized, and whose accesses are volatile.
 * Those that thread jumps, track ranges and make vectors do pay. */
#define IDLE_PASSES                                                                                     \
    "-fno-gcse -fno-rerun-cse-after-loop -fno-dse -fno-code-hoisting -fno-tree-pta -fno-store-merging " \
    "-fno-ipa-icf -fno-ipa-modref -fno-ipa-sra -fno-ipa-cp -fno-partial-inlining -fno-optimize-strlen " \
    "-fno-isolate-erroneous-paths-dereference -fno-tree-loop-distribute-patterns"

/* Remembering which macro each token came from, for messages, is a tenth of GCC's time. */
#define QUICK_MACROS "-ftrack-macro-expansion=0"

/* For code that mostly loads, branches and calls. It has the layout and the calls of -O2 without the passes
 * over arithmetic and loops, and takes GCC a third less time. */
#define LIGHT_OPTIMIZATION                                                                               \
    "-O1 -foptimize-sibling-calls -freorder-blocks-algorithm=stc -freorder-functions -falign-functions " \
    "-falign-loops -fpeephole2 -free -fcaller-saves -fschedule-insns2 -fira-region=one "                 \
    "-fno-tree-bit-ccp -fno-tree-sink -fno-tree-reassoc -fno-tree-slsr -fno-tree-ch "                    \
    "-fno-tree-copy-prop -fno-tree-phiprop -fno-ssa-backprop -fno-branch-count-reg "                     \
    "-fno-ipa-pure-const -fno-ipa-reference -fno-ipa-profile "                                           \
    "-fno-tree-loop-optimize -fno-move-loop-invariants -fno-tree-ccp -fno-if-conversion2 "               \
    "-fno-lra-remat -fno-tree-builtin-call-dce -fno-inline-functions-called-once"

/* Only ARM has cores that run instructions in order, and only for x64 does -O2 move cold blocks away. A `rep`
 * instruction takes longer to start than the C library does to clear a struct. */
#define X64_OPTIONS "-fno-schedule-insns2 -freorder-blocks-and-partition -mstringop-strategy=libcall"

/* Has GCC copy structs by words. A wider load of what was just stored by words must wait for the cache. */
#define X64_WORD_COPIES "-mtune-ctrl=^sse_unaligned_store_optimal -fno-tree-slp-vectorize"

/* Options with which an object holds the path of its source, and ones that tie it to a profiling run. */
static const char *const naming_the_source[] = {"-g", "-fsanitize"};
static const char *const profiling[] = {"-fprofile",    "-fauto-profile", "-fbranch-probabilities",
                                        "-fcs-profile", "--coverage",     "-ftest-coverage"};

void aot_command_add(base_arena *arena, aot_command *command, const char *text)
{
    for (size_t length; text && *(text += strspn(text, " \t")); text += length) {
        length = strcspn(text, " \t");
        BASE_PUSH(arena, *command, base_arena_copy_text(arena, text, length));
    }
}

static void add_all(base_arena *arena, aot_command *command, aot_command words)
{
    for (uint32_t i = 0; i < words.count; i++)
        BASE_PUSH(arena, *command, words.items[i]);
}

/* Such as CC_linux_arm64. */
static const char *variable_for_target(const aot_compiler *compiler, const char *variable)
{
    char *name = base_arena_printf(compiler->arena, "%s_%s", variable, compiler->target->runtime_identifier);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

static aot_command read_variable(const aot_compiler *compiler, const char *variable)
{
    const char *own = base_environment_get(variable_for_target(compiler, variable));
    aot_command words = {0};
    aot_command_add(compiler->arena, &words, own ? own : base_environment_get(variable));
    return words;
}

static bool is_installed(const char *program)
{
    char *path = base_path_search(program);
    bool is_found = path != NULL;
    base_free(path);
    return is_found;
}

/* Not every toolchain for Windows has a cc. If there is none at all, running the first says so. */
static const char *own_compiler(void)
{
    static const char *const names[] = {"cc", "gcc", "clang"};
    for (size_t i = 0; i < BASE_COUNT(names); i++)
        if (is_installed(names[i])) return names[i];
    return names[0];
}

static bool find_cross_compiler(aot_compiler *compiler, base_error *error)
{
    const base_target *target = compiler->target;
    for (const char *const *command = target->compilers; *command; command++) {
        compiler->program.count = 0;
        aot_command_add(compiler->arena, &compiler->program, *command);
        if (is_installed(compiler->program.items[0])) return true;
    }
    return base_fail(error, BASE_ERROR_FILE_NOT_FOUND,
                     "there is no C compiler for %s, such as '%s', on PATH. Install %s, or name one in %s.",
                     target->runtime_identifier, target->compilers[0], target->compiler_package,
                     variable_for_target(compiler, "CC"));
}

bool aot_compiler_choose(aot_compiler *compiler, base_arena *arena, const base_target *target,
                         base_error *error)
{
    *compiler = (aot_compiler){.arena = arena, .target = target};
    compiler->program = read_variable(compiler, "CC");
    compiler->flags = read_variable(compiler, "CFLAGS");
    if (compiler->program.count) return true;
    if (target != base_target_host()) return find_cross_compiler(compiler, error);
    aot_command_add(arena, &compiler->program, own_compiler());
    return true;
}

static const char *optimization_for(const aot_compiler *compiler, aot_file_kind kind)
{
    /* -O0 would be little quicker than -Og, and its code is over twice the size. */
    if (kind >= AOT_FILE_COLD_CODE) return "-Og";
    return kind == AOT_FILE_CODE && compiler->is_gcc ? LIGHT_OPTIMIZATION : "-O2";
}

aot_command aot_compiler_command(const aot_compiler *compiler, aot_file_kind kind)
{
    aot_command command = {0};
    add_all(compiler->arena, &command, compiler->program);
    aot_command_add(compiler->arena, &command, optimization_for(compiler, kind));
    aot_command_add(compiler->arena, &command, OPTIONS);
    if (compiler->is_gcc) aot_command_add(compiler->arena, &command, IDLE_PASSES " " QUICK_MACROS);
    if (compiler->is_gcc && compiler->target->architecture == BASE_ARCHITECTURE_X64)
        aot_command_add(compiler->arena, &command,
                        kind == AOT_FILE_COMPUTING_CODE ? X64_OPTIONS : X64_OPTIONS " " X64_WORD_COPIES);
    aot_command_add(compiler->arena, &command, compiler->target->compile_options);
    add_all(compiler->arena, &command, compiler->flags);
    return command;
}

aot_command aot_compiler_probe(const aot_compiler *compiler)
{
    aot_command command = aot_compiler_command(compiler, AOT_FILE_COMPUTING_CODE);
    aot_command_add(compiler->arena, &command, "-E -dD -P");
    return command;
}

/* The prelude names it in a row of string literals. NULL if that is not found. */
static const base_target *probed_target(base_arena *arena, const char *probed)
{
    static const char start[] = "\"compiled for:";
    const char *literals = strstr(probed, start);
    if (!literals) return NULL;
    literals += strlen(start);
    char *name = base_arena_alloc(arena, strcspn(literals, ")") + 1);
    for (char *end = name; *literals && *literals != ')'; literals++)
        if (!strchr("\" \r\n", *literals)) *end++ = *literals;
    return base_target_find(name);
}

bool aot_compiler_check_target(const aot_compiler *compiler, const char *probed, base_error *error)
{
    const base_target *wanted = compiler->target, *own = probed_target(compiler->arena, probed);
    if (!own || own == wanted) return true;
    /* A Graft that brings its own C library may be run on a system that has another. */
    if (wanted == base_target_host() && own->system == wanted->system &&
        own->architecture == wanted->architecture)
        return true;
    return base_fail(error, BASE_ERROR_ARGUMENT,
                     "the C compiler %s builds for %s, but the module is for %s. Name another in %s, or add "
                     "'-r %s'.",
                     compiler->program.items[0], own->runtime_identifier, wanted->runtime_identifier,
                     variable_for_target(compiler, "CC"), own->runtime_identifier);
}

/* ---- The identity ---- */

static void add_file_status(base_fingerprint *identity, const char *path)
{
    base_file_status status;
    if (!path || !base_file_get_status(path, &status) || status.is_directory) return;
    base_fingerprint_add_word(identity, status.size);
    base_fingerprint_add_word(identity, status.modified);
}

static bool starts_with_any(const char *word, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (base_after_prefix(word, prefixes[i])) return true;
    return false;
}

/* A word may name a file that the compiler reads, as "@options" and "-fplugin=plugin.so" do. */
static void add_word(aot_compiler *compiler, const char *word, const char *sources)
{
    base_fingerprint *identity = &compiler->identity;
    const char *mark = strpbrk(word, "@=");
    add_file_status(identity, mark ? mark + 1 : word);
    if (starts_with_any(word, naming_the_source, BASE_COUNT(naming_the_source)) && strcmp(word, "-g0") != 0) {
        base_fingerprint_add_string(identity, sources);
        compiler->names_the_source = true;
    }
    if (!starts_with_any(word, profiling, BASE_COUNT(profiling))) return;
    /* Which files those read is the compiler's secret, so no object is used twice. */
    base_fingerprint_add_word(identity, base_time_nanoseconds());
    base_fingerprint_add_word(identity, base_process_id());
}

void aot_compiler_identify(aot_compiler *compiler, const char *probed, const char *sources)
{
    enum {
        FIRST_GCC_WITH_THE_PASSES = 11
    };
    static const char version[] = "#define __GNUC__ ";
    const char *found = strstr(probed, version);
    compiler->is_gcc = found && !strstr(probed, "#define __clang__ ") &&
                       strtol(found + strlen(version), NULL, 10) >= FIRST_GCC_WITH_THE_PASSES;
    base_fingerprint_add_string(&compiler->identity, probed);
    for (uint32_t i = 0; i < compiler->program.count; i++) {
        /* A distribution's fixes leave the version as it is. */
        char *program = base_path_search(compiler->program.items[i]);
        add_file_status(&compiler->identity, program);
        base_free(program);
        add_word(compiler, compiler->program.items[i], sources);
    }
    for (uint32_t i = 0; i < compiler->flags.count; i++)
        add_word(compiler, compiler->flags.items[i], sources);
}
