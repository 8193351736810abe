/* The likely targets of a virtual call or a delegate, which the inliner tests for. A guess must be right
 * whenever its test holds, and what it names must load wherever the body does. */
#include "aot/profile/profile.h"
#include "compiler/il.h"
#include "metadata/lookup.h"
#include "vm/exceptions/exception.h"
#include "vm/types/class_list.h"
#include "vm/types/dispatch.h"

enum {
    MOST_SEEN_TARGETS = 2
};

#define LIKELY_ENOUGH 0.25F
/* Some weight stays on the real call, for classes that an update adds. */
#define NEARLY_ALL 0.95F

static const vm_class_list *arguments_of(const vm_class *class)
{
    return class->kind <= VM_CLASS_INSTANCE ? class->arguments : NULL;
}

static uint32_t count_interfaces(vm_class *class, const vm_class *definition, vm_class **first)
{
    const vm_class_list *interfaces = NULL;
    uint32_t count = 0;
    vm_class_interfaces(class, &interfaces, NULL);
    for (uint32_t i = 0; i < vm_class_list_count(interfaces); i++)
        if (interfaces->items[i]->definition == definition && !count++) *first = interfaces->items[i];
    return count;
}

vm_class *aot_supertype(vm_class *class, const vm_class *definition)
{
    if (!vm_class_load(class, NULL)) return NULL;
    vm_class *found = vm_class_ancestor(class, definition);
    if (!found) count_interfaces(class, definition, &found);
    return found;
}

/* ---- From a class to its method ---- */

/* Shared code cannot tell which instance a call names, so the class must have only one. An update could give
 * one of the app's classes a second instance of an interface. */
static vm_method *declaration_in(vm_class *class, vm_method *declared)
{
    vm_class *owner = declared->owner;
    if (!vm_class_is(class, VM_CLASS_SHARED) && !vm_method_is_shared(declared))
        return vm_class_is_assignable(class, owner) ? declared : NULL;
    if (declared->arguments) return NULL;
    if (arguments_of(owner) && vm_class_is(owner, VM_CLASS_INTERFACE) &&
        (!class->module->assembly->is_framework || count_interfaces(class, owner->definition, &owner) != 1))
        return NULL;
    owner = aot_supertype(class, owner->definition);
    return owner ? vm_method_in_class(declared, owner, NULL) : NULL;
}

static bool guess_class(opt_guess *guess, const ir_instruction *call, vm_class *class, float share)
{
    bool has_objects = class && class->kind <= VM_CLASS_INSTANCE &&
                       !vm_class_is(class, VM_CLASS_ABSTRACT | VM_CLASS_INTERFACE | VM_CLASS_OPEN) &&
                       vm_class_load(class, NULL) && !(class->layout_flags & VM_LAYOUT_BYREF_LIKE);
    vm_method *declared = has_objects ? declaration_in(class, call->operands[0]->method) : NULL;
    vm_method *method = declared ? vm_dispatch(class, declared, NULL) : NULL;
    *guess = (opt_guess){.method = method, .class = class, .declared = declared, .share = share};
    return method != NULL;
}

/* ---- From a profile ---- */

/* Gives the parameters in `pattern` the arguments that would make it `actual`. */
static void unify(const vm_class *pattern, vm_class *actual, vm_class **arguments)
{
    if (pattern->kind == VM_CLASS_PARAMETER) arguments[pattern->position] = actual;
    if (pattern->kind == VM_CLASS_VECTOR && actual->kind == VM_CLASS_VECTOR)
        unify(pattern->element, actual->element, arguments);
    if (!arguments_of(pattern) || !arguments_of(actual) || pattern->definition != actual->definition) return;
    for (uint32_t i = 0; i < pattern->arguments->count; i++)
        unify(pattern->arguments->items[i], actual->arguments->items[i], arguments);
}

static void unify_with_supertype(vm_class *definition, vm_class *actual, vm_class **arguments)
{
    vm_class *pattern = actual && arguments_of(actual) ? aot_supertype(definition, actual->definition) : NULL;
    if (pattern) unify(pattern, actual, arguments);
}

