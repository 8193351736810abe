/* Failing, and finding the classes and members that the code names. */
#include "compiler/importer/importer.h"

#include "compiler/importer/modules.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/access.h"
#include "vm/types/dispatch.h"

#include <string.h>

_Noreturn void import_abandon(importer *self)
{
    longjmp(self->on_failure, 1);
}

static _Noreturn void fail_here(importer *self)
{
    vm_name name = vm_method_name(self->method);
    if (self->body.il.code)
        base_error_add_context(self->error, "%s at IL_%04x", name.text, self->builder.site.il_offset);
    else
        base_error_add_context(self->error, "%s", name.text);
    import_abandon(self);
}

_Noreturn void import_reject(importer *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(self->error, BASE_ERROR_INVALID_PROGRAM, format, arguments);
    va_end(arguments);
    fail_here(self);
}

_Noreturn void import_fail(importer *self, base_error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    base_fail_list(self->error, kind, format, arguments);
    va_end(arguments);
    fail_here(self);
}

void *import_made(importer *self, void *result)
{
    if (!result) import_fail(self, BASE_ERROR_EXCEPTION, "an exception was thrown while it was compiled");
    return result;
}

void import_spend(importer *self, uint32_t work)
{
    self->budget -= work;
    if (self->budget < 0) import_reject(self, "the method is too complex");
}

/* A missing type or member keeps the loader's own message, which programs may read. An invalid token is an
 * error in the IL, so its offset is added. */
void *import_resolved(importer *self, void *result)
{
    if (!result && self->error->kind == BASE_ERROR_BAD_IMAGE) fail_here(self);
    return import_found(self, result);
}

vm_class *import_use_class(importer *self, vm_class *class)
{
    if (vm_class_is(class, VM_CLASS_OPEN))
        import_reject(self, "%s has generic parameters that are not filled in", vm_class_name(class).text);
    import_require(self, vm_class_load(class, self->error) &&
                             vm_check_class_use(self->method->module, class, self->error));
    if (self->function->records_assumptions) ir_assume(self->function, IR_ASSUMES_CLASS, class, NULL);
    return class;
}

/* As in .NET, the method runs until it comes to the instruction. */
static void check_access(importer *self, vm_member member)
{
    if (vm_check_access(self->method, member, self->error)) return;
    import_require(self, vm_is_access_error(self->error));
    if (!self->function->portable) ir_assume(self->function, IR_ASSUMES_DENIAL, self->method, NULL);
    import_throw_error(self, self->error->kind, self->error->message);
}

vm_class *import_class_operand(importer *self)
{
    meta_token token = (meta_token)self->instruction.integer;
    vm_class *class = import_resolved(self, vm_resolve_class(&self->body.scope, token, self->error));
    if (class->storage == VM_STORAGE_VOID) import_reject(self, "void has no values");
    if (il_needs_access(self->instruction.opcode)) check_access(self, (vm_member){.class = class});
    return import_use_class(self, class);
}

/* Whether the instruction takes the method from its own class's slot, whatever the object is. */
static bool is_bound_directly(const importer *self, const vm_method *method)
{
    il_action action = (il_action)self->instruction.opcode->action;
    if (self->prefixes & IL_PREFIX_CONSTRAINED) return false;
    return (action != IL_CALL_VIRTUAL && action != IL_VIRTUAL_FUNCTION) ||
           (method->attributes & META_METHOD_FINAL) || vm_class_is(method->owner, VM_CLASS_SEALED);
}

vm_method *import_method_operand(importer *self)
{
    meta_token token = (meta_token)self->instruction.integer;
    vm_method *method = import_resolved(self, vm_resolve_method(&self->body.scope, token, self->error));
    if (vm_method_is_open(method))
        import_reject(self, "%s has generic parameters that are not filled in", vm_method_name(method).text);
    check_access(self, (vm_member){.method = method});
    import_start_modules_of_method(self, method);
    bool is_replaced = false;
    if (vm_method_is_virtual(method) && is_bound_directly(self, method))
        import_require(self, vm_method_test_replaced(method, &is_replaced, self->error));
    return is_replaced ? import_found(self, import_dispatch(self, method->owner, method)) : method;
}

vm_field *import_field_operand(importer *self)
{
    meta_token token = (meta_token)self->instruction.integer;
    vm_field *field = import_resolved(self, vm_resolve_field(&self->body.scope, token, self->error));
    check_access(self, (vm_member){.field = field});
    import_start_modules_of_field(self, field);
    return field;
}

vm_class *import_accessed_class(importer *self)
{
    if (self->instruction.opcode->operand == IL_OPERAND_TOKEN) return import_class_operand(self);
    return import_class_of_storage((vm_storage)self->instruction.opcode->argument);
}

vm_class *import_class_of_storage(vm_storage storage)
{
    switch (storage) {
    case VM_STORAGE_I1: return vm_known.int8;
    case VM_STORAGE_U1: return vm_known.uint8;
    case VM_STORAGE_I2: return vm_known.int16;
    case VM_STORAGE_U2: return vm_known.uint16;
    case VM_STORAGE_I4: return vm_known.int32;
    case VM_STORAGE_U4: return vm_known.uint32;
    case VM_STORAGE_I8: return vm_known.int64;
    case VM_STORAGE_U8: return vm_known.uint64;
    case VM_STORAGE_R4: return vm_known.float32;
    case VM_STORAGE_R8: return vm_known.float64;
    case VM_STORAGE_REFERENCE: return vm_known.object;
    default: BASE_UNREACHABLE();
    }
}

const vm_signature *import_signature(importer *self, vm_method *method)
{
    const vm_signature *signature = vm_method_signature(method, self->error);
    import_require(self, signature != NULL);
    return signature;
}

vm_field *import_find_field(importer *self, vm_class *class, const char *name)
{
    return import_found(self, vm_class_find_field(import_use_class(self, class), name, self->error));
}

vm_class *import_field_type(importer *self, vm_field *field)
{
    import_use_class(self, field->owner);
    ir_assume(self->function, IR_ASSUMES_FIELD, field, NULL);
    vm_class *type = import_found(self, vm_field_type(field, self->error));
    if (type->storage == VM_STORAGE_VOID) import_reject(self, "%s is void", vm_field_name(field).text);
    return import_use_class(self, type);
}

vm_method *import_dispatch(importer *self, vm_class *class, vm_method *declared)
{
    vm_method *method = vm_dispatch_constrained(class, declared, self->error);
    if (!method) {
        base_error_kind kind = self->error->kind;
        import_require(self, kind != BASE_ERROR_EXCEPTION && kind != BASE_ERROR_OUT_OF_MEMORY);
        if (self->function->portable) ir_assume(self->function, IR_ASSUMES_BEHAVIOUR, class, NULL);
        return NULL;
    }
    ir_assume(self->function, IR_ASSUMES_DISPATCH, declared, class);
    return method;
}

bool import_is_assignable(importer *self, vm_class *from, vm_class *to)
{
    bool assignable;
    import_require(self, vm_class_test_assignable(from, to, &assignable, self->error));
    ir_assume(self->function, IR_ASSUMES_CAST, to, from);
    return assignable;
}

ir_value *import_literal(importer *self, const char *text)
{
    size_t size = strlen(text);
    uint16_t *units = BASE_NEW_ARRAY(self->arena, uint16_t, size);
    obj_string *string =
        obj_string_intern(self->method->context, units, base_utf8_to_utf16(text, size, units));
    import_require(self, string || base_fail_out_of_memory(self->error));
    return ir_symbol(self->function, IR_STRING, NULL, string);
}
