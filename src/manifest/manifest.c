#include "manifest/manifest.h"

#include "metadata/attribute.h"

#include <stdlib.h>
#include <string.h>

/* ---- Roles ---- */

#define TYPE(name_space, type) \
    {                          \
        name_space, type, NULL \
    }
#define MEMBER(name_space, type, member) \
    {                                    \
        name_space, type, member         \
    }
#define ROLE(role, ...) static const manifest_item items_##role[] = {__VA_ARGS__, {NULL, NULL, NULL}};
#include "manifest/roles.def"
#undef ROLE

static const manifest_item *const roles[MANIFEST_ROLE_COUNT] = {
#define ROLE(role, ...) items_##role,
#include "manifest/roles.def"
#undef ROLE
};

const manifest_item *manifest_items(manifest_role role)
{
    return roles[role];
}

static bool is_same(const char *first, const char *second)
{
    return *first == *second && strcmp(first, second) == 0;
}

bool manifest_has_role(const char *name_space, const char *type, const char *member, manifest_role role)
{
    for (const manifest_item *item = roles[role]; item->name_space; item++) {
        BASE_ASSERT(!item->member == !member);
        if (is_same(item->type, type) && (!member || is_same(item->member, member)) &&
            is_same(item->name_space, name_space))
            return true;
    }
    return false;
}

bool manifest_type_has_role(const meta_image *image, meta_token type, manifest_role role)
{
    const char *name = meta_name(image, type);
    for (const manifest_item *item = roles[role]; item->name_space; item++)
        if (is_same(item->type, name) && is_same(item->name_space, meta_namespace(image, type))) return true;
    return false;
}

static bool read_word(meta_cursor *cursor, const char *word)
{
    meta_blob read = meta_read_bytes(cursor, (uint32_t)strlen(word));
    return read.size && memcmp(read.bytes, word, read.size) == 0;
}

bool manifest_text_has_role(meta_blob name, manifest_role role)
{
    for (const manifest_item *item = roles[role]; item->name_space; item++) {
        meta_cursor rest = meta_cursor_at(name);
        if (read_word(&rest, item->name_space) && read_word(&rest, ".") && read_word(&rest, item->type) &&
            (!rest.remaining || read_word(&rest, ",")))
            return true;
    }
    return false;
}

meta_token manifest_find_attribute(const meta_image *image, meta_token parent, manifest_role role)
{
    const manifest_item *type = roles[role];
    BASE_ASSERT(!type[1].name_space);
    return meta_find_attribute(image, parent, type->name_space, type->type);
}

bool manifest_has_attribute(const meta_image *image, meta_token parent, manifest_role role)
{
    return manifest_find_attribute(image, parent, role) != 0;
}

/* ---- Simple names ---- */

static const char *const lists[] = {
#define NAMES(list, words) [MANIFEST_NAMES_##list] = (words),
#include "manifest/library_effects.def"
#include "manifest/names.def"
#undef NAMES
};

/* The word ends at a space or with its string. */
static bool fits_word(const char *word, const char *name)
{
    if (*word == '*') {
        for (; *name; name++)
            if (fits_word(word + 1, name)) return true;
        return false;
    }
    for (; *word && *word != ' ' && *word != '*'; word++, name++)
        if (*word != *name) return false;
    return *word == '*' || !*name;
}

static bool fits_any_word(const char *words, const char *name)
{
    for (const char *word = words;; word++) {
        if (fits_word(word, name)) return true;
        if (!(word = strchr(word, ' '))) return false;
    }
}

bool manifest_is_named(const char *name, manifest_names list)
{
    return fits_any_word(lists[list], name);
}

bool manifest_text_is_named(meta_blob name, manifest_names list)
{
    BASE_ASSERT(!strpbrk(lists[list], " *"));
    return name.size == strlen(lists[list]) && memcmp(name.bytes, lists[list], name.size) == 0;
}

bool manifest_is_incidental_field(const char *type, const char *field)
{
    static const struct {
        const char *types, *fields;
        bool are_incidental;
    } rows[] = {
#define INCIDENTAL(types, fields) {types, fields, true},
#define ESSENTIAL(types, fields) {types, fields, false},
#include "manifest/incidental_fields.def"
    };
    for (size_t i = 0; i < BASE_COUNT(rows); i++)
        if (fits_any_word(rows[i].types, type))
            return fits_any_word(rows[i].fields, field) == rows[i].are_incidental;
    return false;
}

/* ---- Routines ---- */

typedef struct routine_row {
    const char *name, *signatures;
} routine_row;

static int compare_with_row(const void *name, const void *row)
{
    return strcmp(name, ((const routine_row *)row)->name);
}

const char *manifest_signatures_of(const char *routine)
{
    static const routine_row rows[] = {
#define SIGNATURE(name, signatures) {name, signatures},
#include "manifest/signatures.def"
    };
    const routine_row *row = bsearch(routine, rows, BASE_COUNT(rows), sizeof *rows, compare_with_row);
    return row ? row->signatures : NULL;
}

bool manifest_rules_out_signature(const char *routine, const char *signature)
{
    const char *signatures = manifest_signatures_of(routine);
    return signatures && !fits_any_word(signatures, signature);
}

/* ---- Default instances ---- */

const manifest_default *manifest_default_of(const char *name_space, const char *holder)
{
    static const manifest_default defaults[] = {
#define DEFAULT(...) {__VA_ARGS__},
#include "manifest/defaults.def"
    };
    for (size_t i = 0; i < BASE_COUNT(defaults); i++)
        if (is_same(defaults[i].holder, holder) && is_same(MANIFEST_DEFAULTS_NAMESPACE, name_space))
            return &defaults[i];
    return NULL;
}

/* ---- The JSON serializer ---- */

const manifest_serializer_class manifest_serializer_classes[] = {
#define PART(part, name) {MANIFEST_SERIALIZER_##part, name, NULL},
#define COLLECTION(collection, name) {MANIFEST_SERIALIZER_COLLECTION, name, collection},
#include "manifest/serializer.def"
    {0},
};
