#include "aot/compiler.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The generated C is right without any of these. They make it a library, and fast. */
#define OPTIONS "-fno-math-errno -fno-stack-protector -fno-semantic-interposition -DGRAFT_SHARED_MODULE"

/* GCC's passes that find next to nothing in code that Graft has optimized, and whose accesses are volatile.
 * Those that thread jumps, track ranges and make vectors do pay. */
#define IDLE_PASSES                                                                                     \
    "-fno-gcse -fno-rerun-cse-after-loop -fno-dse -fno-code-hoisting -fno-tree-pta -fno-store-merging " \
    "-fno-ipa-icf -fno-ipa-modref -fno-ipa-sra -fno-ipa-cp -fno-partial-inlining -fno-optimize-strlen " \
    "-fno-isolate-erroneous-paths-dereference -fno-tree-loop-distribute-patterns"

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

aot_compiler aot_compiler_choose(base_arena *arena, const base_target *target)
{
    aot_compiler self = {.arena = arena, .target = target};
    aot_command_add(arena, &self.program, base_environment_get("CC"));
    if (!self.program.count) aot_command_add(arena, &self.program, "cc");
    aot_command_add(arena, &self.flags, base_environment_get("CFLAGS"));
    return self;
}

aot_command aot_compiler_command(const aot_compiler *compiler, bool for_cold_code)
{
    aot_command command = {0};
    add_all(compiler->arena, &command, compiler->program);
    /* -O0 would be little quicker than -Og, and its code is over twice the size. */
    aot_command_add(compiler->arena, &command, for_cold_code ? "-Og " OPTIONS : "-O2 " OPTIONS);
    if (compiler->is_gcc) aot_command_add(compiler->arena, &command, IDLE_PASSES);
    /* Some ARM cores run instructions in order. */
    if (compiler->is_gcc && compiler->target->architecture == BASE_ARCHITECTURE_X64)
        aot_command_add(compiler->arena, &command, "-fno-schedule-insns2");
    aot_command_add(compiler->arena, &command, compiler->target->compile_options);
    add_all(compiler->arena, &command, compiler->flags);
    return command;
}

aot_command aot_compiler_probe(const aot_compiler *compiler)
{
    aot_command command = aot_compiler_command(compiler, false);
    aot_command_add(compiler->arena, &command, "-E -dD -P");
    return command;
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
    if (starts_with_any(word, naming_the_source, BASE_COUNT(naming_the_source))) {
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
