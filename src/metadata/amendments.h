/* What patches have added to an image. A patch moves no row: it appends rows, heap entries and bodies, and
 * overrides a few answers. So every token stays valid, and image.h, lookup.h and body.h tell of the image as
 * amended. This header has the questions that only such an image raises; draft.h is how one is amended.
 *
 * A patch's amendments appear only while other threads are stopped; emitted.h has those of Reflection.Emit.
 * Readers take no lock, and what they are given lasts until meta_close, but for a body: that lasts as long as
 * a thread's stack points into it. */
#ifndef GRAFT_METADATA_AMENDMENTS_H
#define GRAFT_METADATA_AMENDMENTS_H

#include "metadata/body.h"
#include "metadata/lookup.h"

BASE_INLINE bool meta_is_amended(const meta_image *image)
{
    return BASE_UNLIKELY(BASE_LOAD_ACQUIRE(&image->amendments) != NULL);
}

/* Whether it has no file, and is made of amendments alone. Such an image is never patched. */
bool meta_is_emitted(const meta_image *image);

BASE_INLINE bool meta_is_patched(const meta_image *image)
{
    return meta_is_amended(image) && !meta_is_emitted(image);
}

/* All the Field, MethodDef, Property or Event rows of a type, or the Param rows of a method: those it was
 * declared with, and then those that patches added. 0 follows the last. */
uint32_t meta_member_count(const meta_image *image, meta_token type, meta_table table);
meta_token meta_member_at(const meta_image *image, meta_token type, meta_table table, uint32_t index);
uint32_t meta_member_index(const meta_image *image, meta_token type, meta_token member);

/* The rows that were declared, which alone have a place in a class's layout and vtable. Unlike the ranges of
 * lookup.h, these serve an emitted image too. */
typedef struct meta_members {
    const meta_image *image;
    meta_token parent;
    meta_table table;
    meta_token first; /* 0 if they are not consecutive. */
    uint32_t count;
} meta_members;

/* Inline, so that the choice of table folds away: every search for a member by name starts here. */
BASE_INLINE meta_members meta_declared_members(const meta_image *image, meta_token parent, meta_table table)
{
    if (meta_is_amended(image) && meta_is_emitted(image))
        return (meta_members){image, parent, table, 0, meta_member_count(image, parent, table)};
    meta_range rows = table == META_TABLE_METHODDEF ? meta_type_methods(image, parent)
                      : table == META_TABLE_FIELD   ? meta_type_fields(image, parent)
                                                    : meta_children(image, parent, table);
    return (meta_members){image, parent, table, rows.first, meta_range_count(rows)};
}

BASE_INLINE meta_token meta_members_at(const meta_members *members, uint32_t index)
{
    return BASE_LIKELY(members->first)
               ? members->first + index
               : meta_member_at(members->image, members->parent, members->table, index);
}

/* The current flags of a TypeDef, Field or MethodDef. A method's implementation flags are the high half. */
uint32_t meta_flags(const meta_image *image, meta_token definition);
/* Whether a patch has ever changed them. */
bool meta_has_patched_flags(const meta_image *image, meta_token definition);

/* A patch adds no restriction to those, and takes no method out of its slot, so that old code and a rollback
 * still work. These are the bits in which the latest build's flags differ for that reason, for reflection. */
uint32_t meta_withheld_flags(const meta_image *image, meta_token definition);

/* Whether the latest build lacks this TypeDef, Field or MethodDef, which stays for the code that still uses
 * it. The members of a removed type do not count as removed. */
bool meta_is_removed(const meta_image *image, meta_token definition);

/* A patch that renames a TypeDef, Field or MethodDef leaves its row alone. So meta_name still gives the name
 * by which the image's own references, overrides and native modules find it, and these give the one that it
 * has in the latest build, for reflection and for people. They take any token. */
const char *meta_current_name(const meta_image *image, meta_token token);
const char *meta_current_namespace(const meta_image *image, meta_token token);
bool meta_has_renames(const meta_image *image);
/* Whether it has had that name in any build. A member's namespace is "". */
bool meta_has_had_name(const meta_image *image, meta_token definition, const char *name_space,
                       const char *name);

/* One lambda of the source may have had several MethodDefs, in closures of different shapes. They all give
 * the same one here, and any other method gives itself. */
meta_token meta_original(const meta_image *image, meta_token method);

/* The MethodImpl row that had a removed method as its body, and that its type no longer lists; or 0. */
meta_token meta_former_override(const meta_image *image, meta_token method);

/* An instance field that a patch added has its initializer in the only method of a hidden type, nested in the
 * field's own and with the same generic parameters. Gives that type, or 0. */
meta_token meta_field_initializer(const meta_image *image, meta_token field);

/* A body that came with a patch, in one block of the C heap. An edition is the number of a patch. */
typedef struct meta_patched_body {
    struct meta_patched_body *next_outdated;
    size_t size;
    uint32_t edition;
    uint32_t first_edition; /* Of the patch that first gave this method a body. */
    meta_body body;
} meta_patched_body;

/* NULL if the method still has the file's. */
const meta_patched_body *meta_patched_body_of(const meta_image *image, meta_token method);

/* A word that starts as NULL and never moves, for whoever resolves a row that a patch added. */
void **meta_added_row_slot(const meta_image *image, meta_token token);

#endif
