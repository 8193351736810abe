/* What goes into a module: every method of its assemblies, what a profile lists, and the generic instances
 * that those reach. Leaving something out costs only speed, so this errs towards a short build.
 *
 * A virtual call reaches the overrides in those classes that compiled code allocates (rapid type analysis).
 */
#include "aot/module.h"
#include "aot/profile/profile.h"
#include "base/hash.h"
#include "module/module.h"
#include "vm/exceptions/exception.h"
#include "vm/known.h"
#include "vm/objects/delegate.h"
#include "vm/roles.h"
#include "vm/types/dispatch.h"
#include "vm/types/name.h"

#include <inttypes.h>
#include <string.h>

/* A generic method can call an ever larger instance of itself, so instances are limited in two ways. */
enum {
    DEEPEST_INSTANCE = 5,
    INSTANCES_AT_LEAST = 1500,
    INSTANCES_PER_METHOD = 4,
    LONGEST_IDENTIFIER = 60,
    HEAT_IN_A_LOOP = 4,
    HEAT_WHEN_BUSY = 2,
};

/* Weights of blocks. */
#define IN_A_LOOP 2.0F
#define USUAL 0.1F

/* An allocated class, as one of its ancestors or interfaces. */
typedef struct member {
    vm_class *class;
    vm_class *as;
} member;

/* What belongs to one class or interface, over placeholders. */
typedef struct family {
    BASE_VECTOR(member) members;
    BASE_VECTOR(vm_method *) called;
} family;

bool aot_is_given(const aot_module *module, const vm_assembly *assembly)
{
    for (size_t i = 0; !module->options->only_listed && i < module->options->assembly_count; i++)
        if (module->options->assemblies[i] == assembly) return true;
    return false;
}

/* ---- Methods ---- */

static unsigned depth_of(const vm_class_list *list)
{
    unsigned deepest = 0;
    for (uint32_t i = 0; list && i < list->count; i++)
        if (list->items[i]->kind == VM_CLASS_INSTANCE)
            deepest = BASE_MAX(deepest, depth_of(list->items[i]->arguments));
    return deepest + (list != NULL);
}

static unsigned instance_depth(const vm_method *method)
{
    if (vm_method_is_adapter(method)) return instance_depth(method->target);
    unsigned of_owner = depth_of(method->owner->arguments), own = depth_of(method->arguments);
    return BASE_MAX(of_owner, own);
}

/* Whether only the framework's own code calls it, and by name. */
static bool is_framework_detail(const vm_method *method)
{
    return method->kind == VM_METHOD_IL && method->module->assembly->is_framework &&
           !vm_method_is_virtual(method) && (method->attributes & META_ACCESS_MASK) != META_ACCESS_PUBLIC;
}

static bool can_have_body(const vm_method *method)
{
    switch (method->kind) {
    case VM_METHOD_IL:
    case VM_METHOD_DELEGATE_INVOKE: return method->token && !vm_method_is_open(method);
    case VM_METHOD_INTERNAL:
        /* Outside the framework, an internal call is the host's, and is marshalled. */
        return !vm_method_is_open(method) && (method->module->assembly->is_framework ||
                                              !(method->implementation & META_IMPL_INTERNAL_CALL));
    case VM_METHOD_UNBOXING:
    case VM_METHOD_MULTICAST:
    case VM_METHOD_OPEN_STATIC:
    case VM_METHOD_OPEN_VIRTUAL: return can_have_body(method->target);
    default: return false;
    }
}

/* NULL if there can be none. */
static aot_body *body_for(aot_module *module, vm_method *method)
{
    method = can_have_body(method) ? module_shared_method(method, NULL) : NULL;
    aot_body *body = method ? base_map_get(&module->body_of, (uintptr_t)method) : NULL;
    if (body || !method) return body;
    body = BASE_NEW(&module->arena, aot_body);
    body->method = method;
    aot_must(module, base_map_put(&module->body_of, (uintptr_t)method, body));
    return body;
}

