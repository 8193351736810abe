#include "module/facts.h"

#include "base/hash.h"
#include "compiler/fingerprint.h"
#include "compiler/il.h"
#include "metadata/lookup.h"
#include "module/identity.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/loader/access.h"
#include "vm/routine.h"
#include "vm/types/dispatch.h"

#include <string.h>

/* ---- Names that survive a rebuild ---- */

/* Guards the map, which leads from a vm_module to its ir_fingerprints, and every use of those. */
static base_mutex fingerprint_lock = BASE_MUTEX_INIT;
static base_map fingerprints;

/* Takes the lock, also if it returns NULL. */
static ir_fingerprints *lock_fingerprints(vm_module *module)
{
    base_mutex_lock(&fingerprint_lock);
    ir_fingerprints *found = base_map_get(&fingerprints, (uintptr_t)module);
    if (found || module->assembly->context->collectible) return found;
    found = ir_fingerprints_new(module->image);
    if (found && base_map_put(&fingerprints, (uintptr_t)module, found)) return found;
    ir_fingerprints_free(found);
    return NULL;
}

base_fingerprint module_stable_name(vm_module *module, meta_token token)
{
    ir_fingerprints *names = lock_fingerprints(module);
    base_fingerprint name = names ? ir_fingerprint_name(names, token) : (base_fingerprint){0};
    base_mutex_unlock(&fingerprint_lock);
    return name;
}

meta_token module_find_stable_name(vm_module *module, meta_token owner, const module_name_record *name)
{
    ir_fingerprints *names = lock_fingerprints(module);
    meta_token token =
        names ? ir_fingerprint_find(names, owner, module_hash_value(name->full), name->simple) : 0;
    base_mutex_unlock(&fingerprint_lock);
    return token;
}

static base_fingerprint hash_il(const vm_method *definition)
{
    ir_fingerprints *names = lock_fingerprints(definition->module);
    base_fingerprint hash = names ? ir_fingerprint_body(names, definition->token) : (base_fingerprint){0};
    base_mutex_unlock(&fingerprint_lock);
    return hash;
}

/* ---- Hashing. Each part covers only what compiled code can depend on, so that little is thrown away. ----
 */

typedef struct digest {
    base_fingerprint whole;
    bool failed;
    bool leaves_corelib;
    module_assembly_visitor *visit;
    void *context;
} digest;

static void add(digest *self, uint64_t word)
{
    base_fingerprint_add_word(&self->whole, word);
}

/* For a call that gives NULL, false or 0 if it fails. */
static bool require(digest *self, bool succeeded)
{
    if (!succeeded) vm_exception_take();
    self->failed |= !succeeded;
    return succeeded;
}

/* Says whether the part could be worked out. */
static bool add_part(digest *self, base_fingerprint part)
{
    base_fingerprint_add(&self->whole, part);
    return require(self, !base_fingerprint_is_zero(part));
}

/* One kind of part, for the classes or methods that involve only CoreLib. Most bodies mention the same few,
 * and no patch changes them. */
typedef struct memo {
    void (*describe)(digest *self, void *subject);
    base_map parts;
} memo;

static base_mutex memo_lock = BASE_MUTEX_INIT;
static base_arena memo_arena;

static void add_remembered(digest *self, memo *kind, void *subject, const vm_context *owner)
{
    base_mutex_lock(&memo_lock);
    const base_fingerprint *known = base_map_get(&kind->parts, (uintptr_t)subject);
    base_mutex_unlock(&memo_lock);
    if (known) {
        base_fingerprint_add(&self->whole, *known);
        return;
    }
    digest part = {.visit = self->visit, .context = self->context};
    kind->describe(&part, subject);
    base_fingerprint_add(&self->whole, part.whole);
    self->failed |= part.failed;
    self->leaves_corelib |= part.leaves_corelib;
    if (part.failed || part.leaves_corelib || owner->collectible) return;
    base_mutex_lock(&memo_lock);
    void *copy = base_arena_copy(&memo_arena, &part.whole, sizeof part.whole);
    if (copy) base_map_put(&kind->parts, (uintptr_t)subject, copy);
    base_mutex_unlock(&memo_lock);
}

static void add_definition(digest *self, vm_module *module, meta_token token)
{
    if (module->assembly != vm_corelib()) {
        self->leaves_corelib = true;
        if (self->visit) self->visit(module->assembly, self->context);
    }
    add_part(self, module_stable_name(module, token));
}

