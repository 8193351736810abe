/* Deciding whether a body may run, filling its cells, and taking it back when a patch comes.
 *
 * Checking and resolving may load assemblies and so run managed code, and are done with no lock held. Threads
 * that race work out the same cells, and the first to publish wins. */
#include "metadata/amendments.h"
#include "module/internal.h"
#include "module/tables.h"
#include "vm/debugger.h"
#include "vm/exceptions/exception.h"
#include "vm/hooks.h"

/* Guards publishing, each module's `patchable`, `revoked` and `set_aside`. */
static base_mutex lock = BASE_MUTEX_INIT;
static base_map revoked;   /* A set of definitions. */
static base_map set_aside; /* A set of their bodies' triggers. */

static const module_body_record *body_at(const native_module *module, uint32_t index)
{
    return MODULE_RECORD(module, module_body_record, bodies, index);
}

static const module_fact_record *fact_at(const native_module *module, uint32_t index)
{
    return MODULE_RECORD(module, module_fact_record, facts, index);
}

static module_list facts_of(const native_module *module, const module_body_record *body)
{
    return module_list_at(module, module->header->checks + body->facts);
}

static const module_symbol_record *symbol_at(const native_module *module, uint32_t index)
{
    return MODULE_RECORD(module, module_symbol_record, symbols, index);
}

static module_word *own_cells(const native_module *module, const module_body_record *body)
{
    return module->image->contents->units[body->unit]->cells + body->first_cell;
}

/* ---- Checking ---- */

typedef enum footing {
    FOOTING_MISSING,
    FOOTING_CHANGED,
    FOOTING_IDENTICAL,
} footing;

/* The context in which the body's own references would be bound. */
static vm_context *home_context(const native_module *module, module_list assemblies)
{
    for (uint32_t i = 0; i < assemblies.count; i++) {
        const vm_assembly *assembly = BASE_LOAD_ACQUIRE(&module->roles[assemblies.items[i]].assembly);
        if (assembly && !assembly->is_framework) return assembly->context;
    }
    return vm_context_default();
}

static footing check_assemblies(native_module *module, const module_body_record *body)
{
    module_list assemblies = module_list_at(module, body->assemblies);
    vm_context *context = home_context(module, assemblies);
    footing result = FOOTING_IDENTICAL;
    for (uint32_t i = 0; i <= assemblies.count; i++) {
        uint32_t index = i < assemblies.count ? assemblies.items[i] : MODULE_CORELIB;
        const module_role *role = module_cast_role(module, index, context, NULL);
        if (!role) return FOOTING_MISSING;
        if (BASE_LOAD_RELAXED(&role->identity) != MODULE_HOLDS) result = FOOTING_CHANGED;
    }
    return result;
}

bool module_body_is_unchanged(native_module *module, const module_body_record *body)
{
    bool is_unchanged = check_assemblies(module, body) == FOOTING_IDENTICAL;
    vm_exception_take();
    return is_unchanged;
}

static void test_fact(native_module *module, uint32_t index)
{
    uint8_t verdict = BASE_LOAD_ACQUIRE(&module->verdicts[index]);
    if (verdict != MODULE_UNTESTED) return;
    const module_fact_record *record = fact_at(module, index);
    ir_assumption fact = {.kind = (ir_assumption_kind)record->kind};
    fact.subject = module_resolve(module, record->subject, NULL, NULL);
    if (fact.subject) fact.class = module_resolve(module, record->class, NULL, NULL);
    bool holds = fact.class && module_hash_is(record->hash, module_fact_hash(&fact, NULL, NULL));
    vm_exception_take();
    if (!holds) BASE_STORE_RELAXED(&module->has_broken_facts, true);
    /* A patch may have revoked the body meanwhile. */
    BASE_COMPARE_EXCHANGE(&module->verdicts[index], &verdict, holds ? MODULE_HOLDS : MODULE_BROKEN);
}

static bool has_same_il(const module_body_record *body, vm_method *method)
{
    ir_assumption fact = {.kind = IR_ASSUMES_BODY, .subject = module_shared_method(method, NULL)};
    return fact.subject && module_hash_is(body->hash, module_fact_hash(&fact, NULL, NULL));
}

/* Judges by the cached verdicts on its assumptions. An untested one depends only on unchanged assemblies. */
static module_state judge_facts(const native_module *module, const module_body_record *body)
{
    if (!BASE_LOAD_RELAXED(&module->has_broken_facts)) return MODULE_READY;
    module_list facts = facts_of(module, body);
    module_state state = MODULE_READY;
    for (uint32_t i = 0; i < facts.count; i++) {
        if (BASE_LOAD_RELAXED(&module->verdicts[facts.items[i] >> 1]) != MODULE_BROKEN) continue;
        if (!(facts.items[i] & MODULE_SOFT_FACT)) return MODULE_UNUSABLE;
        state = MODULE_STALE;
    }
    return state;
}

