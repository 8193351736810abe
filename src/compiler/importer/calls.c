/* Calls, constructors and function pointers. */
#include "compiler/importer/importer.h"

#include "vm/hooks.h"
#include "vm/roles.h"
#include "vm/types/dispatch.h"

#include <string.h>

/* With the callee, they must fit an instruction's operand count. */
enum {
    MAX_ARGUMENTS = UINT16_MAX - 2
};

_Noreturn void import_refuse_varargs(importer *self)
{
    import_fail(self, BASE_ERROR_INVALID_PROGRAM,
                "the vararg calling convention (__arglist) is not supported");
}

static const vm_signature *callable(importer *self, const vm_signature *signature)
{
    if (signature->convention == META_SIGNATURE_VARARG) import_refuse_varargs(self);
    if (signature->count >= MAX_ARGUMENTS) import_reject(self, "the call has too many arguments");
    return signature;
}

import_arguments import_pop_arguments(importer *self, const vm_signature *signature)
{
    import_arguments arguments = {.count = signature->count + signature->has_this};
    if (!arguments.count) return arguments;
    import_item *items = import_peek(self, arguments.count - 1);
    import_drop(self, arguments.count);
    ir_value **value = arguments.values = BASE_NEW_ARRAY(self->arena, ir_value *, arguments.count);
    if (signature->has_this) {
        *value++ = import_coerce(self, items, vm_known.intptr);
        arguments.receiver = *items++;
    }
    for (uint32_t i = 0; i < signature->count; i++)
        *value++ = import_coerce(self, items++, import_use_class(self, signature->parameters[i]));
    return arguments;
}

ir_instruction *import_emit_call(importer *self, ir_opcode opcode, ir_value *callee,
                                 const vm_signature *signature, const import_arguments *arguments)
{
    vm_class *class = import_use_class(self, signature->result);
    import_before_write(self);
    ir_value *result = class->storage == VM_STORAGE_VOID ? NULL : import_temporary(self, class);
    ir_instruction *call =
        ir_emit_call(&self->builder, opcode, result, callee, arguments->values, arguments->count);
    if (result) import_push(self, result);
    return call;
}

static ir_value *method_symbol(importer *self, vm_method *method)
{
    import_use_class(self, method->owner);
    ir_assume(self->function, IR_ASSUMES_METHOD, method, NULL);
    return ir_method_symbol(self->function, method);
}

static bool can_be_overridden(const vm_method *method)
{
    return vm_method_is_virtual(method) && !(method->attributes & META_METHOD_FINAL) &&
           !vm_class_is(method->owner, VM_CLASS_SEALED);
}

static void call_through(importer *self, ir_value *callee, const vm_signature *signature)
{
    import_arguments arguments = import_pop_arguments(self, signature);
    import_emit_call(self, IR_CALL, callee, signature, &arguments);
}

/* Reads the field in place of calling a method that only returns it. That is less to compile as well as to
 * run, and needs no guard, since the framework is never patched. */
static bool try_getter(importer *self, vm_method *method, const vm_signature *signature)
{
    static const uint8_t load_this_field[] = {0x02, 0x7B};
    enum {
        RETURN = 0x2A,
        TOKEN_OFFSET = sizeof load_this_field,
        GETTER_SIZE = TOKEN_OFFSET + sizeof(meta_token) + 1
    };
    if (signature->count || !signature->has_this || method->kind != VM_METHOD_IL ||
        !method->module->assembly->is_framework ||
        (method->implementation & (META_IMPL_NO_INLINING | META_IMPL_SYNCHRONIZED)))
        return false;
    meta_body il;
    if (!meta_read_body(method->module->image, method->token, &il, NULL) || il.code_size != GETTER_SIZE ||
        il.code[GETTER_SIZE - 1] != RETURN || memcmp(il.code, load_this_field, TOKEN_OFFSET) != 0)
        return false;
    vm_class *owner = import_use_class(self, method->owner);
    vm_scope scope = {method->module, owner->arguments, method->arguments, NULL};
    vm_field *field =
        import_found(self, vm_resolve_field(&scope, base_read32(il.code + TOKEN_OFFSET), self->error));
    if ((owner->layout_flags & VM_LAYOUT_PRECISE_INITIALIZER) ||
        import_field_type(self, field) != signature->result)
        return false;
    ir_assume(self->function, IR_ASSUMES_BODY, method, NULL);
    import_push_item(self, import_pop_address(self));
    import_load_field(self, field, true);
    return true;
}

