/* Sorting bodies into C files. A file's text depends only on its own bodies, and where files are cut depends
 * on the names near the cut, so an edit changes few of them. All that is numbered across the module is in two
 * more files, which are quick to compile. */
#include "aot/module.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* In bytes of C. Past the first, a file ends before one name in NAMES_PER_CUT. Starting on a file takes GCC
 * as long as 15 KB of it do. */
enum {
    SMALLEST_UNIT = 256 << 10,
    LARGEST_UNIT = 448 << 10,
    NAMES_PER_CUT = 16,
};

/* What one file has declared so far. */
typedef struct declared {
    aot_module *module;
    BASE_VECTOR(uintptr_t) items; /* Bodies, signatures, and the sizes of structs. */
} declared;

static bool is_new(declared *self, uintptr_t item)
{
    for (uint32_t i = 0; i < self->items.count; i++)
        if (self->items.items[i] == item) return false;
    return BASE_PUSH(&self->module->scratch, self->items, item);
}

static void declare_struct(declared *self, uint32_t words)
{
    if (is_new(self, words)) base_text_printf(&self->module->text, "DECLARE_STRUCT(%u);\n", words);
}

static void declare_signature(declared *self, const aot_signature *signature)
{
    aot_module *module = self->module;
    if (!is_new(self, (uintptr_t)signature)) return;
    if (signature->result.kind == IR_STRUCT) declare_struct(self, signature->result.words);
    for (uint32_t i = 0; i < signature->count; i++)
        if (signature->parameters[i].kind == IR_STRUCT) declare_struct(self, signature->parameters[i].words);
    base_text_append(&module->text, "typedef ");
    aot_print_head(module, &module->text, signature,
                   base_arena_printf(&module->scratch, "code_%s", signature->name));
    base_text_printf(&module->text, ";\nINTERNAL code_%s %s_leave_%s, %s_relay_%s;\n", signature->name,
                     module->prefix, signature->name, module->prefix, signature->name);
}

static void declare_body(declared *self, const aot_body *body)
{
    declare_signature(self, body->signature);
    if (is_new(self, (uintptr_t)body))
        base_text_printf(&self->module->text, "INTERNAL code_%s %s;\n", body->signature->name,
                         body->identifier);
}

static declared start_file(aot_module *module)
{
    base_arena_reset(&module->scratch);
    base_text_append(&module->text, "/* Part of a native module. Written by 'graft aot': do not edit. */\n"
                                    "#include \"graft_native.h\"\n\n");
    return (declared){.module = module};
}

static void end_file(aot_module *module, const char *suffix, aot_file_kind kind)
{
    const char *name = base_arena_printf(&module->arena, "%s_%s.c", module->name, suffix);
    aot_file file = {name, aot_start_lines(module, name, aot_take_text(module, &module->scratch)), kind};
    BASE_PUSH(&module->arena, module->files, file);
}

/* ---- Units ---- */

static const char *unit_suffix(aot_module *module, const module_unit_record *unit)
{
    uint64_t hash = base_hash_string(module->bodies.items[unit->first_body]->name);
    return base_arena_printf(&module->scratch, "%012" PRIx64, hash >> 16);
}

static void print_cells(aot_module *module, module_unit_record *unit, aot_body *const *bodies)
{
    base_text_append(&module->text, "\nINTERNAL struct {\n");
    for (uint32_t i = 0; i < unit->body_count; i++) {
        bodies[i]->record.first_cell = unit->cell_count;
        if (!(bodies[i]->record.flags & MODULE_BODY_OWNS_CELLS)) continue;
        base_text_printf(&module->text, "    module_word %s[%u];\n", bodies[i]->identifier,
                         bodies[i]->cell_count);
        unit->cell_count += bodies[i]->cell_count;
    }
    base_text_printf(&module->text, "    module_word end;\n} %s_cells;\n#define own %s_cells\n",
                     bodies[0]->unit_name, bodies[0]->unit_name);
}

static void declare_filters(aot_module *module, const aot_body *body)
{
    for (uint32_t i = 1; i <= body->filter_count; i++)
        base_text_printf(&module->text, "INTERNAL module_filter %s_filter%u;\n", body->identifier, i);
}

