#include "debug/profile/crash.h"

#include "corelib/reflection/patch.h"
#include "debug/profile/frames.h"
#include "metadata/amendments.h"
#include "metadata/lookup.h"
#include "vm/loader/symbols.h"
#include "vm/types/name.h"

enum {
    LONGEST_TEXT = 768 /* A signal's stack may be small. */
};

typedef struct line_search {
    meta_token token;
    uint32_t il_offset;
    uint32_t line;
    base_text file;
} line_search;

static void find_line(void *context, const meta_pdb *pdb)
{
    line_search *self = context;
    meta_sequence_point found = {0};
    for (meta_point_walk walk = meta_pdb_points(pdb, self->token);
         meta_next_point(&walk) && walk.point.il_offset <= self->il_offset;)
        if (walk.point.line) found = walk.point;
    self->line = found.line;
    if (found.line) meta_pdb_document_path(pdb, found.document, &self->file);
}

/* Only the first build's symbols and the latest's are kept. */
static void search_symbols(line_search *self, const vm_module *module, uint32_t edition)
{
    const meta_patched_body *patched = meta_patched_body_of(module->image, self->token);
    obj_object **place = BASE_LOAD_ACQUIRE(&module->assembly->patch_symbols);
    const corelib_patch_symbols *latest = place ? (corelib_patch_symbols *)BASE_LOAD_ACQUIRE(place) : NULL;
    uint32_t row = meta_token_row(self->token);
    bool is_in_latest = latest && latest->pdb && row < latest->tokens->length &&
                        ((const meta_token *)latest->tokens->data)[row];
    if (is_in_latest && (!patched || edition >= patched->edition)) {
        self->token = ((const meta_token *)latest->tokens->data)[row];
        meta_pdb_borrow(latest->pdb->data, latest->pdb->length, find_line, self);
    } else if (!patched || edition < patched->first_edition) {
        vm_assembly_with_pdb(module->assembly, find_line, self);
    }
}

typedef struct reporter {
    debug_crash_visitor *visit;
    void *context;
} reporter;

static bool report_call(void *context, const debug_call *call)
{
    const reporter *self = context;
    char name_buffer[LONGEST_TEXT], file_buffer[LONGEST_TEXT];
    base_text name = base_text_in(name_buffer, sizeof name_buffer);
    line_search search = {.il_offset = call->il_offset,
                          .file = base_text_in(file_buffer, sizeof file_buffer)};
    const vm_module *module =
        call->method ? call->method->module : module_call_definition(&call->native, &search.token);
    if (!module) return true;
    if (call->method) {
        search.token = call->method->token;
        vm_method_print(&name, call->method);
    } else {
        vm_definition_print(&name, module->image, search.token);
    }
    bool has_offset = call->il_offset != MODULE_UNKNOWN_OFFSET;
    if (has_offset && search.token) search_symbols(&search, module, call->edition);
    debug_crash_frame frame = {name_buffer,
                               module->assembly->name,
                               file_buffer,
                               search.line,
                               has_offset ? (int32_t)call->il_offset : -1,
                               search.token,
                               call->is_native};
    return self->visit(self->context, &frame);
}

void debug_crash_frames(const void *system_context, debug_crash_visitor *visit, void *context)
{
    base_crash_context crash = base_crash_context_of(system_context);
    debug_walk_crashed_calls(&crash, report_call, &(reporter){visit, context});
}