static void call_method(importer *self, vm_method *method, const vm_signature *signature, bool is_virtual)
{
    if (vm_member_has_role(method->owner, method->name, MANIFEST_WAITS_FOR_WORK))
        import_call_routine(self, &ir_support_routines[IR_SUPPORT_PREPARE_TO_IDLE], NULL, NULL, 0);
    bool is_dispatched = is_virtual && can_be_overridden(method);
    if (!is_dispatched && (import_try_routine(self, method) || try_getter(self, method, signature))) return;
    import_arguments arguments = import_pop_arguments(self, signature);
    /* A struct's method may be called through a null pointer, and may ask whether it was. */
    bool needs_check = is_virtual && !vm_class_is(method->owner, VM_CLASS_VALUE_TYPE);
    uint16_t flags = needs_check ? import_null_flag(self, &arguments.receiver) : 0;
    import_emit_call(self, is_dispatched ? IR_CALL_VIRTUAL : IR_CALL, method_symbol(self, method), signature,
                     &arguments)
        ->flags = flags;
}

/* The implementation of a static virtual method: known now, or else found at run time. */
static ir_value *static_implementation(importer *self, vm_method *declared)
{
    vm_class *class = self->constraint;
    bool is_exact = !vm_class_is(class, VM_CLASS_SHARED) && !vm_method_is_shared(declared);
    vm_method *method = is_exact ? import_dispatch(self, class, declared) : NULL;
    if (method) return method_symbol(self, method);
    return IMPORT_SUPPORT(self, DISPATCH_STATIC, vm_known.intptr, ir_class_symbol(self->function, class),
                          method_symbol(self, declared));
}

static bool is_constrained(const importer *self)
{
    return self->prefixes & IL_PREFIX_CONSTRAINED;
}

/* Different placeholders may stand for one type, or for two that variance relates. So in shared code a
 * generic interface need not be among the struct's as it is written, and this gives the method of the one it
 * will be. */
static vm_method *as_implemented(importer *self, vm_class *class, vm_method *method)
{
    vm_class *wanted = method->owner, *found = NULL;
    if (wanted->kind != VM_CLASS_INSTANCE || !vm_class_is(wanted, VM_CLASS_INTERFACE) ||
        !(vm_class_is(class, VM_CLASS_SHARED) || vm_class_is(wanted, VM_CLASS_SHARED)))
        return method;
    const vm_class_list *interfaces;
    import_require(self, vm_class_interfaces(class, &interfaces, self->error));
    if (self->function->portable) ir_assume(self->function, IR_ASSUMES_BEHAVIOUR, class, NULL);
    uint32_t count = 0;
    for (uint32_t i = 0; interfaces && i < interfaces->count; i++) {
        if (interfaces->items[i] == wanted) return method;
        if (interfaces->items[i]->definition != wanted->definition) continue;
        found = interfaces->items[i];
        count++;
    }
    if (count != 1)
        import_fail(self, BASE_ERROR_NOT_SUPPORTED, "which method it calls depends on the exact types");
    vm_method *implemented = import_found(self, vm_method_in_class(method, found, self->error));
    if (!method->arguments) return implemented;
    return import_found(self, vm_method_instantiate(implemented, method->arguments, self->error));
}

