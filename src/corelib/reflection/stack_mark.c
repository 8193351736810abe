/* Methods that answer according to who called them. */
#include "corelib/reflection/reflection.h"

#include "vm/roles.h"
#include "vm/threads/stack.h"

static bool passes_mark_on(vm_method *method)
{
    const vm_signature *signature = vm_method_signature(method, NULL);
    for (uint32_t i = 0; signature && i < signature->count; i++) {
        const vm_class *type = signature->parameters[i];
        if (type->kind == VM_CLASS_BYREF) type = type->element;
        if (vm_class_has_role(type, MANIFEST_STACK_MARK)) return true;
    }
    return false;
}

/* A call made through reflection counts as made by whoever asked for it. */
static bool is_reflection_plumbing(const vm_method *method)
{
    return method->kind == VM_METHOD_DELEGATE_INVOKE ||
           (method->owner->kind == VM_CLASS_DEFINED && method->owner->module->assembly == vm_corelib() &&
            manifest_is_named(method->owner->name, MANIFEST_NAMES_REFLECTION_PLUMBING));
}

vm_method *corelib_marked_method(const int32_t *mark)
{
    vm_frame frame = {0};
    do {
        if (!vm_stack_next(&frame)) return NULL;
    } while (passes_mark_on(frame.method));

    /* The frame has the mark as a local, whose value is how many callers further to go. */
    for (int32_t frames = *mark; frames > 0; frames -= !is_reflection_plumbing(frame.method))
        if (!vm_stack_next(&frame)) return NULL;
    return frame.method;
}

static vm_method *get_current_method(const int32_t *mark)
{
    vm_method *method = corelib_marked_method(mark);
    return method && method->kind != VM_METHOD_DYNAMIC ? method->definition : method;
}

static void get_executing_assembly(const int32_t *mark, corelib_object_slot result)
{
    const vm_method *method = corelib_marked_method(mark);
    *result = vm_assembly_object(method ? method->module->assembly : vm_corelib());
}

const vm_routine corelib_stack_mark_routines[] = {
    VM_ROUTINE("AssemblyNative_GetExecutingAssembly", get_executing_assembly, VM_ROUTINE_WALKS_STACK),
    VM_ROUTINE("MethodBase_GetCurrentMethod", get_current_method, VM_ROUTINE_WALKS_STACK),
    VM_ROUTINES_END,
};
