/* The body of Activator.CreateInstance<T>, which is what C# makes of `new T()`. With T known it needs none of
 * the reflection that CoreLib's own IL does. */
#include "compiler/importer/importer.h"

#include "vm/roles.h"

static bool is_create_instance(const vm_method *method)
{
    return method->arguments && vm_member_has_role(method->owner, method->name, MANIFEST_CREATES_INSTANCE);
}

/* What the constructor throws comes out in a TargetInvocationException. */
static void construct(importer *self, vm_method *constructor)
{
    static vm_corelib_name wrap =
        VM_CORELIB_METHOD("System.Reflection.TargetInvocationException", ".ctor", 1);
    ir_builder entry = self->builder;
    ir_region *region = ir_region_new(self->function, IR_REGION_CATCH, NULL);
    region->class = import_use_class(self, vm_known.exception);
    region->handler = self->builder.block = import_new_block(self);
    region->handler->flags = IR_BLOCK_HANDLER;
    ir_value *exception = import_temporary(self, vm_known.object);
    ir_emit_list(&self->builder, IR_CAUGHT, exception, NULL, 0);
    import_push(self, exception);
    import_new_object(self, import_made(self, vm_corelib_method(&wrap)));
    IR_EMIT(&self->builder, IR_THROW, NULL, import_pop(self));

    self->builder = entry;
    import_join(self, ir_block_new(self->function, region, entry.site));
    import_new_object(self, constructor);
    import_compute(self, import_peek(self, 0));
    import_join(self, ir_block_new(self->function, NULL, entry.site));
}

bool import_try_activator(importer *self)
{
    if (!is_create_instance(self->method)) return false;
    vm_class *class = self->method->arguments->items[0];
    /* Native code does better to call the exact method, and have this body interpreted, than to reflect. */
    if (vm_class_is(class, VM_CLASS_SHARED))
        import_fail(self, BASE_ERROR_NOT_SUPPORTED, "its body depends on the exact type");
    if (class->kind > VM_CLASS_INSTANCE || class == vm_known.void_type ||
        vm_class_is(class, VM_CLASS_ABSTRACT | VM_CLASS_OPEN))
        return false;

    /* A patch may add or remove the constructor, or hide it. */
    static vm_corelib_name any_constructor = VM_CORELIB_METHOD("System.Object", ".ctor", 0);
    if (!class->module->assembly->is_framework)
        ir_assume(self->function, IR_ASSUMES_DISPATCH, import_made(self, vm_corelib_method(&any_constructor)),
                  class);

    base_error error;
    ir_assume(self->function, IR_ASSUMES_CREATION, class, NULL);
    vm_method *constructor = vm_class_find_method(import_use_class(self, class), ".ctor", 0, &error);
    if (constructor && (constructor->attributes & META_ACCESS_MASK) == META_ACCESS_PUBLIC)
        construct(self, constructor);
    else if (!constructor && error.kind == BASE_ERROR_MISSING_METHOD &&
             vm_class_is(class, VM_CLASS_VALUE_TYPE))
        import_push(self, import_zero(self, class));
    else
        return false;
    import_return(self);
    return true;
}
