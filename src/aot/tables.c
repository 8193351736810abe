/* Filling the tables of module/format.h. */
#include "aot/module.h"
#include "base/hash.h"
#include "compiler/fingerprint.h"
#include "metadata/lookup.h"
#include "module/identity.h"
#include "vm/exceptions/exception.h"
#include "vm/objects/object.h"

#include <stdlib.h>
#include <string.h>

/* ---- Words ---- */

/* Bytes that are in a table already. */
typedef struct run {
    const void *bytes;
    size_t size;
    uint32_t place;
} run;

static bool runs_match(const void *item, const void *key)
{
    const run *a = item, *b = key;
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

/* Gives the place of an equal run, or else notes and returns `place`. */
static uint32_t intern(aot_module *module, base_table *table, const void *bytes, size_t size, uint32_t place)
{
    uint64_t hash = base_hash_bytes(bytes, size);
    run *found = base_table_find(table, hash, runs_match, &(run){bytes, size, 0});
    if (found) return found->place;
    found = BASE_NEW(&module->arena, run);
    *found = (run){base_arena_copy(&module->arena, bytes, size), size, place};
    aot_must(module, base_table_insert(table, hash, found));
    return place;
}

static uint32_t append(aot_module *module, aot_words *part, const void *bytes, size_t size)
{
    uint32_t offset = part->all.count, count = (uint32_t)((size + 3) / 4);
    if (!size) return offset;
    BASE_RESERVE(&module->arena, part->all, (size_t)offset + count);
    part->all.items[offset + count - 1] = 0;
    memcpy(part->all.items + offset, bytes, size);
    part->all.count += count;
    return offset;
}

static uint32_t add_bytes(aot_module *module, aot_words *part, const void *bytes, size_t size)
{
    if (!size) return 0;
    uint32_t offset = intern(module, &part->runs, bytes, size, part->all.count);
    return offset == part->all.count ? append(module, part, bytes, size) : offset;
}

uint32_t aot_add_bytes(aot_module *module, const void *bytes, size_t size)
{
    return add_bytes(module, &module->words, bytes, size);
}

uint32_t aot_add_check_bytes(aot_module *module, const void *bytes, size_t size)
{
    return add_bytes(module, &module->checks, bytes, size);
}

uint32_t aot_add_string(aot_module *module, const char *string)
{
    return aot_add_bytes(module, string, strlen(string) + 1);
}

static uint32_t add_list(aot_module *module, aot_words *part, const uint32_t *items, uint32_t count)
{
    uint32_t *list = BASE_NEW_ARRAY(&module->scratch, uint32_t, count + 1);
    list[0] = count;
    if (count) memcpy(list + 1, items, count * sizeof *items);
    return add_bytes(module, part, list, (count + 1) * sizeof *list);
}

uint32_t aot_add_list(aot_module *module, const uint32_t *items, uint32_t count)
{
    return add_list(module, &module->words, items, count);
}

uint32_t aot_add_check_list(aot_module *module, const uint32_t *items, uint32_t count)
{
    return add_list(module, &module->checks, items, count);
}

uint16_t aot_assembly_index(aot_module *module, vm_assembly *assembly)
{
    for (uint32_t i = 0; i < module->assemblies.count; i++)
        if (module->assemblies.items[i] == assembly) return (uint16_t)i;
    if (module->assemblies.count == UINT16_MAX) aot_refuse(module, "the module has too many assemblies");
    BASE_PUSH(&module->arena, module->assemblies, assembly);
    return (uint16_t)(module->assemblies.count - 1);
}

void aot_start_tables(aot_module *module)
{
    append(module, &module->words, &(module_header){0}, sizeof(module_header));
    aot_assembly_index(module, vm_corelib());
}

/* ---- Symbols ---- */

uint32_t aot_add_symbol(aot_module *module, module_symbol_record record)
{
    uint32_t index = intern(module, &module->symbol_table, &record, sizeof record, module->symbols.count);
    if (index == module->symbols.count) BASE_PUSH(&module->arena, module->symbols, record);
    return index;
}

static module_symbol_record over(aot_module *module, module_symbol_kind kind, uint32_t subject)
{
    return (module_symbol_record){
        .kind = (uint8_t)kind, .is_shared = module->symbols.items[subject].is_shared, .subject = subject};
}

uint32_t aot_derived_symbol(aot_module *module, module_symbol_kind kind, uint32_t subject)
{
    return aot_add_symbol(module, over(module, kind, subject));
}

uint32_t aot_code_symbol(aot_module *module, vm_method *method, aot_signature *signature)
{
    module_symbol_record record = over(module, MODULE_SYMBOL_CODE, aot_method_symbol(module, method));
    record.detail = signature->index;
    signature->has_code_cell = true;
    return aot_add_symbol(module, record);
}

static module_symbol_record with_classes(aot_module *module, module_symbol_record record,
                                         vm_class *const *classes, uint32_t count)
{
    uint32_t *items = BASE_NEW_ARRAY(&module->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = aot_class_symbol(module, classes[i]);
        record.is_shared |= module->symbols.items[items[i]].is_shared;
    }
    record.detail = aot_add_list(module, items, count);
    return record;
}

static module_symbol_record with_row(aot_module *module, module_symbol_record record, vm_module *home,
                                     meta_token row)
{
    record.small = aot_assembly_index(module, home->assembly);
    record.detail = row;
    module_name_record name = {module_hash_of(module_stable_name(home, row)),
                               ir_fingerprint_simple_name(meta_name(home->image, row))};
    aot_must(module, !module_hash_is_zero(name.full));
    record.name = aot_add_check_bytes(module, &name, sizeof name);
    return record;
}

static module_symbol_record with_small(module_symbol_record record, unsigned small)
{
    record.small = (uint16_t)small;
    return record;
}

static module_symbol_record describe_signature(aot_module *module, const vm_signature *signature)
{
    module_symbol_record record =
        over(module, MODULE_SYMBOL_FUNCTION_POINTER, aot_class_symbol(module, signature->result));
    record.small = signature->convention | (signature->has_this ? MODULE_HAS_THIS : 0);
    return with_classes(module, record, signature->parameters, signature->count);
}

static module_symbol_record describe_class(aot_module *module, vm_class *class)
{
    switch ((vm_class_kind) class->kind) {
    case VM_CLASS_DEFINED:
        return with_row(module, (module_symbol_record){.kind = MODULE_SYMBOL_DEFINED}, class->module,
                        class->token);
    case VM_CLASS_INSTANCE:
        return with_classes(module,
                            over(module, MODULE_SYMBOL_INSTANCE, aot_class_symbol(module, class->definition)),
                            class->arguments->items, class->arguments->count);
    case VM_CLASS_VECTOR: return over(module, MODULE_SYMBOL_VECTOR, aot_class_symbol(module, class->element));
    case VM_CLASS_ARRAY:
        return with_small(over(module, MODULE_SYMBOL_ARRAY, aot_class_symbol(module, class->element)),
                          class->rank);
    case VM_CLASS_POINTER:
        return over(module, MODULE_SYMBOL_POINTER, aot_class_symbol(module, class->element));
    case VM_CLASS_BYREF: return over(module, MODULE_SYMBOL_BYREF, aot_class_symbol(module, class->element));
    case VM_CLASS_FUNCTION_POINTER: return describe_signature(module, class->signature);
    case VM_CLASS_PLACEHOLDER:
        return (module_symbol_record){
            .kind = MODULE_SYMBOL_PLACEHOLDER, .is_shared = true, .small = class->position};
    case VM_CLASS_PARAMETER: break;
    }
    aot_refuse(module, "it names a generic parameter of something else");
}

/* The stub of an unmanaged `calli` takes the function before its other parameters. */
static module_symbol_record describe_unmanaged_call(aot_module *module, const vm_method *stub)
{
    const vm_signature *signature = stub->signature;
    module_symbol_record type =
        over(module, MODULE_SYMBOL_FUNCTION_POINTER, aot_class_symbol(module, signature->result));
    type = with_classes(module, with_small(type, signature->convention), signature->parameters + 1,
                        signature->count - 1U);
    return with_small(over(module, MODULE_SYMBOL_UNMANAGED_CALL, aot_add_symbol(module, type)),
                      aot_assembly_index(module, stub->module->assembly));
}

static module_symbol_record describe_method(aot_module *module, vm_method *method)
{
    if (method->kind == VM_METHOD_PINVOKE && !method->token) return describe_unmanaged_call(module, method);
    if (vm_method_is_adapter(method))
        return with_small(over(module, MODULE_SYMBOL_ADAPTER, aot_method_symbol(module, method->target)),
                          method->kind);
    uint32_t owner = aot_class_symbol(module, method->owner);
    for (uint32_t i = 0; vm_class_is_array(method->owner) && i < vm_class_method_count(method->owner); i++) {
        module_symbol_record record = over(module, MODULE_SYMBOL_ARRAY_METHOD, owner);
        record.detail = i;
        if (vm_class_method_at(method->owner, i, NULL) == method) return record;
    }
    if (!method->token) aot_refuse(module, "it calls a method that is made at run time");
    module_symbol_record record =
        with_row(module, over(module, MODULE_SYMBOL_METHOD, owner), method->module, method->token);
    if (!method->arguments || method->arguments == method->definition->arguments) return record;
    return with_classes(module, over(module, MODULE_SYMBOL_METHOD_INSTANCE, aot_add_symbol(module, record)),
                        method->arguments->items, method->arguments->count);
}

static uint32_t remember(aot_module *module, const void *subject, module_symbol_record record)
{
    uint32_t index = aot_add_symbol(module, record);
    aot_must(module, base_map_put(&module->symbol_of, (uintptr_t)subject, (void *)((uintptr_t)index + 1)));
    return index;
}

uint32_t aot_class_symbol(aot_module *module, vm_class *class)
{
    uintptr_t known = (uintptr_t)base_map_get(&module->symbol_of, (uintptr_t) class);
    return known ? (uint32_t)known - 1 : remember(module, class, describe_class(module, class));
}

uint32_t aot_method_symbol(aot_module *module, vm_method *method)
{
    uintptr_t known = (uintptr_t)base_map_get(&module->symbol_of, (uintptr_t)method);
    return known ? (uint32_t)known - 1 : remember(module, method, describe_method(module, method));
}

uint32_t aot_field_symbol(aot_module *module, const vm_field *field)
{
    module_symbol_record record = over(module, MODULE_SYMBOL_FIELD, aot_class_symbol(module, field->owner));
    return aot_add_symbol(module, with_row(module, record, field->module, field->token));
}

uint32_t aot_value_symbol(aot_module *module, const ir_value *value)
{
    switch (value->kind) {
    case IR_CLASS:
        return aot_derived_symbol(module, MODULE_SYMBOL_HANDLE, aot_class_symbol(module, value->class));
    case IR_METHOD: return aot_method_symbol(module, value->method);
    case IR_FIELD: return aot_field_symbol(module, value->field);
    case IR_STATIC:
        return aot_derived_symbol(module, MODULE_SYMBOL_STATIC, aot_field_symbol(module, value->field));
    case IR_TYPE_OBJECT:
        return aot_derived_symbol(module, MODULE_SYMBOL_TYPE_OBJECT, aot_class_symbol(module, value->class));
    case IR_ROUTINE:
        return aot_add_symbol(module,
                              (module_symbol_record){.kind = MODULE_SYMBOL_ROUTINE,
                                                     .detail = aot_add_string(module, value->routine->name)});
    case IR_STRING: {
        const obj_string *string = value->address;
        uint32_t units = aot_add_bytes(module, string->characters, string->length * sizeof(uint16_t));
        return aot_add_symbol(
            module,
            (module_symbol_record){.kind = MODULE_SYMBOL_STRING, .subject = string->length, .detail = units});
    }
    default: aot_refuse(module, "it holds an address in this process");
    }
}

/* ---- The sections ---- */

static module_section add_section(aot_module *module, const void *records, uint32_t count, size_t size)
{
    return (module_section){append(module, &module->words, records, count * size), count};
}

#define ADD_SECTION(module, vector) \
    add_section(module, (vector).items, (vector).count, sizeof *(vector).items)

void aot_describe_assemblies(aot_module *module)
{
    for (uint32_t i = 0; i < module->assemblies.count; i++) {
        const vm_assembly *assembly = module->assemblies.items[i];
        module_assembly_record record = {aot_add_string(module, assembly->name), assembly->is_framework,
                                         module_assembly_identity(assembly)};
        BASE_PUSH(&module->arena, module->assembly_records, record);
    }
}

static module_section add_bodies(aot_module *module)
{
    BASE_VECTOR(module_body_record) records = {0};
    for (uint32_t i = 0; i < module->bodies.count; i++)
        BASE_PUSH(&module->scratch, records, module->bodies.items[i]->record);
    return ADD_SECTION(module, records);
}

static module_section add_index(aot_module *module)
{
    uint32_t size = 1;
    while (size <= 2 * module->bodies.count)
        size *= 2;
    uint32_t *entries = BASE_NEW_ARRAY(&module->scratch, uint32_t, size);
    for (uint32_t i = 0; i < module->bodies.count; i++) {
        uint32_t at = module->bodies.items[i]->record.key;
        while (entries[at & (size - 1)])
            at++;
        entries[at & (size - 1)] = i + 1;
    }
    return add_section(module, entries, size, sizeof *entries);
}

/* For a generic definition, its instance over placeholders, whatever its constraints. */
static vm_class *over_references(aot_module *module, vm_class *class)
{
    if (!class->arguments) return class;
    vm_class **items = BASE_NEW_ARRAY(&module->scratch, vm_class *, class->arguments->count);
    for (uint32_t i = 0; i < class->arguments->count; i++)
        if (!(items[i] = vm_class_placeholder(i, NULL))) return NULL;
    const vm_class_list *arguments = vm_class_list_of(items, class->arguments->count, NULL);
    return arguments ? vm_class_instantiate(class, arguments, NULL) : NULL;
}

static module_section add_offsets(aot_module *module)
{
    BASE_VECTOR(module_offset_record) records = {0};
    for (uint32_t i = 0; i < module->assemblies.count; i++) {
        vm_assembly *assembly = module->assemblies.items[i];
        if (assembly->is_framework || !aot_is_given(module, assembly)) continue;
        for (uint32_t j = 0; j < vm_assembly_class_count(assembly); j++) {
            vm_class *class = vm_assembly_class_at(assembly, j, NULL);
            if (class) class = over_references(module, class);
            bool is_wanted = class && !vm_class_is(class, VM_CLASS_VALUE_TYPE) && vm_class_load(class, NULL);
            vm_exception_take();
            for (uint32_t k = 0; is_wanted && k < vm_class_field_count(class); k++) {
                const vm_field *field = vm_class_field_at(class, k);
                if (field->kind == VM_FIELD_INSTANCE)
                    BASE_PUSH(&module->scratch, records,
                              ((module_offset_record){module_field_key(field), field->offset}));
            }
        }
    }
    if (records.count)
        qsort(records.items, records.count, sizeof *records.items, module_compare_offset_records);
    return ADD_SECTION(module, records);
}

void aot_finish_tables(aot_module *module)
{
    module_header header = {0};
    while (base_target_at(header.target) != module->target)
        header.target++;
    header.symbols = ADD_SECTION(module, module->symbols);
    header.assemblies = ADD_SECTION(module, module->assembly_records);
    header.units = ADD_SECTION(module, module->units);
    header.bodies = add_bodies(module);
    header.offsets = add_offsets(module);
    header.index = add_index(module);
    header.facts = ADD_SECTION(module, module->facts);
    header.checks = ADD_SECTION(module, module->checks.all).offset;
    header.size = module->words.all.count;
    memcpy(header.magic, MODULE_TABLES_MAGIC, sizeof header.magic);
    memcpy(module->words.all.items, &header, sizeof header);
}
