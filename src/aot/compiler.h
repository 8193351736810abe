/* The C compiler that CC and CFLAGS name, or for one target CC_linux_arm64 and its like. With none named, it
 * is cc, or for a foreign target the first of its cross compilers that is installed. */
#ifndef GRAFT_AOT_COMPILER_H
#define GRAFT_AOT_COMPILER_H

#include "base/error.h"
#include "base/hash.h"
#include "base/target.h"
#include "base/vector.h"

typedef BASE_VECTOR(const char *) aot_command;

/* By how much of the compiler's time it is worth: see effort.c. */
typedef enum aot_file_kind {
    AOT_FILE_COMPUTING_CODE, /* On floats or vectors. */
    AOT_FILE_LOOPING_CODE,
    AOT_FILE_CODE,
    AOT_FILE_COLD_CODE,
    AOT_FILE_DATA,
} aot_file_kind;

typedef struct aot_compiler {
    base_arena *arena; /* Its on_failure is set. */
    const base_target *target;
    aot_command program; /* CC, which may be a launcher and a compiler. */
    aot_command flags;   /* CFLAGS. They come after Graft's own options, and so win. */
    bool is_gcc;
    bool names_the_source; /* Its objects hold the names and lines of their sources. */
    /* Of all but a file's text and its command that decides what its object holds. */
    base_fingerprint identity;
} aot_compiler;

/* Fails if there is no cross compiler. */
bool aot_compiler_choose(aot_compiler *compiler, base_arena *arena, const base_target *target,
                         base_error *error);

/* Each gives the start of a command, for the caller to add its files to. */
aot_command aot_compiler_command(const aot_compiler *compiler, aot_file_kind kind);
/* This one preprocesses the prelude, which shows the compiler's version, its target and its headers. */
aot_command aot_compiler_probe(const aot_compiler *compiler);

/* Fails if the probe's output shows that it builds for another target. */
bool aot_compiler_check_target(const aot_compiler *compiler, const char *probed, base_error *error);
/* Fills in the last two members. `probed` is the probe's output, and `sources` the folder of the C. */
void aot_compiler_identify(aot_compiler *compiler, const char *probed, const char *sources);

/* Splits the text at blanks. It may be NULL. */
void aot_command_add(base_arena *arena, aot_command *command, const char *text);

#endif
