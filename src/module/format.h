/* A module's tables, which the C writer fills and the binder reads in place.
 *
 * They are one array of 32-bit words that starts with a module_header. Everything in it refers to everything
 * else by index, or by its offset in words, so it needs no relocation and only the pages in use are ever
 * read. A list is a count followed by the items. Like the code beside them, the tables are trusted. */
#ifndef GRAFT_MODULE_FORMAT_H
#define GRAFT_MODULE_FORMAT_H

#include "base/hash.h"
#include "vm/vm.h"

#include <string.h>

/* A hash of the sources that decide what generated code means. The build makes it. A module has it in its
 * image, which is compared before the tables are read. */
extern const base_fingerprint module_runtime_identity;
/* The same as text, then a space and the host's runtime identifier. By this the tool tells which Graft a
 * launcher is that it cannot run. */
extern const char module_runtime_mark[];

enum {
    MODULE_NONE = 0xFFFF,
    MODULE_CORELIB = 0, /* Its index among the assemblies. */
    MODULE_MAX_PLACEHOLDERS = 64,
};

/* A base_fingerprint that needs only the alignment of the tables. */
typedef struct module_hash {
    uint32_t words[4];
} module_hash;

typedef struct module_section {
    uint32_t offset, count;
} module_section;

/* By which the tables are found in a file that cannot be loaded. */
#define MODULE_TABLES_MAGIC "GrftTab1"

typedef struct module_header {
    char magic[8];
    uint32_t size;   /* Of all the tables. */
    uint32_t target; /* For base_target_at. The image has only its system and architecture. */
    /* Where the part starts that is read only once an assembly has changed. A symbol's name and a body's
     * facts are offsets from here, so that they do not lie among the pages that every start reads. */
    uint32_t checks;
    module_section assemblies;
    module_section symbols;
    module_section facts;
    module_section bodies; /* By unit, and within one by first_cell. */
    module_section units;
    module_section offsets; /* By key. */
    module_section index;   /* Open addressing from a body's key, to its index plus one. */
} module_header;

/* See identity.h. */
typedef struct module_identity {
    module_hash contents;
    module_hash label;    /* Of the MVID and the image's size. */
    uint32_t modified[2]; /* The file's time, or 0 if that is not to be trusted. */
} module_identity;

typedef struct module_assembly_record {
    uint32_t name;
    uint32_t is_framework;
    module_identity identity;
} module_assembly_record;

/* Where a field of one of the assemblies' classes was. See layouts.c. */
typedef struct module_offset_record {
    uint32_t key;
    uint32_t offset;
} module_offset_record;

/* The field's owner is not generic. The key is the same in any build of its assembly. */
uint32_t module_field_key(const vm_field *field);
int module_compare_offset_records(const void *first, const void *second);

typedef struct module_unit_record {
    uint32_t first_body, body_count;
    uint32_t cell_count;
} module_unit_record;

/* Each says what its fields are. `subject` is a symbol's index unless it says otherwise. */
typedef enum module_symbol_kind {
    MODULE_SYMBOL_DEFINED,  /* small: assembly; detail: token; name */
    MODULE_SYMBOL_INSTANCE, /* subject: definition; detail: list of arguments */
    MODULE_SYMBOL_VECTOR,   /* subject: element, as for the next three */
    MODULE_SYMBOL_ARRAY,    /* small: rank */
    MODULE_SYMBOL_POINTER,
    MODULE_SYMBOL_BYREF,
    MODULE_SYMBOL_FUNCTION_POINTER, /* subject: result; detail: list of parameters; small: see below */
    MODULE_SYMBOL_PLACEHOLDER,      /* small: position */

    MODULE_SYMBOL_METHOD,          /* subject: owner; small: assembly; detail: token; name */
    MODULE_SYMBOL_ARRAY_METHOD,    /* subject: owner; detail: index */
    MODULE_SYMBOL_METHOD_INSTANCE, /* subject: method; detail: list of arguments */
    MODULE_SYMBOL_ADAPTER,         /* subject: target; small: kind */
    MODULE_SYMBOL_UNMANAGED_CALL,  /* subject: function pointer; small: assembly */
    MODULE_SYMBOL_FIELD,           /* As a method. */

    MODULE_SYMBOL_HANDLE,      /* subject: a class, which is loaded */
    MODULE_SYMBOL_TYPE_OBJECT, /* subject: class */
    MODULE_SYMBOL_INITIALIZED, /* subject: class. Its cell is filled once it is initialized. */
    MODULE_SYMBOL_STATIC,      /* subject: field */
    /* subject: method, which is in the cell before; detail: signature. Its cell has what to call: the way out
     * of native code for that signature, until the method has been seen to have a body. */
    MODULE_SYMBOL_CODE,
    MODULE_SYMBOL_STRING,  /* detail: offset of the UTF-16 units; subject: their count */
    MODULE_SYMBOL_ROUTINE, /* detail: offset of the name */
} module_symbol_kind;