static bool fits(native_module *module, const module_body_record *body, vm_method *method)
{
    if (body->flags & MODULE_BODY_ABSENT) return false;
    footing found = check_assemblies(module, body);
    if (found != FOOTING_CHANGED) return found == FOOTING_IDENTICAL;
    if (body->flags & MODULE_BODY_UNCHECKED || !has_same_il(body, method)) return false;
    module_list facts = facts_of(module, body);
    for (uint32_t i = 0; i < facts.count; i++)
        test_fact(module, facts.items[i] >> 1);
    return judge_facts(module, body) != MODULE_UNUSABLE;
}

/* ---- Binding ---- */

static bool fill_cells(const module_binding *binding, const module_arguments *arguments)
{
    module_list symbols = module_list_at(binding->module, binding->body->symbols);
    for (uint32_t i = 0; i < symbols.count; i++) {
        if (symbols.items[i] & MODULE_LAZY_CELL) continue;
        void *value = module_resolve(binding->module, symbols.items[i] >> 1, arguments, NULL);
        if (!value) return false;
        module_word empty = 0;
        BASE_COMPARE_EXCHANGE(&binding->cells[MODULE_FIRST_SYMBOL_CELL + i], &empty, (module_word)value);
    }
    return true;
}

static module_binding *new_binding(native_module *module, const module_body_record *body, vm_method *method)
{
    bool owns_cells = body->flags & MODULE_BODY_OWNS_CELLS;
    size_t count = owns_cells ? 0 : MODULE_FIRST_SYMBOL_CELL + module_list_at(module, body->symbols).count;
    module_binding *binding =
        vm_context_allocate(method->context, sizeof *binding + count * sizeof(module_word));
    if (!binding) return NULL;
    *binding = (module_binding){module, body, method,
                                .cells = owns_cells ? own_cells(module, body) : (module_word *)(binding + 1)};
    return binding;
}

static module_state judge_when_hot(const native_module *module, const module_body_record *body)
{
    module_state state = judge_facts(module, body);
    return state == MODULE_STALE && body->flags & MODULE_BODY_GIVES_WAY ? MODULE_UNUSABLE : state;
}

static module_state judge(const module_binding *binding)
{
    const vm_method *definition = binding->method->definition;
    if (definition && base_map_get(&revoked, (uintptr_t)definition)) return MODULE_UNUSABLE;
    bool is_hot = BASE_LOAD_RELAXED(&binding->cells[MODULE_CELL_DETOURS]) == MODULE_MOST_DETOURS;
    return (is_hot ? judge_when_hot : judge_facts)(binding->module, binding->body);
}

/* Lowers the state that `judge` gave a body, if it has a copy of a method that is set aside. */
static module_state yield_to_debugger(const module_binding *binding, module_state state)
{
    if (!set_aside.table.count || state == MODULE_UNUSABLE || !(binding->body->flags & MODULE_BODY_PATCHABLE))
        return state;
    if (base_map_get(&set_aside, module_fact_trigger(IR_ASSUMES_BODY, binding->method)))
        return MODULE_UNUSABLE;
    module_list facts = facts_of(binding->module, binding->body);
    for (uint32_t i = 0; i < facts.count; i++) {
        const module_fact_record *fact = fact_at(binding->module, facts.items[i] >> 1);
        if (fact->kind != IR_ASSUMES_BODY || !base_map_get(&set_aside, fact->trigger)) continue;
        if (!(facts.items[i] & MODULE_SOFT_FACT)) return MODULE_UNUSABLE;
        state = MODULE_STALE;
    }
    return state;
}

static void publish(module_binding *binding, bool is_usable)
{
    module_state state = is_usable ? judge(binding) : MODULE_UNUSABLE;
    BASE_STORE_RELEASE(&binding->cells[MODULE_CELL_BINDING], (module_word)binding);
    BASE_STORE_RELEASE(&binding->cells[MODULE_CELL_STATE], yield_to_debugger(binding, state));
    if (state == MODULE_UNUSABLE) return;
    if (binding->body->flags & MODULE_BODY_PATCHABLE) {
        binding->next = binding->module->patchable;
        BASE_STORE_RELEASE(&binding->module->patchable, binding);
    }
    vm_method *method = binding->method;
    if (method->native_cells) return;
    BASE_STORE_RELEASE(&method->native_cells, binding->cells);
    BASE_STORE_RELEASE(&method->native_code, module_binding_function(binding, 0));
}

