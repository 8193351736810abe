/* Custom attributes, matched by name so that no assembly has to be loaded (ECMA-335 II.21, II.23.3). */
#ifndef GRAFT_METADATA_ATTRIBUTE_H
#define GRAFT_METADATA_ATTRIBUTE_H

#include "metadata/lookup.h"
#include "metadata/signature.h"

/* What starts the arguments, and the tags that they have besides element types. */
enum {
    META_ATTRIBUTE_PROLOG = 0x0001,
    META_ARGUMENT_TYPE = 0x50,
    META_ARGUMENT_BOXED = 0x51,
    META_ARGUMENT_FIELD = 0x53,
    META_ARGUMENT_PROPERTY = 0x54,
    META_ARGUMENT_ENUM = 0x55,
};

/* The CustomAttribute rows of any token. */
meta_range meta_custom_attributes(const meta_image *image, meta_token parent);

/* The TypeDef or TypeRef of a CustomAttribute row, for meta_namespace and meta_name. For a generic attribute
 * it is the definition. */
meta_token meta_attribute_type(const meta_image *image, meta_token attribute);

/* The first CustomAttribute row of this type, or 0. The name includes its "Attribute". */
meta_token meta_find_attribute(const meta_image *image, meta_token parent, const char *name_space,
                               const char *name);
bool meta_has_attribute(const meta_image *image, meta_token parent, const char *name_space, const char *name);

/* A cursor at the first constructor argument; read with meta_read_u32, meta_read_text and their kin. */
meta_cursor meta_attribute_arguments(const meta_image *image, meta_token attribute);

#endif
