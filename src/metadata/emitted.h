/* The image of an assembly that Reflection.Emit builds. It has no file: every row is an amendment
 * (amendments.h), and a type's members are not consecutive, since a program may build several types at once.
 *
 * Unlike a patch, each addition is committed while other threads run. That is safe because nothing looks at a
 * type's rows until it is marked as created, and its members, base and generic parameters are final by then.
 */
#ifndef GRAFT_METADATA_EMITTED_H
#define GRAFT_METADATA_EMITTED_H

#include "metadata/draft.h"
#include "metadata/manifest.h"

/* It has its Module and Assembly rows, and the type <Module>, which is not created yet. */
meta_image *meta_new_emitted(const meta_assembly_name *name, uint32_t hash_algorithm, base_error *error);

/* Between these two the image is locked against other writers, so call only the meta_ functions. */
void meta_emit_begin(meta_draft *draft, meta_image *image);
bool meta_emit_end(meta_draft *draft, base_error *error);

/* Gives the parent the one row that it may have in a table, in place of any earlier one. */
void meta_emit_only_child(meta_draft *draft, meta_token parent, meta_table table, const uint32_t *values);
/* Replaces the bits of `mask` in a cell of flags. */
void meta_emit_flags(meta_draft *draft, meta_token row, meta_column column, uint32_t mask, uint32_t bits);

/* Each adds the row, and sets the flag by which its parent announces it. */
void meta_emit_constant(meta_draft *draft, meta_token parent, meta_element type, meta_blob value);
void meta_emit_marshalling(meta_draft *draft, meta_token parent, meta_blob descriptor);
void meta_emit_field_data(meta_draft *draft, meta_token field, meta_blob data);
void meta_emit_import(meta_draft *draft, meta_token method, uint32_t flags, meta_blob library,
                      meta_blob entry_point);

/* Whether TypeBuilder.CreateType has finished with the TypeDef. True of every type in any other image. */
bool meta_type_is_created(const meta_image *image, meta_token type);

#endif
