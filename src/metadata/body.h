/* Method bodies and their exception clauses (ECMA-335 II.25.4). The IL itself is not decoded here. */
#ifndef GRAFT_METADATA_BODY_H
#define GRAFT_METADATA_BODY_H

#include "metadata/image.h"

typedef enum meta_clause_kind {
    META_CLAUSE_CATCH = 0,
    META_CLAUSE_FILTER = 1,
    META_CLAUSE_FINALLY = 2,
    META_CLAUSE_FAULT = 4,
} meta_clause_kind;

typedef struct meta_clause {
    meta_clause_kind kind;
    uint32_t try_offset;
    uint32_t try_length;
    uint32_t handler_offset;
    uint32_t handler_length;
    meta_token catch_type;  /* For a catch, else 0. Not checked. */
    uint32_t filter_offset; /* For a filter, else 0. */
} meta_clause;

/* Clauses as the file has them. Each is of a known kind, and its ranges lie within the code. */
typedef struct meta_clauses {
    const uint8_t *bytes;
    uint32_t count;
    bool is_fat;
} meta_clauses;

typedef struct meta_body {
    const uint8_t *code;
    uint32_t code_size;
    uint32_t max_stack;
    meta_token locals; /* An existing StandAloneSig, or 0. */
    bool init_locals;
    meta_clauses clauses;
} meta_body;

/* Whether a MethodDef has IL. */
bool meta_has_body(const meta_image *image, meta_token method);
/* Fails with BASE_ERROR_BAD_IMAGE, naming the file and the method. */
bool meta_read_body(const meta_image *image, meta_token method, meta_body *body, base_error *error);

/* The one in the file, whatever patches have brought since. */
bool meta_read_file_body(const meta_image *image, meta_token method, meta_body *body, base_error *error);

/* A bare exception section, header included, as a DynamicMethod has. An empty one has no clauses. */
bool meta_read_clauses(meta_blob section, uint32_t code_size, meta_clauses *clauses, base_error *error);

/* What is wrong with it, or NULL. */
const char *meta_clause_fault(meta_clause clause, uint32_t code_size);

/* index is below clauses->count. */
meta_clause meta_get_clause(const meta_clauses *clauses, uint32_t index);
const uint8_t *meta_clauses_end(const meta_clauses *clauses);

#endif