/* Whether it serves for the parameter, whatever its placeholders stand for. */
static bool always_fits(vm_class *parameter, const vm_class *argument)
{
    const vm_class_list *constraints;
    return !vm_class_is(argument, VM_CLASS_SHARED) ||
           (!(parameter->attributes & (META_GENERIC_VALUE_TYPE | META_GENERIC_DEFAULT_CONSTRUCTOR)) &&
            vm_parameter_constraints(parameter, &constraints, NULL) && !vm_class_list_count(constraints));
}

/* A profile leaves arguments open. They follow from the type that the call is made on, or else are likely to
 * be those of the calling method's class. */
static vm_class *instance_at(aot_module *module, vm_class *seen, const ir_instruction *call)
{
    if (!seen || seen->kind != VM_CLASS_INSTANCE) return seen;
    vm_class *definition = seen->definition, *caller = call->site.frame->method->owner;
    uint32_t count = seen->arguments->count;
    vm_class **arguments = BASE_NEW_ARRAY(&module->scratch, vm_class *, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!vm_class_is(seen->arguments->items[i], VM_CLASS_SHARED))
            arguments[i] = seen->arguments->items[i];
        else if (vm_class_list_count(arguments_of(caller)) == count)
            arguments[i] = caller->arguments->items[i];
    }
    if (vm_class_is(seen, VM_CLASS_SHARED)) {
        if (ir_is_variable(call->operands[1]))
            unify_with_supertype(definition, call->operands[1]->class, arguments);
        unify_with_supertype(definition, call->operands[0]->method->owner, arguments);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!arguments[i] || !always_fits(definition->arguments->items[i], arguments[i])) return NULL;
    const vm_class_list *list = vm_class_list_of(arguments, count, NULL);
    vm_class *instance = list ? vm_class_instantiate(definition, list, NULL) : NULL;
    return instance && vm_class_check_constraints(instance, NULL) ? instance : NULL;
}

static bool guess_seen(aot_module *module, opt_guess *guess, const ir_instruction *call, const char *name,
                       float share)
{
    if (call->opcode == IR_CALL_VIRTUAL)
        return guess_class(guess, call, instance_at(module, aot_find_class(&module->scratch, name), call),
                           share);
    vm_method *method = aot_find_listed(&module->scratch, name);
    *guess = (opt_guess){.method = method, .share = share};
    return method && !vm_method_is_shared(method) && !vm_method_is_open(method);
}

static bool is_of_call(const aot_seen_target *target, const ir_instruction *call)
{
    return target->il_offset == call->site.il_offset && target->is_class == (call->opcode == IR_CALL_VIRTUAL);
}

static uint64_t count_calls(const aot_profile *profile, const ir_instruction *call)
{
    for (uint32_t i = 0; profile && i < profile->targets.count; i++)
        if (is_of_call(&profile->targets.items[i], call) && !profile->targets.items[i].name)
            return profile->targets.items[i].count;
    return 0;
}

static uint32_t guess_by_profile(aot_module *module, const aot_profile *profile, const ir_instruction *call,
                                 opt_guess *guesses)
{
    const aot_seen_target *best[MOST_SEEN_TARGETS + 1] = {0};
    for (uint32_t i = 0; i < profile->targets.count; i++) {
        const aot_seen_target *target = &profile->targets.items[i];
        if (!is_of_call(target, call) || !target->name) continue;
        uint32_t place = MOST_SEEN_TARGETS;
        for (; place && (!best[place - 1] || best[place - 1]->count < target->count); place--)
            best[place] = best[place - 1];
        best[place] = target;
    }
    uint32_t count = 0;
    float left = (float)count_calls(profile, call);
    for (uint32_t i = 0; i < MOST_SEEN_TARGETS && best[i]; i++) {
        float calls = (float)best[i]->count, share = calls / BASE_MAX(left, BASE_MAX(calls, 1));
        if (share < LIKELY_ENOUGH || !guess_seen(module, &guesses[count], call, best[i]->name, share))
            continue;
        left -= calls;
        count++;
    }
    return count;
}

/* ---- From the program ---- */

static bool constructs(const vm_method *method, meta_range constructors)
{
    meta_body body;
    if (method->kind != VM_METHOD_IL || !meta_read_body(method->module->image, method->token, &body, NULL))
        return false;
    for (il_instruction at = {0}; at.end < body.code_size && il_decode(&body, at.end, &at);)
        if (at.opcode->action == IL_NEW_OBJECT && meta_range_has(constructors, (meta_token)at.integer))
            return true;
    return false;
}