/* The module_unit is called by the unit's name and the suffix. */
static void print_unit(aot_module *module, const module_unit_record *unit, const char *suffix)
{
    base_text *text = &module->text;
    aot_body *const *bodies = module->bodies.items + unit->first_body;
    const char *name = bodies[0]->unit_name;
    base_text_printf(text, "\nstatic module_code *%s_function(uint32_t index)\n{\n    switch (index) {\n",
                     name);
    for (uint32_t i = 0, index = 0; i < unit->body_count; i++) {
        bodies[i]->record.function = index;
        base_text_printf(text, "    case %u: return (module_code *)%s;\n", index++, bodies[i]->identifier);
        for (uint32_t j = 1; j <= bodies[i]->filter_count; j++)
            base_text_printf(text, "    case %u: return (module_code *)%s_filter%u;\n", index++,
                             bodies[i]->identifier, j);
    }
    base_text_append(text, "    default: return NULL;\n    }\n}\n\n");
    base_text_printf(text, "INTERNAL const module_unit %s%s = {(module_word *)&%s_cells, %s_function};\n",
                     name, suffix, name, name);
}

static void write_unit(aot_module *module, module_unit_record unit)
{
    aot_body *const *bodies = module->bodies.items + unit.first_body;
    declared seen = start_file(module);
    const char *name = base_arena_printf(&module->arena, "%s_%s", module->prefix, unit_suffix(module, &unit));
    for (uint32_t i = 0; i < unit.body_count; i++) {
        aot_body *body = bodies[i];
        body->unit_name = name;
        body->record.unit = (uint16_t)module->units.count;
        declare_body(&seen, body);
        declare_filters(module, body);
        for (uint32_t j = 0; j < body->callees.count; j++)
            declare_body(&seen, body->callees.items[j]);
        for (uint32_t j = 0; j < body->signatures.count; j++)
            declare_signature(&seen, body->signatures.items[j]);
        for (uint32_t j = 0; j < body->struct_sizes.count; j++)
            declare_struct(&seen, body->struct_sizes.items[j]);
    }
    print_cells(module, &unit, bodies);
    for (uint32_t i = 0; i < unit.body_count; i++)
        base_text_printf(&module->text, "\n%s", bodies[i]->code);
    print_unit(module, &unit, "");
    end_file(module, unit_suffix(module, &unit), bodies[0]->kind);
    BASE_PUSH(&module->arena, module->units, unit);
}

/* ---- The module's own files ---- */

static void print_tables(aot_module *module)
{
    enum {
        BYTES_PER_LINE = 32
    };
    const uint8_t *bytes = (const uint8_t *)module->words.all.items;
    size_t size = module->words.all.count * sizeof *module->words.all.items;
    base_text_printf(&module->text, "INTERNAL _Alignas(8) const char graft_tables_%s[] =", module->prefix);
    for (size_t i = 0; i < size; i++) {
        if (i % BYTES_PER_LINE == 0) base_text_append(&module->text, i ? "\"\n    \"" : "\n    \"");
        base_text_append_char(&module->text, '\\');
        for (int shift = bytes[i] >= 0100 ? 6 : bytes[i] >= 010 ? 3 : 0; shift >= 0; shift -= 3)
            base_text_append_char(&module->text, (char)('0' + (bytes[i] >> shift & 7)));
    }
    base_text_append(&module->text, "\";\n\n");
}

static void write_thunks(aot_module *module)
{
    base_text *text = &module->text;
    declared seen = start_file(module);
    for (uint32_t i = 0; i < module->signatures.count; i++)
        declare_signature(&seen, module->signatures.items[i]);
    base_text_append(text, "\nstatic const module_runtime *runtime;\n\n");
    for (uint32_t i = 0; i < module->signatures.count; i++)
        aot_print_thunks(module, text, module->signatures.items[i]);
    base_text_append(text, "static module_code *thunk(uint32_t signature)\n{\n    switch (signature) {\n");
    for (uint32_t i = 0; i < module->signatures.count; i++)
        if (module->signatures.items[i]->is_entered)
            base_text_printf(text, "    case %u: return (module_code *)enter_%s;\n", i,
                             module->signatures.items[i]->name);
    base_text_append(text, "    default: return NULL;\n    }\n}\n\n"
                           "static module_code *way_out(uint32_t signature)\n{\n    switch (signature) {\n");
    for (uint32_t i = 0; i < module->signatures.count; i++)
        if (module->signatures.items[i]->has_code_cell)
            base_text_printf(text, "    case %u: return (module_code *)%s_leave_%s;\n", i, module->prefix,
                             module->signatures.items[i]->name);
    base_text_printf(text, "    default: return NULL;\n    }\n}\n\nDEFINE_CONTENTS(%s)\n", module->prefix);
    end_file(module, "thunks", AOT_FILE_CODE);
}

