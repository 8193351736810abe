/* What an image says of itself as a whole: its identity, references, resources and debug information. */
#ifndef GRAFT_METADATA_MANIFEST_H
#define GRAFT_METADATA_MANIFEST_H

#include "metadata/lookup.h"

typedef struct meta_assembly_name {
    const char *name;
    const char *culture; /* "" when neutral. */
    uint16_t version[4];
    uint32_t flags;
    meta_blob public_key; /* The whole key under META_ASSEMBLY_HAS_PUBLIC_KEY, else its token or nothing. */
} meta_assembly_name;

/* For META_ASSEMBLY_TOKEN or an AssemblyRef. False, with an empty name, if there is no such row. */
bool meta_get_assembly_name(const meta_image *image, meta_token token, meta_assembly_name *name);

/* The ManifestResource rows. A patch replaces them all, as children of META_ASSEMBLY_TOKEN, and an Offset
 * past the end of the file's resources counts its entries. */
meta_range meta_resources(const meta_image *image);
/* One of those, or 0. */
meta_token meta_find_resource(const meta_image *image, const char *name);
/* False if the resource is in another file or assembly, or is damaged. */
bool meta_resource_data(const meta_image *image, meta_token resource, meta_blob *data);

/* From the PE debug directory. What the file lacks is zero. */
typedef struct meta_debug_info {
    const char *pdb_path; /* Never NULL. */
    meta_guid pdb_guid;
    uint32_t pdb_age;
    uint32_t pdb_stamp;
    bool pdb_is_portable;
    meta_blob embedded_pdb;     /* A raw deflate stream. */
    uint32_t embedded_pdb_size; /* Once inflated. */
} meta_debug_info;

meta_debug_info meta_get_debug_info(const meta_image *image);

#endif
