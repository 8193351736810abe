/* Amending an image (amendments.h), wholly or not at all. Nothing in a draft can be read until it is
 * committed, though its tokens are final. An image has one draft at a time.
 *
 * When memory or tokens run out, the draft remembers it: calls give 0 or do nothing, and meta_draft_reserve
 * fails. */
#ifndef GRAFT_METADATA_DRAFT_H
#define GRAFT_METADATA_DRAFT_H

#include "base/table.h"
#include "metadata/amendments.h"

enum {
    META_MAX_COLUMNS = 9
};

typedef struct meta_draft {
    meta_image *image;
    uint32_t edition;
    bool has_failed;
    bool is_committed;
    base_map facts; /* From a key to one more than its value. */
} meta_draft;

/* Whether an earlier draft has replaced a row's children in a table. */
bool meta_has_drafted_children(const meta_image *image, meta_token parent, meta_table table);

void meta_draft_begin(meta_draft *draft, meta_image *image, uint32_t edition);
/* Gets all that committing needs. */
bool meta_draft_reserve(meta_draft *draft, base_error *error);
/* Takes no lock and allocates nothing. For a patch, no other thread may be running. */
void meta_draft_commit(meta_draft *draft);
/* Takes back whatever was not committed. A zeroed draft may be ended too. */
void meta_draft_end(meta_draft *draft);

/* Each gives what a cell must hold to lead there. Equal contents are kept once. */
uint32_t meta_draft_string(meta_draft *draft, const char *string);
uint32_t meta_draft_text(meta_draft *draft, meta_blob string);
uint32_t meta_draft_blob(meta_draft *draft, meta_blob blob);
uint32_t meta_draft_data(meta_draft *draft, meta_blob data);
meta_token meta_draft_user_string(meta_draft *draft, meta_blob utf16);

/* These make rows whose cells are 0. A type is nested if `enclosing` is not 0, and still needs its
 * NestedClass row. Children replace all that the parent had in that table; a member joins those that its type
 * has. */
meta_token meta_draft_type(meta_draft *draft, meta_token enclosing, const char *name);
meta_range meta_draft_children(meta_draft *draft, meta_token parent, meta_table table, uint32_t count);
meta_token meta_draft_member(meta_draft *draft, meta_token type, meta_table table);

/* `values` has one item for each of the table's columns: a token for an index, and else what the cell holds.
 */
void meta_draft_fill(meta_draft *draft, meta_token row, const uint32_t *values);
/* Changes one cell of a row that was added. That shows at once, and is not taken back. */
void meta_draft_cell(meta_draft *draft, meta_token row, meta_column column, uint32_t value);
/* A row that nothing lists. */
meta_token meta_draft_row(meta_draft *draft, meta_table table, const uint32_t *values);
/* One more child for a parent that has none in the file. Those that it has may move to new rows, unless they
 * are the table's last. */
meta_token meta_draft_child(meta_draft *draft, meta_token parent, meta_table table, const uint32_t *values);
/* A row that only refers to something. One that a patch added earlier is used again. */
meta_token meta_draft_reference(meta_draft *draft, meta_table table, const uint32_t *values);

/* Copies the code. The clauses stand in for those of `body`. */
void meta_draft_body(meta_draft *draft, meta_token method, const meta_body *body, const meta_clause *clauses,
                     uint32_t clause_count);
void meta_draft_flags(meta_draft *draft, meta_token definition, uint32_t flags, uint32_t withheld);
void meta_draft_removed(meta_draft *draft, meta_token definition, bool is_removed);
void meta_draft_name(meta_draft *draft, meta_token definition, const char *name_space, const char *name);
void meta_draft_original(meta_draft *draft, meta_token method, meta_token first);
void meta_draft_created(meta_draft *draft, meta_token type);
void meta_draft_initializer(meta_draft *draft, meta_token field, meta_token type);

/* The list of bodies that patches have replaced. The caller may unlink one that is not in use, and base_free
 * it. Only after meta_draft_reserve. */
meta_patched_body **meta_draft_outdated_bodies(meta_draft *draft);

#endif