static void queue(aot_module *module, aot_body *body)
{
    if (body->is_queued || !(body->signature = aot_signature_of_method(module, body->method))) return;
    module_print_body_name(&module->text, body->method);
    body->name = aot_take_text(module, &module->arena);
    uint64_t hash = base_hash_combine(base_hash_string(module->prefix), base_hash_string(body->name));
    const char *readable =
        aot_identifier(&module->scratch, vm_method_name(body->method).text, LONGEST_IDENTIFIER);
    body->identifier = base_arena_printf(&module->arena, "%s_%012" PRIx64, readable, hash >> 16);
    body->is_queued = true;
    BASE_PUSH(&module->arena, module->queue, body);
}

/* The framework's module has what its own methods usually call, so a method outside it that they call is
 * rare, and is not followed. Generic instances are, since the app's module will have them. */
static void reach_in_excerpt(aot_module *module, aot_body *body, bool is_cold)
{
    const aot_body *caller = module->caller;
    unsigned depth = instance_depth(body->method);
    if (depth > DEEPEST_INSTANCE) return;
    if (is_cold && caller && !aot_is_given(module, caller->method->module->assembly)) return;
    body->is_borrowed = !module_covers(body->method);
    if (body->is_borrowed) {
        if (!depth && caller && !caller->is_borrowed && module_method_is_framework(body->method)) return;
        if (depth && !module->instances_left) return;
        module->instances_left -= depth > 0;
    }
    queue(module, body);
}

static void reach_method(aot_module *module, vm_method *method, bool is_cold)
{
    aot_body *body = body_for(module, method);
    aot_queue_serialized(module, method);
    if (!body || body->is_queued) return;
    if (aot_is_excerpt(module)) {
        reach_in_excerpt(module, body, is_cold);
        return;
    }
    /* The interpreter does its own unboxing, and then calls the target. */
    if (method->kind == VM_METHOD_UNBOXING && !method->module->assembly->is_framework)
        reach_method(module, method->target, is_cold);
    unsigned depth = instance_depth(body->method);
    bool is_given = aot_is_given(module, method->module->assembly);
    bool adapts_delegate = method->kind > VM_METHOD_UNBOXING && !is_cold && !module_covers(body->method);
    if (body->is_listed || (is_given && !depth) || (adapts_delegate && depth <= DEEPEST_INSTANCE)) {
        queue(module, body);
        return;
    }
    if (module->options->only_listed || !depth || depth > DEEPEST_INSTANCE || (is_cold && !is_given)) return;
    body->is_borrowed = !is_given && module_covers(body->method);
    if (!body->is_borrowed && !module->instances_left) return;
    module->instances_left -= !body->is_borrowed;
    queue(module, body);
}

/* The framework's other methods are worth compiling only where a loop may lead to them. */
static void warm(aot_module *module, aot_body *body, unsigned heat)
{
    if (heat <= body->heat) return;
    body->heat = (uint8_t)heat;
    if (!body->is_queued && module->instances_left && module_method_is_framework(body->method) &&
        instance_depth(body->method) <= DEEPEST_INSTANCE && !module_covers(body->method)) {
        module->instances_left--;
        queue(module, body);
    }
    for (uint32_t i = 0; i < body->usual_callees.count; i++)
        warm(module, body->usual_callees.items[i], heat - 1);
}

/* The framework's module lacks a private method that all of its own callers inlined, which a copy of one of
 * those may still call. */
static bool is_busy_detail(aot_module *module, const aot_body *caller, const ir_instruction *call)
{
    vm_method *method = call->operands[0]->method;
    return !caller->is_borrowed && call->site.frame->method->module->assembly->is_framework &&
           is_framework_detail(method) && aot_profile_of(module, method);
}

