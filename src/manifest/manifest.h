/* The manifest of CoreLib: what Graft knows about particular types and members of the framework, as data in
 * this folder's .def files. No other code compares a framework name; it asks here, by what the name means.
 *
 * These functions look only at names, so they serve images that are not loaded, and any assembly could
 * imitate one. vm/roles.h has the forms that also require the loaded CoreLib. */
#ifndef GRAFT_MANIFEST_MANIFEST_H
#define GRAFT_MANIFEST_MANIFEST_H

#include "metadata/image.h"

/* ---- Roles: types and members, by their full names ---- */

typedef enum manifest_role {
#define ROLE(role, ...) MANIFEST_##role,
#include "manifest/roles.def"
#undef ROLE
    MANIFEST_ROLE_COUNT
} manifest_role;

typedef struct manifest_item {
    const char *name_space; /* NULL ends a list. */
    const char *type;
    const char *member; /* NULL if the item is the type itself. */
} manifest_item;

const manifest_item *manifest_items(manifest_role role);
/* `member` is NULL to ask about the type. */
bool manifest_has_role(const char *name_space, const char *type, const char *member, manifest_role role);
/* Of a TypeDef or TypeRef. */
bool manifest_type_has_role(const meta_image *image, meta_token type, manifest_role role);
/* Of a type in an attribute's arguments: its full name, and perhaps a comma and its assembly. */
bool manifest_text_has_role(meta_blob name, manifest_role role);

/* The first CustomAttribute row of `parent` whose type has the role, or 0. */
meta_token manifest_find_attribute(const meta_image *image, meta_token parent, manifest_role role);
bool manifest_has_attribute(const meta_image *image, meta_token parent, manifest_role role);

/* ---- Lists of simple names ---- */

typedef enum manifest_names {
#define NAMES(list, words) MANIFEST_NAMES_##list,
#include "manifest/library_effects.def"
#include "manifest/names.def"
#undef NAMES
} manifest_names;

bool manifest_is_named(const char *name, manifest_names list);
/* Of a name in an attribute's arguments, which no zero ends. The list must be one whole name. */
bool manifest_text_is_named(meta_blob name, manifest_names list);

/* Whether a field of a framework type may differ between two objects that hold the same. */
bool manifest_is_incidental_field(const char *type, const char *field);

/* ---- Routines ---- */

/* The signatures that the routine was written for, as words in the notation of signatures.def; or NULL. */
const char *manifest_signatures_of(const char *routine);
/* False too for a routine that is not listed. */
bool manifest_rules_out_signature(const char *routine, const char *signature);

/* ---- Default instances ---- */

/* A generic class whose default instance CoreLib makes by reflection, choosing among classes with the same
 * type arguments. All are in MANIFEST_DEFAULTS_NAMESPACE, but the interface, which is in System. */
typedef struct manifest_default {
    const char *holder;
    const char *interface; /* NULL unless the holder is a comparer. */
    const char *for_enums; /* Or NULL. */
    const char *with_interface;
    const char *otherwise;
} manifest_default;

#define MANIFEST_DEFAULTS_NAMESPACE "System.Collections.Generic"

/* NULL if the type is no such holder. */
const manifest_default *manifest_default_of(const char *name_space, const char *holder);

/* ---- The JSON serializer ---- */

/* Types are named as in a profile: see module/sharing.h. */
typedef enum manifest_serializer_part {
    MANIFEST_SERIALIZER_ENTRY,      /* A class whose generic methods take the type to serialize. */
    MANIFEST_SERIALIZER_ANY,        /* Made over each type. */
    MANIFEST_SERIALIZER_ENUM,       /* Over each enum. */
    MANIFEST_SERIALIZER_NULLABLE,   /* Over what a Nullable holds. */
    MANIFEST_SERIALIZER_OBJECT,     /* Over a type that is written member by member. */
    MANIFEST_SERIALIZER_PARAMETERS, /* Over such a type and its constructor's parameters, filled up with
                                       Object. */
    MANIFEST_SERIALIZER_ARRAY,      /* Over an array and its element. */
    MANIFEST_SERIALIZER_COLLECTION, /* Over a type that is a `collection`, and the arguments of that. */
} manifest_serializer_part;

typedef struct manifest_serializer_class {
    manifest_serializer_part part;
    const char *name; /* NULL ends the list. */
    const char *collection;
} manifest_serializer_class;

extern const manifest_serializer_class manifest_serializer_classes[];

#endif
