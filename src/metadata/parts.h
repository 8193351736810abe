/* The parts of a ReadyToRun image that say what its code means. Two thirds of such a file are machine code
 * and its tables, which Graft never reads. */
#ifndef GRAFT_METADATA_PARTS_H
#define GRAFT_METADATA_PARTS_H

#include "metadata/image.h"

/* Each is from the start of the first such thing to the end of the last, and may be empty. */
typedef struct meta_parts {
    meta_blob metadata;
    meta_blob bodies;
    meta_blob field_data;
} meta_parts;

/* False if they cannot be told from the rest of the file. */
bool meta_find_parts(const meta_image *image, meta_parts *parts);

#endif
