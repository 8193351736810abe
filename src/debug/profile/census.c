#include "debug/profile/census.h"

#include "gc/census.h"
#include "update/unload/unload.h"
#include "vm/types/name.h"

#include <stdlib.h>
#include <string.h>

/* ---- Rows ---- */

static int compare_types(const void *first, const void *second)
{
    return strcmp(((const debug_census_row *)first)->type, ((const debug_census_row *)second)->type);
}

static int compare_bytes(const void *first, const void *second)
{
    const debug_census_row *a = first, *b = second;
    return a->bytes == b->bytes ? strcmp(a->type, b->type) : a->bytes < b->bytes ? 1 : -1;
}

static debug_census merge(debug_census_row *rows, size_t count)
{
    qsort(rows, count, sizeof *rows, compare_types);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && compare_types(&rows[i], &rows[i + 1]) == 0) {
            rows[i + 1].count += rows[i].count;
            rows[i + 1].bytes += rows[i].bytes;
        } else if (rows[i].count || rows[i].bytes) {
            rows[kept++] = rows[i];
        }
    }
    qsort(rows, kept, sizeof *rows, compare_bytes);
    return (debug_census){rows, kept};
}

bool debug_census_subtract(base_arena *arena, debug_census later, debug_census earlier,
                           debug_census *difference)
{
    size_t count = later.row_count + earlier.row_count;
    debug_census_row *rows = BASE_NEW_ARRAY(arena, debug_census_row, count + 1);
    if (!rows) return false;
    for (size_t i = 0; i < count; i++) {
        int sign = i < later.row_count ? 1 : -1;
        debug_census_row row = sign > 0 ? later.rows[i] : earlier.rows[i - later.row_count];
        rows[i] =
            (debug_census_row){base_arena_copy_string(arena, row.type), sign * row.count, sign * row.bytes};
        if (!rows[i].type) return false;
    }
    *difference = merge(rows, count);
    return true;
}

/* ---- Counting ---- */

typedef struct tally {
    base_arena *arena;
    base_map rows; /* From a class. */
    bool failed;
} tally;

static void count_object(void *context, const void *object, size_t size)
{
    tally *self = context;
    uintptr_t class = (uintptr_t)((const obj_object *)object)->class;
    debug_census_row *row = base_map_get(&self->rows, class);
    if (!row) {
        row = BASE_NEW(self->arena, debug_census_row);
        self->failed |= !row || !base_map_put(&self->rows, class, row);
        if (!row) return;
    }
    row->count++;
    row->bytes += (int64_t)size;
}

/* Collection is held off, so no class is unloaded before it has been named. */
static bool count_objects(tally *self)
{
    gc_each_old_object(count_object, self);
    base_text name = {0};
    size_t position = 0;
    uint64_t class;
    for (debug_census_row *row; !self->failed && (row = base_map_next(&self->rows, &position, &class));) {
        base_text_truncate(&name, 0);
        vm_class_print(&name, (const vm_class *)class);
        row->type = base_arena_copy_string(self->arena, base_text_string(&name));
        self->failed = name.failed || !row->type;
    }
    base_text_free(&name);
    return !self->failed;
}

bool debug_census_take(base_arena *arena, debug_census *census)
{
    tally self = {.arena = arena};
    update_collect();
    gc_hold();
    bool is_counted = count_objects(&self);
    gc_resume();
    debug_census_row *rows =
        is_counted ? BASE_NEW_ARRAY(arena, debug_census_row, self.rows.table.count + 1) : NULL;
    size_t count = 0, position = 0;
    for (const debug_census_row *row; rows && (row = base_map_next(&self.rows, &position, NULL));)
        rows[count++] = *row;
    base_map_free(&self.rows);
    if (rows) *census = merge(rows, count);
    return rows != NULL;
}

/* ---- Finding one ---- */

typedef struct search {
    const vm_class *class;
    int64_t left; /* To pass over. */
    obj_object *found;
} search;

static void consider(void *context, const void *object, size_t size BASE_UNUSED)
{
    search *self = context;
    if (((const obj_object *)object)->class == self->class && self->left-- == 0)
        self->found = (obj_object *)object;
}

bool debug_census_find(const char *type, obj_object **object)
{
    base_arena arena = {0};
    tally counts = {.arena = &arena};
    search self = {0};
    update_collect();
    gc_hold();
    bool is_counted = count_objects(&counts);
    size_t position = 0;
    uint64_t class;
    for (const debug_census_row *row; is_counted && (row = base_map_next(&counts.rows, &position, &class));)
        if (strcmp(row->type, type) == 0 && row->count / 2 >= self.left)
            self = (search){.class = (const vm_class *)class, .left = row->count / 2};
    if (self.class) gc_each_old_object(consider, &self);
    *object = self.found;
    gc_resume();
    base_map_free(&counts.rows);
    base_arena_free(&arena);
    return is_counted;
}