enum {
    MODULE_HAS_THIS = 1 << 8, /* Beside a function pointer's convention. */
    MODULE_LAZY_CELL = 1,     /* In the lowest bit of an item of a body's `symbols`. */
    MODULE_SOFT_FACT = 1,     /* Likewise in its `facts`: if that no longer holds, the body is only stale. */
};

/* The item of a body's `symbols` for each cell of an inline cache. It is lazy, and is never resolved. */
#define MODULE_NO_SYMBOL UINT32_MAX

typedef struct module_symbol_record {
    uint8_t kind;
    bool is_shared; /* It involves a placeholder. */
    uint16_t small;
    uint32_t subject;
    uint32_t detail;
    uint32_t name; /* The offset of its module_name_record. */
} module_symbol_record;

/* How a definition is found in another build. */
typedef struct module_name_record {
    module_hash full; /* See ir_fingerprint_name. */
    uint32_t simple;  /* See ir_fingerprint_simple_name. */
} module_name_record;

/* An ir_assumption. */
typedef struct module_fact_record {
    uint32_t kind;
    uint32_t subject, class; /* Symbols. Without a class, both are the subject. */
    module_hash hash;        /* See module_fact_hash. */
    uint32_t trigger;        /* See module_fact_trigger. */
} module_fact_record;

enum {
    MODULE_BODY_OWNS_CELLS = 1 << 0,
    /* It is a lambda's, and serves whichever sibling has its IL: the compiler numbers them anew in each
     * build. */
    MODULE_BODY_ANONYMOUS = 1 << 1,
    MODULE_BODY_ABSENT = 1 << 2, /* It only passes on direct calls of a method that could not be compiled. */
    MODULE_BODY_PATCHABLE = 1 << 3, /* It rests on something outside the framework. */
    /* It lacks its facts, and so serves only the builds that were compiled. */
    MODULE_BODY_UNCHECKED = 1 << 4,
    /* Once stale, it is slower than the interpreter, which takes over if it proves hot. */
    MODULE_BODY_GIVES_WAY = 1 << 5,
};

typedef struct module_body_record {
    uint32_t key;    /* See module_method_key. */
    uint32_t method; /* A symbol. */
    uint8_t flags;
    uint8_t placeholders;
    uint16_t unit;
    uint32_t function; /* Its index in the unit. Its filters follow it. */
    uint32_t first_cell;
    uint32_t signature;
    module_hash hash; /* Of the fact that is its own IL. */
    /* Lists. */
    uint32_t assemblies; /* Those it depends on, its own first. CoreLib is implied. */
    uint32_t facts;
    uint32_t symbols; /* One for each cell after the fixed ones. */
    /* Arrays. */
    uint32_t sites, inlined, clauses;
} module_body_record;

typedef struct module_site_record {
    uint32_t il_offset;
    uint16_t inlined; /* The inlined call that it is in, or MODULE_NONE. */
    uint16_t clause;  /* The first that may catch, or MODULE_NONE. */
} module_site_record;

typedef struct module_inlined_record {
    uint32_t method; /* A symbol. */
    uint32_t caller_il_offset;
    uint32_t caller; /* Or MODULE_NONE. */
} module_inlined_record;

/* A catch or a filter. The first pass has no use for cleanups. */
typedef struct module_clause_record {
    uint16_t outer;  /* Or MODULE_NONE. */
    uint16_t filter; /* How many functions after the body's its filter is, or 0. */
    uint32_t class_cell;
} module_clause_record;

BASE_INLINE module_hash module_hash_of(base_fingerprint value)
{
    module_hash hash;
    memcpy(&hash, &value, sizeof hash);
    return hash;
}

BASE_INLINE base_fingerprint module_hash_value(module_hash hash)
{
    base_fingerprint value;
    memcpy(&value, &hash, sizeof value);
    return value;
}

BASE_INLINE bool module_hash_is(module_hash hash, base_fingerprint value)
{
    return base_fingerprints_equal(module_hash_value(hash), value);
}

BASE_INLINE bool module_hash_is_zero(module_hash hash)
{
    return base_fingerprint_is_zero(module_hash_value(hash));
}

#endif