bool aot_is_given_out_as(const vm_class *class, const vm_class *type)
{
    const meta_image *image = class->module->image;
    meta_token around = meta_enclosing_type(image, class->token);
    vm_class *outer =
        around ? vm_assembly_class_at(class->module->assembly, meta_token_row(around) - 1, NULL) : NULL;
    for (uint32_t i = 0; outer && i < vm_class_method_count(outer); i++) {
        vm_method *method = vm_class_method_at(outer, i, NULL);
        const vm_signature *signature = method ? vm_method_signature(method, NULL) : NULL;
        if (signature && signature->result == type &&
            constructs(method, meta_type_methods(image, class->token)))
            return true;
    }
    return false;
}

/* The framework has many classes under its interfaces. But code that names a plain one, where a generic one
 * would do for a collection, most likely holds what its own assembly gives out as that. */
static uint32_t find_likely_classes(aot_module *module, const ir_instruction *call, vm_class **classes)
{
    vm_class *declared = call->operands[0]->method->owner;
    const vm_assembly *caller = call->site.frame->method->module->assembly;
    bool is_plain = ir_is_variable(call->operands[1]) && call->operands[1]->class == declared &&
                    vm_class_is(declared, VM_CLASS_INTERFACE) && declared->module->assembly->is_framework;
    return aot_few_classes_under(module, declared, is_plain ? caller : NULL, classes, OPT_MOST_GUESSES);
}

static uint32_t guess_by_hierarchy(aot_module *module, const ir_instruction *call, opt_guess *guesses)
{
    vm_class *classes[OPT_MOST_GUESSES];
    uint32_t found = find_likely_classes(module, call, classes);
    uint32_t count = 0;
    for (uint32_t i = 0; i < found; i++)
        count += guess_class(&guesses[count], call, classes[i], NEARLY_ALL / (float)(found - i));
    return count;
}

/* The field that the receiver is loaded from, if the function also stores an object there. */
static vm_field *own_field(const ir_function *function, const ir_value *receiver)
{
    vm_field *field = NULL;
    IR_EACH_BLOCK(block, function) {
        for (const ir_instruction *at = block->first; at; at = at->next)
            if (at->result == receiver && at->opcode == IR_LOAD) field = at->field;
    }
    for (uint32_t id = 0; field && id < function->blocks.count; id++) {
        for (const ir_instruction *at = function->blocks.items[id]->first; at; at = at->next)
            if (at->opcode == IR_STORE && at->field == field && ir_is_variable(at->operands[1])) return field;
    }
    return NULL;
}

/* An iterator or async method keeps its variables in fields, where no pass follows them: so an enumerator
 * that it makes has lost its class by the next resumption, and its `foreach` is no loop. */
static uint32_t guess_by_creation(const ir_function *function, const ir_instruction *call, opt_guess *guess)
{
    if (!vm_class_is(call->operands[0]->method->owner, VM_CLASS_INTERFACE)) return 0;
    vm_field *field = own_field(function, call->operands[1]);
    vm_class *type = field ? vm_field_type(field, NULL) : NULL, *only = NULL;
    if (!type || !vm_class_is(type, VM_CLASS_INTERFACE)) return 0;
    IR_EACH_BLOCK(block, function) {
        for (const ir_instruction *at = block->first; at; at = at->next) {
            vm_class *made = at->opcode == IR_NEW || at->opcode == IR_BOX ? at->operands[0]->class : NULL;
            if (!made || made == only || made->kind > VM_CLASS_INSTANCE ||
                aot_supertype(made, type->definition) != type)
                continue;
            if (only) return 0;
            only = made;
        }
    }
    if (!guess_class(guess, call, only, NEARLY_ALL)) return 0;
    guess->repeats = true;
    return 1;
}

uint32_t aot_guess_targets(void *module, const ir_function *function, const ir_instruction *call,
                           opt_guess *guesses)
{
    const aot_profile *profile = aot_profile_of(module, call->site.frame->method);
    bool was_seen = count_calls(profile, call);
    uint32_t count = was_seen ? guess_by_profile(module, profile, call, guesses) : 0;
    if (!was_seen && call->opcode == IR_CALL_VIRTUAL) {
        count = guess_by_hierarchy(module, call, guesses);
        if (!count) count = guess_by_creation(function, call, guesses);
    }
    vm_exception_take();
    return count;
}
