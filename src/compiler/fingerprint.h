/* Hashes that tell whether two builds of an assembly say the same thing, wherever their tokens have moved.
 *
 * They read only the image, and load nothing. What the C# compiler generates for a method (lambdas, closures,
 * cache fields, local functions, state machines) has that method's position in its name; here it has the
 * method's name instead, so adding a member renames nothing.
 *
 * A fingerprint of zero means that memory ran out or that the body is damaged. One thread at a time may use
 * an ir_fingerprints. */
#ifndef GRAFT_COMPILER_FINGERPRINT_H
#define GRAFT_COMPILER_FINGERPRINT_H

#include "base/hash.h"
#include "metadata/image.h"

/* What has been worked out about one image, which must outlive it. */
typedef struct ir_fingerprints ir_fingerprints;

/* NULL when out of memory. */
ir_fingerprints *ir_fingerprints_new(const meta_image *image);
void ir_fingerprints_free(ir_fingerprints *self);

/* Of what any token names, with its assembly, owner and signature. */
base_fingerprint ir_fingerprint_name(ir_fingerprints *self, meta_token token);

/* A quick hash of a simple name, without the numbers in a generated one. */
uint32_t ir_fingerprint_simple_name(const char *name);

/* The row that has this name: a TypeDef if `owner` is 0, and otherwise a field or method of that TypeDef. 0
 * if there is none. `simple_name` saves working out the full names of the others. */
meta_token ir_fingerprint_find(ir_fingerprints *self, meta_token owner, base_fingerprint name,
                               uint32_t simple_name);

/* Of a MethodDef's IL, locals and clauses, but not of its own name, signature or flags. */
base_fingerprint ir_fingerprint_body(ir_fingerprints *self, meta_token method);

#endif