/* ECMA-335 III.2.1. Gives the struct's own method if it has one; otherwise turns `this` into an object. */
static vm_method *apply_constraint(importer *self, vm_method *method, import_item *receiver)
{
    vm_class *class = self->constraint;
    *receiver = import_as_address(self, *receiver);
    if (vm_class_is(class, VM_CLASS_VALUE_TYPE)) {
        vm_method *own = vm_method_is_virtual(method)
                             ? import_dispatch(self, class, as_implemented(self, class, method))
                             : method;
        if (own && own->owner == class) return own;
    }
    *receiver = import_boxed(self, import_item_of(import_load(self, *receiver, class, NULL)), class);
    return method;
}

static bool is_byref_like(importer *self, vm_class *class)
{
    return import_use_class(self, class)->layout_flags & VM_LAYOUT_BYREF_LIKE;
}

/* As an UnscopedRef method does, to a part of its own `this`. */
static bool can_hand_back_reference(importer *self, const vm_signature *signature)
{
    for (uint32_t i = 0; i < signature->count; i++) {
        const vm_class *parameter = signature->parameters[i];
        if (parameter->kind == VM_CLASS_BYREF && is_byref_like(self, parameter->element)) return true;
    }
    return signature->result->kind == VM_CLASS_BYREF || is_byref_like(self, signature->result);
}

/* Nothing else can see a box that has not been made yet, so a struct's method may run on a copy instead. */
static vm_method *dispatch_on_box(importer *self, vm_method *method, import_item *receiver)
{
    if (vm_class_is(receiver->class, VM_CLASS_NULLABLE | VM_CLASS_SHARED) ||
        vm_class_is(method->owner, VM_CLASS_SHARED) || (self->prefixes & IL_PREFIX_TAIL))
        return NULL;
    vm_method *target = import_dispatch(self, receiver->class, method);
    if (!target || target->owner != receiver->class) return target;
    if (can_hand_back_reference(self, import_signature(self, target))) return NULL;
    ir_value *copy = import_temporary(self, receiver->class);
    IR_EMIT(&self->builder, IR_MOVE, copy, receiver->value);
    *receiver = import_address_of(copy);
    return target;
}

void import_call(importer *self, vm_method *method, bool is_virtual)
{
    const vm_signature *signature = callable(self, import_signature(self, method));
    if (!signature->has_this) {
        if (is_virtual)
            import_reject(self, "callvirt names the static method %s", vm_method_name(method).text);
        if (is_constrained(self) && vm_method_is_virtual(method)) {
            ir_value *callee = static_implementation(self, method);
            if (ir_is_variable(callee)) {
                call_through(self, callee, signature);
                return;
            }
            method = callee->method;
        }
    } else if (is_virtual || is_constrained(self)) {
        import_item *receiver = import_peek(self, signature->count);
        if (is_constrained(self)) method = apply_constraint(self, method, receiver);
        vm_method *target = receiver->form == IMPORT_BOX && can_be_overridden(method)
                                ? dispatch_on_box(self, method, receiver)
                                : NULL;
        if (target) method = target;
        is_virtual = !target;
    }

    signature = import_signature(self, method);
    if (method->kind == VM_METHOD_DELEGATE_INVOKE)
        import_invoke_delegate(self, signature);
    else if (method->kind >= VM_METHOD_ARRAY_GET && method->kind <= VM_METHOD_ARRAY_ADDRESS)
        import_array_accessor(self, method);
    else if (!import_try_intrinsic(self, method))
        call_method(self, method, signature, is_virtual);
}

void import_call_indirect(importer *self)
{
    const vm_signature *signature = vm_resolve_signature(
        &self->body.scope, (meta_token)self->instruction.integer, self->arena, self->error);
    callable(self, import_resolved(self, (void *)signature));
    import_item function = import_pop_item(self);
    import_coerce(self, &function, vm_known.intptr);
    import_check_null(self, &function);
    if (signature->convention == META_SIGNATURE_DEFAULT) {
        /* The IR takes a named callee to have the call's signature, which a pointer does not promise. */
        call_through(self,
                     ir_is_variable(function.value) ? function.value : import_copy(self, function.value),
                     signature);
        return;
    }
    if (!vm_hooks.native_call) import_fail(self, BASE_ERROR_NOT_SUPPORTED, "nothing here can call C");
    vm_method *method =
        import_found(self, vm_hooks.native_call(self->body.scope.module, signature, self->error));
    import_insert(self, signature->count + signature->has_this, function);
    call_through(self, ir_method_symbol(self->function, method), import_signature(self, method));
}

