/* A module's tables, which the C writer fills and the binder reads in place.
 *
 * They are one array of 32-bit words that starts with a native_header. Everything in it refers to everything
 * else by index, or by its offset in words, so it needs no relocation and only the pages in use are ever
 * read. A list is a count followed by the items. Like the code beside them, the tables are trusted. */
#ifndef GRAFT_MODULE_FORMAT_H
#define GRAFT_MODULE_FORMAT_H

#include "base/hash.h"

#include <string.h>

/* A hash of the sources that decide what generated code means. The build makes it. A module has it in its
 * image, which is compared before the tables are read. */
extern const base_fingerprint native_runtime_identity;

enum {
    NATIVE_NONE = 0xFFFF,
    NATIVE_CORELIB = 0, /* Its index among the assemblies. */
    NATIVE_MAX_PLACEHOLDERS = 64,
};

/* A base_fingerprint that needs only the alignment of the tables. */
typedef struct native_hash {
    uint32_t words[4];
} native_hash;

typedef struct native_section {
    uint32_t offset, count;
} native_section;

typedef struct native_header {
    /* Where the part starts that is read only once an assembly has changed. A symbol's name and a body's
     * facts are offsets from here, so that they do not lie among the pages that every start reads. */
    uint32_t checks;
    native_section assemblies;
    native_section symbols;
    native_section facts;
    native_section bodies; /* By unit, and within one by first_cell. */
    native_section units;
    native_section index; /* Open addressing from a body's key, to its index plus one. */
} native_header;

/* See identity.h. */
typedef struct native_identity {
    native_hash contents;
    native_hash label;    /* Of the MVID and the file's size. */
    uint32_t modified[2]; /* The file's time, or 0 if that is not to be trusted. */
} native_identity;

typedef struct native_assembly_record {
    uint32_t name;
    uint32_t is_framework;
    native_identity identity;
} native_assembly_record;

typedef struct native_unit_record {
    uint32_t first_body, body_count;
    uint32_t cell_count;
} native_unit_record;

/* Each says what its fields are. `subject` is a symbol's index unless it says otherwise. */
typedef enum native_symbol_kind {
    NATIVE_SYMBOL_DEFINED,  /* small: assembly; detail: token; name */
    NATIVE_SYMBOL_INSTANCE, /* subject: definition; detail: list of arguments */
    NATIVE_SYMBOL_VECTOR,   /* subject: element, as for the next three */
    NATIVE_SYMBOL_ARRAY,    /* small: rank */
    NATIVE_SYMBOL_POINTER,
    NATIVE_SYMBOL_BYREF,
    NATIVE_SYMBOL_FUNCTION_POINTER, /* subject: result; detail: list of parameters; small: see below */
    NATIVE_SYMBOL_PLACEHOLDER,      /* small: position */

    NATIVE_SYMBOL_METHOD,          /* subject: owner; small: assembly; detail: token; name */
    NATIVE_SYMBOL_ARRAY_METHOD,    /* subject: owner; detail: index */
    NATIVE_SYMBOL_METHOD_INSTANCE, /* subject: method; detail: list of arguments */
    NATIVE_SYMBOL_ADAPTER,         /* subject: target; small: kind */
    NATIVE_SYMBOL_UNMANAGED_CALL,  /* subject: function pointer; small: assembly */
    NATIVE_SYMBOL_FIELD,           /* As a method. */

    NATIVE_SYMBOL_HANDLE,      /* subject: a class, which is loaded */
    NATIVE_SYMBOL_TYPE_OBJECT, /* subject: class */
    NATIVE_SYMBOL_INITIALIZED, /* subject: class. Its cell is filled once the static constructor has finished.
                                */
    NATIVE_SYMBOL_STATIC,      /* subject: field */
    NATIVE_SYMBOL_STRING,      /* detail: offset of the UTF-16 units; subject: their count */
    NATIVE_SYMBOL_ROUTINE,     /* detail: offset of the name */
} native_symbol_kind;

enum {
    NATIVE_HAS_THIS = 1 << 8, /* Beside a function pointer's convention. */
    NATIVE_LAZY_CELL = 1,     /* In the lowest bit of an item of a body's `symbols`. */
    NATIVE_SOFT_FACT = 1,     /* Likewise in its `facts`: if that no longer holds, the body is only stale. */
};

typedef struct native_symbol_record {
    uint8_t kind;
    bool is_shared; /* It involves a placeholder. */
    uint16_t small;
    uint32_t subject;
    uint32_t detail;
    uint32_t name; /* The offset of its native_name_record. */
} native_symbol_record;

/* How a definition is found in another build. */
typedef struct native_name_record {
    native_hash full; /* See ir_fingerprint_name. */
    uint32_t simple;  /* See ir_fingerprint_simple_name. */
} native_name_record;

/* An ir_assumption. */
typedef struct native_fact_record {
    uint32_t kind;
    uint32_t subject, class; /* Symbols. Without a class, both are the subject. */
    native_hash hash;        /* See native_fact_hash. */
    uint32_t trigger;        /* See native_fact_trigger. */
} native_fact_record;

enum {
    NATIVE_BODY_OWNS_CELLS = 1 << 0,
    /* It is a lambda's, and serves whichever sibling has its IL: the compiler numbers them anew in each
     * build. */
    NATIVE_BODY_ANONYMOUS = 1 << 1,
    NATIVE_BODY_ABSENT = 1 << 2, /* It only passes on direct calls of a method that could not be compiled. */
    NATIVE_BODY_PATCHABLE = 1 << 3, /* It rests on something outside the framework. */
};

typedef struct native_body_record {
    uint32_t key;    /* See native_method_key. */
    uint32_t method; /* A symbol. */
    uint8_t flags;
    uint8_t placeholders;
    uint16_t unit;
    uint32_t function; /* Its index in the unit. Its filters follow it. */
    uint32_t first_cell;
    uint32_t signature;
    native_hash hash; /* Of the fact that is its own IL. */
    /* Lists. */
    uint32_t assemblies; /* Those it depends on, its own first. CoreLib is implied. */
    uint32_t facts;
    uint32_t symbols; /* One for each cell after the fixed ones. */
    /* Arrays. */
    uint32_t sites, inlined, clauses;
} native_body_record;

typedef struct native_site_record {
    uint32_t il_offset;
    uint16_t inlined; /* The inlined call that it is in, or NATIVE_NONE. */
    uint16_t clause;  /* The first that may catch, or NATIVE_NONE. */
} native_site_record;

typedef struct native_inlined_record {
    uint32_t method; /* A symbol. */
    uint32_t caller_il_offset;
    uint32_t caller; /* Or NATIVE_NONE. */
} native_inlined_record;

/* A catch or a filter. The first pass has no use for cleanups. */
typedef struct native_clause_record {
    uint16_t outer;  /* Or NATIVE_NONE. */
    uint16_t filter; /* How many functions after the body's its filter is, or 0. */
    uint32_t class_cell;
} native_clause_record;

BASE_INLINE native_hash native_hash_of(base_fingerprint value)
{
    native_hash hash;
    memcpy(&hash, &value, sizeof hash);
    return hash;
}

BASE_INLINE base_fingerprint native_hash_value(native_hash hash)
{
    base_fingerprint value;
    memcpy(&value, &hash, sizeof value);
    return value;
}

BASE_INLINE bool native_hash_is(native_hash hash, base_fingerprint value)
{
    return base_fingerprints_equal(native_hash_value(hash), value);
}

BASE_INLINE bool native_hash_is_zero(native_hash hash)
{
    return base_fingerprint_is_zero(native_hash_value(hash));
}

#endif
