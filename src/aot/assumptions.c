/* Recording what a body assumed, and the assemblies on which that rests. If those are all unchanged when the
 * app runs, nothing else is checked, so none may be left out. */
#include "aot/module.h"
#include "base/hash.h"
#include "metadata/lookup.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/loader/module.h"

/* A set of assemblies that grows. */
typedef struct footing {
    aot_module *module;
    base_arena *arena;
    aot_numbers assemblies;
    BASE_VECTOR(vm_class *) definitions; /* Those whose bases and fields were visited. */
    bool is_all_framework;
} footing;

typedef struct fact {
    ir_assumption assumption;
    footing rests_on;
    uint32_t index;
    const aot_body *last_user;
    uint32_t place; /* Among the last user's facts. */
} fact;

static module_assembly_visitor rest_on;

/* An assembly that forwards types decides what the module's references to them mean. The framework's facades
 * are left out, or every start would load them all: a type that they stop leading to has left its assembly.
 */
static void rest_on_forwarders(footing *self, const vm_module *module)
{
    meta_range rows = meta_file_rows(module->image, META_TABLE_ASSEMBLYREF);
    for (meta_token row = rows.first; row < rows.end; row++) {
        vm_assembly *used = *vm_module_slot(module, row);
        if (used && !used->is_framework && meta_row_count(used->module->image, META_TABLE_EXPORTEDTYPE))
            rest_on(used, self);
    }
}

static void rest_on(vm_assembly *assembly, void *context)
{
    footing *self = context;
    uint32_t index = aot_assembly_index(self->module, assembly);
    self->is_all_framework &= assembly->is_framework;
    for (uint32_t i = 0; i < self->assemblies.count; i++)
        if (self->assemblies.items[i] == index) return;
    BASE_PUSH(self->arena, self->assemblies, index);
    if (!assembly->is_framework) rest_on_forwarders(self, assembly->module);
}

static void rest_on_class(footing *self, vm_class *class);

static void rest_on_classes(footing *self, const vm_class_list *list)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        rest_on_class(self, list->items[i]);
}

/* A class's layout, casts and dispatch depend on its ancestors, its interfaces and the structs in its fields,
 * which the code need not name. */
static void rest_on_make_up(footing *self, vm_class *definition)
{
    for (uint32_t i = 0; i < self->definitions.count; i++)
        if (self->definitions.items[i] == definition) return;
    BASE_PUSH(&self->module->scratch, self->definitions, definition);
    const vm_class_list *interfaces;
    if (!vm_class_load(definition, NULL) || !vm_class_interfaces(definition, &interfaces, NULL)) return;
    rest_on_classes(self, interfaces);
    if (definition->parent) rest_on_class(self, definition->parent);
    for (uint32_t i = 0; i < vm_class_field_count(definition); i++) {
        vm_field *field = vm_class_field_at(definition, i);
        vm_class *type = field->kind == VM_FIELD_INSTANCE ? vm_field_type(field, NULL) : NULL;
        if (type && vm_class_is(type, VM_CLASS_VALUE_TYPE)) rest_on_class(self, type);
    }
}

static void rest_on_class(footing *self, vm_class *class)
{
    if (vm_class_is_array(class)) rest_on_class(self, class->element);
    if (class->kind > VM_CLASS_INSTANCE) return;
    if (class->kind == VM_CLASS_INSTANCE) rest_on_classes(self, class->arguments);
    if (class->module->assembly == vm_corelib()) return;
    rest_on(class->module->assembly, self);
    rest_on_make_up(self, class->definition);
}

static bool is_about_class(const ir_assumption *assumption)
{
    return assumption->kind == IR_ASSUMES_CLASS || assumption->kind == IR_ASSUMES_CAST ||
           assumption->kind == IR_ASSUMES_CREATION || assumption->kind == IR_ASSUMES_BEHAVIOUR;
}

static void rest_on_names(footing *self, const ir_assumption *assumption)
{
    if (assumption->class) module_class_assemblies(assumption->class, rest_on, self);
    if (is_about_class(assumption))
        module_class_assemblies(assumption->subject, rest_on, self);
    else if (assumption->kind == IR_ASSUMES_FIELD)
        module_class_assemblies(((vm_field *)assumption->subject)->owner, rest_on, self);
    else
        module_method_assemblies(assumption->subject, rest_on, self);
}

static module_hash hash_fact(footing *self, const ir_assumption *assumption)
{
    base_fingerprint hash = module_fact_hash(assumption, rest_on, self);
    if (base_fingerprint_is_zero(hash)) aot_refuse(self->module, "something that it uses cannot be loaded");
    return module_hash_of(hash);
}