/* NULL only when out of memory. */
static module_binding *bind_body(native_module *module, const module_body_record *body, vm_method *method,
                                 const module_arguments *arguments)
{
    module_binding *binding =
        body->flags & MODULE_BODY_OWNS_CELLS ? module_binding_of(own_cells(module, body)) : NULL;
    if (binding || !(binding = new_binding(module, body, method))) return binding;
    bool is_usable = fits(module, body, method) && fill_cells(binding, arguments);
    vm_exception_take();

    base_mutex_lock(&lock);
    if (!module_binding_of(binding->cells)) publish(binding, is_usable);
    base_mutex_unlock(&lock);
    return module_binding_of(binding->cells);
}

/* ---- Finding the body of a method ---- */

/* Overloads share a key, and so do methods of one name in nested classes. In the exact build that was
 * compiled, their tokens tell them apart, and nothing need be loaded for it. */
static bool has_other_token(const native_module *module, const module_body_record *body,
                            const vm_method *method)
{
    const module_symbol_record *symbol = symbol_at(module, body->method);
    while (symbol->kind == MODULE_SYMBOL_ADAPTER || symbol->kind == MODULE_SYMBOL_METHOD_INSTANCE)
        symbol = symbol_at(module, symbol->subject);
    while (vm_method_is_adapter(method))
        method = method->target;
    return symbol->kind == MODULE_SYMBOL_METHOD && symbol->detail != method->token &&
           BASE_LOAD_RELAXED(&module->roles[symbol->small].identity) == MODULE_HOLDS;
}

/* Whether the body is of this method, given that their keys agree. */
static bool is_body_of(native_module *module, const module_body_record *body, vm_method *method,
                       const module_arguments *arguments)
{
    if (body->flags & MODULE_BODY_ANONYMOUS) {
        module_list assemblies = module_list_at(module, body->assemblies);
        if (check_assemblies(module, body) == FOOTING_CHANGED)
            return module->roles[assemblies.items[0]].assembly == method->module->assembly &&
                   has_same_il(body, method);
    }
    return body->placeholders == arguments->count && !has_other_token(module, body, method) &&
           module_resolve(module, body->method, arguments, NULL) == method;
}

static const module_body_record *find_body(native_module *module, vm_method *method, uint32_t key,
                                           const module_arguments *arguments)
{
    uint32_t mask = module->header->index.count - 1;
    for (uint32_t at = key & mask, entry; (entry = *MODULE_RECORD(module, uint32_t, index, at));
         at = (at + 1) & mask) {
        const module_body_record *body = body_at(module, entry - 1);
        if (body->key != key) continue;
        module_method_assemblies(method, module_offer_assembly, module);
        if (is_body_of(module, body, method, arguments)) return body;
        vm_exception_take();
    }
    return NULL;
}

static bool may_have_body(const vm_method *method, module_arguments *arguments)
{
    return module_added_list() && method->kind != VM_METHOD_DYNAMIC && method->kind != VM_METHOD_PINVOKE &&
           !method->context->collectible && !meta_patched_body_of(method->module->image, method->token) &&
           module_method_arguments(method, arguments);
}

static module_binding *current_binding(const vm_method *method)
{
    if (!BASE_LOAD_ACQUIRE(&method->native_code)) return NULL;
    return module_binding_of(method->native_cells);
}

module_binding *module_bind_method(vm_method *method)
{
    module_arguments arguments;
    if (current_binding(method) || !may_have_body(method, &arguments)) return current_binding(method);
    uint32_t key = module_method_key(method);
    for (native_module *module = module_added_list(); module && !current_binding(method);
         module = module->next) {
        const module_body_record *body = find_body(module, method, key, &arguments);
        if (body) bind_body(module, body, method, &arguments);
    }
    return current_binding(method);
}

const module_body_record *module_body_for(native_module *module, vm_method *method)
{
    module_arguments arguments;
    if (!may_have_body(method, &arguments)) return NULL;
    const module_body_record *body = find_body(module, method, module_method_key(method), &arguments);
    return body && (body->flags & MODULE_BODY_ABSENT || fits(module, body, method)) ? body : NULL;
}

bool module_covers(vm_method *method)
{
    for (native_module *module = module_added_list(); module; module = module->next)
        if (module_body_for(module, method)) return true;
    return false;
}