static void new_value(importer *self, vm_method *constructor, const vm_signature *signature)
{
    ir_value *value = import_temporary(self, constructor->owner);
    ir_block *block = self->builder.block;
    ir_instruction *zero = ir_emit_list(&self->builder, IR_ZERO, value, NULL, 0);
    import_insert(self, signature->count, import_address_of(value));
    import_call(self, constructor, false);
    /* An intrinsic may assign all of it. import_assign takes a producer to be the only mention of its result.
     */
    if (import_producer(self, &(import_item){.value = value}) && import_last(self) != zero)
        ir_remove(block, zero);
    import_push(self, import_load(self, import_address_of(value), constructor->owner, NULL));
}

void import_new_object(importer *self, vm_method *constructor)
{
    vm_class *class = import_use_class(self, constructor->owner);
    const vm_signature *signature = callable(self, import_signature(self, constructor));
    if (!signature->has_this || signature->result != vm_known.void_type)
        import_reject(self, "%s is not a constructor", vm_method_name(constructor).text);
    self->prefixes &= ~(unsigned)IL_PREFIX_CONSTRAINED;

    if (constructor->kind == VM_METHOD_ARRAY_CONSTRUCTOR) {
        import_new_array(self, constructor);
    } else if (vm_class_is(class, VM_CLASS_ABSTRACT | VM_CLASS_INTERFACE)) {
        import_fail(self, BASE_ERROR_INVALID_OPERATION, "the abstract class %s can have no instances",
                    vm_class_name(class).text);
    } else if (constructor->kind == VM_METHOD_DELEGATE_CONSTRUCTOR) {
        import_new_delegate(self, class);
    } else if (class == vm_known.string) {
        import_call(self, import_found(self, vm_string_factory(constructor, self->error)), false);
    } else if (vm_class_is(class, VM_CLASS_VALUE_TYPE)) {
        new_value(self, constructor, signature);
    } else {
        import_item object = import_item_not_null(import_new(self, class));
        import_insert(self, signature->count, object);
        import_call(self, constructor, false);
        import_push_item(self, object);
    }
}

void import_function(importer *self, vm_method *method)
{
    bool is_static_virtual =
        is_constrained(self) && vm_method_is_static(method) && vm_method_is_virtual(method);
    ir_value *function =
        is_static_virtual ? static_implementation(self, method) : method_symbol(self, method);
    if (vm_method_is_static(method) && vm_method_is_for_native_callers(method))
        function = IMPORT_SUPPORT(self, NATIVE_ENTRY, vm_known.intptr, function);
    import_push_item(self, import_item_not_null(function));
}

void import_virtual_function(importer *self, vm_method *method)
{
    if (vm_method_is_static(method))
        import_reject(self, "ldvirtftn names the static method %s", vm_method_name(method).text);
    ir_value *object = import_pop_object(self).value;
    import_push_item(self, import_item_not_null(IMPORT_SUPPORT(self, DISPATCH, vm_known.intptr, object,
                                                               method_symbol(self, method))));
}

void import_return_by_tail_call(importer *self)
{
    ir_instruction *call = import_last(self);
    /* A tail call leaves the frame, and so unpins what that had pinned. */
    bool has_pinned = self->has_pinned;
    self->has_pinned = false;
    import_return(self);
    self->has_pinned = has_pinned;
    ir_instruction *end = import_last(self);
    if (!call || end->previous != call || call->site.il_offset != end->site.il_offset) return;
    if ((call->opcode == IR_CALL || call->opcode == IR_CALL_VIRTUAL) &&
        call->result == (end->operand_count ? end->operands[0] : NULL))
        call->flags |= IR_TAIL;
}
