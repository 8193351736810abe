#include "metadata/emitted.h"

#include "base/memory.h"
#include "base/system.h"
#include "metadata/amendments_store.h"
#include "metadata/internal.h"

enum {
    TABLES_VERSION = 0x0200
};

void meta_emit_begin(meta_draft *draft, meta_image *image)
{
    BASE_ASSERT(meta_is_emitted(image));
    base_mutex_lock(&image->amendments->writer);
    meta_draft_begin(draft, image, 0);
}

bool meta_emit_end(meta_draft *draft, base_error *error)
{
    base_mutex *writer = &draft->image->amendments->writer;
    bool ok = meta_draft_reserve(draft, error);
    if (ok) meta_draft_commit(draft);
    meta_draft_end(draft);
    base_mutex_unlock(writer);
    return ok;
}

/* ---- A new image ---- */

/* It has only to differ from that of every other module. */
static uint32_t add_mvid(meta_image *image)
{
    static uint64_t count;
    const uint64_t origin[] = {base_time_nanoseconds(), base_process_id(), (uintptr_t)image,
                               BASE_FETCH_ADD(&count, 1)};
    base_fingerprint mvid = base_fingerprint_bytes(origin, sizeof origin);
    const uint8_t *copy = base_arena_copy(&image->amendments->arena, &mvid, sizeof mvid);
    image->guids = (meta_blob){copy, copy ? sizeof mvid : 0};
    return copy != NULL;
}

static void add_first_rows(meta_draft *draft, const meta_assembly_name *name, uint32_t hash_algorithm)
{
    const uint16_t *version = name->version;
    uint32_t module_name = meta_draft_string(draft, "RefEmit_InMemoryManifestModule");
    meta_draft_row(draft, META_TABLE_MODULE, (uint32_t[]){0, module_name, add_mvid(draft->image), 0, 0});
    meta_draft_row(draft, META_TABLE_ASSEMBLY,
                   (uint32_t[]){hash_algorithm, version[0], version[1], version[2], version[3], name->flags,
                                meta_draft_blob(draft, name->public_key),
                                meta_draft_string(draft, name->name),
                                meta_draft_string(draft, name->culture)});
    meta_draft_row(draft, META_TABLE_TYPEDEF,
                   (uint32_t[]){0, meta_draft_string(draft, "<Module>"), 0, 0, 0, 0});
}

meta_image *meta_new_emitted(const meta_assembly_name *name, uint32_t hash_algorithm, base_error *error)
{
    static const uint8_t empty_heap[1];
    meta_image *image = meta_new_image(name->name, error);
    if (!image) return NULL;
    image->strings = image->blobs = image->user_strings = (meta_blob){empty_heap, sizeof empty_heap};
    image->runtime_version = "v4.0.30319";
    image->tables_version = TABLES_VERSION;
    image->amendments = base_allocate(sizeof *image->amendments);
    if (image->amendments) {
        image->amendments->is_emitted = true;
        base_mutex_init(&image->amendments->writer);
        meta_draft draft;
        meta_emit_begin(&draft, image);
        add_first_rows(&draft, name, hash_algorithm);
        if (meta_emit_end(&draft, error)) return image;
    }
    base_fail_out_of_memory(error);
    meta_close(image);
    return NULL;
}

/* ---- What a definition may have one of ---- */

void meta_emit_only_child(meta_draft *draft, meta_token parent, meta_table table, const uint32_t *values)
{
    meta_draft_fill(draft, meta_draft_children(draft, parent, table, 1).first, values);
}

void meta_emit_flags(meta_draft *draft, meta_token row, meta_column column, uint32_t mask, uint32_t bits)
{
    meta_draft_cell(draft, row, column, (meta_cell(draft->image, row, column) & ~mask) | bits);
}

void meta_emit_constant(meta_draft *draft, meta_token parent, meta_element type, meta_blob value)
{
    meta_emit_only_child(draft, parent, META_TABLE_CONSTANT,
                         (uint32_t[]){type, 0, parent, meta_draft_blob(draft, value)});
    switch (meta_token_table(parent)) {
    case META_TABLE_FIELD: meta_emit_flags(draft, parent, META_FIELD_FLAGS, 0, META_FIELD_HAS_DEFAULT); break;
    case META_TABLE_PARAM: meta_emit_flags(draft, parent, META_PARAM_FLAGS, 0, META_PARAM_HAS_DEFAULT); break;
    default: meta_emit_flags(draft, parent, META_PROPERTY_FLAGS, 0, META_PROPERTY_HAS_DEFAULT);
    }
}

void meta_emit_marshalling(meta_draft *draft, meta_token parent, meta_blob descriptor)
{
    meta_emit_only_child(draft, parent, META_TABLE_FIELDMARSHAL,
                         (uint32_t[]){parent, meta_draft_blob(draft, descriptor)});
    if (meta_token_table(parent) == META_TABLE_FIELD)
        meta_emit_flags(draft, parent, META_FIELD_FLAGS, 0, META_FIELD_HAS_MARSHAL);
    else
        meta_emit_flags(draft, parent, META_PARAM_FLAGS, 0, META_PARAM_HAS_MARSHAL);
}

void meta_emit_field_data(meta_draft *draft, meta_token field, meta_blob data)
{
    meta_emit_only_child(draft, field, META_TABLE_FIELDRVA,
                         (uint32_t[]){meta_draft_data(draft, data), field});
    meta_emit_flags(draft, field, META_FIELD_FLAGS, 0, META_FIELD_HAS_RVA);
}

void meta_emit_import(meta_draft *draft, meta_token method, uint32_t flags, meta_blob library,
                      meta_blob entry_point)
{
    meta_token scope =
        meta_draft_reference(draft, META_TABLE_MODULEREF, (uint32_t[]){meta_draft_text(draft, library)});
    meta_emit_only_child(draft, method, META_TABLE_IMPLMAP,
                         (uint32_t[]){flags, method, meta_draft_text(draft, entry_point), scope});
    meta_emit_flags(draft, method, META_METHODDEF_FLAGS, 0, META_METHOD_PINVOKE);
}

bool meta_type_is_created(const meta_image *image, meta_token type)
{
    return !meta_is_emitted(image) || meta_get_fact(image, type, META_FACT_CREATED, 0);
}