static void note_call(aot_module *module, aot_body *caller, const ir_instruction *call, const ir_block *block)
{
    if (block->weight < USUAL || module->options->only_listed || aot_is_excerpt(module)) return;
    aot_body *callee = body_for(module, call->operands[0]->method);
    if (!callee) return;
    BASE_PUSH(&module->arena, caller->usual_callees, callee);
    bool is_own_loop = block->weight >= IN_A_LOOP && aot_is_given(module, caller->method->module->assembly);
    warm(module, callee, is_own_loop ? HEAT_IN_A_LOOP : BASE_MAX(caller->heat, 1U) - 1);
    bool is_copy = call->site.frame->caller.frame || instance_depth(caller->method);
    if (is_copy && is_busy_detail(module, caller, call)) warm(module, callee, HEAT_WHEN_BUSY);
}

void aot_queue_unseen(aot_module *module, vm_method *method)
{
    reach_method(module, method, false);
}

aot_body *aot_direct_callee(aot_module *module, vm_method *method)
{
    aot_body *body = base_map_get(&module->body_of, (uintptr_t)method);
    bool owns_cells = !vm_method_is_shared(method) && !module_method_is_anonymous(method);
    return body && body->is_queued && !body->is_borrowed && owns_cells ? body : NULL;
}

/* ---- Virtual calls ---- */

static family *family_of(aot_module *module, vm_class *class)
{
    class = module_shared_class(class, NULL);
    family *found = base_map_get(&module->families, (uintptr_t) class);
    if (found) return found;
    found = BASE_NEW(&module->arena, family);
    aot_must(module, base_map_put(&module->families, (uintptr_t) class, found));
    return found;
}

static void reach_override(aot_module *module, member receiver, vm_method *called)
{
    vm_method *declared = vm_method_in_class(called, receiver.as, NULL);
    if (declared && called->arguments) declared = vm_method_instantiate(declared, called->arguments, NULL);
    vm_method *target = declared ? vm_dispatch(receiver.class, declared, NULL) : NULL;
    vm_exception_take();
    if (target) reach_method(module, target, false);
}

static void reach_virtual(aot_module *module, vm_method *declared)
{
    declared = instance_depth(declared) <= DEEPEST_INSTANCE ? module_shared_method(declared, NULL) : NULL;
    if (!declared) return;
    family *group = family_of(module, declared->owner);
    for (uint32_t i = 0; i < group->called.count; i++)
        if (group->called.items[i] == declared) return;
    BASE_PUSH(&module->arena, group->called, declared);
    for (uint32_t i = 0; i < group->members.count; i++)
        reach_override(module, group->members.items[i], declared);
}

/* Code that this compilation never reads makes virtual calls too: an update's, and the framework's own. */
static bool is_called_unseen(const aot_module *module, member receiver)
{
    if (aot_is_given(module, receiver.class->module->assembly)) return true;
    if (aot_is_excerpt(module)) return false;
    bool is_public_interface = vm_class_is(receiver.as, VM_CLASS_INTERFACE) &&
                               (receiver.as->attributes & META_TYPE_VISIBILITY_MASK) == META_TYPE_PUBLIC;
    return receiver.as->kind == VM_CLASS_DEFINED && receiver.as != vm_known.object && !is_public_interface;
}

static void join_family(aot_module *module, member receiver)
{
    family *group = family_of(module, receiver.as);
    BASE_PUSH(&module->arena, group->members, receiver);
    for (uint32_t i = 0; i < group->called.count; i++)
        reach_override(module, receiver, group->called.items[i]);
    for (uint32_t i = 0; is_called_unseen(module, receiver) && i < vm_class_method_count(receiver.as); i++) {
        vm_method *method = vm_class_method_at(receiver.as, i, NULL);
        if (method && vm_method_is_virtual(method) && !vm_method_is_static(method) && !method->arguments)
            reach_override(module, receiver, method);
    }
}