const void *module_entry(vm_method *method)
{
    module_binding *binding = module_bind_method(method);
    if (!binding || !module_binding_is_usable(binding)) return NULL;
    const void *entry = BASE_LOAD_ACQUIRE(&binding->entry);
    interp_code *bridge = entry ? NULL : module_make_bridge(binding);
    if (!bridge) return entry;
    if (BASE_COMPARE_EXCHANGE(&binding->entry, &entry, interp_code_entry(bridge)))
        return interp_code_entry(bridge);
    interp_code_free(bridge);
    return entry;
}

void module_give_up_entry(vm_method *method)
{
    const module_binding *binding = current_binding(method);
    if (binding) module_retire_entry(binding);
}

/* ---- Finding the method of a body ---- */

/* NULL if the cells are not in this module. */
static const module_body_record *find_owner(const native_module *module, const module_word *cells)
{
    for (uint32_t i = 0; i < module->header->units.count; i++) {
        const module_unit_record *unit = MODULE_RECORD(module, module_unit_record, units, i);
        uintptr_t cell =
            ((uintptr_t)cells - (uintptr_t)module->image->contents->units[i]->cells) / sizeof *cells;
        if (cell >= unit->cell_count) continue;
        /* A body with no cells of its own has the next one's first_cell, so the owner is the last of them. */
        const module_body_record *body = body_at(module, unit->first_body);
        for (uint32_t count = unit->body_count, half; (half = count / 2); count -= half)
            if (body[half].first_cell <= cell) body += half;
        return body;
    }
    return NULL;
}

module_binding *module_bind_cells(module_word *cells)
{
    module_binding *binding = module_binding_of(cells);
    if (binding) return binding;
    native_module *module = module_added_list();
    const module_body_record *body;
    while (!(body = find_owner(module, cells)))
        module = module->next;

    base_error error;
    vm_method *method = module_resolve(module, body->method, NULL, &error);
    if (method && !(binding = bind_body(module, body, method, NULL))) base_fail_out_of_memory(&error);
    if (!binding) vm_throw_error(&error);
    return binding;
}

/* ---- Patches ---- */

void module_retire_entry(const module_binding *binding)
{
    const void *entry = BASE_LOAD_ACQUIRE(&binding->entry);
    if (entry && BASE_LOAD_RELAXED(&binding->method->entry) == entry)
        BASE_COMPARE_EXCHANGE(&binding->method->entry, &entry, vm_hooks.first_entry);
}

static bool has_only_framework(const native_module *module)
{
    for (uint32_t i = 0; i < module->header->assemblies.count; i++)
        if (!MODULE_RECORD(module, module_assembly_record, assemblies, i)->is_framework) return false;
    return true;
}

static void renew_state(const module_binding *binding)
{
    BASE_STORE_RELEASE(&binding->cells[MODULE_CELL_STATE], yield_to_debugger(binding, judge(binding)));
    if (!module_binding_is_usable(binding)) module_retire_entry(binding);
}

void module_judge_again(const module_binding *binding)
{
    base_mutex_lock(&lock);
    renew_state(binding);
    base_mutex_unlock(&lock);
}

static void judge_again(native_module *module)
{
    BASE_STORE_RELAXED(&module->has_broken_facts, true);
    for (module_binding *binding = module->patchable; binding; binding = binding->next)
        renew_state(binding);
}

static void revoke_in(native_module *module, ir_assumption_kind kind, uint32_t trigger)
{
    if (has_only_framework(module)) return;
    for (uint32_t i = 0; i < module->header->facts.count; i++)
        if (fact_at(module, i)->kind == kind && fact_at(module, i)->trigger == trigger)
            BASE_STORE_RELAXED(&module->verdicts[i], MODULE_BROKEN);
    judge_again(module);
}

bool module_revoke_body(vm_method *definition)
{
    if (!module_added_list() || definition->context->collectible) return true;
    uint32_t trigger = module_fact_trigger(IR_ASSUMES_BODY, definition);
    base_mutex_lock(&lock);
    bool noted = trigger && base_map_put(&revoked, (uintptr_t)definition, definition);
    for (native_module *module = module_added_list(); noted && module; module = module->next)
        revoke_in(module, IR_ASSUMES_BODY, trigger);
    base_mutex_unlock(&lock);
    return noted;
}

static bool has_any_app_code(void)
{
    for (const native_module *module = module_added_list(); module; module = module->next)
        if (!has_only_framework(module)) return true;
    return false;
}