static void add_class_name(digest *self, const vm_class *class)
{
    add(self, class->kind);
    if (class->kind <= VM_CLASS_INSTANCE) {
        add_definition(self, class->module, class->definition->token);
        for (uint32_t i = 0; class->kind == VM_CLASS_INSTANCE && i < class->arguments->count; i++)
            add_class_name(self, class->arguments->items[i]);
    } else if (class->kind <= VM_CLASS_BYREF) {
        add(self, class->rank);
        add_class_name(self, class->element);
    } else if (class->kind != VM_CLASS_FUNCTION_POINTER) {
        add(self, class->position);
    }
}

static void add_value(digest *self, vm_class *class);

static void describe_value(digest *self, void *subject)
{
    vm_class *class = subject;
    add_class_name(self, class);
    add(self, (uint64_t) class->element_type << 8 | class->storage);
    if (class->storage != VM_STORAGE_STRUCT || vm_class_is(class, VM_CLASS_OPEN)) return;
    if (!require(self, vm_class_load(class, NULL))) return;
    add(self, (uint64_t) class->size << 32 | class->layout_flags);
    for (uint32_t i = 0; i < vm_class_field_count(class); i++) {
        vm_field *field = vm_class_field_at(class, i);
        if (field->kind != VM_FIELD_INSTANCE) continue;
        vm_class *type = vm_field_type(field, NULL);
        add(self, field->offset);
        /* The importer finds some of CoreLib's fields by name. */
        if (class->module == vm_corelib()->module) add_definition(self, field->module, field->token);
        if (require(self, type)) add_value(self, type);
    }
}

/* What holding a value of the type depends on. */
static void add_value(digest *self, vm_class *class)
{
    static memo values = {.describe = describe_value};
    add_remembered(self, &values, class, class->context);
}

/* Shared code never checks its type arguments against the constraints, so those must be the ones that C#
 * checked. */
static void add_constraints(digest *self, const vm_class_list *parameters)
{
    for (uint32_t i = 0; parameters && i < parameters->count; i++) {
        const vm_class_list *constraints;
        if (!require(self, vm_parameter_constraints(parameters->items[i], &constraints, NULL))) return;
        add(self, parameters->items[i]->attributes);
        for (uint32_t j = 0; constraints && j < constraints->count; j++)
            add_class_name(self, constraints->items[j]);
    }
}

static void add_class(digest *self, vm_class *class);

static void add_classes(digest *self, const vm_class_list *list)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        add_class(self, list->items[i]);
}

/* An object's size is left out: compiled code reads it from the class. */
static void describe_class(digest *self, void *subject)
{
    vm_class *class = subject;
    add_value(self, class);
    if (vm_class_is(class, VM_CLASS_OPEN)) return;
    if (vm_class_is_array(class)) add_class(self, class->element);
    if (class->kind > VM_CLASS_INSTANCE || !require(self, vm_class_load(class, NULL))) return;
    add(self, class->flags);
    add(self,
        class->layout_flags & ~(VM_LAYOUT_HAS_REFERENCES | VM_LAYOUT_HAS_OBJECTS | VM_LAYOUT_OVERLAPPING));
    for (const vm_class *ancestor = class->parent; ancestor; ancestor = ancestor->parent)
        add_class_name(self, ancestor);
    if (class->kind == VM_CLASS_INSTANCE) add_classes(self, class->arguments);
    if (vm_class_is(class, VM_CLASS_SHARED)) add_constraints(self, class->definition->arguments);
}

static void add_class(digest *self, vm_class *class)
{
    static memo classes = {.describe = describe_class};
    add_remembered(self, &classes, class, class->context);
}

static void add_signature(digest *self, const vm_signature *signature)
{
    if (!require(self, signature)) return;
    add(self, (uint64_t)signature->count << 1 | signature->has_this);
    if (signature->result) add_value(self, signature->result);
    for (uint32_t i = 0; i < signature->count; i++)
        add_value(self, signature->parameters[i]);
}

static void add_field(digest *self, vm_field *field)
{
    add_definition(self, field->module, field->token);
    add_class(self, field->owner);
    if (vm_class_is(field->owner, VM_CLASS_OPEN)) return;
    /* Only a static is ever taken for a constant. */
    unsigned ignored = META_ACCESS_MASK | (field->kind == VM_FIELD_INSTANCE ? META_FIELD_INIT_ONLY : 0);
    add(self, (uint64_t)field->kind << 32 | (field->attributes & ~ignored));
    if (field->kind == VM_FIELD_INSTANCE) add(self, field->offset);
    vm_class *type = vm_field_type(field, NULL);
    if (!require(self, type)) return;
    add_value(self, type);
    if (field->kind != VM_FIELD_DATA) return;
    meta_blob data = meta_field_data(field->module->image, field->token);
    base_fingerprint_add_bytes(&self->whole, data.bytes, BASE_MIN(data.size, type->size));
}

