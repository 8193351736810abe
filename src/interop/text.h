/* The conversions of strings and StringBuilders, for convert.c. "ANSI" is UTF-8, as in .NET on Unix. What
 * returns NULL or false has thrown. */
#ifndef GRAFT_INTEROP_TEXT_H
#define GRAFT_INTEROP_TEXT_H

#include "interop/convert.h"

enum {
    NATIVE_MOST_BYTES_PER_UNIT = 3 /* Of UTF-8, for one of UTF-16. */
};

/* Zeroed memory that C's free accepts. */
void *native_memory_new(size_t count, size_t size);

/* A terminated copy, from native_memory_new. */
void *native_text_new(const native_type *type, const obj_string *string);
/* Copies as much as fits in `units`, with a terminator. */
void native_text_write(const native_type *type, const obj_string *string, void *memory, size_t units);
/* Up to the terminator, or to the end of `units`. */
obj_string *native_text_read(const native_type *type, const void *memory, size_t units);

/* Room for the builder's whole capacity. Sets the conversion's length. */
void *native_builder_new_buffer(const native_type *type, obj_object *builder, native_conversion *conversion);
bool native_builder_write(const native_type *type, obj_object *builder, void *memory, size_t units);
bool native_builder_read(const native_type *type, const void *memory, size_t units, obj_object *builder);

#endif
