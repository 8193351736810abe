/* The #line directives by which a debugger or profiler of C shows C# lines. They reach an object only with
 * its debug information. Otherwise they must not tell two files apart, or an edit to a comment would compile
 * them again.
 *
 * GCC copies the current file's name into its assembly code around each asm statement, and escapes nothing.
 * So no name may have a quote, a backslash or a line end, and the C file's own folder is kept out of it. */
#include "aot/writer.h"
#include "vm/loader/symbols.h"

#include <string.h>

#define DIRECTIVE "#line "

typedef struct source_line {
    uint32_t il_offset, line;
    const char *file; /* As a C literal. */
} source_line;

/* By rising offset. */
typedef struct method_lines {
    meta_token token;
    BASE_VECTOR(source_line) lines;
    base_arena *arena;
} method_lines;

static const char *file_literal(method_lines *self, const meta_pdb *pdb, uint32_t document)
{
    base_text path = {0}, literal = {0};
    meta_pdb_document_path(pdb, document, &path);
    for (char *at = path.data; at && *at; at++) {
        if (*at == '\\') *at = '/';
        if (*at == '"' || (uint8_t)*at < ' ') *at = '_';
    }
    base_text_append_c_string(&literal, base_text_string(&path));
    base_text_free(&path);
    const char *copy = literal.failed ? NULL : base_arena_copy_string(self->arena, literal.data);
    base_text_free(&literal);
    return copy;
}

static void read_lines(void *context, const meta_pdb *pdb)
{
    method_lines *self = context;
    uint32_t document = 0;
    const char *file = NULL;
    for (meta_point_walk walk = meta_pdb_points(pdb, self->token); meta_next_point(&walk);) {
        if (!walk.point.line || walk.point.line > INT32_MAX / 2) continue;
        if (walk.point.document != document) file = file_literal(self, pdb, document = walk.point.document);
        if (file)
            BASE_PUSH(self->arena, self->lines, (source_line){walk.point.il_offset, walk.point.line, file});
    }
}

static const source_line *line_at(aot_module *module, ir_site site)
{
    const vm_method *method = site.frame->method;
    if (method->kind != VM_METHOD_IL || method->module->assembly->is_framework) return NULL;
    method_lines *known = base_map_get(&module->lines_of, (uintptr_t)method->definition);
    if (!known) {
        known = BASE_NEW(&module->arena, method_lines);
        *known = (method_lines){method->token, .arena = &module->arena};
        aot_must(module, base_map_put(&module->lines_of, (uintptr_t)method->definition, known));
        vm_assembly_with_pdb(method->module->assembly, read_lines, known);
    }
    uint32_t low = 0, high = known->lines.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(known->lines.items[middle].il_offset <= site.il_offset ? &low : &high) = middle;
    }
    return high ? &known->lines.items[low] : NULL;
}

void aot_mark_line(aot_writer *self)
{
    if (!self->function) return;
    const source_line *found = NULL;
    ir_site site = self->instruction ? self->instruction->site : (ir_site){self->function->root, 0};
    for (; site.frame && !found; site = site.frame->caller)
        found = line_at(self->module, site);
    if (!found) return;
    base_text *text = &self->module->text;
    bool names_file = found->file != self->marked_file;
    base_text_printf(text, DIRECTIVE "%u%s%s\n", found->line, names_file ? " " : "",
                     names_file ? found->file : "");
    self->marked_file = found->file;
}

const char *aot_start_lines(aot_module *module, const char *name, const char *text)
{
    return base_arena_printf(&module->arena, DIRECTIVE "2 \"%s\"\n%s", name, text);
}

void aot_end_lines(aot_module *module, const char *code)
{
    if (strstr(code, DIRECTIVE)) base_text_append(&module->text, DIRECTIVE "1 \"<generated>\"\n");
}

/* The length of the first line, with its end. */
static size_t take_line(const char *text, bool *is_directive)
{
    *is_directive = base_after_prefix(text, DIRECTIVE) != NULL;
    size_t length = strcspn(text, "\n");
    return length + (text[length] != '\0');
}

size_t aot_size_without_lines(const char *text)
{
    size_t size = 0;
    bool is_directive;
    for (size_t length; (length = take_line(text, &is_directive)); text += length)
        if (!is_directive) size += length;
    return size;
}

void aot_fingerprint_without_lines(base_fingerprint *whole, const char *text)
{
    bool is_directive;
    for (size_t length; (length = take_line(text, &is_directive)); text += length)
        if (!is_directive) base_fingerprint_add_bytes(whole, text, length);
}
