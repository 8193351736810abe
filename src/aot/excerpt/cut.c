/* Copying some bodies' part of a module's tables. Symbols and facts get new indexes; assemblies, signatures
 * and cells keep theirs. */
#include "aot/excerpt/excerpt.h"

typedef struct cutter {
    aot_module *module;
    const aot_catalogue *catalogue;
    const module_header *header;
    const uint32_t *words;
    bool *is_kept; /* By body. */
    /* By the source's index: the copy's plus one, or 0. */
    uint32_t *symbols, *facts;
    /* An excerpt is shipped with its assemblies. If those are the very ones that were compiled, it will never
     * need to check a body or to find something by name. */
    bool has_checks;
} cutter;

#define SOURCE(self, type, section, index) \
    (((const type *)((self)->words + (self)->header->section.offset))[index])

/* ---- Choosing ---- */

static void keep_with_callees(cutter *self, uint32_t root)
{
    aot_numbers pending = {0};
    BASE_PUSH(&self->module->scratch, pending, root);
    while (pending.count) {
        uint32_t index = BASE_POP(pending);
        if (self->is_kept[index]) continue;
        self->is_kept[index] = true;
        const aot_catalogue_entry *entry = &self->catalogue->entries[index];
        for (uint32_t i = 0; i < entry->callee_count; i++)
            BASE_PUSH(&self->module->scratch, pending, self->catalogue->callees[entry->first_callee + i]);
    }
}

static bool is_given(const cutter *self, uint32_t assembly)
{
    const aot_options *options = self->module->options;
    uint32_t name = SOURCE(self, module_assembly_record, assemblies, assembly).name;
    for (size_t i = 0; i < options->assembly_count; i++)
        if (strcmp(options->assemblies[i]->name, (const char *)(self->words + name)) == 0) return true;
    return false;
}

static void keep_all_that_can_run(cutter *self)
{
    bool *is_there = BASE_NEW_ARRAY(&self->module->scratch, bool, self->header->assemblies.count);
    for (uint32_t i = 0; i < self->header->assemblies.count; i++)
        is_there[i] = is_given(self, i);
    for (uint32_t i = 0; i < self->header->bodies.count; i++) {
        const uint32_t *needed = self->words + SOURCE(self, module_body_record, bodies, i).assemblies;
        bool can_run = true;
        for (uint32_t j = 1; j <= needed[0]; j++)
            can_run &= is_there[needed[j]];
        if (can_run) keep_with_callees(self, i);
    }
}

static void choose_bodies(cutter *self)
{
    aot_module *module = self->module;
    for (uint32_t i = 0; i < module->bodies.count; i++) {
        const module_body_record *body =
            module_body_for(self->catalogue->source, module->bodies.items[i]->method);
        if (body) keep_with_callees(self, (uint32_t)(body - &SOURCE(self, module_body_record, bodies, 0)));
    }
    if (module->options->keeps_every_body) keep_all_that_can_run(self);
    for (uint32_t i = 0; i < self->header->bodies.count; i++) {
        const module_body_record *body = &SOURCE(self, module_body_record, bodies, i);
        if (self->is_kept[i]) self->has_checks |= !module_body_is_unchanged(self->catalogue->source, body);
    }
}

/* ---- Symbols ---- */

static uint32_t copy_symbol(cutter *self, uint32_t index);

static uint32_t *read_list(const cutter *self, uint32_t offset, uint32_t *count)
{
    *count = self->words[offset];
    return base_arena_copy(&self->module->scratch, self->words + offset + 1, *count * sizeof *self->words);
}