static void reach_allocation(aot_module *module, vm_class *class)
{
    class = depth_of(class->arguments) <= DEEPEST_INSTANCE ? module_shared_class(class, NULL) : NULL;
    if (!class || vm_class_is(class, VM_CLASS_DELEGATE) ||
        base_map_get(&module->allocated, (uintptr_t) class))
        return;
    aot_must(module, base_map_put(&module->allocated, (uintptr_t) class, class));
    const vm_class_list *interfaces;
    if (!vm_class_load(class, NULL) || !vm_class_interfaces(class, &interfaces, NULL)) return;
    for (vm_class *ancestor = class; ancestor; ancestor = ancestor->parent)
        join_family(module, (member){class, ancestor});
    for (uint32_t i = 0; interfaces && i < interfaces->count; i++)
        join_family(module, (member){class, interfaces->items[i]});
}

uint32_t aot_few_classes_under(aot_module *module, vm_class *declared, const vm_assembly *maker,
                               vm_class **classes, uint32_t most)
{
    if (declared->kind != VM_CLASS_DEFINED ||
        !aot_is_given(module, maker ? maker : declared->module->assembly))
        return 0;
    const family *group = family_of(module, declared);
    /* Only the roots count, so that the answer does not depend on what has been compiled so far. */
    uint32_t count = 0;
    for (uint32_t i = 0; i < group->members.count; i++) {
        vm_class *class = group->members.items[i].class;
        if (class->kind != VM_CLASS_DEFINED || vm_class_is(class, VM_CLASS_VALUE_TYPE)) continue;
        if (maker && (class->module->assembly != maker || !aot_is_given_out_as(class, declared))) continue;
        if (count == most) return 0;
        classes[count++] = class;
    }
    return count;
}

/* ---- What the framework makes by reflection ---- */

/* The first choice whose constraints hold is the one. For a placeholder, it may be any of them. */
static void reach_default_instance(aot_module *module, const vm_class *holder)
{
    const manifest_default *choices = vm_class_default(holder);
    if (!choices) return;
    const char *names[] = {choices->for_enums, choices->with_interface, choices->otherwise};
    for (size_t i = 0; i < BASE_COUNT(names); i++) {
        vm_class *made =
            names[i] ? vm_corelib_instance(holder->name_space, names[i], holder->arguments, NULL) : NULL;
        if (!made || !vm_class_check_constraints(made, NULL)) continue;
        reach_allocation(module, made);
        if (holder->arguments->items[0]->kind != VM_CLASS_PLACEHOLDER) break;
    }
}

/* A placeholder for each parameter, or NULL if one of them must be a struct. */
static const vm_class_list *placeholders_for(aot_module *module, const vm_class_list *parameters)
{
    vm_class **items = BASE_NEW_ARRAY(&module->scratch, vm_class *, parameters->count);
    for (uint32_t i = 0; i < parameters->count; i++) {
        if (parameters->items[i]->attributes & META_GENERIC_VALUE_TYPE) return NULL;
        if (!(items[i] = vm_class_placeholder(i, NULL))) return NULL;
    }
    return vm_class_list_of(items, parameters->count, NULL);
}

/* For a generic definition, its instance over reference types, or NULL if it has none. */
static vm_class *over_placeholders(aot_module *module, vm_class *class)
{
    if (class->kind != VM_CLASS_DEFINED || !class->arguments) return class;
    const vm_class_list *arguments = placeholders_for(module, class->arguments);
    return arguments ? vm_class_instantiate(class, arguments, NULL) : NULL;
}

/* Code that names a class in `typeof` may create it, as a serializer does its converters. */
static void reach_named_class(aot_module *module, vm_class *class)
{
    class = class->kind <= VM_CLASS_INSTANCE ? over_placeholders(module, class) : NULL;
    if (class && !vm_class_is(class, VM_CLASS_VALUE_TYPE | VM_CLASS_ABSTRACT | VM_CLASS_INTERFACE))
        reach_allocation(module, class);
}