static module_fact_record describe_fact(aot_module *module, fact *self)
{
    const ir_assumption *assumption = &self->assumption;
    rest_on_names(&self->rests_on, assumption);
    bool is_patchable = !self->rests_on.is_all_framework;
    module_fact_record record = {.kind = assumption->kind, .hash = hash_fact(&self->rests_on, assumption)};
    if (assumption->class) rest_on_class(&self->rests_on, assumption->class);
    if (is_about_class(assumption)) {
        rest_on_class(&self->rests_on, assumption->subject);
        record.subject = aot_class_symbol(module, assumption->subject);
    } else if (assumption->kind == IR_ASSUMES_FIELD) {
        record.subject = aot_field_symbol(module, assumption->subject);
    } else {
        record.subject = aot_method_symbol(module, assumption->subject);
        if (is_patchable) record.trigger = module_fact_trigger(assumption->kind, assumption->subject);
    }
    vm_exception_take();
    record.class = assumption->class ? aot_class_symbol(module, assumption->class) : record.subject;
    return record;
}

static bool is_fact_of(const void *item, const void *key)
{
    const ir_assumption *a = &((const fact *)item)->assumption, *b = key;
    return a->kind == b->kind && a->subject == b->subject && a->class == b->class;
}

static fact *fact_of(aot_module *module, const ir_assumption *assumption)
{
    uint64_t hash = base_hash_combine(base_hash_pointer(assumption->subject),
                                      (uintptr_t)assumption->class + assumption->kind);
    fact *found = base_table_find(&module->fact_table, hash, is_fact_of, assumption);
    if (found) return found;
    found = BASE_NEW(&module->arena, fact);
    *found =
        (fact){.assumption = *assumption, .rests_on = {module, &module->arena, .is_all_framework = true}};
    module_fact_record record = describe_fact(module, found);
    found->index = module->facts.count;
    BASE_PUSH(&module->arena, module->facts, record);
    aot_must(module, base_table_insert(&module->fact_table, hash, found));
    return found;
}

bool aot_has_guards(const ir_function *function)
{
    IR_EACH_BLOCK(block, function) {
        if (block->last->opcode == IR_BRANCH_REPLACED) return true;
    }
    return false;
}

/* The body's own IL has its own hash, and nothing about a primitive type or Object can change. */
static bool goes_without_saying(const aot_body *body, const ir_assumption *assumption)
{
    if (assumption->kind == IR_ASSUMES_BODY) return assumption->subject == body->method;
    if (assumption->kind != IR_ASSUMES_CLASS) return false;
    const vm_class *class = assumption->subject;
    return vm_class_is(class, VM_CLASS_PRIMITIVE) || class == vm_known.void_type || class == vm_known.object;
}

void aot_record_assumptions(aot_module *module, aot_body *body, const ir_function *function)
{
    footing rests_on = {module, &module->scratch, .is_all_framework = true};
    ir_assumption own = {.kind = IR_ASSUMES_BODY, .subject = body->method};
    rest_on_names(&rests_on, &own);
    body->record.hash = function ? hash_fact(&rests_on, &own) : (module_hash){0};

    aot_numbers facts = {0};
    bool has_guards = function && aot_has_guards(function);
    for (uint32_t i = 0; function && i < function->assumptions.count; i++) {
        const ir_assumption *assumption = &function->assumptions.items[i];
        if (goes_without_saying(body, assumption)) continue;
        fact *item = fact_of(module, assumption);
        if (item->last_user != body) {
            item->last_user = body;
            item->place = facts.count;
            for (uint32_t j = 0; j < item->rests_on.assemblies.count; j++)
                rest_on(module->assemblies.items[item->rests_on.assemblies.items[j]], &rests_on);
            BASE_PUSH(&module->scratch, facts, item->index << 1 | MODULE_SOFT_FACT);
        }
        if (!(has_guards && assumption->is_guarded && module->facts.items[item->index].trigger))
            facts.items[item->place] &= ~(uint32_t)MODULE_SOFT_FACT;
    }
    if (has_guards && body->is_slow_when_stale) body->record.flags |= MODULE_BODY_GIVES_WAY;
    if (!rests_on.is_all_framework) body->record.flags |= MODULE_BODY_PATCHABLE;
    body->record.facts = aot_add_check_list(module, facts.items, facts.count);
    body->record.assemblies = aot_add_list(module, rests_on.assemblies.items, rests_on.assemblies.count);
}
