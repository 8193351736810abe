/* The conversions of strings and StringBuilders, for convert.c. What
 * returns NULL or false has thrown. */
#ifndef GRAFT_INTEROP_TEXT_H
#define GRAFT_INTEROP_TEXT_H

#include "interop/convert.h"

enum {
    INTEROP_MOST_BYTES_PER_UNIT = 3 /* Of UTF-8 or any code page, for one of UTF-16. */
};

/* Zeroed memory for base_foreign_free. */
void *interop_memory_new(size_t count, size_t size);

/* A terminated copy, from interop_memory_new. */
void *interop_text_new(const interop_type *type, const obj_string *string);
/* Copies as much as fits in `units`, with a terminator. */
void interop_text_write(const interop_type *type, const obj_string *string, void *memory, size_t units);
/* Up to the terminator, or to the end of `units`. */
obj_string *interop_text_read(const interop_type *type, const void *memory, size_t units);

/* Room for the builder's whole capacity. Sets the conversion's length. */
void *interop_builder_new_buffer(const interop_type *type, obj_object *builder,
                                 interop_conversion *conversion);
bool interop_builder_write(const interop_type *type, obj_object *builder, void *memory, size_t units);
bool interop_builder_read(const interop_type *type, const void *memory, size_t units, obj_object *builder);

#endif
