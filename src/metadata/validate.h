/* Checks the structure of a whole image: cells, heaps, lists, sort orders, signatures, method headers,
 * exception clauses, and cycles among its types. It loads no other assembly and decodes no IL. Its time grows
 * about linearly with the file's size. */
#ifndef GRAFT_METADATA_VALIDATE_H
#define GRAFT_METADATA_VALIDATE_H

#include "metadata/image.h"

/* Stops at the first fault, with BASE_ERROR_BAD_IMAGE and a message that names the file and the member. */
bool meta_validate(const meta_image *image, base_error *error);

#endif
