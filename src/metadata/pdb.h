/* Portable PDBs: source files, sequence points, the names of locals, and what the compiler made of `await`.
 *
 * As with an image, opening checks only the headers, and every accessor is safe on any input: what is damaged
 * reads as missing. A meta_pdb never changes, so any thread may read it. Methods are named by their tokens in
 * the DLL that was built with it. */
#ifndef GRAFT_METADATA_PDB_H
#define GRAFT_METADATA_PDB_H

#include "base/text.h"
#include "metadata/signature.h"

typedef struct meta_pdb meta_pdb;

/* Copies the bytes. Fails with BASE_ERROR_BAD_IMAGE. */
meta_pdb *meta_pdb_open(const void *bytes, size_t size, base_error *error);
void meta_pdb_close(meta_pdb *pdb);
/* Calls `use`, unless the bytes are no PDB. It allocates nothing, so a signal handler may call it. */
typedef void meta_pdb_user(void *context, const meta_pdb *pdb);
void meta_pdb_borrow(const void *bytes, size_t size, meta_pdb_user *use, void *context);
/* What the debug directory of its DLL has as pdb_guid. */
meta_guid meta_pdb_guid(const meta_pdb *pdb);

/* Documents are numbered from 1. The path is as the compiler saw it. */
uint32_t meta_pdb_document_count(const meta_pdb *pdb);
void meta_pdb_document_path(const meta_pdb *pdb, uint32_t document, base_text *path);

/* Lines and columns count from 1. A hidden point, which belongs to no source, has line 0. */
typedef struct meta_sequence_point {
    uint32_t il_offset;
    uint32_t document;
    uint32_t line, column;
    uint32_t end_line, end_column;
} meta_sequence_point;

/* By rising IL offset:
 *
 *     for (meta_point_walk walk = meta_pdb_points(pdb, method); meta_next_point(&walk);) ... walk.point
 */
typedef struct meta_point_walk {
    meta_sequence_point point;
    meta_cursor cursor;
    uint32_t last_line, last_column; /* Of the latest point that was not hidden. */
    bool has_started;
} meta_point_walk;

meta_point_walk meta_pdb_points(const meta_pdb *pdb, meta_token method);
bool meta_next_point(meta_point_walk *walk);

typedef struct meta_local {
    const char *name;
    uint32_t slot;
    meta_blob constant; /* Not empty for a `const`, which has no slot: its type, and then its value. */
} meta_local;

/* Visits the locals that are in scope at the offset, from the outermost scope inward. */
typedef void meta_local_visitor(void *context, const meta_local *local);
void meta_pdb_locals(const meta_pdb *pdb, meta_token method, uint32_t il_offset, meta_local_visitor *visit,
                     void *context);
/* For a state machine's MoveNext: whether the local that became the field "<name>5__NUMBER" is in scope. */
bool meta_pdb_hoisted_is_in_scope(const meta_pdb *pdb, meta_token method, uint32_t number,
                                  uint32_t il_offset);

/* The IL offsets at which an `await` suspends its MoveNext, and at which that goes on. */
typedef struct meta_await {
    uint32_t yield, resume;
} meta_await;

meta_cursor meta_pdb_awaits(const meta_pdb *pdb, meta_token method);
bool meta_next_await(meta_cursor *cursor, meta_await *await);

#endif
