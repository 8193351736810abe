/* The bodies that come from no IL. Most are what a call to the method expands to, so that it does the same
 * through reflection, a delegate or a virtual call. */
#include "compiler/importer/importer.h"

#include "metadata/lookup.h"

#include <string.h>

static bool is_in_corelib(const vm_method *method)
{
    return method->module == vm_known.object->module;
}

static bool is_qcall(const vm_method *method)
{
    if (!is_in_corelib(method)) return false;
    const meta_image *image = method->module->image;
    meta_token library = meta_cell(image, meta_impl_map(image, method->token), META_IMPLMAP_IMPORT_SCOPE);
    return strcmp(meta_name(image, library), "QCall") == 0;
}

bool import_is_marshalled(vm_method *method)
{
    if (method->kind == VM_METHOD_PINVOKE) return !is_qcall(method) && !vm_method_routine(method);
    /* An application's internal calls are the host's functions. */
    if (method->kind == VM_METHOD_INTERNAL)
        return (method->implementation & META_IMPL_INTERNAL_CALL) && !method->module->assembly->is_framework;
    return method->kind == VM_METHOD_OPEN_NATIVE;
}

static void refuse(importer *self, base_error_kind kind, const char *reason)
{
    import_refuse_call(self, self->method, kind, reason);
}

static bool expand(importer *self)
{
    if (!is_in_corelib(self->method)) return false;
    if (import_try_intrinsic(self, self->method) || import_try_routine(self, self->method)) return true;
    if (!import_is_hardware_instruction(self->method)) return false;
    refuse(self, BASE_ERROR_PLATFORM_NOT_SUPPORTED, "it is one processor's instruction");
    return true;
}

static void call_unboxed(importer *self)
{
    /* A delegate may be closed over null. The method then throws when it touches a field. */
    import_push_item(self, import_offset(self, import_item_of(self->variables[0].value), OBJ_HEADER_SIZE));
    import_push_arguments(self, 1);
    import_call(self, self->method->target, false);
    import_return_by_tail_call(self);
}

/* From the arguments on the stack to the result. */
static bool replace_call(importer *self)
{
    vm_method *method = self->method;
    switch ((vm_method_kind)method->kind) {
    case VM_METHOD_IL: return expand(self);
    case VM_METHOD_INTERNAL:
    case VM_METHOD_PINVOKE:
        if (!expand(self) && !import_try_accessor(self))
            refuse(self, BASE_ERROR_MISSING_METHOD, "it has no body, and Graft supplies none");
        break;
    case VM_METHOD_ABSTRACT: refuse(self, BASE_ERROR_BAD_IMAGE, "it is abstract"); break;
    case VM_METHOD_DELEGATE_ASYNC:
        refuse(self, BASE_ERROR_PLATFORM_NOT_SUPPORTED, ".NET has dropped it");
        break;
    case VM_METHOD_ARRAY_CONSTRUCTOR:
        refuse(self, BASE_ERROR_NOT_SUPPORTED, "an array is constructed only as it is made");
        break;
    case VM_METHOD_DELEGATE_CONSTRUCTOR: {
        ir_value *function = import_pop_word(self), *target = import_pop_object(self).value;
        import_item delegate = import_pop_object(self);
        import_check_null(self, &delegate);
        IMPORT_SUPPORT(self, INITIALIZE_DELEGATE, NULL, delegate.value, target, function);
        break;
    }
    default: import_call(self, method, false); break;
    }
    return true;
}

bool import_try_stub(importer *self)
{
    switch (self->method->kind) {
    case VM_METHOD_DYNAMIC: return false;
    case VM_METHOD_UNBOXING: call_unboxed(self); return true;
    case VM_METHOD_MULTICAST: import_multicast(self); return true;
    case VM_METHOD_OPEN_STATIC:
    case VM_METHOD_OPEN_VIRTUAL: import_open_call(self); return true;
    default: break;
    }
    if (self->method->kind == VM_METHOD_IL && !is_in_corelib(self->method)) return false;
    if (import_try_activator(self)) return true;
    import_push_arguments(self, 0);
    if (!replace_call(self)) {
        self->stack.count = 0;
        return false;
    }
    import_return_by_tail_call(self);
    return true;
}