static uint32_t copy_symbol_list(cutter *self, uint32_t offset)
{
    uint32_t count, *items = read_list(self, offset, &count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = copy_symbol(self, items[i]);
    return aot_add_list(self->module, items, count);
}

static uint32_t copy_name(cutter *self, uint32_t offset)
{
    module_name_record name = {0};
    if (self->has_checks) memcpy(&name, self->words + self->header->checks + offset, sizeof name);
    return aot_add_check_bytes(self->module, &name, sizeof name);
}

static uint32_t copy_symbol(cutter *self, uint32_t index)
{
    if (self->symbols[index]) return self->symbols[index] - 1;
    module_symbol_record symbol = SOURCE(self, module_symbol_record, symbols, index);
    bool has_subject = true;
    switch ((module_symbol_kind)symbol.kind) {
    case MODULE_SYMBOL_DEFINED:
    case MODULE_SYMBOL_METHOD:
    case MODULE_SYMBOL_FIELD:
        symbol.name = copy_name(self, symbol.name);
        has_subject = symbol.kind != MODULE_SYMBOL_DEFINED;
        break;
    case MODULE_SYMBOL_INSTANCE:
    case MODULE_SYMBOL_FUNCTION_POINTER:
    case MODULE_SYMBOL_METHOD_INSTANCE: symbol.detail = copy_symbol_list(self, symbol.detail); break;
    case MODULE_SYMBOL_STRING:
        symbol.detail =
            aot_add_bytes(self->module, self->words + symbol.detail, symbol.subject * sizeof(uint16_t));
        has_subject = false;
        break;
    case MODULE_SYMBOL_ROUTINE:
        symbol.detail = aot_add_string(self->module, (const char *)(self->words + symbol.detail));
        has_subject = false;
        break;
    case MODULE_SYMBOL_PLACEHOLDER: has_subject = false; break;
    case MODULE_SYMBOL_VECTOR:
    case MODULE_SYMBOL_ARRAY:
    case MODULE_SYMBOL_POINTER:
    case MODULE_SYMBOL_BYREF:
    case MODULE_SYMBOL_ARRAY_METHOD:
    case MODULE_SYMBOL_ADAPTER:
    case MODULE_SYMBOL_UNMANAGED_CALL:
    case MODULE_SYMBOL_HANDLE:
    case MODULE_SYMBOL_TYPE_OBJECT:
    case MODULE_SYMBOL_INITIALIZED:
    case MODULE_SYMBOL_CODE:
    case MODULE_SYMBOL_STATIC: break;
    }
    if (has_subject) symbol.subject = copy_symbol(self, symbol.subject);
    self->symbols[index] = aot_add_symbol(self->module, symbol) + 1;
    return self->symbols[index] - 1;
}

/* ---- Bodies ---- */

static uint32_t copy_fact(cutter *self, uint32_t index)
{
    if (self->facts[index]) return self->facts[index] - 1;
    module_fact_record fact = SOURCE(self, module_fact_record, facts, index);
    fact.subject = copy_symbol(self, fact.subject);
    fact.class = copy_symbol(self, fact.class);
    BASE_PUSH(&self->module->arena, self->module->facts, fact);
    return (self->facts[index] = self->module->facts.count) - 1;
}

static uint32_t copy_facts(cutter *self, uint32_t offset)
{
    uint32_t count = 0,
             *items = self->has_checks ? read_list(self, self->header->checks + offset, &count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        items[i] = copy_fact(self, items[i] >> 1) << 1 | (items[i] & MODULE_SOFT_FACT);
    return aot_add_check_list(self->module, items, count);
}

static uint32_t copy_cells(cutter *self, uint32_t offset)
{
    uint32_t count, *items = read_list(self, offset, &count);
    for (uint32_t i = 0; i < count; i++)
        if (items[i] != MODULE_NO_SYMBOL)
            items[i] = copy_symbol(self, items[i] >> 1) << 1 | (items[i] & MODULE_LAZY_CELL);
    return aot_add_list(self->module, items, count);
}

static uint32_t copy_inlined(cutter *self, uint32_t offset, size_t size)
{
    module_inlined_record *records = base_arena_copy(&self->module->scratch, self->words + offset, size);
    for (size_t i = 0; i < size / sizeof *records; i++)
        records[i].method = copy_symbol(self, records[i].method);
    return aot_add_bytes(self->module, records, size);
}

static aot_body *copy_body(cutter *self, uint32_t index)
{
    aot_module *module = self->module;
    const aot_catalogue_entry *entry = &self->catalogue->entries[index];
    module_body_record record = SOURCE(self, module_body_record, bodies, index);
    if (!self->has_checks) record.flags |= MODULE_BODY_UNCHECKED;
    record.method = copy_symbol(self, record.method);
    record.assemblies =
        aot_add_list(module, self->words + record.assemblies + 1, self->words[record.assemblies]);
    record.facts = copy_facts(self, record.facts);
    record.symbols = copy_cells(self, record.symbols);
    record.sites = aot_add_bytes(module, self->words + record.sites, entry->array_sizes.sites);
    record.inlined = copy_inlined(self, record.inlined, entry->array_sizes.inlined);
    record.clauses = aot_add_bytes(module, self->words + record.clauses, entry->array_sizes.clauses);

    aot_body *body = BASE_NEW(&module->arena, aot_body);
    *body = (aot_body){.identifier = self->catalogue->names + entry->identifier,
                       .unit_name = self->catalogue->names + entry->unit_name,
                       .filter_count = entry->filter_count,
                       .record = record};
    return body;
}

/* A unit keeps all of its cells, which take no room in the file. */
static void copy_unit(cutter *self, module_unit_record source)
{
    aot_module *module = self->module;
    module_unit_record unit = {.first_body = module->bodies.count, .cell_count = source.cell_count};
    for (uint32_t i = source.first_body; i < source.first_body + source.body_count; i++) {
        if (!self->is_kept[i]) continue;
        base_arena_reset(&module->scratch);
        aot_body *body = copy_body(self, i);
        body->record.unit = (uint16_t)module->units.count;
        BASE_PUSH(&module->arena, module->bodies, body);
        unit.body_count++;
    }
    if (unit.body_count) BASE_PUSH(&module->arena, module->units, unit);
}

void aot_cut(aot_module *module, const aot_catalogue *catalogue)
{
    const module_header *header = module_tables_of(catalogue->source);
    cutter self = {module,
                   catalogue,
                   header,
                   (const uint32_t *)header,
                   .is_kept = BASE_NEW_ARRAY(&module->arena, bool, header->bodies.count),
                   .symbols = BASE_NEW_ARRAY(&module->arena, uint32_t, header->symbols.count),
                   .facts = BASE_NEW_ARRAY(&module->arena, uint32_t, header->facts.count)};
    choose_bodies(&self);
    module->bodies.count = 0;
    for (uint32_t i = 0; i < header->units.count; i++)
        copy_unit(&self, SOURCE(&self, module_unit_record, units, i));
    for (uint32_t i = 0; i < header->assemblies.count; i++) {
        module_assembly_record record = SOURCE(&self, module_assembly_record, assemblies, i);
        record.name = aot_add_string(module, (const char *)(self.words + record.name));
        BASE_PUSH(&module->arena, module->assembly_records, record);
    }
}