bool module_set_aside(const vm_method_rows *methods)
{
    base_map triggers = {0};
    for (const vm_method_rows *rows = has_any_app_code() ? methods : NULL; rows; rows = rows->next) {
        for (uint32_t row = 1; row < rows->count; row++) {
            uint32_t trigger =
                rows->has[row] ? module_body_trigger(rows->module, meta_make_token(META_TABLE_METHODDEF, row))
                               : 0;
            if (!trigger || base_map_put(&triggers, trigger, &set_aside)) continue;
            base_map_free(&triggers);
            return false;
        }
    }
    base_mutex_lock(&lock);
    base_map_free(&set_aside);
    set_aside = triggers;
    for (native_module *module = module_added_list(); module; module = module->next)
        if (!has_only_framework(module)) judge_again(module);
    base_mutex_unlock(&lock);
    return true;
}

void module_revoke_dispatch(const char *name)
{
    base_mutex_lock(&lock);
    for (native_module *module = module_added_list(); module; module = module->next)
        revoke_in(module, IR_ASSUMES_DISPATCH, module_dispatch_trigger(name));
    base_mutex_unlock(&lock);
}

static bool involves(vm_class *class, const vm_class *definition)
{
    for (uint32_t i = 0; class->kind == VM_CLASS_INSTANCE && i < class->arguments->count; i++)
        if (involves(class->arguments->items[i], definition)) return true;
    if (vm_class_is_array(class)) return involves(class->element, definition);
    return !vm_class_load(class, NULL) || vm_class_ancestor(class, definition);
}

void module_revoke_casts(const vm_class *definition)
{
    for (native_module *module = module_added_list(); module; module = module->next) {
        if (has_only_framework(module)) continue;
        for (uint32_t i = 0; i < module->header->facts.count; i++) {
            if (fact_at(module, i)->kind != IR_ASSUMES_CAST) continue;
            vm_class *from = module_resolve(module, fact_at(module, i)->class, NULL, NULL);
            if (!from || vm_class_is(definition, VM_CLASS_INTERFACE) || involves(from, definition))
                BASE_STORE_RELAXED(&module->verdicts[i], MODULE_BROKEN);
            vm_exception_take();
        }
        base_mutex_lock(&lock);
        judge_again(module);
        base_mutex_unlock(&lock);
    }
}

/* ---- Surveys ---- */

static bool serves_a_sibling(native_module *module, const module_body_record *body)
{
    const module_symbol_record *symbol = symbol_at(module, body->method);
    vm_class *owner =
        symbol->kind == MODULE_SYMBOL_METHOD ? module_resolve(module, symbol->subject, NULL, NULL) : NULL;
    for (uint32_t i = 0; owner && i < vm_class_method_count(owner); i++) {
        vm_method *sibling = vm_class_method_at(owner, i, NULL);
        if (sibling && module_method_key(sibling) == body->key && fits(module, body, sibling)) return true;
    }
    return false;
}

static bool would_serve(native_module *module, const module_body_record *body)
{
    vm_method *method = module_resolve(module, body->method, NULL, NULL);
    bool serves = method && fits(module, body, method);
    vm_exception_take();
    if (!serves && body->flags & MODULE_BODY_ANONYMOUS) serves = serves_a_sibling(module, body);
    vm_exception_take();
    return serves;
}

static void tell(const module_surveyor *surveyor, native_module *module, const module_body_record *body,
                 bool is_usable)
{
    const vm_method *method = module_resolve(module, body->method, NULL, NULL);
    if (method) surveyor->on_body(surveyor->context, method, is_usable);
    module_list facts = facts_of(module, body);
    for (uint32_t i = 0; method && !is_usable && i < facts.count; i++) {
        const module_fact_record *fact = fact_at(module, facts.items[i] >> 1);
        vm_exception_take();
        const vm_method *inlined =
            fact->kind == IR_ASSUMES_BODY ? module_resolve(module, fact->subject, NULL, NULL) : NULL;
        if (inlined) surveyor->on_inlined(surveyor->context, method, inlined);
    }
    vm_exception_take();
}

module_survey module_take_survey(native_module *module, vm_assembly *assembly,
                                 const module_surveyor *surveyor)
{
    module_survey survey = {0};
    module_offer_assembly(assembly, module);
    for (uint32_t i = 0; i < module->header->bodies.count; i++) {
        const module_body_record *body = body_at(module, i);
        uint32_t home = module_list_at(module, body->assemblies).items[0];
        if (body->flags & MODULE_BODY_ABSENT || BASE_LOAD_ACQUIRE(&module->roles[home].assembly) != assembly)
            continue;
        bool is_usable = would_serve(module, body);
        survey.compiled++;
        survey.usable += is_usable;
        if (surveyor)
            tell(surveyor, module, body, is_usable && judge_when_hot(module, body) != MODULE_UNUSABLE);
    }
    return survey;
}