/* ---- Functions ---- */

/* That of a framework's instance is not worth compiling, but is read for the delegates and objects that it
 * keeps.
 */
static void reach_initializer(aot_module *module, vm_class *class)
{
    vm_method *constructor = vm_class_find_method(class, ".cctor", 0, NULL);
    if (!constructor) return;
    reach_method(module, constructor, !aot_is_excerpt(module));
    aot_body *body = body_for(module, constructor);
    unsigned depth = instance_depth(constructor);
    if (!body || body->is_queued || module->options->only_listed || aot_is_excerpt(module) || !depth ||
        depth > DEEPEST_INSTANCE || !constructor->module->assembly->is_framework)
        return;
    body->is_borrowed = true;
    queue(module, body);
}

/* Casting to a delegate type is what C# does after combining delegates. */
static void reach_multicast(aot_module *module, vm_class *class)
{
    vm_method *invoke = vm_class_is(class, VM_CLASS_DELEGATE) ? vm_delegate_invoke_method(class, NULL) : NULL;
    vm_method *adapter = invoke ? vm_method_adapter(VM_METHOD_MULTICAST, invoke, NULL) : NULL;
    if (adapter) reach_method(module, adapter, false);
}

static void reach_from(aot_module *module, const ir_instruction *instruction, bool is_cold)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ir_value *operand = instruction->operands[i];
        if (operand->kind == IR_STATIC && !is_cold) reach_default_instance(module, operand->field->owner);
        if (operand->kind == IR_TYPE_OBJECT && !is_cold && aot_is_excerpt(module))
            reach_named_class(module, operand->class);
        if (operand->kind != IR_METHOD) continue;
        if (instruction->opcode != IR_CALL_VIRTUAL || i) reach_method(module, operand->method, is_cold);
        bool may_dispatch = instruction->opcode == IR_CALL_VIRTUAL || instruction->opcode == IR_CALL_NATIVE;
        if (may_dispatch && vm_method_is_virtual(operand->method) && !vm_method_is_static(operand->method) &&
            !vm_method_is_adapter(operand->method))
            reach_virtual(module, operand->method);
    }
    switch (instruction->opcode) {
    case IR_NEW:
    case IR_NEW_VECTOR:
    case IR_BOX:
        if (!is_cold) reach_allocation(module, instruction->operands[0]->class);
        break;
    case IR_INITIALIZE: reach_initializer(module, instruction->operands[0]->class); break;
    case IR_CAST: reach_multicast(module, instruction->operands[0]->class); break;
    default: break;
    }
}

static void reach_from_blocks(aot_module *module, const ir_function *function)
{
    aot_body *body = body_for(module, function->method);
    IR_EACH_BLOCK(block, function) {
        IR_EACH_INSTRUCTION(instruction, block) {
            bool runs_once = instruction->opcode == IR_CALL && body->is_borrowed && body->is_cold &&
                             !aot_is_excerpt(module);
            reach_from(module, instruction, runs_once || aot_block_is_cold(block));
            if (runs_once) continue;
            if (instruction->opcode == IR_CALL && instruction->operands[0]->kind == IR_METHOD)
                note_call(module, body, instruction, block);
        }
    }
    for (uint32_t i = 0; i < function->regions.count; i++)
        if (function->regions.items[i]->filter) reach_from_blocks(module, function->regions.items[i]->filter);
}

void aot_queue_reached(aot_module *module, const ir_function *function)
{
    module->caller = body_for(module, function->method);
    reach_from_blocks(module, function);
    for (uint32_t i = 0; i < function->assumptions.count; i++) {
        const ir_assumption *assumption = &function->assumptions.items[i];
        aot_body *body = assumption->kind == IR_ASSUMES_BODY ? body_for(module, assumption->subject) : NULL;
        if (!body) continue;
        body->was_inlined = true;
        aot_queue_serialized(module, assumption->subject);
        /* The interpreter may call it too, as an update's code does. */
        if (aot_is_given(module, body->method->module->assembly)) reach_method(module, body->method, false);
    }
    vm_exception_take();
}