static const char *unit_name(const aot_module *module, uint32_t index)
{
    return module->bodies.items[module->units.items[index].first_body]->unit_name;
}

/* `suffix` is as for print_unit. */
static void write_tables(aot_module *module, const char *suffix)
{
    base_text *text = &module->text;
    aot_finish_tables(module);
    start_file(module);
    print_tables(module);
    for (uint32_t i = 0; i < module->units.count; i++)
        base_text_printf(text, "extern INTERNAL const module_unit %s%s;\n", unit_name(module, i), suffix);
    base_text_printf(text, "\nINTERNAL const module_unit *const graft_units_%s[] = {\n", module->prefix);
    for (uint32_t i = 0; i < module->units.count; i++)
        base_text_printf(text, "    &%s%s,\n", unit_name(module, i), suffix);
    base_text_append(text, "    NULL,\n};\n");
    end_file(module, "module", AOT_FILE_DATA);
}

/* The only file that tells which Graft wrote the module. It comes last, so that an interrupted build does not
 * vouch for old files. */
static void write_stamp(aot_module *module)
{
    start_file(module);
    base_text_printf(&module->text, "REQUIRE_TARGET(%d, %d, \"%s\")\n", (int)module->target->system,
                     (int)module->target->architecture, module->target->runtime_identifier);
    base_text_printf(&module->text, "DEFINE_IMAGE(%s, %s, 0x%016" PRIx64 "U, 0x%016" PRIx64 "U)\n",
                     module->name, module->prefix, module_runtime_identity.low, module_runtime_identity.high);
    end_file(module, "stamp", AOT_FILE_DATA);
}

/* ---- Cutting ---- */

/* Of the hashes of the names of the assemblies, outside the framework, that a method's name mentions. */
typedef struct mentioned {
    uint64_t least, greatest;
} mentioned;

static void mention(vm_assembly *assembly, void *context)
{
    mentioned *self = context;
    if (assembly->is_framework) return;
    self->least = BASE_MIN(self->least, base_hash_string(assembly->name));
    self->greatest = BASE_MAX(self->greatest, base_hash_string(assembly->name));
}

/* A package's files hold none of the app's code, not even the package's generic code over the app's structs.
 */
static uint64_t group_of(const aot_body *body)
{
    mentioned names = {UINT64_MAX, 0};
    module_method_assemblies(body->method, mention, &names);
    return base_hash_combine(base_hash_combine(names.least, names.greatest), body->kind);
}

static int compare_bodies(const void *first, const void *second)
{
    const aot_body *a = *(aot_body *const *)first, *b = *(aot_body *const *)second;
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    return strcmp(a->name, b->name);
}

void aot_write_files(aot_module *module)
{
    aot_body **bodies = module->bodies.items;
    uint32_t count = module->bodies.count;
    for (uint32_t i = 0; i < count; i++)
        bodies[i]->group = group_of(bodies[i]);
    if (count) qsort(bodies, count, sizeof(aot_body *), compare_bodies);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        size_t size = 0;
        do
            size += aot_size_without_lines(bodies[end++]->code);
        while (end < count && size < LARGEST_UNIT && bodies[end]->group == bodies[first]->group &&
               (size < SMALLEST_UNIT || base_hash_string(bodies[end]->name) % NAMES_PER_CUT));
        write_unit(module, (module_unit_record){.first_body = first, .body_count = end - first});
    }
    write_thunks(module);
    aot_describe_assemblies(module);
    write_tables(module, "");
    write_stamp(module);
}

void aot_write_cut_files(aot_module *module)
{
    start_file(module);
    for (uint32_t i = 0; i < module->bodies.count; i++) {
        base_text_printf(&module->text, "INTERNAL module_code %s;\n", module->bodies.items[i]->identifier);
        declare_filters(module, module->bodies.items[i]);
    }
    for (uint32_t i = 0; i < module->units.count; i++) {
        base_text_printf(&module->text, "\nextern INTERNAL module_word %s_cells[];\n", unit_name(module, i));
        print_unit(module, &module->units.items[i], "_cut");
    }
    end_file(module, "units", AOT_FILE_DATA);
    write_tables(module, "_cut");
    write_stamp(module);
}