static void add_declaration(digest *self, vm_method *method)
{
    add(self, method->kind);
    add_class(self, method->owner);
    add_classes(self, method->arguments);
    if (vm_method_is_open(method)) return;
    const vm_routine *routine = vm_method_routine(method);
    if (routine) base_fingerprint_add_string(&self->whole, routine->name);
    unsigned hints = META_IMPL_AGGRESSIVE_INLINING | META_IMPL_AGGRESSIVE_OPTIMIZATION;
    add(self, (uint64_t)(method->implementation & ~hints) << 32 | (method->attributes & ~META_ACCESS_MASK));
    add(self, vm_method_is_static(method) && vm_method_is_for_native_callers(method));
    add_signature(self, vm_method_signature(method, NULL));
    if (method->arguments && !vm_method_is_adapter(method) && vm_method_is_shared(method))
        add_constraints(self, method->definition->arguments);
}

static void add_method(digest *self, vm_method *method);

static void describe_method(digest *self, void *subject)
{
    vm_method *method = subject;
    if (vm_method_is_adapter(method)) {
        add(self, method->kind);
        add_method(self, method->target);
        return;
    }
    if (method->token)
        add_definition(self, method->module, method->token);
    else
        base_fingerprint_add_string(&self->whole, method->name);
    add_declaration(self, method);
    if (!vm_method_is_virtual(method) || vm_method_is_open(method)) return;
    uint32_t slot;
    if (require(self, vm_method_slot(method, &slot, NULL))) add(self, slot);
}

static void add_method(digest *self, vm_method *method)
{
    static memo methods = {.describe = describe_method};
    add_remembered(self, &methods, method, method->context);
}

/* A reference may name a class that only inherits the method, and could come to have its own. */
static void add_named_heir(digest *self, const vm_scope *scope, meta_token token, const vm_method *method)
{
    const meta_image *image = scope->module->image;
    if (meta_token_table(token) == META_TABLE_METHODSPEC)
        token = meta_cell(image, token, META_METHODSPEC_METHOD);
    if (meta_token_table(token) != META_TABLE_MEMBERREF) return;
    vm_class *named = vm_resolve_class(scope, meta_cell(image, token, META_MEMBERREF_CLASS), NULL);
    if (named && named != method->owner) add_class(self, named);
}

/* `user` is the method that needs access to it, if any does. */
static void add_member(digest *self, const vm_scope *scope, meta_token token, vm_method *user)
{
    vm_member member;
    if (!vm_resolve_member(scope, token, &member, NULL) || (user && !vm_check_access(user, member, NULL))) {
        /* It may be on a path that never runs. */
        vm_exception_take();
        add(self, 0);
    } else if (member.class) {
        add_class(self, member.class);
    } else if (member.method) {
        add_method(self, member.method);
        add_named_heir(self, scope, token, member.method);
    } else {
        add_field(self, member.field);
    }
}

static void add_what_il_mentions(digest *self, vm_method *method, const vm_body *body, base_arena *arena)
{
    if (body->locals) add_signature(self, body->locals);
    il_instruction instruction;
    for (uint32_t at = 0; at < body->il.code_size && il_decode(&body->il, at, &instruction);
         at = instruction.end) {
        const il_opcode *opcode = instruction.opcode;
        meta_token token = (meta_token)instruction.integer;
        if (opcode->action == IL_CALL_INDIRECT)
            add_signature(self, vm_resolve_signature(&body->scope, token, arena, NULL));
        else if (opcode->operand == IL_OPERAND_TOKEN && opcode->action != IL_STRING)
            add_member(self, &body->scope, token, il_needs_access(opcode) ? method : NULL);
    }
    for (uint32_t i = 0; i < body->il.clauses.count; i++) {
        meta_token caught = meta_get_clause(&body->il.clauses, i).catch_type;
        if (caught) add_member(self, &body->scope, caught, method);
    }
}

/* The compiler makes such a body from attributes, which have no fingerprint. The framework's internal calls
 * are known by their names alone. */
