/* Names for tokens and signatures. A name holds no row numbers, so it survives a rebuild. What is damaged
 * prints as "?". */
#ifndef GRAFT_METADATA_PRINT_H
#define GRAFT_METADATA_PRINT_H

#include "base/text.h"
#include "metadata/signature.h"

typedef enum meta_print_style {
    /* For people: Game.Pool`1<int32>::Add */
    META_PRINT_SHORT,
    /* Tells any two things apart, with assemblies, signatures and modifiers:
     * class [Game]Game.Pool`1<int32>::Add instance void(!0) */
    META_PRINT_FULL,
} meta_print_style;

/* Any type, member, MethodSpec, StandAloneSig or user string; other rows print as their name or table. */
void meta_print_token(base_text *text, const meta_image *image, meta_token token, meta_print_style style);
/* A method, field, property, locals or instantiation signature, whichever its first byte says. */
void meta_print_signature(base_text *text, const meta_image *image, meta_blob signature,
                          meta_print_style style);
/* Reads one type. */
void meta_print_type(base_text *text, const meta_image *image, meta_cursor *cursor, meta_print_style style);

/* Appends the simple name of a type or member, in place of the one that its row has. */
typedef struct meta_namer {
    void (*print)(const struct meta_namer *self, base_text *text, meta_token token);
} meta_namer;

/* meta_print_token in META_PRINT_FULL, with the namer's names. */
void meta_print_renamed(base_text *text, const meta_image *image, meta_token token, const meta_namer *namer);

/* Fails with BASE_ERROR_BAD_IMAGE and "file: member: message". The token may be 0. */
bool meta_fail(const meta_image *image, meta_token token, base_error *error, const char *format,
               ...) BASE_COLD BASE_PRINTF(4, 5);

#endif
