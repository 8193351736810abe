/* Names as they are in the C# source, for reports. What the compiler generated is named after the member that
 * it was generated for: <>c::<Open>b__3_0 in Game.Menu is "a lambda in Game.Menu.Open". Unlike the metadata's
 * names, these need not tell two things apart. */
#ifndef GRAFT_UPDATE_PATCH_SOURCE_NAME_H
#define GRAFT_UPDATE_PATCH_SOURCE_NAME_H

#include "base/text.h"
#include "metadata/image.h"

/* Of a type or member, or a reference to one. Any other row prints as its name. */
void update_print_source_name(base_text *text, const meta_image *image, meta_token token);

/* Whether a TypeDef, or one that it is nested in, is nowhere in the source. */
bool update_is_generated_type(const meta_image *image, meta_token type);

#endif
