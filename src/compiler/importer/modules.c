#include "compiler/importer/modules.h"

/* A type may repeat its arguments at every level, so that following all of them would take exponential time.
 */
enum {
    MAX_ARGUMENT_DEPTH = 4
};

static void start_module(importer *self, vm_assembly *assembly)
{
    bool is_own = assembly == self->method->module->assembly && self->method->kind != VM_METHOD_DYNAMIC;
    if (is_own || assembly->is_framework || assembly->is_dynamic) return;
    vm_class *module =
        import_use_class(self, import_found(self, vm_assembly_class_at(assembly, 0, self->error)));
    if (!(module->layout_flags & VM_LAYOUT_HAS_INITIALIZER) ||
        (!self->function->portable && BASE_LOAD_ACQUIRE(&module->initialized)))
        return;
    import_before_write(self);
    IR_EMIT(&self->builder, IR_INITIALIZE, NULL, ir_class_symbol(self->function, module));
}

static void start_arguments(importer *self, const vm_class_list *arguments, uint32_t depth)
{
    for (uint32_t i = 0; arguments && depth < MAX_ARGUMENT_DEPTH && i < arguments->count; i++) {
        const vm_class *class = arguments->items[i];
        if (class->kind > VM_CLASS_INSTANCE) continue;
        start_module(self, class->module->assembly);
        start_arguments(self, class->arguments, depth + 1);
    }
}

/* The framework meets other modules' types only as its generic arguments, whose initializers its caller has
 * run. */
static bool can_name_other_modules(const importer *self)
{
    return self->method->kind == VM_METHOD_DYNAMIC || !self->method->module->assembly->is_framework;
}

void import_start_modules_of_field(importer *self, const vm_field *field)
{
    if (!(field->attributes & META_FIELD_STATIC) || !can_name_other_modules(self)) return;
    start_module(self, field->module->assembly);
    start_arguments(self, field->owner->arguments, 0);
}

void import_start_modules_of_method(importer *self, const vm_method *method)
{
    if (!can_name_other_modules(self)) return;
    start_arguments(self, method->owner->arguments, 0);
    start_arguments(self, method->arguments, 0);
}
