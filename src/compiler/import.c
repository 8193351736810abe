#include "compiler/import.h"

#include "compiler/importer/importer.h"
#include "vm/hooks.h"

/* Only IL that widens a value on the stack as it loops needs more than one. */
enum {
    MAX_ATTEMPTS = 8
};

bool ir_import_register(base_error *error)
{
    return vm_routines_register(ir_support_routines, error) && import_register_intrinsics(error);
}

static void import_marshalled(importer *self)
{
    if (!vm_hooks.build_marshalling) import_fail(self, BASE_ERROR_NOT_SUPPORTED, "nothing here can call C");
    import_require(self, vm_hooks.build_marshalling(self->function, self->error));
    if (self->method->kind != VM_METHOD_PINVOKE) return;
    ir_block *entry = self->function->blocks.items[0];
    self->builder = (ir_builder){self->function, entry, entry->first, entry->site};
    import_initialize_owner(self);
}

static void import_body(importer *self)
{
    self->builder = ir_builder_start(self->function);
    import_declare_arguments(self);
    if (!import_try_stub(self)) import_il(self);
}

static BASE_NOINLINE bool run(importer *self)
{
    if (setjmp(self->on_failure)) return false;
    if (import_is_marshalled(self->method)) {
        import_marshalled(self);
        return true;
    }
    ir_function empty = *self->function;
    importer start = *self;
    for (unsigned attempt = 1; import_body(self), self->widenings != start.widenings; attempt++) {
        if (attempt == MAX_ATTEMPTS)
            import_reject(self, "the types on the stack keep changing around a loop");
        start.widenings = self->widenings;
        *self = start;
        *self->function = empty;
    }
    return true;
}

bool ir_import(ir_function *function, const ir_import_options *options, base_error *error)
{
    BASE_ASSERT(!function->blocks.count);
    base_error ignored;
    importer self = {.function = function,
                     .method = function->method,
                     .arena = function->arena,
                     .error = error ? error : &ignored};
    if (options) self.options = *options;
    return run(&self);
}
