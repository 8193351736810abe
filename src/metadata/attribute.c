#include "metadata/attribute.h"

#include <string.h>

meta_range meta_custom_attributes(const meta_image *image, meta_token parent)
{
    return meta_rows_with_key(image, META_CUSTOMATTRIBUTE_PARENT, parent);
}

meta_token meta_attribute_type(const meta_image *image, meta_token attribute)
{
    meta_token constructor = meta_cell(image, attribute, META_CUSTOMATTRIBUTE_CONSTRUCTOR);
    if (meta_token_table(constructor) == META_TABLE_METHODDEF) return meta_owner(image, constructor);
    return meta_type_definition(image, meta_cell(image, constructor, META_MEMBERREF_CLASS));
}

meta_token meta_find_attribute(const meta_image *image, meta_token parent, const char *name_space,
                               const char *name)
{
    meta_range attributes = meta_custom_attributes(image, parent);
    for (meta_token attribute = attributes.first; attribute < attributes.end; attribute++) {
        meta_token type = meta_attribute_type(image, attribute);
        if (strcmp(meta_name(image, type), name) == 0 && strcmp(meta_namespace(image, type), name_space) == 0)
            return attribute;
    }
    return 0;
}

bool meta_has_attribute(const meta_image *image, meta_token parent, const char *name_space, const char *name)
{
    return meta_find_attribute(image, parent, name_space, name) != 0;
}

meta_cursor meta_attribute_arguments(const meta_image *image, meta_token attribute)
{
    meta_cursor cursor = meta_cursor_at(meta_cell_blob(image, attribute, META_CUSTOMATTRIBUTE_VALUE));
    if (meta_read_u16(&cursor) != META_ATTRIBUTE_PROLOG) meta_cursor_fail(&cursor);
    return cursor;
}
