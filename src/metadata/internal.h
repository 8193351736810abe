/* Shared within the metadata module only. */
#ifndef GRAFT_METADATA_INTERNAL_H
#define GRAFT_METADATA_INTERNAL_H

#include "metadata/pe.h"

typedef enum meta_order {
    META_ORDER_UNKNOWN,
    META_ORDER_SORTED,
    META_ORDER_UNSORTED,
} meta_order;

/* What is derived from an image. Each pointer is one heap block that meta_close frees. */
struct meta_caches {
    uint8_t *sorted_tables[META_TABLE_COUNT]; /* Made on opening, for tables that the file left unsorted. */

    /* Worked out on first use and published atomically. Threads that race get equal results. */
    uint32_t *type_index;
    uint32_t *nested_types;
    meta_order property_map_order;
    meta_order event_map_order;
};

/* With no bytes and no rows, for meta_close. */
meta_image *meta_new_image(const char *name, base_error *error);

/* The phases of opening, in order. Their messages do not name the file. */
bool meta_read_pe_headers(meta_image *image, base_error *error);
bool meta_read_streams(meta_image *image, base_error *error);

/* The streams that are no heaps. */
typedef struct meta_streams {
    meta_blob tables;
    meta_blob pdb;
} meta_streams;

/* The first half of meta_read_streams, which a portable PDB shares. It needs only image->metadata. */
bool meta_find_streams(meta_image *image, meta_streams *found, base_error *error);

/* The part of meta_validate that follows the check of the cells. */
bool meta_validate_signatures(const meta_image *image, base_error *error);

/* The row at which a LIST cell's run starts. A null cell counts as one past the end: after exactly 65,535
 * rows, that number has wrapped to 0 in a two-byte cell. */
BASE_INLINE uint32_t meta_list_start(const meta_image *image, meta_token owner, meta_column column)
{
    uint32_t start = meta_raw_cell(image, owner, column);
    return start ? start : image->rows[meta_column_schemas[column].target] + 1;
}

/* Whether the column's numbers never fall from one row to the next. */
bool meta_is_sorted(const meta_image *image, meta_column column);

#endif
