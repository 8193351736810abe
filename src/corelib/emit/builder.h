/* What the builders of Reflection.Emit share. CoreLib checks the program's arguments, encodes signatures and
 * IL, and asks here for a row at a time. Whatever returns 0 or false has thrown. */
#ifndef GRAFT_CORELIB_EMIT_BUILDER_H
#define GRAFT_CORELIB_EMIT_BUILDER_H

#include "corelib/reflection/reflection.h"
#include "vm/loader/dynamic.h"

/* Commits what meta_emit_begin began, and gives the token back. */
meta_token corelib_finish_row(meta_draft *draft, meta_token token);
/* For a row whose only cell is a signature. An equal one is used again. */
meta_token corelib_signature_row(const corelib_module_argument *argument, meta_table table,
                                 meta_blob signature);

typedef enum corelib_attribute_outcome {
    CORELIB_ATTRIBUTE_ORDINARY,
    CORELIB_ATTRIBUTE_APPLIED,
    CORELIB_ATTRIBUTE_MALFORMED,
} corelib_attribute_outcome;

/* Turns an attribute such as DllImport into the flags and rows that it stands for (ECMA-335 II.21.2.1). Does
 * not throw. */
corelib_attribute_outcome corelib_apply_pseudo_attribute(meta_draft *draft, meta_token parent,
                                                         meta_token constructor, meta_blob arguments);

#endif