static bool is_made_from_attributes(vm_method *method)
{
    if (method->kind != VM_METHOD_INTERNAL && method->kind != VM_METHOD_PINVOKE) return false;
    return !method->module->assembly->is_framework ||
           !(vm_method_routine(method) || method->implementation & META_IMPL_INTERNAL_CALL);
}

static void add_body(digest *self, vm_method *method)
{
    add_declaration(self, method);
    if (vm_method_is_adapter(method)) add_method(self, method->target);
    if (is_made_from_attributes(method)) add_part(self, module_assembly_contents(method->module->assembly));
    if (method->kind != VM_METHOD_IL) return;

    if (!add_part(self, hash_il(method->definition))) return;
    base_arena arena = {0};
    vm_body body;
    if (require(self, vm_method_body(method, &arena, &body, NULL)))
        add_what_il_mentions(self, method, &body, &arena);
    base_arena_free(&arena);
}

static void add_dispatch(digest *self, vm_class *class, vm_method *declared)
{
    add_class(self, class);
    add_method(self, declared);
    if (strcmp(declared->name, ".ctor") == 0) {
        add(self, vm_class_find_method(class, ".ctor", 0, NULL) != NULL);
        return;
    }
    vm_method *target = vm_dispatch_constrained(class, declared, NULL);
    if (require(self, target)) add_method(self, target);
}

static void add_cast(digest *self, vm_class *from, vm_class *to)
{
    add_class(self, from);
    add_class(self, to);
    add(self, vm_class_is_assignable(from, to));
    /* An IDynamicInterfaceCastable object may have an interface that its class lacks. */
    if (vm_class_is(to, VM_CLASS_INTERFACE))
        add(self, vm_class_is_assignable(from, vm_known.dynamic_castable));
}

static void add_behaviour(digest *self, vm_class *class)
{
    add_class(self, class);
    const vm_class_list *interfaces;
    if (class->kind > VM_CLASS_INSTANCE || !require(self, vm_class_interfaces(class, &interfaces, NULL)))
        return;
    for (uint32_t i = 0; interfaces && i < interfaces->count; i++)
        add_class_name(self, interfaces->items[i]);
    const meta_image *image = class->module->image;
    meta_range methods = meta_type_methods(image, class->definition->token);
    for (meta_token row = methods.first; row < methods.end; row++)
        if (meta_cell(image, row, META_METHODDEF_FLAGS) & META_METHOD_VIRTUAL)
            base_fingerprint_add_string(&self->whole, meta_name(image, row));
}

static void add_creation(digest *self, vm_class *class)
{
    add_class(self, class);
    const vm_method *constructor = vm_class_find_method(class, ".ctor", 0, NULL);
    vm_exception_take();
    add(self, constructor ? constructor->attributes : 0);
}

base_fingerprint module_fact_hash(const ir_assumption *fact, module_assembly_visitor *visit, void *context)
{
    digest self = {.visit = visit, .context = context};
    switch (fact->kind) {
    case IR_ASSUMES_CLASS: add_class(&self, fact->subject); break;
    case IR_ASSUMES_FIELD: add_field(&self, fact->subject); break;
    case IR_ASSUMES_METHOD: add_method(&self, fact->subject); break;
    case IR_ASSUMES_BODY: add_body(&self, fact->subject); break;
    case IR_ASSUMES_DISPATCH: add_dispatch(&self, fact->class, fact->subject); break;
    case IR_ASSUMES_CAST: add_cast(&self, fact->class, fact->subject); break;
    case IR_ASSUMES_CREATION: add_creation(&self, fact->subject); break;
    case IR_ASSUMES_BEHAVIOUR: add_behaviour(&self, fact->subject); break;
    default: self.failed = true;
    }
    return self.failed ? (base_fingerprint){0} : self.whole;
}

/* An explicit implementation has its interface before its name. */
uint32_t module_dispatch_trigger(const char *name)
{
    const char *dot = strrchr(name, '.');
    return (uint32_t)base_hash_string(dot ? dot + 1 : name) | 1;
}

uint32_t module_body_trigger(vm_module *module, meta_token method)
{
    base_fingerprint name = module_stable_name(module, method);
    return base_fingerprint_is_zero(name) ? 0 : (uint32_t)name.low | 1;
}

uint32_t module_fact_trigger(ir_assumption_kind kind, const vm_method *method)
{
    if (kind == IR_ASSUMES_DISPATCH) return module_dispatch_trigger(method->name);
    bool can_change = kind == IR_ASSUMES_BODY && method->token && !method->module->assembly->is_framework;
    return can_change ? module_body_trigger(method->module, method->token) : 0;
}