/* ---- Roots ---- */

static void queue_class(aot_module *module, vm_class *class)
{
    if (!(class = over_placeholders(module, class))) return;
    for (uint32_t i = 0; i < vm_class_method_count(class); i++) {
        vm_method *method = vm_class_method_at(class, i, NULL);
        if (method && method->arguments) {
            const vm_class_list *arguments = placeholders_for(module, method->arguments);
            method = arguments ? vm_method_instantiate(method, arguments, NULL) : NULL;
        }
        aot_body *body = method ? body_for(module, method) : NULL;
        if (body) {
            body->is_borrowed = aot_is_excerpt(module);
            queue(module, body);
        }
        module->instances_left += INSTANCES_PER_METHOD;
    }
    if (!vm_class_is(class, VM_CLASS_VALUE_TYPE | VM_CLASS_ABSTRACT | VM_CLASS_INTERFACE))
        reach_allocation(module, class);
}

static void list(aot_module *module, vm_method *method)
{
    aot_body *body = body_for(module, method);
    if (!body || module_covers(body->method)) return;
    body->is_listed = true;
    BASE_PUSH(&module->arena, module->listed, body);
    if (!is_framework_detail(body->method)) queue(module, body);
    /* Statistics do not show adapters, so whether it was called on a box is not known. */
    if (method->kind == VM_METHOD_IL && vm_method_is_virtual(method) && !vm_method_is_static(method) &&
        vm_class_is(method->owner, VM_CLASS_VALUE_TYPE) &&
        !(method->owner->layout_flags & VM_LAYOUT_BYREF_LIKE)) {
        vm_method *adapter = vm_method_adapter(VM_METHOD_UNBOXING, method, NULL);
        if (adapter) list(module, adapter);
    }
}

/* What no code names, since the runtime itself calls or creates it. */
static void reach_from_runtime(aot_module *module)
{
    for (const manifest_item *item = manifest_items(MANIFEST_CALLED_BY_RUNTIME); item->name_space; item++) {
        vm_class *owner = vm_assembly_find_class(vm_corelib(), item->name_space, item->type, NULL);
        for (uint32_t i = 0; owner && i < vm_class_method_count(owner); i++) {
            vm_method *method = vm_class_method_at(owner, i, NULL);
            if (method && strcmp(method->name, item->member) == 0) reach_method(module, method, false);
        }
    }
    vm_class *const created[] = {vm_known.string, vm_known.runtime_type, vm_known.exception,
                                 vm_known.object_array};
    for (size_t i = 0; i < BASE_COUNT(created); i++)
        reach_allocation(module, created[i]);
}

void aot_queue_roots(aot_module *module, aot_report *report)
{
    const aot_options *options = module->options;
    module->instances_left = INSTANCES_AT_LEAST;
    if (aot_is_excerpt(module)) reach_from_runtime(module);
    for (size_t i = 0; i < options->listed_count; i++) {
        vm_method *method = aot_find_listed(&module->scratch, options->listed[i]);
        report->listed_but_missing += !method;
        if (method) list(module, method);
    }
    for (size_t i = 0; !options->only_listed && i < options->assembly_count; i++) {
        for (uint32_t j = 0; j < vm_assembly_class_count(options->assemblies[i]); j++) {
            vm_class *class = vm_assembly_class_at(options->assemblies[i], j, NULL);
            if (class) queue_class(module, class);
            vm_exception_take();
        }
    }
}

void aot_queue_rest_of_list(aot_module *module)
{
    for (uint32_t i = 0; i < module->listed.count; i++)
        if (!module->listed.items[i]->was_inlined) queue(module, module->listed.items[i]);
}
